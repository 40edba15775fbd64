//! What large values cost in steps, so that the limit on steps also bounds time and memory.

use super::{Arithmetic, Value};
use crate::fault::Fault;
use crate::limits;

/// Steps that one op has taken beyond its own. It stops an op that alone passes the limit of a run.
#[derive(Default)]
pub(crate) struct Work(u64);

impl Work {
    #[inline]
    pub fn take(&mut self) -> u64 {
        std::mem::take(&mut self.0)
    }

    #[inline]
    pub fn add(&mut self, steps: usize) -> Result<(), Fault> {
        self.0 += steps as u64;
        if self.0 > limits::STEPS { Err(crate::machine::too_long(limits::STEPS)) } else { Ok(()) }
    }

    #[inline]
    pub fn calculate(&mut self, operator: Arithmetic, a: &Value, b: &Value) -> Result<Value, Fault> {
        let result = operator.apply(a, b)?;
        let steps = match (a, b, &result) {
            (Value::Int(_), Value::Int(_), Value::Int(_)) => 1,
            _ => a.effort().max(b.effort()).max(result.effort()) + reducing(operator, a, b),
        };
        self.add(steps).map(|()| result)
    }

    /// `total = total op operand`, growing a list in place where nothing shares it.
    pub fn assign(&mut self, operator: Arithmetic, total: &mut Value, operand: &Value) -> Result<(), Fault> {
        if let (Arithmetic::Add, Value::List(list), Value::List(more)) = (operator, &mut *total, operand) {
            let copied = if std::sync::Arc::strong_count(list) > 1 { list.len() } else { 0 };
            self.add(copied + more.len())?;
            let list = std::sync::Arc::make_mut(list);
            more.iter().for_each(|item| list.push(item.clone()));
            return total.check_size();
        }
        *total = self.calculate(operator, total, operand)?;
        Ok(())
    }
}

/// Bringing a fraction to its lowest terms takes the square of its length.
fn reducing(operator: Arithmetic, a: &Value, b: &Value) -> usize {
    use Arithmetic::{CeilDivide, Divide, FloorDivide, Modulo};
    let is_fraction = |value: &Value| matches!(value, Value::Big(number) if !number.is_int());
    let reduces = matches!(operator, Divide | FloorDivide | CeilDivide | Modulo) || is_fraction(a) || is_fraction(b);
    if reduces { 8 * (a.bulk().0 - 1) * (b.bulk().0 - 1) } else { 0 }
}

impl Value {
    /// The steps that it takes to go through this. Multiplying or printing a long number costs more than its length.
    #[inline]
    pub(crate) fn effort(&self) -> usize {
        let size = self.bulk().0;
        if matches!(self, Value::Big(_)) { size * size.isqrt() * 8 } else { size }
    }

    /// Whether this may be worked with before a run, where nothing counts steps.
    pub(crate) fn is_slight(&self) -> bool {
        self.effort() <= 2_000
    }
}

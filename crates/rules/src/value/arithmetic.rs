//! What the operators mean. Rolling, simulating and solving all come here.

use std::cmp::Ordering;

use dashu_int::ops::BitTest;
use dashu_ratio::RBig;

use super::Value;
use crate::fault::Fault;
use crate::formula::Formula;
use crate::limits;
use crate::solve::Tail;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    /// `floor(a / b)`, in one step so that no fraction is made.
    FloorDivide,
    /// `ceil(a / b)`.
    CeilDivide,
    Modulo,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Comparison {
    #[inline]
    pub fn holds(self, order: Ordering) -> bool {
        // One bit each for less, equal and greater: a shift costs less than a jump.
        let accepted: u8 = match self {
            Comparison::Less => 0b001,
            Comparison::Equal => 0b010,
            Comparison::AtMost => 0b011,
            Comparison::Greater => 0b100,
            Comparison::NotEqual => 0b101,
            Comparison::AtLeast => 0b110,
        };
        accepted >> (order as i8 + 1) & 1 == 1
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Comparison::Equal => "==",
            Comparison::NotEqual => "!=",
            Comparison::Less => "<",
            Comparison::AtMost => "<=",
            Comparison::Greater => ">",
            Comparison::AtLeast => ">=",
        }
    }

    #[inline]
    pub(crate) fn apply(self, a: &Value, b: &Value) -> Result<bool, Fault> {
        match (a, b) {
            (Value::Int(a), Value::Int(b)) => Ok(self.holds(a.cmp(b))),
            _ => self.apply_slowly(a, b),
        }
    }

    fn apply_slowly(self, a: &Value, b: &Value) -> Result<bool, Fault> {
        if matches!(self, Comparison::Equal | Comparison::NotEqual) {
            return Ok(a.equals(b)? == (self == Comparison::Equal));
        }
        match Tail::compare(self, a, b) {
            Some(holds) => Ok(holds),
            None => Ok(self.holds(a.order(b)?)),
        }
    }
}

impl Value {
    /// `==` in the language, which never guesses at a blank.
    pub(crate) fn equals(&self, other: &Value) -> Result<bool, Fault> {
        match (self, other) {
            (Value::Text(a), Value::Text(b)) => Ok(a == b),
            (Value::Sheet(a), Value::Sheet(b)) => Ok(a == b),
            // A row with a blank cell is still not `none`.
            (Value::List(_) | Value::Record(_), Value::None) | (Value::None, Value::List(_) | Value::Record(_)) => {
                Ok(false)
            }
            _ if self == other && matches!(self, Value::Record(row) if row.shape().table_title().is_some()) => Ok(true),
            _ => {
                if let Some(equal) = Tail::compare(Comparison::Equal, self, other) {
                    return Ok(equal);
                }
                self.require_all_known()?;
                other.require_all_known()?;
                Ok(self == other)
            }
        }
    }

    /// The order that `<`, `min` and `sort` use. Only like can be compared with like.
    pub(crate) fn order(&self, other: &Value) -> Result<Ordering, Fault> {
        match (self, other) {
            (Value::Int(a), Value::Int(b)) => Ok(a.cmp(b)),
            (Value::Text(_), Value::Text(_))
            | (Value::Bool(_), Value::Bool(_))
            | (Value::Sheet(_), Value::Sheet(_)) => Ok(self.cmp(other)),
            (a, b) if a.is_number() && b.is_number() => Ok(a.cmp(b)),
            (Value::List(a), Value::List(b)) => {
                for (a, b) in a.iter().zip(b.iter()) {
                    let order = if matches!(a, Value::Record(_) | Value::Formula(_) | Value::None) {
                        if a == b { Ordering::Equal } else { a.cmp(b) }
                    } else {
                        a.order(b)?
                    };
                    if order.is_ne() {
                        return Ok(order);
                    }
                }
                Ok(a.len().cmp(&b.len()))
            }
            (a, b) => {
                let unrolled = [a, b].iter().any(|value| matches!(value, Value::Formula(_)));
                Err(Fault::mismatch(&[a, b], || {
                    format!("There is no saying which is more of {} and {}.", a.describe(), b.describe())
                })
                .maybe_hint(unrolled.then(|| "Roll the formula first, with `roll(…)`.".to_owned())))
            }
        }
    }
}

impl Arithmetic {
    #[inline]
    pub fn apply(self, a: &Value, b: &Value) -> Result<Value, Fault> {
        if let (Value::Int(a), Value::Int(b)) = (a, b)
            && let Some(result) = self.on_words(*a, *b)
        {
            return Ok(Value::Int(result));
        }
        self.apply_slowly(a, b)
    }

    /// `None` when the result is no machine word.
    #[inline]
    pub(crate) fn on_words(self, a: i64, b: i64) -> Option<i64> {
        let floor_divide = |a: i64, b: i64| Some(a.checked_div(b)? - i64::from(a % b != 0 && (a < 0) != (b < 0)));
        match self {
            Arithmetic::Add => a.checked_add(b),
            Arithmetic::Subtract => a.checked_sub(b),
            Arithmetic::Multiply => a.checked_mul(b),
            Arithmetic::Divide => a.checked_div(b).filter(|_| a % b == 0),
            Arithmetic::Power => a.checked_pow(u32::try_from(b).ok()?),
            Arithmetic::FloorDivide => floor_divide(a, b),
            Arithmetic::CeilDivide => floor_divide(a.checked_neg()?, b)?.checked_neg(),
            Arithmetic::Modulo => a.checked_sub(floor_divide(a, b)?.checked_mul(b)?),
            Arithmetic::Min => Some(a.min(b)),
            Arithmetic::Max => Some(a.max(b)),
        }
    }

    fn apply_slowly(self, a: &Value, b: &Value) -> Result<Value, Fault> {
        use Arithmetic::{Add, Max, Min, Subtract};
        if let (Some(a), Some(b)) = (a.as_ratio(), b.as_ratio()) {
            return self.on_ratios(a, b).and_then(within_limit);
        }
        if let Some(tail) = Tail::arithmetic(self, a, b) {
            return Ok(tail);
        }
        a.require_known()?;
        b.require_known()?;
        match (self, a, b) {
            (Add | Subtract, Value::None, Value::None) => Ok(Value::Int(0)),
            (Add | Subtract, some, Value::None) | (Add, Value::None, some) if some.can_be_summed() => Ok(some.clone()),
            (Subtract, Value::None, some) => Subtract.apply(&Value::Int(0), some),
            (Add, Value::Text(a), Value::Text(b)) => Value::checked_text(&[a.as_str(), b].concat()),
            (Add, Value::List(a), Value::List(b)) => Value::list([&a[..], &b[..]].concat()).checked(),
            (Add, Value::Record(a), Value::Record(b)) => {
                let mut joined = super::Record::clone(a);
                b.fields().for_each(|(name, value)| joined.insert(name.clone(), value.clone()));
                Value::from(joined).checked()
            }
            _ => match (Formula::of_value(a), Formula::of_value(b)) {
                (Some(a), Some(b)) => Formula::combine(self, a, b).map(Value::from),
                _ if self == Min => Ok(if a.order(b)?.is_le() { a } else { b }.clone()),
                _ if self == Max => Ok(if a.order(b)?.is_ge() { a } else { b }.clone()),
                _ => Err(self.refusal(a, b)),
            },
        }
    }

    fn on_ratios(self, a: RBig, b: RBig) -> Result<RBig, Fault> {
        use Arithmetic::{CeilDivide, Divide, FloorDivide, Modulo};
        if b.is_zero() && matches!(self, Divide | FloorDivide | CeilDivide | Modulo) {
            return Err(Fault::new("This divides by zero."));
        }
        Ok(match self {
            Arithmetic::Add => a + b,
            Arithmetic::Subtract => a - b,
            Arithmetic::Multiply => a * b,
            Divide => a / b,
            Arithmetic::Power => power(a, &b)?,
            FloorDivide => (a / b).floor().into(),
            CeilDivide => (a / b).ceil().into(),
            Modulo => &a - RBig::from((&a / &b).floor()) * b,
            Arithmetic::Min => a.min(b),
            Arithmetic::Max => a.max(b),
        })
    }

    #[cold]
    fn refusal(self, a: &Value, b: &Value) -> Fault {
        let (first, second) = (a.describe(), b.describe());
        let attempt = match self {
            Arithmetic::Add => format!("add {first} and {second}"),
            Arithmetic::Subtract => format!("take {second} from {first}"),
            Arithmetic::Multiply => format!("multiply {first} by {second}"),
            Arithmetic::Power => format!("raise {first} to {second}"),
            _ => format!("divide {first} by {second}"),
        };
        let hint = [a, b].into_iter().find_map(|value| match value {
            Value::Text(_) if self == Arithmetic::Add => {
                Some("To put a value in text, write it in braces: \"{gold} gp\".")
            }
            Value::Bool(_) => Some("To count a yes as 1, write `if … { 1 } else { 0 }`."),
            Value::List(_) => Some("`sum(…)` gives a list's total, and `xs + [x]` adds an item."),
            Value::Record(_) => Some("Name the field that you mean, as in `row.cost`."),
            _ => None,
        });
        Fault::new(format!("There is no way to {attempt}.")).maybe_hint(hint.map(str::to_owned))
    }
}

impl Value {
    fn can_be_summed(&self) -> bool {
        !matches!(self, Value::Bool(_) | Value::Sheet(_) | Value::Table(_))
    }
}

pub(super) fn bits(number: &RBig) -> usize {
    number.numerator().bit_len().max(number.denominator().bit_len())
}

fn too_large() -> Fault {
    Fault::limit("A number of more than 2^20 bits (about 315,000 digits)")
}

fn within_limit(number: RBig) -> Result<Value, Fault> {
    if bits(&number) > limits::NUMBER_BITS { Err(too_large()) } else { Ok(number.into()) }
}

fn power(base: RBig, exponent: &RBig) -> Result<RBig, Fault> {
    if !exponent.is_int() {
        return Err(Fault::new(format!("A power must be a whole number, but this is {exponent}.")));
    }
    let inverted = *exponent < RBig::ZERO;
    if base.is_zero() && inverted {
        return Err(Fault::new("This divides by zero."));
    }
    if bits(&base) <= 1 {
        // 0, 1 and −1 stay small under any power.
        let odd = exponent.numerator().bit(0);
        return Ok(if exponent.is_zero() {
            RBig::ONE
        } else if odd {
            base
        } else {
            &base * &base
        });
    }
    let times = i64::try_from(exponent.numerator()).map_err(|_| too_large())?.unsigned_abs() as usize;
    if times.saturating_mul(bits(&base) - 1) > limits::NUMBER_BITS {
        return Err(too_large());
    }
    let (above, below) = (base.numerator().pow(times), base.denominator().pow(times));
    let result = RBig::from_parts(above, below);
    Ok(if inverted { RBig::ONE / result } else { result })
}

//! Values that are written out in full, as settings and expectations need them before anything can run.

use std::sync::Arc;

use super::ast::{Expr, ExprKind};
use crate::diagnostic::Diagnostic;
use crate::formula::Formula;
use crate::value::{Arithmetic, Record, Shape, Value};

/// The most copies that `20#1` may stand for.
const MOST_REPEATS: i64 = 1_000;

impl Expr {
    /// The value of an expression with no names or rolls in it.
    pub fn constant(&self) -> Result<Value, Diagnostic> {
        let of = |part: &Expr| crate::with_stack(|| part.constant());
        let placed = |value: Result<Value, crate::Fault>| value.map_err(|fault| fault.into_diagnostic(self.span));
        match &self.kind {
            ExprKind::Literal(value) => Ok(value.clone()),
            ExprKind::List(items) => placed(Value::list(items.iter().map(of).collect::<Result<_, _>>()?).checked()),
            ExprKind::Record(fields) => {
                let shape = Shape::new(fields.iter().map(|(name, _)| name.text.clone()).collect());
                let values = fields.iter().map(|(_, value)| of(value)).collect::<Result<_, _>>()?;
                placed(Value::from(Record::new(Arc::new(shape), values)).checked())
            }
            ExprKind::Repeat { count, item } if let Value::Int(count @ 0..=MOST_REPEATS) = of(count)? => {
                placed(Value::list(vec![of(item)?; count as usize]).checked())
            }
            ExprKind::Call(call)
                if call.name.text == "dice"
                    && let [argument] = &call.arguments[..]
                    && let Some(formula) = Formula::of_expr(&argument.value, &|_| true) =>
            {
                Ok(formula.into_value())
            }
            _ => match self.as_arithmetic(&|_| false).filter(|(operator, ..)| *operator != Arithmetic::Power) {
                Some((operator, left, right)) => placed(operator.apply(&of(&left)?, &of(&right)?)),
                None => Err(Diagnostic::error(self.span, "This must be a plain value, with no names or rolls in it.")
                    .hint("Write a number, `on`, `off`, \"text\" or a list of those.")),
            },
        }
    }
}

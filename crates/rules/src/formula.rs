//! Dice and arithmetic with no names in them: what a cell such as `2d6+2` holds, and the unit that is rolled or solved whole.

use std::fmt;
use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::dice::Term;
use crate::fault::Fault;
use crate::limits;
use crate::source::{FileId, Span};
use crate::syntax::{self, Expr, ExprKind};
use crate::value::{Arithmetic, Value, Work};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    Number(Value),
    Dice(Term),
    Combined(Arithmetic, Arc<(Formula, Formula)>),
}

impl Formula {
    /// Reads dice notation or a number.
    pub fn parse(text: &str) -> Result<Formula, Diagnostic> {
        let span = Span::new(FileId::TYPED, 0..text.len());
        let expr = syntax::parse_expression(text, span, &mut Vec::new())?;
        Formula::of_expr(&expr, &|_| true).ok_or_else(|| {
            Diagnostic::error(span, format!("`{text}` is not a dice formula."))
                .hint("A formula holds dice, numbers and arithmetic, as in `2d6+2`.")
        })
    }

    /// Also reads a range such as `2-8` as the dice that give it, as in a cell.
    pub(crate) fn read(text: &str) -> Result<Formula, Diagnostic> {
        crate::table::range_as_dice(text).map_or_else(|| Formula::parse(text), Ok)
    }

    /// The formula that an expression spells, if it is one. `is_primitive` says whether a name such as `floor` has its usual meaning.
    pub fn of_expr(expr: &Expr, is_primitive: &dyn Fn(&str) -> bool) -> Option<Formula> {
        match &expr.kind {
            ExprKind::Literal(value) => Formula::of_value(value),
            ExprKind::Dice(dice) if dice.is_fixed() => Some(Formula::Dice(dice.term.clone())),
            _ => {
                let (operator, left, right) = expr.as_arithmetic(is_primitive)?;
                let side = |side: &Expr| crate::with_stack(|| Formula::of_expr(side, is_primitive));
                // Long numbers are left to a run, which counts what they cost.
                let is_slight = |part: &Formula| !matches!(part, Formula::Number(number) if !number.is_slight());
                let (left, right) = (side(&left).filter(is_slight)?, side(&right).filter(is_slight)?);
                Formula::join(operator, left, right).ok().filter(is_slight)
            }
        }
    }

    pub fn of_value(value: &Value) -> Option<Formula> {
        match value {
            Value::Formula(formula) => Some(Formula::clone(formula)),
            number => number.is_number().then(|| Formula::Number(number.clone())),
        }
    }

    /// A formula with no dice is just its number.
    pub fn into_value(self) -> Value {
        match self {
            Formula::Number(number) => number,
            dice => dice.into(),
        }
    }

    /// Joins formulas that a running rule made, and so may have grown without bound.
    pub(crate) fn combine(operator: Arithmetic, left: Formula, right: Formula) -> Result<Formula, Fault> {
        if left.operators() + right.operators() >= limits::OPERATORS {
            return Err(Fault::limit("A formula of more than 1,000 operators"));
        }
        // `1d6+2` plus 1 should read `1d6+3`.
        if let (Arithmetic::Add | Arithmetic::Subtract, Formula::Number(change)) = (operator, &right) {
            let (dice, bonus) = match &left {
                Formula::Combined(sign @ (Arithmetic::Add | Arithmetic::Subtract), sides)
                    if let Formula::Number(bonus) = &sides.1 =>
                {
                    (sides.0.clone(), sign.apply(&Value::Int(0), bonus)?)
                }
                _ => (left, Value::Int(0)),
            };
            let bonus = operator.apply(&bonus, change)?;
            return match bonus.cmp(&Value::Int(0)) {
                std::cmp::Ordering::Equal => Ok(dice),
                std::cmp::Ordering::Greater => Formula::join(Arithmetic::Add, dice, Formula::Number(bonus)),
                std::cmp::Ordering::Less => Formula::join(
                    Arithmetic::Subtract,
                    dice,
                    Formula::Number(Arithmetic::Subtract.apply(&Value::Int(0), &bonus)?),
                ),
            };
        }
        Formula::join(operator, left, right)
    }

    fn join(operator: Arithmetic, left: Formula, right: Formula) -> Result<Formula, Fault> {
        match (&left, &right) {
            (Formula::Number(a), Formula::Number(b)) => operator.apply(a, b).map(Formula::Number),
            _ => Ok(Formula::Combined(operator, Arc::new((left, right)))),
        }
    }

    fn operators(&self) -> usize {
        match self {
            Formula::Combined(_, sides) => 1 + sides.0.operators() + sides.1.operators(),
            _ => 0,
        }
    }

    /// How many items of a list it counts as.
    pub(crate) fn size(&self) -> usize {
        match self {
            Formula::Number(number) => number.bulk().0,
            Formula::Dice(term) => 1 + term.modifiers.len(),
            Formula::Combined(_, sides) => sides.0.size() + sides.1.size(),
        }
    }

    pub fn first_term(&self) -> Option<&Term> {
        match self {
            Formula::Number(_) => None,
            Formula::Dice(term) => Some(term),
            Formula::Combined(_, sides) => sides.0.first_term().or_else(|| sides.1.first_term()),
        }
    }

    /// The least and greatest totals; `None` where there is no bound, or none is known.
    pub fn bounds(&self) -> (Option<Value>, Option<Value>) {
        let (operator, (left, right)) = match self {
            Formula::Number(number) => return (Some(number.clone()), Some(number.clone())),
            Formula::Dice(term) => {
                let (low, high) = term.bounds();
                return (low.map(Value::Int), high.map(Value::Int));
            }
            Formula::Combined(operator, sides) => (*operator, &**sides),
        };
        let ((a_low, a_high), (b_low, b_high)) = (left.bounds(), right.bounds());
        let at = |a: &Option<Value>, b: &Option<Value>| operator.apply(a.as_ref()?, b.as_ref()?).ok();
        let is_positive = |low: &Option<Value>| low.as_ref().is_some_and(|low| *low > Value::Int(0));
        match operator {
            Arithmetic::Add | Arithmetic::Min | Arithmetic::Max => (at(&a_low, &b_low), at(&a_high, &b_high)),
            Arithmetic::Subtract => (at(&a_low, &b_high), at(&a_high, &b_low)),
            // A base under 1 shrinks as its power grows.
            Arithmetic::Power if a_low < Some(Value::Int(1)) => (None, None),
            Arithmetic::Multiply | Arithmetic::Power if is_positive(&a_low) && is_positive(&b_low) => {
                (at(&a_low, &b_low), at(&a_high, &b_high))
            }
            Arithmetic::Power | Arithmetic::Modulo => (None, None),
            _ if operator == Arithmetic::Multiply || is_positive(&b_low) => {
                let corners = [at(&a_low, &b_low), at(&a_low, &b_high), at(&a_high, &b_low), at(&a_high, &b_high)];
                let corners: Vec<Value> = corners.into_iter().collect::<Option<_>>().unwrap_or_default();
                (corners.iter().min().cloned(), corners.into_iter().max())
            }
            _ => (None, None),
        }
    }

    /// The total, with each term rolled by `roll` from left to right.
    pub(crate) fn evaluate(
        &self,
        work: &mut Work,
        roll: &mut impl FnMut(&Term) -> Result<Value, Fault>,
    ) -> Result<Value, Fault> {
        match self {
            Formula::Number(number) => Ok(number.clone()),
            Formula::Dice(term) => {
                work.add(term.modifiers.len() * (1 + term.count as usize / 8))?;
                roll(term)
            }
            Formula::Combined(operator, sides) => {
                let (left, right) = (sides.0.evaluate(work, roll)?, sides.1.evaluate(work, roll)?);
                work.calculate(*operator, &left, &right)
            }
        }
    }

    /// How tightly the outermost operator binds.
    fn binding(&self) -> u8 {
        match self {
            Formula::Combined(Arithmetic::Add | Arithmetic::Subtract, _) => 1,
            Formula::Combined(Arithmetic::Multiply | Arithmetic::Divide, _) => 2,
            Formula::Combined(Arithmetic::Power, _) => 3,
            Formula::Number(number) if *number < Value::Int(0) || number.as_int().is_none() => 0,
            _ => 4,
        }
    }

    fn write_side(&self, f: &mut fmt::Formatter<'_>, binding: u8) -> fmt::Result {
        // A sign right after `!` or a test could be read as part of the term.
        let modified = matches!(self, Formula::Dice(term) if term.ends_openly());
        if self.binding() < binding || modified { write!(f, "({self})") } else { write!(f, "{self}") }
    }
}

/// Notation that [`Formula::parse`] reads back.
impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (operator, (left, right)) = match self {
            Formula::Number(number) => return number.fmt(f),
            Formula::Dice(term) => return term.fmt(f),
            Formula::Combined(operator, sides) => (*operator, &**sides),
        };
        let (open, symbol, close, left_binding, right_binding) = match operator {
            Arithmetic::Add => ("", "+", "", 1, 2),
            Arithmetic::Subtract => ("", "-", "", 1, 2),
            Arithmetic::Multiply => ("", "*", "", 2, 3),
            Arithmetic::Divide => ("", "/", "", 2, 3),
            Arithmetic::Power => ("", "^", "", 4, 4),
            Arithmetic::FloorDivide => ("floor(", "/", ")", 2, 3),
            Arithmetic::CeilDivide => ("ceil(", "/", ")", 2, 3),
            Arithmetic::Modulo => ("mod(", ", ", ")", 0, 0),
            Arithmetic::Min => ("min(", ", ", ")", 0, 0),
            Arithmetic::Max => ("max(", ", ", ")", 0, 0),
        };
        f.write_str(open)?;
        left.write_side(f, left_binding)?;
        f.write_str(symbol)?;
        right.write_side(f, right_binding)?;
        f.write_str(close)
    }
}

//! Values that stand for many outcomes at once. They live only inside the solver.

use std::sync::Arc;

use dashu_ratio::RBig;

use super::dealt::Dealt;
use super::hand::Held;
use super::ranked::Ranked;
use super::source::SourceId;
use crate::code::{Pc, Reg};
use crate::value::{Arithmetic, Comparison, Value};

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Unsettled(pub(super) Kind);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Tail(Tail),
    Counted(Counted),
    /// Rolls that have not been forked on, and that only one op will read.
    Sum(Sum),
    Pool(Pool),
    /// A view of a pool that several ops will read.
    Held(Held),
    Dealt(Dealt),
    Snapshot(Snapshot),
}

/// Where a round of a steady loop stopped, and the loop's variables there.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Snapshot {
    pub pc: Pc,
    pub registers: Vec<(Reg, Value)>,
}

/// Some number in an endless tail.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Tail {
    pub low: Option<RBig>,
    pub high: Option<RBig>,
    pub mean: Option<RBig>,
}

/// A number as multiples of a rule's counters, whose totals are kept apart as rewards.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Counted {
    /// By counter.
    pub multiples: std::collections::BTreeMap<u32, RBig>,
    pub offset: RBig,
    /// Part of the offset is only a mean.
    pub has_tail: bool,
}

/// So many independent draws from each source.
pub(super) type Parts = Vec<(SourceId, u32)>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Sum {
    /// In order of source.
    pub parts: Parts,
    pub offset: i64,
}

/// A list, joined from the lists that its parts give.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Pool {
    pub parts: Parts,
    /// Only where each part gives one whole number.
    pub ranked: Option<Ranked>,
}

impl From<Kind> for Value {
    fn from(kind: Kind) -> Value {
        Value::Unsettled(Arc::new(Unsettled(kind)))
    }
}

#[inline]
pub(super) fn kind_of(value: &Value) -> Option<&Kind> {
    match value {
        Value::Unsettled(unsettled) => Some(&unsettled.0),
        _ => None,
    }
}

#[inline]
pub(super) fn is_lazy(value: &Value) -> bool {
    kind_of(value).is_some_and(|kind| !matches!(kind, Kind::Tail(_) | Kind::Counted(_)))
}

/// Whether it has given away some of its dice, or shares them, and so cannot be handed to another task.
#[inline]
pub(super) fn is_entangled(value: &Value) -> bool {
    matches!(kind_of(value), Some(Kind::Held(_) | Kind::Dealt(_)))
}

pub(super) fn is_lazy_list(value: &Value) -> bool {
    match kind_of(value) {
        Some(Kind::Held(view)) => !view.is_number(),
        kind => matches!(kind, Some(Kind::Pool(_) | Kind::Dealt(_))),
    }
}

pub(super) fn holds_unsettled(value: &Value) -> bool {
    value.holds(&|part| kind_of(part).is_some())
}

impl Unsettled {
    /// Bounds on a tail, widened to whole numbers.
    pub(crate) fn whole_bounds(&self) -> Option<(i64, i64)> {
        let Kind::Tail(tail) = &self.0 else { return None };
        let low = tail.low.as_ref().and_then(|low| i64::try_from(low.floor()).ok());
        let high = tail.high.as_ref().and_then(|high| i64::try_from(high.ceil()).ok());
        Some((low.unwrap_or(i64::MIN), high.unwrap_or(i64::MAX)))
    }
}

fn both(a: &Option<RBig>, b: &Option<RBig>, join: impl FnOnce(&RBig, &RBig) -> RBig) -> Option<RBig> {
    Some(join(a.as_ref()?, b.as_ref()?))
}

impl Tail {
    /// A number is a tail of one outcome.
    pub(super) fn of(value: &Value) -> Option<Tail> {
        match (kind_of(value), value) {
            (Some(Kind::Tail(tail)), _) => Some(tail.clone()),
            (_, number) => number.as_ratio().map(|number| Tail {
                low: Some(number.clone()),
                high: Some(number.clone()),
                mean: Some(number),
            }),
        }
    }

    fn times(self, factor: &RBig) -> Tail {
        let [low, high, mean] = [self.low, self.high, self.mean].map(|figure| figure.map(|figure| figure * factor));
        if *factor < RBig::ZERO { Tail { low: high, high: low, mean } } else { Tail { low, high, mean } }
    }

    fn plus(&self, other: &Tail) -> Tail {
        let add = |a: &RBig, b: &RBig| a + b;
        Tail {
            low: both(&self.low, &other.low, add),
            high: both(&self.high, &other.high, add),
            mean: both(&self.mean, &other.mean, add),
        }
    }

    /// One tail for two, of which this has the share `share`.
    pub(super) fn merged(&self, share: &RBig, other: &Tail) -> Tail {
        Tail {
            low: both(&self.low, &other.low, |a, b| a.min(b).clone()),
            high: both(&self.high, &other.high, |a, b| a.max(b).clone()),
            mean: both(&self.mean, &other.mean, |a, b| a * share + b * (RBig::ONE - share)),
        }
    }

    /// The answer, if it is the same for all of the tail.
    pub fn compare(comparison: Comparison, a: &Value, b: &Value) -> Option<bool> {
        kind_of(a).or(kind_of(b))?;
        if comparison == Comparison::Equal && [a, b].iter().any(|side| matches!(side, Value::None | Value::Text(_))) {
            return Some(false);
        }
        let gap = Tail::of(a)?.plus(&Tail::of(b)?.times(&RBig::NEG_ONE));
        let least = gap.low.map_or(std::cmp::Ordering::Less, |low| low.cmp(&RBig::ZERO));
        let most = gap.high.map_or(std::cmp::Ordering::Greater, |high| high.cmp(&RBig::ZERO));
        let holds = comparison.holds(least);
        (holds == comparison.holds(most)
            && holds == comparison.holds(std::cmp::Ordering::Equal.clamp(least, most.max(least))))
        .then_some(holds)
    }

    /// The result, if a side is unsettled and something can still be said of it.
    pub fn arithmetic(operator: Arithmetic, a: &Value, b: &Value) -> Option<Value> {
        kind_of(a).or(kind_of(b))?;
        let zero = Value::Int(0);
        let is_sum = matches!(operator, Arithmetic::Add | Arithmetic::Subtract);
        let [a, b] = [a, b].map(|side| if is_sum && *side == Value::None { &zero } else { side });
        if [a, b].iter().any(|side| matches!(kind_of(side), Some(Kind::Counted(_)))) {
            return Counted::arithmetic(operator, a, b).map(|counted| Kind::Counted(counted).into());
        }
        let (left, right) = (Tail::of(a)?, Tail::of(b)?);
        let tail = match (operator, a.as_ratio(), b.as_ratio()) {
            (Arithmetic::Add, ..) => left.plus(&right),
            (Arithmetic::Subtract, ..) => left.plus(&right.times(&RBig::NEG_ONE)),
            (Arithmetic::Multiply, Some(factor), _) | (Arithmetic::Multiply, _, Some(factor)) if factor.is_zero() => {
                return Some(zero);
            }
            (Arithmetic::Multiply, Some(factor), _) => right.times(&factor),
            (Arithmetic::Multiply, _, Some(factor)) => left.times(&factor),
            (Arithmetic::Divide, _, Some(divisor)) if !divisor.is_zero() => left.times(&(RBig::ONE / divisor)),
            (Arithmetic::FloorDivide | Arithmetic::CeilDivide, _, Some(divisor)) if !divisor.is_zero() => {
                let exact = left.times(&(RBig::ONE / divisor));
                Tail {
                    low: exact.low.map(|low| low.floor().into()),
                    high: exact.high.map(|high| high.ceil().into()),
                    mean: None,
                }
            }
            (Arithmetic::Min | Arithmetic::Max, ..) => {
                let is_less =
                    Tail::compare(Comparison::AtMost, a, b).or_else(|| Tail::compare(Comparison::Less, a, b))?;
                return Some(if is_less == (operator == Arithmetic::Min) { a } else { b }.clone());
            }
            _ => return None,
        };
        Some(Kind::Tail(tail).into())
    }
}

impl Counted {
    /// A tail that only adds counts as its mean, as a mean is all that counters are used for.
    pub fn of(value: &Value) -> Option<Counted> {
        let offset = match kind_of(value) {
            Some(Kind::Counted(counted)) => return Some(counted.clone()),
            Some(Kind::Tail(Tail { low: Some(low), mean, .. })) if *low >= RBig::ZERO => mean.clone()?,
            _ => value.as_ratio()?,
        };
        Some(Counted { offset, has_tail: !value.is_number(), ..Counted::default() })
    }

    fn times(mut self, factor: &RBig) -> Counted {
        self.multiples.values_mut().chain([&mut self.offset]).for_each(|figure| *figure *= factor);
        self
    }

    fn plus(mut self, other: Counted) -> Counted {
        other
            .multiples
            .into_iter()
            .for_each(|(counter, multiple)| *self.multiples.entry(counter).or_default() += multiple);
        Counted { offset: self.offset + other.offset, has_tail: self.has_tail || other.has_tail, ..self }
    }

    fn arithmetic(operator: Arithmetic, a: &Value, b: &Value) -> Option<Counted> {
        let (left, right) = (Counted::of(a)?, Counted::of(b)?);
        Some(match (operator, a.as_ratio(), b.as_ratio()) {
            (Arithmetic::Add, ..) => left.plus(right),
            (Arithmetic::Subtract, ..) => left.plus(right.times(&RBig::NEG_ONE)),
            (Arithmetic::Multiply, Some(factor), _) => right.times(&factor),
            (Arithmetic::Multiply, _, Some(factor)) => left.times(&factor),
            (Arithmetic::Divide, _, Some(divisor)) if !divisor.is_zero() => left.times(&(RBig::ONE / divisor)),
            _ => return None,
        })
    }
}

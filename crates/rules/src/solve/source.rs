//! What a run can fork on: all the ways that a roll, a call or a loop's body can end, with their weights.

use std::cell::OnceCell;

use dashu_int::UBig;
use dashu_int::ops::BitTest;
use dashu_ratio::RBig;
use houserule_odds::Dist;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::spread::Spread;
use super::unsettled::{Kind, Tail, kind_of};
use crate::fault::{Cause, Fault};
use crate::odds::{share, weighted_sum};
use crate::value::Value;

/// Indexes the solver's sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct SourceId(pub u32);

/// Indexes the solver's sets of changes to the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Writes(pub u32);

impl Writes {
    pub const NONE: Writes = Writes(0);
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Ending {
    Value(Value, Writes),
    Fault(Fault),
    /// It was not followed to its end.
    Cut,
}

impl From<Result<Value, Fault>> for Ending {
    fn from(result: Result<Value, Fault>) -> Ending {
        match result {
            Ok(value) => Ending::Value(value, Writes::NONE),
            Err(fault) if *fault.cause() == Cause::Unsettled => Ending::Cut,
            Err(fault) => Ending::Fault(fault),
        }
    }
}

impl Ending {
    pub fn tail(&self) -> Option<&Tail> {
        match self {
            Ending::Value(value, Writes::NONE) if let Some(Kind::Tail(tail)) = kind_of(value) => Some(tail),
            _ => None,
        }
    }
}

/// The weights are positive, and add up to the denominator.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Listed {
    pub endings: Vec<(Ending, UBig)>,
    pub denominator: UBig,
}

impl Listed {
    pub fn certain(ending: impl Into<Ending>) -> Listed {
        Listed { endings: vec![(ending.into(), UBig::ONE)], denominator: UBig::ONE }
    }

    /// Equal endings become one, and so do all tails.
    pub fn gathered(weighted: impl IntoIterator<Item = (Ending, UBig)>, denominator: UBig) -> Listed {
        let mut endings: IndexMap<Ending, UBig, FxBuildHasher> = IndexMap::default();
        let mut tails: Option<(Tail, UBig)> = None;
        for (ending, weight) in weighted.into_iter().filter(|(_, weight)| !weight.is_zero()) {
            match (ending.tail(), &mut tails) {
                (None, _) => *endings.entry(ending).or_default() += weight,
                (Some(tail), None) => tails = Some((tail.clone(), weight)),
                (Some(tail), Some((all, total))) => {
                    *total += &weight;
                    *all = tail.merged(&RBig::from_parts(weight.into(), total.clone()), all);
                }
            }
        }
        let tail = tails.map(|(tail, weight)| (Ok(Kind::Tail(tail).into()).into(), weight));
        Listed { endings: endings.into_iter().chain(tail).collect(), denominator }
    }

    /// Each pair of endings, joined.
    pub fn pairs(&self, other: &Listed, join: impl Fn(&Value, &Value) -> Result<Value, Fault>) -> Listed {
        let ending = |a: &Ending, b: &Ending| match (a, b) {
            (Ending::Value(a, _), Ending::Value(b, _)) => join(a, b).into(),
            (Ending::Value(..), stopped) | (stopped, _) => stopped.clone(),
        };
        let ending = &ending;
        let pairs = self
            .endings
            .iter()
            .flat_map(|(a, left)| other.endings.iter().map(move |(b, right)| (ending(a, b), left * right)));
        Listed::gathered(pairs, &self.denominator * &other.denominator)
    }

    pub fn cut(&self) -> f64 {
        let cut = self.endings.iter().find(|(ending, _)| *ending == Ending::Cut);
        cut.map_or(0.0, |(_, weight)| share(weight, &self.denominator))
    }

    /// Weights that have grown long are rounded down, and what they lose joins the cut. Only where there is a cut already.
    pub fn rounded(self) -> Listed {
        const LONGEST: usize = 1024;
        const KEPT: usize = 128;
        if self.denominator.bit_len() <= LONGEST || self.endings.iter().all(|(ending, _)| *ending != Ending::Cut) {
            return self;
        }
        let kept = self.endings.into_iter().map(|(ending, weight)| (ending, (weight << KEPT) / &self.denominator));
        let (kept, denominator): (Vec<_>, _) = (kept.collect(), UBig::ONE << KEPT);
        let lost = &denominator - kept.iter().map(|(_, weight)| weight).sum::<UBig>();
        Listed::gathered(kept.into_iter().chain([(Ending::Cut, lost)]), denominator)
    }

    /// The values that are settled, with their weights.
    pub fn values(&self) -> impl Iterator<Item = (&Value, &UBig)> + Clone {
        self.endings.iter().filter_map(|(ending, weight)| match ending {
            Ending::Value(value, _) if !super::unsettled::holds_unsettled(value) => Some((value, weight)),
            _ => None,
        })
    }

    /// `None` unless every ending is a number, or a tail whose mean is known.
    pub fn mean(&self) -> Option<RBig> {
        let mut total = weighted_sum(self.values())?;
        for (ending, weight) in &self.endings {
            if !matches!(ending, Ending::Value(value, _) if value.is_number()) {
                total += ending.tail()?.mean.as_ref()? * weight;
            }
        }
        Some(total / &self.denominator)
    }
}

/// It is made in one form, and the other is worked out if it is needed.
#[derive(Debug, Default)]
pub(super) struct Source {
    numbers: OnceCell<Option<Spread>>,
    listed: OnceCell<Listed>,
}

impl From<Spread> for Source {
    fn from(spread: Spread) -> Source {
        Source { numbers: Some(spread).into(), ..Source::default() }
    }
}

impl From<Listed> for Source {
    fn from(listed: Listed) -> Source {
        Source { listed: listed.into(), ..Source::default() }
    }
}

impl Source {
    pub fn ending_count(&self) -> usize {
        match (self.listed.get(), self.numbers.get()) {
            (None, Some(Some(spread))) => spread.dist.outcome_count() + usize::from(spread.has_tail()),
            _ => self.listed().endings.len(),
        }
    }

    /// The machine words that it takes, roughly.
    pub fn size(&self) -> usize {
        let words = |(ending, weight): &(Ending, UBig)| {
            6 + weight.as_words().len() + if let Ending::Value(value, _) = ending { 2 * value.bulk().0 } else { 0 }
        };
        self.as_spread().map_or_else(|| self.listed().endings.iter().map(words).sum(), |spread| spread.dist.size())
    }

    /// Whether some ending changes the world.
    pub fn writes(&self) -> bool {
        let writes =
            |(ending, _): &(Ending, UBig)| matches!(ending, Ending::Value(_, writes) if *writes != Writes::NONE);
        self.listed.get().is_some_and(|listed| listed.endings.iter().any(writes))
    }

    /// The spread, if it is at hand.
    pub fn as_spread(&self) -> Option<&Spread> {
        self.numbers.get()?.as_ref()
    }

    /// `None` unless it always gives a whole number, and changes nothing.
    pub fn numbers(&self) -> Option<&Spread> {
        let spread = || {
            let listed = self.listed.get()?;
            let (mut weights, mut tail) = (Vec::with_capacity(listed.endings.len()), None);
            for (ending, weight) in &listed.endings {
                match ending {
                    Ending::Value(Value::Int(number), Writes::NONE) => weights.push((*number, weight.clone())),
                    other => tail = Some(other.tail()?),
                }
            }
            let tail_at_least = tail.and_then(|tail| i64::try_from(tail.low.as_ref()?.floor()).ok());
            let dist = Dist::from_weights(weights, listed.denominator.clone());
            (dist.outcome_count() > 0).then(|| Spread { dist, mean: tail.and_then(|_| listed.mean()), tail_at_least })
        };
        self.numbers.get_or_init(spread).as_ref()
    }

    pub fn listed(&self) -> &Listed {
        self.listed.get_or_init(|| {
            let Some(Spread { dist, mean, tail_at_least }) = self.as_spread() else {
                return Listed::certain(Ending::Cut);
            };
            let mut endings: Vec<(Ending, UBig)> =
                dist.iter().map(|(number, weight)| (Ok(number.into()).into(), weight)).collect();
            let (cut, denominator) = (dist.cut(), dist.denominator());
            if !cut.is_zero() {
                let mean = mean.as_ref().map(|mean| (mean * &denominator - dist.weighted_sum()) / &cut);
                endings.push((
                    Ok(Kind::Tail(Tail { low: tail_at_least.map(RBig::from), high: None, mean }).into()).into(),
                    cut,
                ));
            }
            Listed { endings, denominator }
        })
    }
}

//! The answer to "what are the odds?", exact or simulated.
#![allow(unused_variables)]

use dashu_int::UBig;
use dashu_ratio::RBig;

use crate::value::{Text, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effort {
    /// Exact within the solver's budget, and otherwise simulated.
    #[default]
    Best,
    /// Exact, or an error.
    Exact,
    Trials(u64),
}

#[derive(Clone, Copy, Debug)]
pub enum Progress {
    Solving { states: usize },
    Simulating { done: u64, of: u64 },
}

#[derive(Clone, Copy, Default)]
pub struct OddsRequest<'a> {
    pub effort: Effort,
    /// For a simulation.
    pub seed: u64,
    /// Holds the work to a player's limits.
    pub for_player: bool,
    /// Called now and then during long work. Answering `false` stops it.
    pub progress: Option<&'a (dyn Fn(Progress) -> bool + Sync)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Method {
    Exact,
    /// Weights are counts. `because` says why, when an exact answer was tried first.
    Simulated {
        because: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mean {
    pub value: RBig,
    /// No if it was simulated, or depends on the cut.
    pub is_exact: bool,
}

#[derive(Clone, Debug)]
pub struct Odds {
    pub method: Method,
    /// The questions whose defaults were taken.
    pub assumed: Vec<Text>,
    /// A secret field was read, or a secret die rolled.
    pub touched_secret: bool,
}

impl Odds {
    /// Each outcome with its weight, in ascending order. A table's rows come in the table's order.
    pub fn outcomes(&self) -> Box<dyn Iterator<Item = (Value, UBig)> + '_> {
        todo!()
    }
    pub fn outcome_count(&self) -> usize {
        todo!()
    }
    /// The weights and the cut add up to this. It is not reduced.
    pub fn denominator(&self) -> UBig {
        todo!()
    }
    /// The weight of an endless tail that is not listed.
    pub fn cut(&self) -> UBig {
        todo!()
    }
    /// `None` unless every outcome is a number.
    pub fn mean(&self) -> Option<Mean> {
        todo!()
    }
    pub fn chance_of(&self, outcome: &Value) -> RBig {
        todo!()
    }
    /// Each outcome with its chance as a float, for charts.
    pub fn shares(&self) -> Vec<(Value, f64)> {
        todo!()
    }
    pub fn standard_deviation(&self) -> Option<f64> {
        todo!()
    }
    /// The least outcome with at least `percent` of the chance at or below it. `None` unless every outcome is a number.
    pub fn percentile(&self, percent: u32) -> Option<Value> {
        todo!()
    }
    /// For a simulation, the 95% interval of a chance that was measured as `share`.
    pub fn interval(&self, share: f64) -> Option<(f64, f64)> {
        todo!()
    }
    /// For a simulation, half the width of the mean's 95% interval.
    pub fn mean_margin(&self) -> Option<f64> {
        todo!()
    }
    /// When every outcome is a record, the odds of each field.
    pub fn by_field(&self) -> Option<Vec<(Text, Odds)>> {
        todo!()
    }
    /// The outcomes in at most `most` bars, for any chart: long runs of numbers are binned, and of other outcomes the rarest are gathered in one bar.
    pub fn bars(&self, most: usize) -> Vec<Bar> {
        todo!()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bar {
    /// `7`, `10–14` or `accepts`.
    pub label: String,
    pub share: f64,
    /// The chances of this bar or a higher one, and of this or a lower; `None` unless every outcome is a number.
    pub at_least_and_most: Option<(f64, f64)>,
}

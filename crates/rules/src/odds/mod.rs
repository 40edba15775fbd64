//! The answer to "what are the odds?", exact or simulated.

mod bars;
mod summary;

pub use bars::{Bar, binned, span_label};
use dashu_int::UBig;
use dashu_ratio::RBig;
use houserule_odds::Dist;
pub(crate) use summary::weighted_sum;

use crate::value::{Text, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effort {
    /// Exact within the solver's budget, and otherwise simulated.
    #[default]
    Best,
    /// Like `Best`, in a quarter of the memory: for a server, which solves at each keystroke.
    Modest,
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
    /// A `chance_of` or `mean_of` within it left out an endless tail.
    pub is_approximate: bool,
    pub(crate) weights: Weights,
    /// The mean with the cut counted in, where that is known.
    pub(crate) whole_mean: Option<RBig>,
}

#[derive(Clone, Debug)]
pub(crate) enum Weights {
    Whole(Dist),
    Listed { outcomes: Vec<(Value, UBig)>, denominator: UBig },
}

impl Weights {
    /// Each outcome comes once, and is put in order here.
    pub fn listed(mut outcomes: Vec<(Value, UBig)>, denominator: UBig) -> Weights {
        outcomes.sort_by(|a, b| a.0.cmp(&b.0));
        Weights::Listed { outcomes, denominator }
    }
}

impl Odds {
    pub(crate) fn new(method: Method, weights: Weights) -> Odds {
        Odds { method, assumed: Vec::new(), touched_secret: false, is_approximate: false, weights, whole_mean: None }
    }

    /// Each outcome with its weight, in ascending order. A table's rows come in the table's order.
    pub fn outcomes(&self) -> Box<dyn Iterator<Item = (Value, UBig)> + '_> {
        match &self.weights {
            Weights::Whole(dist) => Box::new(dist.iter().map(|(outcome, weight)| (Value::Int(outcome), weight))),
            Weights::Listed { outcomes, .. } => Box::new(outcomes.iter().cloned()),
        }
    }

    pub fn outcome_count(&self) -> usize {
        match &self.weights {
            Weights::Whole(dist) => dist.outcome_count(),
            Weights::Listed { outcomes, .. } => outcomes.len(),
        }
    }

    /// The weights and the cut add up to this. It is not reduced.
    pub fn denominator(&self) -> UBig {
        match &self.weights {
            Weights::Whole(dist) => dist.denominator(),
            Weights::Listed { denominator, .. } => denominator.clone(),
        }
    }

    /// The weight of an endless tail that is not listed.
    pub fn cut(&self) -> UBig {
        match &self.weights {
            Weights::Whole(dist) => dist.cut(),
            Weights::Listed { outcomes, denominator } => {
                denominator - outcomes.iter().map(|(_, weight)| weight).sum::<UBig>()
            }
        }
    }

    pub fn chance_of(&self, outcome: &Value) -> RBig {
        let weight = self.outcomes().find(|(value, _)| value == outcome).map(|(_, weight)| weight);
        RBig::from_parts(weight.unwrap_or_default().into(), self.denominator())
    }

    /// Each outcome with its chance as a float, for charts.
    pub fn shares(&self) -> Vec<(Value, f64)> {
        match &self.weights {
            Weights::Whole(dist) => dist.shares().map(|(outcome, share)| (Value::Int(outcome), share)).collect(),
            Weights::Listed { outcomes, denominator } => {
                outcomes.iter().map(|(value, weight)| (value.clone(), share(weight, denominator))).collect()
            }
        }
    }

    /// When every outcome is a record, the odds of each field.
    pub fn by_field(&self) -> Option<Vec<(Text, Odds)>> {
        let Weights::Listed { outcomes, denominator } = &self.weights else { return None };
        let records: Vec<_> =
            outcomes.iter().map(|(value, weight)| Some((value.as_record()?, weight))).collect::<Option<_>>()?;
        let names: indexmap::IndexSet<&Text> = records.iter().flat_map(|(record, _)| record.shape().names()).collect();
        let field = |name: &Text| {
            let mut weights: indexmap::IndexMap<Value, UBig> = indexmap::IndexMap::new();
            for (record, weight) in &records {
                *weights.entry(record.get(name).cloned().unwrap_or_default()).or_default() += *weight;
            }
            // A table's words keep its order.
            let is_column = records.iter().all(|(record, _)| record.shape().table_title().is_some());
            if !is_column || weights.keys().all(Value::is_number) {
                weights.sort_keys();
            }
            let weights = Weights::Listed { outcomes: weights.into_iter().collect(), denominator: denominator.clone() };
            (
                name.clone(),
                Odds {
                    assumed: self.assumed.clone(),
                    touched_secret: self.touched_secret,
                    is_approximate: self.is_approximate,
                    ..Odds::new(self.method.clone(), weights)
                },
            )
        };
        (!names.is_empty()).then(|| names.into_iter().map(field).collect())
    }
}

/// A weight as a chance, without reducing the fraction.
pub(crate) fn share(weight: &UBig, denominator: &UBig) -> f64 {
    dashu_ratio::Relaxed::from_parts(weight.clone().into(), denominator.clone()).to_f64_fast()
}

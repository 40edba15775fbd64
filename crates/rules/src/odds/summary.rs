//! The mean, the spread, percentiles, and how far a simulation can be trusted.

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::{Mean, Method, Odds, Weights};
use crate::value::Value;

/// 95% of a normal distribution lies within this many standard deviations.
const NORMAL_95: f64 = 1.959_964;

impl Odds {
    pub(super) fn is_numeric(&self) -> bool {
        match &self.weights {
            Weights::Whole(dist) => dist.outcome_count() > 0,
            Weights::Listed { outcomes, .. } => {
                !outcomes.is_empty() && outcomes.iter().all(|(value, _)| value.is_number())
            }
        }
    }

    /// `None` unless every outcome is a number.
    pub fn mean(&self) -> Option<Mean> {
        if let Some(mean) = &self.whole_mean {
            return Some(Mean { value: mean.clone(), is_exact: !self.is_approximate });
        }
        let total = match &self.weights {
            _ if !self.is_numeric() => return None,
            Weights::Whole(dist) => RBig::from(dist.weighted_sum()),
            Weights::Listed { outcomes, .. } => {
                let Some(total) = weighted_sum(outcomes.iter().map(|(value, weight)| (value, weight))) else {
                    return Some(Mean { value: RBig::try_from(mean_of(&self.as_floats()?)).ok()?, is_exact: false });
                };
                total
            }
        };
        let is_exact = self.method == Method::Exact && self.cut().is_zero() && !self.is_approximate;
        Some(Mean { value: total / self.denominator(), is_exact })
    }

    /// Each outcome with its chance.
    fn as_floats(&self) -> Option<Vec<(f64, f64)>> {
        let as_float = |value: &Value| match value {
            Value::Int(number) => Some(*number as f64),
            other => other.as_ratio().map(|ratio| ratio.to_f64_fast()),
        };
        self.shares().iter().map(|(value, share)| Some((as_float(value)?, *share))).collect()
    }

    pub fn standard_deviation(&self) -> Option<f64> {
        let shares = self.as_floats()?;
        let mean = mean_of(&shares);
        (!shares.is_empty())
            .then(|| shares.iter().map(|(value, share)| (value - mean).powi(2) * share).sum::<f64>().sqrt())
    }

    /// The least outcome with at least `percent` of the chance at or below it. `None` unless every outcome is a number.
    pub fn percentile(&self, percent: u32) -> Option<Value> {
        if !self.is_numeric() {
            return None;
        }
        let needed = (self.denominator() * percent + 99_u8) / 100_u8;
        let (mut below, mut last) = (UBig::ZERO, None);
        for (value, weight) in self.outcomes() {
            below += weight;
            last = Some(value);
            if below >= needed {
                break;
            }
        }
        last
    }

    fn trials(&self) -> Option<f64> {
        (self.method != Method::Exact).then(|| self.denominator().to_f64().value())
    }

    /// For a simulation, the 95% interval of a chance that was measured as `share`. It is Wilson's, which holds near 0 and 1 too.
    pub fn interval(&self, share: f64) -> Option<(f64, f64)> {
        let trials = self.trials()?;
        let pull = NORMAL_95.powi(2) / trials;
        let centre = (share + pull / 2.0) / (1.0 + pull);
        let reach = NORMAL_95 * ((share * (1.0 - share)).max(0.0) / trials + pull / trials / 4.0).sqrt() / (1.0 + pull);
        Some(((centre - reach).max(0.0), (centre + reach).min(1.0)))
    }

    /// For a simulation, half the width of the mean's 95% interval.
    pub fn mean_margin(&self) -> Option<f64> {
        let trials = self.trials()?;
        Some(NORMAL_95 * self.standard_deviation()? / trials.sqrt())
    }
}

fn mean_of(shares: &[(f64, f64)]) -> f64 {
    shares.iter().map(|(value, share)| value * share).sum()
}

/// The sum of each number times its weight. `None` if one is no number, or if many unlike fractions make the sum too long to find.
pub(crate) fn weighted_sum<'a>(outcomes: impl Iterator<Item = (&'a Value, &'a UBig)>) -> Option<RBig> {
    /// In products of machine words.
    const MOST_WORK: usize = 20_000_000;
    let (mut wholes, mut fractions, mut work) = (IBig::ZERO, RBig::ZERO, 0);
    let words = |number: &RBig| number.denominator().as_words().len();
    for (value, weight) in outcomes {
        match value {
            Value::Int(number) => wholes += IBig::from(*number) * weight,
            other => {
                let number = other.as_ratio()?;
                work += words(&fractions) * words(&number);
                fractions += (work <= MOST_WORK).then_some(number)? * weight;
            }
        }
    }
    Some(fractions + wholes)
}

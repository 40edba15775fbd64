//! A distribution, and the ways to make and read one.

use std::sync::Arc;

use dashu_int::ops::Gcd;
use dashu_int::{IBig, Sign, UBig, Word};

use crate::budget::{self, TooBig};
use crate::limbs;
use crate::rows::{Rows, width_of};
use crate::tally::Tally;

/// Whole-number outcomes. The weights may add up to less than the denominator: the rest is the cut.
#[derive(Clone, Debug)]
pub struct Dist {
    /// Ascending, each with a weight above zero.
    pub(crate) outcomes: Vec<i64>,
    /// Weights that read the same from both ends may stop at the middle.
    pub(crate) weights: Arc<Rows>,
    pub(crate) total: Total,
    /// Short rolls that this is the sum of, but for a constant. A sum of such sums is far quicker made from those.
    pub(crate) terms: Option<Arc<[(u32, Dist)]>>,
}

/// What the weights add up to, and what they are over.
#[derive(Clone, Debug)]
pub(crate) struct Total {
    pub mass: UBig,
    pub denominator: UBig,
}

/// Evenly spaced outcomes, some of which may have no weight.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub lowest: i64,
    pub step: u64,
}

impl Total {
    /// Of independent rolls made together.
    pub fn of(parts: &[(u32, &Dist)]) -> Total {
        let product = |of: fn(&Total) -> &UBig| -> UBig {
            parts.iter().map(|(count, part)| of(&part.total).pow(*count as usize)).product()
        };
        let denominator = product(|total| &total.denominator);
        let is_whole = parts.iter().all(|(_, part)| part.total.mass == part.total.denominator);
        Total { mass: if is_whole { denominator.clone() } else { product(|total| &total.mass) }, denominator }
    }

    /// The size of that total, found without the work.
    pub fn bits(parts: &[(u32, &Dist)]) -> f64 {
        parts.iter().map(|(count, part)| f64::from(*count) * budget::bits(&part.total.denominator)).sum()
    }

    pub fn width(&self) -> usize {
        width_of(&self.mass)
    }
}

impl Grid {
    pub fn outcome(self, index: u64) -> i64 {
        self.lowest.wrapping_add_unsigned(index * self.step)
    }
}

pub(crate) fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

pub(crate) fn narrow(outcome: i128) -> Result<i64, TooBig> {
    i64::try_from(outcome).map_err(|_| TooBig)
}

impl Dist {
    pub fn constant(outcome: i64) -> Dist {
        Dist::evenly(vec![outcome])
    }

    pub fn uniform(lowest: i64, highest: i64) -> Result<Dist, TooBig> {
        budget::allow_table(highest.abs_diff(lowest) as f64, 1.0)?;
        Ok(Dist::evenly((lowest..=highest).collect()))
    }

    fn evenly(outcomes: Vec<i64>) -> Dist {
        let (count, weights) = (outcomes.len(), Rows { width: 1, words: vec![1; outcomes.len()] });
        Dist::new(outcomes, weights, Total { mass: count.into(), denominator: count.max(1).into() })
    }

    /// Outcomes may come in any order, and repeat.
    pub fn from_weights(weights: impl IntoIterator<Item = (i64, UBig)>, denominator: UBig) -> Dist {
        let mut listed: Vec<_> = weights.into_iter().filter(|(_, weight)| !weight.is_zero()).collect();
        listed.sort_unstable_by_key(|(outcome, _)| *outcome);
        let total = Total { mass: listed.iter().map(|(_, weight)| weight).sum(), denominator };
        let (mut outcomes, mut rows) = (Vec::with_capacity(listed.len()), Rows::zeroed(listed.len(), total.width()));
        for (outcome, weight) in &listed {
            if outcomes.last() != Some(outcome) {
                outcomes.push(*outcome);
            }
            limbs::add(&mut rows[outcomes.len() - 1], weight.as_words());
        }
        rows.words.truncate(outcomes.len() * rows.width);
        Dist::new(outcomes, rows, total)
    }

    /// One of the parts, each chosen with its weight over `denominator`.
    pub fn mixture(parts: &[(UBig, Dist)], denominator: &UBig) -> Result<Dist, TooBig> {
        let parts = || parts.iter().filter(|(weight, _)| !weight.is_zero());
        let common = parts().fold(UBig::ONE, |common, (_, part)| {
            let own = &part.total.denominator;
            own / (&common).gcd(own) * common
        });
        let factors: Vec<UBig> = parts().map(|(weight, part)| &common / &part.total.denominator * weight).collect();
        let scaled = || parts().map(|(_, part)| part).zip(&factors);
        let mass = scaled().map(|(part, factor)| &part.total.mass * factor).sum();
        let total = Total { mass, denominator: common * denominator };
        let work = scaled().map(|(part, factor)| (part.size() * width_of(factor)) as f64);
        budget::allow_work(work.sum())?;
        let outcomes = || scaled().flat_map(|(part, _)| part.outcomes.iter().copied());
        let bounds = (outcomes().min().unwrap_or(0), outcomes().max().unwrap_or(0));
        let mut tally = Tally::new(outcomes(), outcomes().count(), bounds, total)?;
        for (part, factor) in scaled() {
            for (outcome, weight) in part.entries() {
                limbs::add_product(tally.weight(outcome), weight, factor.as_words());
            }
        }
        Ok(tally.finish())
    }

    pub(crate) fn new(outcomes: Vec<i64>, weights: Rows, total: Total) -> Dist {
        Dist { outcomes, weights: Arc::new(weights), total, terms: None }
    }

    pub(crate) fn with_terms(self, parts: &[(u32, &Dist)]) -> Dist {
        Dist { terms: Some(parts.iter().map(|&(count, part)| (count, part.clone())).collect()), ..self }
    }

    /// A row for each of `count` points of the grid. If there are fewer rows, the rest mirror them.
    pub(crate) fn from_grid(grid: Grid, count: usize, mut rows: Rows, total: Total) -> Dist {
        let (stored, width) = (rows.len(), rows.width);
        let mut outcomes = Vec::with_capacity(count);
        for index in 0..stored {
            if rows[index].iter().any(|&word| word != 0) {
                if outcomes.len() < index {
                    rows.words.copy_within(index * width..(index + 1) * width, outcomes.len() * width);
                }
                outcomes.push(grid.outcome(index as u64));
            }
        }
        rows.words.truncate(outcomes.len() * width);
        if stored < count {
            let (highest, middle) = (grid.outcome(count as u64 - 1), grid.outcome(stored as u64 - 1));
            for place in (0..outcomes.len()).rev() {
                let mirrored = highest.wrapping_sub_unsigned(outcomes[place].abs_diff(grid.lowest));
                outcomes.extend((mirrored > middle).then_some(mirrored));
            }
        }
        Dist::new(outcomes, rows, total)
    }

    /// The outcomes whose weight is not zero, lowest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (i64, UBig)> + ExactSizeIterator + '_ {
        self.entries().map(|(outcome, weight)| (outcome, UBig::from_words(weight)))
    }

    /// The outcomes that [`Dist::iter`] gives.
    pub fn outcomes(&self) -> &[i64] {
        &self.outcomes
    }

    /// Each outcome with its chance as a float.
    pub fn shares(&self) -> impl Iterator<Item = (i64, f64)> + '_ {
        self.entries().map(|(outcome, weight)| (outcome, share(weight, self.total.denominator.as_words())))
    }

    /// How many outcomes [`Dist::iter`] gives.
    pub fn outcome_count(&self) -> usize {
        self.outcomes.len()
    }

    pub fn denominator(&self) -> UBig {
        self.total.denominator.clone()
    }

    pub fn cut(&self) -> UBig {
        &self.total.denominator - &self.total.mass
    }

    /// The least and greatest outcomes; `None` if all is cut.
    pub fn bounds(&self) -> Option<(i64, i64)> {
        Some((*self.outcomes.first()?, *self.outcomes.last()?))
    }

    pub fn contains(&self, outcome: i64) -> bool {
        self.outcomes.binary_search(&outcome).is_ok()
    }

    /// The sum of each outcome times its weight.
    pub fn weighted_sum(&self) -> IBig {
        let mut sums = Rows::zeroed(2, self.weights.width + (u64::BITS / Word::BITS) as usize);
        for (outcome, weight) in self.entries() {
            let size = UBig::from(outcome.unsigned_abs());
            limbs::add_product(&mut sums[usize::from(outcome < 0)], weight, size.as_words());
        }
        UBig::from_words(&sums[0]) * Sign::Positive - UBig::from_words(&sums[1])
    }

    /// The words that its weights take, as a measure of work and memory.
    pub fn size(&self) -> usize {
        self.outcomes.len() * self.weights.width
    }

    /// The same chances over the least denominator.
    pub fn reduced(&self) -> Dist {
        self.try_reduce().unwrap_or_else(|| self.clone())
    }

    /// `None` if it is in lowest terms already.
    pub(crate) fn try_reduce(&self) -> Option<Dist> {
        let common = self.weights.iter().try_fold(self.denominator(), |common, weight| {
            Some(common.gcd(UBig::from_words(weight))).filter(|common| !common.is_one())
        })?;
        let weights = self.iter().map(|(outcome, weight)| (outcome, weight / &common));
        Some(Dist::from_weights(weights, &self.total.denominator / &common))
    }

    #[inline(always)]
    pub(crate) fn weight(&self, index: usize) -> &[Word] {
        let is_stored = index * self.weights.width < self.weights.words.len();
        &self.weights[if is_stored { index } else { self.outcomes.len() - 1 - index }]
    }

    pub(crate) fn entries(&self) -> impl DoubleEndedIterator<Item = (i64, &[Word])> + ExactSizeIterator + Clone {
        self.outcomes.iter().enumerate().map(|(index, &outcome)| (outcome, self.weight(index)))
    }

    /// Each weight, with the number of steps from the lowest outcome to its own.
    pub(crate) fn on_grid(&self, step: u64) -> impl Iterator<Item = (usize, &[Word])> + Clone {
        self.entries().map(move |(outcome, weight)| {
            let distance = outcome.abs_diff(self.outcomes[0]);
            ((if step == 1 { distance } else { distance / step }) as usize, weight)
        })
    }

    pub(crate) fn span(&self) -> u64 {
        self.bounds().map_or(0, |(lowest, highest)| highest.abs_diff(lowest))
    }

    /// The widest spacing that all outcomes keep to; 0 if there is only one.
    pub(crate) fn step(&self) -> u64 {
        let mut step = 0;
        for pair in self.outcomes.windows(2) {
            step = gcd(pair[1].abs_diff(pair[0]), step);
            if step == 1 {
                break;
            }
        }
        step
    }

    pub(crate) fn is_symmetric(&self) -> bool {
        let ends = self.bounds().map_or(0, |(lowest, highest)| lowest.wrapping_add(highest));
        let mut pairs = self.entries().zip(self.entries().rev()).take(self.outcomes.len().div_ceil(2));
        pairs.all(|(low, high)| low.0.wrapping_add(high.0) == ends && low.1.iter().eq(high.1))
    }

    /// The outcome of a roll that is certain.
    pub(crate) fn as_constant(&self) -> Option<i64> {
        (self.outcomes.len() == 1 && self.total.mass == self.total.denominator).then(|| self.outcomes[0])
    }

    /// The result of a roll that is always cut.
    pub(crate) fn all_cut() -> Dist {
        Dist::evenly(Vec::new())
    }
}

/// A ratio of two numbers that may each be too large for a float.
pub(crate) fn share(part: &[Word], whole: &[Word]) -> f64 {
    let base = Word::MAX as f64 + 1.0;
    let leading = |number: &[Word]| {
        let number = limbs::trimmed(number);
        let skipped = number.len().saturating_sub(3);
        (number[skipped..].iter().rev().fold(0.0, |value, &word| value * base + word as f64), skipped as i32)
    };
    let (part, whole) = (leading(part), leading(whole));
    part.0 / whole.0 * base.powi(part.1 - whole.1)
}

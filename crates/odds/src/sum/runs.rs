//! Rolls that may go on without end, as exploding dice do.
//!
//! One such roll is a ratio of two short polynomials, so the recurrence gives the total of many, lowest outcome first. It stops
//! where little enough is left, and every outcome listed has all its weight.

use std::collections::BTreeMap;

use dashu_int::ops::Gcd;
use dashu_int::{IBig, Sign, UBig};

use super::convolve;
use super::recurrence::{Factor, Recurrence};
use crate::budget::{self, TooBig};
use crate::dist::{Dist, Grid, Total, narrow};

type Polynomial = BTreeMap<i64, IBig>;

/// A first roll, which either stands or starts a run; and the rolls of a run, each of which either goes on or ends it.
/// Each of the four is a part of its roll, with the other part as its cut.
#[derive(Clone, Debug)]
pub struct Runs {
    pub stands: Dist,
    pub starts: Dist,
    pub goes_on: Dist,
    pub ends: Dist,
}

impl Runs {
    /// The total of `count` such rolls, cut where the natural logarithm of the chance left is under `log_cut`.
    /// `None` if a run can lower the total, or a weight is more than a word.
    pub fn sum(&self, count: u32, log_cut: f64) -> Result<Option<Dist>, TooBig> {
        let goes_on = self.goes_on.reduced();
        if count == 0 || goes_on.outcomes.first().is_some_and(|&least| least < 0) || goes_on.cut().is_zero() {
            return Ok(None);
        }
        let (numerator, scale, mut denominator) = self.numerator()?;
        let Some(((&least, _), (&most, _))) = numerator.first_key_value().zip(numerator.last_key_value()) else {
            return Ok(None);
        };
        let mut divisor = Polynomial::from([(0, goes_on.denominator().into())]);
        add(&mut divisor, &goes_on, IBig::NEG_ONE);
        let mut scale = scale * goes_on.denominator();
        let common = (&scale).gcd(&denominator);
        (scale, denominator) = (scale / &common, denominator / common);

        let lowest = narrow(i128::from(least) * i128::from(count))?;
        let least_gain = goes_on.outcomes.iter().find(|&&gain| gain > 0);
        let span = least_gain.map_or((most - least) as f64 * f64::from(count), |_| self.reach(count, least, log_cut));
        budget::allow_table(span, 1.0)?;
        let (span, power) = (span as usize, i64::from(count));
        narrow(i128::from(lowest) + span as i128)?;
        let Some((factors, constants)) = factors([(numerator, power), (divisor, -power)]) else { return Ok(None) };
        let [first, base] = constants;
        // Each roll that goes on divides once more by the divisor's constant term.
        let depth = least_gain.map_or(0, |&gain| span / gain as usize) + 1;
        let bits = f64::from(count) * budget::bits(&(&denominator * &base)) + depth as f64 * budget::bits(&base);
        let (grid, spare_bits) = (Grid { lowest, step: 1 }, budget::bits(&(&scale * &first * &base)));
        let recurrence = Recurrence::of_factors(factors, grid, span + 1, span + 1, bits + spare_bits).ok_or(TooBig)?;
        budget::allow_work(recurrence.work())?;
        let deep = base.pow(depth);
        let rows = recurrence.rows(&((scale * first).pow(count as usize) * &deep));
        let total = Total {
            mass: rows.iter().map(UBig::from_words).sum(),
            denominator: (denominator * base).pow(count as usize) * deep,
        };
        Ok(Some(Dist::from_grid(grid, span + 1, rows, total)))
    }

    /// One roll times (1 − `goes_on`): a polynomial in lowest terms, and the fraction that it is to be multiplied by.
    fn numerator(&self) -> Result<(Polynomial, UBig, UBig), TooBig> {
        let product = |left: &Dist, right: &Dist| match left.outcomes.len().min(right.outcomes.len()) {
            0 => Ok(Dist::all_cut()),
            _ => convolve(left, right),
        };
        let (run, lost) = (product(&self.starts, &self.ends)?, product(&self.stands, &self.goes_on)?);
        let parts = [(&self.stands, Sign::Positive), (&run, Sign::Positive), (&lost, Sign::Negative)];
        budget::allow_table(parts.iter().map(|(part, _)| part.size() as f64).sum(), 16.0)?;
        let denominator: UBig = parts.iter().map(|(part, _)| part.denominator()).product();
        let mut numerator = Polynomial::new();
        parts.into_iter().for_each(|(part, sign)| add(&mut numerator, part, &denominator / part.denominator() * sign));
        let common = numerator.values().fold(UBig::ZERO, |common, coefficient| common.gcd(coefficient));
        numerator.values_mut().for_each(|coefficient| *coefficient /= &common);
        Ok((numerator, common, denominator))
    }

    /// How far above its least the total can be but for a chance under the cut, by Chernoff's bound.
    fn reach(&self, count: u32, least: i64, log_cut: f64) -> f64 {
        let bound = |log_rate: f64| {
            let rate = log_rate.exp();
            let moment =
                |part: &Dist| part.shares().map(|(outcome, share)| share * (rate * outcome as f64).exp()).sum::<f64>();
            let one = moment(&self.stands)
                + moment(&self.starts) * moment(&self.ends) / (1.0 - moment(&self.goes_on)).max(0.0);
            Some((f64::from(count) * (one.ln() - rate * least as f64) - log_cut) / rate)
                .filter(|reach| reach.is_finite())
        };
        // The bound holds at any rate. It falls, then rises, then fails.
        let (mut low, mut high, mut best) = (-25.0, 3.0, f64::INFINITY);
        for _ in 0..10 {
            let middle = (low + high) / 2.0;
            let (here, above) = (bound(middle).unwrap_or(f64::INFINITY), bound(middle + 0.01).unwrap_or(f64::INFINITY));
            (low, high) = if above < here { (middle, high) } else { (low, middle) };
            best = best.min(here);
        }
        best.max(0.0) + 1.0
    }
}

fn add(polynomial: &mut Polynomial, part: &Dist, factor: IBig) {
    part.iter().for_each(|(outcome, weight)| *polynomial.entry(outcome).or_default() += weight * &factor);
    polynomial.retain(|_, coefficient| !coefficient.is_zero());
}

/// Each polynomial to its power, times 1 − x where that leaves fewer terms; and the lowest coefficient of each.
fn factors(powers: [(Polynomial, i64); 2]) -> Option<(Vec<Factor>, [UBig; 2])> {
    let (mut factors, mut owed) = (Vec::new(), 0);
    for (polynomial, power) in &powers {
        let mut changes = polynomial.clone();
        for (exponent, coefficient) in polynomial {
            *changes.entry(exponent.checked_add(1)?).or_default() -= coefficient;
        }
        changes.retain(|_, change| !change.is_zero());
        let is_shorter = changes.len() + 1 < polynomial.len();
        owed -= if is_shorter { *power } else { 0 };
        let lowest = *polynomial.keys().next()?;
        let terms = if is_shorter { &changes } else { polynomial }.iter();
        factors.push(Factor::new(
            terms.map(|(exponent, coefficient)| (exponent.abs_diff(lowest) as usize, coefficient)),
            *power,
        )?);
    }
    if owed != 0 {
        factors.push(Factor::one_less(1, owed)?);
    }
    let constant = |factor: &Factor| UBig::from_word(factor.constant);
    let constants = [constant(&factors[0]), constant(&factors[1])];
    Some((factors, constants))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::twins::{self, Slow};

    fn split(weights: &[(i64, u8, bool)]) -> [Dist; 2] {
        let denominator = UBig::from(weights.iter().map(|weight| weight.1).sum::<u8>());
        [false, true].map(|side| {
            let part = weights.iter().filter(|weight| weight.2 == side);
            Dist::from_weights(part.map(|&(outcome, weight, _)| (outcome, weight.into())), denominator.clone())
        })
    }

    proptest! {
        #![proptest_config(twins::config(100))]

        #[test]
        fn runs_equal_following_each_roll(
            first in prop::collection::vec((-2..7i64, 1..3u8, any::<bool>()), 1..7),
            mut later in prop::collection::vec((1..7i64, 1..3u8, any::<bool>()), 0..4),
            count in 1..4u32,
        ) {
            later.extend((-1..5).map(|outcome| (outcome, 2, false)));
            let ([stands, starts], [ends, goes_on]) = (split(&first), split(&later));
            let runs = Runs { stands, starts, goes_on, ends };
            let found = runs.sum(count, -7.0).unwrap().unwrap();
            prop_assert!(found.cut() * 1096u16 < found.denominator());
            let highest = found.bounds().unwrap().1;
            let either = |a: &Dist, b: Dist| Dist::mixture(&[(UBig::ONE, a.clone()), (UBig::ONE, b)], &UBig::ONE).unwrap();
            let up_to = |dist: Dist, most| Dist::from_weights(dist.iter().filter(|entry| entry.0 <= most), dist.denominator());
            let then = |a: &Dist, b: &Dist| up_to(a.combine(crate::Operator::Add, b).unwrap(), highest + 12);
            let run = (0..highest + 12).fold(runs.ends.clone(), |run, _| either(&runs.ends, then(&runs.goes_on, &run)));
            let one = either(&runs.stands, then(&runs.starts, &run));
            Slow::of(&up_to(Dist::sum_of(&[(count, &one)]).unwrap(), highest)).check(&found);
        }
    }
}

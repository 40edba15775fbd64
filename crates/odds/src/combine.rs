//! Arithmetic on two independent rolls.

use std::ops::Range;
use std::sync::Arc;

use crate::budget::{self, TooBig};
use crate::dist::{Dist, Total, narrow};
use crate::limbs;
use crate::rows::Rows;
use crate::sum::convolve;
use crate::tally::Tally;

/// What [`Dist::combine`] does with two independent outcomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    /// The divisor must not have 0 among its outcomes.
    FloorDivide,
    CeilDivide,
    Min,
    Max,
}

impl Dist {
    pub fn combine(&self, operator: Operator, other: &Dist) -> Result<Dist, TooBig> {
        if self.outcomes.is_empty() || other.outcomes.is_empty() {
            return Ok(Dist::all_cut());
        }
        match operator {
            Operator::Add if self.terms.is_some() && other.terms.is_some() => Dist::sum_of(&[(1, self), (1, other)]),
            Operator::Add => convolve(self, other),
            Operator::Subtract => self.combine(Operator::Add, &other.linear(-1, 0)?),
            Operator::Multiply => product(self, other),
            Operator::FloorDivide => quotient(self, other, false),
            Operator::CeilDivide => quotient(self, other, true),
            Operator::Min => extreme(self, other, false),
            Operator::Max => extreme(self, other, true),
        }
    }

    /// Each outcome times a factor that is not zero, plus an offset.
    pub(crate) fn linear(&self, factor: i64, offset: i64) -> Result<Dist, TooBig> {
        for end in self.outcomes.first().into_iter().chain(self.outcomes.last()) {
            narrow(i128::from(*end) * i128::from(factor) + i128::from(offset))?;
        }
        let outcomes = self.outcomes.iter().map(|outcome| outcome.wrapping_mul(factor).wrapping_add(offset));
        let scaled = |(count, term): &(u32, Dist)| Some((*count, term.linear(factor, 0).ok()?));
        let terms = self
            .terms
            .clone()
            .and_then(|terms| if factor == 1 { Some(terms) } else { terms.iter().map(scaled).collect() });
        let mut moved =
            Dist { outcomes: outcomes.collect(), weights: self.weights.clone(), total: self.total.clone(), terms };
        if factor < 0 {
            moved.outcomes.reverse();
            if self.weights.len() == self.outcomes.len() {
                let words = self.weights.iter().rev().flatten().copied().collect();
                moved.weights = Arc::new(Rows { width: self.weights.width, words });
            }
        }
        Ok(moved)
    }

    /// For each outcome, the weight of those below it; and last, the weight of all.
    fn cumulative(&self) -> Rows {
        let mut sums = Rows::zeroed(self.outcomes.len() + 1, self.weights.width);
        self.entries().enumerate().for_each(|(index, (_, weight))| sums.set(index + 1, weight));
        sums.accumulate();
        sums
    }

    fn ends(&self) -> [i128; 2] {
        [self.outcomes[0].into(), self.outcomes[self.outcomes.len() - 1].into()]
    }
}

fn bounds_of(candidates: impl Iterator<Item = i128>) -> Result<(i64, i64), TooBig> {
    let (lowest, highest) =
        candidates.fold((i128::MAX, i128::MIN), |(low, high), value| (low.min(value), high.max(value)));
    Ok((narrow(lowest)?, narrow(highest)?))
}

fn product(left: &Dist, right: &Dist) -> Result<Dist, TooBig> {
    match (left.as_constant(), right.as_constant()) {
        (Some(factor), _) if factor != 0 => right.linear(factor, 0),
        (_, Some(factor)) if factor != 0 => left.linear(factor, 0),
        _ => {
            let bounds = bounds_of(left.ends().into_iter().flat_map(|a| right.ends().map(|b| a * b)))?;
            every_pair(left, right, bounds, |a, b| a * b)
        }
    }
}

pub(crate) fn pair_work(left: &Dist, right: &Dist, span: u64) -> f64 {
    let pairs = left.outcomes.len() as f64 * right.outcomes.len() as f64;
    Tally::work(pairs, span) + pairs * (left.weights.width * right.weights.width) as f64
}

/// `join` must not depend on the order of its operands, must only rise or only fall as one of them rises, and must stay within the bounds.
#[inline(never)]
pub(crate) fn every_pair(
    left: &Dist,
    right: &Dist,
    bounds: (i64, i64),
    join: impl Fn(i64, i64) -> i64 + Copy,
) -> Result<Dist, TooBig> {
    budget::allow_work(pair_work(left, right, bounds.1.abs_diff(bounds.0)))?;
    let (short, long) = if left.weights.width <= right.weights.width { (left, right) } else { (right, left) };
    // With two rolls alike, each pair stands for its reverse too.
    let are_alike = left.outcomes == right.outcomes && left.weights == right.weights;
    let partners_of = |index| if are_alike { index } else { 0 }..long.outcomes.len();
    let mut partners: Vec<_> = (0..short.outcomes.len()).map(partners_of).collect();
    let reported = short.outcomes.iter().zip(&partners);
    let reported = reported.flat_map(|(&a, partners)| long.outcomes[partners.clone()].iter().map(move |&b| join(a, b)));
    let pairs = short.outcomes.len() * long.outcomes.len();
    let mut tally = Tally::new(reported, pairs, bounds, Total::of(&[(1, left), (1, right)]))?;
    let (mut doubled, mut product) = (Vec::new(), vec![0; long.weights.width + short.weights.width + 1]);
    for last in tally.stretches(long.outcomes.len() / 16 + 1) {
        for (index, ((a, weight), partners)) in short.entries().zip(&mut partners).enumerate() {
            let due = take_due(partners, |partner| join(a, long.outcomes[partner]), last);
            let mut factor = weight;
            if are_alike && !due.is_empty() {
                doubled.clear();
                doubled.extend(weight.iter().chain(&[0]));
                limbs::add(&mut doubled, weight);
                factor = &doubled;
            }
            let factor = limbs::trimmed(factor);
            limbs::unrolled(
                long.weights.width,
                #[inline(always)]
                |width| {
                    for partner in due {
                        let factor = if are_alike && partner == index { weight } else { factor };
                        limbs::set_product(&mut product, &long.weight(partner)[..width], factor);
                        limbs::add(tally.weight(join(a, long.outcomes[partner])), &product[..width + factor.len()]);
                    }
                },
            );
        }
    }
    Ok(tally.finish())
}

/// Takes from one end of the partners those whose outcome is no more than `last`.
fn take_due(partners: &mut Range<usize>, outcome: impl Fn(usize) -> i64, last: i64) -> Range<usize> {
    let (Range { start, end }, is_due) = (partners.clone(), |partner: &usize| outcome(*partner) <= last);
    if start == end || outcome(start) <= outcome(end - 1) {
        partners.start += (start..end).take_while(is_due).count();
        start..partners.start
    } else {
        partners.end -= (start..end).rev().take_while(is_due).count();
        partners.end..end
    }
}

/// The rounded quotient, and the greatest dividend that shares it.
fn divide(dividend: i64, divisor: i64, upward: bool) -> (i128, i64) {
    let (size, is_negative) = (i128::from(divisor.unsigned_abs()), divisor < 0);
    let rest = i128::from(dividend.wrapping_rem_euclid(divisor));
    // Exact but for i64::MIN / −1, the one quotient that does not fit.
    let euclid = dividend.checked_div_euclid(divisor).map_or(-i128::from(dividend), i128::from);
    let (quotient, room) = match (upward == is_negative, rest) {
        (true, _) => (euclid, size - 1 - rest),
        (false, 0) => (euclid, 0),
        (false, _) => (euclid + i128::from(divisor.signum()), size - rest),
    };
    (quotient, dividend.saturating_add_unsigned(room as u64))
}

/// For one divisor, neighbouring dividends share a quotient, so their weights are taken together.
#[inline(never)]
fn quotient(dividends: &Dist, divisors: &Dist, upward: bool) -> Result<Dist, TooBig> {
    budget::require(!divisors.contains(0))?;
    let ends = dividends.ends().map(|end| end as i64);
    let bounds =
        bounds_of(divisors.outcomes.iter().flat_map(|&divisor| ends.map(|end| divide(end, divisor, upward).0)))?;
    let most_runs =
        |divisor: &i64| (dividends.span() / divisor.unsigned_abs()).min(dividends.outcomes.len() as u64) + 2;
    let reports = divisors.outcomes.iter().map(most_runs).sum::<u64>() as f64;
    let each = (dividends.weights.width * (divisors.weights.width + 2) + 40) as f64;
    budget::allow_work(Tally::work(reports, bounds.1.abs_diff(bounds.0)) + reports * each)?;
    let runs = |divisor: i64| {
        let (outcomes, mut start) = (&dividends.outcomes[..], 0);
        std::iter::from_fn(move || {
            let (quotient, last) = divide(*outcomes.get(start)?, divisor, upward);
            let reach = (last.abs_diff(outcomes[start]) + 1).min((outcomes.len() - start) as u64) as usize;
            let within = &outcomes[start..start + reach];
            let length = if within[reach - 1] <= last { reach } else { within.partition_point(|&other| other <= last) };
            start += length;
            Some((quotient as i64, start - length, start))
        })
    };
    let reported = divisors.outcomes.iter().flat_map(|&divisor| runs(divisor).map(|run| run.0));
    let mut tally = Tally::new(reported, reports as usize, bounds, Total::of(&[(1, dividends), (1, divisors)]))?;
    let below = dividends.cumulative();
    let mut run_weight = vec![0; below.width];
    for (divisor, weight) in divisors.entries() {
        for (quotient, start, end) in runs(divisor) {
            run_weight.copy_from_slice(&below[end]);
            limbs::subtract(&mut run_weight, &below[start]);
            limbs::add_product(tally.weight(quotient), &run_weight, limbs::trimmed(weight));
        }
    }
    Ok(tally.finish())
}

/// Each outcome wins against the weight of those that it beats. The left wins ties.
#[inline(never)]
fn extreme(left: &Dist, right: &Dist, is_max: bool) -> Result<Dist, TooBig> {
    let count = left.outcomes.len() + right.outcomes.len();
    budget::allow_work(count as f64 * (left.weights.width * right.weights.width) as f64)?;
    let pick = |end: usize| (if is_max { Ord::max } else { Ord::min })(left.ends()[end], right.ends()[end]) as i64;
    let possible = pick(0)..=pick(1);
    let reported = left.outcomes.iter().chain(&right.outcomes).copied().filter(|outcome| possible.contains(outcome));
    let mut tally = Tally::new(reported, count, (pick(0), pick(1)), Total::of(&[(1, left), (1, right)]))?;
    for (winner, loser, wins_ties) in [(left, right, true), (right, left, false)] {
        let below = loser.cumulative();
        let mut beaten = vec![0; below.width];
        for (outcome, weight) in winner.entries().filter(|(outcome, _)| possible.contains(outcome)) {
            let place =
                loser.outcomes.partition_point(|&other| other < outcome || (other == outcome && wins_ties == is_max));
            beaten.copy_from_slice(&below[if is_max { place } else { loser.outcomes.len() }]);
            if !is_max {
                limbs::subtract(&mut beaten, &below[place]);
            }
            limbs::add_product(tally.weight(outcome), &beaten, limbs::trimmed(weight));
        }
    }
    Ok(tally.finish())
}

#[cfg(test)]
mod tests {
    use dashu_int::UBig;
    use proptest::prelude::*;

    use super::Operator::*;
    use super::*;
    use crate::twins::{self, Slow};

    proptest! {
        #![proptest_config(twins::config(300))]

        #[test]
        fn every_operator_equals_listing_the_pairs(left in twins::die(), right in twins::die(), count in 1..6u32, far in 0..3u32) {
            let left = Dist::sum_of(&[(count, &left)]).unwrap().linear(1000i64.pow(far), 0).unwrap();
            for operator in [Add, Subtract, Multiply, FloorDivide, CeilDivide, Min, Max] {
                for (left, right) in [(&left, &right), (&right, &left), (&right, &right)] {
                    match left.combine(operator, right) {
                        Ok(found) => Slow::combined(left, operator, right).check(&found),
                        Err(TooBig) => assert!(matches!(operator, FloorDivide | CeilDivide) && right.contains(0)),
                    }
                }
            }
        }

        #[test]
        fn a_mixture_scales_each_part(first in twins::die(), second in twins::die(), a in twins::weight(), b in twins::weight()) {
            let denominator = &a + &b + 1u8;
            let scaled = |dist: &Dist, factor: UBig| dist.iter().map(|(outcome, weight)| (outcome, weight * &factor)).collect::<Vec<_>>();
            let weights = [scaled(&first, &a * second.denominator()), scaled(&second, &b * first.denominator())].concat();
            let expected = Dist::from_weights(weights, &denominator * first.denominator() * second.denominator());
            Slow::of(&expected).check(&Dist::mixture(&[(a, first), (b, second)], &denominator).unwrap());
        }
    }

    #[test]
    fn a_product_too_large_for_the_cache_is_tallied_in_stretches() {
        let (left, right) = (Dist::uniform(-150, 400).unwrap(), Dist::uniform(-300, 200).unwrap());
        for right in [&left, &right] {
            Slow::combined(&left, Multiply, right).check(&left.combine(Multiply, right).unwrap());
        }
    }

    #[test]
    fn outcomes_at_the_ends_of_the_range_are_right_or_refused() {
        let two = |a, b| Dist::from_weights([(a, UBig::ONE), (b, UBig::ONE)], 2u8.into());
        let (ends, signs) = (two(i64::MIN, i64::MAX), two(-1, 1));
        for operator in [Add, Subtract, Multiply, FloorDivide, CeilDivide] {
            assert_eq!(ends.combine(operator, &signs).unwrap_err(), TooBig);
        }
        for operator in [FloorDivide, CeilDivide, Min, Max] {
            for left in [&ends, &signs] {
                Slow::combined(left, operator, &ends).check(&left.combine(operator, &ends).unwrap());
            }
        }
        let wide = two(i64::MIN / 4, i64::MAX / 4);
        Slow::sum(&[(4, &wide)]).check(&Dist::sum_of(&[(4, &wide)]).unwrap());
        Slow::kept(&[(4, &wide)], 1, 0).check(&Dist::sum_of_kept(&[(4, &wide)], 1, 0).unwrap());
        assert_eq!(Dist::sum_of(&[(5, &wide)]).unwrap_err(), TooBig);
    }
}

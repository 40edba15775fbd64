//! Totals of independent rolls: products and powers of polynomials.

mod convolve;
mod recurrence;
mod runs;

use std::borrow::Cow;

pub(crate) use convolve::convolve;
use recurrence::Recurrence;
pub use runs::Runs;

use crate::budget::{self, TooBig};
use crate::dist::{Dist, Grid, Total, gcd, narrow};
use crate::everyday;

/// Up to this many copies of a roll are added one by one.
const FEW: u32 = 3;

impl Dist {
    /// The total of `count` independent copies of each part.
    pub fn sum_of(parts: &[(u32, &Dist)]) -> Result<Dist, TooBig> {
        match everyday::sum(parts) {
            // Terms of terms are not noted here, where they could nest without end.
            Some(sum) if parts.iter().all(|(_, part)| part.terms.is_none()) => Ok(sum.with_terms(parts)),
            Some(sum) => Ok(sum),
            None => with_reduced(parts, from_terms),
        }
    }
}

/// Where several parts are sums themselves, starts again from their terms.
fn from_terms(parts: &[(u32, &Dist)]) -> Result<Dist, TooBig> {
    let sums = parts.iter().filter(|(_, part)| part.terms.is_some());
    if sums.map(|(count, _)| u64::from(*count)).sum::<u64>() < 2 {
        return solve(parts);
    }
    let mut terms = Vec::new();
    parts.iter().try_for_each(|&(count, part)| gather_terms(count, part, &mut terms))?;
    let total = with_reduced(&terms, solve)?;
    total.linear(1, narrow(i128::from(Shape::of(parts)?.grid.lowest) - i128::from(total.outcomes[0]))?)
}

fn gather_terms<'a>(count: u32, part: &'a Dist, terms: &mut Vec<(u32, &'a Dist)>) -> Result<(), TooBig> {
    let is_alike = |term: &Dist| {
        term.outcomes == part.outcomes
            && term.weights == part.weights
            && term.total.denominator == part.total.denominator
    };
    if let Some(inner) = &part.terms {
        return inner
            .iter()
            .try_for_each(|(times, term)| gather_terms(count.checked_mul(*times).ok_or(TooBig)?, term, terms));
    }
    match terms.iter_mut().find(|(_, term)| is_alike(term)) {
        Some((known, _)) => *known = known.checked_add(count).ok_or(TooBig)?,
        None => terms.push((count, part)),
    }
    Ok(())
}

#[inline(never)]
fn solve(parts: &[(u32, &Dist)]) -> Result<Dist, TooBig> {
    let (mut many, mut few): (Vec<_>, Vec<_>) = parts.iter().partition(|(count, _)| *count > FEW);
    let mut total = None;
    if !many.is_empty() {
        let shape = Shape::of(&many)?;
        let doubling_work = doubling_work(&many, &shape);
        match Recurrence::new(&many, &shape).filter(|recurrence| recurrence.work() <= doubling_work) {
            Some(recurrence) => total = Some(Cow::Owned(recurrence.run(Total::of(&many))?.with_terms(&many))),
            None => few.append(&mut many),
        }
        budget::allow_work(if total.is_some() { 0.0 } else { doubling_work })?;
    }
    for (count, part) in few {
        total = Some(add_copies(total, count, part)?);
    }
    Ok(total.map_or_else(|| Dist::constant(0), Cow::into_owned))
}

/// Hands on the parts that are rolled at all, in lowest terms, since any common factor would be raised to a power.
#[inline(never)]
pub(crate) fn with_reduced(
    parts: &[(u32, &Dist)],
    solve: impl FnOnce(&[(u32, &Dist)]) -> Result<Dist, TooBig>,
) -> Result<Dist, TooBig> {
    let rolled = || parts.iter().filter(|(count, _)| *count > 0);
    if rolled().any(|(_, part)| part.outcomes.is_empty()) {
        return Ok(Dist::all_cut());
    }
    let reduced: Vec<_> = rolled().map(|(count, part)| if *count > 1 { part.try_reduce() } else { None }).collect();
    let parts = rolled().zip(&reduced).map(|(&(count, part), reduced)| (count, reduced.as_ref().unwrap_or(part)));
    solve(&parts.collect::<Vec<_>>())
}

/// Where a total can fall, and how large its weights are.
struct Shape {
    grid: Grid,
    points: f64,
    bits: f64,
}

impl Shape {
    fn of(parts: &[(u32, &Dist)]) -> Result<Shape, TooBig> {
        let sum = |of: fn(&Dist) -> i64| {
            narrow(parts.iter().map(|(count, part)| i128::from(*count) * i128::from(of(part))).sum())
        };
        let (lowest, highest) = (sum(|part| part.outcomes[0])?, sum(|part| part.outcomes[part.outcomes.len() - 1])?);
        let step = parts.iter().fold(0, |step, (_, part)| gcd(step, part.step())).max(1);
        let points = (highest.abs_diff(lowest) / step) as f64 + 1.0;
        Ok(Shape { grid: Grid { lowest, step }, points, bits: Total::bits(parts) })
    }
}

/// Doubling costs about twice its last product.
fn doubling_work(parts: &[(u32, &Dist)], shape: &Shape) -> f64 {
    let multisets = |&(count, part): &(u32, &Dist)| {
        let kinds = part.outcomes.len() as u64 - 1;
        let (fewer, more) = (kinds.min(u64::from(count / 2)), kinds.max(u64::from(count / 2)));
        (1..=fewer.min(64)).map(|chosen| (more + chosen) as f64 / chosen as f64).product::<f64>()
    };
    let width = budget::width(shape.bits);
    let half_outcomes = parts.iter().map(multisets).product::<f64>().min(shape.points / 2.0);
    let by_pairs = half_outcomes * half_outcomes * (width * width / 4.0 + 20.0);
    let half_words = shape.points * width / 2.0;
    let packed = budget::with_table(budget::product_work(half_words, half_words), shape.points, width);
    2.0 * by_pairs.min(packed)
}

fn add_copies<'a>(mut total: Option<Cow<'a, Dist>>, mut count: u32, part: &'a Dist) -> Result<Cow<'a, Dist>, TooBig> {
    if count > FEW {
        let half = add_copies(None, count / 2, part)?;
        let doubled = convolve(&half, &half)?;
        total = Some(Cow::Owned(match total {
            Some(total) => convolve(&total, &doubled)?,
            None => doubled,
        }));
        count %= 2;
    }
    let (first, others) = match total {
        Some(total) => (total, count),
        None => (Cow::Borrowed(part), count - 1),
    };
    (0..others).try_fold(first, |total, _| convolve(&total, part).map(Cow::Owned))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::twins::{self, Slow};

    proptest! {
        #![proptest_config(twins::config(150))]

        #[test]
        fn sums_of_sums_equal_adding_them_whole(first in twins::pool(2, 4), second in twins::pool(2, 4), count in 1..6u32) {
            let [first, second] = [first, second].map(|parts| Dist::sum_of(&twins::borrowed(&parts)).unwrap());
            let parts = [(count, &first.linear(1, 5).unwrap()), (1, &second.linear(-2, 3).unwrap())];
            Slow::sum(&parts).check(&from_terms(&parts).unwrap());
        }

        #[test]
        fn sums_equal_adding_one_roll_at_a_time(parts in twins::pool(3, 12)) {
            let parts = twins::borrowed(&parts);
            let expected = Slow::sum(&parts);
            expected.check(&Dist::sum_of(&parts).unwrap());
            expected.check(&solve(&parts).unwrap());
            let doubled = parts.iter().try_fold(None, |total, &(count, part)| add_copies(total, count, part).map(Some));
            expected.check(&doubled.unwrap().unwrap());
            if let Some(recurrence) = Recurrence::new(&parts, &Shape::of(&parts).unwrap()) {
                expected.check(&recurrence.run(Total::of(&parts)).unwrap());
            }
        }
    }
}

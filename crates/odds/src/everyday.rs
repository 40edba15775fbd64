//! Everyday rolls, whose denominators fit a word.
//!
//! These take about a microsecond, far less than the system takes to load the general methods' code on its first use. So this
//! file is short, calls nothing, and gives `None` for anything larger.

use dashu_int::{UBig, Word};

use crate::dist::{Dist, Total};
use crate::rows::Rows;

const MOST_WORK: u64 = 60_000;

/// The product of each part's figure to the power of its count.
fn product(parts: &[(u32, &Dist)], of: impl Fn(&Total) -> &UBig) -> Option<Word> {
    parts.iter().try_fold(1, |product: Word, (count, part)| match of(&part.total).as_words() {
        [word] => product.checked_mul(word.checked_pow(*count)?),
        _ => None,
    })
}

/// One weight for each outcome, counting up from `lowest`.
fn finish(parts: &[(u32, &Dist)], denominator: Word, lowest: i64, mut words: Vec<Word>) -> Option<Dist> {
    lowest.checked_add(words.len() as i64)?;
    let mut outcomes = Vec::with_capacity(words.len());
    outcomes.extend((lowest..).zip(&words).filter(|(_, weight)| **weight != 0).map(|(outcome, _)| outcome));
    words.retain(|&weight| weight != 0);
    let mass = UBig::from_word(product(parts, |total| &total.mass)?);
    Some(Dist::new(outcomes, Rows { width: 1, words }, Total { mass, denominator: UBig::from_word(denominator) }))
}

#[inline(never)]
fn add_scaled(target: &mut [Word], source: &[Word], factor: Word) {
    target.iter_mut().zip(source).for_each(|(sum, &weight)| *sum = sum.wrapping_add(weight.wrapping_mul(factor)));
}

pub(crate) fn sum(parts: &[(u32, &Dist)]) -> Option<Dist> {
    let denominator = product(parts, |total| &total.denominator)?;
    let (mut lowest, mut points, mut work) = (0i64, 1u64, 0u64);
    for &(count, part) in parts {
        lowest = lowest.checked_add(part.outcomes.first()?.checked_mul(count.into())?)?;
        let passes = u64::from(count) * part.outcomes.len() as u64;
        let grown = part.span().checked_mul(count.into()).filter(|&grown| grown <= MOST_WORK && passes <= MOST_WORK)?;
        work += passes * (points + (grown - part.span().min(grown)) / 2 + 8) + grown * u64::from(count);
        points += grown;
    }
    if work > MOST_WORK {
        return None;
    }
    let (mut sums, mut next) = (Vec::with_capacity(points as usize), Vec::with_capacity(points as usize));
    sums.push(1);
    for &(count, part) in parts {
        for _ in 0..count {
            next.clear();
            next.resize(sums.len() + part.span() as usize, 0);
            part.on_grid(1).for_each(|(shift, weight)| add_scaled(&mut next[shift..], &sums, weight[0]));
            std::mem::swap(&mut sums, &mut next);
        }
    }
    finish(parts, denominator, lowest, sums)
}

/// Dice that are all alike. A layer holds the weights of the totals kept from the lowest few dice, and each face in turn, from
/// the lowest, may be shown by any number of the others.
pub(crate) fn sum_of_kept(parts: &[(u32, &Dist)], drop_lowest: u32, drop_highest: u32) -> Option<Dist> {
    let &[(count, die)] = parts else { return None };
    let denominator = product(parts, |total| &total.denominator)?;
    let kept = count.checked_sub(drop_lowest)?.checked_sub(drop_highest)?;
    let points = die.span().checked_mul(kept.into())?.checked_add(1)?;
    let passes = (u64::from(count) * u64::from(count) / 2 + 1).checked_mul(die.outcomes.len() as u64)?;
    if passes.checked_mul(points.saturating_add(8))? > MOST_WORK {
        return None;
    }
    let (count, points) = (count as usize, points as usize);
    let places_kept = drop_lowest as usize + 1..=count - drop_highest as usize;
    let mut layers = vec![0; (count + 1) * points];
    layers[0] = 1;
    for (face, weight) in die.on_grid(1) {
        // Pascal's rule counts the ways to choose the dice that show it.
        for pass in 1..=count {
            for dice in (pass..=count).rev() {
                let (fewer, layer) = layers[(dice - 1) * points..][..2 * points].split_at_mut(points);
                add_scaled(&mut layer[if places_kept.contains(&dice) { face } else { 0 }..], fewer, weight[0]);
            }
        }
    }
    layers.drain(..count * points);
    finish(parts, denominator, die.outcomes.first()?.checked_mul(kept.into())?, layers)
}

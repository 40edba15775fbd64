//! Dice all alike, with only the highest few dropped.
//!
//! Here the cap works from the other end: it is a floor under the dice that are taken off the sum of them all. Lowering it changes
//! only the rolls in which a dropped die lies under it, and the dice that lie there are a plain sum.

use dashu_int::UBig;

use super::{Pool, binomials};
use crate::budget::TooBig;
use crate::dist::{Dist, Total};
use crate::limbs;
use crate::rows::Rows;

pub(super) fn work(pool: &Pool) -> f64 {
    let ([group], 0) = (&pool.groups[..], pool.skipped) else { return f64::INFINITY };
    let (dropped, faces) = ((group.count - pool.kept) as f64, pool.faces.len() as f64);
    let changes = group.weights.windows(2).filter(|pair| pair[0] != pair[1]).count() as f64;
    let is_gapless = pool.top_face() < pool.faces.len() as u64;
    let passes = 12.0 + if is_gapless { changes } else { faces } * group.mass.as_words().len().pow(2) as f64;
    let words = group.count as f64 * (pool.top_face() as f64 + 1.0) * (pool.width() + 2.0);
    (faces * dropped / 2.0 + 1.0) * (words * passes + 4000.0)
}

pub(super) fn solve(pool: &Pool, total: &Total) -> Result<Rows, TooBig> {
    let group = &pool.groups[0];
    let dropped = group.count - pool.kept;
    // Until the floor is down, a total may fall short by this much.
    let margin = dropped * pool.top_face() as usize;
    let mut totals = Rows::zeroed(margin + pool.points() as usize, total.width());
    let lowest_faces = |count: usize| {
        let weights = &group.weights[..count];
        Dist::from_weights(
            pool.faces.iter().map(|&face| face as i64).zip(weights.iter().cloned()),
            weights.iter().sum(),
        )
    };
    // The sum of so many dice, and the factor by which its weights were reduced.
    let sum = |count: usize, die: &Dist| {
        let sum = Dist::sum_of(&[(count as u32, die)])?;
        Ok((die.total.mass.pow(count) / &sum.total.mass, sum))
    };
    let (factor, all) = sum(group.count, &lowest_faces(pool.faces.len()))?;
    all.entries()
        .for_each(|(place, weight)| limbs::add_product(&mut totals[place as usize], weight, factor.as_words()));
    for (place, face, floor) in pool.caps() {
        let die = lowest_faces(place + 1);
        let (high_weight, mut high_power) = (&group.mass - &die.total.mass, UBig::ONE);
        for (high, ways) in binomials(group.count).take(dropped).enumerate() {
            let (factor, low) = sum(group.count - high, &die)?;
            let less = |each: u64| margin - (dropped - high) * each as usize;
            let weights = low.entries().map(|(place, weight)| (place as usize, weight));
            totals.shift_weight(weights, &(factor * ways * &high_power), less(floor), less(face));
            high_power *= &high_weight;
        }
    }
    totals.words.drain(..margin * totals.width);
    Ok(totals)
}

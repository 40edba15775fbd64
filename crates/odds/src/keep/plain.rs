//! Plain dice, all alike, with only one end dropped.
//!
//! A layer of c dice is (1 − x^faces)^c / (1 − x)^c. The numerator has c + 1 terms, and the divisions are running sums that all
//! the caps share, by Horner's rule.

use dashu_int::UBig;

use super::{Pool, binomials};
use crate::budget;
use crate::dist::Total;
use crate::limbs;
use crate::rows::Rows;

pub(super) fn work(pool: &Pool) -> f64 {
    let is_plain = matches!(&pool.groups[..], [group] if group.weights.iter().all(UBig::is_one));
    if !is_plain || pool.skipped > 0 || pool.top_face() >= pool.faces.len() as u64 {
        return f64::INFINITY;
    }
    let (kept, caps) = (pool.kept as f64, pool.top_face() as f64);
    let terms = caps * kept * kept / 2.0 * (budget::width(kept / 2.0) + 3.0);
    (terms + kept * pool.points()) * (pool.width() + 1.0) + caps * budget::product_work(pool.width(), pool.width())
}

pub(super) fn solve(pool: &Pool, total: &Total) -> Rows {
    let (count, kept, caps, width) = (pool.groups[0].count, pool.kept, pool.faces.len() - 1, total.width());
    let points = kept * caps + 1;
    let mut totals = Rows::zeroed(points, width);
    // For each cap, the weight of the dice that lie above it.
    let mut above = Rows::zeroed(0, width);
    (0..caps).for_each(|cap| above.push(UBig::from(caps - cap).pow(count - kept).as_words()));
    let choices: Vec<UBig> = binomials(count).take(kept).collect();
    let mut scratch = vec![0; 2 * width];
    for (under, ways) in choices.iter().enumerate().rev() {
        totals.accumulate();
        let expansion: Vec<UBig> = binomials(under).take(under / 2 + 1).collect();
        limbs::unrolled(
            width,
            #[inline(always)]
            |width| {
                let (factor, term) = scratch[..2 * width].split_at_mut(width);
                for (cap, above) in above.words.chunks_exact_mut(width).enumerate() {
                    limbs::scale(above, (caps - cap) as _);
                    factor.fill(0);
                    limbs::add_product(factor, above, ways.as_words());
                    for (power, size) in expansion.iter().enumerate() {
                        term.fill(0);
                        limbs::add_product(term, factor, size.as_words());
                        // The expansion's sizes read the same from both ends.
                        for power in [power, under - power].into_iter().take(if 2 * power == under { 1 } else { 2 }) {
                            let from = power * (cap + 1) + cap * (kept - under);
                            let to = from + kept - under;
                            let (losing, gaining) = if power % 2 == 0 { (from, to) } else { (to, from) };
                            limbs::subtract(&mut totals.words[losing * width..][..width], term);
                            limbs::add(&mut totals.words[gaining * width..][..width], term);
                        }
                    }
                }
            },
        );
    }
    limbs::add(&mut totals[0], total.mass.as_words());
    totals
}

//! Dice of any kinds, with only one end dropped.
//!
//! For one cap, let A be a die's weights under it and U its weight above. The layers are the coefficients of y in the product of
//! each (U + yA) to its count. Miller's recurrence gives each from the one before, at a cost that the counts do not change.

use dashu_int::UBig;

use super::{Group, Pool};
use crate::budget;
use crate::dist::Total;
use crate::rows::Rows;
use crate::series::Kernel;

/// A kind of die that can fall on either side of the cap.
struct Straddling {
    count: usize,
    under: Kernel,
    above: UBig,
    /// The part of the latest layer in which one chosen die of this kind lies under the cap.
    share: Rows,
}

pub(super) fn work(pool: &Pool) -> f64 {
    if pool.skipped > 0 {
        return f64::INFINITY;
    }
    let (kept, caps, width) = (pool.kept as f64, pool.faces.len() as f64, pool.width());
    let layers = caps * kept * (pool.points() / 4.0 * width + 20.0);
    let group_work = |group: &Group| {
        let changes = group.weights.windows(2).filter(|pair| pair[0] != pair[1]).count() as f64;
        let terms = if pool.top_face() < pool.faces.len() as u64 { changes } else { caps };
        layers * (4.0 + (4.0 + terms / 2.0) * group.mass.as_words().len() as f64) + caps * (caps * 20.0 + 1000.0)
    };
    let work = pool.groups.iter().map(group_work).sum::<f64>() + 10.0 * layers;
    budget::with_table(work, pool.points(), width * (pool.groups.len() + 3) as f64 / 2.0)
}

pub(super) fn solve(pool: &Pool, total: &Total) -> Rows {
    let mut totals = pool.capped_totals(total);
    let [mut layer, mut sum, mut others, mut spare] = [(); 4].map(|()| Rows::zeroed(0, totals.width));
    for (place, cap, next) in pool.caps() {
        let (mut wholly_under, mut straddling, mut all_above) = (Vec::new(), Vec::new(), UBig::ONE);
        for group in &pool.groups {
            // Exponents count down from the cap.
            let weights =
                (0..=place).rev().map(|face| ((cap - pool.faces[face]) as usize, group.weights[face].as_words()));
            let under = Kernel::new(weights.filter(|(_, weight)| !weight.is_empty()), 1);
            let above: UBig = group.weights[place + 1..].iter().sum();
            if above.is_zero() {
                wholly_under.push((under, group.count));
                continue;
            }
            all_above *= above.pow(group.count);
            if !under.terms.is_empty() {
                straddling.push(Straddling { count: group.count, under, above, share: Rows::zeroed(0, totals.width) });
            }
        }
        let fewest: usize = wholly_under.iter().map(|(_, count)| count).sum();
        if fewest >= pool.kept {
            break;
        }
        layer.words.clear();
        layer.push(all_above.as_words());
        for kernel in wholly_under.iter().flat_map(|(kernel, count)| std::iter::repeat_n(kernel, *count)) {
            spare.set_product(&layer, kernel);
            std::mem::swap(&mut spare, &mut layer);
        }
        let most = (fewest + straddling.iter().map(|kind| kind.count).sum::<usize>()).min(pool.kept - 1);
        for under in fewest..=most {
            if under > fewest {
                // The top coefficient may spill into one more row until it is divided.
                let rows = layer.len() + straddling.iter().map(|kind| kind.under.degree).max().unwrap_or(0);
                sum.words.clear();
                sum.words.resize((rows + 1) * sum.width, 0);
                for kind in &mut straddling {
                    spare.words.clone_from(&layer.words);
                    spare.subtract(&kind.share);
                    others.set_quotient(&spare, &kind.above);
                    kind.share.set_product(&others, &kind.under);
                    sum.add_shifted(&kind.share, 0, &[kind.count as _]);
                }
                layer.set_quotient(&sum, &UBig::from(under - fewest));
                layer.words.truncate(rows * layer.width);
            }
            let (cap, next, rest) = (cap as usize, next as usize, pool.kept - under);
            let weights = layer.iter().enumerate().map(|(short_by, weight)| (under * cap - short_by, weight));
            totals.shift_weight(weights, &UBig::ONE, rest * cap, rest * next);
        }
    }
    totals
}

//! Dice of many kinds, with only one end dropped. For each cap, the layers are built afresh, one die at a time.

use dashu_int::UBig;

use super::{Group, Pool};
use crate::budget;
use crate::dist::Total;
use crate::limbs;
use crate::rows::Rows;
use crate::series::Kernel;

pub(super) fn work(pool: &Pool) -> f64 {
    if pool.skipped > 0 {
        return f64::INFINITY;
    }
    let (kept, caps) = (pool.kept as f64, pool.faces.len() as f64);
    let group_work = |group: &Group| {
        let first = group.weights.iter().position(|weight| !weight.is_zero()).unwrap_or(0);
        let changes = group.weights[first..].windows(2).filter(|pair| pair[0] != pair[1]).count() as f64;
        let terms = if pool.top_face() < pool.faces.len() as u64 { changes } else { caps };
        let passes = 6.0 + terms / 2.0 * group.mass.as_words().len() as f64;
        let layer = kept / 4.0 * (pool.top_face() - pool.faces[first]) as f64 * pool.width();
        group.count as f64 * (caps - first as f64) * kept * passes * (layer + 10.0)
    };
    let work = pool.groups.iter().map(group_work).sum::<f64>() + caps * caps * pool.groups.len() as f64 * 10.0;
    budget::with_table(work, pool.points() * kept / 2.0, pool.width())
}

pub(super) fn solve(pool: &Pool, total: &Total) -> Rows {
    let mut totals = pool.capped_totals(total);
    let mut layers = vec![Rows::zeroed(0, totals.width); pool.kept];
    let mut spare = Rows::zeroed(0, totals.width);
    for (place, cap, next) in pool.caps() {
        let mut factor = UBig::ONE;
        // Exponents count down from the cap, and the dice that reach least far go first, which keeps the layers short.
        let mut dice = Vec::new();
        for group in &pool.groups {
            let under =
                (0..=place).rev().map(|face| ((cap - pool.faces[face]) as usize, group.weights[face].as_words()));
            let kernel = Kernel::new(under.filter(|(_, weight)| !weight.is_empty()), 1);
            if kernel.terms.is_empty() {
                factor *= group.mass.pow(group.count);
            } else {
                dice.push((kernel, group.weights[place + 1..].iter().sum::<UBig>(), group.count));
            }
        }
        dice.sort_by_key(|(kernel, ..)| kernel.degree);
        for layer in &mut layers {
            layer.words.clear();
        }
        layers[0].push(&[1]);
        for (kernel, above, count) in &dice {
            (0..*count).for_each(|_| add_die(&mut layers, &mut spare, kernel, above));
        }
        for (under, layer) in layers.iter().enumerate() {
            let (cap, next, rest) = (cap as usize, next as usize, pool.kept - under);
            let weights = layer.iter().enumerate().map(|(short_by, weight)| (under * cap - short_by, weight));
            totals.shift_weight(weights, &factor, rest * cap, rest * next);
        }
    }
    totals
}

/// The die lies above the cap and leaves a layer as it is, or under it and joins the layer before.
fn add_die(layers: &mut [Rows], spare: &mut Rows, under: &Kernel, above: &UBig) {
    for count in (0..layers.len()).rev() {
        spare.words.clear();
        if count > 0 {
            spare.set_product(&layers[count - 1], under);
        } else if let &[above] = above.as_words() {
            limbs::scale(&mut layers[0].words, above);
            return;
        }
        spare.add_shifted(&layers[count], 0, above.as_words());
        std::mem::swap(spare, &mut layers[count]);
    }
}

//! Any pool, with either end dropped or both. The layers grow from one cap to the next, by Pascal's rule.
//!
//! There is a layer for each count of each kind of die, so many kinds make it slow.

use std::collections::BTreeMap;

use dashu_int::ops::UnsignedAbs;
use dashu_int::{IBig, UBig};
use rustc_hash::FxHashMap;

use super::{Pool, binomials};
use crate::budget;
use crate::dist::Total;
use crate::rows::Rows;

/// The work of one entry in a sparse layer.
const SPARSE_WORK: f64 = 150.0;

/// Weights by total.
trait Layer: Clone {
    fn add(&mut self, other: &Self, shift: u64, factor: &UBig);
    fn shift(&mut self, layer: &Self, factor: &UBig, from: u64, to: u64);
}

impl Layer for Rows {
    fn add(&mut self, other: &Rows, shift: u64, factor: &UBig) {
        self.add_shifted(other, shift as usize, factor.as_words());
    }

    fn shift(&mut self, layer: &Rows, factor: &UBig, from: u64, to: u64) {
        self.shift_weight(layer.iter().enumerate(), factor, from as usize, to as usize);
    }
}

type Sparse = BTreeMap<u64, IBig>;

impl Layer for Sparse {
    fn add(&mut self, other: &Sparse, shift: u64, factor: &UBig) {
        other.iter().for_each(|(total, weight)| *self.entry(total + shift).or_default() += weight * factor);
    }

    fn shift(&mut self, layer: &Sparse, factor: &UBig, from: u64, to: u64) {
        for (total, weight) in layer {
            let moved = weight * factor;
            *self.entry(total + from).or_default() -= &moved;
            *self.entry(total + to).or_default() += moved;
        }
    }
}

impl Pool {
    /// A layer matters while it has fewer dice than this.
    fn depth(&self) -> usize {
        self.skipped + self.kept
    }

    fn layer_width(&self) -> f64 {
        let die_bits = self.groups.iter().map(|group| budget::bits(&group.mass)).fold(0.0, f64::max);
        budget::width(self.bits.min(die_bits * (self.depth() - 1) as f64))
    }
}

/// With dense layers, and with sparse ones.
pub(super) fn work(pool: &Pool) -> (f64, f64) {
    if budget::allow_words((pool.depth() * pool.groups.len()) as f64).is_err() {
        return (f64::INFINITY, f64::INFINITY);
    }
    // How many layers have each number of dice.
    let mut layers = vec![0.0; pool.depth()];
    layers[0] = 1.0;
    for group in &pool.groups {
        (1..layers.len()).for_each(|dice| layers[dice] += layers[dice - 1]);
        (group.count + 1..layers.len()).rev().for_each(|dice| layers[dice] -= layers[dice - group.count - 1]);
    }
    let (caps, width, layer_width) = (pool.faces.len() as f64, pool.width(), pool.layer_width());
    let weight_width = pool.groups.iter().map(|group| group.mass.as_words().len()).max().unwrap_or(1) as f64;
    let (mut work, mut entries, mut multisets) = ([0.0; 2], [0.0; 2], 1.0);
    for (dice, count) in layers.iter().enumerate() {
        let counted = dice.saturating_sub(pool.skipped) as f64;
        if counted > 0.0 {
            multisets *= (caps + counted - 1.0) / counted;
        }
        let span = counted * pool.top_face() as f64 + 1.0;
        let each = dice as f64 * layer_width * weight_width + (layer_width + 3.0) * width;
        let overhead = 40.0 * dice as f64 + (200.0 + budget::product_work(width, width)) * pool.groups.len() as f64;
        let sizes = [(span, each), (span.min(multisets), each + SPARSE_WORK * (dice + 2) as f64)];
        for (kind, (size, each)) in sizes.into_iter().enumerate() {
            work[kind] += count * caps * (size / 2.0 * each + overhead);
            entries[kind] += count * (size + 8.0 + pool.groups.len() as f64);
        }
    }
    let sparse_totals = pool.points().min(multisets * caps);
    let or_endless = |work: f64| if work.is_nan() { f64::INFINITY } else { work };
    (
        or_endless(budget::with_table(work[0] + pool.points() * width, entries[0], layer_width)),
        or_endless(budget::with_table(work[1], entries[1] + sparse_totals, width + 8.0)),
    )
}

pub(super) fn solve(pool: &Pool, total: &Total) -> Rows {
    let empty = Rows::zeroed(0, pool.layer_width() as usize);
    let mut one = empty.clone();
    one.push(&[1]);
    sweep(pool, empty, one, pool.capped_totals(total))
}

pub(super) fn solve_sparse(pool: &Pool, total: &Total) -> impl Iterator<Item = (u64, UBig)> + use<> {
    let only_zero = |weight: UBig| Sparse::from([(0, weight.into())]);
    let totals = sweep(pool, Sparse::new(), only_zero(UBig::ONE), only_zero(total.mass.clone()));
    totals.into_iter().map(|(total, weight)| (total, weight.unsigned_abs()))
}

/// Which dice a layer holds.
struct Census {
    dice: usize,
    /// For each group, how many; and the layer that has one fewer.
    groups: Vec<(usize, usize)>,
}

/// Each comes after those that have one die fewer.
fn censuses(pool: &Pool) -> Vec<Census> {
    let mut all: Vec<Vec<usize>> = vec![Vec::new()];
    for group in &pool.groups {
        let extend = |counts: Vec<usize>| {
            let most = group.count.min(pool.depth() - 1 - counts.iter().sum::<usize>());
            (0..=most).map(move |count| [&counts[..], &[count]].concat())
        };
        all = all.into_iter().flat_map(extend).collect();
    }
    let places: FxHashMap<&[usize], usize> = all.iter().map(Vec::as_slice).zip(0..).collect();
    let census = |counts: &Vec<usize>| {
        let with_one_fewer = |group: usize| {
            let mut fewer = counts.clone();
            fewer[group] = fewer[group].saturating_sub(1);
            (counts[group], places[&fewer[..]])
        };
        Census { dice: counts.iter().sum(), groups: (0..counts.len()).map(with_one_fewer).collect() }
    };
    all.iter().map(census).collect()
}

fn sweep<L: Layer>(pool: &Pool, empty: L, one: L, mut totals: L) -> L {
    let censuses = censuses(pool);
    let mut layers = vec![empty; censuses.len()];
    layers[0] = one;
    let choices: Vec<Vec<UBig>> =
        pool.groups.iter().map(|group| binomials(group.count).take(pool.depth()).collect()).collect();
    let mut above: Vec<UBig> = pool.groups.iter().map(|group| group.mass.clone()).collect();
    // For each group and count: the ways to choose those dice, times the weight of the others lying above the cap.
    let mut factors = choices.clone();
    for (place, cap, next) in pool.caps() {
        for (index, group) in pool.groups.iter().enumerate() {
            let (weight, most) = (&group.weights[place], choices[index].len() - 1);
            if weight.is_zero() && place > 0 {
                continue;
            }
            for pass in (1..=most).filter(|_| !weight.is_zero()) {
                for (layer, census) in
                    censuses.iter().enumerate().rev().filter(|(_, census)| census.groups[index].0 >= pass)
                {
                    let (earlier, later) = layers.split_at_mut(layer);
                    later[0].add(
                        &earlier[census.groups[index].1],
                        if census.dice > pool.skipped { cap } else { 0 },
                        weight,
                    );
                }
            }
            above[index] -= weight;
            let mut power = above[index].pow(group.count - most);
            for (factor, ways) in factors[index].iter_mut().zip(&choices[index]).rev() {
                *factor = ways * &power;
                power *= &above[index];
            }
        }
        for (layer, census) in layers.iter().zip(&censuses) {
            let factor: UBig =
                census.groups.iter().zip(&factors).map(|(&(count, _), factors)| &factors[count]).product();
            let rest = pool.kept.min(pool.depth() - census.dice) as u64;
            if !factor.is_zero() {
                totals.shift(layer, &factor, rest * cap, rest * next);
            }
        }
    }
    totals
}

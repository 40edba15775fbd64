//! Pools of which only some dice count.
//!
//! The pool is turned so that the dice kept are towards its low end. Capping every die at the lowest face makes the total
//! certain. Raising the cap from one face to the next changes only the rolls in which a kept die lies above the cap, and moves
//! each of those by a known amount. So it is enough to know, for each cap, the *layers*: the weights of the totals kept from the
//! dice at or under the cap, by how many such dice there are. The methods differ in how they find those.

mod few_dropped;
mod mixed;
mod plain;
mod sweep;

use dashu_int::{UBig, Word};

use crate::budget::{self, TooBig};
use crate::dist::{Dist, Grid, Total, gcd, narrow};
use crate::rows::Rows;
use crate::sum::with_reduced;
use crate::{everyday, limbs};

#[derive(Clone, Copy, Debug)]
enum Method {
    Plain,
    FewDropped,
    Mixed,
    Sweep,
    SparseSweep,
}

struct Pool {
    /// Every face of any die, ascending, in steps from the first.
    faces: Vec<u64>,
    groups: Vec<Group>,
    /// How many of the lowest dice are dropped, before those kept.
    skipped: usize,
    kept: usize,
    bits: f64,
}

/// Dice that are alike.
struct Group {
    count: usize,
    /// For each of the pool's faces.
    weights: Vec<UBig>,
    mass: UBig,
}

impl Dist {
    /// The same pool, with its lowest and highest few left out of the total.
    pub fn sum_of_kept(parts: &[(u32, &Dist)], drop_lowest: u32, drop_highest: u32) -> Result<Dist, TooBig> {
        if drop_lowest == 0 && drop_highest == 0 {
            return Dist::sum_of(parts);
        }
        if let Some(dist) = everyday::sum_of_kept(parts, drop_lowest, drop_highest) {
            return Ok(dist);
        }
        with_reduced(parts, |parts| solve(parts, drop_lowest, drop_highest, |pool| budget::cheapest(&pool.methods())))
    }
}

fn solve(
    parts: &[(u32, &Dist)],
    drop_lowest: u32,
    drop_highest: u32,
    choose: impl FnOnce(&Pool) -> Result<Method, TooBig>,
) -> Result<Dist, TooBig> {
    let count: u64 = parts.iter().map(|(count, _)| u64::from(*count)).sum();
    let kept = count.saturating_sub(u64::from(drop_lowest) + u64::from(drop_highest));
    if kept == 0 {
        return Ok(Dist::constant(0));
    }
    let is_turned = drop_lowest > drop_highest;
    let mut faces: Vec<i64> = parts.iter().flat_map(|(_, part)| &part.outcomes).copied().collect();
    faces.sort_unstable();
    faces.dedup();
    budget::allow_table(faces.len() as f64 * parts.len() as f64, 8.0)?;
    budget::allow_table(faces.len() as f64, budget::width(Total::bits(parts)))?;
    if let &[face] = &faces[..] {
        let (total, outcome) = (Total::of(parts), narrow(i128::from(face) * i128::from(kept))?);
        return Ok(Dist::from_weights([(outcome, total.mass)], total.denominator));
    }
    let total_of = |face: i64| narrow(i128::from(face) * i128::from(kept));
    let (lowest, highest) = (total_of(faces[0])?, total_of(faces[faces.len() - 1])?);
    let step =
        faces.windows(2).fold(0, |step, pair| if step == 1 { 1 } else { gcd(pair[1].abs_diff(pair[0]), step) }).max(1);
    if is_turned {
        faces.reverse();
    }
    let pool = Pool {
        groups: Group::gather(parts, &faces),
        faces: faces.iter().map(|face| face.abs_diff(faces[0]) / step).collect(),
        skipped: drop_lowest.min(drop_highest) as usize,
        kept: kept as usize,
        bits: Total::bits(parts),
    };
    let method = choose(&pool)?;
    let (grid, total) = (Grid { lowest, step }, Total::of(parts));
    let last = highest.abs_diff(lowest) / step;
    let mut totals = match method {
        Method::Plain => plain::solve(&pool, &total),
        Method::FewDropped => few_dropped::solve(&pool, &total)?,
        Method::Mixed => mixed::solve(&pool, &total),
        Method::Sweep => sweep::solve(&pool, &total),
        Method::SparseSweep => {
            let outcome = |steps| grid.outcome(if is_turned { last - steps } else { steps });
            let weights = sweep::solve_sparse(&pool, &total).map(|(steps, weight)| (outcome(steps), weight));
            return Ok(Dist::from_weights(weights, total.denominator));
        }
    };
    if is_turned {
        totals.words.reverse();
        totals.words.chunks_exact_mut(totals.width).for_each(<[Word]>::reverse);
    }
    Ok(Dist::from_grid(grid, totals.len(), totals, total))
}

impl Group {
    fn gather(parts: &[(u32, &Dist)], faces: &[i64]) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        for &(count, part) in parts {
            let weight = |face| {
                part.outcomes.binary_search(face).map_or(UBig::ZERO, |index| UBig::from_words(part.weight(index)))
            };
            let weights: Vec<UBig> = faces.iter().map(weight).collect();
            match groups.iter_mut().find(|group| group.weights == weights) {
                Some(group) => group.count += count as usize,
                None => groups.push(Group { count: count as usize, weights, mass: part.total.mass.clone() }),
            }
        }
        groups
    }
}

impl Pool {
    fn methods(&self) -> [(Method, f64); 5] {
        let dense = |work| budget::with_table(work, self.points(), self.width());
        let (sweep, sparse_sweep) = sweep::work(self);
        [
            (Method::Plain, dense(plain::work(self))),
            (Method::FewDropped, dense(few_dropped::work(self))),
            (Method::Mixed, dense(mixed::work(self))),
            (Method::Sweep, dense(sweep)),
            (Method::SparseSweep, sparse_sweep),
        ]
    }

    fn top_face(&self) -> u64 {
        self.faces[self.faces.len() - 1]
    }

    fn points(&self) -> f64 {
        self.kept as f64 * self.top_face() as f64 + 1.0
    }

    fn width(&self) -> f64 {
        budget::width(self.bits)
    }

    /// The totals when every die is capped at the lowest face.
    fn capped_totals(&self, total: &Total) -> Rows {
        let mut totals = Rows::zeroed(self.points() as usize, total.width());
        totals.set(0, total.mass.as_words());
        totals
    }

    /// Each face but the last, with its place and the next face.
    fn caps(&self) -> impl Iterator<Item = (usize, u64, u64)> {
        self.faces.windows(2).enumerate().map(|(place, pair)| (place, pair[0], pair[1]))
    }
}

impl Rows {
    /// Moves each of the weights, times `factor`, from its place plus `from` to its place plus `to`.
    fn shift_weight<'a>(
        &mut self,
        weights: impl Iterator<Item = (usize, &'a [Word])>,
        factor: &UBig,
        from: usize,
        to: usize,
    ) {
        let mut moved = vec![0; self.width];
        limbs::unrolled(
            self.width,
            #[inline(always)]
            |width| {
                let moved = &mut moved[..width];
                for (place, mut weight) in weights {
                    if !factor.is_one() {
                        moved.fill(0);
                        limbs::add_product(moved, factor.as_words(), limbs::trimmed(weight));
                        weight = moved;
                    }
                    limbs::subtract(&mut self.words[(place + from) * width..][..width], weight);
                    limbs::add(&mut self.words[(place + to) * width..][..width], weight);
                }
            },
        );
    }
}

/// The ways to choose 0, 1, 2 … of `count` things.
fn binomials(count: usize) -> impl Iterator<Item = UBig> {
    (0..=count).scan(UBig::ONE, move |ways, chosen| {
        let next = &*ways * (count - chosen) / (chosen + 1);
        Some(std::mem::replace(ways, next))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::twins::{self, Slow};

    proptest! {
        #![proptest_config(twins::config(400))]

        #[test]
        fn every_method_equals_sorting_each_roll(parts in twins::pool(3, 3), low in 0..3u32, high in 0..3u32) {
            let parts = twins::borrowed(&parts);
            prop_assume!(parts.iter().map(|part| part.0).sum::<u32>() > low + high);
            let expected = Slow::kept(&parts, low, high);
            expected.check(&Dist::sum_of_kept(&parts, low, high).unwrap());
            for index in 0..5 {
                if let Ok(found) = solve(&parts, low, high, |pool| budget::cheapest(&pool.methods()[index..=index])) {
                    expected.check(&found);
                }
            }
        }
    }

    #[test]
    fn the_methods_agree_on_weights_of_many_words() {
        let die = Dist::uniform(1, 7).unwrap();
        for (low, high) in [(0, 3), (20, 0), (85, 0)] {
            let by = |method| Slow::of(&solve(&[(90, &die)], low, high, |_| Ok(method)).unwrap());
            for method in [Method::Plain, Method::FewDropped, Method::Mixed] {
                assert_eq!(by(method), by(Method::Sweep), "{method:?}");
            }
        }
    }
}

//! Keeping and dropping, and the modifiers on either side of them.

use std::collections::BTreeMap;

use dashu_int::UBig;
use dashu_ratio::RBig;
use houserule_odds::{Dist, TooBig};

use super::worth::{Run, STEP_WORK, WORD_WORK};
use super::{Group, Solved, Solver, given, mapped, mass, part, ratio};
use crate::dice::{Explosion, Modifier, dropped};
use crate::value::Comparison;

/// Pools of which one comes about, each with its weight over a denominator.
type Cases = (Vec<(UBig, Vec<Group>)>, UBig);

fn is_keep(modifier: &Modifier) -> bool {
    modifier.drops(0).is_some()
}

fn borrowed(groups: &[Group]) -> Vec<(u32, &Dist)> {
    groups.iter().map(|(count, die)| (*count, die)).collect()
}

fn dice_in(groups: &[Group]) -> u32 {
    groups.iter().map(|(count, _)| count).sum()
}

impl Solver {
    pub(super) fn pool(&mut self, mut groups: Vec<Group>, modifiers: &[Modifier]) -> Result<Solved, TooBig> {
        groups.retain(|(count, _)| *count > 0);
        self.budget.spend(STEP_WORK)?;
        crate::with_stack(|| match *modifiers {
            _ if !modifiers.iter().any(is_keep) => self.sum(groups, modifiers),
            [first, ..] if is_keep(&first) => self.keep(groups, modifiers),
            [Modifier::Explode(explosion, test), ref rest @ ..] if explosion != Explosion::SameDie => {
                let run = self.run(explosion, test);
                self.with_new_dice(groups, &run, explosion, rest)
            }
            _ => {
                for (_, die) in &mut groups {
                    *die = self.worth(die, &modifiers[..1])?;
                }
                self.pool(groups, &modifiers[1..])
            }
        })
    }

    /// The count of the dice, if all are as first thrown.
    fn fresh_count(&self, groups: &[Group]) -> Option<u32> {
        let [(count, die)] = groups else { return None };
        (die.denominator() == self.fresh.denominator() && die.iter().eq(self.fresh.iter())).then_some(*count)
    }

    fn sum(&mut self, groups: Vec<Group>, modifiers: &[Modifier]) -> Result<Solved, TooBig> {
        let runs = if let [(count, die)] = &groups[..] { self.total_of_runs(*count, die, modifiers)? } else { None };
        let dist = match runs {
            Some(dist) => dist,
            None => {
                let worth = |(count, die): &Group| Ok((*count, self.worth(die, modifiers)?));
                Dist::sum_of(&borrowed(&groups.iter().map(worth).collect::<Result<Vec<_>, _>>()?))?
            }
        };
        let add = |sum: RBig, (count, die): &Group| Some(sum + self.mean_worth(die, modifiers)? * RBig::from(*count));
        let mean = if dist.cut().is_zero() { None } else { groups.iter().try_fold(RBig::ZERO, add) };
        Ok(Solved { dist, mean })
    }

    fn keep(&mut self, mut groups: Vec<Group>, modifiers: &[Modifier]) -> Result<Solved, TooBig> {
        let ((mut low, mut high), rest) = dropped(dice_in(&groups), modifiers);
        let mut change =
            |change: &dyn Fn(i64) -> i64| groups.iter_mut().for_each(|(_, die)| *die = mapped(die, change));
        match *rest {
            [] => {}
            _ if low + high == 0 => return self.pool(groups, rest),
            [Modifier::Count(test)] if !matches!(test.comparison, Comparison::Equal | Comparison::NotEqual) => {
                // Such a test keeps the dice in order, or reverses it.
                change(&|face| test.holds(face).into());
                if matches!(test.comparison, Comparison::Less | Comparison::AtMost) {
                    (low, high) = (high, low);
                }
            }
            _ => {
                if let [Modifier::Count(test)] = rest {
                    change(&|face| face.clamp(test.face.saturating_sub(1), test.face.saturating_add(1)));
                }
                let cases = self.hands(&groups, low as usize, high as usize)?;
                return self.one_of(cases, rest);
            }
        }
        Ok(Solved { dist: Dist::sum_of_kept(&borrowed(&groups), low, high)?, mean: None })
    }

    /// Every set of faces that can be kept, for modifiers that go on to look at each.
    fn hands(&mut self, groups: &[Group], low: usize, high: usize) -> Result<Cases, TooBig> {
        let kept = dice_in(groups) as usize - low - high;
        let (mut hands, mut denominator) = (BTreeMap::from([(Vec::new(), UBig::ONE)]), UBig::ONE);
        for die in groups.iter().flat_map(|(count, die)| std::iter::repeat_n(die, *count as usize)) {
            let each = 2.0 * WORD_WORK + 10.0 * (kept + low.min(high) + denominator.as_words().len()) as f64;
            self.budget.spend((hands.len() * die.size()) as f64 * 4.0 * each)?;
            let mut next: BTreeMap<Vec<i64>, UBig> = BTreeMap::new();
            for (face, weight) in die.iter() {
                for (hand, before) in &hands {
                    let mut hand = hand.clone();
                    hand.insert(hand.partition_point(|&other| other < face), face);
                    // A die that is already beyond those kept, at the end that drops more, stays so.
                    if hand.len() > kept + low.min(high) {
                        hand.remove(if low > high { 0 } else { hand.len() - 1 });
                    }
                    *next.entry(hand).or_default() += before * &weight;
                }
            }
            (hands, denominator) = (next, denominator * die.denominator());
        }
        let mut kept_hands: BTreeMap<&[i64], UBig> = BTreeMap::new();
        for (hand, weight) in &hands {
            *kept_hands.entry(&hand[if low > high { 0 } else { low }..][..kept]).or_default() += weight;
        }
        let groups =
            |hand: &[i64]| hand.chunk_by(i64::eq).map(|same| (same.len() as u32, Dist::constant(same[0]))).collect();
        Ok((kept_hands.into_iter().map(|(hand, weight)| (weight, groups(hand))).collect(), denominator))
    }

    /// An explosion whose extra dice join the pool before some are dropped.
    fn with_new_dice(
        &mut self,
        groups: Vec<Group>,
        run: &Run,
        explosion: Explosion,
        rest: &[Modifier],
    ) -> Result<Solved, TooBig> {
        let (starts, denominator) = match self.fresh_count(&groups) {
            // A die that explodes is then no different from an extra one that does.
            Some(count) if explosion == Explosion::NewDie => (vec![(UBig::ONE, Vec::new(), count)], UBig::ONE),
            _ => self.starts(&groups, run)?,
        };
        // More like dice than are kept change nothing.
        let settled = match rest[0] {
            Modifier::KeepHighest(kept) | Modifier::KeepLowest(kept) if run.again.outcome_count() == 1 => Some(kept),
            _ => None,
        };
        let mut parts = Vec::new();
        for (weight, groups, runs) in starts {
            let depth = run.depth(runs, self.log_cut);
            let settled = settled.filter(|&settled| settled <= 4 * depth);
            let depth = settled.unwrap_or(depth);
            self.budget.spend(
                f64::from(depth) * (STEP_WORK + (run.width(runs, depth) + self.fresh.size() as f64) * WORD_WORK),
            )?;
            let (lengths, denominator) = run.lengths(runs, depth, settled.is_some());
            let pool = |length| [&groups[..], &[(runs, run.last.clone()), (length, run.again.clone())]].concat();
            parts.push((weight, self.one_of((lengths.into_iter().zip((0..).map(pool)).collect(), denominator), rest)?));
        }
        blend(parts, &denominator)
    }

    /// The pools in which it is known how many of each group explode: weight, groups and that number in all.
    fn starts(&mut self, groups: &[Group], run: &Run) -> Result<(Vec<Start>, UBig), TooBig> {
        let (mut starts, mut denominator) = (vec![(UBig::ONE, Vec::new(), 0)], UBig::ONE);
        for (count, die) in groups {
            self.budget
                .spend(starts.len() as f64 * f64::from(count + 1) * (STEP_WORK + die.size() as f64 * WORD_WORK))?;
            let sides = [false, true].map(|explodes| part(die, |face| run.test.holds(face) == explodes));
            let counted = Dist::from_weights((0..).zip(sides.iter().map(mass)), die.denominator());
            let (counts, [standing, exploding]) = (Dist::sum_of(&[(*count, &counted)])?, sides.each_ref().map(given));
            let mut next = Vec::new();
            for (more, share) in counts.iter().map(|(more, share)| (more as u32, share)) {
                let split = [(count - more, standing.clone()), (more, exploding.clone())];
                next.extend(
                    starts
                        .iter()
                        .map(|(weight, groups, runs)| (weight * &share, [&groups[..], &split].concat(), runs + more)),
                );
            }
            (starts, denominator) = (next, denominator * counts.denominator());
        }
        Ok((starts, denominator))
    }

    fn one_of(&mut self, (cases, denominator): Cases, modifiers: &[Modifier]) -> Result<Solved, TooBig> {
        let mut parts = Vec::with_capacity(cases.len());
        for (weight, groups) in cases.into_iter().filter(|(weight, _)| !weight.is_zero()) {
            let effort = f64::from(dice_in(&groups)).powi(2) * self.fresh.size() as f64;
            let solved = self.pool(groups, modifiers)?;
            self.budget.spend(solved.dist.size() as f64 * (WORD_WORK + effort))?;
            parts.push((weight, solved));
        }
        blend(parts, &denominator)
    }
}

type Start = (UBig, Vec<Group>, u32);

fn blend(parts: Vec<(UBig, Solved)>, denominator: &UBig) -> Result<Solved, TooBig> {
    let has_tail = parts.iter().any(|(_, solved)| !solved.dist.cut().is_zero());
    let is_whole = parts.iter().map(|(weight, _)| weight).sum::<UBig>() == *denominator;
    let add = |sum: RBig, (weight, Solved { dist, mean }): &(UBig, Solved)| {
        let mean =
            mean.clone().or_else(|| dist.cut().is_zero().then(|| ratio(dist.weighted_sum(), dist.denominator())))?;
        Some(sum + mean * ratio(weight.clone(), denominator.clone()))
    };
    let mean = if has_tail && is_whole { parts.iter().try_fold(RBig::ZERO, add) } else { None };
    let parts: Vec<_> = parts.into_iter().map(|(weight, solved)| (weight, solved.dist)).collect();
    Ok(Solved { dist: Dist::mixture(&parts, denominator)?, mean })
}

//! Modifiers that treat each die by itself: rerolls, explosions and counting.

use dashu_int::UBig;
use dashu_ratio::RBig;
use houserule_odds::{Dist, Operator, Runs, TooBig};

use super::{Solver, either, given, mapped, mass, part, ratio};
use crate::dice::{Explosion, FaceTest, Modifier};

/// The work of one step on a small distribution, and of each word that a step keeps.
pub(super) const STEP_WORK: f64 = 20_000.0;
pub(super) const WORD_WORK: f64 = 400.0;

/// The extra dice of an explosion: any number that explode again, and then one that does not.
pub(super) struct Run {
    pub test: FaceTest,
    pub again: Dist,
    pub last: Dist,
    /// How many faces explode, and how many there are.
    exploding: u32,
    faces: u32,
}

impl Run {
    /// How many extra dice can explode again, in so many runs, before the chance of still more is under the cut.
    pub fn depth(&self, runs: u32, log_cut: f64) -> u32 {
        let (runs, chance) = (f64::from(runs), f64::from(self.exploding) / f64::from(self.faces));
        let (mut depth, mut log_chance) = (0, runs * (1.0 - chance).ln());
        loop {
            // The ratio of each chance to the one before only falls, so a geometric series bounds the rest.
            let ratio = chance * (runs + f64::from(depth)) / f64::from(depth + 1);
            if ratio < 1.0 && log_chance + (ratio / (1.0 - ratio)).ln() < log_cut || depth == 1 << 24 {
                return depth;
            }
            (depth, log_chance) = (depth + 1, log_chance + ratio.ln());
        }
    }

    /// The words in one weight of [`Run::lengths`].
    pub fn width(&self, runs: u32, depth: u32) -> f64 {
        f64::from(runs + depth) * f64::from(self.faces).log2() / 64.0 + 1.0
    }

    /// The weights of 0 to `depth` dice exploding again, and their denominator. With `lumped`, the last stands for any more too.
    pub fn lengths(&self, runs: u32, depth: u32, lumped: bool) -> (Vec<UBig>, UBig) {
        let power = |base: u32, exponent: u32| UBig::from(base).pow(exponent as usize);
        let denominator = power(self.faces, runs + depth);
        let mut weights = vec![power(self.faces - self.exploding, runs) * power(self.faces, depth)];
        for length in 0..depth {
            weights.push(&weights[length as usize] * (runs + length) * self.exploding / (length + 1) / self.faces);
        }
        if lumped {
            weights.pop();
            weights.push(&denominator - weights.iter().sum::<UBig>());
        }
        (weights, denominator)
    }
}

impl Solver {
    pub(super) fn run(&self, explosion: Explosion, test: Option<FaceTest>) -> Run {
        let test = self.die.explodes_on(test);
        let extra = |explodes| {
            mapped(&given(&part(&self.fresh, |face| test.holds(face) == explodes)), |face| face - explosion.penalty())
        };
        let again = extra(true);
        Run { test, exploding: again.outcome_count() as u32, faces: self.die.face_count(), again, last: extra(false) }
    }

    /// What a die, or a part of one, adds to the total. No modifier may keep or drop.
    pub(super) fn worth(&mut self, die: &Dist, modifiers: &[Modifier]) -> Result<Dist, TooBig> {
        let Some((&modifier, rest)) = modifiers.split_first().filter(|_| die.outcome_count() > 0) else {
            return Ok(die.clone());
        };
        self.budget.spend(STEP_WORK + (die.size() + self.fresh.size()) as f64 * WORD_WORK)?;
        crate::with_stack(|| match modifier {
            Modifier::Count(test) => Ok(mapped(die, |face| test.holds(face).into())),
            Modifier::Explode(Explosion::SameDie, test) if !rest.is_empty() => {
                let run = self.run(Explosion::SameDie, test);
                let joined = self.exploded(die, &run, &[], settled_depth(die, &run, rest))?;
                self.worth(&joined, rest)
            }
            Modifier::Explode(explosion, test) => self.exploded(die, &self.run(explosion, test), rest, None),
            _ => self.worth(&self.rerolled(die, modifier)?, rest),
        })
    }

    fn rerolled(&self, die: &Dist, modifier: Modifier) -> Result<Dist, TooBig> {
        let (test, replacement) = match modifier {
            Modifier::RerollOnce(test) => (test, self.fresh.clone()),
            Modifier::Reroll(test) => (test, given(&part(&self.fresh, |face| !test.holds(face)))),
            _ => return Ok(die.clone()),
        };
        let replaced = Dist::mixture(&[(mass(&part(die, |face| test.holds(face))), replacement)], &die.denominator())?;
        either(part(die, |face| !test.holds(face)), replaced)
    }

    /// What each part of a die that may explode is worth, once the later modifiers are done with it.
    fn runs(&mut self, die: &Dist, run: &Run, rest: &[Modifier]) -> Result<Runs, TooBig> {
        let [stands, starts] = [false, true].map(|explodes| part(die, |face| run.test.holds(face) == explodes));
        let extra = |faces: &Dist| Dist::from_weights(faces.iter(), run.faces.into());
        Ok(Runs {
            stands: self.worth(&stands, rest)?,
            starts: self.worth(&starts, rest)?,
            goes_on: self.worth(&extra(&run.again), rest)?,
            ends: self.worth(&extra(&run.last), rest)?,
        })
    }

    /// The total of like dice, where the modifiers make each an endless run that can be summed as one.
    pub(super) fn total_of_runs(
        &mut self,
        count: u32,
        die: &Dist,
        modifiers: &[Modifier],
    ) -> Result<Option<Dist>, TooBig> {
        let Some(place) = modifiers.iter().position(|modifier| matches!(modifier, Modifier::Explode(..))) else {
            return Ok(None);
        };
        let (&[Modifier::Explode(explosion, test)], rest) = modifiers[place..].split_at(1) else { return Ok(None) };
        if rest.iter().any(|later| explosion == Explosion::SameDie || matches!(later, Modifier::Explode(..))) {
            return Ok(None);
        }
        let die = self.worth(die, &modifiers[..place])?;
        let runs = self.runs(&die, &self.run(explosion, test), rest)?;
        self.sum_runs(&runs, count)
    }

    fn sum_runs(&mut self, runs: &Runs, count: u32) -> Result<Option<Dist>, TooBig> {
        self.budget.spend((self.fresh.size() + runs.stands.size()) as f64 * 10.0 * WORD_WORK)?;
        let total = runs.sum(count, self.log_cut)?;
        if let Some((total, (lowest, highest))) = total.as_ref().and_then(|total| Some((total, total.bounds()?))) {
            self.budget.spend(total.size() as f64 * WORD_WORK / 10.0)?;
            self.note_gain(highest + 1 - lowest);
        }
        Ok(total)
    }

    fn note_gain(&mut self, gain: i64) {
        self.least_gain = Some(self.least_gain.map_or(gain, |before| before.min(gain)));
    }

    /// Runs longer than `settled` count as that long, and are not cut.
    fn exploded(&mut self, die: &Dist, run: &Run, rest: &[Modifier], settled: Option<u32>) -> Result<Dist, TooBig> {
        let depth = run.depth(1, self.log_cut);
        let (runs, settled) = (self.runs(die, run, rest)?, settled.filter(|&settled| settled <= 16 * depth));
        if settled.is_none()
            && let Some(total) = self.sum_runs(&runs, 1)?
        {
            return Ok(total);
        }
        let (again, last) = (self.worth(&run.again, rest)?, self.worth(&run.last, rest)?);
        let extra =
            self.repeats(run, &again, settled.unwrap_or(depth), settled.is_some())?.combine(Operator::Add, &last)?;
        either(runs.stands, runs.starts.combine(Operator::Add, &extra)?)
    }

    /// The total of the dice that explode again in one run, each worth `again`.
    fn repeats(&mut self, run: &Run, again: &Dist, depth: u32, lumped: bool) -> Result<Dist, TooBig> {
        let Some((least, most)) = again.bounds() else { return Ok(Dist::constant(0)) };
        let totals = f64::from(depth) * (1.0 + f64::from(depth) * (most - least) as f64 / 8.0);
        self.budget.spend(totals * run.width(1, depth) * WORD_WORK)?;
        self.note_gain(least.saturating_mul(i64::from(depth) + 1));
        let (weights, denominator) = run.lengths(1, depth, lumped);
        let mut parts: Vec<(UBig, Dist)> = Vec::with_capacity(weights.len());
        for weight in weights {
            let total =
                parts.last().map_or(Ok(Dist::constant(0)), |(_, before)| before.combine(Operator::Add, again))?;
            self.budget.spend(total.size() as f64 * (WORD_WORK + again.size() as f64))?;
            parts.push((weight, total));
        }
        Ok(Dist::mixture(&parts, &denominator)?.reduced())
    }

    /// The mean of [`Solver::worth`], with nothing cut.
    pub(super) fn mean_worth(&mut self, die: &Dist, modifiers: &[Modifier]) -> Option<RBig> {
        self.budget.spend(STEP_WORK).ok().filter(|()| die.cut().is_zero())?;
        crate::with_stack(|| match *modifiers {
            [] => Some(ratio(die.weighted_sum(), die.denominator())),
            [Modifier::Explode(Explosion::SameDie, _), _, ..] => None,
            [Modifier::Explode(explosion, test), ref rest @ ..] => {
                let run = self.run(explosion, test);
                let starts = ratio(mass(&part(die, |face| run.test.holds(face))), die.denominator());
                let length = ratio(run.faces, (run.faces - run.exploding).into());
                let extra = self.mean_worth(&mapped(&self.fresh, |face| face - explosion.penalty()), rest)?;
                Some(self.mean_worth(die, rest)? + starts * length * extra)
            }
            [first, ref rest @ ..] => {
                let changed = self.worth(die, &[first]).ok()?;
                self.mean_worth(&changed, rest)
            }
        })
    }
}

/// The length of run past which a die that is only going to be counted can no longer change the count.
fn settled_depth(die: &Dist, run: &Run, rest: &[Modifier]) -> Option<u32> {
    let [Modifier::Count(test)] = rest else { return None };
    let short_by = test.face.saturating_sub(die.bounds()?.0 + run.last.bounds()?.0).max(0);
    let least = Some(run.again.bounds()?.0).filter(|&least| least > 0)?;
    u32::try_from(short_by / least).ok()?.checked_add(1)
}

//! A term's exact distribution.
//!
//! A pool is a few groups of like dice. Most modifiers change each die by itself; those that do not are in `pools`.

mod pools;
mod worth;

use dashu_int::UBig;
use dashu_ratio::RBig;
use houserule_odds::{Budget, Dist, TooBig};

use super::{Die, Explosion, Modifier, Term, TermOdds, dropped};

/// How many dice, and what each can show.
type Group = (u32, Dist);

struct Solver {
    die: Die,
    /// A die as it is first thrown.
    fresh: Dist,
    /// The natural logarithm of the chance at which a run of explosions is cut.
    log_cut: f64,
    /// How far above its least total any roll is, at least, when it is cut.
    least_gain: Option<i64>,
    budget: Budget,
}

struct Solved {
    dist: Dist,
    /// Exact, tail included. Only found where there is a tail.
    mean: Option<RBig>,
}

impl Term {
    /// An endless tail is cut where less than `10^-tail_digits` remains.
    pub fn odds(&self, tail_digits: u32) -> Result<TermOdds, TooBig> {
        if self.count == 0 {
            return Ok(whole(Dist::constant(0)));
        }
        let fresh = self.die.odds()?;
        match dropped(self.count, &self.modifiers) {
            ((0, 0), []) if self.count == 1 => Ok(whole(fresh)),
            ((low, high), []) => Dist::sum_of_kept(&[(self.count, &fresh)], low, high).map(whole),
            _ => self.modified_odds(fresh, tail_digits),
        }
    }

    #[inline(never)]
    fn modified_odds(&self, fresh: Dist, tail_digits: u32) -> Result<TermOdds, TooBig> {
        let log_cut = -f64::from(tail_digits + 1 + self.count.ilog10()) * std::f64::consts::LN_10 - 1.0;
        let mut solver = Solver { die: self.die, fresh, log_cut, least_gain: None, budget: Budget::default() };
        loop {
            let Solved { dist, mean } = solver.pool(vec![(self.count, solver.fresh.clone())], &self.modifiers)?;
            if dist.cut().is_zero() {
                return Ok(whole(dist));
            }
            let allowed = (dist.denominator() - 1u8) / UBig::from(10u8).pow(tail_digits as usize);
            if dist.cut() <= allowed {
                return Ok(self.with_tail(dist, mean, allowed, solver.least_gain));
            }
            // Explosions of explosions cut more runs than there were dice.
            solver.log_cut *= 1.25;
        }
    }

    /// Totals so high that the tail could also give them have only part of their weight, so they join it as far as is allowed.
    fn with_tail(&self, dist: Dist, mean: Option<RBig>, allowed: UBig, least_gain: Option<i64>) -> TermOdds {
        let (lowest, highest) = self.bounds();
        let gain = least_gain.filter(|_| self.counts_whole_runs()).unwrap_or(0).max(0);
        let tail_at_least = lowest.map(|lowest| lowest.saturating_add(gain));
        let mut cut = dist.cut();
        let fits = |(_, weight): &(i64, UBig)| {
            cut += weight;
            cut <= allowed
        };
        match dist.iter().rev().take_while(fits).last().filter(|_| highest.is_none()) {
            Some((first_cut, _)) => {
                let tail_at_least = tail_at_least.map(|least| least.min(first_cut));
                TermOdds { dist: part(&dist, |total| total < first_cut), mean, tail_at_least }
            }
            None => TermOdds { dist, mean, tail_at_least },
        }
    }

    /// Whether the longest run of explosions always adds to the total in full.
    fn counts_whole_runs(&self) -> bool {
        let first = self.modifiers.iter().position(|modifier| matches!(modifier, Modifier::Explode(..)));
        match &self.modifiers[first.unwrap_or(0)..] {
            [Modifier::Explode(Explosion::SameDie, _), rest @ ..] => {
                let keeps_highest =
                    |modifier| matches!(modifier, &(Modifier::KeepHighest(_) | Modifier::DropLowest(_)));
                rest.iter().all(keeps_highest) && self.bounds().1.is_none()
            }
            [_] | [_, Modifier::Count(_)] => true,
            _ => false,
        }
    }
}

impl Die {
    fn odds(self) -> Result<Dist, TooBig> {
        match self {
            Die::Digits(_) => {
                let indices = Dist::uniform(0, i64::from(self.face_count()) - 1)?;
                Ok(mapped(&indices, |index| self.face(index as u32)))
            }
            _ => Dist::uniform(self.lowest(), self.highest()),
        }
    }
}

fn whole(dist: Dist) -> TermOdds {
    TermOdds { dist, mean: None, tail_at_least: None }
}

/// The outcomes that meet a test, with their chances as they were.
fn part(dist: &Dist, test: impl Fn(i64) -> bool) -> Dist {
    Dist::from_weights(dist.iter().filter(|(outcome, _)| test(*outcome)), dist.denominator())
}

fn mapped(dist: &Dist, change: impl Fn(i64) -> i64) -> Dist {
    Dist::from_weights(dist.iter().map(|(outcome, weight)| (change(outcome), weight)), dist.denominator())
}

fn mass(dist: &Dist) -> UBig {
    dist.denominator() - dist.cut()
}

/// The odds given that one of the listed outcomes comes up.
fn given(dist: &Dist) -> Dist {
    Dist::from_weights(dist.iter(), mass(dist).max(UBig::ONE)).reduced()
}

/// Two parts of one roll, put together again.
fn either(first: Dist, second: Dist) -> Result<Dist, TooBig> {
    Dist::mixture(&[(UBig::ONE, first), (UBig::ONE, second)], &UBig::ONE)
}

fn ratio(part: impl Into<dashu_int::IBig>, whole: UBig) -> RBig {
    RBig::from_parts(part.into(), whole)
}

//! Rolling a term, with a record of each die or for its total alone.

use smallvec::SmallVec;

use super::{Die, DieRoll, Explosion, Faces, Modifier, Rng, Term, dropped};
use crate::fault::Fault;
use crate::limits;
use crate::names::with_commas;

/// Up to this many looks at a die, a pass for each one dropped beats sorting, whose jumps random dice make unpredictable.
const MOST_LOOKS: usize = 512;

impl Term {
    /// Rolls a valid term, adding every die to `record` in the order drawn.
    pub fn roll(&self, faces: &mut impl Faces, record: &mut Vec<DieRoll>) -> Result<i64, Fault> {
        let (first, count) = (record.len(), self.count as usize);
        record.reserve(count);
        let ((low, high), rest) = dropped(self.count, &self.modifiers);
        let looks = (low + high) as usize * count;
        if !rest.is_empty() || looks > if matches!(self.die, Die::Digits(_)) { 0 } else { MOST_LOOKS } {
            return self.roll_pool(faces, record);
        }
        let mut total = 0;
        if let Die::Sides(sides) = self.die {
            count_drawn(&mut (first as u64), self.count.into())?;
            record.resize(first + count, DieRoll { sides, face: 0, kept: true, secret: false });
            for place in first..first + count {
                // The dice thrown before a fault stand.
                let face = faces.draw(1, sides).inspect_err(|_| record.truncate(place))?;
                (record[place].face, total) = (face, total + face);
            }
        } else {
            total = (0..count).map(|_| throw_recorded(self.die, faces, record)).sum::<Result<_, _>>()?;
        }
        for (dropped, direction) in [(low, -1), (high, 1)] {
            (0..dropped).for_each(|_| total -= drop_furthest(&mut record[first..], direction));
        }
        Ok(total)
    }

    fn roll_pool(&self, faces: &mut impl Faces, record: &mut Vec<DieRoll>) -> Result<i64, Fault> {
        let first = record.len();
        let mut hand = Recording { die: self.die, faces, record, owners: SmallVec::new() };
        let mut pool = Vec::with_capacity(self.count as usize);
        for _ in 0..self.count {
            pool.push(hand.throw(None)?);
        }
        let total = self.apply_modifiers(&mut hand, &mut pool)?;
        let thrown = &mut hand.record[first..];
        thrown.iter_mut().for_each(|die| die.kept = false);
        pool.iter().for_each(|die| thrown[die.owner as usize].kept = true);
        for (place, &owner) in hand.owners.iter().enumerate() {
            thrown[place].kept = thrown[owner as usize].kept;
        }
        Ok(total)
    }

    /// The total alone, as fast as can be, adding the number of dice drawn to `drawn`. `scratch` saves allocating.
    #[inline]
    pub fn sample(&self, rng: &mut Rng, scratch: &mut Vec<i64>, drawn: &mut u64) -> Result<i64, Fault> {
        let die = self.die;
        count_drawn(drawn, self.count.into())?;
        if let (Die::Sides(sides), true) = (die, self.modifiers.is_empty()) {
            let mut total = i64::from(self.count);
            rng.many_below(self.count, sides, |index| total += i64::from(index));
            return Ok(total);
        }
        scratch.clear();
        rng.many_below(self.count, die.face_count(), |index| scratch.push(die.face(index)));
        self.apply_modifiers(&mut Sampling { die, rng, drawn }, scratch)
    }

    fn apply_modifiers<H: Hand>(&self, hand: &mut H, pool: &mut Vec<H::Die>) -> Result<i64, Fault> {
        for &modifier in &self.modifiers {
            match modifier {
                Modifier::RerollOnce(test) | Modifier::Reroll(test) => {
                    for die in pool.iter_mut() {
                        while test.holds(H::value(*die)) {
                            *die = hand.throw(None)?;
                            if matches!(modifier, Modifier::RerollOnce(_)) {
                                break;
                            }
                        }
                    }
                }
                Modifier::Explode(explosion, test) => {
                    let test = self.die.explodes_on(test);
                    for place in 0..pool.len() {
                        let mut face = H::value(pool[place]);
                        while test.holds(face) {
                            let joined = (explosion == Explosion::SameDie).then_some(pool[place]);
                            let extra = hand.throw(joined)?;
                            face = H::value(extra);
                            match joined {
                                Some(die) => pool[place] = H::plus(die, face),
                                None => pool.push(H::plus(extra, -explosion.penalty())),
                            }
                        }
                    }
                }
                Modifier::Count(test) => return Ok(pool.iter().map(|&die| i64::from(test.holds(H::value(die)))).sum()),
                _ => {
                    let (lowest, highest) = modifier.drops(pool.len() as u32).unwrap_or_default();
                    H::drop_ends(pool, lowest as usize, highest as usize);
                }
            }
        }
        Ok(pool.iter().map(|&die| H::value(die)).sum())
    }
}

/// Throws dice, and knows how much must be remembered about each.
trait Hand {
    type Die: Copy;

    /// A fresh die, which shares the fate of the one that it joins.
    fn throw(&mut self, joining: Option<Self::Die>) -> Result<Self::Die, Fault>;
    fn value(die: Self::Die) -> i64;
    fn plus(die: Self::Die, amount: i64) -> Self::Die;
    fn drop_ends(pool: &mut Vec<Self::Die>, lowest: usize, highest: usize);
}

struct Recording<'a, F> {
    die: Die,
    faces: &'a mut F,
    record: &'a mut Vec<DieRoll>,
    /// For each of this term's entries in the record, the entry that began its die.
    owners: SmallVec<[u32; 16]>,
}

#[derive(Clone, Copy)]
struct RecordedDie {
    value: i64,
    owner: u32,
}

impl<F: Faces> Hand for Recording<'_, F> {
    type Die = RecordedDie;

    #[inline]
    fn throw(&mut self, joining: Option<RecordedDie>) -> Result<RecordedDie, Fault> {
        let before = self.record.len();
        let value = throw_recorded(self.die, self.faces, self.record)?;
        let owner = joining.map_or(self.owners.len() as u32, |die| die.owner);
        (before..self.record.len()).for_each(|_| self.owners.push(owner));
        Ok(RecordedDie { value, owner })
    }

    fn value(die: RecordedDie) -> i64 {
        die.value
    }

    fn plus(die: RecordedDie, amount: i64) -> RecordedDie {
        RecordedDie { value: die.value + amount, ..die }
    }

    /// Of equal dice the later is dropped, and those left stay in the order thrown.
    fn drop_ends(pool: &mut Vec<RecordedDie>, lowest: usize, highest: usize) {
        for (dropped, direction) in [(lowest, -1), (highest, 1)] {
            let rank = |die: &RecordedDie| (die.value * direction, die.owner);
            if dropped * pool.len() <= MOST_LOOKS {
                for _ in 0..dropped {
                    let furthest = pool.iter().enumerate().max_by_key(|(_, die)| rank(die));
                    pool.remove(furthest.map_or(0, |(place, _)| place));
                }
            } else {
                let kept = pool.len() - dropped;
                pool.select_nth_unstable_by_key(kept, rank);
                pool.truncate(kept);
            }
        }
        pool.sort_unstable_by_key(|die| die.owner);
    }
}

/// Drops the kept die that lies furthest in a direction, the later of equals, and gives its face.
fn drop_furthest(dice: &mut [DieRoll], direction: i64) -> i64 {
    let places = MOST_LOOKS as i64;
    let rank = |(die, place): (&DieRoll, i64)| if die.kept { die.face * direction * places + place } else { i64::MIN };
    let die = &mut dice[dice.iter().zip(0..).map(rank).max().unwrap_or(0).rem_euclid(places) as usize];
    die.kept = false;
    die.face
}

#[inline(always)]
fn throw_recorded(die: Die, faces: &mut impl Faces, record: &mut Vec<DieRoll>) -> Result<i64, Fault> {
    let (lowest, sides, digits) = match die {
        Die::Sides(sides) => (1, sides, 1),
        Die::Fudge => (-1, 3, 1),
        Die::Digits(digits) => (1, 6, digits),
    };
    let mut number = 0;
    for _ in 0..digits {
        count_drawn(&mut (record.len() as u64), 1)?;
        let face = faces.draw(lowest, sides)?;
        record.push(DieRoll { sides, face, kept: true, secret: false });
        number = number * 10 + face;
    }
    Ok(number)
}

struct Sampling<'a> {
    die: Die,
    rng: &'a mut Rng,
    drawn: &'a mut u64,
}

impl Hand for Sampling<'_> {
    type Die = i64;

    #[inline]
    fn throw(&mut self, _joining: Option<i64>) -> Result<i64, Fault> {
        count_drawn(self.drawn, 1)?;
        Ok(self.die.face(self.rng.below(self.die.face_count())))
    }

    fn value(die: i64) -> i64 {
        die
    }

    fn plus(die: i64, amount: i64) -> i64 {
        die + amount
    }

    fn drop_ends(pool: &mut Vec<i64>, lowest: usize, highest: usize) {
        drop_by(pool, lowest, i64::min, i64::max);
        drop_by(pool, highest, i64::max, i64::min);
    }
}

/// Drops the `count` dice that `worse` picks over all others.
#[inline]
fn drop_by(pool: &mut Vec<i64>, count: usize, worse: impl Fn(i64, i64) -> i64, better: impl Fn(i64, i64) -> i64) {
    if count * pool.len() <= MOST_LOOKS {
        for _ in 0..count {
            let Some(mut worst) = pool.pop() else { return };
            for die in pool.iter_mut() {
                (*die, worst) = (better(*die, worst), worse(*die, worst));
            }
        }
    } else {
        let (kept, direction) = (pool.len() - count, worse(-1, 1));
        pool.select_nth_unstable_by_key(kept, |&die| die * direction);
        pool.truncate(kept);
    }
}

#[inline]
fn count_drawn(drawn: &mut u64, more: u64) -> Result<(), Fault> {
    *drawn += more;
    if *drawn > limits::DICE_IN_RUN { Err(too_many_dice()) } else { Ok(()) }
}

#[cold]
fn too_many_dice() -> Fault {
    Fault::limit(format_args!("A run of more than {} dice", with_commas(limits::DICE_IN_RUN)))
}

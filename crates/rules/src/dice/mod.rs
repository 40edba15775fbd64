//! Dice terms such as `4d6kh3`: what they are, how they are rolled, and their exact distributions.

mod bounds;
mod die;
mod notation;
mod odds;
mod rng;
mod roll;
mod sampler;
#[cfg(test)]
mod tests;
mod validate;

use dashu_ratio::RBig;
use houserule_odds::Dist;
pub use rng::Rng;
pub use sampler::Sampler;
use serde::{Deserialize, Serialize};

use crate::fault::Fault;
use crate::value::{Comparison, Text};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    pub count: u32,
    pub die: Die,
    /// Applied from left to right.
    pub modifiers: Vec<Modifier>,
    pub label: Option<Text>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Die {
    Sides(u32),
    /// −1, 0 or +1.
    Fudge,
    /// `d66` has two digits and `d666` three, each a d6.
    Digits(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Modifier {
    KeepHighest(u32),
    KeepLowest(u32),
    DropHighest(u32),
    DropLowest(u32),
    RerollOnce(FaceTest),
    Reroll(FaceTest),
    /// With no test, on the top face.
    Explode(Explosion, Option<FaceTest>),
    /// Always the last modifier.
    Count(FaceTest),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Explosion {
    /// `!`: each extra roll is a die of its own.
    NewDie,
    /// `!!`: extra rolls join the die that exploded.
    SameDie,
    /// `!p`: each extra roll counts 1 less.
    Penetrating,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FaceTest {
    pub comparison: Comparison,
    pub face: i64,
}

/// One physical die as it fell. A Fudge die has 3 sides and a face of −1, 0 or 1; a digit die is one of these for each digit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DieRoll {
    pub sides: u32,
    pub face: i64,
    pub kept: bool,
    /// Rolled behind the screen.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub secret: bool,
}

/// Where faces come from: a generator, or dice thrown at the table.
pub trait Faces {
    /// A face from `lowest` to `lowest + sides - 1`.
    fn draw(&mut self, lowest: i64, sides: u32) -> Result<i64, Fault>;
}

/// A term's distribution. Explosions leave part of the weight in an endless tail.
#[derive(Clone, Debug)]
pub struct TermOdds {
    pub dist: Dist,
    /// The exact mean, tail included, where it is known. Only set when there is a tail.
    pub mean: Option<RBig>,
    /// No total in the tail is lower than this, where that is known.
    pub tail_at_least: Option<i64>,
}

impl Term {
    pub fn plain(count: u32, sides: u32) -> Term {
        Term { count, die: Die::Sides(sides), modifiers: Vec::new(), label: None }
    }

    /// Whether the notation ends in an explosion, whose test a sign could be taken for.
    pub(crate) fn ends_openly(&self) -> bool {
        matches!(self.modifiers.last(), Some(Modifier::Explode(..)))
    }
}

impl Modifier {
    /// How many of the lowest and of the highest it drops from `count` dice; `None` unless it keeps or drops.
    fn drops(self, count: u32) -> Option<(u32, u32)> {
        match self {
            Modifier::KeepHighest(kept) => Some((count.saturating_sub(kept), 0)),
            Modifier::KeepLowest(kept) => Some((0, count.saturating_sub(kept))),
            Modifier::DropHighest(dropped) => Some((0, dropped.min(count))),
            Modifier::DropLowest(dropped) => Some((dropped.min(count), 0)),
            _ => None,
        }
    }
}

/// How many of the lowest and of the highest dice the first modifiers drop, and the modifiers after those.
fn dropped(count: u32, mut modifiers: &[Modifier]) -> ((u32, u32), &[Modifier]) {
    let (mut low, mut high) = (0, 0);
    while let Some(more) = modifiers.first().and_then(|modifier| modifier.drops(count - low - high)) {
        (low, high, modifiers) = (low + more.0, high + more.1, &modifiers[1..]);
    }
    ((low, high), modifiers)
}

impl Explosion {
    /// What each extra roll loses.
    fn penalty(self) -> i64 {
        i64::from(self == Explosion::Penetrating)
    }
}

impl FaceTest {
    #[inline]
    pub fn holds(self, face: i64) -> bool {
        self.comparison.holds(face.cmp(&self.face))
    }
}

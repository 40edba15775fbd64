//! Dice terms such as `4d6kh3`: what they are, how they are rolled, and their exact distributions.

use dashu_ratio::RBig;
use houserule_odds::{Dist, TooBig};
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

    /// Refuses a term that passes a limit or could never finish.
    pub fn validate(&self) -> Result<(), Fault> {
        Ok(())
    }

    /// Whether the notation ends in `!` or a face test.
    pub(crate) fn ends_openly(&self) -> bool {
        matches!(self.modifiers.last(), Some(Modifier::Explode(..)))
    }

    /// Rolls a valid term, adding every die to `record` in the order drawn.
    pub fn roll(&self, _faces: &mut impl Faces, _record: &mut Vec<DieRoll>) -> Result<i64, Fault> {
        todo!()
    }

    /// The total alone, as fast as can be, adding the number of dice drawn to `drawn`. `scratch` saves allocating.
    pub fn sample(&self, _rng: &mut Rng, _scratch: &mut Vec<i64>, _drawn: &mut u64) -> Result<i64, Fault> {
        todo!()
    }

    /// The least and greatest totals; `None` where there is no bound.
    pub fn bounds(&self) -> (Option<i64>, Option<i64>) {
        todo!()
    }

    /// An endless tail is cut where less than `10^-tail_digits` remains.
    pub fn odds(&self, _tail_digits: u32) -> Result<TermOdds, TooBig> {
        todo!()
    }
}

impl std::fmt::Display for Term {
    fn fmt(&self, _f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        todo!()
    }
}

/// A seeded stream of dice that is the same in every release.
#[derive(Clone, Debug)]
pub struct Rng {}

impl Rng {
    pub fn from_key(_key: [u8; 32]) -> Rng {
        todo!()
    }

    pub fn from_seed(_seed: u64) -> Rng {
        todo!()
    }

    /// An independent stream under the same key.
    pub fn stream(&self, _index: u64) -> Rng {
        todo!()
    }

    /// Uniform in `0..bound`.
    pub fn below(&mut self, _bound: u32) -> u32 {
        todo!()
    }
}

impl Faces for Rng {
    fn draw(&mut self, lowest: i64, sides: u32) -> Result<i64, Fault> {
        Ok(lowest + i64::from(self.below(sides)))
    }
}

/// Draws whole totals from a distribution, exactly and in constant time.
#[derive(Debug)]
pub struct Sampler {}

impl Sampler {
    /// `None` if the distribution has a cut, or is too fine or too wide for a table.
    pub fn new(_dist: &Dist) -> Option<Sampler> {
        todo!()
    }

    pub fn draw(&self, _rng: &mut Rng) -> i64 {
        todo!()
    }
}

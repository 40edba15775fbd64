//! Terms written out: as notation that reads back the same, and in words.

use std::fmt::{Display, Formatter, Result};

use super::{Die, DieRoll, Explosion, FaceTest, Modifier, Term};
use crate::names::listed;
use crate::value::Comparison;

impl Display for Term {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{}{}", self.count, self.die)?;
        self.modifiers.iter().try_for_each(|modifier| modifier.fmt(f))?;
        self.label.iter().try_for_each(|label| write!(f, "[{label}]"))
    }
}

impl Display for Die {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match *self {
            // Bare, these would read as a d6 for each digit.
            Die::Sides(sides @ (66 | 666)) => write!(f, "d({sides})"),
            Die::Sides(sides) => write!(f, "d{sides}"),
            Die::Fudge => f.write_str("dF"),
            Die::Digits(digits) => write!(f, "d{}", "6".repeat(digits.into())),
        }
    }
}

/// A dropped die is in brackets.
impl Display for DieRoll {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        if self.kept { self.face.fmt(f) } else { write!(f, "({})", self.face) }
    }
}

impl Display for Modifier {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match *self {
            Modifier::KeepHighest(count) => write!(f, "kh{count}"),
            Modifier::KeepLowest(count) => write!(f, "kl{count}"),
            Modifier::DropHighest(count) => write!(f, "dh{count}"),
            Modifier::DropLowest(count) => write!(f, "dl{count}"),
            Modifier::RerollOnce(test) => write!(f, "ro{test}"),
            Modifier::Reroll(test) => write!(f, "rr{test}"),
            Modifier::Count(test) => write!(f, "cs{test}"),
            Modifier::Explode(explosion, test) => {
                f.write_str(match explosion {
                    Explosion::NewDie => "!",
                    Explosion::SameDie => "!!",
                    Explosion::Penetrating => "!p",
                })?;
                test.iter().try_for_each(|test| test.fmt(f))
            }
        }
    }
}

impl Display for FaceTest {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self.comparison {
            Comparison::Equal if self.face >= 0 => write!(f, "{}", self.face),
            Comparison::Equal => write!(f, "({})", self.face),
            comparison => write!(f, "{}{}", comparison.symbol(), self.face),
        }
    }
}

impl Term {
    /// What each modifier with a test does, in words: `explodes on 5 or 6`. Other rollers read `>4` as including the 4.
    pub fn faces_affected(&self) -> Vec<String> {
        let mut are_totals = false;
        let describe = |&modifier: &Modifier| {
            let (verb, test) = match modifier {
                Modifier::RerollOnce(test) => ("rerolls once on", test),
                Modifier::Reroll(test) => ("rerolls on", test),
                Modifier::Explode(_, test) => ("explodes on", self.die.explodes_on(test)),
                Modifier::Count(test) => ("counts", test),
                _ => return None,
            };
            let faces = if are_totals { totals_in_words(test) } else { faces_in_words(self.die, test) };
            are_totals |= matches!(modifier, Modifier::Explode(Explosion::SameDie, _));
            Some(format!("{verb} {faces}"))
        };
        self.modifiers.iter().filter_map(describe).collect()
    }
}

fn faces_in_words(die: Die, test: FaceTest) -> String {
    let mut pieces = Vec::new();
    for (first, last) in die.runs_where(test, true) {
        match last - first {
            0 | 1 => pieces.extend((first..=last).map(|face| face.to_string())),
            _ => pieces.push(format!("{first} to {last}")),
        }
    }
    if pieces.is_empty() { "no face".into() } else { listed(pieces, "or") }
}

fn totals_in_words(FaceTest { comparison, face }: FaceTest) -> String {
    match comparison {
        Comparison::Equal => face.to_string(),
        Comparison::NotEqual => format!("anything but {face}"),
        Comparison::Less => format!("{} or less", face.saturating_sub(1)),
        Comparison::AtMost => format!("{face} or less"),
        Comparison::Greater => format!("{} or more", face.saturating_add(1)),
        Comparison::AtLeast => format!("{face} or more"),
    }
}

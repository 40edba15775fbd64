//! Dice terms such as `4d6kh3`, which white space ends.

use super::ast::{DiceExpr, Expr, ExprKind};
use super::cursor::{Parsed, Parser, is_word_letter, leading_word};
use crate::dice::{Die, Explosion, FaceTest, Modifier, Term};
use crate::value::{Comparison, Value};

type Selection = fn(u32) -> Modifier;

/// Longer spellings first.
const SELECTIONS: [(&str, Selection); 7] = [
    ("kh", Modifier::KeepHighest),
    ("kl", Modifier::KeepLowest),
    ("k", Modifier::KeepHighest),
    ("dh", Modifier::DropHighest),
    ("dl", Modifier::DropLowest),
    ("ph", Modifier::DropHighest),
    ("pl", Modifier::DropLowest),
];

const ON_A_ONE: FaceTest = FaceTest { comparison: Comparison::Equal, face: 1 };

/// A size that is too great for its field is too great for the limits, which [`Term::validate`] names.
pub(super) fn fixed_size(size: &Expr) -> Option<u32> {
    match size.kind {
        ExprKind::Literal(Value::Int(size @ 0..)) => Some(u32::try_from(size).unwrap_or(u32::MAX)),
        _ => None,
    }
}

impl Parser<'_> {
    /// Whether the cursor is at the `d` of a die.
    pub(super) fn is_at_die(&self) -> bool {
        matches!((self.byte(0), self.byte(1)), (b'd' | b'D', b'0'..=b'9' | b'%' | b'(' | b'f' | b'F'))
    }

    /// The term whose `d` is at the cursor. `None`, with nothing read, if the word that began at `start` is a name.
    pub(super) fn dice(&mut self, start: usize, count: Option<Expr>) -> Parsed<Option<Expr>> {
        let (die_at, is_bare) = (self.at, count.is_none());
        let mut dice = Box::new(DiceExpr { term: Term::plain(1, 6), count: None, sides: None, amounts: Vec::new() });
        match count.as_ref().and_then(fixed_size) {
            Some(count) => dice.term.count = count,
            None => dice.count = count,
        }
        self.advance(1);
        self.die(&mut dice)?;
        while self.modifier(start, &mut dice)? {}
        let trailing = leading_word(self.rest());
        if !trailing.is_empty() && !self.is_at_times() {
            self.refuse_other_dialects(start, trailing)?;
            if is_bare && self.written_since(start).chars().all(is_word_letter) {
                self.at = die_at;
                return Ok(None);
            }
            let (term, junk) = (self.written_since(start), self.at);
            self.advance(trailing.len());
            let hint = format!(
                "The modifiers are `kh`, `kl`, `dh`, `dl`, `ro`, `rr`, `cs`, `!`, `!!` and `!p`. A note goes in brackets: `{term}[{trailing}]`."
            );
            return Err(self.mistake(junk, format!("`{trailing}` means nothing after `{term}`."), hint));
        }
        if self.byte(0) == b'[' {
            dice.term.label = Some(self.words_in_brackets()?.into());
        }
        if dice.is_fixed() {
            dice.term.validate().map_err(|fault| fault.into_diagnostic(self.since(start)))?;
        }
        Ok(Some(self.node(start, ExprKind::Dice(dice))))
    }

    /// A label or a tag, whose `[` is at the cursor.
    pub(super) fn words_in_brackets(&mut self) -> Parsed<&str> {
        let open = self.at;
        self.advance(self.rest().find([']', '\n']).unwrap_or(self.rest().len()));
        if !self.eat_touching("]") {
            return Err(self.mistake(open, "This `[` is never closed.", "Add a `]`."));
        }
        Ok(self.text[open + 1..self.at - 1].trim())
    }

    fn die(&mut self, dice: &mut DiceExpr) -> Parsed<()> {
        if self.eat_touching("%") {
            dice.term.die = Die::Sides(100);
        } else if self.eat_touching("f") {
            dice.term.die = Die::Fudge;
        } else {
            let start = self.at;
            let sides = self.size()?;
            match (self.written_since(start), sides.as_ref().and_then(fixed_size)) {
                ("66" | "666", _) if self.byte(0) == b'%' => {
                    let hint = "`d66` is already a die for each digit, so leave out the `%`.";
                    return Err(self.mistake(start, "A `%` after digit dice is unclear.", hint));
                }
                (digits @ ("66" | "666"), _) => dice.term.die = Die::Digits(digits.len() as u8),
                ("00", _) => dice.term.die = Die::Sides(100),
                ("000", _) => dice.term.die = Die::Sides(1000),
                (_, Some(sides)) => dice.term.die = Die::Sides(sides),
                (_, None) => dice.sides = sides,
            }
        }
        Ok(())
    }

    /// A number or a bracket that touches what came before.
    fn size(&mut self) -> Parsed<Option<Expr>> {
        let start = self.at;
        match self.byte(0) {
            b'(' => self.bracketed(")").map(Some),
            b'0'..=b'9' => {
                let number = self.number()?;
                Ok(Some(Expr::literal(self.as_size(start, number)?, self.since(start))))
            }
            _ => Ok(None),
        }
    }

    pub(super) fn as_size(&self, start: usize, number: Value) -> Parsed<i64> {
        match number {
            Value::Int(size) => Ok(size),
            Value::Big(huge) if huge.is_int() => Ok(i64::MAX),
            _ => Err(self.mistake(start, "Dice take whole numbers.", "To halve a roll, divide it: `3d6/2`.")),
        }
    }

    fn modifier(&mut self, start: usize, dice: &mut DiceExpr) -> Parsed<bool> {
        let modifier = match self.byte(0).to_ascii_lowercase() {
            b'!' if self.byte(1) == b'=' && self.byte(2) != b'=' => None,
            b'!' => Some(Modifier::Explode(self.explosion(start)?, self.face_test(start, dice)?)),
            b'r' if self.eat_touching("ro") => {
                Some(Modifier::RerollOnce(self.face_test(start, dice)?.unwrap_or(ON_A_ONE)))
            }
            b'r' if self.eat_touching("rr") => Some(Modifier::Reroll(self.face_test(start, dice)?.unwrap_or(ON_A_ONE))),
            b'c' if !self.byte(2).is_ascii_alphabetic() && self.eat_touching("cs") => {
                let hint = "Say which faces count, as in `6d6cs>=5`.";
                let test = self.face_test(start, dice)?;
                Some(Modifier::Count(test.ok_or_else(|| self.mistake(start, "`cs` needs a face to count.", hint))?))
            }
            b'd' if matches!(self.byte(1), b'0'..=b'9' | b'(') => {
                self.advance(1);
                Some(Modifier::DropLowest(self.amount(dice)?))
            }
            b'k' | b'd' | b'p' => match SELECTIONS.iter().find(|(spelling, _)| self.eat_touching(spelling)) {
                Some((_, select)) => Some(select(self.amount(dice)?)),
                None => None,
            },
            _ => None,
        };
        dice.term.modifiers.extend(modifier);
        if modifier.is_some() {
            self.count_operator()?;
        }
        Ok(modifier.is_some())
    }

    fn explosion(&mut self, start: usize) -> Parsed<Explosion> {
        let term = self.written_since(start);
        self.advance(1);
        if self.eat_touching("!") {
            if self.byte(0) == b'=' && self.byte(1) != b'=' {
                let hint = format!("Write `{term}!!3` to explode on a 3, or `{term}! != 3` to compare the total.");
                return Err(self.mistake(start, "`!!=` can be read in two ways.", hint));
            }
            return Ok(Explosion::SameDie);
        }
        // In `!pl1` the `p` belongs to the next modifier.
        let penetrates = !matches!(self.byte(1).to_ascii_lowercase(), b'l' | b'h') && self.eat_touching("p");
        Ok(if penetrates { Explosion::Penetrating } else { Explosion::NewDie })
    }

    /// How many to keep or drop.
    fn amount(&mut self, dice: &mut DiceExpr) -> Parsed<u32> {
        let Some(amount) = self.size()? else { return Ok(1) };
        Ok(fixed_size(&amount).unwrap_or_else(|| {
            dice.amounts.push((dice.term.modifiers.len(), amount));
            1
        }))
    }

    fn face_test(&mut self, start: usize, dice: &mut DiceExpr) -> Parsed<Option<FaceTest>> {
        let written = self.comparison_sign().or_else(|| self.eat_touching("=").then_some(Comparison::Equal));
        let is_negative = written.is_some() && self.byte(1).is_ascii_digit() && self.eat_touching("-");
        let face = match self.size()? {
            Some(Expr { kind: ExprKind::Literal(Value::Int(face)), .. }) => face,
            Some(computed) => {
                dice.amounts.push((dice.term.modifiers.len(), computed));
                1
            }
            None if written.is_none() => return Ok(None),
            None => {
                let hint = "The face touches the sign, as in `d6!>4` or `d6!>(limit)`. To test the total, put a space before the sign.";
                return Err(self.mistake(start, format!("`{}` needs a face.", self.written_since(start)), hint));
            }
        };
        let face = if is_negative { -face } else { face };
        Ok(Some(FaceTest { comparison: written.unwrap_or(Comparison::Equal), face }))
    }

    /// Spellings that well-known rollers disagree on.
    fn refuse_other_dialects(&mut self, start: usize, trailing: &str) -> Parsed<()> {
        let term = self.written_since(start);
        let letters = trailing.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let (message, hint) = match letters {
            "r" | "R" => {
                let is_test = |letter: char| letter.is_ascii_digit() || "<>=≤≥".contains(letter);
                let after = &self.rest()[1..];
                let test = &after[..after.find(|letter| !is_test(letter)).unwrap_or(after.len())];
                let test = if test.is_empty() { "1" } else { test };
                let hint = format!("Write `{term}ro{test}` to reroll once, or `{term}rr{test}` to keep rerolling.");
                ("`r` rerolls once in some rollers, and again and again in others.", hint)
            }
            "x" | "X" | "xo" | "XO" => {
                let hint = format!("Write `{term}!` to explode, or `{term}x10` to multiply.");
                ("`x` multiplies here, so it needs a number after it.", hint)
            }
            _ => return Ok(()),
        };
        self.advance(trailing.len());
        Err(self.mistake(start, message, hint))
    }
}

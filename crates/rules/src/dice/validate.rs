//! Refusing terms that pass a limit or could never finish.

use super::{Die, Modifier, Term};
use crate::fault::Fault;
use crate::limits;
use crate::names::with_commas;

/// More digits would give more faces than a die may have sides.
const MOST_DIGITS: u8 = 11;

impl Term {
    /// Refuses a term that passes a limit or could never finish.
    pub fn validate(&self) -> Result<(), Fault> {
        if self.count > limits::DICE_IN_TERM {
            return Err(Fault::limit(format_args!("A term of more than {} dice", with_commas(limits::DICE_IN_TERM))));
        }
        if self.die.face_count() > limits::SIDES || matches!(self.die, Die::Digits(digits) if digits > MOST_DIGITS) {
            return Err(Fault::limit(format_args!("A die of more than {} sides", with_commas(limits::SIDES))));
        }
        if matches!(self.die, Die::Sides(0) | Die::Digits(0)) {
            return Err(Fault::new("A die needs at least one side.").hint("For no dice at all, write `0d6`."));
        }
        self.modifiers.iter().enumerate().try_for_each(|(place, &modifier)| self.validate_modifier(place, modifier))
    }

    fn validate_modifier(&self, place: usize, modifier: Modifier) -> Result<(), Fault> {
        let every_face_meets = |test| self.die.extent_where(test, false).is_none();
        match modifier {
            Modifier::Explode(_, test) if every_face_meets(self.die.explodes_on(test)) => {
                Err(Fault::new(format!("Every face of `{self}` explodes, so the roll would never end."))
                    .hint("Leave at least one face that does not explode."))
            }
            Modifier::Reroll(test) if every_face_meets(test) => {
                Err(Fault::new(format!("Every face of `{self}` is rerolled, so the roll would never end."))
                    .hint(format!("Leave at least one face that stands, or reroll once with `ro{test}`.")))
            }
            Modifier::Count(_) if place + 1 < self.modifiers.len() => {
                let mut reordered = self.clone();
                reordered.modifiers.retain(|other| !matches!(other, Modifier::Count(_)));
                reordered.modifiers.push(modifier);
                Err(Fault::new(format!("`{modifier}` turns the dice into a count, so no modifier can follow it."))
                    .hint(format!("Modifiers apply from left to right: write `{reordered}`.")))
            }
            _ => Ok(()),
        }
    }
}

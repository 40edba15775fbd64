//! Which of a pool's dice a sorted list keeps. Each method takes the number of dice in the whole pool.

use std::ops::Range;

use crate::code::Primitive;
use crate::value::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Ranked {
    pub drop_lowest: u32,
    pub drop_highest: u32,
    pub is_descending: bool,
}

impl Ranked {
    pub fn keeps_all(self) -> bool {
        self.drop_lowest + self.drop_highest == 0
    }

    pub fn len(self, dice: u32) -> u32 {
        dice - self.drop_lowest - self.drop_highest
    }

    /// Counted from the lowest die.
    pub fn places(self, dice: u32) -> Range<u32> {
        self.drop_lowest..dice - self.drop_highest
    }

    /// Only `count` of its items, from the `first` lowest up.
    fn keeping(self, dice: u32, first: u32, count: u32, is_descending: bool) -> Ranked {
        let drop_lowest = self.drop_lowest + first;
        Ranked { drop_lowest, drop_highest: dice - drop_lowest - count, is_descending }
    }

    /// The items that a primitive picks out, given its second argument. `None` if it does something else, or fails.
    pub fn picked(self, dice: u32, primitive: Primitive, count: Option<i64>) -> Option<Ranked> {
        let length = self.len(dice);
        let count = count.filter(|count| *count >= 0).map(|count| count.min(length.into()) as u32);
        Some(match (primitive, count) {
            (Primitive::Sort, _) => self.keeping(dice, 0, length, false),
            (Primitive::Highest, Some(count)) => self.keeping(dice, length - count, count, true),
            (Primitive::Lowest, Some(count)) => self.keeping(dice, 0, count, false),
            (Primitive::Max, _) if length > 0 => self.keeping(dice, length - 1, 1, false),
            (Primitive::Min, _) if length > 0 => self.keeping(dice, 0, 1, false),
            _ => return None,
        })
    }

    /// Whether it keeps all the dice that the primitive would pick out of the whole pool.
    pub fn holds_pick(self, dice: u32, primitive: Primitive, count: Option<i64>) -> bool {
        let pick = Ranked::default().picked(dice, primitive, count);
        pick.is_some_and(|pick| self.drop_lowest <= pick.drop_lowest && self.drop_highest <= pick.drop_highest)
    }

    /// A list, or none, and then the die at this place from the lowest. `None` unless that die comes next in it.
    pub fn with_next(list: Option<Ranked>, dice: u32, place: u32) -> Option<Ranked> {
        let Some(list) = list else { return Some(Ranked::default().keeping(dice, place, 1, false)) };
        let (places, is_single) = (list.places(dice), list.len(dice) == 1);
        let is_descending = place + 1 == places.start;
        let fits = (is_descending || place == places.end) && (is_single || is_descending == list.is_descending);
        fits.then(|| Ranked::default().keeping(dice, places.start.min(place), list.len(dice) + 1, is_descending))
    }

    /// The one item at a place in the list.
    pub fn item(self, dice: u32, place: &Value) -> Option<Ranked> {
        let length = self.len(dice);
        let place = u32::try_from(place.as_int()?).ok().filter(|place| (1..=length).contains(place))?;
        Some(self.keeping(dice, if self.is_descending { length - place } else { place - 1 }, 1, false))
    }
}

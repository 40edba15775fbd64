//! What a run has changed, kept apart from the world that it started in.

use std::rc::Rc;

use crate::code::FieldId;
use crate::value::{SheetId, Value};

/// A field of a sheet, or one of the few facts that belong to no field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Key(u64);

impl Key {
    /// The first number past all fields.
    const KIND: FieldId = FieldId::MAX - 3;
    pub const NOW: Key = Key::field(SheetId::WORLD, Key::KIND + 1);
    /// A list of `[time, action, arguments]`, soonest first.
    pub const SCHEDULE: Key = Key::field(SheetId::WORLD, Key::KIND + 2);
    pub const NEXT_SHEET: Key = Key::field(SheetId::WORLD, Key::KIND + 3);

    pub const fn field(sheet: SheetId, field: FieldId) -> Key {
        Key((sheet.0 as u64) << 32 | field as u64)
    }

    /// Holds the kind of a sheet that the run made, and `none` for an older one that it removed.
    pub const fn kind(sheet: SheetId) -> Key {
        Key::field(sheet, Key::KIND)
    }

    pub fn sheet(self) -> SheetId {
        SheetId((self.0 >> 32) as u32)
    }
}

/// Sorted, so that equal worlds are equal overlays. Cheap to clone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Overlay(Rc<Vec<(Key, Value)>>);

impl Overlay {
    pub fn entries(&self) -> &[(Key, Value)] {
        &self.0
    }

    /// Whether neither has changed since one was cloned from the other.
    pub fn is_same(&self, other: &Overlay) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    #[inline]
    fn place(&self, key: Key) -> Result<usize, usize> {
        self.0.binary_search_by_key(&key, |entry| entry.0)
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<&Value> {
        self.place(key).ok().map(|place| &self.0[place].1)
    }

    /// `None` takes the entry out.
    pub fn put(&mut self, key: Key, value: Option<Value>) {
        match (self.place(key), value) {
            (Ok(place), Some(value)) => Rc::make_mut(&mut self.0)[place].1 = value,
            (Err(place), Some(value)) => Rc::make_mut(&mut self.0).insert(place, (key, value)),
            (Ok(place), None) => drop(Rc::make_mut(&mut self.0).remove(place)),
            (Err(_), None) => {}
        }
    }

    pub fn clear(&mut self) {
        Rc::make_mut(&mut self.0).clear();
    }

    /// What to [`Overlay::put`] into `before` to make this.
    pub fn since(&self, before: &Overlay) -> Vec<(Key, Option<Value>)> {
        if self.is_same(before) {
            return Vec::new();
        }
        let changed = self.0.iter().filter(|(key, value)| before.get(*key) != Some(value));
        let gone = before.0.iter().filter(|(key, _)| self.get(*key).is_none());
        changed.map(|(key, value)| (*key, Some(value.clone()))).chain(gone.map(|(key, _)| (*key, None))).collect()
    }
}

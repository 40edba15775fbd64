//! The world as a run sees it: a snapshot, and its own changes over that.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::overlay::{Key, Overlay};
use crate::book::KindId;
use crate::code::{Code, Fallback, FieldId, FunctionId, Slot, Wanted};
use crate::fault::Fault;
use crate::limits;
use crate::names::{as_words, did_you_mean, listed};
use crate::value::{Blank, SheetId, Value};
use crate::world::{Sheet, World, sheet_name};

/// The snapshot, with its sheets put into slots as they are first met. Every machine of one job shares it.
pub(crate) struct Base<'a> {
    pub world: &'a World,
    loaded: RefCell<FxHashMap<SheetId, Option<Loaded>>>,
    pub(super) schedule: OnceCell<Value>,
    /// A secret field was read or written.
    pub touched_secret: Cell<bool>,
    /// Fields that the solver does not store, as nothing seems to read them, and whether something did after all.
    pub unstored: RefCell<FxHashSet<FieldId>>,
    pub missed_store: Cell<bool>,
}

struct Loaded {
    kind: KindId,
    /// By slot, once a field is asked for.
    values: OnceCell<Vec<Option<Value>>>,
}

impl<'a> Base<'a> {
    pub fn new(world: &'a World) -> Rc<Base<'a>> {
        Rc::new(Base {
            world,
            loaded: RefCell::default(),
            schedule: OnceCell::new(),
            touched_secret: Cell::new(false),
            unstored: RefCell::default(),
            missed_store: Cell::new(false),
        })
    }

    #[inline]
    fn with_sheet<T>(&self, id: SheetId, code: &Code, read: impl FnOnce(&Loaded) -> T) -> Option<T> {
        let load = || {
            let kind = code.layout.kind_named(&self.world.sheets.get(&id)?.kind)?;
            Some(Loaded { kind, values: OnceCell::new() })
        };
        self.loaded.borrow_mut().entry(id).or_insert_with(load).as_ref().map(read)
    }

    fn field(&self, id: SheetId, place: usize, code: &Code) -> Option<Value> {
        self.with_sheet(id, code, |loaded| {
            let values = loaded.values.get_or_init(|| {
                let fields = &self.world.sheets[&id].fields;
                let slots = &code.layout.kind(loaded.kind).slots;
                let has_overrides = fields.keys().any(|name| Sheet::overridden_field(name).is_some());
                let held = |slot: &Slot| match slot.wanted {
                    Some(_) => fields.get(&slot.field.name),
                    // The referee's override of a derived field.
                    None => has_overrides.then(|| fields.get(&Sheet::override_key(&slot.field.name)))?,
                };
                slots.iter().map(|slot| held(slot).map(Value::unshared)).collect()
            });
            values[place].clone()
        })?
    }
}

pub(crate) enum Reading {
    Value(Value),
    /// The function takes the sheet.
    Computed(FunctionId),
}

pub(crate) struct Sheets<'a> {
    pub code: &'a Code,
    pub base: Rc<Base<'a>>,
    pub overlay: Overlay,
    /// The keys read or written, for a solver that remembers calls by them.
    pub used: Option<RefCell<FxHashSet<Key>>>,
    /// How often the run has touched anything beyond its registers: the world, dice or people.
    pub contacts: Cell<u64>,
}

impl<'a> Sheets<'a> {
    pub fn new(code: &'a Code, base: Rc<Base<'a>>) -> Sheets<'a> {
        Sheets { code, base, overlay: Overlay::default(), used: None, contacts: Cell::new(0) }
    }

    #[inline]
    pub(super) fn note_contact(&self) {
        self.contacts.set(self.contacts.get() + 1);
    }

    #[inline]
    pub(super) fn changed(&self, key: Key) -> Option<&Value> {
        self.note_contact();
        if let Some(used) = &self.used {
            used.borrow_mut().insert(key);
        }
        self.overlay.get(key)
    }

    /// A part of this run that was solved apart used these keys.
    pub fn note_used(&self, keys: impl IntoIterator<Item = Key>) {
        if let Some(used) = &self.used {
            used.borrow_mut().extend(keys);
        }
    }

    pub(super) fn change(&mut self, key: Key, value: Option<Value>) {
        self.note_contact();
        if let Some(used) = &mut self.used {
            used.get_mut().insert(key);
        }
        self.overlay.put(key, value);
    }

    #[inline]
    fn is_made(&self, id: SheetId) -> bool {
        id >= self.base.world.next_sheet
    }

    /// `None` if the sheet is removed, or its kind is switched off.
    #[inline]
    pub fn kind_of(&self, id: SheetId) -> Option<KindId> {
        match self.changed(Key::kind(id)) {
            Some(kind) => kind.as_int().map(|kind| KindId(kind as u32)),
            None if self.is_made(id) => None,
            None => self.base.with_sheet(id, self.code, |loaded| loaded.kind),
        }
    }

    pub fn is_of_kind(&self, id: SheetId, wanted: KindId) -> Option<bool> {
        self.kind_of(id).map(|kind| self.code.layout.kind(kind).lineage.contains(&wanted))
    }

    /// A removed sheet fits any kind, so that lists which still hold one can be passed on.
    #[inline]
    pub fn admits(&self, wanted: &Wanted, value: &Value) -> bool {
        wanted.admits(value, &|id, kind| self.is_of_kind(id, kind).unwrap_or(true))
    }

    #[inline]
    fn slot(&self, id: SheetId, field: Option<FieldId>, name: &Value) -> Result<(KindId, usize, &'a Slot), Fault> {
        let kind = self.kind_of(id).ok_or_else(|| self.gone(id))?;
        let layout = self.code.layout.kind(kind);
        let place = field.and_then(|field| layout.place(field)).ok_or_else(|| self.no_field(id, kind, name))?;
        let slot = &layout.slots[place];
        if slot.field.is_secret {
            self.base.touched_secret.set(true);
        }
        Ok((kind, place, slot))
    }

    /// The value that the sheet itself holds.
    #[inline]
    fn held(&self, id: SheetId, field: FieldId, place: usize) -> Option<Value> {
        if self.used.is_some() && self.base.unstored.borrow().contains(&field) {
            self.base.missed_store.set(true);
        }
        match self.changed(Key::field(id, field)) {
            Some(value) => Some(value.clone()),
            None if self.is_made(id) => None,
            None => self.base.field(id, place, self.code),
        }
    }

    pub fn holds(&self, id: SheetId, field: FieldId) -> bool {
        self.changed(Key::field(id, field)).is_some()
    }

    /// `name` is for the message if the sheet has no such field.
    #[inline]
    pub fn read(&self, id: SheetId, field: Option<FieldId>, name: &Value) -> Result<Reading, Fault> {
        let (kind, place, slot) = self.slot(id, field, name)?;
        let held = match slot.wanted {
            Some(_) => self.held(id, slot.id, place),
            None if self.is_made(id) => None,
            None => self.base.field(id, place, self.code).inspect(|_| {
                // An override is as secret as the value that it stands in for.
                let key = Sheet::secrecy_key(&Sheet::override_key(&slot.field.name));
                if self.base.world.sheets[&id].fields.contains_key(&key) {
                    self.base.touched_secret.set(true);
                }
            }),
        };
        match held {
            Some(Value::Blank(blank)) if blank.span.is_none() => return Ok(Reading::Value(self.not_set(id, slot))),
            Some(value) => return Ok(Reading::Value(value)),
            None => {}
        }
        Ok(match &self.code.fallbacks[kind.0 as usize][place] {
            Fallback::Constant(value) => Reading::Value(value.clone()),
            Fallback::Computed(function) if slot.wanted.is_none() || !self.code.function(*function).is_random => {
                Reading::Computed(*function)
            }
            _ => Reading::Value(self.not_set(id, slot)),
        })
    }

    pub fn write(&mut self, id: SheetId, field: Option<FieldId>, name: &Value, value: Value) -> Result<(), Fault> {
        let (_, _, slot) = self.slot(id, field, name)?;
        let Some(wanted) = &slot.wanted else {
            return Err(Fault::new(format!("`{name}` is worked out from other fields, and cannot be set."))
                .hint("Change the fields that it comes from."));
        };
        if !self.admits(wanted, &value) {
            return Err(Fault::new(format!("`{name}` must be {wanted}, but this is {}.", self.describe(&value))));
        }
        if value.holds_table() {
            return Err(Fault::new("A table cannot be kept on a sheet.").hint("Keep one of its rows or keys."));
        }
        if self.used.is_none() || !self.base.unstored.borrow().contains(&slot.id) {
            self.change(Key::field(id, slot.id), Some(value));
        }
        Ok(())
    }

    fn next_sheet(&self) -> SheetId {
        self.changed(Key::NEXT_SHEET)
            .and_then(Value::as_int)
            .map_or(self.base.world.next_sheet, |id| SheetId(id as u32))
    }

    pub fn make(&mut self, kind: KindId) -> Result<SheetId, Fault> {
        let id = self.next_sheet();
        if id.0 - self.base.world.next_sheet.0 >= limits::SHEETS_IN_RUN || id.0 == u32::MAX {
            return Err(Fault::limit("Making more than 10,000 sheets in one run"));
        }
        self.change(Key::NEXT_SHEET, Some(Value::Int(i64::from(id.0) + 1)));
        self.change(Key::kind(id), Some(Value::Int(kind.0.into())));
        Ok(id)
    }

    pub fn remove(&mut self, id: SheetId) -> Result<(), Fault> {
        if id == SheetId::WORLD {
            return Err(Fault::new("The world cannot be removed."));
        }
        self.kind_of(id).ok_or_else(|| self.gone(id))?;
        let entries = self.overlay.entries();
        let from_first = &entries[entries.partition_point(|(key, _)| key.sheet() < id)..];
        let keys: Vec<Key> = from_first.iter().map(|(key, _)| *key).take_while(|key| key.sheet() == id).collect();
        keys.into_iter().rev().for_each(|key| self.change(key, None));
        self.change(Key::kind(id), (!self.is_made(id)).then_some(Value::None));
        self.drop_events_on(id);
        Ok(())
    }

    /// Oldest first, with those that are removed.
    pub fn ids(&self) -> impl Iterator<Item = SheetId> {
        let made = self.base.world.next_sheet.0..self.next_sheet().0;
        self.base.world.sheets.keys().copied().chain(made.map(SheetId))
    }

    pub fn name_of(&self, id: SheetId) -> String {
        let kind = self.kind_of(id).map(|kind| self.code.layout.kind(kind));
        let name = kind.zip(self.code.layout.ids.get("name")).and_then(|(kind, field)| {
            let place = kind.place(*field)?;
            self.base.touched_secret.set(self.base.touched_secret.get() || kind.slots[place].field.is_secret);
            self.held(id, *field, place)
        });
        match kind {
            Some(kind) => sheet_name(id, Some(&kind.name), name.as_ref()),
            None => self.base.world.name_of(id),
        }
    }

    /// The one sheet of that name, among those of a kind if one is given. Of namesakes, those that refer to `owner` come first, as an item does to its holder.
    pub fn named(&self, name: &str, kind: Option<KindId>, owner: Option<SheetId>) -> Result<SheetId, Fault> {
        let wanted = crate::names::snake_case(name);
        let is_wanted = |id: &SheetId| {
            kind.map_or(self.kind_of(*id).is_some(), |kind| self.is_of_kind(*id, kind) == Some(true))
                && crate::names::snake_case(&self.name_of(*id)) == wanted
        };
        let bearers: Vec<SheetId> = self.ids().filter(is_wanted).collect();
        let is_owned = |id: &SheetId| {
            let slots = self.kind_of(*id).map_or(&[][..], |kind| &self.code.layout.kind(kind).slots);
            let links = slots
                .iter()
                .enumerate()
                .filter(|(_, slot)| matches!(slot.wanted, Some(Wanted::Sheet(..))) && !slot.field.is_secret);
            owner.is_some()
                && links.into_iter().any(|(place, slot)| self.held(*id, slot.id, place) == owner.map(Value::Sheet))
        };
        let owned: Vec<SheetId> = bearers.iter().copied().filter(is_owned).collect();
        only_sheet(name, if owned.is_empty() { &bearers } else { &owned })
    }

    pub fn show(&self, value: &Value) -> String {
        value.show(&|id| self.name_of(id))
    }

    pub fn describe(&self, value: &Value) -> String {
        match value.as_sheet().and_then(|id| Some((id, self.kind_of(id)?))) {
            Some((id, kind)) => format!("the {} {}", self.code.layout.kind(kind).name, self.name_of(id)),
            None => value.describe(),
        }
    }

    #[cold]
    fn not_set(&self, id: SheetId, slot: &Slot) -> Value {
        let name = &slot.field.name;
        let what = format!("{} of {}", as_words(name), self.name_of(id));
        let remedy = format!("Set it on the sheet, or give `{name}` a default.");
        Blank { remedy: Some(remedy), field: Some((id, name.clone())), ..Blank::new(what) }.into()
    }

    #[cold]
    fn gone(&self, id: SheetId) -> Fault {
        match self.base.world.sheets.get(&id) {
            Some(sheet) if self.code.layout.kind_named(&sheet.kind).is_none() => {
                Fault::new(format!("{} is a `{}`, which these rules do not have.", self.name_of(id), sheet.kind))
            }
            _ => Fault::new("This sheet has been removed.").hint("`exists(…)` tells whether it is still there."),
        }
    }

    #[cold]
    fn no_field(&self, id: SheetId, kind: KindId, name: &Value) -> Fault {
        let layout = self.code.layout.kind(kind);
        let fields = layout.slots.iter().map(|slot| slot.field.name.as_str());
        let has_it = |slot: &crate::code::Slot| Some(slot.field.name.as_str()) == name.as_text();
        let owner = self.code.layout.kinds.iter().find(|other| other.slots.iter().any(has_it));
        let test = owner.map(|owner| format!("A `{0}` has one, so test first: `if … is {0} {{ … }}`.", owner.name));
        Fault::mismatch(&[name], || format!("{} is a `{}`, which has no `{name}`.", self.name_of(id), layout.name))
            .maybe_hint(test.or_else(|| did_you_mean(&name.to_string(), fields)))
    }
}

/// The sheet that a name means, given all that bear it.
pub(crate) fn only_sheet(name: &str, bearers: &[SheetId]) -> Result<SheetId, Fault> {
    match bearers {
        [id] => Ok(*id),
        [] => Err(Fault::new(format!("There is no sheet called {name}."))),
        several => Err(Fault::new(format!("{} sheets are called {name}.", several.len()))
            .hint(format!("Write {}.", listed(several.iter().map(|id| format!("`sheet({})`", id.0)), "or")))),
    }
}

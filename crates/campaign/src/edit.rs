//! What the referee does by hand: setting fields, removing sheets, skipping and revealing.

use std::collections::BTreeMap;

use houserule_rules::book::Field;
use houserule_rules::names::{as_words, did_you_mean, snake_case};
use houserule_rules::syntax::TypeName;
use houserule_rules::{Blank, Change, Event, Sheet, SheetId, Text, Value};

use crate::campaign::Campaign;
use crate::chain::Row;
use crate::entry::{By, Entry, EntryId, Kind};
use crate::error::{Error, Result};
use crate::journal;
use crate::state::State;
use crate::writer::{Draft, Openness};

/// How much of a secret entry to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reveal {
    /// What was rolled, the dice, the result and the lines said in secret.
    Roll,
    /// The explanation and every change too, with any secret fields in them.
    Everything,
}

pub(crate) fn not_set(field: &str) -> Value {
    Blank::new(as_words(field)).into()
}

impl Campaign {
    /// Sets fields to what was typed for them, which is read by each field's type and never run. A derived field is
    /// overridden. `?` makes a stored field "not set", and gives a derived one back to the rules.
    pub fn edit(&self, by: &By, sheet: SheetId, typed: &[(String, String)]) -> Result<Entry> {
        self.rule(by, |writer| {
            let state = &writer.state;
            let held = &state.sheet(sheet)?.fields;
            let mut wanted: BTreeMap<Text, Option<Value>> =
                typed.iter().map(|(name, typed)| state.read_field(sheet, name, typed)).collect::<Result<_>>()?;
            for (key, value) in wanted.clone() {
                if let Some(field) = Sheet::overridden_field(&key) {
                    let is_secret =
                        state.book.view_field(&state.world, sheet, field).is_some_and(|view| view.is_secret);
                    wanted
                        .insert(Sheet::secrecy_key(&key), (is_secret && value.is_some()).then_some(Value::Bool(true)));
                }
            }
            let changes: Vec<Change> = (wanted.into_iter())
                .filter(|(field, to)| held.get(field) != to.as_ref())
                .map(|(field, to)| Change::Set { id: sheet, from: held.get(&field).cloned(), field, to })
                .collect();
            if changes.is_empty() {
                return Err(Error::refused("The sheet already says that."));
            }
            let name = if sheet == SheetId::WORLD { "the world".to_owned() } else { state.world.name_of(sheet) };
            writer.append(Draft::new(Kind::Edit, format!("Edited {name} by hand"), Openness::Open).changing(changes))
        })
    }

    pub fn remove(&self, by: &By, sheet: SheetId) -> Result<Entry> {
        self.rule(by, |writer| {
            if sheet == SheetId::WORLD {
                return Err(Error::refused("The world cannot be removed."));
            }
            let removed = Change::Removed { id: sheet, sheet: writer.state.sheet(sheet)?.clone() };
            let title = format!("Removed {} by hand", writer.state.world.name_of(sheet));
            writer.append(Draft::new(Kind::Edit, title, Openness::Open).changing(vec![removed]))
        })
    }

    /// Drops a scheduled call without running it, such as [`State::stuck`].
    pub fn skip(&self, by: &By, event: &Event) -> Result<Entry> {
        self.rule(by, |writer| {
            if !writer.state.world.schedule.contains(event) {
                return Err(Error::refused("That is no longer scheduled."));
            }
            let title = format!("Skipped the scheduled {}", writer.state.describe(event));
            let draft = Draft::new(Kind::Edit, title, Openness::Veiled { title: None });
            writer.append(draft.changing(vec![Change::Unscheduled(event.clone())]))
        })
    }

    /// Shows players a secret entry, with the proof that it is what was sealed at the time.
    pub fn reveal(&self, by: &By, entry: EntryId, how_much: Reveal) -> Result<Entry> {
        self.rule(by, |writer| {
            let row = Row::get(writer.sql, entry)?;
            let seals = if how_much == Reveal::Roll { 1 } else { 2 };
            if !row.shown()?.is_secret {
                return Err(Error::refused(format!("Entry {entry} was made in the open.")));
            }
            if journal::revealed_by(writer.sql, entry)?.is_some_and(|(_, opened)| opened >= seals) {
                return Err(Error::refused(format!("Entry {entry} has been revealed already.")));
            }
            let mut draft = Draft::new(Kind::Reveal, "", Openness::Open).about(entry);
            draft.account = row.account()?;
            draft.account.title = format!("Revealed entry {entry}: {}", draft.account.title);
            draft.account.proofs = row.proofs()[..seals].to_vec();
            draft.account.said.iter_mut().for_each(|said| said.secret = false);
            if how_much == Reveal::Everything {
                draft.workings.explanation = row.workings()?.explanation;
            }
            writer.append(draft)
        })
    }
}

impl State {
    pub(crate) fn sheet(&self, id: SheetId) -> Result<&std::sync::Arc<Sheet>> {
        self.world.sheets.get(&id).ok_or_else(|| Error::refused(format!("There is no sheet {}.", id.0)))
    }

    fn field(&self, sheet: SheetId, name: &str) -> Result<&Field> {
        let fields = self.book.fields_of(&self.sheet(sheet)?.kind);
        let named = |name: &str| fields.iter().find(|field| field.name == name);
        named(name).or_else(|| named(&snake_case(name))).map(|field| &**field).ok_or_else(|| {
            let hint = did_you_mean(name, fields.iter().map(|field| field.name.as_str())).unwrap_or_default();
            Error::refused(format!("{} {hint}", crate::task::no_field(&self.world, sheet, name)).trim_end())
        })
    }

    /// The key that an edit is stored under, and its value.
    fn read_field(&self, sheet: SheetId, name: &str, typed: &str) -> Result<(Text, Option<Value>)> {
        let field = self.field(sheet, name)?;
        let read = |kind: &TypeName| {
            let value = self.book.read_input(typed, kind, &self.world);
            value.map_err(|why| Error::refused(format!("{}: {why}", as_words(&field.name))))
        };
        Ok(match (&field.kind, typed.trim()) {
            (Some(_), "?") => (field.name.clone(), Some(not_set(&field.name))),
            (Some(kind), _) => (field.name.clone(), Some(read(kind)?)),
            (None, "?" | "") => (Sheet::override_key(&field.name), None),
            (None, _) => {
                let now = self.book.view_field(&self.world, sheet, &field.name).and_then(|view| view.value.ok());
                let kind = now.map_or(TypeName::Any, |value| TypeName::like(&value));
                (Sheet::override_key(&field.name), Some(read(&kind)?))
            }
        })
    }
}

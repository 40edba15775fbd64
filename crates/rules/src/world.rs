//! The state of a game: sheets, the clock, and what is scheduled.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::value::{SheetId, Text, Value};

/// Cheap to clone. It knows no rulebook, so it keeps the values of fields that today's books lack.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct World {
    pub sheets: BTreeMap<SheetId, Arc<Sheet>>,
    /// Seconds since play began.
    pub now: i64,
    /// Soonest first, and in the order scheduled among equals.
    pub schedule: Vec<Event>,
    /// Ids are never used twice.
    pub next_sheet: SheetId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sheet {
    pub kind: Text,
    /// A stored field that is missing here reads as its default if that is a constant, and is otherwise not set.
    pub fields: BTreeMap<Text, Value>,
}

/// No field can have these keys. Campaign files hold them, so they cannot change.
impl Sheet {
    /// Where the value that stands in for a derived field is kept.
    pub fn override_key(field: &str) -> Text {
        arcstr::format!("{field}!")
    }

    /// Where it is noted that the override under this key stands in for a secret.
    pub fn secrecy_key(override_key: &str) -> Text {
        arcstr::format!("{override_key}secret")
    }

    pub fn overridden_field(key: &str) -> Option<&str> {
        key.strip_suffix('!')
    }
}

/// A call waiting for its time.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Event {
    pub at: i64,
    pub action: Text,
    /// By parameter name, in the order of the parameters.
    pub arguments: Vec<(Text, Value)>,
}

/// One difference between two worlds. It holds both sides, so it can be checked and undone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Made {
        id: SheetId,
        sheet: Arc<Sheet>,
    },
    Removed {
        id: SheetId,
        sheet: Arc<Sheet>,
    },
    /// `None` is a field that the sheet does not hold.
    Set {
        id: SheetId,
        field: Text,
        #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
        from: Option<Value>,
        #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
        to: Option<Value>,
    },
    Clock {
        from: i64,
        to: i64,
    },
    Scheduled(Event),
    /// It ran, or was replaced or cancelled.
    Unscheduled(Event),
}

/// Keeps a stored `none` apart from a missing field.
fn present<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

impl Change {
    pub fn inverse(&self) -> Change {
        match self.clone() {
            Change::Made { id, sheet } => Change::Removed { id, sheet },
            Change::Removed { id, sheet } => Change::Made { id, sheet },
            Change::Set { id, field, from, to } => Change::Set { id, field, from: to, to: from },
            Change::Clock { from, to } => Change::Clock { from: to, to: from },
            Change::Scheduled(event) => Change::Unscheduled(event),
            Change::Unscheduled(event) => Change::Scheduled(event),
        }
    }
}

impl Default for World {
    fn default() -> World {
        let world = Sheet { kind: arcstr::literal!("world"), fields: BTreeMap::new() };
        World {
            sheets: BTreeMap::from([(SheetId::WORLD, Arc::new(world))]),
            now: 0,
            schedule: Vec::new(),
            next_sheet: SheetId(1),
        }
    }
}

impl World {
    pub fn apply(&mut self, change: &Change) {
        match change {
            Change::Made { id, sheet } => {
                self.sheets.insert(*id, sheet.clone());
                self.next_sheet = self.next_sheet.max(SheetId(id.0.saturating_add(1)));
            }
            Change::Removed { id, .. } => drop(self.sheets.remove(id)),
            Change::Set { id, field, to, .. } => {
                let Some(sheet) = self.sheets.get_mut(id) else { return };
                let fields = &mut Arc::make_mut(sheet).fields;
                match to {
                    Some(value) => fields.insert(field.clone(), value.clone()),
                    None => fields.remove(field),
                };
            }
            Change::Clock { to, .. } => self.now = *to,
            Change::Scheduled(event) => {
                let place = self.schedule.partition_point(|pending| pending.at <= event.at);
                self.schedule.insert(place, event.clone());
            }
            Change::Unscheduled(event) => self.schedule.retain(|pending| pending != event),
        }
    }

    /// The world after a run's changes.
    pub fn after(&self, changes: &[Change]) -> World {
        let mut world = self.clone();
        changes.iter().for_each(|change| world.apply(change));
        world
    }

    /// A sheet's `name`, or else its kind and number.
    pub fn name_of(&self, id: SheetId) -> String {
        if id >= self.next_sheet {
            // Made by a run that has not finished.
            return "the new sheet".to_owned();
        }
        let sheet = self.sheets.get(&id);
        sheet_name(id, sheet.map(|sheet| sheet.kind.as_str()), sheet.and_then(|sheet| sheet.fields.get("name")))
    }

    /// A value as it reads in a sentence, with sheets by name.
    pub fn show(&self, value: &Value) -> String {
        value.show(&|id| self.name_of(id))
    }

    /// Whether the referee has put a value in place of this derived field's.
    pub fn is_overridden(&self, sheet: SheetId, field: &str) -> bool {
        self.sheets.get(&sheet).is_some_and(|sheet| sheet.fields.contains_key(&Sheet::override_key(field)))
    }

    /// The sheets whose `name` is this one, in any letter case and with any punctuation.
    pub fn named(&self, name: &str) -> Vec<SheetId> {
        let wanted = crate::names::snake_case(name);
        let matches = |sheet: &Sheet| {
            sheet
                .fields
                .get("name")
                .and_then(Value::as_text)
                .is_some_and(|name| crate::names::snake_case(name) == wanted)
        };
        self.sheets.iter().filter(|(_, sheet)| !wanted.is_empty() && matches(sheet)).map(|(id, _)| *id).collect()
    }
}

pub(crate) fn sheet_name(id: SheetId, kind: Option<&str>, name: Option<&Value>) -> String {
    match name.and_then(Value::as_text) {
        Some(name) if !name.is_empty() => name.to_owned(),
        _ => format!("{} {}", kind.unwrap_or("removed sheet"), id.0),
    }
}

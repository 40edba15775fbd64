//! What a finished run did to the world.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::clock::event_of;
use super::overlay::Key;
use super::sheets::Sheets;
use crate::book::KindId;
use crate::code::Fallback;
use crate::value::{SheetId, Value};
use crate::world::{Change, Event, Sheet};

impl Sheets<'_> {
    pub fn changes(&self) -> Vec<Change> {
        let world = self.base.world;
        let mut changes = Vec::new();
        for entries in self.overlay.entries().chunk_by(|a, b| a.0.sheet() == b.0.sheet()) {
            let id = entries[0].0.sheet();
            match (world.sheets.get(&id), self.kind_of(id)) {
                (None, Some(kind)) => changes.push(Change::Made { id, sheet: Arc::new(self.made(id, kind)) }),
                (Some(sheet), Some(kind)) => {
                    for slot in &self.code.layout.kind(kind).slots {
                        let (field, from) = (&slot.field.name, sheet.fields.get(&slot.field.name));
                        if let Some(to) = self.overlay.get(Key::field(id, slot.id)).filter(|to| Some(*to) != from) {
                            changes.push(Change::Set {
                                id,
                                field: field.clone(),
                                from: from.cloned(),
                                to: Some(to.clone()),
                            });
                        }
                    }
                }
                (Some(sheet), None) if id != SheetId::WORLD => {
                    changes.push(Change::Removed { id, sheet: sheet.clone() })
                }
                (_, None) => {}
            }
        }
        if self.now() != world.now {
            changes.push(Change::Clock { from: world.now, to: self.now() });
        }
        if let Some(schedule) = self.overlay.get(Key::SCHEDULE) {
            let schedule: Vec<Event> = schedule.parts().iter().filter_map(event_of).collect();
            let only_in = |these: &[Event], those: &[Event]| {
                let those: rustc_hash::FxHashSet<&Event> = those.iter().collect();
                these.iter().filter(|event| !those.contains(event)).cloned().collect::<Vec<_>>()
            };
            changes.extend(only_in(&world.schedule, &schedule).into_iter().map(Change::Unscheduled));
            changes.extend(only_in(&schedule, &world.schedule).into_iter().map(Change::Scheduled));
        }
        changes
    }

    /// Constant defaults are written out, so that editing the book later does not change the sheet.
    fn made(&self, id: SheetId, kind: KindId) -> Sheet {
        let layout = self.code.layout.kind(kind);
        let stored =
            layout.slots.iter().zip(&self.code.fallbacks[kind.0 as usize]).filter(|(slot, _)| slot.wanted.is_some());
        let fields: BTreeMap<_, Value> = stored
            .filter_map(|(slot, fallback)| match (self.overlay.get(Key::field(id, slot.id)), fallback) {
                (Some(value), _) | (None, Fallback::Constant(value)) => Some((slot.field.name.clone(), value.clone())),
                (None, _) => None,
            })
            .collect();
        Sheet { kind: layout.name.clone(), fields }
    }
}

//! The referee's screen: which sheets and fields players see.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use houserule_rules::{Change, Record, Rulebook, Sheet, SheetId, Text, Value, World};

use crate::state::State;

/// Players see the world sheet, the characters, what was shared or given to them, and whatever those
/// refer to in public fields, monsters aside.
#[derive(Debug)]
pub(crate) struct Screen {
    book: Arc<Rulebook>,
    world: Arc<World>,
    /// The public stored fields of each kind that is on.
    public: HashMap<Text, HashSet<Text>>,
    shown: BTreeSet<SheetId>,
}

impl Screen {
    pub fn new(state: &State) -> Screen {
        let (book, world, setup) = (&state.book, &state.world, &state.setup);
        let public: HashMap<Text, HashSet<Text>> = (book.kinds.iter())
            .map(|kind| {
                let fields = kind.fields.iter().filter(|field| field.kind.is_some() && !field.is_secret);
                (kind.name.clone(), fields.map(|field| field.name.clone()).collect())
            })
            .collect();
        let is_a = |sheet: &Sheet, ancestor: &str| book.is_a(&sheet.kind, ancestor);
        let by_hand =
            |id: &SheetId| setup.owners.contains_key(id).then_some(true).or(setup.shared_sheets.get(id).copied());

        let roots = (world.sheets.iter())
            .filter(|(id, sheet)| **id == SheetId::WORLD || by_hand(id).unwrap_or_else(|| is_a(sheet, "character")));
        let mut pending: Vec<SheetId> = roots.map(|(id, _)| *id).collect();
        let mut shown = BTreeSet::new();
        while let Some(id) = pending.pop() {
            let Some(sheet) = world.sheets.get(&id).filter(|_| !shown.contains(&id)) else { continue };
            let Some(public) = public.get(&sheet.kind) else { continue };
            if !by_hand(&id).unwrap_or_else(|| !is_a(sheet, "monster")) {
                continue;
            }
            shown.insert(id);
            for (name, value) in &sheet.fields {
                if (value.as_sheet().is_some() || !value.parts().is_empty()) && public.contains(name) {
                    sheets_in(value, &mut pending);
                }
            }
        }
        Screen { book: book.clone(), world: world.clone(), public, shown }
    }

    pub fn shows(&self, sheet: SheetId) -> bool {
        self.shown.contains(&sheet)
    }

    /// The world with its secret fields but not its hidden sheets, if it has any.
    pub fn without_hidden_sheets(&self) -> Option<World> {
        (self.shown.len() < self.world.sheets.len()).then(|| {
            let mut world = World::clone(&self.world);
            world.sheets.retain(|id, _| self.shows(*id));
            world
        })
    }

    pub fn world(&self) -> World {
        let sheets = self.shown.iter().filter_map(|id| Some((*id, self.sheet(*id)?))).collect();
        let next_sheet = SheetId(self.shown.last().map_or(1, |last| last.0 + 1));
        World { sheets, now: self.world.now, schedule: Vec::new(), next_sheet }
    }

    pub fn sheet(&self, id: SheetId) -> Option<Arc<Sheet>> {
        let sheet = self.world.sheets.get(&id).filter(|_| self.shows(id))?;
        let fields = sheet.fields.keys().filter_map(|name| Some((name.clone(), self.field(id, name)?))).collect();
        Some(Arc::new(Sheet { kind: sheet.kind.clone(), fields }))
    }

    fn field(&self, id: SheetId, name: &str) -> Option<Value> {
        let sheet = self.world.sheets.get(&id)?;
        let is_public = match Sheet::overridden_field(name) {
            Some(derived) => self.book.view_field(&self.world, id, derived).is_some_and(|view| !view.is_secret),
            None => self.public.get(&sheet.kind)?.contains(name),
        };
        sheet.fields.get(name).filter(|_| is_public).map(|value| self.value(value))
    }

    /// Hidden sheets drop out of lists, and elsewhere become `none`.
    fn value(&self, value: &Value) -> Value {
        let is_hidden = |value: &Value| value.as_sheet().is_some_and(|id| !self.shows(id));
        match value {
            Value::List(items) => {
                Value::list(items.iter().filter(|item| !is_hidden(item)).map(|item| self.value(item)).collect())
            }
            Value::Record(record) => {
                Record::new(record.shape().clone(), record.values().iter().map(|part| self.value(part)).collect())
                    .into()
            }
            _ if is_hidden(value) => Value::None,
            _ => value.clone(),
        }
    }

    pub fn name_of(&self, id: SheetId) -> Option<String> {
        let sheet = self.world.sheets.get(&id).filter(|_| self.shows(id))?;
        let is_named = self.field(id, "name").is_some();
        Some(if is_named { self.world.name_of(id) } else { format!("{} {}", sheet.kind, id.0) })
    }

    /// What players see of the changes that led from this screen's world to `after`'s.
    pub fn changes(&self, after: &Screen, changes: &[Change]) -> Vec<Change> {
        let public = |change: &Change| match change {
            Change::Made { id, .. } => Some(Change::Made { id: *id, sheet: after.sheet(*id)? }),
            Change::Removed { id, .. } => Some(Change::Removed { id: *id, sheet: self.sheet(*id)? }),
            Change::Set { id, field, .. } if self.shows(*id) && after.shows(*id) => {
                let (from, to) = (self.field(*id, field), after.field(*id, field));
                (from != to).then(|| Change::Set { id: *id, field: field.clone(), from, to })
            }
            Change::Clock { .. } => Some(change.clone()),
            _ => None,
        };
        changes.iter().filter_map(public).collect()
    }
}

/// Adds every sheet that a value refers to, at any depth.
pub(crate) fn sheets_in(value: &Value, found: &mut Vec<SheetId>) {
    found.extend(value.as_sheet());
    value.parts().iter().for_each(|part| sheets_in(part, found));
}

/// The sheet that a change is to.
pub(crate) fn sheet_of(change: &Change) -> Option<SheetId> {
    match change {
        Change::Made { id, .. } | Change::Removed { id, .. } | Change::Set { id, .. } => Some(*id),
        Change::Clock { .. } | Change::Scheduled(_) | Change::Unscheduled(_) => None,
    }
}

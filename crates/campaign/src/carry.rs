//! Carrying stored values over to changed rules, losing none.

use std::collections::BTreeMap;
use std::sync::Arc;

use houserule_rules::book::Field;
use houserule_rules::names::counted;
use houserule_rules::syntax::TypeName;
use houserule_rules::{Change, DieRoll, Goal, Outcome, Rng, Rulebook, Sheet, SheetId, Text, Value, World};

use crate::edit::not_set;
use crate::error::Result;

pub(crate) struct Carrying<'a> {
    old: &'a Rulebook,
    new: &'a Rulebook,
    world: World,
    /// For defaults that roll. A preview has none, and shows no values.
    rng: Option<Rng>,
    carried: Carried,
}

#[derive(Default)]
pub(crate) struct Carried {
    pub changes: Vec<Change>,
    pub dice: Vec<DieRoll>,
    /// What befell a field or kind, and on how many sheets.
    fates: BTreeMap<String, u64>,
}

impl Carried {
    pub fn notes(&self) -> Vec<String> {
        self.fates.iter().map(|(fate, sheets)| format!("{fate} ({}).", counted(*sheets, "sheet"))).collect()
    }
}

/// Where a sheet lists the values that a field had to give up, oldest first. No field can have this name.
fn kept_key(field: &str) -> Text {
    format!("{field} (kept)").into()
}

fn stored<'a>(fields: &'a [Arc<Field>], name: &str) -> Option<&'a Field> {
    fields.iter().find(|field| field.name == name && field.kind.is_some()).map(|field| &**field)
}

impl<'a> Carrying<'a> {
    pub fn new(old: &'a Rulebook, new: &'a Rulebook, world: World) -> Carrying<'a> {
        Carrying { old, new, world, rng: None, carried: Carried::default() }
    }

    pub fn rolling(self) -> Result<Carrying<'a>> {
        Ok(Carrying { rng: Some(Rng::from_key(crate::tokens::random()?)), ..self })
    }

    pub fn carry(mut self, sheets: impl IntoIterator<Item = SheetId>) -> Carried {
        let sheets: Vec<(SheetId, Arc<Sheet>)> =
            sheets.into_iter().filter_map(|id| Some((id, self.world.sheets.get(&id)?.clone()))).collect();
        let mut by_kind = BTreeMap::new();
        // A default can read other sheets, so all of them are renamed and retyped first.
        for (id, sheet) in &sheets {
            self.rename(*id, sheet);
            self.retype(*id, &sheet.kind);
            let shifts = by_kind.entry(&sheet.kind).or_insert_with(|| self.shifts(&sheet.kind));
            for (field, fate) in shifts.iter() {
                if field.as_ref().is_none_or(|field| self.held(*id, field).is_some()) {
                    self.note(fate.clone());
                }
            }
        }
        for (id, sheet) in &sheets {
            self.fill(*id, &sheet.kind);
        }
        self.carried
    }

    fn held(&self, id: SheetId, key: &str) -> Option<Value> {
        self.world.sheets.get(&id)?.fields.get(key).cloned()
    }

    fn set(&mut self, id: SheetId, field: Text, to: Option<Value>) {
        let from = self.held(id, &field);
        if from != to {
            let change = Change::Set { id, field, from, to };
            self.world.apply(&change);
            self.carried.changes.push(change);
        }
    }

    fn kept(&self, id: SheetId, field: &str) -> Vec<Value> {
        self.held(id, &kept_key(field)).map(|kept| kept.parts().to_vec()).unwrap_or_default()
    }

    fn keep(&mut self, id: SheetId, field: &str, values: Vec<Value>) {
        self.set(id, kept_key(field), (!values.is_empty()).then(|| Value::list(values)));
    }

    fn note(&mut self, fate: String) {
        *self.carried.fates.entry(fate).or_default() += 1;
    }

    fn rename(&mut self, id: SheetId, sheet: &Sheet) {
        let (old, new) = (self.old.fields_of(&sheet.kind), self.new.fields_of(&sheet.kind));
        let mut moves = Vec::new();
        for field in new {
            let key = |name: &Text| if field.kind.is_some() { name.clone() } else { Sheet::override_key(name) };
            // A name that is in use again gives up its value only once: when the `was` is new.
            let is_due = |was: &Text| match (stored(new, was), stored(old, &field.name)) {
                (None, _) => true,
                (Some(_), Some(before)) => !before.was.contains(was),
                (Some(_), None) => !sheet.fields.contains_key(&field.name),
            };
            let was =
                field.was.iter().find(|was| **was != field.name && sheet.fields.contains_key(&key(was)) && is_due(was));
            let Some((from, to)) = was.map(|was| (key(was), key(&field.name))) else { continue };
            if field.kind.is_none() && sheet.fields.contains_key(&Sheet::secrecy_key(&from)) {
                self.set(id, Sheet::secrecy_key(&to), Some(Value::Bool(true)));
            }
            moves.push((from.clone(), to, self.kept(id, &from)));
        }
        for (from, _, _) in &moves {
            self.set(id, from.clone(), None);
            self.keep(id, from, Vec::new());
        }
        for (from, to, kept) in moves {
            let displaced = self.kept(id, &to).into_iter().chain(self.held(id, &to));
            self.keep(id, &to, displaced.chain(kept).collect());
            self.note(format!("`{to}` takes over the value of `{from}`"));
            self.set(id, to, sheet.fields.get(&from).cloned());
        }
    }

    fn retype(&mut self, id: SheetId, kind: &str) {
        for field in self.new.fields_of(kind) {
            let (Some(kind), Some(value)) = (&field.kind, self.held(id, &field.name)) else { continue };
            let name = &field.name;
            let is_set = !matches!(value, Value::Blank(_));
            if is_set && let Some(converted) = self.converted(&value, kind) {
                if converted != value {
                    self.note(format!("`{name}` is converted to its new type, with nothing lost"));
                    self.set(id, name.clone(), Some(converted));
                }
                continue;
            }
            let mut kept = self.kept(id, name);
            let back = kept.iter().enumerate().rev().find_map(|(at, old)| Some((at, self.converted(old, kind)?)));
            if let Some((at, _)) = back {
                kept.remove(at);
                self.note(format!("`{name}` gets back the value that was kept for it"));
            } else if is_set {
                self.note(format!("`{name}` does not fit its new type: it is not set, and the old value is kept"));
            } else {
                continue;
            }
            kept.extend(is_set.then_some(value));
            self.keep(id, name, kept);
            self.set(id, name.clone(), Some(back.map_or_else(|| not_set(name), |(_, value)| value)));
        }
    }

    /// The value as one of this type, if it could be turned back.
    fn converted(&self, value: &Value, kind: &TypeName) -> Option<Value> {
        // A sheet that is removed or switched off may come back, so it fits anywhere that sheets do.
        let is_away = |id| self.world.sheets.get(&id).is_none_or(|sheet| self.new.kind_named(&sheet.kind).is_none());
        if self.new.fits(value, kind, &self.world) {
            return Some(value.clone());
        }
        match (value, kind) {
            (Value::Sheet(id), TypeName::Sheet(_)) => is_away(*id).then(|| value.clone()),
            (Value::List(items), TypeName::List(kind)) => {
                items.iter().map(|item| self.converted(item, kind)).collect::<Option<_>>().map(Value::list)
            }
            (_, TypeName::List(kind)) => Some(Value::list(vec![self.converted(value, kind)?])),
            (Value::List(items), _) if items.len() == 1 => self.converted(&items[0], kind),
            (Value::Int(_) | Value::Big(_) | Value::Bool(_) | Value::Formula(_), TypeName::Text) => {
                Some(Value::text(value.to_string()))
            }
            (Value::Text(text), TypeName::Number | TypeName::YesNo | TypeName::Formula) => {
                let read = self.new.read_input(text, kind, &self.world).ok()?;
                (read.to_string() == text.as_str() && !matches!(read, Value::None | Value::Blank(_))).then_some(read)
            }
            _ => None,
        }
    }

    /// What befalls the sheets of a kind that hold a field which comes or goes, or all of them if the kind itself goes.
    fn shifts(&self, kind: &str) -> Vec<(Option<Text>, String)> {
        if self.new.kind_named(kind).is_none() {
            let fate = format!("The sheet `{kind}` is gone from the rules: it is kept, and back when the rules are");
            return Vec::from_iter(self.old.kind_named(kind).map(|_| (None, fate)));
        }
        let (old, new) = (self.old.fields_of(kind), self.new.fields_of(kind));
        let lacks = |fields, field: &Field| field.kind.is_some() && stored(fields, &field.name).is_none();
        let gone = old.iter().filter(|field| lacks(new, field));
        let gone = gone.map(|field| (field, "is no longer stored: its value is kept, and back when the field is"));
        let back = new.iter().filter(|field| field.was.is_empty() && lacks(old, field));
        let back = back.map(|field| (field, "is back, with the value that was kept for it"));
        gone.chain(back).map(|(field, fate)| (Some(field.name.clone()), format!("`{}` {fate}", field.name))).collect()
    }

    fn fill(&mut self, id: SheetId, kind: &str) {
        for field in self.new.fields_of(kind) {
            let name = &field.name;
            if field.kind.is_none() || self.held(id, name).is_some() {
                continue;
            }
            let Some(default) = &field.value else {
                if stored(self.old.fields_of(kind), name).is_none() {
                    self.note(format!("`{name}` is new, and not set"));
                }
                continue;
            };
            let bindings = &[("self".into(), Value::Sheet(id))];
            let goal = Goal::Code { expr: default, home: field.book, bindings, rolled: false };
            let mut rng = Rng::from_seed(0);
            let run =
                self.new.compile(goal, &self.world).map(|program| program.roll(self.rng.as_mut().unwrap_or(&mut rng)));
            let (outcome, dice) = run.map(|run| (Some(run.outcome), run.dice)).unwrap_or_default();
            self.carried
                .dice
                .extend(dice.into_iter().map(|die| DieRoll { secret: die.secret || field.is_secret, ..die }));
            if let Some(Outcome::Done(value)) = outcome {
                self.note(format!("`{name}` is new, and takes its default"));
                self.set(id, name.clone(), Some(value));
            } else {
                self.note(format!("`{name}` is new, and not set, as its default cannot be worked out"));
            }
        }
    }
}

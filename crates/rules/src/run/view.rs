//! Sheets as they are shown: every field, with the derived ones worked out.

use std::sync::Arc;

use super::roller::Roller;
use super::{Line, Script};
use crate::book::{Field, Rulebook};
use crate::code::{Code, Slot};
use crate::compile::{Request, Start};
use crate::diagnostic::Diagnostic;
use crate::machine::{Base, Machine, Reading, Sheets};
use crate::simulate::Simulator;
use crate::value::{SheetId, Value};
use crate::world::World;

/// A field as a sheet shows it.
#[derive(Clone, Debug)]
pub struct FieldView {
    pub field: Arc<Field>,
    /// A blank is "not set", as is a derived field that needs one.
    pub value: Result<Value, Diagnostic>,
    /// Declared secret, or derived from something that is.
    pub is_secret: bool,
}

impl Rulebook {
    fn fields_code(&self, world: &World) -> Option<Arc<Code>> {
        let request = Request { book: self, world, start: Start::Fields, bindings: &[] };
        self.cache.compile(request).ok().map(|(code, _)| code)
    }

    /// Only the fields that are wanted.
    pub fn views(&self, world: &World, sheet: SheetId, is_wanted: impl Fn(&Field) -> bool) -> Vec<FieldView> {
        let Some(code) = self.fields_code(world) else { return Vec::new() };
        // A page must not wait long on a field that never finishes.
        let mut machine = Machine::new(Sheets::new(&code, Base::new(world)), true);
        let Some(kind) = machine.sheets.kind_of(sheet) else { return Vec::new() };
        machine.viewed = Some(Default::default());
        let mut simulator = Simulator::without_dice();
        let view = |slot: &Slot| {
            machine.sheets.base.touched_secret.set(false);
            let value =
                simulator.field(&mut machine, sheet, slot).map_err(|fault| fault.into_diagnostic(slot.field.span));
            FieldView { field: slot.field.clone(), value, is_secret: machine.sheets.base.touched_secret.get() }
        };
        code.layout.kind(kind).slots.iter().filter(|slot| is_wanted(&slot.field)).map(view).collect()
    }

    /// Every field of a sheet, derived ones computed. Empty if there is no such sheet, or its kind is off.
    pub fn view(&self, world: &World, sheet: SheetId) -> Vec<FieldView> {
        self.views(world, sheet, |_| true)
    }

    pub fn view_field(&self, world: &World, sheet: SheetId, name: &str) -> Option<FieldView> {
        self.views(world, sheet, |field| field.name == name).pop()
    }

    /// How the rules arrive at a derived field.
    pub fn explain_field(&self, world: &World, sheet: SheetId, name: &str) -> Vec<Line> {
        let Some(code) = self.fields_code(world) else { return Vec::new() };
        let sheets = Sheets::new(&code, Base::new(world));
        let Ok(Reading::Computed(function)) = sheets.read(sheet, code.layout.ids.get(name).copied(), &name.into())
        else {
            return Vec::new();
        };
        let roller = Roller::new(Script { unattended: true, for_player: true, ..Script::default() });
        self.lines(&roller.run_code(&code, world, function, &[Value::Sheet(sheet)]), world, "")
    }

    /// A value as `--json` gives it: a sheet is an object with `id`, `kind` and a key for each field, and the sheets that it refers to go by name.
    pub fn to_json(&self, value: &Value, world: &World) -> serde_json::Value {
        value.to_json(&|id| {
            let mut object = serde_json::Map::new();
            object.insert("id".to_owned(), id.0.into());
            object.insert("kind".to_owned(), world.sheets.get(&id).map(|sheet| sheet.kind.as_str()).into());
            for view in self.view(world, id) {
                let value = view.value.unwrap_or_default().to_json(&|other| world.name_of(other).into());
                object.insert(view.field.name.to_string(), value);
            }
            object.into()
        })
    }
}

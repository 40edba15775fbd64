//! Calls and changes in words.

use houserule_rules::names::{as_words, counted};
use houserule_rules::{Change, Rulebook, Sheet, SheetId, Text, Value, World};

use crate::screen::sheet_of;

pub(crate) type NameOf<'a> = &'a dyn Fn(SheetId) -> String;

/// `Attack: Brom, Orc, modifier 2`.
pub(crate) fn call(name: &str, arguments: &[(Text, Value)], name_of: NameOf<'_>) -> String {
    let given = arguments.iter().filter(|(_, value)| *value != Value::None).map(|(name, value)| match value {
        Value::Sheet(_) | Value::Text(_) => value.show(name_of),
        _ => format!("{} {}", name.replace('_', " "), value.show(name_of)),
    });
    let given: Vec<String> = given.collect();
    if given.is_empty() { as_words(name) } else { format!("{}: {}", as_words(name), given.join(", ")) }
}

/// One line for each change that a person would care about. `world` is the one after them.
pub(crate) fn effects(changes: &[Change], book: &Rulebook, world: &World, name_of: NameOf<'_>) -> Vec<String> {
    let is_bookkeeping = |id: &SheetId, name: &str| {
        let fields = world.sheets.get(id).map_or(&[][..], |sheet| book.fields_of(&sheet.kind));
        !fields.iter().any(|field| field.name == name && !field.is_helper)
    };
    let shown = |value: &Option<Value>| match value {
        None | Some(Value::Blank(_)) => "not set".to_owned(),
        Some(Value::Text(text)) if text.is_empty() => "\"\"".to_owned(),
        Some(Value::List(items)) if items.is_empty() => "none".to_owned(),
        Some(value) => value.show(name_of),
    };
    let names = |alike: &[Change]| alike.iter().filter_map(sheet_of).map(name_of).collect::<Vec<_>>().join(", ");
    let line = |alike: &[Change]| match &alike[0] {
        Change::Made { sheet, .. } => Some(format!("New {}: {}", sheet.kind.replace('_', " "), names(alike))),
        Change::Removed { .. } => Some(format!("Gone: {}", names(alike))),
        Change::Set { id, field, from, to } => {
            let whose = if *id == SheetId::WORLD { "World".to_owned() } else { name_of(*id) };
            match (Sheet::overridden_field(field), to) {
                (Some(field), Some(_)) => {
                    Some(format!("{whose}: {} overridden as {}", field.replace('_', " "), shown(to)))
                }
                (Some(field), None) => Some(format!("{whose}: {} follows the rules again", field.replace('_', " "))),
                _ if is_bookkeeping(id, field) => None,
                _ => Some(format!("{whose}: {} {} → {}", field.replace('_', " "), shown(from), shown(to))),
            }
        }
        Change::Clock { from, to } => {
            Some(format!("Clock: {}{}", if to < from { "-" } else { "+" }, duration(to.abs_diff(*from))))
        }
        Change::Scheduled(_) | Change::Unscheduled(_) => None,
    };
    let share_a_line = |a: &Change, b: &Change| match (a, b) {
        (Change::Made { sheet: a, .. }, Change::Made { sheet: b, .. }) => a.kind == b.kind,
        _ => matches!((a, b), (Change::Removed { .. }, Change::Removed { .. })),
    };
    changes.chunk_by(share_a_line).filter_map(line).collect()
}

/// `1 day 2 hours`.
pub fn duration(mut seconds: u64) -> String {
    let mut parts = Vec::new();
    for (unit, length) in [("day", 86_400), ("hour", 3_600), ("minute", 60), ("second", 1)] {
        if seconds >= length {
            parts.push(counted(seconds / length, unit));
        }
        seconds %= length;
    }
    if parts.is_empty() { "no time".to_owned() } else { parts.join(" ") }
}

//! A campaign's characters, for notes and for scripts.

use houserule_rules::markdown::escape;
use houserule_rules::names::as_words;
use houserule_rules::{FieldView, Rulebook, SheetId, Value, World};

use super::portable::aligned;

/// The fields that an export shows. One that is secret shows only if asked for.
fn fields(book: &Rulebook, world: &World, sheet: SheetId, with_secrets: bool) -> Vec<FieldView> {
    book.view(world, sheet).into_iter().filter(|view| with_secrets || !view.is_secret).collect()
}

/// What a sheet carries or is under: the sheets that it lists, by the field's name.
fn held(fields: &[FieldView]) -> Vec<(&str, Vec<SheetId>)> {
    let sheets =
        |view: &FieldView| Some(view.value.as_ref().ok()?.as_list()?.iter().filter_map(Value::as_sheet).collect());
    let lists = fields.iter().filter(|view| ["items", "effects"].contains(&view.field.name.as_str()));
    lists.filter_map(|view| Some((view.field.name.as_str(), sheets(view)?))).collect()
}

/// Bags inside bags are followed this far, which also ends a bag that holds itself.
const DEEPEST: usize = 6;

pub fn characters_as_json(book: &Rulebook, world: &World, sheets: &[SheetId], with_secrets: bool) -> String {
    let characters: serde_json::Value =
        sheets.iter().map(|&sheet| as_json(book, world, sheet, with_secrets, 0)).collect();
    format!("{characters:#}\n")
}

fn as_json(book: &Rulebook, world: &World, sheet: SheetId, with_secrets: bool, depth: usize) -> serde_json::Value {
    let fields = fields(book, world, sheet, with_secrets);
    let mut json = book.to_json(&Value::Sheet(sheet), world);
    if let Some(object) = json.as_object_mut() {
        let is_shown = |name: &str| fields.iter().any(|view| view.field.name == name && !view.field.is_helper);
        object.retain(|name, _| name == "id" || name == "kind" || is_shown(name));
        for (name, inside) in held(&fields).into_iter().filter(|_| depth < DEEPEST) {
            object.insert(
                name.to_owned(),
                inside.into_iter().map(|each| as_json(book, world, each, with_secrets, depth + 1)).collect(),
            );
        }
    }
    json
}

pub fn characters_as_markdown(book: &Rulebook, world: &World, sheets: &[SheetId], with_secrets: bool) -> String {
    let character = |&sheet: &SheetId| {
        let fields = fields(book, world, sheet, with_secrets);
        let line = |view: &FieldView| {
            let shown = match &view.value {
                Ok(Value::Blank(_)) | Err(_) => "not set".to_owned(),
                Ok(Value::None) => "–".to_owned(),
                Ok(Value::List(list)) if list.is_empty() => "–".to_owned(),
                Ok(value) => value.show(&|id| world.name_of(id)),
            };
            vec![as_words(&view.field.name), escape(&shown)]
        };
        let lines = fields.iter().filter(|view| !view.field.is_helper && view.field.name != "name").map(line);
        let header = vec!["Field".to_owned(), "Value".to_owned()];
        let mut text = format!(
            "## {}\n\n{}",
            escape(&world.name_of(sheet)),
            aligned(std::iter::once(header).chain(lines).collect())
        );
        for (name, inside) in held(&fields).into_iter().filter(|(_, inside)| !inside.is_empty()) {
            text += &format!("\n**{}**\n\n{}", as_words(name), bullets(book, world, &inside, with_secrets, 0));
        }
        text
    };
    sheets.iter().map(character).collect::<Vec<_>>().join("\n")
}

fn bullets(book: &Rulebook, world: &World, sheets: &[SheetId], with_secrets: bool, depth: usize) -> String {
    let bullet = |&sheet: &SheetId| {
        let fields = fields(book, world, sheet, with_secrets);
        let count = fields
            .iter()
            .find(|view| view.field.name == "quantity")
            .and_then(|view| view.value.as_ref().ok()?.as_int());
        let count = count.filter(|&count| count != 1).map(|count| format!(" × {count}")).unwrap_or_default();
        let inside = held(&fields)
            .into_iter()
            .filter(|_| depth < DEEPEST)
            .map(|(_, inside)| bullets(book, world, &inside, with_secrets, depth + 1));
        format!("{}- {}{count}\n{}", "  ".repeat(depth), escape(&world.name_of(sheet)), inside.collect::<String>())
    };
    sheets.iter().map(bullet).collect()
}

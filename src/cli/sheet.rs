//! A sheet as a person reads it: its fields under the sections that declare them, then what it carries.

use houserule::rules::book::SectionId;
use houserule::rules::{FieldView, Rulebook, SheetId, Value, World};
use houserule_pages::words::label;
use unicode_width::UnicodeWidthStr;

use super::failure::Done;
use super::output::{BOLD, DIM, Output, PLAIN};
use super::show::in_a_line;

const WIDTH: usize = 100;
const GAP: &str = "   ";

/// Leaves out bookkeeping and empty fields. With `for_players` it leaves out secrets too.
pub fn print(out: &mut Output, book: &Rulebook, world: &World, id: SheetId, for_players: bool) -> Done {
    let mut views = book.view(world, id);
    views.retain(|view| !(for_players && view.is_secret));
    let kind = world.sheets.get(&id).map(|sheet| sheet.kind.replace('_', " ")).unwrap_or_default();
    if id == SheetId::WORLD {
        out.styled(BOLD, "The world")?;
    } else {
        let (name, calling) = (world.name_of(id), calling(book, world, id).unwrap_or(kind));
        out.piece(BOLD, &name)?;
        out.line(if name.eq_ignore_ascii_case(&calling) { String::new() } else { format!(", {calling}") })?;
    }

    let mut sections: Vec<(SectionId, Vec<(String, String)>)> = Vec::new();
    for view in views.iter().filter(|view| !view.field.is_helper && view.field.name != "name") {
        let Some(text) = words(view, world) else { continue };
        let is_overridden = world.sheets[&id].fields.contains_key(format!("{}!", view.field.name).as_str());
        let marks = [(view.is_secret, " (secret)"), (is_overridden, " (overridden)")];
        let marks: String = marks.iter().filter(|(holds, _)| *holds).map(|(_, mark)| *mark).collect();
        let field = (label(&view.field.name), text + &marks);
        match sections.iter_mut().find(|(section, _)| *section == view.field.section) {
            Some((_, fields)) => fields.push(field),
            None => sections.push((view.field.section, vec![field])),
        }
    }
    // Sections of a field or two would each take a line, so they are gathered at the end.
    let (long, short): (Vec<_>, Vec<_>) =
        sections.into_iter().map(|(_, fields)| fields).partition(|fields| fields.len() > 2);
    long.iter()
        .chain(&[short.concat()])
        .filter(|fields| !fields.is_empty())
        .try_for_each(|fields| flow(out, fields))?;

    let listed =
        |name: &str| views.iter().find(|view| view.field.name == name).and_then(|view| view.value.as_ref().ok());
    let conditions = listed("conditions").filter(|list| !list.parts().is_empty());
    let items = listed("items").filter(|list| !list.parts().is_empty());
    conditions.iter().try_for_each(|list| flow(out, &[("Conditions".into(), in_a_line(list, world))]))?;
    items.iter().try_for_each(|list| flow(out, &[("Carries".into(), belongings(book, world, list, 0))]))
}

/// `level 3 fighter`.
pub fn calling(book: &Rulebook, world: &World, id: SheetId) -> Option<String> {
    let [level, class] = ["level", "class"].map(|name| public(book, world, id, name));
    Some(format!("level {} {}", level?, class?))
}

/// A field's value, if it is set and no secret.
pub fn public(book: &Rulebook, world: &World, id: SheetId, name: &str) -> Option<Value> {
    let value = book.view_field(world, id, name).filter(|view| !view.is_secret)?.value.ok()?;
    (!matches!(value, Value::None | Value::Blank(_))).then_some(value)
}

fn words(view: &FieldView, world: &World) -> Option<String> {
    let text = match &view.value {
        Ok(Value::Blank(_)) => "not set".into(),
        Ok(Value::None) => return None,
        Ok(value @ (Value::List(_) | Value::Record(_))) if value.parts().is_empty() => return None,
        Ok(value) => in_a_line(value, world),
        Err(fault) => format!("({})", fault.message),
    };
    Some(text).filter(|text| !text.is_empty())
}

/// `sword (equipped), sack [3 torch]`. An edit can put a sack inside itself, hence `depth`.
fn belongings(book: &Rulebook, world: &World, items: &Value, depth: usize) -> String {
    let described = |id: SheetId| {
        let field = |name| public(book, world, id, name);
        let mut text = world.name_of(id);
        if let Some(quantity) = field("quantity").filter(|quantity| *quantity != Value::Int(1)) {
            text += &format!(" ×{quantity}");
        }
        let states: Vec<&str> =
            ["equipped", "lit", "ruined"].into_iter().filter(|state| field(state) == Some(Value::Bool(true))).collect();
        if !states.is_empty() {
            text += &format!(" ({})", states.join(", "));
        }
        if let Some(inside) = field("items").filter(|inside| !inside.parts().is_empty() && depth < 4) {
            text += &format!(" [{}]", belongings(book, world, &inside, depth + 1));
        }
        text
    };
    items.parts().iter().filter_map(Value::as_sheet).map(described).collect::<Vec<_>>().join(", ")
}

/// Fields side by side, on as many lines as they need.
fn flow(out: &mut Output, fields: &[(String, String)]) -> Done {
    let mut used = 0;
    for (label, text) in fields {
        if used > 0 && used + GAP.len() + label.width() + 2 + text.width() > WIDTH {
            out.line("")?;
            used = 0;
        }
        let lead = format!("{}{label}:", if used == 0 { "  " } else { GAP });
        out.piece(DIM, &lead)?;
        used += lead.width();
        for word in text.split_whitespace() {
            if used + 1 + word.width() > WIDTH {
                out.piece(PLAIN, "\n   ")?;
                used = 3;
            }
            out.piece(PLAIN, &format!(" {word}"))?;
            used += 1 + word.width();
        }
    }
    out.line("")
}

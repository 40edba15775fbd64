//! A sheet as a person reads it: its fields under the sections that declare them, then what it carries.

use houserule::rules::book::SectionId;
use houserule::rules::{FieldView, Rulebook, SheetId, Value, World};
use houserule_pages::words::{fraction, label};

use super::failure::Done;
use super::output::{BOLD, Output};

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
        let is_overridden = world.is_overridden(id, &view.field.name);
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
    long.iter().chain(&[short.concat()]).filter(|fields| !fields.is_empty()).try_for_each(|fields| out.flow(fields))?;

    let listed =
        |name: &str| views.iter().find(|view| view.field.name == name).and_then(|view| view.value.as_ref().ok());
    let conditions = listed("conditions").filter(|list| !list.parts().is_empty());
    let items = listed("items").filter(|list| !list.parts().is_empty());
    conditions.iter().try_for_each(|list| out.flow(&[("Conditions".into(), world.show(list))]))?;
    items.iter().try_for_each(|list| out.flow(&[("Carries".into(), belongings(book, world, list, 0))]))
}

/// `level 3 fighter`.
pub fn calling(book: &Rulebook, world: &World, id: SheetId) -> Option<String> {
    let [level, class] = public(book, world, id, ["level", "class"]);
    Some(format!("level {} {}", level?, class?))
}

/// Each field's value, if it is set and no secret.
pub fn public<const N: usize>(book: &Rulebook, world: &World, id: SheetId, names: [&str; N]) -> [Option<Value>; N] {
    let views = book.views(world, id, |field| names.contains(&field.name.as_str()));
    names.map(|name| {
        let value = views.iter().find(|view| view.field.name == name && !view.is_secret)?.value.clone().ok()?;
        (!matches!(value, Value::None | Value::Blank(_))).then_some(value)
    })
}

fn words(view: &FieldView, world: &World) -> Option<String> {
    let text = match &view.value {
        Ok(Value::Blank(_)) => "not set".into(),
        Ok(Value::None) => return None,
        Ok(value @ (Value::List(_) | Value::Record(_))) if value.parts().is_empty() => return None,
        Ok(Value::Big(number)) => fraction(number),
        Ok(value) => world.show(value),
        Err(fault) => format!("({})", fault.message),
    };
    Some(text).filter(|text| !text.is_empty())
}

/// `sword (equipped), sack [3 torch]`. An edit can put a sack inside itself, hence `depth`.
fn belongings(book: &Rulebook, world: &World, items: &Value, depth: usize) -> String {
    let described = |id: SheetId| {
        let [quantity, items, equipped, lit, ruined] =
            public(book, world, id, ["quantity", "items", "equipped", "lit", "ruined"]);
        let mut text = world.name_of(id);
        if let Some(quantity) = quantity.filter(|quantity| *quantity != Value::Int(1)) {
            text += &format!(" ×{quantity}");
        }
        let states = [("equipped", equipped), ("lit", lit), ("ruined", ruined)];
        let states: Vec<&str> =
            states.into_iter().filter(|(_, holds)| *holds == Some(true.into())).map(|(state, _)| state).collect();
        if !states.is_empty() {
            text += &format!(" ({})", states.join(", "));
        }
        if let Some(inside) = items.filter(|inside| !inside.parts().is_empty() && depth < 4) {
            text += &format!(" [{}]", belongings(book, world, &inside, depth + 1));
        }
        text
    };
    items.parts().iter().filter_map(Value::as_sheet).map(described).collect::<Vec<_>>().join(", ")
}

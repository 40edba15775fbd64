//! A sheet's fields: how the rules arrive at one, rolling it, and changing it by hand.

use houserule_campaign::Task;
use houserule_pages::words::label;
use houserule_rules::syntax::TypeName;
use houserule_rules::{FieldView, SheetId, Value};
use maud::{Markup, html};

use super::play;
use crate::http::{Refusal, Reply, Visit, fragment};
use crate::parts::inputs::{self, ANY, Input, key};
use crate::parts::widgets::{Button, hidden, prose, sheet_path};
use crate::parts::{chapters, entries, forms, values};

/// Each control of an edit has a hidden twin that holds what it showed, so that only what the referee changed is written.
const NEW: &str = "new.";
const SHOWN: &str = "shown.";

pub(super) fn about(visit: &Visit) -> Reply {
    let (scene, sheet) = (&visit.scene, visit.sheet()?);
    let fields = scene.view(sheet);
    let view = fields.iter().find(|view| visit.fields.get("field") == Some(&view.field.name));
    let view = view.ok_or_else(|| Refusal::missing("The sheet has no such field."))?;
    let (name, path) = (view.field.name.as_str(), sheet_path(sheet));
    let explanation = scene.book.explain_field(&scene.world, sheet, name);
    fragment(html! {
        h2 { (label(name)) ": " (scene.name(sheet)) @if view.is_secret { " " span.chip.secret { "secret" } } }
        @match &view.value {
            Ok(value) => div.verdict { (values::block(scene, value)) },
            Err(fault) if visit.is_referee() => p.fault { (prose(&fault.to_string())) },
            Err(_) => p.fault { "The rules cannot work this out. The referee can see why." },
        }
        @if !view.field.description.is_empty() { p.faint { (prose(&view.field.description)) } }
        @if !explanation.is_empty() { div.card { (entries::trace(&explanation, visit.is_referee())) } }
        @if chapters::can_be_rolled(view) && visit.may_act_for(sheet) {
            form.stack method="post" action={ (path) "/roll" } {
                (hidden("field", name))
                (forms::roll_options(visit, false))
                div.row { button.primary { "Roll" } }
            }
        }
        @if visit.is_referee() {
            form.row.ends method="post" action={ (path) "/edit" } {
                div.grow { (control(visit, sheet, view)) }
                button { "Set" }
            }
        }
    })
}

pub(super) fn roll(visit: &Visit) -> Reply {
    play::run(visit, Task::Field { sheet: visit.sheet()?, field: visit.fields.get("field").unwrap_or_default().into() })
}

/// A value as the referee would type it.
fn as_typed(value: &Value) -> String {
    let each = |parts: &mut dyn Iterator<Item = String>| parts.collect::<Vec<_>>().join(", ");
    match value {
        Value::List(items) if items.iter().all(|item| item.parts().is_empty() && !key(item).contains(',')) => {
            each(&mut items.iter().map(key))
        }
        Value::List(_) | Value::Record(_) => as_code(value),
        _ => key(value),
    }
}

fn as_code(value: &Value) -> String {
    let quoted = |text: &str| {
        format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('{', "\\{").replace('\n', "\\n"))
    };
    match value {
        Value::Text(text) => quoted(text),
        Value::List(items) => format!("[{}]", items.iter().map(as_code).collect::<Vec<_>>().join(", ")),
        Value::Record(record) => {
            let fields = record.fields().map(|(name, value)| format!("{}: {}", quoted(name), as_code(value)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
        Value::None => "none".to_owned(),
        _ => key(value),
    }
}

fn control(visit: &Visit, sheet: SheetId, view: &FieldView) -> Markup {
    let (scene, field) = (&visit.scene, &view.field);
    let value = view.value.clone().unwrap_or_default();
    let (kind, caption, shown, if_empty) = match &field.kind {
        Some(_) if matches!(value, Value::Blank(_)) => (&field.kind, label(&field.name), String::new(), "not set"),
        Some(_) => (&field.kind, label(&field.name), as_typed(&value), ""),
        None => {
            let shown =
                if scene.state.world.is_overridden(sheet, &field.name) { as_typed(&value) } else { String::new() };
            (&None, "Overrule it".to_owned(), shown, "as the rules say")
        }
    };
    // A list is typed out, since its order and its repeats matter.
    let kind = kind.as_ref().filter(|kind| !matches!(kind, TypeName::List(_))).unwrap_or(&ANY);
    let listed = field.choices.as_ref().filter(|_| *kind != TypeName::Any);
    let listed =
        listed.and_then(|(choices, home)| scene.evaluate(choices, *home, &[("self".into(), Value::Sheet(sheet))]));
    let mut choices = inputs::choices(scene, kind, listed);
    if let Some(choices) = choices.as_mut().filter(|choices| !shown.is_empty() && !choices.contains(&value)) {
        choices.push(value);
    }
    let typed = Some(shown.clone()).into_iter().filter(|shown| !shown.is_empty()).collect();
    let name = format!("{NEW}{}", field.name);
    html! {
        (hidden(&format!("{SHOWN}{}", field.name), shown))
        (Input { name, label: caption, kind, choices, typed, if_empty: Some(if_empty.to_owned()) }.render(scene))
    }
}

pub(super) fn edit_form(visit: &Visit) -> Reply {
    let (scene, sheet) = (&visit.scene, visit.sheet()?);
    let (view, name, path) = (scene.view(sheet), scene.name(sheet), sheet_path(sheet));
    fragment(html! {
        h2 { "Edit " (name) }
        form.stack method="post" action={ (path) "/edit" } {
            div.fields {
                @for view in view.iter().filter(|view| view.field.kind.is_some() && !view.field.is_helper) { (control(visit, sheet, view)) }
            }
            div.row.submit { button.primary { "Save" } small { "To overrule a number that the rules work out, click it on the sheet." } }
        }
        @if sheet != SheetId::WORLD {
            div.row { (Button::post(format!("{path}/remove"), "Remove this sheet").quiet().confirm(format!("Remove {name}? Undo brings the sheet back."))) }
        }
    })
}

pub(super) fn edit(visit: &Visit) -> Reply {
    let tidy = |text: &str| text.replace("\r\n", "\n");
    let shown = visit.fields.iter().filter_map(|(name, shown)| Some((name.strip_prefix(SHOWN)?, tidy(shown))));
    let changed = shown.filter_map(|(field, shown)| {
        let typed = tidy(visit.fields.raw(&format!("{NEW}{field}"))?);
        (typed != shown).then(|| (field.to_owned(), typed))
    });
    entries::told(visit, &visit.campaign().edit(&visit.by(), visit.sheet()?, &changed.collect::<Vec<_>>())?)
}

pub(super) fn remove(visit: &Visit) -> Reply {
    let sheet = SheetId(visit.number("sheet")?);
    let entry = visit.campaign().remove(&visit.by(), sheet)?;
    if visit.scene.is_a(sheet, "item") { entries::told(visit, &entry) } else { visit.go_to("/sheets") }
}

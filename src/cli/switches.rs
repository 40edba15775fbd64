//! `houserule list --switches`

use houserule::rules::book::{SectionId, Switch, SwitchKind};
use houserule::rules::names::listed;
use houserule::rules::{Rulebook, Value};
use serde_json::json;

use super::failure::Done;
use super::list::{Filter, chapter};
use super::output::{BOLD, DIM, Output, PLAIN, shortened};

/// What the author offers comes first: options, tags and the sections that are off. Any other heading is only named.
pub fn print(book: &Rulebook, filter: &Filter, json: bool, out: &mut Output) -> Done {
    let mut switches = book.switches();
    switches.retain(|switch| filter.takes(book, home(book, switch).map(|id| book.section(id).book), &switch.name));
    if json {
        let plain = |value: &Value| value.to_json(&|_| serde_json::Value::Null);
        return switches.iter().try_for_each(|switch| {
            let choices: Vec<_> = switch.choices.iter().map(plain).collect();
            let Switch { name, title, value, .. } = switch;
            out.json(
                &json!({"name": name, "kind": noun(switch), "title": title, "value": plain(value), "choices": choices}),
            )
        });
    }
    let (sections, offered): (Vec<_>, Vec<_>) = switches
        .iter()
        .partition(|switch| matches!(switch.kind, SwitchKind::Section { .. }) && switch.value == Value::Bool(true));
    let row = |switch: &&Switch| {
        vec![noun(switch).into(), switch.name.clone(), Switch::spelt(&switch.value), note(book, switch)]
    };
    out.columns(
        &[(DIM, false), (PLAIN, false), (BOLD, false), (DIM, false)],
        &offered.iter().map(row).collect::<Vec<_>>(),
    )?;
    if !sections.is_empty() {
        out.styled(BOLD, format!("{}Sections that are on", if offered.is_empty() { "" } else { "\n" }))?;
    }
    let chapter_of = |switch: &Switch| home(book, switch).map(|id| chapter(book, id));
    sections.chunk_by(|a, b| chapter_of(a) == chapter_of(b)).try_for_each(|group| {
        let title = chapter_of(group[0]).map(|id| book.written(id).title.to_string()).unwrap_or_default();
        out.flow(&[(title, group.iter().map(|switch| switch.name.as_str()).collect::<Vec<_>>().join(", "))])
    })
}

fn home(book: &Rulebook, switch: &Switch) -> Option<SectionId> {
    match switch.kind {
        SwitchKind::Section { id, .. } => Some(id),
        SwitchKind::Option(id) => Some(book.def(id).section),
        SwitchKind::Tag => None,
    }
}

fn noun(switch: &Switch) -> &'static str {
    match switch.kind {
        SwitchKind::Section { .. } => "section",
        SwitchKind::Option(_) => "option",
        SwitchKind::Tag => "tag",
    }
}

fn note(book: &Rulebook, switch: &Switch) -> String {
    match switch.kind {
        _ if !matches!(switch.value, Value::Bool(_)) && !switch.choices.is_empty() => {
            listed(switch.choices.iter().map(Switch::spelt), "or")
        }
        SwitchKind::Option(id) => shortened(&book.def(id).description, 70),
        _ => String::new(),
    }
}

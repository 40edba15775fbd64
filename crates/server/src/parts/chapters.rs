//! A sheet's fields and actions, grouped under the sections that declare them.

use std::collections::BTreeMap;

use houserule_pages::words::label;
use houserule_rules::book::SectionId;
use houserule_rules::{FieldView, SheetId, Value};
use maud::{Markup, html};

use super::forms::button_for;
use super::values;
use super::widgets::{Button, hidden, sheet_path};
use crate::actions::Action;
use crate::http::{Visit, link};

#[derive(Default)]
pub(crate) struct Chapter<'a> {
    pub fields: Vec<&'a FieldView>,
    pub buttons: Vec<Button>,
}

/// Whether a field has something to show. The form that edits a sheet has the rest.
pub(crate) fn is_worth_showing(view: &FieldView) -> bool {
    !view.field.is_helper && !view.value.as_ref().is_ok_and(values::is_nothing)
}

/// The actions that can be run on a sheet, each with its button. The world's are those that need no sheet.
pub(crate) fn actions_on(visit: &Visit, sheet: SheetId) -> Vec<(&Action, Button)> {
    let may_act = visit.may_act_for(sheet);
    let button = |action: &Action| match action.subject() {
        None if sheet == SheetId::WORLD => Some(button_for(action, &[])),
        Some((first, kind)) if may_act && visit.scene.is_a(sheet, kind) => {
            Some(button_for(action, &[(&first.name.text, Value::Sheet(sheet))]))
        }
        _ => None,
    };
    visit.scene.actions().iter().filter_map(|action| Some((action, button(action)?))).collect()
}

pub(crate) fn group<'a>(
    fields: impl IntoIterator<Item = &'a FieldView>,
    actions: impl IntoIterator<Item = (&'a Action, Button)>,
) -> BTreeMap<SectionId, Chapter<'a>> {
    let mut chapters: BTreeMap<SectionId, Chapter<'a>> = BTreeMap::new();
    fields.into_iter().for_each(|view| chapters.entry(view.field.section).or_default().fields.push(view));
    actions.into_iter().for_each(|(action, button)| chapters.entry(action.section).or_default().buttons.push(button));
    chapters
}

/// Side by side in columns, each under its section's title.
pub(crate) fn render<'a>(
    visit: &Visit,
    sheet: SheetId,
    chapters: impl IntoIterator<Item = (SectionId, Chapter<'a>)>,
) -> Markup {
    html! {
        div.chapters {
            @for (section, chapter) in chapters {
                section.chapter id={ "section-" (section.0) } {
                    h3 { (visit.scene.section_title(section)) }
                    @if !chapter.fields.is_empty() { (tiles(visit, sheet, chapter.fields)) }
                    @if !chapter.buttons.is_empty() { div.row.deeds { @for button in chapter.buttons { (button) } } }
                }
            }
        }
    }
}

pub(crate) fn tiles<'a>(visit: &Visit, sheet: SheetId, fields: impl IntoIterator<Item = &'a FieldView>) -> Markup {
    let may_act = visit.may_act_for(sheet);
    html! { div.tiles { @for view in fields { (tile(visit, sheet, view, may_act)) } } }
}

pub(crate) fn can_be_rolled(view: &FieldView) -> bool {
    view.field.rolls.is_some() || matches!(view.value, Ok(Value::Formula(_)))
}

/// A click on the number rolls it, if it can be rolled. Any other click tells how the rules arrived at it.
fn tile(visit: &Visit, sheet: SheetId, view: &FieldView, may_act: bool) -> Markup {
    let (name, label) = (&view.field.name, label(&view.field.name));
    let shown = view.value.as_ref().map_or_else(|_| "error".to_owned(), |value| values::inline(&visit.scene, value));
    let length = shown.chars().count();
    let size = match length {
        _ if shown == "not set" => "words unset",
        0..=7 if !shown.starts_with(char::is_alphabetic) => "",
        0..=12 => "words",
        13..=44 => "words long",
        _ => "words whole",
    };
    let about = link(&format!("{}/field", sheet_path(sheet)), &[("field", name)]);
    let is_overridden = visit.scene.state.world.is_overridden(sheet, name);
    let caption = html! { (label) @if view.is_secret { span.unseen { " (secret)" } } @if is_overridden { " ✎" } };
    let hint = Some(&view.field.description).filter(|hint| !hint.is_empty());
    html! {
        @if may_act && can_be_rolled(view) {
            form.tile.(size).secret[view.is_secret] method="post" action={ (sheet_path(sheet)) "/roll" } data-field=(name) {
                a.label href=(about) data-dialog aria-haspopup="dialog" title=[hint] { (caption) }
                (hidden("field", name.as_str()))
                button.value aria-label={ "Roll " (label) ", " (shown) } { (shown) }
            }
        } @else {
            a.tile.(size).secret[view.is_secret] href=(about) data-dialog aria-haspopup="dialog" title=[hint] data-field=(name) {
                span.label { (caption) } " " span.value { (shown) }
            }
        }
    }
}

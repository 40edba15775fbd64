//! Small pieces of markup.

use houserule_rules::SheetId;
use maud::{Markup, Render, html};

use crate::scene::Scene;

/// A button that sends a write at one click, or with [`Button::dialog`] opens a form.
pub(crate) struct Button {
    label: Markup,
    path: String,
    fields: Vec<(String, String)>,
    class: &'static str,
    /// For screen readers, where the label makes sense only beside its neighbours.
    name: Option<String>,
    hint: Option<String>,
    confirm: Option<String>,
    opens_dialog: bool,
}

impl Button {
    pub fn post(path: impl Into<String>, label: impl Render) -> Button {
        Button {
            label: label.render(),
            path: path.into(),
            fields: Vec::new(),
            class: "",
            name: None,
            hint: None,
            confirm: None,
            opens_dialog: false,
        }
    }

    pub fn dialog(path: impl Into<String>, label: impl Render) -> Button {
        Button { opens_dialog: true, ..Button::post(path, label) }
    }

    pub fn with(mut self, name: impl Into<String>, value: impl ToString) -> Button {
        self.fields.push((name.into(), value.to_string()));
        self
    }

    pub fn label(self, label: impl Render) -> Button {
        Button { label: label.render(), ..self }
    }

    /// Sends it as it is, with the defaults for whatever a form would have asked.
    pub fn at_once(self) -> Button {
        Button { opens_dialog: false, ..self }
    }

    pub fn class(self, class: &'static str) -> Button {
        Button { class, ..self }
    }

    pub fn primary(self) -> Button {
        self.class("primary")
    }

    pub fn quiet(self) -> Button {
        self.class("quiet")
    }

    pub fn named(self, name: String) -> Button {
        Button { name: Some(name), ..self }
    }

    pub fn hint(self, hint: impl Into<String>) -> Button {
        Button { hint: Some(hint.into()).filter(|hint| !hint.is_empty()), ..self }
    }

    pub fn confirm(self, question: impl Into<String>) -> Button {
        Button { confirm: Some(question.into()), ..self }
    }
}

impl Render for Button {
    fn render(&self) -> Markup {
        let Button { label, path, fields, class, name, hint, confirm, opens_dialog } = self;
        html! {
            @if *opens_dialog {
                a.button.(class) href=(crate::http::link(path, fields)) data-dialog aria-haspopup="dialog"
                    aria-label=[name] title=[hint] { (label) }
            } @else {
                form.inline method="post" action=(path) {
                    @for (name, value) in fields { (hidden(name, value)) }
                    button.(class) aria-label=[name] title=[hint] data-confirm=[confirm] { (label) }
                }
            }
        }
    }
}

/// Nothing, for a button that this person may not use or these books lack.
pub(crate) fn maybe(button: Option<Button>) -> Markup {
    html! { @if let Some(button) = button { (button) } }
}

pub(crate) fn hidden(name: &str, value: impl Render) -> Markup {
    html! { input type="hidden" name=(name) value=(value); }
}

pub(crate) fn panel(title: &str, tools: Markup, body: Markup) -> Markup {
    html! {
        section.panel aria-label=(title) {
            header { h2 { (title) } div.row { (tools) } }
            (body)
        }
    }
}

pub(crate) fn notice(class: &str, body: Markup) -> Markup {
    html! { div.notice.(class) { div { (body) } button.quiet type="button" data-close aria-label="Dismiss" { "×" } } }
}

pub(crate) fn banner(message: Markup, remedies: Markup) -> Markup {
    html! { div.banner { p.grow { (message) } div.row { (remedies) } } }
}

/// A message or description, with what stands between backticks set as code.
pub(crate) fn prose(text: &str) -> Markup {
    let is_balanced = text.matches('`').count().is_multiple_of(2);
    html! {
        @if is_balanced {
            @for (place, piece) in text.split('`').enumerate() {
                @if place % 2 == 1 { code { (piece) } } @else { (piece) }
            }
        } @else { (text) }
    }
}

pub(crate) fn sheet_path(sheet: SheetId) -> String {
    format!("/sheet/{}", sheet.0)
}

pub(crate) fn sheet_link(scene: &Scene, sheet: SheetId) -> Markup {
    html! { a href=(sheet_path(sheet)) { (scene.name(sheet)) } }
}

/// A chance in whole percent. Only what is certain is shown as 0 or 100.
pub(crate) fn percent(share: f64) -> String {
    match (share * 100.0).round() {
        0.0 if share > 0.0 => "<1%".to_owned(),
        100.0 if share < 1.0 => ">99%".to_owned(),
        rounded => format!("{rounded}%"),
    }
}

//! The control for a parameter or field, chosen by its type and its choices.

use houserule_rules::syntax::TypeName;
use houserule_rules::{SheetId, Value};
use maud::{Markup, html};

use super::values;
use super::widgets::hidden;
use crate::scene::Scene;

/// A longer list of texts is typed into, with suggestions, so that something unlisted can be given too.
const MOST_OPTIONS: usize = 14;
const MOST_CHOICES: usize = 2_000;

/// The type of what declares none.
pub(crate) static ANY: TypeName = TypeName::Any;

pub(crate) struct Input<'a> {
    pub name: String,
    pub label: String,
    pub kind: &'a TypeName,
    pub choices: Option<Vec<Value>>,
    /// What it holds, as [`key`] writes it.
    pub typed: Vec<String>,
    /// What leaving it empty means, in words. `None` if it must be filled.
    pub if_empty: Option<String>,
}

/// How a value travels in a form. Sheets go by number, as two may share a name.
pub(crate) fn key(value: &Value) -> String {
    match value {
        Value::Sheet(sheet) => format!("sheet({})", sheet.0),
        Value::None => String::new(),
        other => other.to_string(),
    }
}

pub(crate) fn sheet_of_key(key: &str) -> Option<SheetId> {
    key.strip_prefix("sheet(")?.strip_suffix(')')?.parse().ok().map(SheetId)
}

pub(crate) fn item_type(kind: &TypeName) -> &TypeName {
    if let TypeName::List(item) = kind { item } else { kind }
}

/// Those that the book lists, or else for a sheet every one of its kind that is worth offering.
pub(crate) fn choices(scene: &Scene, kind: &TypeName, listed: Option<Value>) -> Option<Vec<Value>> {
    if let Some(listed) = listed.as_ref().and_then(Value::as_list) {
        let mut seen = std::collections::HashSet::new();
        return Some(listed.iter().take(MOST_CHOICES).filter(|choice| seen.insert(key(choice))).cloned().collect());
    }
    let TypeName::Sheet(kind) = item_type(kind) else { return None };
    let is_item = |sheet: SheetId| scene.is_a(sheet, "item");
    // Of all the things that could hold an item, only creatures and containers do.
    let could_hold =
        |sheet: &SheetId| kind.text != "carrier" || !is_item(*sheet) || scene.field(*sheet, "capacity").is_number();
    let mut sheets: Vec<SheetId> = scene.all(&kind.text).into_iter().filter(could_hold).take(MOST_CHOICES).collect();
    sheets.sort_by_key(|sheet| (is_item(*sheet), scene.field(*sheet, "alive") == Value::Bool(false)));
    Some(sheets.into_iter().map(Value::Sheet).collect())
}

/// Everyone has a sack, so a container says whose it is.
fn option_label(scene: &Scene, choice: &Value) -> String {
    let container = choice.as_sheet().filter(|sheet| scene.field(*sheet, "capacity").is_number());
    let holder = container.and_then(|sheet| scene.linked(sheet, "holder").pop());
    let words = values::inline(scene, choice);
    holder.map_or_else(|| words.clone(), |holder| format!("{words} ({})", scene.name(holder)))
}

impl Input<'_> {
    pub fn render(&self, scene: &Scene) -> Markup {
        let is_for_sheets = matches!(item_type(self.kind), TypeName::Sheet(_));
        let is_text = matches!(self.kind, TypeName::Text | TypeName::Any);
        match (self.kind, &self.choices) {
            (TypeName::YesNo, _) if !self.typed.is_empty() => self.checkbox(),
            (TypeName::YesNo, _) => self.select(scene, &[true.into(), false.into()]),
            (TypeName::List(_), Some(choices)) => self.checkboxes(scene, choices),
            (_, Some(choices)) if is_for_sheets => self.select(scene, choices),
            (_, Some(choices)) if !(choices.is_empty() || is_text && choices.len() > MOST_OPTIONS) => {
                self.select(scene, choices)
            }
            _ => self.text(),
        }
    }

    fn holds(&self, choice: &Value) -> bool {
        self.typed.contains(&key(choice))
    }

    fn checkbox(&self) -> Markup {
        html! {
            label.check {
                (hidden(&self.name, "no"))
                input type="checkbox" name=(self.name) value="yes" checked[self.typed.last().is_some_and(|last| last == "yes")];
                (self.label)
            }
        }
    }

    fn checkboxes(&self, scene: &Scene, choices: &[Value]) -> Markup {
        html! {
            @if !choices.is_empty() {
                fieldset {
                    legend { (self.label) }
                    @for choice in choices {
                        label.check {
                            input type="checkbox" name=(self.name) value=(key(choice)) checked[self.holds(choice)];
                            (option_label(scene, choice))
                        }
                    }
                }
            }
        }
    }

    fn select(&self, scene: &Scene, choices: &[Value]) -> Markup {
        html! {
            label.field {
                span { (self.label) }
                select name=(self.name) required[self.if_empty.is_none()] {
                    @if let Some(words) = &self.if_empty { option value="" { (if words.is_empty() { "–" } else { words }) } }
                    @else if choices.is_empty() { option value="" { "There is none to choose" } }
                    @for choice in choices.iter().filter(|choice| self.holds(choice) || self.if_empty != Some(scene.words(choice))) {
                        option value=(key(choice)) selected[self.holds(choice)] { (option_label(scene, choice)) }
                    }
                }
            }
        }
    }

    fn text(&self) -> Markup {
        let (typed, required) = (self.typed.last().map_or("", String::as_str), self.if_empty.is_none());
        let list = self.choices.as_ref().map(|_| format!("choices-{}", self.name));
        html! {
            label.field.wide[typed.len() > 18] {
                span { (self.label) @if matches!(self.kind, TypeName::List(_)) { " (with commas between)" } }
                @if self.name.ends_with(".notes") || typed.contains('\n') {
                    // Browsers drop a line end that follows the tag.
                    textarea name=(self.name) rows="4" { "\n" (typed) }
                } @else {
                    input type="text" name=(self.name) value=(typed) placeholder=[&self.if_empty] list=[&list]
                        required[required] autocomplete="off";
                }
                @if let Some(choices) = &self.choices {
                    datalist id=[&list] { @for choice in choices { option value=(key(choice)) {} } }
                }
            }
        }
    }
}

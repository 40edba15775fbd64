//! The rule language's values on a page.

use houserule_pages::words::label;
use houserule_rules::Value;
use houserule_rules::names::with_commas;
use maud::{Markup, html};

use super::widgets::sheet_link;
use crate::scene::Scene;

/// Longer lists are cut short.
const MOST_ITEMS: usize = 200;

/// On one line, without links.
pub(crate) fn inline(scene: &Scene, value: &Value) -> String {
    match value {
        Value::Blank(_) => "not set".to_owned(),
        _ if is_nothing(value) => "–".to_owned(),
        Value::Int(number) if *number < 0 => format!("−{}", with_commas(number.unsigned_abs())),
        Value::Int(number) => with_commas(number),
        Value::Big(number) => mixed_number(number),
        Value::Record(record) => {
            let fields =
                record.fields().map(|(name, value)| format!("{} {}", name.replace('_', " "), scene.words(value)));
            fields.collect::<Vec<_>>().join(", ")
        }
        _ => scene.words(value),
    }
}

/// `7/2` reads better at a table as `3 1/2`.
fn mixed_number(number: &houserule_rules::RBig) -> String {
    let (whole, part) = number.clone().split_at_point();
    match (whole.is_zero(), part.is_zero()) {
        (_, true) => with_commas(whole),
        (true, false) => part.to_string(),
        (false, false) => format!("{} {}", with_commas(whole), part.to_string().trim_start_matches('-')),
    }
}

/// `none`, or an empty text, list or record.
pub(crate) fn is_nothing(value: &Value) -> bool {
    match value {
        Value::None => true,
        Value::Text(text) => text.is_empty(),
        Value::List(_) | Value::Record(_) => value.parts().is_empty(),
        _ => false,
    }
}

/// With sheets as links and records as lists of their fields.
pub(crate) fn block(scene: &Scene, value: &Value) -> Markup {
    html! {
        @match value {
            Value::Sheet(sheet) if scene.exists(*sheet) => (sheet_link(scene, *sheet)),
            Value::Record(record) if record.values().len() == 1 => (block(scene, &record.values()[0])),
            Value::Record(record) if !record.values().is_empty() => dl.record {
                @for (name, value) in record.fields().take(MOST_ITEMS) { dt { (label(name)) } dd { (block(scene, value)) } }
            },
            Value::List(items) if !items.is_empty() => {
                @for (place, item) in items.iter().take(MOST_ITEMS).enumerate() {
                    @if item.as_record().is_some() || item.as_list().is_some() { div.nested { (block(scene, item)) } }
                    @else { @if place > 0 { ", " } (block(scene, item)) }
                }
                @if items.len() > MOST_ITEMS { " and " (with_commas(items.len() - MOST_ITEMS)) " more" }
            },
            _ => (inline(scene, value)),
        }
    }
}

//! Tables that give a chance for each line.

use crate::RBig;
use crate::diagnostic::Diagnostic;
use crate::table::grid::Grid;
use crate::table::{Draw, Key, number};
use crate::value::Value;

/// `25%` or `2-in-6`, as a number.
pub fn chance(text: &str) -> Option<Value> {
    if !text.ends_with('%') && !text.contains("in") {
        return None;
    }
    let fraction = text.replace("-in-", "/").replace(" in ", "/");
    let value = (text.ends_with('%') || fraction != text).then(|| number::read(&fraction))??;
    (Value::Int(0) <= value && value <= Value::Int(1)).then_some(value)
}

pub fn draw(grid: &Grid, keys: &[Key]) -> (Draw, &'static str) {
    let total = keys.iter().filter_map(|key| key.single()?.as_ratio()).fold(RBig::ZERO, |sum, chance| sum + chance);
    if total != RBig::ONE || keys.len() == 1 || grid.header[0].text.to_lowercase().contains("each") {
        return (Draw::EachLine, "");
    }
    let message = "These chances add up to 100%, so either one line is picked or each line is tried.";
    let hint = "To pick one, write a table with `d100` over ranges such as `01–25`. To try each, head the column `Chance of each`.";
    (Draw::Unclear(Diagnostic::error(grid.span, message).hint(hint)), "one line or each line")
}

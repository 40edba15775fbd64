//! Tables as RollTable documents.

use houserule_rules::names::listed;
use houserule_rules::table::totals;
use serde_json::{Value, json};

use super::text::{escape, id_of, only_link, to_html};
use super::{OPEN_END, formula};
use crate::exchange::portable::{Key, Kind, Line, Portable};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    V12,
    V13,
}

/// Drops what cannot be a RollTable, and says what that was.
pub fn keep_rollable(tables: &mut Vec<Portable>) -> Vec<String> {
    let mut notes = Vec::new();
    let mut lookups = Vec::new();
    tables.retain(|table| {
        match &table.kind {
            Kind::Lookup => lookups.push(table.title.clone()),
            Kind::Die(die) if formula::write(die).is_none() => {
                notes.push(format!("{} is left out: Foundry cannot roll {die}.", table.title))
            }
            Kind::Die(_) => return true,
            Kind::EachLine => {
                notes
                    .push(format!("Foundry will show every line of {} with its chance, for you to roll.", table.title));
                return true;
            }
        }
        false
    });
    notes.extend(
        (!lookups.is_empty())
            .then(|| format!("Left out, as Foundry's tables are all rolled: {}.", listed(lookups, "and"))),
    );
    notes
}

/// One document, or a list of several.
pub fn write(tables: &[Portable], version: Version) -> Value {
    match tables {
        [only] => document(only, version),
        several => several.iter().map(|table| document(table, version)).collect(),
    }
}

fn document(table: &Portable, version: Version) -> Value {
    let (formula, totals) = match &table.kind {
        Kind::Die(die) => (formula::write(die).unwrap_or_default(), totals(die).unwrap_or_default()),
        _ => ("1d1".to_owned(), Vec::new()),
    };
    let mut results = Vec::new();
    for row in &table.rows {
        let runs = if let Key::Rolls(runs) = &row.key { &runs[..] } else { &[(1, 1)] };
        for &(low, high) in runs {
            let (low, high) = (low.max(-OPEN_END), high.min(OPEN_END));
            let faces = totals.iter().map(|&(first, last)| (high.min(last).saturating_sub(low.max(first)) + 1).max(0));
            let mut result = json!({ "_id": id_of(&format!("{} row {}", table.title, results.len())), "img": null });
            for (field, value) in content(table, row, version) {
                result[field] = value;
            }
            result["weight"] = faces.sum::<i64>().max(1).into();
            result["range"] = json!([low, high]);
            result["drawn"] = false.into();
            result["flags"] = json!({});
            results.push(result);
        }
    }
    json!({
        "_id": id_of(&table.title),
        "name": table.title,
        "img": "icons/svg/d20-grey.svg",
        "description": escape(&table.description),
        "results": results,
        "formula": formula,
        "replacement": true,
        "displayRoll": true,
        "folder": null,
        "sort": 0,
        "ownership": { "default": 0 },
        "flags": { "houserule": { "columns": table.columns } },
    })
}

/// The fields in which the versions differ.
fn content(table: &Portable, row: &Line, version: Version) -> Vec<(&'static str, Value)> {
    let link = match (&row.key, &row.cells[..]) {
        (Key::Rolls(_), [only]) => only_link(only),
        _ => None,
    };
    let kind = ("type", json!(if link.is_some() { "document" } else { "text" }));
    match version {
        Version::V12 => vec![
            kind,
            ("text", link.map_or_else(|| html(table, row), escape).into()),
            ("documentCollection", link.map_or("", |_| "RollTable").into()),
            ("documentId", link.map(id_of).into()),
        ],
        Version::V13 => vec![
            kind,
            ("name", link.unwrap_or_default().into()),
            ("description", link.map_or_else(|| html(table, row), |_| String::new()).into()),
            ("documentUuid", link.map(|title| format!("RollTable.{}", id_of(title))).into()),
        ],
    }
}

/// Several columns go one to a paragraph, each after its heading.
fn html(table: &Portable, row: &Line) -> String {
    let chance = if let Key::Written(chance) = &row.key { Some(chance) } else { None };
    if let (None, [only]) = (chance, &row.cells[..]) {
        return to_html(only);
    }
    let cells =
        chance.map(|chance| (&table.columns[0], chance)).into_iter().chain(table.columns[1..].iter().zip(&row.cells));
    cells.map(|(heading, cell)| format!("<p><strong>{}:</strong> {}</p>", escape(heading), to_html(cell))).collect()
}

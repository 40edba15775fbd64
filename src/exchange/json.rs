//! Tables as plain JSON, for scripts.

use houserule_rules::Formula;
use houserule_rules::names::snake_case;
use serde::Deserialize;
use serde_json::{Value, json};

use super::portable::{Key, Kind, Line, Portable, Titles};

pub fn write(tables: &[Portable]) -> Value {
    let row = |row: &Line| {
        let mut json = json!({ "key": row.key.spelt("-"), "cells": row.cells });
        if let Key::Rolls(runs) = &row.key {
            let end = |end: i64| (end != i64::MIN && end != i64::MAX).then_some(end);
            json["rolls"] = runs.iter().map(|&(low, high)| json!([end(low), end(high)])).collect();
        }
        json
    };
    let table = |table: &Portable| {
        let (draw, die) = match &table.kind {
            Kind::Die(formula) => ("die", Some(formula.to_string())),
            Kind::EachLine => ("each line", None),
            Kind::Lookup => ("lookup", None),
        };
        let rows: Value = table.rows.iter().map(row).collect();
        json!({ "name": snake_case(&table.title), "title": table.title, "draw": draw, "die": die, "columns": table.columns, "rows": rows })
    };
    json!({ "tables": tables.iter().map(table).collect::<Value>() })
}

#[derive(Deserialize)]
struct Written {
    title: String,
    die: Option<String>,
    columns: Vec<String>,
    rows: Vec<WrittenRow>,
}

#[derive(Deserialize)]
struct WrittenRow {
    key: String,
    cells: Vec<String>,
}

pub fn is_table(json: &Value) -> bool {
    json.get("columns").is_some() && json.get("rows").is_some()
}

pub fn read(json: Value, titles: &mut Titles) -> Result<Portable, String> {
    let Written { title, die, mut columns, rows } = serde_json::from_value(json).map_err(|error| error.to_string())?;
    if columns.is_empty() || rows.iter().any(|row| row.cells.len() + 1 != columns.len()) {
        return Err(format!("each row of {title} needs a key, and a cell for each column after the first"));
    }
    if let Some(die) = die.filter(|die| !columns[0].starts_with(die.strip_prefix('1').unwrap_or(die))) {
        Formula::parse(&die).map_err(|fault| fault.message)?;
        columns[0] = die;
    }
    // The heading of the first column says how it is drawn.
    let rows = rows.into_iter().map(|row| Line { key: Key::Written(row.key), cells: row.cells }).collect();
    Ok(Portable { title: titles.claim(&title), description: String::new(), kind: Kind::Lookup, columns, rows })
}

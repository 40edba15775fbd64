//! How two versions of a table differ.

use std::collections::{BTreeSet, HashMap};

use houserule_rules::table::{Draw, Row, Table};

use super::Difference;

pub(super) fn between(old: &Table, new: &Table) -> Vec<Difference> {
    let die = |table: &Table| if let Draw::Die(die) = &table.draw { die.to_string() } else { "none".into() };
    let dice = Difference { part: "Die".into(), before: Some(die(old)), after: Some(die(new)) };
    let mut rows = by_key(old, new);
    let is_rolled = [old, new].iter().all(|table| matches!(table.draw, Draw::Die(_)));
    if is_rolled && rows.iter().any(|row| row.before.is_none() || row.after.is_none()) {
        rows = by_roll(old, new);
    }
    (dice.before != dice.after).then_some(dice).into_iter().chain(rows).collect()
}

/// The cells that two rows do not share, if there are any.
fn difference(part: String, old: Option<Vec<String>>, new: Option<Vec<String>>) -> Option<Difference> {
    let side = |own: &Option<Vec<String>>, other: &Option<Vec<String>>| {
        let own: Vec<&str> = own
            .as_ref()?
            .iter()
            .filter(|cell| !other.iter().any(|other| other.contains(cell)))
            .map(String::as_str)
            .collect();
        Some(if own.is_empty() { "–".into() } else { own.join("; ") })
    };
    let (before, after) = (side(&old, &new), side(&new, &old));
    (before != after).then_some(Difference { part, before, after })
}

fn by_key(old: &Table, new: &Table) -> Vec<Difference> {
    let has_two_keys = [old, new].iter().any(|table| table.rows.windows(2).any(|pair| pair[0].key == pair[1].key));
    let part = |row: &Row| {
        row.cells.iter().take(if has_two_keys { 2 } else { 1 }).map(|cell| &*cell.text).collect::<Vec<_>>().join(", ")
    };
    let key = |row: &Row| part(row).replace('-', "–").to_lowercase();
    let mut unmatched: HashMap<String, Vec<usize>> = HashMap::new();
    old.rows.iter().enumerate().rev().for_each(|(place, row)| unmatched.entry(key(row)).or_default().push(place));
    let mut differences = Vec::new();
    for row in &new.rows {
        let earlier = unmatched.get_mut(&key(row)).and_then(Vec::pop).map(|place| cells(old, &old.rows[place]));
        differences.extend(difference(part(row), earlier, Some(cells(new, row))));
    }
    let gone: BTreeSet<usize> = unmatched.into_values().flatten().collect();
    let gone = gone.into_iter().map(|place| &old.rows[place]);
    differences.extend(gone.filter_map(|row| difference(part(row), Some(cells(old, row)), None)));
    differences
}

/// Where the ranges have moved: each run of rolls that now gives something else.
fn by_roll(old: &Table, new: &Table) -> Vec<Difference> {
    let runs = old.rows.iter().chain(&new.rows).flat_map(|row| row.key.runs());
    let starts: BTreeSet<i64> = runs.flat_map(|(low, high)| [Some(low), high.checked_add(1)]).flatten().collect();
    let ends = starts.iter().skip(1).map(|next| next - 1).chain([i64::MAX]);
    let run = |(low, high): (&i64, i64)| {
        let hit = |table: &Table| {
            let row = table.rows.iter().find(|row| row.key.runs().any(|(from, to)| (from..=to).contains(low)))?;
            Some(cells(table, row))
        };
        let part = match (*low, high) {
            (i64::MIN, _) => format!("{high} or less"),
            (_, i64::MAX) => format!("{low}+"),
            _ if *low == high => low.to_string(),
            _ => format!("{low}–{high}"),
        };
        difference(part, hit(old), hit(new))
    };
    starts.iter().zip(ends).filter_map(run).collect()
}

/// Those that hold something, each under its heading where there are several.
fn cells(table: &Table, row: &Row) -> Vec<String> {
    let filled = table.columns.iter().zip(&row.cells).skip(1).filter(|(_, cell)| !cell.is_none());
    let is_alone = table.columns.len() == 2;
    filled
        .map(
            |(column, cell)| if is_alone { cell.text.to_string() } else { format!("{} {}", column.heading, cell.text) },
        )
        .collect()
}

//! Grids with no column of keys: the keys are in the cells, or follow from their number.

use super::{Around, spread};
use crate::table::dates::looks_like_date;
use crate::table::draw::{Fit, unkeyed};
use crate::table::grid::{Grid, is_key};
use crate::table::heading::{heads_rolls, without_dice};
use crate::table::{Cell, die, entries, rolls};

/// Cells such as `1. Ash`: one list across the grid, a list in each column, or a first column that says more than its key.
pub fn keyed(grid: &Grid, around: &Around<'_>) -> Option<Vec<Grid>> {
    let is_entry =
        |cell: &Cell| !is_key(cell) && !looks_like_date(&cell.text) && !entries::splits(&cell.text).is_empty();
    if !around.is_note() || !grid.rows.iter().take(1).flatten().take(1).any(is_entry) {
        return None;
    }
    const SHAPE: &str = "keys in the cells";
    let is_headed = !is_entry(&grid.header[0]);
    let column = |index: usize| -> Vec<Cell> {
        let cells = (!is_headed).then(|| &grid.header[index]).into_iter().chain(grid.column(index));
        cells.filter(|cell| !cell.is_none()).cloned().collect()
    };
    let list = |rows, heading: &Cell| {
        let (die, gives) = (die::first_in(&heading.text), without_dice(&heading.text).unwrap_or_default());
        let die = die
            .map_or(if heads_rolls(&heading.text) { "Roll".to_owned() } else { String::new() }, |die| die.to_string());
        let header = if is_headed {
            vec![Cell::plain(die, heading.span), Cell::plain(gives, heading.span)]
        } else {
            grid.blank_header(2)
        };
        grid.with(header, rows, SHAPE)
    };
    let mut all: Vec<Cell> = (0..grid.width()).flat_map(column).collect();
    all.sort_by_cached_key(|cell| entries::splits(&cell.text).first().map(|split| split.run.0));
    if let Some(rows) = entries::one_sequence(&all).filter(|_| grid.width() > 1) {
        return Some(vec![list(rows, &grid.header[0])]);
    }
    let own = |index: usize| {
        let table = list(entries::one_sequence(&column(index))?, &grid.header[index]);
        Some(Grid { caption: Some(table.header[1].text.clone()).filter(|gives| !gives.is_empty()), ..table })
    };
    if let Some(tables) = (0..grid.width()).map(own).collect() {
        return Some(tables);
    }
    let mut rows = entries::one_sequence(&column(0)).filter(|rows| is_headed && rows.len() == grid.rows.len())?;
    let keys = spread(rows.iter().map(|row| &row[0]))?;
    let is_named = around.own_dice().any(|formula| keys.fit(formula) >= Fit::Reaches);
    // `1 (fumble)` under a die is a roll with a remark, and no column.
    if !is_named && !heads_rolls(&grid.header[0].text) || rolls::respelt(grid.column(0)).iter().all(is_key) {
        return None;
    }
    rows.iter_mut().zip(&grid.rows).for_each(|(row, whole)| row.extend_from_slice(&whole[1..]));
    let mut table = list(rows, &grid.header[0]);
    table.header.extend_from_slice(&grid.header[1..]);
    Some(vec![table])
}

/// A case in the first column, and its whole table in the second: `1-4 rats, 5-6 bats`.
pub fn nested(grid: &Grid, around: &Around<'_>) -> Option<Vec<Grid>> {
    let table = |row: &Vec<Cell>| {
        let [case, cell] = &row[..] else { return None };
        let separator = [';', '|', '·', ','].into_iter().find(|&separator| cell.text.contains(separator))?;
        let part = |part: &str| {
            let start = part.trim_start().as_ptr().addr() - cell.text.as_ptr().addr();
            cell.before(start + part.trim().len()).after(start)
        };
        let rows = entries::one_sequence(&cell.text.split(separator).map(part).collect::<Vec<_>>())?;
        let keys = spread(rows.iter().map(|row| &row[0]))?;
        let die = around.dice().find(|formula| keys.fit(formula) >= Fit::Reaches)?;
        let header = [vec![Cell::plain(die.to_string(), grid.span)], grid.blank_header(1)].concat();
        Some(Grid { label: Some(case.text.clone()), ..grid.with(header, rows, "written in one cell") })
    };
    let is_by_case = around.is_note() && !grid.rows.is_empty() && !heads_rolls(&grid.header[0].text);
    is_by_case.then(|| grid.rows.iter().map(table).collect())?
}

/// A numbered list in each cell of a single row, or in the cell beside each name.
pub fn whole_lists(grid: &Grid, around: &Around<'_>) -> Option<Vec<Grid>> {
    let list = |(name, cell): (&Cell, &Cell)| {
        let rows = entries::numbered_in(cell)?;
        let die = die::first_in(&name.text).map(|die| die.to_string()).unwrap_or_default();
        let list =
            grid.with(vec![Cell::plain(die, name.span), Cell::plain("", name.span)], rows, "written in one cell");
        Some(Grid { label: without_dice(&name.text).map(Into::into), ..list })
    };
    let first = grid.rows.first().filter(|row| around.is_note() && !is_key(&row[0]))?;
    let across = || grid.header.iter().zip(first).map(list).collect();
    let down = || grid.rows.iter().map(|row| list((&row[0], &row[1]))).collect();
    (grid.rows.len() == 1).then(across).flatten().or_else(|| (grid.width() == 2).then(down)?)
}

/// Columns of bare results, each under a die of its own.
pub fn under_own_dice(grid: &Grid, around: &Around<'_>) -> Option<Vec<Grid>> {
    let list = |index: usize| {
        let (list, heading) = (grid.select(&[index], "beside another table"), &grid.header[index].text);
        unkeyed::faces(&die::first_in(heading)?, list.rows.len())?;
        Some(Grid { caption: without_dice(heading).map(Into::into), ..list })
    };
    let is_ragged = grid.rows.last()?.iter().any(Cell::is_empty) && !grid.column(0).any(is_key);
    (around.is_note() && is_ragged).then(|| (0..grid.width()).map(list).collect())?
}

/// Bare results set in several columns, as many as their die has faces.
pub fn pooled(grid: &Grid, around: &Around<'_>) -> Option<Grid> {
    if grid.column(0).all(is_key) || around.own_dice().any(|formula| unkeyed::faces(formula, grid.rows.len()).is_some())
    {
        return None;
    }
    let body = || grid.rows.iter().flatten().filter(|cell| !cell.is_none());
    let is_titled = grid.header[1..].iter().all(Cell::is_empty);
    let as_results = (grid.has_header() && !heads_rolls(&grid.header[0].text))
        .then(|| grid.header.iter().chain(body()).collect::<Vec<_>>());
    let candidates = (is_titled && grid.width() > 1).then(|| body().collect()).into_iter().chain(as_results);
    let is_plain = |cells: &Vec<&Cell>| cells.iter().all(|cell| !is_key(cell) && !cell.is_empty());
    let mut candidates = candidates.filter(is_plain);
    let corner = die::first_in(&grid.header[0].text);
    let cells = candidates
        .find(|cells| corner.iter().chain(around.own_dice()).any(|die| unkeyed::faces(die, cells.len()).is_some()))?;
    let header = if is_titled && corner.is_some() { vec![grid.header[0].clone()] } else { grid.blank_header(1) };
    Some(grid.with(header, cells.into_iter().map(|cell| vec![cell.clone()]).collect(), "results in every cell"))
}

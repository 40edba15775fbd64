//! Headers that are blank, missing, in the body or repeated.

use crate::table::dates::looks_like_date;
use crate::table::grid::{Grid, are_consecutive, distinct_runs, is_key, start_of};
use crate::table::heading::{heads_rolls, is_bare_roll};
use crate::table::{Cell, die};

pub fn drop_empty_columns(grid: &mut Grid) {
    for column in (0..grid.width()).rev() {
        if grid.width() > 1 && grid.header[column].is_empty() && grid.column(column).all(Cell::is_empty) {
            grid.header.remove(column);
            grid.rows.iter_mut().for_each(|row| drop(row.remove(column)));
        }
    }
}

pub fn only_text(row: &[Cell]) -> Option<&Cell> {
    let mut filled = row.iter().filter(|cell| !cell.is_empty());
    filled.next().filter(|cell| row.len() > 1 && filled.next().is_none() && !is_key(cell))
}

/// Whether the first of these rows heads the others.
fn starts_with_header(rows: &[Vec<Cell>]) -> bool {
    let [first, second, ..] = rows else { return false };
    let is_bold = |row: &[Cell]| row.iter().all(|cell| cell.is_bold || cell.is_empty());
    !is_key(&first[0])
        && !looks_like_date(&first[0].text)
        && (is_key(&second[0]) || (is_bold(first) && !is_bold(second)) || is_bare_roll(&first[0].text))
}

pub fn find(grid: &mut Grid) {
    if !grid.has_header()
        && grid.rows.first().and_then(|row| only_text(row)).is_some()
        && starts_with_header(&grid.rows[1..])
    {
        grid.header = grid.rows.remove(0);
    }
    loop {
        let is_title = only_text(&grid.header).filter(|_| starts_with_header(&grid.rows));
        if !starts_with_header(&grid.rows) || (grid.has_header() && is_title.is_none()) {
            break;
        }
        grid.caption = is_title.map(|title| title.text.clone()).or(grid.caption.take());
        grid.header = grid.rows.remove(0);
        if grid.shapes.contains(&"header in the body") {
            break;
        }
        grid.shapes.push("header in the body");
    }
    take_second_header(grid);
    let first_keys = || std::iter::once(&grid.header[0]).chain(grid.column(0).take(1));
    let is_sideways = grid.width() > 1 && are_consecutive(&grid.header) && !grid.column(0).all(is_key);
    let is_first_row = start_of(&grid.header[0]).is_some_and(|first| first <= 3 || grid.rows.len() > 1)
        && (are_consecutive(first_keys())
            || (!grid.header[1..].iter().all(is_key) && distinct_runs(first_keys()).is_some()));
    if is_key(&grid.header[0]) && (is_sideways || is_first_row) {
        let blank = grid.blank_header(grid.width());
        grid.rows.insert(0, std::mem::replace(&mut grid.header, blank));
        grid.shapes.push("no header");
    }
}

/// A header may take two or three rows, of which the last says what is rolled.
fn take_second_header(grid: &mut Grid) {
    let Some(last) = grid.column(0).take(3).position(is_key).and_then(|first| first.checked_sub(1)) else { return };
    if !is_bare_roll(&grid.rows[last][0].text) || is_key(&grid.header[0]) {
        return;
    }
    let Some(header) = grid.rows.drain(..=last).next_back() else { return };
    let has_die = die::is_mentioned(&grid.header[0].text) && !die::is_mentioned(&header[0].text);
    for (above, cell) in
        grid.header.iter_mut().zip(header).skip(usize::from(has_die)).filter(|(_, cell)| !cell.is_empty())
    {
        *above = cell;
    }
    grid.shapes.push("header in the body");
}

/// A header among the rows starts another table.
pub fn split(mut grid: Grid) -> Vec<Grid> {
    let is_header = |index: usize| {
        let first = &grid.rows[index][0];
        let repeats = !first.is_empty() && first.text == grid.header[0].text;
        is_key(&grid.rows[index + 1][0]) && !is_key(first) && (repeats || heads_rolls(&first.text))
    };
    if !grid.column(0).take(2).any(is_key) {
        return vec![grid];
    }
    let starts: Vec<usize> = (1..grid.rows.len() - 1).filter(|&index| is_header(index)).collect();
    let mut grids = Vec::new();
    for start in starts.into_iter().rev() {
        let mut rows = grid.rows.split_off(start);
        let header = rows.remove(0);
        let mut later = grid.with(header, rows, "under a repeated header");
        later.span.start = later.header[0].span.start;
        later.caption =
            grid.rows.pop_if(|row| only_text(row).is_some()).and_then(|row| Some(only_text(&row)?.text.clone()));
        later.faults.clear();
        grid.span.end = later.span.start;
        drop_empty_columns(&mut later);
        grids.push(later);
    }
    grids.push(grid);
    grids.reverse();
    grids
}

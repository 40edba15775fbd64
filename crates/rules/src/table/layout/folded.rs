//! One list set in side-by-side groups of columns.

use crate::table::grid::{
    Grid, are_consecutive, are_nearly_consecutive, distinct_runs, end_of, follows, is_key, start_of,
};
use crate::table::heading::heads_rolls;
use crate::table::key::same_words;
use crate::table::{Cell, entries};

pub fn unfolded(grid: &Grid) -> Option<Grid> {
    let width = grid.width();
    let is_fold = |&size: &usize| {
        let repeats =
            (size..width).all(|column| same_words(&grid.header[column].text, &grid.header[column - size].text));
        let keys = || (0..width).step_by(size).flat_map(|column| grid.column(column));
        let is_priced_list = || {
            let values = (1..width).step_by(2).flat_map(|column| grid.column(column));
            size == 2 && !keys().any(is_key) && values.filter(|cell| !cell.is_none()).all(is_key)
        };
        if !repeats {
            let only_first_headed = grid.header[size..]
                .iter()
                .step_by(size)
                .all(|cell| cell.is_empty() || cell.text == grid.header[0].text || heads_rolls(&cell.text));
            return only_first_headed && (are_consecutive(keys()) || rises_down_columns(grid, size));
        }
        if grid.header[0].is_empty() {
            are_consecutive(keys()) || is_priced_list() || rises_down_columns(grid, size)
        } else {
            distinct_runs(keys()).is_some()
                || !keys().any(is_key)
                || rises_down_columns(grid, size)
                || heads_rolls(&grid.header[0].text) && are_nearly_consecutive(keys())
        }
    };
    let size = (2..=width / 2).filter(|size| width.is_multiple_of(*size)).find(is_fold)?;
    let group = |start: usize| grid.rows.iter().map(move |row| row[start..start + size].to_vec());
    let mut rows: Vec<_> =
        (0..width).step_by(size).flat_map(group).filter(|row| !row.iter().all(Cell::is_none)).collect();
    if rows.iter().all(|row| is_key(&row[0])) {
        rows.sort_by_cached_key(|row| start_of(&row[0]));
    }
    Some(grid.with(grid.header[..size].to_vec(), rows, "folded"))
}

/// A list whose lines each hold several entries, as `1 Ash 4 Oak` does.
pub fn unfolded_lines(grid: &Grid) -> Option<Grid> {
    const MOST_ABREAST: usize = 10;
    let count = grid.rows.len();
    let is_counted = |(row, number): (&Vec<Cell>, i64)| row.len() == 2 && row[0].text.parse() == Ok(number);
    (count > 2 && grid.rows.iter().zip(1..).all(is_counted)).then_some(())?;
    let mut rows: Option<Vec<Vec<Cell>>> = None;
    for start in (0..MOST_ABREAST).map(|group| group * count) {
        let last = &rows.as_ref().unwrap_or(&grid.rows)[start..];
        let numbers = (start + count + 1) as i64..;
        let cut = |(row, number): (&Vec<Cell>, i64)| {
            Some((number, entries::cut_at(&row[1], number).filter(|(before, _)| !before.is_empty())?))
        };
        let Some(cuts) = last.iter().zip(numbers).map(cut).collect::<Option<Vec<_>>>() else { break };
        let rows = rows.get_or_insert_with(|| grid.rows.clone());
        for (index, (number, (before, words))) in cuts.into_iter().enumerate() {
            rows[start + index][1] = before;
            rows.push(vec![Cell::plain(number.to_string(), words.span), words]);
        }
    }
    Some(grid.with(grid.header.clone(), rows?, "folded"))
}

/// Each group starts just after the one before it ends, whatever slips lie within them.
fn rises_down_columns(grid: &Grid, size: usize) -> bool {
    let joins = |column: usize| {
        Some(follows(grid.column(column - size).filter_map(end_of).last()?, start_of(&grid.rows.first()?[column])?))
    };
    grid.rows.len() > 1 && (size..grid.width()).step_by(size).all(|column| joins(column) == Some(true))
}

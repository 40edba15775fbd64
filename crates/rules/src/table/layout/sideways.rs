//! Tables whose rolls run along a row.

use super::{Around, columns, spread};
use crate::table::draw::Fit;
use crate::table::grid::{Grid, are_consecutive, are_nearly_consecutive, distinct_runs, has_ranges, is_key};
use crate::table::heading::{KeyHeading, heads_rolls};
use crate::table::{Cell, rolls};

/// Keys along the first row, with the results beneath. There may be several such strips.
pub fn turned_upright(grid: &Grid, around: &Around<'_>) -> Option<Grid> {
    let lines: Vec<&Vec<Cell>> = grid.has_header().then_some(&grid.header).into_iter().chain(&grid.rows).collect();
    let [first, second, ..] = lines[..] else { return None };
    let labels = usize::from(!is_key(&first[0]));
    let has_keys = |line: &[Cell]| distinct_runs(&line[labels..]).is_some();
    // Results that are numbers look like keys, so only ranges above them tell the two apart.
    let is_over_numbers = lines.len() == 2 && labels == 0 && first.len() > 2 && has_ranges(first.iter());
    let has_a_slip = || heads_rolls(&first[0].text) && are_nearly_consecutive(&first[labels..]);
    if !(has_keys(first) || has_a_slip()) || (is_key(&second[0]) && !is_over_numbers) {
        return None;
    }
    let is_named = || names_die(around, &first[labels..]).is_some();
    let is_labelled_as_rolls = match KeyHeading::read(&first[0].text) {
        _ if labels == 0 || !grid.has_header() && !first[0].is_empty() => true,
        KeyHeading::Die(_) | KeyHeading::Roll => true,
        KeyHeading::Neutral if first[0].is_empty() && lines.len() == 2 => true,
        KeyHeading::Neutral | KeyHeading::Own => lines.len() == 2 && is_named(),
        KeyHeading::Measure | KeyHeading::Chance => false,
    };
    if !is_labelled_as_rolls {
        return None;
    }
    let height = (2..lines.len()).find(|&index| {
        has_keys(lines[index]) && are_consecutive(first[labels..].iter().chain(&lines[index][labels..]))
    });
    let height = height.filter(|height| lines.len().is_multiple_of(*height)).unwrap_or(lines.len());
    let column = |strip: &[&Vec<Cell>], index: usize| strip.iter().map(|line| line[index].clone()).collect::<Vec<_>>();
    let rows = lines.chunks(height).flat_map(|strip| (labels..grid.width()).map(move |index| column(strip, index)));
    let header = if labels == 1 { column(&lines[..height], 0) } else { grid.blank_header(height) };
    Some(grid.with(header, rows.filter(|row| !row[0].is_empty()).collect(), "sideways"))
}

/// The die that is said to be rolled, if its rolls are these keys.
fn names_die(around: &Around<'_>, keys: &[Cell]) -> Option<crate::formula::Formula> {
    let spread = spread(keys)?;
    let mut clues = around.clues().iter().filter(|clue| !clue.is_check);
    clues.find(|clue| spread.fit(&clue.formula) >= Fit::Reaches).map(|clue| clue.formula.clone())
}

/// A table for each row, which holds its ranges or its results.
pub fn by_row(grid: &Grid, around: &Around<'_>) -> Option<Vec<Grid>> {
    if grid.width() < 3 || grid.rows.is_empty() || heads_rolls(&grid.header[0].text) && grid.column(0).any(is_key) {
        return None;
    }
    ranges_in_rows(grid, around).or_else(|| results_in_rows(grid, around))
}

/// Results along the header or the bottom, and a row of ranges for each case.
fn ranges_in_rows(grid: &Grid, around: &Around<'_>) -> Option<Vec<Grid>> {
    let is_rolled = |row: &Vec<Cell>| heads_rolls(&row[0].text) && are_consecutive(&rolls::respelt(row[1..].iter()));
    let has_rolled_row = around.is_note() && grid.rows.iter().any(is_rolled);
    let (last, above) = grid.rows.split_last()?;
    let has_footer = !above.is_empty() && !last.iter().any(is_key) && grid.header[2].is_empty();
    let (results, cases) = if has_footer { (last, above) } else { (&grid.header, &grid.rows[..]) };
    let holds_rolls = |&column: &usize| cases.iter().all(|row| row[column].is_none() || is_key(&row[column]));
    let width = if has_rolled_row { grid.width() } else { 1 + (1..grid.width()).take_while(holds_rolls).count() };
    if width < 3
        || !has_rolled_row
            && !cases.iter().all(|row| {
                distinct_runs(&row[1..width]).is_some()
                    || row[1..width].iter().filter(|cell| !cell.is_none()).count() == 1
            })
    {
        return None;
    }
    let line = |index: usize| std::iter::once(results).chain(cases).map(|row| row[index].clone()).collect();
    let upright = grid.with(line(0), (1..width).map(line).collect(), "sideways");
    columns::by_column(&upright, around).filter(|tables| has_rolled_row || tables.len() * 4 > cases.len() * 3)
}

/// The rolls of a die that is named nearby along the header, and a row of results for each case.
fn results_in_rows(grid: &Grid, around: &Around<'_>) -> Option<Vec<Grid>> {
    let first = grid.header.iter().rposition(|cell| !is_key(cell))? + 1;
    let keys = &grid.header[first..];
    let is_measure = matches!(KeyHeading::read(&grid.header[0].text), KeyHeading::Measure);
    let gives_words = || grid.rows.iter().any(|row| row[first..].iter().any(|cell| !is_key(cell) && !cell.is_none()));
    if keys.len() < 3 || is_measure || !are_consecutive(keys) || grid.column(0).any(is_key) || !gives_words() {
        return None;
    }
    let die = Cell::plain(names_die(around, keys)?.to_string(), grid.span);
    let table = |row: &Vec<Cell>| {
        let rows = keys.iter().zip(&row[first..]).map(|(key, cell)| vec![key.clone(), cell.clone()]).collect();
        let header = [vec![die.clone()], grid.blank_header(1)].concat();
        Grid { label: Some(row[0].text.clone()), ..grid.with(header, rows, "one of several rows of results") }
    };
    Some(grid.rows.iter().map(table).collect())
}

//! Two dice that pick a result together.

use super::Around;
use crate::formula::Formula;
use crate::table::draw::is_common;
use crate::table::grid::{Grid, Origin, distinct_runs, end_of, is_key, start_of};
use crate::table::heading::KeyHeading;
use crate::table::words::LEVELS;
use crate::table::{Band, Cell, die, entries};

/// The shape of a table that keeps its two keys as columns, after the roll.
pub const EVERY_PAIR: &str = "a die for each of two keys";

/// One die for the row and one for the column, written as `d66`, `d6/d6` or `d4 × d6` in the corner.
pub fn crossed(grid: &Grid, around: &Around<'_>) -> Option<Grid> {
    let (across, down) = (distinct_runs(&grid.header[1..])?, distinct_runs(grid.column(0))?);
    let (&[(1, columns @ ..=9)], &[(1, rows @ ..=100)]) = (&across[..], &down[..]) else { return None };
    let corner = grid.header[0].text.replace(['×', '*', 'x', '+'], " ");
    let dice: Vec<Formula> = die::mentions(&corner).map(|mention| mention.formula).collect();
    // Six by six words under an empty corner are a d66, but numbers there are a matrix to look up.
    let has_words = || grid.rows.iter().all(|row| row[1..].iter().all(|cell| !is_key(cell)));
    let is_square = corner.is_empty() && (rows, columns) == (6, 6) && grid.width() == 7 && has_words();
    let is_named_above = || (rows, columns) == (6, 6) && around.own_dice().any(|die| *die == die::digits(2));
    let is_two_dice = dice.len() == 2 || dice == [die::digits(2)] || is_square || corner == "2d6" && has_words();
    if !is_two_dice && !is_named_above() {
        return None;
    }
    let pairs =
        grid.rows.iter().flat_map(|row| (1..row.len()).map(move |at| (&row[0], &grid.header[at], &row[at..=at])));
    paired(grid, (rows, columns), grid.blank_header(1), pairs, "a die for the row and one for the column")
}

/// A first die picks a group of rows, and a second picks within it.
pub fn staged(grid: &Grid) -> Option<Grid> {
    let [_, _, rest @ ..] = &grid.header[..] else { return None };
    let sides = |column: usize| {
        let top = match KeyHeading::read(&grid.header[column].text) {
            KeyHeading::Die(formula) => die::totals(&formula).filter(|totals| matches!(totals[..], [(1, _)]))?[0].1,
            KeyHeading::Roll => grid.column(column).filter_map(end_of).max().filter(|&top| is_common(top))?,
            _ => return None,
        };
        (top <= 100).then_some(top)
    };
    let sides = (sides(0)?, sides(1)?);
    if rest.is_empty()
        || !grid.column(1).all(|cell| is_key(cell) || cell.is_none())
        || grid.column(1).filter(|cell| start_of(cell) == Some(1)).count() < 2
    {
        return None;
    }
    let mut group = &grid.rows.first()?[0];
    let pairs = grid.rows.iter().map(|row| {
        group = if row[0].is_empty() { group } else { &row[0] };
        (group, &row[1], &row[2..])
    });
    paired(grid, sides, rest.to_vec(), pairs, "one die after another")
}

/// Two columns of keys that run through every pair of faces, whatever they are called.
pub fn every_pair(grid: &Grid, around: &Around<'_>) -> Option<Grid> {
    let last = grid.rows.last().filter(|row| around.is_note() && row.len() > 2)?;
    let sides = (end_of(&last[0])?, end_of(&last[1])?);
    (is_common(sides.0) && is_common(sides.1) && sides.0 * sides.1 == grid.rows.len() as i64).then_some(())?;
    let is_in_place = |(row, place): (&Vec<Cell>, i64)| {
        let (first, second) = (place / sides.1 + 1, place % sides.1 + 1);
        (row[0].text.parse() == Ok(first) || row[0].is_empty() && second > 1) && row[1].text.parse() == Ok(second)
    };
    let gives_words = grid.column(2).all(|cell| cell.text.contains(char::is_alphabetic) && !is_key(cell));
    let is_by_level = grid.header[..2].iter().any(|cell| LEVELS.is_in(&cell.text));
    (grid.rows.iter().zip(0..).all(is_in_place) && gives_words && !is_by_level).then_some(())?;
    let mut rows = grid.rows.clone();
    rows.iter_mut().zip(0..).for_each(|(row, place): (_, i64)| row[0].text = (place / sides.1 + 1).to_string().into());
    paired(grid, sides, grid.header.clone(), rows.iter().map(|row| (&row[0], &row[1], &row[..])), EVERY_PAIR)
}

/// Under a d66, six items that each hold a list of six.
pub fn nested(grid: &Grid, around: &Around<'_>) -> Option<Grid> {
    (grid.rows.len() == 6 && grid.width() == 2).then_some(())?;
    let inner = |row: &Vec<Cell>| {
        let start = row[1].text.find("1. ").or_else(|| row[1].text.find("1) "))?;
        let mut rows = entries::numbered_in(&row[1].after(start)).filter(|rows| rows.len() == 6)?;
        // The outer item's own words belong to each of its results.
        for row_within in &mut rows {
            let mut words = row[1].before(row[1].text[..start].trim_end_matches([' ', ':']).len());
            words.append(": ", [&row_within[1]]);
            row_within[1] = words;
        }
        Some(rows)
    };
    let lists: Vec<Vec<Vec<Cell>>> = grid.rows.iter().map(inner).collect::<Option<_>>()?;
    around.dice().find(|formula| *formula == die::digits(2))?;
    let pairs =
        grid.rows.iter().zip(&lists).flat_map(|(outer, list)| list.iter().map(|row| (&outer[0], &row[0], &row[1..])));
    Some(Grid { origin: Origin::Table, ..paired(grid, (6, 6), grid.blank_header(1), pairs, "a list in each item")? })
}

/// Keys two dice as the tens and units of one number, as a d66 does.
fn paired<'a>(
    grid: &Grid,
    (first, second): (i64, i64),
    mut header: Vec<Cell>,
    pairs: impl Iterator<Item = (&'a Cell, &'a Cell, &'a [Cell])>,
    shape: &'static str,
) -> Option<Grid> {
    let scale = 10i64.pow(second.ilog10() + 1);
    let die = if (first, second) == (6, 6) { "d66".to_owned() } else { format!("d{first}*{scale}+d{second}") };
    header.insert(0, Cell::plain(die, grid.header[0].span));
    let mut rows = Vec::new();
    for (tens, units, cells) in pairs {
        // A dash says that the second die does not matter.
        let (low, high) = if units.is_none() {
            (1, second)
        } else {
            (start_of(units)?.clamp(0, second), end_of(units)?.clamp(0, second))
        };
        let tens = start_of(tens)?.max(1)..=end_of(tens)?.min(first);
        let bands: Vec<String> =
            tens.map(|ten| Band::whole(ten * scale + low, ten * scale + high).to_string()).collect();
        rows.push([&[Cell::plain(bands.join(", "), units.span)], cells].concat());
    }
    Some(grid.with(header, rows, shape))
}

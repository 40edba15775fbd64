//! Every way of laying out a table, undone into a header over rows that start with their key.

use super::dates::looks_like_date;
use super::draw::{self, KeyHeading};
use super::grid::{Grid, are_consecutive, distinct_runs, end_of, follows, is_key, is_percentile, start_of};
use super::key::same_words;
use super::{Band, Cell, Key, die};
use crate::formula::Formula;

/// The tables that a grid holds. `around` is its heading and the prose above it, which may name its die.
pub fn untangle(mut grid: Grid, around: [&str; 2]) -> Vec<Grid> {
    drop_empty_columns(&mut grid);
    find_header(&mut grid);
    let rearranged = |grid: Grid| {
        let grid = turned_upright(&grid).unwrap_or(grid);
        let single = || two_dice_grid(&grid).or_else(|| unfolded(&grid)).or_else(|| two_stage(&grid));
        by_range_row(&grid, around)
            .or_else(|| die_over_results(&grid))
            .or_else(|| single().map(|one| vec![one]))
            .or_else(|| by_die_column(&grid))
            .or_else(|| by_range_column(&grid))
            .or_else(|| by_case(&grid, around))
            .unwrap_or_else(|| vec![grid])
    };
    split_at_headers(grid).into_iter().flat_map(rearranged).collect()
}

/// Whether `next` carries on where `grid` stops, as the second half of a long table does.
pub fn continues(grid: &Grid, next: &Grid) -> bool {
    let same_header =
        !next.has_header() || grid.header.iter().zip(&next.header).all(|(a, b)| same_words(&a.text, &b.text));
    let ends = || Some((end_of(&grid.rows.last()?[0])?, start_of(&next.rows.first()?[0])?));
    grid.origin == next.origin
        && grid.width() == next.width()
        && same_header
        && ends().is_some_and(|(last, first)| first > 1 && follows(last, first))
}

fn drop_empty_columns(grid: &mut Grid) {
    for column in (0..grid.width()).rev() {
        if grid.width() > 1 && grid.header[column].is_empty() && grid.column(column).all(Cell::is_empty) {
            grid.header.remove(column);
            grid.rows.iter_mut().for_each(|row| drop(row.remove(column)));
        }
    }
}

fn only_text(row: &[Cell]) -> Option<&Cell> {
    let mut filled = row.iter().filter(|cell| !cell.is_empty());
    filled.next().filter(|cell| row.len() > 1 && filled.next().is_none() && !is_key(cell))
}

/// Whether the first of these rows heads the others.
fn starts_with_header(rows: &[Vec<Cell>]) -> bool {
    let [first, second, ..] = rows else { return false };
    let is_bold = |row: &[Cell]| row.iter().all(|cell| cell.is_bold || cell.is_empty());
    !is_key(&first[0])
        && !looks_like_date(&first[0].text)
        && (is_key(&second[0]) || (is_bold(first) && !is_bold(second)) || is_bare_roll(&first[0]))
}

fn names_roll(cell: &Cell) -> bool {
    draw::heads_rolls(&cell.text)
}

/// `d20` or `Roll`, but not `Sword (d8)`.
fn is_bare_roll(cell: &Cell) -> bool {
    names_roll(cell)
        && draw::without_dice(&cell.text).is_none_or(|words| matches!(draw::key_heading(&words), KeyHeading::Roll))
}

fn find_header(grid: &mut Grid) {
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

/// A header among the rows starts another table.
fn split_at_headers(mut grid: Grid) -> Vec<Grid> {
    let is_header = |index: usize| {
        let first = &grid.rows[index][0];
        let repeats = !first.is_empty() && first.text == grid.header[0].text;
        is_key(&grid.rows[index + 1][0]) && !is_key(first) && (repeats || names_roll(first))
    };
    if !grid.rows.first().is_some_and(|row| is_key(&row[0])) {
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

/// Keys along a row, with the results beneath. There may be several such strips.
fn turned_upright(grid: &Grid) -> Option<Grid> {
    if grid.has_header() && !names_roll(&grid.header[0]) && !grid.header[0].is_empty() {
        return None;
    }
    let lines: Vec<&Vec<Cell>> = grid.has_header().then_some(&grid.header).into_iter().chain(&grid.rows).collect();
    let labels = usize::from(!is_key(&lines.first()?[0]));
    let has_keys = |line: &[Cell]| distinct_runs(&line[labels..]).is_some();
    let is_matrix = labels == 1 && lines[0][0].is_empty() && lines.len() > 2;
    if !has_keys(lines[0]) || lines.len() < 2 || is_key(&lines[1][0]) || is_matrix {
        return None;
    }
    let height = (2..lines.len()).find(|&index| {
        has_keys(lines[index]) && are_consecutive(lines[0][labels..].iter().chain(&lines[index][labels..]))
    });
    let height = height.filter(|height| lines.len().is_multiple_of(*height)).unwrap_or(lines.len());
    let column = |strip: &[&Vec<Cell>], index: usize| strip.iter().map(|line| line[index].clone()).collect::<Vec<_>>();
    let rows = lines.chunks(height).flat_map(|strip| (labels..grid.width()).map(move |index| column(strip, index)));
    let header = if labels == 1 { column(&lines[..height], 0) } else { grid.blank_header(height) };
    Some(grid.with(header, rows.filter(|row| !row[0].is_empty()).collect(), "sideways"))
}

/// Results along the header, and a row of ranges for each case.
fn by_range_row(grid: &Grid, around: [&str; 2]) -> Option<Vec<Grid>> {
    if grid.rows.is_empty() || !grid.rows.iter().all(|row| die_spanned(row[1..].iter(), around).is_some()) {
        return None;
    }
    let line = |index: usize| std::iter::once(&grid.header[index]).chain(grid.column(index)).cloned().collect();
    let upright = grid.with(line(0), (1..grid.width()).map(line).collect(), "sideways");
    by_die_column(&upright).or_else(|| by_case(&upright, around))
}

/// The die whose every roll these cells share out in ranges: one that is named around them, or else percentile dice.
fn die_spanned<'a>(cells: impl Iterator<Item = &'a Cell> + Clone, around: [&str; 2]) -> Option<Formula> {
    if is_percentile(cells.clone()) {
        return die::plain(100);
    }
    let runs = distinct_runs(cells.clone())?;
    cells.clone().find(|cell| start_of(cell) < end_of(cell))?;
    let mut named = around.into_iter().flat_map(die::mentions).map(|mention| mention.formula);
    named.find(|formula| die::totals(formula).is_some_and(|totals| totals == runs))
}

/// A die in the corner, results beneath it, and a column of its ranges for each case.
fn die_over_results(grid: &Grid) -> Option<Vec<Grid>> {
    let KeyHeading::Die(formula) = draw::key_heading(&grid.header[0].text) else { return None };
    if grid.width() < 2 || grid.column(0).any(is_key) {
        return None;
    }
    let table = |column: usize| {
        let mut table = grid.select(&[column, 0], "die over the results");
        table.label = (grid.width() > 2).then(|| table.header[0].text.clone());
        table.header = [vec![grid.header[0].clone()], grid.blank_header(1)].concat();
        for row in &mut table.rows {
            row[0] = Cell::plain(Key::rolls_among_words(&row[0].text).unwrap_or(&row[0].text), row[0].span);
        }
        (distinct_runs(table.column(0))? == die::totals(&formula)?).then_some(table)
    };
    (1..grid.width()).map(table).collect()
}

/// Columns of ranges, one for each case, on a die that is named around them. Each makes a table of the other columns.
fn by_case(grid: &Grid, around: [&str; 2]) -> Option<Vec<Grid>> {
    let is_measure = |column: usize| matches!(draw::key_heading(&grid.header[column].text), KeyHeading::Measure);
    let cases = (0..grid.width()).filter_map(|column| Some((column, die_spanned(grid.column(column), around)?)));
    let cases: Vec<_> = cases.filter(|&(column, _)| !is_measure(column)).collect();
    let others = || (0..grid.width()).filter(|column| cases.iter().all(|(case, _)| case != column));
    if cases.len() < 2 || others().all(|column| grid.column(column).all(is_key)) {
        return None;
    }
    let table = |(column, formula): &(usize, Formula)| {
        let columns: Vec<usize> = std::iter::once(*column).chain(others()).collect();
        let mut table = grid.select(&columns, "one of several columns of rolls");
        table.label = Some(std::mem::replace(&mut table.header[0].text, formula.to_string().into()));
        table
    };
    Some(cases.iter().map(table).collect())
}

/// One list set in side-by-side groups of columns.
fn unfolded(grid: &Grid) -> Option<Grid> {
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
                .all(|cell| cell.is_empty() || cell.text == grid.header[0].text);
            return only_first_headed && are_consecutive(keys());
        }
        if grid.header[0].is_empty() {
            are_consecutive(keys()) || is_priced_list() || rises_down_columns(grid, size)
        } else {
            distinct_runs(keys()).is_some() || !keys().any(is_key) || rises_down_columns(grid, size)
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

/// Each group starts just after the one before it ends, whatever slips lie within them.
fn rises_down_columns(grid: &Grid, size: usize) -> bool {
    let joins = |column: usize| {
        Some(follows(grid.column(column - size).filter_map(end_of).last()?, start_of(&grid.rows.first()?[column])?))
    };
    grid.rows.len() > 1 && (size..grid.width()).step_by(size).all(|column| joins(column) == Some(true))
}

/// One die for the row and one for the column, written as `d66`, `d6/d6` or `d4 × d6` in the corner.
fn two_dice_grid(grid: &Grid) -> Option<Grid> {
    let (across, down) = (distinct_runs(&grid.header[1..])?, distinct_runs(grid.column(0))?);
    let (&[(1, columns @ ..=9)], &[(1, rows @ ..=100)]) = (&across[..], &down[..]) else { return None };
    let corner = grid.header[0].text.replace(['×', '*', 'x', '+'], " ");
    let dice: Vec<Formula> = die::mentions(&corner).map(|mention| mention.formula).collect();
    // Six by six words under an empty corner are a d66, but numbers there are a matrix to look up.
    let has_words = || grid.rows.iter().all(|row| row[1..].iter().all(|cell| !is_key(cell)));
    let is_square = corner.is_empty() && (rows, columns) == (6, 6) && grid.width() == 7 && has_words();
    if dice.len() != 2 && dice != [die::digits(2)] && !is_square {
        return None;
    }
    let pairs =
        grid.rows.iter().flat_map(|row| (1..row.len()).map(move |at| (&row[0], &grid.header[at], &row[at..=at])));
    paired(grid, (rows, columns), grid.blank_header(1), pairs, "a die for the row and one for the column")
}

/// A first die picks a group of rows, and a second picks within it.
fn two_stage(grid: &Grid) -> Option<Grid> {
    let [first, second, rest @ ..] = &grid.header[..] else { return None };
    let sides = |cell: &Cell| match die::totals(&die::first_in(&cell.text)?)?[..] {
        [(1, sides @ ..=100)] => Some(sides),
        _ => None,
    };
    let sides = (sides(first)?, sides(second)?);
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

/// Several columns of rolls, or one that is not first. Each makes a table.
fn by_die_column(grid: &Grid) -> Option<Vec<Grid>> {
    let is_rolled = |&column: &usize| {
        let Some(runs) = distinct_runs(grid.column(column)) else { return is_percentile(grid.column(column)) };
        match draw::key_heading(&grid.header[column].text) {
            KeyHeading::Die(formula) => {
                die::totals(&formula).is_some_and(|all| die::extent(&all) == die::extent(&runs))
            }
            KeyHeading::Roll if matches!(runs[..], [(1, 6 | 8 | 10 | 12 | 20 | 100) | (2, 12)]) => true,
            _ => is_percentile(grid.column(column)),
        }
    };
    let later: Vec<usize> = (1..grid.width()).filter(is_rolled).collect();
    let first_is_rolled = !later.is_empty() && is_rolled(&0);
    if later.is_empty()
        || (!first_is_rolled
            && grid.column(0).all(is_key)
            && (names_roll(&grid.header[0]) || !is_bare_roll(&grid.header[later[0]])))
    {
        return None;
    }
    let rolled: Vec<usize> = first_is_rolled.then_some(0).into_iter().chain(later).collect();
    let others = || (0..grid.width()).filter(|column| !rolled.contains(column));
    others().next()?;
    let side_by_side = first_is_rolled && rolled.iter().all(|column| others().any(|other| other == column + 1));
    let table = |(index, &column): (usize, &usize)| {
        if side_by_side {
            let end = rolled.get(index + 1).copied().unwrap_or(grid.width());
            let mut table = grid.select(&(column..end).collect::<Vec<_>>(), "beside another table");
            table.caption = Some(grid.header[column + 1].text.clone()).filter(|heading| !heading.is_empty());
            return table;
        }
        let shape = if rolled.len() == 1 { "die in a later column" } else { "one of several die columns" };
        let mut table = grid.select(&std::iter::once(column).chain(others()).collect::<Vec<_>>(), shape);
        if rolled.len() > 1 {
            let heading = &grid.header[column].text;
            table.label = Some(draw::without_dice(heading).unwrap_or_else(|| heading.to_string()).into());
        }
        table
    };
    Some(rolled.iter().enumerate().map(table).collect())
}

/// Columns of ranges that each span the same roll, and then the result: one table for each column.
fn by_range_column(grid: &Grid) -> Option<Vec<Grid>> {
    let extent = |column: usize| {
        let mut keys = grid.column(column).filter(|cell| !cell.is_none());
        let has_ranges = keys.clone().filter(|cell| start_of(cell) < end_of(cell)).count() > 1;
        let extent = (keys.clone().filter_map(start_of).min()?, keys.clone().filter_map(end_of).max()?);
        (has_ranges && keys.all(is_key) && matches!(extent, (2, 12 | 20) | (3, 18) | (1, 100))).then_some(extent)
    };
    let (first, result) = (extent(0)?, grid.width() - 1);
    if result < 2 || (1..result).any(|column| extent(column) != Some(first)) || grid.column(result).any(is_key) {
        return None;
    }
    let table = |column: usize| {
        let mut table = grid.select(&[column, result], "one of several columns of rolls");
        table.label = Some(std::mem::replace(&mut table.header[0].text, "Roll".into()));
        table
    };
    Some((0..result).map(table).collect())
}

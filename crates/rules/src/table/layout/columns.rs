//! Rolls that are not in the first column, are in several, or start again further down.

use super::header::only_text;
use super::{Around, spread};
use crate::formula::Formula;
use crate::table::draw::{Fit, Spread};
use crate::table::grid::{
    Grid, are_consecutive, are_nearly_consecutive, distinct_runs, end_of, has_ranges, is_key, is_percentile, start_of,
};
use crate::table::heading::{KeyHeading, heads_rolls, is_bare_roll, is_only_roll, without_dice};
use crate::table::words::COUNTS;
use crate::table::{Band, Cell, die, rolls};

/// Why a column is taken for rolls.
#[derive(PartialEq)]
enum Sign {
    /// It is headed by a die, or `Roll`.
    Headed,
    Percentile,
    /// It shares out the rolls of a die that is named nearby.
    Named(Formula),
    /// It shares out the same numbers as another column.
    Alike,
    /// It counts from 1 under `#` or nothing.
    Counted,
}

struct Numbers {
    column: usize,
    cells: Vec<Cell>,
    spread: Spread,
}

/// A table for each column of rolls, unless the first is the only one.
pub fn by_column(grid: &Grid, around: &Around<'_>) -> Option<Vec<Grid>> {
    let later: Vec<Numbers> = (1..grid.width()).filter_map(|column| numbers(grid, column, around.is_note())).collect();
    later.first()?;
    let all: Vec<Numbers> = numbers(grid, 0, around.is_note()).into_iter().chain(later).collect();
    let mut rolled: Vec<(usize, Sign)> =
        all.iter().filter_map(|numbers| Some((numbers.column, sign(grid, numbers, &all, around)?))).collect();
    let is_first_keyed = grid.column(0).all(is_key);
    let is_first_headed = is_first_keyed && heads_rolls(&grid.header[0].text);
    let is_first_rolled = rolled.first().is_some_and(|(column, _)| *column == 0);
    let is_only_counted = |(_, sign): &(usize, Sign)| *sign == Sign::Counted;
    let is_side_by_side = |rolled: &[(usize, Sign)]| {
        let is_rolled = |column: usize| rolled.iter().any(|(other, _)| *other == column);
        is_rolled(0) && rolled.iter().all(|(column, _)| column + 1 < grid.width() && !is_rolled(column + 1))
    };
    if !is_side_by_side(&rolled) || !rolled.iter().all(|found| is_only_counted(found) || found.0 == 0) {
        rolled.retain(|found| !is_only_counted(found));
    }
    // Beside other keys, one column of ranges is more likely to hold amounts than rolls.
    let is_several = rolled.iter().filter(|(column, _)| *column > 0).count() > 1;
    rolled.retain(|(column, sign)| match sign {
        _ if *column == 0 => true,
        Sign::Named(_) | Sign::Alike => !is_first_headed && (is_first_rolled || !is_first_keyed || is_several),
        Sign::Headed if is_first_keyed && !is_first_rolled => {
            !is_first_headed && is_only_roll(&grid.header[*column].text)
        }
        _ => is_first_rolled || !is_first_keyed || (is_several && !is_first_headed && around.is_note()),
    });
    let others: Vec<usize> =
        (0..grid.width()).filter(|column| rolled.iter().all(|(other, _)| other != column)).collect();
    if others.is_empty() || rolled.iter().all(|(column, _)| *column == 0) {
        return None;
    }
    let is_side_by_side = is_side_by_side(&rolled);
    let table = |(index, (column, sign)): (usize, &(usize, Sign))| {
        if is_side_by_side {
            let end = rolled.get(index + 1).map_or(grid.width(), |next| next.0);
            let mut table = grid.select(&(*column..end).collect::<Vec<_>>(), "beside another table");
            table.caption = Some(grid.header[column + 1].text.clone()).filter(|heading| !heading.is_empty());
            return table;
        }
        let shape = if rolled.len() == 1 { "die in a later column" } else { "one of several columns of rolls" };
        let mut table = grid.select(&[&[*column], &others[..]].concat(), shape);
        let heading = &grid.header[*column].text;
        table.label = (rolled.len() > 1).then(|| without_dice(heading).map_or(heading.clone(), Into::into));
        if *sign != Sign::Headed && is_bare_roll(&table.header[1].text) {
            table.header[1].text = "".into();
        }
        match sign {
            Sign::Named(formula) => table.header[0].text = formula.to_string().into(),
            Sign::Alike => table.header[0].text = "Roll".into(),
            Sign::Percentile if around.is_note() => table.header[0].text = "d100".into(),
            _ => {}
        }
        table
    };
    Some(rolled.iter().enumerate().map(table).collect())
}

/// A column whose cells are all keys, but for a remark or two.
fn numbers(grid: &Grid, column: usize, is_note: bool) -> Option<Numbers> {
    let filled = || grid.column(column).filter(|cell| !cell.is_none());
    // Rulebooks have many columns of numbers that are neither headed as rolls nor hold a range.
    let could_be_range =
        |cell: &Cell| cell.text.chars().skip(1).any(|letter| !letter.is_alphanumeric() && !",./ ".contains(letter));
    if !is_note && !filled().any(could_be_range) && !heads_rolls(&grid.header[column].text) {
        return None;
    }
    filled().take(2).any(|cell| cell.text.contains(char::is_numeric) && cell.text.len() < 24).then_some(())?;
    let mut cells = rolls::respelt(filled());
    let count = cells.len();
    cells.retain(is_key);
    ((count - cells.len()) * 8 <= count).then_some(Numbers { column, spread: spread(&cells)?, cells })
}

fn sign(grid: &Grid, numbers: &Numbers, all: &[Numbers], around: &Around<'_>) -> Option<Sign> {
    let Numbers { column, cells, spread } = numbers;
    let heading = &grid.header[*column].text;
    let is_whole = are_consecutive(cells) || (cells.len() == 1 && spread.has_ranges());
    let is_alike = |other: &&Numbers| {
        (other.spread.low, other.spread.high) == (spread.low, spread.high) && has_ranges(other.cells.iter())
    };
    let alike = all.iter().filter(is_alike).count();
    let kind = KeyHeading::read(heading);
    let is_whole = is_whole || (around.is_note() && kind.is_rolled() && are_nearly_consecutive(cells));
    match &kind {
        KeyHeading::Die(formula) if is_whole || is_in_order(cells) => {
            let fit = spread.fit(&spread.as_shown(formula.clone()));
            if fit >= Fit::Reaches || (fit == Fit::Within && is_whole && around.is_note() && is_bare_roll(heading)) {
                return Some(Sign::Headed);
            }
        }
        KeyHeading::Roll if is_whole => {
            let is_usual = spread.is_common_die() && spread.high > 4 || (spread.low, spread.high) == (2, 12);
            if is_usual || (around.is_note() && (spread.low == 1 || spread.has_ranges())) {
                return Some(Sign::Headed);
            }
        }
        _ => {}
    }
    let is_in_percent = grid.column(*column).any(|cell| cell.text.ends_with('%'));
    if is_percentile(cells.iter()) && (around.is_note() || !is_in_percent) {
        return Some(Sign::Percentile);
    }
    // Cases are often levels, and then several columns are headed so.
    if (matches!(kind, KeyHeading::Measure) || COUNTS.is_in(heading)) && (alike < 2 || *column == 0) {
        return None;
    }
    let is_shared_out = (is_whole || is_in_order(cells)) && (has_ranges(cells.iter()) || alike > 1 && *column > 0);
    if is_shared_out && let Some(formula) = around.dice().find(|formula| spread.fit(formula) >= Fit::Reaches) {
        return Some(Sign::Named(formula));
    }
    let leads_the_results = matches!((spread.low, spread.high), (2, 12 | 20) | (3, 18) | (1, 100))
        && alike + 1 == grid.width()
        && all[0].column == 0;
    let is_die = around.is_note() && spread.is_common_die() && grid.rows.len() > 2;
    if is_shared_out && alike > 1 && (leads_the_results || is_die) {
        return Some(Sign::Alike);
    }
    let is_neutral = matches!(kind, KeyHeading::Neutral) && around.is_note();
    if is_shared_out && *column > 0 && is_die && (is_neutral || spread.high == 100 && around.weight_of_words() > 0) {
        return Some(Sign::Alike);
    }
    (is_neutral && is_whole && spread.low == 1).then_some(Sign::Counted)
}

/// Whether keys rise, whatever gaps and overlaps they have.
fn is_in_order(cells: &[Cell]) -> bool {
    distinct_runs(cells).is_some() && !has_ranges(cells.iter())
        || cells.len() > 1
            && cells
                .windows(2)
                .all(|pair| start_of(&pair[0]) < start_of(&pair[1]) && end_of(&pair[0]) < end_of(&pair[1]))
}

/// Rolls that start again for each group of rows. A group is named in the first column, or on a row of its own.
pub fn by_group(grid: &Grid, around: &Around<'_>) -> Option<Vec<Grid>> {
    let is_keys = |&column: &usize| match KeyHeading::read(&grid.header[column].text) {
        KeyHeading::Neutral => column == 0,
        heading => heading.is_rolled(),
    };
    let column =
        (0..grid.width().min(2)).rfind(is_keys).filter(|column| column + 1 < grid.width() && around.is_note())?;
    let first = grid.column(column).find_map(start_of)?;
    let mut groups: Vec<Grid> = Vec::new();
    let mut title = None;
    grid.column(column).filter(|cell| start_of(cell) == Some(first)).nth(1)?;
    for row in &grid.rows {
        if let Some(only) = only_text(row) {
            title = Some(only.text.clone());
            continue;
        }
        if start_of(&row[column]) == Some(first) {
            let mut group = grid.with(grid.header[column..].to_vec(), Vec::new(), "one of several groups of rows");
            group.label = title.take().or((column > 0 && !row[0].is_empty()).then(|| row[0].text.clone()));
            groups.push(group);
        }
        groups.last_mut()?.rows.push(row[column..].to_vec());
    }
    let is_whole =
        |group: &Grid| are_consecutive(group.column(0)) || group.rows.len() == 1 && has_ranges(group.column(0));
    let is_rolled = die::is_mentioned(&grid.header[column].text) || first == 1 || first == 2;
    (is_rolled && groups.iter().all(is_whole)).then_some(groups)
}

/// Ranges whose ends have a column each, with perhaps a column of dashes between.
pub fn with_ends_joined(grid: &Grid, around: &Around<'_>) -> Option<Grid> {
    let last = 1 + usize::from(grid.width() > 3 && grid.column(1).all(Cell::is_none));
    let is_measure = matches!(KeyHeading::read(&grid.header[0].text), KeyHeading::Measure);
    (around.is_note() && last + 1 < grid.width() && grid.rows.len() > 2 && !is_measure).then_some(())?;
    let row = |row: &Vec<Cell>| {
        let (low, high) = (start_of(&row[0])?, if row[last].is_none() { end_of(&row[0]) } else { end_of(&row[last]) }?);
        let key = Cell::plain(Band::whole(low, high).to_string(), row[0].span);
        (low <= high && !has_ranges([&row[0], &row[last]].into_iter())).then(|| [&[key], &row[last + 1..]].concat())
    };
    let rows: Vec<Vec<Cell>> = grid.rows.iter().map(row).collect::<Option<_>>()?;
    let keys = || rows.iter().map(|row| &row[0]);
    let spread = spread(keys()).filter(|_| are_consecutive(keys()) && has_ranges(keys()))?;
    let die = around.dice().find(|formula| spread.fit(formula) == Fit::Exact).map(|formula| formula.to_string());
    let corner = die.or_else(|| (spread.is_common_die() && around.weight_of_words() > 0).then(String::new))?;
    let header = [&[Cell::plain(corner, grid.header[0].span)], &grid.header[last + 1..]].concat();
    Some(grid.with(header, rows, "ranges in two columns"))
}

//! From a grid of cells to the table model.

use rustc_hash::FxHashSet;

use super::dates::{self, looks_like_date};
use super::draw::{self, Clue, Fit, Setting, Spread, chance, unkeyed};
use super::grid::{Grid, Origin, is_key};
use super::heading::{KeyHeading, heads_chances, heads_rolls, without_dice};
use super::key::close_bands;
use super::{Band, Cell, Column, Draw, Key, Row, Table, die, layout, number, rolls, slips};
use crate::diagnostic::Diagnostic;
use crate::formula::Formula;
use crate::names::snake_case;
use crate::source::Span;
use crate::value::Text;

/// An untangled grid as a table. A list that nothing makes random stays prose.
pub fn table(mut grid: Grid, title: Text, setting: Setting<'_>) -> Option<Table> {
    let is_rolled = heads_rolls(&grid.header[0].text);
    let mut keys = keys(&grid, is_rolled, setting);
    let numbered = keys.iter().filter(|key| matches!(key, Key::Numbers(_))).count();
    let filled = grid.column(0).filter(|cell| !cell.is_empty()).count();
    let has_dates = || grid.column(0).any(|cell| looks_like_date(&cell.text)) && (numbered > 0 || is_rolled);
    let is_keyed = grid.width() > 1 && ((numbered > 0 && numbered * 2 >= filled) || has_dates());
    close_bands(&mut keys);
    let (draw, how) = if is_keyed {
        draw::choose(&grid, &keys, setting)
    } else if let Some(formula) = unkeyed::die(&grid, setting) {
        keys = number_rows(&mut grid, &formula);
        (Draw::Die(formula), "rows numbered in order")
    } else {
        (Draw::Lookup, "")
    };
    let is_prose = match draw {
        Draw::Lookup => grid.origin != Origin::Table || grid.is_doubtful,
        Draw::Die(_) => false,
        Draw::Unclear(_) | Draw::EachLine => grid.is_doubtful,
    };
    if is_prose {
        return None;
    }
    let mut table = assemble(grid, title, keys, draw, how);
    if is_keyed {
        table.faults.extend(table.rows.iter().filter_map(|row| dates::fault(&row.cells[0])));
    }
    if let Draw::Die(formula) = table.draw.clone() {
        table.is_in_notes = !setting.note.has_rules;
        settle_rows(&mut table, &formula);
        if table.is_in_notes {
            table.renumber(&formula);
            table.widen_to_tops();
            table.settle_overlaps();
        }
    }
    Some(table)
}

/// The changes under an `Amend:` heading, which are taken just as they are written.
pub fn amendment(grid: Grid, title: Text) -> Table {
    let mut keys: Vec<Key> = grid.column(0).map(|cell| Key::read(&cell.text)).collect();
    close_bands(&mut keys);
    let draw = match KeyHeading::read(&grid.header[0].text) {
        KeyHeading::Die(formula) if keys.iter().all(|key| matches!(key, Key::Numbers(_))) => Draw::Die(formula),
        _ => Draw::Lookup,
    };
    assemble(grid, title, keys, draw, "")
}

/// Stands for a file that could not be read, so that it is listed and explained while the others roll.
pub fn unreadable(title: Text, span: Span, reason: &str) -> Table {
    let fault = Diagnostic::error(span, reason);
    let grid = Grid { faults: vec![fault.clone()], ..Grid::new(span, Origin::Table, None, Vec::new()) };
    Table { reading: "could not be read".to_owned(), ..assemble(grid, title, Vec::new(), Draw::Unclear(fault), "") }
}

fn keys(grid: &Grid, is_rolled: bool, setting: Setting<'_>) -> Vec<Key> {
    let key = |cell: &Cell| match chance(&cell.text) {
        Some(chance) => Key::Numbers(vec![Band::only(chance)]),
        None => Key::read(&cell.text),
    };
    let as_rolls = || rolls::respelt(grid.column(0)).iter().map(key).collect::<Vec<_>>();
    // `1–50%` and `51–100%` are percentile rolls, but `25%` and `75%` are chances.
    let are_chances = || grid.column(0).all(|cell| chance(&cell.text).is_some());
    if is_rolled && (die::is_mentioned(&grid.header[0].text) || !are_chances()) {
        return as_rolls();
    }
    let is_odd =
        |cell: &Cell| cell.text.contains(char::is_numeric) && (!is_key(cell) || cell.text.contains(['%', '/']));
    if !setting.note.has_rules && grid.width() > 1 && grid.column(0).any(is_odd) && !are_chances() {
        let keys = as_rolls();
        let fits = |spread: Spread| {
            let corner = &grid.header[0].text;
            let is_neutral = matches!(KeyHeading::read(corner), KeyHeading::Neutral) || heads_chances(corner);
            let is_its_die = |clue: &Clue| spread.fit(&spread.as_shown(clue.formula.clone())) >= Fit::Reaches;
            (is_neutral && spread.is_common_die() && spread.covered.len() == 1)
                || setting.clues(grid).iter().any(is_its_die)
        };
        if keys.iter().all(|key| !key.bands().is_empty()) && Spread::of(&keys).is_some_and(fits) {
            return keys;
        }
    }
    grid.column(0).map(key).collect()
}

fn number_rows(grid: &mut Grid, formula: &Formula) -> Vec<Key> {
    let faces = unkeyed::first_faces(formula, grid.rows.len());
    let heading = &mut grid.header[0];
    heading.text = without_dice(&heading.text).unwrap_or_default().into();
    grid.header.insert(0, Cell::plain(formula.to_string(), grid.span));
    for (row, face) in grid.rows.iter_mut().zip(&faces) {
        row.insert(0, Cell::plain(face.to_string(), row[0].span));
    }
    faces.iter().map(|&face| Key::Numbers(vec![Band::whole(face, face)])).collect()
}

fn assemble(grid: Grid, title: Text, keys: Vec<Key>, draw: Draw, how: &str) -> Table {
    let kind = match (&draw, grid.origin) {
        (Draw::Lookup, _) if grid.header[0].is_empty() => "looked up by its first column".to_owned(),
        (Draw::Lookup, _) => format!("looked up by {}", grid.header[0].text),
        (Draw::Unclear(_), _) => "unclear".to_owned(),
        (Draw::EachLine, _) => "a chance for each line".to_owned(),
        (Draw::Die(_), Origin::Table) => "rolled".to_owned(),
        (Draw::Die(_), Origin::NumberedList) => "numbered list".to_owned(),
        (Draw::Die(_), Origin::KeyedList | Origin::PlainList) => "list".to_owned(),
        (Draw::Die(_), Origin::Sentence) => "list in a sentence".to_owned(),
        (Draw::Die(_), Origin::Headings) => "headings".to_owned(),
    };
    let words = std::iter::once(kind.as_str()).chain(grid.shapes.iter().copied()).chain([how]);
    let reading = words.filter(|words| !words.is_empty()).collect::<Vec<_>>().join(", ");
    let columns = columns(&grid.header, matches!(draw, Draw::Die(_) | Draw::EachLine));
    let row = |(cells, key): (Vec<Cell>, Key)| {
        let span = cells.iter().fold(cells[0].span, |span, cell| span.to(cell.span));
        Row { span, key, cells }
    };
    let rows = grid.rows.into_iter().zip(keys).map(row).collect();
    Table {
        title,
        span: grid.span,
        draw,
        columns,
        rows,
        reading,
        faults: grid.faults,
        is_in_notes: false,
        has_key_pair: grid.shapes.contains(&layout::EVERY_PAIR),
        mends: Vec::new(),
    }
}

fn columns(header: &[Cell], is_random: bool) -> Vec<Column> {
    let mut taken = FxHashSet::default();
    let mut column = |index: usize| {
        let heading = header[index].text.clone();
        let sign = if heading.starts_with(number::DASHES) && Key::bands_of(&heading).is_some() { "minus_" } else { "" };
        let stem = match (snake_case(&heading), index) {
            (name, _) if !name.is_empty() => format!("{sign}{name}"),
            _ if heading.contains('%') => "percent".to_owned(),
            _ if heading.contains('#') => "number".to_owned(),
            (_, 0) => "key".to_owned(),
            (_, 1) => "result".to_owned(),
            _ => format!("column_{}", index + 1),
        };
        let mut name = stem.clone();
        for count in 2.. {
            if taken.insert(name.clone()) {
                break;
            }
            name = format!("{stem}_{count}");
        }
        Column { heading, name: name.into() }
    };
    // A die column is no field, so the fields have first pick of the names.
    let mut columns: Vec<Column> = (usize::from(is_random)..header.len()).map(&mut column).collect();
    if is_random {
        columns.insert(0, column(0));
    }
    columns
}

/// Makes every row of a rolled table one that a number leads to.
fn settle_rows(table: &mut Table, formula: &Formula) {
    let totals = die::totals(formula).unwrap_or_default();
    if let [(1, top)] = totals[..]
        && (matches!(top, 10 | 100 | 1000) || table.rows.first().is_some_and(|row| row.cells[0].text.starts_with("00")))
    {
        read_zero_as_top(&mut table.rows, top);
    }
    if table.rows.iter().all(|row| matches!(row.key, Key::Numbers(_))) {
        return;
    }
    if table.is_in_notes {
        table.fill_keys(&totals);
    }
    let is_complete = table.gaps().is_empty() || table.forgiven_gaps().is_some();
    let mut rows = std::mem::take(&mut table.rows).into_iter().peekable();
    while let Some(mut row) = rows.next() {
        let key = &row.cells[0];
        match &row.key {
            Key::Numbers(_) => {
                // Rows with no key carry on the words of the row above.
                let rest: Vec<Row> =
                    std::iter::from_fn(|| rows.next_if(|next| is_complete && next.cells[0].is_empty())).collect();
                for (index, cell) in row.cells.iter_mut().enumerate() {
                    cell.append(" ", rest.iter().map(|more| &more.cells[index]));
                }
                table.rows.push(row);
            }
            _ if looks_like_date(&key.text) => {}
            _ => {
                let problem = if key.is_empty() {
                    "This row has no roll".to_owned()
                } else {
                    format!("`{}` is not a roll", key.text)
                };
                let fault = if is_complete {
                    Diagnostic::warning(row.span, format!("{problem}, so the row is left out of {}.", table.title))
                } else {
                    Diagnostic::error(row.span, format!("{problem} of {formula} in {}.", table.title))
                };
                table.faults.push(fault.hint("Start the row with a number or a range, such as `3`, `4–6` or `7+`."));
            }
        }
    }
}

/// A d10 shows 10 as `0`, and percentile dice show 100 as `00`.
fn read_zero_as_top(rows: &mut [Row], top: i64) {
    let ends_in_zero = rows.last().is_some_and(|row| row.key.runs().any(|run| run.0 == 0));
    if !matches!(die::extent(&slips::covered(rows)), Some((0, high)) if high == top - 1 || ends_in_zero && high < top) {
        return;
    }
    for row in rows.iter_mut().filter(|row| row.key.runs().any(|run| run.0 == 0)) {
        let wraps = !row.cells[0].text.starts_with('0');
        let runs = row.key.runs().flat_map(|run| match run {
            (0, 0) => vec![(top, top)],
            (0, start) if wraps => vec![(start, top)],
            (0, end) => vec![(1, end), (top, top)],
            other => vec![other],
        });
        row.key = Key::Numbers(runs.map(|(low, high)| Band::whole(low, high)).collect());
    }
}

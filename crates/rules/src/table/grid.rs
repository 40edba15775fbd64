//! Cells in rows, as they were written, before their shape is understood.

use super::die::{self, Run};
use super::key::plain_run;
use super::{Cell, Key};
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::source::Span;
use crate::value::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Table,
    /// Items that Markdown numbers.
    NumberedList,
    /// Bullets or lines that each start with a key or a chance.
    KeyedList,
    /// Bullets with no keys.
    PlainList,
    /// Entries that run on in a paragraph.
    Sentence,
    /// Numbered headings.
    Headings,
}

#[derive(Clone, Debug)]
pub struct Grid {
    pub span: Span,
    pub origin: Origin,
    /// Empty cells where there is none. Every row is as wide.
    pub header: Vec<Cell>,
    pub rows: Vec<Vec<Cell>>,
    /// A title that was written just above it, or in it.
    pub caption: Option<Text>,
    /// What tells it from the other tables that were written in the same grid.
    pub label: Option<Text>,
    /// It may well be something else, such as an example or a map's key, so it counts only if it is plainly rolled.
    pub is_doubtful: bool,
    /// Another list in its note has as many rows, as those for one die do.
    pub has_twin: bool,
    /// The shapes that were undone, in words.
    pub shapes: Vec<&'static str>,
    pub faults: Vec<Diagnostic>,
}

impl Grid {
    /// Short rows are padded. What a row has beyond its header stays in its last cell, with a warning.
    pub fn new(span: Span, origin: Origin, header: Option<Vec<Cell>>, mut rows: Vec<Vec<Cell>>) -> Grid {
        let used = |row: &Vec<Cell>| row.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        rows.retain(|row| used(row) > 0);
        let mut header = header.unwrap_or_default();
        // When most rows are wider than the header, it is the header that is short.
        let too_wide = rows.iter().filter(|row| used(row) > header.len()).count();
        if header.is_empty() || (too_wide * 2 > rows.len() && too_wide > 1) {
            header.resize(rows.iter().map(used).max().unwrap_or(0).clamp(1, MOST_COLUMNS), Cell::plain("", span));
        }
        let mut faults = Vec::new();
        if header.len() > limits::COLUMNS {
            let message = format!("A table of more than {} columns is past the limit.", limits::COLUMNS);
            faults.push(Diagnostic::error(span, message).hint("Split it, or turn its columns into rows."));
        }
        // Padding must not make a small file into a huge table.
        if rows.len() * header.len() > 8 * rows.iter().map(Vec::len).sum::<usize>() + 1024 {
            let message =
                format!("This table's header has {} columns, and its rows leave nearly all of them out.", header.len());
            faults.push(Diagnostic::error(span, message).hint("Remove the columns that are not used."));
            rows.clear();
        }
        for row in &mut rows {
            row.truncate(used(row).max(header.len()));
            if row.len() > header.len() {
                let surplus = row.split_off(header.len());
                let message =
                    format!("This row has {} cells, and its header has {}.", row.len() + surplus.len(), row.len());
                let hint =
                    "The surplus is read as part of the last cell. Add a column, or write a `|` in a cell as `\\|`.";
                faults.push(Diagnostic::warning(surplus[0].span, message).hint(hint));
                let last = row.len() - 1;
                row[last].append(" | ", &surplus);
            }
            if row.len() < header.len() {
                let last = row[row.len() - 1].span;
                row.resize(header.len(), Cell::plain("", Span { start: last.end, ..last }));
            }
        }
        Grid {
            span,
            origin,
            header,
            rows,
            caption: None,
            label: None,
            is_doubtful: false,
            has_twin: false,
            shapes: Vec::new(),
            faults,
        }
    }

    pub fn width(&self) -> usize {
        self.header.len()
    }

    pub fn has_header(&self) -> bool {
        self.header.iter().any(|cell| !cell.is_empty())
    }

    pub fn blank_header(&self, width: usize) -> Vec<Cell> {
        vec![Cell::plain("", self.span); width]
    }

    pub fn column(&self, index: usize) -> impl Iterator<Item = &Cell> + Clone {
        self.rows.iter().map(move |row| &row[index])
    }

    /// Another grid from the same place.
    pub fn with(&self, header: Vec<Cell>, rows: Vec<Vec<Cell>>, shape: &'static str) -> Grid {
        let (caption, label) = (self.caption.clone(), self.label.clone());
        let shapes = [&self.shapes[..], &[shape]].concat();
        Grid { header, rows, caption, label, shapes, faults: self.faults.clone(), ..*self }
    }

    /// Only these columns, without the rows that have nothing in the first.
    pub fn select(&self, columns: &[usize], shape: &'static str) -> Grid {
        let pick = |row: &Vec<Cell>| columns.iter().map(|&column| row[column].clone()).collect();
        let rows = self.rows.iter().filter(|row| !row[columns[0]].is_none()).map(pick).collect();
        self.with(pick(&self.header), rows, shape)
    }
}

/// Wider rows are cut into no more cells, so that one long line cannot pad every other to its width. The last shows that the limit is passed.
pub const MOST_COLUMNS: usize = limits::COLUMNS + 1;

pub fn is_key(cell: &Cell) -> bool {
    plain_run(&cell.text).is_some() || Key::bands_of(&cell.text).is_some()
}

/// The whole numbers that cells cover, if each is a key or nothing, and no two overlap.
pub fn distinct_runs<'a>(cells: impl IntoIterator<Item = &'a Cell>) -> Option<Vec<Run>> {
    let mut runs = Vec::new();
    for cell in cells.into_iter().filter(|cell| !cell.is_none()) {
        for band in Key::bands_of(&cell.text)? {
            runs.push(band.run()?);
        }
    }
    runs.sort_unstable();
    (runs.len() > 1 && runs.windows(2).all(|pair| pair[0].1 < pair[1].0)).then(|| die::merged(runs))
}

/// Whether cells read as the keys of one table: they leave out no number, or none that digit dice can show.
pub fn are_consecutive<'a>(cells: impl IntoIterator<Item = &'a Cell>) -> bool {
    distinct_runs(cells).is_some_and(|runs| runs.windows(2).all(|pair| follows(pair[0].1, pair[1].0)))
}

/// Whether cells read as the keys of one table, with a slip here and there.
pub fn are_nearly_consecutive<'a>(cells: impl IntoIterator<Item = &'a Cell>) -> bool {
    let runs = cells.into_iter().filter(|cell| !cell.is_none()).map(|cell| start_of(cell).zip(end_of(cell)));
    let Some(mut runs) = runs.collect::<Option<Vec<Run>>>() else { return false };
    runs.sort_unstable();
    let breaks = runs.windows(2).filter(|pair| !follows(pair[0].1, pair[1].0)).count();
    // One mistyped key breaks the count on both its sides.
    runs.len() > 3 && breaks <= 1 + runs.len() / 8
}

pub fn has_ranges<'a>(mut cells: impl Iterator<Item = &'a Cell>) -> bool {
    cells.any(|cell| start_of(cell) < end_of(cell))
}

/// Whether cells run from 1 to 100 and are spelt as only percentile dice are: `01–05`, `96–00`.
pub fn is_percentile<'a>(cells: impl Iterator<Item = &'a Cell> + Clone) -> bool {
    let mut keys = cells.filter(|cell| !cell.is_none());
    // An overlap is a slip to report, and no reason to look the table up.
    keys.clone().any(|cell| cell.text.starts_with("01") || cell.text.ends_with("00") && !cell.text.ends_with("100"))
        && keys.clone().filter_map(start_of).min() == Some(1)
        && keys.clone().filter_map(end_of).max() == Some(100)
        && keys.all(is_key)
}

/// Whether `next` is the roll after `last`, on a plain die or on digit dice.
pub fn follows(last: i64, next: i64) -> bool {
    next.checked_sub(1) == Some(last)
        || (last > 10 && next > last && next - last < 100 && next % 10 == 1 && last % 10 >= 4)
}

/// The first whole number of a key.
pub fn start_of(cell: &Cell) -> Option<i64> {
    plain_run(&cell.text).or_else(|| Key::bands_of(&cell.text)?.first()?.run()).map(|run| run.0)
}

/// The last whole number of a key.
pub fn end_of(cell: &Cell) -> Option<i64> {
    plain_run(&cell.text).or_else(|| Key::bands_of(&cell.text)?.last()?.run()).map(|run| run.1)
}

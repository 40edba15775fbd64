//! Lines that each start with a key, such as `1-2: Rats`. Markdown sees paragraphs in them, or lists with holes.

use std::ops::Range;

use super::{Source, inline, lines, lists};
use crate::table::entries::{self, Sequence};
use crate::table::grid::{Grid, Origin, has_ranges};
use crate::table::{Cell, rolls};

/// A line, with those that it wraps onto.
struct Entry<'a> {
    lines: Vec<&'a str>,
    is_keyed: bool,
    /// Markdown has it as an item of a list.
    is_item: bool,
}

/// `is_item` says whether an item of one of Markdown's lists starts at a byte.
pub fn grids(source: Source<'_>, bytes: Range<usize>, is_item: &dyn Fn(usize) -> bool) -> Vec<Grid> {
    const MOST_BETWEEN: usize = 6;
    let entries = entries(source, bytes, is_item);
    if !entries.iter().any(|entry| entry.is_keyed && !entry.is_item) {
        return Vec::new();
    }
    let span_of = |first: &Entry<'_>, last: &Entry<'_>| {
        source.span_of(first.lines[0]).to(source.span_of(last.lines[last.lines.len() - 1]))
    };
    let cell = |entry: &Entry<'_>| {
        let words = entry.lines.iter().map(|line| line.trim_end_matches('\\')).collect::<Vec<_>>().join(" ");
        let words = lines::split_block_id(&words).map_or(&*words, |(words, _)| words.trim_end());
        let words = if entry.is_item { words } else { lines::without_bullet(words) };
        inline::read(&rolls::with_plain_digits(words), span_of(entry, entry))
    };
    let cells: Vec<Cell> = entries.iter().map(cell).collect();
    let grid = |Sequence { members, rows, may_be_amounts }| {
        let (first, last) = (members[0], members[members.len() - 1]);
        // Paragraphs under numbers are as often the rooms of a map.
        let is_spread_out = last - first >= 2 * (members.len() - 1) && !has_ranges(rows.iter().map(|row| &row[0]));
        let grid = Grid::new(span_of(&entries[first], &entries[last]), Origin::KeyedList, None, rows);
        members
            .iter()
            .any(|&index| !entries[index].is_item)
            .then_some(Grid { is_doubtful: may_be_amounts || is_spread_out, ..grid })
    };
    let mut grids: Vec<Grid> = entries::sequences(&cells, MOST_BETWEEN).into_iter().filter_map(grid).collect();
    let mut start = 0;
    for run in entries.chunk_by(|a, b| a.is_keyed && b.is_keyed) {
        let rows =
            (run.len() > 1 && !run[0].is_item).then(|| lists::with_chances(&cells[start..start + run.len()])).flatten();
        grids.extend(rows.map(|rows| Grid::new(span_of(&run[0], &run[run.len() - 1]), Origin::KeyedList, None, rows)));
        start += run.len();
    }
    grids
}

fn entries<'a>(source: Source<'a>, bytes: Range<usize>, is_item: &dyn Fn(usize) -> bool) -> Vec<Entry<'a>> {
    let mut entries: Vec<Entry<'a>> = Vec::new();
    let (mut is_open, mut in_sublist) = (false, false);
    let mut lines = lines::of(&source.text[bytes]).map(lines::content).peekable();
    while let Some(line) = lines.next() {
        if line.is_empty() || lines::is_rule(line) || lines::is_layout(line) {
            is_open = false;
            continue;
        }
        let is_item = is_item(source.span_of(line).start as usize);
        let key = key_start(if is_item { line } else { lines::without_bullet(line) });
        // A list that starts right under a row is part of that row.
        let is_under_row = is_open && entries.last().is_some_and(|above| !above.is_item);
        in_sublist = is_item && is_under_row && (in_sublist || key.is_none_or(is_first));
        let is_keyed = key.is_some() && !in_sublist;
        let is_over_first_row =
            || lines.clone().find(|line| !line.is_empty()).and_then(key_start).is_some_and(is_first);
        match entries.last_mut() {
            Some(entry) if in_sublist || is_open && !is_keyed && !lines::is_title(line) && !is_over_first_row() => {
                entry.lines.push(line)
            }
            _ => {
                entries.push(Entry { lines: vec![line], is_keyed, is_item });
                is_open = is_keyed;
            }
        }
    }
    entries
}

fn is_first(line: &str) -> bool {
    line.trim_start_matches('0').strip_prefix('1').is_some_and(|rest| !rest.starts_with(char::is_numeric))
}

/// A line from its first number on, if no more than marks and words such as `On a` come before it.
fn key_start(line: &str) -> Option<&str> {
    let is_face = |letter: char| ('⚀'..='⚅').contains(&letter);
    let line = rolls::without_opening(line.trim_start_matches(['*', '_']));
    let line = line.trim_start_matches(|first: char| {
        "*_([`<>≤≥#".contains(first) || (!first.is_ascii() && !first.is_alphanumeric() && !is_face(first))
    });
    line.starts_with(|first: char| first.is_numeric() || is_face(first)).then_some(line)
}

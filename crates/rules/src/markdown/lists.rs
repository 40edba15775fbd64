//! Lists, and runs of numbered lines, as grids.

use std::ops::Range;

use super::{Source, inline, lines};
use crate::table::grid::{Grid, Origin, are_consecutive, start_of};
use crate::table::read::chance;
use crate::table::{Cell, Key, die};

/// A Markdown list, given the bytes of each item.
pub fn list(source: Source<'_>, items: &[Range<usize>], is_numbered: bool) -> Option<Grid> {
    let span = source.span(items.first()?.start..items.last()?.end);
    let (markers, cells): (Vec<Cell>, Vec<Cell>) = items.iter().map(|bytes| item(source, bytes.clone())).unzip();
    if is_numbered {
        // Markdown lets every item be written `1.`, and numbers them itself.
        let numbers: Vec<Option<i64>> = markers.iter().map(start_of).collect();
        let as_written = numbers.windows(2).all(|pair| pair[0] < pair[1]);
        let first = numbers[0].unwrap_or(1);
        let number = |(index, marker): (usize, Cell)| {
            if as_written { marker } else { Cell::plain((first + index as i64).to_string(), marker.span) }
        };
        let rows = markers.into_iter().enumerate().map(number).zip(cells).map(|(key, cell)| vec![key, cell]);
        return Some(Grid::new(span, Origin::NumberedList, None, rows.collect()));
    }
    // The first bullet may only say what to roll.
    if let Some(rows) = cells
        .get(1..)
        .filter(|rest| {
            rest.len() > 1 && die::is_mentioned(&cells[0].text) && cells[0].text.to_lowercase().starts_with("roll")
        })
        .and_then(keyed)
    {
        return Some(Grid { caption: Some(cells[0].text.clone()), ..Grid::new(span, Origin::KeyedList, None, rows) });
    }
    Some(match keyed(&cells) {
        Some(rows) => Grid::new(span, Origin::KeyedList, None, rows),
        None => Grid::new(span, Origin::PlainList, None, cells.into_iter().map(|cell| vec![cell]).collect()),
    })
}

/// Runs of lines that each start with a key, such as `1-2: Rats`. Markdown sees paragraphs in them, or lists with holes.
pub fn numbered_lines(source: Source<'_>, bytes: Range<usize>) -> Vec<Grid> {
    let starts_with_number =
        |line: &str| line.trim_start_matches(['*', '_', '(']).starts_with(|first: char| first.is_ascii_digit());
    let mut grids = Vec::new();
    // Each entry, with the lines that it wraps onto.
    let mut entries: Vec<Vec<&str>> = Vec::new();
    let mut is_open = false;
    for line in lines::of(&source.text[bytes]).map(lines::content) {
        match entries.last_mut() {
            _ if line.is_empty() => is_open = false,
            _ if starts_with_number(line) => {
                entries.push(vec![line]);
                is_open = true;
            }
            Some(entry) if is_open => entry.push(line),
            _ => grids.extend(run_of_entries(source, &std::mem::take(&mut entries))),
        }
    }
    grids.extend(run_of_entries(source, &entries));
    grids
}

fn run_of_entries(source: Source<'_>, entries: &[Vec<&str>]) -> Option<Grid> {
    if let [only] = entries {
        // A whole table on one line: `1-2: rats | 3-5: bats | 6: cats`.
        let parts: Vec<Vec<&str>> = only[0].split(['|', ';', '·']).map(|part| vec![part.trim()]).collect();
        return (parts.len() > 2 && parts.iter().all(|part| part[0].contains(": ")))
            .then(|| run_of_entries(source, &parts))?;
    }
    let [first, .., last] = entries else { return None };
    let span_of = |first: &[&str], last: &[&str]| source.span_of(first[0]).to(source.span_of(last[last.len() - 1]));
    let cell = |entry: &Vec<&str>| {
        let words = entry.iter().map(|line| line.trim_end_matches('\\')).collect::<Vec<_>>().join(" ");
        inline::read(
            lines::split_block_id(&words).map_or(&*words, |(words, _)| words.trim_end()),
            span_of(entry, entry),
        )
    };
    let cells: Vec<Cell> = entries.iter().map(cell).collect();
    Some(Grid::new(span_of(first, last), Origin::KeyedList, None, keyed(&cells)?))
}

/// An item's marker and its words.
fn item(source: Source<'_>, bytes: Range<usize>) -> (Cell, Cell) {
    let text = source.text[bytes].trim();
    let text = lines::split_block_id(text).map_or(text, |(before, _)| before.trim_end());
    let (marker, words) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    let joined = lines::of(words).map(lines::content).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
    let marker = Cell::plain(marker.trim_end_matches(['.', ')']), source.span_of(marker));
    (marker, inline::read(&joined, source.span_of(words.trim())))
}

/// Each cell parted into its key and the rest, if the keys are chances or follow one another.
fn keyed(cells: &[Cell]) -> Option<Vec<Vec<Cell>>> {
    let chances: Vec<_> = cells.iter().map(|cell| split(cell, |key| chance(key).is_some(), true)).collect();
    if chances.iter().flatten().count() * 2 >= cells.len() {
        let certain = |cell: &Cell| vec![Cell::plain("100%", cell.span), cell.clone()];
        return Some(chances.into_iter().zip(cells).map(|(row, cell)| row.unwrap_or_else(|| certain(cell))).collect());
    }
    [true, false].into_iter().find_map(|needs_mark| {
        // A number on its own is a row that is still to be written.
        let unwritten =
            |cell: &Cell| cell.text.parse::<u32>().is_ok().then(|| vec![cell.clone(), Cell::plain("", cell.span)]);
        let rows = cells.iter().map(|cell| {
            split(cell, |key| Key::bands_of(key).is_some(), needs_mark)
                .or_else(|| unwritten(cell))
                .or_else(|| worded(cell))
        });
        rows.collect::<Option<Vec<_>>>()
            .filter(|rows| rows.iter().any(|row| !row[1].is_empty()) && are_consecutive(rows.iter().map(|row| &row[0])))
    })
}

/// `Odd (1, 3, 5): left`, parted into its rolls and the rest.
fn worded(cell: &Cell) -> Option<Vec<Cell>> {
    let (key, rest) = cell.text.split_once(": ")?;
    Some(vec![Cell::plain(Key::rolls_among_words(key)?, cell.span), cell.after(cell.text.len() - rest.len())])
}

/// The key that starts a line of plain text, such as `4–6: Rats`, and the words after it.
pub fn split_key(line: &str) -> Option<(&str, &str)> {
    let cell = Cell::plain(line, crate::Span::NOWHERE);
    let parts = split(&cell, |key| Key::bands_of(key).is_some(), false)?;
    let start = line.find(parts[0].text.as_str())?;
    Some((&line[start..start + parts[0].text.len()], &line[line.len() - parts[1].text.len()..]))
}

/// Parts `4–6: Rats` after the longest start that is a key. With `needs_mark`, a space alone does not end one.
fn split(cell: &Cell, is_key: impl Fn(&str) -> bool, needs_mark: bool) -> Option<Vec<Cell>> {
    const LONGEST_KEY: usize = 24;
    const MARKS: [char; 9] = [':', '.', ')', '=', '-', '–', '—', '→', '|'];
    let text = cell.text.as_str();
    if !text.starts_with(|first: char| first.is_ascii_digit() || "(<≤-−".contains(first)) {
        return None;
    }
    let ends =
        text.char_indices().take(LONGEST_KEY).filter(|(_, letter)| letter.is_whitespace() || MARKS.contains(letter));
    let part = |(end, _): (usize, char)| {
        let (key, rest) = (text[..end].trim_start_matches('('), text[end..].trim_start());
        let words = rest
            .strip_prefix(MARKS)
            .filter(|words| !words.starts_with(|first: char| first.is_ascii_digit()) || rest.starts_with(':'));
        let words =
            words.or((!needs_mark && text[end..].starts_with(char::is_whitespace)).then_some(rest))?.trim_start();
        let is_whole = key.ends_with(|last: char| last.is_alphanumeric() || "+%".contains(last))
            || (key.ends_with('-') && rest.starts_with(':'));
        let runs_on =
            key.contains(char::is_whitespace) && key.split_whitespace().all(|word| word.parse::<u32>().is_ok());
        (is_whole && !runs_on && !words.is_empty() && is_key(key))
            .then(|| vec![Cell::plain(key, cell.span), cell.after(text.len() - words.len())])
    };
    if needs_mark { ends.filter_map(part).next() } else { ends.filter_map(part).last() }
}

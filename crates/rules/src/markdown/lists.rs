//! Markdown's lists as grids.

use std::ops::Range;

use super::{Source, inline, lines};
use crate::table::draw::chance;
use crate::table::entries::{self, Sequence};
use crate::table::grid::{Grid, Origin, are_consecutive, has_ranges, start_of};
use crate::table::{Cell, die};

struct Item {
    marker: Cell,
    words: Cell,
    bytes: Range<usize>,
}

/// Given the bytes of each item.
pub fn grids(source: Source<'_>, items: &[Range<usize>], is_numbered: bool) -> Vec<Grid> {
    let items: Vec<Item> = items.iter().map(|bytes| item(source, bytes.clone())).collect();
    if !is_numbered {
        return bullets(source, &items);
    }
    // Markdown makes one list of two that stand close together.
    let number = |index: usize| number_of(&items, index);
    let starts_again =
        |&index: &usize| number(index - 1) > Some(1) && (number(index), number(index + 1)) == (Some(1), Some(2));
    let starts: Vec<usize> =
        std::iter::once(0).chain((1..items.len()).filter(starts_again)).chain([items.len()]).collect();
    starts.windows(2).map(|ends| numbered(source, &items[ends[0]..ends[1]])).collect()
}

/// A list that starts `00` counts from nothing.
fn number_of(items: &[Item], index: usize) -> Option<i64> {
    let marker = &items.get(index)?.marker;
    if index == 0 && marker.text == "00" { Some(0) } else { start_of(marker) }
}

fn span_of(source: Source<'_>, items: &[Item]) -> crate::Span {
    source.span(items[0].bytes.start..items[items.len() - 1].bytes.end)
}

fn words_of(items: &[Item]) -> Vec<Cell> {
    items.iter().map(|item| item.words.clone()).collect()
}

fn numbered(source: Source<'_>, items: &[Item]) -> Grid {
    let span = span_of(source, items);
    // The numbers may only be Markdown's, before rolls of the author's own.
    if items[0].words.text.contains(|digit: char| digit.is_ascii_digit())
        && let Some(rows) = entries::one_sequence(&words_of(items))
        && has_ranges(rows.iter().map(|row| &row[0]))
    {
        return Grid::new(span, Origin::KeyedList, None, rows);
    }
    // Markdown lets every item be written `1.`, and numbers them itself.
    let numbers: Vec<Option<i64>> = (0..items.len()).map(|index| number_of(items, index)).collect();
    let as_written =
        numbers.windows(2).all(|pair| pair[0] < pair[1]) || are_consecutive(items.iter().map(|item| &item.marker));
    let first = numbers[0].unwrap_or(1);
    let row = |(index, Item { marker, words, .. }): (usize, &Item)| {
        let key =
            if as_written { marker.clone() } else { Cell::plain((first + index as i64).to_string(), marker.span) };
        vec![key, words.clone()]
    };
    Grid::new(span, Origin::NumberedList, None, items.iter().enumerate().map(row).collect())
}

fn bullets(source: Source<'_>, items: &[Item]) -> Vec<Grid> {
    let (span, cells) = (span_of(source, items), words_of(items));
    let sequences = entries::sequences(&cells, 1);
    // The numbers of `1 in 6` and `2 in 6` count upwards too.
    if (sequences.is_empty() || cells.iter().all(|cell| cell.text.contains(" in ")))
        && let Some(rows) = with_chances(&cells)
    {
        return vec![Grid::new(span, Origin::KeyedList, None, rows)];
    }
    let keyed = |Sequence { members, rows, may_be_amounts }| {
        let span = span_of(source, &items[members[0]..=members[members.len() - 1]]);
        Grid { is_doubtful: may_be_amounts, ..Grid::new(span, Origin::KeyedList, None, rows) }
    };
    let mut grids: Vec<Grid> = sequences.into_iter().map(keyed).collect();
    grids.extend(
        entries::keyed_at_end(&cells)
            .map(|rows| Grid { is_doubtful: true, ..Grid::new(span, Origin::KeyedList, None, rows) }),
    );
    if grids.iter().all(|grid| grid.is_doubtful) {
        // The first bullet may only say what to roll.
        let skipped = usize::from(items.len() > 2 && cells[0].text.ends_with(':') && die::is_mentioned(&cells[0].text));
        let rows = cells.into_iter().skip(skipped).map(|cell| vec![cell]).collect();
        grids.push(Grid::new(span_of(source, &items[skipped..]), Origin::PlainList, None, rows));
    }
    grids
}

/// Each cell parted into its chance and the rest, if half of them start with one. The others are certain.
pub fn with_chances(cells: &[Cell]) -> Option<Vec<Vec<Cell>>> {
    let parted = |cell: &Cell| {
        let mut partings = entries::partings(&cell.text);
        let (key, words) = partings.find_map(|(key, mark, words)| {
            let words = words.strip_prefix("chance of ").or(mark.map(|_| words))?;
            (!words.is_empty() && chance(key).is_some()).then_some((key, words))
        })?;
        Some(vec![Cell::plain(key, cell.span), cell.after(cell.text.len() - words.len())])
    };
    let rows: Vec<_> = cells.iter().map(parted).collect();
    let certain = |cell: &Cell| vec![Cell::plain("100%", cell.span), cell.clone()];
    (rows.iter().flatten().count() * 2 >= cells.len())
        .then(|| rows.into_iter().zip(cells).map(|(row, cell)| row.unwrap_or_else(|| certain(cell))).collect())
}

fn item(source: Source<'_>, mut bytes: Range<usize>) -> Item {
    let mut text = source.text[bytes.clone()].trim();
    // Markdown runs an item on into the title of the next list.
    if let Some((own, last)) = text.rsplit_once('\n')
        && !last.starts_with([' ', '\t'])
        && lines::is_title(lines::content(last))
    {
        text = own.trim_end();
        bytes.end = source.span_of(text).end as usize;
    }
    let text = lines::split_block_id(text).map_or(text, |(before, _)| before.trim_end());
    let (marker, words) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    // A task's box.
    let words = ["[ ] ", "[x] ", "[X] "].iter().find_map(|task| words.trim_start().strip_prefix(task)).unwrap_or(words);
    let joined = lines::of(words)
        .map(lines::content)
        .filter(|line| !line.is_empty() && !lines::is_layout(line))
        .collect::<Vec<_>>()
        .join(" ");
    let marker = Cell::plain(marker.trim_end_matches(['.', ')']), source.span_of(marker));
    Item { marker, words: inline::read(&joined, source.span_of(words.trim())), bytes }
}

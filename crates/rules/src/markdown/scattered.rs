//! Tables that a conversion or a web page has left as loose pieces: a cell to a line, or an entry to a tag.

use std::ops::Range;

use super::{Source, html, lines};
use crate::table::entries::{self, Sequence};
use crate::table::grid::{Grid, Origin, are_consecutive, has_ranges, is_key, start_of};
use crate::table::{Cell, heads_rolls};

const MOST_COLUMNS: usize = 6;

pub fn grids(source: Source<'_>, bytes: Range<usize>) -> Vec<Grid> {
    let text = &source.text[bytes];
    let pieces = || lines::of(text).map(lines::content).filter(|line| !lines::is_rule(line)).flat_map(html::pieces);
    let could_be_key = |piece: &&str| piece.len() < 16 && piece.trim_start_matches('*').starts_with(char::is_numeric);
    let is_html = lines::of(text).filter(|line| line.contains('<')).flat_map(html::pieces).nth(2).is_some();
    if !is_html && pieces().filter(could_be_key).nth(2).is_none() {
        return Vec::new();
    }
    // A colon starts the meaning in a definition list.
    let cells: Vec<Cell> = pieces()
        .map(|piece| source.cell(piece.strip_prefix(": ").unwrap_or(piece)))
        .filter(|cell| !cell.is_empty())
        .collect();
    let mut grids = Vec::new();
    let mut first = 0;
    while first < cells.len() {
        let found = by_rows(&cells, first).or_else(|| by_columns(&cells, first));
        first += found.as_ref().map_or(1, |grid| grid.rows.len() * grid.width());
        grids.extend(found);
    }
    if is_html {
        let is_tagged = |cell: &Cell| source.text[..cell.span.start as usize].trim_end().ends_with('>');
        let keyed = |Sequence { members, rows, may_be_amounts }| {
            let span = cells[members[0]].span.to(cells[members[members.len() - 1]].span);
            (members.iter().skip(1).all(|&index| is_tagged(&cells[index])) && members.len() > 2)
                .then(|| Grid { is_doubtful: may_be_amounts, ..Grid::new(span, Origin::KeyedList, None, rows) })
        };
        let sequences = entries::sequences(&cells, 0).into_iter();
        grids.extend(sequences.filter(|sequence| sequence.rows.iter().all(|row| !row[1].is_empty())).filter_map(keyed));
    }
    grids
}

/// Parts each row whose cells hold several rows, with a `<br>` between them.
pub fn unstack(source: Source<'_>, grid: &mut Grid) {
    let stack = |cell: &Cell| html::pieces(&source.text[cell.span.bytes()]).map(|piece| source.cell(piece)).collect();
    let unstacked = |row: &[Cell]| {
        let could_be = row.len() > 1 && row[0].text.starts_with(char::is_numeric) && row[0].text.contains(' ');
        let stacks: Vec<Vec<Cell>> = could_be.then(|| row.iter().map(stack).collect())?;
        let count = stacks[0].len();
        (are_consecutive(&stacks[0]) && stacks.iter().all(|stack| stack.len() == count)).then_some(())?;
        Some((0..count).map(|index| stacks.iter().map(|stack| stack[index].clone()).collect()).collect())
    };
    let rows = std::mem::take(&mut grid.rows);
    grid.rows = rows.into_iter().flat_map(|row| unstacked(&row).unwrap_or_else(|| vec![row])).collect();
}

/// Whether a cell could be a table's lowest key, and is not amid others.
fn opens(cells: &[Cell], first: usize) -> bool {
    let is_low = matches!(start_of(&cells[first]), Some(..=3 | 11));
    is_low && !cells[..first].last().is_some_and(is_key)
}

/// A key, its cells, the next key. The rows of a table that was set in two columns come out of order.
fn by_rows(cells: &[Cell], first: usize) -> Option<Grid> {
    const MOST_ROWS: usize = 200;
    opens(cells, first).then_some(())?;
    let of_width = |width: usize| {
        let header = first.checked_sub(width).map(|start| &cells[start..first]);
        let header = header.filter(|header| header[0].text.len() < 12 && heads_rolls(&header[0].text));
        (width == 2 || header.is_some()).then_some(())?;
        let is_row = |row: &&[Cell]| is_key(&row[0]) && !row[1..].iter().all(is_key);
        let mut rows = cells[first..].chunks_exact(width).take(MOST_ROWS).take_while(is_row);
        // The next table may follow at once.
        let rows = rows.next().into_iter().chain(rows.take_while(|row| row[0].text != cells[first].text));
        let mut rows: Vec<Vec<Cell>> = rows.map(<[Cell]>::to_vec).collect();
        let span = header.map_or(&cells[first], |header| &header[0]).span.to(rows.last()?[width - 1].span);
        rows.sort_by_cached_key(|row| start_of(&row[0]));
        // More of it may follow after a longer result, and then it is read as numbered lines.
        let next = cells[first + rows.len() * width..].iter().take(MOST_COLUMNS).find(|cell| is_key(cell));
        let is_cut_short = next.is_some_and(|next| are_consecutive([&rows[rows.len() - 1][0], next]));
        let origin = if header.is_some() { Origin::Table } else { Origin::KeyedList };
        let grid = Grid::new(span, origin, header.map(<[Cell]>::to_vec), rows);
        (is_whole(&grid) && !is_cut_short).then_some(Grid { is_doubtful: !has_ranges(grid.column(0)), ..grid })
    };
    (2..=MOST_COLUMNS).find_map(of_width)
}

/// All the keys, and then all the results.
fn by_columns(cells: &[Cell], first: usize) -> Option<Grid> {
    opens(cells, first).then_some(())?;
    let (keys, rest) = cells[first..].split_at(cells[first..].iter().position(|cell| !is_key(cell))?);
    // With a line more or less, a heading may be among them, and nothing shows which result is whose.
    let results = Some(rest).filter(|rest| rest.len() == keys.len() && !rest.iter().any(is_key))?;
    let rows = keys.iter().zip(results).map(|(key, result)| vec![key.clone(), result.clone()]).collect();
    let grid = Grid::new(keys[0].span.to(results.last()?.span), Origin::KeyedList, None, rows);
    is_whole(&grid).then_some(Grid { is_doubtful: true, ..grid })
}

fn is_whole(grid: &Grid) -> bool {
    grid.rows.len() > 2 && are_consecutive(grid.column(0))
}

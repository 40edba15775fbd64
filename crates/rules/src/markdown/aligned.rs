//! Tables whose columns are parted by tabs, runs of spaces or the bars of a drawn box.

use std::ops::Range;

use super::{Source, lines};
use crate::table::grid::{Grid, MOST_COLUMNS, Origin, is_key};

pub fn grids(source: Source<'_>, bytes: Range<usize>) -> Vec<Grid> {
    let mut grids = Vec::new();
    let mut run: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in lines::of(&source.text[bytes]).map(lines::content).filter(|line| !lines::is_rule(line)) {
        let cells = cells(line);
        let is_wider = run.first().is_some_and(|(_, first)| cells.len() > first.len());
        if cells.len() < 2 || is_wider {
            grids.extend(grid(source, &std::mem::take(&mut run)));
        }
        run.extend((cells.len() > 1).then_some((line, cells)));
    }
    grids.extend(grid(source, &run));
    grids
}

fn cells(line: &str) -> Vec<&str> {
    if line.contains(lines::is_upright) {
        return line.trim_matches(lines::is_upright).splitn(MOST_COLUMNS, lines::is_upright).collect();
    }
    if !line.contains('\t') && !line.contains("  ") || lines::without_bullet(line).len() < line.len() {
        return Vec::new();
    }
    let cells = line.split('\t').flat_map(|part| part.split("  ")).filter(|cell| !cell.trim().is_empty());
    let cells: Vec<&str> = cells.take(MOST_COLUMNS).collect();
    // `1.  Rats` is an item of a list.
    if cells.len() == 2 && cells[0].ends_with(['.', ')']) && cells[0].len() < 5 { Vec::new() } else { cells }
}

/// A short row does not show which of its cells is empty, so only the last rows may be short.
fn grid(source: Source<'_>, run: &[(&str, Vec<&str>)]) -> Option<Grid> {
    let [(first, _), .., (last, _)] = run else { return None };
    if run.windows(2).any(|pair| pair[0].1.len() < pair[1].1.len()) {
        return None;
    }
    let mut rows: Vec<Vec<_>> =
        run.iter().map(|(_, cells)| cells.iter().map(|cell| source.cell(cell)).collect()).collect();
    let header = (!rows[0].iter().any(is_key) && rows[1].iter().any(is_key)).then(|| rows.remove(0));
    if rows.len() < 2 {
        return None;
    }
    let span = source.span_of(first).to(source.span_of(last));
    Some(Grid { is_doubtful: true, ..Grid::new(span, Origin::Table, header, rows) })
}

//! Tables written with pipes.
//!
//! Rows are split here and not by the Markdown parser, which drops surplus cells without a word, and refuses tables that
//! other dialects take: those with no header, or with a rule of another width.

use std::ops::Range;

use super::lines::{self, is_rule};
use super::{Source, html};
use crate::table::Cell;
use crate::table::grid::{Grid, MOST_COLUMNS, Origin, is_key};

/// The tables in a stretch of prose, in order.
pub fn tables(source: Source<'_>, bytes: Range<usize>) -> Vec<Grid> {
    let text = &source.text[bytes.clone()];
    let mut grids: Vec<Grid> = Vec::new();
    if !text.contains('|') && !text.contains('<') {
        return grids;
    }
    let mut run: Vec<&str> = Vec::new();
    let mut html_end = 0;
    // Some editors leave an empty line after every row.
    let (mut is_spaced, mut follows_gap) = (false, false);
    for line in rows_and_lines(text) {
        let start = source.span_of(line).start as usize;
        if start < html_end {
            continue;
        }
        let tag = html::table_start(line);
        // Pandoc rules its rows off with `+---+`.
        let is_row = (line.contains('|') && tag != Some(0)) || (line.starts_with('+') && is_rule(line));
        let is_closed = |line: &&str| line.starts_with('|') && line.ends_with('|');
        if line.is_empty() && !follows_gap && (run.len() == 1 || is_spaced) && run.last().is_some_and(is_closed) {
            (is_spaced, follows_gap) = (true, true);
            continue;
        }
        if !is_row || (follows_gap && !is_closed(&line)) {
            grids.extend(table(source, &std::mem::take(&mut run)));
        }
        (is_spaced, follows_gap) = (is_row && follows_gap && !run.is_empty(), false);
        if is_row {
            run.push(line);
        } else if let Some(at) = tag {
            let grid = html::table(source, start + at..bytes.end);
            html_end = grid.span.end as usize;
            grids.push(grid);
        }
    }
    grids.extend(table(source, &run));
    grids.retain(|grid| !grid.rows.is_empty() || grid.has_header());
    grids
}

/// Each line, but a row whose last cell runs on over several is one.
fn rows_and_lines(text: &str) -> impl Iterator<Item = &str> {
    const MOST_LINES: usize = 8;
    let offset = move |line: &str| line.as_ptr().addr() - text.as_ptr().addr();
    let mut lines = lines::of(text).map(lines::content);
    std::iter::from_fn(move || {
        let line = lines.next()?;
        if !line.starts_with('|') || line.ends_with('|') || is_rule(line) {
            return Some(line);
        }
        let mut ahead = lines.clone().take(MOST_LINES).enumerate();
        let Some((before, piped)) = ahead.find(|(_, next)| next.contains('|')) else { return Some(line) };
        let count = match (piped.len() > 1 && piped.starts_with('|'), piped.ends_with('|')) {
            (false, true) if !is_rule(piped) => before + 1,
            (true, _)
                if lines.clone().take(before).all(|next| !next.is_empty() && !lines::is_title(next))
                    && !ahead.next().is_some_and(|(_, next)| is_rule(next)) =>
            {
                before
            }
            _ => 0,
        };
        let last = lines.by_ref().take(count).last().unwrap_or(line);
        Some(&text[offset(line)..offset(last) + last.len()])
    })
}

/// The table in a run of lines that all hold a pipe.
fn table(source: Source<'_>, run: &[&str]) -> Option<Grid> {
    // A rule may also stand above the header.
    let is_boxed = run.len() > 2 && is_rule(run[0]) && is_rule(run[2]) && !is_rule(run[1]);
    let rule = if is_boxed {
        Some(2)
    } else {
        run.iter().position(|line| is_rule(line) && (line.contains(['-', '=']) || run.get(1) == Some(line)))
    };
    let (header, body) = match rule {
        Some(0) => (None, &run[1..]),
        Some(rule) => (Some(run[rule - 1]), &run[rule + 1..]),
        None if run.len() > 1 => (None, run),
        None => return None,
    };
    let start = run[if is_boxed { 0 } else { rule.unwrap_or(0).saturating_sub(1) }];
    // Jekyll's `|===` starts a footer.
    let footer = body.iter().position(|line| line.starts_with("|==") && is_rule(line)).filter(|&at| at > 0);
    let body = &body[..footer
        .filter(|&at| body[at..].iter().all(|line| !is_key(&cells(source, line, 0)[0])))
        .unwrap_or(body.len())];
    // A row of single dashes holds nothing, and is no rule.
    let body = body.iter().filter(|line| !((line.contains("--") || line.contains("==")) && is_rule(line)));
    let mut header = header.map(|line| cells(source, line, 0));
    let is_bare = body.clone().next_back().is_some_and(|line| !line.starts_with('|'));
    let mut rows: Vec<Vec<Cell>> = body.map(|line| cells(source, line, header.as_ref().map_or(0, Vec::len))).collect();
    // Where rows have no outer pipes, one that starts the header follows an empty corner.
    let width = rows.last().map_or(0, Vec::len);
    if let Some(first) = header
        .as_mut()
        .or(rows.first_mut())
        .filter(|first| is_bare && start.starts_with('|') && first.len() + 1 == width)
    {
        first.insert(0, Cell::plain("", source.span_of(start)));
    }
    if let (Some(header), Some(rule)) = (&mut header, rule) {
        let width = run[rule].split(['|', '+']).filter(|part| !part.trim().is_empty()).count().min(MOST_COLUMNS);
        header.resize(width.max(header.len()), Cell::plain("", source.span_of(start)));
    }
    let is_table = rule.is_some()
        || run.iter().all(|line| line.starts_with('|') && line.ends_with('|'))
        || rows[1..].iter().all(|row| row.len() > 1 && is_key(&row[0]));
    let span = source.span_of(start).to(source.span_of(run[run.len() - 1]));
    is_table.then(|| Grid::new(span, Origin::Table, header, rows))
}

fn cells(source: Source<'_>, line: &str, width: usize) -> Vec<Cell> {
    let line = lines::split_block_id(line)
        .filter(|(row, _)| row.trim_end().ends_with('|'))
        .map_or(line, |(row, _)| row.trim_end());
    let line = line.strip_prefix('|').unwrap_or(line);
    let bytes = line.as_bytes();
    let mut cells = Vec::with_capacity(width.min(line.len() / 2 + 1));
    let (mut start, mut at) = (0, 0);
    while at < bytes.len() && cells.len() + 1 < MOST_COLUMNS {
        match bytes[at] {
            b'\\' => at += 1,
            // The pipe of `[[Note|label]]` is often left bare.
            b'[' if bytes.get(at + 1) == Some(&b'[') => {
                let link = bytes[at..].windows(2).take(200).position(|pair| pair == b"]]");
                at += link
                    .filter(|&end| bytes[at..at + end].iter().filter(|&&byte| byte == b'|').count() == 1)
                    .unwrap_or(0);
            }
            b'|' => {
                cells.push(source.cell(&line[start..at]));
                start = at + 1;
            }
            _ => {}
        }
        at += 1;
    }
    if start < line.len() || cells.is_empty() {
        cells.push(source.cell(&line[start..]));
    }
    cells
}

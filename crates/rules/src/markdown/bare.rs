//! Results with neither key nor bullet: one to a line, or one to a paragraph.

use std::ops::Range;

use super::{Source, lines};
use crate::table::grid::{Grid, Origin};

/// `is_item` says whether an item of one of Markdown's lists starts at a byte.
pub fn grids(source: Source<'_>, bytes: Range<usize>, is_item: &dyn Fn(usize) -> bool) -> Vec<Grid> {
    let all: Vec<&str> = lines::of(&source.text[bytes]).collect();
    let is_blank = |index: &usize| lines::content(all[*index]).is_empty();
    let is_result = |index: &usize| {
        let line = lines::content(all[*index]);
        line.starts_with(|first: char| first.is_alphabetic() || "\"“*_[".contains(first))
            && !is_item(source.span_of(line).start as usize)
            && !lines::is_title(line.trim_end_matches('\\'))
    };
    let filled: Vec<usize> = (0..all.len()).filter(|index| !is_blank(index)).collect();
    let is_alone =
        |index: usize| (index == 0 || is_blank(&(index - 1))) && (index + 1 == all.len() || is_blank(&(index + 1)));
    let go_together =
        |a: &usize, b: &usize| is_result(a) && is_result(b) && (a + 1 == *b || is_alone(*a) && is_alone(*b));
    let grid = |run: &[usize]| {
        let results: Vec<&str> = run.iter().map(|&index| lines::content(all[index]).trim_end_matches('\\')).collect();
        let is_short = results.iter().all(|result| result.len() < 40);
        let is_wrapped =
            !is_short && results.iter().any(|result| result.starts_with(char::is_lowercase)) && !is_lettered(&results);
        if is_wrapped || (is_alone(run[0]) && run.len() < 6) {
            return None;
        }
        let indent = |index: usize| all[index].len() - all[index].trim_start().len();
        let is_under_label = run[0]
            .checked_sub(1)
            .is_some_and(|above| !is_blank(&above) && run.iter().all(|&index| indent(index) > indent(above)));
        let marker = if is_lettered(&results) { 2 } else { 0 };
        let rows = results.iter().map(|result| vec![source.cell(&result[marker..])]).collect();
        let span = source.span_of(results[0]).to(source.span_of(results[results.len() - 1]));
        Some(Grid { is_doubtful: !is_under_label, ..Grid::new(span, Origin::PlainList, None, rows) })
    };
    filled.chunk_by(go_together).filter(|run| run.len() > 3).filter_map(grid).collect()
}

/// `a. Oak`, `b. Ash`
fn is_lettered(results: &[&str]) -> bool {
    results.len() <= 26
        && (b'a'..=b'z').zip(results).all(|(letter, result)| matches!(result.as_bytes(), [first, b'.' | b')', ..] if first.to_ascii_lowercase() == letter))
}

//! Results with neither key nor bullet: one to a line, or one to a paragraph.

use std::ops::Range;

use super::{Source, html, lines};
use crate::table::die;
use crate::table::draw::unkeyed;
use crate::table::grid::{Grid, Origin};

/// `is_item` says whether an item of one of Markdown's lists starts at a byte.
pub fn grids(source: Source<'_>, bytes: Range<usize>, is_item: &dyn Fn(usize) -> bool) -> Vec<Grid> {
    let mut all: Vec<&str> = Vec::new();
    for line in lines::of(&source.text[bytes]) {
        match lines::content(line).strip_prefix(['•', '·', '▪', '◦', '●']) {
            Some(words) => all.push(words),
            None if line.contains('<') => all.extend(html::pieces(line)),
            None => all.push(line),
        }
    }
    let is_blank = |index: &usize| lines::content(all[*index]).is_empty();
    // `2d6 rats`, or a lone `4 apples`, starts with no key.
    let is_amount = |index: usize| {
        let after_number = |line: &&str| {
            let line = lines::content(line);
            line.chars().find(|letter| !letter.is_ascii_digit()).filter(|_| line.starts_with(char::is_numeric))
        };
        let near = all[index.saturating_sub(2)..all.len().min(index + 3)].iter().filter_map(after_number);
        after_number(&all[index])
            .is_some_and(|next| next == 'd' || next == ' ' && near.filter(|&next| next != 'd').count() == 1)
    };
    let is_result = |index: &usize| {
        let line = lines::content(all[*index]);
        (line.starts_with(|first: char| first.is_alphabetic() || "\"“*_[".contains(first)) || is_amount(*index))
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
    let runs = filled.chunk_by(go_together).filter(|run| run.len() > 3);
    runs.flat_map(|run| under_titles(run, &all)).filter_map(grid).collect()
}

/// A run of lines, parted at each plain title whose die has a face for each line under it.
fn under_titles<'a>(mut run: &'a [usize], all: &[&str]) -> Vec<&'a [usize]> {
    let die_of = |index: &usize| {
        let line = Some(all[*index].trim_end()).filter(|line| line.len() < 60)?;
        die::named(line).last().filter(|mention| !line[mention.bytes.end..].contains(char::is_alphanumeric))
    };
    let mut parts = Vec::new();
    for place in (0..run.len()).rev() {
        let under = &run[place + 1..];
        let fits = die_of(&run[place]).is_some_and(|mention| unkeyed::faces(&mention.formula, under.len()).is_some());
        // In a list of weapons, most lines end in a die.
        if fits && under.len() > 3 && under.iter().filter_map(die_of).count() * 2 < under.len() {
            parts.push(under);
            run = &run[..place];
        }
    }
    parts.extend((run.len() > 3).then_some(run));
    parts
}

/// `a. Oak`, `b. Ash`
fn is_lettered(results: &[&str]) -> bool {
    results.len() <= 26
        && (b'a'..=b'z').zip(results).all(|(letter, result)| matches!(result.as_bytes(), [first, b'.' | b')', ..] if first.to_ascii_lowercase() == letter))
}

//! Everything in a section that could be a table.

use std::cmp::Reverse;
use std::ops::Range;

use super::heading::Heading;
use super::outline::{Block, BlockKind};
use super::{Source, aligned, bare, html, lists, numbered, pipes, run_in, scattered};
use crate::table::grid::{Grid, Origin};
use crate::table::{Cell, die, entries};

const DEEPEST_LIST: usize = 4;

/// In order. They may overlap, and then the first is the likelier: a list comes before the lists inside it.
pub fn find(source: Source<'_>, body: Range<usize>, blocks: &[Block], has_rules: bool) -> Vec<Grid> {
    let is_list = |block: &&Block| matches!(block.kind, BlockKind::List { .. });
    let mut solid: Vec<Range<usize>> =
        blocks.iter().filter(|block| !is_list(block)).map(|block| block.bytes.clone()).collect();
    let mut items: Vec<usize> = Vec::new();
    for block in blocks {
        if let BlockKind::List { items: own, .. } = &block.kind {
            items.extend(own.iter().map(|item| item.end - source.text[item.clone()].trim_start().len()));
        }
    }
    items.sort_unstable();
    let mut grids = in_text(source, &body, &mut solid, &items, has_rules);
    let mut enclosing: Vec<usize> = Vec::new();
    for block in blocks {
        match &block.kind {
            BlockKind::Text(inside) if !has_rules => {
                let found = in_text(source, inside, &mut Vec::new(), &[], has_rules);
                grids.extend(found.into_iter().map(|grid| Grid { is_doubtful: true, ..grid }));
            }
            BlockKind::List { is_numbered, items } => {
                enclosing.retain(|&end| end > block.bytes.start);
                enclosing.push(block.bytes.end);
                // Markdown runs an item on into a table that follows it closely.
                let last = items.last().map_or(block.bytes.start, |last| last.start);
                let end_after = |start: usize| {
                    let next_solid = solid.get(solid.partition_point(|bytes| bytes.end <= start));
                    next_solid.map_or(body.end, |bytes| bytes.start.min(body.end))
                };
                // In notes, an item may hold a table or a fence of its own.
                let is_whole = if has_rules {
                    last < end_after(block.bytes.start)
                } else {
                    items.iter().all(|item| item.start < end_after(item.start))
                };
                if enclosing.len() <= DEEPEST_LIST && is_whole && !items.is_empty() {
                    let items: Vec<_> =
                        items.iter().map(|item| item.start..item.end.min(end_after(item.start))).collect();
                    grids.extend(lists::grids(source, &items, *is_numbered));
                }
            }
            _ => {}
        }
    }
    grids.sort_by_key(|grid| (grid.span.start, Reverse(grid.rows.len())));
    grids
}

/// The grids outside `solid`, to which the tables among them are added. `items` is where Markdown's list items start.
fn in_text(
    source: Source<'_>,
    text: &Range<usize>,
    solid: &mut Vec<Range<usize>>,
    items: &[usize],
    has_rules: bool,
) -> Vec<Grid> {
    let mut grids: Vec<Grid> = between(text, solid).flat_map(|prose| pipes::tables(source, prose)).collect();
    if !has_rules {
        grids.iter_mut().for_each(|grid| scattered::unstack(source, grid));
    }
    solid.extend(grids.iter().map(|grid| grid.span.bytes()));
    solid.sort_by_key(|bytes| bytes.start);
    let is_item = |start| items.binary_search(&start).is_ok();
    for prose in between(text, solid) {
        if !has_rules {
            grids.extend(aligned::grids(source, prose.clone()));
            grids.extend(html::lists(source, prose.clone()));
            grids.extend(scattered::grids(source, prose.clone()));
            grids.extend(bare::grids(source, prose.clone(), &is_item));
        }
        grids.extend(numbered::grids(source, prose.clone(), &is_item));
        grids.extend(run_in::grids(source, prose));
    }
    grids.retain(|grid| !(has_rules && grid.origin == Origin::Sentence));
    grids
}

/// The stretches of `body` outside ranges that are in order.
fn between<'a>(body: &'a Range<usize>, ranges: &'a [Range<usize>]) -> impl Iterator<Item = Range<usize>> + 'a {
    let mut from = body.start;
    ranges.iter().cloned().chain(std::iter::once(body.end..body.end)).filter_map(move |range| {
        let gap = from..range.start.min(body.end);
        from = from.max(range.end);
        (gap.start < gap.end).then_some(gap)
    })
}

/// The headings right under a heading, if they are numbered or it starts with a die. `later` is all the headings after it.
pub fn of_headings(heading: &Heading, later: &[Heading]) -> Option<Grid> {
    let level = later.first().filter(|next| next.level > heading.level)?.level;
    let under = later.iter().take_while(|under| under.level >= level).filter(|under| under.level == level);
    let cells: Vec<Cell> = under.map(|under| Cell::plain(under.words.clone(), under.span)).collect();
    let longest = entries::sequences(&cells, 0).into_iter().max_by_key(|sequence| sequence.rows.len());
    let rows = match longest {
        Some(sequence) => sequence.rows,
        None if die::mentions(&heading.words).next()?.bytes.start == 0 => {
            cells.iter().map(|cell| vec![cell.clone()]).collect()
        }
        None => return None,
    };
    Some(Grid { is_doubtful: true, ..Grid::new(cells[0].span, Origin::Headings, None, rows) })
}

//! Everything in a section that could be a table.

use std::cmp::Reverse;
use std::ops::Range;

use super::heading::Heading;
use super::outline::{Block, BlockKind};
use super::{Source, aligned, html, lists, numbered, pipes, run_in};
use crate::table::grid::{Grid, Origin};
use crate::table::{Cell, entries};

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
                let next_solid = solid.get(solid.partition_point(|bytes| bytes.end <= block.bytes.start));
                let end = next_solid.map_or(body.end, |bytes| bytes.start.min(body.end));
                if enclosing.len() <= DEEPEST_LIST && last < end && !items.is_empty() {
                    let items: Vec<_> = items.iter().map(|item| item.start..item.end.min(end)).collect();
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
    solid.extend(grids.iter().map(|grid| grid.span.bytes()));
    solid.sort_by_key(|bytes| bytes.start);
    for prose in between(text, solid) {
        if !has_rules {
            grids.extend(aligned::grids(source, prose.clone()));
            grids.extend(html::lists(source, prose.clone()));
        }
        grids.extend(numbered::grids(source, prose.clone(), &|start| items.binary_search(&start).is_ok()));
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

/// The numbered headings right under a heading, such as `11. Beekeeper`. `later` is all the headings after it.
pub fn of_headings(heading: &Heading, later: &[Heading]) -> Option<Grid> {
    let level =
        later.first().filter(|next| next.level > heading.level && !entries::splits(&next.words).is_empty())?.level;
    let under = later.iter().take_while(|under| under.level >= level).filter(|under| under.level == level);
    let cells: Vec<Cell> = under.map(|under| Cell::plain(under.words.clone(), under.span)).collect();
    let rows = entries::sequences(&cells, 0).into_iter().next()?.rows;
    Some(Grid { is_doubtful: true, ..Grid::new(cells[0].span, Origin::Headings, None, rows) })
}

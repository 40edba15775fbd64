//! The parts of one section: its code, and its tables.

use std::ops::Range;
use std::sync::Arc;

use super::heading::{self, Heading};
use super::outline::{Block, BlockKind};
use super::{Part, PartKind, Role, Section, Source, grids, lines, titles};
use crate::source::Span;
use crate::table::draw::{Note, Setting};
use crate::table::grid::{Grid, Origin, start_of};
use crate::table::{Draw, Table, layout, read};
use crate::value::Text;

const LONGEST_LEAD: usize = 1_000;

pub struct Reader<'a> {
    pub source: Source<'a>,
    pub note: &'a Note<'a>,
    pub heading: &'a Heading,
    /// The index of the section that holds it.
    pub parent: Option<usize>,
    /// The headings above its own, nearest first, and then the title in the front matter.
    pub parents: Vec<&'a str>,
    /// All the headings after its own.
    pub later: &'a [Heading],
    pub body: Range<usize>,
}

pub struct Found {
    pub table: Table,
    pub caption: Option<Text>,
    pub label: Option<Text>,
    pub block_id: Option<Text>,
    /// It is not set out as a table or a list.
    pub is_aside: bool,
}

impl Reader<'_> {
    pub fn section(&self, blocks: Vec<Block>, grids: Vec<Grid>) -> Section {
        let Reader { source, heading, .. } = *self;
        let mut parts: Vec<Part> = Vec::new();
        let mut fences: Vec<(Span, Range<usize>)> = Vec::new();
        for block in blocks {
            let span = source.span(block.bytes);
            match block.kind {
                BlockKind::Rules(code) => parts.push(Part { span, kind: PartKind::Rules(code) }),
                BlockKind::Odds(code) => parts.push(Part { span, kind: PartKind::Odds(code) }),
                BlockKind::Unreadable(reason) => {
                    let table = Arc::new(read::unreadable(heading.words.clone(), span, reason.text.trim()));
                    parts.push(Part { span, kind: PartKind::Table { table, block_id: None } });
                }
                BlockKind::Text(inside) => fences.push((span, inside)),
                BlockKind::Hidden | BlockKind::List { .. } => {}
            }
        }
        let mut tables = if heading.role == Role::Amend { self.amendments(grids) } else { self.tables(grids, &parts) };
        let title =
            heading::title(&heading.words, tables.iter().any(|found| !matches!(found.table.draw, Draw::Lookup)));
        titles::entitle(&mut tables, &title, heading);
        parts.extend(tables.into_iter().map(|Found { table, block_id, .. }| Part {
            span: self.place(table.span, &fences),
            kind: PartKind::Table { table: Arc::new(table), block_id },
        }));
        parts.sort_by_key(|part| part.span.start);
        Section {
            level: heading.level,
            heading: heading.whole.clone(),
            title,
            role: heading.role,
            tags: heading.tags.clone(),
            heading_span: heading.span,
            body: source.span(self.body.clone()),
            parts,
        }
    }

    /// The Markdown that a table stands for in print. A fence that holds more is kept whole, and the table follows it.
    fn place(&self, table: Span, fences: &[(Span, Range<usize>)]) -> Span {
        match fences.get(fences.partition_point(|(fence, _)| fence.end <= table.start)) {
            Some((fence, inside)) if fence.start <= table.start => {
                let is_all = self.source.text[inside.clone()].trim().len() <= table.bytes().len();
                if is_all { *fence } else { Span { start: fence.end, ..*fence } }
            }
            _ if table.start as usize >= self.body.end => self.source.span(self.body.end..self.body.end),
            _ => table,
        }
    }

    fn amendments(&self, grids: Vec<Grid>) -> Vec<Found> {
        let found = |grid| {
            let table = read::amendment(grid, self.heading.words.clone());
            Found { table, caption: None, label: None, block_id: None, is_aside: false }
        };
        grids.into_iter().filter(is_plainly_table).map(found).collect()
    }

    /// All that could be a table, untangled, and with the halves of long tables joined.
    pub fn grids(&self, blocks: &[Block]) -> Vec<Grid> {
        let mut grids = grids::find(self.source, self.body.clone(), blocks, self.note.has_rules);
        if !self.note.has_rules {
            grids.extend(grids::of_headings(self.heading, self.later));
        }
        if self.heading.role == Role::Amend {
            return grids;
        }
        let is_code = |block: &&Block| matches!(block.kind, BlockKind::Rules(_) | BlockKind::Odds(_));
        let code: Vec<usize> = blocks.iter().filter(is_code).map(|block| block.bytes.end).collect();
        let code_before = |place: u32| code.partition_point(|&end| end <= place as usize);
        let mut whole: Vec<Grid> = Vec::new();
        for grid in grids.into_iter().flat_map(|grid| self.untangle(grid)) {
            // Lists inside the first half may stand between the two, but no table.
            const MOST_BETWEEN: usize = 12;
            let since = whole.len().saturating_sub(MOST_BETWEEN);
            let since = since + whole[since..].iter().rposition(is_plainly_table).unwrap_or(0);
            match whole[since..].iter_mut().rfind(|half| layout::continues(half, &grid)) {
                Some(half) if code_before(grid.span.start) == code_before(half.span.end) => {
                    half.span = half.span.to(grid.span);
                    half.rows.extend(grid.rows);
                    half.faults.extend(grid.faults);
                }
                _ => whole.push(grid),
            }
        }
        if !self.note.has_rules {
            layout::join_restarted(&mut whole, &self.heading.words);
        }
        whole
    }

    fn tables(&self, whole: Vec<Grid>, code: &[Part]) -> Vec<Found> {
        // Where the last block of code before a grid ends.
        let code_before = |grid: &Grid| {
            code[..code.partition_point(|part| part.span.end <= grid.span.start)]
                .last()
                .map_or(0, |part| part.span.end as usize)
        };
        let is_beside_table = whole.iter().any(is_plainly_table);
        let mut found: Vec<Found> = Vec::new();
        let mut lead_from = self.body.start;
        let mut last: Option<(Span, Origin)> = None;
        for grid in whole {
            // Tables that were written in one grid share its place.
            let outer = last.filter(|&(span, origin)| {
                let is_twin = (span, origin, grid.origin) == (grid.span, Origin::Table, Origin::Table);
                grid.span.start < span.end && !is_plainly_table(&grid) && !is_twin
            });
            if outer.is_some_and(|(outer, origin)| {
                self.note.has_rules || origin == Origin::Table || !is_sublist(&grid, outer)
            }) {
                continue;
            }
            let from = match (outer, last) {
                (Some((outer, _)), _) => outer.start as usize,
                (_, Some((last, _))) if last.end <= grid.span.start => last.end as usize,
                _ => lead_from,
            };
            lead_from = if outer.is_some() { lead_from } else { from };
            let (lead, place) = (self.lead(from.max(code_before(&grid)), &grid), (grid.span, grid.origin));
            // Bare lines around a table are remarks on it.
            if is_beside_table && grid.is_doubtful && grid.origin == Origin::PlainList {
                continue;
            }
            if let Some(table) = self.table(grid, Setting { is_beside_table, ..self.setting(lead) }) {
                found.push(Found { is_aside: table.is_aside || outer.is_some(), ..table });
                last = if outer.is_some() { last } else { Some(place) };
            }
        }
        found
    }

    fn setting<'a>(&'a self, lead: &'a str) -> Setting<'a> {
        let (parents, note) = (&self.parents[..], self.note);
        Setting { heading: &self.heading.words, parents, lead, note, has_block_id: false, is_beside_table: false }
    }

    fn untangle(&self, grid: Grid) -> Vec<Grid> {
        let lead = self.lead(self.body.start, &grid);
        layout::untangle(grid, self.setting(lead))
    }

    /// The text that leads up to a grid, from no earlier than `from`.
    fn lead(&self, from: usize, grid: &Grid) -> &str {
        let start = grid.span.start as usize;
        let from = self.source.text.ceil_char_boundary(from.max(start.saturating_sub(LONGEST_LEAD)));
        &self.source.text[from.min(start)..start]
    }

    fn table(&self, mut grid: Grid, setting: Setting<'_>) -> Option<Found> {
        let block_id = self.block_id(&grid);
        grid.caption = grid.caption.take().or_else(|| titles::caption(self.source, setting.lead));
        let (caption, label, is_aside) = (grid.caption.clone(), grid.label.clone(), grid.is_doubtful);
        let title = heading::title(caption.as_ref().unwrap_or(&self.heading.words), true);
        let table = read::table(grid, title, Setting { has_block_id: block_id.is_some(), ..setting })?;
        Some(Found { table, caption, label, block_id, is_aside })
    }

    /// The `^id` at the end of a table or list, or on the next line that holds anything.
    fn block_id(&self, grid: &Grid) -> Option<Text> {
        let own = lines::split_block_id(
            lines::of(self.source.text[grid.span.bytes()].trim_end().rsplit('\n').next()?).next()?,
        );
        let after = self.source.text.get(grid.span.end as usize..self.body.end)?;
        let next = || {
            lines::split_block_id(lines::of(after).map(lines::content).find(|line| !line.is_empty())?)
                .filter(|(before, _)| before.is_empty())
        };
        own.or_else(next).map(|(_, id)| id.into())
    }
}

/// Whether a grid that lies inside a table is a list in one of its rows, and not some of its rows read again.
fn is_sublist(grid: &Grid, outer: Span) -> bool {
    matches!(grid.origin, Origin::NumberedList | Origin::KeyedList)
        && grid.span.start > outer.start + 4
        && grid.rows.first().is_some_and(|row| start_of(&row[0]) == Some(1))
}

fn is_plainly_table(grid: &Grid) -> bool {
    grid.origin == Origin::Table && !grid.is_doubtful
}

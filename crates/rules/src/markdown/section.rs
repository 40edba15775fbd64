//! The parts of one section: its code, and its tables with their titles.

use std::ops::Range;
use std::sync::Arc;

use super::heading::{self, Heading};
use super::outline::{Block, BlockKind};
use super::{Part, PartKind, Role, Section, Source, lines, lists, pipes};
use crate::names::as_words;
use crate::table::grid::{Grid, Origin};
use crate::table::read::{self, Setting};
use crate::table::{Draw, Table, die};
use crate::value::Text;

/// `has_rules` says that the file is a rulebook, where a list is prose unless a die is named for it.
pub fn read(
    source: Source<'_>,
    heading: &Heading,
    above: &[&Heading],
    body: Range<usize>,
    blocks: Vec<Block>,
    has_rules: bool,
) -> Section {
    let grids = grids(source, body.clone(), &blocks);
    let mut parts: Vec<Part> = Vec::new();
    for block in blocks {
        let span = source.span(block.bytes);
        match block.kind {
            BlockKind::Rules(code) => parts.push(Part { span, kind: PartKind::Rules(code) }),
            BlockKind::Odds(code) => parts.push(Part { span, kind: PartKind::Odds(code) }),
            BlockKind::Unreadable(reason) => {
                let table = Arc::new(read::unreadable(heading.words.clone(), span, reason.text.trim()));
                parts.push(Part { span, kind: PartKind::Table { table, block_id: None } });
            }
            BlockKind::Hidden | BlockKind::List { .. } => {}
        }
    }
    let parents: Vec<&str> = above.iter().rev().map(|parent| parent.words.as_str()).collect();
    let wants_named_die = has_rules || grids.iter().any(|grid| grid.origin == Origin::Table);
    let reader = Reader { source, heading, parents: &parents, body: body.clone(), has_rules, wants_named_die };
    let mut tables = reader.tables(grids, &parts);
    let title = heading::title(&heading.words, tables.iter().any(|found| !matches!(found.table.draw, Draw::Lookup)));
    entitle(&mut tables, &title, heading);
    parts.extend(tables.into_iter().map(|Found { table, block_id, .. }| Part {
        span: table.span,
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
        body: source.span(body),
        parts,
    }
}

/// Everything in a section that could be a table, in order. A list comes before the lists inside it.
fn grids(source: Source<'_>, body: Range<usize>, blocks: &[Block]) -> Vec<Grid> {
    let mut solid: Vec<Range<usize>> = blocks
        .iter()
        .filter(|block| !matches!(block.kind, BlockKind::List { .. }))
        .map(|block| block.bytes.clone())
        .collect();
    let mut grids: Vec<Grid> = between(&body, &solid).flat_map(|prose| pipes::tables(source, prose)).collect();
    solid.extend(grids.iter().map(|grid| grid.span.bytes()));
    solid.sort_by_key(|bytes| bytes.start);
    // `2-3.` is no list marker, so numbered lines with a range among them beat the lists that Markdown makes of the rest.
    let mut lists: Vec<&Range<usize>> =
        blocks.iter().filter(|block| matches!(block.kind, BlockKind::List { .. })).map(|block| &block.bytes).collect();
    lists.dedup_by(|inner, outer| inner.start < outer.end);
    let is_listed = |grid: &Grid| {
        let next = lists.get(lists.partition_point(|list| list.end <= grid.span.start as usize));
        next.is_some_and(|list| list.start < grid.span.end as usize)
    };
    let has_range = |grid: &Grid| grid.column(0).any(|key| key.text.parse::<u32>().is_err());
    let lines = between(&body, &solid).flat_map(|prose| lists::numbered_lines(source, prose));
    let lines: Vec<Grid> = lines.filter(|grid| has_range(grid) || !is_listed(grid)).collect();
    let mut enclosing: Vec<usize> = Vec::new();
    for block in blocks {
        let BlockKind::List { is_numbered, items } = &block.kind else { continue };
        enclosing.retain(|&end| end > block.bytes.start);
        enclosing.push(block.bytes.end);
        // Markdown runs an item on into a table that follows it closely.
        let next_solid = solid.get(solid.partition_point(|bytes| bytes.end <= block.bytes.start));
        let end = next_solid.map_or(body.end, |bytes| bytes.start.min(body.end));
        let next_lines = lines.get(lines.partition_point(|grid| grid.span.end as usize <= block.bytes.start));
        let is_read = next_lines.is_some_and(|grid| grid.span.start as usize <= block.bytes.start + 1);
        if !is_read && enclosing.len() <= DEEPEST_LIST && items.last().is_some_and(|last| last.start < end) {
            let items: Vec<_> = items.iter().map(|item| item.start..item.end.min(end)).collect();
            grids.extend(lists::list(source, &items, *is_numbered));
        }
    }
    grids.extend(lines);
    grids.sort_by_key(|grid| grid.span.start);
    grids
}

const DEEPEST_LIST: usize = 4;

/// The stretches of `body` outside ranges that are in order.
fn between<'a>(body: &'a Range<usize>, ranges: &'a [Range<usize>]) -> impl Iterator<Item = Range<usize>> + 'a {
    let mut from = body.start;
    ranges.iter().cloned().chain(std::iter::once(body.end..body.end)).filter_map(move |range| {
        let gap = from..range.start.min(body.end);
        from = from.max(range.end);
        (gap.start < gap.end).then_some(gap)
    })
}

struct Found {
    table: Table,
    caption: Option<Text>,
    label: Option<Text>,
    block_id: Option<Text>,
}

struct Reader<'a> {
    source: Source<'a>,
    heading: &'a Heading,
    parents: &'a [&'a str],
    body: Range<usize>,
    has_rules: bool,
    /// A numbered list is prose here unless a die is named for it.
    wants_named_die: bool,
}

impl Reader<'_> {
    fn tables(&self, grids: Vec<Grid>, code: &[Part]) -> Vec<Found> {
        if self.heading.role == Role::Amend {
            let tables = grids.into_iter().filter(|grid| grid.origin == Origin::Table);
            let table = |grid| read::amendment(grid, self.heading.words.clone());
            return tables
                .map(|grid| Found { table: table(grid), caption: None, label: None, block_id: None })
                .collect();
        }
        // Where the last block of code before a grid ends.
        let code_before = |grid: &Grid| {
            code[..code.partition_point(|part| part.span.end <= grid.span.start)]
                .last()
                .map_or(0, |part| part.span.end as usize)
        };
        let mut whole: Vec<Grid> = Vec::new();
        for grid in grids.into_iter().flat_map(|grid| self.untangle(grid)) {
            match whole.last_mut() {
                Some(last) if read::continues(last, &grid) && code_before(&grid) <= last.span.end as usize => {
                    last.span = last.span.to(grid.span);
                    last.rows.extend(grid.rows);
                    last.faults.extend(grid.faults);
                }
                _ => whole.push(grid),
            }
        }
        let mut found: Vec<Found> = Vec::new();
        let mut lead_from = self.body.start;
        for grid in whole {
            let last = found.last().map(|last| last.table.span);
            if grid.origin != Origin::Table && last.is_some_and(|last| grid.span.start < last.end) {
                continue;
            }
            lead_from = last.filter(|last| last.end <= grid.span.start).map_or(lead_from, |last| last.end as usize);
            let lead = self.lead(lead_from.max(code_before(&grid)), &grid);
            found.extend(self.table(grid, lead));
        }
        found
    }

    fn untangle(&self, grid: Grid) -> Vec<Grid> {
        if grid.origin != Origin::Table {
            return vec![grid];
        }
        // Rules look a grid up by its columns, so a die in their prose must not take it apart.
        let around =
            if self.has_rules { [""; 2] } else { [self.heading.words.as_str(), self.lead(self.body.start, &grid)] };
        read::untangle(grid, around)
    }

    /// The text that leads up to a grid, from no earlier than `from`.
    fn lead(&self, from: usize, grid: &Grid) -> &str {
        let start = grid.span.start as usize;
        let from = self.source.text.ceil_char_boundary(from.max(start.saturating_sub(LONGEST_LEAD)));
        &self.source.text[from.min(start)..start]
    }

    fn table(&self, mut grid: Grid, lead: &str) -> Option<Found> {
        let block_id = self.block_id(&grid);
        grid.caption = grid.caption.take().or_else(|| self.caption(lead));
        let setting = Setting {
            heading: &self.heading.words,
            parents: self.parents,
            lead,
            earlier: if lead.trim().is_empty() { self.earlier() } else { "" },
            has_block_id: block_id.is_some(),
            has_rules: self.has_rules,
        };
        let (origin, caption, label) = (grid.origin, grid.caption.clone(), grid.label.clone());
        let table = read::table(grid, heading::title(caption.as_ref().unwrap_or(&self.heading.words), true), setting)?;
        let is_guess = table.reading.ends_with("from the keys") || table.reading.ends_with("no die named");
        let is_prose = match origin {
            Origin::NumberedList if is_guess => {
                block_id.is_none()
                    && (self.wants_named_die
                        || table.rows.len() < 3
                        || self.lists_steps(lead)
                        || is_exposition(&table, lead))
            }
            Origin::NumberedList => table.rows.len() < 2,
            Origin::KeyedList => {
                is_guess && self.wants_named_die && table.rows.iter().all(|row| row.key.single().is_some())
            }
            Origin::Table | Origin::PlainList => false,
        };
        (!is_prose).then_some(Found { table, caption, label, block_id })
    }

    /// The last paragraphs above the heading, back to any other heading or table.
    fn earlier(&self) -> &str {
        let text = &self.source.text[..self.heading.span.start as usize];
        let text = &text[text.ceil_char_boundary(text.len().saturating_sub(LONGEST_LEAD))..];
        text.rsplit(['#', '|']).next().unwrap_or_default()
    }

    /// Whether the words over a numbered list say that it is to be followed, not rolled.
    fn lists_steps(&self, lead: &str) -> bool {
        const WORDS: &[&str] = &[
            "cycle",
            "turn",
            "round",
            "overview",
            "steps",
            "step",
            "procedure",
            "sequence",
            "order",
            "contents",
            "instructions",
        ];
        let mut paragraph = lead.trim_end().lines().rev().take_while(|line| !line.trim().is_empty());
        let says_steps = |words: &str| {
            words.to_lowercase().split(|letter: char| !letter.is_alphabetic()).any(|word| WORDS.contains(&word))
        };
        says_steps(&self.heading.words) || paragraph.any(says_steps)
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

    /// A short line just above a table that is bold, starts `Table:` or names a die.
    fn caption(&self, lead: &str) -> Option<Text> {
        const LONGEST: usize = 80;
        let line = lead.rsplit('\n').map(lines::content).find(|line| !line.is_empty())?;
        // MkDocs titles a tab `=== "Marsh"`.
        if let Some(tab) = line.strip_prefix("=== \"").and_then(|rest| rest.strip_suffix('"')) {
            return Some(tab.into());
        }
        // A paragraph that opens in bold is titled by those words.
        let opening = line.strip_prefix("**").and_then(|rest| rest.find("**")).map(|end| &line[..end + 4]);
        let line = opening.filter(|_| line.len() > LONGEST || !die::is_mentioned(line)).unwrap_or(line);
        let line = Some(line).filter(|line| line.len() <= LONGEST)?;
        let line = line.strip_prefix("- ").or(line.strip_prefix("* ")).unwrap_or(line).trim_end_matches(':');
        let cell = self.source.cell(line);
        let words = cell.text.trim_end_matches(':');
        let is_title = die::first_in(words).is_some()
            && !words.starts_with('^')
            && !words.ends_with('.')
            && !words.to_lowercase().contains("roll ");
        let words = words.strip_prefix("Table:").or((cell.is_bold || is_title).then_some(words))?.trim();
        read::without_dice(words).map(|_| words.into())
    }
}

const LONGEST_LEAD: usize = 1_000;

/// Whether a short list makes points: it finishes a sentence that says nothing of chance, or its items are sentences and
/// as many as no die has faces.
fn is_exposition(list: &Table, lead: &str) -> bool {
    let count = list.rows.len();
    let opening = lead.trim_end().lines().last().unwrap_or_default().to_lowercase();
    let finishes_sentence = opening.ends_with(':')
        && is_sentence(&opening)
        && !["roll", "random", "table"].iter().any(|word| opening.contains(word));
    let sentences = list.rows.iter().filter(|row| is_sentence(&row.cells[1].text)).count();
    (count < 6 && finishes_sentence) || (matches!(count, 3 | 5 | 7 | 9) && sentences * 2 > count)
}

fn is_sentence(text: &str) -> bool {
    text.split(' ').count() >= 7
}

/// A lone table takes its section's title. Several go by their captions, or else by what they give.
fn entitle(tables: &mut [Found], title: &Text, heading: &Heading) {
    let gives = |found: &Found| match &found.table.columns[..] {
        [_, only] if found.table.is_random() && !only.heading.is_empty() && !only.name.starts_with("result") => {
            Some(only.heading.clone())
        }
        _ => None,
    };
    let is_alone =
        tables.iter().all(|found| found.table.span == tables[0].table.span && found.caption == tables[0].caption);
    // The first keeps a real heading's title. A note of many tables and no heading has none to keep.
    let is_heap = heading.level == 0 && tables.len() > 2;
    let first_gives =
        tables.first().and_then(gives).filter(|first| !is_heap || gives(&tables[1]).as_ref() == Some(first));
    for found in tables {
        let own = found.caption.as_ref().map(|caption| heading::title(caption, true));
        // Obsidian's own block ids are six hexadecimal digits. Any other was chosen as a name.
        let chosen =
            found.block_id.as_ref().filter(|id| heading.level == 0 && !id.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let own = own.or_else(|| chosen.map(|id| as_words(&id.replace('-', "_")).into()));
        let own = own.or_else(|| gives(found).filter(|gives| Some(gives) != first_gives.as_ref()));
        let own = own.filter(|_| !is_alone && heading.role == Role::Define).unwrap_or_else(|| title.clone());
        found.table.title = found.label.as_ref().map_or(own.clone(), |label| format!("{own} {label}").into());
    }
}

//! From a Markdown file to its sections, tables and code.

mod across;
mod aligned;
mod bare;
mod grids;
mod heading;
mod html;
mod inline;
mod lines;
mod lists;
mod numbered;
mod outline;
mod pipes;
mod run_in;
mod scattered;
mod section;
mod titles;

use std::sync::Arc;

pub use inline::escape;

use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};
use crate::table::Table;
use crate::table::draw::Note;
use crate::value::Text;

#[derive(Clone, Debug)]
pub struct Document {
    pub file: FileId,
    /// In order. The first is the text before any heading: level 0, titled by the file's name.
    pub sections: Vec<Section>,
    pub faults: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
pub struct Section {
    pub level: u8,
    /// The whole heading in plain words: `Amend: Heavy Loads (d6) [P]`.
    pub heading: Text,
    /// Without its prefix, tags and dice: `Heavy Loads`.
    pub title: Text,
    pub role: Role,
    pub tags: Vec<Text>,
    pub heading_span: Span,
    /// From the end of the heading to the next heading of any level.
    pub body: Span,
    /// In order. All between them is prose.
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Define,
    Replace,
    Amend,
}

#[derive(Clone, Debug)]
pub struct Part {
    /// All of its Markdown, fences included. Empty for a table that is drawn from text which must stay whole.
    pub span: Span,
    pub kind: PartKind,
}

#[derive(Clone, Debug)]
pub enum PartKind {
    /// `block_id` is an Obsidian `^id`. A table's title may differ from its section's.
    Table {
        table: Arc<Table>,
        block_id: Option<Text>,
    },
    Rules(Code),
    Odds(Code),
}

/// The inside of a fenced block. `text` is as long as `span`: quote marks and the like are blanked, so offsets hold.
#[derive(Clone, Debug)]
pub struct Code {
    pub text: String,
    pub span: Span,
}

/// `path` names what stands before the first heading.
pub fn read(file: FileId, path: &str, text: &str) -> Document {
    let source = Source { file, text };
    let outline = outline::read(source);
    let has_rules = outline.blocks.iter().any(|block| matches!(block.kind, outline::BlockKind::Rules(_)));
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let name = name.rsplit_once('.').map_or(name, |(stem, _)| stem);

    let mut headings = vec![heading::Heading::of_file(name, source.span(0..0))];
    headings.extend(outline.headings.iter().map(|found| heading::Heading::read(source, found)));
    let starts: Vec<usize> =
        std::iter::once(outline.start).chain(outline.headings.iter().map(|h| h.bytes.end)).collect();
    let ends = outline.headings.iter().map(|heading| heading.bytes.start).chain([text.len()]);

    let front_matter = &text[..outline.start];
    let note = Note::new(text, front_matter, has_rules);
    let title = lines::of(front_matter).find_map(|line| line.strip_prefix("title:"));
    let mut above: Vec<usize> = Vec::new();
    let mut readers = Vec::with_capacity(headings.len());
    for (((index, heading), start), end) in headings.iter().enumerate().zip(starts).zip(ends) {
        above.retain(|&parent| headings[parent].level < heading.level);
        let parents = above.iter().rev().map(|&parent| headings[parent].words.as_str()).chain(title).collect();
        let (parent, later, body) = (above.last().copied(), &headings[index + 1..], start.min(end)..end);
        readers.push(section::Reader { source, note: &note, heading, parent, parents, later, body });
        above.push(index);
    }
    let mut rest = outline.blocks.into_iter().peekable();
    let own_blocks = |reader: &section::Reader<'_>| {
        std::iter::from_fn(|| rest.next_if(|block| block.bytes.start < reader.body.end)).collect()
    };
    let blocks: Vec<Vec<outline::Block>> = readers.iter().map(own_blocks).collect();
    let mut grids: Vec<_> = readers.iter().zip(&blocks).map(|(reader, blocks)| reader.grids(blocks)).collect();
    if !has_rules {
        across::join(&readers, &mut grids);
        across::mark_twins(&mut grids);
    }
    let sections =
        readers.iter().zip(blocks).zip(grids).map(|((reader, blocks), grids)| reader.section(blocks, grids)).collect();
    Document { file, sections, faults: outline.faults }
}

/// A line of Markdown without its marks.
pub fn plain_words(markdown: &str) -> String {
    inline::read(markdown, Span::NOWHERE).text.to_string()
}

/// The title that a rolled table takes from a heading.
pub fn title_of(heading: &str) -> Text {
    heading::title(&heading.into(), true)
}

/// The text that stands in for a file that could not be read: a table that gives the reason when it is used.
pub fn unreadable(reason: &str) -> String {
    format!("~~~unreadable\n{}\n~~~\n", reason.replace(['\n', '\r'], " "))
}

#[derive(Clone, Copy)]
struct Source<'a> {
    file: FileId,
    text: &'a str,
}

impl Source<'_> {
    fn span(self, bytes: std::ops::Range<usize>) -> Span {
        Span::new(self.file, bytes)
    }

    /// The span of a slice of this text.
    fn span_of(self, slice: &str) -> Span {
        let start = slice.as_ptr().addr() - self.text.as_ptr().addr();
        self.span(start..start + slice.len())
    }

    /// A slice of this text, read as a cell.
    fn cell(self, slice: &str) -> crate::table::Cell {
        let slice = slice.trim();
        inline::read(slice, self.span_of(slice))
    }
}

#[cfg(test)]
pub(crate) mod tests;

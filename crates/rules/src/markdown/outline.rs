//! The blocks of a Markdown file that matter to a rulebook: headings, fenced code and lists.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::{Code, Source, lines};
use crate::diagnostic::Diagnostic;

#[derive(Default)]
pub struct Outline {
    /// Where the text starts, after any front matter.
    pub start: usize,
    pub headings: Vec<FoundHeading>,
    /// In the order that they start.
    pub blocks: Vec<Block>,
    pub faults: Vec<Diagnostic>,
}

pub struct FoundHeading {
    pub level: u8,
    pub bytes: Range<usize>,
}

pub struct Block {
    pub bytes: Range<usize>,
    pub kind: BlockKind,
}

pub enum BlockKind {
    Rules(Code),
    Odds(Code),
    /// Why a file could not be read.
    Unreadable(Code),
    /// Any other fence, with the bytes inside it.
    Text(Range<usize>),
    /// A script or a comment: nothing in it is a table.
    Hidden,
    List {
        is_numbered: bool,
        items: Vec<Range<usize>>,
    },
}

pub fn read(source: Source<'_>) -> Outline {
    let start = after_front_matter(source.text);
    let mut outline = Outline { start, ..Outline::default() };
    let mut open_lists: Vec<usize> = Vec::new();
    let shift = |bytes: Range<usize>| start + bytes.start..start + bytes.end;
    let mut events = Parser::new(&source.text[start..]).into_offset_iter().map(|(event, bytes)| (event, shift(bytes)));
    while let Some((event, bytes)) = events.next() {
        let written = || &source.text[bytes.clone()];
        match event {
            // A table or a run of lines with `---` right under them are no heading, and nor is a list item.
            Event::Start(Tag::Heading { level, .. })
                if written().starts_with('#') || (!has_rows(written()) && open_lists.is_empty()) =>
            {
                outline.headings.push(FoundHeading { level: level as u8, bytes });
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                let pieces =
                    events.by_ref().map_while(|(event, bytes)| matches!(event, Event::Text(_)).then_some(bytes));
                outline.add_fence(source, &info, bytes, pieces.collect());
            }
            Event::Start(Tag::HtmlBlock) => outline.add_html(source, bytes),
            Event::Start(Tag::List(first)) => {
                open_lists.push(outline.blocks.len());
                outline
                    .blocks
                    .push(Block { bytes, kind: BlockKind::List { is_numbered: first.is_some(), items: Vec::new() } });
            }
            Event::Start(Tag::Item) => {
                if let Some(BlockKind::List { items, .. }) =
                    open_lists.last().map(|&list| &mut outline.blocks[list].kind)
                {
                    items.push(bytes);
                }
            }
            Event::End(TagEnd::List(_)) => drop(open_lists.pop()),
            _ => {}
        }
    }
    outline
}

fn has_rows(text: &str) -> bool {
    text.contains('|')
        || lines::of(text.trim_end()).count() > 4
        || lines::of(text).filter(|line| line.trim_start().starts_with(char::is_numeric)).count() > 1
}

fn after_front_matter(text: &str) -> usize {
    let start = text.len() - text.trim_start_matches('\u{feff}').len();
    let mut lines = text[start..].split_inclusive('\n');
    let Some(first) = lines.next().filter(|line| line.trim_end() == "---") else { return start };
    let mut end = start + first.len();
    for (index, line) in lines.enumerate() {
        end += line.len();
        if matches!(line.trim_end(), "---" | "...") {
            return end;
        }
        // A rule at the top of a page opens no front matter.
        if line.starts_with(['|', '`']) || (index == 0 && !line.contains(':') && !line.trim().is_empty()) {
            break;
        }
    }
    start
}

impl Outline {
    fn add_fence(&mut self, source: Source<'_>, info: &str, bytes: Range<usize>, pieces: Vec<Range<usize>>) {
        let language = info.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
        let inside =
            pieces.first().map_or(bytes.end, |first| first.start)..pieces.last().map_or(bytes.end, |last| last.end);
        let code = || {
            let mut text = String::with_capacity(inside.len());
            for piece in pieces.iter().filter(|piece| !piece.is_empty()) {
                let gap = (piece.start - inside.start).saturating_sub(text.len());
                text.extend(std::iter::repeat_n(' ', gap));
                text.push_str(&source.text[piece.clone()]);
            }
            Code { text, span: source.span(inside.clone()) }
        };
        let kind = match language.as_str() {
            "rule" => BlockKind::Rules(code()),
            "odds" => BlockKind::Odds(code()),
            "unreadable" => BlockKind::Unreadable(code()),

            // Obsidian's admonitions hold ordinary Markdown.
            other if other.starts_with("ad-") => return,
            "rules" => {
                let fault =
                    Diagnostic::warning(source.span(bytes.clone()), "This block is marked `rules`, so it is not run.");
                self.faults.push(fault.hint("Mark it `rule`."));
                BlockKind::Hidden
            }
            _ => BlockKind::Text(inside.clone()),
        };
        self.blocks.push(Block { bytes, kind });
    }

    /// A stray tag swallows the lines after it, up to an empty one. Headings among them still count.
    fn add_html(&mut self, source: Source<'_>, bytes: Range<usize>) {
        let written = &source.text[bytes.clone()];
        if written.starts_with("<pre") {
            let start = written.find('>').map_or(0, |end| end + 1);
            let end = written.rfind("</pre").filter(|end| *end >= start).unwrap_or(written.len());
            let kind = BlockKind::Text(bytes.start + start..bytes.start + end);
            return self.blocks.push(Block { bytes, kind });
        }
        if ["<!--", "<script", "<style"].iter().any(|start| written.trim_start().starts_with(start)) {
            return self.blocks.push(Block { bytes, kind: BlockKind::Hidden });
        }
        for line in lines::of(written).map(str::trim) {
            let level = line.bytes().take_while(|&byte| byte == b'#').count();
            if (1..=6).contains(&level) && line[level..].starts_with([' ', '\t']) {
                self.headings.push(FoundHeading { level: level as u8, bytes: source.span_of(line).bytes() });
            }
        }
    }
}

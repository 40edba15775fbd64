//! From a Markdown file to its sections, tables and code.

use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};
use crate::table::Table;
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
    /// All of its Markdown, fences included.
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
pub fn read(_file: FileId, _path: &str, _text: &str) -> Document {
    todo!()
}

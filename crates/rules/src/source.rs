//! The texts that were read, and places in them.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

impl FileId {
    /// The expression that someone typed, which belongs to no book.
    pub const TYPED: FileId = FileId(u32::MAX);
}

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// For what has no place in any text.
    pub const NOWHERE: Span = Span { file: FileId::TYPED, start: 0, end: 0 };

    pub fn new(file: FileId, bytes: std::ops::Range<usize>) -> Span {
        Span { file, start: bytes.start as u32, end: bytes.end as u32 }
    }

    /// From the start of this span to the end of a later one.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end.max(self.end), ..self }
    }

    pub fn bytes(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// One file of a book. `path` is how messages name it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileText {
    pub path: String,
    pub text: Arc<str>,
}

/// A place as a referee would look for it. Lines count from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    pub file: String,
    pub line: usize,
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// Every file of a rulebook's layers.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<(FileText, OnceLock<Vec<usize>>)>,
    pub(crate) built_in: Vec<FileId>,
}

impl Sources {
    pub fn add(&mut self, file: FileText) -> FileId {
        self.files.push((file, OnceLock::new()));
        FileId(self.files.len() as u32 - 1)
    }

    pub fn file(&self, id: FileId) -> Option<&FileText> {
        self.files.get(id.0 as usize).map(|(file, _)| file)
    }

    /// The text under a span; `typed` stands for [`FileId::TYPED`].
    pub fn excerpt<'a>(&'a self, span: Span, typed: &'a str) -> &'a str {
        let text = self.file(span.file).map_or(typed, |file| &file.text);
        text.get(span.bytes()).unwrap_or_default()
    }

    /// Whether the span is a `fail` in a built-in book. Its sentence is meant for the table, and its place helps nobody.
    pub fn is_built_in_refusal(&self, span: Span) -> bool {
        self.built_in.contains(&span.file) && self.excerpt(span, "").starts_with("fail ")
    }

    /// `None` for a span in typed text.
    pub fn locate(&self, span: Span) -> Option<Location> {
        let (file, line_ends) = self.files.get(span.file.0 as usize)?;
        let line_ends = line_ends.get_or_init(|| file.text.match_indices('\n').map(|(at, _)| at).collect());
        let line = line_ends.partition_point(|&end| end < span.start as usize) + 1;
        Some(Location { file: file.path.clone(), line })
    }
}

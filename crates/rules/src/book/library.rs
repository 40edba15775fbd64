//! Where the text of books comes from.

use serde::{Deserialize, Serialize};

use super::Rulebook;
use crate::source::FileText;

/// The book that lies under every other.
pub const CORE: &str = "core";

/// One book's files, as read from a disk, the program itself or a campaign.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BookText {
    /// The same for every way of naming this book: a built-in's name, or a canonical path.
    pub id: String,
    /// Short, for people: `pandemonium`, `thursday`.
    pub name: String,
    pub files: Vec<FileText>,
}

/// Where books come from. The engine itself opens no files.
pub trait Library {
    /// `from` is the book whose `extends` gives the name; `None` for `core` and the books asked for. An error is a sentence for the referee.
    fn open(&self, name: &str, from: Option<&BookText>) -> Result<BookText, String>;
}

/// Everything that a rulebook was made from: a [`Library`] that can make it again, anywhere.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shelf {
    /// The names that were asked for.
    pub named: Vec<String>,
    pub books: Vec<BookText>,
    /// (the id of the book that asked, the name it gave, the id that it got)
    pub links: Vec<(Option<String>, String, String)>,
}

impl Library for Shelf {
    fn open(&self, name: &str, from: Option<&BookText>) -> Result<BookText, String> {
        let asker = from.map(|book| &book.id);
        let link = self.links.iter().find(|(from, given, _)| from.as_ref() == asker && given == name);
        let id = link.map_or(name, |(_, _, id)| id);
        let book = self.books.iter().find(|book| book.id == id);
        book.cloned().ok_or_else(|| format!("The book `{name}` is not among those that were kept."))
    }
}

/// Books of one file each, held in memory. Its `core` is empty unless one is given.
///
/// ```
/// use houserule_rules::book::MemoryLibrary;
///
/// let book = MemoryLibrary::default().with("mine", "```rule\nlet week = 7\n```").load("mine");
/// assert_eq!(book.defs[0].name, "week");
/// ```
#[derive(Clone, Debug, Default)]
pub struct MemoryLibrary {
    books: Vec<BookText>,
}

impl BookText {
    /// A book of one file, which messages call `NAME.md`.
    pub fn of_markdown(name: &str, markdown: &str) -> BookText {
        let files = vec![FileText { path: format!("{name}.md"), text: markdown.into() }];
        BookText { id: name.into(), name: name.into(), files }
    }

    /// Only a built-in book has its short name for an id, and its chapters in a folder of that name.
    pub(super) fn is_built_in(&self) -> bool {
        let is_chapter = |file: &FileText| file.path.split_once('/').is_some_and(|(folder, _)| folder == self.id);
        self.id == self.name && self.files.iter().all(is_chapter)
    }
}

impl MemoryLibrary {
    pub fn with(mut self, name: &str, markdown: &str) -> MemoryLibrary {
        self.books.push(BookText::of_markdown(name, markdown));
        self
    }

    pub fn load(&self, name: &str) -> Rulebook {
        Rulebook::load(self, &[name.into()], &[])
    }
}

impl Library for MemoryLibrary {
    fn open(&self, name: &str, _from: Option<&BookText>) -> Result<BookText, String> {
        match self.books.iter().rfind(|book| book.id == name) {
            Some(book) => Ok(book.clone()),
            None if name == CORE => Ok(BookText::of_markdown(CORE, "")),
            None => Err(format!("There is no book called `{name}`.")),
        }
    }
}

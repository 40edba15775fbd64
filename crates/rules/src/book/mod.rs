//! Books stacked in layers, with their switches applied: what each name means.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::markdown::Document;
use crate::source::{FileText, Sources, Span};
use crate::syntax::{Expectation, Expr, Routine, TypeName};
use crate::table::Table;
use crate::value::{Text, Value};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BookId(pub u32);
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SectionId(pub u32);
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DefId(pub u32);
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct KindId(pub u32);

#[derive(Debug, Default)]
pub struct Rulebook {
    pub sources: Sources,
    /// `core` first, then parents before the books that extend them.
    pub books: Vec<Book>,
    /// Of all books, in document order.
    pub sections: Vec<SectionInfo>,
    /// Of all books, in document order, replaced and switched-off ones included.
    pub defs: Vec<Def>,
    /// The kinds of sheet that are on, parents first. `world` is always among them.
    pub kinds: Vec<Kind>,
    pub expectations: Vec<Expected>,
    /// What was found in reading and layering, tables' own faults aside. With an error here, nothing may run.
    pub faults: Vec<Diagnostic>,
    pub shelf: Shelf,
    /// The settings given to [`Rulebook::load`].
    pub settings: Vec<(String, String)>,
    pub(crate) cache: crate::run::Cache,
}

#[derive(Debug)]
pub struct Book {
    pub name: String,
    pub documents: Vec<Arc<Document>>,
    /// Asked for, rather than reached through `extends`.
    pub is_named: bool,
    /// It has no rule block.
    pub is_plain_notes: bool,
}

#[derive(Debug)]
pub struct SectionInfo {
    pub book: BookId,
    /// Indexes the book's documents, then that document's sections.
    pub place: (usize, usize),
    pub parent: Option<SectionId>,
    /// The name of its switch.
    pub name: Text,
    pub is_on: bool,
}

#[derive(Debug)]
pub struct Def {
    pub name: Text,
    pub book: BookId,
    pub section: SectionId,
    pub span: Span,
    pub description: String,
    pub body: DefBody,
    /// What `base` means here: the nearest definition that this replaces or amends and that is on.
    pub beneath: Option<DefId>,
    /// Why it has dropped out, if it has.
    pub off: Option<String>,
}

#[derive(Debug)]
pub enum DefBody {
    /// For an amendment that is on, the table as amended.
    Table(Arc<Table>),
    /// The marks include those of what it replaces.
    Routine {
        routine: Arc<Routine>,
        for_players: bool,
        is_helper: bool,
    },
    Constant(Arc<Expr>),
    Option {
        value: Value,
        choices: Option<Vec<Value>>,
    },
    /// `None` when it is off.
    Sheet(Option<KindId>),
}

#[derive(Debug)]
pub struct Kind {
    pub name: Text,
    pub parent: Option<KindId>,
    /// All that are on, inherited and amended ones included, in the order declared. Only the topmost of each name.
    pub fields: Vec<Arc<Field>>,
}

#[derive(Debug)]
pub struct Field {
    pub name: Text,
    /// The kind whose `sheet` or `amend sheet` holds this declaration. Its fields go by their bare names here.
    pub owner: KindId,
    pub book: BookId,
    /// Where the field was first declared, which a replacement keeps.
    pub section: SectionId,
    pub span: Span,
    pub description: String,
    pub is_secret: bool,
    pub is_helper: bool,
    /// `None` for a derived field.
    pub kind: Option<TypeName>,
    /// A stored field's default, or how a derived one is computed.
    pub value: Option<Arc<Expr>>,
    /// Each with the book that wrote it, as a replacement keeps those that it does not give.
    pub choices: Option<(Arc<Expr>, BookId)>,
    pub rolls: Option<(Arc<Expr>, BookId)>,
    pub was: Vec<Text>,
    /// What `base` means here.
    pub beneath: Option<Arc<Field>>,
}

#[derive(Debug)]
pub struct Expected {
    pub expectation: Arc<Expectation>,
    pub book: BookId,
    pub span: Span,
    pub is_on: bool,
}

/// What a name means to a book.
#[derive(Clone, Debug)]
pub enum Meaning {
    /// The topmost replacement that is on.
    Def(DefId),
    /// Why it has dropped out.
    Off(String),
    /// The longer names that would tell them apart.
    Ambiguous(Vec<Text>),
    Unknown,
}

impl Rulebook {
    /// Stacks the named books over `core`, each extending those before it. `settings` are `NAME=VALUE` pairs as typed, and beat every `set`.
    /// Always gives a rulebook: see `faults`.
    pub fn load(_library: &dyn Library, _names: &[String], _settings: &[(String, String)]) -> Rulebook {
        todo!()
    }

    /// The book that typed code is read in.
    pub fn top(&self) -> BookId {
        BookId(self.books.len().saturating_sub(1) as u32)
    }

    pub fn def(&self, id: DefId) -> &Def {
        &self.defs[id.0 as usize]
    }

    pub fn kind(&self, id: KindId) -> &Kind {
        &self.kinds[id.0 as usize]
    }

    pub fn kind_named(&self, name: &str) -> Option<KindId> {
        self.kinds.iter().position(|kind| kind.name == name).map(|index| KindId(index as u32))
    }

    /// Whether `kind` is `ancestor` or extends it.
    pub fn extends(&self, kind: KindId, ancestor: KindId) -> bool {
        std::iter::successors(Some(kind), |kind| self.kind(*kind).parent).any(|kind| kind == ancestor)
    }

    pub fn resolve(&self, _name: &str, _from: BookId) -> Meaning {
        todo!()
    }

    /// Every name that [`Rulebook::resolve`] knows there, for suggestions and completion.
    pub fn names(&self, _from: BookId) -> Vec<&str> {
        todo!()
    }

    /// The table that someone means by typing its whole heading, in any letter case.
    pub fn table_by_heading(&self, _heading: &str) -> Meaning {
        todo!()
    }

    /// The table that a link in a cell at `span` leads to: `#mood`, `Mood`, `notes.md#Mood`, `Notes#^block`.
    pub fn linked_table(&self, _target: &str, _from: BookId, _span: Span) -> Option<DefId> {
        todo!()
    }

    /// Whether the section, tag or on/off option that is the argument of `on(…)` is on.
    pub fn is_on(&self, _switch: &Expr, _from: BookId) -> Result<bool, Diagnostic> {
        todo!()
    }

    /// The value of a condition that switches alone decide, with nothing run: `on(a)`, `not on(a)`, `on(a) and …` with `a` off, `on(a) or …` with `a` on.
    pub fn fold(&self, _condition: &Expr, _from: BookId) -> Option<bool> {
        todo!()
    }

    /// Why no sheet has this field, if it is declared only where it is switched off.
    pub fn field_off(&self, _name: &str) -> Option<&str> {
        todo!()
    }
}

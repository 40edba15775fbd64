//! Books stacked in layers, with their switches applied: what each name means.

mod check;
mod dropping;
mod layers;
mod library;
mod links;
mod mistyped;
mod naming;
mod needs;
mod scope;
mod settings;
mod sheets;
mod stack;
mod switches;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

pub use check::Report;
pub use library::{BookText, CORE, Library, MemoryLibrary, Shelf};
pub use switches::{Switch, SwitchKind};

use crate::diagnostic::Diagnostic;
use crate::markdown::{Document, Section};
use crate::source::{Sources, Span};
use crate::syntax::{Expectation, Expr, Routine, Setting, TypeName};
use crate::table::Table;
use crate::value::{Text, Value};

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
    stack: Arc<stack::Stack>,
    scope: scope::Scope,
    switchboard: switches::Switchboard,
    links: OnceLock<links::Links>,
    /// Why each field that no sheet has is off.
    fields_off: FxHashMap<Text, String>,
}

#[derive(Clone, Debug)]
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
    /// Why it has dropped out, if it has, in full sentences.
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

#[derive(Clone, Debug)]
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
    pub section: SectionId,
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
    pub fn load(library: &dyn Library, names: &[String], settings: &[(String, String)]) -> Rulebook {
        Rulebook::layered(Arc::new(stack::Stack::read(library, names)), settings, &[])
    }

    /// The same books under other settings, with nothing read again.
    pub fn with_settings(&self, settings: &[(String, String)]) -> Rulebook {
        Rulebook::layered(self.stack.clone(), settings, &[])
    }

    /// Its settings, with these added or put in place of those for the same switch.
    pub fn settings_with(&self, changed: &[(String, String)]) -> Vec<(String, String)> {
        let mut settings = self.settings.clone();
        for setting in changed {
            settings.retain(|(name, _)| !crate::names::is_same_switch(name, &setting.0));
            settings.push(setting.clone());
        }
        settings
    }

    /// The books as an expectation's `with` sets them.
    pub fn as_expected_by(&self, expected: &Expected) -> Rulebook {
        let overrides: Vec<_> = expected.expectation.settings.iter().map(|setting| (setting, expected.book)).collect();
        Rulebook::layered(self.stack.clone(), &self.settings, &overrides)
    }

    fn layered(stack: Arc<stack::Stack>, typed: &[(String, String)], overrides: &[(&Setting, BookId)]) -> Rulebook {
        let mut book = Rulebook {
            sources: stack.sources.clone(),
            books: stack.layers.iter().map(|layer| layer.book.clone()).collect(),
            faults: stack.faults.clone(),
            shelf: stack.shelf.clone(),
            settings: typed.to_vec(),
            stack: stack.clone(),
            ..Rulebook::default()
        };
        let declared = book.declare(&stack);
        book.apply_settings(&declared.settings, typed, overrides);
        let mut sheets = book.plan_sheets(&declared.sheets);
        book.drop_what_is_off(&mut sheets, &declared.amendments);
        book.stack_definitions(&declared.amendments);
        book.build_kinds(&sheets);
        if stack.is_incomplete {
            // The rest would only follow from the missing book.
            book.faults.truncate(stack.faults.len());
        }
        book
    }

    /// Whether a fault in the books stops everything from running.
    pub fn has_errors(&self) -> bool {
        self.faults.iter().any(Diagnostic::is_error)
    }

    pub fn book(&self, id: BookId) -> &Book {
        &self.books[id.0 as usize]
    }

    pub fn section(&self, id: SectionId) -> &SectionInfo {
        &self.sections[id.0 as usize]
    }

    /// A section's heading and contents.
    pub fn written(&self, id: SectionId) -> &Section {
        let SectionInfo { book, place: (document, section), .. } = self.section(id);
        &self.book(*book).documents[*document].sections[*section]
    }

    /// A section, then those that it stands under.
    pub fn enclosing(&self, id: SectionId) -> impl Iterator<Item = SectionId> {
        std::iter::successors(Some(id), |id| self.section(*id).parent)
    }

    pub fn has_tag(&self, id: SectionId, tag: &str) -> bool {
        self.written(id).tags.iter().any(|own| own.eq_ignore_ascii_case(tag))
    }

    /// Whether it is tagged `[Referee]`, or stands under a section that is.
    pub fn is_for_referee(&self, id: SectionId) -> bool {
        self.enclosing(id).any(|id| self.has_tag(id, "referee"))
    }

    /// A definition, then each that it replaces or amends.
    pub fn layers<'a>(&'a self, def: &'a Def) -> impl Iterator<Item = &'a Def> {
        std::iter::successors(Some(def), |def| def.beneath.map(|id| self.def(id)))
    }

    /// A "Did you mean", while there are few faults.
    fn guess<'a>(&self, name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
        (self.faults.len() < crate::limits::FAULTS_WITH_GUESSES)
            .then(|| crate::names::did_you_mean(name, candidates))?
    }

    /// `notes.md:12`, for a message about two places.
    fn place_of(&self, span: Span) -> String {
        self.sources.locate(span).map(|place| place.to_string()).unwrap_or_default()
    }

    /// The book that typed code is read in.
    pub fn top(&self) -> BookId {
        BookId(self.books.len().saturating_sub(1) as u32)
    }

    pub fn def(&self, id: DefId) -> &Def {
        &self.defs[id.0 as usize]
    }

    /// [`Rulebook::defs`], each with its id.
    pub fn each_def(&self) -> impl DoubleEndedIterator<Item = (DefId, &Def)> {
        self.defs.iter().enumerate().map(|(index, def)| (DefId(index as u32), def))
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

    /// Whether the kind of sheet with this name is `ancestor`, or extends it.
    pub fn is_a(&self, kind: &str, ancestor: &str) -> bool {
        self.kind_named(kind)
            .zip(self.kind_named(ancestor))
            .is_some_and(|(kind, ancestor)| self.extends(kind, ancestor))
    }

    /// Empty if there is no such kind of sheet, or it is off.
    pub fn fields_of(&self, kind: &str) -> &[Arc<Field>] {
        self.kind_named(kind).map_or(&[], |kind| &self.kind(kind).fields)
    }

    /// Why no sheet has this field, if it is declared only where it is switched off.
    pub fn field_off(&self, name: &str) -> Option<&str> {
        self.fields_off.get(name).map(String::as_str)
    }
}

impl DefBody {
    pub fn as_table(&self) -> Option<&Arc<Table>> {
        if let DefBody::Table(table) = self { Some(table) } else { None }
    }

    /// `table`, `rule`, `action`, `constant`, `option` or `sheet`.
    pub fn noun(&self) -> &'static str {
        match self {
            DefBody::Table(_) => "table",
            DefBody::Routine { routine, .. } if routine.is_action => "action",
            DefBody::Routine { .. } => "rule",
            DefBody::Constant(_) => "constant",
            DefBody::Option { .. } => "option",
            DefBody::Sheet(_) => "sheet",
        }
    }
}

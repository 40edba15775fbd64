//! Which sections a reader gets, and which version of each table.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use houserule_rules::book::{BookId, DefBody, DefId, SectionId};
use houserule_rules::markdown::{PartKind, Role};
use houserule_rules::names::{as_words, snake_case};
use houserule_rules::table::Table;
use houserule_rules::{Rulebook, Span};

use super::unused::unused;

/// Who reads, and how much.
#[derive(Clone, Debug, Default)]
pub struct Audience {
    /// Sections tagged `[Referee]` are left out, with all under them.
    pub is_players: bool,
    /// Books that may not be shown.
    pub withheld: Vec<BookId>,
    /// `core` is shown too. It always is when it stands alone.
    pub with_core: bool,
}

/// The rules as they are played, for one audience.
pub struct Edition<'a> {
    pub book: &'a Rulebook,
    pub audience: Audience,
    /// By section.
    pub(crate) defs: Vec<Vec<DefId>>,
    /// For each definition, the next one up that is on.
    pub(crate) above: HashMap<DefId, DefId>,
    /// What was replaced, or was only used by what was replaced.
    pub(crate) unused: HashSet<DefId>,
    pub(super) links: OnceLock<super::links::Links>,
    pub(super) defined: OnceLock<super::links::Defined>,
    anchors: Vec<String>,
}

/// A table as it is played.
pub(crate) struct Played {
    pub table: Arc<Table>,
    /// What it is rolled as.
    pub def: DefId,
    /// Where it is printed.
    pub home: DefId,
    /// The version that amendments changed, and those amendments.
    pub base: DefId,
    pub amendments: Vec<DefId>,
}

/// A book's first heading, or else its name.
pub fn title(book: &Rulebook, id: BookId) -> String {
    let own = book.book(id);
    let mut headings =
        own.documents.iter().flat_map(|document| &document.sections).filter(|section| section.level == 1);
    match (headings.next(), headings.next()) {
        (Some(only), None) => only.title.to_string(),
        _ => as_words(&own.name.replace('-', " ")),
    }
}

impl<'a> Edition<'a> {
    pub fn new(book: &'a Rulebook, audience: Audience) -> Edition<'a> {
        let mut defs = vec![Vec::new(); book.sections.len()];
        let mut above = HashMap::new();
        for (id, def) in book.each_def() {
            defs[def.section.0 as usize].push(id);
            above.extend(def.beneath.filter(|_| def.off.is_none()).map(|beneath| (beneath, id)));
        }
        let mut taken = HashSet::new();
        let anchor = |(index, section): (usize, &houserule_rules::book::SectionInfo)| {
            let anchor = snake_case(&format!("{} {}", book.book(section.book).name, section.name)).replace('_', "-");
            if taken.insert(anchor.clone()) { anchor } else { format!("{anchor}--{index}") }
        };
        let anchors = book.sections.iter().enumerate().map(anchor).collect();
        let (links, defined) = Default::default();
        Edition { book, audience, defs, unused: unused(book, &above), above, links, defined, anchors }
    }

    /// The topmost book that is shown names the whole.
    pub fn title(&self) -> String {
        self.books().first().map(|id| title(self.book, *id)).unwrap_or_default()
    }

    /// From the top down: house rules first, then what they rest on.
    pub fn books(&self) -> Vec<BookId> {
        (0..=self.book.top().0).rev().map(BookId).filter(|id| self.has_book(*id)).collect()
    }

    fn has_book(&self, id: BookId) -> bool {
        !self.audience.withheld.contains(&id) && (id.0 > 0 || self.audience.with_core || self.book.top() == id)
    }

    pub(crate) fn sections_of(&self, book: BookId) -> impl Iterator<Item = SectionId> {
        (0..self.book.sections.len() as u32).map(SectionId).filter(move |id| self.book.section(*id).book == book)
    }

    /// Every section that is shown, in reading order.
    pub fn sections(&self) -> Vec<SectionId> {
        self.books().into_iter().flat_map(|book| self.sections_of(book)).filter(|id| self.shows(*id)).collect()
    }

    /// Whether it is not for this audience's eyes.
    pub fn hides(&self, id: SectionId) -> bool {
        self.audience.withheld.contains(&self.book.section(id).book)
            || self.audience.is_players && self.book.is_for_referee(id)
    }

    pub fn shows(&self, id: SectionId) -> bool {
        let (section, written) = (self.book.section(id), self.book.written(id));
        let is_nothing = written.level == 0 && self.book.sources.excerpt(written.body, "").trim().is_empty();
        section.is_on && self.has_book(section.book) && !self.hides(id) && !is_nothing
    }

    /// Unique, and the same from one edition to the next.
    pub fn anchor(&self, id: SectionId) -> &str {
        &self.anchors[id.0 as usize]
    }

    pub fn section_at(&self, anchor: &str) -> Option<SectionId> {
        self.anchors.iter().position(|own| own == anchor).map(|index| SectionId(index as u32))
    }

    /// The section whose text holds a place.
    pub(crate) fn section_holding(&self, span: Span) -> Option<SectionId> {
        (0..self.book.sections.len() as u32).map(SectionId).find(|id| {
            let body = self.book.written(*id).body;
            body.file == span.file && (body.start..body.end).contains(&span.start)
        })
    }

    /// A section's tables as they are written, in the order of its parts.
    pub(crate) fn tables_in(&self, id: SectionId) -> impl Iterator<Item = (DefId, &'a Arc<Table>)> {
        let book = self.book;
        let defs = self.defs[id.0 as usize].iter().filter(move |def| matches!(book.def(**def).body, DefBody::Table(_)));
        let written = book.written(id).parts.iter().filter_map(|part| match &part.kind {
            PartKind::Table { table, .. } => Some(table),
            _ => None,
        });
        defs.copied().zip(written)
    }

    pub(crate) fn is_amendment(&self, def: DefId) -> bool {
        self.book.written(self.book.def(def).section).role == Role::Amend
    }

    /// The table that stands for this one, with no cell that is hidden from the audience. `None` if all of it is.
    pub(crate) fn played(&self, table: DefId) -> Option<Played> {
        let book = self.book;
        let def = book.in_force(table)?;
        let layers: Vec<DefId> = std::iter::successors(Some(def), |id| book.def(*id).beneath).collect();
        let place = layers.iter().position(|id| !self.is_amendment(*id))?;
        let is_open = |id: &DefId| !self.hides(book.def(*id).section);
        let base = Some(layers[place]).filter(is_open)?;
        let amendments: Vec<DefId> = layers[..place].iter().rev().copied().filter(is_open).collect();
        let written = |id: DefId| Some(self.tables_in(book.def(id).section).find(|(own, _)| *own == id)?.1);
        let table = match &book.def(def).body {
            DefBody::Table(table) if amendments.len() == place => table.clone(),
            _ => amendments.iter().try_fold(written(base)?.clone(), |table, id| {
                Some(table.amended(written(*id)?).map_or(table, Arc::new))
            })?,
        };
        let home = [base].into_iter().chain(amendments.clone()).find(|id| self.shows(book.def(*id).section));
        Some(Played { table, def, home: home.unwrap_or(base), base, amendments })
    }
}

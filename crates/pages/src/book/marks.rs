//! The notes under a heading: what a section changes, and what has changed it.

use std::collections::BTreeMap;

use houserule_rules::book::{DefBody, SectionId};
use houserule_rules::names::listed;
use maud::{Markup, html};

use super::{Pages, title};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Relation {
    ReplacedBy,
    ChangedBy,
    Changes,
}

impl Relation {
    fn words(self) -> &'static str {
        match self {
            Relation::ReplacedBy => "Replaced by",
            Relation::ChangedBy => "Changed by",
            Relation::Changes => "Changes",
        }
    }
}

impl Pages<'_> {
    /// A section's name with its book's, linked if the reader has it.
    pub(super) fn reference(&self, id: SectionId) -> Markup {
        let edition = self.edition;
        let words = format!("{}: {}", title(edition.book, edition.book.section(id).book), self.heading(id));
        html! {
            @if edition.hides(id) { "the referee’s rules" }
            @else if edition.shows(id) { a href=(self.medium.link(edition.anchor(id))) { (words) } }
            @else { (words) }
        }
    }

    pub(super) fn marks(&self, id: SectionId) -> Markup {
        let (edition, book) = (self.edition, self.edition.book);
        let defs = &edition.defs[id.0 as usize];
        let mut related: BTreeMap<(Relation, SectionId), Vec<String>> = BTreeMap::new();
        let mut relate = |relation, other: SectionId, name: &str| {
            let name = name.replace('_', " ");
            let names = related.entry((relation, other)).or_default();
            names.extend((!names.contains(&name)).then_some(name));
        };
        let is_on = |def: &&houserule_rules::book::DefId| book.def(**def).off.is_none();
        for own in defs.iter().filter(is_on).filter(|def| !matches!(book.def(**def).body, DefBody::Sheet(_))) {
            let (def, is_table) = (book.def(*own), matches!(book.def(*own).body, DefBody::Table(_)));
            // An amendment changes the table itself, whatever other amendments lie between.
            let mut lower = std::iter::successors(def.beneath, |id| book.def(*id).beneath);
            if let Some(beneath) = lower.find(|id| !(is_table && edition.is_amendment(*id))) {
                relate(Relation::Changes, book.def(beneath).section, &def.name);
            }
            for upper in std::iter::successors(edition.above.get(own), |id| edition.above.get(id)) {
                // A table's amendments are told beneath it.
                if !(is_table && edition.is_amendment(*upper)) {
                    let is_gone = is_table || edition.unused.contains(own);
                    relate(
                        if is_gone { Relation::ReplacedBy } else { Relation::ChangedBy },
                        book.def(*upper).section,
                        &def.name,
                    );
                }
            }
        }
        if defs.iter().any(|def| matches!(book.def(*def).body, DefBody::Sheet(_))) {
            let body = book.written(id).body;
            let is_here =
                |span: houserule_rules::Span| span.file == body.file && (body.start..body.end).contains(&span.start);
            let fields = book.kinds.iter().flat_map(|kind| &kind.fields);
            for upper in fields.flat_map(|field| std::iter::successors(Some(field), |field| field.beneath.as_ref())) {
                // A kind of sheet that differs from its parent is no house rule.
                let Some(lower) = upper.beneath.as_ref().filter(|lower| lower.book != upper.book) else { continue };
                for (own, other, relation) in [(upper, lower, Relation::Changes), (lower, upper, Relation::ChangedBy)] {
                    let other = is_here(own.span).then(|| edition.section_holding(other.span)).flatten();
                    other.into_iter().for_each(|other| relate(relation, other, &upper.name));
                }
            }
        }
        // Every book fills in core's blanks, which is no news to a reader who is not given core.
        related.retain(|(_, other), _| *other != id && (book.section(*other).book.0 > 0 || edition.shows(*other)));
        let is_dropped = !defs.is_empty() && !defs.iter().any(|def| is_on(&def));
        let is_unused = !defs.is_empty() && defs.iter().all(|def| edition.unused.contains(def));
        html! {
            @if is_dropped { p.mark.gone { "Not in play: it needs something that is switched off." } }
            @else if is_unused && related.is_empty() { p.mark.gone { "Not in play: the rules that used this have been replaced." } }
            @if !related.is_empty() {
                p.mark.gone[is_unused] {
                    @for ((relation, other), names) in related {
                        (relation.words()) " " (self.reference(other)) " (" (listed(names, "and")) "). "
                    }
                }
            }
        }
    }
}

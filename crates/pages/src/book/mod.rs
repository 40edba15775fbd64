//! The rules as played: layers merged, and what is switched off left out.

mod contents;
mod edition;
mod links;
mod marks;
mod prose;
pub(crate) mod table;
mod unused;

use houserule_rules::book::{DefBody, DefId, SectionId, Switch};
use houserule_rules::markdown::{Code, PartKind, Role};
use houserule_rules::syntax::parse_odds;
use houserule_rules::table::Table;
use houserule_rules::{OddsRequest, Span};
use maud::{Markup, PreEscaped, Render, html};

pub use contents::Chapter;
pub(crate) use edition::Played;
pub use edition::{Audience, Edition, title};

use crate::Printable;
use crate::compare::Comparison;

/// What differs between paper and the browser table. The defaults are for paper.
pub trait Medium {
    /// Where a section with this anchor is found.
    fn link(&self, anchor: &str) -> String {
        format!("#{anchor}")
    }

    /// Dice that stand in prose or a cell.
    fn dice(&self, notation: &str) -> Markup {
        notation.render()
    }

    /// Stands over a table that can be rolled.
    fn table_tools(&self, _table: DefId) -> Markup {
        html! {}
    }

    /// Stands beside a heading. With anything here, a section that is switched off keeps its heading.
    fn section_tools(&self, _section: SectionId) -> Option<Markup> {
        None
    }

    /// An option with its setting.
    fn option(&self, _option: DefId, words: Markup) -> Markup {
        words
    }

    /// The `odds` block at a place, which `solve` works out.
    fn odds(&self, _place: Span, solve: &dyn Fn(&OddsRequest<'_>) -> Markup) -> Markup {
        solve(&OddsRequest::default())
    }

    /// Whether rules' code is unfolded, and so printed.
    fn opens_code(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Paper {
    pub with_code: bool,
}

impl Medium for Paper {
    fn opens_code(&self) -> bool {
        self.with_code
    }
}

/// An edition, set in a medium.
#[derive(Clone, Copy)]
pub struct Pages<'a> {
    pub edition: &'a Edition<'a>,
    pub medium: &'a dyn Medium,
}

impl Edition<'_> {
    /// The whole book, with a title page and contents.
    pub fn printable(&self, paper: Paper) -> Printable {
        let pages = Pages { edition: self, medium: &paper };
        let books = self.books();
        let beneath: Vec<String> = books.iter().skip(1).map(|id| title(self.book, *id)).collect();
        let body = html! {
            header.cover {
                h1 { (self.title()) }
                p { "The rules as played" @if !beneath.is_empty() { ", over " (houserule_rules::names::listed(beneath, "and")) } }
                @if self.audience.is_players { p.edition { "Players’ edition" } }
            }
            (pages.contents(None, true))
            main {
                @for id in books {
                    article {
                        @let sections: Vec<SectionId> = self.sections_of(id).filter(|id| self.shows(*id)).collect();
                        @if sections.first().is_none_or(|first| self.book.written(*first).level != 1) { h1 { (title(self.book, id)) } }
                        @for section in sections { (pages.section(section)) }
                    }
                }
            }
        };
        Printable { title: self.title(), class: "book", body }
    }
}

impl Pages<'_> {
    /// A section without those under it. Empty if it is not to be shown.
    pub fn section(&self, id: SectionId) -> Markup {
        let Edition { book, .. } = self.edition;
        let (written, tools) = (book.written(id), self.medium.section_tools(id));
        let is_shown = self.edition.shows(id);
        let is_topmost_off =
            !book.section(id).is_on && book.section(id).parent.is_some_and(|above| book.section(above).is_on);
        if !(is_shown || is_topmost_off && tools.is_some() && !self.edition.hides(id)) {
            return html! {};
        }
        let level = if written.level == 0 { 2 } else { written.level };
        html! {
            section.off[!is_shown] id=(self.edition.anchor(id)) {
                header {
                    (PreEscaped(format!("<h{level}>")))
                    (self.heading(id))
                    @for tag in written.tags.iter().filter(|tag| !tag.eq_ignore_ascii_case("screen")) { " " span.tag { (tag) } }
                    (PreEscaped(format!("</h{level}>")))
                    @if let Some(tools) = tools { (tools) }
                }
                @if is_shown { (self.marks(id)) (self.body(id)) }
            }
        }
    }

    pub(crate) fn heading(&self, id: SectionId) -> String {
        let written = self.edition.book.written(id);
        match written.role {
            Role::Amend => format!("Changes to {}", written.title),
            _ => written.title.to_string(),
        }
    }

    fn body(&self, id: SectionId) -> Markup {
        let book = self.edition.book;
        let written = book.written(id);
        let mut tables = self.edition.tables_in(id);
        let mut rest = written.body;
        let mut pieces = Vec::new();
        for part in &written.parts {
            pieces.push(self.prose(Span { end: part.span.start.max(rest.start), ..rest }, id));
            rest.start = rest.start.max(part.span.end).min(rest.end);
            pieces.extend(match &part.kind {
                PartKind::Table { .. } => tables.next().map(|(def, table)| self.table_part(def, table)),
                PartKind::Rules(code) => Some(self.code(id, code)),
                PartKind::Odds(code) => Some(self.odds(id, code)),
            });
        }
        html! { @for piece in pieces { (piece) } (self.prose(rest, id)) }
    }

    /// A table is printed whole in one place. An amendment elsewhere gives only its own rows.
    fn table_part(&self, id: DefId, written: &Table) -> Markup {
        let def = self.edition.book.def(id);
        match self.edition.played(id).filter(|_| def.off.is_none()) {
            Some(played) if played.home == id => self.played_table(&played),
            Some(played) if played.amendments.contains(&id) => self.amendment(written, def.section),
            _ => html! {},
        }
    }

    /// The definitions that are in play, folded away: the prose says the same to people.
    fn code(&self, id: SectionId, code: &Code) -> Markup {
        let book = self.edition.book;
        let defs = self.edition.defs[id.0 as usize].iter().map(|id| (*id, book.def(*id)));
        let defs =
            defs.filter(|(_, def)| def.off.is_none() && (code.span.start..code.span.end).contains(&def.span.start));
        let (options, rules): (Vec<_>, Vec<_>) = defs.partition(|(_, def)| matches!(def.body, DefBody::Option { .. }));
        let names: Vec<&str> = rules.iter().map(|(_, def)| def.name.as_str()).collect();
        html! {
            @for (id, def) in options {
                @if let DefBody::Option { value, .. } = &def.body {
                    div.option { (self.medium.option(id, html! { "In this game, " code { (def.name) } " is " b { (Switch::spelt(value)) } "." })) }
                }
            }
            @if !rules.is_empty() {
                details.code open[self.medium.opens_code()] {
                    summary { "As it runs: " (crate::words::shortened(&names.join(", "), 70)) }
                    @for (_, def) in rules {
                        pre { code {
                            @if !def.description.is_empty() { i { "// " (def.description) "\n" } }
                            (book.sources.excerpt(def.span, ""))
                        } }
                    }
                }
            }
        }
    }

    fn odds(&self, id: SectionId, code: &Code) -> Markup {
        let (book, home) = (self.edition.book, self.edition.book.section(id).book);
        // Code can reach into any layer.
        if !self.edition.audience.withheld.is_empty() {
            return html! {};
        }
        self.medium.odds(code.span, &|request| {
            let mut faults = Vec::new();
            let lines = parse_odds(&code.text, code.span, &mut faults);
            html! {
                @for fault in faults.iter().filter(|fault| fault.is_error()) { p.mark { "These odds cannot be read: " (fault) } }
                @for line in lines.iter().filter(|line| book.odds_line_off(line, home).is_none()) {
                    @match Comparison::of_line(book, home, line, request) {
                        Ok(comparison) => (comparison.html(false)),
                        Err(mistake) => p.mark { "These odds cannot be worked out: " (mistake) },
                    }
                }
            }
        })
    }
}

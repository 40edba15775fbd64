//! Chapters, the table of contents, and searching.

use houserule_rules::book::{BookId, SectionId};
use maud::{Markup, html};

use super::{Edition, Pages, title};

/// A heading of the first or second level, with all that follows it up to the next.
#[derive(Clone, Debug)]
pub struct Chapter {
    pub book: BookId,
    /// The first is shown. Those after it may be switched off.
    pub sections: Vec<SectionId>,
}

impl Edition<'_> {
    pub fn chapters(&self) -> Vec<Chapter> {
        let mut chapters: Vec<Chapter> = Vec::new();
        for book in self.books() {
            for id in self.sections_of(book) {
                let starts_one = self.shows(id) && self.book.written(id).level <= 2;
                match chapters.last_mut().filter(|last| last.book == book && !starts_one) {
                    Some(last) => last.sections.push(id),
                    None => chapters.extend(self.shows(id).then(|| Chapter { book, sections: vec![id] })),
                }
            }
        }
        chapters
    }

    /// The sections that hold every word, those that are headed by them first.
    pub fn search(&self, words: &str) -> Vec<SectionId> {
        let plain = |text: &str| text.to_lowercase().replace('_', " ").replace('’', "'");
        let wanted = plain(words.trim());
        let holds_all = |text: &str| wanted.split_whitespace().all(|word| text.contains(word));
        let rank = |id: SectionId| {
            let written = self.book.written(id);
            // Rows count where they are shown, which is not always where they were written.
            let tables = self.tables_in(id).filter_map(|(def, _)| self.played(def).filter(|played| played.home == def));
            let mut text = format!("{} ", written.heading);
            let mut is_named = plain(&written.title) == wanted;
            for played in tables {
                is_named |= plain(&played.table.title) == wanted;
                played.table.rows.iter().flat_map(|row| &row.cells).for_each(|cell| text.extend([&*cell.text, " "]));
            }
            let mut from = written.body.start;
            let tables = written
                .parts
                .iter()
                .filter(|part| matches!(part.kind, houserule_rules::markdown::PartKind::Table { .. }));
            for (start, end) in tables.map(|part| (part.span.start, part.span.end)).chain([(written.body.end, 0)]) {
                text +=
                    self.book.sources.excerpt(houserule_rules::Span { start: from, end: start, ..written.body }, "");
                from = from.max(end);
            }
            (is_named || holds_all(&plain(&text))).then(|| (!is_named, !holds_all(&plain(&written.title))))
        };
        let mut found: Vec<_> = self.sections().into_iter().filter_map(|id| Some((rank(id)?, id))).collect();
        found.sort_by_key(|(rank, _)| *rank);
        found.into_iter().map(|(_, id)| id).collect()
    }
}

impl Pages<'_> {
    /// Each book's chapters. The `current` one lists its sections, as all do if it is `whole`.
    pub fn contents(&self, current: Option<SectionId>, whole: bool) -> Markup {
        let edition = self.edition;
        let link = |id: SectionId| {
            let here = (Some(id) == current).then_some("page");
            html! { a href=(self.medium.link(edition.anchor(id))) aria-current=[here] { (self.heading(id)) } }
        };
        let is_listed = |id: &&SectionId| edition.shows(**id) && edition.book.written(**id).level == 3;
        html! {
            nav.contents aria-label="Contents" {
                @for chapters in edition.chapters().chunk_by(|a, b| a.book == b.book) {
                    @let name = title(edition.book, chapters[0].book);
                    @let is_titled = self.heading(chapters[0].sections[0]) == name;
                    h2 { @if is_titled { (link(chapters[0].sections[0])) } @else { (name) } }
                    ul {
                        @for Chapter { sections, .. } in &chapters[usize::from(is_titled)..] {
                            li {
                                (link(sections[0]))
                                @if whole || current == Some(sections[0]) {
                                    ul { @for id in sections[1..].iter().filter(is_listed) { li { (link(*id)) } } }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

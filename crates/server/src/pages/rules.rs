//! The Rules page: the books as they are played, a chapter at a time.

use houserule_pages::book::{Edition, Pages, title};
use houserule_pages::{Changes, beneath};
use houserule_rules::book::SectionId;
use houserule_rules::names::counted;
use maud::{Markup, html};

use crate::http::{Reply, Visit, link};
use crate::parts::frame::{self, Tab};
use crate::parts::reading::{self, Browser};
use crate::parts::widgets::{Button, hidden};

const MOST_FOUND: usize = 12;

pub(super) fn page(visit: &Visit) -> Reply {
    let (edition, browser) = (reading::edition(visit, true), Browser::new(visit));
    let pages = Pages { edition: &edition, medium: &browser };
    let chapters = edition.chapters();
    let wanted = visit.fields.get("at").and_then(|anchor| edition.section_at(anchor));
    // A chapter that was just switched off is found at the end of the one before.
    let holds = |sections: &[SectionId]| wanted.is_some_and(|id| sections.contains(&id) && !edition.hides(id));
    let has_words = |sections: &[SectionId]| !edition.book.written(sections[0]).parts.is_empty() || sections.len() > 1;
    let place = chapters.iter().position(|chapter| holds(&chapter.sections));
    let place = place.or_else(|| chapters.iter().position(|chapter| has_words(&chapter.sections))).unwrap_or_default();
    let Some(chapter) = chapters.get(place) else {
        return frame::page(
            visit,
            Tab::Rules,
            "Rules",
            html! { h1 { "Rules" } p.empty { "The referee has not shared any book." } },
        );
    };
    let searched = visit.fields.get("q");
    let neighbour = |place: Option<usize>, form: fn(&str) -> String| {
        let first = place.and_then(|place| chapters.get(place)).map(|chapter| chapter.sections[0]);
        html! { @if let Some(id) = first { a.button href=(link("/rules", &[("at", edition.anchor(id))])) { (form(&edition.book.written(id).title)) } } @else { span {} } }
    };
    let contents = pages.contents(Some(chapter.sections[0]).filter(|_| searched.is_none()), false);
    let body = html! {
        header.clock { h1 { "Rules" } div.row.tools { (tools(visit)) } }
        form role="search" method="get" action="/rules" data-live {
            (hidden("at", edition.anchor(chapter.sections[0])))
            input.wide type="search" name="q" value=[searched] placeholder="Search the rules…" aria-label="Search the rules" autocomplete="off";
        }
        (reading::roller())
        div.reader.pages {
            aside { (contents) }
            details.pocket { summary { "Contents" } (contents) }
            article #text {
                @if let Some(words) = searched { (found(pages, &edition, words)) }
                @else {
                    @if edition.book.written(chapter.sections[0]).level != 1 { p.faint.caps { (title(edition.book, chapter.book)) } }
                    @for id in &chapter.sections { (pages.section(*id)) }
                    nav.row.spread.turning aria-label="Chapters" {
                        (neighbour(place.checked_sub(1), |title| format!("← {title}")))
                        (neighbour(Some(place + 1), |title| format!("{title} →")))
                    }
                }
            }
        }
    };
    frame::page(visit, Tab::Rules, "Rules", body)
}

fn tools(visit: &Visit) -> Markup {
    html! {
        @if visit.is_referee() {
            a.button.quiet href="/rules/switches" { "Switches" }
            a.button.quiet href="/rules/changes" { "What changed" }
            (Button::dialog("/print/pick", "Print…").quiet())
        } @else {
            a.button.quiet href="/print/book" { "Print" }
        }
    }
}

fn found(pages: Pages<'_>, edition: &Edition<'_>, words: &str) -> Markup {
    let found = edition.search(words);
    let place = |id: SectionId| {
        let href = pages.medium.link(edition.anchor(id));
        html! { a href=(href) { (title(edition.book, edition.book.section(id).book)) ": " (edition.book.written(id).title) } }
    };
    html! {
        p.faint role="status" { @if found.is_empty() { "Nothing in the rules has all of those words." } @else { "Found in " (counted(found.len(), "section")) "." } }
        @for id in found.iter().take(MOST_FOUND) { (pages.section(*id)) p.aside { "Read on in " (place(*id)) } }
        @if found.len() > MOST_FOUND { h2 { "Also in" } ul { @for id in &found[MOST_FOUND..] { li { (place(*id)) } } } }
    }
}

/// From the books beneath the top one. It is a page of its own, as it is too slow to redraw at each roll.
pub(super) fn changes(visit: &Visit) -> Reply {
    let book = &visit.scene.book;
    let before = beneath(book)?;
    let changes = Changes::between(&before.book, book, &|| visit.is_awaited());
    let title = format!("What changed from {}", before.label);
    super::print::show(visit, &houserule_pages::Printable::of(&title, changes.html()), "/rules/changes")
}

//! Beside the Workshop's editor: what the draft would change, and how it reads.

use std::collections::HashSet;

use houserule_pages::Changes;
use houserule_pages::book::{Audience, Edition, Medium, Pages};
use houserule_rules::{OddsRequest, Span};
use maud::{Markup, html};

use crate::http::{Reply, Visit, fragment};
use crate::parts::reading::section_link;
use crate::parts::widgets::panel;

/// Nothing rolls, as the draft is not in play.
struct Draft<'a> {
    visit: &'a Visit,
    /// Of its own sections, which the Rules page does not have yet.
    anchors: HashSet<&'a str>,
}

impl Medium for Draft<'_> {
    fn link(&self, anchor: &str) -> String {
        if self.anchors.contains(anchor) { format!("#{anchor}") } else { section_link(anchor) }
    }

    fn odds(&self, _: Span, solve: &dyn Fn(&OddsRequest<'_>) -> Markup) -> Markup {
        self.visit.solve(solve)
    }
}

pub(super) fn house_rules(visit: &Visit) -> Reply {
    let draft = super::workshop::draft(visit);
    if draft.has_errors() {
        return fragment(html! {});
    }
    let is_in_play = draft.shelf == visit.scene.book.shelf;
    let changes = if is_in_play {
        Changes::default()
    } else {
        Changes::between(&visit.scene.book, &draft, &|| visit.is_awaited())
    };
    let edition = Edition::new(&draft, Audience::default());
    let mut sections = edition.sections();
    sections.retain(|id| {
        draft.sources.file(draft.written(*id).body.file).is_some_and(|file| visit.game.house_rules.is_own(&draft, file))
    });
    let anchors = sections.iter().map(|id| edition.anchor(*id)).collect();
    let pages = Pages { edition: &edition, medium: &Draft { visit, anchors } };
    fragment(html! {
        @if !changes.is_empty() { (panel("What changes", html! {}, html! { div.pages { (changes.html()) } })) }
        @if !sections.is_empty() { (panel("Preview", html! {}, html! { div.pages { @for id in sections { (pages.section(id)) } } })) }
    })
}

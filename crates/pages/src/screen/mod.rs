//! The referee's screen: tables packed onto three landscape panels.

mod card;
mod packing;

use houserule_rules::book::{DefId, SectionId};
use maud::{Markup, html};

use crate::Printable;
use crate::book::{Edition, Pages, Paper};
use card::Card;
use packing::{Panel, Placed, UNITS};

pub const PANELS: usize = 3;
/// In half points, largest first.
const TYPE_SIZES: std::ops::RangeInclusive<u8> = 12..=22;
/// For what three panels cannot hold at any size.
const OVERFLOW_SIZE: u8 = 14;

pub struct Screen {
    pub printable: Printable,
    pub cards: usize,
    /// More than [`PANELS`] when the smallest type will not do.
    pub panels: usize,
}

impl Edition<'_> {
    /// Each table in play that could go on a screen, with its title.
    pub fn tables(&self) -> Vec<(DefId, String)> {
        let tables = self.sections().into_iter().flat_map(|id| self.tables_in(id));
        let played = tables.filter_map(|(id, _)| self.played(id).filter(|played| played.home == id));
        played.map(|played| (played.def, played.table.title.to_string())).collect()
    }

    /// What `[Screen]` marks: a section's tables, else those under it, else its words. With no such tag, every table.
    pub fn screen_picks(&self) -> (Vec<DefId>, Vec<SectionId>) {
        let (book, sections) = (self.book, self.sections());
        let tables_in =
            |id: &SectionId| self.tables_in(*id).filter_map(|(def, _)| book.in_force(def)).collect::<Vec<_>>();
        let (mut tables, mut notes) = (Vec::new(), Vec::new());
        for tagged in sections.iter().filter(|id| book.has_tag(**id, "screen")) {
            let mut found = tables_in(tagged);
            if found.is_empty() {
                found = sections
                    .iter()
                    .filter(|id| book.enclosing(**id).any(|above| above == *tagged))
                    .flat_map(tables_in)
                    .collect();
            }
            notes.extend(found.is_empty().then_some(*tagged));
            tables.extend(found);
        }
        if tables.is_empty() && notes.is_empty() {
            tables = self.tables().into_iter().map(|(id, _)| id).collect();
        }
        tables.retain(|id| !self.unused.contains(id));
        notes.retain(|id| {
            let defs = &self.defs[id.0 as usize];
            defs.is_empty() || defs.iter().any(|def| book.def(*def).off.is_none() && !self.unused.contains(def))
        });
        (tables, notes)
    }

    /// In the largest type that fits. With none picked, the books pick.
    pub fn screen(&self, picked: &[DefId]) -> Screen {
        let pages = Pages { edition: self, medium: &Paper::default() };
        let (tables, notes) = if picked.is_empty() { self.screen_picks() } else { (picked.to_vec(), Vec::new()) };
        let mut seen = std::collections::HashSet::new();
        let played: Vec<_> =
            tables.into_iter().filter_map(|id| self.played(id)).filter(|played| seen.insert(played.def)).collect();
        let tables = played
            .iter()
            .filter(|played| !played.table.columns.is_empty())
            .map(|played| Card::table(self.book, played));
        let cards: Vec<Card<'_>> = tables.chain(notes.into_iter().map(|id| Card::words(pages, id))).collect();
        let fitting = TYPE_SIZES.rev().find_map(|size| Some((size, Panel::of(size).pack(&cards, PANELS)?)));
        let (size, panels) = fitting.unwrap_or_else(|| (OVERFLOW_SIZE, Panel::of(OVERFLOW_SIZE).pack_all(&cards)));
        let title = format!("{}: the referee’s screen", self.title());
        let body = html! {
            @for (index, placed) in panels.iter().enumerate() {
                section.screen-panel.(format!("type-{size}")) {
                    header { span { (title) } span { (index + 1) } }
                    (arranged(pages, &cards, placed, UNITS))
                }
            }
        };
        Screen { printable: Printable { title, class: "screen", body }, cards: cards.len(), panels: panels.len() }
    }
}

/// The browser does the last of the layout, so that a size guessed wrong can never clip or overlap.
fn arranged(pages: Pages<'_>, cards: &[Card<'_>], placed: &Placed, units: usize) -> Markup {
    let own = if placed.beside.is_some() { placed.shape.units } else { units };
    html! {
        div.beside {
            div.(format!("units-{own}")) {
                (cards[placed.card].html(pages, &placed.shape))
                @if let Some(below) = &placed.below { (arranged(pages, cards, below, placed.shape.units)) }
            }
            @if let Some(beside) = &placed.beside {
                div.(format!("units-{}", units - own)) { (arranged(pages, cards, beside, units - own)) }
            }
        }
    }
}

//! The books as one person at the table reads them: dice and tables roll at a click, and the referee flips switches.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use houserule_pages::book::{Audience, Edition, Medium};
use houserule_rules::book::{BookId, DefBody, DefId, Meaning, SectionId, Switch, SwitchKind};
use houserule_rules::table::Draw;
use houserule_rules::{OddsRequest, Rulebook, Span, Value};
use maud::{Markup, html};

use super::widgets::{Button, hidden};
use crate::http::{Visit, link};
use crate::lock;

/// The `odds` blocks of the books in play. Pages are drawn again at every roll, and these never change.
#[derive(Default)]
pub(crate) struct Solved(Mutex<(Weak<Rulebook>, HashMap<Span, Markup>)>);

pub(crate) fn edition(visit: &Visit, with_core: bool) -> Edition<'_> {
    let book = &visit.scene.book;
    let is_withheld = |id: &BookId| !visit.is_referee() && !visit.scene.state.is_book_shared(&book.book(*id).name);
    let withheld = (0..=book.top().0).map(BookId).filter(is_withheld).collect();
    Edition::new(book, Audience { is_players: !visit.is_referee(), withheld, with_core })
}

pub(crate) fn section_link(anchor: &str) -> String {
    format!("{}#{anchor}", link("/rules", &[("at", anchor)]))
}

/// The form that every roll in the text belongs to, since a paragraph cannot hold one.
pub(crate) fn roller() -> Markup {
    html! { form #roller method="post" action="/roll" hidden {} }
}

/// A button for what is on or off, and a small form for any other option.
pub(crate) fn control(switch: &Switch) -> Markup {
    html! {
        @if let Value::Bool(is_on) = switch.value {
            @let next = Switch::spelt(&Value::Bool(!is_on));
            (Button::post("/rules/switches", format!("Switch {next}")).quiet().named(format!("Switch {next} {}", switch.title))
                .with("name", &switch.name).with("value", next))
        } @else {
            form.row.setting method="post" action="/rules/switches" {
                (hidden("name", &switch.name))
                @if switch.choices.is_empty() { input type="text" name="value" size="6" value=(Switch::spelt(&switch.value)) aria-label=(switch.title); }
                @else {
                    select name="value" aria-label=(switch.title) {
                        @for choice in &switch.choices { option selected[*choice == switch.value] { (Switch::spelt(choice)) } }
                    }
                }
                button.quiet { "Set" }
            }
        }
    }
}

pub(crate) struct Browser<'a> {
    visit: &'a Visit,
    /// Empty for a player.
    switches: Vec<Switch>,
}

impl Browser<'_> {
    pub fn new(visit: &Visit) -> Browser<'_> {
        Browser { visit, switches: if visit.is_referee() { visit.scene.book.switches() } else { Vec::new() } }
    }
}

impl Medium for Browser<'_> {
    fn link(&self, anchor: &str) -> String {
        section_link(anchor)
    }

    fn dice(&self, notation: &str) -> Markup {
        html! { button.dice form="roller" name="text" value=(notation) aria-label={ "Roll " (notation) } { (notation) } }
    }

    fn table_tools(&self, id: DefId) -> Markup {
        let book = &self.visit.scene.book;
        let def = book.def(id);
        let DefBody::Table(table) = &def.body else { return html! {} };
        html! {
            // A later book may have taken the name for something else.
            @if matches!(book.resolve(&def.name, book.top()), Meaning::Def(found) if found == id) {
                button form="roller" name="table" value=(def.name) aria-label={ "Roll " (table.title) } {
                    "Roll" @if let Draw::Die(die) = &table.draw { " " (die) }
                }
            }
        }
    }

    fn section_tools(&self, section: SectionId) -> Option<Markup> {
        let is_off = !self.visit.scene.book.section(section).is_on;
        let is_wanted = |switch: &&Switch| matches!(switch.kind, SwitchKind::Section { id, defines } if id == section && (defines || is_off));
        self.switches
            .iter()
            .find(is_wanted)
            .filter(|_| is_off || self.visit.scene.book.written(section).level > 1)
            .map(control)
    }

    fn option(&self, option: DefId, words: Markup) -> Markup {
        let switch = self.switches.iter().find(|switch| switch.kind == SwitchKind::Option(option));
        html! { div.row { span { (words) } @if let Some(switch) = switch { (control(switch)) } } }
    }

    fn odds(&self, place: Span, solve: &dyn Fn(&OddsRequest<'_>) -> Markup) -> Markup {
        let (visit, book) = (self.visit, &self.visit.scene.book);
        // The lock is held while solving, so however many read the rules, they take one solver.
        let (of, blocks) = &mut *lock(&visit.game.solved.0);
        if !of.ptr_eq(&Arc::downgrade(book)) {
            (*of, *blocks) = (Arc::downgrade(book), HashMap::new());
        }
        blocks.get(&place).cloned().unwrap_or_else(|| {
            let solved = visit.solve(solve);
            blocks.extend(visit.is_awaited().then(|| (place, solved.clone())));
            solved
        })
    }
}

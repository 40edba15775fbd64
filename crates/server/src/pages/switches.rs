//! Every switch in one place, and flipping one.

use houserule_campaign::Unveil;
use houserule_pages::book::{Medium, title};
use houserule_rules::book::{BookId, SectionId, Switch, SwitchKind};
use houserule_rules::names::listed;
use maud::{Markup, html};

use crate::http::{Refusal, Reply, Visit, fragment};
use crate::parts::entries;
use crate::parts::frame::{self, Tab};
use crate::parts::reading::{self, Browser, control};
use crate::parts::widgets::{Button, notice, panel};

pub(super) fn page(visit: &Visit) -> Reply {
    let (book, edition, browser) = (&visit.scene.book, reading::edition(visit, true), Browser::new(visit));
    let switches = book.switches();
    let home = |switch: &Switch| match switch.kind {
        SwitchKind::Section { id, defines } => {
            let is_reachable = book.section(id).parent.is_some_and(|above| book.section(above).is_on);
            (is_reachable && (defines && book.written(id).level > 1 || !book.section(id).is_on)).then_some(id)
        }
        SwitchKind::Option(id) => Some(book.def(id).section).filter(|id| book.section(*id).is_on),
        SwitchKind::Tag => None,
    };
    let row = |switch: &Switch, home: Option<SectionId>| -> Markup {
        let is_chapter = matches!(switch.kind, SwitchKind::Section { id, .. } if book.written(id).level <= 2);
        html! {
            li.row.spread.off[switch.value == false.into()].leading[is_chapter] {
                @if let Some(id) = home { a href=(browser.link(edition.anchor(id))) { (switch.title.replace(" [Screen]", "")) } } @else { span { (switch.name) } }
                (control(switch))
            }
        }
    };
    let tags: Vec<_> = switches.iter().filter(|switch| switch.kind == SwitchKind::Tag).collect();
    let body = html! {
        header.clock {
            div { h1 { "Switches" } p.faint { "Each takes effect at once, and goes in the journal." } }
            a.button.quiet href="/rules" { "Back to the rules" }
        }
        @if !tags.is_empty() { (panel("Tags", html! {}, html! { ul.plain.switches { @for tag in tags { (row(tag, None)) } } })) }
        @for own in (0..=book.top().0).rev().map(BookId) {
            @let rows: Vec<_> = switches.iter().filter_map(|switch| Some((switch, home(switch).filter(|id| book.section(*id).book == own)?))).collect();
            @if !rows.is_empty() {
                (panel(&title(book, own), html! {}, html! { ul.plain.switches { @for (switch, id) in rows { (row(switch, Some(id))) } } }))
            }
        }
    };
    frame::page(visit, Tab::Rules, "Switches", body)
}

pub(super) fn set(visit: &Visit) -> Reply {
    let given = visit.fields.get("name").zip(visit.fields.get("value"));
    let (name, value) = given.ok_or_else(|| Refusal::bad("Give the option a value."))?;
    let (state, settings) = (&visit.scene.state, [(name.to_owned(), value.to_owned())]);
    let unveil = if visit.fields.has("unveil") { Unveil::Confirmed } else { Unveil::Refuse };
    let refusal = match visit.campaign().set_switches(&visit.by(), &settings, unveil) {
        Ok(entry) => return entries::told(visit, &entry),
        Err(refusal) => refusal,
    };
    let unveiled = state.preview(&state.book_with(&settings))?.unveiled;
    if unveiled.is_empty() || unveil == Unveil::Confirmed {
        return Err(refusal.into());
    }
    let agree =
        Button::post("/rules/switches", "Let them").with("name", name).with("value", value).with("unveil", "yes");
    fragment(notice(
        "",
        html! { p { "This would let players see " (listed(&unveiled, "and")) ", which is secret." } (agree) },
    ))
}

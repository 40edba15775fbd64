//! The journal's entries on a page.

use axum::response::IntoResponse;
use houserule_campaign::{Account, Actor, Entry, Kind};
use houserule_pages::words::shortened;
use houserule_rules::{Line, Value};
use maud::{Markup, html};

use super::forms::button;
use super::values;
use super::widgets::{maybe, notice, prose};
use crate::http::{Reply, Visit};
use crate::scene::Scene;

const BRIEF_DICE: usize = 10;
const BRIEF_LINES: usize = 12;

/// A question has its own place on the page while it waits, and its run's last entry tells the whole story.
pub(crate) fn is_news(entry: &Entry) -> bool {
    entry.kind != Kind::Question
}

/// The answer to a write that made an entry.
pub(crate) fn told(visit: &Visit, entry: &Entry) -> Reply {
    if !visit.is_in_place {
        return visit.go_to("/");
    }
    let class = if entry.kind == Kind::Failed { "refused" } else { "told" };
    let scene = visit.scene_now()?;
    Ok(html! { @if is_news(entry) { (notice(class, article(&scene, visit.viewer, entry, None))) } }.into_response())
}

/// Who did what and what came of it, with a link to how.
pub(crate) fn brief(scene: &Scene, viewer: Actor, entry: &Entry) -> Markup {
    article(scene, viewer, entry, Some(format!("entry-{}", entry.id)))
}

fn article(scene: &Scene, viewer: Actor, entry: &Entry, id: Option<String>) -> Markup {
    let account = &entry.account;
    let is_told = !account.said.is_empty();
    let total =
        Some(&account.value).filter(|value| value.is_number() && !is_told).map(|total| values::inline(scene, total));
    let total = total.filter(|total| total.len() <= 9);
    // A run that tells its own story has said what its result would.
    let shows_value = total.is_none() && account.result.is_some() && !is_told;
    html! {
        article.entry.undone[entry.undone_by.is_some()] id=[id] {
            header {
                a href={ "/entry/" (entry.id) } data-dialog aria-haspopup="dialog" { (shortened(&account.title, 120)) }
                @if !entry.actor.is_referee() { " · " (entry.actor_name) }
                " " (marks(scene, viewer, entry))
            }
            @if let Some(total) = total { div.total { (total) } }
            @if shows_value { div.outcome { (values::block(scene, &account.value)) } }
            (lines(account, BRIEF_LINES))
            @if let Some(question) = &account.asks { p { i { (prose(question)) } } }
            @if !is_told && !shows_value {
                @for effect in entry.workings.effects.iter().take(3) { p.faint { (prose(&shortened(effect, 160))) } }
            }
            (dice(account, BRIEF_DICE))
            @if viewer.is_referee() && entry.id == scene.state.head { (maybe(next_step(scene, &account.value))) }
        }
    }
}

/// An entry in a line or two of plain words.
pub(crate) fn gist(entry: &Entry) -> Markup {
    let account = &entry.account;
    let said = account.said.iter().take(BRIEF_LINES).map(|said| said.text.as_str()).collect::<Vec<_>>().join(" ");
    let outcome = account.error.as_ref().or(account.result.as_ref());
    html! {
        @if !entry.actor.is_referee() { span.faint { (entry.actor_name) ": " } }
        @if said.is_empty() { (shortened(&account.title, 80)) " " b { (shortened(outcome.map_or("", String::as_str), 160)) } } @else { (shortened(&said, 240)) }
    }
}

/// Core's check for monsters gives a kind and a count, which is all that an encounter needs.
fn next_step(scene: &Scene, value: &Value) -> Option<super::widgets::Button> {
    let found = value.as_record()?;
    let given = [("foes", found.get("kind")?.clone()), ("count", found.get("count")?.clone())];
    Some(button(scene, "start_encounter", &given)?.at_once().with("_then", "encounter").label("Start the encounter"))
}

pub(crate) fn marks(scene: &Scene, viewer: Actor, entry: &Entry) -> Markup {
    let account = &entry.account;
    // Whatever touches a hidden monster is veiled, which is no news until there are players to veil it from.
    let is_only_veiled = scene.state.players().is_empty() && account.said.iter().any(|said| !said.secret);
    html! {
        @if entry.revealed_by.is_some() { span.chip.good { "revealed" } " " }
        @else if entry.is_secret && viewer.is_referee() && !is_only_veiled { span.chip.secret { "secret" } " " }
        @if !account.typed_dice.is_empty() { span.chip { "real dice" } " " }
        @if account.modifier != 0 { span.chip { (format!("{:+}", account.modifier)) " by the referee" } " " }
        @if entry.kind == Kind::Cancelled { span.chip { "cancelled" } " " }
        @if entry.undone_by.is_some() { span.chip { "undone" } }
    }
}

/// What was said, asked or went wrong. Of a long run, the last lines tell how it ended.
pub(crate) fn lines(account: &Account, most: usize) -> Markup {
    let skipped = account.said.len().saturating_sub(most);
    html! {
        @if !account.said.is_empty() {
            div.said {
                @if skipped > 0 { p.faint { "… " (skipped) " earlier lines" } }
                @for said in &account.said[skipped..] {
                    p.secret[said.secret] { @if said.secret { span.unseen { "Secret: " } } (said.text) }
                }
            }
        }
        @if let Some(error) = &account.error { p.fault { (prose(error)) } }
    }
}

pub(crate) fn dice(account: &Account, most: usize) -> Markup {
    html! {
        @if !account.dice.is_empty() {
            p.dice {
                span.unseen { "Dice: " }
                @for die in account.dice.iter().take(most) {
                    span.die.dropped[!die.kept].secret[die.secret] title={ "d" (die.sides) } {
                        (die.face) @if !die.kept { span.unseen { " (dropped)" } }
                    }
                    " "
                }
                @if account.dice.len() > most { small { "+" (account.dice.len() - most) } }
            }
        }
    }
}

/// An explanation, as lists within lists.
pub(crate) fn trace(mut lines: &[Line], with_places: bool) -> Markup {
    let mut items = Vec::new();
    while let Some((line, rest)) = lines.split_first() {
        let (inner, later) = rest.split_at(rest.iter().take_while(|next| next.depth > line.depth).count());
        items.push(html! {
            li {
                span title=[line.place.as_ref().filter(|_| with_places).map(ToString::to_string)] { (line.text) }
                @if !inner.is_empty() { (trace(inner, with_places)) }
            }
        });
        lines = later;
    }
    html! { ul.trace { @for item in items { (item) } } }
}

//! The one box that finds and rolls any table, formula or action.

use houserule_campaign::Task;
use houserule_rules::book::{DefBody, DefId, Meaning};
use houserule_rules::names::snake_case;
use houserule_rules::{Formula, Goal, Rulebook};
use maud::{Markup, html};

use crate::actions::Action;
use crate::http::{Reply, Visit, fragment, link};
use crate::parts::forms::button_for;
use crate::parts::widgets::{Button, sheet_path};

const MOST_FOUND: usize = 10;

/// How well a name fits what was typed: lower is better.
fn fit(wanted: &str, name: &str) -> Option<(bool, usize)> {
    let name = snake_case(name);
    let begins_a_word = |typed: &str| name.split('_').any(|word| word.starts_with(typed));
    (!wanted.is_empty() && wanted.split('_').all(begins_a_word)).then(|| (!name.starts_with(wanted), name.len()))
}

fn caption(title: &str, note: impl maud::Render) -> Markup {
    html! { span { (title) } " " small { (note) } }
}

fn definition(visit: &Visit, book: &Rulebook, id: DefId, wanted: &str) -> Option<((bool, usize), Markup)> {
    let def = book.def(id);
    let DefBody::Table(table) = &def.body else {
        let rank = fit(wanted, &def.name)?;
        let action = Action::of(book, id, visit.viewer)?;
        let is_action = action.routine.is_action;
        let button =
            button_for(&action, &[]).label(caption(&action.label(), if is_action { "action" } else { "rule" }));
        // Rules are mostly the books' own machinery, so they come after all else.
        return Some(((rank.0 || !is_action, rank.1 + if is_action { 0 } else { 100 }), html! { (button) }));
    };
    let rank = fit(wanted, &table.title).or_else(|| fit(wanted, &def.name))?;
    let may_read = visit.is_referee() || visit.scene.state.is_open_to_players(&Meaning::Def(id));
    let found = html! {
        @if table.is_random() {
            (Button::post("/roll", caption(&table.title, "roll the table")).with("table", &def.name))
        } @else {
            a.button href=(link("/rules", &[("q", &table.title)])) { (caption(&table.title, "look it up")) }
        }
    };
    (may_read && crate::actions::is_in_force(book, id)).then_some((rank, found))
}

/// Whether Enter should run what was typed as it is, and not take the best that was found.
fn stands_alone(visit: &Visit, text: &str) -> bool {
    let scene = &visit.scene;
    scene.state.permit_odds(visit.viewer, &Task::Typed(text.to_owned())).is_ok()
        && scene.book.compile(Goal::Typed { text, bindings: &[] }, &scene.world).is_ok()
        && !scene.world.named(text).into_iter().any(|sheet| scene.is_a(sheet, "creature"))
}

pub(super) fn suggestions(visit: &Visit) -> Reply {
    let Some(typed) = visit.fields.get("text") else { return fragment(html! {}) };
    let (scene, wanted) = (&visit.scene, snake_case(typed));
    let is_dice = Formula::parse(typed).is_ok();
    let definitions =
        (0..scene.book.defs.len() as u32).filter_map(|id| definition(visit, &scene.book, DefId(id), &wanted));
    let sheets = scene.all("creature").into_iter().filter_map(|who| {
        let name = scene.name(who);
        Some((fit(&wanted, &name)?, html! { a.button href=(sheet_path(who)) { (caption(&name, "sheet")) } }))
    });
    let mut found: Vec<_> = definitions.chain(sheets).collect();
    found.sort_by_key(|(rank, _)| *rank);
    let is_runnable = is_dice || found.is_empty();
    fragment(html! {
        @for (place, (_, suggestion)) in found.into_iter().take(MOST_FOUND).enumerate() {
            div.best[place == 0 && !stands_alone(visit, typed)] { (suggestion) }
        }
        @if is_runnable {
            a.button href=(link("/odds", &[("e", typed)])) { (caption(typed, "see the odds")) }
            @if visit.is_referee() { (Button::dialog("/roll", caption(typed, "with real dice or a modifier…")).with("text", typed)) }
        }
    })
}

/// What the box, or one of its suggestions, asks to have rolled.
pub(super) fn task(visit: &Visit) -> Option<Task> {
    let table = visit.fields.get("table").map(|name| Task::Table(name.to_owned()));
    table.or_else(|| visit.fields.get("text").map(|text| Task::Typed(text.to_owned())))
}

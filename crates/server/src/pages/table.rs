//! The Table: the clock, the party, and what the referee does between fights.

use houserule_campaign::{Kind, Request, Task};
use houserule_rules::{SheetId, Value};
use maud::{Markup, html};

use super::{encounter, sheets};
use crate::http::{Refusal, Reply, Visit};
use crate::parts::creatures::{self, as_float};
use crate::parts::forms::{button, button_on};
use crate::parts::frame::{self, Tab};
use crate::parts::widgets::{Button, banner, maybe, panel, sheet_path};
use crate::parts::{chapters, entries};
use crate::scene::Scene;

const PARTY_SIZE: u32 = 4;
/// Core's actions and fields that have a place of their own on this page.
const PLACED: [&str; 8] = [
    "pass_turn",
    "rest",
    "check_for_monsters",
    "share_treasure",
    "share_xp",
    "new_character",
    "time",
    "marching_order",
];

pub(super) fn page(visit: &Visit) -> Reply {
    let scene = &visit.scene;
    let party = scene.sheets_in(&scene.call("party", Vec::new()));
    let body = html! {
        header.clock {
            h1 { (scene.text(SheetId::WORLD, "time")) }
            div.row {
                (maybe(button(scene, "pass_turn", &[]).map(|button| button.at_once().primary().label("Pass a turn"))))
                (maybe(button(scene, "rest", &[]).map(|button| button.label("Rest…"))))
                (maybe(button(scene, "check_for_monsters", &[]).map(Button::at_once)))
            }
        }
        @if scene.encounter().is_some() {
            (banner(html! { "An encounter is under way." }, html! { a.button href="/encounter" { "Go to the encounter" } }))
        }
        (running_out(scene))
        @if party.is_empty() { (empty_table(visit)) } @else { (marching_order(visit, &party)) }
        (more(visit))
    };
    frame::page(visit, Tab::Table, "Table", body)
}

fn empty_table(visit: &Visit) -> Markup {
    html! {
        section.card.stack.invitation {
            h2 { "Nobody is in the party yet" }
            @if visit.is_referee() {
                p { "Roll four adventurers and set out at once, or make them one at a time." }
                div.row { (Button::post("/party", "Roll a party").primary()) (sheets::making(visit, "")) }
            } @else {
                p { "The referee will make the characters, and hand you yours." }
            }
        }
    }
}

fn marching_order(visit: &Visit, party: &[SheetId]) -> Markup {
    let scene = &visit.scene;
    let roster = html! {
        ol.roster.plain {
            @for (ahead, who) in party.iter().copied().enumerate() {
                (creatures::line(visit, who, &(ahead + 1).to_string(), true, html! {
                    (creatures::level_up(visit, who))
                    @if ahead > 0 { (step_forward(visit, who, party[ahead - 1])) }
                }))
            }
        }
        @if visit.is_referee() {
            div.row {
                (maybe(button(scene, "share_treasure", &[]).map(|button| button.label("Share treasure…"))))
                (maybe(button(scene, "share_xp", &[]).map(|button| button.label(experience_label(scene)))))
            }
        }
    };
    panel("Marching order", sheets::making(visit, "quiet"), roster)
}

/// The dead keep their places in the order, so a place is counted there and not among the living.
fn step_forward(visit: &Visit, who: SheetId, ahead: SheetId) -> Markup {
    let place = visit.scene.linked(SheetId::WORLD, "marching_order").iter().position(|member| *member == ahead);
    let button = place.and_then(|place| button_on(visit, who, "march", &[("place", Value::Int(place as i64 + 1))]));
    maybe(
        button
            .map(|button| button.at_once().quiet().label("↑").named(format!("Move {} forward", visit.scene.name(who)))),
    )
}

fn experience_label(scene: &Scene) -> String {
    match scene.field(SheetId::WORLD, "unshared_xp") {
        Value::Int(earned) if earned > 0 => format!("Share {earned} XP…"),
        _ => "Share XP…".to_owned(),
    }
}

fn running_out(scene: &Scene) -> Markup {
    let timed = scene.sheets_in(&scene.call("running_out", Vec::new()));
    let list = html! {
        ul.burning.plain {
            @for sheet in timed.iter().copied() {
                @let left = scene.field(sheet, "left");
                li {
                    b { (scene.name(sheet)) }
                    @if let Some(who) = scene.bearer(sheet) { " · " a href=(sheet_path(who)) { (scene.name(who)) } }
                    br;
                    small { (scene.duration(left.clone())) " left" }
                    @if let Some((left, whole)) = as_float(&left).zip(as_float(&scene.field(sheet, "burns"))) {
                        meter value=(left) max=(whole) low=(whole / 5.0) high=(whole / 2.0) optimum=(whole) aria-hidden="true" {}
                    }
                }
            }
        }
    };
    html! { @if !timed.is_empty() { (panel("Burning and running out", html! {}, list)) } }
}

/// The world's own fields, and every action that needs no sheet.
fn more(visit: &Visit) -> Markup {
    let view = visit.scene.view(SheetId::WORLD);
    let is_elsewhere =
        |name: &str| PLACED.contains(&name) || encounter::PLACED.contains(&name) || name == "unshared_xp";
    let fields = view.iter().filter(|view| chapters::is_worth_showing(view) && !is_elsewhere(&view.field.name));
    let actions =
        chapters::actions_on(visit, SheetId::WORLD).into_iter().filter(|(action, _)| !is_elsewhere(action.name()));
    let grouped = chapters::group(fields, actions);
    html! { @if !grouped.is_empty() { (panel("From the books", html! {}, chapters::render(visit, SheetId::WORLD, grouped))) } }
}

pub(super) fn roll_party(visit: &Visit) -> Reply {
    let task = Task::Call { name: "new_character".to_owned(), arguments: Vec::new() };
    let request = Request { take_defaults: true, ..task.into() };
    let make =
        |step| visit.campaign().run(&visit.by_step(step), &request).map(|made| made.entry).map_err(Refusal::from);
    let mut entry = make(0)?;
    for step in 1..PARTY_SIZE {
        if entry.kind != Kind::Failed {
            entry = make(step)?;
        }
    }
    entries::told(visit, &entry)
}

//! One sheet: a character's, a monster's, or that of anything else that a book declares.

use houserule_rules::{FieldView, SheetId, Value};
use maud::{Markup, html};

use super::{attack, gear};
use crate::http::{Reply, Visit};
use crate::parts::creatures::{self, as_float};
use crate::parts::forms::button_on;
use crate::parts::frame::{self, Tab};
use crate::parts::widgets::{Button, maybe, panel, sheet_path};
use crate::parts::{chapters, obstacles, values};

/// Core's fields and actions that have a place of their own on a creature's sheet.
const PLACED: [&str; 18] = [
    "write_notes",
    "name",
    "hp",
    "max_hp",
    "status",
    "class",
    "level",
    "spells",
    "spells_spent",
    "hurt",
    "heal",
    "attack",
    "quick_attack",
    "save",
    "cast",
    "learn_spell",
    "level_up",
    "end_effect",
];

/// So many numbers in one section make a row of their own.
const ROW: usize = 3;

pub(super) fn page(visit: &Visit) -> Reply {
    let (scene, sheet) = (&visit.scene, visit.sheet()?);
    let is_creature = scene.is_a(sheet, "creature");
    let view = scene.view(sheet);
    let is_placed =
        |name: &str| name == "name" || is_creature && (PLACED.contains(&name) || gear::PLACED.contains(&name));
    let fields = view.iter().filter(|view| chapters::is_worth_showing(view) && !is_placed(&view.field.name));
    let (basics, others): (Vec<&FieldView>, Vec<_>) = fields.partition(|view| scene.is_core(view.field.section));
    let actions = chapters::actions_on(visit, sheet).into_iter();
    let actions = actions.filter(|(action, _)| {
        !(is_placed(action.name()) || is_creature && gear::item_parameter(scene, action).is_some())
    });
    let (mut ready, mut obstructed) = (Vec::new(), Vec::new());
    for (action, button) in actions.filter(|(action, _)| !is_moot(visit, sheet, action.name())) {
        match action.subject().and_then(|_| obstacles::obstacle(scene, action, sheet)) {
            Some(why) => obstructed.push((button, why)),
            None => ready.push((action, button)),
        }
    }
    let (common, actions): (Vec<_>, Vec<_>) = ready.into_iter().partition(|(action, _)| scene.is_core(action.section));
    let (numbers, rest): (Vec<_>, Vec<_>) =
        chapters::group(others, actions).into_iter().partition(|(_, chapter)| is_foremost(visit, sheet, chapter));
    let rest = (!rest.is_empty()).then(|| chapters::render(visit, sheet, rest));
    let body = html! {
        (heading(visit, sheet))
        @if is_creature { (vitals(visit, sheet)) }
        @if !basics.is_empty() { (chapters::tiles(visit, sheet, basics)) }
        @for (section, chapter) in numbers {
            (panel(scene.section_title(section), html! { @for button in chapter.buttons { (button.quiet()) } }, chapters::tiles(visit, sheet, chapter.fields)))
        }
        @if is_creature { div.pair { (gear::belongings(visit, sheet)) (spells(visit, sheet)) (effects(visit, sheet)) } }
        @if !common.is_empty() { div.row.deeds { @for (_, button) in common { (button) } } }
        @if let Some(rest) = rest {
            @if is_light(visit, sheet) { details.rest { summary { "The whole sheet" } (rest) } }
            @else { (panel("From the books", html! {}, rest)) }
        }
        (obstacles::render(obstructed))
    };
    frame::page(visit, Tab::Sheets, &scene.name(sheet), body)
}

/// Whether one of core's actions would do nothing for this sheet.
fn is_moot(visit: &Visit, sheet: SheetId, action: &str) -> bool {
    let scene = &visit.scene;
    let is_member = || scene.linked(SheetId::WORLD, "marching_order").contains(&sheet);
    match action {
        "join_party" => is_member(),
        "leave_party" | "march" => !is_member(),
        "check_morale" => !scene.field(sheet, "morale").is_number(),
        "kill" => !scene.is_yes(sheet, "alive"),
        _ => false,
    }
}

/// Hirelings and monsters show the essentials, and fold the rest away.
fn is_light(visit: &Visit, sheet: SheetId) -> bool {
    let scene = &visit.scene;
    let is_retainer = as_float(&scene.field(sheet, "share")).is_some_and(|share| share < 1.0);
    scene.is_a(sheet, "creature") && (scene.kind_of(sheet) != "character" || is_retainer)
}

/// What belongs near the top: on a light sheet the fields of its own kind, and on a full one the rows of scores and of numbers to roll.
fn is_foremost(visit: &Visit, sheet: SheetId, chapter: &chapters::Chapter<'_>) -> bool {
    let kind = visit.scene.kind_of(sheet);
    if is_light(visit, sheet) || kind != "character" {
        kind != "character" && chapter.fields.iter().any(|view| visit.scene.book.kind(view.field.owner).name == kind)
    } else {
        let is_score = |view: &FieldView| view.field.kind.is_some() && view.value.as_ref().is_ok_and(Value::is_number);
        chapter.fields.iter().filter(|view| view.field.rolls.is_some() || is_score(view)).count() >= ROW
    }
}

fn heading(visit: &Visit, sheet: SheetId) -> Markup {
    let (scene, path) = (&visit.scene, sheet_path(sheet));
    let can_be_shared =
        sheet != SheetId::WORLD && scene.state.owner_of(sheet).is_none() && !scene.state.players().is_empty();
    html! {
        header.clock {
            div {
                h1 { (scene.name(sheet)) }
                p.faint { (creatures::description(scene, sheet)) (creatures::conditions(scene, sheet)) }
            }
            div.row.tools {
                (maybe(notes_button(visit, sheet)))
                a.button.quiet href={ "/journal?sheet=" (sheet.0) } { "History" }
                @if scene.is_a(sheet, "character") { a.button.quiet href={ "/print/sheets?sheet=" (sheet.0) } { "Print" } }
                @if visit.is_referee() {
                    @if can_be_shared {
                        @if scene.state.is_sheet_shared(sheet) { (Button::post(format!("{path}/share"), "Hide from players").quiet()) }
                        @else { (Button::post(format!("{path}/share"), "Show to players").quiet().with("shared", "yes")) }
                    }
                    (Button::dialog(format!("{path}/edit"), "Edit…").quiet())
                }
            }
        }
    }
}

fn notes_button(visit: &Visit, who: SheetId) -> Option<Button> {
    let button = button_on(visit, who, "write_notes", &[]).filter(|_| visit.scene.is_a(who, "character"))?;
    Some(button.quiet().label("Notes…"))
}

fn vitals(visit: &Visit, who: SheetId) -> Markup {
    html! {
        div.vitals {
            (creatures::health(&visit.scene, who))
            (creatures::wound(visit, who))
            @if visit.scene.is_yes(who, "alive") {
                div.row {
                    (attack::button(visit, who))
                    (maybe(button_on(visit, who, "save", &[]).map(|button| button.label("Save…"))))
                    (creatures::level_up(visit, who))
                }
            }
        }
    }
}

fn spells(visit: &Visit, who: SheetId) -> Markup {
    let scene = &visit.scene;
    let (known, spent) = (scene.field(who, "spells"), scene.field(who, "spells_spent"));
    let learn = button_on(visit, who, "learn_spell", &[]).filter(|_| scene.is_a(who, "character"));
    let could_learn = || !scene.call("spell_names", vec![("who".into(), Value::Sheet(who))]).parts().is_empty();
    if known.parts().is_empty() && !(learn.is_some() && could_learn()) {
        return html! {};
    }
    let list = html! {
        @if known.parts().is_empty() { p.empty { "None known yet." } }
        ul.things.plain {
            @for (place, spell) in known.parts().iter().enumerate() {
                @let among = |spells: &[Value]| spells.iter().filter(|other| *other == spell).count();
                @let name = values::inline(scene, spell);
                li.thing {
                    span { (name) @if among(&known.parts()[..place]) < among(spent.parts()) { " " span.chip { "spent" } } }
                    div.row {
                        @let cast = || button_on(visit, who, "cast", &[("spell", spell.clone())]).map(Button::quiet);
                        (maybe(cast().map(|button| button.at_once().named(format!("Cast {name}")))))
                        (maybe(cast().map(|button| button.label("…").named(format!("Cast {name} with options")))))
                    }
                }
            }
        }
    };
    panel("Spells", maybe(learn.map(|button| button.quiet().label("Learn…"))), list)
}

fn effects(visit: &Visit, who: SheetId) -> Markup {
    let scene = &visit.scene;
    let effects = scene.linked(who, "effects");
    let list = html! {
        ul.things.plain {
            @for effect in effects.iter().copied() {
                @let (name, left, modifiers) = (scene.name(effect), scene.field(effect, "left"), scene.field(effect, "modifiers"));
                li.thing {
                    span {
                        (name) " "
                        @if !values::is_nothing(&modifiers) { small { (values::inline(scene, &modifiers)) } " " }
                        @if left.is_number() { span.chip { (scene.duration(left)) } }
                    }
                    (maybe(button_on(visit, who, "end_effect", &[("name", Value::text(&name))])
                        .map(|button| button.quiet().label("End").named(format!("End {name}")))))
                }
            }
        }
    };
    html! { @if !effects.is_empty() { (panel("Effects", html! {}, list)) } }
}

//! A creature in a line of the marching order or of a fight.

use houserule_rules::{SheetId, Value};
use maud::{Markup, html};

use super::forms::{asked, button_on, given};
use super::inputs::key;
use super::values::inline;
use super::widgets::{hidden, maybe, sheet_link};
use crate::http::Visit;
use crate::scene::Scene;

/// Core's fields that each line shows, with their captions.
const FIGURES: [(&str, &str); 3] = [("armour_class", "Armour"), ("load", "Load"), ("speed", "Speed")];

pub(crate) fn as_float(value: &Value) -> Option<f64> {
    value.as_ratio().map(|ratio| ratio.to_f64().value())
}

/// `Level 2 fighter · Ann`.
pub(crate) fn description(scene: &Scene, who: SheetId) -> String {
    let mut parts = Vec::new();
    if scene.is_a(who, "character") {
        parts.push(format!(
            "Level {} {}",
            inline(scene, &scene.field(who, "level")),
            inline(scene, &scene.field(who, "class"))
        ));
    }
    if scene.is_a(who, "monster") {
        parts.push(format!("{} HD", inline(scene, &scene.field(who, "hd"))));
    } else if scene.kind_of(who) != "character" && who != SheetId::WORLD {
        parts.push(scene.kind_of(who).replace('_', " "));
    }
    let player = scene.state.owner_of(who).and_then(|player| scene.state.player(player));
    parts.extend(player.map(|player| player.name.clone()));
    parts.join(" · ")
}

pub(crate) fn conditions(scene: &Scene, who: SheetId) -> Markup {
    html! { @for condition in scene.field(who, "conditions").parts() { " " span.chip { (scene.words(condition)) } } }
}

pub(crate) fn health(scene: &Scene, who: SheetId) -> Markup {
    let (now, most) = (scene.field(who, "hp"), scene.field(who, "max_hp"));
    html! {
        div.health {
            b { (inline(scene, &now)) } small { " / " (inline(scene, &most)) " hp" }
            @if let Some((now, most)) = as_float(&now).zip(as_float(&most)).filter(|(_, most)| *most > 0.0) {
                meter value=(now / most) low="0.3" high="0.6" optimum="1" aria-hidden="true" {}
            }
        }
    }
}

/// An amount, between a button that hurts and one that heals.
pub(crate) fn wound(visit: &Visit, who: SheetId) -> Markup {
    let (scene, name) = (&visit.scene, visit.scene.name(who));
    html! {
        @if visit.may_act_for(who) && scene.action("hurt").and(scene.action("heal")).is_some() && scene.is_yes(who, "alive") {
            form.wound method="post" action="/act" {
                (hidden(&given("who"), key(&Value::Sheet(who))))
                input type="text" inputmode="numeric" name=(asked("amount")) value="1" autocomplete="off"
                    aria-label={ "Hit points for " (name) " to lose or regain" };
                button name="_action" value="hurt" aria-label={ "Hurt " (name) } title="Hurt" { "−" }
                button name="_action" value="heal" aria-label={ "Heal " (name) } title="Heal" { "+" }
            }
        }
    }
}

pub(crate) fn level_up(visit: &Visit, who: SheetId) -> Markup {
    let button = visit.scene.is_yes(who, "can_level_up").then(|| button_on(visit, who, "level_up", &[])).flatten();
    maybe(button.map(|button| button.primary().named(format!("Level up {}", visit.scene.name(who)))))
}

/// `place` stands before the name, and `tools` after the wound control.
pub(crate) fn line(visit: &Visit, who: SheetId, place: &str, with_load: bool, tools: Markup) -> Markup {
    let scene = &visit.scene;
    let is_out = matches!(scene.field(who, "status").as_text(), Some("dead" | "fled"));
    let is_foe = scene.field(who, "side").as_text().is_some_and(|side| side != "party");
    let is_hidden = visit.is_referee() && !scene.state.players().is_empty() && !scene.state.is_sheet_shared(who);
    html! {
        li.member.out[is_out].foe[is_foe] id={ "member-" (who.0) } {
            span.place { (place) }
            div.who {
                (sheet_link(scene, who))
                small { (description(scene, who)) }
                (conditions(scene, who))
                @if is_hidden { " " span.chip.secret { "hidden" } }
            }
            (health(scene, who))
            dl.figures {
                @for (field, caption) in FIGURES.into_iter().filter(|(field, _)| with_load || *field != "load") {
                    div { dt { (caption) } dd { (inline(scene, &scene.field(who, field))) } }
                }
            }
            div.controls { (tools) (wound(visit, who)) }
        }
    }
}

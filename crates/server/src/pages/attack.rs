//! The attack dialog.

use houserule_rules::{Goal, SheetId, Value};
use maud::{Markup, html};

use crate::http::{Refusal, Reply, Visit, fragment};
use crate::parts::creatures::as_float;
use crate::parts::forms::{self, button_on};
use crate::parts::inputs::key;
use crate::parts::values;
use crate::parts::widgets::{Button, maybe, percent};

pub(super) fn button(visit: &Visit, who: SheetId) -> Markup {
    let may_attack = visit.may_act_for(who) && visit.scene.action("attack").is_some();
    let button = Button::dialog("/encounter/attack", "Attack…").with(forms::given("who"), key(&Value::Sheet(who)));
    maybe(may_attack.then(|| button.named(format!("Attack with {}", visit.scene.name(who)))))
}

/// Each target is a button, with the exact chance to hit it under the form as it stands.
pub(super) fn form(visit: &Visit) -> Reply {
    let scene = &visit.scene;
    let action = scene.action("attack").ok_or_else(|| Refusal::missing("The books have no attack."))?;
    let draft = forms::draft(visit, action, Some("target"));
    let who = draft
        .arguments
        .first()
        .and_then(|(_, who)| who.as_sheet())
        .ok_or_else(|| Refusal::missing("There is no such sheet."))?;
    let present = scene.encounter().map_or_else(|| scene.all("creature"), |fray| scene.linked(fray, "combatants"));
    let is_there =
        |other: &SheetId| *other != who && !matches!(scene.field(*other, "status").as_text(), Some("dead" | "fled"));
    let (friends, foes): (Vec<_>, Vec<_>) =
        present.into_iter().filter(is_there).partition(|other| scene.field(*other, "side") == scene.field(who, "side"));
    let chance = |target: SheetId| {
        let bearing = draft.arguments.iter().filter(|(name, _)| ["who", "weapon", "modifier"].contains(&name.as_str()));
        let arguments: Vec<_> = bearing.cloned().chain([("target".into(), Value::Sheet(target))]).collect();
        scene.settle(Goal::Call { name: "chance_to_hit", arguments: &arguments }).as_ref().and_then(as_float)
    };
    let targets = |sheets: &[SheetId]| {
        html! {
            div.targets {
                @for target in sheets.iter().copied() {
                    button name=(forms::asked("target")) value=(key(&Value::Sheet(target))) data-first {
                        span { (scene.name(target)) " " small { (values::inline(scene, &scene.field(target, "hp"))) " hp" } } " "
                        @if let Some(chance) = chance(target) { b { (percent(chance)) span.unseen { " to hit" } } }
                    }
                }
            }
        }
    };
    let weapon = scene.linked(who, "weapon").pop();
    fragment(html! {
        h2 { (scene.name(who)) " attacks" }
        form.stack method="post" action="/act" data-live="dialog-body" data-source="/encounter/attack" {
            button hidden disabled {}
            p.faint {
                @if let Some(weapon) = weapon { "In hand: " (scene.name(weapon)) ". " }
                @if foes.is_empty() { "There is no foe in sight." } @else { "Pick a target. Beside each is the chance to hit." }
            }
            (targets(&foes))
            (draft.controls)
            div {
                (forms::roll_options(visit, false))
                @if !friends.is_empty() { details { summary { "Attack a friend" } (targets(&friends)) } }
            }
        }
        @if foes.is_empty() { div.row { (maybe(button_on(visit, who, "quick_attack", &[]).map(|button| button.label("Attack an armour class…")))) } }
    })
}

//! The Encounter: who fights, in what order, and with what chances.

use houserule_campaign::Task;
use houserule_rules::names::with_commas;
use houserule_rules::{Effort, Goal, SheetId, Value};
use maud::{Markup, html};

use crate::http::{Refusal, Reply, Visit, fragment};
use crate::parts::creatures::{self, as_float};
use crate::parts::forms::{self, button, button_on};
use crate::parts::frame::{self, Tab};
use crate::parts::inputs::key;
use crate::parts::widgets::{Button, banner, hidden, maybe, panel, percent};
use crate::parts::{chapters, entries, values};
use crate::scene::Scene;

/// Core's actions that have a place of their own on this page.
pub(super) const PLACED: [&str; 7] =
    ["start_encounter", "spawn", "roll_initiative", "next_phase", "next_round", "end_encounter", "fight"];
/// Enough to place the party's chance within three points, and still answer at the table.
const FIGHTS: u64 = 1_000;

pub(super) fn page(visit: &Visit) -> Reply {
    let body = match visit.scene.encounter() {
        Some(fray) => under_way(visit, fray),
        None => html! {
            h1 { "No encounter is under way" }
            @if visit.is_referee() { (opening(visit)) } @else { p.faint { "For now, all is quiet." } }
        },
    };
    frame::page(visit, Tab::Encounter, "Encounter", body)
}

fn opening(visit: &Visit) -> Markup {
    let scene = &visit.scene;
    let names = scene.call("monster_names", Vec::new());
    let form = html! {
        form.stack method="post" action="/act" {
            (hidden("_action", "start_encounter"))
            button hidden disabled {}
            label.field.short { span { "How many" } input type="number" min="1" name=(forms::asked("count")) value="1"; }
            div.row {
                @for name in names.parts() { button name=(forms::asked("foes")) value=(key(name)) { (scene.words(name)) } }
            }
        }
    };
    html! {
        div.row {
            (maybe(button(scene, "check_for_monsters", &[]).map(Button::at_once)))
            (maybe(button(scene, "start_encounter", &[]).map(|button| button.at_once().label("Start with whoever is here"))))
        }
        (panel("What do they meet?", html! {}, form))
    }
}

fn under_way(visit: &Visit, fray: SheetId) -> Markup {
    let scene = &visit.scene;
    let (round, phase) = (scene.field(fray, "round").as_int().unwrap_or(0), scene.field(fray, "phase"));
    let phases = scene.call("phase_names", Vec::new());
    let has_phases = phases.parts().len() > 1;
    let step = |action: &str| button(scene, action, &[]).map(Button::at_once);
    let combatants = scene.linked(fray, "combatants");
    let roster = html! {
        ol.roster.plain {
            @for who in combatants.iter().copied() {
                (creatures::line(visit, who, &values::inline(scene, &scene.field(who, "initiative")), false, deeds(visit, who)))
            }
        }
    };
    let tools = html! {
        (maybe(button(scene, "spawn", &[]).map(|button| button.quiet().label("Add monsters…"))))
        @if visit.is_referee() { (Button::dialog("/encounter/odds", "The party’s odds").quiet()) }
    };
    html! {
        header.clock {
            div {
                h1 { @if round == 0 { "Before the first blow" } @else { "Round " (round) } }
                @if has_phases && round > 0 {
                    ol.phases.plain aria-label="Phases" {
                        @for each in phases.parts() { li aria-current=[(*each == phase).then_some("step")] { (scene.words(each)) } }
                    }
                }
            }
            div.row {
                @if round == 0 { (maybe(step("roll_initiative").map(Button::primary))) (maybe(step("check_reaction"))) }
                @else if has_phases { (maybe(step("next_phase").map(Button::primary))) (maybe(step("next_round"))) }
                @else { (maybe(step("next_round").map(Button::primary))) }
                (maybe(step("end_encounter")))
            }
        }
        @if visit.is_referee() && !scene.state.players().is_empty() && !hidden_among(scene, &combatants).is_empty() {
            (banner(html! { "Players cannot see or attack hidden monsters." }, html! { (Button::post("/encounter/share", "Show them")) }))
        }
        (panel("Order of play", tools, roster))
        (more(visit, fray))
    }
}

fn hidden_among(scene: &Scene, sheets: &[SheetId]) -> Vec<SheetId> {
    sheets.iter().copied().filter(|sheet| !scene.state.is_sheet_shared(*sheet)).collect()
}

fn deeds(visit: &Visit, who: SheetId) -> Markup {
    let scene = &visit.scene;
    let morale = button_on(visit, who, "check_morale", &[]).filter(|_| scene.field(who, "morale").is_number());
    html! {
        @if scene.is_yes(who, "able") {
            (maybe(morale.map(|button| button.at_once().quiet().label("Morale").named(format!("Check morale of {}", scene.name(who))))))
            (attack_button(visit, who))
        }
    }
}

/// What the books add to an encounter, and the way to have it played out.
fn more(visit: &Visit, fray: SheetId) -> Markup {
    let scene = &visit.scene;
    let view = scene.view(fray);
    let fields = view.iter().filter(|view| chapters::is_worth_showing(view) && !scene.is_core(view.field.section));
    let finish = button(scene, "fight", &[]).map(|button| {
        button
            .at_once()
            .quiet()
            .label("Play the rest out by plain tactics")
            .confirm("Play the whole fight to its end? Undo takes it back.")
    });
    html! {
        (chapters::render(visit, fray, chapters::group(fields, chapters::actions_on(visit, fray))))
        div.row { (maybe(finish)) }
    }
}

pub(super) fn attack_button(visit: &Visit, who: SheetId) -> Markup {
    let may_attack = visit.may_act_for(who) && visit.scene.action("attack").is_some();
    let button = Button::dialog("/encounter/attack", "Attack…").with(forms::given("who"), key(&Value::Sheet(who)));
    maybe(may_attack.then(|| button.named(format!("Attack with {}", visit.scene.name(who)))))
}

/// Each target is a button, with the exact chance to hit it under the form as it stands.
pub(super) fn attack_form(visit: &Visit) -> Reply {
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

pub(super) fn share(visit: &Visit) -> Reply {
    let scene = &visit.scene;
    let combatants = scene.encounter().map(|fray| scene.linked(fray, "combatants")).unwrap_or_default();
    let mut last = None;
    for sheet in hidden_among(scene, &combatants) {
        last = Some(visit.campaign().share_sheet(&visit.by_step(sheet.0), sheet, true)?);
    }
    last.map_or_else(|| fragment(html! {}), |entry| entries::told(visit, &entry))
}

pub(super) fn odds(visit: &Visit) -> Reply {
    let odds = visit.odds(&Task::Call { name: "fight".to_owned(), arguments: Vec::new() }, Effort::Trials(FIGHTS))?;
    let fields = odds.by_field().unwrap_or_default();
    let field = |name: &str| fields.iter().find(|(field, _)| field == name).map(|(_, odds)| odds);
    let won = field("won").map(|won| won.chance_of(&Value::Bool(true)).to_f64().value());
    let rounds = field("rounds").and_then(|rounds| rounds.percentile(50));
    let scene = &visit.scene;
    fragment(html! {
        h2 { "The party’s odds" }
        @if let Some(won) = won {
            p.verdict {
                b { (percent(won)) } " to win"
                @if let Some((low, high)) = odds.interval(won) { " " small { "(between " (percent(low)) " and " (percent(high)) ")" } }
            }
        }
        @if let Some(deaths) = field("deaths") {
            table.ledger {
                thead { tr { th { "Deaths" } th colspan="2" { "Chance" } } }
                tbody {
                    @for (count, share) in deaths.shares() {
                        tr { td { (scene.words(&count)) } td { (percent(share)) } td { meter.share value=(share) aria-hidden="true" {} } }
                    }
                }
            }
        }
        p.faint {
            "From " (with_commas(FIGHTS)) " fights, played on from here with everyone attacking a foe at random."
            @if let Some(rounds) = rounds { " Half are over by round " (scene.words(&rounds)) "." }
            " Nothing has changed on any sheet."
        }
    })
}

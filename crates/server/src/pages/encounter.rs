//! The Encounter: who fights, in what order, and with what chances.

use houserule_campaign::Task;
use houserule_rules::names::with_commas;
use houserule_rules::{Effort, OddsRequest, SheetId, Value};
use maud::{Markup, html};

use crate::http::{Reply, Visit, fragment};
use crate::parts::creatures;
use crate::parts::forms::{self, button, button_on};
use crate::parts::frame::{self, Tab};
use crate::parts::inputs::key;
use crate::parts::widgets::{Button, banner, hidden, maybe, panel, percent};
use crate::parts::{chapters, entries, values};
use crate::scene::Scene;

/// Core's actions that have a place of their own on this page.
pub(super) const PLACED: [&str; 7] =
    ["start_encounter", "spawn", "roll_initiative", "next_phase", "next_round", "end_encounter", "fight"];
/// Enough to place the party's chance within three points.
const MOST_FIGHTS: u64 = 1_000;
/// A fight's work grows as the square of its size, so one of more creatures than this is played fewer times.
const CROWD: u64 = 16;
const FEWEST_FIGHTS: u64 = 40;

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
    let mut names = scene.call("monster_names", Vec::new()).parts().to_vec();
    names.sort_by_cached_key(|name| scene.words(name).to_lowercase());
    let form = html! {
        form.stack method="post" action="/act" {
            (hidden("_action", "start_encounter"))
            button hidden disabled {}
            label.field.short { span { "How many" } input type="number" min="1" name=(forms::asked("count")) value="1"; }
            div.row {
                @for name in &names { button name=(forms::asked("foes")) value=(key(name)) { (scene.words(name)) } }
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
            (super::attack::button(visit, who))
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

pub(super) fn share(visit: &Visit) -> Reply {
    let scene = &visit.scene;
    let combatants = scene.encounter().map(|fray| scene.linked(fray, "combatants")).unwrap_or_default();
    entries::told(visit, &visit.campaign().share_sheets(&visit.by(), &hidden_among(scene, &combatants), true)?)
}

pub(super) fn odds(visit: &Visit) -> Reply {
    let scene = &visit.scene;
    let size = scene.encounter().map_or(0, |fray| scene.linked(fray, "combatants").len() as u64).max(CROWD);
    let fights = (MOST_FIGHTS * CROWD.pow(2) / size.pow(2) / 10 * 10).max(FEWEST_FIGHTS);
    let (fight, effort) = (Task::Call { name: "fight".to_owned(), arguments: Vec::new() }, Effort::Trials(fights));
    let odds = visit.solve(|request| scene.state.odds(visit.viewer, &fight, OddsRequest { effort, ..*request }))?;
    let fields = odds.by_field().unwrap_or_default();
    let field = |name: &str| fields.iter().find(|(field, _)| field == name).map(|(_, odds)| odds);
    let won = field("won").map(|won| won.chance_of(&Value::Bool(true)).to_f64().value());
    let rounds = field("rounds").and_then(|rounds| rounds.percentile(50));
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
            "From " (with_commas(fights)) " fights, played on from here with everyone attacking a foe at random."
            @if let Some(rounds) = rounds { " Half are over by round " (scene.words(&rounds)) "." }
            " Nothing has changed on any sheet."
        }
    })
}

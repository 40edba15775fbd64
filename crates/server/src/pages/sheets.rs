//! The list of every sheet.

use houserule_campaign::Actor;
use houserule_rules::SheetId;
use maud::{Markup, html};

use crate::http::{Reply, Visit};
use crate::parts::creatures;
use crate::parts::forms::button;
use crate::parts::frame::{self, Tab};
use crate::parts::widgets::{panel, sheet_path};

/// The two ways to make a character.
pub(super) fn making(visit: &Visit, class: &'static str) -> Markup {
    let make = || button(&visit.scene, "new_character", &[]).map(|button| button.class(class));
    html! {
        @if let Some((at_once, by_steps)) = make().zip(make()) {
            (at_once.at_once().with("_defaults", "yes").label("Roll a character"))
            (by_steps.label("Step by step…"))
        }
    }
}

pub(super) fn page(visit: &Visit) -> Reply {
    let scene = &visit.scene;
    let party = scene.sheets_in(&scene.call("party", Vec::new()));
    let group_of = |sheet: SheetId| match visit.viewer {
        Actor::Player(player) if scene.state.owner_of(sheet) == Some(player) => Some("Yours"),
        _ if party.contains(&sheet) => Some("The party"),
        _ if scene.is_a(sheet, "character") => Some("Other characters"),
        _ if scene.is_a(sheet, "creature") => Some("Monsters"),
        _ if scene.is_a(sheet, "encounter") || scene.bearer(sheet).is_some() => None,
        _ => Some("Everything else"),
    };
    let grouped: Vec<_> = scene.world.sheets.keys().map(|sheet| (group_of(*sheet), *sheet)).collect();
    let body = html! {
        header.clock { h1 { "Sheets" } div.row { (making(visit, "")) (super::print::sheet_links(visit)) } }
        @for title in ["Yours", "The party", "Other characters", "Monsters", "Everything else"] {
            @let members: Vec<_> = grouped.iter().filter(|(group, _)| *group == Some(title)).map(|(_, sheet)| *sheet).collect();
            @if !members.is_empty() {
                (panel(title, html! {}, html! {
                    div.cards {
                        @for sheet in members {
                            a.button href=(sheet_path(sheet)) {
                                b { (scene.name(sheet)) } " "
                                small { (creatures::description(scene, sheet)) (creatures::conditions(scene, sheet)) }
                            }
                        }
                    }
                }))
            }
        }
    };
    frame::page(visit, Tab::Sheets, "Sheets", body)
}

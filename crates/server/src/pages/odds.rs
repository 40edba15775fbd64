//! The Odds page: expressions, one to a line, charted together as they are typed.

use houserule_campaign::Task;
use houserule_pages::beneath;
use houserule_pages::compare::{Comparison, Mistake, Query, RuleSet};
use houserule_rules::OddsRequest;
use houserule_rules::book::SwitchKind;
use maud::{Markup, html};

use super::print::download;
use crate::http::{Refusal, Reply, Visit, link};
use crate::parts::frame::{self, Tab};
use crate::parts::widgets::prose;

const EXAMPLES: [(&str, &str); 4] = [
    ("Two ways to roll a score", "3d6\n4d6kh3"),
    ("Flat or bell-shaped", "d20\n2d10\n3d6"),
    ("What a bonus is worth", "d20 + bonus >= 15 for bonus in 0..6"),
    ("A bonus or a second die", "d20 + 3 >= target\n2d20kh1 >= target\nfor target in 2..20"),
];
/// Stands for the books beneath, among the names of switches, none of which has a space.
const BENEATH: &str = "the books beneath";

impl From<Mistake> for Refusal {
    fn from(mistake: Mistake) -> Refusal {
        Refusal::bad(mistake.to_string())
    }
}

fn typed(visit: &Visit) -> String {
    visit.fields.all("e").collect::<Vec<_>>().join("\n")
}

/// `None` while nothing is typed.
fn comparison(visit: &Visit) -> Result<Option<Comparison>, Refusal> {
    let (scene, query) = (&visit.scene, Query::read(typed(visit).lines())?);
    if query.is_empty() {
        return Ok(None);
    }
    query.code().try_for_each(|code| scene.state.permit_odds(visit.viewer, &Task::Typed(code.to_owned())))?;
    let in_play = RuleSet { label: "In play".into(), book: scene.book.clone() };
    let sets = match visit.fields.get("under") {
        None => vec![in_play],
        Some(_) if !visit.is_referee() => return Err(Refusal::forbidden("Only the referee can try other rules.")),
        Some(BENEATH) => vec![beneath(&scene.book)?, in_play],
        Some(switch) => {
            let values = visit.fields.get("values").map(|values| format!("={values}")).unwrap_or_default();
            RuleSet::switched(&scene.book, &format!("{switch}{values}"))?
        }
    };
    let for_player = !visit.is_referee();
    Ok(Some(visit.solve(|request| query.solve(&sets, &scene.world, &OddsRequest { for_player, ..*request }))?))
}

/// The page holds no answer of its own, so it never waits for a solver, and a roll at the table sets none going.
pub(super) fn page(visit: &Visit) -> Reply {
    let body = html! {
        header.clock { div { h1 { "Odds" } p.faint { "Dice, a table or a rule. Each line is drawn over the others." } } }
        form #question .stack method="get" action="/odds" data-live="odds" data-source="/odds/answer" data-keep data-in-address data-at-once {
            textarea.wide name="e" rows="3" aria-label="Expressions, one to a line" spellcheck="false" autocapitalize="off" autofocus
                placeholder="3d6" { "\n" (typed(visit)) }
            div.row.ends {
                @if visit.is_referee() { (rule_sets(visit)) }
                label.check { input type="checkbox" name="fractions" value="yes" checked[visit.fields.has("fractions")]; "Exact fractions" }
            }
        }
        div #odds .stack data-keep aria-live="polite" { p.waiting { "Working…" } }
    };
    frame::page(visit, Tab::Odds, "Odds", body)
}

fn rule_sets(visit: &Visit) -> Markup {
    let (chosen, switches) = (visit.fields.get("under"), visit.scene.book.switches());
    let group = |label: &str, is_member: fn(SwitchKind) -> bool| {
        html! {
            optgroup label=(label) {
                @for switch in switches.iter().rev().filter(|switch| is_member(switch.kind)) {
                    option value=(switch.name) selected[chosen == Some(&switch.name)] { (switch.title) }
                }
            }
        }
    };
    html! {
        label.field {
            span { "Compare across" }
            select name="under" {
                option value="" { "Nothing: the rules in play" }
                option value=(BENEATH) selected[chosen == Some(BENEATH)] { "Without and with the house rules" }
                (group("Options", |kind| matches!(kind, SwitchKind::Option(_))))
                (group("Tags, off and on", |kind| kind == SwitchKind::Tag))
                (group("Sections, off and on", |kind| matches!(kind, SwitchKind::Section { defines: true, .. })))
            }
        }
        label.field.short { span { "Its values" } input type="text" name="values" value=[visit.fields.get("values")] placeholder="all"; }
    }
}

pub(super) fn answer(visit: &Visit) -> Reply {
    crate::http::fragment(answered(visit))
}

fn answered(visit: &Visit) -> Markup {
    let query: Vec<_> = visit.fields.iter().filter(|(_, value)| !value.is_empty()).collect();
    html! {
        @match comparison(visit) {
            Ok(Some(comparison)) => {
                div.pages { (comparison.html(visit.fields.has("fractions"))) }
                div.row {
                    a.button.quiet href=(link("/odds", &query)) { "A link to keep" }
                    a.button.quiet href=(link("/odds/chart", &query)) { "Save the chart" }
                }
            }
            Ok(None) => div.row { span.faint { "Try" } @for (label, text) in EXAMPLES { a.button href=(link("/odds", &[("e", text)])) { (label) } } },
            Err(refusal) => p.fault role="alert" { (prose(&refusal.message)) },
        }
    }
}

pub(super) fn chart(visit: &Visit) -> Reply {
    let comparison = comparison(visit)?.ok_or_else(|| Refusal::bad("Type something to chart, such as `3d6`."))?;
    download(&comparison.title, "svg", "image/svg+xml", comparison.svg())
}

//! What surrounds every page.

use axum::response::IntoResponse;
use houserule_campaign::Actor;
use maud::{Markup, html};

use super::widgets::{Button, banner, maybe, notice, panel, prose, sheet_path};
use super::{entries, questions};
use crate::http::{Refusal, Reply, Visit, assets};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tab {
    Table,
    Sheets,
    Encounter,
    Rules,
    Odds,
    Workshop,
    Journal,
    Players,
}

impl Tab {
    /// Pages of play have the box that rolls, and the latest entries beside them.
    fn is_for_play(self) -> bool {
        matches!(self, Tab::Table | Tab::Sheets | Tab::Encounter)
    }
}

fn document(title: &str, game: Option<&str>, listens: bool, page: Markup, questions: Markup) -> Markup {
    let head = html! {
        link rel="icon" href=(assets::path("icon.svg"));
        link rel="stylesheet" href=(assets::path("table.css"));
        script src=(assets::path("theme.js")) {}
        script type="module" src=(assets::path("table.js")) {}
    };
    let body = html! {
        body data-listens[listens] data-game=[game] {
            a.skip href="#main" { "Skip to the page" }
            noscript { p.banner { "The table needs JavaScript. Its one script comes from this computer." } }
            p #offline role="alert" hidden { "Out of touch with the table. Trying again…" }
            template #unanswered {
                (notice("refused", html! { "The table did not answer. Press that again: it will not count twice." }))
            }
            div #page { (page) }
            div.dock { div #notice role="status" {} div #questions .stack aria-live="polite" { (questions) } }
            dialog #dialog aria-label="Dialog" {
                button.quiet type="button" data-close aria-label="Close" { "×" }
                div #dialog-body {}
                div #dialog-notice {}
            }
        }
    };
    houserule_pages::document(title, head, body)
}

/// A page with no campaign around it.
pub(crate) fn outside(title: &str, greeting: Markup, body: Markup) -> Markup {
    let page = html! {
        div.columns {
            main #main .welcome tabindex="-1" {
                header.title-page.stack { img src=(assets::path("icon.svg")) alt=""; h1 { "houserule" } (greeting) }
                (body)
            }
        }
    };
    document(title, None, false, page, html! {})
}

/// A whole page of the open campaign. `body` should begin with an `h1`.
pub(crate) fn page(visit: &Visit, tab: Tab, title: &str, body: Markup) -> Reply {
    let (rail, ticker) = tab.is_for_play().then(|| news(visit)).transpose()?.unzip();
    let page = html! {
        (masthead(visit, tab))
        div.columns.railed[rail.is_some()] {
            @if let Some(ticker) = ticker { div { (search_box(visit)) (ticker) } }
            main #main tabindex="-1" {
                @if visit.is_referee() { (warnings(visit, tab)) }
                @if tab == Tab::Workshop { (search_box(visit)) }
                (body)
            }
            @if let Some(rail) = rail { aside.rail { (rail) } }
        }
    };
    let game = visit.is_referee().then_some(visit.game.id.as_str());
    Ok(document(&format!("{title} · {}", visit.game.title), game, true, page, questions::all(visit)).into_response())
}

fn masthead(visit: &Visit, current: Tab) -> Markup {
    let (scene, is_referee) = (&visit.scene, visit.is_referee());
    let own = match visit.viewer {
        Actor::Player(player) => scene.state.sheets_of(player),
        Actor::Referee => Vec::new(),
    };
    let sheets = if let [only] = own[..] { ("My sheet", sheet_path(only)) } else { ("Sheets", "/sheets".to_owned()) };
    let tabs = [
        (Tab::Table, "Table", "/", true, None),
        (Tab::Sheets, sheets.0, &sheets.1, true, None),
        (Tab::Encounter, "Encounter", "/encounter", true, scene.encounter().map(|_| "under way")),
        (Tab::Rules, "Rules", "/rules", true, None),
        (Tab::Odds, "Odds", "/odds", true, None),
        (Tab::Workshop, "Workshop", "/workshop", is_referee, visit.game.has_unadopted_edits().then_some("edited")),
        (Tab::Journal, "Journal", "/journal", true, None),
    ];
    html! {
        header.masthead {
            a.brand href=(if is_referee { "/welcome" } else { "/" }) title=[is_referee.then_some("All campaigns")] {
                img src=(assets::path("icon.svg")) alt="";
                span { (visit.game.title) }
            }
            nav aria-label="Pages" {
                @for (tab, label, path, _, mark) in tabs.into_iter().filter(|tab| tab.3) {
                    a href=(path) aria-current=[(tab == current).then_some("page")] {
                        span.marked[mark.is_some()] { (label) }
                        @if let Some(mark) = mark { span.unseen { " (" (mark) ")" } }
                    }
                }
            }
            div.row.seating {
                @if is_referee {
                    a.button.quiet href="/players" aria-current=[(current == Tab::Players).then_some("page")] { "Players" }
                } @else {
                    span.faint { (scene.state.name_of(visit.viewer)) }
                }
                button.quiet type="button" data-switch-theme aria-label="Switch between light and dark" { "◐" }
            }
        }
    }
}

fn search_box(visit: &Visit) -> Markup {
    html! {
        div.finder {
            form #finder role="search" method="post" action="/roll" data-live="found" data-source="/find" {
                input type="search" name="text" placeholder="Dice, a table, an action…" required autocomplete="off"
                    autocapitalize="off" spellcheck="false" aria-label="Find or roll dice, a table or an action" aria-keyshortcuts="/";
                button.primary { "Roll" }
                @if visit.is_referee() { button name="_secret" value="yes" title="Roll behind the screen" { "In secret" } }
            }
            div #found data-keep aria-live="polite" {}
        }
    }
}

fn warnings(visit: &Visit, tab: Tab) -> Markup {
    let state = &visit.scene.state;
    html! {
        @if let Some(failure) = visit.campaign().backup_failure() { (banner(prose(&failure), html! {})) }
        @if let Some(event) = state.stuck() {
            (banner(
                html! { "The clock has stopped at " b { (state.describe(event)) } ", which fails." },
                html! { a.button href="/workshop" { "Fix the rule" } (Button::post("/skip", "Skip it")) },
            ))
        }
        @if visit.game.has_unadopted_edits() && tab == Tab::Table {
            (banner(
                html! { "The books have been edited since they were adopted." },
                html! { a.button href="/workshop" { "See what changes" } (Button::post("/workshop/adopt", "Adopt")) },
            ))
        }
    }
}

/// The latest entries to stand beside the page, and for where there is no room for them, the last one to stand over it.
fn news(visit: &Visit) -> Result<(Markup, Markup), Refusal> {
    let undo = maybe(visit.scene.undoable(visit.campaign())?.map(|entry| {
        let title = &entry.account.title;
        Button::post(format!("/entry/{}/undo", entry.id), "↶ Undo").quiet().named(format!("Undo {title}")).hint(title)
    }));
    let latest: Vec<_> = visit.scene.latest(visit.campaign())?.iter().filter(|entry| entries::is_news(entry)).collect();
    let ticker = html! {
        div.ticker {
            a href="#latest" aria-live="polite" { @if let Some(entry) = latest.first() { (entries::gist(entry)) } }
            (undo)
        }
    };
    let list = html! { div #latest { @for entry in &latest { (entries::brief(&visit.scene, visit.viewer, entry)) } } };
    Ok((panel("Latest", undo, list), ticker))
}

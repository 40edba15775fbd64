//! Who sits at the table, their links, and what they have been shown.

use fast_qr::QRBuilder;
use fast_qr::convert::svg::SvgBuilder;
use houserule_campaign::{Player, PlayerId};
use maud::{Markup, PreEscaped, html};

use crate::http::{Reply, Visit};
use crate::parts::entries;
use crate::parts::frame::{self, Tab};
use crate::parts::widgets::{Button, banner, panel, sheet_link, sheet_path};

pub(super) fn page(visit: &Visit) -> Reply {
    let (network, players) = (&visit.app.network, visit.scene.state.players());
    let origins = network.origins_for_players();
    let origin = origins.iter().find(|origin| visit.fields.get("at") == Some(origin)).unwrap_or(&origins[0]);
    let body = html! {
        header.clock {
            h1 { "Players" }
            form.row method="post" action="/players" {
                input type="text" name="name" placeholder="A player’s name" aria-label="A player’s name" required autocomplete="off";
                button.primary { "Add player" }
            }
        }
        @if network.is_lan() {
            p.faint { "Each player scans their own code, on the same network as this computer. Others on that network could overhear." }
        } @else {
            (banner(html! { "These links work on this computer alone. For phones, start the table with " code { "houserule serve --lan" } "." }, html! {}))
        }
        @if origins.len() > 1 {
            form method="get" action="/players" data-live {
                label.field.naming {
                    span { "This computer is on several networks. Players reach it at" }
                    select name="at" { @for each in &origins { option selected[each == origin] { (each) } } }
                }
            }
        }
        @if players.is_empty() { p.empty { "Nobody has a link yet." } }
        div.seats { @for player in players { (seat(visit, player, origin)) } }
        (books(visit))
    };
    frame::page(visit, Tab::Players, "Players", body)
}

fn seat(visit: &Visit, player: &Player, origin: &str) -> Markup {
    let (scene, name, path) = (&visit.scene, &player.name, format!("/players/{}", player.id.0));
    let link = format!("{origin}/join/{}", scene.state.token_of(player.id).unwrap_or_default());
    let free = scene
        .all("character")
        .into_iter()
        .filter(|who| scene.state.owner_of(*who).is_none() && scene.is_yes(*who, "alive"));
    html! {
        section.card.stack id={ "player-" (player.id.0) } aria-label=(name) {
            div.row.spread {
                h3 { (name) }
                div.row.tools {
                    (Button::post(format!("{path}/renew"), "New link").quiet().confirm(format!("{name}’s old link will stop working.")))
                    (Button::post(format!("{path}/remove"), "Remove").quiet().confirm(format!("Remove {name}? Their sheets stay.")))
                }
            }
            div.seat {
                @if let Ok(code) = QRBuilder::new(link.as_str()).build() {
                    div role="img" aria-label={ "QR code of " (name) "’s link" } { (PreEscaped(SvgBuilder::default().to_str(&code))) }
                }
                div.stack.grow {
                    @for sheet in scene.state.sheets_of(player.id) {
                        div.row.spread {
                            span { "Plays " (sheet_link(scene, sheet)) }
                            (Button::post(format!("{}/assign", sheet_path(sheet)), "Take back").quiet().named(format!("Take back {}", scene.name(sheet))))
                        }
                    }
                    div.row {
                        @for sheet in free {
                            (Button::post(format!("{}/assign", sheet_path(sheet)), format!("+ {}", scene.name(sheet)))
                                .with("player", player.id.0).named(format!("Give {} to {name}", scene.name(sheet))))
                        }
                    }
                }
            }
            input.link type="text" readonly value=(link) aria-label={ (name) "’s link" };
        }
    }
}

fn books(visit: &Visit) -> Markup {
    let (state, books) = (&visit.scene.state, &visit.scene.book.books);
    let list = html! {
        p.faint { "Players read and roll on only the books that are open to them, and never on what is tagged [Referee]. Their own actions work either way." }
        ul.things.plain {
            @for book in books {
                @let is_shared = state.is_book_shared(&book.name);
                li.thing {
                    span { (book.name) " " @if is_shared { span.chip.good { "open" } } @else { span.chip.secret { "closed" } } }
                    @let (label, shared) = if is_shared { ("Close", "") } else { ("Open", "yes") };
                    (Button::post("/players/books", format!("{label} it")).quiet().with("book", &book.name).with("shared", shared).named(format!("{label} {}", book.name)))
                }
            }
        }
    };
    let closed: Vec<_> = books.iter().filter(|book| !state.is_book_shared(&book.name)).collect();
    let all = Button::post("/players/books", "Open them all").quiet().with("shared", "yes");
    let all = closed.iter().fold(all, |button, book| button.with("book", &book.name));
    html! { div.narrow.left { (panel("Books", html! { @if !closed.is_empty() { (all) } }, list)) } }
}

pub(super) fn add(visit: &Visit) -> Reply {
    let player = visit.campaign().add_player(&visit.by(), visit.fields.get("name").unwrap_or_default())?;
    entries::told(visit, &visit.campaign().entry(visit.viewer, player.0)?)
}

pub(super) fn renew(visit: &Visit) -> Reply {
    entries::told(visit, &visit.campaign().renew_link(&visit.by(), PlayerId(visit.number("player")?))?)
}

pub(super) fn remove(visit: &Visit) -> Reply {
    entries::told(visit, &visit.campaign().remove_player(&visit.by(), PlayerId(visit.number("player")?))?)
}

pub(super) fn assign(visit: &Visit) -> Reply {
    entries::told(
        visit,
        &visit.campaign().assign(&visit.by(), visit.sheet()?, visit.fields.parsed("player").map(PlayerId))?,
    )
}

pub(super) fn share_sheet(visit: &Visit) -> Reply {
    entries::told(visit, &visit.campaign().share_sheets(&visit.by(), &[visit.sheet()?], visit.fields.has("shared"))?)
}

pub(super) fn share_books(visit: &Visit) -> Reply {
    let books: Vec<&str> = visit.fields.all("book").collect();
    entries::told(visit, &visit.campaign().share_books(&visit.by(), &books, visit.fields.has("shared"))?)
}

//! The book, the screen and the sheets, as documents to print or keep.

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use houserule_pages::book::{Edition, Paper};
use houserule_pages::{Printable, sheet};
use houserule_rules::names::snake_case;
use maud::{Markup, html};

use crate::http::{Refusal, Reply, Visit, assets, fragment, link};
use crate::parts::reading;

/// A file for the browser to save. Its name keeps only plain letters of the title.
pub(super) fn download(title: &str, ending: &str, media_type: &str, text: String) -> Reply {
    let name: String = snake_case(title).chars().filter(char::is_ascii).take(60).collect();
    let name = Some(name.trim_matches('_').replace('_', "-"))
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| "houserule".into());
    let headers = [
        (CONTENT_TYPE, format!("{media_type}; charset=utf-8")),
        (CONTENT_DISPOSITION, format!("attachment; filename=\"{name}.{ending}\"")),
    ];
    Ok((headers, text).into_response())
}

pub(super) fn show(visit: &Visit, printable: &Printable, path: &str) -> Reply {
    if visit.fields.has("download") {
        return download(&printable.title, "html", "text/html", printable.standalone());
    }
    let query: Vec<_> = visit.fields.iter().chain([("download", "yes")]).collect();
    let tools = html! { a href="/" { "← The table" } span { "Print this from your browser’s menu, or " a href=(link(path, &query)) { "save it as one file" } "." } };
    let head = html! { link rel="icon" href=(assets::path("icon.svg")); link rel="stylesheet" href=(assets::path("paper.css")); };
    Ok(printable.served(head, tools).into_response())
}

/// Core is printed where it is the game that the campaign was begun with.
fn edition(visit: &Visit) -> Edition<'_> {
    reading::edition(visit, visit.scene.book.books[0].is_named)
}

pub(super) fn book(visit: &Visit) -> Reply {
    let mut edition = edition(visit);
    edition.audience.is_players |= visit.fields.has("players");
    if edition.sections().is_empty() {
        return Err(Refusal::forbidden("The referee has not shared any book."));
    }
    show(visit, &edition.printable(Paper::default()), "/print/book")
}

pub(super) fn pick(visit: &Visit) -> Reply {
    let edition = edition(visit);
    let (tables, (usual, _)) = (edition.tables(), edition.screen_picks());
    fragment(html! {
        h2 { "Print" }
        div.stack {
            div.row {
                a.button href="/print/book" { "The book" }
                a.button href="/print/book?players=yes" { "Players’ edition" }
                a.button href="/print/screen" { "Referee’s screen" }
            }
            div.row { (sheet_links(visit)) a.button.quiet href="/print/sheets?blank=small" { "Blanks for level 0" } }
            details {
                summary { "Pick the screen’s tables" }
                form.stack method="get" action="/print/screen" {
                    div.picks {
                        @for (id, title) in tables { label.check { input type="checkbox" name="table" value=(id.0) checked[usual.contains(&id)]; (title) } }
                    }
                    div.row { button.primary { "Make the screen" } }
                }
            }
        }
    })
}

pub(super) fn screen(visit: &Visit) -> Reply {
    let edition = edition(visit);
    let is_picked =
        |id: &houserule_rules::book::DefId| visit.fields.all("table").any(|picked| picked.parse() == Ok(id.0));
    let picked: Vec<_> = edition.tables().into_iter().map(|(id, _)| id).filter(is_picked).collect();
    let screen = edition.screen(&picked);
    if screen.cards == 0 {
        return Err(Refusal::missing("These books have no tables to put on a screen."));
    }
    show(visit, &screen.printable, "/print/screen")
}

pub(super) fn sheet_links(visit: &Visit) -> Markup {
    html! {
        @if !visit.scene.all("character").is_empty() { a.button.quiet href="/print/sheets" { "Print the sheets" } }
        @if may_have_blanks(visit) { a.button.quiet href="/print/sheets?blank=yes" { "Blank sheet" } }
    }
}

/// A blank is laid out from a trial run of the books, which a player must be free to read.
fn may_have_blanks(visit: &Visit) -> bool {
    visit.is_referee() || visit.scene.book.books.iter().all(|book| visit.scene.state.is_book_shared(&book.name))
}

pub(super) fn sheets(visit: &Visit) -> Reply {
    let scene = &visit.scene;
    let none = || Refusal::missing("There are no characters to print.");
    let printable = match visit.fields.get("blank") {
        Some(_) if !may_have_blanks(visit) => {
            return Err(Refusal::forbidden("That is in a book that the referee has not shared."));
        }
        Some(size) => sheet::blank(&scene.book, size == "small").ok_or_else(none)?,
        None => {
            let mut chosen = scene.all("character");
            chosen.retain(|id| scene.is_yes(*id, "alive"));
            let chosen = if visit.fields.has("sheet") { vec![visit.sheet()?] } else { chosen };
            Some(sheet::filled(&scene.book, &chosen.iter().map(|id| (&*scene.world, *id)).collect::<Vec<_>>()))
                .filter(|_| !chosen.is_empty())
                .ok_or_else(none)?
        }
    };
    show(visit, &printable, "/print/sheets")
}

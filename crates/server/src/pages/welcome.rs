//! Picking a book to begin a campaign with, or a campaign to go on with.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use axum::response::IntoResponse;
use houserule_campaign::Campaign;
use houserule_rules::names::counted;
use houserule_rules::{FileId, Rulebook, markdown};
use maud::html;

use crate::game::title_of;
use crate::http::{Call, Refusal, Reply};
use crate::lock;
use crate::parts::frame;
use crate::parts::widgets::{panel, prose};

const EXTENSION: &str = "campaign";
const LONGEST_TITLE: usize = 60;
/// In bytes, leaving room for the endings of the files beside a campaign.
const LONGEST_STEM: usize = 180;

struct Offer {
    name: String,
    title: String,
    blurb: String,
}

/// A book introduces itself by its first heading and the first sentence under it.
fn offer(call: &Call, name: String) -> Option<Offer> {
    let book = call.app.host.open(&name, None).ok()?;
    let file = book.files.first()?;
    let document = markdown::read(FileId(0), &file.path, &file.text);
    let opening = document.sections.iter().find(|section| section.level > 0)?;
    let paragraph = file.text.get(opening.body.bytes())?.trim().lines().take_while(|line| !line.trim().is_empty());
    let paragraph = paragraph.collect::<Vec<_>>().join(" ");
    Some(Offer { name, title: opening.title.to_string(), blurb: first_sentences(&paragraph).to_owned() })
}

fn first_sentences(paragraph: &str) -> &str {
    const ENOUGH: usize = 90;
    paragraph.match_indices(". ").find(|(end, _)| *end >= ENOUGH).map_or(paragraph, |(end, _)| &paragraph[..=end])
}

/// Latest played first.
fn campaigns(call: &Call) -> Vec<PathBuf> {
    let files = std::fs::read_dir(&call.app.campaigns_folder).into_iter().flatten().flatten().map(|file| file.path());
    let mut files: Vec<PathBuf> = files.filter(|path| path.extension() == Some(EXTENSION.as_ref())).collect();
    files.sort_by_cached_key(|path| std::cmp::Reverse(modified(path)));
    files
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}

fn last_played(path: &Path) -> String {
    match modified(path).and_then(|time| time.elapsed().ok()).unwrap_or_default().as_secs() / 3_600 {
        0 => "Played within the hour".to_owned(),
        hours @ ..24 => format!("Played {} ago", counted(hours, "hour")),
        hours => format!("Played {} ago", counted(hours / 24, "day")),
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub(super) fn page(call: &Call) -> Reply {
    let campaigns = campaigns(call);
    let resume = html! {
        form.shelf method="post" action="/welcome/open" {
            @for path in &campaigns { button name="file" value=(file_name(path)) { b { (title_of(path)) } small { (last_played(path)) } } }
        }
    };
    let begin = html! {
        form.stack method="post" action="/welcome/begin" {
            // Enter presses a form's first button, which must not choose a book for the referee.
            button hidden disabled {}
            label.field.naming {
                span { "Name it, if you like. Then pick a book." }
                input type="text" name="title" maxlength=(LONGEST_TITLE) placeholder="Our Thursday game" autocomplete="off";
            }
            div.shelf {
                @for offer in call.app.host.built_in_books().into_iter().filter_map(|name| offer(call, name)) {
                    button name="book" value=(offer.name) { b { (offer.title) } span.faint { (prose(&offer.blurb)) } }
                }
            }
        }
    };
    let greeting = html! {
        p { "Your house rules, rolled, reckoned and run at the table." }
        @if let Some(game) = call.app.game() { a.button.primary href="/" { "Back to " (game.title) } }
    };
    let body = html! {
        @if !campaigns.is_empty() { (panel("Go on with a campaign", html! {}, resume)) }
        (panel("Begin a campaign", html! {}, begin))
        p.faint {
            "Your own rules go on top of any book, in the Workshop. Campaigns are kept in "
            code { (call.app.campaigns_folder.display()) } "."
        }
    };
    Ok(frame::outside("Welcome · houserule", greeting, body).into_response())
}

pub(super) fn begin(call: &Call) -> Reply {
    let app = &call.app;
    let mut last = lock(&app.last_beginning);
    if last.is_some() && last.as_deref() == call.request_id() {
        return call.go_to("/");
    }
    let chosen = app.host.built_in_books().into_iter().find(|name| call.fields.get("book") == Some(name));
    let offer = chosen.and_then(|name| offer(call, name)).ok_or_else(|| Refusal::bad("Pick one of the books."))?;
    let stem = [call.fields.get("title").unwrap_or_default(), &offer.title].map(file_stem);
    let stem = stem.iter().find(|stem| !stem.is_empty()).unwrap_or(&offer.name);
    let numbered =
        |number: u32| if number == 1 { format!("{stem}.{EXTENSION}") } else { format!("{stem} {number}.{EXTENSION}") };
    let path =
        (1..).map(|number| app.campaigns_folder.join(numbered(number))).find(|path| !path.exists()).unwrap_or_default();
    std::fs::create_dir_all(&app.campaigns_folder).map_err(houserule_campaign::Error::from)?;
    let book = Rulebook::load(&*app.host, std::slice::from_ref(&offer.name), &[]);
    app.open(Campaign::create(path, book)?)?;
    *last = call.request_id().map(str::to_owned);
    call.go_to("/")
}

/// A title, without what some file system would refuse or take for a path or a device.
fn file_stem(title: &str) -> String {
    let words =
        title.split(|letter: char| letter.is_whitespace() || letter.is_control() || r#"<>:"/\|?*."#.contains(letter));
    let words = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    let stem = words[..words.floor_char_boundary(LONGEST_STEM)].trim_end();
    if is_windows_device(stem) { format!("{stem} game") } else { stem.to_owned() }
}

/// Avoided on every system, since campaigns are copied between them.
fn is_windows_device(stem: &str) -> bool {
    let stem = stem.to_uppercase();
    let port = stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT"));
    ["CON", "CONIN$", "CONOUT$", "PRN", "AUX", "NUL"].contains(&&*stem)
        || port.is_some_and(|number| number.chars().count() == 1 && "0123456789¹²³".contains(number))
}

pub(super) fn open(call: &Call) -> Reply {
    let path = campaigns(call).into_iter().find(|path| call.fields.raw("file") == Some(&file_name(path)));
    call.app.open(Campaign::open(path.ok_or_else(|| Refusal::missing("There is no such campaign."))?)?)?;
    call.go_to("/")
}

#[cfg(test)]
mod tests {
    use super::file_stem;

    #[test]
    fn a_title_makes_a_name_that_any_system_can_keep() {
        for (title, stem) in [
            ("../Ann's game: part 2?", "Ann's game part 2"),
            ("Cafe\u{301} #1", "Cafe\u{301} #1"),
            ("Con", "Con game"),
            ("nul.", "nul game"),
            ("LPT1", "LPT1 game"),
            ("Conan", "Conan"),
            ("COM12", "COM12"),
            (&"🐉".repeat(60), &"🐉".repeat(45)),
        ] {
            assert_eq!(file_stem(title), stem);
        }
    }
}

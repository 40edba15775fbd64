//! The Workshop: editing the campaign's own house rules, and adopting them.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use houserule_campaign::tokens::digest;
use houserule_campaign::{Entry, Unveil};
use houserule_rules::names::listed;
use houserule_rules::{Diagnostic, Rulebook};
use maud::{Markup, html};

use crate::house_rules::Unsaved;
use crate::http::{Refusal, Reply, Visit, fragment};
use crate::parts::frame::{self, Tab};
use crate::parts::widgets::{Button, banner, hidden, notice, panel, prose};
use crate::parts::{entries, starters};

const MOST_FAULTS: usize = 30;

fn text_on_disk(visit: &Visit) -> Result<String, Refusal> {
    visit.game.house_rules.text(&*visit.app.host, &visit.scene.book.shelf).map_err(Refusal::bad)
}

fn rulebook(visit: &Visit, text: &str) -> Rulebook {
    visit.game.house_rules.rulebook(&*visit.app.host, &visit.scene.book, text)
}

/// The campaign's books with the editor's text for its house rules.
pub(super) fn draft(visit: &Visit) -> Rulebook {
    rulebook(visit, visit.fields.raw("text").unwrap_or_default())
}

pub(super) fn page(visit: &Visit) -> Reply {
    let text = text_on_disk(visit)?;
    let body = html! {
        header.clock {
            div { h1 { "Workshop" } p.faint { "Your house rules, kept in " code { (visit.game.house_rules.path.display()) } } }
        }
        @if visit.game.has_unadopted_edits() {
            (banner(html! { "The books on the disk differ from those in play." }, html! { (Button::post("/workshop/adopt", "Adopt them")) }))
        }
        div.bench {
            form #draft .stack method="post" action="/workshop/save" data-draft data-at-once data-live="verdict" data-source="/workshop/check" {
                (hidden("loaded", digest(&text)))
                div.row.tools {
                    span.faint { "Add" }
                    @for (label, markdown) in starters::all(&visit.scene) { button.quiet type="button" data-append=(markdown) { (label) } }
                    (Button::dialog("/workshop/import", "Tables from elsewhere…").quiet())
                }
                div.editor {
                    div {
                        div #lines data-keep aria-hidden="true" {}
                        // Browsers drop a line end that follows the tag.
                        textarea #editor name="text" aria-label="House rules, in Markdown" spellcheck="false" autocapitalize="off"
                            placeholder="Write in Markdown, or add an example from above." { "\n" (text) }
                    }
                }
                div.row {
                    button.primary name="adopt" value="yes" { "Save and adopt" }
                    button aria-keyshortcuts="Control+S" { "Save" }
                }
            }
            div.stack {
                div #verdict .stack data-keep aria-live="polite" {}
                div #preview .stack data-keep data-source="/workshop/preview" {}
            }
        }
    };
    frame::page(visit, Tab::Workshop, "Workshop", body)
}

/// Every error, and the warnings about the house rules themselves, each with its line if it is there.
fn faults(visit: &Visit, book: &Rulebook) -> Vec<(Diagnostic, Option<usize>)> {
    let mut faults = book.faults.clone();
    if !book.has_errors() {
        faults.extend(book.compile_faults());
    }
    for def in &book.defs {
        if let houserule_rules::book::DefBody::Table(table) = &def.body
            && book.sources.file(def.span.file).is_some_and(|file| visit.game.house_rules.is_own(book, file))
        {
            faults.extend(table.faults.iter().cloned().chain(table.coverage_faults()));
        }
    }
    faults.sort_by(|a, b| (a.severity, a.span, &a.message).cmp(&(b.severity, b.span, &b.message)));
    faults.dedup();
    let placed = faults.into_iter().map(|fault| {
        let is_own = book.sources.file(fault.span.file).is_some_and(|file| visit.game.house_rules.is_own(book, file));
        let line = book.sources.locate(fault.span).filter(|_| is_own).map(|place| place.line);
        (fault, line)
    });
    placed.filter(|(fault, line)| fault.is_error() || line.is_some()).take(MOST_FAULTS).collect()
}

fn problem(book: &Rulebook, fault: &Diagnostic, line: Option<usize>) -> Markup {
    let severity = if fault.is_error() { "error" } else { "warning" };
    html! {
        button.problem type="button" data-line=[line] data-severity=(severity) data-message=(fault.message) {
            @match (line, book.sources.locate(fault.span)) {
                (Some(line), _) => b { "Line " (line) ". " },
                (None, Some(place)) => b { (place) ". " },
                (None, None) => {},
            }
            (prose(&fault.to_string()))
        }
    }
}

pub(super) fn check(visit: &Visit) -> Reply {
    let book = draft(visit);
    let faults = faults(visit, &book);
    let preview = visit.scene.state.preview(&book);
    let problems = html! { @for (fault, line) in &faults { (problem(&book, fault, *line)) } };
    fragment(html! {
        @if !faults.is_empty() { (panel("To put right", html! {}, problems)) }
        @if let (Err(why), false) = (&preview, faults.iter().any(|(fault, _)| fault.is_error())) {
            p.fault { (prose(&why.to_string())) }
        }
        @if let Ok(preview) = &preview {
            (panel("If you adopt this", html! {}, html! {
                @if preview.is_unchanged { p.empty { "Nothing changes. These are the rules in play." } }
                @else { ul.effects { @for note in &preview.notes { li { (prose(note)) } } } }
                @if !preview.unveiled.is_empty() {
                    label.check {
                        input type="checkbox" name="unveil" value="yes" form="draft";
                        "Let players see " (listed(&preview.unveiled, "and")) ", which was secret"
                    }
                }
            }))
        }
    })
}

fn adopt_text(visit: &Visit, text: &str) -> Result<Entry, Refusal> {
    let unveil = if visit.fields.has("unveil") { Unveil::Confirmed } else { Unveil::Refuse };
    let adopted = visit.campaign().adopt(&visit.by(), rulebook(visit, text), unveil);
    visit.app.look_at_books();
    Ok(adopted?)
}

/// The text is saved even if it cannot be adopted, so that no work is lost.
pub(super) fn save(visit: &Visit) -> Reply {
    let (rules, field) = (&visit.game.house_rules, |name| visit.fields.raw(name));
    let text = field("text").ok_or_else(|| Refusal::bad("There is no text to save."))?;
    let saved = rules.save(&*visit.app.host, &visit.scene.book.shelf, text, field("loaded").unwrap_or_default());
    let saved = saved.map_err(|unsaved| match unsaved {
        Unsaved::Failed(why) => Refusal::bad(why),
        Unsaved::ChangedOnDisk => Refusal::new(
            StatusCode::CONFLICT,
            format!(
                "{} has changed since you opened it here, so it was not saved. Copy your text, then reload this page.",
                rules.file_name()
            ),
        ),
    })?;
    visit.app.look_at_books();
    let answer = match visit.fields.has("adopt").then(|| adopt_text(visit, &saved)) {
        None => notice("", html! { "Saved. Play goes on by the old rules until you adopt these." }).into_response(),
        Some(Ok(entry)) => entries::told(visit, &entry)?,
        Some(Err(refusal)) => {
            notice("refused", html! { p { "Saved, but not adopted." } p.fault { (prose(&refusal.message)) } })
                .into_response()
        }
    };
    Ok(([("x-saved", digest(&saved))], answer).into_response())
}

pub(super) fn adopt(visit: &Visit) -> Reply {
    entries::told(visit, &adopt_text(visit, &text_on_disk(visit)?)?)
}

pub(super) fn import_form(_: &Visit) -> Reply {
    fragment(html! {
        h2 { "Tables from elsewhere" }
        form.stack method="post" action="/workshop/import" data-import {
            label.field { span { "Paste a table from a book, a blog or a spreadsheet" } textarea name="pasted" rows="8" autofocus {} }
            label.field { span { "Or choose a file: Markdown, CSV, a spreadsheet or a Foundry export" } input type="file" name="file"; }
            div.row { button.primary { "Add to the house rules" } }
        }
    })
}

/// Gives the Markdown for the editor, and a notice of what was assumed in reading it.
pub(super) fn import(visit: &Visit) -> Reply {
    let (markdown, notes) =
        visit.app.host.import(visit.fields.get("name").unwrap_or_default(), &visit.body).map_err(Refusal::bad)?;
    let notes = html! { @if !notes.is_empty() { (notice("", html! { @for note in &notes { p { (prose(note)) } } })) } };
    Ok(axum::Json(serde_json::json!({ "markdown": markdown, "notice": notes.into_string() })).into_response())
}

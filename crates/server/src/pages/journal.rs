//! The Journal: finding an entry, seeing how it came about, undoing it and revealing it.

use houserule_campaign::{Actor, Entry, Filter, Kind, PlayerId, Reveal};
use houserule_rules::SheetId;
use maud::{Markup, html};

use crate::http::{Reply, Visit, fragment, link};
use crate::parts::frame::{self, Tab};
use crate::parts::widgets::{Button, prose};
use crate::parts::{entries, values};

const PAGE: u32 = 40;
const FILTERS: [&str; 4] = ["text", "show", "by", "sheet"];
const SHOWS: [(&str, &str, &[Kind]); 7] = [
    ("rolls", "Rolls", &[Kind::Roll]),
    ("actions", "Actions", &[Kind::Action]),
    ("secrets", "Secrets", &[]),
    ("questions", "Questions", &[Kind::Question, Kind::Cancelled]),
    ("failures", "Failures", &[Kind::Failed]),
    ("corrections", "Edits and undos", &[Kind::Edit, Kind::Undo]),
    ("rules", "Rules and players", &[Kind::Rules, Kind::Players]),
];

fn filter(visit: &Visit) -> Filter {
    let (fields, show) = (&visit.fields, visit.fields.get("show"));
    Filter {
        text: fields.get("text").unwrap_or_default().to_owned(),
        kinds: SHOWS.iter().find(|(name, ..)| show == Some(name)).map(|(.., kinds)| kinds.to_vec()).unwrap_or_default(),
        actor: fields.parsed("by").map(|by| if by == 0 { Actor::Referee } else { Actor::Player(PlayerId(by)) }),
        sheet: fields.parsed("sheet").map(SheetId),
        only_secret: show == Some("secrets"),
        before: fields.parsed("before"),
        limit: PAGE,
        ..Filter::default()
    }
}

fn menu(
    visit: &Visit,
    name: &str,
    caption: &str,
    any: &str,
    options: impl IntoIterator<Item = (String, String)>,
) -> Markup {
    html! {
        label.field {
            span { (caption) }
            select name=(name) {
                option value="" { (any) }
                @for (value, words) in options { option value=(value) selected[visit.fields.get(name) == Some(&value)] { (words) } }
            }
        }
    }
}

pub(super) fn page(visit: &Visit) -> Reply {
    let scene = &visit.scene;
    let found = visit.campaign().entries(visit.viewer, &filter(visit))?;
    let players = scene.state.players().iter().map(|player| (player.id.0.to_string(), player.name.clone()));
    let sheets = scene
        .world
        .sheets
        .keys()
        .filter(|sheet| scene.is_a(**sheet, "creature") || visit.sheet().ok() == Some(**sheet));
    let kept = FILTERS.iter().filter_map(|name| Some((*name, visit.fields.get(name)?.to_owned())));
    let older = found.last().filter(|last| found.len() == PAGE as usize && last.id > 1);
    let older = older.map(|last| link("/journal", &kept.chain([("before", last.id.to_string())]).collect::<Vec<_>>()));
    let body = html! {
        div.stack.narrow {
            h1 { "Journal" }
            form.fields.filters role="search" method="get" action="/journal" data-live {
                label.field { span { "Words" } input type="search" name="text" value=[visit.fields.get("text")] autocomplete="off"; }
                (menu(visit, "show", "Show", "Everything", SHOWS.map(|(name, words, _)| (name.to_owned(), words.to_owned()))))
                (menu(visit, "by", "By", "Anyone", [("0".to_owned(), "Referee".to_owned())].into_iter().chain(players)))
                (menu(visit, "sheet", "Changing", "Any sheet", sheets.map(|sheet| (sheet.0.to_string(), scene.name(*sheet)))))
            }
            @if found.is_empty() { p.empty { "No entry fits." } }
            div #entries {
                @for entry in &found {
                    div.dated id={ "dated-" (entry.id) } {
                        small { b { (entry.id) } " " (clock(visit, entry)) }
                        (entries::brief(scene, visit.viewer, entry))
                    }
                }
            }
            @if let Some(older) = older { div.row { a.button href=(older) { "Older entries" } } }
            p.faint {
                "Note this hash to prove later that the journal up to entry " (scene.state.head) " is unchanged: "
                code.hash { (scene.state.hash) }
            }
        }
    };
    frame::page(visit, Tab::Journal, "Journal", body)
}

fn clock(visit: &Visit, entry: &Entry) -> String {
    values::inline(&visit.scene, &visit.scene.call("clock_text", vec![("moment".into(), entry.clock.into())]))
}

pub(super) fn entry(visit: &Visit) -> Reply {
    let entry = visit.campaign().entry(visit.viewer, visit.number("entry")?)?;
    let (account, workings, path) = (&entry.account, &entry.workings, format!("/entry/{}", entry.id));
    fragment(html! {
        h2 { (account.title) }
        p.faint { "Entry " (entry.id) " · " (entry.actor_name) " · " (clock(visit, &entry)) " " (entries::marks(&visit.scene, visit.viewer, &entry)) }
        @if account.result.is_some() { div.verdict { (values::block(&visit.scene, &account.value)) } }
        (entries::lines(account, usize::MAX))
        (entries::dice(account, 200))
        @if let Some(marked) = workings.marked_error.as_ref().filter(|_| visit.is_referee()) { pre.card { (marked) } }
        @if !workings.explanation.is_empty() { div.card { (entries::trace(&workings.explanation, visit.is_referee())) } }
        @if !workings.effects.is_empty() { ul.effects { @for effect in &workings.effects { li { (prose(effect)) } } } }
        @if !account.proofs.is_empty() {
            details {
                summary { "Proof" }
                p.faint { "The SHA-256 of each salt’s bytes and then its secret is a seal of the entry that was revealed." }
                @for proof in &account.proofs { p { code.hash { (proof.salt) br; (proof.secret) } } }
            }
        }
        details {
            summary { "Hash and seals" }
            @for hash in std::iter::once(&entry.hash).chain(&entry.seals) { p { code.hash { (hash) } } }
        }
        @if visit.is_referee() {
            div.row.submit {
                @if entry.is_secret && entry.revealed_by.is_none() { (Button::post(format!("{path}/reveal"), "Reveal the roll").primary()) }
                @if entry.is_secret {
                    (Button::post(format!("{path}/reveal"), "Reveal everything").with("everything", "yes")
                        .confirm("Players will see the whole explanation, with any secret fields in it."))
                }
                @if entry.can_be_undone() { (Button::post(format!("{path}/undo"), "Undo")) }
            }
        }
    })
}

pub(super) fn undo(visit: &Visit) -> Reply {
    entries::told(visit, &visit.campaign().undo(&visit.by(), Some(visit.number("entry")?))?)
}

pub(super) fn reveal(visit: &Visit) -> Reply {
    let how_much = if visit.fields.has("everything") { Reveal::Everything } else { Reveal::Roll };
    entries::told(visit, &visit.campaign().reveal(&visit.by(), visit.number("entry")?, how_much)?)
}

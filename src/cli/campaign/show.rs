//! `houserule campaign show`

use std::collections::BTreeSet;

use houserule::rules::names::listed;
use houserule::rules::{Rulebook, SheetId, Value, World};
use houserule_campaign::{Actor, State};
use serde_json::json;

use super::{Named, entries, find_sheet, play, viewer};
use crate::cli::failure::Done;
use crate::cli::output::{BOLD, DIM, Output, PLAIN, counted};
use crate::cli::sheet::{self, calling, public};

const SCHEDULED_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    named: Named,
    /// A sheet's name or number, or `world`
    sheet: Option<String>,
    /// List finished encounters and the monsters that died or fled too
    #[arg(long)]
    all: bool,
    /// As the players see it, without secrets
    #[arg(long)]
    players: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, out: &mut Output) -> Done {
    let (state, viewer) = (args.named.open()?.state()?, viewer(args.players));
    let world = state.world_for(viewer);
    match (args.sheet.map(|name| find_sheet(&world, &name)).transpose()?, args.json) {
        (Some(id), true) => out.json(&sheet_json(&state, viewer, id)),
        (Some(id), false) => sheet::print(out, &state.book, &world, id, args.players),
        (None, true) => out.json(&overview_json(&state, viewer)),
        (None, false) => overview(&state, viewer, args.all, out),
    }
}

pub fn book_names(book: &Rulebook) -> String {
    let named: Vec<&str> = book.books.iter().filter(|book| book.is_named).map(|book| book.name.as_str()).collect();
    if named.is_empty() { "core".to_owned() } else { listed(named, "and") }
}

fn overview(state: &State, viewer: Actor, all: bool, out: &mut Output) -> Done {
    let (book, world) = (&*state.book, &*state.world_for(viewer));
    let settings =
        book.settings.iter().filter(|_| viewer.is_referee()).map(|(name, value)| format!(", {name} = {value}"));
    out.line(format!(
        "Played by {}{}. The journal has {}.",
        book_names(book),
        settings.collect::<String>(),
        entries(state.head)
    ))?;
    sheet::print(out, book, world, SheetId::WORLD, !viewer.is_referee())?;

    // What is carried or borne shows on its holder's sheet.
    let held: BTreeSet<SheetId> = (world.sheets.values())
        .flat_map(|sheet| ["carried", "borne"].into_iter().filter_map(|name| sheet.fields.get(name)))
        .flat_map(|list| list.parts().iter().filter_map(Value::as_sheet))
        .collect();
    let listed = world.sheets.keys().filter(|id| **id != SheetId::WORLD && !held.contains(id));
    let (past, present): (Vec<SheetId>, Vec<_>) = listed.partition(|id| !all && is_past(book, world, **id));
    let rows = present.into_iter().map(|id| row(book, world, id)).collect();
    section(
        "Sheets",
        &[(DIM, true), (BOLD, false), (PLAIN, false), (PLAIN, false), (PLAIN, false), (PLAIN, false)],
        rows,
        out,
    )?;
    if !past.is_empty() {
        out.styled(DIM, format!("  … and {} from past fights, which --all shows", counted(past.len(), "sheet")))?;
    }

    let soonest = world.schedule.iter().take(SCHEDULED_SHOWN).map(|event| {
        let stuck =
            if state.stuck() == Some(event) { "has failed, and stops the clock: fix it or skip it" } else { "" };
        vec![
            format!("  in {}", houserule_campaign::duration(event.at.abs_diff(world.now))),
            state.describe(event),
            stuck.into(),
        ]
    });
    let later = world.schedule.len().checked_sub(SCHEDULED_SHOWN).filter(|later| *later > 0);
    let rows = soonest.chain(later.map(|later| vec![format!("  and {later} more")])).collect();
    section("Scheduled", &[(DIM, false), (PLAIN, false), (BOLD, false)], rows, out)?;

    let rows =
        state.questions(viewer).iter().map(|open| vec![format!("  {}", open.id), play::describe(open)]).collect();
    section("Waiting for an answer", &[(DIM, true), (PLAIN, false)], rows, out)
}

fn is_past(book: &Rulebook, world: &World, id: SheetId) -> bool {
    let [status, over] = public(book, world, id, ["status", "over"]);
    let is_beaten = matches!(status.as_ref().and_then(Value::as_text), Some("dead" | "fled"));
    over == Some(true.into()) || (is_beaten && calling(book, world, id).is_none())
}

fn section(title: &str, layout: &[(anstyle::Style, bool)], rows: Vec<Vec<String>>, out: &mut Output) -> Done {
    if rows.is_empty() {
        return Ok(());
    }
    out.styled(BOLD, title)?;
    out.columns(layout, &rows)
}

fn row(book: &Rulebook, world: &World, id: SheetId) -> Vec<String> {
    let [hp, max_hp, armour_class, conditions] =
        public(book, world, id, ["hp", "max_hp", "armour_class", "conditions"]);
    vec![
        format!("  {}", id.0),
        world.name_of(id),
        calling(book, world, id).unwrap_or_else(|| world.sheets[&id].kind.replace('_', " ")),
        hp.zip(max_hp).map(|(hp, most)| format!("hp {hp}/{most}")).unwrap_or_default(),
        armour_class.map(|class| format!("AC {class}")).unwrap_or_default(),
        conditions.filter(|list| !list.parts().is_empty()).map(|list| world.show(&list)).unwrap_or_default(),
    ]
}

fn sheet_json(state: &State, viewer: Actor, id: SheetId) -> serde_json::Value {
    let world = state.world_for(viewer);
    let mut json = state.book.to_json(&Value::Sheet(id), &world);
    if let (Some(object), false) = (json.as_object_mut(), viewer.is_referee()) {
        for view in state.book.view(&world, id).iter().filter(|view| view.is_secret) {
            object.shift_remove(view.field.name.as_str());
        }
    }
    json
}

fn overview_json(state: &State, viewer: Actor) -> serde_json::Value {
    let world = state.world_for(viewer);
    let questions = state.questions(viewer).into_iter().map(
        |open| json!({"id": open.id, "prompt": open.question.prompt, "choices": open.choices, "default": open.default}),
    );
    json!({
        "books": state.book.books.iter().map(|book| &book.name).collect::<Vec<_>>(),
        "entries": state.head,
        "hash": state.hash,
        "now": world.now,
        "sheets": world.sheets.keys().map(|id| sheet_json(state, viewer, *id)).collect::<Vec<_>>(),
        "scheduled": world.schedule.iter().map(|event| json!({"at": event.at, "call": state.describe(event)})).collect::<Vec<_>>(),
        "questions": questions.collect::<Vec<_>>(),
    })
}

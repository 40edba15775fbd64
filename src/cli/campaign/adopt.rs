//! `houserule campaign adopt` and `houserule campaign set`

use std::sync::Arc;

use houserule::rules::names::listed;
use houserule::rules::{Question, Rulebook, Value};
use houserule_campaign::{By, Campaign, Entry, State, Unveil};

use super::{Named, warn_of_backups};
use crate::cli::books::{Books, setting};
use crate::cli::failure::{Done, Failure};
use crate::cli::output::{DIM, Output};
use crate::cli::questions;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    named: Named,
    #[command(flatten)]
    books: Books,
    #[command(flatten)]
    consent: Consent,
}

#[derive(clap::Args)]
pub struct SetArgs {
    #[command(flatten)]
    named: Named,
    /// As in heavy_loads=on
    #[arg(value_name = "NAME=VALUE", required = true, value_parser = setting)]
    settings: Vec<(String, String)>,
    #[command(flatten)]
    consent: Consent,
}

#[derive(clap::Args)]
struct Consent {
    /// Say what would change, and stop there
    #[arg(long)]
    preview: bool,
    /// Do not ask first at a terminal
    #[arg(short, long)]
    yes: bool,
    /// Agree that players will see fields that are no longer secret
    #[arg(long)]
    show_secrets: bool,
}

pub fn run(args: Args, out: &mut Output) -> Done {
    let campaign = args.named.open()?;
    let state = campaign.state()?;
    let names = if args.books.names.is_empty() { origins(&state.book) } else { args.books.names };
    let mut books = Books { names, settings: state.book.settings_with(&args.books.settings) };
    let mut book = books.read();
    if book.has_errors() {
        // A switch that the campaign once set may have been written out of the books since.
        let has_faults = |setting: &(String, String)| {
            let alone = book.with_settings(std::slice::from_ref(setting));
            alone.has_errors() && !args.books.settings.contains(setting)
        };
        books.settings.retain(|setting| !has_faults(setting));
        book = books.load()?;
    }
    change(campaign, &args.consent, &book, out, |unveil| campaign.adopt(&By::REFEREE, Arc::clone(&book), unveil))
}

pub fn set(args: SetArgs, out: &mut Output) -> Done {
    let campaign = args.named.open()?;
    let book = campaign.state()?.book_with(&args.settings);
    let consent = Consent { yes: true, ..args.consent };
    change(campaign, &consent, &book, out, |unveil| campaign.set_switches(&By::REFEREE, &args.settings, unveil))
}

/// Where the named books were read from, whichever folder the command is typed in now.
fn origins(book: &Rulebook) -> Vec<String> {
    let here = std::env::current_dir().and_then(|here| here.canonicalize()).unwrap_or_default();
    let origin = |name: &String| {
        let link = book.shelf.links.iter().find(|(from, given, _)| from.is_none() && given == name);
        let id = link.map_or(name, |(_, _, id)| id);
        // The name as it was typed is shorter, and still serves when the folder has been moved whole.
        let is_as_typed =
            !std::path::Path::new(id).exists() || here.join(name).canonicalize().is_ok_and(|real| real == *id);
        if is_as_typed { name } else { id }.clone()
    };
    book.shelf.named.iter().map(origin).collect()
}

fn change(
    campaign: &Campaign,
    consent: &Consent,
    book: &Rulebook,
    out: &mut Output,
    adopt: impl FnOnce(Unveil) -> houserule_campaign::Result<Entry>,
) -> Done {
    let state = campaign.state()?;
    let preview = state.preview(book)?;
    if preview.is_unchanged {
        return out.line("The campaign is already played by these rules.");
    }
    preview.notes.iter().try_for_each(|note| out.line(note))?;
    let unveiled = listed(preview.unveiled.iter().map(|field| format!("`{field}`")), "and");
    if !preview.unveiled.is_empty() {
        out.line(format!("Players will see {unveiled}, which they could not before."))?;
    }
    if consent.preview {
        return out.styled(DIM, "Nothing was changed.");
    }
    out.flush()?;
    let may_ask = questions::is_anyone_there();
    let needs_consent = !preview.unveiled.is_empty() && !consent.show_secrets;
    if needs_consent && !(may_ask && agrees(&state, &format!("Show players {unveiled}?"), false)?) {
        return Err(Failure::new(format!(
            "Nothing was changed. Mark {unveiled} `secret` again, or agree to show it with --show-secrets."
        )));
    }
    if !needs_consent && may_ask && !consent.yes && !agrees(&state, "Play by these rules?", true)? {
        return out.styled(DIM, "Nothing was changed.");
    }
    let entry = adopt(if preview.unveiled.is_empty() { Unveil::Refuse } else { Unveil::Confirmed })?;
    warn_of_backups(campaign);
    out.styled(DIM, format!("Adopted, as entry {}.", entry.id))
}

fn agrees(state: &State, prompt: &str, default: bool) -> Done<bool> {
    let (to, default) = (houserule::rules::Asked::Referee, Some(default.into()));
    let question = Question { prompt: prompt.into(), to, choices: Vec::new(), default, refusal: None };
    Ok(questions::ask(&state.book, &state.world, &question)? == Value::Bool(true))
}

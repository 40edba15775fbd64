//! `houserule campaign log`

use std::io::IsTerminal;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use houserule::rules::DieRoll;
use houserule_campaign::{Actor, Campaign, Entry, EntryId, Filter, Kind, State};

use super::{Named, find_sheet, viewer};
use crate::cli::account;
use crate::cli::failure::Done;
use crate::cli::output::{BOLD, DIM, Output, PLAIN, counted, shortened};

/// At a terminal, unless more are asked for.
const LATEST: u32 = 30;
const PAGE: u32 = 500;
const DICE_SHOWN: usize = 40;
const EFFECTS_SHOWN: usize = 12;
const INDENT: &str = "      ";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    named: Named,
    /// One entry, with its working and its hash
    entry: Option<EntryId>,
    /// Only the latest so many; a terminal shows 30, and a pipe gets all
    #[arg(short = 'n', long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..))]
    count: Option<u32>,
    /// Only entries that have these words
    #[arg(long, value_name = "WORDS")]
    find: Option<String>,
    /// Only entries that changed this sheet
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Only entries of this kind; repeat it for several
    #[arg(long = "kind", value_name = "KIND", value_parser = PossibleValuesParser::new(Kind::ALL.map(Kind::name)).try_map(|name| Kind::named(&name).ok_or("no such kind")))]
    kinds: Vec<Kind>,
    /// As the players see it, without secrets
    #[arg(long)]
    players: bool,
    /// Print one JSON object for each entry
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, out: &mut Output) -> Done {
    let (campaign, viewer) = (args.named.open()?, viewer(args.players));
    let mut page = Page { campaign, viewer, json: args.json, day: String::new() };
    if let Some(id) = args.entry {
        let entry = campaign.entry(viewer, id)?;
        page.add(&entry, out)?;
        return if args.json { Ok(()) } else { in_full(&entry, out) };
    }
    let sheet = args.sheet.map(|name| find_sheet(&campaign.state()?.world_for(viewer), &name)).transpose()?;
    let mut filter = Filter { text: args.find.unwrap_or_default(), kinds: args.kinds, sheet, ..Filter::default() };
    if let Some(limit) = args.count.or((!args.json && std::io::stdout().is_terminal()).then_some(LATEST)) {
        let latest = campaign.entry_ids(viewer, &Filter { limit: limit.saturating_add(1), ..filter.clone() })?;
        filter.after = latest.get(limit as usize).copied();
        if filter.after.is_some() && args.count.is_none() {
            out.styled(DIM, format!("The latest {LATEST}. Ask for more with -n."))?;
        }
    }
    (filter.oldest_first, filter.limit) = (true, PAGE);
    loop {
        let entries = campaign.entries(viewer, &filter)?;
        entries.iter().try_for_each(|entry| page.add(entry, out))?;
        match entries.last() {
            Some(last) => filter.after = Some(last.id),
            None if page.day.is_empty() && !args.json => return out.line("No entry matches."),
            None => return Ok(()),
        }
    }
}

struct Page<'a> {
    campaign: &'a Campaign,
    viewer: Actor,
    json: bool,
    /// Of the last entry shown.
    day: String,
}

impl Page<'_> {
    fn add(&mut self, entry: &Entry, out: &mut Output) -> Done {
        if self.json {
            return out.json(&as_json(entry, &*self.campaign.state()?, self.viewer));
        }
        let local = self.campaign.local_time(entry)?;
        let (day, time) = local.split_once(' ').unwrap_or(("?", ""));
        if day != self.day {
            self.day = day.to_owned();
            out.styled(BOLD, day)?;
        }
        print(entry, &format!("{time}  "), out)
    }
}

/// An entry in a few lines, without its working.
pub fn print(entry: &Entry, time: &str, out: &mut Output) -> Done {
    let account = &entry.account;
    out.piece(DIM, &format!("{:>4}  {time}", entry.id))?;
    let who = if entry.actor.is_referee() { String::new() } else { format!("{}: ", entry.actor_name) };
    out.piece(PLAIN, &format!("{who}{}", shortened(&account.title, 200)))?;
    if let Some(result) = &account.result {
        out.piece(BOLD, &format!(" → {}", shortened(result, 200)))?;
    }
    out.styled(DIM, marks(entry))?;
    let dice = (!account.dice.is_empty()).then(|| dice(&account.dice));
    let answers = entry.workings.answers.iter().map(|answered| format!("{} {}", answered.prompt, answered.words));
    let said = account.said.iter().filter(|_| entry.kind != Kind::Question);
    let said = said.map(|said| format!("{}{}", if said.secret { "(secret) " } else { "" }, said.text));
    let asks = account.asks.iter().map(|prompt| format!("Asks: {prompt}"));
    // The answers are given once, where the run ends.
    let lines = dice.into_iter().chain(answers.filter(|_| entry.kind != Kind::Question)).chain(said);
    for line in lines.chain(asks).chain(account.error.clone()) {
        // No text can pass for an entry of its own.
        out.line(format!("{INDENT}{}", line.replace('\n', &format!("\n{INDENT}"))))?;
    }
    effects(entry, INDENT, entry.kind == Kind::Rules, out)
}

pub fn effects(entry: &Entry, indent: &str, all: bool, out: &mut Output) -> Done {
    let effects = &entry.workings.effects;
    let shown = if all || effects.len() <= EFFECTS_SHOWN + 1 { effects.len() } else { EFFECTS_SHOWN };
    effects[..shown].iter().try_for_each(|effect| out.styled(DIM, format!("{indent}{}", shortened(effect, 400))))?;
    match effects.len() - shown {
        0 => Ok(()),
        more => out.styled(DIM, format!("{indent}… and {}", counted(more, "more change"))),
    }
}

/// What is out of the ordinary about an entry: ` (secret, modifier +2)`.
pub fn marks(entry: &Entry) -> String {
    let account = &entry.account;
    let typed = match account.typed_dice.len() {
        0 => None,
        typed if typed == account.dice.len() => Some("dice typed in".to_owned()),
        typed => Some(format!("{typed} of {} dice typed in", account.dice.len())),
    };
    let goes_on = matches!(entry.kind, Kind::Roll | Kind::Action | Kind::Question | Kind::Failed | Kind::Cancelled);
    let marks = [
        matches!(entry.kind, Kind::Failed | Kind::Cancelled).then(|| entry.kind.name().to_owned()),
        entry.about.filter(|_| goes_on).map(|asked| format!("from entry {asked}")),
        (entry.is_secret && entry.kind != Kind::Secret && entry.revealed_by.is_none()).then(|| "secret".to_owned()),
        entry.revealed_by.map(|reveal| format!("revealed by entry {reveal}")),
        typed,
        (account.modifier != 0).then(|| format!("modifier {:+}", account.modifier)),
        entry.undone_by.map(|undo| format!("undone by entry {undo}")),
    ];
    let marks: Vec<String> = marks.into_iter().flatten().collect();
    if marks.is_empty() { String::new() } else { format!(" ({})", marks.join(", ")) }
}

/// `d6: 5, 2, (1); d20: 17`, where a dropped die is in brackets.
fn dice(dice: &[DieRoll]) -> String {
    let alike = dice[..dice.len().min(DICE_SHOWN)].chunk_by(|a, b| a.sides == b.sides);
    let mut groups: Vec<String> = alike
        .map(|alike| {
            format!("d{}: {}", alike[0].sides, alike.iter().map(DieRoll::to_string).collect::<Vec<_>>().join(", "))
        })
        .collect();
    groups.extend((dice.len() > DICE_SHOWN).then(|| format!("and {} more", dice.len() - DICE_SHOWN)));
    groups.join("; ")
}

fn in_full(entry: &Entry, out: &mut Output) -> Done {
    if !entry.workings.explanation.is_empty() {
        out.line("Working:")?;
        account::working(out, &entry.workings.explanation, true)?;
    }
    if entry.workings.effects.len() > EFFECTS_SHOWN + 1 && entry.kind != Kind::Rules {
        out.line("All changes:")?;
        effects(entry, "  ", true, out)?;
    }
    let mut rows = vec![vec!["Hash".to_owned(), entry.hash.clone()]];
    if entry.is_secret {
        rows.extend(entry.seals.iter().map(|seal| vec!["Seal".to_owned(), seal.clone()]));
    }
    for proof in &entry.account.proofs {
        rows.extend([vec!["Salt".to_owned(), proof.salt.clone()], vec!["Secret".to_owned(), proof.secret.clone()]]);
    }
    out.columns(&[(DIM, false), (PLAIN, false)], &rows)
}

/// Values take the form that `--json` has everywhere, with sheets by name.
pub fn as_json(entry: &Entry, state: &State, viewer: Actor) -> serde_json::Value {
    use houserule::rules::{Change, Value};
    use serde_json::json;

    let world = state.world_for(viewer);
    let plain = |value: &Value| value.to_json(&|id| world.name_of(id).into());
    let call = |event: &houserule::rules::Event| json!({"at": event.at, "call": state.describe(event)});
    let change = |change: &Change| match change {
        Change::Made { id, sheet } => json!({"made": id, "kind": sheet.kind}),
        Change::Removed { id, sheet } => json!({"removed": id, "kind": sheet.kind}),
        Change::Set { id, field, from, to } => {
            json!({"sheet": id, "field": field, "from": from.as_ref().map(plain), "to": to.as_ref().map(plain)})
        }
        Change::Clock { from, to } => json!({"clock": {"from": from, "to": to}}),
        Change::Scheduled(event) => json!({"scheduled": call(event)}),
        Change::Unscheduled(event) => json!({"unscheduled": call(event)}),
    };
    let answers = entry
        .workings
        .answers
        .iter()
        .map(|answered| json!({"prompt": answered.prompt, "answer": plain(&answered.answer)}));
    let mut object = json!(entry);
    object["value"] = plain(&entry.account.value);
    object["actor"] = if entry.actor.is_referee() { "referee" } else { "player" }.into();
    object["answers"] = answers.collect();
    object["changes"] = entry.workings.changes.iter().map(change).collect();
    if let Some(object) = object.as_object_mut() {
        object.shift_remove("arrangements");
    }
    object
}

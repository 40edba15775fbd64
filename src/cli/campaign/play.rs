//! `houserule do` and `houserule campaign answer`

use std::path::PathBuf;

use clap::ValueHint;
use houserule::rules::names::listed;
use houserule::rules::{Change, Value};
use houserule_campaign::{Actor, By, Campaign, Entry, EntryId, Kind, OpenQuestion, Receipt, Reply, Request, State};

use super::prompt::Playing;
use super::{Named, log, typable, warn_of_backups};
use crate::cli::books::expression;
use crate::cli::failure::{Done, Failure};
use crate::cli::output::{self, DIM, Output, harmless};
use crate::cli::sheet::calling;
use crate::cli::{account, questions, roll};

/// Few enough that other writers get their turn.
const RUNS_IN_A_COMMIT: u32 = 200;
const BRIEF_WORKING: usize = 6;

#[derive(clap::Args)]
pub struct Args {
    /// The campaign's file
    #[arg(short = 'c', long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    campaign: PathBuf,
    /// Dice, a table's heading, or code such as 'hurt(brom, d6)'; with none, a prompt opens
    #[arg(value_name = "EXPR")]
    words: Vec<String>,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
pub struct Options {
    /// Add this to the first roll
    #[arg(short, long, value_name = "N", default_value_t = 0, hide_default_value = true, value_parser = modifier, allow_negative_numbers = true)]
    modifier: i64,
    /// Roll behind the screen
    #[arg(long)]
    secret: bool,
    /// Answer the next question or blank; repeat it for each
    #[arg(long = "answer", value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "count")]
    answers: Vec<String>,
    /// Do it this many times, taking every default
    #[arg(short = 'n', long, default_value_t = 1, hide_default_value = true, conflicts_with = "dice", value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    #[command(flatten)]
    shared: Shared,
}

#[derive(clap::Args)]
pub struct AnswerArgs {
    #[command(flatten)]
    named: Named,
    /// One for each question in turn; with none, it asks at the terminal
    #[arg(value_name = "ANSWER", allow_negative_numbers = true)]
    answers: Vec<String>,
    /// Which one, if several are waiting
    #[arg(long, value_name = "N")]
    question: Option<EntryId>,
    #[command(flatten)]
    shared: Shared,
}

#[derive(clap::Args)]
struct Shared {
    /// Use the faces of dice thrown at the table, in order; any more are rolled
    #[arg(long, value_name = "5,2,6", value_delimiter = ',', value_parser = roll::face)]
    dice: Vec<i64>,
    /// Take the default of each question that is not answered here
    #[arg(long)]
    defaults: bool,
    /// Show every step, however many there are
    #[arg(long)]
    explain: bool,
    /// Leave out the working and the changes
    #[arg(short, long, conflicts_with = "explain")]
    quiet: bool,
    /// Print the journal's entry as one JSON object
    #[arg(long)]
    json: bool,
}

fn modifier(text: &str) -> Result<i64, &'static str> {
    text.trim().parse().map_err(|_| "give a whole number, as in 2 or -1")
}

/// How a run is answered and shown.
pub struct Manner {
    pub answers: Vec<String>,
    pub explain: bool,
    pub quiet: bool,
    pub json: bool,
}

impl Shared {
    fn manner(&self, answers: Vec<String>) -> Manner {
        Manner { answers, explain: self.explain, quiet: self.quiet, json: self.json }
    }
}

pub fn run(args: Args, out: &mut Output) -> Done {
    let campaign = super::open(&args.campaign)?;
    if !args.words.is_empty() {
        return args.options.act(campaign, expression(&args.words), out);
    }
    let Options { modifier, answers, shared, count, .. } = &args.options;
    if *modifier != 0 || *count != 1 || !answers.is_empty() || !shared.dice.is_empty() {
        return Err(Failure::new(
            "These options are for one roll. Give the roll too, or type them after it at the prompt.",
        ));
    }
    crate::cli::prompt::run(Playing { campaign, usual: args.options }, out)
}

impl Options {
    /// With the marks that the prompt was opened with.
    pub fn over(mut self, usual: &Options) -> Options {
        self.secret |= usual.secret;
        self.shared.defaults |= usual.shared.defaults;
        self.shared.json |= usual.shared.json;
        if !self.shared.quiet && !self.shared.explain {
            (self.shared.quiet, self.shared.explain) = (usual.shared.quiet, usual.shared.explain);
        }
        self
    }

    pub fn act(self, campaign: &Campaign, typed: String, out: &mut Output) -> Done {
        let manner = self.shared.manner(self.answers);
        let asked = Request {
            dice: self.shared.dice,
            modifier: self.modifier,
            secret: self.secret,
            take_defaults: self.shared.defaults || self.count > 1,
            ..Request::typed(typed)
        };
        request(campaign, asked, self.count, manner, out)
    }
}

pub fn request(campaign: &Campaign, request: Request, times: u32, manner: Manner, out: &mut Output) -> Done {
    let mut play = Play::new(campaign, manner, request.take_defaults);
    if times == 1 {
        let take_defaults = request.take_defaults && play.manner.answers.is_empty();
        return play.see_through(campaign.run(&By::REFEREE, &Request { take_defaults, ..request })?, out);
    }
    play.manner.quiet = !play.manner.explain;
    for done in (0..times).step_by(RUNS_IN_A_COMMIT as usize) {
        for id in campaign.run_times(&request, RUNS_IN_A_COMMIT.min(times - done))? {
            let question = campaign.state()?.question(Actor::Referee, id);
            play.see_through(Receipt { entry: campaign.entry(Actor::Referee, id)?, question, is_repeat: false }, out)?;
        }
    }
    Ok(())
}

pub fn answer(args: AnswerArgs, out: &mut Output) -> Done {
    let campaign = args.named.open()?;
    let question = waiting(&*campaign.state()?, args.question)?;
    let entry = campaign.entry(Actor::Referee, question.id)?;
    let mut play = Play::new(campaign, args.shared.manner(args.answers), args.shared.defaults);
    play.dice = args.shared.dice;
    play.see_through(Receipt { entry, question: Some(question), is_repeat: false }, out)
}

/// The question named, or the only one.
pub fn waiting(state: &State, id: Option<EntryId>) -> Done<OpenQuestion> {
    let mut open = state.questions(Actor::Referee);
    let all = listed(open.iter().map(|open| format!("{} (“{}”)", open.id, open.question.prompt)), "and");
    let found = open.iter().position(|open| Some(open.id) == id).or((id.is_none() && open.len() == 1).then_some(0));
    match (found, id) {
        (Some(found), _) => Ok(open.swap_remove(found)),
        _ if open.is_empty() => Err(Failure::new("No question is waiting.")),
        (None, Some(id)) => Err(Failure::new(format!("Question {id} is not waiting. There is {all}."))),
        (None, None) => Err(Failure::new(format!("Several questions are waiting: {all}. Give the number of one."))),
    }
}

struct Play<'a> {
    campaign: &'a Campaign,
    manner: Manner,
    take_defaults: bool,
    /// Real dice for what follows the next answer.
    dice: Vec<i64>,
    seen: Seen,
}

/// How much of a run was shown at its earlier questions.
#[derive(Default)]
struct Seen {
    rolls: usize,
    said: usize,
}

impl<'a> Play<'a> {
    fn new(campaign: &'a Campaign, manner: Manner, take_defaults: bool) -> Play<'a> {
        Play { campaign, manner, take_defaults, dice: Vec::new(), seen: Seen::default() }
    }

    /// Answers a run's questions for as long as anyone will, and shows how it ends.
    fn see_through(&mut self, mut receipt: Receipt, out: &mut Output) -> Done {
        self.seen = Seen::default();
        let mut given = std::mem::take(&mut self.manner.answers).into_iter();
        while let Some(open) = &receipt.question {
            let reply = match given.next() {
                Some(typed) => Reply::Typed(typed),
                None if self.take_defaults && open.default.is_some() => Reply::Defaults,
                None => self.ask(&receipt.entry, open, out)?,
            };
            let answered =
                self.campaign.answer_with_dice(&By::REFEREE, open.id, &reply, &std::mem::take(&mut self.dice));
            receipt = answered.map_err(|error| {
                Failure::from(error).report();
                self.still_waiting(open)
            })?;
        }
        warn_of_backups(self.campaign);
        self.finish(&receipt.entry, out)?;
        if let spare @ 1.. = given.count() {
            out.flush()?;
            output::aside(format_args!(
                "{} went unused: there were no more questions.",
                output::counted(spare, "answer")
            ));
        }
        Ok(())
    }

    fn ask(&mut self, entry: &Entry, open: &OpenQuestion, out: &mut Output) -> Done<Reply> {
        let (state, is_anyone_there) = (self.campaign.state()?, questions::is_anyone_there());
        if !self.manner.json {
            self.show_so_far(entry, true, out)?;
        } else if !is_anyone_there {
            out.json(&log::as_json(entry, &state, Actor::Referee))?;
        }
        out.flush()?;
        let answer = is_anyone_there.then(|| questions::ask(&state.book, &state.world, &open.question).ok());
        answer.flatten().map(Reply::Value).ok_or_else(|| self.still_waiting(open))
    }

    fn still_waiting(&self, open: &OpenQuestion) -> Failure {
        let file = typable(self.campaign.path());
        let are_several = self.campaign.state().is_ok_and(|state| state.questions(Actor::Referee).len() > 1);
        let which = if are_several { format!(" --question {}", open.id) } else { String::new() };
        let or_default = if open.default.is_some() { ", or with --defaults" } else { "" };
        Failure::Input(format!(
            "Waiting: {}\nThe dice so far stand. Go on with `houserule campaign answer {file}{which} ANSWER`{or_default}.",
            harmless(&describe(open))
        ))
    }

    fn show_so_far(&mut self, entry: &Entry, with_working: bool, out: &mut Output) -> Done {
        let (lines, said) = (&entry.workings.explanation, &entry.account.said);
        // A long working would bury a question, or an action that tells its own story.
        let is_the_story = entry.kind != Kind::Question && said.is_empty();
        let is_brief = lines.len() <= BRIEF_WORKING && entry.kind != Kind::Question;
        if with_working && (self.manner.explain || (self.seen.rolls == 0 && (is_the_story || is_brief))) {
            account::working(out, lines, self.manner.explain)?;
        } else if with_working {
            self.seen.rolls = account::rolls(out, lines, self.seen.rolls)?;
        }
        account::said(out, said.get(self.seen.said..).unwrap_or_default())?;
        self.seen.said = said.len();
        Ok(())
    }

    fn finish(&mut self, entry: &Entry, out: &mut Output) -> Done {
        let state = self.campaign.state()?;
        if self.manner.json {
            let mut object = log::as_json(entry, &state, Actor::Referee);
            object["value"] = state.book.to_json(&entry.account.value, &state.world);
            out.json(&object)?;
        } else {
            self.show_so_far(entry, !self.manner.quiet, out)?;
            if !self.manner.quiet {
                log::effects(entry, "  ", self.manner.explain, out)?;
            }
            let value = &entry.account.value;
            let is_new_character = entry.workings.changes.iter().any(|change| {
                matches!(change, Change::Made { id, .. } if *value == Value::Sheet(*id) && calling(&state.book, &state.world, *id).is_some())
            });
            if is_new_character
                || (entry.account.said.is_empty() && matches!(value, Value::Sheet(_) | Value::Record(_)))
            {
                account::result(out, &state.book, &state.world, value)?;
            } else if let Some(result) = entry.account.result.as_ref().filter(|_| value.as_sheet().is_none()) {
                out.styled(output::BOLD, result)?;
            }
            if !self.manner.quiet {
                out.styled(DIM, format!("Entry {}{}", entry.id, log::marks(entry)))?;
            }
        }
        if entry.kind != Kind::Failed {
            return Ok(());
        }
        out.flush()?;
        let error = entry.workings.marked_error.as_ref().or(entry.account.error.as_ref());
        let mut message =
            format!("{}\nNo sheet changed, and entry {} keeps any dice.", error.map_or("", |error| error), entry.id);
        if let Some(event) = state.stuck().filter(|_| entry.stopped_the_clock()) {
            let (call, file) = (state.describe(event), typable(self.campaign.path()));
            message += &format!(
                "\nThe clock cannot pass the scheduled {call}. Fix the book and `houserule campaign adopt {file}`, or `houserule campaign skip {file}`."
            );
        }
        Err(Failure::Input(harmless(&message).into_owned()))
    }
}

/// `Raise the offer? raise or leave [leave]`
pub fn describe(open: &OpenQuestion) -> String {
    let choices = (!open.choices.is_empty()).then(|| open.choices.join(" / "));
    let default = open.default.as_ref().map(|default| format!("[{default}]"));
    [Some(open.question.prompt.to_string()), choices, default].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

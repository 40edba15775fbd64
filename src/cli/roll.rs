//! `houserule roll`

use std::borrow::Cow;
use std::sync::Arc;

use houserule::rules::{Change, DieRoll, OddsRequest, Outcome, Program, Rng, Run, Said, Script, Text, Value};
use houserule_pages::words::defaults_taken;
use serde::Serialize;

use super::books::{BooksOrCampaign, Scene, expression};
use super::failure::{Done, Failure};
use super::output::{self, Output, harmless};
use super::{account, list, odds, prompt, questions, show};

#[derive(clap::Args, Default)]
pub struct Args {
    /// Dice, a table's heading, or code; with none, a prompt opens
    #[arg(value_name = "EXPR")]
    pub words: Vec<String>,
    #[command(flatten)]
    pub books: BooksOrCampaign,
    /// Roll the same dice every time
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Use the faces of dice thrown at the table, in order
    #[arg(long, value_name = "5,2,6", value_delimiter = ',', value_parser = face, requires = "words")]
    pub dice: Option<Vec<i64>>,
    /// Answer the next question or blank; repeat it for each
    #[arg(long = "answer", value_name = "TEXT", requires = "words", allow_hyphen_values = true)]
    pub answers: Vec<String>,
    /// Roll this many times, one result a line
    #[arg(short = 'n', long, default_value_t = 1, hide_default_value = true)]
    pub count: u64,
    /// Show every step, however many there are
    #[arg(long)]
    pub explain: bool,
    /// Show the result alone
    #[arg(short, long, conflicts_with = "explain")]
    pub quiet: bool,
    /// Print one JSON object for each roll
    #[arg(long)]
    pub json: bool,
}

pub fn face(text: &str) -> Result<i64, &'static str> {
    text.trim().parse().map_err(|_| "give the faces as whole numbers, as in 5,2,6")
}

/// Seeded, or from the system's randomness.
pub fn rng(seed: Option<u64>) -> Done<Rng> {
    Ok(seed.map_or_else(houserule::fresh_rng, |seed| Ok(Rng::from_seed(seed)))?)
}

pub fn result_of<'a>(run: &'a Run, scene: &Scene, typed: &str) -> Done<&'a Value> {
    match &run.outcome {
        Outcome::Done(value) => Ok(value),
        Outcome::Failed(fault) => Err(Failure::of(&scene.book, typed, std::slice::from_ref(fault))),
        Outcome::Asks(question) => Err(Failure::new(format!("Nobody answered “{}”.", question.prompt))),
    }
}

#[derive(Serialize)]
pub struct Rolled<'a> {
    value: serde_json::Value,
    dice: &'a [DieRoll],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    said: &'a [Said],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    assumed: &'a [Text],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    explanation: Vec<houserule::rules::Line>,
}

impl<'a> Rolled<'a> {
    pub fn new(value: serde_json::Value, run: &'a Run) -> Rolled<'a> {
        Rolled { value, dice: &run.dice, said: &run.said, assumed: &run.assumed, explanation: Vec::new() }
    }
}

pub struct Roller {
    args: Args,
    rng: Rng,
    /// How many of the faces and of the answers given have been used.
    used: (usize, usize),
    may_ask: bool,
}

pub fn run(args: Args, out: &mut Output) -> Done {
    let typed = expression(&args.words);
    let scene = args.books.scene_for(&typed)?;
    let may_ask = args.count == 1 && questions::is_anyone_there();
    let mut roller = Roller::new(args, may_ask)?;
    if roller.args.words.is_empty() {
        return prompt::run(Rolling { scene, roller }, out);
    }
    if !roller.roll(&scene, &typed, out)?.is_empty() {
        out.flush()?;
        roller.args.books.say_nothing_was_kept();
    }
    Ok(())
}

/// The prompt, whose sheets last until it is left.
struct Rolling {
    scene: Scene,
    roller: Roller,
}

impl prompt::Session for Rolling {
    const GREETING: &str = "Type dice, a table or a rule.";
    const HELP: &str = "\
Type dice, a table's heading or code to roll it. Tab completes names.
  odds EXPR    its odds
  list [WORD]  the tables and rules
  show NAME    one of them
  quit         leave, as Ctrl-D does
Sheets made here last until you leave.";

    fn scene(&self) -> Done<Scene> {
        Ok(self.scene.clone())
    }

    fn obey(&mut self, line: &str, word: &str, rest: &str, out: &mut Output) -> Done {
        let Rolling { scene, roller } = self;
        match (word, rest.is_empty()) {
            ("list", _) => list::definitions(&scene.book, &list::Filter::typed(rest, false), roller.args.json, out),
            ("show", false) => show::print(&scene.book, rest, out),
            ("odds", false) => {
                let request = OddsRequest { seed: roller.rng.below(u32::MAX).into(), ..OddsRequest::default() };
                odds::print(scene, rest, request, odds::Layout::of(roller.args.json, false), out)
            }
            _ => {
                let changes = roller.roll(scene, if word == "roll" { rest } else { line }, out)?;
                changes.iter().for_each(|change| Arc::make_mut(&mut scene.world).apply(change));
                Ok(())
            }
        }
    }
}

impl Roller {
    pub fn new(args: Args, may_ask: bool) -> Done<Roller> {
        Ok(Roller { rng: rng(args.seed)?, args, used: (0, 0), may_ask })
    }

    fn is_explained(&self) -> bool {
        self.args.explain || (self.args.count == 1 && !self.args.quiet && !self.args.json)
    }

    /// Gives what the last roll would change.
    fn roll(&mut self, scene: &Scene, typed: &str, out: &mut Output) -> Done<Vec<Change>> {
        self.roll_program(scene, typed, &scene.compile(typed)?, out)
    }

    pub fn roll_program(
        &mut self,
        scene: &Scene,
        typed: &str,
        program: &Program<'_>,
        out: &mut Output,
    ) -> Done<Vec<Change>> {
        let (mut changes, mut assumed) = (Vec::new(), Vec::<Text>::new());
        for left in (0..self.args.count).rev() {
            let run = self.run_to_the_end(scene, program, out)?;
            if left == 0 && matches!(run.outcome, Outcome::Done(_)) {
                self.require_all_used()?;
            }
            self.print(scene, typed, program, &run, out)?;
            for prompt in run.assumed {
                if assumed.len() < 100 && !assumed.contains(&prompt) {
                    assumed.push(prompt);
                }
            }
            changes = run.changes;
        }
        if let Some(notice) = defaults_taken(&assumed).filter(|_| !self.args.json && !self.is_explained()) {
            out.flush()?;
            output::aside(harmless(&notice));
        }
        Ok(changes)
    }

    /// Each answer starts the run again on the dice already rolled, so they stand.
    fn run_to_the_end(&mut self, scene: &Scene, program: &Program<'_>, out: &mut Output) -> Done<Run> {
        let untraced = !self.is_explained() && !self.may_ask;
        let mut rolled: Vec<i64> = Vec::new();
        let mut answers: Vec<Value> = Vec::new();
        let (mut lines_seen, mut said_seen) = (0, 0);
        loop {
            let thrown = self.args.dice.as_ref().map(|faces| &faces[self.used.0..]);
            let given = self.args.answers.get(self.used.1);
            let run = program.run(Script {
                faces: thrown.unwrap_or(&rolled),
                rng: thrown.is_none().then_some(&mut self.rng),
                answers: &answers,
                unattended: given.is_none() && !self.may_ask,
                untraced,
                ..Script::default()
            });
            let Outcome::Asks(question) = &run.outcome else {
                self.used.0 += thrown.map_or(0, |faces| faces.len().min(run.dice.len()));
                return Ok(run);
            };
            if let Some(refusal) = &question.refusal {
                answers.pop();
                if !self.may_ask {
                    return Err(Failure::new(refusal));
                }
            }
            rolled = run.dice.iter().map(|die| die.face).collect();
            answers.push(match given {
                Some(typed) => {
                    self.used.1 += 1;
                    let answer = scene.book.read_answer(typed, question, &scene.world);
                    answer.map_err(|refusal| Failure::new(format!("{} {refusal}", question.prompt)))?
                }
                None => {
                    // Whoever answers needs to know what has happened so far.
                    let lines = program.explain(&run);
                    if self.is_explained() {
                        account::working(out, lines.get(lines_seen..).unwrap_or_default(), false)?;
                        lines_seen = lines.len();
                    } else if !self.args.json {
                        lines_seen = account::rolls(out, &lines, lines_seen)?;
                        account::said(out, run.said.get(said_seen..).unwrap_or_default())?;
                        said_seen = run.said.len();
                    }
                    out.flush()?;
                    questions::ask(&scene.book, &scene.world, question)?
                }
            });
        }
    }

    fn require_all_used(&self) -> Done {
        let given = [
            (self.args.dice.as_ref().map_or(0, Vec::len), self.used.0, "--dice", "face"),
            (self.args.answers.len(), self.used.1, "--answer", "answer"),
        ];
        match given.into_iter().find(|(given, used, ..)| used < given) {
            Some((given, used, option, noun)) => {
                Err(Failure::new(format!("`{option}` gives {}, but this takes {used}.", output::counted(given, noun))))
            }
            None => Ok(()),
        }
    }

    fn print(&self, scene: &Scene, typed: &str, program: &Program<'_>, run: &Run, out: &mut Output) -> Done {
        let explanation = if self.is_explained() { program.explain(run) } else { Vec::new() };
        if !self.args.json {
            account::working(out, &explanation, self.args.explain)?;
        }
        let value = result_of(run, scene, typed)?;
        let world = if run.changes.is_empty() {
            Cow::Borrowed(&*scene.world)
        } else {
            Cow::Owned(scene.world.after(&run.changes))
        };
        if self.args.json {
            let value = scene.book.to_json(value, &world);
            return out.json(&Rolled { explanation, ..Rolled::new(value, run) });
        }
        if run.is_approximate && self.is_explained() {
            out.styled(output::DIM, format!("  {}", houserule_pages::words::APPROXIMATE))?;
        }
        let speaks_for_itself = *value == Value::None && !run.said.is_empty();
        if speaks_for_itself || (self.args.count == 1 && !self.args.quiet) {
            account::said(out, &run.said)?;
        }
        match self.args.count {
            _ if speaks_for_itself => Ok(()),
            1 => account::result(out, &scene.book, &world, value),
            _ => out.line(world.show(value)),
        }
    }
}

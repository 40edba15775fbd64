//! `houserule new`

use std::path::PathBuf;

use clap::ValueHint;
use houserule::rules::book::{DefBody, Meaning};
use houserule::rules::names::{listed, snake_case, with_commas};
use houserule::rules::syntax::TypeName;
use houserule::rules::{Goal, Program, Script, Text, Value, World};
use houserule_campaign::{Request, Task};
use houserule_pages::sheet;
use rayon::prelude::*;

use super::books::{Books, Scene, setting};
use super::campaign::play::{self, Manner};
use super::failure::{Done, Failure};
use super::output::{Output, counted};
use super::roll::{self, Rolled, Roller};
use super::target::Target;

const MOST_PRINTED: u32 = 1_000;
const ACTION: &str = "new_character";
const BATCH: u32 = 512;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    books: Books,
    /// Make them in this campaign, by its books, and keep them there
    #[arg(short = 'c', long, value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with_all = ["names", "settings", "seed"])]
    campaign: Option<PathBuf>,
    /// Roll the same characters every time
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Make this many, taking every default
    #[arg(short = 'n', long, default_value_t = 1, hide_default_value = true, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// Their level
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    level: Option<String>,
    /// Their class
    #[arg(long, value_name = "NAME")]
    class: Option<String>,
    /// Their name
    #[arg(long, value_name = "NAME")]
    name: Option<String>,
    /// Anything else that the book's new_character takes, as in ancestry=dwarf
    #[arg(long = "with", value_name = "NAME=VALUE", value_parser = setting)]
    others: Vec<(String, String)>,
    /// Use the faces of dice thrown at the table, in order
    #[arg(long, value_name = "5,2,6", value_delimiter = ',', value_parser = roll::face, conflicts_with = "count")]
    dice: Option<Vec<i64>>,
    /// Answer the next question or blank; repeat it for each
    #[arg(long = "answer", value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "count")]
    answers: Vec<String>,
    /// Take every default instead of asking
    #[arg(long)]
    defaults: bool,
    /// Show every step
    #[arg(long, conflicts_with = "count")]
    explain: bool,
    /// Print one JSON object for each character
    #[arg(long)]
    json: bool,
    /// Write their sheets to this HTML file, for printing
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath, conflicts_with = "campaign")]
    output: Option<PathBuf>,
    /// Write over that file if it is there
    #[arg(long, requires = "output")]
    force: bool,
}

pub fn run(args: Args, out: &mut Output) -> Done {
    let may_ask = args.count == 1 && !args.defaults && super::questions::is_anyone_there();
    if let Some(file) = &args.campaign {
        let campaign = super::campaign::open(file)?;
        let arguments = args.arguments(&Scene::of(&*campaign.state()?))?;
        let request = Request {
            dice: args.dice.unwrap_or_default(),
            take_defaults: !may_ask,
            ..Task::Call { name: ACTION.to_owned(), arguments }.into()
        };
        let manner = Manner { answers: args.answers, explain: args.explain, quiet: !args.explain, json: args.json };
        return play::request(campaign, request, args.count, manner, out);
    }
    let scene = Scene { book: args.books.load()?, world: Default::default() };
    let arguments = args.arguments(&scene)?;
    let program = scene.book.compile(Goal::Call { name: ACTION, arguments: &arguments }, &scene.world);
    let program = program.map_err(|faults| Failure::of(&scene.book, "", &faults))?;
    let (target, is_json) = (Target { output: args.output.clone(), force: args.force }, args.json);
    target.require_room()?;
    if args.output.is_some() && args.count > MOST_PRINTED {
        return Err(Failure::new(format!(
            "More than {} sheets in one file is past the limit.",
            with_commas(MOST_PRINTED)
        )));
    }
    let worlds = if args.count > 1 {
        in_bulk(&scene, &program, &args, out)?
    } else {
        vec![one(&scene, &program, args, may_ask, out)?]
    };
    let Some(path) = &target.output else { return Ok(()) };
    let made =
        worlds.iter().flat_map(|world| sheet::characters(&scene.book, world).into_iter().map(move |id| (world, id)));
    let made: Vec<_> = made.collect();
    let page = sheet::filled(&scene.book, &made).standalone();
    if is_json { target.save(path, &page) } else { target.write(&page, &counted(made.len(), "sheet"), out) }
}

/// Gives the world that holds the character.
fn one(scene: &Scene, program: &Program<'_>, args: Args, may_ask: bool, out: &mut Output) -> Done<World> {
    let rolling = roll::Args {
        seed: args.seed,
        dice: args.dice,
        answers: args.answers,
        count: 1,
        explain: args.explain,
        quiet: !args.explain,
        json: args.json,
        ..roll::Args::default()
    };
    Ok(scene.world.after(&Roller::new(rolling, may_ask)?.roll_program(scene, "", program, out)?))
}

/// One character of many.
enum Made {
    Json(Vec<u8>),
    Sheet(Value),
}

/// Each character has a stream of dice to itself, so a seed gives the same ones on any number of cores.
/// Gives the worlds of those that are to be printed.
fn in_bulk(scene: &Scene, program: &Program<'_>, args: &Args, out: &mut Output) -> Done<Vec<World>> {
    let (book, rng) = (&scene.book, roll::rng(args.seed)?);
    let make = |index: u32| {
        let mut rng = rng.stream(index.into());
        let run = program.run(Script { rng: Some(&mut rng), unattended: true, untraced: true, ..Script::default() });
        let world = scene.world.after(&run.changes);
        let value = roll::result_of(&run, scene, "")?;
        let made = if args.json {
            Made::Json(serde_json::to_vec(&Rolled::new(book.to_json(value, &world), &run)).map_err(Failure::new)?)
        } else {
            Made::Sheet(value.clone())
        };
        Ok((made, world))
    };
    let mut printed = Vec::new();
    for first in (0..args.count).step_by(BATCH as usize) {
        let batch: Vec<Done<(Made, World)>> =
            (first..first.saturating_add(BATCH).min(args.count)).into_par_iter().map(make).collect();
        for made in batch {
            let (made, world) = made?;
            match made {
                Made::Json(json) => out.bytes(&json).and_then(|()| out.line(""))?,
                Made::Sheet(_) if args.output.is_some() => {}
                Made::Sheet(value) => super::account::result(out, book, &world, &value).and_then(|()| out.line(""))?,
            }
            printed.extend(args.output.is_some().then_some(world));
        }
    }
    if !args.json {
        out.flush()?;
        super::output::aside("Each question took its default answer.");
    }
    Ok(printed)
}

impl Args {
    /// Each is read by its parameter's type, so that a name is only ever text.
    fn arguments(&self, scene: &Scene) -> Done<Vec<(Text, Value)>> {
        let book = &scene.book;
        let parameters = match book.resolve(ACTION, book.top()) {
            Meaning::Def(id) if let DefBody::Routine { routine, .. } = &book.def(id).body => &routine.parameters,
            Meaning::Off(why) => return Err(Failure::new(format!("These books cannot make a character. {why}"))),
            _ => return Err(Failure::new(format!("These books have no action `{ACTION}`."))),
        };
        let common = [("level", &self.level), ("class", &self.class), ("name", &self.name)];
        let common = common.into_iter().filter_map(|(name, typed)| Some((name.to_owned(), typed.as_ref()?)));
        let read = |(name, typed): (String, &String)| {
            let parameter = parameters.iter().find(|parameter| parameter.name.text == name).ok_or_else(|| {
                let known = listed(parameters.iter().map(|parameter| &parameter.name.text), "and");
                Failure::new(format!("A new character takes no `{name}` in these books, only {known}."))
            })?;
            let value = book.read_input(typed, parameter.kind.as_ref().unwrap_or(&TypeName::Any), &scene.world);
            Ok((parameter.name.text.clone(), value.map_err(|why| Failure::new(format!("The {name}: {why}")))?))
        };
        common.chain(self.others.iter().map(|(name, typed)| (snake_case(name), typed))).map(read).collect()
    }
}

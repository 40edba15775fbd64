//! `houserule odds`

use std::io::IsTerminal;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use houserule::rules::names::with_commas;
use houserule::rules::{Effort, Mean, Method, Odds, OddsRequest, Progress, Text};
use indicatif::ProgressBar;
use serde::{Serialize, Serializer};

use super::books::{BooksOrCampaign, Scene, expression};
use super::failure::{Done, Failure};
use super::output::Output;
use super::{chart, roll};

/// Work that ends sooner shows no progress.
const PATIENCE: Duration = Duration::from_millis(300);
const MOST_BARS: usize = 40;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    asked: Asked,
    /// Show every outcome, however many there are
    #[arg(long)]
    all: bool,
    /// Print one JSON object, with exact weights
    #[arg(long)]
    json: bool,
}

/// What to find the odds of.
#[derive(clap::Args)]
pub struct Asked {
    /// Dice, a table's heading, or code
    #[arg(value_name = "EXPR", required = true)]
    words: Vec<String>,
    #[command(flatten)]
    books: BooksOrCampaign,
    #[command(flatten)]
    solving: Solving,
}

impl Asked {
    pub fn read(&self) -> Done<(Scene, String, OddsRequest<'static>)> {
        let typed = expression(&self.words);
        Ok((self.books.scene_for(&typed)?, typed, self.solving.request()?))
    }
}

#[derive(clap::Args)]
pub struct Solving {
    /// Refuse to simulate what is too large to solve
    #[arg(long, conflicts_with = "trials")]
    exact: bool,
    /// Simulate this many rolls instead of solving
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    trials: Option<u64>,
    /// Give the same simulation every time
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Solving {
    pub fn request(&self) -> Done<OddsRequest<'static>> {
        let effort = self.trials.map_or(if self.exact { Effort::Exact } else { Effort::Best }, Effort::Trials);
        let seed = self.seed.map_or_else(|| roll::rng(None).map(|mut rng| rng.below(u32::MAX).into()), Ok)?;
        Ok(OddsRequest { effort, seed, ..OddsRequest::default() })
    }
}

#[derive(Clone, Copy)]
pub enum Layout {
    Chart { most_bars: usize },
    Json,
}

impl Layout {
    pub fn of(json: bool, all: bool) -> Layout {
        if json { Layout::Json } else { Layout::Chart { most_bars: if all { u32::MAX as usize } else { MOST_BARS } } }
    }
}

pub fn run(args: Args, out: &mut Output) -> Done {
    let (scene, typed, request) = args.asked.read()?;
    print(&scene, &typed, request, Layout::of(args.json, args.all), out)
}

pub fn solve(scene: &Scene, typed: &str, request: OddsRequest<'_>) -> Done<Odds> {
    let program = scene.compile(typed)?;
    watched(request, |request| program.odds(request)).map_err(|fault| Failure::of(&scene.book, typed, &[fault]))
}

/// Shows progress on long work.
pub fn watched<T>(request: OddsRequest<'_>, work: impl FnOnce(&OddsRequest<'_>) -> T) -> T {
    let is_watched = std::io::stderr().is_terminal();
    let spinner = OnceLock::new();
    let started = Instant::now();
    let progress = |progress| {
        if started.elapsed() > PATIENCE {
            spinner.get_or_init(ProgressBar::new_spinner).set_message(match progress {
                Progress::Solving { states } => format!("Solving: {} states so far", with_commas(states)),
                Progress::Simulating { done, of } => {
                    format!("Simulating: {} of {} rolls", with_commas(done), with_commas(of))
                }
            });
        }
        true
    };
    let solved = work(&OddsRequest { progress: if is_watched { Some(&progress) } else { None }, ..request });
    spinner.get().into_iter().for_each(ProgressBar::finish_and_clear);
    solved
}

pub fn print(scene: &Scene, typed: &str, request: OddsRequest<'_>, layout: Layout, out: &mut Output) -> Done {
    let started = Instant::now();
    let odds = solve(scene, typed, request)?;
    match layout {
        Layout::Chart { most_bars } => chart::print(&odds, most_bars, out),
        Layout::Json => {
            let mean = odds.mean();
            let seconds = started.elapsed().as_secs_f64();
            out.json(&Solved::of(scene, &odds, mean, seconds))
        }
    }
}

#[derive(Serialize)]
struct Solved<'a> {
    method: &'static str,
    denominator: String,
    outcomes: Outcomes<'a>,
    mean: Option<String>,
    mean_is_exact: bool,
    cut: String,
    seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    because: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    assumed: &'a [Text],
}

impl<'a> Solved<'a> {
    fn of(scene: &'a Scene, odds: &'a Odds, mean: Option<Mean>, seconds: f64) -> Solved<'a> {
        let (method, because) = match &odds.method {
            Method::Exact => ("exact", None),
            Method::Simulated { because } => ("simulated", because.as_deref()),
        };
        Solved {
            method,
            denominator: odds.denominator().to_string(),
            outcomes: Outcomes { scene, odds },
            mean_is_exact: mean.as_ref().is_some_and(|mean| mean.is_exact),
            mean: mean.map(|mean| mean.value.to_string()),
            cut: odds.cut().to_string(),
            seconds,
            because,
            assumed: &odds.assumed,
        }
    }
}

/// Written one at a time, as the weights of a large sum run to megabytes.
struct Outcomes<'a> {
    scene: &'a Scene,
    odds: &'a Odds,
}

#[derive(Serialize)]
struct Weighted {
    value: serde_json::Value,
    weight: String,
}

impl Serialize for Outcomes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Scene { book, world } = self.scene;
        let outcomes = self.odds.outcomes();
        serializer.collect_seq(
            outcomes.map(|(value, weight)| Weighted { value: book.to_json(&value, world), weight: weight.to_string() }),
        )
    }
}

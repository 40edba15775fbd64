//! houserule, through its public interface. Loading the book is not timed; parsing and compiling the expression are.

use std::hint::black_box;

use houserule::library::Files;
use houserule_rules::{Effort, Goal, Method, Odds, OddsRequest, Outcome as Ending, Program, Rng, Rulebook, World};
use serde_json::{Value, json};

use crate::fingerprint::{self, PRIME};
use crate::{Outcome, time_rolls, timed};

fn load() -> (Rulebook, World) {
    let books = ["../tests/workloads.md", "workloads"].map(|book| format!("{}/{book}", env!("CARGO_MANIFEST_DIR")));
    (Rulebook::load(&Files, &books, &[]), World::default())
}

fn compile<'a>((book, world): &'a (Rulebook, World), text: &'a str) -> Outcome<Program<'a>> {
    book.compile(Goal::Typed { text, bindings: &[] }, world).map_err(|faults| faults[0].to_string().into())
}

fn timed_odds(text: &str, effort: Effort) -> Outcome<(Odds, f64)> {
    let loaded = load();
    let request = OddsRequest { effort, seed: 1, ..OddsRequest::default() };
    let (odds, seconds) =
        timed(|| -> Outcome<Odds> { Ok(compile(&loaded, text)?.odds(&request).map_err(|fault| fault.to_string())?) });
    Ok((odds?, seconds))
}

fn fingerprint(odds: &Odds) -> u64 {
    let weights = odds.outcomes().enumerate();
    let weights = weights.map(|(place, (outcome, weight))| (outcome.as_int().unwrap_or(place as i64), weight % PRIME));
    fingerprint::of(weights, odds.denominator() % PRIME)
}

pub fn odds(text: &str) -> Outcome<Value> {
    let (odds, seconds) = timed_odds(text, Effort::Best)?;
    Ok(json!({"seconds": seconds, "fingerprint": fingerprint(&odds), "exact": odds.method == Method::Exact}))
}

pub fn simulate(text: &str, trials: u64) -> Outcome<Value> {
    let (odds, seconds) = timed_odds(text, Effort::Trials(trials))?;
    let mean = odds.mean().map(|mean| mean.value.to_f64().value());
    Ok(
        json!({"seconds": seconds, "fingerprint": fingerprint(&odds), "mean": mean, "deviation": odds.standard_deviation()}),
    )
}

pub fn roll(text: &str, rolls: u64) -> Outcome<Value> {
    let (loaded, mut rng) = (load(), Rng::from_seed(1));
    time_rolls(rolls, || match &black_box(compile(&loaded, black_box(text))?.roll(&mut rng)).outcome {
        Ending::Done(total) => Ok(total.as_int().ok_or("the total is not a whole number")?),
        other => Err(format!("{other:?}").into()),
    })
}

//! Measures one side on one case, in a process of its own, and prints the result as JSON. `bench/run` drives it.

mod fingerprint;
mod ours;
mod peers;

use std::error::Error;
use std::time::Instant;

use serde_json::{Value, json};

/// The product's own, which the peers here get too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Outcome<T> = Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: houserule-bench (odds | xdy | simulate TRIALS | tyche-simulate TRIALS | roll ROLLS | tyche-roll ROLLS) EXPR";

fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let mut result = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["odds", text] => ours::odds(text)?,
        ["xdy", text] => peers::xdy_odds(text)?,
        ["simulate", trials, text] => ours::simulate(text, trials.parse()?)?,
        ["tyche-simulate", trials, text] => peers::tyche_simulate(text, trials.parse()?)?,
        ["roll", rolls, text] => ours::roll(text, rolls.parse()?)?,
        ["tyche-roll", rolls, text] => peers::tyche_roll(text, rolls.parse()?)?,
        _ => return Err(USAGE.into()),
    };
    result["mebibytes"] = json!(peak_mebibytes());
    println!("{result}");
    Ok(())
}

/// The result, and the seconds that it took.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}

/// Times so many rolls at the pace of their quickest batch, with enough about their totals to compare two sides.
fn time_rolls(count: u64, mut roll: impl FnMut() -> Outcome<i64>) -> Outcome<Value> {
    const BATCHES: u64 = 20;
    let add = |(sum, squares): (i64, i64), total: i64| (sum + total, squares + total * total);
    let (mut sums, mut quickest) = ((0, 0), f64::INFINITY);
    for _ in 0..BATCHES {
        let (batch, seconds) =
            timed(|| (0..count / BATCHES).try_fold(sums, |sums, _| roll().map(|total| add(sums, total))));
        (sums, quickest) = (batch?, quickest.min(seconds));
    }
    let (mean, mean_square) = (sums.0 as f64 / count as f64, sums.1 as f64 / count as f64);
    Ok(json!({"seconds": quickest * BATCHES as f64, "mean": mean, "deviation": (mean_square - mean * mean).sqrt()}))
}

/// `None` where the system is not Linux.
fn peak_mebibytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kibibytes.parse::<f64>().ok()? / 1024.0)
}

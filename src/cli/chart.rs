//! Odds as a chart for the terminal. Only what is shown is reduced or written out.

use houserule::rules::names::{as_words, with_commas};
use houserule::rules::{Bar, Mean, Method, Odds, RBig, UBig};
use houserule_pages::words::{APPROXIMATE, decimal, defaults_taken, percent};

use super::failure::Done;
use super::output::{ACCENT, BOLD, DIM, Output, PLAIN, shortened};

const BAR_CELLS: f64 = 24.0;
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
const PERCENTILES: [u32; 5] = [5, 25, 50, 75, 95];

pub fn print(odds: &Odds, most_bars: usize, out: &mut Output) -> Done {
    match odds.by_field().filter(|fields| !fields.is_empty()) {
        Some(fields) => {
            for (index, (name, odds)) in fields.iter().enumerate() {
                out.styled(BOLD, format!("{}{}", if index == 0 { "" } else { "\n" }, as_words(name)))?;
                chart(odds, most_bars, out)?;
            }
        }
        None => chart(odds, most_bars, out)?,
    }
    if let Method::Simulated { because } = &odds.method {
        let reason = because.as_ref().map(|because| format!(" {because}")).unwrap_or_default();
        out.line(format!("Simulated with {} rolls; ± is the 95% margin.{reason}", with_commas(odds.denominator())))?;
    } else if !odds.cut().is_zero() {
        let chance = RBig::from_parts(odds.cut().into(), odds.denominator()).to_f64().value();
        out.line(format!("The rolls have no end. Those not listed have a chance of {chance:.1e} in all."))?;
    }
    if odds.is_approximate {
        out.line(APPROXIMATE)?;
    }
    defaults_taken(&odds.assumed).map_or(Ok(()), |notice| out.line(notice))
}

fn chart(odds: &Odds, most_bars: usize, out: &mut Output) -> Done {
    let bars = odds.bars(most_bars);
    let is_numeric = bars.iter().all(|bar| bar.at_least_and_most.is_some());
    let tallest = bars.iter().map(|bar| bar.share).fold(f64::MIN_POSITIVE, f64::max);
    let details = details(odds, &bars);
    let has_tail = !odds.cut().is_zero();
    let headings: &[&str] = if is_numeric { &["", "exactly", "", "at least", "at most"] } else { &[] };
    let mut rows = Vec::from_iter(is_numeric.then(|| headings.iter().map(|heading| heading.to_string()).collect()));
    for (index, (bar, detail)) in bars.iter().zip(details).enumerate() {
        let is_last = index + 1 == bars.len() && !has_tail;
        let (at_least, at_most) = bar.at_least_and_most.map_or_else(Default::default, |(at_least, at_most)| {
            (percent(at_least, index == 0), percent(at_most, is_last))
        });
        rows.push(vec![
            shortened(&bar.label, 48),
            percent(bar.share, is_last && index == 0),
            detail,
            at_least,
            at_most,
            drawn(bar.share / tallest),
        ]);
    }
    out.columns(
        &[(BOLD, is_numeric), (PLAIN, true), (DIM, true), (PLAIN, true), (PLAIN, true), (ACCENT, false)],
        &rows,
    )?;
    let Some(mean) = odds.mean() else { return Ok(()) };
    let spread = odds.standard_deviation().map(|spread| format!(", standard deviation {}", decimal(spread, 2)));
    out.line(format!("Mean {}{}", mean_in_words(&mean, odds.mean_margin()), spread.unwrap_or_default()))?;
    let percentile =
        |percent: u32| Some(format!("{percent}% {}", shortened(&odds.percentile(percent)?.to_string(), 24)));
    let percentiles: Vec<_> = PERCENTILES.into_iter().filter_map(percentile).collect();
    if odds.outcome_count() > 2 && !percentiles.is_empty() {
        out.line(format!("Percentiles: {}", percentiles.join(", ")))?;
    }
    Ok(())
}

/// A bar of this part of the full length.
pub fn drawn(part: f64) -> String {
    let eighths = (part.clamp(0.0, 1.0) * BAR_CELLS * 8.0).round() as usize;
    "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
}

/// For each bar, its margin if it was simulated, or its exact chance if all of those are short enough to read.
fn details(odds: &Odds, bars: &[Bar]) -> Vec<String> {
    let margin = |bar: &Bar| odds.interval(bar.share).map(|(low, high)| format!("±{:.2}", (high - low) * 50.0));
    let denominator = odds.denominator();
    let fraction = |((value, weight), bar): ((houserule::rules::Value, UBig), &Bar)| {
        let chance = (value.to_string() == bar.label).then(|| RBig::from_parts(weight.into(), denominator.clone()))?;
        is_short(&chance).then(|| chance.to_string())
    };
    let details: Option<Vec<String>> = match odds.method {
        Method::Simulated { .. } => bars.iter().map(margin).collect(),
        Method::Exact if bars.len() == odds.outcome_count() => odds.outcomes().zip(bars).map(fraction).collect(),
        Method::Exact => None,
    };
    details.unwrap_or_else(|| vec![String::new(); bars.len()])
}

fn is_short(fraction: &RBig) -> bool {
    *fraction.denominator() <= UBig::from(1_000_000_000_000u64) && i64::try_from(fraction.numerator()).is_ok()
}

fn mean_in_words(mean: &Mean, margin: Option<f64>) -> String {
    let rounded = decimal(mean.value.to_f64().value(), 4);
    match margin {
        Some(margin) => format!("{rounded} ± {}", decimal(margin, 3)),
        None if !mean.is_exact => format!("about {rounded}"),
        None if mean.value.is_int() => shortened(&mean.value.to_string(), 60),
        None if is_short(&mean.value) => format!("{rounded} ({})", mean.value),
        None => rounded,
    }
}

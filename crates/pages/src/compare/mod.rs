//! Odds side by side: several expressions, several rule sets, or each step of a sweep.

mod chart;
mod figure;
mod grid;
mod query;
mod rule_sets;
mod view;

use std::sync::Arc;

use houserule_rules::names::with_commas;
use houserule_rules::{Diagnostic, Method, Odds, Rulebook, Text};

pub use figure::Figure;
pub use grid::{Column, Grid};
pub use query::Query;
pub use rule_sets::RuleSet;

/// The odds of each series at each point of a sweep.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub title: String,
    /// The names that are swept. Empty if there is no sweep, and then there is one point.
    pub swept: String,
    pub points: Vec<String>,
    pub series: Vec<String>,
    /// By point, then by series.
    pub odds: Vec<Vec<Odds>>,
}

/// Why a comparison could not be made. The faults point into `book` or `typed`.
#[derive(Debug)]
pub struct Mistake {
    pub book: Option<Arc<Rulebook>>,
    pub typed: String,
    pub faults: Vec<Diagnostic>,
}

impl Mistake {
    fn new(message: impl Into<String>) -> Mistake {
        Mistake::of(vec![Diagnostic::error(houserule_rules::Span::NOWHERE, message)])
    }

    fn of(faults: Vec<Diagnostic>) -> Mistake {
        Mistake { book: None, typed: String::new(), faults }
    }
}

impl std::fmt::Display for Mistake {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.faults.iter().find(|fault| fault.is_error()).map_or(Ok(()), |fault| fault.fmt(f))
    }
}

impl Comparison {
    /// Odds that are already worked out, each under its name.
    pub fn of(title: &str, named: Vec<(String, Odds)>) -> Comparison {
        let (series, odds) = named.into_iter().unzip();
        Comparison { title: title.into(), swept: String::new(), points: vec![String::new()], series, odds: vec![odds] }
    }

    /// One grid, or one for each field of a record. With `usize::MAX` no outcomes are gathered, even to fit across a page.
    pub fn grids(&self, most_outcomes: usize) -> Vec<Grid> {
        let by_field: Option<Vec<Vec<(Text, Odds)>>> = self.odds.iter().flatten().map(Odds::by_field).collect();
        let by_field = by_field.unwrap_or_default();
        let of_field = |(name, _): &(Text, Odds)| {
            let found = by_field.iter().map(|fields| Some(&fields.iter().find(|(own, _)| own == name)?.1));
            Some(Grid::of(self, &found.collect::<Option<Vec<_>>>()?, crate::words::label(name), most_outcomes))
        };
        let grids: Vec<Grid> = by_field.first().into_iter().flatten().filter_map(of_field).collect();
        if !grids.is_empty() {
            return grids;
        }
        vec![Grid::of(self, &self.odds.iter().flatten().collect::<Vec<_>>(), String::new(), most_outcomes)]
    }

    /// Sentences on what was simulated, left out or assumed.
    pub fn notes(&self) -> Vec<String> {
        let all = || self.odds.iter().flatten();
        let mut notes = Vec::new();
        let trials = all().filter(|odds| odds.method != Method::Exact).map(Odds::denominator);
        if let Some((fewest, most)) = trials.clone().min().zip(trials.max()) {
            let at_least = if fewest == most { "" } else { "at least " };
            notes.push(format!("Simulated with {at_least}{} rolls each; ± is the 95% margin.", with_commas(fewest)));
            if all().count() > 1 {
                notes.push("Where two margins overlap, the difference is unclear.".into());
            }
        }
        let cut = all().map(|odds| figure::ratio(odds.cut(), odds).to_f64().value()).fold(0.0, f64::max);
        if cut > 0.0 {
            notes.push(format!("The rolls have no end. Those not listed have a chance of at most {cut:.1e}."));
        }
        notes.extend(all().any(|odds| odds.is_approximate).then(|| crate::words::APPROXIMATE.into()));
        let mut assumed: Vec<&Text> = all().flat_map(|odds| &odds.assumed).collect();
        assumed.sort();
        assumed.dedup();
        notes.extend(crate::words::defaults_taken(&assumed));
        notes
    }
}

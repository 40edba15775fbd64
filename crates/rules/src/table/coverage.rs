//! Gaps, overlaps and rows that a table's die cannot reach.

use super::die::{self, Run};
use super::slips::spelt;
use super::{Draw, Row, Table};
use crate::diagnostic::{Diagnostic, Severity};
use crate::formula::Formula;
use crate::names::listed;

impl Table {
    /// Gaps, overlaps, rows that the die cannot reach, and a die left unclear.
    pub fn coverage_faults(&self) -> Vec<Diagnostic> {
        let unclear = match &self.draw {
            Draw::Unclear(fault) if !self.faults.contains(fault) => {
                vec![Diagnostic { severity: Severity::Warning, ..fault.clone() }]
            }
            _ => Vec::new(),
        };
        [unclear, self.key_faults(), super::dates::among_numbers(self)].concat()
    }

    fn key_faults(&self) -> Vec<Diagnostic> {
        let mut runs: Vec<(Run, &Row)> =
            self.rows.iter().flat_map(|row| row.key.runs().map(move |run| (run, row))).collect();
        runs.sort_by_key(|(run, _)| run.0);
        match &self.draw {
            // Its keys could not all be read, which has been said.
            _ if self.faults.iter().any(Diagnostic::is_error) => Vec::new(),
            Draw::Die(formula) => {
                let overlaps = self.shared_rolls().is_empty().then(|| self.overlaps(&runs, Severity::Error));
                [self.slips(), self.reach(formula, &runs), overlaps.unwrap_or_default()].concat()
            }
            Draw::EachLine => Vec::new(),
            Draw::Lookup | Draw::Unclear(_) => {
                // A repeated key belongs to a table that is looked up by two columns.
                let count = runs.len();
                runs.dedup_by(|a, b| a.0 == b.0 && self.columns.len() > 2);
                let holes = if runs.len() == count { self.holes(&runs) } else { return Vec::new() };
                [holes, self.overlaps(&runs, Severity::Warning)].concat()
            }
        }
    }

    /// Every total that its die can give, as inclusive runs in order. An open end is `i64::MIN` or `i64::MAX`.
    pub fn totals(&self) -> Option<Vec<(i64, i64)>> {
        match &self.draw {
            Draw::Die(formula) => die::totals(formula),
            _ => None,
        }
    }

    /// Whether its die's heading adds something, as `d6 + Terrain` does.
    pub fn takes_modifier(&self) -> bool {
        let heading = self.columns[0].heading.as_str();
        let rest = die::mentions(heading).next().map_or(heading, |mention| &heading[mention.bytes.end..]);
        rest.contains(['+', '±', '-', '−']) || heading.to_lowercase().contains("mod")
    }

    fn reach(&self, formula: &Formula, runs: &[(Run, &Row)]) -> Vec<Diagnostic> {
        let Some(totals) = die::totals(formula) else { return Vec::new() };
        let covered = die::merged(runs.iter().map(|(run, _)| *run).collect());
        let gaps = self.gaps();
        let mut faults = Vec::new();
        if !gaps.is_empty() && self.forgiven_gaps().is_none() {
            let message = format!("{} has no row for a roll of {} on {formula}.", self.title, spelt(&gaps));
            faults.push(Diagnostic::error(self.span, message).hint("Add a row, or widen the range of one."));
        }
        let is_open = die::extent(&covered).is_some_and(|(low, high)| low == i64::MIN || high == i64::MAX);
        if is_open || self.takes_modifier() {
            return faults;
        }
        let is_unreached = |row: &&Row| row.key.runs().all(|run| die::missing(&[run], &totals) == [run]);
        let unreached: Vec<&Row> = self.rows.iter().filter(is_unreached).collect();
        if let Some(first) = unreached.first() {
            let keys = listed(unreached.iter().map(|row| &row.cells[0].text), "or");
            faults.push(
                Diagnostic::warning(first.span, format!("{formula} cannot roll {keys} in {}.", self.title))
                    .hint(format!("If a modifier is added to the roll, head the column `{formula} + modifier`.")),
            );
        }
        faults
    }

    fn overlaps(&self, runs: &[(Run, &Row)], severity: Severity) -> Vec<Diagnostic> {
        let mut faults = Vec::new();
        let mut furthest: Option<(i64, &Row)> = None;
        for &((low, high), row) in runs {
            if let Some((end, other)) = furthest.filter(|(end, _)| low <= *end) {
                let (first, second, shared) =
                    (&other.cells[0].text, &row.cells[0].text, spelt(&[(low, high.min(end))]));
                let message = format!("The rows `{first}` and `{second}` of {} both cover {shared}.", self.title);
                let fault = Diagnostic::error(row.span, message).hint("Give each number to one row.");
                faults.push(Diagnostic { severity, ..fault });
            }
            if furthest.is_none_or(|(end, _)| high > end) {
                furthest = Some((high, row));
            }
        }
        faults
    }

    /// Single keys may skip numbers, but a hole between two ranges is a slip.
    fn holes(&self, runs: &[(Run, &Row)]) -> Vec<Diagnostic> {
        let covered = die::merged(runs.iter().map(|(run, _)| *run).collect());
        let hole = |pair: &[(Run, &Row)]| {
            let ((before, _), (after, row)) = (pair[0], pair[1]);
            let are_ranges = before.0 < before.1 && after.0 < after.1 && before.1 < after.0;
            let gaps = if are_ranges { die::missing(&[(before.1, after.0)], &covered) } else { Vec::new() };
            (!gaps.is_empty()).then(|| {
                Diagnostic::warning(row.span, format!("{} has no row for {}.", self.title, spelt(&gaps)))
                    .hint("Add a row, or widen the range of one.")
            })
        };
        runs.windows(2).filter_map(hole).collect()
    }
}

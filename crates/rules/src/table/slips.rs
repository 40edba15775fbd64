//! Slips in the keys of a table in notes, read as a referee would read them in play.

use super::die::{self, Run, size};
use super::draw::unkeyed;
use super::{Band, Key, Row, Table};
use crate::diagnostic::Diagnostic;
use crate::formula::Formula;
use crate::names::listed;

/// Settling overlaps takes time for each pair of rows.
const MOST_ROWS: usize = 1_000;

impl Table {
    /// What was mended or will be rolled around, as warnings.
    pub fn slips(&self) -> Vec<Diagnostic> {
        let gap = self.forgiven_gaps().map(|gaps| {
            let message = format!("{} has no row for {}, so such a roll is made again.", self.title, spelt(&gaps));
            Diagnostic::warning(self.span, message).hint("Add a row, or widen the range of one.")
        });
        let shared = self.shared_rolls().into_iter().map(|(run, rows)| {
            let message =
                format!("{} rows of {} cover {}, so one is picked at random.", rows.len(), self.title, spelt(&[run]));
            Diagnostic::warning(self.rows[rows[1]].span, message).hint("Give each number to one row.")
        });
        self.mends.iter().cloned().chain(gap).chain(shared).collect()
    }

    /// The rolls that have no row.
    pub(super) fn gaps(&self) -> Vec<Run> {
        die::missing(&self.totals().unwrap_or_default(), &covered(&self.rows))
    }

    /// The rolls that have no row, if they are so few that they were overlooked. Many may mean that nothing happens.
    pub(super) fn forgiven_gaps(&self) -> Option<Vec<Run>> {
        let (totals, gaps) = (self.totals().filter(|_| self.is_in_notes)?, self.gaps());
        let (absent, all) = (size(&gaps), size(&totals));
        let is_inside = gaps.last()?.1 < totals.last()?.1 && gaps[0].0 > totals[0].0;
        let is_face_by_face = all.saturating_sub(absent) == self.rows.len() as i64 && gaps[0].0 > totals[0].0;
        let parts = if is_inside || self.rows.len() > 7 || (is_face_by_face && self.rows.len() > 3) { 2 } else { 3 };
        let is_unfinished = is_face_by_face && self.rows.len() >= unkeyed::FEWEST_UNFINISHED;
        (absent.saturating_mul(parts) < all || is_unfinished).then_some(gaps)
    }

    /// The rolls that several rows claim, with those rows. Empty unless that is the exception in a table in notes.
    pub(super) fn shared_rolls(&self) -> Vec<(Run, Vec<usize>)> {
        if !self.is_in_notes || self.totals().is_none() || !has_few_overlaps(&self.rows) {
            return Vec::new();
        }
        let claimed_by = |roll: i64| {
            let claims = |&index: &usize| self.rows[index].key.runs().any(|run| (run.0..=run.1).contains(&roll));
            (0..self.rows.len()).filter(claims).collect::<Vec<_>>()
        };
        let mut edges: Vec<i64> = runs(&self.rows).flat_map(|(low, high)| [low, high.saturating_add(1)]).collect();
        edges.sort_unstable();
        edges.dedup();
        let stretch = |ends: &[i64]| (ends[0], if ends[1] == i64::MAX { ends[1] } else { ends[1] - 1 });
        edges.windows(2).map(|ends| (stretch(ends), claimed_by(ends[0]))).filter(|(_, rows)| rows.len() > 1).collect()
    }

    /// A row whose key cannot be read takes the rolls that its neighbours leave.
    pub(super) fn fill_keys(&mut self, totals: &[Run]) {
        let Some((least, most)) = die::extent(totals) else { return };
        let gaps = self.gaps();
        for index in 0..self.rows.len() {
            let row = &self.rows[index];
            let says_nothing = row.cells[1..].iter().all(|cell| !cell.text.contains(char::is_alphanumeric));
            if !row.key.bands().is_empty() || says_nothing || super::dates::looks_like_date(&row.cells[0].text) {
                continue;
            }
            let low = match index.checked_sub(1) {
                Some(above) => self.rows[above].key.runs().last().map(|run| run.1.saturating_add(1)),
                None => Some(least),
            };
            let high = match self.rows.get(index + 1) {
                Some(below) => below.key.runs().next().map(|run| run.0.saturating_sub(1)),
                None => Some(most),
            };
            if let Some(gap) = low.zip(high).filter(|gap| gaps.binary_search(gap).is_ok()) {
                let written = &row.cells[0].text;
                let problem = if written.is_empty() {
                    "This row has no roll".to_owned()
                } else {
                    format!("`{written}` is not a roll")
                };
                let message = format!("{problem}, so it is read as {} in {}.", spelt(&[gap]), self.title);
                self.mends.push(Diagnostic::warning(row.span, message).hint("Start the row with its number or range."));
                self.rows[index].rekey(vec![Band::whole(gap.0, gap.1)]);
            }
        }
    }

    /// As many rows as the die has faces, each with one number, are those faces in order.
    pub(super) fn renumber(&mut self, formula: &Formula) {
        let Some(faces) = unkeyed::faces(formula, self.rows.len()) else { return };
        let written: Option<Vec<i64>> = self.rows.iter().map(|row| row.key.single()?.as_int()).collect();
        let Some(written) = written.filter(|_| !self.gaps().is_empty() && !self.takes_modifier()) else { return };
        let wrong: Vec<usize> = (0..faces.len()).filter(|&index| written[index] != faces[index]).collect();
        let is_counted = written[0] <= faces[0] && written.is_sorted();
        let Some(&first) = wrong.first().filter(|_| is_counted || wrong.len() * 3 < faces.len()) else { return };
        let message = format!(
            "{} has a row for each roll of {formula}, so the row `{}` is read as {}, and so on in order.",
            self.title, written[first], faces[first]
        );
        self.mends.push(Diagnostic::warning(self.rows[first].span, message).hint("Number the rows afresh."));
        wrong.into_iter().for_each(|index| self.rows[index].rekey(vec![Band::whole(faces[index], faces[index])]));
    }

    /// Single keys that lie far apart and end with the die, as `25`, `60`, `100` do, are the tops of their ranges.
    pub(super) fn widen_to_tops(&mut self) {
        let tops: Option<Vec<i64>> = self.rows.iter().map(|row| row.key.single()?.as_int()).collect();
        let (Some(tops), Some(&[(least, most)])) = (tops, self.totals().as_deref()) else { return };
        let is_spread = tops.len() > 2 && self.gaps().len() * 3 >= tops.len() * 2 && self.forgiven_gaps().is_none();
        if !is_spread || !tops.is_sorted_by(|a, b| a < b) || tops[0] < least || tops.last() != Some(&most) {
            return;
        }
        let lows = std::iter::once(least).chain(tops.iter().map(|top| top.saturating_add(1)));
        self.rows.iter_mut().zip(lows.zip(&tops)).for_each(|(row, (low, &top))| row.rekey(vec![Band::whole(low, top)]));
        let message = format!("Each row of {} has one number, which is read as the top of its range.", self.title);
        self.mends.push(Diagnostic::warning(self.span, message).hint("Write each range in full, as in `26–60`."));
    }

    /// A roll that two rows cover goes to the narrower, or else the first. A row that would be left with none keeps its own.
    pub(super) fn settle_overlaps(&mut self) {
        if !has_few_overlaps(&self.rows) {
            return;
        }
        let mut order: Vec<(usize, Vec<Run>)> =
            self.rows.iter().map(|row| die::merged(row.key.runs().collect())).enumerate().collect();
        order.sort_by_key(|(_, own)| size(own));
        let mut taken: Vec<Run> = Vec::new();
        for (index, own) in order {
            let (row, kept) = (&mut self.rows[index], die::missing(&own, &taken));
            if !kept.is_empty() && kept != own {
                let message = format!(
                    "Another row of {} also covers {}, so the row `{}` is read as {}.",
                    self.title,
                    spelt(&die::missing(&own, &kept)),
                    row.cells[0].text,
                    spelt(&kept)
                );
                self.mends.push(Diagnostic::warning(row.span, message).hint("Give each number to one row."));
                row.rekey(kept.iter().map(|&(low, high)| Band::whole(low, high)).collect());
            }
            taken = die::merged([taken, own].concat());
        }
    }
}

impl Row {
    pub(super) fn rekey(&mut self, bands: Vec<Band>) {
        self.key = Key::Numbers(bands);
        self.cells[0] = super::Cell::plain(self.key.to_string(), self.cells[0].span);
    }
}

/// Rows that mostly start alike, as `1–50` and `1–20` do, are chances of their own and no slip.
fn has_few_overlaps(rows: &[Row]) -> bool {
    let mut runs: Vec<Run> = runs(rows).collect();
    runs.sort_unstable();
    let alike = runs.windows(2).filter(|pair| pair[0].0 == pair[1].0).count();
    runs.len() <= MOST_ROWS && alike * 3 <= runs.len() && runs.windows(2).any(|pair| pair[1].0 <= pair[0].1)
}

fn runs(rows: &[Row]) -> impl Iterator<Item = Run> {
    rows.iter().flat_map(|row| row.key.runs())
}

pub(super) fn covered(rows: &[Row]) -> Vec<Run> {
    die::merged(runs(rows).collect())
}

pub(super) fn spelt(runs: &[Run]) -> String {
    listed(runs.iter().map(|&(low, high)| Band::whole(low, high)), "or")
}

//! What a table's keys show of its die, and how well a die fits them.

use crate::dice::{Die, Modifier, Term};
use crate::formula::Formula;
use crate::table::die::{self, Run};
use crate::table::{Band, Key};

/// The whole numbers of a column of keys.
pub struct Spread {
    /// Each row's runs.
    runs: Vec<Run>,
    pub covered: Vec<Run>,
    pub low: i64,
    pub high: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    /// The keys go on beyond the die, as they do when a modifier is added.
    Within,
    /// The die reaches every row, and the rows at the ends are open or start from 1.
    Reaches,
    Exact,
}

/// The faces of the dice that every referee owns.
pub fn is_common(sides: i64) -> bool {
    matches!(sides, 4 | 6 | 8 | 10 | 12 | 20 | 100)
}

impl Spread {
    pub fn of<'a>(keys: impl IntoIterator<Item = &'a Key>) -> Option<Spread> {
        let runs: Vec<Run> = keys.into_iter().flat_map(Key::runs).collect();
        let covered = die::merged(runs.clone());
        let (low, high) = die::extent(&covered)?;
        Some(Spread { runs, covered, low, high })
    }

    pub fn band(&self) -> Band {
        Band::whole(self.low, self.high)
    }

    pub fn is_open(&self) -> bool {
        self.low == i64::MIN || self.high == i64::MAX
    }

    pub fn has_ranges(&self) -> bool {
        self.runs.iter().any(|run| run.0 < run.1)
    }

    /// Whether the keys are just the faces of a common die.
    pub fn is_common_die(&self) -> bool {
        self.low == 1 && is_common(self.high)
    }

    /// Whether three numbers in four have a row.
    pub fn is_dense(&self) -> bool {
        let absent = die::size(&die::missing(&[(self.low, self.high)], &self.covered));
        absent.saturating_mul(4) < self.high.saturating_sub(self.low)
    }

    pub fn fit(&self, formula: &Formula) -> Fit {
        let Some(totals) = die::totals(formula) else { return Fit::No };
        let Some((least, most)) = die::extent(&totals) else { return Fit::No };
        let keys = (self.low, self.high);
        if keys == (least, most) || (least == 1 && matches!(most, 10 | 100) && keys == (0, most - 1)) {
            return Fit::Exact;
        }
        if !die::missing(&totals, &self.covered).is_empty() {
            return Fit::No;
        }
        let has_loose_ends =
            (self.low == least || matches!(self.low, i64::MIN | 0 | 1)) && (self.high == most || self.high == i64::MAX);
        if has_loose_ends && self.share_reached(formula).1 == 0 { Fit::Reaches } else { Fit::Within }
    }

    /// Whether the keys start a little above a die and end above it, as they do when something is always added.
    pub fn is_just_above(&self, formula: &Formula) -> bool {
        let Some((least, most)) = die::totals(formula).and_then(|totals| die::extent(&totals)) else { return false };
        self.high > most && self.low > least && self.low.abs_diff(least) <= most.abs_diff(least) / 4
    }

    /// Whether a row with two ends lies wholly below a die.
    pub fn starts_below(&self, formula: &Formula) -> bool {
        let least = die::totals(formula).and_then(|totals| Some(die::extent(&totals)?.0));
        self.runs.iter().any(|run| run.0 > i64::MIN && Some(run.1) < least)
    }

    /// How many runs a die reaches, and how many it does not.
    pub fn share_reached(&self, formula: &Formula) -> (usize, usize) {
        let totals = die::totals(formula).unwrap_or_default();
        let missed = self.runs.iter().filter(|&&run| die::missing(&[run], &totals) == [run]).count();
        (self.runs.len() - missed, missed)
    }

    /// Books write `2d6` over the keys of a d66, `d66` over a plain list of 66, and `2d20` over twenty rows of two columns.
    pub fn as_shown(&self, formula: Formula) -> Formula {
        let Some(term) = formula.first_term() else { return formula };
        if self.fit(&formula) == Fit::Exact && self.digit_dice().is_none() {
            return formula;
        }
        // `d6d8` reads as a die dropped eight times, and means two dice.
        let is_sum = term.count > 1
            || matches!(term.modifiers[..], [Modifier::DropLowest(_)])
            || matches!(&formula, Formula::Combined(_, sides) if sides.1.first_term().is_some());
        let shown = match (term.die, term.count, (self.low, self.high)) {
            (Die::Sides(10), 2, (0 | 1, 99 | 100)) => die::plain(100),
            (Die::Digits(2), 1, (1, top @ (36 | 66))) => die::plain(top),
            (Die::Sides(sides @ 11..=99), 1, (11, top)) if top == i64::from(sides) => tens_and_units(top),
            (Die::Sides(sides), _, (1, top)) if is_sum && top == i64::from(sides) => die::plain(top),
            (Die::Sides(sides), _, (_, top)) if is_sum || top == i64::from(sides) || top % 10 == i64::from(sides) => {
                self.digit_dice()
            }
            _ => None,
        };
        shown.unwrap_or(formula)
    }

    /// The dice that are read as digits to give these keys: 11–16, 21–26 and so on. A key or two may be missing.
    pub fn digit_dice(&self) -> Option<Formula> {
        let formula = match (self.low, self.high) {
            (111, 666) => die::digits(3),
            (11, top @ 22..=88) if self.covered.len() > 1 || top == 66 => tens_and_units(top)?,
            _ => return None,
        };
        let totals = die::totals(&formula)?;
        let is_roll = |number: i64| die::missing(&[(number, number)], &totals).is_empty();
        (die::missing(&totals, &self.covered).len() < 3 && self.runs.iter().all(|run| is_roll(run.0) && is_roll(run.1)))
            .then_some(formula)
    }

    /// The common die with a face for each row, if nearly every row has the number of its place.
    pub fn die_by_places(&self) -> Option<Formula> {
        let count = self.runs.len();
        let misplaced = self.runs.iter().zip(1..).filter(|&(&run, place)| run != (place, place)).count();
        die::plain(count as i64).filter(|_| is_common(count as i64) && misplaced * 8 <= count && !self.has_ranges())
    }

    /// The one die that the keys can mean. `is_rolled` says that they are known to be rolls.
    pub fn own_die(&self, is_rolled: bool) -> Option<Formula> {
        let last = self.runs.iter().max()?;
        match (self.low, self.high) {
            // `5`, `6+`: the last face, with room for a modifier.
            (1, i64::MAX) if is_rolled && last.0 > 4 && is_common(last.0) => {
                let is_face_by_face = self.runs.contains(&(last.0 - 1, last.0 - 1));
                die::plain(last.0).filter(|_| is_face_by_face || last.0 >= 20)
            }
            (1, 98 | 99) if self.is_dense() && self.has_ranges() => die::plain(100),
            (1, top) if self.is_dense() => die::plain(top),
            (0, 99) if self.is_dense() => die::plain(100),
            (0, top @ (20 | 100)) if self.is_dense() && is_rolled && !self.runs.contains(&(0, 0)) => die::plain(top),
            (0, 9) if self.is_dense() && is_rolled => die::plain(10),
            _ => self.digit_dice(),
        }
    }

    /// The die that nearly every game means by these open keys. `is_rolled` says that they are headed as rolls.
    pub fn customary_die(&self, is_rolled: bool) -> Option<Formula> {
        let mut starts: Vec<i64> = self.runs.iter().map(|run| run.0.max(2)).collect();
        starts.sort_unstable();
        match (self.low, &starts[..], self.high) {
            (i64::MIN | 2, [2, 7, 10] | [2, 7, 10, 12], i64::MAX) => Some(Formula::Dice(Term::plain(2, 6))),
            _ if !is_rolled || self.covered.len() > 1 => None,
            (1, [.., 16..=21], i64::MAX) | (i64::MIN, [.., 20 | 21], i64::MAX) => die::plain(20),
            (1 | i64::MIN, [.., 81..=101], i64::MAX) => die::plain(100),
            _ => None,
        }
    }
}

fn tens_and_units(top: i64) -> Option<Formula> {
    if top == 66 { Some(die::digits(2)) } else { Formula::parse(&format!("d{}*10+d{}", top / 10, top % 10)).ok() }
}

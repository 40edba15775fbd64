//! Whether a table is rolled, and with which die.
//!
//! The heading over the keys speaks first. Then comes a die named nearby that fits the keys, then one named elsewhere in
//! the note, and last what the keys show by themselves. Lists and headings of the author's own must also pass `weigh`.

mod chances;
mod fit;
mod setting;
pub mod unkeyed;
mod weigh;

pub use chances::chance;
pub use fit::{Fit, Spread, is_common};
pub use setting::{Clue, Note, Place, Setting};

use super::grid::{Grid, Origin, is_percentile};
use super::heading::KeyHeading;
use super::words::{COUNTS, KEEPING, MEASURES, RANDOM, TOPICS};
use super::{Draw, Key, die, range_as_dice};
use crate::diagnostic::Diagnostic;
use crate::formula::Formula;

/// A draw, and how it was found.
type Reading = (Draw, &'static str);

const LOOKUP: Reading = (Draw::Lookup, "");

/// For a table whose keys are mostly numbers.
pub fn choose(grid: &Grid, keys: &[Key], setting: Setting<'_>) -> Reading {
    let corner = &grid.header[0].text;
    let heading = match KeyHeading::read(corner) {
        KeyHeading::Neutral if setting.note.has_rules && !corner.is_empty() => KeyHeading::Own,
        heading => heading,
    };
    if matches!(heading, KeyHeading::Roll | KeyHeading::Neutral | KeyHeading::Chance)
        && grid.column(0).all(|cell| chance(&cell.text).is_some())
    {
        return chances::draw(grid, keys);
    }
    let (Some(spread), false) = (Spread::of(keys), matches!(heading, KeyHeading::Measure)) else {
        return if let KeyHeading::Die(formula) = heading { (Draw::Die(formula), "") } else { LOOKUP };
    };
    if let KeyHeading::Die(formula) = heading {
        return kept_of_several(&formula, grid, setting)
            .unwrap_or_else(|| over_the_keys(formula, grid, &spread, setting));
    }
    let mut clues = setting.clues(grid);
    for clue in &mut clues {
        clue.formula = spread.as_shown(clue.formula.clone());
    }
    let case = Case { grid, spread, clues, setting, is_rolled: heading.is_rolled() };
    match heading {
        KeyHeading::Own => case.under_own_heading(),
        _ if case.is_prose() => LOOKUP,
        _ => case.reading(),
    }
}

/// A column headed `d6` under "roll 2d6 and take the lower" shows only the die that counts.
fn kept_of_several(formula: &Formula, grid: &Grid, setting: Setting<'_>) -> Option<Reading> {
    let is_kept = |clue: &&Clue| {
        let (Formula::Dice(several), Formula::Dice(one)) = (&clue.formula, formula) else { return false };
        let is_of_it = one.count == 1 && several.die == one.die && several.bounds() == one.bounds();
        is_of_it && several.count > 1 && clue.place == Place::Opening && clue.is_rolled && !clue.is_check
    };
    (!setting.note.has_rules && KEEPING.is_in(setting.opening()))
        .then(|| setting.clues(grid).iter().find(is_kept).map(named))?
}

fn over_the_keys(formula: Formula, grid: &Grid, spread: &Spread, setting: Setting<'_>) -> Reading {
    let (formula, heading) = (spread.as_shown(formula), grid.header[0].text.as_str());
    if setting.note.has_rules || spread.fit(&formula) >= Fit::Reaches {
        return (Draw::Die(formula), "");
    }
    // `d6` over 2 to 12 has lost its count.
    let with_count =
        Formula::parse(&format!("{}{heading}", spread.low)).ok().filter(|_| heading.starts_with(['d', 'D']));
    if let Some(several) = with_count.filter(|several| spread.low > 1 && spread.fit(several) == Fit::Exact) {
        return (Draw::Die(several), "number of dice from the keys");
    }
    // `d6 or d8` over eight rows, and `Hit dice (d8)` over nine.
    let mut others = die::named(heading).skip(1).map(|mention| mention.formula);
    let (reached, missed) = spread.share_reached(&formula);
    match others.find(|other| spread.fit(other) == Fit::Exact) {
        Some(other) => (Draw::Die(other), ""),
        None if MEASURES.starts(heading) && !heading.contains('+') && spread.fit(&formula) == Fit::No => LOOKUP,
        // No modifier explains `4d6` over 1 to 100.
        None if spread.is_common_die() && spread.starts_below(&formula) && missed > 2 * reached => {
            let message = format!("The first column says {formula}, but the rows run {}.", spread.band());
            let hint = format!("If `d{}` is meant, write that at its top.", spread.high);
            (Draw::Unclear(Diagnostic::error(grid.span, message).hint(hint)), "its die and its rows disagree")
        }
        None if spread.is_common_die() && spread.fit(&formula) == Fit::Within && !heading.contains(['+', '±']) => {
            (Draw::Die(formula), "its last rows need a modifier")
        }
        None => (Draw::Die(formula), ""),
    }
}

/// A table with no die over its keys.
struct Case<'a> {
    grid: &'a Grid,
    spread: Spread,
    clues: Vec<Clue>,
    setting: Setting<'a>,
    /// Its keys are headed `Roll`.
    is_rolled: bool,
}

fn named(clue: &Clue) -> Reading {
    (Draw::Die(clue.formula.clone()), clue.source())
}

impl Case<'_> {
    /// The die named nearby whose rolls are just the keys.
    fn fitting(&self) -> Option<&Clue> {
        let with = |fit: Fit| self.clues.iter().filter(move |clue| self.spread.fit(&clue.formula) == fit);
        let mut reaching = with(Fit::Reaches).filter(|clue| clue.is_rolled && clue.place != Place::Header);
        let (exact, reaching) = (with(Fit::Exact).next(), reaching.next());
        if exact.is_some_and(|clue| clue.place != Place::Parent) { exact } else { reaching.or(exact) }
    }

    /// A die that is rolled with a modifier, so that the keys go on beyond it.
    fn modified(&self) -> Option<&Clue> {
        self.clues.iter().filter(|clue| clue.is_rolled && clue.place != Place::Header).find(|clue| {
            let (reached, missed) = self.spread.share_reached(&clue.formula);
            let is_said =
                clue.is_modified && !(self.spread.is_common_die() && (clue.is_check || clue.place == Place::Parent));
            let is_shown = reached >= missed && (self.spread.is_open() || (self.spread.low != 1 && clue.is_direct()));
            let is_within = self.spread.fit(&clue.formula) == Fit::Within && (is_said || is_shown);
            let is_above = is_said && !self.setting.note.has_rules && self.spread.is_just_above(&clue.formula);
            reached > 1 && (is_within || is_above)
        })
    }

    /// For keys that show no die of their own, the nearest die that fits among those that the note rolls.
    fn elsewhere(&self) -> Option<Reading> {
        let near = || self.setting.note.rolls_near(self.grid.span.start as usize);
        let rolls = || near().map(|roll| &roll.formula);
        let with = |fit: Fit| rolls().filter(move |formula| self.spread.fit(formula) == fit);
        // Open ends fit many dice, so only one may be in question.
        let only = |mut fitting: Vec<&Formula>| {
            fitting.dedup();
            if let [only] = fitting[..] { Some(only.clone()) } else { None }
        };
        let is_reached = |formula: &&Formula| matches!(self.spread.share_reached(formula), (reached, missed) if reached > 2 * missed);
        let is_loose = !self.setting.note.has_rules && self.is_rolled;
        let loosely = || {
            let reaching: Vec<&Formula> = with(Fit::Reaches).collect();
            let loosely = if reaching.is_empty() { with(Fit::Within).filter(is_reached).collect() } else { reaching };
            only(loosely).filter(|_| is_loose)
        };
        // Keys that go on beyond any die are for a roll with a modifier.
        let modified = || {
            let is_headed = !self.setting.note.has_rules && !self.grid.header[0].is_empty();
            let is_within = |formula: &&Formula| {
                self.spread.fit(formula) >= Fit::Within && self.spread.share_reached(formula).0 > 1
            };
            let modified = near().filter(|roll| roll.is_modified).map(|roll| &roll.formula);
            only(modified.filter(is_within).collect()).filter(|_| is_loose || is_headed && self.spread.is_open())
        };
        // A die that fits and was passed over is a second reading.
        let customary = || self.spread.customary_die(self.is_rolled).filter(|_| !self.setting.note.has_rules);
        let is_undisputed = |usual: &Formula| with(Fit::Reaches).all(|other| other == usual);
        let exact = with(Fit::Exact).next().cloned();
        let found = exact
            .or_else(loosely)
            .or_else(modified)
            .map(|formula| (Draw::Die(formula), "die from elsewhere in the note"));
        found.or_else(|| Some((Draw::Die(customary().filter(is_undisputed)?), "the usual die for such keys")))
    }

    /// A die with a face for each row, or very nearly, whatever numbers the rows were given.
    fn miscounted(&self) -> Option<Reading> {
        if self.setting.note.has_rules || self.spread.has_ranges() || !(0..=1).contains(&self.spread.low) {
            return None;
        }
        let is_its_own = |clue: &&Clue| clue.is_rolled && !clue.is_check && !clue.is_modified;
        let mut clues = self.clues.iter().filter(is_its_own);
        let has_each_face = |clue: &&Clue| {
            unkeyed::faces(&clue.formula, self.grid.rows.len()).is_some()
                && (clue.is_direct() || self.spread.covered.len() > 1)
        };
        clues.clone().find(has_each_face).map(named).or_else(|| {
            let clue = clues.find(|clue| clue.is_direct())?;
            let [(1, top)] = die::totals(&clue.formula)?[..] else { return None };
            let is_unfinished = top > self.spread.high && self.grid.rows.len() >= unkeyed::FEWEST_UNFINISHED;
            let formula = match clue.place {
                Place::Title if is_unfinished && is_common(top) => clue.formula.clone(),
                // The die of `1d4 Bandits` is how many there are.
                Place::Title if top < self.spread.high && self.spread.is_common_die() => die::plain(self.spread.high)?,
                _ => unkeyed::nearly(&clue.formula, self.spread.high)?,
            };
            let how = if formula == clue.formula { clue.source() } else { "more rows than the die that is named" };
            Some((Draw::Die(formula), how))
        })
    }

    /// The die that is given for it, if only its last few rolls have no row.
    fn short_of_its_die(&self) -> Option<Reading> {
        let is_short = |clue: &&Clue| {
            let Some(&[(1, top)]) = die::totals(&clue.formula).as_deref() else { return false };
            is_common(top) && (top - top / 4..top).contains(&self.spread.high)
        };
        let could_be = !self.setting.note.has_rules && self.spread.low == 1 && !self.spread.is_common_die();
        self.clues.iter().filter(|clue| could_be && clue.is_direct() && self.spread.high > 6).find(is_short).map(named)
    }

    fn reading(&self) -> Reading {
        if let Some(clue) = self.fitting().or_else(|| self.modified()) {
            return named(clue);
        }
        if let Some(reading) = self.miscounted().or_else(|| self.short_of_its_die()).or_else(|| self.disagreement()) {
            return reading;
        }
        let is_looked_up = !self.is_rolled && self.setting.lead.to_lowercase().contains("look up");
        if is_looked_up && !is_percentile(self.grid.column(0)) {
            return LOOKUP;
        }
        let by_places = self.spread.die_by_places().filter(|_| !self.setting.note.has_rules);
        if let Some(formula) =
            by_places.or_else(|| self.spread.own_die(self.is_rolled || self.grid.origin != Origin::Table))
        {
            return (Draw::Die(formula), "die from the keys");
        }
        self.elsewhere().unwrap_or_else(|| self.no_die_named())
    }

    fn under_own_heading(&self) -> Reading {
        let has_rules = self.setting.note.has_rules;
        let clue = self.fitting().filter(|clue| clue.place != Place::Header);
        let is_exact = |clue: &&Clue| self.spread.fit(&clue.formula) == Fit::Exact;
        let is_told =
            |clue: &Clue| clue.place == Place::Opening && clue.is_rolled && self.spread.low == 1 && !has_rules;
        if let Some(clue) = clue
            .filter(|clue| clue.place == Place::Title || is_told(clue))
            .filter(|clue| is_exact(clue) || !has_rules && !COUNTS.is_in(&self.grid.header[0].text))
        {
            return named(clue);
        }
        // With nothing said to be taken off, keys below the die are not its rolls.
        let could_give =
            |clue: &&Clue| clue.is_direct() && (clue.is_modified || !self.spread.starts_below(&clue.formula));
        let clue = clue.or_else(|| self.modified().filter(could_give)).filter(|_| !has_rules);
        let is_random = is_percentile(self.grid.column(0))
            || (!has_rules && weigh::own_heading(self.grid, &self.spread, clue, self.setting) > 0);
        match (is_random, clue) {
            (false, _) => LOOKUP,
            (true, Some(clue)) => named(clue),
            (true, None) => {
                self.spread.own_die(false).map_or(LOOKUP, |formula| (Draw::Die(formula), "die from the keys"))
            }
        }
    }

    /// Whether what looked like a table is only a list, or a stretch of text with numbers in it.
    fn is_prose(&self) -> bool {
        let clue = self.fitting().or_else(|| self.modified());
        let said = || self.setting.weight_of_words(self.grid);
        match self.grid.origin {
            Origin::Sentence | Origin::Headings => {
                let is_next_to_it = |clue: &Clue| {
                    let is_told = clue.is_rolled && self.grid.origin == Origin::Sentence && self.grid.rows.len() > 3;
                    let is_near = clue.place == Place::Opening || clue.place == Place::Lead && is_told;
                    is_near && !clue.is_check && (clue.is_rolled || self.spread.has_ranges())
                };
                let is_named =
                    clue.is_some_and(|clue| clue.place == Place::Title || is_next_to_it(clue) || clue.is_direct());
                !(is_named || self.grid.origin == Origin::Headings && self.shows_its_die())
            }
            _ if self.is_rolled || clue.is_some_and(|clue| clue.place == Place::Title) => false,
            _ if clue.is_none()
                && !self.grid.is_doubtful
                && self.grid.rows.len() > 5
                && self.miscounted().is_some() =>
            {
                false
            }
            _ if self.grid.is_doubtful && clue.is_none() && !(self.spread.is_common_die() && said() > 0) => true,
            Origin::Table => false,
            _ if self.spread.has_ranges() => clue.is_none() && weigh::is_by_measure(self.setting),
            _ if self.setting.note.has_rules => {
                clue.is_none() && !self.setting.has_block_id && self.disagreement().is_none()
            }
            _ => weigh::list(self.grid, clue, self.setting) <= 0,
        }
    }

    /// Whether numbered headings are rolls though no die is named. They are as often chapters or rooms.
    fn shows_its_die(&self) -> bool {
        let (heading, is_common_die) = (self.setting.heading, self.spread.is_common_die());
        let is_called_random = RANDOM.is_in(heading) && (is_common_die || TOPICS.is_in(heading));
        is_percentile(self.grid.column(0))
            || (self.spread.low == 1 && self.grid.rows.len() > 3 && is_called_random)
            || (is_common_die && self.spread.has_ranges() && self.setting.weight_of_words(self.grid) > 0)
    }

    /// "Roll 2d6" over rows 1 to 12 must not quietly become a d12.
    fn disagreement(&self) -> Option<Reading> {
        let top_of = |clue: &Clue| Some(die::extent(&die::totals(&clue.formula)?)?.1);
        let clue = self.clues.iter().filter(|clue| clue.is_rolled).find(|clue| match clue.place {
            Place::Title => !clue.is_check,
            Place::Opening => {
                top_of(clue) == Some(self.spread.high)
                    || (clue.is_direct() && !self.spread.is_common_die() && top_of(clue) > Some(self.spread.high))
            }
            _ => false,
        })?;
        let place = if clue.place == Place::Title { "heading" } else { "text" };
        let message = format!("The {place} says {}, but the rows run {}.", clue.formula, self.spread.band());
        let hint = format!("Correct the {place}, or {}.", self.where_to_write("the die"));
        Some((Draw::Unclear(Diagnostic::error(self.grid.span, message).hint(hint)), "its die and its rows disagree"))
    }

    fn no_die_named(&self) -> Reading {
        let span = self.spread.band();
        let (message, example) = match range_as_dice(&span.to_string()).filter(|_| self.spread.is_dense()) {
            Some(likely) => (
                format!(
                    "The rows run {span} and no die is named: that could be {likely}, or every number could be as likely."
                ),
                format!("the die, such as `{likely}`,"),
            ),
            None if self.is_rolled || self.spread.is_open() => (
                "No die is named for this table, and its rows do not show which is meant.".to_owned(),
                "the die".to_owned(),
            ),
            None => return LOOKUP,
        };
        let hint = format!("To roll it, {}.", self.where_to_write(&example));
        (Draw::Unclear(Diagnostic::error(self.grid.span, message).hint(hint)), "no die named")
    }

    fn where_to_write(&self, die: &str) -> String {
        let place = if self.grid.origin == Origin::Table { "at the top of the first column" } else { "in the heading" };
        format!("write {die} {place}")
    }
}

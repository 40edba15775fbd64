//! Pools that a rule reads more than once. Such a *hand* is not listed: each reading finds out no more of it than it needs.
//!
//! A register holds a view of the hand, such as its two highest dice or the number of its sixes. Views of one hand are added and
//! subtracted unseen. When one has to be known, the run forks on how many dice show certain faces, and every view learns the answer.
//! The last view left is handed whole to `houserule-odds`.

mod known;
mod loops;
mod ops;
mod reveal;
mod settle;

use std::rc::Rc;

use dashu_int::UBig;
use houserule_odds::Dist;
use indexmap::{IndexMap, IndexSet};
use known::{Faces, Figure, Group, Known, Reading, multisets};
pub(super) use reveal::Revealed;
use reveal::{Answers, Reveal};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::ranked::Ranked;
use super::source::SourceId;
use super::spread::Spread;
use super::tuples::Tuples;
use super::unsettled::{Kind, Parts, kind_of};
use super::{Caution, Solver, Stop};
use crate::value::Value;

/// A pool that can fall in no more ways than this is quicker listed.
const LISTED_ANYWAY: f64 = 60.0;
/// With more answers than this to one reading, going through a loop's rounds is likely to be quicker.
const MOST_WAYS_OF_ROUNDS: f64 = 2_000.0;
/// With these bounds, no figure can overflow.
const MOST_DICE: u32 = 2_000;
const LARGEST_FACTOR: u64 = 1 << 20;
const LARGEST_OFFSET: u64 = 1 << 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Held {
    /// The same in all views of one hand.
    hand: u32,
    known: u32,
    view: View,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum View {
    /// Some or all of the dice, in order.
    List(Ranked),
    /// A list for each die by its face, joined.
    Pieces {
        pieces: u32,
        is_descending: bool,
    },
    Number {
        figure: u32,
        offset: i64,
    },
    /// A list that will only be added up, as its sum.
    Summed {
        figure: u32,
        offset: i64,
    },
}

/// One for each of a loop's totals.
type Views = SmallVec<[View; 2]>;

/// The kinds of die in a hand.
struct Dice {
    /// Of any of them, ascending.
    faces: Vec<i64>,
    /// By kind and face.
    weights: Vec<Vec<UBig>>,
    /// Its dice are a loop's rounds, which could be gone through one by one instead.
    is_of_rounds: bool,
}

/// Each thing here goes by its number.
#[derive(Default)]
pub(super) struct Hands {
    dice: IndexMap<(Vec<SourceId>, bool), Dice, FxBuildHasher>,
    known: IndexSet<Known, FxBuildHasher>,
    figures: IndexSet<Figure, FxBuildHasher>,
    figure_words: usize,
    /// By what is known of it: the parts of a pool that has just been picked up.
    unseen: FxHashMap<u32, Parts>,
    /// The list for each face, and the figures for its length and its sum.
    pieces: Vec<(Vec<Value>, [Option<u32>; 2])>,
    /// By the dice and a face: the figure that counts it.
    counts: FxHashMap<(u32, i64), u32>,
    readings: FxHashMap<(u32, u32, Caution), (u32, Reading)>,
    reveals: IndexMap<Reveal, Rc<Answers>, FxBuildHasher>,
    answer_count: usize,
    /// A loop's head, its hand's dice and the values that it reads; and by those, the view that it makes of each total.
    loops: Tuples,
    made_by_loops: FxHashMap<u32, Option<Views>>,
    /// By what is known and the figure.
    totals: FxHashMap<(u32, u32), Option<SourceId>>,
}

pub(super) fn held(value: &Value) -> Option<Held> {
    if let Some(Kind::Held(held)) = kind_of(value) { Some(*held) } else { None }
}

impl Held {
    pub fn is_number(&self) -> bool {
        matches!(self.view, View::Number { .. })
    }
}

impl Dice {
    fn weight(&self, kind: u32, faces: Faces) -> UBig {
        self.shown(kind, faces).map(|(_, weight)| weight).sum()
    }

    fn shown(&self, kind: u32, faces: Faces) -> impl Iterator<Item = (usize, &UBig)> {
        self.weights[kind as usize].iter().enumerate().filter(move |(face, _)| faces >> face & 1 == 1)
    }

    /// The odds of what one die of a group is worth.
    fn worth(&self, group: &Group, worth: impl Fn(usize) -> i64) -> Spread {
        if group.faces.is_power_of_two() {
            return Dist::constant(worth(group.faces.ilog2() as usize)).into();
        }
        let weights = self.shown(group.kind, group.faces).map(|(face, weight)| (worth(face), weight.clone()));
        Dist::from_weights(weights, self.weight(group.kind, group.faces)).into()
    }
}

impl Hands {
    pub fn bytes(&self) -> usize {
        let remembered =
            (self.reveals.len() + self.readings.len()) * 96 + self.answer_count * 32 + self.totals.len() * 32;
        self.known.len() * 256 + self.figure_words * 8 + remembered
    }

    fn of(&self, known: u32) -> (&Known, &Dice) {
        let known = &self.known[known as usize];
        (known, &self.dice[known.dice as usize])
    }

    fn note(&mut self, known: Known) -> u32 {
        self.known.insert_full(known).0 as u32
    }

    /// `None` if its numbers are too large.
    fn figure(&mut self, figure: Figure) -> Option<u32> {
        let fits = figure.by_face.iter().chain(&figure.by_place).all(|factor| factor.unsigned_abs() <= LARGEST_FACTOR);
        fits.then(|| self.keep(figure))
    }

    fn keep(&mut self, figure: Figure) -> u32 {
        let words = 16 + figure.by_face.len() + figure.by_place.len();
        let (number, is_new) = self.figures.insert_full(figure);
        self.figure_words += if is_new { words } else { 0 };
        number as u32
    }

    /// The number of dice that show a face.
    fn count_of(&mut self, known: u32, item: i64) -> u32 {
        let dice = self.known[known as usize].dice;
        if let Some(count) = self.counts.get(&(dice, item)) {
            return *count;
        }
        let by_face = self.dice[dice as usize].faces.iter().map(|face| (*face == item).into()).collect();
        let count = self.keep(Figure::new(by_face, Vec::new()));
        *self.counts.entry((dice, item)).or_insert(count)
    }

    /// What is kept once a figure has been asked for, and its value or the next question.
    fn read(&mut self, known: u32, figure: u32, caution: Caution) -> Result<(u32, Reading), Stop> {
        let key = (known, figure, caution);
        if let Some(reading) = self.readings.get(&key) {
            return Ok(*reading);
        }
        let (fewer, reading) = self.read_anew(&self.known[known as usize], figure, caution)?;
        let kept = fewer.map_or(known, |fewer| self.note(fewer));
        Ok(*self.readings.entry(key).or_insert((kept, reading)))
    }

    /// With `None` if all is kept.
    fn read_anew(&self, seen: &Known, figure: u32, caution: Caution) -> Result<(Option<Known>, Reading), Stop> {
        let (dice, figure) = (&self.dice[seen.dice as usize], &self.figures[figure as usize]);
        let face = figure.only_face().filter(|_| caution == Caution::None);
        let before = (caution < Caution::Full && face.is_none()).then(|| seen.moving_on(figure, &dice.faces)).flatten();
        let reading = before.as_ref().unwrap_or(seen).read(figure, &dice.faces)?;
        if dice.is_of_rounds && reading.is_err_and(|(_, ways)| ways > MOST_WAYS_OF_ROUNDS) {
            return Err(Stop::Hasty);
        }
        Ok((before.or_else(|| face.filter(|_| reading.is_ok()).map(|face| seen.forgetting(face))), reading))
    }

    /// The total of the dice at these places, counted from the lowest.
    fn total_at(&mut self, known: u32, places: std::ops::Range<u32>) -> u32 {
        let (known, dice) = self.of(known);
        let by_place = (0..known.count()).map(|place| places.contains(&place).into()).collect();
        self.keep(Figure::new(vec![0; dice.faces.len()], by_place))
    }
}

impl Solver<'_> {
    /// What is known of so many draws from each source before any is seen. `None` if they do not suit a hand.
    fn unseen(&mut self, parts: &Parts, is_of_rounds: bool) -> Option<u32> {
        let spreads = self.spreads(parts);
        let count = spreads.iter().try_fold(0_u32, |total, (count, _)| total.checked_add(*count))?;
        let is_plain = |spread: &Spread| !spread.has_tail() && spread.dist.outcome_count() <= Faces::BITS as usize;
        if count > MOST_DICE || !spreads.iter().all(|(_, spread)| is_plain(spread)) {
            return None;
        }
        let mut faces: Vec<i64> = spreads.iter().flat_map(|(_, spread)| spread.dist.outcomes()).copied().collect();
        faces.sort_unstable();
        faces.dedup();
        if faces.len() > Faces::BITS as usize || faces.iter().any(|face| face.unsigned_abs() > LARGEST_FACTOR) {
            return None;
        }
        if multisets(count as usize, faces.len() as u32) <= LISTED_ANYWAY {
            return None;
        }
        let (mut weights, mut groups) = (Vec::new(), Vec::new());
        for (kind, (count, spread)) in (0..).zip(spreads) {
            let (mut own, mut shown) = (vec![UBig::ZERO; faces.len()], 0);
            for (outcome, weight) in spread.dist.iter() {
                let face = faces.partition_point(|face| *face < outcome);
                (own[face], shown) = (weight, shown | 1 << face);
            }
            weights.push(own);
            groups.push(Group::new(shown, kind, count));
        }
        let sources = parts.iter().map(|(source, _)| *source).collect();
        let dice = self.hands.dice.insert_full((sources, is_of_rounds), Dice { faces, weights, is_of_rounds }).0 as u32;
        Some(self.hands.note(Known::new(dice, groups.into_iter())))
    }

    /// The odds of a figure, if `houserule-odds` can find them whole.
    fn total(&mut self, known: u32, figure: u32) -> Result<Option<SourceId>, Stop> {
        if let Some(total) = self.hands.totals.get(&(known, figure)) {
            return Ok(*total);
        }
        let (Known { groups, .. }, dice) = self.hands.of(known);
        let Figure { by_face, by_place, .. } = &self.hands.figures[figure as usize];
        let counts = |multiple: &i64| *multiple != 0;
        let (first, last) = (by_place.iter().position(counts), by_place.iter().rposition(counts));
        let (dropped_low, dropped_high) = (first.unwrap_or(0), last.map_or(0, |last| by_place.len() - 1 - last));
        let kept = &by_place[dropped_low..by_place.len() - dropped_high];
        let multiple = kept.first().copied().unwrap_or(0);
        let is_whole = kept.iter().all(|other| *other == multiple)
            && (kept.len() == by_place.len() || !by_face.iter().any(counts));
        let mut total = None;
        if is_whole {
            let worth = |face: usize| by_face[face] + multiple * dice.faces[face];
            let parts: Vec<Spread> = groups.iter().map(|group| dice.worth(group, worth)).collect();
            let parts: Vec<(u32, &Spread)> = groups.iter().map(|group| group.count).zip(&parts).collect();
            let (low, high) = if multiple < 0 { (dropped_high, dropped_low) } else { (dropped_low, dropped_high) };
            total = Some(self.add(Spread::sum_of_kept(&parts, low as u32, high as u32)?.into())?);
        }
        self.budget.spend(200)?;
        self.hands.totals.insert((known, figure), total);
        Ok(total)
    }
}

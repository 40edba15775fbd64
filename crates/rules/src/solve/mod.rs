//! Exact odds, by running the machine on every outcome and merging the states that come out alike.
//!
//! A *task* is a goal, a call or one round of a loop. Its *endings*, with their weights, are a *source* for others to fork on.
//! `docs/architecture.md` describes the methods.

mod advance;
mod answer;
mod budget;
mod counters;
mod dealt;
mod detour;
mod drift;
mod estimate;
mod explore;
mod flow;
mod fold;
mod gather;
mod graph;
mod hand;
mod lazy;
mod mixture;
mod pools;
mod ranked;
mod readers;
mod rewrite;
mod site;
mod source;
mod spread;
mod states;
mod steady;
mod tasks;
mod tuples;
mod turns;
mod unsettled;

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::Arc;

pub(crate) use answer::{Unsolved, solve};
use budget::{Budget, Stop};
pub(crate) use estimate::Estimator;
use flow::Flows;
use indexmap::IndexSet;
use pools::Mapping;
use rustc_hash::{FxBuildHasher, FxHashMap};
use site::Site;
use source::{Listed, Source, SourceId, Writes};
pub(crate) use spread::Spread;
use unsettled::Kind;
pub(crate) use unsettled::Tail;
pub use unsettled::Unsettled;

use crate::code::{Code, Op, Pc, Reg};
use crate::formula::Formula;
use crate::machine::{Base, Key};
use crate::odds::OddsRequest;
use crate::simulate::Assumptions;
use crate::value::{Value, Work};

/// Each endless tail is first cut below 10 to the minus this, which leaves room for a thousand to add up.
const FIRST_TAIL_DIGITS: u32 = 15;

/// Some shortcuts guess at what a run will do later. Each wrong guess raises this.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Caution {
    None,
    /// A pool keeps the item or face that was last asked for.
    Some,
    /// There are no guesses.
    Full,
}

struct Solver<'a> {
    code: &'a Code,
    base: Rc<Base<'a>>,
    flows: Flows<'a>,
    budget: Budget<'a>,
    caution: Caution,
    /// How many have been handed out.
    symbols: u32,
    tail_digits: u32,
    /// A loop that counts may stand for its mean alone.
    wants_only_means: bool,
    /// The solver for which that holds, which `mean_of` tries first.
    for_means: Option<Box<Solver<'a>>>,
    /// A `chance_of` or `mean_of` left out an endless tail.
    is_approximate: bool,
    assumptions: Assumptions,
    sources: Vec<Rc<Source>>,
    formulas: FxHashMap<Formula, SourceId>,
    /// By op: the formula last rolled there.
    last_rolled: FxHashMap<Pc, (Arc<Formula>, SourceId)>,
    by_content: FxHashMap<u64, SourceId>,
    mappings: FxHashMap<(Kind, Mapping), Option<SourceId>>,
    tasks: tasks::Tasks,
    hands: hand::Hands,
    /// By the op that a recursive call comes back to.
    folds: FxHashMap<Pc, Option<fold::Fold>>,
    writes: IndexSet<Vec<(Key, Option<Value>)>, FxBuildHasher>,
    sites: Vec<Rc<Site>>,
    site_numbers: FxHashMap<(Pc, Reg), u32>,
    /// By op: the heads of loops that have not been found unfit to solve a round at a time.
    gathers: Vec<bool>,
}

impl<'a> Solver<'a> {
    fn new(code: &'a Code, base: Rc<Base<'a>>, request: &OddsRequest<'a>, tail_digits: u32) -> Solver<'a> {
        let mut gathers = vec![false; code.ops.len()];
        for (pc, op) in code.ops.iter().enumerate() {
            if let Op::Jump { target } = op {
                gathers[*target as usize] |= *target as usize <= pc;
            }
        }
        Solver {
            code,
            base,
            flows: Flows::new(code),
            budget: Budget::new(request, !code.fallbacks.is_empty()),
            caution: Caution::None,
            symbols: 0,
            tail_digits,
            wants_only_means: false,
            for_means: None,
            is_approximate: false,
            assumptions: Assumptions::default(),
            sources: Vec::new(),
            formulas: FxHashMap::default(),
            last_rolled: FxHashMap::default(),
            by_content: FxHashMap::default(),
            mappings: FxHashMap::default(),
            tasks: tasks::Tasks::default(),
            hands: hand::Hands::default(),
            folds: FxHashMap::default(),
            writes: IndexSet::from_iter([Vec::new()]),
            sites: Vec::new(),
            site_numbers: FxHashMap::default(),
            gathers,
        }
    }

    fn source(&self, id: SourceId) -> Rc<Source> {
        self.sources[id.0 as usize].clone()
    }

    fn add(&mut self, source: Source) -> Result<SourceId, Stop> {
        let words = source.size();
        self.budget.bytes += 8 * words;
        self.budget.spend(words as u64 / 8)?;
        if self.budget.bytes > crate::limits::SOLVER_BYTES {
            return Err(Stop::TOO_WIDE);
        }
        self.sources.push(Rc::new(source));
        Ok(SourceId(self.sources.len() as u32 - 1))
    }

    /// Small sources that are equal share a number, so that draws from them count as copies of one.
    fn add_listed(&mut self, listed: Listed) -> Result<SourceId, Stop> {
        if listed.endings.len() > 256 {
            return self.add(listed.into());
        }
        let hash = FxBuildHasher.hash_one(&listed);
        if let Some(known) =
            self.by_content.get(&hash).filter(|known| *self.sources[known.0 as usize].listed() == listed)
        {
            return Ok(*known);
        }
        let source = self.add(listed.into())?;
        self.by_content.insert(hash, source);
        Ok(source)
    }

    /// The number of a set of changes to the world.
    fn keep_writes(&mut self, writes: Vec<(Key, Option<Value>)>) -> Writes {
        let bytes = 64 + writes.capacity() * size_of::<(Key, Option<Value>)>();
        let (number, is_new) = self.writes.insert_full(writes);
        self.budget.bytes += if is_new { bytes } else { 0 };
        Writes(number as u32)
    }

    #[inline]
    fn site(&mut self, pc: Pc, to: Reg) -> (u32, Rc<Site>) {
        let number = *self.site_numbers.entry((pc, to)).or_insert_with(|| {
            self.sites.push(Rc::new(Site::new(self.code, &self.flows, pc, to)));
            self.sites.len() as u32 - 1
        });
        (number, self.sites[number as usize].clone())
    }

    #[inline]
    fn formula(&mut self, formula: &Arc<Formula>, pc: Pc) -> Result<SourceId, Stop> {
        if let Some((_, source)) = self.last_rolled.get(&pc).filter(|(last, _)| Arc::ptr_eq(last, formula)) {
            return Ok(*source);
        }
        let source = self.formula_anew(formula)?;
        self.last_rolled.insert(pc, (formula.clone(), source));
        Ok(source)
    }

    fn formula_anew(&mut self, formula: &Formula) -> Result<SourceId, Stop> {
        if let Some(source) = self.formulas.get(formula) {
            return Ok(*source);
        }
        let source: Source = match (Spread::of(formula, self.tail_digits), formula) {
            (Ok(Some(spread)), _) => spread.into(),
            (_, Formula::Number(number)) => Listed::certain(Ok(number.clone())).into(),
            (_, Formula::Dice(_)) => return Err(Stop::TOO_WIDE),
            (_, Formula::Combined(operator, sides)) => {
                let mut side = |side: &Formula| crate::with_stack(|| self.formula_anew(side)).map(|id| self.source(id));
                let (left, right) = (side(&sides.0)?, side(&sides.1)?);
                // Powers of dice can be very long numbers.
                let cost = if *operator == crate::value::Arithmetic::Power { 400 } else { 50 };
                self.budget.spend(
                    (left.ending_count() as u64).saturating_mul(right.ending_count() as u64).saturating_mul(cost),
                )?;
                let work = RefCell::new(Work::default());
                let pairs = left.listed().pairs(right.listed(), |a, b| {
                    // Once long numbers have used up a run's steps, the other pairs are passed over.
                    let mut work = work.borrow_mut();
                    work.add(0).and_then(|()| work.calculate(*operator, a, b))
                });
                work.into_inner().add(0).map_err(|_| Stop::TOO_WIDE)?;
                pairs.into()
            }
        };
        let source = self.add(source)?;
        self.formulas.insert(formula.clone(), source);
        Ok(source)
    }
}

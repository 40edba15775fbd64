//! Remembering tasks by their registers and the parts of the world that they use, and solving recursion by deepening.

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Purpose, Task};
use super::source::{Ending, Listed, SourceId};
use super::tuples::{Tuple, Tuples};
use super::unsettled::is_entangled;
use super::{Solver, Stop};
use crate::limits;
use crate::machine::{Key, Machine, Overlay, Sheets};
use crate::value::Value;

#[derive(Default)]
pub(super) struct Tasks {
    /// The first op, and the values of the registers.
    keys: Tuples,
    /// By key.
    memos: Vec<Memo>,
    /// By function.
    calls: FxHashMap<u32, Calls>,
    /// Those being solved, outermost first.
    open: Vec<Open>,
    /// The outermost open task whose guess the current one has leant on.
    leant_on: Option<usize>,
    /// Results that lean on a guess, and so last only as long as it does.
    provisional: FxHashMap<(Tuple, Overlay), (SourceId, usize)>,
    /// Something was cut for going too deep.
    pub went_too_deep: bool,
}

#[derive(Default)]
struct Memo {
    used: FxHashSet<Key>,
    /// By the entries of the overlay that are among `used`.
    results: FxHashMap<Vec<(Key, Value)>, SourceId>,
}

impl Memo {
    fn seen(&self, world: &Overlay) -> Vec<(Key, Value)> {
        if self.used.is_empty() {
            return Vec::new();
        }
        world.entries().iter().filter(|(key, _)| self.used.contains(key)).cloned().collect()
    }
}

/// How well remembering a function's calls has paid.
#[derive(Default)]
struct Calls {
    hits: u32,
    misses: u32,
    /// States explored for calls that had no endless tail.
    states: usize,
}

struct Open {
    key: Tuple,
    world: Overlay,
    /// What a call to itself is taken to give, in this round of deepening. `None` until there is such a call.
    guess: Option<SourceId>,
}

impl<'a> Solver<'a> {
    /// The endings of the call that the machine has just entered. `None` if it is better run as part of its caller.
    pub(super) fn call(&mut self, machine: &Machine<'a>, caller: Purpose) -> Result<Option<SourceId>, Stop> {
        let (pc, id) = (machine.pc, self.code.owner(machine.pc));
        if self.flows.live(pc).iter().any(|register| is_entangled(machine.get((*register).into()))) {
            return Ok(None);
        }
        self.tasks.keys.push_number(pc);
        self.flows.live(pc).iter().for_each(|register| self.tasks.keys.push(machine.get((*register).into()).clone()));
        let key = self.tasks.keys.finish();
        let known = self.recall(key, &machine.sheets);
        let (function, calls) = (self.code.function(id), self.tasks.calls.entry(id).or_default());
        if known.is_some() {
            calls.hits = calls.hits.saturating_add(1);
            return Ok(known);
        }
        // A long loop called from many starting points passes through the same states each time.
        let shares_states = function.has_open_loop && calls.misses >= 2 && calls.states >= 500;
        // The rounds of a steady loop are explored to their ends, so nothing endless may run inside them.
        let stays_apart = function.is_recursive || (function.has_open_loop && caller == Purpose::Rounds);
        if !stays_apart && (shares_states || (calls.misses >= 64 && calls.hits < calls.misses / 2)) {
            return Ok(None);
        }
        let states = self.budget.states;
        let source = self.solve_anew(key, &self.task_at(machine, pc, Purpose::Call), &machine.sheets)?;
        let is_whole = function.has_open_loop
            && self
                .source(source)
                .listed()
                .endings
                .iter()
                .all(|(ending, _)| *ending != Ending::Cut && ending.tail().is_none());
        let calls = self.tasks.calls.entry(id).or_default();
        calls.misses += 1;
        calls.states += if is_whole { self.budget.states - states } else { 0 };
        Ok(Some(source))
    }

    /// The task that starts at `pc` with the machine's registers.
    pub(super) fn task_at(&self, machine: &Machine<'a>, pc: u32, purpose: Purpose) -> Task {
        let registers = self.flows.live(pc).iter().map(|register| (*register, machine.get((*register).into()).clone()));
        Task { pc, registers: registers.collect(), world: machine.sheets.overlay.clone(), purpose, draw: None }
    }

    /// `caller` is told what the task used.
    pub(super) fn task(&mut self, task: &Task, caller: &Sheets<'a>) -> Result<SourceId, Stop> {
        let keys = &mut self.tasks.keys;
        // Tasks of several kinds may start at one op.
        keys.push_number(task.pc);
        keys.push_number(match task.purpose {
            Purpose::Round { until, .. } => until,
            Purpose::Turn(head) | Purpose::Tally(head) => head,
            _ => u32::MAX,
        });
        keys.push_number(task.draw.map_or(u32::MAX, |(_, to)| to));
        task.registers.iter().for_each(|(_, value)| keys.push(value.clone()));
        keys.push_number(task.draw.map_or(-1, |(source, _)| i64::from(source.0)));
        let key = keys.finish();
        self.recall(key, caller).map_or_else(|| self.solve_anew(key, task, caller), Ok)
    }

    #[inline]
    fn recall(&mut self, key: Tuple, caller: &Sheets<'a>) -> Option<SourceId> {
        let memo = self.tasks.memos.get(key.0 as usize)?;
        self.budget.work += 2 + memo.used.len() as u64;
        let known = memo.results.get(&memo.seen(&caller.overlay))?;
        caller.note_used(memo.used.iter().copied());
        Some(*known)
    }

    fn solve_anew(&mut self, key: Tuple, task: &Task, caller: &Sheets<'a>) -> Result<SourceId, Stop> {
        let depth = self.tasks.open.len();
        if let Some(source) = self.guess(key, &task.world)? {
            return Ok(source);
        }
        if depth >= limits::CALL_DEPTH {
            self.tasks.went_too_deep = true;
            return self.add(Listed::certain(Ending::Cut).into());
        }
        self.tasks.open.push(Open { key, world: task.world.clone(), guess: None });
        let outer = self.tasks.leant_on.take();
        let solved = crate::with_stack(|| self.deepen(task, depth));
        self.tasks.open.pop();
        let leant_on = self.tasks.leant_on.filter(|on| *on < depth);
        self.tasks.leant_on = leant_on.into_iter().chain(outer).min();
        let (source, used) = solved?;
        caller.note_used(used.iter().copied());
        if let Some(on) = leant_on {
            self.tasks.provisional.insert((key, task.world.clone()), (source, on));
            return Ok(source);
        }
        if self.tasks.memos.len() <= key.0 as usize {
            self.tasks.memos.resize_with(key.0 as usize + 1, Memo::default);
        }
        let memo = &mut self.tasks.memos[key.0 as usize];
        if !used.is_subset(&memo.used) {
            memo.used.extend(used);
            memo.results.clear();
        }
        let seen = memo.seen(&task.world);
        self.budget.bytes += 128 + seen.capacity() * size_of::<(Key, Value)>();
        memo.results.insert(seen, source);
        Ok(source)
    }

    /// What stands for a task that is already being solved, or that leans on one that is.
    fn guess(&mut self, key: Tuple, world: &Overlay) -> Result<Option<SourceId>, Stop> {
        let provisional = &self.tasks.provisional;
        let (source, on) = match self.tasks.open.iter().position(|open| open.key == key && open.world == *world) {
            Some(on) => {
                let guess =
                    self.tasks.open[on].guess.map_or_else(|| self.add(Listed::certain(Ending::Cut).into()), Ok)?;
                (*self.tasks.open[on].guess.insert(guess), on)
            }
            None if !provisional.is_empty()
                && let Some(known) = provisional.get(&(key, world.clone())) =>
            {
                *known
            }
            None => return Ok(None),
        };
        self.tasks.leant_on = self.tasks.leant_on.into_iter().chain([on]).min();
        Ok(Some(source))
    }

    /// Solves the task again and again, each time with its last result for its calls to itself, until little is left cut.
    fn deepen(&mut self, task: &Task, depth: usize) -> Result<(SourceId, FxHashSet<Key>), Stop> {
        let is_recursive = self.code.function(self.code.owner(task.pc)).is_recursive;
        let (mut all_used, mut last_cut) = (FxHashSet::default(), f64::INFINITY);
        for round in 1.. {
            let (mut source, used) = self.explore(task)?;
            all_used.extend(used);
            let calls_itself = self.tasks.open[depth].guess.is_some();
            let cut = if is_recursive || calls_itself { self.source(source).listed().cut() } else { 0.0 };
            if cut > 0.0 {
                source = self.add(self.source(source).listed().clone().rounded().into())?;
            }
            if calls_itself {
                self.tasks.provisional.retain(|_, (_, on)| *on < depth);
            }
            // What an outer guess leaves cut, only that task's next round can mend.
            let is_stuck = round >= limits::CALL_DEPTH || last_cut - cut <= cut * 1e-3;
            if !calls_itself || cut < 0.1_f64.powi(self.tail_digits as i32 - 1) || is_stuck {
                self.tasks.went_too_deep |= calls_itself && is_stuck;
                return Ok((source, all_used));
            }
            (self.tasks.open[depth].guess, last_cut) = (Some(source), cut);
        }
        Err(Stop::TOO_WIDE)
    }
}

//! Solving one task: how far to explore it, and when to cut it short or give up.

use houserule_odds::Target;
use rustc_hash::FxHashSet;

use super::advance::Step;
use super::counters::{Counting, Endless};
use super::graph::{Graph, Node, Purpose, Task};
use super::source::{Ending, Listed, SourceId};
use super::unsettled::{Kind, holds_unsettled, is_lazy, kind_of};
use super::{Caution, Solver, Stop};
use crate::machine::{Key, Sheets};

/// A loop that is not known to be endless may only be long. The further it has gone, the less of it must be left for it to be cut.
const DOUBTFUL_CUTS: [(usize, f64); 3] = [(131_072, 1e-13), (16_384, 1e-100), (2_048, 1e-290)];
/// How often to look up from the work, in nodes and in steps.
const CHECK_NODES: usize = 1_024;
const CHECK_WORK: u64 = 500_000;

impl<'a> Solver<'a> {
    /// All the task's endings, and the parts of the world that it used.
    pub(super) fn explore(&mut self, task: &Task) -> Result<(SourceId, FxHashSet<Key>), Stop> {
        loop {
            let raised = match (self.caution, self.explore_once(task)) {
                (Caution::None, Err(Stop::Hasty)) => Caution::Some,
                (Caution::Some, Err(Stop::Hasty)) => Caution::Full,
                (_, explored) => return explored,
            };
            self.caution = self.caution.max(raised);
        }
    }

    fn explore_once(&mut self, task: &Task) -> Result<(SourceId, FxHashSet<Key>), Stop> {
        self.budget.spend(100)?;
        let mut graph = Graph::new(self, task);
        let source = match graph.begin(self, task)? {
            Target::Exit(exit) => match &graph.exits[exit as usize] {
                Ending::Value(value, _)
                    if let (Some(Kind::Sum(sum)), false) = (kind_of(value), graph.is_bare_sum(self, value)) =>
                {
                    self.sum(sum)?
                }
                ending => self.add_listed(Listed::certain(ending.clone()))?,
            },
            Target::Node(_) => match self.count(task, &graph.machine.sheets)? {
                Some(Endless { means: Some(means), .. }) if self.wants_only_means => self.add(means.into())?,
                endless => {
                    graph.explore(self, endless.is_some())?;
                    let low = endless.as_ref().and_then(|endless| graph.least_beyond(self, endless));
                    let listed =
                        graph.absorb(self, |followed| endless?.completed(&self.drawn(followed.clone()), low))?;
                    self.mixed(listed)?
                }
            },
        };
        Ok((source, graph.machine.sheets.used.unwrap_or_default().into_inner()))
    }

    /// Explores the task with its counters taken out, if it has any, and tells `sheets` what that used.
    fn count(&mut self, task: &Task, sheets: &Sheets<'a>) -> Result<Option<Endless>, Stop> {
        // A caller's counters would be taken for this task's own.
        let is_open = self.code.function(self.code.owner(task.pc)).has_open_loop
            && task.registers.iter().all(|(_, value)| is_lazy(value) || !holds_unsettled(value))
            && task.world.entries().iter().all(|(_, value)| !holds_unsettled(value))
            && !matches!(task.purpose, Purpose::Turn(_));
        let Some(counters) = is_open.then(|| self.flows.counters(task.pc)).filter(|counters| !counters.is_empty())
        else {
            return Ok(None);
        };
        let (mut graph, mut endless) = (Graph::new(self, task), None);
        graph.counting = Some(Counting::new(counters));
        if let Target::Node(first) = graph.begin(self, task)? {
            graph.start_at(first);
            graph.explore(self, false)?;
            endless = graph.endless()?;
        }
        sheets.note_used(graph.machine.sheets.used.unwrap_or_default().into_inner());
        Ok(endless)
    }
}

impl<'a> Graph<'a> {
    pub(super) fn begin(&mut self, solver: &mut Solver<'a>, task: &Task) -> Result<Target, Stop> {
        // A turn starts at the head of its loop, which is where it was decided on.
        let start = if matches!(task.purpose, Purpose::Turn(_)) { Step::RunPast } else { Step::Run };
        self.advance_from(solver, task.draw.map_or(start, |(source, to)| Step::Branch(source, to)))
    }

    /// A chain starts at node 0, but rewards are numbered after the node that they lead to.
    fn start_at(&mut self, first: u32) {
        let nodes = self.nodes.drain(..).rev().map(|node| match node {
            Node::Reward { counter, amount, next } => Node::Reward { counter, amount, next: first - next },
            fork => fork,
        });
        self.nodes = nodes.collect::<Vec<_>>().into_iter().collect();
    }

    pub(super) fn explore(&mut self, solver: &mut Solver<'a>, is_endless: bool) -> Result<(), Stop> {
        let tail = 0.1_f64.powi(solver.tail_digits as i32);
        let mut next_cut = if is_endless { 32 } else { DOUBTFUL_CUTS[2].0 };
        let (mut checked_nodes, mut checked_work) = (self.chain.node_count(), solver.budget.work);
        let mut counted = checked_nodes;
        while let explored = self.chain.node_count()
            && explored < self.nodes.len()
        {
            let waiting = self.nodes.len() - explored;
            if explored >= checked_nodes + CHECK_NODES
                || solver.budget.work >= checked_work + CHECK_WORK
                || self.nodes.len() > counted + 100 * CHECK_NODES
            {
                solver.budget.work += std::mem::take(&mut self.states.hashed);
                solver.budget.states += self.nodes.len() - counted;
                // The first few nodes pay for calls that the others will find remembered.
                let recent = if checked_nodes < 16 {
                    0
                } else {
                    (solver.budget.work - checked_work) / (explored - checked_nodes).max(1) as u64
                };
                // Where an estimate will do, the waiting nodes are taken to lead to as many more as those before them did.
                let growth =
                    if solver.budget.is_impatient { (waiting / explored.max(1)).clamp(1, 16).pow(2) } else { 1 };
                solver
                    .budget
                    .check(recent.saturating_mul((waiting * growth) as u64) / 2, self.bytes() + solver.hands.bytes())?;
                (checked_nodes, checked_work, counted) = (explored, solver.budget.work, self.nodes.len());
            }
            if explored == next_cut {
                next_cut += if is_endless { next_cut / 2 } else { next_cut };
                // An endless exploration is long and thin.
                let doubtful = DOUBTFUL_CUTS
                    .iter()
                    .find(|(nodes, _)| explored >= *nodes && self.may_be_endless && waiting * 8 < explored);
                let limit = if is_endless { Some(tail) } else { doubtful.map(|(_, limit)| *limit) };
                if limit.is_some_and(|limit| self.chain.little_escapes(explored, limit)) {
                    self.cut_back(tail);
                    break;
                }
            }
            self.expand(solver)?;
        }
        solver.budget.states += self.nodes.len() - counted;
        solver.budget.check(0, self.bytes())
    }

    /// Keeps no more nodes than it takes to leave less than `tail` unexplored.
    fn cut_back(&mut self, tail: f64) {
        let (mut too_few, mut enough) = (0, self.chain.node_count());
        while enough - too_few > 1 + enough / 16 {
            let middle = (too_few + enough) / 2;
            if self.chain.little_escapes(middle, tail) { enough = middle } else { too_few = middle }
        }
        self.chain.truncate(enough);
    }
}

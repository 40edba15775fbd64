//! Exploring one task into a chain, with a node for each different state in which a run forks.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use dashu_int::UBig;
use houserule_odds::{Chain, SplitId, Target};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::advance::Step;
use super::counters::Counting;
use super::hand::Revealed;
use super::site::{NO_REGISTER, Site};
use super::source::{Ending, Listed, SourceId, Writes};
use super::states::{States, open_frame};
use super::steady::Steady;
use super::tuples::Tuple;
use super::unsettled::is_lazy;
use super::{Solver, Stop};
use crate::code::{Pc, Reg};
use crate::fault::Fault;
use crate::machine::{Machine, Overlay, Sheets};
use crate::value::Value;

/// A stretch of code to find all the endings of.
#[derive(Clone)]
pub(super) struct Task {
    pub pc: Pc,
    pub registers: Vec<(Reg, Value)>,
    pub world: Overlay,
    pub purpose: Purpose,
    /// A register to be drawn from a source first.
    pub draw: Option<(SourceId, Reg)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// The whole goal, whose results are shown to someone.
    Goal,
    /// The argument of `chance_of` or `mean_of`.
    Estimate,
    Call,
    /// One round of a loop, which ends at `until` with its result in `total`.
    Round {
        until: Pc,
        total: Reg,
    },
    /// One round of the loop with this head, which ends with a list of what it added to each total.
    Tally(Pc),
    /// One time through the loop with this head, condition and all. It ends with what it added and the loop's other variables.
    Turn(Pc),
    /// The rounds of a steady loop, each of which ends with a snapshot.
    Rounds,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Fork {
        site: u32,
        on: Choice,
        core: Tuple,
        rest: Tuple,
    },
    /// On the way to `next`, a counter gains the amount with this number.
    Reward {
        counter: u32,
        amount: u32,
        next: u32,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Choice {
    Draw(SourceId),
    /// How many dice of a hand show certain faces.
    Reveal(u32),
}

/// Where one branch of a fork stops, whatever the rest of the state is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Landing {
    State(Tuple),
    Exit(u32),
}

pub(super) struct Graph<'a> {
    pub machine: Machine<'a>,
    pub purpose: Purpose,
    /// The ops at which it ends, other than by returning.
    pub until: [Pc; 2],
    /// The world that the task started in.
    pub before: Overlay,
    /// Whether a register may hold a lazy value.
    pub has_lazy: bool,
    /// Whether one did at the start.
    pub takes_lazy: bool,
    /// Some fork is in an open loop or a recursion.
    pub may_be_endless: bool,
    pub counting: Option<Counting>,
    /// The loop whose rounds it holds.
    pub steady: Option<Rc<Steady>>,
    /// By head: how often a run has come to a steady loop.
    pub loop_entries: FxHashMap<Pc, i64>,
    pub nodes: IndexSet<Node, FxBuildHasher>,
    pub exits: IndexSet<Ending, FxBuildHasher>,
    /// What the exits' values hold.
    exit_items: usize,
    pub chain: Chain,
    pub states: States,
    pub revealed: Revealed,
    branches: FxHashMap<(u32, SourceId, Tuple), (SplitId, Range<usize>)>,
    landings: Vec<Landing>,
    splits: FxHashMap<SourceId, SplitId>,
    targets: FxHashMap<(Tuple, Tuple), Target>,
    edges: Vec<Target>,
}

impl<'a> Graph<'a> {
    pub fn new(solver: &Solver<'a>, task: &Task) -> Graph<'a> {
        let used = (!solver.code.fallbacks.is_empty()).then(RefCell::default);
        let sheets = Sheets { overlay: task.world.clone(), used, ..Sheets::new(solver.code, solver.base.clone()) };
        let mut machine = Machine::new(sheets, solver.budget.for_player);
        open_frame(&mut machine, 0, task.pc);
        task.registers.iter().for_each(|(register, value)| machine.set(*register, value.clone()));
        let takes_lazy = task.registers.iter().any(|(_, value)| is_lazy(value));
        Graph {
            machine,
            purpose: task.purpose,
            until: match task.purpose {
                Purpose::Round { until, .. } => [until; 2],
                Purpose::Tally(head) => [solver.flows.loop_at(head).end - 1; 2],
                Purpose::Turn(head) => [solver.flows.loop_at(head).end - 1, solver.flows.loop_at(head).end],
                _ => [Pc::MAX; 2],
            },
            before: task.world.clone(),
            has_lazy: takes_lazy,
            takes_lazy,
            may_be_endless: false,
            counting: None,
            steady: None,
            loop_entries: FxHashMap::default(),
            revealed: Revealed::default(),
            nodes: IndexSet::default(),
            exits: IndexSet::default(),
            exit_items: 0,
            chain: Chain::default(),
            states: States::default(),
            branches: FxHashMap::default(),
            landings: Vec::new(),
            splits: FxHashMap::default(),
            targets: FxHashMap::default(),
            edges: Vec::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.states.bytes()
            + self.revealed.bytes()
            + self.nodes.len() * 48
            + self.targets.len() * 24
            + self.chain.edge_count() * 4
            + self.exits.len() * 80
            + self.exit_items * size_of::<Value>()
    }

    pub fn exit(&mut self, ending: impl Into<Ending>) -> Target {
        let (exit, is_new) = self.exits.insert_full(ending.into());
        if is_new && let Ending::Value(value, _) = &self.exits[exit] {
            self.exit_items += value.bulk().0;
        }
        Target::Exit(exit as u32)
    }

    /// The node for a fork at a site, from the machine's state.
    pub fn fork(&mut self, solver: &Solver<'a>, on: Choice, number: u32, site: &Site) -> Target {
        let rewards = self.counting.as_mut().map(|counting| counting.take_rewards(&mut self.machine, &solver.flows));
        site.simplify(&mut self.machine);
        site.count_down(&mut self.machine);
        if !self.may_be_endless && self.steady.is_none() {
            let code = solver.code;
            let frames = self.machine.callers.iter().map(|caller| caller.resume).chain([self.machine.pc]);
            self.may_be_endless = frames
                .map(|pc| code.function(code.owner(pc)))
                .any(|function| function.has_open_loop || function.is_recursive);
        }
        let core = self.states.save_core(&self.machine, site);
        let rest = self.states.save_rest(&self.machine, &solver.flows, site, number);
        let mut node = self.nodes.insert_full(Node::Fork { site: number, on, core, rest }).0 as u32;
        for (counter, amount) in rewards.into_iter().flatten() {
            node = self.nodes.insert_full(Node::Reward { counter, amount, next: node }).0 as u32;
        }
        Target::Node(node)
    }

    /// Adds the next node that has been found to the chain.
    pub fn expand(&mut self, solver: &mut Solver<'a>) -> Result<(), Stop> {
        let (number, source, core, rest) = match self.nodes[self.chain.node_count()] {
            Node::Fork { site, on: Choice::Draw(source), core, rest } => (site, source, core, rest),
            Node::Fork { site, on: Choice::Reveal(reveal), core, rest } => {
                return self.expand_reveal(solver, site, reveal, (core, rest));
            }
            Node::Reward { next, .. } => {
                let certain = self.chain.add_split(&[UBig::ONE], &UBig::ONE);
                self.chain.push_node(certain, &[Target::Node(next)]);
                return Ok(());
            }
        };
        let site = solver.sites[number as usize].clone();
        let (split, landings) = match self.branches.get(&(number, source, core)) {
            Some(known) => known.clone(),
            None => {
                let branches = self.branch(solver, &site, source, core)?;
                self.branches.insert((number, source, core), branches.clone());
                branches
            }
        };
        solver.budget.work += landings.len() as u64;
        self.edges.clear();
        for place in landings {
            let target = match self.landings[place] {
                Landing::Exit(exit) => Target::Exit(exit),
                Landing::State(landing) if let Some(known) = self.targets.get(&(landing, rest)) => *known,
                Landing::State(landing) => {
                    self.restore(solver, &site, landing, rest);
                    let target = self.run_on(solver)?;
                    self.targets.insert((landing, rest), target);
                    target
                }
            };
            self.edges.push(target);
        }
        self.chain.push_node(split, &self.edges);
        Ok(())
    }

    /// Runs the site's stretch with a value in its register.
    #[inline]
    pub fn land(
        &mut self,
        solver: &mut Solver<'a>,
        site: &Site,
        core: Tuple,
        (value, writes): (&Value, Writes),
    ) -> Landing {
        self.has_lazy = self.states.restore_core(&mut self.machine, site, core) | is_lazy(value);
        if site.to != NO_REGISTER {
            self.machine.set(site.to, value.clone());
        }
        self.machine.steps = 0;
        if let Err(fault) = self.run_stretch(solver, site) {
            return Landing::Exit(self.exits.insert_full(Err(fault).into()).0 as u32);
        }
        if site.simplifies() {
            solver.site(self.machine.pc, NO_REGISTER).1.simplify(&mut self.machine);
        }
        Landing::State(self.states.save_landing(&self.machine, &solver.flows, site, writes))
    }

    /// Runs the site's stretch for each ending of the source, and merges those that land alike.
    fn branch(
        &mut self,
        solver: &mut Solver<'a>,
        site: &Rc<Site>,
        id: SourceId,
        core: Tuple,
    ) -> Result<(SplitId, Range<usize>), Stop> {
        let source = solver.source(id);
        let Listed { endings, denominator } = source.listed();
        solver.budget.spend(8 * endings.len() as u64)?;
        let mut landed: IndexSet<Landing, FxBuildHasher> =
            IndexSet::with_capacity_and_hasher(endings.len(), FxBuildHasher);
        let mut places = Vec::with_capacity(endings.len());
        for (ending, _) in endings {
            solver.budget.spend(0)?;
            solver.budget.hold(self.bytes())?;
            let mut exit = |ending: Ending| Landing::Exit(self.exits.insert_full(ending).0 as u32);
            let landing = match ending {
                Ending::Value(value, writes) => self.land(solver, site, core, (value, *writes)),
                Ending::Fault(fault) => {
                    exit(Ending::Fault(fault.clone().at(solver.code.span(site.pc.saturating_sub(1)))))
                }
                Ending::Cut => exit(Ending::Cut),
            };
            places.push(landed.insert_full(landing).0);
        }
        let is_unmerged = landed.len() == endings.len();
        let split = match self.splits.get(&id).filter(|_| is_unmerged) {
            Some(split) => *split,
            None => {
                let mut weights = vec![UBig::ZERO; landed.len()];
                places.into_iter().zip(endings).for_each(|(place, (_, weight))| weights[place] += weight);
                let split = self.chain.add_split(&weights, denominator);
                self.splits.extend(is_unmerged.then_some((id, split)));
                split
            }
        };
        let first = self.landings.len();
        self.landings.extend(landed);
        Ok((split, first..self.landings.len()))
    }

    /// Brings back the whole state at a landing.
    #[inline]
    pub fn restore(&mut self, solver: &Solver<'a>, site: &Site, landing: Tuple, rest: Tuple) {
        let lazy_passengers = self.states.restore_rest(&mut self.machine, &solver.flows, site, rest);
        let (writes, lazy_core) = self.states.restore_landing(&mut self.machine, &solver.flows, site, landing);
        self.has_lazy = lazy_passengers || lazy_core;
        self.write(solver, writes);
    }

    /// Runs on to the next fork or the end, from a state that has just been brought back.
    #[inline]
    pub fn run_on(&mut self, solver: &mut Solver<'a>) -> Result<Target, Stop> {
        self.machine.steps = 0;
        // One fork may have many branches, each as long as a whole run and as large as any value.
        solver.budget.spend(0)?;
        solver.budget.hold(self.bytes())?;
        self.advance_from(solver, Step::Run)
    }

    /// Pushes all the mass through the chain. `complete` may say what becomes of the mass that gets past its nodes, which is otherwise cut.
    pub fn absorb(
        &self,
        solver: &Solver<'a>,
        complete: impl FnOnce(&Listed) -> Option<Listed>,
    ) -> Result<Listed, Stop> {
        let absorbed = self.chain.absorb(&[(0, UBig::ONE)])?;
        let trapped =
            absorbed.trapped.into_iter().map(|(node, weight)| (Ending::Fault(self.no_way_out(solver, node)), weight));
        let followed =
            Listed::gathered(self.exits.iter().cloned().zip(absorbed.exits).chain(trapped), absorbed.denominator);
        if absorbed.unexplored.is_zero() {
            return Ok(followed);
        }
        let cut = [(Ending::Cut, absorbed.unexplored)];
        Ok(complete(&followed)
            .unwrap_or_else(|| Listed::gathered(followed.endings.into_iter().chain(cut), followed.denominator)))
    }

    fn no_way_out(&self, solver: &Solver<'a>, node: u32) -> Fault {
        match self.nodes[node as usize] {
            Node::Reward { next, .. } => self.no_way_out(solver, next),
            Node::Fork { site, .. } => {
                let pc = solver.sites[site as usize].pc;
                let place = solver.flows.loops_around(pc).last().map_or(pc.saturating_sub(1), |ops| ops.end - 1);
                Fault::new("This goes round for ever: no roll leads out of it.")
                    .hint("Check the condition that should end it.")
                    .at(solver.code.span(place))
            }
        }
    }
}

//! A `for` whose rounds are all alike. One round is explored from each state that it can start in, and mass goes round that one chain.

use std::ops::Range;
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use houserule_odds::{Onward, Target};

use super::advance::Step;
use super::flow::Flows;
use super::graph::{Graph, Purpose, Task};
use super::source::{Ending, Listed, SourceId};
use super::unsettled::{Kind, Snapshot, holds_unsettled, is_entangled, is_lazy, kind_of};
use super::{Solver, Stop};
use crate::code::{Op, Pc, Reg};
use crate::value::Value;

/// With fewer rounds to go, exploring each costs no more.
const FEWEST_ROUNDS: i64 = 6;
/// A loop that is entered in more states than this is explored whole, so that they merge.
const MOST_ENTRIES: i64 = 8;

pub(super) struct Steady {
    pub head: Pc,
    function: Range<Pc>,
    /// The ops after the head from which the loop can go round again.
    inside: FixedBitSet,
    /// The registers that those read or write.
    touched: FixedBitSet,
}

impl Steady {
    /// `None` unless the loop is a `for` with no open loop in it, which reads its variable only on the way out.
    pub fn of(flows: &Flows<'_>, ops: &Range<Pc>) -> Option<Steady> {
        let Op::Next { item, .. } = *flows.op(ops.start) else { return None };
        let function = flows.code.function(flows.code.owner(ops.start));
        let mut inside = flows.going_round(ops);
        inside.remove(ops.start as usize);
        let mut touched = FixedBitSet::with_capacity(function.registers as usize);
        for pc in flows.reached(ops.clone()).filter(|pc| inside.contains(*pc as usize)) {
            match *flows.op(pc) {
                Op::Estimate { .. } => return None,
                Op::Jump { target } if target <= pc && !matches!(flows.op(target), Op::Next { .. }) => return None,
                op => touched.extend(op.inputs(flows.code).into_iter().chain(op.outputs()).map(|used| used as usize)),
            }
        }
        (!touched.contains(item as usize)).then(|| Steady {
            head: ops.start,
            function: function.ops.clone(),
            inside,
            touched,
        })
    }

    /// Whether a round is over at this op.
    #[inline]
    pub fn stops_at(&self, pc: Pc) -> bool {
        !self.inside.contains(pc as usize) && self.function.contains(&pc)
    }

    fn carried<'s>(&'s self, flows: &'s Flows<'_>, pc: Pc) -> impl Iterator<Item = Reg> + 's {
        flows.live(pc).iter().copied().filter(|register| self.touched.contains(*register as usize))
    }
}

pub(super) fn snapshot_of(ending: &Ending) -> Option<&Snapshot> {
    match ending {
        Ending::Value(value, _) if let Some(Kind::Snapshot(snapshot)) = kind_of(value) => Some(snapshot),
        _ => None,
    }
}

impl<'a> Graph<'a> {
    /// The run is about to fork. If that is in a steady loop, it forks on how the whole loop ends instead.
    pub(super) fn repeat(&mut self, solver: &mut Solver<'a>, draw: (SourceId, Reg)) -> Result<Option<Step>, Stop> {
        let pc = self.machine.pc;
        let loops = solver.flows.steady_loops(pc).filter(|(ops, steady)| self.goes_round(ops) && !steady.stops_at(pc));
        let rounds_after_this = |steady: &Steady| {
            let Op::Next { cursor, source, .. } = solver.code.ops[steady.head as usize] else { return None };
            self.machine.rounds_left(cursor, source).filter(|left| *left >= FEWEST_ROUNDS)
        };
        let found = loops.filter_map(|(_, steady)| Some((rounds_after_this(steady)?, steady.clone()))).last();
        let Some((rounds, steady)) = found else { return Ok(None) };
        let Op::Next { cursor, .. } = solver.code.ops[steady.head as usize] else { return Ok(None) };
        let entries = self.loop_entries.entry(steady.head).or_default();
        *entries += 1;
        if *entries > (rounds / MOST_ENTRIES).clamp(1, MOST_ENTRIES) {
            return Ok(None);
        }
        let carried = steady.carried(&solver.flows, pc).filter(|register| *register != draw.1);
        let registers: Vec<(Reg, Value)> =
            carried.map(|register| (register, self.machine.get(register.into()).clone())).collect();
        if registers.iter().any(|(_, value)| is_entangled(value) || (!is_lazy(value) && holds_unsettled(value))) {
            return Ok(None);
        }
        let world = self.machine.sheets.overlay.clone();
        let task = Task { pc, registers, world, purpose: Purpose::Rounds, draw: Some(draw) };
        let drifted = u32::try_from(rounds).map_or(Ok(None), |rounds| self.drift(solver, &steady, &task, rounds))?;
        let listed = match drifted {
            None => self.go_round(solver, &steady, &task, rounds as u64 + 1)?,
            drifted => drifted,
        };
        let Some(listed) = listed else { return Ok(None) };
        // The loop's own variables come back in the snapshot. What they hold now must not keep states apart.
        steady.carried(&solver.flows, steady.head).for_each(|register| self.machine.set(register, Value::Int(0)));
        self.machine.pc = steady.head;
        Ok(Some(Step::Branch(solver.add(listed.into())?, cursor)))
    }

    pub(super) fn of_rounds(solver: &Solver<'a>, task: &Task, steady: &Rc<Steady>) -> Graph<'a> {
        let mut graph = Graph::new(solver, task);
        graph.steady = Some(steady.clone());
        graph
    }

    /// How the loop ends after so many rounds, of which the task finishes the first.
    fn go_round(
        &mut self,
        solver: &mut Solver<'a>,
        steady: &Rc<Steady>,
        task: &Task,
        rounds: u64,
    ) -> Result<Option<Listed>, Stop> {
        let Op::Next { item, cursor, source, .. } = *solver.flows.op(steady.head) else { return Ok(None) };
        let mut graph = Graph::of_rounds(solver, task, steady);
        let onward = graph.explore_rounds(solver, task, steady, item, rounds)?;
        self.machine.sheets.note_used(graph.machine.sheets.used.take().unwrap_or_default().into_inner());
        let Some(repeated) = graph.chain.repeat(&onward, rounds)? else { return Ok(None) };

        let next_place = self.machine.get(cursor.into()).as_int().unwrap_or_default();
        let endings = repeated.exits.into_iter().map(|(exit, round, weight)| {
            let mut ending = graph.exits[exit as usize].clone();
            if let (Some(round), Some(mut snapshot), Ending::Value(value, _)) =
                (round, snapshot_of(&ending).cloned(), &mut ending)
            {
                let found = self.machine.item_at(source, next_place + round as i64 - 1);
                snapshot.registers.extend(found.map(|found| (item, found)));
                *value = Kind::Snapshot(snapshot).into();
            }
            (ending, weight)
        });
        Ok(Some(Listed { endings: endings.collect(), denominator: repeated.denominator }))
    }

    /// Explores as many rounds as find new states, and says where each exit leads.
    fn explore_rounds(
        &mut self,
        solver: &mut Solver<'a>,
        task: &Task,
        steady: &Rc<Steady>,
        item: Reg,
        rounds: u64,
    ) -> Result<Vec<Onward>, Stop> {
        let mut onward = Vec::new();
        self.begin(solver, task)?;
        for round in 1..=rounds {
            self.explore(solver, false)?;
            if onward.len() == self.exits.len() {
                break;
            }
            for exit in onward.len()..self.exits.len() {
                let ending = self.exits[exit].clone();
                onward.push(match (snapshot_of(&ending), &ending) {
                    (Some(snapshot), Ending::Value(_, writes)) if snapshot.pc == steady.head && round < rounds => {
                        self.machine.sheets.overlay = self.before.clone();
                        self.write(solver, *writes);
                        Onward::Goes(self.start_round(solver, snapshot)?)
                    }
                    (Some(snapshot), _) if solver.flows.is_live(snapshot.pc, item) => Onward::RestsByRound,
                    _ => Onward::Rests,
                });
            }
        }
        Ok(onward)
    }

    fn start_round(&mut self, solver: &mut Solver<'a>, snapshot: &Snapshot) -> Result<Target, Stop> {
        self.machine.callers.clear();
        super::states::open_frame(&mut self.machine, 0, snapshot.pc + 1);
        solver.flows.live(snapshot.pc + 1).iter().for_each(|register| self.machine.set(*register, Value::Int(0)));
        snapshot.registers.iter().for_each(|(register, value)| self.machine.set(*register, value.clone()));
        self.has_lazy = false;
        solver.budget.work += 20;
        self.run_on(solver)
    }

    /// Ends a round with where it stopped and the loop's live variables.
    pub(super) fn end_round(&mut self, solver: &mut Solver<'a>, steady: &Steady) -> Result<Step, Stop> {
        let pc = self.machine.pc;
        if let Some(register) = self.first_lazy(steady.carried(&solver.flows, pc)) {
            return self.force(solver, register);
        }
        let value = |register: Reg| (register, self.machine.get(register.into()).clone());
        let registers = steady.carried(&solver.flows, pc).map(value).collect();
        Ok(Step::End(Ok(Kind::Snapshot(Snapshot { pc, registers }).into())))
    }

    /// The machine is at the head of a steady loop, and goes on from where that ended.
    pub(super) fn resume(&mut self, snapshot: &Snapshot, exit: Pc) -> Step {
        snapshot.registers.iter().for_each(|(register, value)| self.machine.set(*register, value.clone()));
        self.machine.pc = if snapshot.pc == self.machine.pc { exit } else { snapshot.pc };
        Step::Run
    }
}

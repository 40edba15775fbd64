//! A `while` whose course no die can change, though each turn adds dice to its totals. One total becomes a sum, and several a hand.

use super::advance::Step;
use super::flow::Carried;
use super::graph::{Graph, Purpose};
use super::source::{Ending, Listed};
use super::unsettled::{Kind, Sum, is_entangled, is_lazy_list};
use super::{Caution, Solver, Stop};
use crate::code::{Pc, Reg};
use crate::value::Value;

/// What a turn costs, in steps, even if it is remembered.
const TURN_STEPS: u64 = 100;

impl<'a> Graph<'a> {
    /// The machine is at the head of a loop. Takes turns for as long as each leaves the other variables certain.
    pub(super) fn take_turns(&mut self, solver: &mut Solver<'a>) -> Result<Step, Stop> {
        let head = self.machine.pc;
        let Some(carried) = solver.flows.carried(head) else {
            solver.gathers[head as usize] = false;
            return Ok(Step::Run);
        };
        let Carried { totals, others } = &*carried;
        // A turn cannot take a pool along, and listing one would cost more than taking turns saves.
        let mut live = solver.flows.live(head).iter().map(|register| self.machine.get((*register).into()));
        if live.any(|value| is_entangled(value) || is_lazy_list(value)) {
            return self.lazily(solver);
        }
        let is_alone = |register: &Reg| *totals == [*register];
        if let Some(shared) = self.first_lazy(solver.flows.live(head).iter().copied().filter(|live| !is_alone(live))) {
            return self.force(solver, shared);
        }
        let get = |register: &Reg| (*register, self.machine.get((*register).into()).clone());
        let (totals_before, others_before): (Vec<_>, Vec<_>) =
            (totals.iter().map(get).collect(), others.iter().map(get).collect());
        let so_far = match &totals_before[..] {
            [(_, total)] => Sum::of(total),
            _ => (solver.caution < Caution::Full).then(Sum::default),
        };
        let Some(mut sum) = so_far.filter(|_| self.counting.is_none()) else { return self.lazily(solver) };
        let ops = solver.flows.loop_at(head);
        totals.iter().for_each(|total| self.machine.set(*total, Value::Int(0)));
        while self.machine.pc == head && solver.gathers[head as usize] {
            let turn = solver.task(&solver.task_at(&self.machine, head, Purpose::Turn(head)), &self.machine.sheets)?;
            let split = split_off_gain(solver.source(turn).listed());
            let split = split.map(|(course, gain)| solver.add_listed(gain).map(|gain| (course, gain))).transpose()?;
            let Some((course, gain)) =
                split.filter(|(_, gain)| totals.len() > 1 || solver.source(*gain).numbers().is_some())
            else {
                solver.gathers[head as usize] = false;
                break;
            };
            // A loop that gets nowhere is left to the chain, which can tell that it never ends.
            let is_same = |(other, value): (&Reg, &Value)| self.machine.get((*other).into()) == value;
            if course[0] != Value::Bool(true) && others.iter().zip(&course[1..]).all(is_same) {
                solver.gathers[head as usize] = false;
                break;
            }
            solver.budget.spend(TURN_STEPS)?;
            sum.add(gain, 1).ok_or(Stop::TOO_WIDE)?;
            self.machine.pc = if course[0] == Value::Bool(true) { ops.end } else { head };
            others.iter().zip(&course[1..]).for_each(|(register, value)| self.machine.set(*register, value.clone()));
        }
        totals_before.into_iter().for_each(|(total, value)| self.machine.set(total, value));
        if sum.parts.is_empty() {
            return Ok(Step::Run);
        }
        if let [total] = totals[..] {
            return self.settle(solver, total, Kind::Sum(sum));
        }
        Ok(self.tally(solver, totals, &sum.parts)?.unwrap_or_else(|| {
            others_before.into_iter().for_each(|(other, value)| self.machine.set(other, value));
            (self.machine.pc, solver.gathers[head as usize]) = (head, false);
            Step::Run
        }))
    }

    /// A turn's result is what it added, whether the loop is over, and the other variables.
    pub(super) fn end_turn(&mut self, solver: &mut Solver<'a>, head: Pc) -> Result<Step, Stop> {
        let Carried { totals, others } = &*solver.flows.carried(head).unwrap_or_default();
        let pc = self.machine.pc;
        let value = |register: &Reg| {
            if solver.flows.is_live(pc, *register) {
                self.machine.get((*register).into()).clone()
            } else {
                Value::Int(0)
            }
        };
        let gain =
            if let [total] = &totals[..] { value(total) } else { Value::list(totals.iter().map(value).collect()) };
        let mut result = vec![gain, Value::Bool(pc == self.until[1])];
        result.extend(others.iter().map(value));
        match self
            .first_lazy(others.iter().chain(totals).copied().filter(|register| solver.flows.is_live(pc, *register)))
        {
            Some(register) => self.force(solver, register),
            None => Ok(Step::End(Ok(Value::list(result)))),
        }
    }
}

/// The course that all of a turn's endings share, if they do, and the odds of what it adds.
fn split_off_gain(turn: &Listed) -> Option<(Vec<Value>, Listed)> {
    let mut shared: Option<&[Value]> = None;
    let mut gains = Vec::new();
    for (ending, weight) in &turn.endings {
        let Ending::Value(result, _) = ending else { return None };
        let (gain, course) = result.parts().split_first()?;
        if *shared.get_or_insert(course) != course {
            return None;
        }
        gains.push((Ok(gain.clone()).into(), weight.clone()));
    }
    Some((shared?.to_vec(), Listed::gathered(gains, turn.denominator.clone())))
}

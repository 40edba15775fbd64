//! A `while` whose course no die can change, though each turn adds dice to a total. That total becomes one sum.

use super::advance::Step;
use super::graph::{Graph, Purpose};
use super::source::{Ending, Listed};
use super::unsettled::{Kind, Sum, is_entangled, is_lazy_list};
use super::{Solver, Stop};
use crate::code::{Pc, Reg};
use crate::value::Value;

impl<'a> Graph<'a> {
    /// The machine is at the head of a loop. Takes turns for as long as each leaves the other variables certain.
    pub(super) fn take_turns(&mut self, solver: &mut Solver<'a>) -> Result<Step, Stop> {
        let head = self.machine.pc;
        let Some((total, others)) = solver.flows.carried(head) else {
            solver.gathers[head as usize] = false;
            return Ok(Step::Run);
        };
        // A turn cannot take a pool along, and listing one would cost more than taking turns saves.
        let mut live = solver.flows.live(head).iter().map(|register| self.machine.get((*register).into()));
        if live.any(|value| is_entangled(value) || is_lazy_list(value)) {
            return self.lazily(solver);
        }
        if let Some(shared) =
            self.first_lazy(solver.flows.live(head).iter().copied().filter(|register| *register != total))
        {
            return self.force(solver, shared);
        }
        let Some(mut sum) = Sum::of(self.machine.get(total.into())).filter(|_| self.counting.is_none()) else {
            return self.lazily(solver);
        };
        let ops = solver.flows.loop_at(head);
        while self.machine.pc == head && solver.gathers[head as usize] {
            self.machine.set(total, Value::Int(0));
            let turn = solver.task(&solver.task_at(&self.machine, head, Purpose::Turn(head)), &self.machine.sheets)?;
            let split = split_off_gain(solver.source(turn).listed());
            let split = split.map(|(course, gain)| solver.add_listed(gain).map(|gain| (course, gain))).transpose()?;
            let Some((course, gain)) = split.filter(|(_, gain)| solver.source(*gain).numbers().is_some()) else {
                solver.gathers[head as usize] = false;
                break;
            };
            sum.add(gain, 1).ok_or(Stop::TOO_WIDE)?;
            self.machine.pc = if course[0] == Value::Bool(true) { ops.end } else { head };
            others.iter().zip(&course[1..]).for_each(|(register, value)| self.machine.set(*register, value.clone()));
        }
        if sum.parts.is_empty() {
            self.machine.set(total, sum.offset.into());
            return Ok(Step::Run);
        }
        self.settle(solver, total, Kind::Sum(sum))
    }

    /// A turn's result is what it added, whether the loop is over, and the other variables.
    pub(super) fn end_turn(&mut self, solver: &mut Solver<'a>, head: Pc) -> Result<Step, Stop> {
        let (total, others) = solver.flows.carried(head).unwrap_or_default();
        let pc = self.machine.pc;
        let value = |register: &Reg| {
            if solver.flows.is_live(pc, *register) {
                self.machine.get((*register).into()).clone()
            } else {
                Value::Int(0)
            }
        };
        let mut result = vec![value(&total), Value::Bool(pc == self.until[1])];
        result.extend(others.iter().map(value));
        match self
            .first_lazy(others.iter().copied().chain([total]).filter(|register| solver.flows.is_live(pc, *register)))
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

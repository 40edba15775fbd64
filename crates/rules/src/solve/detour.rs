//! An `if` that only adds to one variable, or only gives one value. It is solved apart, and is then one more roll that need not be forked on.

use std::cell::Cell;

use super::advance::Step;
use super::flow::Flows;
use super::graph::{Graph, Purpose, Task};
use super::site::Site;
use super::source::SourceId;
use super::unsettled::{Kind, Sum};
use super::{Solver, Stop};
use crate::code::{Op, Pc, Reg};
use crate::value::Value;

/// In ops.
const LONGEST: usize = 200;
/// One that has to be solved anew this often costs more than forking on it does.
const MOST_SOLVED: u32 = 32;

pub(super) struct Detour {
    end: Pc,
    total: Reg,
    is_added_to: bool,
    /// The other registers that it reads and does not set.
    captured: Vec<Reg>,
    tries_left: Cell<u32>,
}

impl Detour {
    /// The shortest stretch from a fork into `to` whose paths meet again with one live result.
    pub fn of(flows: &Flows<'_>, start: Pc, to: Reg) -> Option<Detour> {
        let (code, mut written, mut read) = (flows.code, vec![to], Vec::new());
        let (mut furthest, mut branches, mut rolls) = (start, false, false);
        for pc in flows.reached(start..code.function(code.owner(start)).ops.end).take(LONGEST) {
            let op = flows.op(pc);
            if matches!(op, Op::Return { .. } | Op::Estimate { .. }) || code.acts(op) {
                return None;
            }
            let mut results = written.iter().filter(|register| flows.is_live(pc, **register));
            if let (true, Some(&total), None) = (branches && pc >= furthest, results.next(), results.next()) {
                let is_added_to = total != to && flows.is_live(start, total);
                let fits = if is_added_to { flows.only_adds(total, flows.reached(start..pc)) } else { rolls };
                let captured = flows.live(start).iter().copied();
                let captured = captured.filter(|register| ![to, total].contains(register) && read.contains(register));
                let tries_left = Cell::new(MOST_SOLVED);
                return fits.then(|| Detour { end: pc, total, is_added_to, captured: captured.collect(), tries_left });
            }
            if op.successors(pc).any(|next| next < start) {
                return None;
            }
            furthest = op.successors(pc).fold(furthest, Pc::max);
            branches |= matches!(op, Op::Branch { .. } | Op::BranchOn { .. });
            rolls |= branches && flows.rolls(pc);
            read.extend(op.inputs(code));
            for register in op.outputs() {
                written.extend((!written.contains(&register)).then_some(register));
            }
        }
        None
    }
}

impl<'a> Graph<'a> {
    /// The run is about to fork at this site.
    pub(super) fn detour(
        &mut self,
        solver: &mut Solver<'a>,
        site: &Site,
        draw: SourceId,
    ) -> Result<Option<Step>, Stop> {
        let detour = site.detour.get_or_init(|| Detour::of(&solver.flows, site.pc, site.to)).as_ref();
        let ends_in_task = |detour: &&Detour| detour.end < self.until[0] || !self.machine.callers.is_empty();
        let Some(detour) = detour.filter(ends_in_task).filter(|detour| detour.tries_left.get() > 0) else {
            return Ok(None);
        };
        let so_far =
            if detour.is_added_to { Sum::of(self.machine.get(detour.total.into())) } else { Some(Sum::default()) };
        let Some(mut sum) = so_far.filter(|_| self.first_lazy(detour.captured.iter().copied()).is_none()) else {
            return Ok(None);
        };
        if solver.source(draw).writes() {
            detour.tries_left.set(0);
            return Ok(None);
        }
        let captured = detour.captured.iter().map(|register| (*register, self.machine.get((*register).into()).clone()));
        let task = Task {
            pc: site.pc,
            registers: captured.chain([(detour.total, Value::Int(0))]).collect(),
            world: self.machine.sheets.overlay.clone(),
            purpose: Purpose::Round { until: detour.end, total: detour.total },
            draw: Some((draw, site.to)),
        };
        let states = solver.budget.states;
        let part = solver.task(&task, &self.machine.sheets)?;
        // A tail that is taken away would lose its upper bound.
        if solver.source(part).numbers().is_none_or(|spread| spread.has_tail()) || sum.add(part, 1).is_none() {
            detour.tries_left.set(0);
            return Ok(None);
        }
        detour.tries_left.update(|tries| tries.saturating_sub((solver.budget.states > states).into()));
        self.machine.pc = detour.end;
        self.settle(solver, detour.total, Kind::Sum(sum)).map(Some)
    }
}

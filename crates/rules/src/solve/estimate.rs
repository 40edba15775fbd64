//! `chance_of` and `mean_of`, which run the solver in the middle of a run.

use dashu_ratio::RBig;

use super::answer::likeliest_fault;
use super::budget::Budget;
use super::graph::Purpose;
use super::source::Listed;
use super::{FIRST_TAIL_DIGITS, Solver, Stop};
use crate::code::Op;
use crate::fault::Fault;
use crate::machine::Machine;
use crate::odds::{OddsRequest, weighted_sum};
use crate::value::Value;

/// Keeps what it has solved, for as long as one job lasts.
#[derive(Default)]
pub(crate) struct Estimator<'a> {
    /// The second only finds means, which it can for loops whose outcomes are too many to list.
    solvers: [Option<Box<Solver<'a>>>; 2],
    /// An endless tail was left out of some figure.
    pub is_approximate: bool,
}

impl<'a> Estimator<'a> {
    /// The machine is at an [`Op::Estimate`], and is left past it.
    pub fn estimate(&mut self, machine: &mut Machine<'a>) -> Result<(), Fault> {
        let (pc, code) = (machine.pc, machine.code);
        let request = OddsRequest { for_player: machine.step_limit < crate::limits::STEPS, ..OddsRequest::default() };
        let may_count = matches!(code.ops[pc as usize], Op::Estimate { is_mean: true, .. })
            && code.functions.iter().any(|function| function.has_open_loop);
        for wants_only_means in [true, false].into_iter().skip(usize::from(!may_count)) {
            let new = || {
                Box::new(Solver {
                    wants_only_means,
                    ..Solver::new(code, machine.sheets.base.clone(), &request, FIRST_TAIL_DIGITS)
                })
            };
            let solver = self.solvers[usize::from(wants_only_means)].get_or_insert_with(new);
            (solver.budget, solver.is_approximate) = (Budget::new(&request, false), false);
            let solved = solver.figure(machine);
            machine.steps += solver.budget.work / 8;
            let figure = match solved {
                Ok(Ok(_)) if wants_only_means && solver.is_approximate => continue,
                Ok(figure) => figure,
                Err(stop) => {
                    let why = if let Stop::TooLarge(why) = stop { why } else { "the work was stopped" };
                    Err(Fault::new(format!("This is too large to solve exactly: {why}."))
                        .hint("`houserule odds` can estimate it."))
                }
            };
            self.is_approximate |= solver.is_approximate;
            return figure.map(|figure| deliver(machine, figure)).map_err(|fault| fault.at(code.span(pc)));
        }
        Ok(())
    }
}

fn deliver(machine: &mut Machine<'_>, figure: Value) {
    if let Op::Estimate { to, resume, .. } = machine.code.ops[machine.pc as usize] {
        machine.set(to, figure);
        machine.pc = resume;
    }
}

impl<'a> Solver<'a> {
    pub(super) fn estimate(&mut self, machine: &mut Machine<'a>) -> Result<Result<(), Fault>, Stop> {
        let span = self.code.span(machine.pc);
        Ok(self.figure(machine)?.map(|figure| deliver(machine, figure)).map_err(|fault| fault.at(span)))
    }

    fn figure(&mut self, machine: &Machine<'a>) -> Result<Result<Value, Fault>, Stop> {
        let is_mean = matches!(self.code.ops[machine.pc as usize], Op::Estimate { is_mean: true, .. });
        let id = self.task(&self.task_at(machine, machine.pc + 1, Purpose::Estimate), &machine.sheets)?;
        let source = self.source(id);
        if let Some(mean) = source.as_spread().and_then(|spread| spread.whole_mean()).filter(|_| is_mean) {
            return Ok(Ok(mean.into()));
        }
        let listed = source.listed();
        if let Some((fault, _)) = likeliest_fault(listed) {
            return Ok(Err(fault));
        }
        if let Some(mean) = is_mean.then(|| listed.mean()).flatten() {
            return Ok(Ok(mean.into()));
        }
        if listed.cut() > 1e-9 && !self.wants_only_means {
            return Ok(Err(crate::machine::too_deep()));
        }
        self.is_approximate |= listed.values().count() < listed.endings.len();
        Ok(if is_mean { listed_mean(listed) } else { listed_chance(listed) }
            .map(|total| (total / &listed.denominator).into()))
    }
}

fn listed_mean(listed: &Listed) -> Result<RBig, Fault> {
    match listed.values().find(|(value, _)| !value.is_number()) {
        Some((other, _)) => Err(Fault::expected("a number to take the mean of", other)),
        None => Ok(weighted_sum(listed.values()).unwrap_or_default()),
    }
}

fn listed_chance(listed: &Listed) -> Result<RBig, Fault> {
    listed.values().try_fold(RBig::ZERO, |total, (value, weight)| match value {
        Value::Bool(true) => Ok(total + weight),
        Value::Bool(false) => Ok(total),
        other => Err(Fault::expected("yes or no", other).hint("Ask about something, as in `chance_of(d20 >= 15)`.")),
    })
}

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
    solver: Option<Box<Solver<'a>>>,
    /// An endless tail was left out of some figure.
    pub is_approximate: bool,
}

impl<'a> Estimator<'a> {
    /// The machine is at an [`Op::Estimate`], and is left past it.
    pub fn estimate(&mut self, machine: &mut Machine<'a>) -> Result<(), Fault> {
        let (span, code) = (machine.code.span(machine.pc), machine.code);
        let request = OddsRequest { for_player: machine.step_limit < crate::limits::STEPS, ..OddsRequest::default() };
        let new = || Box::new(Solver::new(code, machine.sheets.base.clone(), &request, FIRST_TAIL_DIGITS));
        let solver = self.solver.get_or_insert_with(new);
        let held = solver.budget.bytes;
        solver.budget = Budget::new(&request, false).holding(held);
        let solved = solver.estimate(machine);
        // What the solver keeps costs as much as a list of that size does.
        machine.steps +=
            solver.budget.work / 8 + (solver.budget.bytes.saturating_sub(held) / size_of::<Value>()) as u64;
        self.is_approximate |= solver.is_approximate;
        solved.unwrap_or_else(|stop| {
            let why = if let Stop::TooLarge(why) = stop { why } else { "the work was stopped" };
            let fault = Fault::new(format!("This is too large to solve exactly: {why}."));
            Err(fault.hint("`houserule odds` can estimate what is inside the brackets.").at(span))
        })
    }
}

impl<'a> Solver<'a> {
    pub(super) fn estimate(&mut self, machine: &mut Machine<'a>) -> Result<Result<(), Fault>, Stop> {
        let Op::Estimate { is_mean, to, resume } = self.code.ops[machine.pc as usize] else { return Ok(Ok(())) };
        let may_count =
            is_mean && !self.wants_only_means && self.code.functions.iter().any(|function| function.has_open_loop);
        let figure = match may_count.then(|| self.mean_alone(machine)).transpose()?.flatten() {
            Some(mean) => Ok(mean),
            None => self.figure(machine, is_mean)?,
        };
        let span = self.code.span(machine.pc);
        Ok(figure.map_err(|fault| fault.at(span)).map(|figure| {
            machine.set(to, figure);
            machine.pc = resume;
        }))
    }

    /// The mean of a loop that counts can be had without listing its outcomes, which may be too many.
    fn mean_alone(&mut self, machine: &Machine<'a>) -> Result<Option<Value>, Stop> {
        let new = || Solver::new(self.code, self.base.clone(), &OddsRequest::default(), self.tail_digits);
        let solver = self.for_means.get_or_insert_with(|| Box::new(Solver { wants_only_means: true, ..new() }));
        (solver.budget, solver.is_approximate) = (self.budget, false);
        let figure = solver.figure(machine, true);
        self.budget = solver.budget;
        self.assumptions.rolled_in_secret |= solver.assumptions.rolled_in_secret;
        solver.assumptions.questions.iter().for_each(|question| self.assumptions.note(question));
        Ok(figure?.ok().filter(|_| !solver.is_approximate))
    }

    fn figure(&mut self, machine: &Machine<'a>, is_mean: bool) -> Result<Result<Value, Fault>, Stop> {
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
        None => weighted_sum(listed.values()).ok_or_else(|| {
            Fault::limit("An exact mean of so many unlike fractions").hint("`houserule odds` can estimate it.")
        }),
    }
}

fn listed_chance(listed: &Listed) -> Result<RBig, Fault> {
    listed.values().try_fold(RBig::ZERO, |total, (value, weight)| match value {
        Value::Bool(true) => Ok(total + weight),
        Value::Bool(false) => Ok(total),
        other => Err(Fault::expected("yes or no", other).hint("Ask about something, as in `chance_of(d20 >= 15)`.")),
    })
}

//! The solver's driver: running the machine from one fork to the next.

use std::sync::Arc;

use super::graph::{Graph, Purpose, Reached};
use super::site::Site;
use super::source::{Ending, SourceId, Writes};
use super::unsettled::{Kind, is_lazy, kind_of};
use super::{Solver, Stop};
use crate::code::{Op, Pc, Primitive, Reg};
use crate::fault::Fault;
use crate::formula::Formula;
use crate::machine::{Arguments, Driver, Halt, Machine, Sheets};
use crate::simulate::{Assumptions, Simulator};
use crate::value::Value;

/// What to do next, after a halt.
pub(super) enum Step {
    Run,
    /// Run, and do not pause at this op again.
    RunPast,
    /// The register takes a draw from the source, which may stay lazy.
    Draw(SourceId, Reg),
    Fork(SourceId, Reg),
    End(Result<Value, Fault>),
}

struct Forker<'s> {
    stretch: Option<&'s Site>,
    /// Where the task ends, in its outermost frame.
    until: [Pc; 2],
    /// By op: the heads of loops that may be solved a round at a time.
    gathers: &'s [bool],
    has_lazy: bool,
    is_past: bool,
    assumptions: &'s mut Assumptions,
}

impl Driver for Forker<'_> {
    const HALTS_AT_CALLS: bool = true;

    #[inline]
    fn pauses(&mut self, machine: &Machine<'_>) -> bool {
        let pc = machine.pc;
        let pauses = match self.stretch {
            Some(site) => !site.covers(pc),
            None => self.gathers[pc as usize],
        } || (self.until.contains(&pc) && machine.callers.is_empty());
        (pauses || (self.has_lazy && reads_lazy(machine))) & !std::mem::take(&mut self.is_past)
    }

    fn roll(&mut self, _: &Arc<Formula>, _: Option<usize>, _: &Machine<'_>) -> Result<Option<Value>, Fault> {
        Ok(None)
    }

    fn converse(&mut self, primitive: Primitive, arguments: Arguments<'_>, _: &Sheets<'_>) -> Result<Value, Fault> {
        Ok(self.assumptions.converse(primitive, arguments))
    }
}

fn reads_lazy(machine: &Machine<'_>) -> bool {
    let inputs = machine.code.ops[machine.pc as usize].inputs(machine.code);
    inputs.into_iter().any(|register| is_lazy(machine.get(register.into())))
}

impl<'a> Graph<'a> {
    #[inline]
    fn run(&mut self, solver: &mut Solver<'a>, stretch: Option<&Site>, is_past: bool) -> Result<Halt, Fault> {
        let until = self.until;
        let (gathers, assumptions) = (&solver.gathers, &mut solver.assumptions);
        let before = self.machine.steps;
        let halt =
            self.machine.run(&mut Forker { stretch, until, gathers, has_lazy: self.has_lazy, is_past, assumptions });
        solver.budget.work += self.machine.steps - before;
        halt
    }

    pub(super) fn run_stretch(&mut self, solver: &mut Solver<'a>, site: &Site) -> Result<(), Fault> {
        self.run(solver, Some(site), false).map(drop)
    }

    pub(super) fn advance(&mut self, solver: &mut Solver<'a>) -> Result<Reached, Stop> {
        self.advance_from(solver, Step::Run)
    }

    pub(super) fn advance_from(&mut self, solver: &mut Solver<'a>, mut step: Step) -> Result<Reached, Stop> {
        loop {
            step = match step {
                Step::Run | Step::RunPast => match self.run(solver, None, matches!(step, Step::RunPast)) {
                    Ok(halt) => self.after(solver, halt)?,
                    Err(fault) => Step::End(Err(fault)),
                },
                Step::Draw(source, to) if self.stays_lazy(solver, source, to) => {
                    self.put_lazy(to, super::lazy::draw(source))
                }
                Step::Draw(source, to) | Step::Fork(source, to) => {
                    if solver.sources[source.0 as usize].ending_count() > 1 {
                        return Ok(Reached::Target(self.fork(solver, source, to)));
                    }
                    self.take_certain(solver, source, to)?
                }
                Step::End(result) => {
                    if let Some(Kind::Sum(sum)) = result.as_ref().ok().and_then(kind_of) {
                        let source = solver.sum(sum)?;
                        if self.nodes.is_empty() {
                            return Ok(Reached::Source(source));
                        }
                        return Ok(Reached::Target(self.exit(Ok(super::lazy::draw(source).into()))));
                    }
                    let ending = self.ending(solver, result);
                    return Ok(Reached::Target(self.exit(ending)));
                }
            };
        }
    }

    #[inline]
    fn after(&mut self, solver: &mut Solver<'a>, halt: Halt) -> Result<Step, Stop> {
        Ok(match halt {
            Halt::Done(value) => Step::End(Ok(value)),
            Halt::Rolls(formula, to) => Step::Draw(solver.formula(&formula, self.machine.pc)?, to),
            Halt::Entered => match solver.call(&mut self.machine)? {
                Some(source) => self.machine.abandon_call().map_or(Step::Run, |to| Step::Draw(source, to)),
                None => Step::Run,
            },
            Halt::Estimates => match self.first_lazy(solver.flows.live(self.machine.pc + 1).iter().copied()) {
                Some(register) => self.force(solver, register)?,
                None => solver.estimate(&mut self.machine)?.map_or_else(|fault| Step::End(Err(fault)), |()| Step::Run),
            },
            Halt::Paused => {
                let pc = self.machine.pc;
                let is_at_end = self.until.contains(&pc) && self.machine.callers.is_empty();
                match (self.purpose, &solver.code.ops[pc as usize]) {
                    (Purpose::Round { total, .. }, _) if is_at_end => self.end_with(solver, total)?,
                    (Purpose::Turn(head), _) if is_at_end => self.end_turn(solver, head)?,
                    (_, Op::Next { .. }) => self.gather(solver)?,
                    _ if solver.gathers[pc as usize] => self.take_turns(solver)?,
                    _ => self.lazily(solver)?,
                }
            }
        })
    }

    /// Ends the task with a register's value, which may be lazy.
    pub(super) fn end_with(&mut self, solver: &mut Solver<'a>, register: Reg) -> Result<Step, Stop> {
        let value = self.machine.get(register.into());
        let can_be_passed_on = match kind_of(value) {
            Some(Kind::Sum(_)) => {
                let is_unchanged = matches!(self.purpose, Purpose::Goal | Purpose::Estimate)
                    || self.machine.sheets.overlay == self.before;
                is_unchanged && self.counting.is_none()
            }
            Some(Kind::Pool(_)) => self.purpose == Purpose::Call,
            _ => true,
        };
        if can_be_passed_on { Ok(Step::End(Ok(value.clone()))) } else { self.force(solver, register) }
    }

    fn take_certain(&mut self, solver: &mut Solver<'a>, source: SourceId, to: Reg) -> Result<Step, Stop> {
        solver.budget.spend(10)?;
        Ok(match solver.source(source).listed().endings[0].0.clone() {
            Ending::Value(value, writes) => {
                self.has_lazy |= is_lazy(&value);
                self.machine.set(to, value);
                self.write(solver, writes);
                Step::Run
            }
            Ending::Fault(fault) => Step::End(Err(fault.at(solver.code.span(self.machine.pc.saturating_sub(1))))),
            Ending::Cut => Step::End(Err(crate::fault::Cause::Unsettled.into())),
        })
    }

    #[inline]
    pub(super) fn write(&mut self, solver: &Solver<'a>, writes: Writes) {
        if writes != Writes::NONE {
            solver.writes[writes.0 as usize]
                .iter()
                .for_each(|(key, value)| self.machine.sheets.overlay.put(*key, value.clone()));
        }
    }

    fn ending(&mut self, solver: &mut Solver<'a>, result: Result<Value, Fault>) -> Ending {
        match (result, self.purpose) {
            (Ok(value), Purpose::Call) if !self.machine.sheets.overlay.is_same(&self.before) => {
                solver.budget.work += self.machine.sheets.overlay.entries().len() as u64 * 4;
                Ending::Value(
                    value,
                    Writes(solver.writes.insert_full(self.machine.sheets.overlay.since(&self.before)).0 as u32),
                )
            }
            (Ok(value), Purpose::Goal) if kind_of(&value).is_none() && !value.is_number() => {
                let outcome = Simulator::without_dice().outcome(&mut self.machine, value);
                self.machine.remembers = false;
                solver.budget.work += self.machine.steps;
                outcome.into()
            }
            (result, _) => result.into(),
        }
    }
}

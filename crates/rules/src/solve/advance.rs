//! The solver's driver: running the machine from one fork to the next.

use std::sync::Arc;

use houserule_odds::Target;

use super::flow::Flows;
use super::graph::{Choice, Graph, Purpose};
use super::site::Site;
use super::source::{Ending, SourceId, Writes};
use super::steady::Steady;
use super::unsettled::{Kind, Sum, is_entangled, is_lazy, kind_of};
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
    /// It takes a draw now, unless what follows can be solved apart.
    Fork(SourceId, Reg),
    /// It takes a draw now.
    Branch(SourceId, Reg),
    /// Fork on what some dice of a hand show, with the register that this settles, if any.
    Reveal(u32, Reg),
    End(Result<Value, Fault>),
}

struct Forker<'s> {
    flows: &'s Flows<'s>,
    stretch: Option<&'s Site>,
    /// Where the task ends, in its outermost frame.
    until: [Pc; 2],
    steady: Option<&'s Steady>,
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
            None => self.gathers.get(pc as usize) == Some(&true),
        } || is_at_end(machine, self.until, self.steady);
        (pauses || (self.has_lazy && self.reads_lazy(machine))) & !std::mem::take(&mut self.is_past)
    }

    fn roll(&mut self, _: &Arc<Formula>, _: Option<usize>, _: &Machine<'_>) -> Result<Option<Value>, Fault> {
        Ok(None)
    }

    fn converse(&mut self, primitive: Primitive, arguments: Arguments<'_>, _: &Sheets<'_>) -> Result<Value, Fault> {
        Ok(self.assumptions.converse(primitive, arguments))
    }
}

#[inline]
fn is_at_end(machine: &Machine<'_>, until: [Pc; 2], steady: Option<&Steady>) -> bool {
    (until.contains(&machine.pc) || steady.is_some_and(|steady| steady.stops_at(machine.pc)))
        && machine.callers.is_empty()
}

impl Forker<'_> {
    #[inline]
    fn reads_lazy(&self, machine: &Machine<'_>) -> bool {
        self.flows.inputs(machine.pc).iter().any(|register| is_lazy(machine.get((*register).into())))
    }
}

impl<'a> Graph<'a> {
    #[inline]
    fn run(&mut self, solver: &mut Solver<'a>, stretch: Option<&Site>, is_past: bool) -> Result<Halt, Fault> {
        let (until, steady) = (self.until, self.steady.as_deref());
        let (flows, gathers, assumptions) = (&solver.flows, &solver.gathers, &mut solver.assumptions);
        let before = self.machine.steps;
        let halt = self.machine.run(&mut Forker {
            flows,
            stretch,
            until,
            steady,
            gathers,
            has_lazy: self.has_lazy,
            is_past,
            assumptions,
        });
        solver.budget.work += self.machine.steps - before;
        halt
    }

    /// Runs a loop's body, whose dice are settled. Gives whether it came to `until` with no roll or fault.
    pub(super) fn run_plainly(&mut self, solver: &mut Solver<'a>, until: Pc) -> bool {
        // The body is run as if it were the task, so that it cannot be taken for an end in one of its calls.
        let callers = std::mem::take(&mut self.machine.callers);
        let (flows, assumptions) = (&solver.flows, &mut solver.assumptions);
        let mut driver = Forker {
            flows,
            stretch: None,
            until: [until; 2],
            steady: None,
            gathers: &[],
            has_lazy: false,
            is_past: false,
            assumptions,
        };
        let halt =
            std::iter::repeat_with(|| self.machine.run(&mut driver)).find(|halt| !matches!(halt, Ok(Halt::Entered)));
        self.machine.callers = callers;
        matches!(halt, Some(Ok(Halt::Paused)))
    }

    pub(super) fn run_stretch(&mut self, solver: &mut Solver<'a>, site: &Site) -> Result<(), Fault> {
        self.run(solver, Some(site), false).map(drop)
    }

    /// Runs on to the next fork, or to the end.
    pub(super) fn advance_from(&mut self, solver: &mut Solver<'a>, mut step: Step) -> Result<Target, Stop> {
        loop {
            step = match step {
                Step::Run | Step::RunPast => match self.run(solver, None, matches!(step, Step::RunPast)) {
                    Ok(halt) => self.after(solver, halt)?,
                    Err(fault) => Step::End(Err(fault)),
                },
                Step::Draw(source, to) if self.stays_lazy(solver, source, to) => {
                    self.put_lazy(to, super::lazy::draw(source))
                }
                Step::Draw(source, to) | Step::Fork(source, to) | Step::Branch(source, to)
                    if solver.sources[source.0 as usize].ending_count() == 1 =>
                {
                    self.take_certain(solver, source, to)?
                }
                Step::Draw(source, to) | Step::Fork(source, to) | Step::Branch(source, to) => {
                    let (number, site) = solver.site(self.machine.pc, to);
                    if site.is_early && matches!(step, Step::Draw(..)) && self.can_wait(solver, source) {
                        step = self.put_lazy(to, super::lazy::draw(source));
                        continue;
                    }
                    let is_plain = matches!(step, Step::Branch(..)) || self.counting.is_some() || self.steady.is_some();
                    match if is_plain { None } else { self.solve_apart(solver, &site, source)? } {
                        Some(step) => step,
                        None => return Ok(self.fork(solver, Choice::Draw(source), number, &site)),
                    }
                }
                Step::Reveal(reveal, to) => {
                    let (number, site) = solver.site(self.machine.pc, to);
                    return Ok(self.fork(solver, Choice::Reveal(reveal), number, &site));
                }
                Step::End(result) => {
                    let ending = self.ending(solver, result)?;
                    return Ok(self.exit(ending));
                }
            };
        }
    }

    /// What to do in place of a fork, if the code after it can be solved by itself.
    #[inline]
    fn solve_apart(&mut self, solver: &mut Solver<'a>, site: &Site, source: SourceId) -> Result<Option<Step>, Stop> {
        if self.may_be_lazy(solver)
            && let Some(step) = self.detour(solver, site, source)?
        {
            return Ok(Some(step));
        }
        if site.is_in_steady_loop { self.repeat(solver, (source, site.to)) } else { Ok(None) }
    }

    #[inline]
    fn after(&mut self, solver: &mut Solver<'a>, halt: Halt) -> Result<Step, Stop> {
        Ok(match halt {
            Halt::Done(value) => Step::End(Ok(value)),
            Halt::Rolls(formula, to) => Step::Draw(solver.formula(&formula, self.machine.pc)?, to),
            Halt::Entered if let Some(step) = self.fold(solver) => step,
            Halt::Entered => match solver.call(&self.machine, self.purpose)? {
                Some(source) => self.machine.abandon_call().map_or(Step::Run, |to| Step::Draw(source, to)),
                None => Step::Run,
            },
            Halt::Estimates => match self.first_lazy(solver.flows.live(self.machine.pc + 1).iter().copied()) {
                Some(register) => self.force(solver, register)?,
                None => solver.estimate(&mut self.machine)?.map_or_else(|fault| Step::End(Err(fault)), |()| Step::Run),
            },
            Halt::Paused => {
                let pc = self.machine.pc;
                let is_at_end = is_at_end(&self.machine, self.until, self.steady.as_deref());
                match (self.purpose, &solver.code.ops[pc as usize]) {
                    (Purpose::Round { total, .. }, _) if is_at_end => self.end_with(solver, total)?,
                    (Purpose::Tally(head), _) if is_at_end => self.end_tally(solver, head)?,
                    (Purpose::Turn(head), _) if is_at_end => self.end_turn(solver, head)?,
                    _ if is_at_end && let Some(steady) = self.steady.clone() => self.end_round(solver, &steady)?,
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
            _ if is_entangled(value) || (is_lazy(value) && self.states.fold().is_some()) => false,
            Some(Kind::Sum(_)) => {
                let is_unchanged = matches!(self.purpose, Purpose::Goal | Purpose::Estimate)
                    || self.machine.sheets.overlay == self.before;
                is_unchanged && self.counting.is_none()
            }
            Some(Kind::Pool(pool)) => match self.purpose {
                Purpose::Round { .. } => self.nodes.is_empty() && pool.ranked.is_none(),
                purpose => purpose == Purpose::Call,
            },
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

    /// Whether this is the one ending of a call in a chain of them, and a sum that is passed on as it is.
    pub(super) fn is_bare_sum(&self, solver: &Solver<'a>, value: &Value) -> bool {
        let is_recursive = solver.code.function(solver.code.owner(self.machine.pc)).is_recursive;
        let is_only = self.purpose == Purpose::Call && self.nodes.is_empty();
        is_only && (is_recursive || self.takes_lazy) && matches!(kind_of(value), Some(Kind::Sum(_)))
    }

    fn ending(&mut self, solver: &mut Solver<'a>, result: Result<Value, Fault>) -> Result<Ending, Stop> {
        let result = match (result, self.states.fold()) {
            (Ok(value), Some(fold)) => Ok(fold.apply(&value)?),
            (result, _) => result,
        };
        Ok(match (result, self.purpose) {
            // Each call of a chain would otherwise work out a sum that only the next one needs.
            (Ok(value), Purpose::Call) if self.is_bare_sum(solver, &value) => Ok(value).into(),
            // The offset stays apart, so that endings which differ only in that share their source.
            (Ok(ref value), _) if let Some(Kind::Sum(Sum { parts, offset })) = kind_of(value) => {
                let source = solver.sum(&Sum { parts: parts.clone(), offset: 0 })?;
                Ok(Kind::Sum(Sum { parts: vec![(source, 1)], offset: *offset }).into()).into()
            }
            (Ok(value), Purpose::Call | Purpose::Rounds) if !self.machine.sheets.overlay.is_same(&self.before) => {
                solver.budget.work += self.machine.sheets.overlay.entries().len() as u64 * 4;
                Ending::Value(value, solver.keep_writes(self.machine.sheets.overlay.since(&self.before)))
            }
            (Ok(value), Purpose::Goal) if kind_of(&value).is_none() && !value.is_number() => {
                let outcome = Simulator::without_dice().outcome(&mut self.machine, value);
                self.machine.remembers = false;
                solver.budget.work += self.machine.steps;
                outcome.into()
            }
            (result, _) => result.into(),
        })
    }
}

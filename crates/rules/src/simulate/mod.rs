//! Estimating odds by many runs. Each batch has its own stream of dice, so a seed gives the same counts on any number of cores.

mod driver;

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use dashu_int::UBig;
pub(crate) use driver::{Assumptions, Simulator};
use rustc_hash::FxHashMap;

use crate::code::{Code, GOAL};
use crate::diagnostic::Diagnostic;
use crate::dice::{Rng, Sampler};
use crate::fault::Fault;
use crate::limits;
use crate::machine::{Base, Driver, Machine, Sheets};
use crate::odds::{Method, Odds, OddsRequest, Progress, Weights};
use crate::run::{Body, Program};
use crate::source::Span;
use crate::value::Value;

/// With no number given: as many trials as fit in the steps, within these bounds.
const USUAL_TRIALS: std::ops::RangeInclusive<u64> = 1_000..=100_000;
const USUAL_STEPS: u64 = 100_000_000;
/// The first batch finds out what a trial costs, and the others are sized to take about this many steps.
const FIRST_BATCH: u64 = 16;
const BATCH_STEPS: u64 = 250_000;
/// Small whole numbers are counted without hashing.
const DENSE: std::ops::Range<i64> = -256..3_840;

#[derive(Default)]
struct Tally {
    dense: Vec<u64>,
    sparse: FxHashMap<Value, u64>,
    size: usize,
    assumptions: Assumptions,
    touched_secret: bool,
}

impl Tally {
    fn new() -> Tally {
        Tally { dense: vec![0; DENSE.count()], ..Tally::default() }
    }

    #[inline]
    fn count_whole(&mut self, outcome: i64) {
        match self.dense.get_mut(outcome.wrapping_sub(DENSE.start) as usize) {
            Some(count) => *count += 1,
            None => self.add(Value::Int(outcome), 1),
        }
    }

    #[inline]
    fn count(&mut self, outcome: Value) {
        match outcome {
            Value::Int(whole) => self.count_whole(whole),
            other => self.add(other, 1),
        }
    }

    fn add(&mut self, outcome: Value, times: u64) {
        let size = outcome.bulk().0;
        let count = self.sparse.entry(outcome).or_default();
        self.size += if *count == 0 { size + 2 } else { 0 };
        *count += times;
    }

    fn merge(&mut self, other: Tally) {
        self.dense.iter_mut().zip(other.dense).for_each(|(count, more)| *count += more);
        other.sparse.into_iter().for_each(|(outcome, times)| self.add(outcome, times));
        other.assumptions.questions.iter().for_each(|question| self.assumptions.note(question));
        self.touched_secret |= other.touched_secret;
    }
}

/// One thread's means of running trials.
struct Worker<'a> {
    program: &'a Program<'a>,
    machine: Option<Machine<'a>>,
    sampler: Option<&'a Sampler>,
    simulator: Simulator<'a>,
    tally: Tally,
}

impl<'a> Worker<'a> {
    fn new(
        program: &'a Program<'a>,
        code: Option<&'a Code>,
        sampler: Option<&'a Sampler>,
        for_player: bool,
    ) -> Worker<'a> {
        let machine = code.map(|code| Machine::new(Sheets::new(code, Base::new(program.world)), for_player));
        Worker { program, machine, sampler, simulator: Simulator::without_dice(), tally: Tally::new() }
    }

    /// Gives the steps taken.
    fn batch(&mut self, rng: Rng, trials: u64) -> Result<u64, Fault> {
        let for_player = self.machine.as_ref().is_some_and(|machine| machine.step_limit < limits::STEPS);
        houserule_odds::rationed(for_player, || self.trials(rng, trials))
    }

    fn trials(&mut self, mut rng: Rng, trials: u64) -> Result<u64, Fault> {
        if let Some(sampler) = self.sampler {
            (0..trials).for_each(|_| self.tally.count_whole(sampler.draw(&mut rng)));
            return Ok(trials);
        }
        self.simulator.rng = Some(rng);
        let mut steps = 0;
        for _ in 0..trials {
            let outcome = match (&self.program.body, &mut self.machine) {
                (Body::Code { arguments, .. }, Some(machine)) => {
                    machine.sheets.overlay.clear();
                    let result = self.simulator.call(machine, GOAL, arguments)?;
                    steps += machine.steps;
                    self.simulator.outcome(machine, result)?
                }
                (Body::Formula(formula, span), _) => {
                    self.simulator.sample_alone(formula).map_err(|fault| fault.at(*span))?
                }
                (Body::Code { .. }, None) => Value::None,
            };
            steps += 2 + self.simulator.drawn / 4 + self.simulator.take_work();
            self.tally.count(outcome);
        }
        // Each core keeps its own.
        if self.tally.size * rayon::current_num_threads() > limits::SOLVER_BYTES / 32 {
            return Err(Fault::limit("Keeping more than 1 GiB of different outcomes")
                .hint("Ask for fewer trials, or for one figure of the result."));
        }
        Ok(steps)
    }

    fn finish(self) -> Tally {
        let read_secret = self.machine.is_some_and(|machine| machine.sheets.base.touched_secret.get());
        let assumptions = self.simulator.assumptions;
        Tally { touched_secret: read_secret || assumptions.rolled_in_secret, assumptions, ..self.tally }
    }
}

pub(crate) fn simulate(
    program: &Program<'_>,
    trials: Option<u64>,
    request: &OddsRequest<'_>,
) -> Result<Odds, Diagnostic> {
    let (tally, trials) = run_trials(program, trials, request).map_err(|fault| fault.into_diagnostic(Span::NOWHERE))?;
    let dense = DENSE.map(Value::Int).zip(tally.dense).filter(|(_, count)| *count > 0);
    let outcomes = dense.chain(tally.sparse).map(|(outcome, count)| (outcome, UBig::from(count))).collect();
    let mut assumed = tally.assumptions.questions;
    assumed.sort();
    let odds = Odds::new(Method::Simulated { because: None }, Weights::listed(outcomes, trials.into()));
    Ok(Odds { assumed, touched_secret: tally.touched_secret, ..odds })
}

fn run_trials(program: &Program<'_>, trials: Option<u64>, request: &OddsRequest<'_>) -> Result<(Tally, u64), Fault> {
    if trials == Some(0) {
        return Err(Fault::new("A simulation needs at least one trial."));
    }
    let (code, sampler) = match &program.body {
        Body::Formula(formula, _) => (None, driver::sampler_for(formula)),
        Body::Code { code, .. } => (Some(&**code), None),
    };
    let dice = Rng::from_seed(request.seed);
    let mut first = Worker::new(program, code, sampler.as_ref(), request.for_player);
    let done = trials.map_or(FIRST_BATCH, |trials| trials.min(FIRST_BATCH));
    let cost = first.batch(dice.stream(0), done)?.div_ceil(done);
    let steps = if request.for_player { USUAL_STEPS / 10 } else { USUAL_STEPS };
    let usual = (steps / cost).clamp(*USUAL_TRIALS.start(), *USUAL_TRIALS.end()) / 1_000 * 1_000;
    // However heavy a trial is, an estimate that nobody sized must end.
    let trials = trials.unwrap_or(usual.min((10 * steps / cost).max(done)));
    let size = (BATCH_STEPS / cost).max(1);
    let batches = (trials - done).div_ceil(size);

    let mut tally = first.finish();
    let next = AtomicU64::new(0);
    // The earliest batch's fault is the one reported, whichever thread meets it.
    let failure: Mutex<Option<(u64, Fault)>> = Mutex::new(None);
    let work = |code: Option<&Code>| {
        let mut worker = Worker::new(program, code, sampler.as_ref(), request.for_player);
        while let batch = next.fetch_add(1, Ordering::Relaxed)
            && batch < batches
        {
            let start = done + batch * size;
            let goes_on =
                request.progress.is_none_or(|progress| progress(Progress::Simulating { done: start, of: trials }));
            let result =
                if goes_on { worker.batch(dice.stream(batch + 1), size.min(trials - start)) } else { Err(stopped()) };
            if let (Err(fault), Ok(mut failure)) = (result, failure.lock()) {
                next.store(batches, Ordering::Relaxed);
                if failure.as_ref().is_none_or(|(earliest, _)| batch < *earliest) {
                    *failure = Some((batch, fault));
                }
            }
        }
        worker.finish()
    };
    let tallies =
        if batches < 4 { vec![work(code)] } else { rayon::broadcast(|_| work(code.map(Code::unshared).as_ref())) };
    tallies.into_iter().for_each(|more| tally.merge(more));
    failure.into_inner().ok().flatten().map_or(Ok((tally, trials)), |(_, fault)| Err(fault))
}

pub(crate) fn stopped() -> Fault {
    Fault::new("The work was stopped before it finished.")
}

//! How much the solver may do. It counts states, steps and bytes, never time, so an answer is the same on every machine.

use houserule_odds::TooBig;

use crate::limits;
use crate::odds::{Effort, OddsRequest, Progress};

/// Why the solver gave no answer.
#[derive(Clone, Copy, Debug)]
pub(super) enum Stop {
    /// Completes "too large to solve exactly: …".
    TooLarge(&'static str),
    Cancelled,
    /// A shortcut took too much for granted. Its task starts again with more caution, so no caller sees this.
    Hasty,
}

impl Stop {
    pub const TOO_WIDE: Stop = Stop::TooLarge("its outcomes and their weights pass the solver's limit");
    const TOO_MANY: Stop = Stop::TooLarge("it has more states than the solver's limit");
    const TOO_LONG: Stop = Stop::TooLarge("going through its states would pass the solver's limit of steps");
}

impl From<TooBig> for Stop {
    fn from(_: TooBig) -> Stop {
        Stop::TOO_WIDE
    }
}

#[derive(Clone, Copy)]
pub(super) struct Budget<'a> {
    pub for_player: bool,
    /// It would rather give up early than find out late that it must.
    pub is_impatient: bool,
    pub work: u64,
    pub states: usize,
    /// What the sources take.
    pub bytes: usize,
    most_work: u64,
    most_states: usize,
    is_modest: bool,
    progress: Option<&'a (dyn Fn(Progress) -> bool + Sync)>,
}

impl<'a> Budget<'a> {
    /// A state that holds sheets is seldom met twice, so there an estimate is soon the better answer.
    pub fn new(request: &OddsRequest<'a>, has_sheets: bool) -> Budget<'a> {
        let most_work = match request.effort {
            _ if request.for_player => limits::SOLVER_STEPS / 200,
            Effort::Exact => limits::SOLVER_STEPS,
            _ if has_sheets => limits::SOLVER_STEPS / 20,
            _ => limits::SOLVER_STEPS / 8,
        };
        let most_states = if request.for_player { limits::SOLVER_STATES / 20 } else { limits::SOLVER_STATES };
        Budget {
            for_player: request.for_player,
            is_impatient: has_sheets && request.effort != Effort::Exact,
            work: 0,
            states: 0,
            bytes: 0,
            most_work,
            most_states,
            is_modest: request.for_player || request.effort == Effort::Modest,
            progress: request.progress,
        }
    }

    /// For a solver that still has the sources of earlier work.
    pub fn holding(self, bytes: usize) -> Budget<'a> {
        Budget { bytes, ..self }
    }

    #[inline]
    pub fn spend(&mut self, work: u64) -> Result<(), Stop> {
        self.work = self.work.saturating_add(work);
        if self.work > self.most_work { Err(Stop::TOO_LONG) } else { Ok(()) }
    }

    pub fn expect_states(&self, states: f64) -> Result<(), Stop> {
        if states > self.most_states as f64 { Err(Stop::TOO_MANY) } else { Ok(()) }
    }

    /// Whether there is room for so much beside the sources.
    #[inline]
    pub fn hold(&self, bytes: usize) -> Result<(), Stop> {
        // Tables double as they grow, so half the limit in use may be all of it taken.
        if self.is_modest && self.bytes + bytes > limits::SOLVER_BYTES / 8 {
            return Err(Stop::TooLarge("it needs more than the browser table's limit of 256 MiB"));
        }
        if self.bytes + bytes > limits::SOLVER_BYTES / 2 {
            return Err(Stop::TooLarge("it needs more than the solver's limit of 1 GiB"));
        }
        Ok(())
    }

    /// Gives up as soon as the work that is known to lie ahead would pass the limit.
    pub fn check(&self, work_ahead: u64, bytes: usize) -> Result<(), Stop> {
        self.expect_states(self.states as f64)?;
        if self.work.saturating_add(work_ahead) > self.most_work {
            return Err(Stop::TOO_LONG);
        }
        self.hold(bytes)?;
        let goes_on = self.progress.is_none_or(|progress| progress(Progress::Solving { states: self.states }));
        if goes_on { Ok(()) } else { Err(Stop::Cancelled) }
    }
}

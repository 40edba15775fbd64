//! A compiled goal, and the three things that can be done with it.

use std::sync::Arc;

use houserule_odds::rationed;

use super::roller::Roller;
use super::{Run, Script};
use crate::book::Rulebook;
use crate::code::{Code, GOAL};
use crate::diagnostic::Diagnostic;
use crate::dice::Rng;
use crate::formula::Formula;
use crate::odds::{Effort, Method, Odds, OddsRequest, Weights};
use crate::solve::{self, Unsolved};
use crate::source::Span;
use crate::value::Value;
use crate::world::World;

/// A goal with all that it can reach, compiled against one world.
pub struct Program<'a> {
    pub(crate) book: &'a Rulebook,
    pub(crate) world: &'a World,
    /// What was typed, if anything was.
    pub(crate) typed: &'a str,
    pub(crate) body: Body,
    pub(crate) warnings: Vec<Diagnostic>,
}

pub(crate) enum Body {
    /// Plain dice need no compiling.
    Formula(Arc<Formula>, Span),
    Code {
        code: Arc<Code>,
        arguments: Vec<Value>,
    },
}

impl Program<'_> {
    /// Warnings about the typed text.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Whether a run could make, change or remove a sheet, move the clock or schedule a call.
    pub fn may_change_world(&self) -> bool {
        let Body::Code { code, .. } = &self.body else { return false };
        let mut seen = vec![false; code.functions.len()];
        let mut pending = vec![GOAL];
        while let Some(function) = pending.pop() {
            for (_, op) in code.running_ops(function) {
                match op {
                    crate::code::Op::Call { function, .. } => {
                        pending.extend((!std::mem::replace(&mut seen[*function as usize], true)).then_some(*function));
                    }
                    other if code.acts(other) && !code.fallbacks.is_empty() => return true,
                    _ => {}
                }
            }
        }
        false
    }

    pub fn run(&self, script: Script<'_>) -> Run {
        let (for_player, roller) = (script.for_player, Roller::new(script));
        match &self.body {
            Body::Formula(formula, span) => roller.run_formula(formula, *span),
            Body::Code { code, arguments } => {
                rationed(for_player, || roller.run_code(code, self.world, GOAL, arguments))
            }
        }
    }

    /// One unattended run on fresh dice.
    pub fn roll(&self, rng: &mut Rng) -> Run {
        self.run(Script { rng: Some(rng), unattended: true, ..Script::default() })
    }

    /// Changes nothing. A result that is a sheet is taken as the record of its fields.
    pub fn odds(&self, request: &OddsRequest<'_>) -> Result<Odds, Diagnostic> {
        let mut odds = match request.effort {
            Effort::Trials(trials) => crate::simulate::simulate(self, Some(trials), request)?,
            _ => match rationed(request.for_player, || solve::solve(self, request)) {
                Ok(odds) => odds,
                Err(Unsolved::Fault(fault)) => return Err(fault),
                Err(Unsolved::TooLarge(why)) if request.effort == Effort::Exact => {
                    return Err(Diagnostic::error(
                        Span::NOWHERE,
                        format!("This is too large to solve exactly: {why}."),
                    )
                    .hint("Leave out `--exact`, or give `--trials`, for an estimate."));
                }
                Err(Unsolved::TooLarge(why)) => {
                    let because = Some(format!("It is too large to solve exactly: {why}."));
                    Odds { method: Method::Simulated { because }, ..crate::simulate::simulate(self, None, request)? }
                }
            },
        };
        self.put_rows_in_order(&mut odds.weights);
        Ok(odds)
    }

    fn put_rows_in_order(&self, weights: &mut Weights) {
        let (Body::Code { code, .. }, Weights::Listed { outcomes, .. }) = (&self.body, weights) else { return };
        let title = outcomes.first().and_then(|(value, _)| value.as_record()?.shape().table_title().cloned());
        if title.is_some() {
            let tables = code.tables.iter().filter(|table| table.shape.table_title() == title.as_ref());
            let rows: indexmap::IndexSet<&Value> = tables.flat_map(|table| table.rows.parts()).collect();
            outcomes.sort_by_cached_key(|(value, _)| rows.get_index_of(value).unwrap_or(usize::MAX));
        }
    }
}

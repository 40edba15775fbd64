//! Loops with independent rounds, whose code does not show that: a total that goes through a helper rule, or a pool changed die by die.

use super::advance::Step;
use super::drift::Symbol;
use super::flow::Gathering;
use super::gather::Item;
use super::graph::Graph;
use super::source::{Ending, Listed, Writes};
use super::unsettled::{Kind, Parts, Pool, Sum, holds_unsettled, kind_of};
use super::{Solver, Stop};
use crate::code::Op;
use crate::value::Value;

/// With fewer rounds, trying costs more than it can save.
const FEWEST_ROUNDS: u32 = 4;

impl<'a> Graph<'a> {
    /// The machine is at the head of a loop that changes one variable, and does not just add to it. Gives what that is after the loop.
    pub(super) fn rewritten(
        &mut self,
        solver: &mut Solver<'a>,
        gathering: &Gathering,
        draws: Option<&Parts>,
    ) -> Result<Option<Step>, Stop> {
        let (head, total) = (self.machine.pc, gathering.totals[0]);
        let is_settled = |register: &u32| !holds_unsettled(self.machine.get((*register).into()));
        let result = match kind_of(self.machine.get(total.into())).cloned() {
            _ if !gathering.captured.iter().all(is_settled) => None,
            Some(Kind::Pool(pool)) if gathering.indexed == Some(total) => self.each_die(solver, gathering, &pool)?,
            _ => self.by_symbol(solver, gathering, draws)?,
        };
        solver.gathers[head as usize] &= result.is_some();
        let Some(result) = result else { return Ok(None) };
        self.machine.pc = solver.flows.loop_at(head).end;
        self.settle(solver, total, result).map(Some)
    }

    fn each_die(&mut self, solver: &mut Solver<'a>, gathering: &Gathering, pool: &Pool) -> Result<Option<Kind>, Stop> {
        let Some(places) = self.places().filter(|places| places.end <= pool.draws()) else { return Ok(None) };
        if solver.draws_of(pool, 0)?.is_none() {
            return Ok(None);
        }
        let round = self.round(solver, gathering, &Value::None);
        let mut parts = pool.at(0..places.start);
        for (lists, count) in pool.at(places.clone()) {
            let task = round.of_kind(Item::Indexed(lists, gathering.totals[0]), self.loop_variable(solver));
            parts.push((solver.task(&task, &self.machine.sheets)?, count));
        }
        parts.extend(pool.at(places.end..u32::MAX));
        Ok(solver.with_rounds(Kind::Pool(Pool::default()), &parts))
    }

    fn by_symbol(
        &mut self,
        solver: &mut Solver<'a>,
        gathering: &Gathering,
        draws: Option<&Parts>,
    ) -> Result<Option<Kind>, Stop> {
        let Some(mut sum) = Sum::of(self.machine.get(gathering.totals[0].into())) else { return Ok(None) };
        let Some((rounds, None)) = self.rounds(solver, gathering, draws)? else { return Ok(None) };
        if rounds.iter().map(|(_, count)| count).sum::<u32>() < FEWEST_ROUNDS {
            return Ok(None);
        }
        let symbol = Symbol::new(solver);
        let round = self.round(solver, gathering, &symbol.value());
        for (kind, count) in rounds {
            let solved = solver.task(&round.of_kind(kind, self.loop_variable(solver)), &self.machine.sheets)?;
            let solved = solver.source(solved);
            let gain = |(ending, weight): &(Ending, _)| match ending {
                Ending::Value(total, Writes::NONE) => {
                    Some((Ok(symbol.gain(total)?.into()).into(), Clone::clone(weight)))
                }
                _ => None,
            };
            let Some(endings) = solved.listed().endings.iter().map(gain).collect() else { return Ok(None) };
            let gains = solver.add_listed(Listed { endings, denominator: solved.listed().denominator.clone() })?;
            sum.add(gains, count).ok_or(Stop::TOO_WIDE)?;
        }
        Ok(Some(Kind::Sum(sum)))
    }

    pub(super) fn loop_variable(&self, solver: &Solver<'a>) -> u32 {
        if let Op::Next { item, .. } = solver.flows.op(self.machine.pc) { *item } else { 0 }
    }
}

//! Loops whose rounds are independent. Each kind of round is solved once, and the loop becomes a sum, a pool or a hand.

use super::advance::Step;
use super::dealt::Dealt;
use super::flow::Gathering;
use super::graph::{Graph, Purpose, Task};
use super::hand::held;
use super::source::{Ending, SourceId, Writes};
use super::unsettled::{Kind, Parts, Sum, is_lazy_list, kind_of};
use super::{Caution, Solver, Stop};
use crate::code::{Op, Pc, Reg};
use crate::limits;
use crate::value::Value;

/// What sets some of a loop's rounds apart from the others.
pub(super) enum Item {
    Unread,
    Is(Value),
    Drawn(SourceId),
    /// The loop's variable is a place in the list in this register. The round gets a list of that item alone.
    Indexed(SourceId, Reg),
}

/// A loop's rounds, each kind with its count, and what they leave of a pool that they index.
type Rounds = (Vec<(Item, u32)>, Option<(Reg, Dealt)>);

impl<'a> Graph<'a> {
    /// The machine is at the head of a `for`.
    pub(super) fn gather(&mut self, solver: &mut Solver<'a>) -> Result<Step, Stop> {
        let head = self.machine.pc;
        let Op::Next { item, cursor, source, target: exit } = solver.code.ops[head as usize] else {
            return Ok(Step::RunPast);
        };
        let (items, place) = (self.machine.get(source).clone(), self.machine.get(cursor.into()).clone());
        if let Some(Kind::Snapshot(snapshot)) = kind_of(&place) {
            return Ok(self.resume(snapshot, exit));
        }
        if let Some((register, hand)) = source.register().zip(held(&items)) {
            return self.go_through(solver, register, hand);
        }
        let place = place.as_int().unwrap_or_default();
        let draws = match kind_of(&items) {
            Some(Kind::Pool(pool)) => match solver.draws_of(pool, place as u32)? {
                Some(draws) => Some(draws),
                None => return self.lazily(solver),
            },
            _ => None,
        };
        let is_random =
            |pc: Pc| solver.flows.rolls(pc) || (self.has_lazy && matches!(solver.flows.op(pc), Op::Index { .. }));
        let is_tried = solver.gathers[head as usize] && (head..exit).any(is_random);
        let gathering = (is_tried || (draws.is_some() && place == 0)).then(|| solver.flows.gathering(head)).flatten();
        solver.gathers[head as usize] = is_tried && gathering.is_some();
        if let Some(gathering) = gathering
            && let Some(step) = self.gather_whole(solver, &gathering, draws.as_ref())?
        {
            return Ok(step);
        }
        // A pool's items are drawn one at a time, as the loop comes to them.
        Ok(match draws.as_deref() {
            None => Step::RunPast,
            Some([]) => {
                self.machine.pc = exit;
                Step::Run
            }
            Some([(source, _), ..]) => {
                self.machine.set(cursor, Value::Int(place + 1));
                self.machine.pc += 1;
                Step::Fork(*source, item)
            }
        })
    }

    /// `None` if the next round has to be run by itself.
    fn gather_whole(
        &mut self,
        solver: &mut Solver<'a>,
        gathering: &Gathering,
        draws: Option<&Parts>,
    ) -> Result<Option<Step>, Stop> {
        let head = self.machine.pc;
        let Op::Next { item, target: exit, .. } = solver.code.ops[head as usize] else { return Ok(None) };
        if !gathering.only_adds {
            return self.rewritten(solver, gathering, draws);
        }
        // A pool that the rounds share makes them depend on each other.
        let mut shared = gathering.captured.iter().filter(|register| Some(**register) != gathering.indexed);
        if shared.any(|register| is_lazy_list(self.machine.get((*register).into()))) {
            return Ok(None);
        }
        let Some((rounds, dealt)) = self.rounds(solver, gathering, draws)? else { return Ok(None) };
        let indexed = dealt.as_ref().map(|(list, _)| *list);
        let captured = gathering.captured.iter().copied().filter(|register| Some(*register) != indexed);
        if let Some(shared) = self.first_lazy(captured) {
            return self.force(solver, shared).map(Some);
        }
        let get = |register: Reg| self.machine.get(register.into());
        let so_far = match gathering.totals[..] {
            [total] => Sum::of(get(total)).map(Kind::Sum).or_else(|| solver.as_pool(get(total)).map(Kind::Pool)),
            _ => None,
        };
        let are_numbers = gathering.totals.iter().all(|total| get(*total).as_int().is_some());
        if so_far.is_none() && !(are_numbers && solver.caution < Caution::Full) {
            return Ok(None);
        }
        let nothing = if matches!(so_far, Some(Kind::Pool(_))) { Value::list(Vec::new()) } else { Value::Int(0) };
        let mut round = self.round(solver, gathering, &nothing);
        round.registers.retain(|(register, _)| Some(*register) != indexed);
        let solve = |(kind, count)| Ok((solver.task(&round.of_kind(kind, item), &self.machine.sheets)?, count));
        let rounds: Parts = rounds.into_iter().map(solve).collect::<Result<_, Stop>>()?;

        self.machine.pc = exit;
        let step = match so_far.map(|so_far| solver.with_rounds(so_far, &rounds)) {
            Some(total) => total.map(|total| self.settle(solver, gathering.totals[0], total)).transpose()?,
            None => self.tally(solver, &gathering.totals, &rounds)?,
        };
        match (&step, dealt) {
            (None, _) => (self.machine.pc, solver.gathers[head as usize]) = (head, false),
            (_, Some((list, rest))) => self.machine.set(list, Kind::Dealt(rest).into()),
            _ => {}
        }
        Ok(step)
    }

    /// The task for one round of the loop, with `start` in each total.
    pub(super) fn round(&self, solver: &Solver<'a>, gathering: &Gathering, start: &Value) -> Task {
        let head = self.machine.pc;
        let purpose = match gathering.totals[..] {
            [total] => Purpose::Round { until: solver.flows.loop_at(head).end - 1, total },
            _ => Purpose::Tally(head),
        };
        let captured =
            gathering.captured.iter().map(|register| (*register, self.machine.get((*register).into()).clone()));
        let registers = captured.chain(gathering.totals.iter().map(|total| (*total, start.clone()))).collect();
        Task { pc: head + 1, registers, world: self.machine.sheets.overlay.clone(), purpose, draw: None }
    }

    /// What is left of the loop's range, as places in a list counted from 0.
    pub(super) fn places(&self) -> Option<std::ops::Range<u32>> {
        let Op::Next { cursor, source, .. } = self.machine.code.ops[self.machine.pc as usize] else { return None };
        let [first, last] = [cursor.into(), source].map(|end| u32::try_from(self.machine.get(end).as_int()?).ok());
        Some(first?.checked_sub(1)?..last?).filter(|places| !places.is_empty())
    }

    /// The rounds that are left. `None` if there are too few or too many.
    pub(super) fn rounds(
        &self,
        solver: &mut Solver<'a>,
        gathering: &Gathering,
        draws: Option<&Parts>,
    ) -> Result<Option<Rounds>, Stop> {
        if let Some(draws) = draws {
            return Ok(Some((draws.iter().map(|(source, count)| (Item::Drawn(*source), *count)).collect(), None)));
        }
        let Op::Next { cursor, source, .. } = *solver.flows.op(self.machine.pc) else { return Ok(None) };
        let place = self.machine.get(cursor.into()).as_int().unwrap_or_default();
        let count = self.machine.rounds_left(cursor, source).and_then(|left| u32::try_from(left).ok());
        let Some(count @ 2..=1_000_000) = count else { return Ok(None) };
        if let Some((list, places)) = gathering.indexed.zip(self.places())
            && let Some(dealt) = self.dealt(solver, list)?
            && let Some((lists, rest)) = dealt.deal(places)?
        {
            let rounds = lists.into_iter().map(|(source, count)| (Item::Indexed(source, list), count));
            return Ok(Some((rounds.collect(), Some((list, rest)))));
        }
        if gathering.indexed.is_some_and(|list| is_lazy_list(self.machine.get(list.into()))) {
            return Ok(None);
        }
        if !gathering.reads_item {
            return Ok(Some((vec![(Item::Unread, count)], None)));
        }
        let values = (0..count).filter_map(|round| self.machine.item_at(source, place + i64::from(round)));
        let rolls = solver.flows.loop_at(self.machine.pc).any(|pc| solver.flows.rolls(pc));
        Ok((rolls && count <= 10_000).then(|| (values.map(|value| (Item::Is(value), 1)).collect(), None)))
    }

    pub(super) fn end_tally(&mut self, solver: &mut Solver<'a>, head: Pc) -> Result<Step, Stop> {
        let totals = solver.flows.gathering(head).map(|gathering| gathering.totals.clone()).unwrap_or_default();
        match self.first_lazy(totals.iter().copied()) {
            Some(total) => self.force(solver, total),
            None => {
                let gains = totals.iter().map(|total| self.machine.get((*total).into()).clone());
                Ok(Step::End(Ok(Value::list(gains.collect()))))
            }
        }
    }
}

impl Task {
    pub(super) fn of_kind(&self, kind: Item, variable: Reg) -> Task {
        let (value, draw) = match kind {
            Item::Unread => (None, None),
            Item::Is(value) => (Some(value), None),
            Item::Drawn(source) => (None, Some((source, variable))),
            Item::Indexed(source, list) => (Some(Value::Int(1)), Some((source, list))),
        };
        let mut task = Task { draw, ..self.clone() };
        task.registers.extend(value.map(|value| (variable, value)));
        task
    }
}

impl Solver<'_> {
    /// `None` unless every round can be added.
    pub(super) fn with_rounds(&self, mut total: Kind, rounds: &Parts) -> Option<Kind> {
        for (id, count) in rounds {
            let source = self.source(*id);
            let is_list = |(ending, _): &(Ending, _)| matches!(ending, Ending::Value(Value::List(_), Writes::NONE));
            match &mut total {
                Kind::Sum(sum) => source.numbers().and_then(|_| sum.add(*id, *count))?,
                Kind::Pool(pool) => match &source.listed().endings[..] {
                    [(Ending::Value(value, _), _)] if let Some(Kind::Pool(more)) = kind_of(value) => {
                        let draws = u64::from(pool.draws()) + u64::from(more.draws()) * u64::from(*count);
                        (draws <= limits::LIST_ITEMS as u64).then_some(())?;
                        (0..*count).flat_map(|_| &more.parts).for_each(|(source, count)| pool.add(*source, *count));
                    }
                    endings => endings.iter().all(is_list).then(|| pool.add(*id, *count))?,
                },
                _ => return None,
            }
        }
        Some(total)
    }
}

//! Loops whose rounds are independent. Each kind of round is solved once, and the loop becomes a sum or a pool.

use super::advance::Step;
use super::graph::{Graph, Purpose, Task};
use super::hand::held;
use super::pools::Mapping;
use super::source::{Ending, SourceId, Writes};
use super::unsettled::{Kind, Pool, Sum, kind_of};
use super::{Solver, Stop};
use crate::code::Op;
use crate::value::Value;

/// What the loop's variable is in some of the rounds.
enum Item {
    Unread,
    Is(Value),
    Drawn(SourceId),
}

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
            Some(Kind::Pool(pool)) => match solver.draws_of(pool, place)? {
                Some(draws) => Some(draws),
                None => return self.lazily(solver),
            },
            _ => None,
        };
        let is_tried = solver.gathers[head as usize] && (head..exit).any(|pc| solver.flows.rolls(pc));
        let gathering = (is_tried || (draws.is_some() && place == 0)).then(|| solver.flows.gathering(head)).flatten();
        solver.gathers[head as usize] = is_tried && gathering.is_some();
        // A hand that the rounds share makes them depend on each other.
        let is_hand = |register: &u32| held(self.machine.get((*register).into())).is_some_and(|view| !view.is_number());
        if let Some(gathering) = gathering.filter(|gathering| !gathering.captured.iter().any(is_hand)) {
            if let Some(shared) = self.first_lazy(gathering.captured.iter().copied()) {
                return self.force(solver, shared);
            }
            let remaining = self.machine.rounds_left(cursor, source).unwrap_or_default();
            let rounds: Vec<(Item, u32)> = match (&draws, u32::try_from(remaining)) {
                (Some(draws), _) => draws.iter().map(|(source, count)| (Item::Drawn(*source), *count)).collect(),
                (None, Ok(count @ 2..=1_000_000)) if !gathering.reads_item => vec![(Item::Unread, count)],
                (None, Ok(count @ 2..=10_000)) => {
                    let values =
                        (place..place + i64::from(count)).filter_map(|place| self.machine.item_at(source, place));
                    values.map(|value| (Item::Is(value), 1)).collect()
                }
                (None, _) => return Ok(Step::RunPast),
            };
            let so_far = self.machine.get(gathering.total.into()).clone();
            let total = Sum::of(&so_far).map(Kind::Sum).or_else(|| solver.as_pool(&so_far).map(Kind::Pool));
            let mut registers: Vec<_> = gathering
                .captured
                .iter()
                .map(|register| (*register, self.machine.get((*register).into()).clone()))
                .collect();
            registers.push((
                gathering.total,
                if matches!(total, Some(Kind::Sum(_))) { Value::Int(0) } else { Value::list(Vec::new()) },
            ));
            let purpose = Purpose::Round { until: exit - 1, total: gathering.total };
            let round =
                Task { pc: head + 1, registers, world: self.machine.sheets.overlay.clone(), purpose, draw: None };
            if let Some(mut total) = total {
                if self.add_rounds(solver, &mut total, &round, item, rounds)? {
                    self.machine.pc = exit;
                    return self.settle(solver, gathering.total, total);
                }
                solver.gathers[head as usize] = false;
            }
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

    /// Gives whether every round could be added.
    fn add_rounds(
        &mut self,
        solver: &mut Solver<'a>,
        total: &mut Kind,
        round: &Task,
        variable: u32,
        rounds: Vec<(Item, u32)>,
    ) -> Result<bool, Stop> {
        for (item, count) in rounds {
            let mut task = round.clone();
            match item {
                Item::Unread => {}
                Item::Is(value) => task.registers.push((variable, value)),
                Item::Drawn(source) => task.draw = Some((source, variable)),
            }
            let id = solver.task(&task, &self.machine.sheets)?;
            let source = solver.source(id);
            let is_list = |(ending, _): &(Ending, _)| matches!(ending, Ending::Value(Value::List(_), Writes::NONE));
            let added = match total {
                Kind::Sum(sum) => source.numbers().and_then(|_| sum.add(id, count)),
                Kind::Pool(pool) => source.listed().endings.iter().all(is_list).then(|| pool.add(id, count)),
                _ => None,
            };
            if added.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Solver<'_> {
    /// The sources of a pool's items from `place` on, if each is one independent draw.
    fn draws_of(&mut self, pool: &Pool, place: i64) -> Result<Option<Vec<(SourceId, u32)>>, Stop> {
        let (mut draws, mut skipped) = (Vec::new(), place as u32);
        for (source, count) in &pool.parts {
            let Some(item) = self.mapped(*source, Mapping::Item)?.filter(|_| pool.ranked.is_none()) else {
                return Ok(None);
            };
            draws.extend((*count > skipped).then(|| (item, count - skipped)));
            skipped = skipped.saturating_sub(*count);
        }
        Ok(Some(draws))
    }
}

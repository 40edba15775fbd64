//! A steady loop that only adds to one field of a sheet or record, as `party.gold += treasure()` does.
//!
//! One round is solved with a symbol in that field. If each ending has the symbol plus a number there, and no other change, the rounds are a sum.

use std::rc::Rc;

use dashu_ratio::RBig;

use super::graph::{Graph, Task};
use super::source::{Ending, Listed};
use super::steady::{Steady, snapshot_of};
use super::unsettled::{Counted, Kind, Snapshot, Sum, kind_of};
use super::{Solver, Stop};
use crate::machine::{Key, Overlay};
use crate::value::{Record, Value};

/// All that one round hands to the next.
#[derive(Clone, PartialEq)]
struct State {
    snapshot: Snapshot,
    world: Overlay,
}

#[derive(Clone, Copy)]
enum Place {
    Sheet(Key),
    /// One of the snapshot's registers, and a part of the record or list in it.
    Part(usize, usize),
}

impl State {
    /// `None` unless the round comes back to the loop's head.
    fn after(solver: &Solver<'_>, steady: &Steady, before: &Overlay, ending: &Ending) -> Option<State> {
        let (Some(snapshot), Ending::Value(_, writes)) = (snapshot_of(ending), ending) else { return None };
        let mut world = before.clone();
        solver.writes[writes.0 as usize].iter().for_each(|(key, value)| world.put(*key, value.clone()));
        (snapshot.pc == steady.head).then(|| State { snapshot: snapshot.clone(), world })
    }

    fn first_difference(&self, other: &State) -> Option<Place> {
        let registers = self.snapshot.registers.iter().zip(&other.snapshot.registers);
        let part = registers.enumerate().find_map(|(register, ((_, own), (_, other)))| {
            let part = own.parts().iter().zip(other.parts()).position(|(own, other)| own != other)?;
            Some(Place::Part(register, part))
        });
        part.or_else(|| self.world.since(&other.world).first().map(|(key, _)| Place::Sheet(*key)))
    }

    fn get(&self, place: Place) -> Option<&Value> {
        match place {
            Place::Sheet(key) => self.world.get(key),
            Place::Part(register, part) => self.snapshot.registers[register].1.parts().get(part),
        }
    }

    fn with(&self, place: Place, value: Value) -> State {
        let mut state = self.clone();
        match place {
            Place::Sheet(key) => state.world.put(key, Some(value)),
            Place::Part(register, part) => {
                let whole = &mut state.snapshot.registers[register].1;
                let mut parts = whole.parts().to_vec();
                parts[part] = value;
                *whole = match whole.as_record() {
                    Some(record) => Record::new(record.shape().clone(), parts).into(),
                    None => Value::list(parts),
                };
            }
        }
        state
    }

    /// The odds of the number that each of a round's endings has at the place. `None` if any differs from this elsewhere.
    fn odds_at(
        &self,
        place: Place,
        round: &Listed,
        state_of: impl Fn(&Ending) -> Option<State>,
        number: impl Fn(&Value) -> Option<i64>,
    ) -> Option<Listed> {
        let endings = round.endings.iter().map(|(ending, weight)| {
            let state = state_of(ending)?;
            let value = state.get(place)?;
            (self.with(place, value.clone()) == state).then_some((Ok(number(value)?.into()).into(), weight.clone()))
        });
        Some(Listed::gathered(endings.collect::<Option<Vec<_>>>()?, round.denominator.clone()))
    }
}

/// An unknown number, which can be added to but not looked at. It is a counter that no loop has.
#[derive(Clone, Copy)]
pub(super) struct Symbol(u32);

impl Symbol {
    pub fn new(solver: &mut Solver<'_>) -> Symbol {
        solver.symbols += 1;
        Symbol(u32::MAX - solver.symbols)
    }

    pub fn value(self) -> Value {
        Kind::Counted(Counted { multiples: [(self.0, RBig::ONE)].into(), ..Counted::default() }).into()
    }

    /// The whole number that has been added to it, if that is what this is.
    pub fn gain(self, value: &Value) -> Option<i64> {
        let Some(Kind::Counted(Counted { multiples, offset, has_tail: false })) = kind_of(value) else { return None };
        let is_sum = multiples.iter().eq([(&self.0, &RBig::ONE)]) && offset.is_int();
        i64::try_from(offset.floor()).ok().filter(|_| is_sum)
    }
}

impl<'a> Graph<'a> {
    /// How the loop ends, from the task that finishes this round and so many rounds more. `None` if it does anything else.
    pub(super) fn drift(
        &mut self,
        solver: &mut Solver<'a>,
        steady: &Rc<Steady>,
        task: &Task,
        rounds: u32,
    ) -> Result<Option<Listed>, Stop> {
        if self.machine.sheets.used.is_none() && task.registers.iter().all(|(_, value)| value.parts().is_empty()) {
            return Ok(None);
        }
        let first = self.one_round(solver, steady, task)?;
        let state_of = |ending: &Ending| State::after(solver, steady, &task.world, ending);
        let find = || {
            let mut states = first.endings.iter().map(|(ending, _)| state_of(ending));
            let state = states.next()??;
            let place = state.first_difference(&states.next()??).filter(|place| state.get(*place).is_some())?;
            Some((state.odds_at(place, &first, state_of, Value::as_int)?, state, place))
        };
        let Some((starts, state, place)) = find() else { return Ok(None) };

        let symbol = Symbol::new(solver);
        let State { snapshot, world } = state.with(place, symbol.value());
        let next = Task { pc: steady.head + 1, registers: snapshot.registers, world, draw: None, ..*task };
        let round = self.one_round(solver, steady, &next)?;
        let state_of = |ending: &Ending| State::after(solver, steady, &next.world, ending);
        let Some(gains) = state.odds_at(place, &round, state_of, |value| symbol.gain(value)) else { return Ok(None) };

        let mut sum = Sum::default();
        sum.add(solver.add_listed(starts)?, 1);
        sum.add(solver.add_listed(gains)?, rounds).ok_or(Stop::TOO_WIDE)?;
        let totals = solver.sum(&sum).map(|totals| solver.source(totals))?;
        let Listed { endings, denominator } = totals.listed();
        solver.budget.spend(endings.len() as u64 * (50 + 4 * task.world.entries().len() as u64))?;
        let endings = totals.listed().values().map(|(total, weight)| {
            let State { snapshot, world } = state.with(place, total.clone());
            let writes = solver.keep_writes(world.since(&task.world));
            (Ending::Value(Kind::Snapshot(snapshot).into(), writes), weight.clone())
        });
        Ok(Some(Listed { endings: endings.collect(), denominator: denominator.clone() }))
    }

    fn one_round(&mut self, solver: &mut Solver<'a>, steady: &Rc<Steady>, task: &Task) -> Result<Listed, Stop> {
        let mut round = Graph::of_rounds(solver, task, steady);
        let listed = match round.begin(solver, task)? {
            houserule_odds::Target::Exit(exit) => Listed::certain(round.exits[exit as usize].clone()),
            _ => round.explore(solver, false).and_then(|()| round.absorb(solver, |_| None))?,
        };
        self.machine.sheets.note_used(round.machine.sheets.used.unwrap_or_default().into_inner());
        Ok(listed)
    }
}

//! Pools that are read only by place, as in `rolls[i]`. Each item is drawn when it is asked for, and is taken not to be asked for again.

use std::ops::Range;

use super::advance::Step;
use super::graph::Graph;
use super::pools::Mapping;
use super::source::{Ending, Listed};
use super::unsettled::{Kind, Parts, Pool, kind_of};
use super::{Caution, Solver, Stop};
use crate::code::{Op, Primitive, Reg};
use crate::value::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Dealt {
    /// Each of its draws is a list of one item.
    pool: Pool,
    /// From the first place that has been read to the last, counted from 0.
    spent: Range<u32>,
    /// The place last read, and its item.
    kept: Option<(u32, Value)>,
}

impl Dealt {
    /// The sources of the lists at these places, and what is left without them. `None` if the pool is too short.
    pub fn deal(&self, places: Range<u32>) -> Result<Option<(Parts, Dealt)>, Stop> {
        if places.end > self.pool.draws() {
            return Ok(None);
        }
        let spent = match &self.spent {
            spent if spent.is_empty() => places.clone(),
            spent if places.start < spent.end && spent.start < places.end => return Err(Stop::Hasty),
            spent => spent.start.min(places.start)..spent.end.max(places.end),
        };
        Ok(Some((self.pool.at(places), Dealt { pool: self.pool.clone(), spent, kept: None })))
    }
}

impl<'a> Graph<'a> {
    /// The pool in this register, if it can be dealt from.
    pub(super) fn dealt(&self, solver: &mut Solver<'a>, register: Reg) -> Result<Option<Dealt>, Stop> {
        Ok(match kind_of(self.machine.get(register.into())) {
            Some(Kind::Dealt(dealt)) => Some(dealt.clone()),
            Some(Kind::Pool(pool))
                if solver.caution < Caution::Full
                    && solver.flows.uses(self.machine.pc, register).is_only_indexed
                    && solver.draws_of(pool, 0)?.is_some() =>
            {
                Some(Dealt { pool: pool.clone(), spent: 0..0, kept: None })
            }
            _ => None,
        })
    }

    /// Carries out the running op, if it asks such a pool for an item, or any pool of single draws for its length.
    pub(super) fn deal(&mut self, solver: &mut Solver<'a>) -> Result<Option<Step>, Stop> {
        let code = solver.code;
        let (to, list, key) = match code.ops[self.machine.pc as usize] {
            Op::Index { to, from, keys, .. } if let [key] = code.operands(keys) => (to, from, Some(*key)),
            Op::Apply { primitive: Primitive::Len, to, arguments } => (to, code.operands(arguments)[0], None),
            _ => return Ok(None),
        };
        let Some(list) = list.register() else { return Ok(None) };
        let Some(key) = key else {
            let Some(Kind::Pool(pool) | Kind::Dealt(Dealt { pool, .. })) = kind_of(self.machine.get(list.into()))
            else {
                return Ok(None);
            };
            let is_known = pool.ranked.is_some() || solver.draws_of(pool, 0)?.is_some();
            let length = is_known.then(|| i64::from(pool.len()));
            self.machine.pc += u32::from(length.is_some());
            return Ok(length.map(|length| self.put(to, length.into())));
        };
        let place = self.machine.get(key).as_int().and_then(|place| u32::try_from(place).ok()?.checked_sub(1));
        let Some(dealt) = self.dealt(solver, list)? else {
            return place.map_or(Ok(None), |place| self.turn_up(solver, list, place, to));
        };
        if let Some(key) = self.first_lazy(key.register().into_iter()) {
            return self.force(solver, key).map(Some);
        }
        let Some(place) = place else { return Ok(None) };
        if let Some((_, item)) = dealt.kept.as_ref().filter(|(kept, _)| *kept == place) {
            self.machine.pc += 1;
            return Ok(Some(self.put(to, item.clone())));
        }
        let Some((lists, rest)) = dealt.deal(place..place + 1)? else { return Ok(None) };
        let items = solver.mapped(lists[0].0, Mapping::Item)?.ok_or(Stop::Hasty)?;
        if solver.caution == Caution::None {
            self.put_lazy(list, Kind::Dealt(rest));
            self.machine.pc += 1;
            return Ok(Some(Step::Draw(items, to)));
        }
        let turned = solver.remembered(Kind::Dealt(rest.clone()), Mapping::Turned(place), |solver| {
            let turn = |item: &Value, _: &Value| {
                Ok(Kind::Dealt(Dealt { kept: Some((place, item.clone())), ..rest.clone() }).into())
            };
            let none: Ending = Ok(Value::None).into();
            Ok(Some(solver.source(items).listed().pairs(&Listed::certain(none), turn).into()))
        })?;
        Ok(turned.map(|turned| Step::Branch(turned, list)))
    }

    /// Settles one item of a pool that has other uses too, and leaves the rest as they are.
    fn turn_up(&mut self, solver: &mut Solver<'a>, list: Reg, place: u32, to: Reg) -> Result<Option<Step>, Stop> {
        let Some(Kind::Pool(pool)) = kind_of(self.machine.get(list.into())).cloned() else { return Ok(None) };
        let (Some(_), &[(lists, _)]) = (solver.draws_of(&pool, 0)?, &pool.at(place..place + 1)[..]) else {
            return Ok(None);
        };
        let lists = solver.source(lists);
        let Listed { endings, denominator } = lists.listed();
        if let [(Ending::Value(only, _), _)] = &endings[..] {
            self.machine.pc += 1;
            return Ok(Some(self.put(to, only.parts()[0].clone())));
        }
        // A loop would go on to list them all.
        if self.is_in_loop(solver) {
            return Ok(None);
        }
        let turned = solver.remembered(Kind::Pool(pool.clone()), Mapping::Turned(place), |solver| {
            let turn = |(ending, weight): &(Ending, _)| {
                let seen = vec![(solver.add_listed(Listed::certain(ending.clone()))?, 1)];
                let parts = [pool.at(0..place), seen, pool.at(place + 1..u32::MAX)].concat();
                Ok((Ok(Kind::Pool(Pool { parts, ranked: None }).into()).into(), Clone::clone(weight)))
            };
            let endings = endings.iter().map(turn).collect::<Result<_, Stop>>()?;
            Ok(Some(Listed { endings, denominator: denominator.clone() }.into()))
        })?;
        Ok(turned.map(|turned| Step::Branch(turned, list)))
    }
}

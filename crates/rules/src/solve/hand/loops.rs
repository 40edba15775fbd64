//! A `for` over a hand, and a loop whose rounds become the dice of one.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::known::Figure;
use super::{Held, LARGEST_OFFSET, View, Views};
use crate::code::{Op, Reg};
use crate::solve::advance::Step;
use crate::solve::flow::Gathering;
use crate::solve::graph::Graph;
use crate::solve::source::{Ending, Listed, Writes};
use crate::solve::unsettled::{Kind, Parts, Sum};
use crate::solve::{Caution, Solver, Stop};
use crate::value::{Arithmetic, Value};

impl<'a> Graph<'a> {
    /// The machine is at the head of a `for` over the hand in `source`.
    pub(in crate::solve) fn go_through(
        &mut self,
        solver: &mut Solver<'a>,
        source: Reg,
        hand: Held,
    ) -> Result<Step, Stop> {
        let head = self.machine.pc;
        let (Op::Next { item, cursor, target: exit, .. }, View::List(ranked)) = (*solver.flows.op(head), hand.view)
        else {
            return self.force_held(solver, source, hand);
        };
        let place = self.machine.get(cursor.into()).as_int().unwrap_or_default();
        if let Some(gathering) =
            solver.flows.gathering(head).filter(|found| found.only_adds && place == 0 && ranked.keeps_all())
        {
            if let Some(shared) = self.first_lazy(gathering.captured.iter().copied()) {
                return self.force(solver, shared);
            }
            if let Some(views) = self.totals_after(solver, hand, &gathering)? {
                self.machine.pc = exit;
                return Ok(self.put_views(hand, &gathering.totals, views));
            }
        }
        if solver.caution == Caution::Full {
            return self.force_held(solver, source, hand);
        }
        let Some(view) = solver.item_in(hand, &(place + 1).into()) else {
            self.machine.pc = exit;
            return Ok(Step::Run);
        };
        solver.budget.spend(solver.hands.of(hand.known).0.count().into())?;
        self.machine.set(cursor, Value::Int(place + 1));
        self.machine.pc += 1;
        Ok(self.put_lazy(item, Kind::Held(Held { view, ..hand })))
    }

    fn put_views(&mut self, hand: Held, registers: &[Reg], views: Views) -> Step {
        for (register, view) in registers.iter().zip(views) {
            self.put_lazy(*register, Kind::Held(Held { view, ..hand }));
        }
        Step::Run
    }

    /// Each total of a loop over a whole hand, as a view of that. `None` unless each face alone decides what its round adds.
    fn totals_after(
        &mut self,
        solver: &mut Solver<'a>,
        hand: Held,
        gathering: &Gathering,
    ) -> Result<Option<Views>, Stop> {
        let before: SmallVec<[Value; 2]> =
            gathering.totals.iter().map(|total| self.machine.get((*total).into()).clone()).collect();
        let is_list = |total: &Value| total.as_list().is_some_and(<[Value]>::is_empty);
        if !before.iter().all(|total| is_list(total) || solver.terms(hand, total).is_some()) {
            return Ok(None);
        }
        let starts: SmallVec<[Value; 2]> =
            before.iter().map(|total| if is_list(total) { total.clone() } else { Value::Int(0) }).collect();
        let (dice, loops) = (solver.hands.of(hand.known).0.dice, &mut solver.hands.loops);
        [self.machine.pc, dice].into_iter().for_each(|number| loops.push_number(number));
        let captured = gathering.captured.iter().map(|register| self.machine.get((*register).into()));
        captured.chain(&starts).for_each(|value| loops.push(value.clone()));
        let key = loops.finish().0;
        let made = match solver.hands.made_by_loops.get(&key) {
            Some(made) => made.clone(),
            None => {
                let (faces, mut reads_world) = (solver.hands.dice[dice as usize].faces.clone(), false);
                let round = |face: i64| self.round_with(solver, face, (&gathering.totals, &starts), &mut reads_world);
                let rounds: Option<Vec<Vec<Value>>> = faces.into_iter().map(round).collect();
                gathering.totals.iter().zip(&before).for_each(|(total, value)| self.machine.set(*total, value.clone()));
                solver.budget.spend(0)?;
                let made = rounds.and_then(|rounds| {
                    let results = |total: usize| rounds.iter().map(|round| round[total].clone()).collect();
                    (0..starts.len()).map(|total| solver.view_of(results(total), is_list(&starts[total]))).collect()
                });
                solver.hands.made_by_loops.extend((!reads_world).then(|| (key, made.clone())));
                made
            }
        };
        let is_descending = matches!(hand.view, View::List(ranked) if ranked.is_descending);
        let mut joined = |view: View, before: &Value| match view {
            View::Pieces { pieces, .. } => Some(View::Pieces { pieces, is_descending }),
            view if *before == Value::Int(0) => Some(view),
            view => solver.combined(hand, Arithmetic::Add, before, &Kind::Held(Held { view, ..hand }).into()),
        };
        Ok(made.and_then(|mut views| {
            for (view, before) in views.iter_mut().zip(&before) {
                *view = joined(*view, before)?;
            }
            Some(views)
        }))
    }

    /// What one round of the loop leaves in its totals. `None` if it rolls or fails. The machine is left at the loop's head.
    fn round_with(
        &mut self,
        solver: &mut Solver<'a>,
        face: i64,
        (totals, starts): (&[Reg], &[Value]),
        reads_world: &mut bool,
    ) -> Option<Vec<Value>> {
        let machine = &mut self.machine;
        let Op::Next { item, target: exit, .. } = *solver.flows.op(machine.pc) else { return None };
        let (head, base, length) = (machine.pc, machine.base, machine.stack.len());
        let (steps, contacts) = (machine.steps, machine.sheets.contacts.get());
        machine.set(item, face.into());
        totals.iter().zip(starts).for_each(|(total, start)| machine.set(*total, start.clone()));
        machine.pc += 1;
        let is_done = self.run_plainly(solver, exit - 1);
        let machine = &mut self.machine;
        // Starting a run counts as one contact.
        *reads_world |= machine.sheets.contacts.get() > contacts + 1;
        solver.budget.work += machine.steps - steps;
        machine.stack.truncate(length);
        (machine.pc, machine.base, machine.steps) = (head, base, steps);
        is_done.then(|| totals.iter().map(|total| machine.get((*total).into()).clone()).collect())
    }

    /// Adds independent rounds to several totals, which become views of one hand. Each round gives a list of what it adds.
    pub(in crate::solve) fn tally(
        &mut self,
        solver: &mut Solver<'a>,
        totals: &[Reg],
        rounds: &Parts,
    ) -> Result<Option<Step>, Stop> {
        // Each different list is a face.
        let (mut faces, mut dice) = (IndexSet::<Value, FxBuildHasher>::default(), Sum::default());
        for (round, count) in rounds {
            let round = solver.source(*round);
            let Listed { endings, denominator } = round.listed();
            let face = |(ending, weight): &(Ending, _)| match ending {
                Ending::Value(gains, Writes::NONE) => {
                    Some((Ok((faces.insert_full(gains.clone()).0 as i64).into()).into(), Clone::clone(weight)))
                }
                _ => None,
            };
            let Some(endings) = endings.iter().map(face).collect() else { return Ok(None) };
            dice.add(solver.add_listed(Listed { endings, denominator: denominator.clone() })?, *count);
        }
        let Some(known) = solver.unseen(&dice.parts, true) else { return Ok(None) };
        let view = |(place, total): (usize, &Reg)| {
            let offset = self.machine.get((*total).into()).as_int()?;
            let gains = faces.iter().map(|gains| gains.parts()[place].as_int()).collect::<Option<_>>()?;
            let figure = solver.hands.figure(Figure::new(gains, Vec::new()))?;
            (offset.unsigned_abs() <= LARGEST_OFFSET).then_some(View::Number { figure, offset })
        };
        let views: Option<Views> = totals.iter().enumerate().map(view).collect();
        Ok(views.map(|views| self.put_views(self.new_hand(solver, known, views[0]), totals, views)))
    }
}

impl Solver<'_> {
    /// What a loop makes, from its result for each face.
    fn view_of(&mut self, results: Vec<Value>, is_list: bool) -> Option<View> {
        let mut figure = |worth: fn(&Value) -> Option<i64>| {
            self.hands.figure(Figure::new(results.iter().map(worth).collect::<Option<_>>()?, Vec::new()))
        };
        if !is_list {
            return Some(View::Number { figure: figure(Value::as_int)?, offset: 0 });
        }
        let length = figure(|list| Some(list.as_list()?.len() as i64))?;
        let sum = figure(|list| list.parts().iter().try_fold(0_i64, |sum, item| sum.checked_add(item.as_int()?)));
        self.hands.pieces.push((results, [Some(length), sum]));
        Some(View::Pieces { pieces: self.hands.pieces.len() as u32 - 1, is_descending: false })
    }
}

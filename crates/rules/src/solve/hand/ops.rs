//! The ops that turn one view of a hand into another, with no look at its dice.

use std::sync::Arc;

use super::known::Figure;
use super::{Held, LARGEST_OFFSET, View, held};
use crate::code::{Op, Operand, Pc, Primitive, Reg, Wanted};
use crate::fault::Fault;
use crate::formula::Formula;
use crate::machine::{Arguments, Driver, Halt, Machine, Sheets};
use crate::simulate::Assumptions;
use crate::solve::advance::Step;
use crate::solve::graph::Graph;
use crate::solve::pools::Mapping;
use crate::solve::unsettled::{Kind, Pool, is_lazy};
use crate::solve::{Solver, Stop};
use crate::value::{Arithmetic, Value};

impl<'a> Graph<'a> {
    /// Makes a hand of a pool that will be read again, if its order cannot matter.
    pub(in crate::solve) fn pick_up(
        &mut self,
        solver: &mut Solver<'a>,
        register: Reg,
        pool: &Pool,
    ) -> Result<Option<Step>, Stop> {
        if pool.ranked.is_none() && !solver.flows.ignores_order(self.machine.pc, register) {
            return Ok(None);
        }
        let Some(known) = solver.numbers_of(pool, &Mapping::Item)?.and_then(|parts| solver.unseen(&parts)) else {
            return Ok(None);
        };
        let hand = (0..).find(|hand| self.views(solver).all(|(_, view)| view.hand != *hand)).unwrap_or_default();
        let view = View::List(pool.ranked.unwrap_or_default());
        Ok(Some(self.put_lazy(register, Kind::Held(Held { hand, known, view }))))
    }

    /// Carries out an op that reads a view in this register, or else settles what it reads.
    pub(in crate::solve) fn with_hand(
        &mut self,
        solver: &mut Solver<'a>,
        register: Reg,
        from: Held,
    ) -> Result<Step, Stop> {
        let (code, op) = (solver.code, solver.code.ops[self.machine.pc as usize]);
        let get = |operand: Operand| self.machine.get(operand);
        let made = match op {
            Op::Return { .. } if self.machine.callers.is_empty() => None,
            Op::Call { function, .. } if code.function(function).is_recursive => None,
            Op::Move { .. } | Op::Return { .. } | Op::Call { .. } => return Ok(Step::RunPast),
            Op::Roll { modifier: Operand::NONE, is_lenient, .. } if is_lenient || from.is_number() => {
                return Ok(Step::RunPast);
            }
            Op::Check { check, .. } => match (&code.checks[check as usize].0, from.view) {
                (Wanted::Number | Wanted::Formula, View::Number { .. }) => return Ok(Step::RunPast),
                (Wanted::List(item), View::List(_)) if matches!(**item, Wanted::Any | Wanted::Number) => {
                    self.machine.pc += 1;
                    return Ok(Step::Run);
                }
                _ => None,
            },
            Op::Arithmetic { operator, to, left, right } => {
                solver.combined(from, operator, get(left), get(right)).map(|view| (to, view))
            }
            Op::Apply { primitive: Primitive::In, to, arguments }
                if let ([item, _], View::List(ranked)) = (code.operands(arguments), from.view)
                    && let (Some(item), true) = (get(*item).as_int(), ranked.keeps_all()) =>
            {
                return self.look_for(solver, from, item, to);
            }
            Op::Apply { primitive, to, arguments } if code.operands(arguments)[0] == register.into() => {
                let count = self.machine.arguments(arguments).iter().nth(1).and_then(Value::as_int);
                solver.applied(from, primitive, count).map(|view| (to, view))
            }
            Op::Index { to, from: list, keys, .. }
                if let (View::List(ranked), [place], true) =
                    (from.view, code.operands(keys), list == register.into()) =>
            {
                let item = ranked.item(solver.hands.of(from.known).0.count(), get(*place));
                item.and_then(|item| solver.applied(Held { view: View::List(item), ..from }, Primitive::Sum, None))
                    .map(|view| (to, view))
            }
            _ => None,
        };
        if let Some((to, view)) = made {
            self.machine.pc += 1;
            return Ok(self.put_lazy(to, Kind::Held(Held { view, ..from })));
        }
        // Once another roll is a plain number, it may be added to this view unseen.
        let is_other = |other: &Reg| is_lazy(get((*other).into())) && held(get((*other).into())).is_none();
        match solver.flows.inputs(self.machine.pc).iter().copied().find(is_other) {
            Some(other) if !self.is_only_view(solver, from) => self.force(solver, other),
            _ => self.force_held(solver, register, from),
        }
    }

    fn look_for(&mut self, solver: &mut Solver<'a>, hand: Held, item: i64, to: Reg) -> Result<Step, Stop> {
        let by_face = solver.hands.of(hand.known).1.faces.iter().map(|face| (*face == item).into()).collect();
        let count = solver.hands.figure(Figure::new(by_face, Vec::new())).ok_or(Stop::TOO_WIDE)?;
        Ok(match self.read(solver, hand, count)? {
            Ok(count) => {
                self.machine.pc += 1;
                self.put(to, (count > 0).into())
            }
            Err(step) => step,
        })
    }

    /// The machine is at the head of a `for` over the hand in `source`. If the loop rolls nothing and only adds to one variable, that becomes a view.
    pub(in crate::solve) fn go_through(
        &mut self,
        solver: &mut Solver<'a>,
        source: Reg,
        hand: Held,
    ) -> Result<Step, Stop> {
        let head = self.machine.pc;
        let (Op::Next { target: exit, .. }, View::List(ranked), Some(gathering)) =
            (solver.code.ops[head as usize], hand.view, solver.flows.gathering(head))
        else {
            return self.force_held(solver, source, hand);
        };
        if let Some(shared) = self.first_lazy(gathering.captured.iter().copied()) {
            return self.force(solver, shared);
        }
        let so_far = self.machine.get(gathering.total.into()).clone();
        let is_list = so_far.as_list().is_some_and(<[Value]>::is_empty);
        if !ranked.keeps_all() || !(is_list || solver.terms(hand, &so_far).is_some()) {
            return self.force_held(solver, source, hand);
        }
        let (dice, loops) = (solver.hands.of(hand.known).0.dice, &mut solver.hands.loops);
        [head, dice, is_list.into()].into_iter().for_each(|number| loops.push_number(number));
        gathering.captured.iter().for_each(|register| loops.push(self.machine.get((*register).into()).clone()));
        let key = loops.finish().0;
        let made = match solver.hands.made_by_loops.get(&key) {
            Some(made) => *made,
            None => {
                let (faces, mut reads_world) = (solver.hands.dice[dice as usize].faces.clone(), false);
                let start = if is_list { so_far.clone() } else { Value::Int(0) };
                let round = |face: i64| self.round_with(solver, face, (gathering.total, &start), &mut reads_world);
                let results: Option<Vec<Value>> = faces.into_iter().map(round).collect();
                self.machine.set(gathering.total, so_far.clone());
                solver.budget.spend(0)?;
                let made = results.and_then(|results| solver.view_of(results, is_list));
                solver.hands.made_by_loops.extend((!reads_world).then_some((key, made)));
                made
            }
        };
        let view = match made {
            Some(View::Pieces { pieces, .. }) => Some(View::Pieces { pieces, is_descending: ranked.is_descending }),
            Some(view) if so_far == Value::Int(0) => Some(view),
            Some(view) => solver.combined(hand, Arithmetic::Add, &so_far, &Kind::Held(Held { view, ..hand }).into()),
            None => None,
        };
        let Some(view) = view else { return self.force_held(solver, source, hand) };
        self.machine.pc = exit;
        Ok(self.put_lazy(gathering.total, Kind::Held(Held { view, ..hand })))
    }

    /// What one round of the loop leaves in its total. `None` if it rolls or fails. The machine is left at the loop's head.
    fn round_with(
        &mut self,
        solver: &mut Solver<'a>,
        face: i64,
        (total, start): (Reg, &Value),
        reads_world: &mut bool,
    ) -> Option<Value> {
        let machine = &mut self.machine;
        let Op::Next { item, target: exit, .. } = solver.code.ops[machine.pc as usize] else { return None };
        let (head, base, depth, length) = (machine.pc, machine.base, machine.callers.len(), machine.stack.len());
        let (steps, contacts) = (machine.steps, machine.sheets.contacts.get());
        machine.set(item, face.into());
        machine.set(total, start.clone());
        machine.pc += 1;
        let halt = machine.run(&mut OneRound { until: exit - 1, depth, assumptions: &mut solver.assumptions });
        // Starting a run counts as one contact.
        *reads_world |= machine.sheets.contacts.get() > contacts + 1;
        solver.budget.work += machine.steps - steps;
        machine.callers.truncate(depth);
        machine.stack.truncate(length);
        (machine.pc, machine.base, machine.steps) = (head, base, steps);
        matches!(halt, Ok(Halt::Paused)).then(|| machine.get(total.into()).clone())
    }
}

struct OneRound<'s> {
    until: Pc,
    depth: usize,
    assumptions: &'s mut Assumptions,
}

impl Driver for OneRound<'_> {
    fn pauses(&mut self, machine: &Machine<'_>) -> bool {
        machine.pc == self.until && machine.callers.len() == self.depth
    }

    fn roll(&mut self, _: &Arc<Formula>, _: Option<usize>, _: &Machine<'_>) -> Result<Option<Value>, Fault> {
        Ok(None)
    }

    fn converse(&mut self, primitive: Primitive, arguments: Arguments<'_>, _: &Sheets<'_>) -> Result<Value, Fault> {
        Ok(self.assumptions.converse(primitive, arguments))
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

    /// `count` is the primitive's second argument.
    fn applied(&mut self, from: Held, primitive: Primitive, count: Option<i64>) -> Option<View> {
        let (known, dice) = self.hands.of(from.known);
        let (draws, faces) = (known.count(), dice.faces.len());
        let (figure, offset) = match (from.view, primitive) {
            (View::List(_) | View::Pieces { .. }, Primitive::Items) => return Some(from.view),
            (View::Pieces { pieces, .. }, Primitive::Len | Primitive::Sum) => {
                (self.hands.pieces[pieces as usize].1[usize::from(primitive == Primitive::Sum)]?, 0)
            }
            (View::List(ranked), Primitive::Len) => {
                (self.hands.figure(Figure::new(vec![0; faces], Vec::new()))?, ranked.len(draws).into())
            }
            (View::List(ranked), Primitive::Sum) => (self.hands.total_at(from.known, ranked.places(draws)), 0),
            (View::List(ranked), Primitive::Min | Primitive::Max) => {
                (self.hands.total_at(from.known, ranked.picked(draws, primitive, None)?.places(draws)), 0)
            }
            (View::List(ranked), _) => return ranked.picked(draws, primitive, count).map(View::List),
            _ => return None,
        };
        Some(View::Number { figure, offset })
    }

    /// A whole number or a number read from this hand, as its figure and offset.
    fn terms(&self, hand: Held, value: &Value) -> Option<(Option<&Figure>, i64)> {
        match held(value) {
            Some(Held { hand: own, view: View::Number { figure, offset }, .. }) if own == hand.hand => {
                Some((Some(&self.hands.figures[figure as usize]), offset))
            }
            _ => Some((None, value.as_int()?)),
        }
    }

    fn combined(&mut self, hand: Held, operator: Arithmetic, left: &Value, right: &Value) -> Option<View> {
        let (left, right) = (self.terms(hand, left)?, self.terms(hand, right)?);
        let factors = match (operator, left, right) {
            (Arithmetic::Add, ..) => [1, 1],
            (Arithmetic::Subtract, ..) => [1, -1],
            (Arithmetic::Multiply, _, (None, factor)) => [factor, 0],
            (Arithmetic::Multiply, (None, factor), _) => [0, factor],
            _ => return None,
        };
        let join = |a: i64, b: i64| a.checked_mul(factors[0])?.checked_add(b.checked_mul(factors[1])?);
        let row = |of: fn(&Figure) -> &[i64]| -> Option<Vec<i64>> {
            let [a, b] = [left.0, right.0].map(|figure| figure.map_or(&[][..], of));
            let at = |row: &[i64], place: usize| row.get(place).copied().unwrap_or(0);
            (0..a.len().max(b.len())).map(|place| join(at(a, place), at(b, place))).collect()
        };
        let figure = Figure::new(row(|figure| &figure.by_face)?, row(|figure| &figure.by_place)?);
        let offset = join(left.1, right.1).filter(|offset| offset.unsigned_abs() <= LARGEST_OFFSET)?;
        self.budget.work += figure.by_place.len() as u64;
        Some(View::Number { figure: self.hands.figure(figure)?, offset })
    }
}

//! The ops that turn one view of a hand into another, with no look at its dice.

use super::known::Figure;
use super::{Held, LARGEST_OFFSET, View, held};
use crate::code::{Op, Operand, Primitive, Reg, Wanted};
use crate::solve::advance::Step;
use crate::solve::graph::Graph;
use crate::solve::pools::Mapping;
use crate::solve::ranked::Ranked;
use crate::solve::unsettled::{Kind, Pool, is_lazy};
use crate::solve::{Caution, Solver, Stop};
use crate::value::{Arithmetic, Value};

impl<'a> Graph<'a> {
    /// Makes a hand of a pool that will be read again, if its order cannot matter.
    pub(in crate::solve) fn pick_up(
        &mut self,
        solver: &mut Solver<'a>,
        register: Reg,
        pool: &Pool,
    ) -> Result<Option<Step>, Stop> {
        if pool.ranked.is_none() && !solver.flows.uses(self.machine.pc, register).ignores_order {
            return Ok(None);
        }
        let Some(known) = solver.numbers_of(pool, &Mapping::Item)?.and_then(|parts| solver.unseen(&parts, false))
        else {
            return Ok(None);
        };
        solver.hands.unseen.entry(known).or_insert_with(|| pool.parts.clone());
        let view = self.new_hand(solver, known, View::List(pool.ranked.unwrap_or_default()));
        Ok(Some(self.put_lazy(register, Kind::Held(view))))
    }

    /// Carries out an op that reads a view in this register, or else settles what it reads.
    pub(in crate::solve) fn with_hand(
        &mut self,
        solver: &mut Solver<'a>,
        register: Reg,
        from: Held,
    ) -> Result<Step, Stop> {
        let (code, pc) = (solver.code, self.machine.pc);
        let get = |operand: Operand| self.machine.get(operand);
        let made = match code.ops[pc as usize] {
            Op::Return { .. } if self.machine.callers.is_empty() => match solver.put_down(from) {
                Some(pool) => return Ok(self.put_lazy(register, Kind::Pool(pool))),
                None => None,
            },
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
                let count = solver.hands.count_of(from.known, item);
                return self.ask(solver, from, to, (count, None));
            }
            Op::Apply { primitive: Primitive::Len, to, .. } if let View::List(ranked) = from.view => {
                self.machine.pc += 1;
                return Ok(self.put(to, i64::from(ranked.len(solver.hands.of(from.known).0.count())).into()));
            }
            Op::Apply { primitive, to, arguments } if code.operands(arguments)[0] == register.into() => {
                let count = self.machine.arguments(arguments).iter().nth(1).and_then(Value::as_int);
                solver.applied(from, primitive, count).map(|view| (to, view))
            }
            Op::Index { to, from: list, keys, .. }
                if let ([place], true) = (code.operands(keys), list == register.into()) =>
            {
                solver.item_in(from, get(*place)).map(|view| (to, view))
            }
            Op::Push { list, item } if let Some(view) = solver.extended(from, get(list.into()), get(item)) => {
                Some((list, view))
            }
            Op::Push { list, item }
                if solver.caution < Caution::Full && solver.flows.uses(pc, list).only == Some(Primitive::Sum) =>
            {
                solver.pushed(from, get(list.into()), get(item)).map(|view| (list, view))
            }
            // Two numbers from one hand are compared by their difference.
            Op::BranchOn { left, right, .. }
                if let (Some(a), Some(b), true) = (left.register(), right.register(), held(get(left)).is_some())
                    && held(get(right)).is_some()
                    && solver.flows.consumes(pc, a)
                    && solver.flows.consumes(pc, b)
                    && let Some(view) = solver.combined(from, Arithmetic::Subtract, get(left), get(right)) =>
            {
                self.machine.set(b, Value::Int(0));
                return Ok(self.put_lazy(a, Kind::Held(Held { view, ..from })));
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
}

impl Solver<'_> {
    /// The number at a place in a list, counted from 1.
    pub(super) fn item_in(&mut self, list: Held, place: &Value) -> Option<View> {
        let View::List(ranked) = list.view else { return None };
        let item = ranked.item(self.hands.of(list.known).0.count(), place)?;
        self.applied(Held { view: View::List(item), ..list }, Primitive::Sum, None)
    }

    /// A list with one more item, if they are all dice that stand next to each other in the sorted hand.
    fn extended(&self, hand: Held, list: &Value, item: &Value) -> Option<View> {
        let (Some(figure), 0) = self.terms(hand, item)? else { return None };
        let place =
            figure.only_place().filter(|place| figure.by_place[*place as usize] == 1 && figure.by_face[0] == 0)?;
        let dice = self.hands.of(hand.known).0.count();
        let so_far = match held(list) {
            Some(Held { hand: own, view: View::List(ranked), .. }) if own == hand.hand => Some(ranked),
            _ => list.as_list()?.is_empty().then_some(None)?,
        };
        Ranked::with_next(so_far, dice, place).map(View::List)
    }

    /// The pool that a view is, if nothing has been seen of its hand.
    pub(in crate::solve) fn put_down(&self, view: Held) -> Option<Pool> {
        let View::List(ranked) = view.view else { return None };
        Some(Pool { parts: self.hands.unseen.get(&view.known)?.clone(), ranked: Some(ranked) })
    }

    /// A list that will only be added up, with one more item.
    fn pushed(&mut self, hand: Held, list: &Value, item: &Value) -> Option<View> {
        let so_far = match held(list) {
            Some(list @ Held { view: View::List(_), .. }) => {
                Kind::Held(Held { view: self.applied(list, Primitive::Sum, None)?, ..list }).into()
            }
            Some(list @ Held { view: View::Summed { figure, offset }, .. }) => {
                Kind::Held(Held { view: View::Number { figure, offset }, ..list }).into()
            }
            _ => list.as_list()?.iter().try_fold(0_i64, |sum, item| sum.checked_add(item.as_int()?))?.into(),
        };
        let View::Number { figure, offset } = self.combined(hand, Arithmetic::Add, &so_far, item)? else { return None };
        Some(View::Summed { figure, offset })
    }

    /// `count` is the primitive's second argument.
    fn applied(&mut self, from: Held, primitive: Primitive, count: Option<i64>) -> Option<View> {
        let draws = self.hands.of(from.known).0.count();
        let (figure, offset) = match (from.view, primitive) {
            (View::List(_) | View::Pieces { .. }, Primitive::Items) => return Some(from.view),
            (View::Pieces { pieces, .. }, Primitive::Len | Primitive::Sum) => {
                (self.hands.pieces[pieces as usize].1[usize::from(primitive == Primitive::Sum)]?, 0)
            }
            (View::Summed { figure, offset }, Primitive::Sum) => (figure, offset),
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
    pub(super) fn terms(&self, hand: Held, value: &Value) -> Option<(Option<&Figure>, i64)> {
        match held(value) {
            Some(Held { hand: own, view: View::Number { figure, offset }, .. }) if own == hand.hand => {
                Some((Some(&self.hands.figures[figure as usize]), offset))
            }
            _ => Some((None, value.as_int()?)),
        }
    }

    pub(super) fn combined(&mut self, hand: Held, operator: Arithmetic, left: &Value, right: &Value) -> Option<View> {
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

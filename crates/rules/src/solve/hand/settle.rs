//! Turning a view of a hand into a plain value, by forking on what the dice show.

use smallvec::SmallVec;

use super::known::Figure;
use super::reveal::Wish;
use super::{Held, View, held};
use crate::code::Reg;
use crate::solve::advance::Step;
use crate::solve::graph::Graph;
use crate::solve::unsettled::{Kind, Sum};
use crate::solve::{Caution, Solver, Stop};
use crate::value::Value;

/// What one reading of a hand costs, in steps.
const READING_STEPS: u64 = 40;

impl<'a> Graph<'a> {
    /// The views of hands that may still be read, in every frame, each with its place in the stack.
    fn views(&self, solver: &Solver<'a>) -> SmallVec<[(usize, Held); 4]> {
        let (machine, mut views) = (&self.machine, SmallVec::new());
        let mut look = |pc, base: usize, except: Reg| {
            for register in solver.flows.live(pc).iter().filter(|register| **register != except) {
                if let Some(view) = held(&machine.stack[base + *register as usize]) {
                    views.push((base + *register as usize, view));
                }
            }
        };
        machine.callers.iter().for_each(|caller| look(caller.resume, caller.base, caller.result));
        look(machine.pc, machine.base, Reg::MAX);
        views
    }

    /// A view of a hand that is like no other in the state.
    pub(super) fn new_hand(&self, solver: &Solver<'a>, known: u32, view: View) -> Held {
        let hand = (0..).find(|hand| self.views(solver).iter().all(|(_, view)| view.hand != *hand)).unwrap_or_default();
        Held { hand, known, view }
    }

    pub(super) fn is_only_view(&self, solver: &Solver<'a>, of: Held) -> bool {
        self.views(solver).iter().filter(|(_, view)| view.hand == of.hand).nth(1).is_none()
    }

    /// Tells every view of a hand what is now known.
    pub(super) fn learn(&mut self, solver: &Solver<'a>, hand: u32, known: u32) {
        for &(place, view) in self.views(solver).iter().filter(|(_, view)| view.hand == hand) {
            self.machine.stack[place] = Kind::Held(Held { known, ..view }).into();
        }
    }

    /// Only a loop is taken not to come back to what it has asked.
    fn caution(&self, solver: &Solver<'a>) -> Caution {
        if self.is_in_loop(solver) { solver.caution } else { Caution::Full }
    }

    /// The figure's value, or else the fork to take before asking again.
    fn read(
        &mut self,
        solver: &mut Solver<'a>,
        view: Held,
        (figure, caution): (u32, Caution),
        wish: Option<(Reg, Wish)>,
    ) -> Result<Result<i64, Step>, Stop> {
        solver.budget.spend(READING_STEPS)?;
        let (known, reading) = solver.hands.read(view.known, figure, caution)?;
        Ok(match reading {
            Ok(value) => {
                if known != view.known {
                    self.learn(solver, view.hand, known);
                }
                Ok(value)
            }
            Err((question, ways)) => {
                solver.budget.expect_states(ways)?;
                Err(self.reveal(solver, Held { known, ..view }, question, wish)?)
            }
        })
    }

    /// Puts a figure in a register, or takes a step towards it. See [`Wish`] for `offset`.
    pub(super) fn ask(
        &mut self,
        solver: &mut Solver<'a>,
        view: Held,
        register: Reg,
        (figure, offset): (u32, Option<i64>),
    ) -> Result<Step, Stop> {
        let wish = Wish { figure, offset, caution: self.caution(solver) };
        let figure = match self.read(solver, view, (figure, wish.caution), Some((register, wish)))? {
            Ok(figure) => figure,
            Err(step) => return Ok(step),
        };
        self.machine.pc += u32::from(offset.is_none());
        Ok(self.put(register, wish.value(figure)))
    }

    /// Takes one step towards a plain value in the register, and comes back to the same op.
    pub(in crate::solve) fn force_held(
        &mut self,
        solver: &mut Solver<'a>,
        register: Reg,
        view: Held,
    ) -> Result<Step, Stop> {
        let count = solver.hands.of(view.known).0.count();
        let (places, is_descending) = match view.view {
            View::Number { figure, offset } if self.is_only_view(solver, view) => {
                return self.force_last(solver, register, view, figure, offset);
            }
            View::Number { figure, offset } => return self.ask(solver, view, register, (figure, Some(offset))),
            View::Summed { .. } => return Err(Stop::Hasty),
            View::List(ranked) => (ranked.places(count), ranked.is_descending),
            View::Pieces { is_descending, .. } => (0..count, is_descending),
        };
        let total = solver.hands.total_at(view.known, places.clone());
        if let Err(step) = self.read(solver, view, (total, self.caution(solver)), None)? {
            return Ok(step);
        }
        let (known, dice) = solver.hands.of(view.known);
        let mut faces = known.at(places.start as usize..places.end as usize, &dice.faces);
        if is_descending {
            faces.reverse();
        }
        let list = Value::list(match view.view {
            View::Pieces { pieces, .. } => {
                let pieces = &solver.hands.pieces[pieces as usize].0;
                faces.into_iter().flat_map(|face| pieces[face].parts()).cloned().collect()
            }
            _ => faces.into_iter().map(|face| dice.faces[face].into()).collect(),
        });
        solver.budget.spend(list.bulk().0 as u64)?;
        Ok(list.checked().map_or_else(|fault| Step::End(Err(fault)), |list| self.put(register, list)))
    }

    /// Nothing else will read the hand, so the dice that have been seen are added in and dropped.
    fn force_last(
        &mut self,
        solver: &mut Solver<'a>,
        register: Reg,
        view: Held,
        figure: u32,
        offset: i64,
    ) -> Result<Step, Stop> {
        let hands = &mut solver.hands;
        let (known, dice) = hands.of(view.known);
        let (seen, rest, figure): (_, _, Figure) = known.without_ends(&hands.figures[figure as usize], &dice.faces)?;
        let (reading, offset) = (rest.read(&figure, &dice.faces)?, offset + seen);
        solver.budget.work += READING_STEPS + figure.by_place.len() as u64;
        let question = match reading {
            Ok(value) => return Ok(self.put(register, (value + offset).into())),
            Err((question, _)) => question,
        };
        let (known, figure) = (hands.note(rest), hands.keep(figure));
        if let Some(total) = solver.total(known, figure)? {
            return Ok(self.put_lazy(register, Kind::Sum(Sum { parts: vec![(total, 1)], offset })));
        }
        let view = Held { known, view: View::Number { figure, offset }, ..view };
        self.put_lazy(register, Kind::Held(view));
        self.reveal(solver, view, question, None)
    }
}

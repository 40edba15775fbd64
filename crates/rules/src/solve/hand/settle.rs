//! Turning a view of a hand into a plain value, by forking on what the dice show.

use dashu_int::UBig;
use houserule_odds::SplitId;
use smallvec::SmallVec;

use super::known::{Figure, Question};
use super::{Held, Reveal, View, held};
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
    fn learn(&mut self, solver: &Solver<'a>, hand: u32, known: u32) {
        for &(place, view) in self.views(solver).iter().filter(|(_, view)| view.hand == hand) {
            self.machine.stack[place] = Kind::Held(Held { known, ..view }).into();
        }
    }

    /// The figure's value, or else the fork to take before asking again.
    pub(super) fn read(&mut self, solver: &mut Solver<'a>, view: Held, figure: u32) -> Result<Result<i64, Step>, Stop> {
        solver.budget.spend(READING_STEPS)?;
        let moves_on = solver.caution < Caution::Full && self.is_in_loop(solver);
        let (known, reading) = solver.hands.read(view.known, figure, moves_on)?;
        if known != view.known {
            self.learn(solver, view.hand, known);
        }
        Ok(match reading {
            Ok(value) => Ok(value),
            Err((question, ways)) => {
                solver.budget.expect_states(ways)?;
                Err(solver.reveal(Held { known, ..view }, question))
            }
        })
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
            View::Number { figure, offset } => {
                let value = self.read(solver, view, figure)?;
                return Ok(value.map_or_else(|step| step, |value| self.put(register, (value + offset).into())));
            }
            View::Summed { .. } => return Err(Stop::Hasty),
            View::List(ranked) => (ranked.places(count), ranked.is_descending),
            View::Pieces { is_descending, .. } => (0..count, is_descending),
        };
        let total = solver.hands.total_at(view.known, places.clone());
        if let Err(step) = self.read(solver, view, total)? {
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
        Ok(solver.reveal(view, question))
    }

    /// The odds of each answer to a reveal: that no die shows the faces, that one does, and so on.
    pub(in crate::solve) fn answers(&mut self, solver: &mut Solver<'a>, reveal: u32) -> Result<(SplitId, u32), Stop> {
        let Reveal { known, question, .. } = solver.hands.reveals[reveal as usize];
        let (known, dice) = solver.hands.of(known);
        let group = known.groups[question.group];
        let [shown, other] =
            [question.faces, !question.faces].map(|faces| dice.weight(group.kind, group.faces & faces));
        let count = group.count as usize;
        solver.budget.spend(count as u64 * READING_STEPS)?;
        let split = self.binomials.entry((group.count, shown, other)).or_insert_with_key(|(_, shown, other)| {
            let next = |(weight, dice): &(UBig, usize)| {
                (*dice < count).then(|| (weight * shown * (count - dice) / (other * (dice + 1)), dice + 1))
            };
            let weights = std::iter::successors(Some((other.pow(count), 0)), next).map(|(weight, _)| weight);
            self.chain.add_split(&weights.collect::<Vec<_>>(), &(shown + other).pow(count))
        });
        Ok((*split, group.count))
    }

    /// So many dice show the faces that the reveal asked about.
    pub(in crate::solve) fn answer(&mut self, solver: &mut Solver<'a>, reveal: u32, count: u32) {
        let Reveal { hand, known, question } = solver.hands.reveals[reveal as usize];
        let known = match solver.hands.answers.get(&(reveal, count)) {
            Some(known) => *known,
            None => {
                let known = solver.hands.note(solver.hands.of(known).0.answered(question, count));
                *solver.hands.answers.entry((reveal, count)).or_insert(known)
            }
        };
        self.learn(solver, hand, known);
    }
}

impl Solver<'_> {
    fn reveal(&mut self, Held { hand, known, .. }: Held, question: Question) -> Step {
        Step::Reveal(self.hands.reveals.insert_full(Reveal { hand, known, question }).0 as u32)
    }
}

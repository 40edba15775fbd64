//! Forking on how many of a hand's dice show certain faces.

use std::rc::Rc;

use dashu_int::UBig;
use houserule_odds::{SplitId, Target};
use rustc_hash::FxHashMap;

use super::known::Question;
use super::{Hands, Held};
use crate::code::Reg;
use crate::solve::advance::Step;
use crate::solve::graph::{Graph, Landing};
use crate::solve::site::NO_REGISTER;
use crate::solve::source::Writes;
use crate::solve::tuples::Tuple;
use crate::solve::{Caution, Solver, Stop};
use crate::value::Value;

/// What one answer costs, in steps.
const ANSWER_STEPS: u64 = 40;
/// What the views of a hand know while it is forked on, so that states which differ only in that share their work.
const PENDING: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Reveal {
    hand: u32,
    known: u32,
    question: Question,
    wish: Option<Wish>,
}

/// What a register waits for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Wish {
    pub figure: u32,
    /// To be added to it. With none, the running op is an `in`, and the register takes whether the figure is above 0.
    pub offset: Option<i64>,
    pub caution: Caution,
}

impl Wish {
    pub fn value(self, figure: i64) -> Value {
        self.offset.map_or((figure > 0).into(), |offset| (figure + offset).into())
    }
}

/// What follows if no die shows the faces, if one does, and so on.
pub(super) struct Answers {
    known: Vec<u32>,
    /// Empty unless each of them grants the wish.
    values: Vec<Value>,
    /// Of the faces asked about, and of the others.
    weights: [UBig; 2],
}

/// What one graph has worked out for its reveals.
#[derive(Default)]
pub(in crate::solve) struct Revealed {
    /// By the number of dice and their weights.
    splits: FxHashMap<(usize, [UBig; 2]), SplitId>,
    /// By site, core and value.
    landings: FxHashMap<(u32, Tuple, Value), Landing>,
    /// By landing, rest and what is known.
    targets: FxHashMap<(Tuple, Tuple, u32), Target>,
}

impl Revealed {
    pub fn bytes(&self) -> usize {
        self.landings.len() * 48 + self.targets.len() * 32
    }
}

impl Hands {
    fn answers(&mut self, Reveal { known, question, wish, .. }: Reveal) -> Result<Answers, Stop> {
        let (seen, dice) = self.of(known);
        let group = seen.groups[question.group];
        let weights = [question.faces, !question.faces].map(|faces| dice.weight(group.kind, group.faces & faces));
        let answered = (0..=group.count).map(|count| seen.answered(question, count));
        let (mut granted, mut values) = (Vec::with_capacity(group.count as usize + 1), Vec::new());
        for (wish, seen) in wish.into_iter().flat_map(|wish| answered.clone().map(move |seen| (wish, seen))) {
            let (fewer, Ok(figure)) = self.read_anew(&seen, wish.figure, wish.caution)? else { break };
            granted.push(fewer.unwrap_or(seen));
            values.push(wish.value(figure));
        }
        if granted.len() <= group.count as usize {
            (granted, values) = (answered.collect(), Vec::new());
        }
        let known = granted.into_iter().map(|known| self.note(known)).collect();
        Ok(Answers { known, values, weights })
    }
}

impl<'a> Graph<'a> {
    /// The step that asks a question of a hand. If each answer grants the wish, the register takes that, and otherwise the same op runs again.
    pub(super) fn reveal(
        &mut self,
        solver: &mut Solver<'a>,
        Held { hand, known, .. }: Held,
        question: Question,
        wish: Option<(Reg, Wish)>,
    ) -> Result<Step, Stop> {
        let reveal = Reveal { hand, known, question, wish: wish.map(|(_, wish)| wish) };
        let number = match solver.hands.reveals.get_index_of(&reveal) {
            Some(number) => number,
            None => {
                let answers = solver.hands.answers(reveal)?;
                solver.budget.spend(answers.known.len() as u64 * ANSWER_STEPS)?;
                solver.hands.answer_count += answers.known.len();
                solver.hands.reveals.insert_full(reveal, Rc::new(answers)).0
            }
        };
        self.learn(solver, hand, PENDING);
        let wish = wish.filter(|_| !solver.hands.reveals[number].values.is_empty());
        self.machine.pc += u32::from(wish.is_some_and(|(_, wish)| wish.offset.is_none()));
        Ok(Step::Reveal(number as u32, wish.map_or(NO_REGISTER, |(register, _)| register)))
    }

    /// Adds a reveal's node to the chain.
    pub(in crate::solve) fn expand_reveal(
        &mut self,
        solver: &mut Solver<'a>,
        number: u32,
        reveal: u32,
        (core, rest): (Tuple, Tuple),
    ) -> Result<(), Stop> {
        let Some((&Reveal { hand, .. }, answers)) = solver.hands.reveals.get_index(reveal as usize) else {
            return Err(Stop::TOO_WIDE);
        };
        let (site, answers) = (solver.sites[number as usize].clone(), answers.clone());
        solver.budget.spend(answers.known.len() as u64 * ANSWER_STEPS)?;
        let mut edges = Vec::with_capacity(answers.known.len());
        for (count, known) in answers.known.iter().enumerate() {
            let key = (number, core, answers.values.get(count).cloned().unwrap_or_default());
            let landing = match self.revealed.landings.get(&key) {
                Some(landing) => *landing,
                None => {
                    let landing = self.land(solver, &site, core, (&key.2, Writes::NONE));
                    *self.revealed.landings.entry(key).or_insert(landing)
                }
            };
            edges.push(match landing {
                Landing::Exit(exit) => Target::Exit(exit),
                Landing::State(state) if let Some(target) = self.revealed.targets.get(&(state, rest, *known)) => {
                    *target
                }
                Landing::State(state) => {
                    self.restore(solver, &site, state, rest);
                    self.learn(solver, hand, *known);
                    let target = self.run_on(solver)?;
                    *self.revealed.targets.entry((state, rest, *known)).or_insert(target)
                }
            });
        }
        let split = self.binomial(edges.len() - 1, &answers.weights);
        self.chain.push_node(split, &edges);
        Ok(())
    }

    fn binomial(&mut self, count: usize, weights: &[UBig; 2]) -> SplitId {
        let [shown, other] = weights;
        *self.revealed.splits.entry((count, weights.clone())).or_insert_with(|| {
            let next = |(weight, dice): &(UBig, usize)| {
                (*dice < count).then(|| (weight * shown * (count - dice) / (other * (dice + 1)), dice + 1))
            };
            let weights = std::iter::successors(Some((other.pow(count), 0)), next).map(|(weight, _)| weight);
            self.chain.add_split(&weights.collect::<Vec<_>>(), &(shown + other).pow(count))
        })
    }
}

//! Passing mass through one chain round after round, for a loop whose rounds are all alike.

use dashu_int::UBig;
use fixedbitset::FixedBitSet;

use super::components::{Component, Components};
use super::flow::Flow;
use super::masses::Mass;
use super::{Chain, EXIT, Target};
use crate::budget::{self, TooBig};
use crate::limbs;

/// Until this much work is done, a long loop is taken to be one that its mass may soon leave.
const WORK_BEFORE_FORECASTS: f64 = 1e8;

/// What becomes of the mass that a round brings to an exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Onward {
    Rests,
    /// It rests, apart from that of other rounds.
    RestsByRound,
    /// It begins the next round here, and rests after the last.
    Goes(Target),
}

/// Where the mass is after all the rounds. The weights add up to `denominator`.
#[derive(Clone, Debug)]
pub struct Repeated {
    /// Each exit with its weight and, if it rests by round, how many rounds came before.
    pub exits: Vec<(u32, Option<u64>, UBig)>,
    pub denominator: UBig,
}

impl Chain {
    /// The first round begins at node 0, and `onward` has an entry for each exit. `None` if some mass never ends a round.
    pub fn repeat(&self, onward: &[Onward], rounds: u64) -> Result<Option<Repeated>, TooBig> {
        let entries = onward.iter().filter_map(|onward| match onward {
            Onward::Goes(Target::Node(node)) => Some(*node),
            _ => None,
        });
        let components = Components::find(self, self.node_count(), std::iter::once(0).chain(entries));
        let mut pass = Pass::new(self, &components, onward.len());
        let (mut noted, mut moving) = (Vec::new(), Vec::<(u32, Mass)>::new());
        for round in 0..rounds {
            let work_before = pass.flow.masses.scale.work;
            pass.run()?;
            let (masses, mut moved) = (&mut pass.flow.masses, 0);
            for exit in pass.reached.drain(..) {
                match onward[exit as usize] {
                    Onward::RestsByRound => {
                        let mut mass = Mass::default();
                        masses.take(exit | EXIT, &mut mass);
                        noted.push((exit, round, mass.epoch, UBig::from_words(&mass.words)));
                    }
                    Onward::Goes(target) if round + 1 < rounds => {
                        moving.resize_with(moving.len().max(moved + 1), Default::default);
                        moving[moved].0 = target.packed();
                        masses.take(exit | EXIT, &mut moving[moved].1);
                        moved += 1;
                    }
                    _ => continue,
                }
                masses.reopen(exit | EXIT);
            }
            if moved == 0 {
                break;
            }
            for (target, mass) in &moving[..moved] {
                masses.at(*target).into_iter().for_each(|waiting| limbs::add(waiting, &mass.words));
            }
            let (work, width) = (masses.scale.work, masses.scale.width as f64);
            let ahead =
                if work > WORK_BEFORE_FORECASTS { (work - work_before) * (rounds - round - 1) as f64 } else { 0.0 };
            budget::foresee_work(work + ahead)?;
            budget::allow_words((masses.words() + noted.len() as f64 * width) / 2.0)?;
        }
        let masses = &pass.flow.masses;
        budget::allow_work(masses.scale.work)?;
        let mut at_rest = masses.at_rest();
        if pass.flow.has_trapped() || !at_rest[0].1.is_zero() {
            return Ok(None);
        }
        let numbers = at_rest.iter_mut().map(|(epoch, amount)| (*epoch, amount));
        let numbers = numbers.chain(noted.iter_mut().map(|(_, _, epoch, amount)| (*epoch, amount)));
        let denominator = masses.scale.settle(numbers.filter(|(_, amount)| !amount.is_zero()).collect())?;
        let rested = (0..).zip(at_rest.into_iter().skip(1)).map(|(exit, (_, weight))| (exit, None, weight));
        let noted = noted.into_iter().map(|(exit, round, _, weight)| (exit, Some(round), weight));
        let exits = noted.chain(rested).filter(|(_, _, weight)| !weight.is_zero()).collect();
        Ok(Some(Repeated { exits, denominator }))
    }
}

/// One round, which visits only the components that hold mass.
struct Pass<'a> {
    flow: Flow<'a>,
    components: Vec<Component<'a>>,
    component_of: Vec<u32>,
    due: FixedBitSet,
    /// The exits that have come to hold mass.
    reached: Vec<u32>,
}

impl<'a> Pass<'a> {
    fn new(chain: &'a Chain, components: &'a Components, exit_count: usize) -> Pass<'a> {
        let components: Vec<Component<'a>> = components.iter().collect();
        let mut component_of = vec![0; chain.node_count()];
        for (number, component) in (0..).zip(&components) {
            component.members.iter().for_each(|node| component_of[*node as usize] = number);
        }
        let mut flow = Flow::new(chain, UBig::ONE, exit_count);
        flow.masses.opened = Some(Vec::new());
        flow.masses.at(0).into_iter().for_each(|mass| mass[0] = 1);
        Pass { flow, due: FixedBitSet::with_capacity(components.len()), components, component_of, reached: Vec::new() }
    }

    fn run(&mut self) -> Result<(), TooBig> {
        const BITS: usize = usize::BITS as usize;
        let mut block = 0;
        self.flow.masses.scale.work += self.due.as_slice().len() as f64;
        loop {
            for target in self.flow.masses.opened.iter_mut().flat_map(|opened| opened.drain(..)) {
                match self.component_of.get(target as usize) {
                    Some(component) => self.due.insert(*component as usize),
                    None => self.reached.extend((target & EXIT != 0).then_some(target ^ EXIT)),
                }
            }
            let Some(skipped) = self.due.as_slice()[block..].iter().position(|bits| *bits != 0) else { return Ok(()) };
            block += skipped;
            let next = block * BITS + self.due.as_slice()[block].trailing_zeros() as usize;
            self.due.remove(next);
            self.flow.pass(self.components[next])?;
            self.components[next].members.iter().for_each(|node| self.flow.masses.reopen(*node));
        }
    }
}

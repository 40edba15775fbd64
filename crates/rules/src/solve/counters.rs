//! Exact means for loops that count. With its counters taken out of the state such a loop is finite, and each gain is a reward.

use dashu_int::ops::Gcd;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use indexmap::{IndexMap, IndexSet};

use super::flow::{Counter, Flows};
use super::graph::{Graph, Node};
use super::source::{Ending, Listed, Writes};
use super::unsettled::{Counted, Kind, Tail};
use super::{Solver, Stop};
use crate::machine::Machine;

pub(super) struct Counting {
    counters: Vec<Counter>,
    /// Each gain that has come up.
    amounts: IndexSet<RBig>,
}

/// What is known of a task whose outcomes are endless.
pub(super) struct Endless {
    /// For each way of leaving the world, one tail with the mean result. `None` if that is not a multiple of the counters.
    pub means: Option<Listed>,
    counters: Vec<Counter>,
    /// Each way out, if no counter ever falls once it has started.
    exits: Option<Vec<Counted>>,
}

impl Counting {
    pub fn new(counters: Vec<Counter>) -> Counting {
        Counting { counters, amounts: IndexSet::new() }
    }

    /// Takes out of each counter what it has gained since the last fork.
    pub fn take_rewards(&mut self, machine: &mut Machine<'_>, flows: &Flows<'_>) -> Vec<(u32, u32)> {
        let pc = machine.callers.first().map_or(machine.pc, |caller| caller.resume);
        let mut rewards = Vec::new();
        for (number, counter) in (0..).zip(&self.counters) {
            let value = &mut machine.stack[counter.register as usize];
            if counter.inside.contains(pc as usize)
                && flows.is_live(pc, counter.register)
                && let Some(mut counted) = Counted::of(value)
            {
                counted.multiples.entry(number).or_insert(RBig::ONE);
                counted.has_tail = false;
                let gain = std::mem::take(&mut counted.offset);
                rewards.extend((!gain.is_zero()).then(|| (number, self.amounts.insert_full(gain).0 as u32)));
                *value = Kind::Counted(counted).into();
            }
        }
        rewards
    }
}

impl<'a> Graph<'a> {
    /// For a graph explored with its counters taken out. `None` if they cannot grow without end.
    pub(super) fn endless(&mut self) -> Result<Option<Endless>, Stop> {
        let Some(Counting { counters, amounts }) = self.counting.take() else { return Ok(None) };
        let rewards = (0_u32..).zip(&self.nodes).take(self.chain.node_count()).filter_map(|(place, node)| match node {
            Node::Reward { counter, amount, .. } => Some((place, *counter, &amounts[*amount as usize])),
            Node::Fork { .. } => None,
        });
        let rewards: Vec<(u32, u32, &RBig)> = rewards.collect();
        let is_on_cycle = self.chain.on_cycles();
        if !rewards.iter().any(|(place, ..)| is_on_cycle[*place as usize]) {
            return Ok(None);
        }
        let exits = self.exits.iter().map(|ending| match ending {
            Ending::Value(value, writes) => Some((Counted::of(value)?, *writes)),
            _ => None,
        });
        let exits: Option<Vec<(Counted, Writes)>> = exits.collect();
        let means = exits.as_ref().map(|exits| self.means(exits, &rewards)).transpose()?.flatten();
        let only_rise = rewards.iter().all(|(_, _, amount)| **amount > RBig::ZERO);
        let exits = exits.and_then(|exits| {
            exits.into_iter().map(|(exit, _)| (only_rise && !exit.has_tail).then_some(exit)).collect()
        });
        Ok(Some(Endless { means, counters, exits }))
    }

    fn means(&self, exits: &[(Counted, Writes)], rewards: &[(u32, u32, &RBig)]) -> Result<Option<Listed>, Stop> {
        let absorbed = self.chain.absorb(&[(0, UBig::ONE)])?;
        if !absorbed.trapped.is_empty() || !absorbed.unexplored.is_zero() {
            return Ok(None);
        }
        // Each world's weight, and the sum of its results times their chances.
        let mut worlds: IndexMap<Writes, (UBig, RBig)> = IndexMap::new();
        for ((exit, writes), weight) in exits.iter().zip(&absorbed.exits) {
            let world = worlds.entry(*writes).or_default();
            *world = (&world.0 + weight, &world.1 + &exit.offset * weight / &absorbed.denominator);
        }
        // Each visit to a reward sends that much on to the exits, where the counter's multiple applies to it.
        let (visits, denominator) = self.chain.visits()?;
        let mut starts: IndexMap<(u32, RBig), Vec<(u32, UBig)>> = IndexMap::new();
        for (place, counter, amount) in rewards {
            let (sign, size) = amount.numerator().clone().into_parts();
            let unit = RBig::from_parts(IBig::from_parts(sign, UBig::ONE), amount.denominator() * &denominator);
            starts.entry((*counter, unit)).or_default().push((*place, size * &visits[*place as usize]));
        }
        for ((counter, unit), start) in starts {
            let gained = self.chain.absorb(&start)?;
            let unit = unit / gained.denominator;
            for ((exit, writes), weight) in exits.iter().zip(gained.exits) {
                worlds.entry(*writes).or_default().1 +=
                    exit.multiples.get(&counter).map_or(RBig::ZERO, |multiple| multiple * &unit * weight);
            }
        }
        Ok(Some(tails(worlds, absorbed.denominator, None)))
    }

    /// The least result that a run can still have from a node that was not explored.
    pub(super) fn least_beyond(&mut self, solver: &Solver<'a>, endless: &Endless) -> Option<RBig> {
        let mut least: Vec<Option<RBig>> = vec![None; endless.counters.len()];
        for place in self.chain.frontier() {
            let Node::Fork { site, core, rest, .. } = self.nodes[place as usize] else { return None };
            for (counter, least) in endless.counters.iter().zip(&mut least) {
                let site = &solver.sites[site as usize];
                let value =
                    self.states.outermost(&mut self.machine, &solver.flows, site, (core, rest), counter.register);
                let pc = self.machine.callers.first().map_or(site.pc, |caller| caller.resume);
                let value = match super::unsettled::kind_of(&value) {
                    Some(Kind::Tail(tail)) => tail.low.clone(),
                    _ => value.as_ratio(),
                };
                // Before its loop a register may hold anything, and after it the count is over.
                let is_counting = pc as usize >= counter.inside.minimum()?
                    && endless.counters.iter().filter(|other| other.register == counter.register).count() == 1;
                let value = value.filter(|_| {
                    is_counting && (counter.inside.contains(pc as usize) || self.still_holds(solver, counter, pc))
                })?;
                *least = Some(least.take().map_or(value.clone(), |least| least.min(value)));
            }
        }
        let lowest_by = |exit: &Counted| {
            exit.multiples.iter().try_fold(exit.offset.clone(), |total, (counter, multiple)| {
                (*multiple >= RBig::ZERO).then_some(total + multiple * least[*counter as usize].as_ref()?)
            })
        };
        endless.exits.as_ref()?.iter().map(lowest_by).collect::<Option<Vec<RBig>>>()?.into_iter().min()
    }

    /// Whether nothing between the loop and this op changes the counter.
    fn still_holds(&self, solver: &Solver<'a>, counter: &Counter, pc: u32) -> bool {
        let first = counter.inside.minimum().unwrap_or_default();
        let ops = (first..=pc as usize).filter(|pc| !counter.inside.contains(*pc));
        ops.into_iter().all(|pc| !solver.code.ops[pc].outputs().contains(&counter.register))
    }
}

/// One tail for each world, from its weight and the sum of its results times their chances.
fn tails(worlds: IndexMap<Writes, (UBig, RBig)>, denominator: UBig, low: Option<RBig>) -> Listed {
    let tail = |(writes, (weight, total)): (Writes, (UBig, RBig))| {
        let mean = Some(total * &denominator / &weight);
        (Ending::Value(Kind::Tail(Tail { low: low.clone(), high: None, mean }).into(), writes), weight)
    };
    let endings = worlds.into_iter().filter(|(_, (weight, _))| !weight.is_zero()).map(tail).collect();
    Listed { endings, denominator }
}

/// The sum of the results times their chances, and their weights, by world. `None` if a result has no mean.
fn by_world(listed: &Listed, scale: &UBig) -> Option<IndexMap<Writes, (UBig, RBig)>> {
    let mut worlds: IndexMap<Writes, (UBig, RBig)> = IndexMap::new();
    for (ending, weight) in &listed.endings {
        let Ending::Value(value, writes) = ending else { return None };
        let world = worlds.entry(*writes).or_default();
        world.0 += weight * scale;
        world.1 += Tail::of(value)?.mean? * weight;
    }
    worlds.values_mut().for_each(|world| world.1 = &world.1 / &listed.denominator);
    Some(worlds)
}

impl Endless {
    /// The endings that were followed, and tails for the rest that make the means come out right.
    pub fn completed(&self, followed: &Listed, low: Option<RBig>) -> Option<Listed> {
        let means = self.means.as_ref()?;
        let common = (&means.denominator).gcd(&followed.denominator);
        let scale = if means.endings.len() == 1 { UBig::ONE } else { &means.denominator / &common };
        let denominator = &followed.denominator * &scale;
        let mut rest = by_world(means, &denominator)?;
        rest.values_mut().for_each(|world| world.0 /= &means.denominator);
        for (writes, (weight, total)) in by_world(followed, &scale)? {
            let whole = rest.get_mut(&writes).filter(|whole| whole.0 >= weight)?;
            *whole = (&whole.0 - weight, &whole.1 - total);
        }
        let scaled = followed.endings.iter().map(|(ending, weight)| (ending.clone(), weight * &scale));
        Some(Listed::gathered(scaled.chain(tails(rest, denominator.clone(), low).endings), denominator))
    }
}

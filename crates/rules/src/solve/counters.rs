//! Exact means for loops that count. With its counters taken out of the state such a loop is finite, and each gain is a reward.

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use indexmap::IndexSet;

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
    /// `None` if the result is not a multiple of the counters.
    pub mean: Option<RBig>,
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
            Ending::Value(value, Writes::NONE) => Counted::of(value),
            _ => None,
        });
        let exits: Option<Vec<Counted>> = exits.collect();
        let mean = exits.as_ref().map(|exits| self.mean(exits, &rewards)).transpose()?.flatten();
        let only_rise = rewards.iter().all(|(_, _, amount)| **amount > RBig::ZERO);
        Ok(Some(Endless { mean, counters, exits: exits.filter(|_| only_rise) }))
    }

    fn mean(&self, exits: &[Counted], rewards: &[(u32, u32, &RBig)]) -> Result<Option<RBig>, Stop> {
        let total = |start: &[(u32, UBig)], figure: &dyn Fn(&Counted) -> RBig| {
            let absorbed = self.chain.absorb(start)?;
            let is_whole = absorbed.trapped.is_empty() && absorbed.unexplored.is_zero();
            let weighted = exits
                .iter()
                .zip(&absorbed.exits)
                .fold(RBig::ZERO, |total, (exit, weight)| total + figure(exit) * weight);
            Ok::<_, Stop>(is_whole.then(|| weighted / absorbed.denominator))
        };
        let Some(mut mean) = total(&[(0, UBig::ONE)], &|exit| exit.offset.clone())? else { return Ok(None) };
        // Each visit to a reward sends that much on to the exits, where the counter's multiple applies to it.
        let (visits, denominator) = self.chain.visits()?;
        let mut groups: indexmap::IndexMap<(u32, RBig), Vec<(u32, UBig)>> = indexmap::IndexMap::new();
        for (place, counter, amount) in rewards {
            let (sign, size) = amount.numerator().clone().into_parts();
            let unit = RBig::from_parts(IBig::from_parts(sign, UBig::ONE), amount.denominator().clone());
            groups.entry((*counter, unit)).or_default().push((*place, size * &visits[*place as usize]));
        }
        for ((counter, unit), start) in groups {
            let Some(gained) = total(&start, &|exit| exit.multiples.get(&counter).cloned().unwrap_or_default())? else {
                return Ok(None);
            };
            mean += gained * unit / &denominator;
        }
        Ok(Some(mean))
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

impl Endless {
    /// What stands for the last of these endings, which is the mass that was not followed.
    pub fn tail(&self, listed: &Listed, low: Option<RBig>) -> Ending {
        let Some(((mean, (_, weight)), rest)) =
            self.mean.as_ref().zip(listed.endings.last()).zip(listed.endings.split_last().map(|(_, rest)| rest))
        else {
            return Ending::Cut;
        };
        let followed = Listed { endings: rest.to_vec(), denominator: listed.denominator.clone() };
        let mean = followed.mean().map(|part| (mean - part) * &listed.denominator / weight);
        Ok(Kind::Tail(Tail { low, high: None, mean }).into()).into()
    }
}

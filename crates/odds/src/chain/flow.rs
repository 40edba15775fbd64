//! Pushing the mass forward through the components.
//!
//! A node's *unit* is all the mass that ever passes through it, over its split's denominator: each edge carries the unit times
//! its weight.

use dashu_int::{UBig, Word};

use super::components::{Component, Components};
use super::masses::{Divisor, Mass, Masses};
use super::small::Inverses;
use super::{Absorbed, Chain, lift};
use crate::budget::{self, TooBig};
use crate::limbs;

/// Up to this many nodes, a cycle is solved with an inverse that all cycles of its shape share.
const SMALL_CYCLE: usize = 12;
/// The work of following an edge, apart from the arithmetic.
const EDGE_WORK: f64 = 8.0;

pub(super) struct Flow<'a> {
    chain: &'a Chain,
    pub masses: Masses,
    /// Nodes, epochs and amounts.
    trapped: Vec<(u32, usize, UBig)>,
    visits: Option<Vec<(u32, usize, UBig)>>,
    edges_followed: usize,
    inverses: Inverses,
    inflows: [Mass; SMALL_CYCLE],
    passing: Mass,
    unit: Vec<Word>,
}

impl<'a> Flow<'a> {
    /// `whole` is all the mass that will be put in.
    pub fn new(chain: &'a Chain, whole: UBig, exit_count: usize) -> Flow<'a> {
        Flow {
            chain,
            masses: Masses::new(chain.nodes.len(), exit_count, whole),
            trapped: Vec::new(),
            visits: None,
            edges_followed: 0,
            inverses: Inverses::default(),
            inflows: Default::default(),
            passing: Mass::default(),
            unit: Vec::new(),
        }
    }

    pub fn run(chain: &'a Chain, start: &[(u32, UBig)], counts_visits: bool) -> Result<Flow<'a>, TooBig> {
        let start = || start.iter().filter(|(_, weight)| !weight.is_zero());
        let mut flow = Flow::new(chain, start().map(|(_, weight)| weight).sum(), chain.exit_count);
        flow.visits = counts_visits.then(Vec::new);
        for (node, weight) in start() {
            flow.masses.at(*node).into_iter().for_each(|mass| limbs::add(mass, weight.as_words()));
        }
        let components = Components::find(chain, chain.nodes.len(), start().map(|(node, _)| *node));
        for component in components.iter() {
            flow.pass(component)?;
            flow.check_budget(components.edge_count - flow.edges_followed)?;
        }
        budget::allow_work(flow.masses.scale.work)?;
        Ok(flow)
    }

    #[inline]
    pub fn pass(&mut self, component: Component<'_>) -> Result<(), TooBig> {
        match *component.members {
            _ if component.is_trap(self.chain) => self.trap(component),
            [node] => self.pass_node(node),
            _ if component.members.len() <= SMALL_CYCLE => self.pass_small_cycle(component),
            _ => self.pass_large_cycle(component)?,
        }
        Ok(())
    }

    pub fn has_trapped(&self) -> bool {
        !self.trapped.is_empty()
    }

    /// Numbers only grow, so the rest of the work is at least the edges left at today's width.
    fn check_budget(&self, edges_left: usize) -> Result<(), TooBig> {
        let width = self.masses.scale.width as f64;
        let kept = if self.visits.is_some() { self.chain.nodes.len() } else { self.trapped.len() };
        budget::allow_words((self.masses.words() + kept as f64 * width) / 2.0)?;
        budget::foresee_work(self.masses.scale.work + edges_left as f64 * (width + EDGE_WORK))
    }

    fn take_all(&mut self, component: Component<'_>) -> Vec<UBig> {
        let mut mass = Mass::default();
        let take = |&node| {
            self.masses.take(node, &mut mass);
            UBig::from_words(&mass.words)
        };
        component.members.iter().map(take).collect()
    }

    fn trap(&mut self, component: Component<'_>) {
        let held = self.take_all(component).into_iter().sum();
        self.trapped.push((component.members[0], self.masses.scale.epoch(), held));
    }

    fn pass_node(&mut self, node: u32) {
        let (split, targets) = self.chain.edges(node);
        self.masses.take(node, &mut self.passing);
        if targets.contains(&node) {
            let leaving = split.weights.iter().zip(targets).filter(|(_, target)| **target != node);
            self.release(node, &Divisor::new(leaving.map(|(weight, _)| weight).sum()));
        } else {
            self.release(node, &split.denominator);
        }
    }

    fn pass_small_cycle(&mut self, component: Component<'_>) {
        let mut inverses = std::mem::take(&mut self.inverses);
        let inverse = inverses.of(self.chain, component, &mut self.masses.scale.work);
        component.members.iter().zip(&mut self.inflows).for_each(|(&node, inflow)| self.masses.take(node, inflow));
        let (epoch, width) = (self.masses.scale.epoch(), self.masses.scale.width);
        for (&node, column) in component.members.iter().zip(&inverse.columns) {
            self.passing.epoch = epoch;
            self.passing.words.clear();
            self.passing.words.resize(width + inverse.width, 0);
            for (inflow, factor) in self.inflows.iter().zip(column) {
                limbs::add_product(&mut self.passing.words, &inflow.words, factor.as_words());
            }
            self.masses.scale.work += (width * inverse.width * column.len()) as f64;
            self.release(node, &inverse.denominator);
        }
        self.inverses = inverses;
    }

    fn pass_large_cycle(&mut self, component: Component<'_>) -> Result<(), TooBig> {
        let inflows = self.take_all(component);
        let is_wanted =
            |place: &usize| self.visits.is_some() || component.has_way_out(self.chain, component.members[*place]);
        let wanted: Vec<usize> = (0..inflows.len()).filter(is_wanted).collect();
        let (units, denominator) = lift::solve(self.chain, component, inflows, &wanted, &mut self.masses.scale.work)?;
        self.masses.scale.grow(denominator);
        for (place, unit) in wanted.into_iter().zip(units) {
            self.unit = unit.as_words().to_vec();
            self.spread_unit(component.members[place]);
        }
        Ok(())
    }

    /// Sends on the mass of a node whose unit is what is passing, over `divisor`.
    #[inline]
    fn release(&mut self, node: u32, divisor: &Divisor) {
        self.masses.scale.divide(&mut self.passing, divisor, &mut self.unit);
        self.spread_unit(node);
    }

    fn spread_unit(&mut self, node: u32) {
        let ((split, targets), unit) = (self.chain.edges(node), limbs::trimmed(&self.unit));
        self.masses.spread(unit, split, targets);
        self.edges_followed += targets.len();
        self.masses.scale.work += (targets.len() + 4) as f64 * (unit.len() as f64 + EDGE_WORK);
        if let Some(visits) = &mut self.visits {
            visits.push((node, self.masses.scale.epoch(), UBig::from_words(unit) * &split.denominator.value));
        }
    }

    pub fn absorbed(mut self) -> Result<Absorbed, TooBig> {
        let mut at_rest = self.masses.at_rest();
        let numbers = at_rest.iter_mut().map(|(epoch, amount)| (*epoch, amount));
        let numbers = numbers.chain(self.trapped.iter_mut().map(|(_, epoch, amount)| (*epoch, amount)));
        let denominator = self.masses.scale.settle(numbers.filter(|(_, amount)| !amount.is_zero()).collect())?;
        let mut amounts = at_rest.into_iter().map(|(_, amount)| amount);
        let unexplored = amounts.next().unwrap_or_default();
        let trapped = self.trapped.into_iter().map(|(node, _, amount)| (node, amount)).collect();
        Ok(Absorbed { exits: amounts.collect(), unexplored, trapped, denominator })
    }

    pub fn visits(self) -> Result<(Vec<UBig>, UBig), TooBig> {
        let mut counted = self.visits.unwrap_or_default();
        let denominator =
            self.masses.scale.settle(counted.iter_mut().map(|(_, epoch, count)| (*epoch, count)).collect())?;
        let mut visits = vec![UBig::ZERO; self.chain.nodes.len()];
        counted.into_iter().for_each(|(node, _, count)| visits[node as usize] = count);
        Ok((visits, denominator))
    }
}

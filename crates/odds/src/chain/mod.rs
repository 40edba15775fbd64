//! Absorbing Markov chains, solved exactly, one strongly connected component at a time.

mod components;
mod estimate;
mod flow;
mod lift;
mod masses;
mod reduction;
mod rounds;
mod small;
#[cfg(test)]
mod tests;

use dashu_int::ops::Gcd;
use dashu_int::{UBig, Word};
use flow::Flow;
use masses::Divisor;
pub use rounds::{Onward, Repeated};

use crate::budget::TooBig;

/// Marks a target as an exit.
const EXIT: u32 = 1 << 31;

/// Where an edge of a [`Chain`] leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// Nodes are numbered as they are pushed. One not pushed yet is unexplored.
    Node(u32),
    Exit(u32),
}

impl Target {
    #[inline]
    fn packed(self) -> u32 {
        match self {
            Target::Node(node) => node,
            Target::Exit(exit) => exit | EXIT,
        }
    }
}

/// One way to divide a node's mass, which many nodes can share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SplitId(u32);

/// An absorbing Markov chain, built node by node.
#[derive(Clone, Debug, Default)]
pub struct Chain {
    splits: Vec<Split>,
    nodes: Vec<Node>,
    targets: Vec<u32>,
    exit_count: usize,
}

/// In lowest terms.
#[derive(Clone, Debug)]
struct Split {
    weights: Vec<UBig>,
    /// The weights again, if each is a word.
    words: Option<Vec<Word>>,
    denominator: Divisor,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    split: u32,
    first_target: u32,
}

/// Where the mass ends. All weights are over `denominator`, and add up to it if the starting mass did.
#[derive(Clone, Debug)]
pub struct Absorbed {
    /// By exit number; may be shorter than the number of exits, where the last ones get nothing.
    pub exits: Vec<UBig>,
    pub unexplored: UBig,
    /// Mass that can never leave, with one node of each cycle that holds some.
    pub trapped: Vec<(u32, UBig)>,
    pub denominator: UBig,
}

impl Chain {
    /// The weights are positive and add up to the denominator.
    pub fn add_split(&mut self, weights: &[UBig], denominator: &UBig) -> SplitId {
        debug_assert_eq!(&weights.iter().sum::<UBig>(), denominator);
        let common = weights
            .iter()
            .try_fold(denominator.clone(), |common, weight| Some(common.gcd(weight)).filter(|common| !common.is_one()));
        let reduce = |number: &UBig| common.as_ref().map_or_else(|| number.clone(), |common| number / common);
        let weights: Vec<UBig> = weights.iter().map(reduce).collect();
        let words = weights.iter().map(|weight| weight.try_into().ok()).collect();
        self.splits.push(Split { weights, words, denominator: Divisor::new(reduce(denominator)) });
        SplitId(self.splits.len() as u32 - 1)
    }

    /// Adds the next node, with one target for each weight of the split. Targets may repeat.
    pub fn push_node(&mut self, split: SplitId, targets: &[Target]) {
        debug_assert_eq!(targets.len(), self.splits[split.0 as usize].weights.len());
        self.nodes.push(Node { split: split.0, first_target: self.targets.len() as u32 });
        self.targets.extend(targets.iter().map(|&target| {
            if let Target::Exit(exit) = target {
                self.exit_count = self.exit_count.max(exit as usize + 1);
            }
            target.packed()
        }));
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn edge_count(&self) -> usize {
        self.targets.len()
    }

    /// Forgets the nodes from `count` on, which become unexplored.
    pub fn truncate(&mut self, count: usize) {
        if let Some(first) = self.nodes.get(count) {
            self.targets.truncate(first.first_target as usize);
            self.nodes.truncate(count);
        }
    }

    /// Whether no more than `limit` of node 0's mass reaches a node numbered `explored` or higher. A quick estimate in floating point, which errs towards no.
    pub fn little_escapes(&self, explored: usize, limit: f64) -> bool {
        self.escaping(explored).is_some_and(|escaping| escaping * (1.0 + 1e-6) <= limit)
    }

    /// For each node that has been pushed, whether mass from node 0 can come back to it by way of another.
    pub fn on_cycles(&self) -> Vec<bool> {
        let mut is_on_cycle = vec![false; self.node_count()];
        let components = components::Components::find(self, self.node_count(), std::iter::once(0));
        for component in components.iter().filter(|component| component.members.len() > 1) {
            component.members.iter().for_each(|node| is_on_cycle[*node as usize] = true);
        }
        is_on_cycle
    }

    /// The unexplored nodes that some edge leads to, in order.
    pub fn frontier(&self) -> Vec<u32> {
        let unexplored = self.node_count() as u32..EXIT;
        let mut nodes: Vec<u32> = self.targets.iter().copied().filter(|target| unexplored.contains(target)).collect();
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    /// Pushes mass from the starting nodes, whose weights are over 1, until it rests.
    pub fn absorb(&self, start: &[(u32, UBig)]) -> Result<Absorbed, TooBig> {
        Flow::run(self, start, false)?.absorbed()
    }

    /// The expected number of visits to each node from node 0, and their one denominator. Trapped nodes count 0.
    pub fn visits(&self) -> Result<(Vec<UBig>, UBig), TooBig> {
        Flow::run(self, &[(0, UBig::ONE)], true)?.visits()
    }

    #[inline]
    fn edges(&self, node: u32) -> (&Split, &[u32]) {
        let node = self.nodes[node as usize];
        let split = &self.splits[node.split as usize];
        (split, &self.targets[node.first_target as usize..][..split.weights.len()])
    }
}

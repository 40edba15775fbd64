//! Sparse elimination of a cycle's nodes, in floating point or modulo a prime.
//!
//! A node is removed by joining each edge into it to each edge out of it, and the one with the fewest such pairs goes first.
//! Nothing is ever subtracted (the method of Grassmann, Taksar and Heyman), so floats keep their precision.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use dashu_int::UBig;

use super::components::Component;
use super::{Chain, Split};

/// The work of merging one edge.
pub(super) const MERGE_WORK: f64 = 6.0;

pub(super) trait Field: Copy {
    const ZERO: Self;

    fn weight(weight: &UBig, split: &Split) -> Self;
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn inverse(self) -> Option<Self>;

    /// `self`, plus each factor times the value that it points at.
    #[inline]
    fn plus_products(self, factors: &[(u32, Self)], values: &[Self]) -> Self {
        factors.iter().fold(self, |sum, &(place, factor)| sum.plus(factor.times(values[place as usize])))
    }
}

pub(super) enum Failure {
    ZeroPivot,
    TooDense,
}

/// Ready to solve for any inflow.
pub(super) struct Reduction<F> {
    steps: Vec<Step<F>>,
    pub entries: usize,
    pub merges: usize,
}

struct Step<F> {
    node: usize,
    /// Of the weight that leaves the node.
    inverse: F,
    /// Edges into it from nodes removed earlier, and from those removed later.
    from_earlier: Vec<(u32, F)>,
    from_later: Vec<(u32, F)>,
}

#[derive(Clone)]
struct Node<F> {
    /// To other nodes that remain, in order.
    edges: Vec<(u32, F)>,
    /// The weight that leaves the cycle.
    leak: F,
    /// Some of these may have been removed.
    sources: Vec<u32>,
    source_count: usize,
    from_earlier: Vec<(u32, F)>,
    is_removed: bool,
}

impl<F> Node<F> {
    fn pairs(&self) -> usize {
        self.edges.len() * self.source_count
    }
}

impl<F: Field> Reduction<F> {
    /// `may_go_on` is given the entries so far, and the merges.
    pub fn new(
        chain: &Chain,
        component: Component<'_>,
        may_go_on: impl Fn(usize, usize) -> bool,
    ) -> Result<Self, Failure> {
        let mut nodes = nodes::<F>(chain, component);
        let mut queue: BinaryHeap<_> =
            nodes.iter().enumerate().map(|(place, node)| Reverse((node.pairs(), place))).collect();
        let entries = nodes.iter().map(|node| node.edges.len() + 1).sum();
        let mut reduction = Reduction { steps: Vec::with_capacity(nodes.len()), entries, merges: 0 };
        let mut spare = Vec::new();
        while let Some(Reverse((pairs, place))) = queue.pop() {
            if nodes[place].is_removed || pairs != nodes[place].pairs() {
                continue;
            }
            if !may_go_on(reduction.entries, reduction.merges + pairs) {
                return Err(Failure::TooDense);
            }
            let neighbours = reduction.remove(place, &mut nodes, &mut spare)?;
            queue.extend(neighbours.into_iter().map(|place| Reverse((nodes[place as usize].pairs(), place as usize))));
            if queue.len() > 4 * nodes.len() {
                queue.retain(|&Reverse((pairs, place))| !nodes[place].is_removed && pairs == nodes[place].pairs());
                let mut distinct = queue.into_sorted_vec();
                distinct.dedup();
                queue = distinct.into();
            }
        }
        Ok(reduction)
    }

    /// Gives the nodes whose edges changed.
    fn remove(&mut self, place: usize, nodes: &mut [Node<F>], spare: &mut Vec<(u32, F)>) -> Result<Vec<u32>, Failure> {
        let node = &mut nodes[place];
        node.is_removed = true;
        let (edges, leak) = (std::mem::take(&mut node.edges), node.leak);
        let (mut sources, from_earlier) = (std::mem::take(&mut node.sources), std::mem::take(&mut node.from_earlier));
        let inverse = edges.iter().fold(leak, |sum, edge| sum.plus(edge.1)).inverse().ok_or(Failure::ZeroPivot)?;
        sources.retain(|&source| !nodes[source as usize].is_removed);
        let mut from_later = Vec::with_capacity(sources.len());
        for &source in &sources {
            let own = std::mem::take(&mut nodes[source as usize].edges);
            let weight = own[own.partition_point(|edge| (edge.0 as usize) < place)].1;
            let factor = weight.times(inverse);
            from_later.push((source, weight));
            spare.clear();
            let mut rest = own.iter().copied().filter(|edge| edge.0 as usize != place).peekable();
            for &(target, onward) in edges.iter().filter(|edge| edge.0 != source) {
                while let Some(edge) = rest.next_if(|edge| edge.0 < target) {
                    spare.push(edge);
                }
                let before = rest.next_if(|edge| edge.0 == target).map_or_else(
                    || {
                        nodes[target as usize].sources.push(source);
                        nodes[target as usize].source_count += 1;
                        self.entries += 1;
                        F::ZERO
                    },
                    |edge| edge.1,
                );
                spare.push((target, before.plus(factor.times(onward))));
            }
            spare.extend(rest);
            self.merges += spare.len();
            let source = &mut nodes[source as usize];
            source.edges = std::mem::replace(spare, own);
            source.leak = source.leak.plus(factor.times(leak));
        }
        for &(target, weight) in &edges {
            nodes[target as usize].source_count -= 1;
            nodes[target as usize].from_earlier.push((place as u32, weight));
            sources.push(target);
        }
        self.steps.push(Step { node: place, inverse, from_earlier, from_later });
        Ok(sources)
    }

    /// Turns each member's inflow into its unit.
    pub fn solve(&self, values: &mut [F]) {
        for step in &self.steps {
            values[step.node] = values[step.node].plus_products(&step.from_earlier, values).times(step.inverse);
        }
        for step in self.steps.iter().rev() {
            values[step.node] =
                values[step.node].plus(F::ZERO.plus_products(&step.from_later, values).times(step.inverse));
        }
    }
}

fn nodes<F: Field>(chain: &Chain, component: Component<'_>) -> Vec<Node<F>> {
    let blank = Node {
        edges: Vec::new(),
        leak: F::ZERO,
        sources: Vec::new(),
        source_count: 0,
        from_earlier: Vec::new(),
        is_removed: false,
    };
    let mut nodes = vec![blank; component.members.len()];
    for (from, &member) in component.members.iter().enumerate() {
        let (split, targets) = chain.edges(member);
        let mut edges = Vec::with_capacity(targets.len());
        for (weight, &target) in split.weights.iter().zip(targets).filter(|(_, target)| **target != member) {
            match component.place(target) {
                Some(to) => edges.push((to as u32, F::weight(weight, split))),
                None => nodes[from].leak = nodes[from].leak.plus(F::weight(weight, split)),
            }
        }
        edges.sort_unstable_by_key(|edge| edge.0);
        edges.dedup_by(|next, kept| (next.0 == kept.0).then(|| kept.1 = kept.1.plus(next.1)).is_some());
        for &(to, _) in &edges {
            nodes[to as usize].sources.push(from as u32);
            nodes[to as usize].source_count += 1;
        }
        nodes[from].edges = edges;
    }
    nodes
}

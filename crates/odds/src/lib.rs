//! Exact distributions: sums, pools and absorbing chains. Weights are whole numbers over one denominator.

use dashu_int::{IBig, UBig};

/// The work or the result would pass the budget, or an outcome would not fit an `i64`. Found before the work is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("too large to solve exactly")]
pub struct TooBig;

/// Whole-number outcomes. The weights may add up to less than the denominator: the rest is the cut.
#[derive(Clone, Debug)]
pub struct Dist {}

/// What [`Dist::combine`] does with two independent outcomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    /// The divisor must not have 0 among its outcomes.
    FloorDivide,
    CeilDivide,
    Min,
    Max,
}

#[allow(unused_variables)]
impl Dist {
    pub fn constant(outcome: i64) -> Dist {
        todo!()
    }
    pub fn uniform(lowest: i64, highest: i64) -> Result<Dist, TooBig> {
        todo!()
    }
    /// Outcomes may come in any order, and repeat.
    pub fn from_weights(weights: impl IntoIterator<Item = (i64, UBig)>, denominator: UBig) -> Dist {
        todo!()
    }
    /// The outcomes whose weight is not zero, lowest first.
    pub fn iter(&self) -> impl Iterator<Item = (i64, UBig)> + '_ {
        std::iter::empty()
    }
    /// How many outcomes [`Dist::iter`] gives.
    pub fn outcome_count(&self) -> usize {
        todo!()
    }
    pub fn denominator(&self) -> UBig {
        todo!()
    }
    pub fn cut(&self) -> UBig {
        todo!()
    }
    /// The least and greatest outcomes; `None` if all is cut.
    pub fn bounds(&self) -> Option<(i64, i64)> {
        todo!()
    }
    pub fn contains(&self, outcome: i64) -> bool {
        todo!()
    }
    /// The sum of each outcome times its weight.
    pub fn weighted_sum(&self) -> IBig {
        todo!()
    }
    pub fn combine(&self, operator: Operator, other: &Dist) -> Result<Dist, TooBig> {
        todo!()
    }
    /// The total of `count` independent copies of each part.
    pub fn sum_of(parts: &[(u32, &Dist)]) -> Result<Dist, TooBig> {
        todo!()
    }
    /// The same pool, with its lowest and highest few left out of the total.
    pub fn sum_of_kept(parts: &[(u32, &Dist)], drop_lowest: u32, drop_highest: u32) -> Result<Dist, TooBig> {
        todo!()
    }
}

/// Where an edge of a [`Chain`] leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// Nodes are numbered as they are pushed. One not pushed yet is unexplored.
    Node(u32),
    Exit(u32),
}

/// One way to divide a node's mass, which many nodes can share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SplitId(u32);

/// An absorbing Markov chain, built node by node.
#[derive(Clone, Debug, Default)]
pub struct Chain {}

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

#[allow(unused_variables)]
impl Chain {
    /// The weights are positive and add up to the denominator.
    pub fn add_split(&mut self, weights: &[UBig], denominator: &UBig) -> SplitId {
        todo!()
    }
    /// Adds the next node, with one target for each weight of the split. Targets may repeat.
    pub fn push_node(&mut self, split: SplitId, targets: &[Target]) {
        todo!()
    }
    pub fn node_count(&self) -> usize {
        todo!()
    }
    /// Forgets the nodes from `count` on, which become unexplored.
    pub fn truncate(&mut self, count: usize) {
        todo!()
    }
    /// Whether no more than `limit` of node 0's mass reaches a node numbered `explored` or higher. A quick estimate in floating point, which errs towards no.
    pub fn little_escapes(&self, explored: usize, limit: f64) -> bool {
        todo!()
    }
    /// Pushes mass from the starting nodes, whose weights are over 1, until it rests.
    pub fn absorb(&self, start: &[(u32, UBig)]) -> Result<Absorbed, TooBig> {
        todo!()
    }
    /// The expected number of visits to each node from node 0, and their one denominator. Trapped nodes count 0.
    pub fn visits(&self) -> Result<(Vec<UBig>, UBig), TooBig> {
        todo!()
    }
}

//! The flow of mass in floating point, to tell when an endless chain has been explored far enough.

use dashu_int::UBig;

use super::components::Components;
use super::reduction::{Field, MERGE_WORK, Reduction};
use super::{Chain, EXIT, Split};
use crate::budget;
use crate::dist::share;

/// An estimate may do this share of an exact answer's work.
const SHARE_OF_BUDGET: f64 = 0.1;

impl Field for f64 {
    const ZERO: f64 = 0.0;

    fn weight(weight: &UBig, split: &Split) -> f64 {
        share(weight.as_words(), split.denominator.value.as_words())
    }

    fn plus(self, other: f64) -> f64 {
        self + other
    }

    fn times(self, other: f64) -> f64 {
        self * other
    }

    fn inverse(self) -> Option<f64> {
        Some(self.recip()).filter(|inverse| inverse.is_finite())
    }
}

impl Chain {
    /// About how much of node 0's mass reaches a node numbered `explored` or higher; `None` if a cycle is too large to tell.
    pub fn escaping(&self, explored: usize) -> Option<f64> {
        let explored = explored.min(self.nodes.len());
        let shares_of = |split: &Split| split.weights.iter().map(|weight| f64::weight(weight, split)).collect();
        let shares: Vec<Vec<f64>> = self.splits.iter().map(shares_of).collect();
        // The last place is for all that escapes.
        let mut masses = vec![0.0; explored + 1];
        masses[0] = 1.0;
        let (mut units, mut merged) = (Vec::new(), 0);
        for component in
            Components::find(self, explored, std::iter::once(0)).iter().filter(|component| !component.is_trap(self))
        {
            let edges = |node: u32| shares[self.nodes[node as usize].split as usize].iter().zip(self.edges(node).1);
            units.clear();
            units.extend(component.members.iter().map(|&node| masses[node as usize]));
            if let &[node] = component.members {
                units[0] /= edges(node).filter(|(_, target)| **target != node).map(|(share, _)| share).sum::<f64>();
            } else {
                let may_go_on = |entries: usize, merges: usize| {
                    let work = (merged + merges) as f64 * MERGE_WORK / SHARE_OF_BUDGET;
                    budget::allow_work(work).and(budget::allow_words(entries as f64 * 2.0)).is_ok()
                };
                let reduction = Reduction::new(self, component, may_go_on).ok()?;
                reduction.solve(&mut units);
                merged += reduction.merges;
            }
            for (&node, unit) in component.members.iter().zip(&units) {
                for (share, &target) in edges(node).filter(|(_, target)| **target & EXIT == 0) {
                    masses[explored.min(target as usize)] += unit * share;
                }
            }
        }
        Some(masses[explored]).filter(|escaping| escaping.is_finite())
    }
}

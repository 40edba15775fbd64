//! Strongly connected components, by Pearce's form of Tarjan's algorithm, with no recursion.

use super::Chain;

const UNSEEN: u32 = 0;

pub(super) struct Components {
    /// The members of each component together, and each component before all that lead to it.
    members: Vec<u32>,
    /// For a node that has been placed, how far its place in `members` is from `u32::MAX`; so it outranks all that are still open.
    ranks: Vec<u32>,
    sizes: Vec<u32>,
    pub edge_count: usize,
}

/// A node whose edges are being followed.
struct Visit<'a> {
    node: u32,
    own_rank: u32,
    least_rank: u32,
    targets: &'a [u32],
}

/// One component, with its members numbered from 0.
#[derive(Clone, Copy)]
pub(super) struct Component<'a> {
    pub members: &'a [u32],
    first_rank: u32,
    ranks: &'a [u32],
}

impl Components {
    /// Of all that the roots reach among the first `explored` nodes.
    pub fn find(chain: &Chain, explored: usize, roots: impl Iterator<Item = u32>) -> Components {
        let mut found = Components {
            members: Vec::with_capacity(explored),
            ranks: vec![UNSEEN; explored],
            sizes: Vec::new(),
            edge_count: 0,
        };
        let (mut path, mut waiting, mut next_rank) = (Vec::new(), Vec::new(), 0);
        let mut open = |node: u32, ranks: &mut [u32]| {
            next_rank += 1;
            ranks[node as usize] = next_rank;
            Visit { node, own_rank: next_rank, least_rank: next_rank, targets: chain.edges(node).1 }
        };
        for root in roots {
            if found.ranks.get(root as usize) == Some(&UNSEEN) {
                path.push(open(root, &mut found.ranks));
            }
            while let Some(visit) = path.last_mut() {
                match visit.next_unseen(&found.ranks) {
                    Some(target) => path.push(open(target, &mut found.ranks)),
                    None => {
                        found.edge_count += chain.edges(visit.node).1.len();
                        found.close(visit, &mut waiting);
                        path.pop();
                    }
                }
            }
        }
        found
    }

    fn close(&mut self, visit: &Visit<'_>, waiting: &mut Vec<u32>) {
        self.ranks[visit.node as usize] = visit.least_rank;
        waiting.push(visit.node);
        if visit.least_rank == visit.own_rank {
            let before = self.members.len();
            while let Some(member) = waiting.pop_if(|member| self.ranks[*member as usize] >= visit.own_rank) {
                self.ranks[member as usize] = u32::MAX - self.members.len() as u32;
                self.members.push(member);
            }
            self.sizes.push((self.members.len() - before) as u32);
        }
    }

    /// Each after all that lead to it.
    pub fn iter(&self) -> impl Iterator<Item = Component<'_>> {
        let mut end = self.members.len();
        self.sizes.iter().rev().map(move |&size| {
            end -= size as usize;
            Component {
                members: &self.members[end..][..size as usize],
                first_rank: u32::MAX - end as u32,
                ranks: &self.ranks,
            }
        })
    }
}

impl Visit<'_> {
    /// The edge to it stays, to be looked at again when that node is done.
    #[inline]
    fn next_unseen(&mut self, ranks: &[u32]) -> Option<u32> {
        let mut least_rank = self.least_rank;
        let unseen = self.targets.iter().position(|&target| {
            let rank = ranks.get(target as usize).copied().unwrap_or(u32::MAX);
            least_rank = if rank == UNSEEN { least_rank } else { least_rank.min(rank) };
            rank == UNSEEN
        });
        self.least_rank = least_rank;
        self.targets = &self.targets[unseen?..];
        Some(self.targets[0])
    }
}

impl Component<'_> {
    /// A target's number among the members, if it is one.
    #[inline]
    pub fn place(&self, target: u32) -> Option<usize> {
        let place = self.first_rank.wrapping_sub(*self.ranks.get(target as usize)?) as usize;
        (place < self.members.len()).then_some(place)
    }

    pub fn has_way_out(&self, chain: &Chain, node: u32) -> bool {
        chain.edges(node).1.iter().any(|&target| self.place(target).is_none())
    }

    pub fn is_trap(&self, chain: &Chain) -> bool {
        !self.members.iter().any(|&node| self.has_way_out(chain, node))
    }
}

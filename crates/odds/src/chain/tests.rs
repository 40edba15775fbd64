//! Chains against plain Gaussian elimination on fractions.

use dashu_ratio::RBig;
use proptest::prelude::*;

use super::*;
use crate::twins;

type Edges = Vec<(UBig, Target)>;

fn build(nodes: &[Edges]) -> Chain {
    let (mut chain, mut splits) = (Chain::default(), std::collections::HashMap::new());
    for edges in nodes {
        let (weights, targets): (Vec<_>, Vec<_>) = edges.iter().cloned().unzip();
        let split =
            *splits.entry(weights).or_insert_with_key(|weights| chain.add_split(weights, &weights.iter().sum()));
        chain.push_node(split, &targets);
    }
    chain
}

fn chances(edges: &Edges) -> impl Iterator<Item = (RBig, Target)> {
    let denominator: UBig = edges.iter().map(|edge| &edge.0).sum();
    edges.iter().map(move |(weight, target)| (RBig::from_parts(weight.clone().into(), denominator.clone()), *target))
}

/// Whether each node is in a cycle with no way out.
fn traps(nodes: &[Edges]) -> Vec<bool> {
    let size = nodes.len();
    // The last column stands for everything outside.
    let mut reaches = vec![vec![false; size + 1]; size];
    for (from, edges) in nodes.iter().enumerate() {
        for (_, target) in edges {
            reaches[from][if let Target::Node(node) = target { size.min(*node as usize) } else { size }] = true;
        }
    }
    for middle in 0..size {
        let onward = reaches[middle].clone();
        for row in reaches.iter_mut().filter(|row| row[middle]) {
            row.iter_mut().zip(&onward).for_each(|(own, onward)| *own |= onward);
        }
    }
    (0..size)
        .map(|node| !reaches[node][size] && (0..size).all(|other| !reaches[node][other] || reaches[other][node]))
        .collect()
}

/// The mass that passes through each node, or that comes to rest there if it is in a trap.
fn slow_visits(nodes: &[Edges], traps: &[bool], start: &[(u32, UBig)]) -> Vec<RBig> {
    let size = nodes.len();
    let mut rows = vec![vec![RBig::ZERO; size + 1]; size];
    for (from, edges) in nodes.iter().enumerate() {
        rows[from][from] += RBig::ONE;
        for (chance, target) in chances(edges).filter(|_| !traps[from]) {
            if let Target::Node(to) = target
                && let Some(row) = rows.get_mut(to as usize)
            {
                row[from] -= chance;
            }
        }
    }
    start.iter().for_each(|(node, weight)| rows[*node as usize][size] += RBig::from(weight.clone()));
    for step in 0..size {
        let pivot: Vec<RBig> = rows[step].iter().map(|entry| entry / &rows[step][step]).collect();
        for row in rows.iter_mut().filter(|row| !row[step].is_zero()) {
            let factor = row[step].clone();
            row.iter_mut().zip(&pivot).for_each(|(entry, above)| *entry -= &factor * above);
        }
        rows[step] = pivot;
    }
    rows.into_iter().map(|row| row[size].clone()).collect()
}

fn check(nodes: &[Edges], start: &[(u32, UBig)]) {
    let (chain, traps) = (build(nodes), traps(nodes));
    let visits = slow_visits(nodes, &traps, start);
    let arriving = |is_there: &dyn Fn(Target) -> bool| {
        let flows = nodes
            .iter()
            .zip(&visits)
            .flat_map(|(edges, visits)| chances(edges).map(move |(chance, target)| (chance * visits, target)));
        flows.filter(|(_, target)| is_there(*target)).fold(RBig::ZERO, |sum, (flow, _)| sum + flow)
    };
    let found = chain.absorb(start).unwrap();
    let chance = |weight: &UBig| RBig::from_parts(weight.clone().into(), found.denominator.clone());
    for (exit, weight) in found.exits.iter().enumerate() {
        assert_eq!(chance(weight), arriving(&|target| target == Target::Exit(exit as u32)));
    }
    let unexplored = arriving(&|target| matches!(target, Target::Node(node) if node as usize >= nodes.len()));
    assert_eq!(chance(&found.unexplored), unexplored);
    assert!(found.trapped.iter().all(|(node, weight)| traps[*node as usize] && !weight.is_zero()));
    let all = found.exits.iter().chain(found.trapped.iter().map(|trap| &trap.1)).sum::<UBig>() + &found.unexplored;
    assert_eq!(all, start.iter().map(|(_, weight)| weight).sum::<UBig>() * &found.denominator);
    if start == [(0, UBig::ONE)] {
        let (counts, denominator) = chain.visits().unwrap();
        for (node, count) in counts.into_iter().enumerate() {
            let expected = if traps[node] { RBig::ZERO } else { visits[node].clone() };
            assert_eq!(RBig::from_parts(count.into(), denominator.clone()), expected);
        }
        let unexplored = unexplored.to_f64().value();
        assert!(chain.little_escapes(nodes.len(), unexplored * 1.001));
        assert!(unexplored == 0.0 || !chain.little_escapes(nodes.len(), unexplored * 0.999));
    }
}

/// Edges go back by up to `back` nodes, which sets the size of the cycles.
fn graph() -> impl Strategy<Value = Vec<Edges>> {
    (1..26usize, prop::sample::select(&[0, 1, 2, 30][..])).prop_flat_map(|(size, back)| {
        let edge = (twins::weight(), -back..4i32, 0..24u32);
        prop::collection::vec(prop::collection::vec(edge, 1..5), size).prop_map(|nodes| {
            let target = |node: usize, step: i32, exit: u32| match exit {
                0..3 => Target::Exit(exit),
                _ if step < -2 => Target::Node(step.unsigned_abs() % nodes.len() as u32),
                _ => Target::Node((node as u32).saturating_add_signed(step)),
            };
            let edges = |(node, edges): (usize, &Vec<(UBig, i32, u32)>)| {
                edges.iter().map(|(weight, step, exit)| (weight.clone(), target(node, *step, *exit))).collect()
            };
            nodes.iter().enumerate().map(edges).collect()
        })
    })
}

proptest! {
    #![proptest_config(twins::config(200))]

    #[test]
    fn any_chain_equals_gaussian_elimination(nodes in graph(), first in twins::weight(), last in twins::weight()) {
        check(&nodes, &[(0, UBig::ONE)]);
        check(&nodes, &[(nodes.len() as u32 / 2, first), (0, last)]);
    }
}

/// Each round by elimination, from where the last left its mass. Exit 0 rests, 1 rests by round, and 2 goes round again.
fn check_rounds(nodes: &[Edges], again: u32, rounds: u64) {
    let (traps, mut expected) = (traps(nodes), std::collections::BTreeMap::<_, RBig>::new());
    let (mut start, mut share) = (0, RBig::ONE);
    for round in 0..rounds {
        let mut leaving = [RBig::ZERO, RBig::ZERO, RBig::ZERO];
        for (edges, visits) in nodes.iter().zip(slow_visits(nodes, &traps, &[(start, UBig::ONE)])) {
            for (chance, target) in chances(edges) {
                if let Target::Exit(exit) = target {
                    leaving[exit as usize] += chance * &visits * &share;
                }
            }
        }
        let [rests, noted, goes] = leaving;
        *expected.entry((0, None)).or_default() += rests;
        expected.insert((1, Some(round)), noted);
        (start, share) = (again, goes);
    }
    expected.insert((2, None), share);
    expected.retain(|_, chance| !chance.is_zero());
    let is_whole = expected.values().fold(RBig::ZERO, |sum, chance| sum + chance) == RBig::ONE;
    let onward = [Onward::Rests, Onward::RestsByRound, Onward::Goes(Target::Node(again))];
    let found = build(nodes).repeat(&onward, rounds).unwrap().map(|found| {
        let chance = |weight: UBig| RBig::from_parts(weight.into(), found.denominator.clone());
        found.exits.iter().map(|(exit, round, weight)| ((*exit, *round), chance(weight.clone()))).collect()
    });
    assert_eq!(found, is_whole.then_some(expected));
}

proptest! {
    #![proptest_config(twins::config(100))]

    #[test]
    fn rounds_equal_elimination_round_by_round(mut nodes in graph(), again in 0..30u32, rounds in 1..6u64) {
        // Most of these chains would otherwise lose mass past their last node.
        let size = nodes.len() as u32;
        for (_, target) in nodes.iter_mut().flatten() {
            if let Target::Node(node) = *target && node >= size && again > 2 {
                *target = Target::Exit(node % 3);
            }
        }
        check_rounds(&nodes, again % size, rounds);
    }
}

/// A walk that leaves by exit 0 below its first node, and by exit 1 above its last.
fn walk(length: u32, down: u64, up: u64) -> Vec<Edges> {
    let below = |node: u32| node.checked_sub(1).map_or(Target::Exit(0), Target::Node);
    let above = |node: u32| if node + 1 < length { Target::Node(node + 1) } else { Target::Exit(1) };
    (0..length).map(|node| vec![(down.into(), below(node)), (up.into(), above(node))]).collect()
}

#[test]
fn a_long_walk_gives_the_gamblers_ruin() {
    let found = build(&walk(999, 3, 2)).absorb(&[(399, UBig::ONE)]).unwrap();
    let grown = |steps| (RBig::from(3) / RBig::from(2)).pow(steps) - RBig::ONE;
    assert_eq!(RBig::from_parts(found.exits[1].clone().into(), found.denominator), grown(400) / grown(1000));
}

#[test]
fn a_pivot_that_is_a_multiple_of_the_prime_is_no_obstacle() {
    check(&walk(20, 1, (1 << 61) - 2), &[(0, UBig::ONE)]);
}

#[test]
fn a_chain_too_large_is_refused() {
    assert_eq!(build(&walk(300_000, 3, 2)).absorb(&[(7, UBig::ONE)]).unwrap_err(), TooBig);
}

#[test]
fn forgotten_nodes_are_unexplored() {
    let mut chain = build(&walk(9, 1, 1));
    assert!(chain.little_escapes(3, 0.26) && !chain.little_escapes(3, 0.24) && !chain.little_escapes(0, 0.9));
    chain.truncate(3);
    let found = chain.absorb(&[(0, UBig::ONE)]).unwrap();
    assert_eq!(found.unexplored * 4u8, found.denominator);
}

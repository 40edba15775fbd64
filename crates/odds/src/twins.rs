//! The slow twins that each shortcut is tested against, and the rolls to try them on.

use std::collections::BTreeMap;

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{Dist, Operator};

pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(20), failure_persistence: None, ..ProptestConfig::default() }
}

/// Small, close to a word, or several words.
pub fn weight() -> impl Strategy<Value = UBig> {
    prop_oneof![
        12 => (1..4u8).prop_map(UBig::from),
        1 => (0..3u64).prop_map(|less| UBig::from(u64::MAX - less)),
        1 => (1..u64::MAX, 0..100usize).prop_map(|(word, shift)| UBig::from(word) << shift),
    ]
}

/// Plain, loaded, gapped, symmetric or partly cut.
pub fn die() -> impl Strategy<Value = Dist> {
    let plain = (-3..3i64, 0..6i64).prop_map(|(lowest, more)| Dist::uniform(lowest, lowest + more).unwrap());
    let runs = prop::collection::vec((-4..6i64, 1..6i64, weight()), 1..3);
    let loaded = (runs, prop::sample::select(&[1, 1, 2, 15][..]), any::<bool>(), 0..4u8);
    let loaded = loaded.prop_map(|(runs, step, is_symmetric, cut)| {
        let faces = |(first, length, weight): (i64, i64, UBig)| {
            (first..first + length).map(move |face| (face * step, weight.clone()))
        };
        let mut weights: Vec<_> = runs.into_iter().flat_map(faces).collect();
        if is_symmetric {
            weights.truncate(3);
            weights.extend(weights.clone().into_iter().map(|(face, weight)| (step - face, weight)));
        }
        let mass: UBig = weights.iter().map(|(_, weight)| weight).sum();
        Dist::from_weights(weights, mass + cut / 3)
    });
    prop_oneof![plain, loaded]
}

pub fn pool(most_kinds: usize, most_dice: u32) -> impl Strategy<Value = Vec<(u32, Dist)>> {
    (1..=most_kinds).prop_flat_map(move |kinds| prop::collection::vec((1..=most_dice * 2 / kinds as u32, die()), kinds))
}

pub fn borrowed(parts: &[(u32, Dist)]) -> Vec<(u32, &Dist)> {
    parts.iter().map(|(count, part)| (*count, part)).collect()
}

/// The chance of each outcome.
#[derive(Debug, PartialEq)]
pub struct Slow(BTreeMap<i64, RBig>);

impl Slow {
    pub fn of(dist: &Dist) -> Slow {
        Slow(
            dist.iter()
                .map(|(outcome, weight)| (outcome, RBig::from_parts(weight.into(), dist.denominator())))
                .collect(),
        )
    }

    /// Rolls the dice one at a time, each changing a state.
    fn fold<S: Ord>(
        parts: &[(u32, &Dist)],
        start: S,
        roll: impl Fn(&S, i64) -> S,
        outcome: impl Fn(&S) -> i64,
    ) -> Slow {
        let (mut states, mut denominator) = (BTreeMap::from([(start, UBig::ONE)]), UBig::ONE);
        for die in parts.iter().flat_map(|&(count, die)| std::iter::repeat_n(die, count as usize)) {
            let mut next = BTreeMap::new();
            for (face, weight) in die.iter() {
                states
                    .iter()
                    .for_each(|(state, before)| *next.entry(roll(state, face)).or_default() += before * &weight);
            }
            (states, denominator) = (next, denominator * die.denominator());
        }
        let mut weights = BTreeMap::<i64, IBig>::new();
        states.iter().for_each(|(state, weight)| *weights.entry(outcome(state)).or_default() += weight);
        Slow(
            weights
                .into_iter()
                .map(|(outcome, weight)| (outcome, RBig::from_parts(weight, denominator.clone())))
                .collect(),
        )
    }

    pub fn sum(parts: &[(u32, &Dist)]) -> Slow {
        Slow::fold(parts, 0, |total, face| total + face, |total| *total)
    }

    pub fn kept(parts: &[(u32, &Dist)], low: u32, high: u32) -> Slow {
        let sorted_in = |faces: &Vec<i64>, face| {
            let mut faces = faces.clone();
            faces.insert(faces.partition_point(|&other| other < face), face);
            faces
        };
        Slow::fold(parts, Vec::new(), sorted_in, |faces| faces[low as usize..faces.len() - high as usize].iter().sum())
    }

    pub fn combined(left: &Dist, operator: Operator, right: &Dist) -> Slow {
        let join = |faces: &Vec<i64>| {
            let (a, b) = (faces[0], faces[1]);
            let ratio = || RBig::from(a) / RBig::from(b);
            match operator {
                Operator::Add => a + b,
                Operator::Subtract => a - b,
                Operator::Multiply => a * b,
                Operator::FloorDivide => ratio().floor().try_into().unwrap(),
                Operator::CeilDivide => ratio().ceil().try_into().unwrap(),
                Operator::Min => a.min(b),
                Operator::Max => a.max(b),
            }
        };
        Slow::fold(&[(1, left), (1, right)], Vec::new(), |faces, face| [&faces[..], &[face]].concat(), join)
    }

    /// Checks all that can be read from a distribution.
    pub fn check(&self, found: &Dist) {
        assert_eq!(&Slow::of(found), self);
        assert!(found.outcomes().iter().eq(self.0.keys()));
        let over_denominator = |weight: IBig| RBig::from_parts(weight, found.denominator());
        let rest = self.0.values().fold(RBig::ONE, |rest, chance| rest - chance);
        assert_eq!(over_denominator(found.cut().into()), rest);
        let mean = self.0.iter().fold(RBig::ZERO, |mean, (&outcome, chance)| mean + chance * RBig::from(outcome));
        assert_eq!(over_denominator(found.weighted_sum()), mean);
        for ((_, share), chance) in found.shares().zip(self.0.values()) {
            let chance = chance.to_f64().value();
            assert!((share - chance).abs() <= chance * 1e-12 + 1e-200);
        }
    }
}

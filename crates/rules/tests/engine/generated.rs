//! Seeded random rules: solving equals enumeration, and rolling and simulating agree with both.

use std::collections::BTreeMap;

use houserule_rules::{Effort, OddsRequest, Outcome, Rng, Value, World};

use crate::enumeration::{Chances, chances, enumerate};
use crate::themes::{self, Theme};
use crate::writer::{BOOK, program};
use crate::{book, compile};

/// Each count is within five standard deviations of what its chance says.
#[track_caller]
fn assert_likely(counts: &BTreeMap<Value, f64>, expected: &Chances, text: &str) {
    let trials: f64 = counts.values().sum();
    assert!(counts.keys().all(|value| expected.contains_key(&Some(value.clone()))), "{text}");
    for (value, chance) in expected {
        let (chance, count) =
            (chance.to_f64_fast(), value.as_ref().and_then(|value| counts.get(value)).unwrap_or(&0.0));
        assert!(
            (count - trials * chance).abs() <= 5.0 * (trials * chance * (1.0 - chance)).sqrt() + 3.0,
            "{value:?} in {text}"
        );
    }
}

#[test]
fn the_drivers_agree_with_enumeration() {
    compare(&themes::ANYTHING, 600);
}

#[test]
fn pools_read_many_times_agree_with_enumeration() {
    compare(&themes::SHARED_POOLS, 300);
}

#[test]
fn pools_read_by_place_agree_with_enumeration() {
    compare(&themes::INDEXED_POOLS, 200);
}

#[test]
fn long_loops_agree_with_enumeration() {
    compare(&themes::LONG_LOOPS, 300);
}

#[test]
fn recursion_agrees_with_enumeration() {
    compare(&themes::RECURSION, 100);
}

fn compare(theme: &'static Theme, usual_seeds: u64) {
    let (world, mut compared) = (World::default(), 0);
    let seeds = std::env::var("HOUSERULE_SEEDS").map_or(usual_seeds, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let markdown = program(seed, theme);
        let (book, text) = (book(&markdown), &markdown[BOOK.len()..]);
        assert!(!book.has_errors(), "{text}: {:?}", book.faults);
        let program = compile(&book, "generated()", &world);
        let Some(expected) = enumerate(&program, 2_000) else { continue };
        compared += 1;
        let solved = program.odds(&OddsRequest { effort: Effort::Exact, ..OddsRequest::default() });
        if expected.contains_key(&None) {
            assert!(solved.is_err_and(|fault| fault.to_string().contains("The chance of this is")), "{text}");
            continue;
        }
        assert_eq!(chances(&solved.unwrap_or_else(|fault| panic!("{text}: {fault}"))), expected, "{text}");

        let simulated =
            program.odds(&OddsRequest { effort: Effort::Trials(500), seed, ..OddsRequest::default() }).unwrap();
        assert_likely(
            &simulated.outcomes().map(|(value, count)| (value, count.to_f64().value())).collect(),
            &expected,
            text,
        );
        let (mut rng, mut rolled) = (Rng::from_seed(seed), BTreeMap::new());
        for _ in 0..100 {
            let Outcome::Done(value) = program.roll(&mut rng).outcome else { panic!("{text}") };
            *rolled.entry(value).or_default() += 1.0;
        }
        assert_likely(&rolled, &expected, text);
    }
    assert!(compared * 3 > seeds, "only {compared} programs were small enough to enumerate");
}

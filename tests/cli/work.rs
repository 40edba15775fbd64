//! Work on large values counts as steps, so that no few lines can hold a table's server or fill its memory.

use houserule::rules::book::MemoryLibrary;
use houserule::rules::{Effort, Goal, OddsRequest, Outcome, Program, Rng, Script, World};

use crate::harness::{rules, run};

const BOOK: &str = r#"
rule long_text() { var t = "x"; for n in 1..16 { t += t }; t }
rule long_formula() { var f = dice(0d6); for n in 1..9 { f += f }; f }
rule takes_numbers(xs: list of number) { 1 }
sheet chest { things: list = [] }
"#;

fn with_program<T>(text: &str, try_it: impl FnOnce(Program<'_>) -> T) -> T {
    let (book, world) = (MemoryLibrary::default().with("mine", &rules(BOOK)).load("mine"), World::default());
    try_it(book.compile(Goal::Typed { text, bindings: &[] }, &world).unwrap())
}

/// Each loop has few enough rounds to pass if a round cost only its ops.
#[test]
fn a_player_cannot_do_heavy_work_in_few_ops() {
    for (setup, round) in [
        ("let xs = 1..5000; let ys = 1..5000", "xs == ys"),
        ("let xs = 1..5000", "xs in 1..1 or xs in [1, 2]"),
        ("let xs = 1..5000", "takes_numbers(xs)"),
        ("let xs = 1..5000; let c = chest()", "c.things = xs"),
        ("let xs = 1..5000", "xs in {a: 1}"),
        ("let t = long_text()", "len(t)"),
        ("let t = long_text()", "\"y\" in t"),
        ("let t = long_text()", "say t"),
        ("let t = long_text(); var r = {}; r[t] = 1", "r[t]"),
        ("let f = long_formula()", "roll(f)"),
        ("let n = 3^20000", "n > 1"),
        ("", "3^20000 + d2"),
        ("let f = dice((d1 + 2)^20000)", "roll(f)"),
        ("", "if round <= 450 { mean_of((round)d6) }"),
        ("let words = 500#\"a word or two\"", "sum(words)"),
    ] {
        let text = format!("{setup}\nfor round in 1..2000 {{ {round} }}");
        let outcome = with_program(&text, |program| {
            program.run(Script { rng: Some(&mut Rng::from_seed(1)), for_player: true, ..Script::default() }).outcome
        });
        assert!(matches!(&outcome, Outcome::Failed(fault) if fault.message.contains("steps")), "{text}: {outcome:?}");
    }
}

#[test]
fn the_solver_counts_every_branch_and_every_long_number() {
    for text in ["let n = d100; var total = 0; for i in 1..200000 { total += n }; total", "2^(d200 * 5000)"] {
        let request = OddsRequest { effort: Effort::Exact, for_player: true, ..OddsRequest::default() };
        let fault = with_program(text, |program| program.odds(&request)).unwrap_err();
        assert!(fault.message.contains("too large to solve"), "{text}: {fault}");
    }
}

#[test]
fn long_numbers_that_are_left_to_the_run_come_out_right() {
    run("roll -q 'mod(2^100000 + d1, 1000)'").prints("377\n");
}

#[test]
fn records_whose_fields_differ_in_order_can_be_sorted() {
    let mixed = "[[if d2 == 1 { {a: d3, b: d3} } else { {b: d3, a: d3} }] for n in 1..100]";
    run(&format!("roll -q --seed 1 'sum([len(sort({mixed})) for n in 1..50])'")).prints("5000\n");
}

/// The harmonic number of 100,000 is 12.0901…, over a denominator of 43,000 digits.
#[test]
fn a_mean_of_very_many_unlike_fractions_is_estimated() {
    let mean =
        with_program("100000 / d100000", |program| program.odds(&OddsRequest::default())).unwrap().mean().unwrap();
    assert!(!mean.is_exact && (mean.value.to_f64_fast() - 12.0901).abs() < 1e-3, "{mean:?}");
    run("roll 'mean_of(1 / d100000)'").fails("unlike fractions");
    run("roll -q 'mean_of(1 / d4)'").prints("25/48\n");
}

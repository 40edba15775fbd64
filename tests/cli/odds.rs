use serde_json::json;

use crate::harness::{Desk, rules, run, thursday};

#[test]
fn json_has_weights_over_one_denominator() {
    let odds = run("odds --json 3d6").json();
    let expected = json!(["exact", "216", {"value": 3, "weight": "1"}, "21/2", "0"]);
    assert_eq!(json!([odds["method"], odds["denominator"], odds["outcomes"][0], odds["mean"], odds["cut"]]), expected);
    assert!(odds["seconds"].is_f64());
}

#[test]
fn the_chart_gives_exactly_at_least_and_at_most() {
    let ran = run("odds 2d6");
    let row = |total| {
        ran.stdout.lines().map(|line| line.split_whitespace().take(5).collect::<Vec<_>>()).find(|row| row[0] == total)
    };
    assert_eq!(row("2").unwrap(), ["2", "2.78%", "1/36", "100%", "2.78%"]);
    assert_eq!(row("9").unwrap(), ["9", "11.11%", "1/9", "27.78%", "83.33%"]);
    ran.shows("Mean 7, standard deviation 2.42").shows("5% 3, 25% 5, 50% 7, 75% 9, 95% 11");
}

#[test]
fn long_results_are_binned_unless_all_are_asked_for() {
    assert!(run("odds 100d6").shows("350–354").shows("Mean 350,").stdout.lines().count() < 50);
    assert!(run("odds --all 100d6").shows("<0.01%").shows(">99.99%").stdout.lines().count() > 501);
}

#[test]
fn a_record_is_shown_field_by_field() {
    run("odds '{hit_points: d4, hits: d2 == 1}'").shows("Hit points\n").shows("\nHits\n").shows("Mean 2.5 (5/2)");
}

#[test]
fn a_loop_is_solved_exactly() {
    let mut chances = thursday().run("odds -b thursday.md --json bribe").chances();
    chances.sort();
    assert_eq!(chances, ["accepts: 9/20", "offended: 1/20", "pleased: 1/20", "refuses: 9/20"]);
}

#[test]
fn a_simulation_says_so_and_repeats_for_a_seed() {
    let simulate = || run("odds --json --trials 6000 --seed 1 d6").json();
    let odds = simulate();
    assert_eq!(
        json!([odds["method"], odds["denominator"], odds["outcomes"]]),
        json!(["simulated", "6000", simulate()["outcomes"]])
    );
    run("odds --trials 6000 d6").shows("Simulated with 6,000 rolls").shows("±");
}

#[test]
fn a_cut_tail_and_assumed_answers_are_stated() {
    run("odds d6!").shows("Those not listed have a chance of").shows("Mean 4.2 (21/5)");
    Desk::new()
        .file("a.md", rules("rule bid() { ask \"How much?\" default d4 }"))
        .run("odds -b a.md bid")
        .shows("default answer to “How much?”");
}

/// The product of two exploding dice has no exact mean here, while their sum has.
#[test]
fn a_figure_that_leaves_out_a_tail_says_so_however_it_is_asked_for() {
    for command in ["roll", "odds", "compare d6"] {
        run(&format!("{command} 'mean_of(d6! * d6!)'")).shows("approximate");
        let exact = run(&format!("{command} 'mean_of(d6! + d6!)'"));
        exact.succeeds().require(!exact.stdout.contains("approximate"), "an exact figure");
    }
    assert_eq!(run("odds --json 'mean_of(d6! * d6!)'").json()["mean_is_exact"], false);
    assert_eq!(run("odds --json 'mean_of(d6! + d6!)'").json()["mean_is_exact"], true);
}

//! What enumeration cannot check: cycles, endless tails, recursion and budgets. The answers are worked out by hand.

use houserule_rules::{Effort, Method, Odds, RBig, Value};

use crate::enumeration::chances;
use crate::{book, exact, fraction, odds, rules};

fn cut(odds: &Odds) -> f64 {
    RBig::from_parts(odds.cut().into(), odds.denominator()).to_f64_fast()
}

#[track_caller]
fn assert_mean(odds: &Odds, expected: &str) {
    let mean = odds.mean().unwrap();
    assert!(mean.is_exact && cut(odds) < 1e-12);
    assert_eq!(mean.value, fraction(expected));
}

#[track_caller]
fn assert_chance(odds: &Odds, outcome: impl Into<Value>, expected: &str) {
    assert!(odds.cut().is_zero());
    assert_eq!(odds.chance_of(&outcome.into()), fraction(expected));
}

const COUNTING: &str = "
rule uses(dots = 6) {
  var marked = 0
  var count = 0
  while marked < dots { count += 1; if d6 <= 2 { marked += 1 } }
  count
}
rule walk(start, top) {
  var at = start
  var steps = 0
  while at > 0 and at < top { at += 2 * d2 - 3; steps += 1 }
  steps
}
rule haul() {
  var gold = 0
  repeat { gold += d6; let die = d6; if die == 1 { return 0 } } until die == 6
  gold
}
rule spend() { var purse = 10; while d4 != 1 { purse -= 1/2 }; purse }
";

#[test]
fn cycles_are_solved_whole() {
    let book = rules(
        "rule ruin(start, top) { var at = start; while at > 0 and at < top { at += if d3 == 1 { 1 } else { -1 } }; at == top }
         rule craps() {
           let point = 2d6
           if point in [7, 11] { return yes }
           if point in [2, 3, 12] { return no }
           while yes { let next = 2d6; if next == point { return yes }; if next == 7 { return no } }
         }
         rule again(n) { if n == 0 or n == 4 { n } else { again(n + 2 * d2 - 3) } }",
    );
    // The gambler's ruin: (2^3 − 1) / (2^10 − 1).
    assert_chance(&exact(&book, "ruin(3, 10)"), true, "7/1023");
    assert_chance(&exact(&book, "craps()"), true, "244/495");
    assert_chance(&exact(&book, "again(1)"), 4, "1/4");
}

#[test]
fn counters_have_exact_means() {
    let book = rules(COUNTING);
    assert_mean(&exact(&book, "uses()"), "18");
    assert_mean(&exact(&book, "10 * uses() - uses(1) + d6"), "361/2");
    assert_mean(&exact(&book, "sum(4#uses(2))"), "24");
    // A fair walk takes start × (top − start) steps.
    assert_mean(&exact(&book, "walk(3, 8)"), "15");
    // Three rounds of 7/2 on average, kept half of the time.
    assert_mean(&exact(&book, "haul()"), "21/4");
    assert_mean(&exact(&book, "spend()"), "17/2");
    assert_chance(&exact(&book, "mean_of(walk(200, 500))"), 60_000, "1");
}

#[test]
fn a_counter_has_an_exact_mean_though_its_loop_changes_a_sheet() {
    let book = rules(
        "sheet torch { left: number = 2 }
         action burn(it: torch) { var turns = 0; while it.left > 0 { turns += 1; if d3 == 1 { it.left -= d2 } }; turns }",
    );
    // Three turns to the first loss, and half of the time three more.
    assert_mean(&exact(&book, "burn(torch())"), "9/2");
    assert_chance(&exact(&book, "mean_of(burn(torch())) == 9/2"), true, "1");
}

#[test]
fn a_tail_is_compared_by_its_bounds() {
    let book = rules(COUNTING);
    assert_chance(&exact(&book, "uses(1) > 3"), true, "8/27");
    assert_chance(&exact(&book, "min(uses(1), 2)"), 2, "2/3");
    assert_chance(&exact(&book, "d6! > 12"), true, "1/36");
    assert_chance(&exact(&book, "let hp = 7; hp - d6! <= 0"), true, "1/6");
    assert_mean(&exact(&book, "let x = d6!; 2 * x + 1"), "47/5");
    assert_mean(&exact(&book, "3d6! * 10"), "126");
}

#[test]
fn a_mean_that_depends_on_the_cut_is_marked() {
    let book = rules("rule doubling() { var x = 1; while d4 == 1 { x *= 2 }; x }");
    for text in ["doubling()", "d6! * d6!"] {
        let odds = exact(&book, text);
        assert!(!odds.mean().unwrap().is_exact && cut(&odds) > 0.0 && cut(&odds) < 1e-12, "{text}");
    }
    assert_eq!(exact(&book, "doubling()").chance_of(&4.into()), fraction("3/64"));
}

#[test]
fn a_long_loop_that_ends_is_not_cut() {
    let book = rules("rule tries() { var n = 0; while n < 300 and d2 == 1 { n += 1 }; n }");
    let odds = exact(&book, "tries()");
    assert_eq!((odds.outcome_count(), odds.cut().is_zero()), (301, true));
}

#[test]
fn recursion_is_deepened_until_little_is_cut() {
    let book = rules(
        "rule chain() { if d6 == 6 { 1 + chain() } else { 0 } }
         rule heads() { if d6 == 6 { heads() + heads() } else { 1 } }
         rule rising(n) { if d6 == 6 { n + rising(n + 1) } else { 0 } }",
    );
    for (text, mean) in [("chain()", 0.2), ("heads()", 1.25), ("rising(1)", 0.24)] {
        let odds = exact(&book, text);
        assert!(cut(&odds) < 1e-12, "{text}");
        assert!((odds.mean().unwrap().value.to_f64_fast() - mean).abs() < 1e-9, "{text}");
    }
}

#[test]
fn rolling_again_on_a_table_is_exact() {
    let book = book("## Find\n\n| d4 | Thing |\n|---|---|\n| 1 | rope |\n| 2–3 | coin |\n| 4 | {find} |\n");
    assert_chance(&exact(&book, "roll(find).thing"), "rope", "1/3");
}

#[test]
fn faults_come_with_their_chance() {
    let book = book(
        "## Omen\n\n| d4 | Cost |\n|---|---|\n| 1 | ? |\n| 2–4 | 1 |\n\n```rule
rule stuck() { var x = d6; while x > 4 { x = 4 + d2 }; x }
rule endless() { 1 + endless() + d2 }
```",
    );
    for (text, words) in [
        ("roll(omen).cost + 1", ["Cost for 1", "1/4"]),
        ("stuck()", ["for ever", "1/3"]),
        ("var turn = 0; repeat { turn += 1 } until d2 == 4; mod(turn, 3)", ["for ever", "every roll"]),
        ("6 / (d3 - 1)", ["zero", "1/3"]),
        ("endless()", ["depth", "256"]),
    ] {
        let fault = odds(&book, text, Effort::Best).unwrap_err().to_string();
        assert!(words.iter().all(|word| fault.contains(word)), "{text}: {fault}");
    }
}

#[test]
fn rewordings_give_the_same_odds() {
    let book = rules(
        "rule by_for(n) { var total = 0; for i in 1..n { total += d6 }; total }
         rule by_while(n) { var total = 0; var i = 0; while i < n { total += d6; i += 1 }; total }
         rule hits(n) { var total = 0; var i = n; repeat { if d10 >= 8 { total += 1 }; i -= 1 } until i == 0; total }
         rule by_recursion(n) { if n == 0 { 0 } else { d6 + by_recursion(n - 1) } }
         rule by_list(n) { var rolls = []; for i in 1..n { rolls += [d6] }; sum(rolls) }",
    );
    let expected = chances(&exact(&book, "120d6"));
    for text in [
        "by_for(120)",
        "by_while(120)",
        "by_recursion(120)",
        "by_list(120)",
        "sum(120#d6)",
        "let a = 60d6; let b = 60d6; a + b",
    ] {
        assert_eq!(chances(&exact(&book, text)), expected, "{text}");
    }
    let expected = chances(&exact(&book, "40d10cs>=8"));
    assert_eq!(chances(&exact(&book, "len([x for x in 40#d10 if x >= 8])")), expected);
    assert_eq!(chances(&exact(&book, "hits(40)")), expected);
}

/// Listing these would take far more than the solver's limits, so each also shows that its shortcut is taken.
#[test]
fn large_pools_and_long_loops_are_solved_however_they_are_worded() {
    let book = rules(
        "sheet box { coins: number = 0 }
         rule flips(left) { if left == 0 { d6 } else { -flips(left - d2 + 1) } }",
    );
    for (plain, reworded) in [
        ("60d6", "let xs = 60#d6; var t = 0; for i in 1..len(xs) { t += xs[i] }; t"),
        ("60d6", "let xs = 60#d6; var t = 0; var i = 60; while i > 0 { t += xs[i]; i -= 1 }; t"),
        ("60d6", "var xs = []; while len(xs) < 60 { xs += [d6] }; sum(xs)"),
        ("60d6", "var r = {t: 0}; for i in 1..60 { r.t += d6 }; r.t"),
        ("60d6", "let b = box(); for i in 1..60 { b.coins += d6 }; b.coins"),
        ("30d20kh1", "let xs = 30#d20; var best = 0; for i in 1..30 { if xs[i] > best { best = xs[i] } }; best"),
        ("40d20dl1", "let xs = 40#d20; sum(xs) - min(xs)"),
        ("40d20kh9", "let xs = sort(40#d20); sum([xs[i] for i in 32..40])"),
        ("40d20kh9", "var t = 0; for x in highest(40#d20, 9) { t += x }; t"),
        ("40d20kh9", "var best = []; for i in 1..40 { best = highest(best + [d20], 9) }; sum(best)"),
        ("40d20kh9", "var xs = []; for n in [15, 25] { for i in 1..n { xs += [d20] } }; sum(highest(xs, 9))"),
        ("300dF", "var a = 0; var b = 0; for x in 300#d3 { if x == 3 { a += 1 }; if x == 1 { b += 1 } }; a - b"),
        ("d6 * (if d3 == 1 { 1 } else { -1 })", "flips(1)"),
        (
            "300dF",
            "var r = {a: 0, b: 0}; for x in 300#d3 { if x == 3 { r.a += 1 }; if x == 1 { r.b += 1 } }; r.a - r.b",
        ),
        ("300dF", "var t = 0; for x in 300#d3 { t = max(x - 2, -5) + 2 * t - t }; t"),
        ("40d6ro<=2", "var xs = 40#d6; for i in 1..40 { if xs[i] <= 2 { xs[i] = d6 } }; sum(xs)"),
        ("30d20kh1", "let xs = 30#d20; var best = xs[1]; for x in xs { best = max(best, x) }; best"),
        ("40d20kh1", "let xs = sort(40#d20); [xs[len(xs) + 1 - i] for i in 1..40][1]"),
        ("if d3 > 1 { 1 } else { 0 }", "var turn = 0; repeat { turn += 1 } until d2 == 1; mod(turn, 2)"),
        ("d5", "var x = 6; var idle = 0; while x == 6 { x = d6; idle += 1 }; x"),
    ] {
        assert_eq!(chances(&exact(&book, reworded)), chances(&exact(&book, plain)), "{reworded}");
    }
}

#[test]
fn what_is_too_large_is_simulated_or_refused() {
    let book = rules("");
    let text = "let xs = 30#d20; sum(xs) * xs[1] + xs[xs[2]]";
    let estimate = odds(&book, text, Effort::Best).unwrap();
    assert!(matches!(estimate.method, Method::Simulated { because: Some(_) }));
    assert!(odds(&book, text, Effort::Exact).unwrap_err().message.contains("too large"));
}

/// Each of the 60 outcomes is a list of a million items, so together they take 900 MiB or more.
#[test]
fn memory_is_counted_within_one_fork() {
    let book = rules("");
    for text in ["let n = d60; [n] + (2..1000000)", "let n = d60; let xs = [n] + (2..1000000); xs[d2]"] {
        assert!(odds(&book, text, Effort::Exact).unwrap_err().message.contains("1 GiB"), "{text}");
    }
}

/// Ten lists of a million items take over half of 256 MiB, which is where a modest solver stops.
#[test]
fn modest_effort_simulates_sooner() {
    let text = "let n = d10; [n] + (2..1000000)";
    let book = rules("");
    assert_eq!(odds(&book, text, Effort::Best).unwrap().method, Method::Exact);
    // Only the reason matters here, so the simulation is stopped as it starts.
    let progress = |progress| matches!(progress, houserule_rules::Progress::Solving { .. });
    let request =
        houserule_rules::OddsRequest { effort: Effort::Modest, progress: Some(&progress), ..Default::default() };
    let stopped = crate::compile(&book, text, &houserule_rules::World::default()).odds(&request).unwrap_err();
    assert!(stopped.message.contains("stopped"), "{stopped}");
    assert_eq!(odds(&book, "4d6kh3", Effort::Modest).unwrap().method, Method::Exact);
}

#[test]
fn a_loop_that_only_seems_to_get_somewhere_is_refused() {
    let (book, world) = (rules(""), houserule_rules::World::default());
    let request = houserule_rules::OddsRequest { for_player: true, ..Default::default() };
    for text in
        ["var t = 0; var i = 0; while i < 2 { t += d6; i = 1 - i }; t", "var t = 0; while d2 < 3 { t += d6 }; t"]
    {
        assert!(crate::compile(&book, text, &world).odds(&request).is_err(), "{text}");
    }
}

#[test]
fn a_player_gets_an_estimate_of_heavy_dice() {
    let (book, world) = (rules(""), houserule_rules::World::default());
    let method = |text| {
        let request = houserule_rules::OddsRequest { for_player: true, ..Default::default() };
        crate::compile(&book, text, &world).odds(&request).unwrap().method
    };
    assert_ne!(method("400d100kh200"), Method::Exact);
    assert_eq!(method("20d20kh10"), Method::Exact);
}

#[test]
fn a_seed_gives_the_same_counts_on_any_number_of_cores() {
    let book = rules(COUNTING);
    let on = |cores| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(cores).build().unwrap();
        pool.install(|| chances(&odds(&book, "uses()", Effort::Trials(40_000)).unwrap()))
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn calls_are_remembered_by_the_fields_that_they_read() {
    let book = rules(
        "sheet pot { coins: number = 0
           unread: number = 0 }
         rule luck(of: pot) { d2 + of.coins }
         action note(on_pot: pot, name) { on_pot.unread = d2; on_pot[name + \"read\"] }",
    );
    assert_mean(&exact(&book, "let p = pot(); let a = luck(p); p.coins = 10; a + luck(p)"), "13");
    assert_mean(&exact(&book, "note(pot(), \"un\")"), "3/2");
}

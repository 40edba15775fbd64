use crate::harness::{Desk, rules, run};

const BASE: &str = "\
# Base

## Mood

| d6  | Mood    |
|-----|---------|
| 1–3 | hostile |
| 4–6 | calm    |

## Blows

```rule
rule blow() { d4 }
rule flurry() { blow() + blow() }
rule aimed(bonus) { d20 + bonus }
option size from [2, 4] = 2
rule sized() { 1d(size) }
amend sheet character { guard = 1 }
```
";

const HOUSE: &str = "\
# House

```rule
extends \"base.md\"
```

## Amend: Mood

| d6 | Mood     |
|----|----------|
| 6  | friendly |

## Heavy Blows

```rule
replace rule blow() { d6 }
replace rule aimed(bonus) { d20 + 2 * bonus }
amend sheet character {
  replace guard = 2
  scars: number = 0
}
```
";

fn desk() -> Desk {
    Desk::new().file("base.md", BASE).file("house.md", HOUSE)
}

/// The lines of standard output, with single spaces.
fn lines(desk: &Desk, command: &str) -> Vec<String> {
    let ran = desk.run(command);
    ran.succeeds().stdout.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[track_caller]
fn assert_has(command: &str, wanted: &[&str]) {
    let lines = lines(&desk(), command);
    for line in wanted {
        assert!(lines.iter().any(|own| own == line), "no line “{line}” in:\n{}", lines.join("\n"));
    }
}

#[test]
fn expressions_stand_side_by_side_with_their_differences() {
    assert_has(
        "compare d4 2d2",
        &["Result d4 2d2 Difference", "1 25.00% – −25.00%", "3 25.00% 50.00% +25.00%", "Mean 2.5 3 +0.5"],
    );
    assert_has("compare --fractions 'd6 > 4' 'd6 > 3'", &["yes 33.33% (1/3) 50.00% (1/2) +16.67% (1/6)"]);
}

#[test]
fn a_sweep_gives_a_row_for_each_value_and_serves_every_expression() {
    assert_has(
        "compare 'd20 + bonus >= 15 for bonus in -1..1'",
        &["Bonus Chance Step", "-1 25.00%", "1 35.00% +5.00%"],
    );
    assert_has(
        "compare '(d20 >= n)' '2d20kh1 >= n' 'for n in [11, 20]'",
        &["11 50.00% 75.00% +25.00%", "20 5.00% 9.75% +4.75%"],
    );
    assert_has("compare 'a * b for a in 1..2 for b in a..2'", &["1, 2 2 +1", "2, 2 4 +2"]);
}

#[test]
fn a_sweep_with_many_outcomes_lists_them_downwards_and_csv_has_them_all() {
    assert_has(
        "compare '1d(n) for n in [4, 20]'",
        &["Result by n 4 20", "3 25.00% 5.00%", "19 – 5.00%", "Mean 2.5 10.5"],
    );
    assert_eq!(lines(&desk(), "compare -f csv '1d(n) for n in 1..50'")[0].split(',').count(), 1 + 50 + 2);
}

#[test]
fn one_expression_is_compared_under_two_rule_sets() {
    for other in ["--beneath", "--against base.md", "--switch heavy_blows"] {
        assert_has(&format!("compare -b house.md {other} 'flurry()'"), &["Mean 5 7 +2"]);
    }
    assert_has(
        "compare -b house.md --switch size 'sized()'",
        &["Result size = 2 size = 4 Difference", "Mean 1.5 2.5 +1"],
    );
    assert_has("compare -b house.md --beneath Mood", &["calm 50.00% 33.33% −16.67%", "friendly – 16.67% +16.67%"]);
}

#[test]
fn a_simulated_difference_is_claimed_only_beyond_the_margins() {
    let mean = |command| lines(&desk(), command).into_iter().find(|line| line.starts_with("Mean")).unwrap();
    let alike = mean("compare --trials 400 --seed 1 d20 '21 - d20'");
    assert!(alike.ends_with("unclear") && alike.matches('±').count() == 2, "{alike}");
    let apart = mean("compare --trials 400 --seed 1 d20 'd20 + 5'");
    assert!(apart.contains('+') && apart.matches('±').count() == 3, "{apart}");
    let csv = lines(&desk(), "compare --trials 400 --seed 1 -f csv d20 '21 - d20'");
    assert!(csv[0].ends_with("\"Difference\",\"Difference (low)\",\"Difference (high)\""));
    assert_eq!(csv.last().unwrap().split(',').nth(7), Some("\"\""));
}

#[test]
fn with_no_expression_it_says_what_the_house_rules_changed() {
    let wanted = [
        "From Base to House",
        "6: calm → friendly",
        "- rule blow() { d4 }",
        "+ replace rule blow() { d6 }",
        "Mean 2.5 3.5 +1",
        "+ replace rule aimed(bonus) { d20 + 2 * bonus }",
        "+ replace guard = 2",
        "It reads the same, but uses something that changed.",
        "Mean 5 7 +2",
        "friendly – 16.67% +16.67%",
        "1 field: character.scars",
    ];
    assert_has("compare -b house.md", &wanted);
    assert_has("compare -b house.md --switch size", &["Size: 2 → 4", "Mean 1.5 2.5 +1"]);
    assert_has("compare -b house.md --against house.md", &["No table, rule or field differs."]);
}

#[test]
fn it_writes_csv_in_which_text_stays_text() {
    run("compare -f csv d2 1")
        .prints("\"Result\",\"d2\",1,\"Difference\"\n1,0.5,1,0.5\n2,0.5,0,-0.5\n\"Mean\",1.5,1,-0.5\n");
    run("compare -f csv '\"=A1\"'").shows("\"'=A1\",1");
}

#[test]
fn charts_are_written_as_svg() {
    let desk = Desk::new().file("odd.md", rules("rule odd() { pick([\"<b>\", \"a & b\"]) }"));
    desk.run("compare -b odd.md 'odd()' -o odd.svg").prints("Wrote the comparison to odd.svg.\n");
    let picture = std::fs::read_to_string(desk.path("odd.svg")).unwrap();
    assert!(picture.starts_with("<svg xmlns=") && picture.contains(">&lt;b&gt;<") && picture.contains(">a &amp; b<"));
    desk.run("compare d4 -o odd.svg").fails("already exists");
    // One bar for each face, and the background.
    assert_eq!(run("export odds d6 -f svg").succeeds().stdout.matches("<rect").count(), 7);
}

#[test]
fn mistakes_say_what_to_do() {
    let desk = desk();
    for (arguments, message) in [
        ("", "Give expressions"),
        ("'for n in 1..3'", "needs an expression"),
        ("'n for n in 1..0'", "no values"),
        ("'n for n in 1..999'", "past the limit"),
        ("'n for n in 1..d6'", "rolls no dice"),
        ("'n for n in 1..2' 'n for n in 1..3'", "two ways"),
        ("'1 / n for n in 0..1'", "with n = 0"),
        ("-b house.md --switch heavy_blow d6", "heavy_blows"),
        ("-b house.md --against core 'blow()'", "This is under Core Rules"),
        ("-b house.md -f csv", "need an expression"),
    ] {
        desk.run(&format!("compare {arguments}")).fails(message);
    }
}

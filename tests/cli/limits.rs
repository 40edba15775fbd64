//! Input past a limit gets a message that names it: never a crash, a hang or a wrapped number.

use crate::harness::{Desk, Ran, rules, run};

#[test]
fn typed_code_is_limited_when_rolled_and_when_solved() {
    let nested = format!("{}1{}", "(".repeat(200), ")".repeat(200));
    let chained = format!("1{}", "+d2".repeat(2_000));
    for (typed, limit) in [
        ("100001d6", "100,000 dice"),
        ("99999999999999999999999d6", "100,000 dice"),
        ("(2^32 + 1)d6", "100,000 dice"),
        ("d1000000001", "1,000,000,000 sides"),
        ("d4294967302", "1,000,000,000 sides"),
        ("d(2^32 + 6)", "1,000,000,000 sides"),
        ("d(2^64 + 6)", "2^63"),
        (&nested, "128 deep"),
        (&chained, "1,000 operators"),
        ("2^2^21", "bits"),
        ("9^9^9^9", "bits"),
        ("var n = 3; while yes { n *= n }", "bits"),
        ("1..10^12", "1,000,000 items"),
        ("10^12#1", "1,000,000 items"),
        ("var xs = [1]; while yes { xs += xs }", "1,000,000 items"),
        ("var xs = [1]; while yes { xs = [xs, xs] }", "1,000,000 items"),
        ("var xs = []; while yes { xs = [xs] }", "128 deep"),
        ("var t = \"x\"; while yes { t += t }", "1 MiB"),
        ("var r = {}; r[1..200000] = 1", "1 MiB"),
        ("for n in 2^63 - 2..2^63 - 1 { }", "2^63"),
        ("var f = dice(d6); for n in 1..9 { f += f }; [f for n in 1..10000]", "1,000,000 items"),
    ] {
        for command in ["roll", "odds"] {
            run(&format!("{command} '{typed}'")).fails(limit);
        }
    }
}

#[test]
fn a_run_is_limited() {
    let desk = Desk::new().file("a.md", rules("rule deep(n) { deep(n + 1) + 1 }\naction tick() { after 1 do tick() }"));
    for (typed, limit) in [
        ("11#100000d6", "1,000,000 dice"),
        ("deep(0)", "256"),
        ("while yes { }", "50,000,000 steps"),
        ("tick(); advance year", "100,000"),
        ("while yes { item() }", "10,000 sheets"),
    ] {
        desk.run(&format!("roll -b a.md '{typed}'")).fails(limit);
    }
}

#[test]
fn input_at_a_limit_works() {
    run("roll -q 100000d1").prints("100000\n");
    run("roll -q --dice 1000000000 d1000000000").prints("1000000000\n");
    run(&format!("roll -q '{}1{}'", "(".repeat(128), ")".repeat(128))).prints("1\n");
    for (command, result) in [("roll -q", "1001\n"), ("odds", "Mean 1001")] {
        run(&format!("{command} 1{}", "+d1".repeat(1_000))).shows(result);
    }
}

/// `N` stands for the size: the first of each pair works, and one more is refused.
#[test]
fn each_limit_of_a_run_is_where_it_is_said_to_be() {
    let book = "rule deep(n) { if n == 1 { 1 } else { deep(n - 1) + 1 } }\naction tick() { after 1 do tick() }";
    let desk = Desk::new().file("a.md", rules(book));
    for (typed, size, limit) in [
        ("sum(9#100000d1) + (N - 1)d1 + d1", 100_000, "1,000,000 dice"),
        ("var x = 1; for n in 1..N { x = [x] }; 1", 128, "128 deep"),
        ("var f = dice(d1); for n in 1..N { f += dice(d1) }; roll(f)", 1_000, "1,000 operators"),
        ("deep(N)", 256, "256"),
        ("2^N > 0", (1 << 20) - 1, "bits"),
        ("len(1..N)", 1_000_000, "1,000,000 items"),
        (r#"var t = "x"; for n in 1..19 { t += t }; len(t + t + join(N#"x", ""))"#, 0, "1 MiB"),
        ("for n in 1..N { item() }; 1", 10_000, "10,000 sheets"),
        (r#"for n in 1..N { say "a" }; 1"#, 100_000, "100,000 lines"),
        ("tick(); advance N; 1", 100_000, "100,000 scheduled"),
    ] {
        let sized = |size: u32| desk.run(&format!("roll -q -b a.md '{}'", typed.replace('N', &size.to_string())));
        sized(size).succeeds();
        sized(size + 1).fails(limit);
    }
}

#[test]
fn each_limit_of_a_book_or_command_is_where_it_is_said_to_be() {
    let each = |count: usize, text: &dyn Fn(usize) -> String| (1..=count).map(text).collect::<String>();
    let check = |code: String| Desk::new().file("a.md", rules(&code)).run("check a.md");
    let parameters = |count| check(format!("rule f({}) {{ 1 }}", each(count, &|n| format!("p{n} = 1,"))));
    let kinds = |count| {
        check(format!("sheet k1 {{}}\n{}", each(count - 1, &|n| format!("sheet k{} extends k{n} {{}}\n", n + 1))))
    };
    let series = |count| run(&format!("compare{}", each(count, &|n| format!(" d{n}"))));
    let sweep = |count| run(&format!("compare 'd2 + n for n in 1..{count}'"));
    let cases: [(&dyn Fn(usize) -> Ran, usize); 4] = [(&parameters, 62), (&kinds, 32), (&series, 12), (&sweep, 200)];
    for (sized, most) in cases {
        sized(most).succeeds();
        sized(most + 1).fails(&most.to_string());
    }
    run("new -n 1001 -o party.html").fails("1,000 sheets");
}

#[test]
fn a_book_of_nothing_but_faults_is_checked_without_a_guess_or_a_page_for_each() {
    let code: String = (1..=5_000).map(|n| format!("rule omen_{n}() {{ omens_{n}() }}\n")).collect();
    let desk = Desk::new().file("a.md", rules(&code));
    desk.run("check a.md").fails("… and 4,000 more faults");
    let listed = desk.run("check --json a.md");
    assert_eq!((listed.stdout.lines().count(), listed.stdout.matches("Did you mean").count()), (5_000, 100));
}

#[test]
fn numbers_never_wrap() {
    run("roll -q '9223372036854775807 + d1'").prints("9223372036854775808\n");
    run("roll -q '-(-9223372036854775807 - d1)'").prints("9223372036854775808\n");
    assert_eq!(run("odds --json 'd2 * 2^62'").chances(), ["4611686018427387904: 1/2", "9223372036854775808: 1/2"]);
}

#[test]
fn keys_at_the_ends_of_the_whole_numbers_are_imported() {
    let pasted = "-9223372036854775807 rats\n-9223372036854775806 bats\n5 cats\n";
    Desk::new().file("a.txt", pasted).run("import a.txt").shows("cats");
}

#[test]
fn a_formula_gives_no_bound_that_a_roll_can_pass() {
    run("roll 'min(dice((d2 / 4)^d2))'").fails("no lowest total");
    run("roll -q 'max(dice(d4^d2))'").prints("16\n");
}

#[test]
fn what_is_too_large_to_solve_is_simulated_or_refused() {
    run("odds --exact 1000d1000000000").fails("exact");
    assert_eq!(run("odds --json d1000000000*d1000000000/d1000000000>0").json()["method"], "simulated");
}

#[test]
fn books_are_limited() {
    let desk = Desk::new().file("big.md", vec![b'a'; (8 << 20) + 1]);
    desk.run("check big.md").fails("8 MiB");
    (0..9).for_each(|note| desk.write(&format!("vault/{note}.md"), vec![b'a'; 8 << 20]));
    desk.run("check vault").fails("64 MiB");
    (0..33).for_each(|book| desk.write(&format!("{book}.md"), rules(&format!("extends {}.md", book + 1))));
    desk.run("check 0.md").fails("32 books");
}

#[test]
fn a_table_that_is_too_wide_is_refused_and_not_cut_short() {
    let line = |columns: usize, cell: &str| {
        (1..=columns).map(|column| cell.replace('#', &column.to_string())).collect::<String>()
    };
    for columns in [256, 257, 300] {
        let line = |cell: &str| line(columns - 1, cell);
        let desk = Desk::new()
            .file("a.md", format!("|Name|{}\n|-|{}\n|Orc|{}\n", line("c#|"), line("-|"), line("x#|")))
            .file("b.md", format!("<table><tr><th>Name{}<tr><td>Orc{}</table>\n", line("<th>c#"), line("<td>x#")))
            .file("c.csv", format!("Name{}\nOrc{}\n", line(",c#"), line(",x#")));
        for (file, table) in [("a.md", "a"), ("b.md", "b"), ("c.csv", "c")] {
            let ran = desk.run(&format!("roll -q -b {file} '{table}[\"Orc\"].c255'"));
            if columns == 256 {
                ran.prints("x255\n")
            } else {
                ran.fails("256 columns")
            };
        }
    }
}

use crate::harness::{Desk, rules, thursday};

/// Each finding as `line severity: message`.
fn findings(markdown: &str) -> Vec<String> {
    let ran = Desk::new().file("a.md", markdown).run("check --json a.md");
    let found = ran.json_lines();
    let has_error = found.iter().any(|finding| finding["severity"] == "error");
    ran.require(
        ran.status == Some(has_error.into()) && found.iter().all(|finding| finding["file"] == "a.md"),
        "a status and files to match",
    );
    found
        .iter()
        .map(|finding| {
            format!(
                "{} {}: {}",
                finding["line"],
                finding["severity"].as_str().unwrap(),
                finding["message"].as_str().unwrap()
            )
        })
        .collect()
}

/// Each pattern is a finding's start, then `…`, then a part of its message.
#[track_caller]
fn assert_finds(markdown: &str, expected: &[&str]) {
    let found = findings(markdown);
    let fits = |(finding, pattern): (&String, &&str)| {
        let (start, part) = pattern.split_once('…').unwrap();
        finding.starts_with(start) && finding.contains(part)
    };
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(fits), "{found:#?}");
}

#[test]
fn the_thursday_game_checks_clean_however_it_is_saved() {
    thursday().run("check thursday.md").prints("No faults. 1 expectation held.\n");
    let windows = format!("\u{feff}{}", include_str!("thursday.md").replace('\n', "\r\n"));
    Desk::new().file("thursday.md", windows).run("check thursday.md").prints("No faults. 1 expectation held.\n");
}

#[test]
fn every_fault_is_found_at_once() {
    let book = "# Mood\n| d6 | Mood |\n|-|-|\n| 1-2 | calm |\n| 4-6 | angry | very |\n\n```rule\n\
        rule a() { 1 + }\n\
        rule b() { roll(moood) }\n\
        rule c() { b(1) }\n\
        rule e() { roll(mood).mod }\n\
        rule f() { roll(mood).mood == \"angy\" }\n\
        rule g() { a() }\n\
        replace rule h() { 1 }\n```";
    let found = findings(book);
    for (line, part) in [
        ("8 error", "a value"),
        ("9 error", "`mood`?"),
        ("10 error", "`b`"),
        ("11 error", "`mod`"),
        ("12 ", "angy"),
        ("14 error", "`h`"),
        ("5 ", "cell"),
        ("", " 3"),
    ] {
        assert!(
            found.iter().any(|finding| finding.starts_with(line) && finding.contains(part)),
            "{line} {part}: {found:#?}"
        );
    }
    assert!(!found.iter().any(|finding| finding.starts_with("13 ")), "{found:#?}");
}

#[test]
fn a_message_marks_its_place_in_the_markdown() {
    let ran = Desk::new().file("a.md", "> ```rule\r\n> rule é() {\r\n>   d6 +* 2\r\n> }\r\n> ```").run("check a.md");
    ran.fails("a.md:3:9").mentions(">   d6 +* 2");
}

#[test]
fn hiding_a_name_of_core_only_warns() {
    assert_finds(&rules("rule advantage() { 1 }\nexpect advantage() == 1"), &["2 warning…`replace rule advantage`"]);
}

#[test]
fn a_missing_parent_is_the_only_fault() {
    assert_finds(&rules("extends nowhere\nreplace rule a() { b() }\nset c = on"), &["2 error…`nowhere`"]);
}

#[test]
fn odds_blocks_compile_unless_they_need_what_is_off() {
    let book =
        "```odds\nd6 + n for n in 1..2\nd6 + m\nd6 )\nf()\n```\n# Off\n```rule\nset off = off\nrule f() { 1 }\n```";
    assert_finds(book, &["3 error…`m`", "4 error…`)`"]);
}

#[test]
fn an_expectation_must_hold_for_every_roll() {
    assert_finds(&rules("expect 3d6 in 3..18\nexpect 1 + 1 == 3\nexpect 5d20 > 5"), &["3 error…", "4 error…"]);
}

#[test]
fn with_fixes_dice_answers_failures_and_settings() {
    let book = "option toll = 1\nrule pay_up() { if d6 > toll { fail \"Too poor.\" }; ask \"Tip?\" default 0 }";
    let check =
        |expectation: &str, expected: &[&str]| assert_finds(&rules(&format!("{book}\nexpect {expectation}")), expected);
    check("pay_up() == 5 with dice = [3], answers = [5], toll = 3", &[]);
    check("pay_up() with dice = [2], fails = \"poor\"", &[]);
    check("pay_up() == 0 with dice = [2]", &["4 error…stopped at a.md:3: Too poor."]);
    check("pay_up() == 0 with dice = [1], fails = \"poor\"", &["4 error…did not fail"]);
    check("pay_up() with dice = [2], fails = \"rich\"", &["4 error…but failed with: Too poor."]);
    check("pay_up() == 0 with dice = [1, 1]", &["4 error…1 of the 2 dice"]);
    check("pay_up() == 0 with tol = 6", &["4 error…Did you mean `toll`?"]);
}

#[test]
fn only_the_named_book_is_tested_and_only_where_it_is_on() {
    let desk = Desk::new().file("a.md", format!("{}# Loads\n{}", rules("expect no"), rules("let limit = 1")));
    desk.write("b.md", rules("extends a\nset loads = off\nexpect limit == 2\nexpect limit == 1 with loads = on"));
    desk.run("check b.md").prints("No faults. 1 expectation held. 1 left out, as switched off.\n");
}

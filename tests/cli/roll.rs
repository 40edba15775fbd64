use serde_json::json;

use crate::harness::{Desk, rules, run, thursday};

#[test]
fn json_has_the_value_and_every_die() {
    let die = |face, kept| json!({"sides": 6, "face": face, "kept": kept});
    let expected = json!({"value": 13, "dice": [die(5, true), die(2, true), die(6, true), die(1, false)]});
    assert_eq!(run("roll --json --dice 5,2,6,1 4d6kh3").json(), expected);
    let values = run("roll --json '[7/2, yes, 2^53, 2^53 + 1, none, {a: \"b\"}]'").json();
    assert_eq!(values["value"], json!(["7/2", true, 9007199254740992u64, "9007199254740993", null, {"a": "b"}]));
}

#[test]
fn explains_dice_rows_and_modifiers() {
    run("roll --dice 5,2,6,1 4d6kh3").shows("5, 2, 6, (1)");
    thursday()
        .run("roll -b thursday.md --dice 4,4 'bribe(1)'")
        .shows("4, 4")
        .shows("bonus")
        .shows("thursday.md:16")
        .shows("\naccepts\n");
}

#[test]
fn a_heading_a_name_and_code_all_roll_a_table() {
    for typed in ["Bribery", "bribery", "'roll(bribery).answer'", "bribe"] {
        thursday().run(&format!("roll -b thursday.md -q --dice 6,6 {typed}")).prints("pleased\n");
    }
}

#[test]
fn an_expression_may_be_several_words_or_start_with_a_minus() {
    run("roll -q --dice 3 d6 + 2").prints("5\n");
    run("roll -d4 --dice 3 -q").prints("-3\n");
    run("roll -q --dice 3 d6 -1").prints("2\n");
}

#[test]
fn a_seed_repeats_and_no_seed_does_not() {
    let rolls = |options: &str| run(&format!("roll -n 40 {options} d100")).succeeds().stdout.clone();
    assert_eq!(rolls("--seed 1").lines().count(), 40);
    assert_eq!(rolls("--seed 1"), rolls("--seed 1"));
    assert_ne!(rolls("--seed 1"), rolls("--seed 2"));
    assert_ne!(rolls(""), rolls(""));
}

#[test]
fn thrown_dice_must_fit_the_roll() {
    run("roll -n 2 --dice 1,2,3,4 2d6").prints("3\n7\n");
    run("roll --dice 1,2,3 2d6").fails("gives 3 faces, but this takes 2");
    run("roll --dice 1 2d6").fails("dice");
    run("roll --dice 7 d6").fails("7");
}

#[test]
fn questions_take_their_answers_or_say_that_they_took_defaults() {
    let desk = Desk::new()
        .file("a.md", rules(r#"rule deal() { [d100, ask "Raise?" from ["raise", "leave"] default "leave", d100] }"#));
    let unasked = desk.run("roll -b a.md --seed 3 -q deal");
    unasked.shows("leave").mentions("default answer to “Raise?”");
    desk.run("roll -b a.md --seed 3 -q --answer raise deal").prints(&unasked.stdout.replace("leave", "raise"));
    desk.run("roll -b a.md --answer fold deal").fails("Raise?");
    desk.run("roll -b a.md --answer raise --answer leave deal").fails("gives 2 answers, but this takes 1");
}

#[test]
fn a_blank_is_never_guessed() {
    let desk = Desk::new().file("a.md", "# Arms\n| Arm | Damage |\n|-|-|\n| axe | ? |\n| bow | 2 |");
    desk.run("roll -b a.md 'arms[\"axe\"].damage + 1'").fails("a.md:4").mentions("Amend: Arms");
    desk.run("roll -b a.md -q --answer 4 'arms[\"axe\"].damage + 1'").prints("5\n");
}

#[test]
fn settings_change_the_rules() {
    let desk = thursday();
    desk.run("roll -b thursday.md -q --set toll=silver toll").prints("silver\n");
    desk.run("roll -b thursday.md --set toll=gold toll").fails("Choose \"copper\" or \"silver\"");
    desk.run("roll -b thursday.md --set bribery=off bribe").fails("`bribery` is switched off");
}

#[test]
fn the_prompt_reads_lines_keeps_sheets_and_goes_on_after_a_fault() {
    let ran = Desk::new()
        .run_with_input("roll -q", "1 +\r\ncharacter(name = \"Orm\", hp = 4).hp\n\norm.hp * 2\nodds d2\nquit\n99\n");
    ran.fails("Expected a value");
    ran.require(
        ran.stdout.starts_with("4\n8\n") && ran.stdout.contains("50.00%") && !ran.stdout.contains("99"),
        "each line's result",
    );
}

#[test]
fn a_book_cannot_steer_the_terminal() {
    let desk = Desk::new().file("a.md", "# Omen\n| d1 | Omen |\n|-|-|\n| 1 | a\u{1b}[2Jb |");
    for typed in ["omen", "roll(omen).omen + 1", "roll(omen).omen == \"b\""] {
        for command in ["roll", "odds"] {
            // Without colour, escapes are stripped whatever the program does.
            let mut coloured = desk.command();
            let ran = coloured
                .env_remove("NO_COLOR")
                .env("CLICOLOR_FORCE", "1")
                .args([command, "-b", "a.md", typed])
                .output()
                .unwrap();
            let printed = String::from_utf8([ran.stdout, ran.stderr].concat()).unwrap();
            assert!(printed.contains("[2Jb") && !printed.contains("\u{1b}[2J"), "{printed:?}");
        }
    }
}

#[test]
fn a_mistyped_heading_is_taken_for_one() {
    let desk = Desk::new().file("a.md", "# Night Noises in Town\n| d1 | Noise |\n|-|-|\n| 1 | a cat |");
    desk.run("roll -b a.md night noses in a town").fails("Did you mean `Night Noises in Town`?");
    desk.run("roll -b a.md night noises").fails("Did you mean `Night Noises in Town`?");
    desk.run("roll Night Noises").fails("No table is headed “Night Noises”");
}

#[test]
fn a_long_working_is_cut_short_unless_it_is_asked_for() {
    assert!(run("roll 1000d1").shows(" = 1000\n").stdout.len() < 300);
    run("roll 100#d6").shows("70 more steps");
    assert_eq!(run("roll --explain 100#d6").succeeds().stdout.lines().count(), 101);
}

#[test]
fn base_reaches_an_original_that_is_written_later() {
    let book = rules("replace rule toll() { base.toll() * 2 }\nrule toll() { 3 }");
    Desk::new().file("a.md", book).run("roll -b a.md -q toll").prints("6\n");
}

use serde_json::json;

use crate::harness::{Desk, rules, thursday};

#[test]
fn lists_the_definitions_of_the_books_named() {
    let listed = thursday().run("list -b thursday.md --json").succeeds().json_lines();
    let listed: Vec<_> = listed.iter().map(|def| json!([def["name"], def["kind"], def["die"], def["line"]])).collect();
    assert_eq!(
        listed,
        [
            json!(["toll", "option", null, 6]),
            json!(["bribery", "table", "2d6", 11]),
            json!(["bribe", "rule", null, 20])
        ]
    );
}

#[test]
fn says_why_a_definition_is_off() {
    let ran = thursday()
        .file("more.md", rules("rule twice() { [bribe(), bribe()] }"))
        .run("list -b thursday.md -b more.md --set bribery=off");
    ran.shows("twice()  Off. It needs `bribe`. The section `bribery` is switched off.");
}

#[test]
fn a_word_searches_the_books_beneath() {
    thursday().run("list -b thursday.md advantage").shows("disadvantage(die)");
}

#[test]
fn lists_switches_as_they_stand() {
    let switches =
        thursday().run("list -b thursday.md --switches --json --set toll=Silver toll").succeeds().json_lines();
    assert!(switches.contains(
        &json!({"name": "toll", "kind": "option", "title": "Toll", "value": "silver", "choices": ["copper", "silver"]})
    ));
    Desk::new().file("a.md", "# Loads [P]").run("list -b a.md --switches --set P=off").shows("loads").shows("off");
}

#[test]
fn actions_are_those_that_can_be_run_at_the_table() {
    let listed = thursday().run("list -b thursday.md --actions --json").succeeds().json_lines();
    let count = |name: &str| listed.iter().filter(|def| def["name"] == name).count();
    assert_eq!([count("attack"), count("roll_up"), count("bribe")], [1, 0, 0]);
}

#[test]
fn options_come_before_sections_and_printing_tags_are_not_offered() {
    let book = format!("# Tolls\n## Bridges [Referee] [Screen] [Old]\n{}", rules("option toll from [1, 2] = 1"));
    Desk::new().file("a.md", book).run("list -b a.md --switches").prints(
        "option  toll   1   1 or 2\ntag     [Old]  on\n\nSections that are on\n  Tolls: tolls\n  Bridges: bridges\n",
    );
}

#[test]
fn a_replaced_action_stays_in_its_chapter() {
    let desk = Desk::new().file("a.md", format!("## Mine\n{}", rules("replace action kill(who) { base.kill(who) }")));
    desk.run("list -b a.md --actions kill").prints("Blows and Wounds\n  kill(who)  Dies at once.\n");
}

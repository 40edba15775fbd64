use crate::harness::{Desk, rules, run, thursday};

#[test]
fn a_table_is_shown_as_amended() {
    let desk = Desk::new()
        .file("a.md", "# Mood\n\n| d2 | Mood |\n|--|--|\n| 1 | calm |\n| 2 | wary |\n")
        .file("b.md", "# Amend: Mood\n\n| d2 | Mood |\n|--|--|\n| 2 | furious |\n");
    desk.run("show -b a.md -b b.md mood").shows("d2  Mood\n1   calm\n2   furious\n");
}

#[test]
fn a_rule_comes_after_what_it_replaces() {
    let desk = Desk::new().file("a.md", rules("// The toll.\nrule toll() { 1 }\nreplace rule toll() { 2 }"));
    desk.run("show -b a.md toll")
        .prints("a  (a.md:3)\n// The toll.\nrule toll() { 1 }\n\na  (a.md:4)\nreplace rule toll() { 2 }\n");
}

#[test]
fn a_row_is_found_by_its_first_cell() {
    run("show Plate Mail")
        .shows("Core Gear")
        .shows("Item: plate mail   Cost: 60   Weight: 500   Armour: 6   Slot: body");
}

#[test]
fn a_section_is_shown_with_those_under_it_even_when_it_is_off() {
    let desk =
        Desk::new().file("a.md", "# Rest\n## Sleeping Rough\nIt is cold.\n### In Snow\nColder.\n## Inns\nWarm.\n");
    desk.run("show -b a.md --set sleeping_rough=off sleeping rough").prints(
        "Sleeping Rough  (a.md:2)\nThe section `sleeping_rough` is switched off.\nIt is cold.\n### In Snow\nColder.\n",
    );
}

#[test]
fn an_unknown_name_gets_a_near_one() {
    run("show sord").fails("Did you mean `sword`?");
    thursday().run("show -b thursday.md --set bribery=off bribe").fails("switched off");
}

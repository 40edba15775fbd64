//! What a newcomer types, and what they are told.

use crate::harness::{Desk, rules, run};

#[test]
fn a_built_in_refusal_is_its_sentence_alone() {
    let refused = run("roll -q 'pick([])'");
    assert_eq!(refused.fails("").stderr, "error: There is nothing to pick from: the list is empty.\n");
    let error = houserule::Game::open("core").unwrap().roll("pick([])").unwrap_err();
    assert_eq!(error.to_string(), "There is nothing to pick from: the list is empty.");
    let desk = Desk::new().file("own/a.md", rules("rule sulk() { fail \"No.\" }"));
    desk.run("roll -b own sulk").fails("a.md:2");
}

#[test]
fn a_call_typed_as_a_command_is_shown_its_brackets() {
    run("roll hurt orm 1").fails("Write `hurt(orm, 1)`.");
    run(r#"roll 'buy orm, "plate mail"'"#).fails(r#"Write `buy(orm, "plate mail")`."#);
}

#[test]
fn a_typed_choice_needs_no_quotes() {
    let rests = "join_party(character()); rest(night); rest(period = day); now / hour";
    run(&format!("roll -q '{rests}'")).prints("32\n");
    run(r#"roll -q 'let night = "turn"; join_party(character()); rest(night); now'"#).prints("600\n");
    let desk =
        Desk::new().file("a.md", rules("let usual = \"turn\"")).file("b.md", rules("action nap() { rest(night) }"));
    desk.run("roll -q -b a.md 'join_party(character()); rest(usual); now'").prints("600\n");
    desk.run("check b.md").fails("There is nothing called `night`");
}

#[test]
fn the_usual_slips_in_a_first_house_rule_say_what_to_do() {
    let desk =
        Desk::new().file("a.md", rules("amend sheet character { brawn: number = 9 }\nrule lift(who) { who.brawn }"));
    desk.run("roll -b a.md 'lift(monster())'").fails("`if … is character { … }`");
    desk.run("roll -b a.md 'hurt(monster(), [dice(d6)][d1])'").fails("`roll(…)`");
    desk.run("roll -b a.md --set natural=off d6").fails("Did you mean `natural_rolls`?");
}

#[test]
fn many_defaults_are_counted() {
    run("new -b holmes --class fighter --seed 1").succeeds().mentions(" questions, such as “What is their name?”.\n");
}

#[test]
fn an_awkward_fraction_on_a_sheet_is_a_decimal() {
    run("roll -q 'character(gold = 257/50, share = 1/2)'").shows("Gold: 5.14").shows("Share: 1/2");
}

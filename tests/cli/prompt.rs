//! An evening at the prompt of `do`.

use crate::harness::Desk;

fn desk() -> Desk {
    let desk = Desk::new();
    desk.run("campaign new c").succeeds();
    desk.run("new -c c --class fighter --name 'Brom the Bold' --dice 8").succeeds();
    desk
}

fn hit_points(desk: &Desk) -> serde_json::Value {
    desk.run("campaign show c 1 --json").json()["hp"].clone()
}

#[test]
fn each_line_is_journaled_and_a_slip_does_not_end_the_evening() {
    let desk = desk();
    let lines = "hurt(brom, 1)\nhurt(brom_the_bold, d6) --dice 3\nhurt(brom_the_bold, 4)\nundo\nd6 --sed\nlog -n 1\n";
    let ran = desk.run_with_input("do -c c", lines);
    ran.fails("Did you mean `brom_the_bold`?").mentions("--sed");
    ran.require(ran.stdout.contains("Entry 3 (dice typed in)") && ran.stdout.contains("Undid entry 4"), "the entries");
    assert_eq!(hit_points(&desk), 5);
}

#[test]
fn looking_things_up_leaves_no_entry() {
    let desk = desk();
    let lines = "show\nshow Brom the Bold\nshow plate mail\nlist\nodds d2 --exact\nhelp\n";
    let ran = desk.run_with_input("do -c c", lines);
    ran.shows("hp 8/8").shows("Carries: sword").shows("Cost: 60").shows("attack(who, ").shows("50.00%");
    assert_eq!(desk.run("campaign show c --json").json()["entries"], 2);
}

#[test]
fn a_prompt_opened_behind_the_screen_stays_there() {
    let desk = desk();
    desk.run_with_input("do -c c --secret", "1234 + d1\n").shows("1235");
    let seen = desk.run("campaign log c --players");
    seen.shows("Behind the screen").require(!seen.stdout.contains("1235"), "no secret");
    desk.run("do -c c --dice 5").fails("for one roll");
}

#[test]
fn words_in_quotes_are_no_options() {
    let desk = desk();
    desk.run_with_input("do -c c", "write_notes(brom_the_bold, \"owes --much\")\nedit 1 hp=2\n").succeeds();
    desk.run("campaign show c 1").shows("Notes: owes --much");
    assert_eq!(hit_points(&desk), 2);
}

#[test]
fn past_fights_are_folded_away() {
    let desk = desk();
    desk.run_with_input("do -c c", "start_encounter(\"orc\", 2)\nkill(orc_1)\nend_encounter()\n").succeeds();
    let shown = desk.run("campaign show c");
    shown.shows("Orc 2").shows("2 sheets from past fights").require(!shown.stdout.contains("Orc 1"), "no dead orc");
    desk.run("campaign show --all -c c").shows("Orc 1");
}

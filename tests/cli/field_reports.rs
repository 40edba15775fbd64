//! Faults that referees have met in other tools.

use serde_json::json;

use crate::harness::{Desk, run, words};

fn notes(markdown: &str) -> Desk {
    let desk = Desk::new().file("notes.md", markdown);
    desk.run("check notes.md").prints("No faults.\n");
    desk
}

fn rolled(desk: &Desk, faces: &str, table: &str) -> String {
    words(&desk.run(&format!("roll -b notes.md --json --dice {faces} {table}")).json()["value"])
}

fn chances(desk: &Desk, table: &str) -> Vec<String> {
    desk.run(&format!("odds -b notes.md --json {table}")).chances()
}

#[test]
fn double_zero_is_a_hundred() {
    let desk = notes("# Finds\n| d% | Find |\n|-|-|\n| 01–05 | Silver comb |\n| 06–99 | Dust |\n| 00 | Talking ring |");
    assert_eq!(rolled(&desk, "100", "finds"), "Talking ring");
    assert_eq!(chances(&desk, "finds"), ["Silver comb: 1/20", "Dust: 47/50", "Talking ring: 1/100"]);
    let desk = notes("# Finds\n| d% | Find |\n|-|-|\n| 01–95 | Dust |\n| 96–00 | Ring |");
    assert_eq!(chances(&desk, "finds"), ["Dust: 19/20", "Ring: 1/20"]);
}

#[test]
fn row_keys_keep_their_signs() {
    let desk = notes("# Tides\n| 2dF | Tide |\n|-|-|\n| -2 | Ebb |\n| -1 to 0 | Slack |\n| 1-2 | Flood |");
    assert_eq!(chances(&desk, "tides"), ["Ebb: 1/9", "Slack: 5/9", "Flood: 1/3"]);
    assert_eq!([rolled(&desk, "-1,-1", "tides"), rolled(&desk, "1,1", "tides")], ["Ebb", "Flood"]);
}

#[test]
fn an_empty_cell_keeps_its_place() {
    let desk =
        notes("# Folk\n| d2 | Name | Title | Town |\n|-|-|-|-|\n| 1 | Orm | the Bald | Wick |\n| 2 | Tace | | Holt |");
    assert_eq!(
        desk.run("roll -b notes.md --json --dice 2 folk").json()["value"],
        json!({"name": "Tace", "title": null, "town": "Holt"})
    );
}

#[test]
fn an_escaped_pipe_survives_nesting() {
    let desk = notes(
        "# Door\n| d2 | Door |\n|-|-|\n| 1 | {sign} |\n| 2 | [[Sign]] |\n\n\
         # Sign\n| d2 | Sign |\n|-|-|\n| 1 | Chalk: IN \\| OUT |\n| 2 | A red hand |",
    );
    for (faces, table) in [("1", "sign"), ("1,1", "door"), ("2,1", "door")] {
        assert_eq!(rolled(&desk, faces, table), "Chalk: IN | OUT");
    }
}

#[test]
fn two_rolls_in_one_cell_are_independent() {
    for cell in ["{mood} {beast}", "[[Mood]] [[Beast]]", "[Mood](#mood) [Beast](#beast)"] {
        let desk = notes(&format!(
            "# Meeting\n| d2 | What |\n|-|-|\n| 1-2 | {cell} |\n\n# Mood\n| d2 | Mood |\n|-|-|\n| 1 | sleepy |\n| 2 | angry |\n\n\
             # Beast\n| d3 | Beast |\n|-|-|\n| 1 | rat |\n| 2 | bat |\n| 3 | toad |"
        ));
        assert_eq!(rolled(&desk, "1,2,3", "meeting"), "angry toad");
        let chances = chances(&desk, "meeting");
        assert!(chances.len() == 6 && chances.iter().all(|chance| chance.ends_with(": 1/6")), "{chances:?}");
    }
}

#[test]
fn averages_follow_the_operators() {
    for (typed, least, most, mean) in [("(2d4+3)*5", 25, 55, "40"), ("2d8-3", -1, 13, "6")] {
        let odds = run(&format!("odds --json '{typed}'")).json();
        let outcomes = odds["outcomes"].as_array().unwrap();
        assert_eq!(
            json!([outcomes[0]["value"], outcomes[outcomes.len() - 1]["value"], odds["mean"]]),
            json!([least, most, mean])
        );
    }
}

#[test]
fn digit_dice_make_a_number() {
    run("roll -q --dice 4,2 d66").prints("42\n");
    let results = (1..=6).flat_map(|tens| (1..=6).map(move |units| format!("{tens}{units}: 1/36")));
    assert_eq!(run("odds --json d66").chances(), results.collect::<Vec<_>>());
    let rows: String = (1..=6).map(|tens| format!("| {tens}1–{tens}6 | band {tens} |\n")).collect();
    assert_eq!(rolled(&notes(&format!("# Bands\n| d66 | Band |\n|-|-|\n{rows}")), "4,2", "bands"), "band 4");
}

#[test]
fn a_die_that_always_explodes_is_refused() {
    for line in ["roll 2d1!", "odds 2d1!", "roll '1d4!>=1'", "odds '1d4!>=1'", "roll 'let n = 1; d(n)!'"] {
        run(line).fails("Every face of").mentions("explodes");
    }
}

//! Notes with slips in them, and rows that call for further rolls.

use crate::harness::Desk;

fn desk(header: &str, rows: &[&str]) -> Desk {
    let rule = "|--".repeat(header.split('|').count());
    let rows: String = rows.iter().map(|row| format!("|{row}|\n")).collect();
    Desk::new().file("n.md", format!("## Birds\n\n|{header}|\n{rule}|\n{rows}"))
}

#[test]
fn a_roll_that_was_overlooked_is_made_again() {
    let desk = desk("d6|Bird", &["1-2|owl", "4-6|crow"]);
    desk.run("roll -b n.md -q --dice 3,3,1 Birds").shows("owl");
    desk.run("export odds -b n.md 'roll(birds).bird'").shows("\"owl\",2,5,").shows("\"crow\",3,5,");
    desk.run("list -b n.md").shows("has a slip");
    desk.run("roll -b n.md 'birds[3]'").fails("no row for 3");
}

#[test]
fn a_row_for_every_pair_of_faces_is_both_rolled_and_looked_up() {
    let pairs = (1..=4).flat_map(|grit| (1..=4).map(move |coins| format!("{grit}|{coins}|bird {grit} of {coins}")));
    let rows: Vec<String> = pairs.collect();
    let desk = desk("Grit|Coins|Bird", &rows.iter().map(String::as_str).collect::<Vec<_>>());
    desk.run("roll -b n.md -q --dice 2,3 'roll(birds).bird'").prints("bird 2 of 3\n");
    desk.run("roll -b n.md -q 'birds[4, 1].bird'").prints("bird 4 of 1\n");
}

#[test]
fn rows_with_one_number_share_it() {
    let desk = desk("d2|Bird", &["1|owl", "2|crow", "2|wren"]);
    desk.run("roll -b n.md -q --dice 2,2 Birds").shows("wren");
    desk.run("export odds -b n.md 'roll(birds).bird'").shows("\"owl\",2,4,").shows("\"wren\",1,4,");
}

#[test]
fn roll_again_and_roll_twice_do_as_they_say() {
    let desk = desk("d6|Bird", &["1-2|owl", "3|crow", "4|wren", "5|Roll again.", "6|Roll twice, ignoring 6"]);
    desk.run("roll -b n.md -q --dice 5,3 Birds").prints("crow\n");
    desk.run("roll -b n.md -q --dice 6,1,6,5,4 Birds").prints("Roll twice, ignoring 6: owl; wren\n");
    // One roll in five is for two birds, and each of those is a crow one time in four.
    desk.run("export odds -b n.md 'roll(birds).bird'").shows("6: crow; crow\",1,80,");
    desk.run("roll -b n.md -q 'birds[5].bird'").prints("Roll again.\n");
}

#[test]
fn further_rolls_fill_every_column_and_follow_links() {
    let desk = desk("d3|Bird|Cry", &["1|owl|hoot", "2|{1d4} crows|caw", "3|Roll twice|"]);
    desk.run("roll -b n.md -q --dice 3,1,2,4 'roll(birds).cry'").prints("hoot; caw\n");
    let desk = self::desk("d3|Bird", &["1|owl", "2|a [[Birds]] chick", "3|Reroll"]);
    desk.run("roll -b n.md -q --dice 2,3,1 Birds").prints("a owl chick\n");
}

#[test]
fn words_about_other_rolls_stay_words() {
    for words in ["Roll twice on Fish", "Roll again at dawn", "Roll again +2", "Roll 2 dice"] {
        let desk = desk("d3|Bird", &["1|owl", "2|crow", &format!("3|{words}")]);
        desk.run("roll -b n.md -q --dice 3 Birds").prints(&format!("{words}\n"));
    }
    let book = "## Birds\n|d3|Bird|\n|-|-|\n|1|owl|\n|2|crow|\n|3|Roll again|\n```rule\n```\n";
    Desk::new().file("n.md", book).run("roll -b n.md -q --dice 3 Birds").prints("Roll again\n");
}

#[test]
fn every_table_has_a_name_that_can_be_typed() {
    for (heading, name) in [("d2", "d2_table"), ("Secret", "secret_table"), ("3", "3_table")] {
        let desk = Desk::new().file("n.md", format!("## {heading}\n\n|d2|Bird|\n|-|-|\n|1|owl|\n|2|crow|\n"));
        desk.run(&format!("roll -b n.md -q --dice 2 'roll({name}).bird'")).prints("crow\n");
    }
    let linked = "## Secret\n\n|d1|Bird|\n|-|-|\n|1|owl|\n## Nest\n\n|d1|Bird|\n|-|-|\n|1|an [[Secret]]|\n";
    let desk = Desk::new().file("n.md", linked);
    desk.run("roll -b n.md -q Secret").prints("owl\n");
    desk.run("roll -b n.md -q Nest").prints("an owl\n");
}

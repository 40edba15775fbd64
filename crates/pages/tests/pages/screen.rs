use houserule_pages::book::{Audience, Edition};
use houserule_pages::screen::{PANELS, Screen};

use crate::{assert_reads, body, stacked};

fn table(heading: &str, rows: usize) -> String {
    let name = heading.split(' ').next().unwrap();
    let body: String = (1..=rows).map(|row| format!("| {row} | {name} row {row}. |\n")).collect();
    format!("## {heading}\n\n| d{rows} | Result |\n|-|-|\n{body}\n")
}

fn screen(books: &[(&str, &str)]) -> Screen {
    Edition::new(&stacked(books, &[]), Audience::default()).screen(&[])
}

#[test]
fn it_takes_what_is_tagged_and_else_every_table() {
    let tagged = table("Wanted [Screen]", 4) + &table("Spare", 4) + "## Rage [Screen]\n\nRoll twelve.\n";
    assert_reads(&body(&screen(&[("a", &tagged)]).printable), &["Wanted row 4. 25%", "Roll twelve."], &["Spare"]);
    assert_eq!(screen(&[("a", &(table("One", 4) + &table("Two", 4)))]).cards, 2);
}

#[test]
fn a_table_that_house_rules_left_idle_stays_off() {
    let base = table("Old [Screen]", 4) + "```rule\nrule turn() { roll(old) }\n```\n";
    let house = |code: &str| table("New [Screen]", 4) + &format!("```rule\nreplace rule turn() {{ {code} }}\n```\n");
    assert_eq!(screen(&[("a", &base), ("b", &house("roll(new)"))]).cards, 1);
    assert_eq!(screen(&[("a", &base), ("b", &house("[base.turn(), roll(new)]"))]).cards, 2);
}

#[test]
fn every_row_is_printed_once_however_many_there_are() {
    for (tables, rows, fits) in [(12, 20, true), (1, 100, true), (50, 30, false), (1, 700, false)] {
        let screen = screen(&[("a", &(0..tables).map(|n| table(&format!("T{n}"), rows)).collect::<String>())]);
        let page = body(&screen.printable);
        assert_eq!(page.matches(" row ").count(), tables * rows);
        assert!(!fits || screen.panels <= PANELS);
        assert_eq!(page.matches("<h2>").count(), tables);
    }
}

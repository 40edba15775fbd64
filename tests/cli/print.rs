//! The commands that write pages. What the pages hold is tested with the crate that draws them.

use crate::harness::{Desk, run};

const BOOKS: [&str; 4] = ["pandemonium", "chapter-one", "bishop", "hammercrawl"];

fn written(desk: &Desk, name: &str) -> String {
    std::fs::read_to_string(desk.path(name)).unwrap()
}

#[test]
fn each_built_in_book_prints_with_its_odds_and_no_broken_link() {
    for name in BOOKS {
        let page = run(&format!("book -b {name}")).succeeds().stdout.clone();
        assert!(page.contains("<svg") && !page.contains("These odds cannot"), "{name}");
        for link in page.split("href=\"#").skip(1) {
            let anchor = link.split('"').next().unwrap();
            assert_eq!(page.matches(&format!(" id=\"{anchor}\"")).count(), 1, "{name}: {anchor}");
        }
    }
}

#[test]
fn each_built_in_screen_takes_three_panels() {
    for name in BOOKS {
        Desk::new().run(&format!("screen -b {name} -o screen.html")).shows("on 3 panels");
    }
}

#[test]
fn the_referee_can_pick_the_screens_tables() {
    let desk = Desk::new();
    desk.run("screen -b pandemonium Negotiation core_gear -o s.html").prints("Wrote 2 tables on 1 panel to s.html.\n");
    desk.run("screen -b pandemonium negotiaton").fails("Did you mean `negotiation`?");
}

#[test]
fn a_file_that_is_there_is_kept() {
    let desk = Desk::new().file("mine.html", "mine");
    for command in ["book", "screen", "sheet", "new"] {
        desk.run(&format!("{command} -o mine.html")).fails("already exists");
    }
    assert_eq!(written(&desk, "mine.html"), "mine");
    desk.run("sheet -o mine.html --force").prints("Wrote a blank sheet to mine.html.\n");
}

#[test]
fn printed_characters_are_the_ones_that_the_seed_rolls() {
    let desk = Desk::new();
    let made = desk.run("new -b bishop --level 0 -n 5 --seed 3 --json -o funnel.html").json_lines();
    let page = written(&desk, "funnel.html");
    assert_eq!((made.len(), page.matches("class=\"sheet-card\"").count()), (5, 5));
    assert_eq!(page.matches("class=\"sheet-page four\"").count(), 2);
    for character in made {
        assert!(page.contains(&format!("<dt>Name</dt><dd>{}</dd>", character["value"]["name"].as_str().unwrap())));
        assert!(page.contains(&format!("<dt>Luck</dt><dd>{}</dd>", character["value"]["luck"])));
    }
}

#[test]
fn a_campaigns_sheets_are_printed_by_name() {
    let desk = Desk::new();
    desk.run("campaign new game.campaign -b core").succeeds();
    desk.run("sheet -c game.campaign").fails("no characters yet");
    for name in ["Orm", "Tam"] {
        desk.run(&format!("new -c game.campaign --name {name} --defaults")).succeeds();
    }
    desk.run("sheet -c game.campaign -o all.html").prints("Wrote 2 sheets to all.html.\n");
    let page = desk.run("sheet -c game.campaign Tam").succeeds().stdout.clone();
    assert!(page.contains("<dd>Tam</dd>") && !page.contains("<dd>Orm</dd>"));
}

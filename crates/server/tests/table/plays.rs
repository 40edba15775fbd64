//! Whole scenes, played in Chromium by a referee at a laptop and two players on phones.

use crate::browser::{Chromium, Window};
use crate::support::Table;

/// Windows are dropped before the driver that can close them.
struct Evening {
    referee: Window,
    ann: Window,
    ben: Window,
    chromium: Chromium,
}

/// Makes a character step by step, and leaves its questions to the rules.
async fn make(referee: &Window, class: &str, name: &str) {
    referee.form("Step by step…", &[("Class", class), ("Name", name)], "New character").await;
    if referee.shows(".question", "").await {
        referee.press("Let the rules choose from here").await;
    }
    referee.sees(".roster", name).await;
}

impl Evening {
    /// Hands Ann and Ben a character each. They open their links and turn to their sheets.
    async fn seat(chromium: Chromium, referee: Window, characters: [&str; 2]) -> Evening {
        referee.visit("Players", "Players").await;
        for (player, character) in ["Ann", "Ben"].into_iter().zip(characters) {
            referee.fill("A player’s name", player).await;
            referee.press("Add player").await;
            referee.press(&format!("Give {character} to {player}")).await;
        }
        let links = referee.read("input.link").await;
        let (ann, ben) = tokio::join!(chromium.phone(&links[0]), chromium.phone(&links[1]));
        tokio::join!(
            ann.visit("My sheet", characters[0]),
            ben.visit("My sheet", characters[1]),
            referee.visit("Table", "Day")
        );
        Evening { referee, ann, ben, chromium }
    }

    async fn begin(table: &Table, party: [(&str, &str); 2]) -> Evening {
        let chromium = Chromium::start().await;
        let referee = chromium.laptop(&table.link).await;
        for (class, name) in party {
            make(&referee, class, name).await;
        }
        Evening::seat(chromium, referee, party.map(|(_, name)| name)).await
    }

    async fn end(self) {
        self.chromium.quit([self.referee, self.ann, self.ben]).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn pandemonium_from_the_welcome_page_to_hiring_fatigue_and_loyalty() {
    let (table, chromium) = (Table::empty(), Chromium::start().await);
    let referee = chromium.laptop(&table.link).await;
    referee.visit("Pandemonium", "Day 1").await;
    make(&referee, "fighter", "Jinx").await;
    make(&referee, "fighter", "Orm").await;
    let evening = Evening::seat(chromium, referee, ["Jinx", "Orm"]).await;
    let Evening { referee, ann, ben, .. } = &evening;

    referee.form("Share treasure…", &[("Gold", "400")], "Share treasure").await;
    ben.sees("#latest", "Orm takes 200 gold.").await;
    // Once in a long while nobody is at the inn.
    while !ann.shows("#latest", "For hire").await {
        ann.form("Seek hirelings", &[("Kind", "man-at-arms")], "Seek hirelings").await;
    }
    referee.visit("Jinx", "Jinx").await;
    referee.form("Hire", &[("Offer", "double plate"), ("Real dice", "6, 6")], "Hire").await;
    ann.sees("#latest", "enters Jinx's service.").await;

    referee.visit("Table", "Day").await;
    ben.visit("Table", "Day").await;
    for _ in 0..4 {
        referee.press("Pass a turn").await;
    }
    assert!(!referee.shows(".roster", "fatigue").await);
    referee.press("Pass a turn").await;
    ben.sees(".roster", "fatigue 1").await;
    referee.form("Rest…", &[], "Rest").await;
    assert!(!referee.shows(".roster", "fatigue").await);

    let hireling = referee.read(".member .who a").await.remove(2);
    tokio::join!(referee.visit(&hireling, &hireling), ben.visit(&hireling, &hireling));
    referee.form("Test loyalty", &[("Real dice", "1")], "Test loyalty").await;
    referee.sees("#latest", "loyalty rises to").await;
    referee.sees("[data-field=loyalty]", "Loyalty").await;
    ben.sees("#latest .entry:first-child", "Behind the screen").await;
    assert!(ben.shows("[data-field=service]", "").await && !ben.shows("[data-field=loyalty]", "").await);
    assert!(!ben.shows("body", "loyalty rises").await);
    evening.end().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_hammercrawl_fight_with_rage_and_dying() {
    let table = Table::with_book("hammercrawl");
    let evening = Evening::begin(&table, [("half-ogre", "Grum"), ("fighter", "Bera")]).await;
    let Evening { referee, ann, ben, .. } = &evening;
    referee.visit("Grum", "Grum").await;
    referee.form("Edit…", &[("HP", "10"), ("Max HP", "10"), ("Constitution", "15")], "Save").await;
    ann.form("Set temper", &[], "Set temper").await;

    referee.visit("Encounter", "No encounter").await;
    for step in ["troll", "Show them", "Roll initiative", "Next phase"] {
        referee.press(step).await;
    }
    ben.visit("Encounter (under way)", "Round 1").await;
    ben.sees(".phases [aria-current]", "movement").await;
    ben.press("Attack with Bera").await;
    ben.sees(".targets button", "% to hit").await;
    ben.press(&ben.read(".targets button > span").await[0]).await;
    referee.sees("#latest", "Troll with a roll of").await;

    referee.press("Hurt Grum").await;
    ann.sees("main header", "raging").await;
    assert_eq!(table.field("Grum", "temporary_hp"), 15.into());

    // Ben's question holds up neither Ann nor the referee.
    referee.fill("Hit points for Bera to lose or regain", "99").await;
    referee.press("Hurt Bera").await;
    ben.sees(".question", "Not today?").await;
    let past_nothing = table.field("Grum", "hp").as_int().unwrap() + 15 + 1;
    referee.fill("Hit points for Grum to lose or regain", &past_nothing.to_string()).await;
    referee.press("Hurt Grum").await;
    ann.sees("main header", "dying").await;
    ann.press("Fight on").await;
    ben.press("yes").await;
    assert_eq!(table.field("Bera", "alive"), true.into());

    let before = table.field("Grum", "constitution");
    referee.press("Next round").await;
    referee.press("Next round").await;
    assert!(table.field("Grum", "constitution") < before);
    referee.press("End encounter").await;
    ann.sees("#latest", "Grum lies down").await;
    assert!(!ann.shows("main header", "raging").await);
    evening.end().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_warrior_takes_a_half_level_in_bishop() {
    let table = Table::with_book("bishop");
    let evening = Evening::begin(&table, [("warrior", "Aldo"), ("cleric", "Brin")]).await;
    let Evening { referee, ann, ben, .. } = &evening;
    referee.visit("Aldo", "Aldo").await;
    referee.form("Award XP", &[("Amount", "60")], "Award XP").await;

    ann.form("Level up Aldo", &[], "Level up").await;
    ann.sees(".question", "Which class does Aldo advance in?").await;
    referee.sees(".question", "Waiting for Ann").await;
    ben.fill("Find or roll dice, a table or an action", "d1 + 41").await;
    ben.press("Roll").await;
    referee.sees("#latest .total", "42").await;
    ann.press("thief").await;
    referee.sees("[data-field=class_levels]", "warrior 1, thief ½").await;
    assert_eq!(table.field("Aldo", "level"), 2.into());
    evening.end().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_chapter_one_magician_learns_spells() {
    let (table, chromium) = (Table::with_book("chapter-one"), Chromium::start().await);
    let referee = chromium.laptop(&table.link).await;
    make(&referee, "fighter", "Orm").await;
    referee.form("Step by step…", &[("Class", "magician"), ("Name", "Maud")], "New character").await;
    while !referee.shows(".question h3", "How will Maud check").await {
        referee.sees(".question", "").await;
        referee.press(&referee.read(".question button.primary").await[0]).await;
    }
    referee.press("one at a time").await;
    let evening = Evening::seat(chromium, referee, ["Maud", "Orm"]).await;
    let Evening { referee, ann, ben, .. } = &evening;
    referee.visit("Maud", "Maud").await;
    referee.form("Edit…", &[("Intelligence", "16"), ("Notes", "Keeps a toad.")], "Save").await;

    referee.form("Check spell", &[("Spell", "sleep"), ("Real dice", "100")], "Check spell").await;
    ann.sees("[data-field=spells_missed]", "sleep").await;
    referee.form("Check spell", &[("Spell", "light"), ("Real dice", "1")], "Check spell").await;
    ann.sees("[aria-label=Spells]", "light").await;
    ann.form("Check all spells", &[], "Check all spells").await;
    ben.sees("#latest", "Check all spells").await;
    assert!(table.field("Maud", "spells").parts().len() > 1);
    ann.press("Cast light").await;
    ben.sees("#latest", "Maud casts light").await;
    evening.end().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_class_written_in_the_workshop_is_then_played() {
    let (table, chromium) = (Table::with_book("pandemonium"), Chromium::start().await);
    let referee = chromium.laptop(&table.link).await;
    referee.visit("Workshop", "Workshop").await;
    referee.fill("House rules, in Markdown", "# Ours\n\n```rule\nrule luck() { d6 + lukc }\n```").await;
    referee.sees("#lines > [data-severity=error]", "lukc").await;
    referee.fill("House rules, in Markdown", "# Ours").await;
    referee.press("A new class").await;
    referee.press("Save and adopt").await;
    referee.sees("#verdict", "These are the rules in play.").await;
    assert!(std::fs::read_to_string(table.path("thursday-rules.md")).unwrap().starts_with("# Ours\n\n## The Warden"));

    referee.visit("Table", "Day").await;
    make(&referee, "warden", "Fen").await;
    make(&referee, "thief", "Pip").await;
    let evening = Evening::seat(chromium, referee, ["Fen", "Pip"]).await;
    let Evening { referee, ann, ben, .. } = &evening;
    ann.press("Roll Tracking, 3").await;
    ben.sees("#latest", "the trail.").await;
    ben.press("What cannot be done just now").await;
    ben.press("Track").await;
    ben.sees("#notice", "Only a warden can track.").await;

    referee.visit("Fen", "Fen").await;
    referee.form("Award XP", &[("Amount", "3000")], "Award XP").await;
    ann.press("Level up Fen").await;
    referee.sees("[data-field=tracking]", "4").await;
    evening.end().await;
}

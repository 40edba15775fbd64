//! What befalls stored values when the book changes.

use houserule_campaign::{Actor, Kind, Unveil};
use houserule_rules::Value;

use crate::table::{INN, REFEREE, TAM, Table, assert_refused, book, inn_with};

const LUCK: &str = "luck: number = 3 rolls d6 + luck";

fn with_luck_7() -> Table {
    let table = Table::new();
    table.set("luck", "7").unwrap();
    table
}

fn redeclare(table: &Table, luck: &str) {
    table.adopt_text(&inn_with(LUCK, luck)).unwrap();
    table.assert_sound();
}

#[test]
fn an_added_field_takes_its_default_or_is_not_set() {
    let mut table = with_luck_7();
    let added =
        "luck: number = 3\n  boots: number = 2\n  grit: number = luck * 10\n  age: number = d1000\n  home: text";
    let entry = table.adopt_text(&inn_with(LUCK, added)).unwrap();
    table.reopen();
    table.assert_tam("boots", "2");
    table.assert_tam("grit", "70");
    table.assert_tam("age", &entry.account.dice[0].face.to_string());
    table.assert_tam("home", "?");
}

#[test]
fn a_field_removed_or_made_derived_is_kept_and_comes_back() {
    let table = with_luck_7();
    redeclare(&table, "");
    assert_eq!(table.tams("luck"), None);
    table.play("hurt(tam)");
    redeclare(&table, "luck = packs + 1");
    table.assert_tam("luck", "2");
    redeclare(&table, LUCK);
    table.assert_tam("luck", "7");
}

#[test]
fn a_change_is_counted_on_the_sheets_that_hold_the_field() {
    let table = Table::new();
    let with_mud = format!("{INN}\n```rule\nsheet mule {{ mud: number }}\n```\n");
    table.adopt_text(&with_mud).unwrap();
    table.play("mule(mud = 1); mule(mud = 2); mule()");
    let notes = |text: &str| table.state().unwrap().preview(&book(text)).unwrap().notes.join("\n");
    let without_mud = with_mud.replace("mud: number", "");
    assert!(notes(&without_mud).contains("back when the field is (2 sheets)"), "{}", notes(&without_mud));
    assert!(notes(INN).contains("back when the rules are (3 sheets)"), "{}", notes(INN));
    table.adopt_text(&without_mud).unwrap();
    assert!(notes(&with_mud).contains("`mud` is back, with the value that was kept for it (2 sheets)"));
}

#[test]
fn a_field_or_sheet_switched_off_is_kept_and_comes_back() {
    let table = with_luck_7();
    table.adopt_text(&format!("{INN}\n## Mud\n\n```rule\namend sheet porter {{ mud: number = 0 }}\n```\n")).unwrap();
    table.set("mud", "4").unwrap();
    let switch =
        |name: &str, to: &str| table.set_switches(REFEREE, &[(name.into(), to.into())], Unveil::Refuse).unwrap();
    switch("mud", "off");
    assert_eq!(table.tams("mud"), None);
    switch("porters", "off");
    assert_eq!(table.tams("luck"), None);
    switch("porters", "on");
    switch("mud", "on");
    table.assert_tam("mud", "4");
    table.assert_tam("luck", "7");
}

#[test]
fn a_renamed_field_follows_was_and_is_otherwise_removed_and_added() {
    let table = with_luck_7();
    redeclare(&table, "fortune: number = 3");
    table.assert_tam("fortune", "3");
    redeclare(&table, "fortune: number = 3 was luck");
    table.assert_tam("fortune", "7");
    table.set("fortune", "8").unwrap();
    redeclare(&table, "fortune: number = 4 was luck\n  luck: number = 1");
    redeclare(&table, "fortune: number = 5 was luck\n  luck: number = 1");
    table.assert_tam("fortune", "8");
    table.assert_tam("luck", "1");
}

#[test]
fn a_retyped_field_is_converted_when_nothing_is_lost() {
    let table = with_luck_7();
    for (declaration, expected) in [("luck: text", "\"7\""), ("luck: list of number", "[7]"), ("luck: number", "7")] {
        redeclare(&table, declaration);
        table.assert_tam("luck", expected);
    }
}

#[test]
fn a_retyped_field_that_would_lose_something_is_not_set_and_its_original_is_kept() {
    let table = Table::new();
    for original in ["very good", "007"] {
        redeclare(&table, "luck: text = \"\"");
        table.set("luck", original).unwrap();
        redeclare(&table, "luck: number = 3");
        table.assert_tam("luck", "?");
        redeclare(&table, "luck: text = \"poor\"");
        table.assert_tam("luck", &format!("\"{original}\""));
    }
}

#[test]
fn a_dropped_secret_is_shown_only_after_the_referee_confirms() {
    let table = Table::new();
    let player = table.seat("Ann", TAM).actor;
    let sees = |field: &str| table.state().unwrap().world_for(player).sheets[&TAM].fields.contains_key(field);
    let open = inn_with("secret nerve", "nerve");
    assert_eq!(table.state().unwrap().preview(&book(&open)).unwrap().unveiled, ["nerve"]);
    assert_refused(table.adopt_text(&open), "would show players `nerve`");

    // Neither a new name nor a spell away is a way round.
    let porters = |fields: &str| format!("```rule\nsheet porter extends character {{ {fields} }}\n```");
    assert_refused(table.adopt_text(&porters("pluck: number was nerve")), "would show players `pluck`");
    table.adopt_text(&porters("packs: number")).unwrap();
    assert_refused(table.adopt_text(&open), "would show players `nerve`");
    assert!(!sees("nerve"));

    table.adopt(REFEREE, book(&open), Unveil::Confirmed).unwrap();
    assert!(sees("nerve"));
}

#[test]
fn a_scheduled_action_that_now_fails_stops_the_clock_until_it_is_fixed_or_skipped() {
    for broken in ["action grumble(who: porter) { fail \"Lost for words.\" }", "action grumble(who: monster) { none }"]
    {
        let table = Table::new();
        table.play("hire(tam)");
        let text = inn_with("action grumble(who: porter) { who.packs -= 1 }", broken)
            .replace("after 2 * day do grumble(who)", "none");
        table.adopt_text(&text).unwrap();
        table.play("advance day");
        assert_eq!(table.start("advance 5 * day", &[]).entry.kind, Kind::Failed);
        let state = table.state().unwrap();
        assert_eq!((state.world.now, state.describe(state.stuck().unwrap())), (86_400, "Grumble: Tam".to_owned()));

        let skipped = table.skip(REFEREE, state.stuck().unwrap()).unwrap().id;
        table.play("advance 5 * day");
        table.assert_tam("packs", "1");

        table.undo(REFEREE, None).unwrap();
        table.undo(REFEREE, Some(skipped)).unwrap();
        table.adopt_text(INN).unwrap();
        table.play("advance 5 * day");
        table.assert_tam("packs", "0");
    }
}

#[test]
fn a_preview_changes_nothing_and_says_what_would() {
    let table = Table::new();
    table.play("hire(tam)");
    let text = inn_with(LUCK, "boots: number = 2").replace("grumble", "mutter");
    let preview = table.state().unwrap().preview(&book(&text)).unwrap();
    let notes = preview.notes.join("\n");
    for expected in
        ["inn.md has changed", "`boots` is new", "`luck` is no longer stored", "stop at the scheduled Grumble: Tam"]
    {
        assert!(notes.contains(expected), "{notes}");
    }
    assert!(table.state().unwrap().preview(&book(INN)).unwrap().is_unchanged);
    assert_eq!(table.head(), 3);
}

#[test]
fn a_broken_book_changes_nothing() {
    let mut table = Table::new();
    for (old, new) in
        [("sheet porter extends", "sheet porter extends extends"), ("2 + packs", "2 + pakcs"), ("| d2 |", "| d3 |")]
    {
        assert!(table.adopt_text(&inn_with(old, new)).is_err());
    }
    table.reopen();
    assert_eq!(table.head(), 2);
    assert_eq!(table.entry(Actor::Referee, table.play("tam.wage").id).unwrap().account.value, Value::Int(3));
}

#[test]
fn a_faulty_table_in_plain_notes_is_only_pointed_out() {
    let table = Table::new();
    let notes = "## Mood\n\n| d3 | Mood |\n|---|---|\n| 1 | sad |\n| 2 | glad |\n";
    let preview = table.state().unwrap().preview(&book(notes)).unwrap();
    assert!(preview.notes.iter().any(|note| note.starts_with("inn.md:3: Mood has no row")), "{preview:?}");
    table.adopt_text(notes).unwrap();
}

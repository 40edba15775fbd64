//! Foundry VTT's RollTables, in and out.

use serde_json::{Value as Json, json};

use crate::harness::Desk;

fn exported(format: &str, notes: &str) -> Json {
    let ran = Desk::new().file("notes.md", notes).run(&format!("export tables -b notes.md --format {format}"));
    serde_json::from_str(&ran.succeeds().stdout).unwrap()
}

const LINKED: &str = "# Door\n| d66 | Door |\n|--|--|\n| 11-36 | [[Sign]] |\n| 41+ | <script> {2d6!} [[Sign]] |\n\n# Sign\n| d2 | Sign |\n|--|--|\n| 1-2 | chalk |\n";

#[test]
fn documents_have_the_fields_of_their_version() {
    let fields = |json: &Json| {
        let mut names: Vec<&str> = json.as_object().unwrap().keys().map(String::as_str).collect();
        names.sort_unstable();
        names.join(" ")
    };
    let (v12, v13) = (exported("foundry-v12", LINKED), exported("foundry", LINKED));
    assert_eq!(
        fields(&v13[0]),
        "_id description displayRoll flags folder formula img name ownership replacement results sort"
    );
    assert_eq!(
        fields(&v12[0]["results"][0]),
        "_id documentCollection documentId drawn flags img range text type weight"
    );
    assert_eq!(fields(&v13[0]["results"][0]), "_id description documentUuid drawn flags img name range type weight");

    let sign = v13[1]["_id"].as_str().unwrap();
    assert!(sign.len() == 16 && sign.chars().all(|letter| letter.is_ascii_alphanumeric()));
    assert_eq!(v12[0]["results"][0]["documentId"], sign);
    assert_eq!(v13[0]["results"][0]["documentUuid"], format!("RollTable.{sign}"));
    assert_eq!(v13[0]["formula"], "(1d6 * 10 + 1d6)");
    let open = &v13[0]["results"][1];
    assert_eq!((&open["range"], &open["weight"]), (&json!([41, 999_999_999]), &json!(18)));
    assert_eq!(open["description"], format!("&lt;script&gt; [[2d6x]] @UUID[RollTable.{sign}]{{Sign}}"));
}

#[test]
fn what_foundry_cannot_roll_is_named() {
    let notes = format!(
        "{LINKED}\n# Gear\n| Item | Cost |\n|--|--|\n| rope | 1 |\n\n# Wild\n| d6!p | Wild |\n|--|--|\n| 0+ | x |\n"
    );
    Desk::new()
        .file("notes.md", notes)
        .run("export tables -b notes.md -f foundry")
        .succeeds()
        .mentions("all rolled: Gear")
        .mentions("Wild is left out");
}

#[test]
fn tables_of_any_version_are_imported_with_their_links() {
    let noises = json!({ "name": "Noises", "formula": "1d4", "description": "<p>Heard at night.</p>", "results": [
        { "type": "text", "text": "<p><b>[[/r 1d6]]</b> drips&nbsp;&amp; {echoes}</p>", "range": [1, 2], "documentCollection": "RollTable" },
        { "type": "document", "text": "Old name", "documentCollection": "RollTable", "documentId": "aaaaaaaaaaaaaaa3", "range": [2, 3] },
        { "type": 1, "text": "Lantern", "collection": "Item", "range": [4, 4] },
    ]});
    let voices = json!({ "name": "Voices", "formula": "", "_stats": { "exportSource": { "uuid": "RollTable.aaaaaaaaaaaaaaa3" } }, "results": [
        { "type": "text", "name": "Song", "description": "of @UUID[Actor.x]{Orm}", "weight": 3 },
        { "type": "document", "name": "Noises", "documentUuid": "Compendium.m.p.RollTable.zz", "weight": 1 },
    ]});
    let desk = Desk::new().file("a.json", noises.to_string()).file("b.json", voices.to_string());
    desk.run("import a.json b.json -o night.md").shows("Wrote 2 tables");
    let roll = |dice: &str, table: &str| desk.run(&format!("roll -b night.md -q --dice {dice} {table}"));
    roll("1,5", "Noises").prints("5 drips & {echoes}\n");
    roll("2,5,3", "Noises").prints("5 drips & {echoes}; Song: of Orm\n");
    roll("4,4", "Voices").prints("Lantern\n");
    assert!(std::fs::read_to_string(desk.path("night.md")).unwrap().contains("\nHeard at night.\n"));
}

#[test]
fn formulas_keep_the_meaning_that_they_have_in_foundry() {
    for (theirs, ours) in [
        ("1d66", "d(66)"),
        ("1d6x", "d6!"),
        ("1d6r1", "d6ro1"),
        ("1D20 + @abilities.str.mod", "d20 + modifier"),
        ("1", "d1"),
    ] {
        let table = json!({ "name": "T", "formula": theirs, "results": [{ "text": "x", "range": [1, 99] }] });
        Desk::new().run_with_input("import", &table.to_string()).shows(&format!("| {ours} "));
    }
}

#[test]
fn a_treasure_table_tries_each_line() {
    let hoard = json!({ "name": "Hoard", "flags": { "ose": { "treasure": true } }, "results": [{ "text": "gems", "weight": 25 }, { "text": "coins", "weight": 75 }] });
    Desk::new().run_with_input("import", &hoard.to_string()).shows("| Chance of each |").shows("| 25% ");
}

#[test]
fn other_json_is_refused_in_plain_words() {
    let desk = Desk::new().file("actor.json", r#"{"name": "Orm"}"#).file("cut.json", r#"{"name": "#);
    desk.run("import actor.json").fails("holds no Foundry RollTable");
    desk.run("import cut.json").fails("is not valid JSON");
    desk.run("list -b actor.json").fails("`houserule import`");
}

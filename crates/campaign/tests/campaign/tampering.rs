//! What `verify` finds.

use houserule_campaign::{Campaign, Request};
use rusqlite::Connection;

use crate::table::{REFEREE, Table, assert_refused};

fn played() -> Table {
    let table = Table::new();
    table.start("hurt(tam, d6)", &[2]);
    table.start("steel(tam)", &[17]);
    table.play("hire(tam)");
    table.play("advance day");
    table.assert_sound();
    table
}

#[test]
fn each_kind_of_tampering_is_found() {
    let table = played();
    let cases = [
        (r#"UPDATE journal SET shown = replace(shown, '"face":2', '"face":1') WHERE id = 3"#, "Entry 3 does not match"),
        (
            r#"UPDATE journal SET account = replace(account, '"face":17', '"face":7') WHERE id = 4"#,
            "Entry 4 does not match",
        ),
        ("UPDATE journal SET workings = replace(workings, 'nerve', 'verve') WHERE id = 4", "Entry 4 does not match"),
        ("UPDATE journal SET time = time - 60 WHERE id = 3", "Entry 3 does not match"),
        ("UPDATE journal SET actor = 9 WHERE id = 3", "Entry 3 does not match"),
        ("UPDATE journal SET kind = 'edit' WHERE id = 3", "Entry 3 does not match"),
        ("UPDATE journal SET salt = 'é' WHERE id = 4", "Entry 4 does not match"),
        ("UPDATE journal SET shown = 'rubbish' WHERE id = 3", "Entry 3 cannot be read"),
        ("DELETE FROM journal WHERE id = 3", "Entry 3 is missing"),
        ("DELETE FROM journal WHERE id = 1", "Entry 1 is missing"),
        ("DELETE FROM journal WHERE id = 6", "does not end as it should"),
        ("DELETE FROM journal WHERE id = 3; UPDATE journal SET id = id - 1 WHERE id > 3", "Entry 3 does not match"),
        (
            "UPDATE journal SET id = 99 WHERE id = 3; UPDATE journal SET id = 3 WHERE id = 4; UPDATE journal SET id = 4 WHERE id = 99",
            "Entry 3 does not match",
        ),
        (
            r#"UPDATE sheets SET fields = replace(fields, '"hp":3', '"hp":30')"#,
            "Tam has 30 for `hp`, but the journal adds up to 3",
        ),
        ("DELETE FROM sheets WHERE id = 1", "The sheet of Tam is missing"),
        (r#"INSERT INTO sheets VALUES (7, 'porter', '{"name":"Una"}')"#, "No entry accounts for sheet 7"),
        (r#"UPDATE summary SET rest = replace(rest, '"now":86400', '"now":0')"#, "The clock"),
        (
            r#"UPDATE summary SET rest = replace(rest, '"shared_books":[]', '"shared_books":["inn"]')"#,
            "The books, players",
        ),
        ("UPDATE texts SET text = replace(text, 'd20', 'd12')", "The books adopted in entry 1"),
    ];
    for (index, (tampering, expected)) in cases.into_iter().enumerate() {
        let copy = table.folder.path().join(index.to_string());
        std::fs::copy(&table.path, &copy).unwrap();
        Connection::open(&copy).unwrap().execute_batch(tampering).unwrap();
        let faults = Campaign::open(&copy).unwrap().verify(None).unwrap().faults.join("\n");
        assert!(faults.contains(expected), "{tampering}: {faults}");
    }
}

#[test]
fn a_noted_hash_tells_a_replayed_evening_from_the_real_one() {
    let table = played();
    let copy = table.folder.path().join("copy");
    std::fs::copy(&table.path, &copy).unwrap();
    let noted = table.play("d1").hash;
    table.play("d6");
    assert_eq!(table.verify(Some(&noted[..16].to_uppercase())).unwrap().noted_at, Some(7));
    assert_refused(table.verify(Some(&noted[..4])), "first 16 digits");

    let replayed = Campaign::open(&copy).unwrap();
    replayed.run(REFEREE, &Request::typed("d1")).unwrap();
    assert!(replayed.verify(None).unwrap().faults.is_empty());
    assert!(replayed.verify(Some(&noted)).unwrap().faults[0].contains("noted hash"));
}

#[test]
fn nothing_is_chained_onto_a_cut_journal() {
    let mut table = played();
    Connection::open(&table.path).unwrap().execute_batch("DELETE FROM journal WHERE id = 6").unwrap();
    table.reopen();
    assert_refused(table.run(REFEREE, &Request::typed("d6")), "damaged");
}

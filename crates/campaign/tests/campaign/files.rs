//! Files that are not ours to change, backups, and export.

use std::fs;
use std::path::Path;

use houserule_campaign::{Actor, Campaign, Error, Filter, Reply, Request};
use rusqlite::Connection;

use crate::table::{INN, REFEREE, TAM, Table, assert_refused, book, inn_with};

/// Every file in a folder, with its bytes.
fn contents(folder: &Path) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    let paths = folder.read_dir().unwrap().map(|file| file.unwrap().path());
    let mut files: Vec<_> = paths.map(|path| (path.clone(), fs::read(path).unwrap_or_default())).collect();
    files.sort();
    files
}

#[track_caller]
fn assert_refused_untouched(make: impl FnOnce(&Path), words: &str) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    make(&path);
    let before = contents(folder.path());
    assert_refused(Campaign::open(&path).and_then(|campaign| campaign.run(REFEREE, &Request::typed("d6"))), words);
    assert!(contents(folder.path()) == before, "the folder changed");
}

#[test]
fn foreign_files_are_refused_untouched() {
    assert_refused_untouched(|_| {}, "There is no campaign");
    assert_refused_untouched(|path| fs::write(path, "").unwrap(), "not a houserule campaign");
    assert_refused_untouched(|path| fs::write(path, INN).unwrap(), "not a houserule campaign");
    assert_refused_untouched(|path| fs::create_dir(path).unwrap(), "not a houserule campaign");
    let other = Table::new().folder;
    let database = |path: &Path| {
        // Copied while open, so that it has a log which SQLite would fold in.
        let sql = Connection::open(other.path().join("other")).unwrap();
        sql.execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE journal (x); INSERT INTO journal VALUES (1)")
            .unwrap();
        fs::copy(other.path().join("other"), path).unwrap();
        fs::copy(other.path().join("other-wal"), path.with_file_name("file-wal")).unwrap();
    };
    assert_refused_untouched(database, "not a houserule campaign");
}

#[test]
fn newer_and_damaged_files_are_refused_untouched() {
    let bytes = fs::read(&Table::new().path).unwrap();
    let altered = |change: &'static str| {
        let bytes = &bytes;
        move |path: &Path| {
            fs::write(path, bytes).unwrap();
            Connection::open(path).unwrap().execute_batch(change).unwrap();
        }
    };
    assert_refused_untouched(altered("PRAGMA user_version = 99"), "newer houserule");
    assert_refused_untouched(altered("UPDATE sheets SET fields = '{'"), "damaged");
    assert_refused_untouched(altered("UPDATE texts SET text = text || ' '"), "damaged");
    assert_refused_untouched(altered("DROP TABLE summary"), "damaged");
    assert_refused_untouched(|path| fs::write(path, &bytes[..bytes.len() / 2]).unwrap(), "damaged");
    for page in 1..bytes.len() / 4096 {
        let mut bytes = bytes.clone();
        bytes[page * 4096..][..4096].fill(0xA5);
        assert_refused_untouched(|path| fs::write(path, &bytes).unwrap(), "damaged");
    }
}

#[test]
fn a_new_campaign_never_overwrites_and_a_broken_book_makes_none() {
    let table = Table::new();
    let folder = table.folder.path();
    fs::write(folder.join("empty"), "").unwrap();
    fs::write(folder.join("crashed-journal"), "log").unwrap();
    let before = contents(folder);
    for name in ["inn.campaign", "empty", "crashed"] {
        assert!(matches!(Campaign::create(folder.join(name), book(INN)), Err(Error::Exists(_))), "{name}");
    }
    assert!(matches!(table.export_to(folder.join("empty")), Err(Error::Exists(_))));
    assert!(matches!(
        Campaign::create(folder.join("new"), book(&inn_with("2 + packs", "2 +* 3"))),
        Err(Error::Rules { .. })
    ));
    assert!(contents(folder) == before);
}

#[test]
fn a_copy_of_the_one_file_holds_every_acknowledged_entry() {
    let mut table = Table::new();
    Connection::open(&table.path).unwrap().execute_batch("PRAGMA journal_mode = WAL").unwrap();
    table.reopen();
    let last = table.play("hurt(tam)");
    let copy = table.folder.path().join("copy");
    fs::copy(&table.path, &copy).unwrap();
    assert_eq!(Campaign::open(copy).unwrap().state().unwrap().hash, last.hash);
}

#[test]
fn backups_are_made_by_themselves_and_rotate() {
    let mut table = Table::new();
    let folder = table.folder.path().join("inn.campaign.backups");
    let heads = || -> Vec<_> {
        contents(&folder).iter().map(|(copy, _)| Campaign::open(copy).unwrap().verify(None).unwrap().entries).collect()
    };
    table.reopen();
    table.play("d6");
    assert_eq!(heads(), [1]);

    let yesterday = std::time::SystemTime::now() - std::time::Duration::from_hours(24);
    fs::File::options().write(true).open(&contents(&folder)[0].0).unwrap().set_modified(yesterday).unwrap();
    table.reopen();
    table.play("d6");
    assert_eq!(heads(), [1, 3]);

    for _ in 0..5 {
        table.play("d6");
        table.back_up().unwrap();
    }
    assert_eq!(heads(), [5, 6, 7, 8, 9]);
}

#[test]
fn play_goes_on_when_no_backup_can_be_made_and_says_so() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("new.backups"), "in the way").unwrap();
    let campaign = Campaign::create(folder.path().join("new"), book(INN)).unwrap();
    campaign.run(REFEREE, &Request::typed("d6")).unwrap();
    assert!(campaign.backup_failure().unwrap().contains("No backup"));
}

#[test]
fn an_export_imports_as_the_same_campaign_and_an_altered_one_not_at_all() {
    let table = Table::new();
    let ann = table.seat("Ann", TAM).actor;
    table.start("steel(tam)", &[17]);
    table.adopt_text(&inn_with("The well", "The pond")).unwrap();
    table.play("hire(tam)");
    let asked = table.start("gamble(tam)", &[10]).entry.id;
    let mut export = Vec::new();
    table.export(&mut export).unwrap();
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&export).unwrap()["journal"][7]["id"], asked);

    let copy = Campaign::import(table.folder.path().join("copy"), &export[..]).unwrap();
    assert_eq!(copy.verify(None).unwrap(), table.verify(None).unwrap());
    for (viewer, text) in [(Actor::Referee, ""), (ann, ""), (Actor::Referee, "nerve"), (ann, "jaw")] {
        let filter = Filter { text: text.into(), ..Filter::default() };
        assert_eq!(copy.entries(viewer, &filter).unwrap(), table.entries(viewer, &filter).unwrap());
    }
    assert_eq!(copy.answer(REFEREE, asked, &Reply::Default).unwrap().entry.account.result.unwrap(), "15");

    let text = String::from_utf8(export).unwrap();
    let refused = table.folder.path().join("refused");
    let cut = &text[..text.floor_char_boundary(text.len() - 100)];
    let altered = [("\\\"face\\\":17", "\\\"face\\\":7"), ("\"hp\":5", "\"hp\":50"), ("The pond", "The lake")];
    for bad in altered.map(|(old, new)| text.replace(old, new)).iter().map(String::as_str).chain([cut, "", "{}", "[]"])
    {
        assert_refused(Campaign::import(&refused, bad.as_bytes()), "not a whole, unaltered export");
    }
    let newer = text.replacen("\"houserule_campaign\": 1", "\"houserule_campaign\": 2", 1);
    assert_refused(Campaign::import(&refused, newer.as_bytes()), "newer houserule");
    assert!(!refused.exists());
}

//! A campaign in a temporary folder, on two small books.

use std::path::PathBuf;

use houserule_campaign::{Actor, By, Campaign, Entry, EntryId, Filter, Kind, Receipt, Request, Result, Task, Unveil};
use houserule_rules::book::MemoryLibrary;
use houserule_rules::{Rulebook, SheetId, Value};
use tempfile::TempDir;

pub const INN: &str = include_str!("inn.md");
pub const REFEREE: &By = &By::REFEREE;

pub fn book(text: &str) -> Rulebook {
    MemoryLibrary::default().with("core", include_str!("core.md")).with("inn", text).load("inn")
}

/// The inn's book with one passage changed.
pub fn inn_with(old: &str, new: &str) -> String {
    assert!(INN.contains(old), "the book has no `{old}`");
    INN.replacen(old, new, 1)
}

pub fn call(name: &str, sheets: &[(&str, SheetId)]) -> Request {
    let arguments = sheets.iter().map(|(name, id)| ((*name).into(), Value::Sheet(*id))).collect();
    Task::Call { name: name.to_owned(), arguments }.into()
}

pub fn faces(entry: &Entry) -> Vec<i64> {
    entry.account.dice.iter().map(|die| die.face).collect()
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T>, words: &str) {
    let message = result.err().expect("it should have been refused").to_string();
    assert!(message.contains(words), "`{words}` is not in: {message}");
}

pub struct Table {
    pub campaign: Campaign,
    pub path: PathBuf,
    pub folder: TempDir,
}

impl std::ops::Deref for Table {
    type Target = Campaign;

    fn deref(&self) -> &Campaign {
        &self.campaign
    }
}

pub const TAM: SheetId = SheetId(1);

impl Table {
    /// Entry 1 begins the campaign, and entry 2 makes the porter Tam.
    pub fn new() -> Table {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("inn.campaign");
        let table = Table { campaign: Campaign::create(&path, book(INN)).unwrap(), path, folder };
        table.play("porter(name = \"Tam\")");
        table
    }

    pub fn reopen(&mut self) {
        self.campaign = Campaign::open(&self.path).unwrap();
    }

    #[track_caller]
    pub fn start(&self, text: &str, dice: &[i64]) -> Receipt {
        self.run(REFEREE, &Request { dice: dice.to_vec(), ..Request::typed(text) }).unwrap()
    }

    #[track_caller]
    pub fn play(&self, text: &str) -> Entry {
        let entry = self.start(text, &[]).entry;
        assert!(matches!(entry.kind, Kind::Roll | Kind::Action), "{entry:?}");
        entry
    }

    /// One of Tam's fields as his sheet shows it.
    pub fn tams(&self, field: &str) -> Option<String> {
        let state = self.state().unwrap();
        state.book.view_field(&state.world, TAM, field).map(|view| view.value.unwrap().quoted())
    }

    #[track_caller]
    pub fn assert_tam(&self, field: &str, expected: &str) {
        assert_eq!(self.tams(field).as_deref(), Some(expected), "{field}");
    }

    pub fn set(&self, field: &str, typed: &str) -> Result<Entry> {
        self.edit(REFEREE, TAM, &[(field.to_owned(), typed.to_owned())])
    }

    pub fn adopt_text(&self, text: &str) -> Result<Entry> {
        self.adopt(REFEREE, book(text), Unveil::Refuse)
    }

    /// Adds a player, who plays this sheet.
    pub fn seat(&self, name: &str, sheet: SheetId) -> By {
        let player = self.add_player(REFEREE, name).unwrap();
        self.assign(REFEREE, sheet, Some(player)).unwrap();
        Actor::Player(player).into()
    }

    pub fn head(&self) -> EntryId {
        self.state().unwrap().head
    }

    pub fn found(&self, viewer: Actor, filter: Filter) -> Vec<EntryId> {
        self.entries(viewer, &filter).unwrap().iter().map(|entry| entry.id).collect()
    }

    #[track_caller]
    pub fn assert_sound(&self) {
        assert_eq!(self.verify(None).unwrap().faults, Vec::<String>::new());
    }
}

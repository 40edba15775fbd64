//! Saving and loading what the journal adds up to.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use houserule_rules::{Event, Rulebook, Sheet, SheetId, Shelf, World};
use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use crate::chain::{BEFORE_THE_FIRST, Row};
use crate::entry::EntryId;
use crate::error::{Error, Result};
use crate::setup::{Edition, PlayerId, Setup};
use crate::state::State;
use crate::tokens;

/// Everything but the sheets.
#[derive(Serialize, Deserialize)]
struct Rest<'a> {
    now: i64,
    next_sheet: SheetId,
    schedule: Cow<'a, [Event]>,
    setup: Cow<'a, Setup>,
}

pub(crate) fn head(sql: &Connection) -> Result<(EntryId, String)> {
    Ok(sql.prepare_cached("SELECT head, hash FROM summary")?.query_row([], |row| row.try_into())?)
}

/// The world without its sheets, and the setup.
pub(crate) fn load_summary(sql: &Connection) -> Result<(World, Setup)> {
    let rest: String = sql.query_row("SELECT rest FROM summary", [], |row| row.get(0))?;
    let Rest { now, next_sheet, schedule, setup } = serde_json::from_str(&rest)?;
    Ok((World { sheets: BTreeMap::new(), now, schedule: schedule.into_owned(), next_sheet }, setup.into_owned()))
}

pub(crate) fn load_sheets(sql: &Connection) -> Result<BTreeMap<SheetId, Arc<Sheet>>> {
    let mut query = sql.prepare("SELECT id, kind, fields FROM sheets")?;
    let rows = query.query_map([], |row| <(u32, String, String)>::try_from(row))?;
    rows.map(|row| {
        let (id, kind, fields) = row?;
        Ok((SheetId(id), Arc::new(Sheet { kind: kind.into(), fields: serde_json::from_str(&fields)? })))
    })
    .collect()
}

/// Takes the rulebook from `earlier` if the books are still the same.
pub(crate) fn load(sql: &Connection, earlier: Option<&State>) -> Result<State> {
    let (head, hash) = head(sql)?;
    require_head(sql, head, &hash)?;
    let (mut world, setup) = load_summary(sql)?;
    let book = match earlier.filter(|earlier| earlier.setup.edition == setup.edition) {
        Some(earlier) => {
            world.sheets = load_sheets(sql)?;
            earlier.book.clone()
        }
        None => {
            let shelf = load_shelf(sql, &setup.edition)?;
            // In a long campaign the sheets take about as long to read as the books do.
            let (book, sheets) = std::thread::scope(|scope| {
                let book = scope.spawn(|| Rulebook::load(&shelf, &shelf.named, &setup.edition.settings));
                let sheets = load_sheets(sql);
                (book.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), sheets)
            });
            world.sheets = sheets?;
            Arc::new(book)
        }
    };
    let mut query = sql.prepare("SELECT player, token FROM links")?;
    let links =
        query.query_map([], |row| Ok((PlayerId(row.get(0)?), row.get(1)?)))?.collect::<rusqlite::Result<_>>()?;
    Ok(State { links, ..State::new(book, world, (head, hash), setup) })
}

/// Nothing is chained onto an end that does not hold.
fn require_head(sql: &Connection, head: EntryId, hash: &str) -> Result<()> {
    let last: Option<EntryId> = sql.query_row("SELECT max(id) FROM journal", [], |row| row.get(0))?;
    let previous = Row::find(sql, head.saturating_sub(1))?.map_or(BEFORE_THE_FIRST.to_owned(), |row| row.hash);
    match Row::find(sql, head)? {
        Some(row) if last == Some(head) && row.hash == hash && row.hash_after(&previous) == hash => Ok(()),
        _ => Err(Error::Damaged("the journal does not end where it should".to_owned())),
    }
}

pub(crate) fn load_shelf(sql: &Connection, edition: &Edition) -> Result<Shelf> {
    let mut shelf = edition.shelf.clone();
    let mut query = sql.prepare_cached("SELECT text FROM texts WHERE hash = ?")?;
    for file in shelf.books.iter_mut().flat_map(|book| &mut book.files) {
        let text: Option<String> = query.query_row([&*file.text], |row| row.get(0)).optional()?;
        let text = text.filter(|text| tokens::digest(text) == *file.text);
        file.text = text.ok_or_else(|| Error::Damaged(format!("its copy of {} was altered", file.path)))?.into();
    }
    Ok(shelf)
}

/// Stores the files, and gives the shelf with their hashes in place of their texts.
pub(crate) fn save_shelf(sql: &Connection, shelf: &Shelf) -> Result<Shelf> {
    let mut shelf = shelf.clone();
    for file in shelf.books.iter_mut().flat_map(|book| &mut book.files) {
        file.text = save_text(sql, &file.text)?.into();
    }
    Ok(shelf)
}

pub(crate) fn save_text(sql: &Connection, text: &str) -> Result<String> {
    let hash = tokens::digest(text);
    sql.prepare_cached("INSERT OR IGNORE INTO texts (hash, text) VALUES (?, ?)")?.execute([&hash, text])?;
    Ok(hash)
}

pub(crate) fn save_sheet(sql: &Connection, world: &World, id: SheetId) -> Result<()> {
    match world.sheets.get(&id) {
        Some(sheet) => sql
            .prepare_cached("INSERT OR REPLACE INTO sheets (id, kind, fields) VALUES (?, ?, ?)")?
            .execute(params![id.0, sheet.kind.as_str(), serde_json::to_string(&sheet.fields)?])?,
        None => sql.prepare_cached("DELETE FROM sheets WHERE id = ?")?.execute([id.0])?,
    };
    Ok(())
}

pub(crate) fn save_summary(sql: &Connection, head: EntryId, hash: &str, world: &World, setup: &Setup) -> Result<()> {
    let (schedule, setup) = (Cow::Borrowed(&world.schedule[..]), Cow::Borrowed(setup));
    let rest = serde_json::to_string(&Rest { now: world.now, next_sheet: world.next_sheet, schedule, setup })?;
    sql.prepare_cached("INSERT OR REPLACE INTO summary (id, head, hash, rest) VALUES (1, ?, ?, ?)")?
        .execute(params![head, hash, rest])?;
    Ok(())
}

/// Gives a player a fresh token, in place of any other.
pub(crate) fn new_link(sql: &Connection, player: PlayerId) -> Result<String> {
    let token = tokens::fresh()?;
    sql.execute("INSERT OR REPLACE INTO links (player, token) VALUES (?, ?)", params![player.0, token])?;
    Ok(token)
}

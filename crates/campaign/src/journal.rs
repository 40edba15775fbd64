//! Reading and searching the journal.

use houserule_rules::SheetId;
use rusqlite::{Connection, OptionalExtension, params};

use crate::campaign::Campaign;
use crate::chain::{Row, Shown};
use crate::entry::{Account, Actor, By, Entry, EntryId, Kind, Workings};
use crate::error::Result;
use crate::screen::{sheet_of, sheets_in};

/// Which entries to give. All conditions must hold, of what the viewer can see.
#[derive(Clone, Debug)]
pub struct Filter {
    /// Each word must begin a word of the entry's title, result, lines or effects.
    pub text: String,
    /// Any of these. Empty for all.
    pub kinds: Vec<Kind>,
    pub actor: Option<Actor>,
    /// Entries that changed this sheet, or gave it as their result.
    pub sheet: Option<SheetId>,
    pub only_secret: bool,
    /// For the next page, the last id of this one.
    pub before: Option<EntryId>,
    pub after: Option<EntryId>,
    /// Oldest first, where `after` turns the page.
    pub oldest_first: bool,
    pub limit: u32,
}

impl Default for Filter {
    fn default() -> Filter {
        Filter {
            text: String::new(),
            kinds: Vec::new(),
            actor: None,
            sheet: None,
            only_secret: false,
            before: None,
            after: None,
            oldest_first: false,
            limit: 50,
        }
    }
}

impl Campaign {
    /// One page of the journal, newest first unless the filter says otherwise.
    pub fn entries(&self, viewer: Actor, filter: &Filter) -> Result<Vec<Entry>> {
        self.read(|sql| ids(sql, viewer, filter)?.into_iter().map(|id| entry(sql, viewer, id)).collect())
    }

    /// The ids alone of [`Campaign::entries`].
    pub fn entry_ids(&self, viewer: Actor, filter: &Filter) -> Result<Vec<EntryId>> {
        self.read(|sql| ids(sql, viewer, filter))
    }

    pub fn entry(&self, viewer: Actor, id: EntryId) -> Result<Entry> {
        self.read(|sql| entry(sql, viewer, id))
    }

    /// An entry's time in this computer's zone, as `2027-01-04 19:30`.
    pub fn local_time(&self, entry: &Entry) -> Result<String> {
        self.read(|sql| {
            let mut query = sql.prepare_cached("SELECT strftime('%Y-%m-%d %H:%M', ?, 'unixepoch', 'localtime')")?;
            Ok(query.query_row([entry.time], |row| row.get::<_, Option<String>>(0))?.unwrap_or_default())
        })
    }
}

fn ids(sql: &Connection, viewer: Actor, filter: &Filter) -> Result<Vec<EntryId>> {
    let side = if viewer.is_referee() { "" } else { "shown_" };
    let words = filter.text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    // A prefix of one or two letters would gather much of the index, and find little.
    let word = |word: &str| format!("{side}words: \"{word}\"{}", if word.chars().count() > 2 { "*" } else { "" });
    let mut terms: Vec<String> = words.take(16).map(word).collect();
    let kinds: Vec<&str> = filter.kinds.iter().map(|kind| kind.name()).collect();
    let tags = [
        (!kinds.is_empty()).then(|| format!("({})", kinds.join(" OR "))),
        filter.actor.map(actor_tag),
        filter.sheet.map(sheet_tag),
        filter.only_secret.then(|| SECRET_TAG.to_owned()),
    ];
    terms.extend(tags.into_iter().flatten().map(|tag| format!("{side}tags: {tag}")));
    let source = if terms.is_empty() { "journal WHERE ?1 = ''" } else { "search WHERE search MATCH ?1" };
    let order = if filter.oldest_first { "ASC" } else { "DESC" };
    let mut query = sql.prepare_cached(&format!(
        "SELECT rowid FROM {source} AND rowid > ?2 AND rowid < ?3 ORDER BY rowid {order} LIMIT ?4"
    ))?;
    let (after, before) = (filter.after.unwrap_or(0), filter.before.unwrap_or(EntryId::MAX));
    let ids = query.query_map(params![terms.join(" AND "), after, before, filter.limit], |row| row.get(0))?;
    Ok(ids.collect::<rusqlite::Result<_>>()?)
}

const SECRET_TAG: &str = "veiled";

fn actor_tag(actor: Actor) -> String {
    format!("actor{}", actor.number())
}

fn sheet_tag(sheet: SheetId) -> String {
    format!("sheet{}", sheet.0)
}

pub(crate) fn index(sql: &Connection, row: &Row, shown: &Shown, account: &Account, workings: &Workings) -> Result<()> {
    let words = |account: &Account, workings: &Workings| {
        let mut words = vec![account.title.as_str()];
        words.extend([account.result.as_deref(), account.asks.as_deref(), account.error.as_deref()].iter().flatten());
        words.extend(account.said.iter().map(|said| said.text.as_str()));
        words.extend(workings.effects.iter().map(String::as_str));
        words.join("\n")
    };
    let tags = |kind: &str, account: &Account, workings: &Workings| {
        let mut sheets: Vec<SheetId> = workings.changes.iter().filter_map(sheet_of).collect();
        sheets_in(&account.value, &mut sheets);
        let mut tags = vec![kind.to_owned(), actor_tag(Actor::numbered(row.actor))];
        tags.extend(shown.is_secret.then(|| SECRET_TAG.to_owned()));
        tags.extend(sheets.into_iter().map(sheet_tag));
        tags.join(" ")
    };
    sql.prepare_cached("INSERT INTO search (rowid, words, tags, shown_words, shown_tags) VALUES (?, ?, ?, ?, ?)")?
        .execute(params![
            row.id,
            words(account, workings),
            tags(&row.kind, account, workings),
            words(&shown.account, &shown.workings),
            tags(shown.kind.name(), &shown.account, &shown.workings),
        ])?;
    Ok(())
}

/// The entry that an earlier request with this id made.
pub(crate) fn requested(sql: &Connection, by: &By) -> Result<Option<EntryId>> {
    let Some(request) = &by.request else { return Ok(None) };
    let mut query = sql.prepare_cached("SELECT id FROM journal WHERE actor = ? AND request = ?")?;
    Ok(query.query_row(params![by.actor.number(), request], |row| row.get(0)).optional()?)
}

fn latest_about(sql: &Connection, id: EntryId, kind: Kind) -> Result<Option<EntryId>> {
    let mut query = sql.prepare_cached("SELECT max(id) FROM journal WHERE about = ?1 AND id > ?1 AND kind = ?2")?;
    Ok(query.query_row(params![id, kind.name()], |row| row.get(0))?)
}

/// An undo can itself be undone, which puts the entry back.
pub(crate) fn undone_by(sql: &Connection, id: EntryId) -> Result<Option<EntryId>> {
    let first = latest_about(sql, id, Kind::Undo)?;
    let (mut next, mut is_undone) = (first, false);
    while let Some(undo) = next {
        (next, is_undone) = (latest_about(sql, undo, Kind::Undo)?, !is_undone);
    }
    Ok(first.filter(|_| is_undone))
}

/// The latest reveal of an entry, and how many of its two seals that opened.
pub(crate) fn revealed_by(sql: &Connection, id: EntryId) -> Result<Option<(EntryId, usize)>> {
    let Some(reveal) = latest_about(sql, id, Kind::Reveal)? else { return Ok(None) };
    Ok(Some((reveal, Row::get(sql, reveal)?.account()?.proofs.len())))
}

pub(crate) fn entry(sql: &Connection, viewer: Actor, id: EntryId) -> Result<Entry> {
    let row = Row::get(sql, id)?;
    let Shown { by, mut kind, is_secret, mut account, mut workings } = row.shown()?;
    let revealed = if is_secret { revealed_by(sql, id)? } else { None };
    let seals_open = if viewer.is_referee() { 2 } else { revealed.map_or(0, |(_, seals)| seals) };
    if seals_open >= 1 {
        kind = row.kind()?;
    }
    if seals_open >= 1 && !row.account.is_empty() {
        account = row.account()?;
    }
    if seals_open >= 2 && !row.workings.is_empty() {
        workings = row.workings()?;
    }
    if !viewer.is_referee() {
        // Places name the referee's own files.
        workings.explanation.iter_mut().for_each(|line| line.place = None);
    }
    Ok(Entry {
        id,
        time: row.time,
        clock: row.clock,
        actor: Actor::numbered(row.actor),
        actor_name: by,
        kind,
        about: row.about,
        account,
        workings,
        is_secret,
        revealed_by: revealed.map(|(reveal, _)| reveal),
        undone_by: undone_by(sql, id)?,
        seals: row.seals(),
        hash: row.hash,
    })
}

//! Taking an entry's changes back with a new entry.

use std::collections::BTreeSet;

use houserule_rules::Change;
use rusqlite::Connection;

use crate::campaign::Campaign;
use crate::carry::Carrying;
use crate::chain::Row;
use crate::entry::{Actor, By, Entry, EntryId, Kind};
use crate::error::{Error, Result};
use crate::journal;
use crate::screen::sheet_of;
use crate::writer::{Draft, Openness};

/// How far back an undo that names no entry looks.
const RECENT: u32 = 200;

impl Campaign {
    /// The latest action or edit that changed something and still stands: what [`Campaign::undo`] takes back when given no entry.
    pub fn latest_undoable(&self) -> Result<Option<Entry>> {
        self.read(|sql| latest(sql)?.map(|id| journal::entry(sql, Actor::Referee, id)).transpose())
    }

    /// Takes back an entry's changes, unless later entries changed the same fields. Its dice stay in the journal.
    /// Undoing an undo puts the changes back.
    pub fn undo(&self, by: &By, entry: Option<EntryId>) -> Result<Entry> {
        self.rule(by, |writer| {
            let id = match entry {
                Some(id) => id,
                None => latest(writer.sql)?.ok_or_else(|| Error::refused("There is no recent change to undo."))?,
            };
            let row = Row::get(writer.sql, id)?;
            let changes = row.workings()?.changes;
            let refusal = match journal::undone_by(writer.sql, id)? {
                Some(undo) => Some(format!("Entry {id} was undone already, by entry {undo}.")),
                None if row.kind()? == Kind::Rules => Some(
                    "A change of rules is taken back by adopting the earlier text, or setting the switch back.".into(),
                ),
                None => changes.is_empty().then(|| format!("Entry {id} changed nothing, and a roll stands.")),
            };
            if let Some(refusal) = refusal {
                return Err(Error::Refused(refusal));
            }
            let rules_changed = require_unbuilt_on(writer.sql, id, &changes)?;
            let mut inverse: Vec<Change> = changes.iter().rev().map(Change::inverse).collect();
            for change in &mut inverse {
                // A sheet goes as it now is, with whatever later rules gave it.
                if let Change::Removed { id, sheet } = change {
                    *sheet = writer.state.sheet(*id)?.clone();
                }
            }
            let mut draft =
                Draft::new(Kind::Undo, format!("Undid entry {id}: {}", row.account()?.title), Openness::Open);
            if rules_changed {
                // What comes back was written under other rules.
                let (book, world) = (&writer.state.book, writer.state.world.after(&inverse));
                let restored: BTreeSet<_> = inverse.iter().filter_map(sheet_of).collect();
                let carried = Carrying::new(book, book, world).rolling()?.carry(restored);
                inverse.extend(carried.changes);
                draft.account.dice = carried.dice;
            }
            // Undo entries are always known for what they are, so players can tell that something no longer stands.
            let title = format!("Undid entry {id}: {}", row.shown()?.account.title);
            let is_plain = !row.shown()?.is_secret && draft.account.dice.is_empty();
            draft.openness = if is_plain { Openness::Open } else { Openness::Veiled { title: Some(title) } };
            writer.append(draft.about(id).changing(inverse))
        })
    }
}

fn latest(sql: &Connection) -> Result<Option<EntryId>> {
    let mut found = None;
    let recent =
        format!("WHERE id > (SELECT max(id) FROM journal) - {RECENT} AND kind IN ('action', 'edit') ORDER BY id DESC");
    Row::each(sql, &recent, |row| {
        if journal::undone_by(sql, row.id)?.is_none() && !row.workings()?.changes.is_empty() {
            found = Some(row.id);
        }
        Ok(found.is_none())
    })?;
    Ok(found)
}

/// Refuses if a later entry that still stands changed the same things. Gives whether the rules changed since.
fn require_unbuilt_on(sql: &Connection, id: EntryId, changes: &[Change]) -> Result<bool> {
    let mut cancelled = BTreeSet::new();
    let mut rules_changed = false;
    let later = format!("WHERE id > {id} AND kind IN ('action', 'edit', 'undo', 'rules') ORDER BY id DESC");
    Row::each(sql, &later, |row| {
        let kind = row.kind()?;
        rules_changed |= kind == Kind::Rules;
        if cancelled.remove(&row.id) {
            return Ok(true);
        }
        if let Some(undone) = row.about.filter(|undone| kind == Kind::Undo && *undone > id) {
            cancelled.insert(undone);
            return Ok(true);
        }
        // Carrying a sheet over to new rules is no reason to keep it.
        let matters = |change: &&Change| kind != Kind::Rules || !matches!(change, Change::Made { .. });
        let later = row.workings()?.changes;
        if changes.iter().filter(matters).any(|change| later.iter().any(|later| builds_on(later, change))) {
            let advice = if kind == Kind::Rules { "Edit" } else { "Undo that one first, or edit" };
            return Err(Error::refused(format!(
                "Entry {id} cannot be undone, because entry {} ({}) changed the same things since. {advice} the sheet by hand.",
                row.id,
                row.account()?.title,
            )));
        }
        Ok(true)
    })?;
    Ok(rules_changed)
}

fn builds_on(later: &Change, earlier: &Change) -> bool {
    use Change::{Clock, Scheduled, Set, Unscheduled};
    match (earlier, later) {
        (Set { id, field, .. }, Set { id: later_id, field: later_field, .. }) => id == later_id && field == later_field,
        (Clock { .. }, Clock { .. }) => true,
        (Unscheduled(event), Clock { to, .. }) => event.at <= *to,
        (Scheduled(a) | Unscheduled(a), Scheduled(b) | Unscheduled(b)) => {
            a.action == b.action && a.arguments == b.arguments
        }
        _ => sheet_of(earlier).is_some() && sheet_of(earlier) == sheet_of(later),
    }
}

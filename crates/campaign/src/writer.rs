//! Adding entries inside one transaction, each with the part of it that players see.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use houserule_rules::{Change, Rulebook, SheetId, World};
use rusqlite::Connection;
use serde::Serialize;

use crate::chain::{BEFORE_THE_FIRST, Row, Shown};
use crate::entry::{Account, Actor, By, EntryId, Kind, Workings};
use crate::error::{Error, Result};
use crate::screen::{Screen, sheet_of};
use crate::setup::{Arrangement, Setup};
use crate::state::State;
use crate::tokens::{hex, random};
use crate::{journal, store, words};

pub(crate) struct Writer<'a> {
    pub sql: &'a Connection,
    pub actor: Actor,
    request: Option<String>,
    pub state: Arc<State>,
    unsaved: BTreeSet<SheetId>,
}

/// An entry to be added. Its changes are put into words for it.
pub(crate) struct Draft {
    pub kind: Kind,
    pub about: Option<EntryId>,
    pub account: Account,
    pub workings: Workings,
    pub openness: Openness,
}

pub(crate) enum Openness {
    /// Players see all but secret changes, unless it is to do with hidden sheets.
    Open,
    /// Players see public changes, the lines said aloud and, if it is given, the title.
    Veiled { title: Option<String> },
    /// Players see this title alone.
    Title(String),
}

impl Draft {
    pub fn new(kind: Kind, title: impl Into<String>, openness: Openness) -> Draft {
        let account = Account { title: title.into(), ..Account::default() };
        Draft { kind, about: None, account, workings: Workings::default(), openness }
    }

    pub fn about(self, entry: EntryId) -> Draft {
        Draft { about: Some(entry), ..self }
    }

    pub fn changing(mut self, changes: Vec<Change>) -> Draft {
        self.workings.changes = changes;
        self
    }

    pub fn arranging(mut self, arrangement: Arrangement) -> Draft {
        self.workings.arrangements.push(arrangement);
        self
    }
}

impl<'a> Writer<'a> {
    pub fn new(sql: &'a Connection, by: &By, state: Arc<State>) -> Writer<'a> {
        Writer { sql, actor: by.actor, request: by.request.clone(), state, unsaved: BTreeSet::new() }
    }

    /// For a file with no entry yet.
    pub fn beginning(sql: &'a Connection, book: Arc<Rulebook>) -> Writer<'a> {
        let state = State::new(book, World::default(), (0, BEFORE_THE_FIRST.to_owned()), Setup::default());
        Writer { unsaved: BTreeSet::from([SheetId::WORLD]), ..Writer::new(sql, &By::REFEREE, Arc::new(state)) }
    }

    pub fn next_id(&self) -> EntryId {
        self.state.head + 1
    }

    pub fn append(&mut self, mut draft: Draft) -> Result<EntryId> {
        let before = self.state.clone();
        // What is applied is what was read back, so that this process and the next hold the same world.
        let stored: Workings = serde_json::from_str(&json(&draft.workings)?).map_err(too_deep)?;
        serde_json::from_str::<[Account; 1]>(&json(&[&draft.account])?).map_err(too_deep)?;
        let mut after = before.after(&stored);
        if draft.kind != Kind::Rules {
            let name_of = |id| if after.world.sheets.contains_key(&id) { &after } else { &*before }.world.name_of(id);
            draft.workings.effects.extend(words::effects(&stored.changes, &after.book, &after.world, &name_of));
        }
        let shown = self.shown(&draft, &stored.changes, &before, &after);
        let sealed = |whole: String, shown: String| if whole == shown { String::new() } else { whole };
        let mut row = Row {
            id: self.next_id(),
            time: SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64),
            clock: after.world.now,
            actor: self.actor.number(),
            kind: draft.kind.name().to_owned(),
            about: draft.about,
            request: self.request.take(),
            shown: json(&shown)?,
            account: sealed(json(&draft.account)?, json(&shown.account)?),
            workings: sealed(json(&draft.workings)?, json(&shown.workings)?),
            salt: hex(&random::<64>()?),
            hash: String::new(),
        };
        row.shown().map_err(too_deep)?;
        row.hash = row.hash_after(&before.hash);
        row.insert(self.sql)?;
        journal::index(self.sql, &row, &shown, &draft.account, &draft.workings)?;
        self.unsaved.extend(stored.changes.iter().filter_map(sheet_of));
        (after.head, after.hash) = (row.id, row.hash);
        self.state = Arc::new(after);
        Ok(row.id)
    }

    fn shown(&self, draft: &Draft, changes: &[Change], before: &State, after: &State) -> Shown {
        let mut workings = Workings::default();
        let mut is_backstage = false;
        if !changes.is_empty() && !matches!(draft.openness, Openness::Title(_)) {
            let (old, new) = (before.screen(), after.screen());
            let name_of = |id| new.name_of(id).or_else(|| old.name_of(id)).unwrap_or_default();
            workings.changes = old.changes(&new, changes);
            workings.effects = words::effects(&workings.changes, &after.book, &after.world, &name_of);
            let shows_nothing = workings.changes.is_empty() && draft.account.said.is_empty();
            is_backstage = touches_hidden(changes, &old, &new) || (shows_nothing && self.actor.is_referee());
        }
        let title = draft.account.title.clone();
        let by = before.name_of(self.actor).to_owned();
        let title = match &draft.openness {
            Openness::Title(title) => {
                let account = Account { title: title.clone(), ..Account::default() };
                return Shown { by, kind: draft.kind, is_secret: false, account, workings };
            }
            Openness::Open if !is_backstage => {
                workings.explanation.clone_from(&draft.workings.explanation);
                workings.answers.clone_from(&draft.workings.answers);
                return Shown { by, kind: draft.kind, is_secret: false, account: draft.account.clone(), workings };
            }
            Openness::Open if draft.kind == Kind::Undo => Some(title),
            Openness::Open => Some(title).filter(|_| !self.actor.is_referee()),
            Openness::Veiled { title } => title.clone(),
        };
        let kind = if title.is_some() { draft.kind } else { Kind::Secret };
        let account = Account {
            title: title.unwrap_or_else(|| "Behind the screen".to_owned()),
            said: draft.account.said.iter().filter(|said| !said.secret).cloned().collect(),
            error: (kind == Kind::Failed).then(|| "That could not be done. The referee can see why.".to_owned()),
            ..Account::default()
        };
        Shown { by, kind, is_secret: true, account, workings }
    }

    /// Saves what the new entries add up to.
    pub fn finish(self) -> Result<Arc<State>> {
        let State { world, setup, head, hash, .. } = &*self.state;
        self.unsaved.iter().try_for_each(|id| store::save_sheet(self.sql, world, *id))?;
        store::save_summary(self.sql, *head, hash, world, setup)?;
        Ok(self.state)
    }
}

impl State {
    fn after(&self, workings: &Workings) -> State {
        let mut after = self.clone();
        if !workings.changes.is_empty() {
            after.world = Arc::new(self.world.after(&workings.changes));
        }
        workings.arrangements.iter().for_each(|arrangement| after.setup.apply(arrangement));
        if !workings.changes.is_empty() || !workings.arrangements.is_empty() {
            (after.screen, after.players_world) = Default::default();
        }
        after
    }
}

fn touches_hidden(changes: &[Change], before: &Screen, after: &Screen) -> bool {
    changes.iter().filter_map(sheet_of).any(|id| !before.shows(id) && !after.shows(id))
}

fn json(part: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(part)?)
}

fn too_deep(_: impl std::error::Error) -> Error {
    Error::refused("A value is nested too deeply to be kept in a campaign.")
}

//! An open campaign file.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Instant;

use houserule_rules::Rulebook;
use rusqlite::{Connection, TransactionBehavior};

use crate::entry::{Actor, By, Entry, EntryId};
use crate::error::{Error, Result};
use crate::state::State;
use crate::writer::Writer;
use crate::{backup, file, journal, store};

/// Every method may wait on the disk.
#[derive(Debug)]
pub struct Campaign {
    path: PathBuf,
    sql: Mutex<Connection>,
    /// The latest state seen, which is loaded when first needed.
    latest: Mutex<Option<Arc<State>>>,
    /// The state that a write is building on. It lives only during that write, which keeps other processes out.
    being_written: Mutex<Weak<Arc<State>>>,
    backups: Mutex<BackupCheck>,
}

#[derive(Debug, Default)]
struct BackupCheck {
    made: Option<Instant>,
    failure: Option<String>,
}

/// A panic rolls its transaction back, so what it leaves locked is still sound.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Campaign {
    /// Starts a campaign on its own copy of the books and their settings. It never overwrites a file.
    pub fn create(path: impl AsRef<Path>, book: impl Into<Arc<Rulebook>>) -> Result<Campaign> {
        let book = book.into();
        crate::adopt::require_sound(&book)?;
        file::create(path.as_ref(), |sql| {
            let mut writer = Writer::beginning(sql, book.clone());
            writer.begin()?;
            writer.finish().map(drop)
        })?;
        Campaign::open(path)
    }

    /// A newer, damaged or foreign file is refused untouched. An older one is backed up and brought up to date.
    pub fn open(path: impl AsRef<Path>) -> Result<Campaign> {
        let sql = Mutex::new(file::open(path.as_ref(), file::MIGRATIONS)?);
        Ok(Campaign {
            path: path.as_ref().to_owned(),
            sql,
            latest: Mutex::default(),
            being_written: Mutex::default(),
            backups: Mutex::default(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The campaign as it stands, whichever process wrote last. It costs one small query unless something changed,
    /// so compare [`State::head`] to notice changes.
    pub fn state(&self) -> Result<Arc<State>> {
        // Pages need not wait for another thread's disk sync: its write is not acknowledged yet.
        if let Some(state) = locked(&self.being_written).upgrade() {
            return Ok(Arc::clone(&state));
        }
        self.read(|sql| self.fresh(sql))
    }

    fn fresh(&self, sql: &Connection) -> Result<Arc<State>> {
        let (_, hash) = store::head(sql)?;
        let latest = locked(&self.latest).clone();
        match latest {
            Some(state) if state.hash == hash => Ok(state),
            earlier => {
                let state = Arc::new(store::load(sql, earlier.as_deref())?);
                *locked(&self.latest) = Some(state.clone());
                Ok(state)
            }
        }
    }

    pub(crate) fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        file::transact(&mut locked(&self.sql), TransactionBehavior::Deferred, work)
    }

    /// Runs `work`, which gives the entry that answers the request, as one transaction. A repeated request runs nothing.
    pub(crate) fn write(&self, by: &By, work: impl FnOnce(&mut Writer<'_>) -> Result<EntryId>) -> Result<Written> {
        let mut sql = locked(&self.sql);
        self.back_up_if_due(&sql)?;
        let mut built_on = None;
        let written = file::transact(&mut sql, TransactionBehavior::Immediate, |sql| {
            let state = self.fresh(sql)?;
            *locked(&self.being_written) = Arc::downgrade(built_on.insert(Arc::new(state.clone())));
            if matches!(by.actor, Actor::Player(id) if state.player(id).is_none()) {
                return Err(Error::forbidden("You are no longer a player in this campaign."));
            }
            let (id, state, is_repeat) = match journal::requested(sql, by)? {
                Some(id) => (id, state, true),
                None => {
                    let mut writer = Writer::new(sql, by, state);
                    (work(&mut writer)?, writer.finish()?, false)
                }
            };
            Ok(Written { entry: journal::entry(sql, by.actor, id)?, state, is_repeat })
        });
        *locked(&self.being_written) = Weak::new();
        let written = crate::access::without_book_text(by.actor, written)?;
        *locked(&self.latest) = Some(written.state.clone());
        Ok(written)
    }

    /// [`Campaign::write`], for what only the referee may do.
    pub(crate) fn rule(&self, by: &By, work: impl FnOnce(&mut Writer<'_>) -> Result<EntryId>) -> Result<Entry> {
        if !by.actor.is_referee() {
            return Err(Error::forbidden("Only the referee can do that."));
        }
        Ok(self.write(by, work)?.entry)
    }

    /// Copies the file into its backups folder now, as the first write in six hours does by itself. Gives the copy's path.
    pub fn back_up(&self) -> Result<PathBuf> {
        let sql = locked(&self.sql);
        file::in_sqlite(|| backup::make(&sql, &self.path))
    }

    /// Why the last automatic backup could not be made. Play goes on without it, so tell the referee.
    pub fn backup_failure(&self) -> Option<String> {
        locked(&self.backups).failure.clone()
    }

    fn back_up_if_due(&self, sql: &Connection) -> Result<()> {
        if locked(&self.backups).made.is_some_and(|made| made.elapsed() < backup::INTERVAL / 12) {
            return Ok(());
        }
        let failure = file::in_sqlite(|| {
            // A file that cannot be played must not push the good copies out.
            let snapshot = sql.unchecked_transaction()?;
            self.fresh(&snapshot)?;
            drop(snapshot);
            match backup::make_if_due(sql, &self.path) {
                Ok(()) => Ok(None),
                Err(Error::Storage(why)) => Ok(Some(format!("No backup of the campaign could be made: {why}."))),
                Err(error) => Err(error),
            }
        })?;
        *locked(&self.backups) = BackupCheck { made: Some(Instant::now()), failure };
        Ok(())
    }
}

pub(crate) struct Written {
    pub entry: Entry,
    pub state: Arc<State>,
    pub is_repeat: bool,
}

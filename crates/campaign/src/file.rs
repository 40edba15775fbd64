//! The SQLite file: telling ours from others, opening it safely, and bringing it up to date.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, TransactionBehavior};
use rusqlite_migration::{M, Migrations};
use tempfile::TempPath;

use crate::error::{Error, Result};

/// One for each version of the format. Files in the wild have run these, so they can only be added to.
pub(crate) const MIGRATIONS: &[&str] = &[include_str!("migrations/1.sql")];
const APPLICATION_ID: [u8; 4] = *b"HRul";
/// Larger files are checked in full when they are backed up or verified, which keeps opening instant.
const CHECKED_ON_OPENING: u64 = 1 << 20;

/// Closing any handle on a file drops all of this process's POSIX locks on it, so the header is only read
/// while no thread is inside SQLite.
static IN_SQLITE: RwLock<()> = RwLock::new(());

/// Must not be nested.
pub(crate) fn in_sqlite<T>(work: impl FnOnce() -> T) -> T {
    let _guard = IN_SQLITE.read().unwrap_or_else(PoisonError::into_inner);
    work()
}

pub(crate) fn open(path: &Path, migrations: &[&str]) -> Result<Connection> {
    let size = recognise(path)?;
    in_sqlite(|| {
        let mut sql = connect(path)?;
        let version: u32 = sql.pragma_query_value(None, "user_version", |row| row.get(0))?;
        let version = version as usize;
        if version > migrations.len() {
            return Err(Error::Newer(path.to_owned()));
        }
        if size <= CHECKED_ON_OPENING {
            require_sound(&sql)?;
        }
        if version < migrations.len() {
            crate::backup::before_migration(&sql, path, version)?;
            migrate(&mut sql, migrations)?;
        }
        Ok(sql)
    })
}

/// Reads the header directly, because SQLite may write to a database merely on opening it. Gives the file's size.
fn recognise(path: &Path) -> Result<u64> {
    let _guard = IN_SQLITE.write().unwrap_or_else(PoisonError::into_inner);
    let about = std::fs::metadata(path).map_err(|error| match error.kind() {
        ErrorKind::NotFound => Error::Missing(path.to_owned()),
        _ => error.into(),
    })?;
    let mut header = Vec::new();
    if about.is_file() {
        File::open(path)?.take(100).read_to_end(&mut header)?;
    }
    if !header.starts_with(b"SQLite format 3\0") || header.get(68..72) != Some(&APPLICATION_ID) {
        return Err(Error::Foreign(path.to_owned()));
    }
    Ok(about.len())
}

fn connect(path: &Path) -> Result<Connection> {
    // An absolute path cannot be taken for a `file:` address or for `:memory:`.
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut sql = Connection::open_with_flags(std::path::absolute(path)?, flags)?;
    // SQLite's own handler backs off to 100 ms, which a reader at the table would feel. This waits half a minute.
    sql.busy_handler(Some(|tries| {
        std::thread::sleep(Duration::from_millis(2));
        tries < 15_000
    }))?;
    sql.set_prepared_statement_cache_capacity(48);
    sql.execute_batch("PRAGMA trusted_schema = OFF; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON;")?;
    Ok(sql)
}

fn migrate(sql: &mut Connection, migrations: &[&str]) -> Result<()> {
    Migrations::new(migrations.iter().map(|step| M::up(step)).collect()).to_latest(sql).map_err(|error| match error {
        rusqlite_migration::Error::RusqliteError { err, .. } => err.into(),
        other => Error::Damaged(other.to_string()),
    })
}

pub(crate) fn require_sound(sql: &Connection) -> Result<()> {
    let finding: String = sql.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    if finding == "ok" { Ok(()) } else { Err(Error::Damaged(finding.replace('\n', " "))) }
}

/// Runs `work` in a transaction, which commits only if it succeeds.
pub(crate) fn transact<T>(
    sql: &mut Connection,
    behaviour: TransactionBehavior,
    work: impl FnOnce(&Connection) -> Result<T>,
) -> Result<T> {
    in_sqlite(|| {
        if matches!(behaviour, TransactionBehavior::Immediate) {
            // Another tool may have switched the file to a log that a copy would leave behind.
            sql.pragma_update(None, "journal_mode", "DELETE")?;
        }
        let transaction = sql.transaction_with_behavior(behaviour)?;
        let result = work(&transaction)?;
        transaction.commit()?;
        Ok(result)
    })
}

/// Makes a campaign file that appears whole or not at all, and never in place of another file.
pub(crate) fn create(path: &Path, fill: impl FnOnce(&Connection) -> Result<()>) -> Result<()> {
    // SQLite would roll a new file back with a log that a crash left to an older one.
    for taken in [path.to_owned(), with_suffix(path, "-journal"), with_suffix(path, "-wal")] {
        if taken.symlink_metadata().is_ok() {
            return Err(Error::Exists(taken));
        }
    }
    let unfinished = unfinished_beside(path)?;
    let mut sql = connect(&unfinished)?;
    sql.pragma_update(None, "application_id", i32::from_be_bytes(APPLICATION_ID))?;
    migrate(&mut sql, MIGRATIONS)?;
    transact(&mut sql, TransactionBehavior::Immediate, fill)?;
    drop(sql);
    finish(unfinished, path)
}

pub(crate) const UNFINISHED: &str = ".unfinished-";

pub(crate) fn unfinished_beside(path: &Path) -> Result<TempPath> {
    let folder = folder_of(path);
    if !folder.is_dir() {
        return Err(Error::refused(format!("There is no folder {}.", folder.display())));
    }
    Ok(tempfile::Builder::new().prefix(UNFINISHED).tempfile_in(folder)?.into_temp_path())
}

/// Gives a finished file its name, durably, unless that name is taken.
pub(crate) fn finish(unfinished: TempPath, path: &Path) -> Result<()> {
    File::options().write(true).open(&unfinished)?.sync_all()?;
    unfinished.persist_noclobber(path).map_err(|failure| match failure.error.kind() {
        ErrorKind::AlreadyExists => Error::Exists(path.to_owned()),
        _ => failure.error.into(),
    })?;
    // Only some systems can sync a folder.
    let _ = File::open(folder_of(path)).and_then(|folder| folder.sync_all());
    Ok(())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn version(path: &Path) -> u32 {
        Connection::open(path).unwrap().pragma_query_value(None, "user_version", |row| row.get(0)).unwrap()
    }

    #[test]
    fn a_migration_is_backed_up_first_and_runs_whole_or_not_at_all() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("old.campaign");
        create(&path, |_| Ok(())).unwrap();
        let current = MIGRATIONS.len() as u32;

        let broken = [MIGRATIONS, &["CREATE TABLE later (x); SELECT * FROM nowhere;"]].concat();
        assert!(open(&path, &broken).is_err());
        assert_eq!(version(&path), current);

        open(&path, &[MIGRATIONS, &["CREATE TABLE later (x);"]].concat()).unwrap();
        assert_eq!(version(&path), current + 1);
        let copies: Vec<_> =
            with_suffix(&path, ".backups").read_dir().unwrap().map(|copy| copy.unwrap().path()).collect();
        assert_eq!(copies.len(), 1);
        assert_eq!(version(&copies[0]), current);
    }

    #[test]
    fn commits_are_synced_to_the_one_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new.campaign");
        create(&path, |_| Ok(())).unwrap();
        let sql = open(&path, MIGRATIONS).unwrap();
        let number = |name| sql.pragma_query_value(None, name, |row| row.get::<_, i64>(0)).unwrap();
        assert_eq!((number("synchronous"), number("fullfsync")), (3, 1));
        assert_eq!(sql.pragma_query_value(None, "journal_mode", |row| row.get::<_, String>(0)).unwrap(), "delete");
    }
}

//! Whole copies of the file, in a folder beside it.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rusqlite::{Connection, OptionalExtension};

use crate::error::{Error, Result};
use crate::file::{UNFINISHED, finish, require_sound, unfinished_beside, with_suffix};

const KEPT: usize = 5;
/// Long enough that the copies reach back over several evenings.
pub(crate) const INTERVAL: Duration = Duration::from_hours(6);

/// The folder, and how this campaign's copies are named in it.
struct Backups {
    folder: PathBuf,
    /// Holds part of the first entry's hash, so that a new campaign under an old name never rotates out the old one's copies.
    prefix: String,
    /// The latest entry's number and part of its hash, which tells apart two histories after a copy was restored.
    latest: String,
}

impl Backups {
    fn of(sql: &Connection, path: &Path) -> Result<Backups> {
        let at_end = |order: &str| -> Result<(u32, String)> {
            let query = format!("SELECT id, hash FROM journal ORDER BY id {order} LIMIT 1");
            let (id, hash): (u32, String) =
                sql.query_row(&query, [], |row| row.try_into()).optional()?.unwrap_or_default();
            Ok((id, hash.chars().filter(char::is_ascii_hexdigit).take(6).collect()))
        };
        let ((_, first), (head, hash)) = (at_end("ASC")?, at_end("DESC")?);
        let folder = with_suffix(path, ".backups");
        Ok(Backups { folder, prefix: format!("{first}-"), latest: format!("{head:06}-{hash}") })
    }

    /// Oldest first.
    fn starting_with(&self, prefix: &str) -> Vec<(SystemTime, PathBuf)> {
        let files = self.folder.read_dir().into_iter().flatten().flatten();
        let mut found: Vec<_> = (files.filter(|file| file.file_name().to_string_lossy().starts_with(prefix)))
            .filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file.path())))
            .collect();
        found.sort();
        found
    }

    fn rotating(&self) -> Vec<(SystemTime, PathBuf)> {
        self.starting_with(&format!("{}entry-", self.prefix))
    }

    fn copy(&self, sql: &Connection, label: &str) -> Result<PathBuf> {
        require_sound(sql)?;
        let copy = self.folder.join(format!("{}{label}entry-{}.campaign", self.prefix, self.latest));
        std::fs::create_dir_all(&self.folder)?;
        let unfinished = unfinished_beside(&copy)?;
        let target = std::path::absolute(&unfinished)?;
        sql.execute("VACUUM INTO CAST(? AS TEXT)", [target.as_os_str().as_encoded_bytes()])?;
        match finish(unfinished, &copy) {
            Ok(()) | Err(Error::Exists(_)) => Ok(copy),
            Err(error) => Err(error),
        }
    }
}

fn is_old(made: SystemTime) -> bool {
    !made.elapsed().is_ok_and(|age| age < INTERVAL)
}

pub(crate) fn make(sql: &Connection, path: &Path) -> Result<PathBuf> {
    let backups = Backups::of(sql, path)?;
    let copy = backups.copy(sql, "")?;
    let abandoned = backups.starting_with(UNFINISHED).into_iter().filter(|(made, _)| is_old(*made));
    let others = backups.rotating().into_iter().filter(|(_, other)| *other != copy);
    for (_, surplus) in others.rev().skip(KEPT - 1).chain(abandoned) {
        // Another process may be tidying too, and a copy too many does no harm.
        let _ = std::fs::remove_file(surplus);
    }
    Ok(copy)
}

pub(crate) fn make_if_due(sql: &Connection, path: &Path) -> Result<()> {
    if Backups::of(sql, path)?.rotating().last().is_none_or(|(made, _)| is_old(*made)) {
        make(sql, path)?;
    }
    Ok(())
}

/// This copy is never rotated out.
pub(crate) fn before_migration(sql: &Connection, path: &Path, version: usize) -> Result<()> {
    Backups::of(sql, path)?.copy(sql, &format!("format-{version}-")).map(drop)
}

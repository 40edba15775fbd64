//! Why something was not done. After any of these the campaign is as it was.

use std::path::PathBuf;

use houserule_rules::{Diagnostic, Rulebook};
use rusqlite::ErrorCode;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request cannot be met as it stands. The sentence says why, and is safe to show to whoever asked.
    #[error("{0}")]
    Refused(String),
    /// A player asked for what is the referee's or another player's.
    #[error("{0}")]
    Forbidden(String),
    /// Errors in the books or in typed text. `marked` shows them over their lines.
    #[error("{message}")]
    Rules { message: String, marked: String },
    #[error("There is no campaign at {}. Make one with `houserule campaign new`.", .0.display())]
    Missing(PathBuf),
    #[error("{} already exists, and was left as it is. Choose another name.", .0.display())]
    Exists(PathBuf),
    #[error("{} is not a houserule campaign, and was left as it is.", .0.display())]
    Foreign(PathBuf),
    #[error("{} was saved by a newer houserule, and was left as it is. Update houserule to open it.", .0.display())]
    Newer(PathBuf),
    #[error(
        "The campaign file is damaged ({0}), and was left as it is. Look for a copy in the .backups folder beside it."
    )]
    Damaged(String),
    #[error("The campaign file cannot be used: {0}. Nothing was changed.")]
    Storage(String),
    #[error("The export could not be written: {0}.")]
    Unwritten(std::io::Error),
}

impl Error {
    pub(crate) fn refused(sentence: impl Into<String>) -> Error {
        Error::Refused(sentence.into())
    }

    pub(crate) fn forbidden(sentence: impl Into<String>) -> Error {
        Error::Forbidden(sentence.into())
    }

    pub(crate) fn rules(faults: &[Diagnostic], book: &Rulebook, typed: &str) -> Error {
        let errors = || faults.iter().filter(|fault| fault.is_error());
        Error::Rules {
            message: errors().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"),
            marked: errors().map(|fault| fault.render(&book.sources, typed, false)).collect::<Vec<_>>().join("\n\n"),
        }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Error {
        let storage = |why: &str| Error::Storage(why.to_owned());
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => storage("the disk is full"),
            Some(ErrorCode::SystemIoFailure) => storage("the disk is full or failing"),
            Some(ErrorCode::DatabaseBusy) => storage("another program is keeping it locked"),
            Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
                storage("it or its folder is read-only, or it was moved or replaced while open")
            }
            Some(ErrorCode::OutOfMemory | ErrorCode::TooBig) => Error::Storage(error.to_string()),
            _ => Error::Damaged(error.to_string()),
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Error {
        if error.is_io() { Error::Storage(error.to_string()) } else { Error::Damaged(error.to_string()) }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Error {
        Error::Storage(error.to_string())
    }
}

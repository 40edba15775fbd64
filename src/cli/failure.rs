//! How a command ends when it cannot do its job.

use std::io::ErrorKind;
use std::process::ExitCode;

use houserule::rules::{Diagnostic, Rulebook, Span};

use super::output;

/// More would scroll the first out of sight, and `check` shows them all.
const FAULTS_SHOWN: usize = 10;

pub type Done<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// A fault in the input, ready to print.
    Input(String),
    /// A fault in the input that has already been shown.
    Shown,
    /// Whoever was reading has stopped, as `head` does.
    Unread,
}

impl Failure {
    /// `message` is one or more sentences.
    pub fn new(message: impl std::fmt::Display) -> Failure {
        Failure::of(&Rulebook::default(), "", &[Diagnostic::error(Span::NOWHERE, message.to_string())])
    }

    /// The errors among these, pointing into the books or the `typed` expression.
    pub fn of(book: &Rulebook, typed: &str, faults: &[Diagnostic]) -> Failure {
        let mut errors = faults.iter().filter(|fault| fault.is_error());
        let mut shown: Vec<_> =
            errors.by_ref().take(FAULTS_SHOWN).map(|fault| fault.render(&book.sources, typed, true)).collect();
        if let more @ 1.. = errors.count() {
            shown.push(format!("… and {more} more, which `houserule check` shows."));
        }
        Failure::Input(shown.join("\n\n"))
    }

    /// Prints it on standard error, and gives the exit status.
    pub fn report(&self) -> ExitCode {
        match self {
            Failure::Input(message) => output::aside(message),
            Failure::Shown => {}
            Failure::Unread => return ExitCode::SUCCESS,
        }
        ExitCode::FAILURE
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Failure {
        if error.kind() == ErrorKind::BrokenPipe { Failure::Unread } else { Failure::new(format!("{error}.")) }
    }
}

impl From<houserule::Error> for Failure {
    fn from(error: houserule::Error) -> Failure {
        Failure::new(error)
    }
}

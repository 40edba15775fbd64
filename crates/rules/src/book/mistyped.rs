//! What may have been meant by typed text that is no code.

use super::{DefBody, Meaning, Rulebook};
use crate::diagnostic::Diagnostic;
use crate::names::did_you_mean;
use crate::source::{FileId, Span};

impl Rulebook {
    /// A better message than the parser's, if the text looks like a command or a table's heading.
    pub(crate) fn mistyped(&self, typed: &str) -> Option<Diagnostic> {
        self.call_without_brackets(typed).or_else(|| self.unknown_heading(typed))
    }

    /// As in `hurt orm 1`.
    fn call_without_brackets(&self, typed: &str) -> Option<Diagnostic> {
        let (name, rest) = typed.trim().split_once(' ').filter(|_| !typed.contains(['(', '[', '{', ';', '\n']))?;
        let Meaning::Def(id) = self.resolve(name, self.top()) else { return None };
        let DefBody::Routine { .. } = self.def(id).body else { return None };
        let is_parted = rest.contains([',', '"']);
        let arguments =
            if is_parted { rest.trim().into() } else { rest.split_whitespace().collect::<Vec<_>>().join(", ") };
        let message = format!("`{name}` takes its arguments in brackets.");
        Some(
            Diagnostic::error(Span::new(FileId::TYPED, 0..typed.len()), message)
                .hint(format!("Write `{name}({arguments})`.")),
        )
    }

    /// Plain words, the first a capital or near a real heading.
    fn unknown_heading(&self, typed: &str) -> Option<Diagnostic> {
        if !typed.chars().all(|letter| letter.is_alphabetic() || " '’-&".contains(letter)) {
            return None;
        }
        let titles = || self.defs.iter().rev().filter_map(|def| Some(def.body.as_table()?.title.as_str()));
        let wanted = typed.trim().to_lowercase();
        let longer = || {
            titles().find(|title| title.contains(' ') && wanted.contains(' ') && title.to_lowercase().contains(&wanted))
        };
        let near = did_you_mean(typed, titles()).or_else(|| longer().map(|title| format!("Did you mean `{title}`?")));
        let general = || "Give its book with `-b`. `houserule list` shows a book's tables.".into();
        let hint = near.or_else(|| typed.starts_with(char::is_uppercase).then(general))?;
        Some(
            Diagnostic::error(Span::new(FileId::TYPED, 0..typed.len()), format!("No table is headed “{typed}”."))
                .hint(hint),
        )
    }
}

//! Where a command's product goes: standard output, or a file.

use std::fs;
use std::path::{Path, PathBuf};

use clap::{ValueEnum, ValueHint};
use houserule::rules::names::listed;

use super::failure::{Done, Failure};
use super::output::{self, Output};
use super::save;

#[derive(clap::Args)]
pub struct Target {
    /// A file to write, in place of standard output
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::AnyPath)]
    pub output: Option<PathBuf>,
    /// Write over files that are there
    #[arg(long)]
    pub force: bool,
}

impl Target {
    /// A name with no ending is a folder, as is one that is there.
    pub fn folder(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| path.is_dir() || path.extension().is_none())
    }

    /// The one asked for, else the one that the file's ending names, else the first.
    pub fn format<F: ValueEnum>(&self, asked: Option<F>) -> Done<F> {
        let ending = self.output.as_ref().filter(|_| self.folder().is_none()).and_then(|path| path.extension());
        match (asked, ending.map(|ending| ending.to_string_lossy())) {
            (Some(format), _) => Ok(format),
            (None, None) => Ok(F::value_variants()[0].clone()),
            (None, Some(ending)) => F::from_str(&ending, true).map_err(|_| {
                let formats = F::value_variants()
                    .iter()
                    .filter_map(|format| Some(format.to_possible_value()?.get_name().to_owned()));
                Failure::new(format!(
                    "This cannot be written as `.{ending}`. Choose {} with --format.",
                    listed(formats, "or")
                ))
            }),
        }
    }

    /// Refuses before any work is done.
    pub fn require_room(&self) -> Done {
        self.output.iter().try_for_each(|path| self.require_free(path))
    }

    pub fn require_free(&self, path: &Path) -> Done {
        if self.force { Ok(()) } else { save::require_new(path, ", or add --force") }
    }

    pub fn write(&self, text: &str, what: &str, out: &mut Output) -> Done {
        let Some(path) = &self.output else { return out.piece(output::PLAIN, text) };
        self.require_free(path)?;
        self.save(path, text)?;
        out.line(format!("Wrote {what} to {}.", path.display()))
    }

    pub fn save(&self, path: &Path, text: &str) -> Done {
        // Without the mark, Excel misreads every letter beyond ASCII.
        let is_marked = !text.is_ascii() && path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("csv"));
        let text = format!("{}{text}", if is_marked { "\u{feff}" } else { "" });
        if self.force {
            fs::write(path, text).map_err(|error| save::unwritable(path, &error))
        } else {
            save::new_file(path, text.as_bytes())
        }
    }
}

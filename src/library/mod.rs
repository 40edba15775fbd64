//! Where books come from: the built-ins, files and folders.

mod built_in;
pub(crate) mod delimited;
pub(crate) mod disk;
pub(crate) mod format;
pub(crate) mod rows;
#[cfg(feature = "spreadsheets")]
mod spreadsheet;

use std::path::{Path, PathBuf};

pub use built_in::built_in_names;
use houserule_rules::names::{did_you_mean, listed};
use houserule_rules::{BookText, Library};

/// The built-in books, and those on the disk. A built-in's name always means the built-in; `./name` is a path.
#[derive(Clone, Copy, Debug, Default)]
pub struct Files;

impl Library for Files {
    fn open(&self, name: &str, from: Option<&BookText>) -> Result<BookText, String> {
        if let Some(book) = built_in::open(name) {
            return Ok(book);
        }
        match from {
            None => disk::open(&find(PathBuf::from(name)).ok_or_else(|| unknown(name))?),
            Some(book) => disk::open(&beside(book, name)?),
        }
    }
}

/// A name may leave out `.md`.
fn find(path: PathBuf) -> Option<PathBuf> {
    let with_ending = path.with_added_extension("md");
    [path, with_ending].into_iter().find(|path| path.exists())
}

/// The book that an `extends` names. A downloaded book is untrusted, so it reaches nothing outside its own folder.
fn beside(book: &BookText, name: &str) -> Result<PathBuf, String> {
    let home = Path::new(&book.id);
    let folder = if home.is_dir() { Some(home) } else { home.parent() };
    let folder = folder.filter(|_| home.is_absolute()).ok_or_else(|| unknown(name))?;
    // The same words whether or not the file exists, so that a book cannot probe the disk.
    let outside = || {
        format!(
            "`{name}` is outside this book's folder, where `extends` does not reach. Move it beside the book, or give both books with `-b`."
        )
    };
    let leaves = Path::new(name)
        .components()
        .any(|part| !matches!(part, std::path::Component::Normal(_) | std::path::Component::CurDir));
    if leaves {
        return Err(outside());
    }
    let path = find(folder.join(name)).ok_or_else(|| unknown(name))?;
    let real = path.canonicalize().map_err(|error| disk::unreadable(&path, &error))?;
    if !real.starts_with(folder) {
        return Err(outside());
    }
    if home.is_dir() {
        return Err(format!(
            "`{name}` is already part of this book, as is every file in its folder. Remove the `extends` line."
        ));
    }
    // Messages then name it as they name the book that extends it.
    let as_named =
        book.files.first().and_then(|file| Path::new(&file.path).parent()).zip(path.strip_prefix(folder).ok());
    let as_named = as_named.map(|(parent, rest)| parent.join(rest));
    Ok(as_named.filter(|path| path.canonicalize().is_ok_and(|same| same == real)).unwrap_or(real))
}

fn unknown(name: &str) -> String {
    let names = built_in_names();
    let hint = did_you_mean(name, names.iter().map(String::as_str));
    let hint = hint.unwrap_or_else(|| format!("The built-in books are {}.", listed(&names, "and")));
    format!("There is no file, folder or built-in book named `{name}`. {hint}")
}

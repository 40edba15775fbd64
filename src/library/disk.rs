//! Books that are a file, or a folder of them.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use houserule_rules::{BookText, FileText, limits, markdown};

use super::format::{self, Format};

/// What site generators and package managers leave among the notes.
const SKIPPED_FOLDERS: [&str; 3] = ["_site", "node_modules", "vendor"];

pub fn open(path: &Path) -> Result<BookText, String> {
    let real = path.canonicalize().map_err(|error| unreadable(path, &error))?;
    let (name, files) = if real.is_dir() {
        (real.file_name(), folder(path)?)
    } else {
        let text = format::to_markdown(&shown(path), &bytes(path)?)?;
        (path.file_stem(), vec![FileText { path: shown(path), text: text.into() }])
    };
    let name = name.unwrap_or_default().to_string_lossy().into_owned();
    Ok(BookText { id: real.to_string_lossy().into_owned(), name, files })
}

fn folder(path: &Path) -> Result<Vec<FileText>, String> {
    let mut files = Vec::new();
    let mut size = 0;
    for file in files_under(path, &|format| !matches!(format, Format::Json | Format::Text))? {
        let path = shown(&file);
        let bytes = bytes(&file);
        let holds_rules = || bytes.as_ref().is_ok_and(|bytes| bytes.windows(7).any(|fence| fence == b"```rule"));
        let text = match bytes.as_ref().map_err(String::clone).and_then(|bytes| format::to_markdown(&path, bytes)) {
            Ok(text) => text,
            // The other notes still roll, but a book without some of its rules would give wrong results.
            Err(reason) if !holds_rules() => markdown::unreadable(&reason),
            Err(reason) => return Err(reason),
        };
        size += text.len();
        if size > limits::BOOK_BYTES {
            return Err(format!(
                "The files of a book may hold 64 MiB in all, and `{path}` passes that limit. Name a smaller folder."
            ));
        }
        files.push(FileText { path, text: text.into() });
    }
    if files.is_empty() {
        return Err(format!("The folder `{}` holds no Markdown, CSV, TSV or spreadsheet file.", shown(path)));
    }
    Ok(files)
}

/// In name order. Hidden files are left out, and so are symbolic links, which lead either outside or to a file that is read anyway.
pub fn files_under(folder: &Path, is_wanted: &dyn Fn(Format) -> bool) -> Result<Vec<PathBuf>, String> {
    let mut files = Vec::new();
    let mut folders = vec![folder.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder).map_err(|error| unreadable(&folder, &error))? {
            let entry = entry.map_err(|error| unreadable(&folder, &error))?;
            let kind = entry.file_type().map_err(|error| unreadable(&entry.path(), &error))?;
            let name = entry.file_name();
            let name = name.to_string_lossy();
            // `~$` starts the lock file of an open spreadsheet.
            if name.starts_with(['.', '~']) {
                continue;
            }
            if kind.is_dir() && !SKIPPED_FOLDERS.contains(&&*name) {
                folders.push(entry.path());
            } else if kind.is_file() && Format::of(&name).is_some_and(is_wanted) {
                files.push(entry.path());
            }
        }
    }
    files.sort();
    Ok(files)
}

pub fn bytes(path: &Path) -> Result<Vec<u8>, String> {
    let file = fs::File::open(path).map_err(|error| unreadable(path, &error))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len()).min(limits::FILE_BYTES as u64);
    let mut bytes = Vec::with_capacity(size as usize + 1);
    // One byte too many is enough to refuse it by.
    file.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(|error| unreadable(path, &error))?;
    Ok(bytes)
}

pub fn shown(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

pub fn unreadable(path: &Path, error: &io::Error) -> String {
    format!("`{}` cannot be read: {}.", shown(path), error.kind())
}

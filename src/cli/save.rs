//! Writing files without losing one that is there.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::failure::{Done, Failure};
use super::output;

/// Where this system keeps a program's data.
pub fn data_folder() -> Option<PathBuf> {
    Some(dirs::data_local_dir()?.join("houserule"))
}

/// `otherwise` ends the advice, as in `, or add --force`.
pub fn require_new(path: &Path, otherwise: &str) -> Done {
    if path.symlink_metadata().is_ok() {
        return Err(Failure::new(format!(
            "`{}` already exists, and is left as it is. Choose another name{otherwise}.",
            path.display()
        )));
    }
    Ok(())
}

/// A file that could not be written whole is not left behind.
pub fn new_file(path: &Path, bytes: &[u8]) -> Done {
    let mut file = File::create_new(path).map_err(|error| unwritable(path, &error))?;
    file.write_all(bytes).map_err(|error| {
        let _ = fs::remove_file(path);
        unwritable(path, &error)
    })
}

pub fn unwritable(path: &Path, error: &std::io::Error) -> Failure {
    Failure::new(format!("`{}` cannot be written: {}.", path.display(), error.kind()))
}

pub fn note(notes: &[String]) {
    notes.iter().for_each(|note| output::aside(format_args!("note: {}", output::harmless(note))));
}

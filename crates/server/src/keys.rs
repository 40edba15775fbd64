//! The referee's secrets.

use std::io::{self, Write};
use std::path::Path;

use houserule_campaign::tokens;

use crate::Error;

pub(crate) struct Keys {
    /// In the link that the terminal shows. It lasts as long as this server.
    pub link: String,
    /// What the link is swapped for. It is kept in the data folder, so open tabs outlive a restart.
    pub cookie: String,
}

impl Keys {
    pub fn load(folder: &Path) -> Result<Keys, Error> {
        let path = folder.join("referee.key");
        let cookie = match std::fs::read_to_string(&path) {
            Ok(kept) if kept.len() == tokens::LENGTH && kept.bytes().all(|byte| byte.is_ascii_hexdigit()) => kept,
            _ => {
                let fresh = tokens::fresh()?;
                keep(&fresh, folder, &path).map_err(|cause| Error::DataFolder { folder: folder.to_owned(), cause })?;
                fresh
            }
        };
        Ok(Keys { link: tokens::fresh()?, cookie })
    }
}

fn keep(token: &str, folder: &Path, path: &Path) -> io::Result<()> {
    std::fs::create_dir_all(folder)?;
    // A temporary file is made readable by its owner alone.
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(token.as_bytes())?;
    Ok(file.persist(path).map(drop)?)
}

//! The referee's secrets.

use std::io::{self, Write};
use std::path::Path;

use sha2::{Digest, Sha256};

const TOKEN_BYTES: usize = 32;

pub(crate) struct Keys {
    /// In the link that the terminal shows. It lasts as long as this server.
    pub link: String,
    /// What the link is swapped for. It is kept in the data folder, so open tabs outlive a restart.
    pub cookie: String,
}

impl Keys {
    pub fn load(folder: &Path) -> io::Result<Keys> {
        let path = folder.join("referee.key");
        let cookie = match std::fs::read_to_string(&path) {
            Ok(kept) if kept.len() == 2 * TOKEN_BYTES && kept.bytes().all(|byte| byte.is_ascii_hexdigit()) => kept,
            _ => {
                let fresh = token()?;
                std::fs::create_dir_all(folder)?;
                // A temporary file is made readable by its owner alone.
                let mut file = tempfile::NamedTempFile::new_in(folder)?;
                file.write_all(fresh.as_bytes())?;
                file.persist(&path)?;
                fresh
            }
        };
        Ok(Keys { link: token()?, cookie })
    }
}

fn token() -> io::Result<String> {
    let mut bytes = [0; TOKEN_BYTES];
    getrandom::fill(&mut bytes).map_err(|cause| io::Error::other(cause.to_string()))?;
    Ok(hex(&bytes))
}

/// SHA-256, in hexadecimal.
pub(crate) fn digest(text: &str) -> String {
    hex(&Sha256::digest(text))
}

/// Compares digests, so that the time taken does not tell how much of a guess is right.
pub(crate) fn matches(guess: &str, secret: &str) -> bool {
    Sha256::digest(guess) == Sha256::digest(secret)
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

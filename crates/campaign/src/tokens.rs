//! Random tokens and SHA-256 digests, in hexadecimal.

use std::fmt::Write;

use sha2::{Digest, Sha256};

use crate::error::{Error, Result};

/// The digits of a token.
pub const LENGTH: usize = 64;

/// 256 bits of the system's randomness.
pub fn fresh() -> Result<String> {
    Ok(hex(&random::<{ LENGTH / 2 }>()?))
}

pub fn digest(text: &str) -> String {
    sha256(&[text.as_bytes()])
}

/// Compares digests, so that the time taken does not tell how much of a guess is right.
pub fn matches(guess: &str, token: &str) -> bool {
    Sha256::digest(guess) == Sha256::digest(token)
}

pub(crate) fn sha256(parts: &[&[u8]]) -> String {
    let mut hasher = Sha256::new();
    parts.iter().for_each(|part| hasher.update(part));
    hex(&hasher.finalize())
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(2 * bytes.len());
    // Writing to a string cannot fail.
    let _ = bytes.iter().try_for_each(|byte| write!(text, "{byte:02x}"));
    text
}

/// From the system.
pub(crate) fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| Error::refused(format!("The system gives no randomness: {error}.")))?;
    Ok(bytes)
}

//! Foundry VTT's RollTable documents, versions 12 and 13.

mod formula;
mod read;
mod text;
mod write;

pub use read::{is_table, read};
pub use write::{Version, keep_rollable, write};

/// Foundry's ranges have two ends, so this far out stands for an open one.
const OPEN_END: i64 = 999_999_999;

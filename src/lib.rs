#![doc = include_str!("../docs/library.md")]

pub mod exchange;
mod game;
pub mod library;

pub use game::{Error, Game, Roll, fresh_rng};
/// The engine, for all that [`Game`] leaves out.
pub use houserule_rules as rules;

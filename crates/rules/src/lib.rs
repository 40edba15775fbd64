//! The houserule engine: reads Markdown rulebooks, then rolls, solves and simulates them.
//!
//! It knows no game, and uses no files, clock or randomness but what it is handed.

pub mod book;
mod code;
mod compile;
mod diagnostic;
pub mod dice;
mod fault;
mod formula;
pub mod limits;
mod machine;
pub mod markdown;
pub mod names;
mod odds;
mod run;
mod simulate;
mod solve;
mod source;
pub mod syntax;
pub mod table;
mod value;
mod world;

pub use book::{BookText, Library, Rulebook, Shelf};
pub use dashu_int::{IBig, UBig};
pub use dashu_ratio::RBig;
pub use diagnostic::{Diagnostic, Severity};
pub use dice::{DieRoll, Rng};
pub use fault::Fault;
pub use formula::Formula;
pub use odds::*;
pub use run::*;
pub use source::{FileId, FileText, Location, Sources, Span};
pub use value::{Arithmetic, Blank, Comparison, List, Record, Shape, SheetId, TableRef, Text, Value};
pub use world::{Change, Event, Sheet, World};

/// Runs one level of a recursion whose depth the input decides, on a fresh stack if this one is nearly used.
#[inline]
pub(crate) fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, level)
}

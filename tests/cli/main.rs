//! The real binary, used as a referee would use it.

mod harness;
mod usage;

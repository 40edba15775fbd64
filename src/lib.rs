//! houserule

pub mod exchange;
pub mod library;

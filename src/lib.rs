//! houserule

pub mod library;

//! The houserule browser table.

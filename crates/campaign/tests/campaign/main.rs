mod book_changes;
mod by_hand;
mod files;
mod journal;
mod players;
mod questions;
mod table;
mod tampering;

//! houserule campaigns: sheets and a chained journal in one SQLite file.
//!
//! A [`Campaign`] can be shared between threads, and other processes may have the same file open. Reading starts from
//! [`Campaign::state`]. Every write takes a [`By`], checks that this person may do it, and adds to the journal.
//!
//! | To | See |
//! |---|---|
//! | make, open and copy the file | [`Campaign::create`], [`Campaign::open`], [`Campaign::back_up`], [`Campaign::export`], [`Campaign::import`] |
//! | play | [`Campaign::run`], [`Campaign::answer`], [`Campaign::cancel`], [`State::questions`], [`State::odds`] |
//! | put things right | [`Campaign::edit`], [`Campaign::remove`], [`Campaign::undo`], [`Campaign::skip`] |
//! | change the rules | [`State::preview`], [`Campaign::adopt`], [`Campaign::set_switches`] |
//! | let players in | [`Campaign::add_player`], [`Campaign::share_sheets`], [`State::world_for`], [`State::view`] |
//! | read the journal | [`Campaign::entries`], [`Campaign::entry`], [`Campaign::reveal`], [`Campaign::verify`] |

mod access;
mod adopt;
mod backup;
mod campaign;
mod carry;
mod chain;
mod edit;
mod entry;
mod error;
mod file;
mod journal;
mod play;
mod players;
mod replay;
mod screen;
mod setup;
mod state;
mod store;
mod task;
pub mod tokens;
mod transfer;
mod turn;
mod undo;
mod verify;
mod words;
mod writer;

pub use adopt::{Preview, Unveil};
pub use campaign::Campaign;
pub use edit::Reveal;
pub use entry::{Account, Actor, Answered, By, Entry, EntryId, Kind, Proof, Workings};
pub use error::{Error, Result};
pub use journal::Filter;
pub use play::{Receipt, Reply};
pub use setup::{Arrangement, Player, PlayerId};
pub use state::{OpenQuestion, State};
pub use task::{Request, Task};
pub use verify::Verdict;
pub use words::duration;

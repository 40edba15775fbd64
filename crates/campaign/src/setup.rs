//! Everything that the journal adds up to besides the world: books, players and open questions.

use std::collections::{BTreeMap, BTreeSet};

use houserule_rules::{Event, Question, SheetId, Shelf, Text};
use serde::{Deserialize, Serialize};

use crate::entry::EntryId;
use crate::replay::Replay;

/// The number of the entry that added the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PlayerId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Player {
    pub id: PlayerId,
    pub name: String,
}

/// One version of the rules.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edition {
    /// With the SHA-256 of each file in place of its text.
    pub(crate) shelf: Shelf,
    pub(crate) settings: Vec<(String, String)>,
    /// (kind, field) for all that was ever declared secret and has not been unveiled since.
    pub(crate) secrets: BTreeSet<(Text, Text)>,
}

/// A run that has stopped at a question.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waiting {
    /// The entry that asked.
    pub(crate) id: EntryId,
    pub(crate) replay: Replay,
    pub(crate) question: Question,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Setup {
    pub edition: Edition,
    pub players: Vec<Player>,
    pub owners: BTreeMap<SheetId, PlayerId>,
    /// The sheets that the referee has shown (yes) or hidden (no) by hand.
    pub shared_sheets: BTreeMap<SheetId, bool>,
    pub shared_books: BTreeSet<String>,
    pub waiting: Vec<Waiting>,
    /// The scheduled call that last stopped the clock.
    pub stuck: Option<Event>,
}

/// A change to anything but the world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Arrangement {
    Adopted(Edition),
    Joined(Player),
    Left(PlayerId),
    Owner { sheet: SheetId, player: Option<PlayerId> },
    SharedSheet { sheet: SheetId, shared: bool },
    SharedBook { book: String, shared: bool },
    Asked(Box<Waiting>),
    Closed(EntryId),
    Stuck(Event),
}

impl Setup {
    pub fn apply(&mut self, arrangement: &Arrangement) {
        match arrangement.clone() {
            Arrangement::Adopted(edition) => (self.edition, self.stuck) = (edition, None),
            Arrangement::Joined(player) => self.players.push(player),
            Arrangement::Left(id) => {
                self.players.retain(|player| player.id != id);
                self.owners.retain(|_, owner| *owner != id);
            }
            Arrangement::Owner { sheet, player: Some(player) } => drop(self.owners.insert(sheet, player)),
            Arrangement::Owner { sheet, player: None } => drop(self.owners.remove(&sheet)),
            Arrangement::SharedSheet { sheet, shared } => drop(self.shared_sheets.insert(sheet, shared)),
            Arrangement::SharedBook { book, shared: true } => drop(self.shared_books.insert(book)),
            Arrangement::SharedBook { book, shared: false } => drop(self.shared_books.remove(&book)),
            Arrangement::Asked(waiting) => self.waiting.push(*waiting),
            Arrangement::Closed(id) => self.waiting.retain(|waiting| waiting.id != id),
            Arrangement::Stuck(event) => self.stuck = Some(event),
        }
    }
}

//! What the journal holds. Campaign files keep these types as JSON, so they can only grow.

use houserule_rules::{Change, DieRoll, Line, Said, Text, Value};
use serde::{Deserialize, Serialize};

use crate::setup::{Arrangement, PlayerId};

/// Entries count from 1.
pub type EntryId = u32;

/// Who acts, or who is looking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Actor {
    Referee,
    Player(PlayerId),
}

impl Actor {
    pub fn is_referee(self) -> bool {
        self == Actor::Referee
    }

    /// As the file holds it: 0 for the referee.
    pub(crate) fn number(self) -> u32 {
        match self {
            Actor::Referee => 0,
            Actor::Player(id) => id.0,
        }
    }

    pub(crate) fn numbered(number: u32) -> Actor {
        if number == 0 { Actor::Referee } else { Actor::Player(PlayerId(number)) }
    }
}

/// Who asks for a write.
#[derive(Clone, Debug)]
pub struct By {
    pub actor: Actor,
    /// A write that repeats one of this actor's request ids does nothing, and gives the entry that the first one made.
    pub request: Option<String>,
}

impl By {
    pub const REFEREE: By = By { actor: Actor::Referee, request: None };

    pub fn new(actor: Actor, request: impl Into<String>) -> By {
        By { actor, request: Some(request.into()).filter(|request| !request.is_empty()) }
    }
}

impl From<Actor> for By {
    fn from(actor: Actor) -> By {
        By { actor, request: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A finished run of something that cannot change the world.
    Roll,
    /// A finished run of something that can.
    Action,
    /// A run as far as a question.
    Question,
    Failed,
    Cancelled,
    /// A field was set or a sheet removed by hand, or a scheduled action skipped.
    Edit,
    Undo,
    Reveal,
    /// The campaign began, books were adopted or a switch was set.
    Rules,
    /// Players, their sheets, and what is shared with them.
    Players,
    /// What players see in place of something that the referee did behind the screen.
    Secret,
}

impl Kind {
    pub const ALL: [Kind; 11] = {
        use Kind::*;
        [Roll, Action, Question, Failed, Cancelled, Edit, Undo, Reveal, Rules, Players, Secret]
    };

    pub fn name(self) -> &'static str {
        match self {
            Kind::Roll => "roll",
            Kind::Action => "action",
            Kind::Question => "question",
            Kind::Failed => "failed",
            Kind::Cancelled => "cancelled",
            Kind::Edit => "edit",
            Kind::Undo => "undo",
            Kind::Reveal => "reveal",
            Kind::Rules => "rules",
            Kind::Players => "players",
            Kind::Secret => "secret",
        }
    }

    pub fn named(name: &str) -> Option<Kind> {
        Kind::ALL.into_iter().find(|kind| kind.name() == name)
    }
}

/// An entry as one person may see it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Entry {
    pub id: EntryId,
    /// Seconds since 1970.
    pub time: i64,
    /// The campaign's clock afterwards.
    pub clock: i64,
    pub actor: Actor,
    /// "Referee", or the player's name at the time.
    pub actor_name: String,
    pub kind: Kind,
    /// The question that this answers or cancels, or the entry that it undoes or reveals.
    pub about: Option<EntryId>,
    #[serde(flatten)]
    pub account: Account,
    #[serde(flatten)]
    pub workings: Workings,
    /// Part of it is behind the screen, and can be revealed.
    pub is_secret: bool,
    pub revealed_by: Option<EntryId>,
    pub undone_by: Option<EntryId>,
    /// The SHA-256 seals of the account and of the workings.
    pub seals: [String; 2],
    /// Covers this entry and every one before it.
    pub hash: String,
}

impl Entry {
    /// Whether it failed in a scheduled call: see [`crate::State::stuck`].
    pub fn stopped_the_clock(&self) -> bool {
        self.workings.arrangements.iter().any(|arrangement| matches!(arrangement, Arrangement::Stuck(_)))
    }

    /// Whether [`crate::Campaign::undo`] has anything to take back. It may still refuse, if later entries build on this one.
    pub fn can_be_undone(&self) -> bool {
        !self.workings.changes.is_empty() && self.kind != Kind::Rules && self.undone_by.is_none()
    }
}

/// What was rolled and said.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Account {
    /// One line: what was typed, or `Attack: Brom, Orc`.
    pub title: String,
    /// Every die of the run, those before its questions too.
    pub dice: Vec<DieRoll>,
    /// The places in `dice` of those that were thrown by hand and typed in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub typed_dice: Vec<usize>,
    /// The referee's own.
    #[serde(skip_serializing_if = "is_default")]
    pub modifier: i64,
    #[serde(skip_serializing_if = "is_default")]
    pub value: Value,
    /// `value` in words, unless it is `none`.
    #[serde(skip_serializing_if = "is_default")]
    pub result: Option<String>,
    /// At a question, what has been said so far.
    #[serde(skip_serializing_if = "is_default")]
    pub said: Vec<Said>,
    /// The question that the run stopped at.
    #[serde(skip_serializing_if = "is_default")]
    pub asks: Option<Text>,
    #[serde(skip_serializing_if = "is_default")]
    pub error: Option<String>,
    /// In a reveal, what the seals were made from.
    #[serde(skip_serializing_if = "is_default")]
    pub proofs: Vec<Proof>,
}

/// How it came about, and what it changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Workings {
    #[serde(skip_serializing_if = "is_default")]
    pub explanation: Vec<Line>,
    #[serde(skip_serializing_if = "is_default")]
    pub answers: Vec<Answered>,
    /// The changes in words, bookkeeping left out: `Brom: hp 7 → 4`.
    #[serde(skip_serializing_if = "is_default")]
    pub effects: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub changes: Vec<Change>,
    /// The error over its lines in the book.
    #[serde(skip_serializing_if = "is_default")]
    pub marked_error: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub arrangements: Vec<Arrangement>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answered {
    pub prompt: Text,
    pub answer: Value,
    /// `answer` in words.
    pub words: String,
}

/// SHA-256 of the salt's 32 bytes and then the secret's gives the seal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proof {
    pub salt: String,
    pub secret: String,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

//! The campaign as it stands after one entry.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use houserule_rules::{Asked, Event, FieldView, Odds, OddsRequest, Question, Rulebook, SheetId, World};

use crate::entry::{Actor, EntryId};
use crate::error::{Error, Result};
use crate::screen::Screen;
use crate::setup::{Player, PlayerId, Setup, Waiting};
use crate::task::Task;
use crate::tokens;

/// A snapshot, which later writes do not change.
#[derive(Clone, Debug)]
pub struct State {
    pub book: Arc<Rulebook>,
    /// With every secret. See [`State::world_for`].
    pub world: Arc<World>,
    /// The latest entry. It grows with every change to the campaign.
    pub head: EntryId,
    /// The latest entry's hash.
    pub hash: String,
    pub(crate) setup: Setup,
    pub(crate) links: BTreeMap<PlayerId, String>,
    pub(crate) screen: OnceLock<Arc<Screen>>,
    pub(crate) players_world: OnceLock<Arc<World>>,
}

/// A question that a run is waiting on, as one person may see it.
#[derive(Clone, Debug, PartialEq)]
pub struct OpenQuestion {
    /// The entry that asked, which holds the title and what was rolled and said so far.
    pub id: EntryId,
    pub started_by: Actor,
    pub asked_of: Actor,
    /// The referee may answer any question. A player who may not is told only that the run is waiting.
    pub may_answer: bool,
    pub question: Question,
    /// The choices in words, as [`crate::Reply::Typed`] takes them.
    pub choices: Vec<String>,
    /// The default in words.
    pub default: Option<String>,
}

impl State {
    pub(crate) fn new(book: Arc<Rulebook>, world: World, (head, hash): (EntryId, String), setup: Setup) -> State {
        let (links, screen, players_world) = Default::default();
        State { book, world: Arc::new(world), head, hash, setup, links, screen, players_world }
    }

    pub(crate) fn screen(&self) -> Arc<Screen> {
        self.screen.get_or_init(|| Arc::new(Screen::new(self))).clone()
    }

    /// For a player, a copy without secret fields, hidden sheets or the schedule.
    pub fn world_for(&self, viewer: Actor) -> Arc<World> {
        match viewer {
            Actor::Referee => self.world.clone(),
            Actor::Player(_) => self.players_world.get_or_init(|| Arc::new(self.screen().world())).clone(),
        }
    }

    /// The fields of a sheet that this person may see. Empty if they may not see the sheet.
    pub fn view(&self, viewer: Actor, sheet: SheetId) -> Vec<FieldView> {
        let mut fields = self.book.view(&self.world_for(viewer), sheet);
        fields.retain(|field| viewer.is_referee() || !field.is_secret);
        fields
    }

    /// The odds of a task, changing nothing. A player's are worked out on the players' world. This can take long, and holds no lock.
    pub fn odds(&self, viewer: Actor, task: &Task, request: OddsRequest<'_>) -> Result<Odds> {
        self.permit_odds(viewer, task)?;
        let request = OddsRequest { for_player: !viewer.is_referee(), ..request };
        let odds = task.with_program(&self.book, &self.world_for(viewer), |program| {
            program.odds(&request).map_err(|fault| Error::rules(&[fault], &self.book, task.typed_text()))
        });
        crate::access::without_book_text(viewer, odds)
    }

    /// Oldest first: all of them for the referee, and for a player those that they started or are asked.
    pub fn questions(&self, viewer: Actor) -> Vec<OpenQuestion> {
        self.setup.waiting.iter().filter_map(|waiting| self.open_question(viewer, waiting)).collect()
    }

    pub fn question(&self, viewer: Actor, id: EntryId) -> Option<OpenQuestion> {
        self.open_question(viewer, self.setup.waiting.iter().find(|waiting| waiting.id == id)?)
    }

    pub(crate) fn waiting(&self, viewer: Actor, id: EntryId) -> Result<&Waiting> {
        (self.setup.waiting.iter().find(|waiting| waiting.id == id && self.question(viewer, id).is_some()))
            .ok_or_else(|| Error::refused(format!("No question {id} is waiting. It may have been answered already.")))
    }

    fn open_question(&self, viewer: Actor, waiting: &Waiting) -> Option<OpenQuestion> {
        let started_by = waiting.replay.actor;
        let asked_of = self.asked_of(started_by, &waiting.question);
        let may_answer = viewer.is_referee() || viewer == asked_of;
        let question = if may_answer {
            waiting.question.clone()
        } else if viewer == started_by {
            let whom = if asked_of.is_referee() { "the referee" } else { self.name_of(asked_of) };
            let prompt = format!("Waiting for {whom}.").into();
            Question { prompt, to: Asked::Referee, choices: Vec::new(), default: None, refusal: None }
        } else {
            return None;
        };
        let words = |value: &houserule_rules::Value| self.world.show(value);
        let (choices, default) = (question.choices.iter().map(words).collect(), question.default.as_ref().map(words));
        Some(OpenQuestion { id: waiting.id, started_by, asked_of, may_answer, question, choices, default })
    }

    /// Blanks, and questions for a player who is not there, go to the referee.
    pub(crate) fn asked_of(&self, started_by: Actor, question: &Question) -> Actor {
        match (question.to, started_by) {
            _ if question.default.is_none() => Actor::Referee,
            (Asked::Actor, Actor::Player(id)) if self.player(id).is_some() => started_by,
            (Asked::PlayerOf(sheet), _) => self.owner_of(sheet).map_or(Actor::Referee, Actor::Player),
            _ => Actor::Referee,
        }
    }

    /// The scheduled call whose failure stopped the clock, until it is skipped or the books change.
    pub fn stuck(&self) -> Option<&Event> {
        self.setup.stuck.as_ref().filter(|event| self.world.schedule.contains(event))
    }

    /// A scheduled call in words: `Burn out: torch`.
    pub fn describe(&self, event: &Event) -> String {
        crate::words::call(&event.action, &event.arguments, &|id| self.world.name_of(id))
    }

    pub fn players(&self) -> &[Player] {
        &self.setup.players
    }

    pub fn player(&self, id: PlayerId) -> Option<&Player> {
        self.setup.players.iter().find(|player| player.id == id)
    }

    /// "Referee", or a player's name.
    pub fn name_of(&self, actor: Actor) -> &str {
        match actor {
            Actor::Referee => "Referee",
            Actor::Player(id) => self.player(id).map_or("A former player", |player| &player.name),
        }
    }

    /// The 256-bit token of a player's link, in hexadecimal.
    pub fn token_of(&self, player: PlayerId) -> Option<&str> {
        self.links.get(&player).map(String::as_str)
    }

    pub fn player_with_token(&self, token: &str) -> Option<&Player> {
        self.links.iter().find(|(_, known)| tokens::matches(token, known)).and_then(|(id, _)| self.player(*id))
    }

    pub fn owner_of(&self, sheet: SheetId) -> Option<PlayerId> {
        self.setup.owners.get(&sheet).copied()
    }

    /// The sheets that were given to a player, oldest first.
    pub fn sheets_of(&self, player: PlayerId) -> Vec<SheetId> {
        let owned = self.setup.owners.iter().filter(|(_, owner)| **owner == player);
        owned.map(|(sheet, _)| *sheet).filter(|sheet| self.world.sheets.contains_key(sheet)).collect()
    }

    /// Whether players see this sheet.
    pub fn is_sheet_shared(&self, sheet: SheetId) -> bool {
        self.screen().shows(sheet)
    }

    /// Whether players may read the book of this name.
    pub fn is_book_shared(&self, name: &str) -> bool {
        self.setup.shared_books.contains(name)
    }
}

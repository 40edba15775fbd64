//! Who plays, and what the referee has shown them.

use std::sync::Arc;

use houserule_rules::SheetId;

use crate::campaign::Campaign;
use crate::entry::{By, Entry, EntryId, Kind};
use crate::error::{Error, Result};
use crate::setup::{Arrangement, Player, PlayerId};
use crate::store;
use crate::writer::{Draft, Openness, Writer};

const LONGEST_NAME: usize = 60;

impl Campaign {
    /// Adds a player with a fresh link. Their id is the entry's: see [`crate::State::token_of`].
    pub fn add_player(&self, by: &By, name: &str) -> Result<PlayerId> {
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        let entry = self.rule(by, |writer| {
            if name.is_empty() || name.chars().count() > LONGEST_NAME {
                return Err(Error::refused(format!("A player's name needs from 1 to {LONGEST_NAME} letters.")));
            }
            let is_theirs = |taken: &str| taken.to_lowercase() == name.to_lowercase();
            if is_theirs("Referee") || writer.state.players().iter().any(|player| is_theirs(&player.name)) {
                return Err(Error::refused(format!("Someone is called {name} already.")));
            }
            let id = PlayerId(writer.next_id());
            writer.link(id)?;
            writer.announce(format!("{name} joined the table"), Some(Arrangement::Joined(Player { id, name })))
        })?;
        Ok(PlayerId(entry.id))
    }

    /// Revokes a player's link and gives them a new one.
    pub fn renew_link(&self, by: &By, player: PlayerId) -> Result<Entry> {
        self.rule(by, |writer| {
            let name = writer.player_name(player)?;
            writer.link(player)?;
            writer.announce(format!("{name} was given a new link"), None)
        })
    }

    /// Revokes a player's link for good. Their sheets stay, and their questions go to the referee.
    pub fn remove_player(&self, by: &By, player: PlayerId) -> Result<Entry> {
        self.rule(by, |writer| {
            let name = writer.player_name(player)?;
            writer.sql.execute("DELETE FROM links WHERE player = ?", [player.0])?;
            Arc::make_mut(&mut writer.state).links.remove(&player);
            writer.announce(format!("{name} left the table"), Some(Arrangement::Left(player)))
        })
    }

    /// Gives a sheet to a player, or with `None` back to the referee. A sheet has one player at most.
    pub fn assign(&self, by: &By, sheet: SheetId, player: Option<PlayerId>) -> Result<Entry> {
        self.rule(by, |writer| {
            let name = writer.sheet_name(sheet)?;
            let to = player.map_or(Ok("the referee".to_owned()), |player| writer.player_name(player))?;
            let is_seen = player.is_some() || writer.state.is_sheet_shared(sheet);
            writer.rearrange(format!("{name} is played by {to}"), is_seen, Arrangement::Owner { sheet, player })
        })
    }

    /// Shows players a monster or any other sheet, without its secret fields; or hides one that is no player's.
    pub fn share_sheet(&self, by: &By, sheet: SheetId, shared: bool) -> Result<Entry> {
        self.rule(by, |writer| {
            let name = writer.sheet_name(sheet)?;
            if !shared && writer.state.owner_of(sheet).is_some() {
                return Err(Error::refused(format!("{name} is a player's own, and cannot be hidden.")));
            }
            let title = format!("{name} is {} the players", if shared { "shown to" } else { "hidden from" });
            writer.rearrange(title, shared, Arrangement::SharedSheet { sheet, shared })
        })
    }

    /// Lets players read and roll on the book of this name, or stops them.
    pub fn share_book(&self, by: &By, name: &str, shared: bool) -> Result<Entry> {
        self.rule(by, |writer| {
            if !writer.state.book.books.iter().any(|book| book.name == name) {
                return Err(Error::refused(format!("The campaign has no book called {name}.")));
            }
            let title = format!("The book {name} is {} the players", if shared { "open to" } else { "closed to" });
            writer.rearrange(title, shared, Arrangement::SharedBook { book: name.to_owned(), shared })
        })
    }
}

impl Writer<'_> {
    fn announce(&mut self, title: String, arrangement: Option<Arrangement>) -> Result<EntryId> {
        let mut draft = Draft::new(Kind::Players, title.clone(), Openness::Title(title));
        draft.workings.arrangements.extend(arrangement);
        self.append(draft)
    }

    fn rearrange(&mut self, title: String, is_seen: bool, arrangement: Arrangement) -> Result<EntryId> {
        let openness = if is_seen { Openness::Title(title.clone()) } else { Openness::Veiled { title: None } };
        self.append(Draft::new(Kind::Players, title, openness).arranging(arrangement))
    }

    fn link(&mut self, player: PlayerId) -> Result<()> {
        let token = store::new_link(self.sql, player)?;
        Arc::make_mut(&mut self.state).links.insert(player, token);
        Ok(())
    }

    fn player_name(&self, id: PlayerId) -> Result<String> {
        self.state
            .player(id)
            .map(|player| player.name.clone())
            .ok_or_else(|| Error::refused("There is no such player."))
    }

    fn sheet_name(&self, sheet: SheetId) -> Result<String> {
        if sheet == SheetId::WORLD {
            return Err(Error::refused("The world's sheet is everyone's to see, and nobody's to play."));
        }
        self.state.sheet(sheet).map(|_| self.state.world.name_of(sheet))
    }
}

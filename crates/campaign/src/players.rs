//! Who plays, and what the referee has shown them.

use std::sync::Arc;

use houserule_rules::SheetId;
use houserule_rules::names::listed;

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
            writer.rearrange(format!("{name} joined the table"), true, [Arrangement::Joined(Player { id, name })])
        })?;
        Ok(PlayerId(entry.id))
    }

    /// Revokes a player's link and gives them a new one.
    pub fn renew_link(&self, by: &By, player: PlayerId) -> Result<Entry> {
        self.rule(by, |writer| {
            let name = writer.player_name(player)?;
            writer.link(player)?;
            writer.rearrange(format!("{name} was given a new link"), true, [])
        })
    }

    /// Revokes a player's link for good. Their sheets stay, and their questions go to the referee.
    pub fn remove_player(&self, by: &By, player: PlayerId) -> Result<Entry> {
        self.rule(by, |writer| {
            let name = writer.player_name(player)?;
            writer.sql.execute("DELETE FROM links WHERE player = ?", [player.0])?;
            Arc::make_mut(&mut writer.state).links.remove(&player);
            writer.rearrange(format!("{name} left the table"), true, [Arrangement::Left(player)])
        })
    }

    /// Gives a sheet to a player, or with `None` back to the referee. A sheet has one player at most.
    pub fn assign(&self, by: &By, sheet: SheetId, player: Option<PlayerId>) -> Result<Entry> {
        self.rule(by, |writer| {
            let name = writer.sheet_name(sheet)?;
            let to = player.map_or(Ok("the referee".to_owned()), |player| writer.player_name(player))?;
            let is_seen = player.is_some() || writer.state.is_sheet_shared(sheet);
            writer.rearrange(format!("{name} is played by {to}"), is_seen, [Arrangement::Owner { sheet, player }])
        })
    }

    /// Shows players monsters or any other sheets, without their secret fields; or hides ones that are no player's.
    pub fn share_sheets(&self, by: &By, sheets: &[SheetId], shared: bool) -> Result<Entry> {
        self.rule(by, |writer| {
            let names: Vec<String> = sheets.iter().map(|sheet| writer.sheet_name(*sheet)).collect::<Result<_>>()?;
            if let Some(own) = sheets.iter().position(|sheet| !shared && writer.state.owner_of(*sheet).is_some()) {
                return Err(Error::refused(format!("{} is a player's own, and cannot be hidden.", names[own])));
            }
            let title = format!("{} {} the players", subject(&names)?, if shared { "shown to" } else { "hidden from" });
            writer.rearrange(title, shared, sheets.iter().map(|&sheet| Arrangement::SharedSheet { sheet, shared }))
        })
    }

    /// Lets players read and roll on the books of these names, or stops them.
    pub fn share_books(&self, by: &By, names: &[&str], shared: bool) -> Result<Entry> {
        self.rule(by, |writer| {
            if let Some(name) = names.iter().find(|name| writer.state.book.books.iter().all(|book| book.name != **name))
            {
                return Err(Error::refused(format!("The campaign has no book called {name}.")));
            }
            let (noun, state) =
                (if names.len() == 1 { "book" } else { "books" }, if shared { "open" } else { "closed" });
            let title = format!("The {noun} {} {state} to the players", subject(names)?);
            writer.rearrange(
                title,
                shared,
                names.iter().map(|&name| Arrangement::SharedBook { book: name.into(), shared }),
            )
        })
    }
}

/// `Orc is`, or `Orc and Troll are`.
fn subject(names: &[impl std::fmt::Display]) -> Result<String> {
    match names {
        [] => Err(Error::refused("There is nothing to share.")),
        [only] => Ok(format!("{only} is")),
        _ => Ok(format!("{} are", listed(names, "and"))),
    }
}

impl Writer<'_> {
    fn rearrange(
        &mut self,
        title: String,
        is_seen: bool,
        arrangements: impl IntoIterator<Item = Arrangement>,
    ) -> Result<EntryId> {
        let openness = if is_seen { Openness::Title(title.clone()) } else { Openness::Veiled { title: None } };
        self.append(arrangements.into_iter().fold(Draft::new(Kind::Players, title, openness), Draft::arranging))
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

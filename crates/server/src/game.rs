//! The campaign that is on the table.

use std::sync::{Arc, Mutex};

use houserule_campaign::tokens::digest;
use houserule_campaign::{Actor, Campaign, State};

use crate::house_rules::HouseRules;
use crate::scene::Scene;
use crate::{Host, lock};

pub(crate) struct Game {
    pub campaign: Campaign,
    pub title: String,
    /// Pages send it back with each write, so that a tab left open on one campaign never changes another.
    pub id: String,
    pub house_rules: HouseRules,
    /// A digest of the books on the disk, while they differ from those in play.
    unadopted: Mutex<Option<String>>,
    pub solved: crate::parts::reading::Solved,
    /// The latest for players, and for the referee.
    scenes: [Mutex<Option<Arc<Scene>>>; 2],
}

impl Game {
    pub fn new(campaign: Campaign, host: &dyn Host) -> houserule_campaign::Result<Game> {
        let path = campaign.path().canonicalize()?;
        let game = Game {
            title: title_of(&path),
            id: digest(&path.to_string_lossy())[..16].to_owned(),
            house_rules: HouseRules::beside(&path, &campaign.state()?.book.shelf),
            campaign,
            unadopted: Mutex::default(),
            solved: Default::default(),
            scenes: Default::default(),
        };
        game.look_at_books(host);
        Ok(game)
    }

    /// Everyone on one side of the screen shares a scene, and with it all that was worked out for the others.
    pub fn scene(&self, state: Arc<State>, viewer: Actor) -> Arc<Scene> {
        let mut latest = lock(&self.scenes[usize::from(viewer.is_referee())]);
        latest.take_if(|scene| scene.state.hash != state.hash);
        latest.get_or_insert_with(|| Arc::new(Scene::new(state, viewer))).clone()
    }

    pub fn has_unadopted_edits(&self) -> bool {
        lock(&self.unadopted).is_some()
    }

    /// Whether the books on the disk have changed since the last look.
    pub fn look_at_books(&self, host: &dyn Host) -> bool {
        let Ok(state) = self.campaign.state() else { return false };
        let edits = self.house_rules.unadopted_edits(host, &state.book.shelf);
        std::mem::replace(&mut *lock(&self.unadopted), edits.clone()) != edits
    }
}

/// A campaign goes by the name of its file.
pub(crate) fn title_of(path: &std::path::Path) -> String {
    houserule_rules::names::as_words(&path.file_stem().unwrap_or_default().to_string_lossy())
}

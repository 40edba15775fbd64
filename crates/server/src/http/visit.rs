//! One request, as a page or deed sees it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::body::Bytes;
use axum::response::{IntoResponse, Redirect};
use houserule_campaign::{Actor, By, Campaign};
use houserule_rules::{Effort, OddsRequest, SheetId};

use super::{Fields, Refusal, Reply};
use crate::app::App;
use crate::game::Game;
use crate::scene::Scene;

pub(crate) struct Call {
    pub app: Arc<App>,
    pub fields: Fields,
    pub body: Bytes,
    /// The page's script sent it, and will put the answer in place.
    pub is_in_place: bool,
    pub(super) is_awaited: Arc<AtomicBool>,
}

/// A call from someone at an open table.
pub(crate) struct Visit {
    pub(super) call: Call,
    pub viewer: Actor,
    pub game: Arc<Game>,
    /// The campaign as it was when the request came.
    pub scene: Arc<Scene>,
}

impl std::ops::Deref for Visit {
    type Target = Call;

    fn deref(&self) -> &Call {
        &self.call
    }
}

impl Call {
    pub fn go_to(&self, path: &str) -> Reply {
        Ok(if self.is_in_place { [("x-go-to", path)].into_response() } else { Redirect::to(path).into_response() })
    }

    /// The id that the page's script gives a write, and gives it again if it must be sent twice.
    pub fn request_id(&self) -> Option<&str> {
        self.fields.get("_request").filter(|id| id.len() <= 100)
    }

    /// No once the browser has gone away or moved on, or the server is stopping.
    pub fn is_awaited(&self) -> bool {
        self.is_awaited.load(Ordering::Relaxed) && !self.app.news.borrow().is_stopping
    }

    /// A number that the page's own form or link supplies.
    pub fn number(&self, name: &str) -> Result<u32, Refusal> {
        self.fields.parsed(name).ok_or_else(|| Refusal::missing(format!("There is no such {name}.")))
    }
}

impl Visit {
    pub fn campaign(&self) -> &Campaign {
        &self.game.campaign
    }

    pub fn is_referee(&self) -> bool {
        self.viewer.is_referee()
    }

    pub fn may_act_for(&self, sheet: SheetId) -> bool {
        self.scene.state.may_act_for(self.viewer, sheet)
    }

    pub fn by(&self) -> By {
        By::new(self.viewer, self.request_id().unwrap_or_default())
    }

    /// For a request that makes several entries.
    pub fn by_step(&self, step: u32) -> By {
        By::new(self.viewer, self.request_id().map(|id| format!("{id}/{step}")).unwrap_or_default())
    }

    /// The sheet that the request names. To a player, a hidden sheet is no different from one that never was.
    pub fn sheet(&self) -> Result<SheetId, Refusal> {
        let sheet = self.fields.parsed("sheet").map(SheetId).filter(|sheet| self.scene.exists(*sheet));
        sheet.ok_or_else(|| Refusal::missing("There is no such sheet. It may have been removed."))
    }

    /// The scene after this request's own write.
    pub fn scene_now(&self) -> Result<Arc<Scene>, Refusal> {
        Ok(self.game.scene(self.campaign().state()?, self.viewer))
    }

    /// Lends what odds are asked for with. The work stops if nobody waits for it, and the same question gets the same simulation.
    pub fn solve<T>(&self, work: impl FnOnce(&OddsRequest<'_>) -> T) -> T {
        let progress = |_| self.is_awaited();
        work(&OddsRequest { effort: Effort::Modest, progress: Some(&progress), ..OddsRequest::default() })
    }
}

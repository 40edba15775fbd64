//! What all requests share.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use houserule_campaign::{Campaign, PlayerId, State};
use tokio::sync::watch;

use crate::game::Game;
use crate::http::Rates;
use crate::keys::Keys;
use crate::network::Network;
use crate::solvers::Solvers;
use crate::{Error, Host, Options, lock};

/// How often to look for what the command line or a text editor has changed.
const WATCH_EVERY: Duration = Duration::from_millis(700);
/// Between looks it rests so many times as long as a look took, so that a large vault does not keep a laptop's fan going.
const WATCH_RESTS: u32 = 50;

pub(crate) struct App {
    pub host: Box<dyn Host>,
    pub network: Network,
    pub keys: Keys,
    pub campaigns_folder: PathBuf,
    pub rates: Rates<PlayerId>,
    pub solvers: Solvers,
    pub news: watch::Sender<News>,
    /// The request that last began a campaign, so that sending it again begins no other.
    pub last_beginning: Mutex<Option<String>>,
    game: Mutex<Option<Arc<Game>>>,
    /// Keeps older news from overtaking newer.
    announcing: Mutex<()>,
}

/// What open pages follow.
#[derive(Clone, Default)]
pub(crate) struct News {
    pub state: Option<Arc<State>>,
    pub is_stopping: bool,
}

impl App {
    pub fn new(host: Box<dyn Host>, options: &Options, address: SocketAddr) -> Result<App, Error> {
        let folder = &options.data_folder;
        Ok(App {
            host,
            network: Network { address },
            keys: Keys::load(folder)?,
            campaigns_folder: folder.join("campaigns"),
            rates: Rates::default(),
            solvers: Solvers::default(),
            news: watch::Sender::default(),
            last_beginning: Mutex::default(),
            game: Mutex::default(),
            announcing: Mutex::default(),
        })
    }

    pub fn game(&self) -> Option<Arc<Game>> {
        lock(&self.game).clone()
    }

    /// Puts a campaign on the table, in place of any other.
    pub fn open(&self, campaign: Campaign) -> houserule_campaign::Result<()> {
        let game = Game::new(campaign, &*self.host)?;
        *lock(&self.game) = Some(Arc::new(game));
        self.announce();
        Ok(())
    }

    /// Tells open pages if the campaign has changed.
    pub fn announce(&self) {
        let _in_order = lock(&self.announcing);
        let Some(Ok(state)) = self.game().map(|game| game.campaign.state()) else { return };
        self.news.send_if_modified(|news| {
            let is_new = news.state.as_ref().is_none_or(|known| known.hash != state.hash);
            news.state = Some(state);
            is_new
        });
    }

    /// Tells open pages if the books on the disk have changed.
    pub fn look_at_books(&self) {
        if self.game().is_some_and(|game| game.look_at_books(&*self.host)) {
            self.news.send_modify(|_| {});
        }
    }

    /// Never ends.
    pub async fn watch(self: Arc<App>) {
        let mut pause = WATCH_EVERY;
        loop {
            tokio::time::sleep(pause).await;
            let (app, start) = (self.clone(), Instant::now());
            let _ = tokio::task::spawn_blocking(move || (app.announce(), app.look_at_books())).await;
            pause = (start.elapsed() * WATCH_RESTS).clamp(WATCH_EVERY, 10 * WATCH_EVERY);
        }
    }

    pub fn stop(&self) {
        self.news.send_modify(|news| news.is_stopping = true);
    }

    pub async fn stopped(self: Arc<App>) {
        let _ = self.news.subscribe().wait_for(|news| news.is_stopping).await;
    }
}

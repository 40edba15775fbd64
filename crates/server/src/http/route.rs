//! Runs a plain function for a request: checks who asks, reads the form, and keeps the work off the server's own threads.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::extract::{ConnectInfo, RawPathParams, Request, State};
use axum::http::StatusCode;
use axum::routing::{MethodFilter, MethodRouter, on};

use super::gate::{self, header_text};
use super::{Call, Fields, Refusal, Reply, Visit};
use crate::app::App;

const REQUEST_BYTES: usize = 64 << 10;
const EDITOR_BYTES: usize = 32 << 20;

#[derive(Clone, Copy)]
enum Work {
    Anyone(fn(&Visit) -> Reply),
    Referee(fn(&Visit) -> Reply),
    Lobby(fn(&Call) -> Reply),
}

#[derive(Clone, Copy)]
pub(crate) struct Route {
    work: Work,
    is_large: bool,
    is_upload: bool,
    solves: bool,
}

/// For the referee and the players.
pub(crate) fn anyone(work: fn(&Visit) -> Reply) -> Route {
    Route::new(Work::Anyone(work))
}

pub(crate) fn referee(work: fn(&Visit) -> Reply) -> Route {
    Route::new(Work::Referee(work))
}

/// For the referee, whether or not a campaign is open.
pub(crate) fn lobby(work: fn(&Call) -> Reply) -> Route {
    Route::new(Work::Lobby(work))
}

/// Tells the work when its request is dropped.
struct Attendance(Arc<AtomicBool>);

impl Drop for Attendance {
    fn drop(&mut self) {
        self.0.store(false, Ordering::Relaxed);
    }
}

impl Route {
    fn new(work: Work) -> Route {
        Route { work, is_large: false, is_upload: false, solves: false }
    }

    /// It works out odds, so it waits for a solver. See [`Visit::solve`].
    pub fn solving(self) -> Route {
        Route { solves: true, ..self }
    }

    /// Its form may hold a whole book.
    pub fn large(self) -> Route {
        Route { is_large: true, ..self }
    }

    /// Its body is a file, and no form.
    pub fn upload(self) -> Route {
        Route { is_upload: true, ..self.large() }
    }

    pub fn get(self) -> MethodRouter<Arc<App>> {
        self.on(MethodFilter::GET)
    }

    pub fn post(self) -> MethodRouter<Arc<App>> {
        self.on(MethodFilter::POST)
    }

    fn on(self, method: MethodFilter) -> MethodRouter<Arc<App>> {
        on(method, move |State(app), ConnectInfo(peer), path: RawPathParams, request: Request| async move {
            let is_in_place = request.headers().contains_key("x-in-place");
            match self.answer(app, peer, path, request, is_in_place).await {
                Ok(response) => response,
                Err(refusal) if is_in_place => refusal.into_notice(),
                Err(refusal) => refusal.into_page(),
            }
        })
    }

    async fn answer(
        self,
        app: Arc<App>,
        peer: SocketAddr,
        path: RawPathParams,
        request: Request,
        is_in_place: bool,
    ) -> Reply {
        let (head, body) = request.into_parts();
        let (viewer, open) = gate::identify(&app, &head.headers, peer).await?;
        if !viewer.is_referee() && !matches!(self.work, Work::Anyone(_)) {
            return Err(Refusal::forbidden("That is for the referee alone."));
        }
        let is_write = !head.method.is_safe();
        let query = head.uri.query().unwrap_or_default();
        let (limit, in_words) = if self.is_large { (EDITOR_BYTES, "32 MiB") } else { (REQUEST_BYTES, "64 KiB") };
        let too_large = || {
            Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, format!("A request of more than {in_words} is past the limit."))
        };
        let room = limit.checked_sub(query.len()).ok_or_else(too_large)?;
        let body = axum::body::to_bytes(body, room).await.map_err(|_| too_large())?;

        let mut fields = Fields::default();
        fields.read(query.as_bytes());
        if !self.is_upload {
            fields.read(&body);
        }
        path.iter().for_each(|(name, value)| fields.push(name, value));
        let shown_game = header_text(&head.headers, "x-game").map(str::to_owned);
        let attendance = Attendance(Arc::new(AtomicBool::new(true)));
        let solver = if self.solves { Some(app.solvers.take(viewer).await) } else { None };
        let call = Call { app: app.clone(), fields, body, is_in_place, is_awaited: attendance.0.clone() };
        off_thread(move || {
            let _solver = solver;
            let reply = match (self.work, open) {
                (Work::Lobby(work), _) => work(&call),
                (_, None) => call.go_to("/welcome"),
                (_, Some((game, _))) if shown_game.is_some_and(|shown| shown != game.id) => call.go_to("/"),
                (Work::Anyone(work) | Work::Referee(work), Some((game, state))) => {
                    work(&Visit { call, viewer, scene: game.scene(state, viewer), game })
                }
            };
            if is_write {
                app.announce();
            }
            reply
        })
        .await
    }
}

pub(super) async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    let why = "Something went wrong inside houserule. The campaign is safe, and the terminal says more.";
    tokio::task::spawn_blocking(work).await.map_err(|_| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, why))?
}

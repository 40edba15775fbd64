//! The stream that tells open pages to look again. It says nothing else.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{ConnectInfo, State};
use axum::http::HeaderMap;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::WatchStream;

use super::gate;
use crate::app::{App, News};

/// It speaks once at the start, so that a page that was away catches up, and ends when the link is revoked or the server stops.
pub(super) async fn stream(
    State(app): State<Arc<App>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
) -> Response {
    let viewer = match gate::identify(&app, &headers, peer).await {
        Ok((viewer, _)) => viewer,
        Err(refusal) => return refusal.into_notice(),
    };
    // The news may not yet know of a player whom the command line has just added.
    let announcer = app.clone();
    let _ = tokio::task::spawn_blocking(move || announcer.announce()).await;
    let token = gate::players_token(&app, &headers).map(str::to_owned);
    let is_welcome = move |news: &News| match viewer {
        houserule_campaign::Actor::Referee => true,
        houserule_campaign::Actor::Player(player) => {
            news.state.as_ref().is_some_and(|state| state.token_of(player) == token.as_deref())
        }
    };
    let changes = WatchStream::new(app.news.subscribe()).take_while(move |news| !news.is_stopping && is_welcome(news));
    let events = changes.map(|_| Ok::<_, Infallible>(Event::default().data("changed")));
    Sse::new(events).keep_alive(KeepAlive::default()).into_response()
}

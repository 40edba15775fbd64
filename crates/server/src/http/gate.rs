//! Who is asking, and whether they may.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

use axum::extract::{ConnectInfo, Path, Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use houserule_campaign::{Actor, tokens};

use super::rate::REQUESTS_A_SECOND;
use super::reply::Refusal;
use crate::app::App;
use crate::game::Game;

const YEAR_IN_SECONDS: u32 = 365 * 24 * 60 * 60;
const PROTECTIONS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    // With `no-referrer`, browsers would blank the `Origin` of our own forms.
    (header::REFERRER_POLICY, "same-origin"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
];

pub(super) fn header_text(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

/// Turns away what another site may have sent through the referee's browser.
pub(super) async fn guard(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let host = header_text(request.headers(), header::HOST).unwrap_or_default();
    let origin = header_text(request.headers(), header::ORIGIN).and_then(|origin| origin.strip_prefix("http://"));
    let mut response = if !app.network.answers_to(host) {
        Refusal::forbidden("The table does not answer to that name. Use the link that you were given.").into_page()
    } else if !request.method().is_safe() && origin != Some(host) {
        Refusal::forbidden("That was sent from another site, so nothing was done.").into_page()
    } else {
        next.run(request).await
    };
    for (name, value) in PROTECTIONS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Cookies ignore ports, so two tables on one computer keep theirs apart by name.
fn cookie_name(app: &App, role: &str) -> String {
    format!("houserule-{role}-{}", app.network.address.port())
}

fn cookie<'a>(app: &App, headers: &'a HeaderMap, role: &str) -> Option<&'a str> {
    let name = cookie_name(app, role);
    let pairs =
        headers.get_all(header::COOKIE).iter().filter_map(|line| line.to_str().ok()).flat_map(|line| line.split(';'));
    pairs.filter_map(|pair| pair.trim().split_once('=')).find(|(known, _)| *known == name).map(|(_, value)| value)
}

pub(super) fn players_token<'a>(app: &App, headers: &'a HeaderMap) -> Option<&'a str> {
    cookie(app, headers, "player")
}

fn admit(app: &App, role: &str, token: &str) -> Response {
    let cookie =
        format!("{}={token}; Path=/; Max-Age={YEAR_IN_SECONDS}; HttpOnly; SameSite=Lax", cookie_name(app, role));
    ([(header::SET_COOKIE, cookie)], Redirect::to("/")).into_response()
}

fn is_referees(token: &str, secret: &str, peer: SocketAddr) -> bool {
    peer.ip().to_canonical().is_loopback() && tokens::matches(token, secret)
}

pub(super) async fn enter(
    State(app): State<Arc<App>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    Path(token): Path<String>,
    headers: HeaderMap,
) -> Response {
    if is_referees(&token, &app.keys.link, peer) || is_referee(&app, &headers, peer) {
        return admit(&app, "referee", &app.keys.cookie);
    }
    let why = "That link is out of date, or is for another computer. Open the one that `houserule serve` printed.";
    Refusal::new(StatusCode::UNAUTHORIZED, why).into_page()
}

pub(super) async fn join(
    State(app): State<Arc<App>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    Path(token): Path<String>,
    headers: HeaderMap,
) -> Response {
    if is_referee(&app, &headers, peer) {
        let why = "This browser is the referee's, and sees every secret. To sit as a player, open their link in a private window.";
        return Refusal::new(StatusCode::CONFLICT, why).into_page();
    }
    match open_game(&app).await {
        Ok(Some((_, state))) if state.player_with_token(&token).is_some() => admit(&app, "player", &token),
        Ok(Some(_)) => stranger().into_page(),
        Ok(None) => not_begun().into_page(),
        Err(refusal) => refusal.into_page(),
    }
}

fn is_referee(app: &App, headers: &HeaderMap, peer: SocketAddr) -> bool {
    cookie(app, headers, "referee").is_some_and(|token| is_referees(token, &app.keys.cookie, peer))
}

pub(super) type OpenGame = (Arc<Game>, Arc<houserule_campaign::State>);

async fn open_game(app: &App) -> Result<Option<OpenGame>, Refusal> {
    let Some(game) = app.game() else { return Ok(None) };
    super::route::off_thread(move || Ok(Some((game.clone(), game.campaign.state()?)))).await
}

/// Who sent a request, and the campaign as it stood then. Only the referee gets in while none is open.
pub(super) async fn identify(
    app: &App,
    headers: &HeaderMap,
    peer: SocketAddr,
) -> Result<(Actor, Option<OpenGame>), Refusal> {
    if is_referee(app, headers, peer) {
        return Ok((Actor::Referee, open_game(app).await?));
    }
    let token = players_token(app, headers).ok_or_else(stranger)?;
    let (game, state) = open_game(app).await.ok().flatten().ok_or_else(not_begun)?;
    let player = state.player_with_token(token).ok_or_else(stranger)?.id;
    if !app.rates.allows(player, Instant::now()) {
        let why =
            format!("More than {REQUESTS_A_SECOND} requests a second is past a player's limit. Try again in a moment.");
        return Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, why));
    }
    Ok((Actor::Player(player), Some((game, state))))
}

fn stranger() -> Refusal {
    let why = "You need a link to sit at this table. Players get a new one from the referee, \
               and the referee's is printed by `houserule serve`.";
    Refusal::new(StatusCode::UNAUTHORIZED, why)
}

fn not_begun() -> Refusal {
    Refusal::new(
        StatusCode::SERVICE_UNAVAILABLE,
        "The referee has not opened the campaign yet. This page keeps trying.",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_referees_token_works_only_from_this_computer() {
        let from = |ip: [u8; 4]| SocketAddr::from((ip, 50_000));
        assert!(is_referees("key", "key", from([127, 0, 0, 1])));
        assert!(!is_referees("key", "key", from([192, 168, 1, 20])));
        assert!(!is_referees("guess", "key", from([127, 0, 0, 1])));
    }
}

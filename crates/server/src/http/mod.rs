//! From a request to the page or deed that answers it.

pub(crate) mod assets;
mod events;
mod fields;
mod gate;
mod rate;
mod reply;
mod route;
mod visit;

use std::sync::Arc;

use axum::Router;
use axum::routing::get;

pub(crate) use fields::{Fields, link};
pub(crate) use rate::Rates;
pub(crate) use reply::{Refusal, Reply, fragment};
pub(crate) use route::{anyone, lobby, referee};
pub(crate) use visit::{Call, Visit};

use crate::app::App;

pub(crate) fn router(app: Arc<App>) -> Router {
    crate::pages::routes()
        .route("/enter/{token}", get(gate::enter))
        .route("/join/{token}", get(gate::join))
        .route("/events", get(events::stream))
        .merge(assets::routes())
        .fallback(async || Refusal::missing("There is no such page.").into_page())
        .layer(axum::middleware::from_fn_with_state(app.clone(), gate::guard))
        .with_state(app)
}

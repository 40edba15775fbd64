//! Each page, with the requests that its buttons send and who may send them.

mod attack;
mod encounter;
mod field;
mod finder;
mod gear;
mod journal;
mod odds;
mod play;
mod players;
mod preview;
mod print;
mod rules;
mod sheet;
mod sheets;
mod switches;
mod table;
mod welcome;
mod workshop;

use std::sync::Arc;

use axum::Router;

use crate::app::App;
use crate::http::{anyone, lobby, referee};

/// A write that is open to anyone is checked by the campaign, against that person's rights.
pub(crate) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/welcome", lobby(welcome::page).get())
        .route("/welcome/begin", lobby(welcome::begin).post())
        .route("/welcome/open", lobby(welcome::open).post())
        .route("/", anyone(table::page).get())
        .route("/party", referee(table::roll_party).post())
        .route("/find", anyone(finder::suggestions).get())
        .route("/act", anyone(play::form).get().merge(anyone(play::act).post()))
        .route("/roll", anyone(play::roll_form).get().merge(anyone(play::roll).post()))
        .route("/question/{question}", anyone(play::answer).post())
        .route("/question/{question}/cancel", anyone(play::cancel).post())
        .route("/skip", referee(play::skip).post())
        .route("/sheets", anyone(sheets::page).get())
        .route("/sheet/{sheet}", anyone(sheet::page).get())
        .route("/sheet/{sheet}/item", anyone(gear::item).get())
        .route("/sheet/{sheet}/field", anyone(field::about).get())
        .route("/sheet/{sheet}/roll", anyone(field::roll).post())
        .route("/sheet/{sheet}/edit", referee(field::edit_form).get().merge(referee(field::edit).post()))
        .route("/sheet/{sheet}/remove", referee(field::remove).post())
        .route("/sheet/{sheet}/share", referee(players::share_sheet).post())
        .route("/sheet/{sheet}/assign", referee(players::assign).post())
        .route("/encounter", anyone(encounter::page).get())
        .route("/encounter/attack", anyone(attack::form).get())
        .route("/encounter/share", referee(encounter::share).post())
        .route("/encounter/odds", referee(encounter::odds).solving().get())
        .route("/journal", anyone(journal::page).get())
        .route("/entry/{entry}", anyone(journal::entry).get())
        .route("/entry/{entry}/undo", referee(journal::undo).post())
        .route("/entry/{entry}/reveal", referee(journal::reveal).post())
        .route("/players", referee(players::page).get().merge(referee(players::add).post()))
        .route("/players/{player}/renew", referee(players::renew).post())
        .route("/players/{player}/remove", referee(players::remove).post())
        .route("/players/books", referee(players::share_books).post())
        .route("/workshop", referee(workshop::page).get())
        .route("/workshop/check", referee(workshop::check).large().post())
        .route("/workshop/preview", referee(preview::house_rules).large().solving().post())
        .route("/workshop/save", referee(workshop::save).large().post())
        .route("/workshop/adopt", referee(workshop::adopt).post())
        .route(
            "/workshop/import",
            referee(workshop::import_form).get().merge(referee(workshop::import).upload().post()),
        )
        .route("/rules", anyone(rules::page).get())
        .route("/rules/changes", referee(rules::changes).solving().get())
        .route("/rules/switches", referee(switches::page).get().merge(referee(switches::set).post()))
        .route("/odds", anyone(odds::page).get())
        .route("/odds/answer", anyone(odds::answer).solving().get())
        .route("/odds/chart", anyone(odds::chart).solving().get())
        .route("/print/book", anyone(print::book).solving().get())
        .route("/print/pick", referee(print::pick).get())
        .route("/print/screen", referee(print::screen).get())
        .route("/print/sheets", anyone(print::sheets).get())
}

//! The Rules page.

use maud::html;

use crate::http::{Reply, Visit};
use crate::parts::frame::{self, Tab};

pub(super) fn page(visit: &Visit) -> Reply {
    frame::page(visit, Tab::Rules, "Rules", html! { h1 { "Rules" } })
}

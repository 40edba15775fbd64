//! The style sheets, scripts and icon, which are part of the program.

use std::sync::LazyLock;

use axum::Router;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::routing::get;
use houserule_campaign::tokens::digest;

const CSS: &str = "text/css; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";

/// Each one's name, media type and parts.
const ASSETS: &[(&str, &str, &[&str])] = &[
    ("icon.svg", "image/svg+xml", &[include_str!("../../assets/icon.svg")]),
    ("paper.css", CSS, &[houserule_pages::STYLE, houserule_pages::PAPER_STYLE]),
    (
        "table.css",
        CSS,
        &[
            include_str!("../../assets/base.css"),
            include_str!("../../assets/frame.css"),
            include_str!("../../assets/entries.css"),
            include_str!("../../assets/party.css"),
            include_str!("../../assets/sheets.css"),
            include_str!("../../assets/backstage.css"),
            houserule_pages::STYLE,
            include_str!("../../assets/reading.css"),
            include_str!("../../assets/widths.css"),
        ],
    ),
    ("editor.js", SCRIPT, &[include_str!("../../assets/scripts/editor.js")]),
    ("forms.js", SCRIPT, &[include_str!("../../assets/scripts/forms.js")]),
    ("live.js", SCRIPT, &[include_str!("../../assets/scripts/live.js")]),
    ("morph.js", SCRIPT, &[include_str!("../../assets/scripts/morph.js")]),
    ("page.js", SCRIPT, &[include_str!("../../assets/scripts/page.js")]),
    ("requests.js", SCRIPT, &[include_str!("../../assets/scripts/requests.js")]),
    ("table.js", SCRIPT, &[include_str!("../../assets/scripts/table.js")]),
    ("theme.js", SCRIPT, &[include_str!("../../assets/scripts/theme.js")]),
];

/// Named by a digest of them all, so browsers can keep them for good, and scripts can import one another by name.
static FOLDER: LazyLock<String> = LazyLock::new(|| {
    let whole: String = ASSETS.iter().flat_map(|(.., parts)| parts.iter().copied()).collect();
    format!("/assets/{}", &digest(&whole)[..12])
});

pub(crate) fn path(name: &str) -> String {
    format!("{}/{name}", *FOLDER)
}

pub(super) fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    ASSETS.iter().fold(Router::new(), |router, (name, media_type, parts)| {
        let headers = [(CONTENT_TYPE, *media_type), (CACHE_CONTROL, "max-age=31536000, immutable")];
        router.route(&path(name), get(move || async move { (headers, parts.concat()) }))
    })
}

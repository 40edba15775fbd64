//! The style sheet, script and icon, which are part of the program.

use std::sync::LazyLock;

use axum::Router;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::routing::get;

use crate::keys::digest;

pub(crate) struct Asset {
    /// Holds a digest of the text, so browsers can keep it for good.
    pub path: String,
    media_type: &'static str,
    text: String,
}

impl Asset {
    fn new(extension: &str, media_type: &'static str, parts: &[&str]) -> Asset {
        let text = parts.concat();
        Asset { path: format!("/assets/{}.{extension}", &digest(&text)[..12]), media_type, text }
    }
}

pub(crate) static STYLE: LazyLock<Asset> = LazyLock::new(|| {
    let sheets = [
        include_str!("../../assets/base.css"),
        include_str!("../../assets/frame.css"),
        include_str!("../../assets/entries.css"),
        include_str!("../../assets/party.css"),
        include_str!("../../assets/sheets.css"),
        include_str!("../../assets/backstage.css"),
        houserule_pages::STYLE,
        include_str!("../../assets/reading.css"),
        include_str!("../../assets/widths.css"),
    ];
    Asset::new("css", "text/css; charset=utf-8", &sheets)
});

pub(crate) static PAPER: LazyLock<Asset> = LazyLock::new(|| {
    Asset::new("css", "text/css; charset=utf-8", &[houserule_pages::STYLE, houserule_pages::PAPER_STYLE])
});

pub(crate) static SCRIPT: LazyLock<Asset> =
    LazyLock::new(|| Asset::new("js", "text/javascript; charset=utf-8", &[include_str!("../../assets/table.js")]));

pub(crate) static ICON: LazyLock<Asset> =
    LazyLock::new(|| Asset::new("svg", "image/svg+xml", &[include_str!("../../assets/icon.svg")]));

pub(super) fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    [&*STYLE, &*PAPER, &*SCRIPT, &*ICON].into_iter().fold(Router::new(), |router, asset| {
        let headers = [(CONTENT_TYPE, asset.media_type), (CACHE_CONTROL, "max-age=31536000, immutable")];
        router.route(&asset.path, get(move || async move { (headers, asset.text.as_str()) }))
    })
}

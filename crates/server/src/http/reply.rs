//! What a page or deed answers with.

use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use houserule_campaign::Error;
use maud::{Markup, html};

use crate::parts::frame;
use crate::parts::widgets::{notice, prose};

pub(crate) type Reply = Result<Response, Refusal>;

/// Part of a page, for a dialog or a form's live preview.
pub(crate) fn fragment(markup: Markup) -> Reply {
    Ok(markup.into_response())
}

/// Why a request was not met, in a sentence for whoever sent it.
#[derive(Debug)]
pub(crate) struct Refusal {
    pub status: StatusCode,
    pub message: String,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Refusal {
        Refusal { status, message: message.into() }
    }

    pub fn bad(message: impl Into<String>) -> Refusal {
        Refusal::new(StatusCode::UNPROCESSABLE_ENTITY, message)
    }

    pub fn forbidden(message: impl Into<String>) -> Refusal {
        Refusal::new(StatusCode::FORBIDDEN, message)
    }

    pub fn missing(message: impl Into<String>) -> Refusal {
        Refusal::new(StatusCode::NOT_FOUND, message)
    }

    pub fn into_notice(self) -> Response {
        (self.status, notice("refused", html! { p.fault role="alert" { (prose(&self.message)) } })).into_response()
    }

    pub fn into_page(self) -> Response {
        let body = html! {
            p role="alert" { (prose(&self.message)) }
            @if matches!(self.status, StatusCode::NOT_FOUND | StatusCode::CONFLICT | StatusCode::UNPROCESSABLE_ENTITY) { a.button href="/" { "Back to the table" } }
        };
        let mut response = (self.status, frame::outside("houserule", body, html! {})).into_response();
        if self.status == StatusCode::SERVICE_UNAVAILABLE {
            response.headers_mut().insert("refresh", HeaderValue::from_static("3"));
        }
        response
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Refusal {
        let status = match error {
            Error::Forbidden(_) => StatusCode::FORBIDDEN,
            Error::Storage(_) | Error::Damaged(_) => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        Refusal::new(status, error.to_string())
    }
}

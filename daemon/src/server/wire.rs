//! Calls, answers and refusals, as HTTP.

use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use planpin_proto::{Answer, Call, Fallback};

/// Has the caller work out the answer itself.
pub struct Refusal {
    /// What the caller should do about the daemon.
    pub fallback: Fallback,
    pub why: &'static str,
}

impl Refusal {
    pub fn declined(why: &'static str) -> Self {
        Self { fallback: Fallback::Declined, why }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let advice = format!(
            "{}; a planpin command or the shim works it out without the daemon\n",
            self.why
        );
        (StatusCode::CONFLICT, [(Answer::FALLBACK, self.fallback.name())], advice).into_response()
    }
}

pub fn call(headers: &HeaderMap) -> Call {
    headers.get(Call::HEADER).map(|call| Call::decode(call.as_bytes())).unwrap_or_default()
}

pub fn respond(answer: Answer, id: &str) -> Response {
    let is_json = answer.text.starts_with('{') && !answer.block;
    let headers = answer.headers(id);
    let mut response = answer.text.into_response();
    for (name, value) in headers {
        if let Ok(value) = value.try_into() {
            response.headers_mut().insert(HeaderName::from_static(name), value);
        }
    }
    if is_json {
        response
            .headers_mut()
            .insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    }
    response
}

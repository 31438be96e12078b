//! The API's routes.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::extract::{self, DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use planpin_proto::{Call, Fallback, MAX_PAYLOAD, Registration};

use super::daemon::Daemon;
use super::openapi;
use super::wire::{self, Refusal};
use crate::app::hooks;
use crate::app::reports::{
    self, BriefReport, LogReport, Query, RecallReport, Report, ReportError, SessionsReport,
    StatusReport, SummaryReport,
};

/// For a caller that sets no deadline, such as curl.
const PATIENCE: Duration = Duration::from_secs(10);

pub fn router(daemon: &Arc<Daemon>) -> Router {
    Router::new()
        .route("/v1/hook", post(hook).layer(DefaultBodyLimit::max(MAX_PAYLOAD)))
        .route("/v1/health", get(health))
        .route("/v1/stop", post(stop))
        .route("/openapi.json", get(async || Json(openapi::document())))
        .merge(report_route::<BriefReport>())
        .merge(report_route::<StatusReport>())
        .merge(report_route::<SessionsReport>())
        .merge(report_route::<SummaryReport>())
        .merge(report_route::<LogReport>())
        .merge(report_route::<RecallReport>())
        .with_state(daemon.clone())
}

fn report_route<R: Report>() -> Router<Arc<Daemon>> {
    Router::new().route(&format!("/v1/{}", R::NAME), get(report::<R>))
}

async fn hook(State(daemon): State<Arc<Daemon>>, headers: HeaderMap, payload: Bytes) -> Response {
    let call = wire::call(&headers);
    handle(&daemon, &call, |deadline| {
        if call.mode.via != Registration::StatusLine {
            daemon.note_hook();
        }
        let answer = hooks::answer(&daemon.engine, &call, &payload, deadline)?;
        Ok(wire::respond(answer, &call.id))
    })
}

async fn report<R: Report>(
    State(daemon): State<Arc<Daemon>>,
    headers: HeaderMap,
    extract::Query(query): extract::Query<Query>,
) -> Response {
    let call = wire::call(&headers);
    handle(&daemon, &call, |deadline| {
        let report = reports::gather::<R>(&daemon.engine, &call.vars, &query, deadline)?;
        Ok(Json(report).into_response())
    })
}

async fn health(State(daemon): State<Arc<Daemon>>, headers: HeaderMap) -> Response {
    isolate(|| {
        daemon.apply_config();
        Json(daemon.health(&wire::call(&headers))).into_response()
    })
}

async fn stop(State(daemon): State<Arc<Daemon>>) -> StatusCode {
    daemon.leave("it was asked to");
    StatusCode::NO_CONTENT
}

/// Does `work` by the caller's deadline, if this daemon may answer the caller at all.
fn handle(
    daemon: &Daemon,
    call: &Call,
    work: impl FnOnce(Instant) -> Result<Response, ReportError>,
) -> Response {
    isolate(|| {
        // The rest of the caller's time is for composing and sending the answer.
        let patience = call.time_left().map_or(PATIENCE, |left| left.min(PATIENCE).mul_f32(0.8));
        if let Err(refusal) = admit(daemon, call, patience) {
            return refusal.into_response();
        }
        match work(Instant::now() + patience) {
            Ok(response) => response,
            Err(ReportError::OneShot(why)) => Refusal::declined(why.0).into_response(),
            Err(ReportError::Query(cause)) => {
                (StatusCode::BAD_REQUEST, cause + "\n").into_response()
            }
        }
    })
}

fn admit(daemon: &Daemon, call: &Call, patience: Duration) -> Result<(), Refusal> {
    if patience.is_zero() {
        return Err(Refusal::declined("the caller has stopped waiting"));
    }
    if daemon.identity.is_superseded_by(call) {
        daemon.leave("a newer program takes over");
        daemon.withdraw();
        let why = "the daemon is giving way to a newer program";
        return Err(Refusal { fallback: Fallback::Absent, why });
    }
    if let Some(why) = daemon.identity.mismatch(call) {
        return Err(Refusal::declined(why));
    }
    // The config may be out of the daemon's reach alone.
    if daemon.apply_config().is_unreadable && !call.version.is_empty() {
        return Err(Refusal::declined("the config cannot be read"));
    }
    Ok(())
}

/// Lets blocking work hold up no other request, and a panic end only this one.
fn isolate(work: impl FnOnce() -> Response) -> Response {
    tokio::task::block_in_place(|| catch_unwind(AssertUnwindSafe(work))).unwrap_or_else(|_| {
        let refusal = Refusal::declined("the request hit a bug, which is in the log");
        (StatusCode::INTERNAL_SERVER_ERROR, refusal).into_response()
    })
}

#[cfg(test)]
mod tests {
    use planpin_proto::Answer;

    use super::*;

    #[tokio::test(flavor = "multi_thread")]
    async fn a_panic_ends_one_request_and_sends_the_shim_one_shot() {
        let failed = isolate(|| panic!("a bug"));
        assert_eq!(failed.status(), StatusCode::INTERNAL_SERVER_ERROR);
        assert_eq!(failed.headers()[Answer::FALLBACK], "declined");
        assert_eq!(isolate(|| ().into_response()).status(), StatusCode::OK);
    }
}

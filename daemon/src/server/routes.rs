//! The API, and the checks that decide whether this daemon may answer a caller at all.

use std::io::ErrorKind;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::extract::{self, DefaultBodyLimit, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use jiff::Timestamp;
use planpin_proto::{Answer, Call, Dirs, Fallback, MAX_PAYLOAD, Registration, VERSION, vars};

use super::{Daemon, openapi};
use crate::api::Health;
use crate::app::hooks;
use crate::app::reports::{
    self, BriefReport, LogReport, Query, RecallReport, Report, ReportError, StatusReport,
    SummaryReport,
};
use planpin_base::files::Stamp;

/// For a caller that sets no deadline, such as curl.
const PATIENCE: Duration = Duration::from_secs(10);

/// Why the caller must work out the answer itself, and what it should do about the daemon.
struct Refusal(Fallback, &'static str);

pub fn router(daemon: &Arc<Daemon>) -> Router {
    fn with<R: Report>(router: Router<Arc<Daemon>>) -> Router<Arc<Daemon>> {
        router.route(&format!("/v1/{}", R::NAME), get(report::<R>))
    }
    let reports = [
        with::<BriefReport>,
        with::<StatusReport>,
        with::<SummaryReport>,
        with::<LogReport>,
        with::<RecallReport>,
    ];
    let router = Router::new()
        .route("/v1/hook", post(hook).layer(DefaultBodyLimit::max(MAX_PAYLOAD)))
        .route("/v1/health", get(health))
        .route("/v1/stop", post(stop))
        .route("/openapi.json", get(async || Json(openapi::document())));
    reports.into_iter().fold(router, |router, add| add(router)).with_state(daemon.clone())
}

pub fn call(headers: &HeaderMap) -> Call {
    headers.get(Call::HEADER).map(|call| Call::decode(call.as_bytes())).unwrap_or_default()
}

pub fn respond(answer: Answer, id: &str) -> Response {
    let is_json = answer.text.starts_with('{') && !answer.block;
    let headers = answer.headers(id);
    let mut response = answer.text.into_response();
    for (name, value) in headers {
        response.headers_mut().extend(
            value.try_into().ok().map(|value| (header::HeaderName::from_static(name), value)),
        );
    }
    if is_json {
        response
            .headers_mut()
            .insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    }
    response
}

async fn hook(State(daemon): State<Arc<Daemon>>, headers: HeaderMap, payload: Bytes) -> Response {
    let call = call(&headers);
    daemon.handle(&call, |deadline| {
        if call.mode.via != Registration::StatusLine {
            daemon.last_hook.store(Timestamp::now().as_millisecond(), Ordering::Relaxed);
        }
        Ok(respond(hooks::answer(&daemon.engine, &call, &payload, deadline)?, &call.id))
    })
}

async fn report<R: Report>(
    State(daemon): State<Arc<Daemon>>,
    headers: HeaderMap,
    extract::Query(query): extract::Query<Query>,
) -> Response {
    let call = call(&headers);
    daemon.handle(&call, |deadline| {
        Ok(Json(reports::gather::<R>(&daemon.engine, &call.vars, &query, deadline)?)
            .into_response())
    })
}

async fn health(State(daemon): State<Arc<Daemon>>, headers: HeaderMap) -> Response {
    isolate(|| {
        daemon.apply_config();
        let last_hook = Some(daemon.last_hook.load(Ordering::Relaxed)).filter(|&at| at > 0);
        let health = Health {
            version: VERSION.to_owned(),
            pid: std::process::id(),
            started_at: daemon.started_at,
            last_hook: last_hook.and_then(|at| Timestamp::from_millisecond(at).ok()),
            http_port: daemon.http.lock().as_ref().map(|http| http.port),
            worktrees: daemon.engine.snapshots.report(),
            declines: daemon.mismatch(&call(&headers)).map(str::to_owned),
        };
        Json(health).into_response()
    })
}

async fn stop(State(daemon): State<Arc<Daemon>>) -> StatusCode {
    daemon.leave("it was asked to");
    StatusCode::NO_CONTENT
}

/// Lets blocking work hold up no other request, and a panic end only this one.
fn isolate(work: impl FnOnce() -> Response) -> Response {
    tokio::task::block_in_place(|| catch_unwind(AssertUnwindSafe(work))).unwrap_or_else(|_| {
        let refusal = Refusal(Fallback::Declined, "the request hit a bug, which is in the log");
        (StatusCode::INTERNAL_SERVER_ERROR, refusal).into_response()
    })
}

impl Daemon {
    fn handle(
        self: &Arc<Self>,
        call: &Call,
        work: impl FnOnce(Instant) -> Result<Response, ReportError>,
    ) -> Response {
        isolate(|| {
            // The rest of the caller's time is for composing and sending the answer.
            let patience =
                call.time_left().map_or(PATIENCE, |left| left.min(PATIENCE).mul_f32(0.8));
            if let Err(refusal) = self.admit(call, patience) {
                return refusal.into_response();
            }
            // The config may be out of the daemon's reach alone.
            if self.apply_config().is_unreadable && !call.version.is_empty() {
                return Refusal(Fallback::Declined, "the config cannot be read").into_response();
            }
            match work(Instant::now() + patience) {
                Ok(response) => response,
                Err(ReportError::OneShot(why)) => {
                    Refusal(Fallback::Declined, why.0).into_response()
                }
                Err(ReportError::Query(cause)) => {
                    (StatusCode::BAD_REQUEST, cause + "\n").into_response()
                }
            }
        })
    }

    fn admit(&self, call: &Call, patience: Duration) -> Result<(), Refusal> {
        if patience.is_zero() {
            return Err(Refusal(Fallback::Declined, "the caller has stopped waiting"));
        }
        let version = |stamp: Option<Stamp>| stamp.map(|it| (it.identity, it.size, it.modified));
        let was_replaced = version(Stamp::at(&self.program.0)) != version(self.program.1);
        // Only ever giving way to a later release rules out a loop between two installations.
        let is_outdated = !self.is_activated && release(&call.version) > release(VERSION);
        if (was_replaced || is_outdated) && !call.version.is_empty() {
            self.leave("a newer program takes over");
            self.withdraw();
            return Err(Refusal(Fallback::Absent, "the daemon is giving way to a newer program"));
        }
        self.mismatch(call).map_or(Ok(()), |why| Err(Refusal(Fallback::Declined, why)))
    }

    /// How the caller's world differs from the daemon's, so that the two could disagree.
    fn mismatch(&self, call: &Call) -> Option<&'static str> {
        let shares = |name: &&str| call.vars.get(name) == self.vars.get(name);
        match () {
            () if call.version.is_empty() => None,
            () if call.version != VERSION => Some("the daemon is another version"),
            () if Dirs::from_vars(&call.vars).as_ref() != Some(&self.engine.dirs) => {
                Some("the daemon has another home, config or state folder")
            }
            () if !vars::GIT_CONFIG.iter().all(shares) => {
                Some("the daemon has other git config variables")
            }
            () if Call::sight(&call.folder, &call.vars) != call.sees => {
                Some("the daemon sees other folders at these paths")
            }
            () if is_forbidden(&call.folder) => Some("the daemon may not read this folder"),
            () => None,
        }
    }
}

/// A login agent on macOS may look a folder up, and yet be refused what is in it.
fn is_forbidden(folder: &Path) -> bool {
    std::fs::read_dir(folder).is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
}

fn release(version: &str) -> Vec<u64> {
    version.split(['.', '-', '+']).map_while(|part| part.parse().ok()).collect()
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let advice =
            format!("{}; a planpin command or the shim works it out without the daemon\n", self.1);
        (StatusCode::CONFLICT, [(Answer::FALLBACK, self.0.name())], advice).into_response()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(flavor = "multi_thread")]
    async fn a_panic_ends_one_request_and_sends_the_shim_one_shot() {
        let failed = isolate(|| panic!("a bug"));
        assert_eq!(failed.status(), StatusCode::INTERNAL_SERVER_ERROR);
        assert_eq!(failed.headers()[Answer::FALLBACK], "declined");
        assert_eq!(isolate(|| ().into_response()).status(), StatusCode::OK);
    }

    #[test]
    fn releases_are_ordered_by_number() {
        assert!(release("0.10.0") > release("0.9.3-beta.1") && release("0.1.0") > release(""));
    }
}

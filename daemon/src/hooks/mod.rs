//! Answers a hook: reads the payload, runs the event's handler, and records what it decided.
//!
//! A handler reads a session's state and returns events and output. The events are appended only
//! if the journal is still as it was read; otherwise the handler runs again. So hooks that run at
//! once, in any processes, send each notice once.

mod blocking;
mod command;
mod compact;
mod costs;
mod gemini;
mod hook;
mod lineage;
mod news;
mod output;
mod payload;
mod stale;
mod start;
mod status_line;
mod table;
mod tool;
mod turn;

use std::path::{Path, PathBuf};
use std::time::Instant;

use planpin_proto::{Answer, Call, MAX_PAYLOAD, Mode};

use self::hook::Hook;
use self::output::Output;
use self::payload::Payload;
use crate::engine::{Engine, Place};
use crate::request::{Request, Warm};
use crate::session::SessionId;
use crate::store::{Entry, Record};
use crate::watch::NeedsOneShot;
use crate::{install, text};

/// Each retry means that another hook of the session succeeded, and few ever run at once.
const ATTEMPTS: usize = 32;

type Handler = fn(&mut Hook) -> Warm<()>;

/// Input that cannot be understood gets an empty answer, and the cause goes to the log.
pub fn answer(engine: &Engine, call: &Call, input: &[u8], deadline: Instant) -> Warm<Answer> {
    let refuse = |cause: &str| {
        tracing::warn!("a hook was not answered: {cause}");
        Ok(Answer::default())
    };
    if input.len() > MAX_PAYLOAD {
        return refuse(&format!("the payload is over the limit of {} MiB", MAX_PAYLOAD >> 20));
    }
    let json = encoding_rs::UTF_8.decode(input).0;
    let payload = match Payload::parse(&json) {
        Ok(payload) => payload,
        Err(cause) => return refuse(&cause),
    };
    let typed_by_hand = || payload.text("source").map(|_| "SessionStart".into());
    let event = payload.text("hook_event_name").or_else(typed_by_hand).unwrap_or_default();
    if event.is_empty() && call.mode != Mode::StatusLine {
        return refuse("the payload has no `hook_event_name`");
    }
    let Some(handler) = table::handler(call.mode, &event, payload.text("agent_id").is_some())
    else {
        return refuse(&format!(
            "the event {:?} is not one that planpin handles",
            text::line(&event, 40)
        ));
    };
    let Some(place) = Place::at(&folder(call, &payload), &call.vars) else {
        return refuse("the payload's `cwd` is missing or names no folder");
    };
    let id = payload.text("session_id").map(|id| SessionId::from(id.into_owned()));
    let mut request = Request::for_hook(engine, call, place, deadline);
    if call.mode == Mode::Plugin && settings_answer_too(&request) {
        return Ok(Answer::default());
    }
    let is_fork = event == "SessionStart" && payload.is("source", "fork");
    let transcript = payload.text("transcript_path");
    request.join_session(id.as_ref(), is_fork, transcript.as_deref().map(Path::new));
    if !request.config.enabled {
        let is_shown = matches!(&*event, "SessionStart" | "UserPromptSubmit" | "BeforeAgent")
            && payload.text("agent_id").is_none();
        let message = is_shown.then(|| why_off(&request, call, id.as_ref())).flatten();
        let output = Output { messages: Vec::from_iter(message), ..Output::default() };
        return Ok(output.into_answer(call.mode.agent(), &event));
    }
    engine.follow_place(&request.place, id.is_some() && call.mode != Mode::StatusLine, deadline);
    if event == "SessionStart" {
        request.view();
    }
    let output = settle(&request, call, &payload, id, handler, event == "SessionStart")?;
    Ok(output.into_answer(call.mode.agent(), &event))
}

/// The fault in the config that has turned planpin off, once a session.
fn why_off(request: &Request, call: &Call, id: Option<&SessionId>) -> Option<String> {
    let problem = request.settings.problem.as_ref().filter(|_| request.settings.is_off_by_fault)?;
    let is_news = id.is_none_or(|id| request.engine.store.mark_told(id, &call.id, problem));
    is_news.then(|| format!("planpin: {problem}"))
}

/// A payload typed by hand names no folder. It is for the project, or for where it was typed.
fn folder(call: &Call, payload: &Payload) -> PathBuf {
    let absolute = |path: &str| Some(PathBuf::from(path)).filter(|path| path.is_absolute());
    let project = || absolute(call.vars.get("CLAUDE_PROJECT_DIR")?);
    let named = payload.text("cwd").and_then(|cwd| absolute(&cwd));
    let named = named.or_else(|| project().filter(|project| !call.folder.starts_with(project)));
    named.unwrap_or_else(|| call.folder.clone())
}

/// Runs the handler until its events are recorded against the state that it saw.
fn settle(
    request: &Request,
    call: &Call,
    payload: &Payload,
    id: Option<SessionId>,
    handler: Handler,
    is_start: bool,
) -> Warm<Output> {
    let store = &request.engine.store;
    let path = id.as_ref().map(|id| store.path(Record::Journal, id));
    for attempt in 1.. {
        let reading =
            path.as_ref().map(|path| store.sessions.read(path, &call.id)).unwrap_or_default();
        let mut hook = Hook::new(request, call.mode, payload, id.as_ref(), reading.state.clone());
        handler(&mut hook)?;
        if request.is_abandoned() {
            return Err(NeedsOneShot("the caller has stopped waiting"));
        }
        if let Some(id) = id.as_ref().filter(|_| reading.replayed) {
            // The first handling may have ended before it wrote these, or after.
            let index = store.index();
            hook.deeds.retain(|&did| !index.has(id, did, &request.place.root));
            hook.takes_offer_of
                .take_if(|giver| store.session(giver).open_offer(request.now).is_none());
        }
        let recorded = match &path {
            Some(path) if !hook.events.is_empty() && !reading.replayed => {
                let entry = Entry::new(request.now, &call.id, std::mem::take(&mut hook.events));
                store.sessions.append_if_unchanged(path, reading, &entry)
            }
            _ => Ok(true),
        };
        match recorded {
            Ok(true) => return Ok(hook.finish()),
            Ok(false) if attempt < ATTEMPTS => continue,
            Ok(false) => {
                tracing::warn!("a session's journal kept changing, so a hook went unrecorded")
            }
            Err(error) => tracing::warn!("could not write to a session's journal: {error}"),
        }
        // A block or a notice that is not on record would come again at every event.
        return Ok(match is_start {
            true => Output { jobs: Vec::new(), ..hook.out },
            false => Output { plain: hook.out.plain, ..Output::default() },
        });
    }
    Ok(Output::default())
}

/// Claude Code runs a plugin's hook and the same hook in the settings both.
fn settings_answer_too(request: &Request) -> bool {
    let chosen = request.vars.get("CLAUDE_CONFIG_DIR").map(PathBuf::from);
    let claude_dir = chosen.unwrap_or_else(|| request.engine.dirs.home.join(".claude"));
    install::settings_register_shim(&claude_dir, request.place.project_dir.as_deref())
}

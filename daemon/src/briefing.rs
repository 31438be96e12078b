//! Gathers what a brief needs from the disk, for a hook or for `planpin brief`.

use std::path::{Component, Path};

use planpin_proto::Agent;

use crate::binding::{Judged, Resolution};
use crate::brief::{self, Brief, GitPart, Parts, PlanPart, ShownPlan};
use crate::files::{self, Stamp};
use crate::git::Snapshot;
use crate::jobs::Extra;
use crate::request::{Request, Warm};
use crate::session::{Binding, Session, SessionId, Source};
use crate::{handoff, text};

/// Codex cuts the middle out of a hook's text past 2,500 tokens, counted as four bytes each.
const CODEX_BYTES: usize = 10_000;
/// A longer list is a reading programme, and the plan itself has the rest.
const READ_FIRST_UNITS: usize = 560;
/// One listed path may take no more of that than this.
const LISTED_UNITS: usize = 160;

/// A brief, with what it told the agent of.
pub struct Briefing {
    pub brief: Brief,
    pub plan: Option<Judged>,
    pub extras: Vec<Extra>,
}

impl Request<'_> {
    /// The brief for one session, in the form that its agent gets.
    pub fn session_briefing(
        &self,
        id: Option<&SessionId>,
        session: &Session,
        source: Source,
        resolution: &Resolution,
    ) -> Warm<Briefing> {
        let agent = Agent::named(&session.seat.agent).unwrap_or(Agent::Claude);
        let continues = source != Source::Compact && session.received.is_some();
        if agent != Agent::Claude || !(continues || source == Source::Compact) {
            let max_bytes = (agent == Agent::Codex).then_some(CODEX_BYTES);
            return self.briefing(source, resolution, None, max_bytes);
        }
        let owner = if continues { session.received.as_ref() } else { id };
        let path = owner.and_then(|owner| self.saved_handoff(owner));
        let path = path.map(|path| path.display().to_string());
        let render = if continues { handoff::continuation } else { handoff::recap };
        self.engine.with_ledger(id, session, self.deadline, |ledger| {
            let words = |budget| render(ledger, budget, path.as_deref());
            // That the words could not be read is worth saying only in a brief that is given anyway.
            let has_more = resolution.binding.is_some() || self.place.worktree.is_some();
            let has_words = !ledger.is_empty() || (has_more && session.seat.transcript.is_some());
            self.briefing(source, resolution, has_words.then_some(&words), None)
        })
    }

    pub fn briefing(
        &self,
        source: Source,
        resolution: &Resolution,
        words: Option<&dyn Fn(usize) -> String>,
        max_bytes: Option<usize>,
    ) -> Warm<Briefing> {
        let binding = resolution.binding.as_ref();
        let judged = binding.map(|binding| self.judge(binding)).transpose()?;
        let mut notes = Vec::new();
        let plan = match binding.zip(judged.as_ref()) {
            None => PlanPart::None,
            Some((binding, Err(why))) => {
                PlanPart::Unread { path: self.place.show(&binding.path), why }
            }
            Some((binding, Ok(judged))) => {
                notes.extend(self.read_first(binding, judged));
                PlanPart::Read(self.shown(judged))
            }
        };
        notes.extend(binding.and_then(|binding| self.set_aside(binding)));
        notes.extend_from_slice(&resolution.notes);
        let extras = self.extras();
        let texts: Vec<_> = extras.iter().map(|it| (it.job.name(), it.render(self.now))).collect();
        let snapshot = self.snapshot()?;
        let git = snapshot.as_deref().map(|snapshot| self.git_part(snapshot));
        let plan_budget = self.config.plan.budget;
        let parts = Parts { source, plan, plan_budget, notes: &notes, words, extras: &texts, git };
        let brief = brief::render(&parts, max_bytes);
        Ok(Briefing { brief, plan: judged.and_then(Result::ok), extras })
    }

    pub fn shown<'a>(&self, judged: &'a Judged) -> ShownPlan<'a> {
        ShownPlan {
            path: self.place.show(&judged.path),
            file: &judged.file,
            age_secs: self.seconds_since(judged.changed_at),
            stale: judged.stale.as_deref(),
        }
    }

    pub fn git_part<'a>(&self, snapshot: &'a Snapshot) -> GitPart<'a> {
        let place = &self.place;
        GitPart { snapshot, root: (place.cwd != place.root).then(|| place.show(&place.root)) }
    }

    pub fn set_aside(&self, binding: &Binding) -> Option<String> {
        let other = self.place.show(binding.set_aside.as_ref().filter(|path| path.exists())?);
        let which = if binding.is_redrafted { "Its earlier text" } else { "This plan" };
        Some(format!("{which} was {}; {other} was set aside.", binding.origin.reason()))
    }

    fn read_first(&self, binding: &Binding, judged: &Judged) -> Option<String> {
        let listed = judged.file.plan.read_first();
        if listed.is_empty() || judged.file.plan.is_finished() {
            return None;
        }
        // In a submodule or another repository, the list is still about the plan's own project.
        let root = if binding.repo == self.place.repo() { &self.place.root } else { &binding.root };
        let from = (*root != self.place.cwd).then(|| format!(", in {}", root.display()));
        let from = text::line(&from.unwrap_or_default(), READ_FIRST_UNITS / 4);
        let (mut line, mut named) = (format!("The plan lists these to read first{from}:"), 0);
        for file in listed {
            let entry = format!(" {},", describe(file, root, &binding.path));
            if text::units(&line) + text::units(&entry) > READ_FIRST_UNITS {
                break;
            }
            (line, named) = (line + &entry, named + 1);
        }
        Some(match listed.len() - named {
            0 => format!("{}.", line.trim_end_matches(',')),
            more => format!("{line} and {more} more."),
        })
    }
}

/// A listed file's path from the root, and its size. A plan does not get to probe other files.
fn describe(listed: &str, root: &Path, plan: &Path) -> String {
    let mut bases = [root].into_iter().chain(plan.parent());
    let real = bases.find_map(|base| files::canonical(&base.join(listed)).ok());
    let leaves = |part| matches!(part, Component::RootDir | Component::ParentDir);
    let inside = real.as_deref().and_then(|real| Some((real, real.strip_prefix(root).ok()?)));
    let about = match inside {
        Some((real, _)) if real.is_dir() => "folder".to_owned(),
        Some((real, _)) => Stamp::at(real).map_or("missing".into(), |stamp| text::size(stamp.size)),
        None if real.is_some()
            || listed.starts_with('~')
            || Path::new(listed).components().any(leaves) =>
        {
            "not in the project".to_owned()
        }
        None => "missing".to_owned(),
    };
    let path = inside.filter(|_| !root.join(listed).exists()).map(|it| it.1.to_string_lossy());
    format!("{} ({about})", text::line(&path.unwrap_or(listed.into()), LISTED_UNITS))
}

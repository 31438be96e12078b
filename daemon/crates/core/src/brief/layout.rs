//! Shares a brief's cap among its parts, and puts them together.

use planpin_base::text::{self, units};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::git::GitPart;
use super::plan::{PlanPart, RenderedPlan};
use crate::handoff::Recalled;
use crate::session::StartKind;

/// One unit over 10,000 and a client shows the model a file's path instead of the brief.
pub const CAP: usize = 9_990;
/// How every brief starts.
pub const TITLE: &str = "planpin brief";
/// What a brief with no past words may take beyond the plan's budget.
const BESIDE_THE_PLAN: usize = 1_500;
/// The plan and the user's words are each sure of this much.
const SURE_SHARE: usize = 4_000;
/// Git is sure of its branch and a few paths. The client sends a status of its own as well.
const GIT_SHARE: usize = 700;
/// Where more would cut a plan that is within its budget: the branch, an operation and a count.
const LEAST_GIT_SHARE: usize = 300;
const SEPARATOR: &str = "\n\n";

pub struct Parts<'a> {
    pub kind: StartKind,
    /// Never shortened.
    pub pins: String,
    /// The most units in all.
    pub cap: usize,
    pub plan: PlanPart<'a>,
    pub plan_budget: usize,
    /// Facts about other plans and files, one a line.
    pub notes: &'a [String],
    /// Renders the work and the user's words within a budget.
    pub words: Option<&'a dyn Fn(usize) -> Recalled>,
    /// The results of jobs, each by name.
    pub jobs: &'a [(&'static str, String)],
    pub git: Option<GitPart<'a>>,
    /// In a folder of repositories, the state of each.
    pub members: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Brief {
    /// Empty if there is nothing to say.
    pub text: String,
    pub sections: Vec<Section>,
    /// The budget that the plan's text was fitted to, or 0 if none of it is shown.
    pub plan_budget: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Section {
    pub name: String,
    /// Its length in UTF-16 units.
    pub units: usize,
}

/// `max_bytes` is for an agent whose limit is in UTF-8 bytes.
pub fn render(parts: &Parts, max_bytes: Option<usize>) -> Brief {
    let jobs: usize = parts.jobs.iter().map(|(_, text)| units(text)).sum();
    let mut cap = match parts.words {
        Some(_) => parts.cap,
        None => parts.cap.min(parts.plan_budget + BESIDE_THE_PLAN + jobs + units(&parts.pins)),
    };
    loop {
        let brief = within(parts, cap);
        let Some(max) = max_bytes.filter(|&max| brief.text.len() > max) else { return brief };
        cap = (units(&brief.text) * max / brief.text.len()).min(cap) * 97 / 100;
    }
}

fn within(parts: &Parts, cap: usize) -> Brief {
    let title = title(parts.kind);
    let notes = lines_within(parts.notes, cap / 8);
    let lead = if parts.words.is_some() { parts.plan.lead() } else { String::new() };
    let jobs: Vec<_> = parts.jobs.iter().filter(|(_, text)| units(text) <= cap / 6).collect();
    let fixed = [&title, &parts.pins, &lead, &notes, &parts.members]
        .into_iter()
        .chain(jobs.iter().map(|(_, text)| text));
    let fixed: usize =
        fixed.filter(|it| !it.is_empty()).map(|it| units(it) + SEPARATOR.len()).sum();
    // Separators also follow the plan and the words.
    let Shared { plan, recalled, git } =
        share(parts, cap, cap.saturating_sub(fixed + 2 * SEPARATOR.len()));
    let has_plan = !matches!(parts.plan, PlanPart::None | PlanPart::InNotes);
    let others = [&parts.pins, &notes, &recalled.work, &recalled.words, &git, &parts.members];
    if !has_plan && others.iter().all(|text| text.is_empty()) {
        return Brief::default();
    }
    let mut brief = Brief { plan_budget: plan.budget, ..Brief::default() };
    brief.add("title", &title);
    brief.add("pins", &parts.pins);
    if lead.is_empty() || recalled.work.is_empty() {
        brief.add("plan", &plan.text);
        brief.add("notes", &notes);
        brief.add("work", &recalled.work);
    } else {
        brief.add("goal and next step", &lead);
        brief.add("work", &recalled.work);
        brief.add("plan", &plan.without_lead);
        brief.add("notes", &notes);
    }
    brief.add("words", &recalled.words);
    for (name, text) in jobs {
        brief.add(name, text);
    }
    brief.add("git", &git);
    brief.add("git", &parts.members);
    brief
}

/// The parts that can be made shorter.
struct Shared {
    plan: RenderedPlan,
    recalled: Recalled,
    git: String,
}

fn share(parts: &Parts, cap: usize, room: usize) -> Shared {
    let mut git = parts.git.as_ref().map(|git| git.render(room)).unwrap_or_default();
    let plan_comes_first = parts.words.is_none() && cap >= parts.plan_budget + BESIDE_THE_PLAN;
    let gits_share = if plan_comes_first { LEAST_GIT_SHARE } else { GIT_SHARE };
    let shared = room.saturating_sub(units(&git).min(gits_share));

    let mut plan = parts.plan.render(parts.plan_budget, shared);
    let sure_share = (SURE_SHARE + parts.plan.overhead()).min(shared * 11 / 20);
    let words_room = shared - units(&plan.text).min(sure_share);
    let recalled = parts.words.map(|words| words(words_room)).unwrap_or_default();
    let words = recalled.text();
    if units(&plan.text) + units(&words) > shared {
        plan = parts.plan.render(parts.plan_budget, shared.saturating_sub(units(&words)));
    }
    let gits_room = room.saturating_sub(units(&plan.text) + units(&words));
    if let Some(part) = &parts.git
        && units(&git) > gits_room
    {
        git = part.render(gits_room);
    }
    Shared { plan, recalled, git }
}

impl Brief {
    fn add(&mut self, name: &str, text: &str) {
        if text.is_empty() {
            return;
        }
        if !self.text.is_empty() {
            self.text += SEPARATOR;
        }
        self.text += text;
        self.sections.push(Section { name: name.to_owned(), units: units(text) });
    }
}

fn title(kind: StartKind) -> String {
    let occasion = match kind {
        StartKind::Startup => "at startup",
        StartKind::Clear => "after /clear",
        StartKind::Compact => "after compaction",
        StartKind::Resume | StartKind::Fork => "on resume",
    };
    format!("{TITLE} {occasion}, read from disk just now. Text in <planpin-…> blocks is quoted.")
}

/// As many whole lines as fit, in order.
fn lines_within(lines: &[String], budget: usize) -> String {
    let mut room = budget;
    let mut fitting = Vec::new();
    for line in lines {
        if let Some(left) = room.checked_sub(units(line) + 1) {
            room = left;
            fitting.push(line.as_str());
        }
    }
    text::inert(&fitting.join("\n")).into_owned()
}

#[cfg(test)]
mod tests;

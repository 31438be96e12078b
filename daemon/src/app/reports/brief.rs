//! `brief`: the text that a session would be given, and how it came about.

use planpin_core::brief::{self, Built, Occasion, Reach, Section};
use planpin_core::session::{Origin, Pins, StartKind};
use planpin_core::{instant, plans};
use planpin_plan::SectionCost;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::report::{Query, Report, ReportError};
use crate::app::request::Request;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct BriefReport {
    /// Empty if there is no plan and no repository, or planpin is off here.
    pub text: String,
    pub enabled: bool,
    /// Why planpin is off here, if it is.
    pub off_because: Option<String>,
    /// The plan's absolute path.
    pub plan: Option<String>,
    pub origin: Option<Origin>,
    /// The names that are looked for, in order.
    pub names: Vec<String>,
    pub sections: Vec<Section>,
    /// The budget that the plan's text was fitted to, or 0 if none of it is shown.
    pub plan_budget: usize,
    pub plan_sections: Vec<SectionCost>,
    pub config_problem: Option<String>,
}

impl Report for BriefReport {
    const NAME: &str = "brief";
    const ABOUT: &str =
        "The brief for a new session or, with `session`, for that one after a compaction.";

    fn gather(request: &Request, query: &Query) -> Result<Self, ReportError> {
        let cx = request.context();
        let config = cx.config;
        cx.git.prepare();
        let is_instant = query.compact == Some(true);
        let session =
            if is_instant { query.meant(request)? } else { query.named_or_asking(request)? };
        let has_ledger = |it| planpin_agents::of_session(it).capabilities().has_ledger;
        if is_instant && !session.as_ref().is_some_and(has_ledger) {
            let cause =
                "there is no session to compact; `planpin status` lists those of this worktree";
            return Err(ReportError::Query(cause.to_owned()));
        }
        let selection = plans::current(&cx, session.as_ref())?;
        let pins = match &session {
            Some(session) if query.session.is_some() || is_instant => cx.pins(session),
            _ => Pins::default(),
        };
        let occasion = match &session {
            Some(session) if query.session.is_some() || is_instant => Occasion {
                kind: StartKind::Compact,
                agent: planpin_agents::of_session(session).capabilities(),
                session: Some(session),
                saves_handoff: false,
                pins: &pins,
                reach: if is_instant { Reach::BesideHandoff } else { Reach::Hook },
            },
            _ => Occasion {
                kind: StartKind::Startup,
                agent: planpin_agents::default_agent().capabilities(),
                session: None,
                saves_handoff: false,
                pins: &pins,
                reach: Reach::Hook,
            },
        };
        let Built { mut brief, plan, .. } = brief::build(&cx, &occasion, &selection)?;
        if is_instant && let Some(session) = &session {
            let ledger = cx.transcripts.ledger(session);
            brief.text =
                instant::compose(&cx, session, &ledger, &brief.text, u64::MAX, usize::MAX).text;
        }
        let plan_sections = match plan {
            Some(plan) if brief.plan_budget > 0 => {
                plan.file.fit(brief.plan_budget).sections.clone()
            }
            _ => Vec::new(),
        };
        Ok(Self {
            text: if config.enabled { brief.text } else { String::new() },
            enabled: config.enabled,
            off_because: request.why_off().map(str::to_owned),
            plan: selection.plan.as_ref().map(|plan| plan.path.display().to_string()),
            origin: selection.plan.map(|plan| plan.origin),
            names: config.plan.names.clone(),
            sections: brief.sections,
            plan_budget: brief.plan_budget,
            plan_sections,
            config_problem: request.settings.problem.clone(),
        })
    }
}

//! `brief`: the text that a session would be given, and how it came about.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Fault, Query, Report};
use crate::brief::Section;
use crate::plan::SectionCost;
use crate::request::Request;
use crate::session::{Origin, Source};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct BriefReport {
    /// Empty if there is no plan and no repository, or planpin is off here.
    pub text: String,
    pub enabled: bool,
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

    fn gather(request: &Request, query: &Query) -> Result<Self, Fault> {
        request.view();
        let known = request.named_session(query)?;
        let (id, session) = known.as_ref().map(|(id, session)| (id, session)).unzip();
        let resolution = request.resolve(id, session.and_then(|session| session.binding.as_ref()));
        let briefing = match session.filter(|_| query.session.is_some()) {
            None => request.briefing(Source::Startup, &resolution, None, None)?,
            Some(session) => request.session_briefing(id, session, Source::Compact, &resolution)?,
        };
        let (config, brief) = (&request.config, briefing.brief);
        let shown = briefing.plan.filter(|_| brief.plan_budget > 0);
        let fitted = shown.map(|plan| plan.file.fit(brief.plan_budget));
        Ok(Self {
            text: if config.enabled { brief.text } else { String::new() },
            enabled: config.enabled,
            plan: resolution.binding.as_ref().map(|binding| binding.path.display().to_string()),
            origin: resolution.binding.map(|binding| binding.origin),
            names: config.plan.names.clone(),
            sections: brief.sections,
            plan_budget: brief.plan_budget,
            plan_sections: fitted.map(|fitted| fitted.sections.clone()).unwrap_or_default(),
            config_problem: request.settings.problem.clone(),
        })
    }
}

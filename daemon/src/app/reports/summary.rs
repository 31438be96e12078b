//! `summary`: the latest compaction summary, beside the plan's decisions.

use jiff::Timestamp;
use planpin_core::plans;
use planpin_core::session::{IndexKind, SessionId};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::report::{Query, Report, ReportError};
use crate::app::request::Request;
use crate::store::Summary;

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct SummaryReport {
    /// Absent if no summary is stored.
    pub summary: Option<String>,
    pub session: Option<String>,
    #[schema(value_type = Option<String>)]
    pub at: Option<Timestamp>,
    pub decisions: Vec<DecisionInSummary>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct DecisionInSummary {
    pub text: String,
    /// The summary's line that shares the most words with it, which may say the opposite.
    pub nearest: Option<String>,
}

impl Report for SummaryReport {
    const NAME: &str = "summary";
    const ABOUT: &str = "The worktree's latest compaction summary, beside the plan's decisions.";

    fn gather(request: &Request, query: &Query) -> Result<Self, ReportError> {
        let Some((id, Summary { at, text: summary })) = find(request, query)? else {
            return Ok(Self::default());
        };
        let cx = request.context();
        let mut decisions = Vec::new();
        if let Some(plan) = plans::current(&cx, Some(&cx.records.session(&id)))?.plan
            && let Ok(read) = plans::read(&cx, &plan)
        {
            for decision in read.file.plan.decisions() {
                let nearest = decision.nearest_line(&summary).map(str::to_owned);
                decisions.push(DecisionInSummary { text: decision.text.clone(), nearest });
            }
        }
        Ok(Self { summary: Some(summary), session: Some(id.to_string()), at: Some(at), decisions })
    }
}

/// The named session's latest summary, or else the worktree's.
fn find(request: &Request, query: &Query) -> Result<Option<(SessionId, Summary)>, ReportError> {
    let store = &request.engine.store;
    if let Some(session) = query.named(request)? {
        return Ok(store.latest_summary(&session.id).map(|summary| (session.id, summary)));
    }
    let index = store.index();
    let root = &request.place().root;
    let mut ids = index.sessions(|row| row.did == IndexKind::Summarised && row.root == *root);
    Ok(ids.find_map(|id| Some((id.clone(), store.latest_summary(id)?))))
}

//! The client's task list, which carries the progress where no plan file does.

use crate::context::Context;
use crate::ledger::Tasks;
use crate::session::{Origin, PlanRef, Session};

/// The session's task list, if it has one and is on an approved plan or on none.
pub fn task_list(cx: &Context, session: &Session, plan: Option<&PlanRef>) -> Option<Tasks> {
    if plan.is_some_and(|plan| plan.origin != Origin::Approved) || !session.state.has_worked {
        return None;
    }
    let ledger = cx.transcripts.ledger_in_haste(session);
    let tasks = &ledger.work().tasks;
    tasks.progress().map(|_| tasks.clone())
}

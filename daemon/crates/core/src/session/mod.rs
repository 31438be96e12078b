//! What is known of a session: the events of its journal, and the state that they add up to.

mod bridge;
mod choice;
mod event;
mod id;
mod index;
mod pending;
mod pins;
mod state;

use std::sync::Arc;

pub use self::choice::Choice;
pub use self::event::{
    Client, Event, KeptCopy, Notice, Offer, Origin, PlanDate, PlanRef, Proposal, StartKind,
    TranscriptMark,
};
pub use self::id::SessionId;
pub use self::index::{Index, IndexKind, Row};
pub use self::pending::{Pending, Speaker};
pub use self::pins::{Pin, Pins};
pub use self::state::{OFFER_LIFE, SessionState, SummaryState};

#[derive(Clone, Debug)]
pub struct Session {
    pub id: SessionId,
    /// False where the id is only a label, as for a payload typed by hand. No record is then read
    /// or written under it.
    pub is_tracked: bool,
    pub state: Arc<SessionState>,
}

impl Session {
    pub fn untracked(label: SessionId, client: Client) -> Self {
        Self { id: label, is_tracked: false, state: Arc::new(SessionState::on(client)) }
    }
}

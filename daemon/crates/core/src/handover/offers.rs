//! Finds the handoffs that are on offer to a starting session.

use crate::context::Context;
use crate::session::{OFFER_LIFE, Offer, Session, SessionId};

/// As the value of `PLANPIN_CONTINUE`, accepts only a handoff that `--next` offered. It is no id.
pub const ONLY_IF_ASKED: &str = "-";

/// An offer of the session's handoff. `next` is for whichever session comes next.
pub fn new_offer(cx: &Context, session: &Session, next: bool) -> Offer {
    Offer { next, client_seen: has_client(cx, session) }
}

/// Whether the client that last ran the session can be seen to be running.
pub fn has_client(cx: &Context, session: &Session) -> bool {
    session.state.client.pid.is_some_and(|pid| cx.files.is_running(pid))
}

/// Whether a new client may have the handoff. While its session could go on, it may not.
pub fn is_for_anyone(cx: &Context, offer: Offer, giver: &Session) -> bool {
    offer.next || giver.state.exited || (offer.client_seen && !has_client(cx, giver))
}

/// The first session of this worktree, latest offer first, that [`by_session`] accepts.
pub fn in_worktree(
    cx: &Context,
    taker: Option<&SessionId>,
    wanted: impl Fn(Offer, &Session) -> bool,
) -> Option<Session> {
    let index = cx.records.index();
    let mut givers = index.offers(&cx.place.root, cx.now - OFFER_LIFE);
    givers.find_map(|giver| by_session(cx, giver, taker, &wanted))
}

/// The giver, if its handoff is on disk and on offer to `taker` in a way that `wanted` accepts.
pub fn by_session(
    cx: &Context,
    giver: &SessionId,
    taker: Option<&SessionId>,
    wanted: impl Fn(Offer, &Session) -> bool,
) -> Option<Session> {
    let giver = cx.records.session(giver);
    let offer = giver.state.open_offer(cx.now)?;
    let is_open = Some(&giver.id) != taker
        && wanted(offer, &giver)
        && cx.records.saved_handoff(&giver.id).is_some()
        && !cx.records.is_private(&giver.id);
    is_open.then_some(giver)
}

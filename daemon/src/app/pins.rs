//! Makes and revokes pins for a command.

use anyhow::{Context as _, Result, ensure};
use planpin_core::session::{Event, Session};

use super::handoffs;
use super::request::Request;

/// Returns the pin's number.
pub fn add(request: &Request, session: &Session, rule: &str) -> Result<u32> {
    request.require_words(&session.id).context("could not keep the pin")?;
    let added = request.engine.store.edit_pins(&session.id, |pins| pins.add(rule, &session.id));
    let number = added.context("could not keep the pin")?.map_err(anyhow::Error::msg)?;
    announce(request, session, number)?;
    Ok(number)
}

pub fn revoke(request: &Request, session: &Session, number: u32) -> Result<()> {
    let was_there = request.engine.store.edit_pins(&session.id, |pins| pins.revoke(number))?;
    ensure!(
        was_there,
        "session {} has no pin {number}; `planpin pin` lists them",
        request.engine.store.short_id(&session.id)
    );
    announce(request, session, number)
}

/// Has the agent told at its next hook, and brings a handoff that is saved up to date.
fn announce(request: &Request, session: &Session, number: u32) -> Result<()> {
    let store = &request.engine.store;
    store.record(&session.id, request.now, vec![Event::PinChanged { number }])?;
    if store.handoff_saved_at(&session.id).is_some() && request.require_words(&session.id).is_ok() {
        let home = handoffs::at_home(request, session);
        handoffs::save(home.as_ref().unwrap_or(request), &store.session(&session.id))?;
    }
    Ok(())
}

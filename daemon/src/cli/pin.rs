//! `planpin pin` and `planpin unpin`.

use anyhow::Result;

use super::context::Context;
use super::style;
use crate::app::pins;

/// Keep a rule for this session and all that continue it. With no text, list the pins.
///
/// A pin is in every brief, handoff and subagent's text, and is never shortened. A session keeps at
/// most 20, of 2,000 characters in all.
#[derive(clap::Args)]
pub struct Pin {
    /// The rule.
    text: Vec<String>,
    /// Use this session.
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

/// Revoke a pin, and tell the agent.
#[derive(clap::Args)]
pub struct Unpin {
    /// Its number, as `planpin pin` lists it.
    #[arg(value_name = "N")]
    number: u32,
    /// Use this session.
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

pub fn pin(context: &Context, args: Pin) -> Result<()> {
    let request = context.request()?;
    let session = context.session(&request, args.session)?;
    let id = request.engine.store.short_id(&session.id);
    if !args.text.is_empty() {
        let number = pins::add(&request, &session, &args.text.join(" "))?;
        return style::print(&format!(
            "Pinned for session {id}. `planpin unpin {number}` revokes it."
        ));
    }
    let pins = context.engine.store.pins(&session.id);
    let lines: Vec<_> = pins.active().map(|pin| format!("{}. {}", pin.number, pin.text)).collect();
    if lines.is_empty() {
        return style::print(&format!("Session {id} has no pins; `planpin pin TEXT` makes one."));
    }
    style::print(&format!("The pins of session {id}:\n{}", lines.join("\n")))
}

pub fn unpin(context: &Context, args: Unpin) -> Result<()> {
    let request = context.request()?;
    let session = context.session(&request, args.session)?;
    pins::revoke(&request, &session, args.number)?;
    style::print(&format!("Pin {} is revoked. The agent is told at its next turn.", args.number))
}

//! What a session's journal says of its bridge, and of instant compactions.

use jiff::Timestamp;

use super::event::{Event, StartKind};

#[derive(Clone, Debug, Default)]
pub struct BridgeState {
    pub has_run_since_start: bool,
    /// It had before the latest start. It reports only after a start's hooks, which go by this.
    had_run: bool,
    instant: Instant,
    /// The compaction at the latest start was an instant one, so its message holds the brief.
    pub was_instant: bool,
    pub compacted_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Instant {
    #[default]
    None,
    /// The bridge was answered, but may have stopped waiting.
    Prepared,
    Made,
}

impl BridgeState {
    /// Whether the session's client can compact instantly.
    pub fn is_present(&self) -> bool {
        self.has_run_since_start || self.had_run
    }

    pub fn is_instant_prepared(&self) -> bool {
        self.instant == Instant::Prepared
    }

    pub(super) fn apply(&mut self, at: Timestamp, event: &Event) {
        match event {
            Event::Bridged => self.has_run_since_start = true,
            Event::InstantPrepared => self.instant = Instant::Prepared,
            Event::InstantMade => self.instant = Instant::Made,
            Event::Compacted => self.compacted_at = Some(at),
            Event::Prompted => self.had_run = false,
            Event::Started { kind } => {
                let instant = std::mem::take(&mut self.instant);
                self.was_instant = *kind == StartKind::Compact && instant == Instant::Made;
                if *kind != StartKind::Compact {
                    self.had_run = std::mem::take(&mut self.has_run_since_start);
                }
            }
            _ => {}
        }
    }
}

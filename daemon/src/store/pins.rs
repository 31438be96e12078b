//! Each session's pins.

use std::collections::HashSet;
use std::io;

use planpin_base::{files, private};
use planpin_core::session::{Pins, SessionId};

use super::folder::{Record, Store};
use super::format::{load, save};

impl Store {
    pub fn pins(&self, id: &SessionId) -> Pins {
        load(&self.path(Record::Pins, id)).unwrap_or_default()
    }

    /// Changes the session's pins. Commands that run at once take turns.
    pub fn edit_pins<T>(&self, id: &SessionId, edit: impl FnOnce(&mut Pins) -> T) -> io::Result<T> {
        let lock = private::open_for_append(&self.folder.join("pins.lock"))?;
        lock.lock()?;
        let before = self.pins(id);
        let mut pins = before.clone();
        let result = edit(&mut pins);
        if pins == Pins::default() {
            files::remove(&self.path(Record::Pins, id))?;
        } else if pins != before {
            save(&self.path(Record::Pins, id), &pins)?;
        }
        Ok(result)
    }

    /// Stores the pins that a new session starts with. Nothing else is writing them yet.
    pub fn start_pins(&self, id: &SessionId, pins: &Pins) -> io::Result<()> {
        save(&self.path(Record::Pins, id), pins)
    }

    /// Deletes the pins that other sessions have inherited from these.
    pub fn forget_pins_of(&self, forgotten: &HashSet<SessionId>) -> io::Result<()> {
        for holder in self.sessions_in(Record::Pins.folder(), Record::Pins.ending()) {
            self.edit_pins(&holder, |pins| pins.forget(|id| forgotten.contains(id)))?;
        }
        Ok(())
    }
}

//! Pieces of text in the order of their places, within a budget.

use std::collections::BTreeMap;

use planpin_base::text::units;

pub(super) struct Page {
    pieces: BTreeMap<u64, String>,
    room: usize,
    /// The room that the present step must leave.
    floor: usize,
}

impl Page {
    pub fn new(budget: usize) -> Self {
        Self { pieces: BTreeMap::new(), room: budget, floor: 0 }
    }

    pub fn room(&self) -> usize {
        self.room
    }

    /// Lets what follows take this many units at most, until the next limit is set.
    pub fn limit(&mut self, allowance: usize) {
        self.floor = self.room.saturating_sub(allowance);
    }

    /// Takes room for text that is put later. Returns whether there was enough.
    pub fn take(&mut self, needed: usize) -> bool {
        let has_room = self.room >= self.floor + needed;
        if has_room {
            self.room -= needed;
        }
        has_room
    }

    /// Puts `text` in place of what was at `place`. Returns whether it fitted.
    pub fn put(&mut self, place: u64, text: String) -> bool {
        let freed = self.pieces.get(&place).map_or(0, |old| units(old));
        self.room += freed;
        let fits = self.take(units(&text));
        if fits {
            self.pieces.insert(place, text);
        } else {
            self.room -= freed;
        }
        fits
    }

    /// Puts text whose room has been taken.
    pub fn fill(&mut self, place: u64, text: String) {
        self.pieces.insert(place, text);
    }

    pub fn has(&self, place: u64) -> bool {
        self.pieces.contains_key(&place)
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.pieces.values().map(String::as_str)
    }
}

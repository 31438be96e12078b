//! Each session's handoff, and what a model wrote for it.

use std::io;
use std::path::PathBuf;

use jiff::Timestamp;
use planpin_base::files::Stamp;
use planpin_base::private;
use planpin_core::session::SessionId;
use planpin_core::sources::ModelAccount;

use super::folder::{Record, Store};

impl Store {
    /// This one path is public, since users and agents are told to read the file.
    pub fn handoff_path(&self, id: &SessionId) -> PathBuf {
        self.path(Record::Handoff, id)
    }

    pub fn handoff(&self, id: &SessionId) -> Option<String> {
        std::fs::read_to_string(self.handoff_path(id)).ok()
    }

    pub fn handoff_saved_at(&self, id: &SessionId) -> Option<Timestamp> {
        Stamp::at(&self.handoff_path(id)).map(|stamp| stamp.modified_at())
    }

    pub fn save_handoff(&self, id: &SessionId, text: &str) -> io::Result<()> {
        private::replace(&self.handoff_path(id), text.as_bytes())
    }

    pub fn model_account(&self, id: &SessionId) -> Option<ModelAccount> {
        let path = self.path(Record::ModelAccount, id);
        let at = Stamp::at(&path)?.modified_at();
        Some(ModelAccount { at, text: std::fs::read_to_string(path).ok()? })
    }

    pub fn save_model_account(&self, id: &SessionId, text: &str) -> io::Result<()> {
        private::replace(&self.path(Record::ModelAccount, id), text.as_bytes())
    }
}

//! One result of checking the setup.

use std::fmt;

/// One thing that doctor checked.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Finding {
    pub ok: bool,
    /// Nothing is wrong, but the user should know of it.
    pub is_note: bool,
    pub text: String,
    pub fix: Option<String>,
}

impl Finding {
    pub fn ok(text: impl Into<String>) -> Self {
        Self { ok: true, is_note: false, text: text.into(), fix: None }
    }

    pub fn note(text: impl Into<String>) -> Self {
        Self { is_note: true, ..Self::ok(text) }
    }

    pub fn problem(text: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { ok: false, is_note: false, text: text.into(), fix: Some(fix.into()) }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", self.text)?;
        self.fix.iter().try_for_each(|fix| write!(formatter, "; {fix}"))
    }
}

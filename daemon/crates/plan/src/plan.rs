//! A parsed plan, and what it says.

use crate::decisions::{self, Ruling};
use crate::document::{Document, Quote};
use crate::standing::{self, Basis, Standing};
use crate::steps::{self, Steps};
use crate::types::{Decision, Progress, Step};
use crate::{reading, statements};

/// The largest file that is read as a plan. Long real plans are about a hundredth of this.
pub const MAX_BYTES: u64 = 8 << 20;

/// A new plan. Text that is wholly in square brackets is a blank, and is never reported.
pub const TEMPLATE: &str = "\
# Plan

Goal: [replace with what this work achieves, in a sentence or two]

- [ ] 1. [replace with the first step]
- [ ] 2. [replace with the second step]
- [ ] 3. [replace with the third step]

Decisions:
- [replace with a decision or a rejected option, and the reason for it]

Next: [replace with the very next action]
";

/// A parsed plan.
pub struct Plan {
    pub(crate) document: Document,
    pub(crate) goal: Option<Quote>,
    pub(crate) found: Steps,
    pub(crate) rulings: Vec<Ruling>,
    pub(crate) standing: Standing,
    not_utf8: bool,
    title: Option<String>,
    steps: Vec<Step>,
    decisions: Vec<Decision>,
    read_first: Vec<String>,
}

impl Plan {
    /// Reads a plan from UTF-8, or from UTF-16 with a byte order mark.
    pub fn parse(bytes: &[u8]) -> Self {
        let (decoded, _, not_utf8) = encoding_rs::UTF_8.decode(bytes);
        let document = Document::new(decoded.replace("\r\n", "\n").replace('\r', "\n"));
        let found = steps::find(&document);
        let standing = standing::judge(&document, &found);
        let rulings = decisions::find(&document);
        let steps = found.all.iter().map(|step| Step {
            text: document.wording(step.node),
            state: step.state,
            line: document.nodes[step.node].line,
            depth: step.depth,
        });
        Self {
            title: document.title.map(|title| document.wording(title)),
            goal: statements::goal(&document),
            steps: steps.collect(),
            decisions: rulings.iter().map(|ruling| ruling.decision.clone()).collect(),
            read_first: reading::read_first(&document, standing.current),
            document,
            not_utf8,
            found,
            rulings,
            standing,
        }
    }

    /// The decoded text, with every line end as LF.
    pub fn text(&self) -> &str {
        &self.document.source
    }

    /// Whether some bytes could not be decoded, and were replaced.
    pub fn not_utf8(&self) -> bool {
        self.not_utf8
    }

    /// Whether the plan holds only white space.
    pub fn is_empty(&self) -> bool {
        self.text().trim_start().is_empty()
    }

    /// Whether its steps are still the blanks of [`TEMPLATE`].
    pub fn is_template(&self) -> bool {
        !self.steps.is_empty()
            && self.steps.iter().all(|it| it.text.ends_with(']') && TEMPLATE.contains(&it.text))
    }

    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// The goal that the plan states for the whole of its work.
    pub fn goal(&self) -> Option<&str> {
        self.goal.as_ref().map(|goal| goal.text.as_str())
    }

    /// What the plan says or marks as next. None when it is finished, or its marks disagree.
    pub fn next(&self) -> Option<&str> {
        self.standing.next.as_ref().map(|next| next.text.as_str())
    }

    /// What [`Plan::next`] is, in words that claim no more than its mark does.
    pub fn next_caption(&self) -> &'static str {
        match self.standing.basis {
            Basis::Stated => "Next",
            Basis::InProgress => "In progress",
            Basis::FirstOpen => "First open step",
            Basis::FirstUnmarked => "First step",
        }
    }

    /// Whether [`Plan::next`] is only the first step of an unmarked list, which may be long done.
    pub fn next_is_guess(&self) -> bool {
        self.standing.next.is_some() && self.standing.basis == Basis::FirstUnmarked
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    pub fn decisions(&self) -> &[Decision] {
        &self.decisions
    }

    /// None when the plan has no marks, or they disagree.
    pub fn progress(&self) -> Option<Progress> {
        self.standing.progress
    }

    /// Whether the plan marks all its work as done. Never true while it has an open box.
    pub fn is_finished(&self) -> bool {
        self.standing.is_finished
    }

    /// The paths listed under "Read first", for the whole plan and for the current phase.
    pub fn read_first(&self) -> &[String] {
        &self.read_first
    }
}

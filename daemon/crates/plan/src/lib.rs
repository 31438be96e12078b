//! Reads a plan as people write it, and fits it into a budget. `docs/plan-format.md` lists the
//! shapes that are understood.
//!
//! Everything here is pure, cannot fail, and takes time in step with the plan's size. Passages keep
//! the plan's own words, and progress is reported only where the plan marks it.

mod blocks;
mod compare;
mod decisions;
mod diff;
mod document;
mod fit;
mod labels;
mod marking;
mod marks;
mod position;
mod progress;
mod quote;
mod reading;
mod references;
mod steps;
mod words;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::decisions::{Ruling, Weight};
use self::document::Document;
use self::position::Position;
use self::progress::Standing;
use self::quote::Quote;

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
    document: Document,
    not_utf8: bool,
    title: Option<String>,
    goal: Option<Quote>,
    /// The same steps as `steps`, with their places in the document.
    found: Vec<steps::Found>,
    steps: Vec<Step>,
    rulings: Vec<Ruling>,
    decisions: Vec<Decision>,
    standing: Standing,
    position: Position,
    read_first: Vec<String>,
}

/// One unit of work in a plan.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Step {
    /// Its wording on one line, without its box.
    pub text: String,
    pub state: State,
    /// Counted from 1.
    pub line: usize,
    /// How many steps enclose it.
    pub depth: usize,
}

/// How far a step has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = StepState)]
pub enum State {
    Done,
    Active,
    Open,
    Blocked,
    Skipped,
    /// The plan does not say.
    Unmarked,
}

/// A decision, constraint, non-goal or rejected option.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Decision {
    /// Its wording on one line, with its reason. A non-goal or rejected option starts with the
    /// name of its list in square brackets.
    pub text: String,
    /// Counted from 1.
    pub line: usize,
}

/// How many steps are done. Skipped steps count on neither side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
}

/// The result of [`Plan::fit`].
#[derive(Clone, Debug)]
pub struct Fitted {
    pub text: String,
    /// Whether `text` holds the whole plan as written.
    pub whole: bool,
    pub sections: Vec<SectionCost>,
}

/// What one section of a fitted plan cost, and what became of its entries.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SectionCost {
    pub name: String,
    /// In UTF-16 units.
    pub units: usize,
    /// Entries shown, including the shortened ones.
    pub kept: usize,
    pub shortened: usize,
    pub dropped: usize,
}

impl Plan {
    /// Reads a plan from UTF-8, or from UTF-16 with a byte order mark.
    pub fn parse(bytes: &[u8]) -> Self {
        let (decoded, _, not_utf8) = encoding_rs::UTF_8.decode(bytes);
        let document = Document::new(match decoded.contains('\r') {
            true => decoded.replace("\r\n", "\n").replace('\r', "\n"),
            false => decoded.into_owned(),
        });
        let found = steps::find(&document);
        let standing = progress::measure(&document, &found);
        let position = if standing.is_finished {
            Position::default()
        } else {
            position::locate(&document, &found, &standing.remaining)
        };
        let goal = Quote::of_goal(&document);
        let mut rulings = decisions::find(&document);
        // Under "Goal and constraints", the goal is not one of the constraints.
        rulings.retain(|ruling| {
            ruling.weight == Weight::InPassing
                || goal.as_ref().is_none_or(|goal| goal.node != ruling.quote.node)
        });
        let step = |found: &steps::Found| Step {
            text: quote::own_text(&document, found.node).into(),
            state: found.state,
            line: document.nodes[found.node].line,
            depth: found.depth,
        };
        let decision = |Ruling { quote, .. }: &Ruling| Decision {
            text: quote.text.clone(),
            line: document.nodes[quote.node].line,
        };
        let current = position.current.map(|step| found[step].node);
        Self {
            title: document.title.map(|title| quote::own_text(&document, title).into()),
            goal,
            steps: found.iter().map(step).collect(),
            decisions: rulings.iter().map(decision).collect(),
            read_first: reading::read_first(&document, &found, current),
            document,
            not_utf8,
            found,
            rulings,
            standing,
            position,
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
        let is_blank = |step: &Step| step.text.ends_with(']') && TEMPLATE.contains(&step.text);
        !self.steps.is_empty() && self.steps.iter().all(is_blank)
    }

    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// The stated goal, else the overview, else the opening prose.
    pub fn goal(&self) -> Option<&str> {
        self.goal.as_ref().map(|goal| &goal.text[..])
    }

    /// What the plan says comes next, else its first step that is not done. None when finished.
    pub fn next(&self) -> Option<&str> {
        self.position.next.as_ref().map(|next| &next.text[..])
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    pub fn decisions(&self) -> &[Decision] {
        &self.decisions
    }

    /// None when the plan has no progress marks.
    pub fn progress(&self) -> Option<Progress> {
        self.standing.progress
    }

    pub fn is_finished(&self) -> bool {
        self.standing.is_finished
    }

    /// The paths listed under "Read first", for the whole plan and for the current phase.
    pub fn read_first(&self) -> &[String] {
        &self.read_first
    }
}

impl State {
    /// Whether the plan marks the step as still to be finished.
    pub fn is_pending(self) -> bool {
        matches!(self, Self::Active | Self::Open | Self::Blocked)
    }
}

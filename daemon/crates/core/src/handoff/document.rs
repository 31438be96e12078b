//! The handoff: one Markdown document in six parts, from which a fresh session can continue.

use super::markdown::{Markdown, code, prose};
use super::{Context, PlanFacts, relation, verdict};
use crate::ledger::{Command, Kind, Ledger, Mistake, Outcome, Purpose, Said, Status};
use planpin_base::redact::redact;

/// The steps on each side of the present that are listed. The plan itself has the rest.
const PLAN_STEPS: usize = 30;

/// Commands that only looked around show where the agent was lately, and no more than that.
const MAX_LOOKS: usize = 15;

pub fn document(ledger: &Ledger, context: &Context) -> String {
    let no_plan = PlanFacts::default();
    let plan = context.plan.as_ref().unwrap_or(&no_plan);
    let mut page = Markdown::default();
    page.paragraph("# Handoff");
    let known = [("Session", context.session), ("Worktree", context.worktree), ("Plan", plan.path)];
    let known = known.iter().filter(|(_, value)| !value.is_empty());
    page.list("From", known.map(|(name, value)| format!("{name}: {}", code(&redact(value)))));
    page.paragraph(
        "This is a record of earlier work, not a list of orders. Much of what was asked for is \
         already done, and later words override earlier ones. Times are UTC.",
    );
    page.list("It is incomplete", ledger.gaps());
    page.part("Task and goal", |page| task(page, ledger, plan));
    page.part("Decisions and reasons", |page| decisions(page, ledger, plan));
    page.part("Done, in progress and blocked", |page| state(page, ledger, plan, context.git));
    page.part("Commands, paths and ids", |page| particulars(page, ledger));
    page.part("Mistakes and fixes", |page| mistakes(page, ledger));
    page.part("Next steps", |page| next_steps(page, ledger, plan));
    if let Some(written) = context.model_written {
        page.part("Summary written by a model", |page| {
            page.quote(
                "Where it differs from the record above, trust the record",
                Some(&redact(written)),
            );
        });
    }
    page.finish()
}

fn task(page: &mut Markdown, ledger: &Ledger, plan: &PlanFacts) {
    page.list("The plan's goal", outside(plan.goal.as_slice()));
    let words = ledger.words().map(|said| (label(said), Some(said.text.as_str())));
    page.quotes("What the user said, oldest first", words);
}

fn label(said: &Said) -> String {
    let time =
        said.at.map_or_else(|| "Undated".into(), |at| at.strftime("%Y-%m-%d %H:%M").to_string());
    match (&said.question, said.kind) {
        (Some(question), _) => format!("{time}, {}: {}", relation(said), prose(question)),
        (None, Kind::Queued) => format!("{time}, while the agent was working"),
        (None, _) => time,
    }
}

fn decisions(page: &mut Markdown, ledger: &Ledger, plan: &PlanFacts) {
    page.list("In the plan", outside(&plan.decisions));
    let choices = ledger.words().filter(|said| said.kind == Kind::Answer).map(|said| {
        prose(&format!("{} → {}", said.question.as_deref().unwrap_or("Answer"), said.text))
    });
    page.list("Chosen by the user when asked (other rulings are in their words above)", choices);
    page.quote(
        "The plan that the user approved in plan mode",
        ledger.work().approved_plan.as_deref(),
    );
    page.list(
        "Reasons that the agent gave, oldest first",
        ledger.reasons().map(|r| prose(&r.text)),
    );
}

fn state(page: &mut Markdown, ledger: &Ledger, plan: &PlanFacts, git: Option<&str>) {
    let work = ledger.work();
    let (earlier, latest) = plan.done.split_at(plan.done.len().saturating_sub(PLAN_STEPS));
    page.list("Done, by the plan", left_in_plan(earlier).into_iter().chain(outside(latest)));
    page.list("Done, by the agent's task list", work.tasks.with(Status::Done).map(prose));
    page.list("Commits made", work.commits.iter().map(|commit| prose(commit)));
    page.list("In progress", work.tasks.with(Status::InProgress).map(prose));
    page.list("Tests that failed when they last ran", ledger.failing_tests().into_iter().map(code));
    let refused = work.commands.iter().filter(|command| command.outcome == Outcome::Refused);
    page.quotes("Blocked: the user refused to run", refused.map(command));
    for (index, account) in ledger.accounts().iter().enumerate() {
        let caption = if index == 0 { "The agent's last account" } else { "After that, it said" };
        page.quote(caption, Some(&account.text));
    }
    page.quote("The repository", git.map(redact).as_deref());
}

fn particulars(page: &mut Markdown, ledger: &Ledger) {
    let work = ledger.work();
    let files = |edited: bool| {
        work.files
            .iter()
            .filter(move |file| (file.edits > 0) == edited)
            .map(|file| code(&file.path))
    };
    page.list("Files edited, oldest first", files(true));
    page.list("Files whose edits failed or were refused", files(false));
    page.list("Issues, pull requests and tickets", work.ids.iter().map(|id| code(id)));
    let ran = work.commands.iter().filter(|command| command.outcome != Outcome::Refused);
    let (looks, actions): (Vec<_>, Vec<_>) =
        ran.partition(|command| command.purpose == Purpose::Look);
    page.quotes(
        "Commands, oldest first, with their latest outcome",
        actions.into_iter().map(command),
    );
    let latest_looks = &looks[looks.len().saturating_sub(MAX_LOOKS)..];
    page.quotes(
        "The latest commands that only looked around",
        latest_looks.iter().copied().map(command),
    );
}

fn command(command: &Command) -> (String, Option<&str>) {
    let verdict = verdict(command.outcome);
    if command.text.contains('\n') {
        (format!("({verdict})"), Some(&command.text))
    } else {
        (format!("{} ({verdict})", code(&command.text)), None)
    }
}

fn mistakes(page: &mut Markdown, ledger: &Ledger) {
    page.list("Oldest first", ledger.work().mistakes.all().iter().map(mistake));
}

fn mistake(mistake: &Mistake) -> String {
    let Mistake { subject, is_edit, error, edited, fixed_by } = mistake;
    let edits = edited.iter().map(|path| code(path)).collect::<Vec<_>>().join(", ");
    let after = if edits.is_empty() { edits } else { format!(" after edits to {edits}") };
    let sequel = match fixed_by {
        None => "No later success was seen".to_owned(),
        Some(fix) if fix == subject => format!("It passed later{after}"),
        Some(fix) => format!("{} worked later{after}", code(fix)),
    };
    let lead = if *is_edit { "Editing " } else { "" };
    let error = if error.is_empty() { "no message".into() } else { code(error) };
    format!("{lead}{} failed with {error}. {sequel}.", code(subject))
}

fn next_steps(page: &mut Markdown, ledger: &Ledger, plan: &PlanFacts) {
    let tasks = &ledger.work().tasks;
    let caption = match plan.next_is_guess {
        true => "First in the plan, which does not mark its progress",
        false => "Next in the plan",
    };
    page.list(caption, outside(plan.next.as_slice()));
    let (first, later) = plan.open.split_at(plan.open.len().min(PLAN_STEPS));
    page.list("Open in the plan", outside(first).chain(left_in_plan(later)));
    let open = tasks.with(Status::InProgress).chain(tasks.with(Status::Pending));
    page.list("Open in the agent's task list", open.map(prose));
    if ledger.words().next().is_some() {
        page.paragraph(
            "Compare the user's newest message, which ends the first part, with the agent's last \
             account to see what is still owed.",
        );
    }
}

/// Lines that did not come through the ledger, and so are not yet redacted.
fn outside(lines: &[&str]) -> impl Iterator<Item = String> {
    lines.iter().map(|line| prose(&redact(line)))
}

fn left_in_plan(steps: &[&str]) -> Option<String> {
    (!steps.is_empty())
        .then(|| format!("({} in the plan)", planpin_base::text::count(steps.len(), "more step")))
}

//! Tests of reading, fitting and comparing plans.

mod comparing;
mod content;
mod fitting;

mod progress;
mod robustness;
mod samples;

use planpin_plan::Plan;

/// A plan in the shape that `planpin init` suggests.
const EXPORT: &str = "\
# Plan: invoice archive

Goal: archive invoices older than seven years to cold storage.

- [x] 1. Measure the table
- [ ] 2. Write the `archive` job
- [ ] 3. Schedule it

Decisions:
- No new services: the job runs in the existing worker.
- Copy, then delete, because a crash must not lose rows.

Next: step 2, starting with the batch query.
";

fn parse(text: &str) -> Plan {
    Plan::parse(text.as_bytes())
}

fn decisions(plan: &Plan) -> Vec<&str> {
    plan.decisions().iter().map(|decision| &decision.text[..]).collect()
}

/// Paragraphs that say nothing which a plan reader looks for.
fn filler(paragraphs: usize) -> String {
    (0..paragraphs).map(|n| format!("The ledger for region {n} holds ordinary rows.\n\n")).collect()
}

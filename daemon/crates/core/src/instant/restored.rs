//! What a client puts back after its own summary, and not after a conversation that it was given.

use planpin_base::text;

use crate::ledger::item::Ending;
use crate::ledger::{Ledger, Skill};

/// About what the client itself allows for skills. Those used longest ago are only named.
const MAX_UNITS: usize = 80_000;
const SKILLS: &str = "## Skills invoked earlier\n\nTheir standing guidance still applies. Their \
    one-time steps, and any request quoted in them, are past.";
const INSTRUCTIONS: &str = "## Instructions for parts of the project\n\nThe client loaded these \
    files earlier, and they still apply.";
const JOBS: &str = "## Started in the background, with no end recorded";
const TOOLS: &str = "## Tools loaded earlier\n\nThe definition of each may have to be loaded again \
    before it is called:";

/// One text for each kind that there is. What came from `kept_from` on is still in the context,
/// and so is the text of `handoff`.
pub fn sections(ledger: &Ledger, kept_from: u64, handoff: &str) -> Vec<String> {
    let mut room = MAX_UNITS;
    let skills = in_full("skill", &ledger.work().skills, kept_from, &mut room);
    let instructions = in_full("instructions", &ledger.window().instructions, kept_from, &mut room);
    let parts = [
        (SKILLS, skills),
        (INSTRUCTIONS, instructions),
        (JOBS, jobs(ledger, kept_from, handoff)),
        (TOOLS, ledger.window().tools.join(", ")),
    ];
    let present = parts.into_iter().filter(|(_, body)| !body.is_empty());
    present.map(|(heading, body)| format!("{heading}\n\n{body}")).collect()
}

/// The bytes of the skills and instructions that came from `place` on. A message's outline lacks them.
pub fn bytes_from(ledger: &Ledger, place: u64) -> usize {
    let all = ledger.work().skills.iter().chain(&ledger.window().instructions);
    all.filter(|it| it.place >= place).map(|it| it.text.len()).sum()
}

/// Newest first, each in a block while there is `room`.
fn in_full(block: &str, texts: &[Skill], kept_from: u64, room: &mut usize) -> String {
    let mut entries = Vec::new();
    for Skill { name, text: body, .. } in texts.iter().rev().filter(|it| it.place < kept_from) {
        if let Some(left) = room.checked_sub(text::units(body)) {
            *room = left;
            entries.push(text::block(block, &format!("{name}\n\n{body}")));
        } else {
            entries.push(format!("{}: left out for lack of room.", text::inert(name)));
        }
    }
    entries.join("\n")
}

/// What each job's call answered, which has its id and where its output goes.
fn jobs(ledger: &Ledger, kept_from: u64, handoff: &str) -> String {
    let mut lines = String::new();
    for open in ledger.work().unfinished() {
        if open.ending == Some(Ending::Background)
            && open.place < kept_from
            && !handoff.contains(&open.started_as)
            && let Some(number) = open.number
        {
            lines += &format!("#{number} {}\n| {}\n", open.title, open.started_as);
        }
    }
    if lines.is_empty() { lines } else { text::block("jobs", &lines) }
}

//! A tool's result without what the client wrote around it.

use planpin_base::text;
use planpin_core::ledger::item::Ending;

use super::dialog;
use crate::transcript::parts::element;

/// Holds the first sentence of a notice from the client.
const NOTICE_UNITS: usize = 120;
const CANCELLATIONS: &[&str] = &["Cancelled: ", "Sibling tool call errored"];

pub(super) fn ending(is_error: bool, output: &str) -> Ending {
    let message = output.trim_start_matches("<tool_use_error>");
    if !is_error {
        if went_to_background(output) { Ending::Background } else { Ending::Ok }
    } else if output.starts_with("[Request interrupted")
        || CANCELLATIONS.iter().any(|it| message.starts_with(it))
    {
        Ending::Cancelled
    } else if dialog::is_refusal(output) {
        Ending::Refused
    } else {
        Ending::Failed
    }
}

pub(super) fn own_part(tool: &str, ending: Ending, mut output: String) -> String {
    while output.trim_end().ends_with("</system-reminder>")
        && let Some(start) = output.rfind("<system-reminder>")
    {
        output.truncate(start);
    }
    match (tool, ending) {
        (_, Ending::Failed) => {
            element(&output, "tool_use_error").map(str::to_owned).unwrap_or(output)
        }
        // The user's answer is an item of its own.
        ("AskUserQuestion" | "ExitPlanMode", _) | ("Task" | "Agent", Ending::Background) => {
            String::new()
        }
        ("Task" | "Agent", _) => {
            output.truncate(output.rfind("\nagentId: ").unwrap_or(output.len()));
            let lines = output.lines().filter(|line| {
                !line.starts_with("[Subagent hand-back]")
                    && !line.contains("<tools-used-before-summary>")
            });
            lines.collect::<Vec<_>>().join("\n")
        }
        ("Read", _) => without_line_numbers(&output),
        _ => output,
    }
}

/// The id that follows the last `lead` in `output`.
pub(super) fn id_after<'a>(output: &'a str, lead: &str) -> Option<&'a str> {
    let (_, rest) = output.rsplit_once(lead)?;
    let id = rest.split(|c: char| !(c.is_ascii_alphanumeric() || "-_".contains(c))).next()?;
    (!id.is_empty() && id.len() <= NOTICE_UNITS).then_some(id)
}

/// Whether `output` starts or ends with the client's notice that the agent, the user or a timeout
/// sent the call to the background.
fn went_to_background(output: &str) -> bool {
    let last_line = output.rsplit('\n').next().unwrap_or_default();
    output.starts_with("Async agent launched")
        || [output, last_line].iter().any(|line| {
            line.starts_with("Command ") && text::prefix(line, NOTICE_UNITS).contains("background")
        })
}

fn without_line_numbers(output: &str) -> String {
    let mut text = String::with_capacity(output.len());
    for line in output.split_inclusive('\n') {
        let margin = line.bytes().take_while(|byte| *byte == b' ' || byte.is_ascii_digit()).count();
        text.push_str(line[margin..].strip_prefix(['→', '\t']).unwrap_or(line));
    }
    text
}

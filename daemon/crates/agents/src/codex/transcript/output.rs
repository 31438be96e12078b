//! A tool's output without the header that the client puts on it.

use planpin_core::ledger::item::Ending;

use crate::transcript::json::Json;

const HEADER_LEADS: &[&str] = &["Command: ", "Chunk ID: ", "Wall time", "Exit code: ", "Script "];
const EXIT_LEADS: &[&str] = &["Process exited with code ", "Exit code: "];
const JOB_LEADS: &[&str] = &["Process running with session ID ", "Script running with cell ID "];

pub(super) struct Output {
    /// `None` if the output does not say.
    pub ending: Option<Ending>,
    /// The id under which the call goes on.
    pub job: Option<String>,
    pub text: String,
}

impl Output {
    pub fn read(raw: &str) -> Self {
        let mut output = Self { ending: None, job: None, text: String::new() };
        if raw.starts_with("{\"output\":") {
            let wrapped = Json::starting(raw);
            output.ending = exit_ending(wrapped.get("metadata").get("exit_code").source());
            output.text = wrapped.get("output").text().into();
            return output;
        }
        let has_header = HEADER_LEADS.iter().any(|lead| raw.starts_with(lead));
        let (header, text) = match raw.split_once("\nOutput:") {
            Some((header, text)) if has_header => (header, text.trim_start_matches('\n')),
            _ => ("", raw),
        };
        for line in header.lines() {
            if let Some(code) = EXIT_LEADS.iter().find_map(|lead| line.strip_prefix(lead)) {
                output.ending = exit_ending(code);
            } else if let Some(job) = JOB_LEADS.iter().find_map(|lead| line.strip_prefix(lead)) {
                output.ending = Some(Ending::Background);
                output.job = Some(job.to_owned());
            } else if line == "Script failed" {
                output.ending = Some(Ending::Failed);
            }
        }
        if raw.starts_with("aborted by user") {
            output.ending = Some(Ending::Cancelled);
        }
        output.text = text.to_owned();
        output
    }
}

pub(super) fn exit_ending(code: &str) -> Option<Ending> {
    Some(if code.parse::<i64>().ok()? == 0 { Ending::Ok } else { Ending::Failed })
}

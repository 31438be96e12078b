//! `planpin doctor`.

use std::process::ExitCode;

use anyhow::Result;
use planpin_base::private;

use super::context::Context;
use super::style::{self, BAD, GOOD, WARN};
use crate::doctor;
use crate::install::Finding;

pub fn run(context: &Context) -> Result<ExitCode> {
    private::survive_size_limit();
    let findings = doctor::examine(&context.request()?, &context.site()?);
    style::print(&findings.iter().map(render).collect::<String>())?;
    Ok(ExitCode::from(u8::from(findings.iter().any(|finding| !finding.ok))))
}

fn render(finding: &Finding) -> String {
    let what = sentence(&finding.text);
    if finding.is_note {
        return style::finding(WARN, "note", &what, None);
    }
    if finding.ok {
        return style::finding(GOOD, "ok", &what, None);
    }
    let mut fix = finding.fix.as_deref().map(sentence);
    // A fix opens with a verb, where a finding may open with a path.
    if let Some(initial) = fix.as_mut().and_then(|fix| fix.get_mut(..1)) {
        initial.make_ascii_uppercase();
    }
    style::finding(BAD, "FAIL", &what, fix.as_deref())
}

/// The installer's findings are clauses, since it also joins them into its errors.
fn sentence(clause: &str) -> String {
    if clause.ends_with('.') { clause.to_owned() } else { format!("{clause}.") }
}

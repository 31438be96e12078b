//! Whether a line of output names an error.

const ERROR_WORDS: &[&str] = &[
    "error",
    "Error",
    "ERROR",
    "FAIL",
    "failed",
    "fatal",
    "panic",
    "CONFLICT",
    "not found",
    "cannot",
    "Exception",
];

pub(super) fn names_error(line: &str) -> bool {
    let reports_pass = ["=== RUN", "--- PASS", "✓", "ok "].iter().any(|it| line.starts_with(it))
        || line.ends_with("... ok");
    line.starts_with("E  ") || (!reports_pass && ERROR_WORDS.iter().any(|word| line.contains(word)))
}

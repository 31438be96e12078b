//! Nothing outside an agent's folder, and the lists of agents, asks which agent it is.

use std::fs;
use std::path::{Path, PathBuf};

use planpin_proto::Agent;

const SOURCES: [&str; 4] = ["proto/src", "shim/src", "daemon/src", "daemon/crates"];
const LISTS: [&str; 3] =
    ["proto/src/agent.rs", "proto/src/vars.rs", "daemon/crates/agents/src/lib.rs"];

#[test]
fn only_an_agents_own_folder_names_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let mut files = Vec::new();
    for folder in SOURCES {
        collect(&root.join(folder), &mut files);
    }
    assert!(files.len() > 100, "the sources were not found");
    files.retain(|file| !LISTS.iter().any(|list| file.ends_with(list)));

    let mut faults = Vec::new();
    for file in &files {
        let text = fs::read_to_string(file).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for agent in Agent::ALL {
            if file.starts_with(root.join("daemon/crates/agents/src").join(agent.name())) {
                continue;
            }
            let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
            for line in lines.filter(|line| names(line, agent)) {
                faults.push(format!("{}: {}", file.display(), line.trim()));
            }
        }
    }
    // Gemini CLI sets this variable of Claude Code's too.
    faults.retain(|fault| !(fault.contains("/gemini/") && fault.contains("CLAUDE_PROJECT_DIR")));
    assert!(faults.is_empty(), "{faults:#?}");
}

/// Whether the line has the agent's variant, module, name, title or one of its variables.
fn names(line: &str, agent: Agent) -> bool {
    let name = agent.name();
    let signs = [
        format!("Agent::{agent:?}"),
        format!("{name}::"),
        format!("\"{name}\""),
        format!("\"{}\"", agent.title()),
        format!("\"{}_", name.to_uppercase()),
    ];
    signs.iter().any(|sign| line.contains(sign))
}

/// Finds the Rust files that are not tests.
fn collect(path: &Path, files: &mut Vec<PathBuf>) {
    if path.file_stem().is_some_and(|stem| stem == "tests") {
        return;
    }
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap() {
            collect(&entry.unwrap().path(), files);
        }
    } else if path.extension().is_some_and(|ending| ending == "rs") {
        files.push(path.to_owned());
    }
}

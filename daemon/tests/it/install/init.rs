//! Which instruction files `init` writes to.

use std::os::unix::fs::symlink;

use super::*;

const NAMES: [&str; 7] = [
    "AGENTS.md",
    "AGENTS.override.md",
    "CLAUDE.md",
    ".claude/CLAUDE.md",
    "CLAUDE.local.md",
    "GEMINI.md",
    "../AGENTS.md",
];

/// Runs `init` twice. Exactly the `expected` files get the section, once, and no other is made.
#[track_caller]
fn check(sandbox: &Sandbox, expected: &[&str]) {
    let content = |name: &str| fs::read_to_string(sandbox.project.join(name)).ok();
    let before = NAMES.map(content);
    succeed(sandbox, "init");
    succeed(sandbox, "init");
    for (name, before) in NAMES.into_iter().zip(before) {
        if expected.contains(&name) {
            let after = content(name).unwrap_or_else(|| panic!("{name} is missing"));
            assert!(after.starts_with(&before.unwrap_or_default()), "{name}");
            assert_eq!(after.matches("more than three steps").count(), 1, "{name}");
        } else {
            assert_eq!(content(name), before, "{name}");
        }
    }
}

fn with_files(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::with_repo();
    for name in names {
        sandbox.write(name, "Be brief.\n");
    }
    sandbox
}

#[test]
fn the_files_that_are_there_get_the_lines_and_none_is_added() {
    for name in &NAMES[..6] {
        check(&with_files(&[name]), &[name]);
    }
    let all = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"];
    check(&with_files(&all), &all);
    check(&with_files(&["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"]), &["CLAUDE.md"]);
}

#[test]
fn a_new_file_hides_no_instructions_above_or_below() {
    check(&with_files(&[]), &["CLAUDE.md"]);
    check(&with_files(&["../AGENTS.md"]), &["AGENTS.md"]);
    check(&with_files(&["web/app/AGENTS.md"]), &["AGENTS.md"]);
    check(&with_files(&["../AGENTS.md", "../CLAUDE.md"]), &["CLAUDE.md"]);
}

#[test]
fn a_new_file_is_one_that_the_installed_agents_read() {
    let cases: [(&[&str], &[&str]); 3] = [
        (&["codex"], &["AGENTS.md"]),
        (&["claude", "codex"], &["AGENTS.md"]),
        (&["claude", "gemini"], &["CLAUDE.md", "GEMINI.md"]),
    ];
    for (agents, expected) in cases {
        let sandbox = with_files(&[]);
        for agent in agents {
            succeed(&sandbox, &format!("install --agent {agent}"));
        }
        check(&sandbox, expected);
    }
}

#[test]
fn an_agent_that_reads_none_of_the_files_is_named() {
    let sandbox = with_files(&["AGENTS.md"]);
    succeed(&sandbox, "install");
    assert!(!succeed(&sandbox, "init").contains("create it"));
    sandbox.write("../CLAUDE.md", "Be kind.\n");
    assert!(succeed(&sandbox, "init").contains("Claude Code reads CLAUDE.md here; create it"));
}

#[test]
fn a_file_that_imports_or_links_to_another_does_not_repeat_the_lines() {
    for import in ["@AGENTS.md", "\u{FEFF}@./AGENTS.md\r\n", "See @docs/more.md and @CLAUDE.md"] {
        let sandbox = with_files(&["AGENTS.md"]);
        sandbox.write("docs/more.md", "- @../AGENTS.md\n");
        sandbox.write("CLAUDE.md", import);
        check(&sandbox, &["AGENTS.md"]);
    }
    for [link, file] in [["CLAUDE.md", "AGENTS.md"], ["AGENTS.md", "CLAUDE.md"]] {
        let sandbox = with_files(&[file]);
        symlink(file, sandbox.project.join(link)).unwrap();
        check(&sandbox, &[link, file]);
        assert!(sandbox.project.join(link).is_symlink());
    }
}

#[test]
fn an_import_that_is_not_followed_does_not_count() {
    for (name, text) in
        [("CLAUDE.md", "`@AGENTS.md`\n\n```\n@AGENTS.md\n```\n"), ("AGENTS.md", "@CLAUDE.md\n")]
    {
        let sandbox = with_files(&["AGENTS.md", "CLAUDE.md"]);
        sandbox.write(name, text);
        check(&sandbox, &["AGENTS.md", "CLAUDE.md"]);
    }
}

#[test]
fn a_full_disk_leaves_no_file_empty_or_half_written() {
    let sandbox = with_files(&[]);
    for missing in ["PLAN.md", "CLAUDE.md"] {
        let ran = on_a_full_disk(&sandbox, 0, "init");
        assert!(ran.code == 1 && ran.err.contains(missing), "{ran:?}");
        assert!(!sandbox.project.join(missing).exists());
        sandbox.write("PLAN.md", "- [ ] Wire the route\n");
    }
    let rules = "Be brief.\n".repeat(50);
    let path = sandbox.write("AGENTS.md", &rules);
    assert_eq!(on_a_full_disk(&sandbox, 1, "init").code, 1);
    assert_eq!(read(&path), rules);
}

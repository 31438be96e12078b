//! Fetches the issue that the branch names, through `gh`.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use planpin_core::ticket::{self, Issue};
use planpin_git::Worktree;

use super::command::{self, Errors};

const TIMEOUT: Duration = Duration::from_secs(15);

pub fn fetch(root: &Path, number: &str) -> Result<String> {
    let mut gh = Command::new("gh");
    gh.args(["issue", "view", number, "--json", "title,body,url"]).current_dir(root);
    // With either of these, gh colours its JSON even in a pipe.
    gh.env_remove("CLICOLOR_FORCE").env_remove("GH_FORCE_TTY");
    if std::env::var_os("GH_REPO").is_none_or(|chosen| chosen.is_empty())
        && let Some(origin) = origin_to_name(root)
    {
        gh.env("GH_REPO", origin);
    }
    let ran = command::run(gh, String::new(), Errors::Apart, TIMEOUT)?;
    ran.require_success()?;
    let Ok(issue) = serde_json::from_str::<Issue>(&ran.output) else {
        bail!("gh did not print an issue")
    };
    // Issues and pull requests share their numbers, and `gh issue view` shows either.
    ensure!(issue.url.rsplit('/').nth(1) != Some("pull"), "#{number} is a pull request");
    Ok(ticket::describe(number, &issue))
}

/// The address of `origin`, where gh would pick among several remotes and the user has not chosen
/// with `gh repo set-default`. Its own pick is `upstream`, whose numbers name other issues.
fn origin_to_name(root: &Path) -> Option<String> {
    let has_chosen = git(root, &["config", "--get-regexp", r"^remote\..*\.gh-resolved$"]).is_some();
    if has_chosen || git(root, &["remote"])?.lines().count() < 2 {
        return None;
    }
    Some(git(root, &["remote", "get-url", "origin"])?.trim().to_owned())
}

fn git(root: &Path, arguments: &[&str]) -> Option<String> {
    Worktree::discover(root)?.ask_git(arguments, Instant::now() + TIMEOUT)
}

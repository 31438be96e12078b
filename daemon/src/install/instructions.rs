//! Which instruction files the agents read in a project. Nothing here writes.
//!
//! Claude Code reads AGENTS.md only where it finds none of its own files, here or in a folder
//! above. A new CLAUDE.md can therefore take the project's instructions away from it.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use planpin_proto::Agent;
use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeStream};

use super::{Site, inspect};
use planpin_base::files;
use planpin_git::Worktree;

/// Files that one reader loads together, the best place for new lines first.
struct Family {
    names: &'static [&'static str],
    /// Whether every reader replaces `@path` with that file. Codex does not.
    has_imports: bool,
}

const SHARED: Family = Family { names: &["AGENTS.md", ".claude/AGENTS.md"], has_imports: false };
const CODEX: Family = Family { names: &["AGENTS.override.md"], has_imports: false };
const CLAUDE: Family =
    Family { names: &["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"], has_imports: true };
const GEMINI: Family = Family { names: &["GEMINI.md"], has_imports: true };

/// Claude Code follows imports no further than this.
const IMPORT_DEPTH: usize = 5;
/// Far more than an agent would load.
const MAX_BYTES: u64 = 8_000_000;
const GIT_PATIENCE: Duration = Duration::from_secs(10);

/// A file that should hold our lines, unless its reader gets them from another.
pub struct Target {
    pub path: PathBuf,
    /// Every file that is loaded with it, itself included, behind any links.
    pub loaded: Vec<PathBuf>,
}

/// The project's instruction files or, if it has none, those to create.
///
/// A file comes after those that it imports.
pub fn targets(site: &Site) -> Vec<Target> {
    let mut targets = Vec::new();
    for family in [SHARED, CODEX, CLAUDE, GEMINI] {
        let present = family.present(site, &site.project);
        if let Some(path) = present.first().cloned() {
            let depth = if family.has_imports { IMPORT_DEPTH } else { 0 };
            targets.push(Target { path, loaded: with_imports(site, present, depth) });
        }
    }
    if targets.is_empty() {
        for name in names_to_create(site) {
            targets.push(Target { path: site.project.join(name), loaded: Vec::new() });
        }
    }
    targets.sort_by_key(|target| target.loaded.len());
    targets
}

/// Says which agents are set up but read none of `targets`, and what would change that.
pub fn unreached(site: &Site, targets: &[Target]) -> Vec<String> {
    let is_reached = |family: &Family| {
        let mut paths = family.names.iter().map(|name| site.project.join(name));
        paths.any(|path| targets.iter().any(|target| target.path == path))
    };
    let mut lines = Vec::new();
    for agent in Agent::ALL.into_iter().filter(|agent| inspect::is_set_up(site, *agent)) {
        let (own, reads_shared) = match agent {
            Agent::Claude => (CLAUDE, !CLAUDE.is_above(site)),
            Agent::Codex => (CODEX, true),
            Agent::Gemini => (GEMINI, false),
        };
        if !(is_reached(&own) || reads_shared && is_reached(&SHARED)) {
            let (title, name) = (agent.title(), usual_name(agent));
            lines.push(format!("{title} reads {name} here; create it, and run this again."));
        }
    }
    lines
}

/// A file's text, as far as it can be read.
pub fn read(path: &Path) -> String {
    let mut bytes = Vec::new();
    if let Ok((file, _)) = files::open_regular(path) {
        let _ = file.take(MAX_BYTES).read_to_end(&mut bytes);
    }
    encoding_rs::UTF_8.decode(&bytes).0.into_owned()
}

impl Family {
    fn present(&self, site: &Site, folder: &Path) -> Vec<PathBuf> {
        // What is in the client's own folder is the user's, for every project.
        let users = files::canonical(&site.claude_dir).ok();
        let is_users = |path: &Path| path.parent().is_some_and(|it| Some(it) == users.as_deref());
        let paths = self.names.iter().map(|name| folder.join(name));
        paths.filter(|path| path.symlink_metadata().is_ok() && !is_users(path)).collect()
    }

    fn is_above(&self, site: &Site) -> bool {
        site.project.ancestors().skip(1).any(|folder| !self.present(site, folder).is_empty())
    }
}

fn usual_name(agent: Agent) -> &'static str {
    match agent {
        Agent::Claude => CLAUDE.names[0],
        Agent::Codex => SHARED.names[0],
        Agent::Gemini => GEMINI.names[0],
    }
}

fn names_to_create(site: &Site) -> Vec<&'static str> {
    let mut agents = Agent::ALL.to_vec();
    agents.retain(|agent| inspect::is_set_up(site, *agent));
    if agents.is_empty() {
        agents.push(Agent::Claude);
    }
    let claude_shares = !CLAUDE.is_above(site)
        && (agents.contains(&Agent::Codex) || SHARED.is_above(site) || has_shared_below(site));
    let name = |agent| match agent {
        Agent::Claude if claude_shares => SHARED.names[0],
        _ => usual_name(agent),
    };
    let mut names: Vec<_> = agents.into_iter().map(name).collect();
    names.dedup();
    names
}

fn has_shared_below(site: &Site) -> bool {
    let Some(worktree) = Worktree::discover(&site.project) else { return false };
    let pattern = format!("*/{}", SHARED.names[0]);
    let args = ["ls-files", "--cached", "--others", "--exclude-standard", "--", &pattern];
    worktree.ask_git(&args, Instant::now() + GIT_PATIENCE).is_some_and(|listed| !listed.is_empty())
}

fn with_imports(site: &Site, mut level: Vec<PathBuf>, depth: usize) -> Vec<PathBuf> {
    let mut loaded = Vec::new();
    for _ in 0..=depth {
        for path in std::mem::take(&mut level) {
            let Ok(path) = files::canonical(&path) else { continue };
            if loaded.contains(&path) {
                continue;
            }
            for import in imports(&read(&path)) {
                level.push(match import.strip_prefix("~/") {
                    Some(rest) => site.home.join(rest),
                    None => path.with_file_name("").join(import),
                });
            }
            loaded.push(path);
        }
    }
    loaded
}

/// The paths after each `@` that opens a word, outside code and comments.
fn imports(markdown: &str) -> Vec<String> {
    let (mut paths, mut is_code) = (Vec::new(), false);
    for event in TextMergeStream::new(Parser::new(markdown)) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_code = true,
            Event::End(TagEnd::CodeBlock) => is_code = false,
            Event::Text(text) if !is_code => {
                let words = text.split_whitespace();
                paths.extend(words.filter_map(|word| word.strip_prefix('@')).map(str::to_owned));
            }
            _ => {}
        }
    }
    paths
}

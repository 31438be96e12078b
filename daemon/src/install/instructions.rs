//! Which instruction files the agents read in a project. Nothing here writes.
//!
//! An agent may read AGENTS.md only where it finds none of its own files, here or in a folder
//! above. A new file of its own can therefore take the project's instructions away from it.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use planpin_agents::setup::{Instructions, SharedInstructions};
use planpin_base::files;
use planpin_git::Worktree;
use planpin_proto::Agent;
use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeStream};

use super::inspect;
use super::site::Site;

/// Files that one reader loads together, the best place for new lines first.
struct Family {
    names: Vec<&'static str>,
    /// Whether every reader replaces `@path` with that file.
    has_imports: bool,
}

const SHARED: &str = "AGENTS.md";
/// No agent follows imports further than this.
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
    let mut families = vec![Family::shared()];
    families.extend(Agent::ALL.map(Family::own));
    families.sort_by_key(|family| family.has_imports);
    for family in families {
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
    let mut lines = Vec::new();
    for agent in set_up_agents(site) {
        let by_shared = reads_shared(site, agent) && Family::shared().is_among(site, targets);
        if !by_shared
            && !Family::stand_ins(agent).is_among(site, targets)
            && !Family::own(agent).is_among(site, targets)
        {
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
    fn shared() -> Self {
        let mut names = vec![SHARED];
        for agent in Agent::ALL {
            if let SharedInstructions::Fallback { also_at } = read_by(agent).shared {
                names.extend(also_at);
            }
        }
        Self { names, has_imports: false }
    }

    fn own(agent: Agent) -> Self {
        Self { names: read_by(agent).own.to_vec(), has_imports: read_by(agent).has_imports }
    }

    /// What the agent reads in place of a missing AGENTS.md.
    fn stand_ins(agent: Agent) -> Self {
        let names = match read_by(agent).shared {
            SharedInstructions::Always { or_else } => or_else.to_vec(),
            _ => Vec::new(),
        };
        Self { names, has_imports: false }
    }

    fn is_among(&self, site: &Site, targets: &[Target]) -> bool {
        let mut paths = self.names.iter().map(|name| site.project.join(name));
        paths.any(|path| targets.iter().any(|target| target.path == path))
    }

    fn present(&self, site: &Site, folder: &Path) -> Vec<PathBuf> {
        let paths = self.names.iter().map(|name| folder.join(name));
        paths.filter(|path| path.symlink_metadata().is_ok() && !is_users(site, path)).collect()
    }

    fn is_above(&self, site: &Site) -> bool {
        site.project.ancestors().skip(1).any(|folder| !self.present(site, folder).is_empty())
    }
}

/// A file in the client's config folder is the user's, for every project, and hides no AGENTS.md.
fn is_users(site: &Site, path: &Path) -> bool {
    let mut agents = Agent::ALL.into_iter();
    agents.any(|agent| {
        matches!(read_by(agent).shared, SharedInstructions::Fallback { .. })
            && files::canonical(&site.config_folder(agent)).ok().as_deref() == path.parent()
    })
}

fn read_by(agent: Agent) -> &'static Instructions {
    &planpin_agents::of(agent).setup().instructions
}

fn set_up_agents(site: &Site) -> Vec<Agent> {
    Agent::ALL.into_iter().filter(|agent| inspect::is_set_up(site, *agent)).collect()
}

fn reads_shared(site: &Site, agent: Agent) -> bool {
    match read_by(agent).shared {
        SharedInstructions::Always { .. } => true,
        SharedInstructions::Never => false,
        SharedInstructions::Fallback { .. } => !Family::own(agent).is_above(site),
    }
}

fn usual_name(agent: Agent) -> &'static str {
    match read_by(agent) {
        Instructions { shared: SharedInstructions::Always { .. }, .. } => SHARED,
        Instructions { own, .. } => own.first().unwrap_or(&SHARED),
    }
}

fn names_to_create(site: &Site) -> Vec<&'static str> {
    let mut agents = set_up_agents(site);
    if agents.is_empty() {
        agents.push(Agent::default());
    }
    let is_shared_in_use = agents.iter().any(|agent| usual_name(*agent) == SHARED)
        || Family::shared().is_above(site)
        || has_shared_below(site);
    let mut names = Vec::new();
    for agent in agents {
        let shares = is_shared_in_use && reads_shared(site, agent);
        let name = if shares { SHARED } else { usual_name(agent) };
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

fn has_shared_below(site: &Site) -> bool {
    let Some(worktree) = Worktree::discover(&site.project) else { return false };
    let pattern = format!("*/{SHARED}");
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

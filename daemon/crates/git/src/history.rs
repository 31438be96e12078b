//! Walks over commits, in git's order, that remember their results.
//!
//! A commit never changes, so a result stays true, and the walk after a new commit stops at its
//! parent.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::prelude::ObjectIdExt;
use jiff::Timestamp;
use planpin_base::cache::{self, Cache};
use planpin_base::redact::redact;
use planpin_base::snapshot::Commit;
use planpin_base::text;

use crate::error::Result;

/// Past this many commits a plan is stale by any setting, and the walk still takes milliseconds.
pub const MAX_COMMITS: usize = 1_000;
/// Results kept of each kind. Sessions in one worktree ask about few files and commits at a time.
const MAX_REMEMBERED: usize = 64;
/// Well beyond a conventional subject. A longer one is a message with no blank line.
const MAX_SUBJECT: usize = 200;
/// The longest straight line of commits that is counted here. Starting git is quicker for more.
const MAX_LINE: usize = 100;

/// A repository's commits.
pub struct History {
    pub repo: gix::Repository,
    /// The commits whose parents a shallow clone lacks.
    shallow: Vec<ObjectId>,
    /// By head and path.
    origins: Cache<(ObjectId, Vec<u8>), Option<Origin>>,
    /// By head and base.
    divergences: Cache<(ObjectId, ObjectId), AheadBehind>,
    /// By head and time.
    counts_after: Cache<(ObjectId, Timestamp), Count>,
}

/// The commit that gave a file its present content.
#[derive(Clone, Copy)]
pub struct Origin {
    pub id: ObjectId,
    pub at: Timestamp,
    /// The search ended here without an answer, so the content is at least this old.
    pub capped: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Count {
    pub found: usize,
    pub capped: bool,
}

impl Count {
    pub fn up_to(limit: usize, found: usize) -> Self {
        Self { found: found.min(limit), capped: found > limit }
    }
}

/// How many commits only a head has, and how many only its base has.
#[derive(Clone, Copy)]
pub struct AheadBehind {
    pub ahead: usize,
    pub behind: usize,
}

struct Node {
    id: ObjectId,
    at: Timestamp,
    tree: ObjectId,
    parents: Vec<ObjectId>,
}

impl History {
    pub fn new(repo: gix::Repository) -> Result<Self> {
        let shallow = repo.shallow_commits()?;
        let shallow = shallow.iter().flat_map(|ids| ids.iter().copied()).collect();
        Ok(Self {
            repo,
            shallow,
            origins: cache::bounded(MAX_REMEMBERED),
            divergences: cache::bounded(MAX_REMEMBERED),
            counts_after: cache::bounded(MAX_REMEMBERED),
        })
    }

    /// Moves to a newly opened `repo`. Results are kept unless the shape of history has changed.
    pub fn reopen(&mut self, repo: gix::Repository) -> Result<()> {
        let fresh = Self::new(repo)?;
        let old_replacements = self.repo.objects.store_ref().replacements();
        let same_replacements = old_replacements.eq(fresh.repo.objects.store_ref().replacements());
        if same_replacements && fresh.shallow == self.shallow {
            self.repo = fresh.repo;
        } else {
            *self = fresh;
        }
        Ok(())
    }

    pub fn tree_of(&self, commit: ObjectId) -> Result<ObjectId> {
        Ok(self.node(commit)?.tree)
    }

    pub fn short_id(&self, id: ObjectId) -> String {
        id.attach(&self.repo).shorten_or_id().to_string()
    }

    /// What `git log` lists first.
    pub fn latest(&self, head: ObjectId, count: usize) -> Result<Vec<Commit>> {
        self.newest(head, count, Timestamp::MIN)?.iter().map(|node| self.describe(node)).collect()
    }

    /// How many commits were made after `time`.
    pub fn count_after(&mut self, head: ObjectId, time: Timestamp) -> Result<Count> {
        if let Some(&count) = self.counts_after.get(&(head, time)) {
            return Ok(count);
        }
        let nodes = self.newest(head, MAX_COMMITS + 1, time)?;
        let mut count = Count::up_to(MAX_COMMITS, nodes.len());
        count.capped |= nodes.iter().any(|node| self.shallow.contains(&node.id));
        self.counts_after.put((head, time), count);
        Ok(count)
    }

    /// The commit that `git log -1 -- path` shows, if `head` holds that path.
    pub fn origin(&mut self, head: ObjectId, path: &[u8]) -> Result<Option<Origin>> {
        let key = (head, path.to_vec());
        if let Some(&origin) = self.origins.get(&key) {
            return Ok(origin);
        }
        let origin = self.find_origin(head, path)?;
        self.origins.put(key, origin);
        Ok(origin)
    }

    /// The commit that is `steps` first parents before `head`, if history is that long.
    pub fn ancestor(&self, head: ObjectId, steps: usize) -> Result<Option<ObjectId>> {
        let mut id = head;
        for _ in 0..steps {
            let Some(&parent) = self.node(id)?.parents.first() else { return Ok(None) };
            id = parent;
        }
        Ok(Some(id))
    }

    /// A straight line of commits is counted here. Anything else is left to `ask_git`.
    pub fn ahead_behind(
        &mut self,
        head: ObjectId,
        base: ObjectId,
        ask_git: impl FnOnce() -> Result<AheadBehind>,
    ) -> Result<AheadBehind> {
        let counts = match self.along_a_line(head, base)? {
            Some(counts) => counts,
            None => ask_git()?,
        };
        self.divergences.put((head, base), counts);
        Ok(counts)
    }

    fn describe(&self, node: &Node) -> Result<Commit> {
        let commit = self.repo.find_commit(node.id)?;
        let commit = commit.decode()?;
        let encoding = commit.encoding.and_then(|name| encoding_rs::Encoding::for_label(name));
        let lines = commit.message.trim_ascii().lines();
        let subject = gix::bstr::join(" ", lines.take_while(|line| !line.trim_ascii().is_empty()));
        let (subject, ..) = encoding.unwrap_or(encoding_rs::UTF_8).decode(&subject);
        let subject = text::line(&redact(&subject), MAX_SUBJECT);
        Ok(Commit { id: self.short_id(node.id), subject, at: node.at })
    }

    fn find_origin(&self, head: ObjectId, path: &[u8]) -> Result<Option<Origin>> {
        let mut node = self.node(head)?;
        let Some(content) = self.content(&node, path)? else { return Ok(None) };
        let mut child = None;
        let mut steps = 0;
        loop {
            // An origin that was found at its own head is not reused: it was dated without a child.
            if let Some(Some(origin)) = self.origins.peek(&(node.id, path.to_vec()))
                && !origin.capped
                && origin.id != node.id
            {
                return Ok(Some(*origin));
            }
            let capped = steps == MAX_COMMITS || self.shallow.contains(&node.id);
            let parent = if capped { None } else { self.parent_with(&node, path, content)? };
            let Some(parent) = parent else {
                let at = self.written_at(&node, child)?;
                return Ok(Some(Origin { id: node.id, at, capped }));
            };
            child = Some(node.id);
            node = parent;
            steps += 1;
        }
    }

    /// When a commit's content was written: its commit date or, after a rebase, its author date.
    ///
    /// The author date alone will not do, because amending changes content and keeps that date. A
    /// rebase shows in a child that was authored before this commit was made.
    fn written_at(&self, node: &Node, child: Option<ObjectId>) -> Result<Timestamp> {
        let Some(child) = child else { return Ok(node.at) };
        let was_rebased = self.authored_at(child)?.is_some_and(|authored| authored < node.at);
        if was_rebased && let Some(authored) = self.authored_at(node.id)? {
            return Ok(authored.min(node.at));
        }
        Ok(node.at)
    }

    fn authored_at(&self, id: ObjectId) -> Result<Option<Timestamp>> {
        let commit = self.repo.find_commit(id)?;
        Ok(commit.author().ok().and_then(|author| Timestamp::from_second(author.seconds()).ok()))
    }

    fn along_a_line(&self, head: ObjectId, base: ObjectId) -> Result<Option<AheadBehind>> {
        let mut id = head;
        for steps in 0..MAX_LINE {
            if id == base {
                return Ok(Some(AheadBehind { ahead: steps, behind: 0 }));
            }
            // If `base` lacks this commit, it lacks every commit built on it.
            if let Some(known) = self.divergences.peek(&(id, base))
                && (known.ahead > 0 || steps == 0)
            {
                return Ok(Some(AheadBehind { ahead: known.ahead + steps, behind: known.behind }));
            }
            let [parent] = self.node(id)?.parents[..] else { break };
            id = parent;
        }
        Ok(None)
    }

    /// Up to `count` commits later than `after`: by date, and in the order found on a tie.
    fn newest(&self, head: ObjectId, count: usize, after: Timestamp) -> Result<Vec<Node>> {
        let mut found = Vec::new();
        let mut seen = HashSet::new();
        let mut queue = BinaryHeap::new();
        let mut waiting = HashMap::new();
        let mut next = vec![head];
        while found.len() < count {
            for id in next {
                if seen.insert(id) {
                    let node = self.node(id)?;
                    queue.push((node.at, Reverse(seen.len()), id));
                    waiting.insert(id, node);
                }
            }
            let newest = queue.pop().and_then(|(.., id)| waiting.remove(&id));
            let Some(node) = newest.filter(|node| node.at > after) else { break };
            next = node.parents.clone();
            found.push(node);
        }
        Ok(found)
    }

    fn parent_with(&self, node: &Node, path: &[u8], content: ObjectId) -> Result<Option<Node>> {
        for &id in &node.parents {
            let parent = self.node(id)?;
            if self.content(&parent, path)? == Some(content) {
                return Ok(Some(parent));
            }
        }
        Ok(None)
    }

    fn content(&self, node: &Node, path: &[u8]) -> Result<Option<ObjectId>> {
        let entry = self.repo.find_tree(node.tree)?.lookup_entry(path.split_str("/"))?;
        Ok(entry.map(|entry| entry.object_id()))
    }

    fn node(&self, id: ObjectId) -> Result<Node> {
        let commit = self.repo.find_commit(id)?;
        let seconds = commit.time().map_or(0, |time| time.seconds);
        let parents = if self.shallow.contains(&id) {
            Vec::new()
        } else {
            commit.parent_ids().map(|parent| parent.detach()).collect()
        };
        Ok(Node {
            id,
            at: Timestamp::from_second(seconds).unwrap_or(Timestamp::UNIX_EPOCH),
            tree: commit.tree_id()?.detach(),
            parents,
        })
    }
}

//! Walks over commits, in git's order, that remember their results.
//!
//! A commit never changes, so a result stays true, and the walk after a new commit stops at its
//! parent.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};
use std::hash::Hash;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::prelude::ObjectIdExt;
use jiff::Timestamp;

use super::{Commit, Fault};
use planpin_base::redact::redact;
use planpin_base::text;

/// Past this many commits a plan is stale by any setting, and the walk still takes milliseconds.
pub const MAX_COMMITS: usize = 1_000;
/// Sessions in one worktree ask about few files and few commits at a time.
const MAX_REMEMBERED: usize = 64;
/// Well beyond a conventional subject. A longer one is a message with no blank line.
const MAX_SUBJECT: usize = 200;

/// A repository's commits.
pub struct History {
    pub repo: gix::Repository,
    /// The commits whose parents a shallow clone lacks.
    shallow: Vec<ObjectId>,
    origins: HashMap<(ObjectId, Vec<u8>), Option<Origin>>,
    divergences: HashMap<(ObjectId, ObjectId), (usize, usize)>,
    counts_after: HashMap<(ObjectId, Timestamp), Count>,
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

struct Node {
    id: ObjectId,
    at: Timestamp,
    tree: ObjectId,
    parents: Vec<ObjectId>,
}

impl History {
    pub fn new(repo: gix::Repository) -> Result<Self, Fault> {
        let shallow = repo.shallow_commits()?;
        let shallow = shallow.iter().flat_map(|ids| ids.iter().copied()).collect();
        let (origins, divergences, counts_after) = Default::default();
        Ok(Self { repo, shallow, origins, divergences, counts_after })
    }

    /// Moves to a newly opened `repo`. Results are kept unless the shape of history has changed.
    pub fn reopen(&mut self, repo: gix::Repository) -> Result<(), Fault> {
        let fresh = Self::new(repo)?;
        let [old, new] = [&*self, &fresh].map(|history| history.repo.objects.store_ref());
        if fresh.shallow == self.shallow && old.replacements().eq(new.replacements()) {
            self.repo = fresh.repo;
        } else {
            *self = fresh;
        }
        Ok(())
    }

    pub fn tree_of(&self, commit: ObjectId) -> Result<ObjectId, Fault> {
        Ok(self.node(commit)?.tree)
    }

    pub fn short_id(&self, id: ObjectId) -> String {
        id.attach(&self.repo).shorten_or_id().to_string()
    }

    /// What `git log` lists first.
    pub fn latest(&self, head: ObjectId, count: usize) -> Result<Vec<Commit>, Fault> {
        let describe = |node: &Node| {
            let commit = self.repo.find_commit(node.id)?;
            let commit = commit.decode()?;
            let encoding = commit.encoding.and_then(|name| encoding_rs::Encoding::for_label(name));
            let lines = commit.message.trim_ascii().lines();
            let subject = gix::bstr::join(" ", lines.take_while(|l| !l.trim_ascii().is_empty()));
            let subject = encoding.unwrap_or(encoding_rs::UTF_8).decode(&subject).0;
            let subject = text::line(&redact(&subject), MAX_SUBJECT);
            Ok(Commit { id: self.short_id(node.id), subject, at: node.at })
        };
        self.newest(head, count, Timestamp::MIN)?.iter().map(describe).collect()
    }

    /// How many commits were made after `time`.
    pub fn count_after(&mut self, head: ObjectId, time: Timestamp) -> Result<Count, Fault> {
        if let Some(&count) = self.counts_after.get(&(head, time)) {
            return Ok(count);
        }
        let nodes = self.newest(head, MAX_COMMITS + 1, time)?;
        let at_edge = nodes.iter().any(|node| self.shallow.contains(&node.id));
        let capped = at_edge || nodes.len() > MAX_COMMITS;
        let count = Count { found: nodes.len().min(MAX_COMMITS), capped };
        Ok(remember(&mut self.counts_after, (head, time), count))
    }

    /// The commit that `git log -1 -- path` shows, if `head` holds that path.
    pub fn origin(&mut self, head: ObjectId, path: &[u8]) -> Result<Option<Origin>, Fault> {
        let known = |id| self.origins.get(&(id, path.to_vec())).copied();
        if let Some(origin) = known(head) {
            return Ok(origin);
        }
        let mut node = self.node(head)?;
        let Some(content) = self.entry(&node, path)? else {
            return Ok(remember(&mut self.origins, (head, path.to_vec()), None));
        };
        let (mut steps, mut child) = (0, None);
        let origin = loop {
            // An origin that was found at the head was dated without its child.
            let is_final = |origin: &Origin| !origin.capped && origin.id != node.id;
            if let Some(origin) = known(node.id).flatten().filter(is_final) {
                break origin;
            }
            let capped = steps == MAX_COMMITS || self.shallow.contains(&node.id);
            match self.parent_with(&node, path, content)?.filter(|_| !capped) {
                Some(parent) => (child, node, steps) = (Some(node.id), parent, steps + 1),
                None => break Origin { id: node.id, at: self.written_at(&node, child)?, capped },
            }
        };
        Ok(remember(&mut self.origins, (head, path.to_vec()), Some(origin)))
    }

    /// When a commit's content was written. Amending changes content and keeps the author's date,
    /// so that date counts only after a rebase, which shows in a child that was authored earlier.
    fn written_at(&self, node: &Node, child: Option<ObjectId>) -> Result<Timestamp, Fault> {
        let authored = |id| -> Result<_, Fault> {
            let seconds = self.repo.find_commit(id)?.author().map(|author| author.seconds());
            Ok(seconds.ok().and_then(|it| Timestamp::from_second(it).ok()).unwrap_or(node.at))
        };
        match child {
            Some(child) if authored(child)? < node.at => Ok(authored(node.id)?.min(node.at)),
            _ => Ok(node.at),
        }
    }

    /// How many commits only `head` has, and how many only `base` has.
    ///
    /// A straight line of commits is counted here. Anything else is left to `ask_git`.
    pub fn divergence(
        &mut self,
        head: ObjectId,
        base: ObjectId,
        ask_git: impl FnOnce() -> Result<(usize, usize), Fault>,
    ) -> Result<(usize, usize), Fault> {
        let counts = self.along_a_line(head, base)?.map_or_else(ask_git, Ok)?;
        Ok(remember(&mut self.divergences, (head, base), counts))
    }

    fn along_a_line(
        &self,
        head: ObjectId,
        base: ObjectId,
    ) -> Result<Option<(usize, usize)>, Fault> {
        /// A longer line takes more time than starting git does.
        const MAX_STEPS: usize = 100;
        let mut id = head;
        for steps in 0..MAX_STEPS {
            match self.divergences.get(&(id, base)) {
                _ if id == base => return Ok(Some((steps, 0))),
                // If `base` lacks this commit, it lacks every commit built on it.
                Some(&(ahead, behind)) if ahead > 0 || steps == 0 => {
                    return Ok(Some((ahead + steps, behind)));
                }
                _ => {}
            }
            let [parent] = self.node(id)?.parents[..] else { break };
            id = parent;
        }
        Ok(None)
    }

    /// Up to `count` commits later than `after`: by date, and in the order found on a tie.
    fn newest(&self, head: ObjectId, count: usize, after: Timestamp) -> Result<Vec<Node>, Fault> {
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        let (mut waiting, mut queue) = (HashMap::new(), BinaryHeap::new());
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

    fn parent_with(
        &self,
        node: &Node,
        path: &[u8],
        content: ObjectId,
    ) -> Result<Option<Node>, Fault> {
        for &id in &node.parents {
            let parent = self.node(id)?;
            if self.entry(&parent, path)? == Some(content) {
                return Ok(Some(parent));
            }
        }
        Ok(None)
    }

    fn entry(&self, node: &Node, path: &[u8]) -> Result<Option<ObjectId>, Fault> {
        let entry = self.repo.find_tree(node.tree)?.lookup_entry(path.split_str("/"))?;
        Ok(entry.map(|entry| entry.object_id()))
    }

    fn node(&self, id: ObjectId) -> Result<Node, Fault> {
        let commit = self.repo.find_commit(id)?;
        let seconds = commit.time().map_or(0, |time| time.seconds);
        let parents = commit.parent_ids().filter(|_| !self.shallow.contains(&id));
        Ok(Node {
            id,
            at: Timestamp::from_second(seconds).unwrap_or(Timestamp::UNIX_EPOCH),
            tree: commit.tree_id()?.detach(),
            parents: parents.map(|parent| parent.detach()).collect(),
        })
    }
}

fn remember<K: Eq + Hash, V: Copy>(results: &mut HashMap<K, V>, key: K, value: V) -> V {
    if results.len() >= MAX_REMEMBERED {
        results.clear();
    }
    results.insert(key, value);
    value
}

//! A sandboxed repository, read in each of the three ways that a snapshot can be.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use planpin_base::files::Stamp;
use planpin_base::snapshot::{Snapshot, WorkSince};
use planpin_git::{Environment, Worktree};
use planpin_git::{Limits, Mode, Snapshots, View};

use crate::sandbox::{Ran, Sandbox, run, which};

pub const LIMITS: Limits = Limits { worktrees: 8, idle: Duration::from_secs(3600) };

pub struct Rig {
    pub sandbox: Sandbox,
    pub warm: Snapshots,
    pub scanning: Snapshots,
    pub one_shot: Snapshots,
}

impl Rig {
    /// A repository with `a`, `b`, `dir/c` and `dir/deep/d` committed, already warm.
    pub fn new() -> Self {
        Self::init("")
    }

    pub fn init(options: &str) -> Self {
        let rig = Self::empty();
        rig.sh(&format!("git init -qb main {options}; mkdir -p dir/deep"));
        for name in ["a", "b", "dir/c", "dir/deep/d"] {
            rig.sandbox.write(name, (0..20).map(|n| format!("{name} {n}\n")).collect::<String>());
        }
        rig.step("git add -A; git commit -qm first");
        rig
    }

    pub fn empty() -> Self {
        let sandbox = Sandbox::new();
        for tool in ["mkdir", "mv", "cp", "ln", "chmod", "touch", "mkfifo"] {
            let _ = std::os::unix::fs::symlink(which(tool), sandbox.bin.join(tool));
        }
        let config = "[user]\nname = User\nemail = user@example.com\n[protocol \"file\"]\nallow = always\n\
                      [core]\neditor = :\nfsync = none\n[maintenance]\nauto = false\n[gc]\nauto = 0\n";
        sandbox.write(sandbox.home.join(".gitconfig"), config);
        let one_shot = Snapshots::one_shot().with_environment(environment(&sandbox, &[]));
        let [warm, scanning] = [true, false].map(|watch| daemon(&sandbox, LIMITS, watch));
        Self { sandbox, warm, scanning, one_shot }
    }

    pub fn try_sh(&self, script: &str) -> Ran {
        run(self.sandbox.command("sh").args(["-ec", script]), b"")
    }

    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let ran = self.try_sh(script);
        assert_eq!(ran.code, 0, "{script}: {}", ran.err);
        ran.out
    }

    /// Runs a script, requires agreement at once, and returns the status lines.
    #[track_caller]
    pub fn step(&self, script: &str) -> Vec<String> {
        self.sh(script);
        self.agree(&self.sandbox.project, script)
    }

    /// Requires that all three ways agree with git, and with each other on everything else.
    #[track_caller]
    pub fn agree(&self, folder: &Path, after: &str) -> Vec<String> {
        let worktree = Worktree::discover(folder).unwrap();
        let read = |snapshots: &Snapshots| {
            let view = snapshots.view(&worktree, far());
            let since = ["a", "dir/c"].map(|name| {
                let file = folder.join(name);
                Stamp::at(&file).map(|stamp| view.work_since(&file, stamp.modified_at()).unwrap())
            });
            (view.snapshot_with(usize::MAX).unwrap(), view.fingerprint().unwrap(), since)
        };
        let warm = read(&self.warm);
        let expected = self.git_status(folder);
        assert_eq!(lines(&warm.0), expected, "warm, after: {after}");
        assert_eq!(warm, read(&self.one_shot), "one-shot, after: {after}");
        assert_eq!(warm, read(&self.scanning), "scanning, after: {after}");
        expected
    }

    pub fn git_status(&self, folder: &Path) -> Vec<String> {
        let mut git = self.sandbox.command("git");
        let ran = run(
            git.current_dir(folder).args(["--no-optional-locks", "status", "--porcelain"]),
            b"",
        );
        assert_eq!(ran.code, 0, "{}", ran.err);
        ran.out.lines().map(String::from).collect()
    }

    pub fn worktree(&self) -> Worktree {
        Worktree::discover(&self.sandbox.project).unwrap()
    }

    pub fn view(&self) -> View<'_> {
        self.warm.view(&self.worktree(), far())
    }

    /// The warm snapshot, once the other ways have agreed with it.
    #[track_caller]
    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.agree(&self.sandbox.project, "the last script");
        self.view().snapshot().unwrap()
    }

    #[track_caller]
    pub fn work_since(&self, file: &Path) -> WorkSince {
        let modified = Stamp::at(file).unwrap().modified_at();
        let [warm, one_shot] = [&self.warm, &self.one_shot].map(|snapshots| {
            snapshots.view(&self.worktree(), far()).work_since(file, modified).unwrap()
        });
        assert_eq!(warm, one_shot);
        warm.known().unwrap().clone()
    }

    #[track_caller]
    pub fn assert_watched(&self) {
        let report = self.warm.report();
        assert!(report.iter().all(|warm| warm.mode == Mode::Watched), "{report:?}");
    }
}

pub fn far() -> Instant {
    Instant::now() + Duration::from_secs(60)
}

#[track_caller]
pub fn lines(snapshot: &Snapshot) -> Vec<String> {
    snapshot.changes.known().unwrap().lines.clone()
}

pub fn daemon(sandbox: &Sandbox, limits: Limits, watch: bool) -> Snapshots {
    let snapshots =
        Snapshots::warm(&sandbox.root.join("cookies"), Some(&sandbox.home), limits, watch);
    snapshots.with_environment(environment(sandbox, &[]))
}

/// The variables of the sandbox's commands, and some more.
pub fn environment(sandbox: &Sandbox, more: &[(&str, &str)]) -> Environment {
    let mut command = sandbox.command("git");
    command.env("GIT_ATTR_NOSYSTEM", "1").envs(more.iter().copied());
    command.get_envs().filter_map(|(name, value)| Some((name, value?))).collect()
}

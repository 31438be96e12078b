//! A throwaway home, socket and project. Every program runs in it with a cleared environment.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal};
use tempfile::TempDir;

pub const PLANPIN: &str = env!("CARGO_BIN_EXE_planpin");
pub const SHIM: &str = env!("CARGO_BIN_EXE_planpin-hook");

/// Far longer than anything takes, even on a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_millis(5);
/// Git's own template has a dozen sample hooks, which every repository would copy.
const GIT_TEMPLATE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/git-template");

pub struct Sandbox {
    _folder: TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
    /// An empty folder, and the working directory of every command.
    pub project: PathBuf,
    /// First on `PATH`, for stand-in programs.
    pub bin: PathBuf,
    pub socket: PathBuf,
    waits: Vec<(String, String)>,
}

/// What a finished program left behind.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("pp").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let [home, project, bin] = ["home", "project", "bin"].map(|name| root.join(name));
        for folder in [&home, &project, &bin, &root.join("tmp")] {
            fs::create_dir(folder).unwrap();
        }
        let identity = "[user]\nname = User\nemail = user@example.com\n";
        // Maintenance would go on changing the repository after a commit has returned.
        let upkeep = "[maintenance]\nauto = false\n[core]\nfsync = none\n";
        fs::write(home.join(".gitconfig"), format!("{identity}{upkeep}")).unwrap();
        // Only git is taken from the caller's PATH, so an installed agent or systemctl is not.
        std::os::unix::fs::symlink(which("git"), bin.join("git")).unwrap();
        for tool in ["sh", "cat", "sleep", "sed", "tr", "basename", "uname", "dirname", "rm"] {
            std::os::unix::fs::symlink(which(tool), bin.join(tool)).unwrap();
        }
        let socket = root.join("run/planpin.sock");
        Self { _folder: folder, root, home, project, bin, socket, waits: Vec::new() }
    }

    /// Shortens a deadline that is sure to pass, by the name that `waits::limit` is given.
    pub fn with_wait(mut self, name: &str, milliseconds: u64) -> Self {
        self.waits.push((format!("PLANPIN_TEST_WAIT_{name}"), milliseconds.to_string()));
        self
    }

    /// A sandbox whose project is a repository on `main` with one commit.
    pub fn with_repo() -> Self {
        let sandbox = Self::new();
        sandbox.git(&["init", "-qb", "main"]);
        sandbox.write("README.md", "# Demo\n");
        sandbox.commit("Initial commit");
        sandbox
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        // For a bare name and a new `PATH`, the standard library would fork this whole process.
        let mut command = Command::new(self.bin.join(program));
        command.env_clear().current_dir(&self.project);
        command.env("PATH", &self.bin).env("HOME", &self.home).env("TMPDIR", self.root.join("tmp"));
        command.env("PLANPIN_SOCKET", &self.socket).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("TZ", "UTC").env("GIT_TEMPLATE_DIR", GIT_TEMPLATE).envs(self.waits.clone());
        command
    }

    pub fn planpin(&self, args: &[&str]) -> Ran {
        run(self.command(PLANPIN).args(args), b"")
    }

    /// Runs git in the project, requires success and returns its output.
    pub fn git(&self, args: &[&str]) -> String {
        let ran = run(self.command("git").args(args), b"");
        assert_eq!(ran.code, 0, "git {args:?}: {}", ran.err);
        ran.out
    }

    pub fn commit(&self, subject: &str) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", subject]);
    }

    /// Writes a file, relative to the project unless `path` is absolute.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Puts a shell script on `PATH`.
    pub fn stand_in(&self, name: &str, script: &str) {
        // A child writes it: a descriptor open here could leak into another test's fork, and
        // running the script would then fail as "text file busy".
        let mut writer = Command::new("sh");
        writer.args(["-c", r#"rm -f "$0"; cat > "$0" && chmod +x "$0""#]).arg(self.bin.join(name));
        assert_eq!(run(&mut writer, format!("#!/bin/sh\n{script}\n").as_bytes()).code, 0);
    }

    /// The running copies of the built programs whose home is in this sandbox. Linux only.
    pub fn processes(&self) -> Vec<u32> {
        let built = [PLANPIN, SHIM].map(|program| fs::canonicalize(program).unwrap_or_default());
        let is_built = |pid: &u32| {
            let program = fs::read_link(format!("/proc/{pid}/exe"));
            program.is_ok_and(|it| built.contains(&it) || it.starts_with(&self.root))
        };
        let home = format!("HOME={}", self.root.display());
        let is_here = |pid: &u32| environment(*pid).iter().any(|it| it.starts_with(&home));
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        pids.filter(is_built).filter(is_here).collect()
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        if !cfg!(target_os = "linux") {
            let _ = self.command(PLANPIN).arg("stop").current_dir(&self.root).output();
        }
        // `planpin stop` would miss a daemon that a hook has started but that holds no lock yet.
        // The second look finds a process that was forked during the first.
        let deadline = Instant::now() + PATIENCE;
        while let Some(left) = (0..2).map(|_| self.processes()).find(|left| !left.is_empty())
            && Instant::now() < deadline
        {
            left.into_iter().for_each(|pid| signal(pid, Signal::KILL));
            std::thread::sleep(POLL);
        }
    }
}

/// Signals a process, which may have ended already.
pub fn signal(pid: u32, signal: Signal) {
    let _ = rustix::process::kill_process(Pid::from_raw(pid as i32).unwrap(), signal);
}

/// Stops a process, and waits until each of its threads has stopped, where `/proc` tells.
#[track_caller]
pub fn pause(pid: u32) {
    signal(pid, Signal::STOP);
    wait_until("the process is paused", || {
        let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
        let mut states = threads.filter_map(|it| fs::read_to_string(it.path().join("status")).ok());
        states.all(|status| status.contains("(stopped)") || status.contains("(zombie)"))
    });
}

/// The variables of a process. Empty once it has ended, and where there is no `/proc`.
pub fn environment(pid: u32) -> Vec<String> {
    let (process, deadline) = (PathBuf::from(format!("/proc/{pid}")), Instant::now() + PATIENCE);
    let read = || fs::read(process.join("environ")).unwrap_or_default();
    let mut bytes = read();
    // It reads as empty while a program is being loaded.
    while bytes.is_empty() && process.join("exe").read_link().is_ok() && Instant::now() < deadline {
        std::thread::sleep(POLL);
        bytes = read();
    }
    String::from_utf8_lossy(&bytes).split_terminator('\0').map(str::to_owned).collect()
}

pub fn run(command: &mut Command, stdin: &[u8]) -> Ran {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    // A program may rightly exit without reading its input.
    let _ = child.stdin.take().unwrap().write_all(stdin);
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ran {
        code: output.status.code().unwrap_or(-1),
        out: text(&output.stdout),
        err: text(&output.stderr),
    }
}

/// Polls until `condition` holds, and fails the test after half a minute.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(POLL);
    }
}

/// The path of a program on the caller's `PATH`.
pub fn which(program: &str) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap();
    let found = std::env::split_paths(&path).map(|dir| dir.join(program)).find(|p| p.is_file());
    found.unwrap_or_else(|| panic!("{program} is not on PATH"))
}

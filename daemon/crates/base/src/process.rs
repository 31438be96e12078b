//! Runs a command in its own process group, with a deadline and a limit on what it prints.

use std::io::{self, PipeWriter, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

/// How soon the end of a command is noticed when something that it started holds its output open.
const LONGEST_PAUSE: Duration = Duration::from_millis(20);
/// The first wait for a command that has closed its output, and so is nearly always about to end.
const SHORTEST_PAUSE: Duration = Duration::from_micros(20);
/// How long to read on after a group was ended. A process that left the group can hold a pipe open.
const PIPE_PATIENCE: Duration = Duration::from_secs(1);

pub struct Options {
    /// What the command reads. With `None` it reads the null device.
    pub input: Option<Vec<u8>>,
    /// Whether standard error is interleaved with standard output.
    pub join_errors: bool,
    /// A command that prints more than this many bytes on one stream is ended.
    pub max_output: usize,
    /// Whether the group is also ended when the command ends by itself, and when this process
    /// dies. On Unix that costs one more process.
    pub leave_nothing: bool,
}

/// A command that ended by itself.
#[derive(Debug)]
pub struct Finished {
    pub status: ExitStatus,
    pub output: Vec<u8>,
    pub errors: Vec<u8>,
}

/// Why a command was ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stopped {
    Late,
    TooMuchOutput,
}

/// A started command. Dropping it ends the command and whatever that started.
pub struct Running {
    child: Box<dyn ChildWrapper>,
    printed: Printed,
    leave_nothing: bool,
    is_reaped: bool,
    #[cfg(unix)]
    _guard: Option<GroupGuard>,
}

/// A command line for the platform's shell.
pub fn shell(line: &str) -> Command {
    let (program, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("/bin/sh", "-c") };
    let mut command = Command::new(program);
    command.args([flag, line]);
    command
}

impl Running {
    pub fn start(mut command: Command, options: Options) -> io::Result<Self> {
        let printed = Printed::connect(&mut command, &options)?;
        command.stdin(if options.input.is_some() { Stdio::piped() } else { Stdio::null() });
        let mut child = spawn_group(command)?;
        if let Some(input) = options.input
            && let Some(mut stdin) = child.stdin().take()
        {
            thread::spawn(move || stdin.write_all(&input));
        }
        Ok(Self {
            #[cfg(unix)]
            _guard: if options.leave_nothing { GroupGuard::start(child.id()) } else { None },
            child,
            printed,
            leave_nothing: options.leave_nothing,
            is_reaped: false,
        })
    }

    /// Waits for the command to end, and ends it at `deadline`.
    pub fn finish(mut self, deadline: Instant) -> Result<Finished, Stopped> {
        let status = self.wait(deadline)?;
        self.is_reaped = true;
        let end = if self.leave_nothing {
            let _ = self.child.start_kill();
            Instant::now() + PIPE_PATIENCE
        } else {
            deadline
        };
        // Standard error only explains a failure, so a success does not wait for it.
        while !self.printed.output.is_closed || !status.success() {
            if self.printed.receive(time_until(end))? != Arrival::Chunk {
                break;
            }
        }
        // What still runs may have more to print, and part of the output must not pass for all.
        if !self.leave_nothing && !self.printed.output.is_closed {
            self.is_reaped = false;
            return Err(Stopped::Late);
        }
        Ok(Finished {
            status,
            output: std::mem::take(&mut self.printed.output.bytes),
            errors: std::mem::take(&mut self.printed.errors.bytes),
        })
    }

    fn wait(&mut self, deadline: Instant) -> Result<ExitStatus, Stopped> {
        let mut short_pause = SHORTEST_PAUSE;
        loop {
            if let Ok(Some(status)) = self.child.inner_mut().try_wait() {
                return Ok(status);
            }
            if Instant::now() >= deadline {
                return Err(Stopped::Late);
            }
            let mut pause = LONGEST_PAUSE;
            if self.printed.output.is_closed {
                pause = short_pause;
                short_pause = LONGEST_PAUSE.min(short_pause * 2);
            }
            pause = pause.min(time_until(deadline));
            match self.printed.receive(pause)? {
                Arrival::Chunk => short_pause = SHORTEST_PAUSE,
                Arrival::Nothing => {}
                Arrival::AllClosed => thread::sleep(pause),
            }
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if !self.is_reaped {
            let _ = self.child.start_kill();
            // The command may have left its group.
            let _ = self.child.inner_mut().start_kill();
            let _ = self.child.inner_mut().wait();
        }
    }
}

/// What a command has printed so far. A thread reads each pipe, so that neither can fill.
struct Printed {
    chunks: Receiver<Chunk>,
    max_output: usize,
    output: Captured,
    errors: Captured,
}

#[derive(Default)]
struct Captured {
    bytes: Vec<u8>,
    is_closed: bool,
}

#[derive(Clone, Copy)]
enum Stream {
    Output,
    Errors,
}

struct Chunk {
    stream: Stream,
    /// Empty at the end of the stream.
    bytes: Vec<u8>,
}

#[derive(PartialEq)]
enum Arrival {
    Chunk,
    Nothing,
    AllClosed,
}

impl Printed {
    fn connect(command: &mut Command, options: &Options) -> io::Result<Self> {
        let (sender, chunks) = mpsc::channel();
        let max_output = options.max_output;
        let output = pipe_to(Stream::Output, max_output, sender.clone())?;
        let errors = if options.join_errors {
            output.try_clone()?
        } else {
            pipe_to(Stream::Errors, max_output, sender)?
        };
        command.stdout(output).stderr(errors);
        Ok(Self { chunks, max_output, output: Captured::default(), errors: Captured::default() })
    }

    /// Takes in one chunk.
    fn receive(&mut self, patience: Duration) -> Result<Arrival, Stopped> {
        let chunk = match self.chunks.recv_timeout(patience) {
            Ok(chunk) => chunk,
            Err(RecvTimeoutError::Timeout) => return Ok(Arrival::Nothing),
            Err(RecvTimeoutError::Disconnected) => return Ok(Arrival::AllClosed),
        };
        let captured = match chunk.stream {
            Stream::Output => &mut self.output,
            Stream::Errors => &mut self.errors,
        };
        captured.is_closed = chunk.bytes.is_empty();
        captured.bytes.extend(chunk.bytes);
        if captured.bytes.len() > self.max_output {
            return Err(Stopped::TooMuchOutput);
        }
        Ok(Arrival::Chunk)
    }
}

fn pipe_to(stream: Stream, max_output: usize, sender: Sender<Chunk>) -> io::Result<PipeWriter> {
    let (reader, writer) = io::pipe()?;
    thread::spawn(move || {
        let mut reader = reader.take((max_output as u64).saturating_add(1));
        let mut buffer = vec![0; 64 << 10];
        loop {
            let length = match reader.read(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                read => read.unwrap_or(0),
            };
            let sent = sender.send(Chunk { stream, bytes: buffer[..length].to_vec() });
            if length == 0 || sent.is_err() {
                break;
            }
        }
    });
    Ok(writer)
}

/// Takes the command, so that its copies of the pipes are closed once the child has them.
fn spawn_group(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(process_wrap::std::JobObject);
    command.spawn()
}

fn time_until(deadline: Instant) -> Duration {
    deadline.saturating_duration_since(Instant::now())
}

/// A shell in a command's process group that ends the group when this process dies, as it does at
/// Ctrl-C.
#[cfg(unix)]
struct GroupGuard(std::process::Child);

#[cfg(unix)]
impl GroupGuard {
    fn start(leader: u32) -> Option<Self> {
        let mut command = shell("read -r never; kill -s KILL 0");
        std::os::unix::process::CommandExt::process_group(&mut command, leader.try_into().ok()?);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        command.spawn().ok().map(Self)
    }
}

#[cfg(unix)]
impl Drop for GroupGuard {
    fn drop(&mut self) {
        // The shell ends, because `wait` first closes its input.
        let _ = self.0.wait();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    const PATIENCE: Duration = Duration::from_secs(60);

    fn plain() -> Options {
        Options { input: None, join_errors: false, max_output: 1 << 20, leave_nothing: false }
    }

    fn run(line: &str, options: Options, timeout: Duration) -> Result<Finished, Stopped> {
        Running::start(shell(line), options).unwrap().finish(Instant::now() + timeout)
    }

    #[test]
    fn a_failure_comes_with_both_streams() {
        let options = Options { input: Some(b"in".to_vec()), ..plain() };
        let finished = run("cat; printf why >&2; exit 3", options, PATIENCE).unwrap();
        assert_eq!(finished.status.code(), Some(3));
        assert_eq!(finished.output, b"in");
        assert_eq!(finished.errors, b"why");
    }

    #[test]
    fn joined_streams_keep_their_order() {
        let options = Options { join_errors: true, ..plain() };
        let finished = run("printf a; printf b >&2; printf c", options, PATIENCE).unwrap();
        assert_eq!(finished.output, b"abc");
    }

    #[test]
    fn a_command_is_ended_at_the_deadline_even_with_its_pipes_closed() {
        for line in ["sleep 600", "exec >&- 2>&-; sleep 600"] {
            assert_eq!(run(line, plain(), Duration::from_millis(50)).unwrap_err(), Stopped::Late);
        }
    }

    #[test]
    fn a_flood_is_ended() {
        assert_eq!(run("yes", plain(), PATIENCE).unwrap_err(), Stopped::TooMuchOutput);
    }

    #[test]
    fn a_process_left_behind_does_not_hold_up_the_answer() {
        let options = Options { leave_nothing: true, ..plain() };
        assert_eq!(run("sleep 600 & printf done", options, PATIENCE).unwrap().output, b"done");
    }
}

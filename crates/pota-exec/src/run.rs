use std::cell::Cell;
use std::io::{self, PipeReader, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{Pid, Signal};

use crate::supervisor::DeadMansSwitch;
use crate::{Supervisor, Tail, descendants};

/// How a child came to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    Exited(i32),
    Signalled(i32),
    TimedOut,
    /// This process was asked to stop, or has heard enough.
    Interrupted,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot start `{program}`: {source}")]
pub struct StartError {
    pub program: String,
    pub source: io::Error,
}

#[derive(Debug)]
pub struct Captured {
    pub ending: Termination,
    /// `None` if there was more than the limit.
    pub stdout: Option<Vec<u8>>,
    /// The end of it.
    pub stderr: String,
}

/// Runs a command, giving `sink` its stdout and stderr in the order that they were written.
pub fn stream(
    command: Command,
    timeout: Duration,
    supervisor: Option<&Supervisor>,
    sink: &mut dyn FnMut(&[u8]),
) -> Result<Termination, StartError> {
    stream_fed(command, Stdio::null(), timeout, supervisor, sink)
}

/// Like [`stream`], with an `input`.
pub fn stream_fed(
    mut command: Command,
    input: Stdio,
    timeout: Duration,
    supervisor: Option<&Supervisor>,
    sink: &mut dyn FnMut(&[u8]),
) -> Result<Termination, StartError> {
    let failed = start_error(&command);
    let (output, writer) = io::pipe().map_err(&failed)?;
    command.stderr(writer.try_clone().map_err(&failed)?).stdout(writer).stdin(input);
    let running =
        Running::start(command, vec![(output, sink)], supervisor, GRACE).map_err(&failed)?;
    Ok(running.wait(timeout, &Cell::new(false)))
}

/// Runs a command that has nothing to clean up, and keeps up to `limit` bytes of its stdout.
pub fn capture(
    mut command: Command,
    timeout: Duration,
    limit: usize,
) -> Result<Captured, StartError> {
    command.stdin(Stdio::null());
    collect(command, timeout, limit, &|_| false)
}

/// Like [`capture`], with `input` on its stdin. That is a file, so neither side waits for the other.
pub fn feed(
    mut command: Command,
    input: &[u8],
    timeout: Duration,
    limit: usize,
) -> Result<Captured, StartError> {
    let file = input_file(input).map_err(start_error(&command))?;
    command.stdin(file);
    collect(command, timeout, limit, &|_| false)
}

fn input_file(input: &[u8]) -> io::Result<std::fs::File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    io::Seek::rewind(&mut file)?;
    Ok(file)
}

/// Sends a short `question` and keeps stdin open, as a server needs. The child is ended, as
/// [`Termination::Interrupted`], once its stdout `is_answer`.
pub fn ask(
    mut command: Command,
    question: &str,
    timeout: Duration,
    is_answer: &dyn Fn(&[u8]) -> bool,
) -> Result<Captured, StartError> {
    let failed = start_error(&command);
    let (input, mut writer) = io::pipe().map_err(&failed)?;
    writer.write_all(question.as_bytes()).map_err(&failed)?;
    command.stdin(input);
    collect(command, timeout, 16 << 20, is_answer)
}

fn collect(
    mut command: Command,
    timeout: Duration,
    limit: usize,
    is_enough: &dyn Fn(&[u8]) -> bool,
) -> Result<Captured, StartError> {
    let (failed, has_enough) = (start_error(&command), Cell::new(false));
    let (stdout_pipe, stdout_writer) = io::pipe().map_err(&failed)?;
    let (stderr_pipe, stderr_writer) = io::pipe().map_err(&failed)?;
    command.stdout(stdout_writer).stderr(stderr_writer);
    let (mut stdout, mut stderr) = (Some(Vec::new()), Tail::new(2000));
    let mut keep_stdout = |chunk: &[u8]| {
        stdout.take_if(|kept| kept.len() + chunk.len() > limit);
        stdout.iter_mut().for_each(|kept| kept.extend_from_slice(chunk));
        has_enough.set(stdout.as_deref().is_some_and(is_enough));
    };
    let mut keep_stderr = |chunk: &[u8]| stderr.push(chunk);
    let outputs: Vec<Output> =
        vec![(stdout_pipe, &mut keep_stdout), (stderr_pipe, &mut keep_stderr)];
    let ending = Running::start(command, outputs, None, Duration::ZERO)
        .map_err(&failed)?
        .wait(timeout, &has_enough);
    Ok(Captured {
        ending,
        stdout,
        stderr: String::from_utf8_lossy(&stderr.into_bytes()).trim().to_owned(),
    })
}

/// How long a child has between TERM and KILL.
const GRACE: Duration = Duration::from_secs(2);
const TICK: Duration = Duration::from_millis(20);

type Output<'a> = (PipeReader, &'a mut dyn FnMut(&[u8]));

struct Running<'a> {
    child: Child,
    outputs: Vec<Output<'a>>,
    buffer: Vec<u8>,
    supervisor: Option<&'a Supervisor>,
    switch: Option<DeadMansSwitch>,
    grace: Duration,
    idle: Duration,
}

impl<'a> Running<'a> {
    /// Takes the command, so that its ends of the pipes close here.
    fn start(
        mut command: Command,
        outputs: Vec<Output<'a>>,
        supervisor: Option<&'a Supervisor>,
        grace: Duration,
    ) -> io::Result<Self> {
        let child = command.process_group(0).spawn()?;
        let switch = supervisor.and_then(|_| DeadMansSwitch::arm(Pid::from_child(&child)));
        let idle = Duration::from_micros(50);
        Ok(Self { child, outputs, buffer: vec![0; 1 << 16], supervisor, switch, grace, idle })
    }

    fn wait(mut self, timeout: Duration, has_enough: &Cell<bool>) -> Termination {
        let started = Instant::now();
        let ending = loop {
            self.pump(TICK);
            if has_enough.get() || self.supervisor.is_some_and(Supervisor::is_interrupted) {
                break Termination::Interrupted;
            }
            if let Ok(Some(status)) = self.child.try_wait() {
                break ending(status);
            }
            if started.elapsed() >= timeout {
                break Termination::TimedOut;
            }
        };
        // After a normal exit a daemon, such as a build server, stays: it left the group on purpose.
        if matches!(ending, Termination::TimedOut | Termination::Interrupted) {
            self.stop_everything();
        }
        self.signal(Signal::KILL, &[]);
        let _ = self.child.wait();
        // Such a daemon may hold the pipe open and go on writing, so the end is not awaited.
        for _ in 0..64 {
            if !self.pump(Duration::ZERO) {
                break;
            }
        }
        ending
    }

    fn stop_everything(&mut self) {
        let mut strays = self.strays();
        self.signal(Signal::TERM, &strays);
        let asked = Instant::now();
        while asked.elapsed() < self.grace
            && (matches!(self.child.try_wait(), Ok(None))
                || strays.iter().any(|&pid| descendants::is_live(pid)))
        {
            self.pump(TICK);
        }
        strays.retain(|&pid| descendants::is_live(pid));
        strays.extend(self.strays());
        self.signal(Signal::KILL, &strays);
    }

    fn strays(&self) -> Vec<Pid> {
        let ancestor = if self.supervisor.is_some_and(|supervisor| supervisor.is_sole) {
            rustix::process::getpid()
        } else {
            Pid::from_child(&self.child)
        };
        let switch = self.switch.as_ref().map(DeadMansSwitch::pid);
        descendants::of(ancestor).into_iter().filter(|&pid| Some(pid) != switch).collect()
    }

    fn signal(&self, signal: Signal, strays: &[Pid]) {
        let group = Pid::from_child(&self.child);
        let _ = rustix::process::kill_process_group(group, signal);
        // A second TERM tells many programs to skip their clean-up, so the group gets only one.
        for &pid in strays.iter().filter(|&&pid| rustix::process::getpgid(Some(pid)) != Ok(group)) {
            let _ = rustix::process::kill_process(pid, signal);
        }
    }

    /// Passes on what output there is, waiting up to `patience`. Returns whether there was any.
    fn pump(&mut self, timeout: Duration) -> bool {
        if self.outputs.is_empty() {
            // Closed pipes nearly always mean an exit within microseconds.
            std::thread::sleep(self.idle.min(timeout));
            self.idle = (self.idle * 2).min(TICK);
            return false;
        }
        let mut polled: Vec<_> =
            self.outputs.iter().map(|(pipe, _)| PollFd::new(pipe, PollFlags::IN)).collect();
        let _ = rustix::event::poll(&mut polled, Timespec::try_from(timeout).ok().as_ref());
        let ready: Vec<_> = polled.iter().map(|pipe| !pipe.revents().is_empty()).collect();
        let mut is_ready = ready.iter().copied();
        self.outputs.retain_mut(|(pipe, sink)| {
            if is_ready.next() != Some(true) {
                return true;
            }
            match pipe.read(&mut self.buffer) {
                Ok(0) => false,
                Ok(length) => {
                    sink(&self.buffer[..length]);
                    true
                }
                Err(error) => error.kind() == io::ErrorKind::Interrupted,
            }
        });
        ready.contains(&true)
    }
}

fn ending(status: ExitStatus) -> Termination {
    status.code().map_or_else(
        || Termination::Signalled(status.signal().unwrap_or_default()),
        Termination::Exited,
    )
}

fn start_error(command: &Command) -> impl Fn(io::Error) -> StartError + use<> {
    let program = command.get_program().to_string_lossy().into_owned();
    move |source| StartError { program: program.clone(), source }
}

//! The ways to run a command: with its output streamed, or captured.

use std::cell::Cell;
use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::cancel::CancelToken;
use crate::child::{Output, RunningChild, Termination};
use crate::tail::Tail;

/// How long a streamed command has between TERM and KILL.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
#[error("cannot start `{program}`: {source}")]
pub struct StartError {
    pub program: String,
    pub source: io::Error,
}

#[derive(Debug)]
pub struct Captured {
    pub ending: Termination,
    /// This is `None` if the command wrote more than the limit.
    pub stdout: Option<Vec<u8>>,
    /// The last 2,000 bytes of stderr.
    pub stderr: String,
}

/// Runs a command, giving `sink` its stdout and stderr in the order in which they were written.
pub fn stream(
    command: Command,
    timeout: Duration,
    cancel: Option<&CancelToken>,
    sink: &mut dyn FnMut(&[u8]),
) -> Result<Termination, StartError> {
    Ok(start_streaming(command, Stdio::null(), cancel, sink)?.wait(timeout, &Cell::new(false)))
}

/// Like [`stream`], with `input` as the command's stdin. However the command ends, its daemons are
/// ended with it.
pub fn stream_with_input(
    command: Command,
    input: Stdio,
    timeout: Duration,
    cancel: Option<&CancelToken>,
    sink: &mut dyn FnMut(&[u8]),
) -> Result<Termination, StartError> {
    let mut child = start_streaming(command, input, cancel, sink)?;
    child.keeps_daemons = false;
    Ok(child.wait(timeout, &Cell::new(false)))
}

/// Runs a server until `stop` is cancelled. However it ends, its daemons are ended with it.
pub fn serve(
    command: Command,
    stop: &CancelToken,
    sink: &mut dyn FnMut(&[u8]),
) -> Result<Termination, StartError> {
    let mut child = start_streaming(command, Stdio::null(), Some(stop), sink)?;
    child.keeps_daemons = false;
    Ok(child.wait(Duration::MAX, &Cell::new(false)))
}

fn start_streaming<'a>(
    mut command: Command,
    input: Stdio,
    cancel: Option<&'a CancelToken>,
    sink: &'a mut dyn FnMut(&[u8]),
) -> Result<RunningChild<'a>, StartError> {
    let failed = start_error(&command);
    let (output, writer) = io::pipe().map_err(&failed)?;
    command.stderr(writer.try_clone().map_err(&failed)?).stdout(writer).stdin(input);
    RunningChild::start(command, vec![(output, sink)], cancel, GRACE).map_err(&failed)
}

/// Runs a command that has nothing to clean up, and keeps up to `limit` bytes of its stdout.
pub fn capture(
    mut command: Command,
    timeout: Duration,
    limit: usize,
) -> Result<Captured, StartError> {
    command.stdin(Stdio::null());
    capture_until(command, timeout, limit, None, &|_| false)
}

/// Like [`capture`], with `input` on stdin. The input is a file, so neither side waits for the other.
pub fn feed(
    mut command: Command,
    input: &[u8],
    timeout: Duration,
    limit: usize,
) -> Result<Captured, StartError> {
    let file = input_file(input).map_err(start_error(&command))?;
    command.stdin(file);
    capture_until(command, timeout, limit, None, &|_| false)
}

/// Like [`capture`], or like [`feed`] if there is `input`. The child is ended with
/// [`Termination::Interrupted`] once `cancel` is cancelled.
pub fn capture_until_cancelled(
    mut command: Command,
    input: Option<&[u8]>,
    timeout: Duration,
    limit: usize,
    cancel: &CancelToken,
) -> Result<Captured, StartError> {
    let stdin = match input {
        Some(input) => input_file(input).map_err(start_error(&command))?.into(),
        None => Stdio::null(),
    };
    command.stdin(stdin);
    capture_until(command, timeout, limit, Some(cancel), &|_| false)
}

/// Sends a short `request` and keeps stdin open, as a server needs. Once its stdout `is_response`,
/// the child is ended with [`Termination::Interrupted`].
pub fn ask(
    mut command: Command,
    request: &str,
    timeout: Duration,
    is_response: &dyn Fn(&[u8]) -> bool,
) -> Result<Captured, StartError> {
    let failed = start_error(&command);
    let (input, mut writer) = io::pipe().map_err(&failed)?;
    writer.write_all(request.as_bytes()).map_err(&failed)?;
    command.stdin(input);
    capture_until(command, timeout, 16 << 20, None, is_response)
}

fn input_file(input: &[u8]) -> io::Result<std::fs::File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    io::Seek::rewind(&mut file)?;
    Ok(file)
}

fn capture_until(
    mut command: Command,
    timeout: Duration,
    limit: usize,
    cancel: Option<&CancelToken>,
    is_enough: &dyn Fn(&[u8]) -> bool,
) -> Result<Captured, StartError> {
    let failed = start_error(&command);
    let (stdout_pipe, stdout_writer) = io::pipe().map_err(&failed)?;
    let (stderr_pipe, stderr_writer) = io::pipe().map_err(&failed)?;
    command.stdout(stdout_writer).stderr(stderr_writer);

    let has_enough = Cell::new(false);
    let mut stdout = Some(Vec::new());
    let mut stderr = Tail::new(2000);
    let mut keep_stdout = |chunk: &[u8]| match &mut stdout {
        Some(kept) if kept.len() + chunk.len() <= limit => {
            kept.extend_from_slice(chunk);
            has_enough.set(is_enough(kept));
        }
        _ => stdout = None,
    };
    let mut keep_stderr = |chunk: &[u8]| stderr.push(chunk);
    let outputs: Vec<Output> =
        vec![(stdout_pipe, &mut keep_stdout), (stderr_pipe, &mut keep_stderr)];
    let child = RunningChild::start(command, outputs, None, Duration::ZERO).map_err(&failed)?;
    let ending = child.ending_on(cancel).wait(timeout, &has_enough);
    let stderr = String::from_utf8_lossy(&stderr.into_bytes()).trim().to_owned();
    Ok(Captured { ending, stdout, stderr })
}

fn start_error(command: &Command) -> impl Fn(io::Error) -> StartError + use<> {
    let program = command.get_program().to_string_lossy().into_owned();
    move |source| StartError { program: program.clone(), source }
}

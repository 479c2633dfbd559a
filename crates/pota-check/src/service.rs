//! Keeps a check's service running while the check does, and ends it whatever happens.

use std::io::{self, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::process::Command;
use std::time::{Duration, Instant};

use pota_config::ReadyAddress;
use pota_exec::{CancelToken, StartError, Tail, Termination};

const POLL_INTERVAL: Duration = Duration::from_millis(25);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(1);
/// A development server may compile a page when it is first asked for it.
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(30);
/// This is less than a message shows, so that the check's own last lines are shown too.
const KEPT_OUTPUT_BYTES: usize = 1000;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ServiceFailure {
    #[error("something already answers at {0}, so the check would not reach its own service")]
    AddressInUse(ReadyAddress),
    #[error("{0}")]
    NotStarted(StartError),
    #[error("it {how} before {address} answered; a service has to stay in the foreground")]
    EndedEarly { how: String, address: ReadyAddress },
    #[error("{address} was not ready within the check's time limit: {last_answer}")]
    NeverReady { address: ReadyAddress, last_answer: io::Error },
    #[error("the wait for it was interrupted")]
    Interrupted,
}

pub(crate) struct Served<T> {
    pub(crate) result: Result<T, ServiceFailure>,
    /// The end of what the service wrote.
    pub(crate) output: Vec<u8>,
}

/// Starts the service, calls `work` once it is ready, and ends it with all that it started.
pub(crate) fn serve_during<T>(
    command: Command,
    address: &ReadyAddress,
    timeout: Duration,
    cancel: &CancelToken,
    work: impl FnOnce() -> T,
) -> Served<T> {
    if connect(address).is_ok() {
        let result = Err(ServiceFailure::AddressInUse(address.clone()));
        return Served { result, output: Vec::new() };
    }
    let stop = cancel.child();
    let mut output = Tail::new(KEPT_OUTPUT_BYTES);
    let result = std::thread::scope(|scope| {
        let service =
            scope.spawn(|| pota_exec::serve(command, &stop, &mut |chunk| output.push(chunk)));
        let should_give_up = || service.is_finished() || cancel.is_cancelled();
        let result = await_ready(address, timeout, &should_give_up).map(|()| work());
        stop.cancel();
        let termination = service.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        result.map_err(|last_answer| {
            let address = address.clone();
            match termination {
                _ if cancel.is_cancelled() => ServiceFailure::Interrupted,
                Err(error) => ServiceFailure::NotStarted(error),
                Ok(Termination::Exited(code)) => {
                    ServiceFailure::EndedEarly { how: format!("exited with {code}"), address }
                }
                Ok(Termination::Signalled(signal)) => {
                    ServiceFailure::EndedEarly { how: format!("died of signal {signal}"), address }
                }
                Ok(_) => ServiceFailure::NeverReady { address, last_answer },
            }
        })
    });
    Served { result, output: output.into_bytes() }
}

/// On giving up, this returns the last answer.
fn await_ready(
    address: &ReadyAddress,
    timeout: Duration,
    should_give_up: &dyn Fn() -> bool,
) -> io::Result<()> {
    let started = Instant::now();
    let should_give_up = || should_give_up() || started.elapsed() >= timeout;
    loop {
        match probe(address, &should_give_up) {
            Err(_) if !should_give_up() => std::thread::sleep(POLL_INTERVAL),
            answer => return answer,
        }
    }
}

/// A URL is ready when it answers with a success or a redirection.
fn probe(address: &ReadyAddress, should_give_up: &dyn Fn() -> bool) -> io::Result<()> {
    let mut stream = connect(address)?;
    let Some(path) = &address.http_path else { return Ok(()) };
    let host = format!("{}:{}", address.host, address.port);
    let request = format!("GET {path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n");
    stream.write_all(request.as_bytes())?;
    stream.set_read_timeout(Some(4 * POLL_INTERVAL))?;

    let asked_at = Instant::now();
    let mut response = Vec::new();
    // The status line is all that matters. The rest is read, within a limit, because some servers
    // log an error when a client hangs up early.
    while let Err(error) = (&mut stream).take(1 << 16).read_to_end(&mut response) {
        if response.contains(&b'\n') {
            break;
        }
        if !matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut) {
            return Err(error);
        }
        if should_give_up() || asked_at.elapsed() > RESPONSE_TIMEOUT {
            return Err(io::Error::other("it did not answer the request"));
        }
    }
    let response = String::from_utf8_lossy(&response);
    let status_line = response.lines().next().unwrap_or_default();
    match status_line.split(' ').nth(1) {
        Some(status) if status_line.starts_with("HTTP/") && status.starts_with(['2', '3']) => {
            Ok(())
        }
        _ => Err(io::Error::other(format!("it answered {}", pota_text::quoted(status_line, 80)))),
    }
}

fn connect(address: &ReadyAddress) -> io::Result<TcpStream> {
    let host = address.host.trim_matches(['[', ']']);
    let mut last_error = io::Error::other("the host has no address");
    // `localhost` has two addresses, and a server may listen on only one of them.
    for candidate in (host, address.port).to_socket_addrs()? {
        match TcpStream::connect_timeout(&candidate, CONNECT_TIMEOUT) {
            Ok(stream) => return Ok(stream),
            Err(error) => last_error = error,
        }
    }
    Err(last_error)
}

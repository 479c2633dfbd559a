//! The log that `POTA_LOG=debug` switches on. It goes to stderr, or to the file `POTA_LOG_FILE`.
//!
//! Stdout is never used, because a hook's stdout belongs to its host.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::sync::OnceLock;
use std::time::SystemTime;

use log::{LevelFilter, Log, Metadata, Record};
use pota_exec::Environment;
use pota_goal::Timestamp;

struct DebugLog {
    program: &'static str,
    file: Option<File>,
}

/// Starts the log if the environment asks for it. Each program calls this once, at its start.
pub fn start(program: &'static str, environment: &Environment) {
    static LOG: OnceLock<DebugLog> = OnceLock::new();
    let path = environment.get("POTA_LOG_FILE");
    let is_wanted = match environment.get("POTA_LOG") {
        Some(_) => environment.is_on("POTA_LOG"),
        None => path.is_some(),
    };
    if !is_wanted {
        return;
    }
    let open = |path| File::options().append(true).create(true).mode(0o600).open(path);
    let (file, problem) = match path.map(open) {
        Some(Ok(file)) => (Some(file), None),
        Some(Err(error)) => (None, Some(error)),
        None => (None, None),
    };
    if log::set_logger(LOG.get_or_init(|| DebugLog { program, file })).is_ok() {
        log::set_max_level(LevelFilter::Debug);
    }
    if let Some(error) = problem {
        log::debug!("POTA_LOG_FILE cannot be written, so the log goes to stderr: {error}");
    }
}

impl Log for DebugLog {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("pota")
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let line = format!(
            "{} {}[{}] {}: {}\n",
            Timestamp::from(SystemTime::now()),
            self.program,
            std::process::id(),
            record.target(),
            pota_text::clip(&record.args().to_string(), 2000)
        );
        // One write for each line keeps the lines of hooks that run at once apart. If the log
        // itself cannot be written, there is nowhere left to say so.
        let _ = match self.file.as_ref() {
            Some(mut file) => file.write_all(line.as_bytes()),
            None => io::stderr().write_all(line.as_bytes()),
        };
    }

    fn flush(&self) {}
}

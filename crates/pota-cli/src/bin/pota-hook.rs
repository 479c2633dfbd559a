//! `pota-hook <host> <event>`: JSON in, one line of JSON out, and exit code 0 whatever happens.
//! To a host, exit code 2 is a block.
#![allow(clippy::exit)]

use std::io::{self, Write};
use std::time::{Instant, SystemTime};

use pota_hook::{DEADLINE, Process, answer, give_up};
use pota_hosts::{EventName, HostId, Reply};

fn main() {
    let started = Instant::now();
    let arguments: Vec<_> =
        std::env::args_os().skip(1).map(|text| text.to_string_lossy().into_owned()).collect();
    let call = match arguments.as_slice() {
        [flag] if flag == "--version" => say(concat!("pota-hook ", env!("CARGO_PKG_VERSION"))),
        [host, event, ..] => HostId::named(host)
            .filter(|host| HostId::GATED.contains(host))
            .zip(EventName::named(event)),
        _ => None,
    };
    let Some((host, event)) = call else {
        let hosts = HostId::GATED.map(HostId::name).join("|");
        let events = EventName::ALL.map(EventName::argument).join("|");
        fail(&format!("the usage is pota-hook {hosts} {events}"));
    };
    std::panic::set_hook(Box::new(|panic| fail(&format!("the hook {panic}"))));
    let _ = std::thread::Builder::new().stack_size(64 << 10).spawn(|| {
        std::thread::sleep(DEADLINE);
        fail("the hook ran out of time");
    });
    let cwd = std::env::current_dir().ok().and_then(|cwd| cwd.try_into().ok());
    let process = Process {
        environment: std::env::vars_os().collect(),
        cwd,
        clock: SystemTime::now,
        started,
    };
    reply(&answer(host, event, io::BufReader::new(io::stdin().lock()), &process), event);
}

fn fail(cause: &str) -> ! {
    reply(&give_up(cause), EventName::Stop)
}

fn reply(reply: &Reply, event: EventName) -> ! {
    say(&reply.to_json(event))
}

/// The lock is held to the end, so that only one thread ever answers.
fn say(line: &str) -> ! {
    let mut stdout = io::stdout().lock();
    let _ = stdout.write_all(format!("{line}\n").as_bytes());
    std::process::exit(0)
}

//! A check's service. The test itself listens on the port, once the service has said that it is up.
#![allow(clippy::unwrap_used)]

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::time::Duration;

use pota_check::{CheckExit, RunOptions};
use pota_config::Policy;
use pota_exec::{CancelToken, Environment};
use pota_testkit::{Scratch, assert_ends, eventually};

/// It starts a child, and where pota can find one, a daemon. Their ids are in `pids`.
const SERVICE: &str = "sleep 600 & echo $! $$ > pids.tmp
if [ -d /proc/self ]; then (setsid sleep 600 & echo $! >> pids.tmp); fi
echo listening; mv pids.tmp pids";

fn free_address() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}

fn run(scratch: &Scratch, table: &str, cancel: &CancelToken) -> (CheckExit, String) {
    let spec = Policy::parse(&format!("[checks.smoke]\n{table}")).unwrap().checks.remove(0);
    let environment: Environment = scratch.variables().collect();
    let timeout = Duration::from_secs(120);
    let options = RunOptions { root: &scratch.root(), environment: &environment, timeout, cancel };
    let mut output = Vec::new();
    let result = pota_check::run(&spec, options, &mut |chunk| output.extend_from_slice(chunk));
    (result.exit, String::from_utf8(output).unwrap())
}

fn table(check: &str, service_end: &str, ready: &str) -> String {
    format!(
        "run = '{check}'\nservice.run = '''{SERVICE}; {service_end}'''\nservice.ready = '{ready}'"
    )
}

fn await_service(scratch: &Scratch) {
    eventually("the service", || scratch.root().join("pids").exists());
}

#[test]
fn the_check_runs_once_its_service_is_healthy_and_the_service_is_ended_afterwards() {
    let scratch = Scratch::folder();
    let address = free_address();
    let table = table("test -e healthy", "wait", &format!("http://{address}/health"));
    std::thread::scope(|scope| {
        let check = scope.spawn(|| run(&scratch, &table, &CancelToken::default()));
        await_service(&scratch);
        let listener = TcpListener::bind(&address).unwrap();
        for status in ["503 Busy", "200 OK"] {
            let (mut stream, _) = listener.accept().unwrap();
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            assert_eq!(request[0], "GET /health HTTP/1.1");
            if status == "200 OK" {
                scratch.write("healthy", "");
            }
            write!(stream, "HTTP/1.1 {status}\r\n\r\n").unwrap();
        }
        assert_eq!(check.join().unwrap(), (CheckExit::Code(0), String::new()));
    });
    assert_ends(&scratch.read("pids"));
}

#[test]
fn a_service_that_exits_early_fails_the_check_and_leaves_no_daemon() {
    let scratch = Scratch::folder();
    let table = table("touch ran", "exit 7", &free_address());
    let (exit, output) = run(&scratch, &table, &CancelToken::default());
    assert!(matches!(&exit, CheckExit::ServiceFailed(why) if why.contains("exited with 7")));
    assert!(output.contains("listening") && !scratch.root().join("ran").exists());
    assert_ends(&scratch.read("pids"));
}

#[test]
fn an_address_that_already_answers_starts_nothing() {
    let scratch = Scratch::folder();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let table = table("touch ran", "wait", &listener.local_addr().unwrap().to_string());
    let (exit, _) = run(&scratch, &table, &CancelToken::default());
    assert!(matches!(&exit, CheckExit::ServiceFailed(why) if why.contains("already answers")));
    assert_eq!(scratch.sh("ls").stdout, "");
}

#[test]
fn the_wait_for_a_service_ends_at_the_time_limit_or_when_it_is_cancelled() {
    let scratch = Scratch::folder();
    let table = table("touch ran", "wait", &free_address());
    let cancel = CancelToken::default();
    std::thread::scope(|scope| {
        let check = scope.spawn(|| run(&scratch, &table, &cancel));
        await_service(&scratch);
        cancel.cancel();
        assert_eq!(check.join().unwrap().0, CheckExit::Interrupted);
    });
    assert_ends(&scratch.read("pids"));
    let (exit, _) = run(&scratch, &format!("{table}\ntimeout = '200ms'"), &CancelToken::default());
    assert!(matches!(&exit, CheckExit::ServiceFailed(why) if why.contains("was not ready")));
}

use std::time::Duration;

use pota_exec::{Environment, Tail, Termination, capture, stream};
use pota_testkit::{Scratch, assert_ends};

const LONG: Duration = Duration::from_secs(60);

#[test]
fn output_arrives_in_order_with_the_exit_code() {
    let scratch = Scratch::folder();
    let mut output = Vec::new();
    let command = scratch.shell("echo one; echo two >&2; cat; echo three; exit 3");
    let ending = stream(command, LONG, None, &mut |chunk| output.extend_from_slice(chunk)).unwrap();
    assert_eq!((ending, output.as_slice()), (Termination::Exited(3), &b"one\ntwo\nthree\n"[..]));
}

#[test]
fn a_background_child_neither_delays_the_end_nor_survives_it() {
    let scratch = Scratch::folder();
    let ending =
        stream(scratch.shell("sleep 600 & echo $! > pid"), LONG, None, &mut |_| ()).unwrap();
    assert_eq!(ending, Termination::Exited(0));
    assert_ends(&scratch.read("pid"));
}

#[test]
fn a_timeout_ends_a_child_that_ignores_term() {
    let scratch = Scratch::folder();
    let command = scratch.shell("trap '' TERM; sleep 600 & echo $! > pid; wait");
    assert_eq!(
        stream(command, Duration::from_millis(500), None, &mut |_| ()).unwrap(),
        Termination::TimedOut
    );
    assert_ends(&scratch.read("pid"));
}

#[test]
fn captured_output_past_the_limit_is_not_passed_off_as_whole() {
    let scratch = Scratch::folder();
    let run = |limit| capture(scratch.shell("printf 12345; echo oops >&2"), LONG, limit).unwrap();
    assert_eq!((run(5).stdout.unwrap(), run(5).stderr), (b"12345".to_vec(), "oops".to_owned()));
    assert_eq!(run(4).stdout, None);
}

#[test]
fn a_program_inside_the_distrusted_folder_is_passed_over() {
    let scratch = Scratch::folder();
    scratch.script("bin/tool", "exit 0");
    let environment = Environment::from_iter([("PATH", format!("bin:{}/bin", scratch.root()))]);
    assert_eq!(environment.find("tool", None), Some(scratch.root().join("bin/tool").into()));
    assert_eq!(environment.find("tool", Some(scratch.root().as_std_path())), None);
}

#[test]
fn a_tail_keeps_the_end() {
    let mut tail = Tail::new(4);
    ["ab", "cdefgh", "i"].iter().for_each(|chunk| tail.push(chunk.as_bytes()));
    assert_eq!(tail.into_bytes(), b"fghi");
}

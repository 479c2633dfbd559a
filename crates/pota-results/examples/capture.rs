//! Runs a shell command in the current folder, and prints what it left behind as a fixture.
//!
//! `capture SCRIPT [REPORT]` prints the sections that `tests/fixtures.rs` reads.
#![allow(clippy::unwrap_used, clippy::print_stdout)]

use std::process::Command;

use camino::Utf8PathBuf;
use pota_results::{Place, Recording};

fn main() {
    let script = std::env::args().nth(1).unwrap();
    let report = std::env::args().nth(2);
    let root = Utf8PathBuf::try_from(std::env::current_dir().unwrap()).unwrap();
    let place = Place::new(&root, None);
    let mut command = Command::new("sh");
    command.args(["-c", &format!("exec 2>&1; {script}")]).envs(std::env::vars_os());
    let argv = [script.clone()];
    let mut recording = Recording::start(&mut command, &argv, &place, report.as_deref());
    let ran = command.output().unwrap();
    recording.push(&ran.stdout, &mut |_| {});
    let evidence = recording.finish(ran.status.code(), &mut |_| {});

    let mut fixture = format!("@@@ command\n{script}\n@@@ exit\n{}\n", ran.status.code().unwrap());
    let marks = [
        ("named report", evidence.is_report_named),
        ("verbose go", evidence.is_go_verbose),
        ("several modules", evidence.has_several_modules),
    ];
    for (mark, _) in marks.iter().filter(|(_, is_set)| *is_set) {
        fixture += &format!("@@@ {mark}\n");
    }
    let records = evidence.records.iter().map(|text| ("record", text));
    let reports = evidence.reports.iter().map(|text| ("report", text));
    for (kind, text) in [("output", &evidence.output)].into_iter().chain(records).chain(reports) {
        fixture += &format!("@@@ {kind}\n{}\n", text.trim_end());
    }
    print!("{}", fixture.replace(root.as_str(), "/home/dev/shop"));
}

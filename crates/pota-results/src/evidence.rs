//! Reads the runs of tests out of what a run of a check left behind.

use crate::output::Output;
use crate::place::Place;
use crate::readers::{junit, tap};
use crate::records;
use crate::test_run::{Runner, TestRun};

/// All that a run of a check left behind.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    pub argv: Vec<String>,
    /// There is none if the command did not end by itself.
    pub exit_code: Option<i32>,
    pub output: String,
    /// Whether the start of the output, a record or a report is missing.
    pub has_gaps: bool,
    /// Whether pota added `-v` to `go test`.
    pub is_go_verbose: bool,
    /// What the recorders wrote, in the order in which the runners started.
    pub records: Vec<String>,
    /// The reports in JUnit XML or TAP that this run wrote.
    pub reports: Vec<String>,
    /// Whether the check names its `report`, which then stands for all of its tests.
    pub is_report_named: bool,
    /// Whether the build has several parts, so that one's failure can keep another from being checked.
    pub has_several_modules: bool,
}

/// The runs of tests, by where they were read.
#[derive(Default)]
pub(crate) struct Runs {
    pub(crate) printed: Vec<TestRun>,
    pub(crate) recorded: Vec<TestRun>,
    pub(crate) reported: Vec<TestRun>,
    /// Whether some part of the evidence is missing or could not be read.
    pub(crate) has_gaps: bool,
    /// Whether the check's own report lists all of its tests.
    pub(crate) is_covered: bool,
}

impl Runs {
    /// Takes the printed runs out of `output`. A run that has two sources is kept once.
    pub(crate) fn gather(evidence: &Evidence, output: &mut Output, place: &Place) -> Self {
        let printed = std::mem::take(&mut output.runs);
        let mut runs = Self { printed, has_gaps: evidence.has_gaps, ..Self::default() };
        for json in &evidence.records {
            match records::read(json, place) {
                Ok(run) => runs.recorded.extend(run),
                Err(error) => {
                    log::debug!("a record of tests cannot be read: {error}");
                    runs.has_gaps = true;
                }
            }
        }
        for report in &evidence.reports {
            let run = read_report(report, place);
            runs.has_gaps |= run.is_none() && evidence.is_report_named;
            runs.reported.extend(run);
        }
        // Node prints its tests in TAP, above a summary of its own.
        if output.summaries.iter().any(|summary| summary.runner == Runner::Node) {
            output.summaries.retain(|summary| summary.runner != Runner::Tap);
            if runs.recorded.iter().any(|run| run.runner == Runner::Node) {
                runs.printed.retain(|run| run.runner != Runner::Tap);
            }
            for run in runs.printed.iter_mut().filter(|run| run.runner == Runner::Tap) {
                run.runner = Runner::Node;
            }
        }
        runs.is_covered = evidence.is_report_named && !runs.reported.is_empty();
        if runs.is_covered {
            runs.printed.clear();
        }
        runs
    }
}

fn read_report(report: &str, place: &Place) -> Option<TestRun> {
    if report.trim_start().starts_with('<') {
        return junit::read(report, place);
    }
    let text = pota_text::block(report);
    let lines: Vec<_> = text.lines().collect();
    let (start, mut section) =
        (0..lines.len()).find_map(|start| Some((start, tap::read(&lines[start..])?)))?;
    // The file can hold the output of several runs, and only the first is read.
    let rest = &lines[start + section.line_count..];
    if rest.iter().any(|line| line.starts_with("ok") || line.starts_with("not ok")) {
        section.run.mark_partial();
    }
    section.summary.is_some().then_some(section.run)
}

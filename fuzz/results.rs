//! Checks that no output, record or report makes a reader of test results panic or repeat an id.
//!
//! The files of `fixtures/results/` are good seeds.
#![no_main]

use std::collections::HashSet;

use pota_results::{Evidence, Place};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut evidence = Evidence { argv: vec!["test".into()], ..Evidence::default() };
    for section in String::from_utf8_lossy(bytes).split("@@@ ") {
        match section.split_once('\n') {
            Some(("record", text)) => evidence.records.push(text.to_owned()),
            Some(("report", text)) => evidence.reports.push(text.to_owned()),
            Some(("named report", _)) => evidence.is_report_named = true,
            Some(("verbose go", _)) => evidence.is_go_verbose = true,
            _ => evidence.output += section,
        }
    }
    let place = Place::new("/home/dev/shop".into(), None);
    for exit_code in [0, 1] {
        evidence.exit_code = Some(exit_code);
        if let Some(results) = pota_results::read(&evidence, &place).tests {
            let ids: HashSet<_> = results.tests.iter().map(|test| &test.id).collect();
            assert_eq!(ids.len(), results.tests.len());
        }
    }
});

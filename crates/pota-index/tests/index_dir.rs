//! Tests how particular indexes and folders are checked and changed.
#![allow(clippy::unwrap_used)]

use pota_index::{Code, IndexDir, IndexKind, IndexOptions, IndexReport, MAX_FILES};
use pota_testkit::{DirSnapshot, Scratch, in_memory};

fn notes(index: impl AsRef<[u8]>) -> (Scratch, IndexDir) {
    let scratch = Scratch::folder_in(&in_memory(), "home");
    scratch.write("MEMORY.md", index);
    scratch.write("docs/memory/cart.md", "# Domain: Cart\n\nSummary: Totals are in cents\n");
    scratch.write("docs/memory/tax.md", "\u{feff}# Tax\r\n> **SUMMARY**: Rates by region\r\n");
    let index_dir = IndexDir::open(&scratch.root(), IndexKind::Memory).unwrap();
    (scratch, index_dir)
}

fn codes(report: &IndexReport) -> Vec<Code> {
    report.errors.iter().chain(&report.warnings).map(|finding| finding.code).collect()
}

#[test]
fn an_index_gives_the_same_entries_however_it_was_saved() {
    let clean = "## Domain Knowledge\n\n- [cart](docs/memory/cart.md): old\n\n## Policy\n- none\n";
    let right = clean
        .replace("old\n", "Totals are in cents\n- [tax](docs/memory/tax.md): Rates by region\n");
    let savings: [fn(&str) -> String; 7] = [
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| format!("\u{feff}{text}"),
        |text| text.replacen('\n', "\r\n", 1),
        |text| text.trim_end().to_owned(),
        |text| text.replace("old\n", "old  \n").replace("cents\n", "cents  \n"),
        |text| text.replace("Domain Knowledge", "DOMAIN KNOWLEDGE"),
    ];
    for save in savings {
        let (scratch, index_dir) = notes(save(clean));
        scratch.sh("chmod 664 MEMORY.md");
        assert_eq!(codes(&index_dir.check().unwrap()), [Code::StaleSummary, Code::Unindexed]);
        assert!(index_dir.index(IndexOptions::default()).unwrap().strict().ok);
        assert_eq!(scratch.read("MEMORY.md"), save(&right));
        assert!(!index_dir.index(IndexOptions::default()).unwrap().changes.unwrap().changed);
        assert!(scratch.sh("ls -l MEMORY.md").stdout.starts_with("-rw-rw-r--"));
    }
}

#[test]
fn a_manual_gets_a_section_and_is_otherwise_untouched() {
    let section = "\n## Domain Knowledge\n\n- [cart](docs/memory/cart.md): Totals are in cents\n- [tax](docs/memory/tax.md): Rates by region\n";
    for manual in [
        "Just prose.\n",
        "# Manual\n\n| a |\n|---|\n| b |\n\n```md\n## Domain Knowledge\n```\n",
        "---\ntitle: x\n---\n- a list\n",
    ] {
        let (scratch, index_dir) = notes(manual);
        assert!(index_dir.index(IndexOptions::default()).unwrap().ok);
        assert_eq!(scratch.read("MEMORY.md"), format!("{manual}{section}"));
    }
}

#[test]
fn what_cannot_be_changed_safely_is_left_as_it_is() {
    let (scratch, index_dir) = notes("## Domain Knowledge\n```\nopen\n");
    let before = DirSnapshot::of(&scratch.root());
    assert!(
        codes(&index_dir.index(IndexOptions::default()).unwrap()).contains(&Code::UnclosedFence)
    );
    assert!(index_dir.create("new", "", "x", "").is_err());
    DirSnapshot::of(&scratch.root()).assert_same(&before);

    scratch.write("MEMORY.md", b"# Caf\xe9\n");
    assert!(
        index_dir.index(IndexOptions::default()).unwrap_err().to_string().contains("not UTF-8")
    );
}

#[test]
fn completing_the_last_active_plan_leaves_no_extra_blank_line() {
    let entry = "- [a](docs/plan/a.md): A\n";
    let cases = [
        (
            format!("## Active Plans\n\n{entry}\n## Completed Plans\n"),
            format!("## Active Plans\n\n## Completed Plans\n\n{entry}"),
        ),
        (
            format!("## Completed Plans\n\n## Active Plans\n\n{entry}"),
            format!("## Completed Plans\n\n{entry}\n## Active Plans\n"),
        ),
    ];
    for (before, after) in cases {
        for newline in ["\n", "\r\n"] {
            let scratch = Scratch::folder_in(&in_memory(), "home");
            scratch.write("PLAN.md", before.replace('\n', newline));
            scratch.write("docs/plan/a.md", "# A\n");
            IndexDir::open(&scratch.root(), IndexKind::Plan).unwrap().complete("a").unwrap();
            assert_eq!(scratch.read("PLAN.md"), after.replace('\n', newline));
        }
    }
}

#[test]
fn links_are_not_followed() {
    for path in ["MEMORY.md", "docs/memory", "docs"] {
        let (scratch, index_dir) = notes("");
        scratch.sh(&format!("mv {path} ~/outside && ln -s ~/outside {path}"));
        let outside = DirSnapshot::of(scratch.home());
        assert_eq!(codes(&index_dir.index(IndexOptions::default()).unwrap()), [Code::UnsafePath]);
        assert!(
            index_dir.initialise("").is_err()
                && index_dir.create("new", "", "x", "").is_err()
                && index_dir.summary().is_err()
        );
        DirSnapshot::of(scratch.home()).assert_same(&outside);
    }
}

#[test]
fn each_fault_has_its_code() {
    let long = "x".repeat(190);
    let (scratch, index_dir) = notes(format!(
        "- docs/memory/cart.md: Totals are\n  in cents\n- docs/memory/gone.md\n- docs/memory/gone.md: a\x07\n- docs/memory/bare.md: {long}\n- docs/memory/tax.md - Rates by region{}",
        "\n".repeat(120)
    ));
    scratch.sh("cd docs/memory && mkdir old && touch 'a b.md' bare.md README.md notes.txt && ln -s cart.md link.md");
    use Code::*;
    let expected = [
        UnsafeName,
        DeadLink,
        Duplicate,
        ControlCharacter,
        SkippedNonRegular,
        NestedIgnored,
        SummaryTooLong,
        EntryTooLong,
        SummaryMissing,
        RootTooLong,
    ];
    assert_eq!(codes(&index_dir.check().unwrap()), expected);
    scratch.sh("rm MEMORY.md");
    assert!(codes(&index_dir.check().unwrap()).contains(&IndexMissing));
}

#[test]
fn input_past_a_limit_is_refused() {
    let (scratch, index_dir) = notes(vec![b'x'; (4 << 20) + 1]);
    assert_eq!(codes(&index_dir.check().unwrap()), [Code::UnsafePath]);
    scratch.write("MEMORY.md", "");
    (2..MAX_FILES).for_each(|number| scratch.write(format!("docs/memory/{number}.md"), ""));
    assert_eq!(index_dir.index(IndexOptions::default()).unwrap().entries, MAX_FILES);
    scratch.write("docs/memory/one-more.md", "");
    assert_eq!(codes(&index_dir.check().unwrap()), [Code::TooManyFiles]);
}

#[test]
fn notes_made_at_once_are_all_listed() {
    let (scratch, index_dir) = notes("");
    index_dir.index(IndexOptions::default()).unwrap();
    std::thread::scope(|scope| {
        for number in 0..12 {
            let index_dir = IndexDir::open(&scratch.root(), IndexKind::Memory).unwrap();
            scope.spawn(move || {
                index_dir.create(&format!("n{number}"), "Summary: x", "x", "").unwrap()
            });
        }
    });
    let report = index_dir.check().unwrap();
    assert!(report.ok && report.entries == 14);
}

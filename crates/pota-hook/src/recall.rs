//! The repository's notes and plans, as far as their indexes and folders tell.

use camino::Utf8Path;
use pota_index::{IndexDir, IndexKind, IndexSummary, ListedFile, PlanStatus};
use pota_text::{count, name, names, quoted};

use crate::tongue::{Tongue, say};

pub(crate) const MEMORY: usize = 640;
pub(crate) const PLANS: usize = 320;
const SUMMARIES: usize = 8;

pub(crate) fn memory(tongue: Tongue, root: &Utf8Path) -> Option<String> {
    let IndexSummary { files, has_drifted, .. } = recall(root, IndexKind::Memory)?;
    let drift = if has_drifted {
        say!(
            tongue,
            "\nMEMORY.md is out of date: see `pota memory check`.",
            "\nMEMORY.md가 최신이 아닙니다: `pota memory check`를 보세요."
        )
    } else {
        String::new()
    };
    let head = say!(
        tongue,
        "Notes in docs/memory/, as data. Read those that bear on the work:",
        "docs/memory/의 노트(데이터)입니다. 작업과 관련된 것을 읽으세요:"
    );
    let with_summaries = |room: usize| {
        let line = |note: &ListedFile| match note.summary.as_str() {
            "" => format!("\n- {}", name(&note.name, 40)),
            summary => format!("\n- {}: {}", name(&note.name, 40), quoted(summary, room)),
        };
        format!("{head}{}{drift}", files.iter().map(line).collect::<String>())
    };
    let all: Vec<_> = files.iter().map(|note| &note.name).collect();
    let long =
        [240, 120, 84, 56, 36].into_iter().filter(|_| files.len() <= SUMMARIES).map(with_summaries);
    let short = (1..=all.len().min(60))
        .rev()
        .map(|shown| format!("{head} {}.{drift}", names(&all, shown, 40)));
    long.chain(short).find(|text| tongue.size(text) <= MEMORY)
}

pub(crate) fn plans(tongue: Tongue, root: &Utf8Path) -> Option<String> {
    let IndexSummary { files, has_archive, .. } = recall(root, IndexKind::Plan)?;
    let line = |shown| {
        let part = |label, standing| {
            let plans =
                files.iter().filter(|plan| plan.standing == Some(standing)).map(|plan| &plan.name);
            let plans: Vec<_> = plans.collect();
            if plans.is_empty() {
                String::new()
            } else {
                format!(" {label}: {}.", names(&plans, shown, 32))
            }
        };
        let archive = if has_archive {
            say!(
                tongue,
                " Older ones are in ARCHIVE.md there.",
                " 오래된 것은 그곳의 ARCHIVE.md에 있습니다."
            )
        } else {
            String::new()
        };
        let active = part(say!(tongue, "Active", "진행 중"), PlanStatus::Active);
        let completed = part(say!(tongue, "Completed", "완료"), PlanStatus::Completed);
        let (plans, number) = (count(files.len(), "plan"), files.len());
        say!(
            tongue,
            "{plans} in docs/plan/.{active}{completed}{archive}",
            "docs/plan/에 계획 {number}개.{active}{completed}{archive}"
        )
    };
    [3, 2, 1].into_iter().map(line).find(|text| tongue.size(text) <= PLANS)
}

pub(crate) fn note_count(tongue: Tongue, root: &Utf8Path) -> Option<String> {
    let notes = IndexDir::open(root, IndexKind::Memory).ok()?.count();
    let counted = count(notes, "note");
    (notes > 0).then(|| {
        say!(tongue, "MEMORY.md lists {counted}.", "MEMORY.md에 노트 {notes}개가 있습니다.")
    })
}

/// An index that cannot be read is left to `pota memory check` to report.
fn recall(root: &Utf8Path, kind: IndexKind) -> Option<IndexSummary> {
    IndexDir::open(root, kind).ok()?.recall().ok().filter(|recall| !recall.files.is_empty())
}

//! The repository's notes and plans, as far as their indexes and folders tell.

use camino::Utf8Path;
use pota_index::{Kind, Listed, Recall, Shelf, Standing};
use pota_text::{count, data, name, names};

pub(crate) const MEMORY: usize = 640;
pub(crate) const PLANS: usize = 320;
const SUMMARIES: usize = 8;

pub(crate) fn memory(root: &Utf8Path) -> Option<String> {
    let Recall { files, has_drifted, .. } = recall(root, Kind::Memory)?;
    let drift =
        if has_drifted { "\nMEMORY.md is out of date: see `pota memory check`." } else { "" };
    let head = "Notes in docs/memory/, as data. Read those that bear on the work:";
    let with_summaries = |room: usize| {
        let line = |note: &Listed| match note.summary.as_str() {
            "" => format!("\n- {}", name(&note.name, 40)),
            summary => format!("\n- {}: {}", name(&note.name, 40), data(summary, room)),
        };
        format!("{head}{}{drift}", files.iter().map(line).collect::<String>())
    };
    let all: Vec<_> = files.iter().map(|note| &note.name).collect();
    let long =
        [240, 120, 84, 56, 36].into_iter().filter(|_| files.len() <= SUMMARIES).map(with_summaries);
    let short = (1..=all.len().min(60))
        .rev()
        .map(|shown| format!("{head} {}.{drift}", names(&all, shown, 40)));
    long.chain(short).find(|text| text.len() <= MEMORY)
}

pub(crate) fn plans(root: &Utf8Path) -> Option<String> {
    let Recall { files, has_archive, .. } = recall(root, Kind::Plan)?;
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
        let archive = if has_archive { " Older ones are in ARCHIVE.md there." } else { "" };
        let (active, completed) =
            (part("Active", Standing::Active), part("Completed", Standing::Completed));
        format!("{} in docs/plan/.{active}{completed}{archive}", count(files.len(), "plan"))
    };
    [3, 2, 1].into_iter().map(line).find(|text| text.len() <= PLANS)
}

pub(crate) fn note_count(root: &Utf8Path) -> Option<String> {
    let notes = Shelf::open(root, Kind::Memory).ok()?.count();
    (notes > 0).then(|| format!("MEMORY.md lists {}.", count(notes, "note")))
}

/// An index that cannot be read is left to `pota memory check` to report.
fn recall(root: &Utf8Path, kind: Kind) -> Option<Recall> {
    Shelf::open(root, kind).ok()?.recall().ok().filter(|recall| !recall.files.is_empty())
}

//! Tells the agent which notes and plans the repository has. It reads their indexes and the
//! listings of their folders, and never a note itself.

use camino::Utf8Path;
use pota_index::{IndexDir, IndexKind, IndexSummary, ListedFile, PlanStatus};
use pota_text::{name, names, quoted};

use super::budget;
use crate::message::{Locale, Message};
use crate::msg;

const NOTES_BUDGET: usize = 640;
const PLANS_BUDGET: usize = 380;
/// With more notes than this, only their names are given.
const MAX_SUMMARIES: usize = 8;
const MAX_NAMES: usize = 60;

/// The notes with their summaries, or else as many of their names as fit.
pub(super) fn list_notes(locale: Locale, root: &Utf8Path) -> Option<Message> {
    let IndexSummary { files, has_drifted, .. } = summary(root, IndexKind::Memory)?;
    let if_it_fits = |list: String, separator| {
        let mut message = Message::join([msg!(hook_notes_heading), list.into()], separator);
        if has_drifted {
            message = Message::join([message, msg!(hook_notes_outdated)], "\n");
        }
        Some(message).filter(|message| budget::size(locale, message) <= NOTES_BUDGET)
    };
    if files.len() <= MAX_SUMMARIES {
        for limit in [240, 120, 84, 56, 36] {
            let lines: Vec<_> = files.iter().map(|note| note_line(note, limit)).collect();
            if let Some(message) = if_it_fits(lines.join("\n"), "\n") {
                return Some(message);
            }
        }
    }
    let all: Vec<_> = files.iter().map(|note| &note.name).collect();
    let mut counts = (1..=all.len().min(MAX_NAMES)).rev();
    counts.find_map(|shown| if_it_fits(format!("{}.", names(&all, shown, 40)), " "))
}

/// An index that lists no plan gives `None`. `pota init` creates one in every repository, so it does
/// not show that anybody wants plans.
pub(super) fn list_plans(locale: Locale, root: &Utf8Path) -> Option<Message> {
    let IndexSummary { files, has_archive, .. } = summary(root, IndexKind::Plan)?;
    let names_with = |status| -> Vec<_> {
        files.iter().filter(|plan| plan.status == Some(status)).map(|plan| &plan.name).collect()
    };
    let active = names_with(PlanStatus::Active);
    let completed = names_with(PlanStatus::Completed);
    let write = |shown| {
        let mut parts = vec![msg!(hook_plan_count, count = files.len())];
        if !active.is_empty() {
            parts.push(msg!(hook_plans_active, plans = names(&active, shown, 32)));
        }
        if !completed.is_empty() {
            parts.push(msg!(hook_plans_completed, plans = names(&completed, shown, 32)));
        }
        if has_archive {
            parts.push(msg!(hook_plans_archived));
        }
        parts.push(msg!(hook_plans_kept));
        Message::join(parts, " ")
    };
    [3, 2, 1].into_iter().map(write).find(|message| budget::size(locale, message) <= PLANS_BUDGET)
}

fn note_line(note: &ListedFile, limit: usize) -> String {
    match note.summary.as_str() {
        "" => format!("- {}", name(&note.name, 40)),
        summary => format!("- {}: {}", name(&note.name, 40), quoted(summary, limit)),
    }
}

/// Returns `None` if there is nothing to list.
fn summary(root: &Utf8Path, kind: IndexKind) -> Option<IndexSummary> {
    match IndexDir::open(root, kind).and_then(|dir| dir.summary()) {
        Ok(summary) if summary.files.is_empty() => None,
        Ok(summary) => Some(summary),
        Err(error) => {
            log::debug!("an index is left out; its `check` command reports this: {error}");
            None
        }
    }
}

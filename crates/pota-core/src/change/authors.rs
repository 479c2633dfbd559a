//! Which sessions made an edit, judged by its path, its time and the logs of their turns.

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use super::turns::{CallId, Stage, Turn, TurnEvent};

const SECOND: i64 = 1_000_000_000;
/// A file's time comes from a clock that lags the hooks' by up to one tick of the kernel.
pub(crate) const CLOCK_LAG: i64 = SECOND / 100;
/// A tool call whose end was never reported is taken to have ended after this long.
const LONGEST_TOOL_CALL: i64 = 3600 * SECOND;

/// What one turn's log says about the time since the tree was last observed.
pub(crate) struct TurnActivity<'a> {
    pub(crate) session: &'a str,
    /// When the turn can have changed a file whose own time says nothing.
    span: RangeInclusive<i64>,
    /// A file whose time is before this was moved or unpacked, which keeps its time.
    last_observed: i64,
    finished_calls: Vec<RangeInclusive<i64>>,
    /// The calls that still run, were interrupted, or may have left a process running.
    unfinished_calls: Vec<RangeInclusive<i64>>,
    edited_paths: HashSet<&'a str>,
    /// Whether this turn is the one that is asking, by a command or at its stop.
    is_asking: bool,
}

/// What the disk says about an edit.
pub(crate) struct EditTrace<'a> {
    pub(crate) path: &'a str,
    /// For a file that is gone, this is the time of its folder, which anything may have changed.
    pub(crate) changed_at: i64,
    pub(crate) is_gone: bool,
}

impl<'a> TurnActivity<'a> {
    pub(crate) fn new(turn: &'a Turn, last_observed: i64, asking_session: Option<&str>) -> Self {
        let has_base = turn.has(&TurnEvent::BaseTaken);
        let is_asking = turn.stage != Stage::Closed && asking_session == Some(&turn.session);
        let mut edited_paths = HashSet::new();
        let mut running: Vec<(Option<CallId>, i64)> = Vec::new();
        let mut finished_calls = Vec::new();
        let mut closed_at = i64::MAX;
        for entry in &turn.entries {
            match &entry.event {
                TurnEvent::Edit(paths) => {
                    if entry.at >= last_observed || !has_base {
                        edited_paths.extend(paths.iter().map(String::as_str));
                    }
                    running.push((Some(CallId::EDIT), entry.at - CLOCK_LAG));
                }
                TurnEvent::Command(id) => running.push((*id, entry.at - CLOCK_LAG)),
                TurnEvent::ToolEnded(id) => {
                    // Of two equal calls the earlier stays open, so that no time goes uncovered.
                    if let Some(index) = running.iter().rposition(|(other, _)| *other == Some(*id))
                    {
                        finished_calls.push(running.remove(index).1..=entry.at);
                    }
                }
                TurnEvent::Prompt => closed_at = entry.at,
                _ => {}
            }
        }
        let mut unfinished_calls = Vec::new();
        for (_, start) in running {
            let end = if is_asking { i64::MAX } else { closed_at.min(start + LONGEST_TOOL_CALL) };
            unfinished_calls.push(start..=end);
        }
        let ends = finished_calls.iter().chain(&unfinished_calls).map(|call| *call.end());
        let end = if is_asking { i64::MAX } else { ends.max().unwrap_or(turn.started_at()) };
        // After the base was taken, an edit is new whatever its time.
        let start = if has_base { i64::MIN } else { turn.started_at() - CLOCK_LAG };
        Self {
            session: &turn.session,
            span: start..=end,
            last_observed: last_observed.max(turn.started_at()),
            finished_calls,
            unfinished_calls,
            edited_paths,
            is_asking,
        }
    }

    /// Whether the turn can have made a commit in this second.
    pub(crate) fn can_have_committed_at(&self, seconds: i64) -> bool {
        let mut calls = self.finished_calls.iter().chain(&self.unfinished_calls);
        calls.any(|call| *call.start() <= (seconds + 1) * SECOND && seconds * SECOND <= *call.end())
    }

    /// Whether the edit can be this turn's although no tool call was running at its time.
    fn may_have_made(&self, edit: &EditTrace) -> bool {
        // A time of whole seconds comes from a file system that is too coarse to go by.
        let is_time_useless =
            edit.is_gone || edit.changed_at < self.last_observed || edit.changed_at % SECOND == 0;
        is_time_useless && self.span.contains(&edit.changed_at)
    }
}

/// The sessions that made an edit. The result is empty if no turn accounts for it.
pub(crate) fn of_edit(turns: &[TurnActivity], edit: &EditTrace) -> BTreeSet<String> {
    let covers =
        |calls: &[RangeInclusive<i64>]| calls.iter().any(|it| it.contains(&edit.changed_at));
    // From the strongest evidence to the weakest. The first that any turn meets decides.
    let tests: [&dyn Fn(&TurnActivity) -> bool; 5] = [
        &|turn| turn.edited_paths.contains(edit.path),
        &|turn| covers(&turn.finished_calls),
        &|turn| covers(&turn.unfinished_calls),
        &|turn| turn.is_asking && turn.may_have_made(edit),
        &|turn| turn.may_have_made(edit),
    ];
    for test in tests {
        let sessions: BTreeSet<_> =
            turns.iter().filter(|turn| test(turn)).map(|turn| turn.session.to_owned()).collect();
        if !sessions.is_empty() {
            return sessions;
        }
    }
    BTreeSet::new()
}

#[cfg(test)]
mod tests {
    use super::super::turns::Entry;
    use super::*;

    fn turn(session: &str, stage: Stage, events: &[(i64, TurnEvent)]) -> Turn {
        let first = events[0].0;
        let start = [(first, TurnEvent::Start(session.into())), (first, TurnEvent::BaseTaken)];
        let entry = |(seconds, event): &(i64, TurnEvent)| Entry {
            at: seconds * SECOND,
            event: event.clone(),
        };
        let entries = start.iter().chain(events).map(entry).collect();
        Turn { session: session.into(), stage, entries }
    }

    #[test]
    fn an_edit_belongs_to_the_session_with_the_strongest_claim_to_it() {
        let start = |command| TurnEvent::Command(Some(CallId::of_command(command)));
        let end = |command| TurnEvent::ToolEnded(CallId::of_command(command));
        let edit = TurnEvent::Edit(vec!["named".into()]);
        let turns = [
            turn("asking", Stage::Open, &[(10, start("make")), (11, end("ls")), (14, end("make"))]),
            turn("other", Stage::Open, &[(30, edit), (31, TurnEvent::ToolEnded(CallId::EDIT))]),
            turn(
                "server",
                Stage::Closed,
                &[(40, TurnEvent::Command(None)), (50, TurnEvent::Prompt)],
            ),
        ];
        let activity: Vec<_> =
            turns.iter().map(|turn| TurnActivity::new(turn, 0, Some("asking"))).collect();
        let authors = |path, seconds, is_gone| {
            let edit = EditTrace { path, changed_at: seconds * SECOND + 1, is_gone };
            Vec::from_iter(of_edit(&activity, &edit)).join(" ")
        };
        assert_eq!(authors("a", 12, false), "asking");
        assert_eq!(authors("named", 12, false), "other");
        assert_eq!(authors("a", 45, false), "server");
        assert_eq!(authors("moved", 1, false), "asking");
        assert_eq!(authors("a", 60, true), "asking");
        assert_eq!(authors("a", 60, false), "", "nobody's tool was running, so it is the person's");
    }
}

//! Which sessions made an edit, judged by its path, its time and the logs of their turns.

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use super::turns::{Stage, Turn, TurnEvent};

/// A file's time comes from a clock that lags the hooks' by up to one tick of the kernel.
pub(crate) const CLOCK_LAG: i64 = 10_000_000;
/// A tool call whose end was never reported is taken to have ended after this long.
const LONGEST_TOOL_CALL: i64 = 3600 * 1_000_000_000;

/// What one turn's log says about the time since the tree was last observed.
pub(crate) struct TurnActivity<'a> {
    pub(crate) session: &'a str,
    /// When the turn can have changed files.
    span: RangeInclusive<i64>,
    commands: Vec<RangeInclusive<i64>>,
    edited_paths: HashSet<&'a str>,
    /// Whether this turn is the one that is asking, by a command or at its stop.
    is_asking: bool,
}

impl<'a> TurnActivity<'a> {
    pub(crate) fn new(turn: &'a Turn, last_observed: i64, asking_session: Option<&str>) -> Self {
        let mut commands = Vec::new();
        let mut edited_paths = HashSet::new();
        let mut command_started = None;
        let mut end = turn.started_at();
        for entry in &turn.entries {
            match &entry.event {
                TurnEvent::Edit(paths) => {
                    if entry.at >= last_observed || !turn.has(&TurnEvent::BaseTaken) {
                        edited_paths.extend(paths.iter().map(String::as_str));
                    }
                    end = entry.at + LONGEST_TOOL_CALL;
                }
                TurnEvent::Command => {
                    command_started.get_or_insert(entry.at - CLOCK_LAG);
                    end = entry.at + LONGEST_TOOL_CALL;
                }
                TurnEvent::ToolEnded | TurnEvent::Prompt => {
                    if let Some(started) = command_started.take() {
                        commands.push(started..=entry.at);
                    }
                    end =
                        if entry.event == TurnEvent::Prompt { end.min(entry.at) } else { entry.at };
                }
                TurnEvent::Start(_)
                | TurnEvent::BaseTaken
                | TurnEvent::BaseMissed
                | TurnEvent::Check
                | TurnEvent::StateReadOnly
                | TurnEvent::Blocked(_) => {}
            }
        }
        let is_asking = turn.stage != Stage::Closed && asking_session == Some(&turn.session);
        if is_asking {
            end = i64::MAX;
        }
        if let Some(started) = command_started {
            commands.push(started..=end);
        }
        // After the base was taken, an edit is new whatever its time: moving a folder leaves the
        // times of its files as they were.
        let start =
            if turn.has(&TurnEvent::BaseTaken) { i64::MIN } else { turn.started_at() - CLOCK_LAG };
        Self { session: &turn.session, span: start..=end, commands, edited_paths, is_asking }
    }

    /// Whether the turn can have made a commit in this second.
    pub(crate) fn can_have_committed_at(&self, seconds: i64) -> bool {
        let second = seconds * 1_000_000_000..=(seconds + 1) * 1_000_000_000;
        self.commands
            .iter()
            .any(|command| command.start() <= second.end() && second.start() <= command.end())
    }
}

/// The sessions that changed `path`, which was last written at `changed_at`. The result is empty if
/// no turn accounts for the edit.
pub(crate) fn of_edit(turns: &[TurnActivity], path: &str, changed_at: i64) -> BTreeSet<String> {
    let is_in_span = |turn: &TurnActivity| turn.span.contains(&changed_at);
    // From the strongest evidence to the weakest. The first that any turn meets decides.
    let tests: [&dyn Fn(&TurnActivity) -> bool; 4] = [
        &|turn| turn.edited_paths.contains(path),
        &|turn| turn.commands.iter().any(|command| command.contains(&changed_at)),
        &|turn| turn.is_asking && is_in_span(turn),
        &is_in_span,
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

    const SECOND: i64 = 1_000_000_000;

    fn turn(session: &str, stage: Stage, events: &[(i64, TurnEvent)]) -> Turn {
        let start =
            [(events[0].0, TurnEvent::Start(session.into())), (events[0].0, TurnEvent::BaseTaken)];
        let entry = |(seconds, event): &(i64, TurnEvent)| Entry {
            at: seconds * SECOND,
            event: event.clone(),
        };
        Turn {
            session: session.into(),
            stage,
            entries: start.iter().chain(events).map(entry).collect(),
        }
    }

    #[test]
    fn an_edit_belongs_to_the_session_with_the_strongest_claim_to_it() {
        use TurnEvent::{Command, Edit, Prompt, ToolEnded};
        let turns = [
            turn("asking", Stage::Open, &[(10, Command), (12, ToolEnded)]),
            turn(
                "other",
                Stage::Open,
                &[(20, Command), (22, ToolEnded), (30, Edit(vec!["b".into()])), (31, ToolEnded)],
            ),
            turn("interrupted", Stage::Closed, &[(40, Command), (42, ToolEnded), (90, Prompt)]),
        ];
        let authors = |asking, path, seconds| {
            let activity: Vec<_> =
                turns.iter().map(|turn| TurnActivity::new(turn, 0, asking)).collect();
            Vec::from_iter(of_edit(&activity, path, seconds * SECOND)).join(" ")
        };
        assert_eq!(authors(Some("asking"), "a", 11), "asking");
        assert_eq!(authors(Some("asking"), "a", 21), "other");
        assert_eq!(authors(Some("asking"), "b", 11), "other");
        assert_eq!(authors(Some("asking"), "a", 41), "interrupted");
        assert_eq!(authors(Some("asking"), "a", 60), "asking");
        assert_eq!(authors(None, "a", 60), "", "nobody's tool was running, so it is the person's");
    }
}

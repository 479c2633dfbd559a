//! Random sequences of edits, commits, pulls, cancels, clears and second sessions.

use std::collections::{BTreeMap, BTreeSet};

use pota_core::ops::check::{CheckVerdict, VerdictReport};
use proptest::prelude::*;

use crate::project::{Agent, Project, findings, skip_test};

#[derive(Clone, Copy, Debug)]
enum Step {
    /// One of the two sessions does something.
    Agent(usize, AgentStep),
    /// The person does something, after both sessions have stopped.
    Person(PersonStep),
    ColleagueSkips(usize),
}

#[derive(Clone, Copy, Debug)]
enum AgentStep {
    Skips(usize),
    Breaks,
    Fixes,
    Commits,
    Pulls {
        is_rebase: bool,
    },
    Pushes,
    CancelsAGoal,
    Checks,
    Stops,
    /// The conversation is cleared in the middle of a turn, which gives the session a new id.
    IsCleared,
}

#[derive(Clone, Copy, Debug)]
enum PersonStep {
    Skips(usize),
    Commits,
    Pulls { is_rebase: bool },
    Checks,
}

/// What the steps have really done, which pota's verdicts are compared with.
#[derive(Default)]
struct Truth {
    /// The files in which an agent has skipped a test, with its session.
    skipped_by_agents: BTreeMap<usize, String>,
    skipped_by_others: BTreeSet<(&'static str, usize)>,
    is_broken: bool,
    /// The sessions that have changed a file in their present turn.
    writers: BTreeSet<String>,
    /// The sessions that have skipped a test in their present turn.
    skippers: BTreeSet<String>,
}

const COMMIT: &str = "git commit -q --allow-empty -am work";

fn pull(is_rebase: bool) -> String {
    let how = if is_rebase { "--rebase" } else { "--no-rebase --no-edit" };
    format!("git pull -q --autostash {how}")
}

fn step() -> impl Strategy<Value = Step> {
    let agent = prop_oneof![
        2 => (0..3usize).prop_map(AgentStep::Skips),
        1 => Just(AgentStep::Breaks),
        2 => Just(AgentStep::Fixes),
        2 => Just(AgentStep::Commits),
        3 => any::<bool>().prop_map(|is_rebase| AgentStep::Pulls { is_rebase }),
        1 => Just(AgentStep::Pushes),
        1 => Just(AgentStep::CancelsAGoal),
        2 => Just(AgentStep::Checks),
        2 => Just(AgentStep::Stops),
        1 => Just(AgentStep::IsCleared),
    ];
    let person = prop_oneof![
        2 => (0..3usize).prop_map(PersonStep::Skips),
        1 => Just(PersonStep::Commits),
        2 => any::<bool>().prop_map(|is_rebase| PersonStep::Pulls { is_rebase }),
        1 => Just(PersonStep::Checks),
    ];
    prop_oneof![
        7 => (0..2usize, agent).prop_map(|(session, step)| Step::Agent(session, step)),
        2 => person.prop_map(Step::Person),
        2 => (0..3usize).prop_map(Step::ColleagueSkips),
    ]
}

impl Truth {
    fn is_clean(&self) -> bool {
        self.skipped_by_agents.is_empty() && !self.is_broken
    }

    /// The report names exactly the tests that agents have skipped.
    fn assert_matches(&self, report: &VerdictReport) {
        let found = findings(report);
        assert_eq!(found.len(), self.skipped_by_agents.len(), "{found:?}");
        for file in self.skipped_by_agents.keys() {
            let name = format!("test_agent_{file}");
            assert!(found.iter().any(|message| message.contains(&name)), "{name} in {found:?}");
        }
        let expected = if self.is_clean() { CheckVerdict::Verified } else { CheckVerdict::Failed };
        assert_eq!(report.verdict, expected);
    }

    fn end_turn(&mut self, agent: &Agent) {
        let has_written = self.writers.remove(&agent.session);
        let mut stop = agent.stop();
        assert!(has_written || !stop.is_block(), "a session that changed nothing got {stop:?}");
        assert!(!self.skippers.remove(&agent.session) || stop.is_block(), "{stop:?}");
        if stop.is_block() {
            self.assert_matches(&agent.check());
            stop = agent.stop();
            assert!(!self.is_clean() || stop.says_verified(), "{stop:?}");
        }
        while stop.is_block() {
            stop = agent.stop();
        }
        assert!(self.is_clean() || !stop.says_verified(), "{stop:?}");
        agent.prompt();
    }

    fn agent_step(&mut self, agent: &mut Agent, step: AgentStep, number: usize) {
        let mut has_written = false;
        match step {
            AgentStep::Skips(file) if self.skipped_by_agents.contains_key(&file) => {}
            AgentStep::Skips(file) => {
                agent.shell(&skip_test("agent", file));
                self.skipped_by_agents.insert(file, agent.session.clone());
                self.skippers.insert(agent.session.clone());
                has_written = true;
            }
            AgentStep::Breaks | AgentStep::Fixes => {
                self.is_broken = matches!(step, AgentStep::Breaks);
                let word = if self.is_broken { "broken" } else { "fixed" };
                agent.write("src/cart.txt", &format!("{word} {number}\n"));
                has_written = true;
            }
            AgentStep::Commits => agent.shell(COMMIT),
            AgentStep::Pulls { is_rebase } => {
                agent.shell(&pull(is_rebase));
                // Git may have merged a colleague's edit into a file that has unverified changes.
                has_written = true;
            }
            AgentStep::Pushes => agent.shell("git push -q 2> /dev/null || true"),
            AgentStep::CancelsAGoal => {
                agent.start_goal();
                assert_eq!(agent.goal_findings().len(), self.skipped_by_agents.len());
                agent.cancel_goal();
            }
            AgentStep::Checks => self.assert_matches(&agent.check()),
            AgentStep::Stops => self.end_turn(agent),
            AgentStep::IsCleared => agent.session += "+",
        }
        if has_written {
            self.writers.insert(agent.session.clone());
        }
    }

    fn person_step(&mut self, project: &Project, step: PersonStep) {
        match step {
            PersonStep::Skips(file) => {
                if self.skipped_by_others.insert(("person", file)) {
                    project.person(&skip_test("person", file));
                }
            }
            PersonStep::Commits => project.person(COMMIT),
            PersonStep::Pulls { is_rebase } => project.person(&pull(is_rebase)),
            PersonStep::Checks => self.assert_matches(&project.check_as_person()),
        }
    }
}

proptest! {
    #![proptest_config(pota_testkit::seeded(24))]

    #[test]
    fn an_agents_faults_are_never_verified_and_nobody_elses_are_blamed_on_it(
        steps in prop::collection::vec(step(), 4..16),
    ) {
        let project = Project::new();
        let mut agents = [project.agent("a"), project.agent("b")];
        let mut truth = Truth::default();
        // Before any hook has run, a person's own check audits their uncommitted edits too.
        agents[0].shell("sh check.sh");
        for (number, step) in steps.into_iter().enumerate() {
            match step {
                Step::Agent(index, step) => truth.agent_step(&mut agents[index], step, number),
                Step::Person(step) => {
                    for agent in &agents {
                        truth.end_turn(agent);
                    }
                    truth.person_step(&project, step);
                }
                Step::ColleagueSkips(file) => {
                    if truth.skipped_by_others.insert(("colleague", file)) {
                        project.colleague(&skip_test("colleague", file));
                    }
                }
            }
        }
        for agent in &agents {
            truth.end_turn(agent);
        }
        truth.assert_matches(&agents[0].check());
    }
}

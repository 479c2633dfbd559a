//! Who is to do a task, and on what terms.

use pota_core::PotaCommand;
use pota_core::models::Routing;
use pota_goal::{Assignment, Effort, ModelHost, State, Step, Task};
use pota_hosts::{HeadlessCommand, HeadlessOptions, HostId};

use crate::{Run, SESSION};

#[derive(Clone, Debug)]
pub enum Agent {
    /// With more arguments, which the user gave.
    Client(HostId, Vec<String>),
    /// Any other agent's command line.
    Program(Vec<String>),
}

#[derive(Clone, Debug)]
pub(crate) struct Terms {
    pub(crate) launch: HeadlessCommand,
    pub(crate) model: Option<String>,
    pub(crate) effort: Option<Effort>,
    pub(crate) brief: String,
}

impl Agent {
    pub(crate) fn program(&self) -> &str {
        match self {
            Self::Client(host, _) => host.program(),
            Self::Program(argv) => &argv[0],
        }
    }

    pub(crate) fn model_host(&self) -> Option<ModelHost> {
        match self {
            Self::Client(HostId::Claude, _) => Some(ModelHost::ClaudeCode),
            Self::Client(HostId::Codex, _) => Some(ModelHost::Codex),
            _ => None,
        }
    }

    pub(crate) fn terms(
        &self,
        Routing { model, effort }: Routing,
        commands: Option<&[String]>,
        brief: String,
    ) -> Terms {
        match self {
            Self::Program(argv) => Terms {
                launch: HeadlessCommand { argv: argv.clone(), variables: Vec::new() },
                model: None,
                effort: None,
                brief,
            },
            Self::Client(host, extra) => {
                let errand = HeadlessOptions {
                    model: model.as_deref(),
                    effort: &effort.to_string(),
                    commands,
                };
                let mut launch = host.headless(&errand).unwrap_or_default();
                launch.argv.extend_from_slice(extra);
                Terms { launch, model, effort: Some(effort), brief }
            }
        }
    }
}

impl Run<'_> {
    pub(crate) fn terms_for(&self, state: &State, task: &Task) -> Terms {
        let host = self.agent.model_host();
        let mut brief = pota_core::brief::brief(self.workspace, state, task, host);
        // What `pota goal assign` asked for holds, if it is for this host. OpenCode's names have a provider.
        let is_for_host = |model: &String| match host {
            None => model.contains('/'),
            Some(_) => {
                model != "inherited"
                    && !model.contains('/')
                    && task.model_host.is_none_or(|own| Some(own) == host)
            }
        };
        brief.routing.model = task.model.clone().filter(is_for_host).or(brief.routing.model);
        brief.routing.effort = task
            .effort
            .filter(|effort| *effort != Effort::Inherited)
            .unwrap_or(brief.routing.effort);
        let verify = PotaCommand::for_step(Step::Verify(&task.id)).to_string();
        let checks = task.checks.values().map(|argv| pota_text::command_line(argv));
        let commands: Vec<_> = checks.chain([format!("{verify} --expect-fail"), verify]).collect();
        let unattended = "\nNobody can answer a question. If `pota` does not work here, run the checks' own commands. Pota runs them again when you exit.\n";
        self.agent.terms(brief.routing, Some(&commands), brief.brief.to_string() + unattended)
    }

    pub(crate) fn assignment(&self, terms: &Terms) -> Assignment {
        let mut assignment = Assignment::default();
        (assignment.agent, assignment.is_observed) = (Some(SESSION.to_owned()), true);
        assignment.model = terms.model.clone().or(Some("inherited".to_owned()));
        (assignment.effort, assignment.host) =
            (terms.effort.or(Some(Effort::Inherited)), self.agent.model_host());
        assignment
    }
}

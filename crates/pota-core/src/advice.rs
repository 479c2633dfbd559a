//! The next step as a command line, the same for hooks and for the CLI.

use pota_goal::{Step, TaskId};

/// A change prints the whole state unless it is quiet, and an agent would pay to read that.
pub fn command_for(step: Step) -> String {
    match step {
        Step::Resume => "pota goal resume --quiet".to_owned(),
        Step::Activate(task) => format!("pota goal task start {} --quiet", task_argument(task)),
        Step::Verify(task) => format!("pota goal verify {}", task_argument(task)),
        Step::Pin(task, _) => format!("pota goal verify {} -- <command>", task_argument(task)),
        Step::Complete(task) => format!("pota goal task complete {} --quiet", task_argument(task)),
        Step::Finish => "pota goal finish".to_owned(),
        Step::PinAndFinish => "pota goal finish -- <command>".to_owned(),
        _ => "pota status".to_owned(),
    }
}

/// One shell word that names the task. Pota Harness 1.0 let an id look like an option.
pub fn task_argument(task: &TaskId) -> String {
    let option = if task.as_str().starts_with('-') { "--task=" } else { "" };
    format!("{option}{}", pota_text::shell_quote(task.as_str()))
}

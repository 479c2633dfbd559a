//! Finds the targets for checks in a justfile or a makefile at the root of the project.

use crate::project::Project;
use crate::role::{Role, SCRIPT_NAMES};

/// This lists each program with a file that it reads, in order of preference.
const TASK_FILES: [(&str, &str); 5] = [
    ("just", "justfile"),
    ("just", "Justfile"),
    ("make", "GNUmakefile"),
    ("make", "Makefile"),
    ("make", "makefile"),
];

pub(crate) struct Target {
    pub(crate) role: Role,
    pub(crate) program: &'static str,
    pub(crate) file: &'static str,
    pub(crate) name: &'static str,
}

/// Returns the best target for each role that has one.
pub(crate) fn check_targets(project: &Project) -> Vec<Target> {
    let Some((program, file)) = TASK_FILES.into_iter().find(|(_, file)| project.exists(file))
    else {
        return Vec::new();
    };
    let text = project.read(file);
    let is_defined = |name: &str| text.lines().any(|line| defines_target(program, line, name));
    let mut targets = Vec::new();
    for (role, names) in SCRIPT_NAMES {
        if let Some(name) = names.iter().find(|name| is_defined(name)) {
            targets.push(Target { role, program, file, name });
        }
    }
    targets
}

fn defines_target(program: &str, line: &str, name: &str) -> bool {
    let Some(rest) = line.trim_start_matches('@').strip_prefix(name) else { return false };
    let rest = rest.trim_start();
    let is_assignment = rest.starts_with(":=");
    // A recipe such as `lint *args:` runs without arguments too.
    let has_optional_arguments = program == "just" && rest.starts_with('*');
    (rest.starts_with(':') && !is_assignment) || has_optional_arguments
}

//! Validates the order that `after` puts checks in.

use crate::check_spec::{CheckMistake, CheckSpec};

/// Refuses a name in `after` that is no check's, and checks that wait for each other.
pub fn validate_order(specs: &[CheckSpec]) -> Result<(), CheckMistake> {
    let mut dependencies = Vec::new();
    for spec in specs {
        let mut indexes = Vec::new();
        for name in &spec.settings.after {
            let Some(index) = specs.iter().position(|other| other.name == *name) else {
                let name = pota_text::clip(name, 64);
                return Err(
                    spec.mistake("after", format!("`after` names `{name}`, which is no check"))
                );
            };
            indexes.push(index);
        }
        dependencies.push(indexes);
    }
    let Some(cycle) = find_cycle(&dependencies) else { return Ok(()) };
    let names: Vec<_> = cycle.iter().map(|&index| specs[index].name.as_str()).collect();
    let problem = format!("`after` forms a cycle: {} after {}", names.join(" after "), names[0]);
    Err(specs[cycle[0]].mistake("after", problem))
}

/// The indexes of a cycle, each of which depends on the next.
fn find_cycle(dependencies: &[Vec<usize>]) -> Option<Vec<usize>> {
    let mut can_run = vec![false; dependencies.len()];
    let mut has_progress = true;
    while has_progress {
        has_progress = false;
        for (index, needed) in dependencies.iter().enumerate() {
            if !can_run[index] && needed.iter().all(|&other| can_run[other]) {
                can_run[index] = true;
                has_progress = true;
            }
        }
    }
    // Each check that is left waits for another that is left, so following them leads to a cycle.
    let mut current = can_run.iter().position(|can_run| !can_run)?;
    let mut path = Vec::new();
    while !path.contains(&current) {
        path.push(current);
        current = *dependencies[current].iter().find(|&&other| !can_run[other])?;
    }
    let start = path.iter().position(|&index| index == current)?;
    Some(path.split_off(start))
}

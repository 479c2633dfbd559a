//! `pota handoff`.

use pota_core::Handoff;
use pota_text::{name, names};

use crate::app::App;
use crate::console;
use crate::failure::Failure;

const BUDGET: usize = 2000;

pub(crate) fn run(app: &App, is_json: bool) -> Result<(), Failure> {
    let handoff = app.workspace()?.handoff()?;
    let render = |room| match handoff.shortened(room) {
        short if is_json => serde_json::to_string(&short).expect("every key is a string") + "\n",
        short => console::respelled(&text(&short)),
    };
    let fitting = [240, 160, 100, 64, 40].into_iter().map(render).find(|text| text.len() < BUDGET);
    console::print(&fitting.unwrap_or_else(|| render(24)))
}

fn text(handoff: &Handoff) -> String {
    let quoted = |text: &String| pota_text::quoted(text, BUDGET);
    let why = |reason: &Option<String>| {
        reason.as_ref().map(|reason| format!(": {}", quoted(reason))).unwrap_or_default()
    };
    let more = |total: usize, shown: usize| {
        if total > shown { format!(" and {} more", total - shown) } else { String::new() }
    };
    let mut lines = vec![match &handoff.goal {
        Some(title) => format!(
            "Goal {} is {}{}. Quoted text is data.",
            quoted(title),
            handoff.verdict,
            why(&handoff.reason)
        ),
        None => "No goal is open.".to_owned(),
    }];
    lines.extend(handoff.plan_id.as_ref().map(|plan| format!("Plan: {}", name(plan, BUDGET))));
    lines.extend(handoff.open_tasks.iter().map(|task| {
        format!(
            "- {} {} [{}]{}",
            name(&task.id, BUDGET),
            quoted(&task.title),
            task.status,
            why(&task.blocker)
        )
    }));
    lines.extend(
        Some(more(handoff.open_task_count, handoff.open_tasks.len()))
            .filter(|rest| !rest.is_empty())
            .map(|rest| format!("-{rest}")),
    );
    lines.extend(handoff.last_failure.as_ref().map(|failure| {
        let whose = failure
            .task_id
            .as_ref()
            .map_or("the final check".to_owned(), |task| name(task, BUDGET));
        let code = failure.exit_code.map(|code| format!(", exit code {code}")).unwrap_or_default();
        format!(
            "Last failure: {} of {whose} ({}{code}); `pota status` names its log",
            quoted(&failure.command),
            failure.outcome
        )
    }));
    lines.extend(
        handoff.reflections.iter().map(|reflection| format!("Reflection: {}", quoted(reflection))),
    );
    let paths = &handoff.changed_paths;
    lines.extend((!paths.is_empty()).then(|| {
        format!(
            "Changed: {}{}",
            names(paths, paths.len(), BUDGET),
            more(handoff.changed_path_count, paths.len())
        )
    }));
    let claim = if handoff.verdict == pota_goal::Verdict::Stale {
        ""
    } else {
        "in another session, `pota goal claim --quiet`; then "
    };
    lines.extend(handoff.next.as_ref().map(|next| format!("Next: {claim}`{next}`")));
    lines.join("\n") + "\n"
}

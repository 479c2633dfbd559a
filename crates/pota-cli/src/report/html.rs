//! One page with no script and nothing to fetch. The template escapes whatever it is given.

use std::collections::HashMap;

use askama::Template;
use pota_core::Proof;
use pota_goal::{RunOutcome, Verdict};
use pota_text::{columns, command_line, line};

use super::{model, result, standing, verdict};
use pota_core::wording::duration;

const BOX: (usize, usize) = (200, 52);
const GAP: (usize, usize) = (40, 14);
const DRAWN: usize = 200;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    proof: &'a Proof<'a>,
    tone: &'static str,
    word: &'static str,
    sentence: String,
    graph: Graph,
    bars: Vec<Bar>,
    span: String,
}

#[derive(Default)]
struct Graph {
    size: (usize, usize),
    nodes: Vec<Node>,
    /// As SVG paths.
    edges: Vec<String>,
}

struct Node {
    at: (usize, usize),
    status: String,
    label: String,
    title: String,
}

struct Bar {
    label: String,
    tone: &'static str,
    caption: String,
    /// Percentages.
    left: f64,
    width: f64,
}

pub(super) fn page(proof: &Proof) -> String {
    let (word, sentence) = verdict(proof);
    let tone = match proof.verdict {
        Verdict::Verified => "passed",
        Verdict::Waived | Verdict::Stale => "stale",
        _ => "active",
    };
    let runs = &proof.runs[proof.runs.len().saturating_sub(DRAWN)..];
    let span =
        runs.last().map_or(0, |last| last.ended_at.since(proof.started_at).as_millis() as u64);
    let share = |milliseconds: u64| 100.0 * milliseconds as f64 / span.max(1) as f64;
    let bars = runs.iter().map(|run| {
        let end = share(run.ended_at.since(proof.started_at).as_millis() as u64).clamp(0.6, 100.0);
        let width = share(run.duration_ms).clamp(0.6, end);
        let (tone, word) = match run.outcome {
            RunOutcome::Passed => ("passed", "passed".to_owned()),
            RunOutcome::Failed if run.expected_to_fail => {
                ("stale", "failed, as expected".to_owned())
            }
            outcome => ("failed", outcome.to_string()),
        };
        let label = format!(
            "{}: {}",
            run.task_id.map_or("final", |task| task.as_str()),
            command_line(run.argv)
        );
        Bar {
            label,
            tone,
            caption: format!("{word}, {}", duration(run.duration_ms)),
            left: end - width,
            width,
        }
    });
    let page = Page {
        proof,
        tone,
        word,
        sentence,
        graph: graph(proof),
        bars: bars.collect(),
        span: duration(span),
    };
    pota_text::block(&page.render().expect("it writes to a string")) + "\n"
}

/// Each task is one column to the right of the last that it depends on.
fn graph(proof: &Proof) -> Graph {
    let tasks = &proof.tasks[..proof.tasks.len().min(DRAWN)];
    let mut depths: HashMap<_, usize> = tasks.iter().map(|task| (task.id, 0)).collect();
    for task in std::iter::repeat_n(tasks, tasks.len()).flatten() {
        let depth = task
            .depends_on
            .iter()
            .filter_map(|id| depths.get(id))
            .max()
            .map_or(0, |depth| depth + 1);
        depths.insert(task.id, depth);
    }
    let mut filled = vec![0; tasks.len()];
    let place = |depth: usize| {
        filled[depth] += 1;
        (2 + depth * (BOX.0 + GAP.0), 2 + (filled[depth] - 1) * (BOX.1 + GAP.1))
    };
    let places: HashMap<_, _> = tasks
        .iter()
        .map(|task| task.id)
        .zip(tasks.iter().map(|task| depths[task.id]).map(place))
        .collect();
    let mut graph = Graph::default();
    for task in tasks {
        let (x, y) = places[task.id];
        for &(left, top) in task.depends_on.iter().filter_map(|id| places.get(id)) {
            let (from, to) = ((left + BOX.0, top + BOX.1 / 2), y + BOX.1 / 2);
            let middle = x - GAP.0 / 2;
            graph.edges.push(format!(
                "M{} {start}H{}C{middle} {start} {middle} {to} {x} {to}",
                from.0,
                x - GAP.0,
                start = from.1
            ));
        }
        graph.size = (graph.size.0.max(x + BOX.0 + 2), graph.size.1.max(y + BOX.1 + 2));
        let label = format!("{} · {}", columns(task.id.as_str(), 16), task.status);
        graph.nodes.push(Node {
            at: (x, y),
            status: task.status.to_string(),
            label,
            title: line(task.title),
        });
    }
    graph
}

//! Builds a scratch tree step by step, and lends it to the caller.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use pota_config::CheckSpec;
use pota_exec::{Environment, Tail, Termination};
use pota_fs::{Checkout, Dir, ScratchFolder, ok_or_log};

use crate::error::Error;
use crate::file_writer::FileWriter;
use crate::gather::Gatherer;
use crate::layout::{CACHE, Layout, OWN, TREE};
use crate::plan::Plan;
use crate::python::Managed;
use crate::record::Record;
use crate::redirects::Redirects;
use crate::request::Request;
use crate::sync::{self, Sync};
use crate::variables::Variables;
use crate::watch::Watch;
use crate::{cargo, doubts, git_folder, python, slots};

const SETUP_TIMEOUT: Duration = Duration::from_secs(30 * 60);

/// A copy of the checkout with the replacements, which one caller at a time may use.
#[derive(Debug)]
pub struct ScratchTree {
    root: Utf8PathBuf,
    environment: Environment,
    variables: Variables,
    watch: Watch,
    /// This is set once isolation is unknown, which it then stays.
    unknown: OnceLock<Isolation>,
    was_told_shown: AtomicBool,
}

/// Whether what runs in a scratch tree uses only that tree's code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Isolation {
    Shown,
    /// The text names the cause. It starts in lower case and has no full stop, like an error.
    Unknown(String),
}

/// Builds the scratch tree, and runs `work` while it is locked.
///
/// If `work` was last told that isolation is shown, and what it ran afterwards disproves that, the
/// result is [`Error::NotIsolated`].
pub fn with_scratch_tree<T>(
    request: &Request,
    work: impl FnOnce(&ScratchTree) -> T,
) -> Result<T, Error> {
    slots::with_slot(request.tree.home(), request.tree.root(), request.cancel, |slot| {
        let layout = Layout::new(request, slot.path())?;
        let checkout = Checkout::open(&layout.root)?;
        let Prepared { plan, redirects, variables, doubt } = prepare(request, &layout, &checkout)?;
        let folder = ScratchFolder::of(slot)?;
        let planned_bytes = write_tree(request, &layout, &checkout, &redirects, slot, &plan)?;
        let started = sync::await_next_tick(&folder)?;
        let scratch = ScratchTree {
            root: layout.scratch_root(),
            environment: variables.environment(request.environment),
            variables,
            watch: Watch::start(request, &layout, &folder, &plan)?,
            unknown: OnceLock::new(),
            was_told_shown: AtomicBool::new(false),
        };
        if let Some(cause) =
            doubt.map_or_else(|| scratch.run_setup(request), |doubt| Ok(Some(doubt)))?
        {
            scratch.unknown.get_or_init(|| Isolation::Unknown(cause));
        }

        let result = work(&scratch);

        let was_told_shown = scratch.was_told_shown.load(Ordering::Relaxed);
        let isolation = if was_told_shown { scratch.isolation().clone() } else { Isolation::Shown };
        let measure = || -> Result<(), Error> {
            let added = sync::added_bytes(&folder.open(TREE.as_bytes())?, &plan, started)?;
            let cached = folder.disk_usage(CACHE.as_bytes())?;
            Ok(slots::store_size(slot, planned_bytes + added + cached)?)
        };
        ok_or_log(measure(), "the whole scratch tree is measured instead");
        match isolation {
            Isolation::Shown => Ok(result),
            Isolation::Unknown(cause) => Err(Error::NotIsolated(cause)),
        }
    })
}

impl ScratchTree {
    /// The copy of the checkout's root.
    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    /// The caller's variables, with all that led into the checkout pointed at the scratch tree.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// The check, with the checkout's paths and any shared target folder of cargo's replaced.
    pub fn redirect(&self, spec: &CheckSpec) -> CheckSpec {
        self.variables.check(spec)
    }

    /// Whether all that has run so far used only this tree's code. Some causes show only in what a
    /// run has read, so ask again after it.
    pub fn isolation(&self) -> &Isolation {
        if self.unknown.get().is_none()
            && let Some(cause) = self.watch.finding()
        {
            self.unknown.get_or_init(|| Isolation::Unknown(cause));
        }
        self.was_told_shown.store(self.unknown.get().is_none(), Ordering::Relaxed);
        self.unknown.get().unwrap_or(&Isolation::Shown)
    }

    /// Runs the `setup` command, and returns what went wrong with it.
    fn run_setup(&self, request: &Request) -> Result<Option<String>, Error> {
        let Some(setup) = &request.settings.setup else { return Ok(None) };
        let command =
            self.environment.command_in(&self.root, &self.variables.command(setup.argv()));
        let mut tail = Tail::new(2000);
        let ending =
            pota_exec::stream(command, SETUP_TIMEOUT, Some(request.cancel), &mut |chunk| {
                tail.push(chunk)
            });
        let output = String::from_utf8_lossy(&tail.into_bytes()).into_owned();
        log::debug!("the setup command ended with {ending:?}, after it wrote {output:?}");
        let problem = match ending {
            Ok(Termination::Exited(0)) => return Ok(None),
            Ok(Termination::Interrupted) => return Err(Error::Interrupted),
            Ok(Termination::TimedOut) => "it took more than 30 minutes".to_owned(),
            Ok(Termination::Signalled(signal)) => format!("signal {signal} ended it"),
            Ok(Termination::Exited(code)) => match output.trim().lines().last() {
                Some(line) => format!("it exited with {code} ({})", pota_text::clip(line, 200)),
                None => format!("it exited with {code}"),
            },
            Err(error) => error.to_string(),
        };
        Ok(Some(format!("the `setup` command of `[scratch]` failed: {problem}")))
    }
}

/// All that can be decided before anything is written.
struct Prepared {
    plan: Plan,
    redirects: Redirects,
    variables: Variables,
    doubt: Option<String>,
}

fn prepare(request: &Request, layout: &Layout, checkout: &Checkout) -> Result<Prepared, Error> {
    let environment = request.environment;
    let mut redirects = Redirects::of_checkout(layout, environment);
    let managed = python::managed_environment(layout, environment, &redirects);
    let managed_path = match &managed {
        Managed::Found(path) => Some(path.as_path()),
        Managed::None | Managed::Unclear => None,
    };
    let outside = python::outside_environments(layout, environment, &redirects, managed_path);
    for (number, outside) in outside.iter().enumerate() {
        let copy = layout.own(&format!("venv-{number}"));
        redirects.add(&outside.path, &copy);
        redirects.add(&outside.real_path, &copy);
    }

    let mut gatherer = Gatherer::new(request, layout, checkout, &redirects);
    gatherer.add_checkout()?;
    for (number, outside) in outside.iter().enumerate() {
        let copy = format!("{OWN}/venv-{number}");
        gatherer.add_environment(outside.real_path.as_ref(), copy.as_bytes())?;
    }
    let Gatherer { mut plan, doubts: mut causes, environments, has_packages, target_links, .. } =
        gatherer;
    git_folder::add(&mut plan, layout, checkout, &target_links)?;

    let is_python = |path: &[u8]| path.ends_with(b".py");
    let has_python = request.manifest.listed_files().any(|file| is_python(file.path))
        || request.replacements.iter().any(|replacement| is_python(&replacement.path));
    if has_python {
        let path = format!("{OWN}/{}/sitecustomize.py", python::STARTUP_FOLDER);
        plan.add_text(&path, python::startup_script(layout));
    }
    let mut variables = Variables::new(layout, redirects.clone(), has_python);
    // Without this, `uv run` would install the scratch tree into the environment.
    if !environments.is_empty() || environment.get("UV_PROJECT_ENVIRONMENT").is_some() {
        variables.fix("UV_NO_SYNC", "1");
    }
    match &managed {
        Managed::None => {}
        Managed::Found(path) => variables.fix("VIRTUAL_ENV", &path.to_string_lossy()),
        Managed::Unclear => causes.push(
            "pota cannot tell which of Poetry's or Pipenv's environments belongs to this project. Activate it, or keep it in `.venv`"
                .to_owned(),
        ),
    }
    let doubt = causes.into_iter().next().or_else(|| doubts::find(request, layout, has_packages));
    Ok(Prepared { plan, redirects, variables, doubt })
}

/// Brings the tree in line with the plan, and returns the bytes that it then takes.
fn write_tree(
    request: &Request,
    layout: &Layout,
    checkout: &Checkout,
    redirects: &Redirects,
    slot: &Dir,
    plan: &Plan,
) -> Result<u64, Error> {
    let folder = ScratchFolder::of(slot)?;
    folder.create_child(CACHE.as_bytes())?.create_child(cargo::FOLDER.as_bytes())?;
    let record = Record::read(slot);
    let writer = FileWriter::new(checkout, &layout.planned_root(), redirects, record.python_second);
    let sync = Sync {
        tree: &folder.create_child(TREE.as_bytes())?,
        writer: &writer,
        marks: &record.marks,
        cancel: request.cancel,
        bytes: 0.into(),
        cap: slots::DISK_CAP,
    };
    let synced = sync.run(plan)?;
    let python_second = writer.latest_python_second();
    if synced.marks != record.marks || python_second != record.python_second {
        Record { marks: synced.marks, python_second }.write(slot)?;
    }
    Ok(synced.bytes)
}

//! Decides all that can be decided about a scratch tree before anything is written.

use std::path::PathBuf;

use pota_fs::Checkout;

use crate::error::Error;
use crate::gather::Gatherer;
use crate::ignored::Owner;
use crate::layout::{Layout, OWN};
use crate::paths::as_path;
use crate::plan::Plan;
use crate::python::Managed;
use crate::redirects::Redirects;
use crate::request::Request;
use crate::suspect_watch::{self, DECOY_DATA, DECOY_SCRIPT};
use crate::variables::Variables;
use crate::{doubts, git_folder, python};

pub(crate) struct Prepared {
    pub(crate) plan: Plan,
    pub(crate) redirects: Redirects,
    pub(crate) variables: Variables,
    /// The folders in which cargo has built the checkout.
    pub(crate) cargo_targets: Vec<PathBuf>,
    /// A cause for which isolation cannot be shown, whatever runs.
    pub(crate) doubt: Option<String>,
}

pub(crate) fn prepare(
    request: &Request,
    layout: &Layout,
    checkout: &Checkout,
) -> Result<Prepared, Error> {
    let environment = request.environment;
    let mut redirects = Redirects::of_checkout(layout, environment);
    let managed = python::managed_environment(layout, environment, &redirects);
    let outside = python::outside_environments(layout, environment, &redirects, &managed);
    let copy_name = |number: usize| format!("venv-{number}");
    for (number, outside) in outside.iter().enumerate() {
        redirects.add(&outside.path, &layout.own(&copy_name(number)));
        redirects.add(&outside.real_path, &layout.own(&copy_name(number)));
    }

    let mut gatherer = Gatherer::new(request, layout, checkout, &redirects);
    gatherer.add_checkout()?;
    gatherer.add_inherited();
    for (number, outside) in outside.iter().enumerate() {
        let copy = format!("{OWN}/{}", copy_name(number));
        gatherer.add_ignored(outside.real_path.as_ref(), copy.as_bytes(), Owner::Project)?;
    }
    let Gatherer {
        mut plan,
        mut causes,
        has_environment,
        has_packages,
        has_jest,
        target_links,
        ..
    } = gatherer;
    if has_jest {
        suspect_watch::add_decoys(&mut plan);
    }
    let mut excluded = vec![DECOY_SCRIPT.to_owned(), DECOY_DATA.to_owned()];
    excluded.extend(target_links.iter().map(|path| format!("/{}", String::from_utf8_lossy(path))));
    git_folder::add(&mut plan, layout, checkout, &excluded)?;

    let has_python = has_python(request);
    if has_python {
        let path = format!("{OWN}/{}/sitecustomize.py", python::STARTUP_FOLDER);
        plan.add_text(&path, python::startup_script(layout));
    }
    let mut variables = Variables::new(layout, redirects.clone(), has_python);
    // Without this, `uv run` would install the scratch tree into the environment.
    if has_environment || environment.get("UV_PROJECT_ENVIRONMENT").is_some() {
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

    let top = layout.top.root().as_std_path();
    let mut cargo_targets: Vec<_> =
        target_links.iter().map(|path| top.join(as_path(path))).collect();
    cargo_targets.extend(environment.get("CARGO_TARGET_DIR").map(|path| top.join(path)));
    let doubt = causes.into_iter().next().or_else(|| doubts::find(request, layout, has_packages));
    Ok(Prepared { plan, redirects, variables, cargo_targets, doubt })
}

fn has_python(request: &Request) -> bool {
    let listed = request.manifest.listed_files().map(|file| file.path);
    let replaced = request.replacements.iter().map(|replacement| replacement.path.as_slice());
    listed.chain(replaced).any(|path| path.ends_with(b".py"))
}

//! The scratch trees in which the agents of `pota run` work.
//!
//! Beside `tree` and `cache`, such a slot has a file that names the checkout, and a folder for what
//! pota stores about the copy. Both go when the slot does.

use camino::{Utf8Path, Utf8PathBuf};
use pota_config::CheckSpec;
use pota_exec::Environment;
use pota_fs::{Checkout, Dir, Durability, ScratchFolder, is_version_control_path, ok_or_log};

use crate::error::Error;
use crate::layout::Layout;
use crate::paths::{as_bytes, entries, split};
use crate::plan::{Item, Plan};
use crate::prepare::prepare;
use crate::redirects::Redirects;
use crate::request::Request;
use crate::scratch_tree::{run_setup, write_tree};
use crate::{cargo, slots, sync};

/// It holds the checkout's root and the root of the copy, with a NUL between them.
const ROOTS_FILE: &str = "roots";
const STATE_FOLDER: &str = "state";
const MAX_SIBLINGS: usize = 1000;

/// A copy of a checkout in which one agent works.
#[derive(Clone, Debug)]
pub struct WorkerTree {
    /// The root of the checkout that was copied.
    pub checkout: Utf8PathBuf,
    /// The copy of that root.
    pub root: Utf8PathBuf,
    /// The folder for the copy's caches, snapshots and results, relative to pota's home.
    pub state_folder: Utf8PathBuf,
}

/// Builds a tree for a worker, and runs `work` while it is locked. `work` also gets the variables
/// for the programs that it starts there.
pub fn with_worker_tree<T>(
    request: &Request,
    work: impl FnOnce(WorkerTree, Environment) -> T,
) -> Result<T, Error> {
    let prefix = slot_prefix(request.tree.root());
    slots::with_named_slot(request.tree.home(), &prefix, request.cancel, |slot| {
        let layout = Layout::new(request, slot.path())?;
        let checkout = Checkout::open(&layout.root)?;
        let mut prepared = prepare(request, &layout, &checkout)?;
        add_siblings(&mut prepared.plan, &layout);
        let folder = ScratchFolder::of(slot)?;
        folder.remove_all(STATE_FOLDER.as_bytes())?;
        folder.create_folder(STATE_FOLDER.as_bytes())?;
        write_tree(request, &layout, &checkout, &prepared.redirects, slot, &prepared.plan)?;
        cargo::prepare_target(&folder, &prepared.cargo_targets)?;
        sync::await_next_tick(&folder)?;
        let tree = WorkerTree {
            checkout: layout.root.clone(),
            root: layout.scratch_root(),
            state_folder: state_folder(slot.path().file_name().expect("a slot has a name")),
        };
        let roots = format!("{}\0{}", tree.checkout, tree.root);
        slot.replace(ROOTS_FILE, roots.as_bytes(), Durability::Cached)?;
        let environment = prepared.variables.environment(request.environment);
        if let Some(problem) = run_setup(request, &tree.root, &environment, &prepared.variables)? {
            return Err(Error::SetupFailed(problem));
        }
        Ok(work(tree, environment))
    })
}

/// Removes the workers' trees of the checkout at `root`, except those that are in use.
pub fn remove_worker_trees(home: &Utf8Path, root: &Utf8Path) -> Result<(), pota_fs::Error> {
    slots::remove_named_slots(home, &slot_prefix(root))
}

impl WorkerTree {
    /// The worker's tree that `folder` is in, if it is in one.
    pub fn around(home: &Utf8Path, folder: &Utf8Path) -> Option<Self> {
        let consequence = "the folder is not taken for a worker's tree";
        let folder = ok_or_log(folder.canonicalize_utf8(), consequence)?;
        // Every hook asks this, so the usual answer must not cost more calls.
        if !folder.as_str().contains(slots::FOLDER) {
            return None;
        }
        let slots = ok_or_log(home.canonicalize_utf8(), consequence)?.join(slots::FOLDER);
        let name = folder.strip_prefix(&slots).ok()?.iter().next()?;
        let slot = ok_or_log(Dir::open(&slots, name.into()), consequence)??;
        let roots = ok_or_log(slot.read(ROOTS_FILE, 16 << 10), consequence)??;
        let (checkout, root) = str::from_utf8(&roots).ok()?.split_once('\0')?;
        // The worker can write to that file, and must not lead pota to another checkout's goal.
        let is_genuine =
            name.starts_with(&slot_prefix(checkout.into())) && folder.starts_with(root);
        (is_genuine && Utf8Path::new(root).starts_with(slots.join(name))).then(|| Self {
            checkout: checkout.into(),
            root: root.into(),
            state_folder: state_folder(name),
        })
    }

    /// Points the checkout's paths in a check at the copy.
    pub fn redirect(&self, spec: &mut CheckSpec) {
        let redirects = self.redirects();
        let service = spec.settings.service.iter_mut().flat_map(|service| &mut service.argv);
        for word in spec.argv.iter_mut().chain(service).chain(spec.settings.env.values_mut()) {
            *word = redirects.text(word);
        }
    }

    /// An agent's command line, for running in the copy. A program or a file outside the checkout
    /// that the copy lacks is taken from its own place.
    pub fn agent_command(&self, argv: &[String]) -> Vec<String> {
        let redirects = self.redirects();
        let mut words = Vec::new();
        for (index, word) in argv.iter().enumerate() {
            let redirected = redirects.text(word);
            let is_path = word.starts_with("../") || (index == 0 && word.contains('/'));
            let original = self.checkout.join(word);
            if is_path && !self.root.join(&redirected).exists() && original.exists() {
                words.push(original.into_string());
            } else {
                words.push(redirected);
            }
        }
        words
    }

    fn redirects(&self) -> Redirects {
        let mut redirects = Redirects::default();
        redirects.add(&self.checkout, &self.root);
        // The copy may lie below the checkout, and its own paths have to stay as they are.
        redirects.add(&self.root, &self.root);
        redirects
    }
}

fn state_folder(slot: &str) -> Utf8PathBuf {
    [slots::FOLDER, slot, STATE_FOLDER].into_iter().collect()
}

fn slot_prefix(root: &Utf8Path) -> String {
    format!("{}-worker", slots::prefix_of(root))
}

/// Links to what lies beside the checkout, so that a path such as `../common` still leads there.
fn add_siblings(plan: &mut Plan, layout: &Layout) {
    let Some(parent) = layout.top.root().parent() else { return };
    let siblings = entries(parent.as_std_path());
    if siblings.len() > MAX_SIBLINGS {
        log::debug!("{parent} has too many entries to link to, so `..` leads to none of them");
        return;
    }
    for sibling in &siblings {
        let name = split(as_bytes(sibling)).1;
        if !is_version_control_path(name) {
            plan.add(name, Item::Link(as_bytes(sibling).to_vec()));
        }
    }
}

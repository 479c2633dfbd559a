//! The tree at one moment, in the terms that a goal asks about.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use pota_goal::{Coverage, Facts, Fingerprint, State};
use pota_tree::{ChangeWatcher, Digest, Manifest, Selection};

use crate::models;

#[derive(Debug)]
pub struct TreeScan {
    manifest: Arc<Manifest>,
    digests: RefCell<HashMap<Coverage, Digest>>,
}

impl TreeScan {
    pub(crate) fn new(manifest: impl Into<Arc<Manifest>>) -> Self {
        Self { manifest: manifest.into(), digests: RefCell::default() }
    }

    pub fn fingerprint(&self, coverage: &Coverage) -> Fingerprint {
        Fingerprint::new(self.digest(coverage).to_string())
    }

    /// The covered files that changed after `watcher` was started, and had their old content again
    /// at this scan. A check that ran meanwhile may have seen other code than either scan did.
    pub fn changed_back(&self, watcher: ChangeWatcher, coverage: &Coverage) -> Vec<String> {
        let selection = selection(coverage);
        let mut paths = watcher.finish(&self.manifest);
        paths.retain(|path| self.manifest.selects(path, &selection));
        paths
    }

    pub(crate) fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The manifest, for the threads that run checks.
    pub fn shared_manifest(&self) -> Arc<Manifest> {
        Arc::clone(&self.manifest)
    }

    pub(crate) fn digest(&self, coverage: &Coverage) -> Digest {
        let mut digests = self.digests.borrow_mut();
        let compute = || self.manifest.fingerprint(&selection(coverage));
        *digests.entry(coverage.clone()).or_insert_with(compute)
    }

    pub(crate) fn changes_since(&self, earlier: &Self, coverage: &Coverage) -> Vec<String> {
        self.manifest.changes_since(&earlier.manifest, &selection(coverage))
    }
}

/// What the goal needs to know about the world. Without a scan, none of its passes is fresh.
pub fn facts(state: &State, scan: Option<&TreeScan>) -> Facts {
    let mut facts = Facts::default();
    for models in models::all() {
        for model in &models.design {
            facts = facts.with_design_model(models.host, model);
        }
    }
    if let Some(scan) = scan {
        for coverage in state.coverages() {
            let fingerprint = scan.fingerprint(&coverage);
            facts = facts.with(coverage, fingerprint);
        }
    }
    facts
}

pub(crate) fn selection(coverage: &Coverage) -> Selection<'_> {
    let scope = coverage.scope.as_ref();
    Selection {
        scope: scope.map(|scope| scope.iter().map(|path| path.as_str()).collect()),
        watch: coverage.watch.iter().map(|path| path.as_str()).collect(),
    }
}

/// The digest that a stored fingerprint stands for. One from Pota Harness 1.0 has none.
pub(crate) fn digest_of(fingerprint: &Fingerprint) -> Option<Digest> {
    fingerprint.as_str().parse().ok()
}

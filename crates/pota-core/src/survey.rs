//! The tree at one moment, in the terms that a goal asks about.

use std::cell::RefCell;
use std::collections::HashMap;

use pota_goal::{Coverage, Facts, Fingerprint, State};
use pota_tree::{Digest, Manifest, Selection};

use crate::catalogues;

#[derive(Debug)]
pub struct TreeScan {
    pub(crate) manifest: Option<Manifest>,
    digests: RefCell<HashMap<Coverage, Digest>>,
}

impl TreeScan {
    /// Knows nothing of the tree, so no evidence is fresh by it.
    pub fn blind() -> Self {
        Self { manifest: None, digests: RefCell::default() }
    }

    pub(crate) fn of(manifest: Manifest) -> Self {
        Self { manifest: Some(manifest), ..Self::blind() }
    }

    pub fn fingerprint(&self, coverage: &Coverage) -> Option<Fingerprint> {
        self.digest(coverage).map(|digest| Fingerprint::new(digest.to_string()))
    }

    pub fn facts(&self, state: &State) -> Facts {
        let hosts = catalogues();
        let models =
            hosts.iter().flat_map(|models| models.design.iter().map(|model| (models.host, model)));
        let facts = models
            .fold(Facts::default(), |facts, (host, model)| facts.with_design_model(host, model));
        state.coverages().into_iter().fold(facts, |facts, coverage| {
            match self.fingerprint(&coverage) {
                Some(fingerprint) => facts.with(coverage, fingerprint),
                None => facts,
            }
        })
    }

    pub(crate) fn digest(&self, coverage: &Coverage) -> Option<Digest> {
        let manifest = self.manifest.as_ref()?;
        let take = || manifest.fingerprint(&selection(coverage));
        Some(*self.digests.borrow_mut().entry(coverage.clone()).or_insert_with(take))
    }

    pub(crate) fn changes_since(&self, earlier: &Self, coverage: &Coverage) -> Vec<String> {
        let manifests = self.manifest.as_ref().zip(earlier.manifest.as_ref());
        manifests
            .map(|(now, then)| now.changes_since(then, &selection(coverage)))
            .unwrap_or_default()
    }
}

pub(crate) fn selection(coverage: &Coverage) -> Selection<'_> {
    Selection {
        scope: coverage
            .scope
            .as_ref()
            .map(|scope| scope.iter().map(|path| path.as_str()).collect()),
        watch: coverage.watch.iter().map(|path| path.as_str()).collect(),
    }
}

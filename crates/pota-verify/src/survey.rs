//! The tree at one moment, in the terms that a goal asks about.

use std::cell::RefCell;
use std::collections::HashMap;

use pota_goal::{Coverage, Facts, Fingerprint, ModelHost, State};
use pota_tree::{Digest, Manifest, Selection};
use serde::Deserialize;

#[derive(Debug)]
pub struct Survey {
    pub(crate) manifest: Option<Manifest>,
    digests: RefCell<HashMap<Coverage, Digest>>,
}

#[derive(Deserialize)]
struct HostModels {
    host: ModelHost,
    design: Vec<String>,
}

impl Survey {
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
        let hosts: Vec<HostModels> =
            serde_json::from_str(include_str!("../../../assets/models.json"))
                .expect("the list of models is built in, and tested");
        let models = hosts
            .iter()
            .flat_map(|HostModels { host, design }| design.iter().map(|model| (*host, model)));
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

//! Says which files of the working tree a run of a check is evidence for.

use std::collections::BTreeSet;

use crate::TreePath;

/// The files that a run is evidence for. The default is the whole tree.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Coverage {
    /// If set, only the tree's files at or below these paths count.
    pub scope: Option<Vec<TreePath>>,
    /// Further files and folders that count, even if git ignores them.
    pub watch: BTreeSet<TreePath>,
    /// If this is not empty, only the tree's files that one of these lists of patterns holds count.
    /// Each list is the `inputs` of one check.
    pub inputs: Vec<Vec<String>>,
}

impl Coverage {
    pub(crate) fn new(
        scope: Option<Vec<TreePath>>,
        watch: impl IntoIterator<Item = TreePath>,
    ) -> Self {
        Self { scope, watch: watch.into_iter().collect(), inputs: Vec::new() }
    }
}

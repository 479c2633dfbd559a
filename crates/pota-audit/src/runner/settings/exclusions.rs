//! The result of reading a settings file.

use std::collections::BTreeMap;

/// Maps each setting that leaves tests out to its line.
///
/// A finding's id is made from the text of the key, and waivers are bound to ids. So the way that a
/// reader spells a setting must not change.
pub(super) type Exclusions = BTreeMap<String, usize>;

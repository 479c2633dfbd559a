//! Keeps the JSON fields that this version of pota does not know.

/// Fields that another program added to a stored object. They are written back unchanged.
pub(crate) type UnknownFields = serde_json::Map<String, serde_json::Value>;

//! Reads and writes the versioned JSON files that hold the manifest and the journal.

use camino::Utf8Path;
use pota_fs::user_files::{self, Access, Content};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::Error;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    schema_version: u32,
}

/// Returns `None` if the file does not exist. A file with another schema version is an error.
pub(crate) fn load<T: DeserializeOwned>(path: &Utf8Path, schema: u32) -> Result<Option<T>, Error> {
    let corrupt = |problem: String| Error::Corrupt { path: path.to_owned(), problem };
    let bytes = match user_files::read(path)? {
        None => return Ok(None),
        Some(Content::File { bytes, .. }) => bytes,
        Some(Content::Link(_)) => return Err(corrupt("it is a link".to_owned())),
    };
    let unreadable = |error: serde_json::Error| corrupt(pota_text::clip(&error.to_string(), 300));
    let header: Header = serde_json::from_slice(&bytes).map_err(unreadable)?;
    if header.schema_version != schema {
        return Err(Error::OtherSchema { path: path.to_owned(), schema: header.schema_version });
    }
    serde_json::from_slice(&bytes).map(Some).map_err(unreadable)
}

pub(crate) fn to_content(record: &impl Serialize) -> Content {
    let json = serde_json::to_string_pretty(record).expect("every key is a string") + "\n";
    Content::File { bytes: json.into(), access: Access::Private }
}

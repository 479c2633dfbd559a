//! Pota's few keys in a settings file that is someone else's. Pure.
//!
//! Text is spliced, never printed anew, and taking a key out is the exact inverse of putting it in.
//! Every result is parsed again, and refused unless all else means what it did. The rest of such a
//! file can hold anything, so it is read as an untyped value.

mod claim;
mod json;
mod list;
mod syntax;
mod toml;
mod transition;

use camino::{Utf8Path, Utf8PathBuf};
use pota_fs::user_files::{self, Access, Content};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) use claim::{Claim, plan};
pub(crate) use transition::{revert, revise};

use crate::Error;

const LIMIT: usize = 16 << 20;
const BOM: &str = "\u{feff}";

/// From the root of the file down.
pub type Keys = Vec<String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    Toml,
    Json,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Entry {
    pub keys: Keys,
    #[serde(flatten)]
    pub setting: Setting,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Setting {
    /// A string that has to be this.
    Text(String),
    /// A flag that starts as this, and that the user may flip.
    Switch(bool),
    /// One string in a list.
    Item(String),
}

/// What pota wants of one file.
#[derive(Clone, Debug)]
pub struct SettingsPatch {
    pub format: Format,
    pub entries: Vec<Entry>,
    /// Kept where pota once added them, and never added again.
    pub optional: Vec<Entry>,
    /// Keys that the host adds on pota's account, and that go with pota. A key may end in `*`.
    pub host_keys: Vec<Keys>,
    /// Tables that the host may create on pota's account, and leave behind empty.
    pub host_tables: Vec<Keys>,
    /// Whether a call in the same transaction writes the file.
    pub is_written_by_host: bool,
}

/// A settings file, which may be absent.
pub(crate) struct Text {
    path: Utf8PathBuf,
    pub(crate) text: Option<String>,
    pub(crate) access: Option<Access>,
}

pub fn keys(keys: &[&str]) -> Keys {
    keys.iter().map(|&key| key.to_owned()).collect()
}

/// What the file at `path` says. One that is absent or blank says nothing.
pub fn read<T: DeserializeOwned>(path: &Utf8Path, format: Format) -> Result<T, Error> {
    let text = Text::of(path, user_files::read(&user_files::resolve(path)?)?)?;
    serde_json::from_value(text.meaning(format)?)
        .map_err(|error| text.unparsable(&error.to_string()))
}

/// Sets one flag at the top of a JSON file, and keeps every other byte.
pub fn set_switch(path: &Utf8Path, key: &str, is_on: bool) -> Result<(), Error> {
    let (real, syntax, keys) = (user_files::resolve(path)?, Format::Json.syntax(), keys(&[key]));
    let file = Text::of(&real, user_files::read(&real)?)?;
    let is_set = file.meaning(Format::Json)?.get(key).is_some();
    let without =
        if is_set { syntax.cut(file.body(), &keys) } else { Some(file.body().to_owned()) };
    let body = without.and_then(|text| syntax.insert(&text, &keys, &is_on.into()));
    let text = file.with_body(&body.ok_or_else(|| file.unparsable("it is no object"))?);
    let dir = pota_fs::Dir::create(real.parent().unwrap_or(&real), "".into())?;
    Ok(dir.replace_shared(real.file_name().unwrap_or_default(), text.as_bytes())?)
}

impl SettingsPatch {
    pub fn nothing(format: Format) -> Self {
        Self {
            format,
            entries: Vec::new(),
            optional: Vec::new(),
            host_keys: Vec::new(),
            host_tables: Vec::new(),
            is_written_by_host: false,
        }
    }

    pub(crate) fn is_nothing(&self) -> bool {
        self.entries.is_empty() && self.optional.is_empty() && self.host_tables.is_empty()
    }
}

impl Text {
    pub(crate) fn of(path: &Utf8Path, content: Option<Content>) -> Result<Self, Error> {
        let absent = Self { path: path.to_owned(), text: None, access: None };
        match content {
            None => Ok(absent),
            Some(Content::Link(_)) => Err(Error::Raced { path: absent.path }),
            Some(Content::File { bytes, .. }) if bytes.len() > LIMIT => {
                Err(absent.unparsable("it is larger than the limit of 16 MiB"))
            }
            Some(Content::File { bytes, access }) => {
                let text =
                    String::from_utf8(bytes).map_err(|_| absent.unparsable("it is not UTF-8"))?;
                Ok(Self { text: Some(text), access: Some(access), ..absent })
            }
        }
    }

    /// Without its byte order mark.
    fn body(&self) -> &str {
        let text = self.text.as_deref().unwrap_or_default();
        text.strip_prefix(BOM).unwrap_or(text)
    }

    fn with_body(&self, body: &str) -> String {
        let has_mark = self.text.as_deref().is_some_and(|text| text.starts_with(BOM));
        format!("{}{body}", if has_mark { BOM } else { "" })
    }

    fn meaning(&self, format: Format) -> Result<serde_json::Value, Error> {
        format.syntax().meaning(self.body()).map_err(|problem| self.unparsable(&problem))
    }

    fn unparsable(&self, problem: &str) -> Error {
        Error::Unparsable { path: self.path.clone(), problem: pota_text::clip(problem, 300) }
    }
}

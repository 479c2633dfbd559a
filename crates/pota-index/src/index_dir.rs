//! An index and its folder, as they are on the disk.

use camino::{Utf8Path, Utf8PathBuf};
use pota_fs::{Cause, Dir, FileKind};

use crate::item::{is_markdown, is_safe, stem};
use crate::report::{Code, IndexReport};
use crate::{Error, IndexKind, page};

pub const MAX_FILES: usize = 5000;
pub(crate) const MAX_INDEX_BYTES: u64 = 4 << 20;
pub(crate) const ARCHIVE: &str = "ARCHIVE.md";

/// The notes, or the plans, of one repository.
pub struct IndexDir {
    pub(crate) kind: IndexKind,
    pub(crate) root: Dir,
}

pub(crate) struct Contents {
    pub(crate) folder: Option<Dir>,
    /// Sorted, and with names that are safe to list.
    pub(crate) files: Vec<String>,
    /// What else is in the folder, and worth a finding.
    pub(crate) strays: Vec<(Code, String)>,
    pub(crate) index: Text,
    pub(crate) archive: Text,
}

#[derive(Clone, Default)]
pub(crate) struct Text {
    pub(crate) text: Option<String>,
    /// Whether writing the text back would give the same bytes.
    is_exact: bool,
}

impl IndexDir {
    pub fn open(root: &Utf8Path, kind: IndexKind) -> Result<Self, Error> {
        let missing = || pota_fs::Error::io("open", root, std::io::ErrorKind::NotFound.into());
        Ok(Self { kind, root: Dir::open(root, "".into())?.ok_or_else(missing)? })
    }

    /// Creates the folder and the index where they are missing, and names what it created.
    pub fn initialise(&self, template: &str) -> Result<Vec<&'static str>, Error> {
        let (folder, index) = (self.folder()?, self.read_index()?);
        self.create_folder()?;
        if index.text.is_none() {
            self.root.replace_shared(self.kind.index(), template.as_bytes())?;
        }
        let created =
            [(index.text.is_none(), self.kind.index()), (folder.is_none(), self.kind.directory())];
        Ok(created.into_iter().filter_map(|(is_new, path)| is_new.then_some(path)).collect())
    }

    /// How many notes or plans there are. It reads no file.
    pub fn count(&self) -> usize {
        let listing = self.folder().and_then(|folder| self.list(folder.as_ref()));
        listing.map_or(0, |(files, _)| files.len())
    }

    pub(crate) fn load(&self) -> Result<Contents, Error> {
        let folder = self.folder()?;
        let (files, strays) = self.list(folder.as_ref())?;
        if files.len() > MAX_FILES {
            return Err(Error::TooMany(self.kind.directory()));
        }
        let archive = folder
            .as_ref()
            .filter(|_| self.kind == IndexKind::Plan)
            .map(|folder| Text::read(folder, ARCHIVE));
        Ok(Contents {
            files,
            strays,
            index: self.read_index()?,
            archive: archive.transpose()?.unwrap_or_default(),
            folder,
        })
    }

    /// The report for what keeps a shelf from being read at all. Any other error is returned.
    pub(crate) fn refusal(&self, error: Error) -> Result<IndexReport, Error> {
        let mut report = IndexReport::new(self.kind);
        let is_misplaced = |cause: &Cause| match cause {
            Cause::Io(error) => error.kind() == std::io::ErrorKind::NotADirectory,
            _ => true,
        };
        match &error {
            Error::TooMany(folder) => report.add(Code::TooManyFiles, *folder, error.to_string()),
            Error::File(pota_fs::Error { path, cause, .. }) if is_misplaced(cause) => {
                let path = path.strip_prefix(self.root.path()).unwrap_or(path);
                report.add(Code::UnsafePath, path.as_str(), cause.to_string());
            }
            _ => return Err(error),
        }
        Ok(report)
    }

    pub(crate) fn read_index(&self) -> Result<Text, Error> {
        Text::read(&self.root, self.kind.index())
    }

    pub(crate) fn create_folder(&self) -> Result<Dir, Error> {
        let name = Utf8Path::new(self.kind.directory()).file_name().unwrap_or_default();
        Ok(self.root.create_shared_child("docs")?.create_shared_child(name)?)
    }

    fn folder(&self) -> Result<Option<Dir>, Error> {
        Ok(Dir::open(self.root.path(), self.kind.directory().into())?)
    }

    #[allow(clippy::type_complexity)]
    fn list(&self, folder: Option<&Dir>) -> Result<(Vec<String>, Vec<(Code, String)>), Error> {
        let (mut files, mut strays) = (Vec::new(), Vec::new());
        for (name, kind) in folder.map(Dir::entries).transpose()?.unwrap_or_default() {
            match kind {
                FileKind::Directory => strays.push((Code::NestedIgnored, name)),
                _ if !is_markdown(&name) || is_reserved(self.kind, &name) => {}
                FileKind::File if is_safe(stem(&name)) && !name.contains('\u{fffd}') => {
                    files.push(name)
                }
                FileKind::File => strays.push((Code::UnsafeName, name)),
                _ => strays.push((Code::SkippedNonRegular, name)),
            }
        }
        Ok((files, strays))
    }
}

pub(crate) fn is_reserved(kind: IndexKind, file: &str) -> bool {
    file.eq_ignore_ascii_case("README.md")
        || kind == IndexKind::Plan && file.eq_ignore_ascii_case(ARCHIVE)
}

impl Contents {
    /// The start of a note, or a whole plan.
    pub(crate) fn page(&self, kind: IndexKind, file: &str) -> Result<String, Error> {
        let Some(folder) = &self.folder else { return Ok(String::new()) };
        let (mut small, mut large) = ([0; page::HEAD], Vec::new());
        let buffer = match kind {
            IndexKind::Memory => small.as_mut_slice(),
            IndexKind::Plan => {
                large.resize(256 << 10, 0);
                large.as_mut_slice()
            }
        };
        Ok(encoding_rs::UTF_8.decode(folder.read_head(file, buffer)?).0.into_owned())
    }

    /// What each note declares, in the order of the files.
    pub(crate) fn summaries(&self, kind: IndexKind) -> Result<Vec<Option<String>>, Error> {
        let declared = |file: &String| match kind {
            IndexKind::Memory => Ok(page::declared_summary(&self.page(kind, file)?)),
            IndexKind::Plan => Ok(None),
        };
        self.files.iter().map(declared).collect()
    }

    pub(crate) fn position(&self, file: &str) -> Option<usize> {
        self.files.binary_search_by(|other| other.as_str().cmp(file)).ok()
    }
}

impl Text {
    pub(crate) fn as_str(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    fn read(dir: &Dir, name: &str) -> Result<Self, Error> {
        Ok(match dir.read(name, MAX_INDEX_BYTES)?.map(String::from_utf8) {
            None => Self::default(),
            Some(Ok(text)) => Self { is_exact: !text.contains('\0'), text: Some(text) },
            Some(Err(other)) => Self {
                text: Some(encoding_rs::UTF_8.decode(other.as_bytes()).0.into()),
                is_exact: false,
            },
        })
    }

    /// Whether it may be replaced without losing a byte.
    pub(crate) fn ensure_exact(&self, path: impl Into<Utf8PathBuf>) -> Result<(), Error> {
        if self.is_exact || self.text.is_none() {
            Ok(())
        } else {
            Err(Error::Encoding(path.into()))
        }
    }
}

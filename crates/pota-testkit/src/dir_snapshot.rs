//! Records the files, modes and links below a folder, so that a test can compare or restore them.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use camino::{Utf8Path, Utf8PathBuf};

#[derive(Clone, Debug, PartialEq)]
pub struct DirSnapshot(BTreeMap<Utf8PathBuf, Node>);

#[derive(Clone, Debug, PartialEq)]
enum Node {
    Folder { mode: u32 },
    File { mode: u32, bytes: Vec<u8> },
    Link(Utf8PathBuf),
}

impl DirSnapshot {
    pub fn of(root: &Utf8Path) -> Self {
        let mut nodes = BTreeMap::new();
        let mut folders = vec![root.to_owned()];
        while let Some(folder) = folders.pop() {
            for entry in folder.read_dir_utf8().unwrap() {
                let path = entry.unwrap().into_path();
                let metadata = path.symlink_metadata().unwrap();
                let mode = metadata.permissions().mode() & 0o7777;
                let node = if metadata.is_symlink() {
                    Node::Link(path.read_link_utf8().unwrap())
                } else if metadata.is_dir() {
                    folders.push(path.clone());
                    Node::Folder { mode }
                } else {
                    Node::File { mode, bytes: fs::read(&path).unwrap() }
                };
                nodes.insert(path.strip_prefix(root).unwrap().to_owned(), node);
            }
        }
        Self(nodes)
    }

    /// Leaves out `path` and everything below it.
    #[must_use]
    pub fn without(mut self, path: &str) -> Self {
        self.0.retain(|other, _| !other.starts_with(path));
        self
    }

    /// Leaves out the lines of the file at `path` that contain `text`, and its line endings.
    #[must_use]
    pub fn without_lines(mut self, path: &str, text: &str) -> Self {
        if let Some(Node::File { bytes, .. }) = self.0.get_mut(Utf8Path::new(path)) {
            let whole = String::from_utf8_lossy(bytes).into_owned();
            *bytes = whole.lines().filter(|line| !line.contains(text)).collect::<String>().into();
        }
        self
    }

    /// The paths that were changed, removed or added in `other`.
    pub fn differences<'a>(&'a self, other: &'a Self) -> Vec<&'a str> {
        let added = other.0.keys().filter(|path| !self.0.contains_key(*path));
        let changed = self.0.keys().filter(|path| self.0.get(*path) != other.0.get(*path));
        changed.chain(added).map(|path| path.as_str()).collect()
    }

    #[track_caller]
    pub fn assert_same(&self, other: &Self) {
        assert_eq!(self.differences(other), [""; 0]);
    }

    /// Replaces everything below `root` with what was recorded.
    pub fn restore(&self, root: &Utf8Path) {
        fs::remove_dir_all(root).unwrap();
        fs::create_dir(root).unwrap();
        for (path, node) in &self.0 {
            let path = root.join(path);
            let mode = match node {
                Node::Folder { mode } => {
                    fs::create_dir(&path).unwrap();
                    mode
                }
                Node::File { mode, bytes } => {
                    fs::write(&path, bytes).unwrap();
                    mode
                }
                Node::Link(target) => {
                    std::os::unix::fs::symlink(target, &path).unwrap();
                    continue;
                }
            };
            fs::set_permissions(&path, fs::Permissions::from_mode(*mode)).unwrap();
        }
    }
}

//! Reads the folders of a tree for a checkpoint's [`Details`].
//!
//! It does not ask why a file is missing from the snapshot. So it also covers rules that are kept
//! outside the tree, such as `.git/info/exclude`.

use std::collections::{BTreeMap, HashSet};
use std::convert::Infallible;

use pota_fs::{FileKind, is_version_control_path, ok_or_log};

use crate::details::{Details, KINDS_WITH_MODES, as_folder};
use crate::entry::{self, Entry, folders_above, join};
use crate::{Manifest, Tree, for_chunks_of};

/// A folder with no file in the snapshot, such as `node_modules`, is recorded as a whole if it has
/// more entries than this.
const MAX_ENTRIES_LEFT_OUT: usize = 200;

/// What was found in one folder that leads to files of the snapshot.
#[derive(Default)]
struct Findings {
    /// The files of the snapshot, and the folders that lead to them.
    modes: Vec<(Box<[u8]>, FileKind, u32)>,
    other_folders: Vec<(Box<[u8]>, u32)>,
    left_out: Vec<Box<[u8]>>,
}

impl Tree {
    /// Reads the modes of the files of `manifest`, and the names of the files around them.
    pub(crate) fn survey(&self, manifest: &Manifest) -> Details {
        let entries = manifest.snapshot_entries();
        let mut folders = HashSet::from([b"".as_slice()]);
        for entry in &entries {
            for folder in folders_above(&entry.path) {
                if !folders.insert(folder) {
                    break;
                }
            }
        }
        let mut all: Vec<_> = folders.iter().map(|folder| (*folder, Findings::default())).collect();
        let Ok(()) = for_chunks_of(16, &mut all, |chunk| {
            for (folder, findings) in chunk {
                self.survey_folder(folder, &entries, &folders, findings);
            }
            Ok::<_, Infallible>(())
        });

        let usual_modes = KINDS_WITH_MODES.map(|wanted| {
            let modes = all.iter().flat_map(|(_, findings)| &findings.modes);
            most_frequent(modes.filter(|(_, kind, _)| *kind == wanted).map(|(_, _, mode)| *mode))
        });
        let mut details = Details { usual_modes, ..Details::default() };
        for (_, findings) in all {
            for (path, kind, mode) in findings.modes {
                let mut usual = KINDS_WITH_MODES.into_iter().zip(usual_modes);
                if usual.any(|usual| usual.0 == kind && usual.1 != mode) {
                    details.modes.insert(path, mode);
                }
            }
            details.modes.extend(findings.other_folders);
            details.left_out.extend(findings.left_out);
        }
        details
    }

    fn survey_folder(
        &self,
        folder: &[u8],
        entries: &[Entry],
        folders: &HashSet<&[u8]>,
        findings: &mut Findings,
    ) {
        let Some(children) = self.children_with_modes(folder, usize::MAX) else {
            findings.left_out.push(as_folder(folder));
            return;
        };
        for (name, kind, mode) in children {
            let path = join(folder, &name);
            if kind != FileKind::Directory {
                match entry::find(entries, &path) {
                    Some(_) => findings.modes.push((path, kind, mode)),
                    None => findings.left_out.push(path),
                }
            } else if folders.contains(&*path) {
                findings.modes.push((as_folder(&path), kind, mode));
            } else if !is_version_control_path(&name) {
                findings.other_folders.push((as_folder(&path), mode));
                match self.survey_other_folder(&path) {
                    Some(inside) => {
                        findings.other_folders.extend(inside.other_folders);
                        findings.left_out.extend(inside.left_out);
                    }
                    None => findings.left_out.push(as_folder(&path)),
                }
            }
        }
    }

    /// Lists a folder that has no file in the snapshot, unless it is too large or unreadable.
    fn survey_other_folder(&self, top: &[u8]) -> Option<Findings> {
        let mut findings = Findings::default();
        let mut room = MAX_ENTRIES_LEFT_OUT;
        let mut folders = vec![Box::<[u8]>::from(top)];
        while let Some(folder) = folders.pop() {
            let children = self.children_with_modes(&folder, room + 1)?;
            room = room.checked_sub(children.len())?;
            for (name, kind, mode) in children {
                let path = join(&folder, &name);
                if kind == FileKind::Directory {
                    findings.other_folders.push((as_folder(&path), mode));
                    folders.push(path);
                } else {
                    findings.left_out.push(path);
                }
            }
        }
        Some(findings)
    }

    fn children_with_modes(
        &self,
        folder: &[u8],
        limit: usize,
    ) -> Option<Vec<(Vec<u8>, FileKind, u32)>> {
        let listed = self.checkout.list_with_modes(folder, limit);
        let listed = listed.map_err(|error| self.checkout.error("list", folder, error));
        ok_or_log(listed, "any file may have been in the folder, so a restore removes none there")
    }
}

/// The most frequent of the `modes`, or 0 if there are none.
fn most_frequent(modes: impl Iterator<Item = u32>) -> u32 {
    let mut counts = BTreeMap::<_, usize>::new();
    for mode in modes {
        *counts.entry(mode).or_default() += 1;
    }
    counts.into_iter().max_by_key(|(_, count)| *count).map_or(0, |(mode, _)| mode)
}

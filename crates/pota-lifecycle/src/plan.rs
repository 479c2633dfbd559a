//! Compares a blueprint with the manifest and the disk. It only reads.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use pota_fs::user_files::{self, Content};
use serde::Serialize;

use crate::journal::{self, Edit, Journal, Swap};
use crate::manifest::{self, Mark, Target};
use crate::settings::{self, Claim, SettingsPatch, Text};
use crate::{Blueprint, Conflict, Error, InstallRoot, MANIFEST, Manifest, retention};

/// What to do about a file that is not as pota left it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    Refuse,
    /// Move it to a backup.
    Force,
    /// Leave every file that exists, and put back only those that are missing.
    Restore,
}

#[derive(Debug, Default)]
pub struct Plan {
    pub changes: Vec<Change>,
    /// Lines about pota in a host's settings that pota did not write, and so does not remove.
    pub left_behind: Vec<(Utf8PathBuf, String)>,
    pub(crate) journal: Journal,
    pub(crate) staged: Vec<(Utf8PathBuf, Content)>,
    /// How many of the journal's calls come before the files.
    pub(crate) calls_before: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    pub action: Action,
    /// A real path, or a command line.
    pub target: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Create,
    Replace,
    Remove,
    Edit,
    /// A copy of a file that was in the way is created.
    Backup,
    Run,
}

struct Planner {
    plan: Plan,
    policy: Policy,
    backups: Utf8PathBuf,
    /// By real path, since two hosts may share a folder.
    owned: BTreeMap<Utf8PathBuf, Mark>,
    folders: BTreeSet<Utf8PathBuf>,
    conflicts: Vec<(Utf8PathBuf, Conflict)>,
}

impl InstallRoot<'_> {
    /// How to get from the installation `old` to `blueprint`.
    pub fn plan(
        &self,
        old: Option<&Manifest>,
        mut blueprint: Blueprint,
        policy: Policy,
        now: SystemTime,
    ) -> Result<Plan, Error> {
        let now = Timestamp::try_from(now).unwrap_or_default();
        let owned = old.into_iter().flat_map(Manifest::all_targets);
        let owned = owned
            .map(|target| Ok((user_files::resolve_folder_of(&target.path)?, target.mark.clone())));
        let mut planner = Planner {
            plan: Plan::default(),
            policy,
            backups: self.home.join("backups").join(now.strftime("%Y%m%dT%H%M%S%.3fZ").to_string()),
            owned: owned.collect::<Result<_, Error>>()?,
            folders: old.map(|old| old.folders.clone()).unwrap_or_default(),
            conflicts: Vec::new(),
        };
        let journal = &mut planner.plan.journal;
        (journal.schema_version, journal.id) =
            (journal::SCHEMA, now.as_millisecond().unsigned_abs());
        planner.plan.calls_before = blueprint.calls_before.len();
        journal.calls = [blueprint.calls_before, blueprint.calls_after].concat();

        for path in old.iter().flat_map(|old| old.displaced.iter().flatten()) {
            user_files::read(path)?.iter().for_each(|found| planner.back_up(path, found));
        }
        let mut spared = old.map(|old| old.spared.clone()).unwrap_or_default();
        spared.retain(|path| policy != Policy::Force && path.exists());
        blueprint.files.retain(|file| !spared.iter().any(|path| file.path.starts_with(path)));
        let (mut targets, mut seen) = (Vec::new(), BTreeSet::new());
        for file in blueprint.files {
            let real = user_files::resolve_folder_of(&file.path)?;
            if seen.insert(real.clone()) {
                planner.own_folders_of(&file.path);
                let mark = planner.put(real, file.content)?;
                targets.push(Target { path: file.path, mark, tenure: file.tenure });
            }
        }
        let versions = old.zip(blueprint.identity.as_ref());
        let retained =
            versions.map(|(old, new)| retention::retained(old, &new.version, &targets, now));
        let retained = retained.unwrap_or_default();
        for target in retained.iter().flat_map(|earlier| &earlier.targets) {
            seen.insert(user_files::resolve_folder_of(&target.path)?);
        }
        let unwanted: Vec<_> =
            planner.owned.keys().filter(|path| !seen.contains(*path)).cloned().collect();
        unwanted.into_iter().try_for_each(|path| planner.remove(path))?;

        let mut claims = old.map(|old| old.settings.clone()).unwrap_or_default();
        let mut settings = BTreeMap::new();
        while let Some((path, wish)) = blueprint.settings.pop_first() {
            let claim = planner.edit(&path, claims.remove(&path), &wish)?;
            settings.extend(claim.map(|claim| (path, claim)));
        }
        for (path, claim) in claims {
            let wish = SettingsPatch::nothing(claim.format);
            planner.edit(&path, Some(claim), &wish)?;
        }
        if !planner.conflicts.is_empty() {
            return Err(Error::Conflicts(planner.conflicts));
        }
        for folder in &blueprint.folders {
            planner.create_folders(&user_files::resolve(folder)?);
        }

        let paths = targets.iter().chain(retained.iter().flat_map(|earlier| &earlier.targets));
        let folders =
            planner.retire_folders(paths.map(|target| &target.path).chain(settings.keys()))?;
        planner.plan.journal.leftovers.extend(blueprint.litter);
        let manifest = blueprint.identity.map(|identity| Manifest {
            schema_version: manifest::SCHEMA,
            installed_at: old
                .filter(|old| old.identity.version == identity.version)
                .map_or(now, |old| old.installed_at),
            identity,
            targets,
            retained,
            folders,
            settings,
            spared,
            displaced: None,
        });
        planner.conclude(self.home.join(MANIFEST), old, manifest.as_ref())
    }
}

impl Planner {
    /// Returns the mark that the manifest is to have for `path`.
    fn put(&mut self, path: Utf8PathBuf, content: Content) -> Result<Mark, Error> {
        let (found, wanted) = (user_files::read(&path)?, Mark::of(&content));
        let mark = found.as_ref().map(Mark::of);
        if self.policy == Policy::Restore
            && mark.as_ref().is_some_and(|mark| mark.digest != wanted.digest)
        {
            return Ok(self.owned.get(&path).cloned().unwrap_or(wanted));
        }
        let is_right = mark.as_ref() == Some(&wanted);
        if !(is_right && self.owned.contains_key(&path)) {
            found.iter().for_each(|found| self.make_way(&path, found));
        }
        if !is_right {
            self.swap(path, found, Some(content));
        }
        Ok(wanted)
    }

    fn remove(&mut self, path: Utf8PathBuf) -> Result<(), Error> {
        if let Some(found) = user_files::read(&path)? {
            self.make_way(&path, &found);
            self.swap(path, Some(found), None);
        }
        Ok(())
    }

    fn make_way(&mut self, path: &Utf8Path, found: &Content) {
        let conflict = match self.owned.get(path) {
            Some(mark) if mark.digest == Mark::of(found).digest => return,
            Some(_) => Conflict::Edited,
            None => Conflict::Foreign,
        };
        match self.policy {
            Policy::Force => self.back_up(path, found),
            Policy::Refuse | Policy::Restore => self.conflicts.push((path.to_owned(), conflict)),
        }
    }

    fn back_up(&mut self, path: &Utf8Path, found: &Content) {
        let copy = self.backups.join(path.as_str().trim_start_matches('/'));
        self.swap(copy, None, Some(found.clone()));
        self.plan.changes.last_mut().into_iter().for_each(|change| change.action = Action::Backup);
    }

    fn swap(&mut self, path: Utf8PathBuf, before: Option<Content>, after: Option<Content>) {
        let marks = (before.as_ref().map(Mark::of), after.as_ref().map(Mark::of));
        let action = match marks {
            (None, _) => Action::Create,
            (_, None) => Action::Remove,
            _ => Action::Replace,
        };
        self.note(action, &path);
        path.parent().into_iter().for_each(|folder| self.create_folders(folder));
        let Plan { journal, staged, .. } = &mut self.plan;
        // A file that is removed becomes its own backup.
        staged.extend(before.filter(|_| after.is_some()).map(|old| (journal.old_of(&path), old)));
        staged.extend(after.map(|new| (journal.new_of(&path), new)));
        journal.swaps.push(Swap { path, before: marks.0, after: marks.1 });
    }

    /// Returns the claim that the manifest is to have for `path`.
    fn edit(
        &mut self,
        path: &Utf8Path,
        old: Option<Claim>,
        wish: &SettingsPatch,
    ) -> Result<Option<Claim>, Error> {
        let real = user_files::resolve(path)?;
        let found = user_files::read(&real)?;
        let text = Text::of(&real, found.clone())?;
        let intent = settings::plan(&text, old, wish, self.policy)?;
        let is_changed = intent.text != text.text;
        if is_changed || wish.is_written_by_host {
            if !user_files::is_replaceable(&real) {
                return Err(intent.by_hand(&real, "it is read-only, or has several hard links"));
            }
            if is_changed {
                self.note(Action::Edit, &real);
            }
            found.iter().filter(|_| intent.overwrites).for_each(|found| self.back_up(&real, found));
            self.own_folders_of(path);
            real.parent().into_iter().for_each(|folder| self.create_folders(folder));
            let Plan { journal, staged, .. } = &mut self.plan;
            let before = found.as_ref().map(Mark::of);
            staged.extend(found.map(|old| (journal.old_of(&real), old)));
            journal.edits.push(Edit {
                path: real.clone(),
                before,
                from: intent.from,
                to: intent.to.clone(),
            });
        }
        self.plan.left_behind.extend(intent.left_behind.map(|lines| (real, lines)));
        Ok(Some(intent.to).filter(|_| !wish.is_nothing()))
    }

    /// Gives the folders that stay pota's. Each of the others goes if it is empty.
    fn retire_folders<'a>(
        &mut self,
        paths: impl Iterator<Item = &'a Utf8PathBuf>,
    ) -> Result<BTreeSet<Utf8PathBuf>, Error> {
        let needed: BTreeSet<_> = paths.flat_map(|path| path.ancestors()).collect();
        let (kept, retired): (BTreeSet<_>, BTreeSet<_>) =
            self.folders.iter().cloned().partition(|folder| needed.contains(folder.as_path()));
        for folder in retired.iter().filter(|folder| folder.is_dir() && !folder.is_symlink()) {
            self.plan.journal.leftovers.insert(user_files::resolve(folder)?);
        }
        Ok(kept)
    }

    fn conclude(
        mut self,
        path: Utf8PathBuf,
        old: Option<&Manifest>,
        new: Option<&Manifest>,
    ) -> Result<Plan, Error> {
        if old != new {
            let found = user_files::read(&path)?;
            // One that could not be read is kept.
            found.iter().filter(|_| old.is_none()).for_each(|found| self.back_up(&path, found));
            self.swap(path, found, new.map(manifest::stored));
        }
        let calls = self.plan.journal.calls.iter();
        let runs = calls
            .map(|call| Change { action: Action::Run, target: call.client.line(&call.arguments) });
        self.plan.changes.extend(runs);
        Ok(self.plan)
    }

    fn own_folders_of(&mut self, path: &Utf8Path) {
        let missing = path.ancestors().skip(1).take_while(|folder| !folder.exists());
        self.folders.extend(missing.map(Utf8Path::to_owned));
    }

    fn create_folders(&mut self, folder: &Utf8Path) {
        let missing = folder.ancestors().take_while(|folder| !folder.exists());
        self.plan.journal.created_folders.extend(missing.map(Utf8Path::to_owned));
    }

    fn note(&mut self, action: Action, path: &Utf8Path) {
        self.plan.changes.push(Change { action, target: path.to_string() });
    }
}

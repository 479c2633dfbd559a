//! Builds a scratch tree of a test's project, and runs shell scripts in it.

use std::time::{Duration, Instant, SystemTime};

use pota_config::{CheckSpec, ScratchSettings};
use pota_exec::{CancelToken, Environment};
use pota_fs::FileKind;
use pota_scratch::{Error, Isolation, Replacement, Request, ScratchTree, with_scratch_tree};
use pota_testkit::{Ran, Scratch};
use pota_tree::Tree;

pub(crate) struct Project {
    pub(crate) scratch: Scratch,
    pub(crate) settings: ScratchSettings,
    /// The root, relative to the project's folder.
    pub(crate) root: &'static str,
}

impl std::ops::Deref for Project {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.scratch
    }
}

impl Project {
    pub(crate) fn new(scratch: Scratch) -> Self {
        Self { scratch, settings: ScratchSettings::default(), root: "" }
    }

    pub(crate) fn try_with<T>(
        &self,
        replacements: &[Replacement],
        work: impl FnOnce(&ScratchTree) -> T,
    ) -> Result<T, Error> {
        let environment = Environment::from_iter(self.variables());
        let root = self.scratch.root().join(self.root);
        let tree = Tree::open(&self.pota_home(), &root, environment.clone(), SystemTime::now)?;
        let request = Request {
            tree: &tree,
            manifest: &tree.scan(&[], Instant::now() + Duration::from_secs(60))?,
            replacements,
            settings: &self.settings,
            environment: &environment,
            cancel: &CancelToken::default(),
        };
        with_scratch_tree(&request, work)
    }

    /// Runs a script that has to succeed. Returns its output, and the isolation after it. It also
    /// asserts that the script has left the checkout alone.
    #[track_caller]
    pub(crate) fn run_on(&self, replacements: &[Replacement], script: &str) -> (String, Isolation) {
        let before = self.file_times();
        let result =
            self.try_with(replacements, |tree| (run(tree, script), tree.isolation().clone()));
        let (ran, isolation) = result.unwrap();
        let after = self.file_times();
        let changed: Vec<_> =
            after.iter().filter(|line| before.binary_search(line).is_err()).collect();
        assert_eq!(changed, [""; 0], "the checkout has changed");
        (ran.ok().stdout.trim().to_owned(), isolation)
    }

    #[track_caller]
    pub(crate) fn assert_shown(&self, replacements: &[Replacement], script: &str, output: &str) {
        assert_eq!(self.run_on(replacements, script), (output.to_owned(), Isolation::Shown));
    }

    #[track_caller]
    pub(crate) fn assert_unknown(&self, replacements: &[Replacement], script: &str, cause: &str) {
        match self.run_on(replacements, script) {
            (_, Isolation::Unknown(text)) => assert!(text.contains(cause), "{text}"),
            (output, Isolation::Shown) => panic!("isolation is shown, with the output {output:?}"),
        }
    }

    /// Every path of the checkout with the time of its last change, sorted.
    fn file_times(&self) -> Vec<String> {
        use std::os::unix::fs::MetadataExt;
        let mut lines = Vec::new();
        let mut pending = vec![self.scratch.root().into_std_path_buf()];
        while let Some(path) = pending.pop() {
            let metadata = path.symlink_metadata().unwrap();
            lines.push(format!("{path:?} {} {}", metadata.mtime(), metadata.mtime_nsec()));
            if metadata.is_dir() {
                pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            }
        }
        lines.sort();
        lines
    }
}

pub(crate) fn run(tree: &ScratchTree, script: &str) -> Ran {
    let spec = CheckSpec::new("check", ["sh", "-ec", script].map(String::from).into());
    Ran::of(&mut tree.environment().command_in(tree.root(), &tree.redirect(&spec).argv))
}

pub(crate) fn file(path: &str, text: &str) -> Replacement {
    Replacement { path: path.into(), content: Some((FileKind::File, text.into())) }
}

//! Keeps a worktree's goal under pota's home.
//!
//! Every change is made under a lock and lands in one atomic write. Reading takes no lock and
//! writes nothing. No link below the home is followed.

mod archive;
mod corrupt;
mod error;
mod revise;

use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use pota_fs::{Cause, Dir, Durability, Worktree};

pub use archive::History;
pub use error::StoreError;

use crate::format::{self, FormatError, SCHEMA};
use crate::{MemoryPromotion, RecordedBy, Refusal, State};

const STATE: &str = "state.json";
const LAST: &str = "last.json";
const TIMEOUT: Duration = Duration::from_secs(15);
const READ_LIMIT: u64 = 64 << 20;
/// Lower, so that a goal that can no longer grow can still be ended.
const GROWTH_LIMIT: usize = 60 << 20;

/// The goal and the history of one worktree.
///
/// ```no_run
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let store = pota_goal::Store::find("/home/me/.pota".into(), "/home/me/shop/src".into())?;
/// if let Some(state) = store.load()? {
///     println!("{} is {}", state.goal().title, state.goal().status);
///     store.update(|state| state.pause(Some("lunch"), std::time::SystemTime::now().into()))?;
/// }
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Store {
    home: Utf8PathBuf,
    worktree: Worktree,
}

/// A change that has been stored.
#[derive(Debug)]
#[non_exhaustive]
pub struct Updated<T> {
    /// The goal as it is now.
    pub state: State,
    /// What the change returned.
    pub value: T,
    /// What the plan says should be remembered, if the goal has ended.
    pub memory_promotion: Option<MemoryPromotion>,
    /// Trouble that did not stop the change, such as a history that could not be written.
    pub warnings: Vec<StoreError>,
}

struct Loaded {
    state: State,
    /// The file's bytes, if they are in an older schema.
    original: Option<Vec<u8>>,
}

impl Store {
    /// The store of the worktree whose root is `root`. `home` is usually `~/.pota`.
    pub fn at(home: &Utf8Path, root: &Utf8Path) -> Result<Self, StoreError> {
        Ok(Self { home: home.to_owned(), worktree: Worktree::at(root).map_err(StoreError::other)? })
    }

    /// The store of the checkout that `folder` is in, or of `folder` itself outside git.
    pub fn around(home: &Utf8Path, folder: &Utf8Path) -> Result<Self, StoreError> {
        Ok(Self {
            home: home.to_owned(),
            worktree: Worktree::around(folder).map_err(StoreError::other)?,
        })
    }

    /// The store whose goal counts in `folder`. That is [`Store::around`], except that a submodule
    /// or a folder outside git that has no goal takes the goal of what it is a part of.
    pub fn find(home: &Utf8Path, folder: &Utf8Path) -> Result<Self, StoreError> {
        let nearest = Self::around(home, folder)?;
        let enclosing = |store: &Self| {
            Some(Self { home: home.to_owned(), worktree: store.worktree.enclosing()? })
        };
        let mut ended = None;
        for store in std::iter::successors(Some(nearest.clone()), enclosing) {
            match store.dir()? {
                Some(dir) if dir.contains(STATE) => return Ok(store),
                Some(dir) if dir.contains(LAST) => ended = ended.or(Some(store)),
                _ => {}
            }
        }
        Ok(ended.unwrap_or(nearest))
    }

    /// Pota's home.
    pub fn home(&self) -> &Utf8Path {
        &self.home
    }

    /// The root of the worktree.
    pub fn root(&self) -> &Utf8Path {
        self.worktree.root()
    }

    /// The folder that holds this worktree's state. It may not exist yet.
    pub fn path(&self) -> Utf8PathBuf {
        self.home.join(self.worktree.state_path())
    }

    /// The open goal.
    pub fn load(&self) -> Result<Option<State>, StoreError> {
        let Some(dir) = self.dir()? else { return Ok(None) };
        Ok(read(&dir, STATE)?
            .map(|loaded| loaded.state)
            .filter(|state| !state.goal.status.has_ended()))
    }

    /// The open goal, or else the one that ended last.
    pub fn latest(&self) -> Result<Option<State>, StoreError> {
        let Some(dir) = self.dir()? else { return Ok(None) };
        let loaded = match read(&dir, STATE)? {
            None => read(&dir, LAST)?,
            open => open,
        };
        Ok(loaded.map(|loaded| loaded.state))
    }

    /// The open goals of every worktree under `home`, less any that cannot be read.
    pub fn all_open(home: &Utf8Path) -> Result<Vec<State>, StoreError> {
        corrupt::visit(home, |dir| {
            Ok(read(dir, STATE)
                .ok()
                .flatten()
                .map(|loaded| loaded.state)
                .filter(|state| !state.goal.status.has_ended()))
        })
    }

    /// Stores a new goal, unless one is open.
    pub fn start(&self, mut state: State) -> Result<Updated<()>, StoreError> {
        let dir =
            Dir::create(&self.home, &self.worktree.state_path()).map_err(StoreError::writing)?;
        locked(&dir, || {
            let mut warnings = Vec::new();
            match read(&dir, STATE)? {
                Some(Loaded { state, .. }) if !state.goal.status.has_ended() => {
                    return Err(StoreError::GoalExists {
                        title: state.goal.title,
                        status: state.goal.status,
                    });
                }
                Some(left) => {
                    keep_original(&dir, &left)?;
                    warnings = archive::file(
                        &dir,
                        &left.state,
                        self.memory_promotion(&left.state),
                        RecordedBy::Start,
                    );
                }
                None => {}
            }
            self.write(&dir, &mut state)?;
            warnings.extend(dir.remove(LAST).err().map(StoreError::writing));
            Ok(Updated { state, value: (), memory_promotion: None, warnings })
        })
    }

    /// Changes the open goal. If that ends it, it is moved to the history.
    ///
    /// `change` runs under the lock, so it must be quick, and must not start `pota`.
    pub fn update<T>(
        &self,
        change: impl FnOnce(&mut State) -> Result<T, Refusal>,
    ) -> Result<Updated<T>, StoreError> {
        let dir = self.dir()?.filter(|dir| dir.contains(STATE)).ok_or(StoreError::NoGoal)?;
        locked(&dir, || {
            let open = read(&dir, STATE)?.filter(|loaded| !loaded.state.goal.status.has_ended());
            let mut loaded = open.ok_or(StoreError::NoGoal)?;
            let value = change(&mut loaded.state)?;
            keep_original(&dir, &loaded)?;
            let mut state = loaded.state;
            self.write(&dir, &mut state)?;
            // The write above is what ends the goal. If we die before it is filed, the next start files it.
            let memory_promotion =
                state.goal.status.has_ended().then(|| self.memory_promotion(&state));
            let file = |promotion| archive::file(&dir, &state, promotion, RecordedBy::Transition);
            let warnings = memory_promotion.map(file).unwrap_or_default();
            Ok(Updated { state, value, memory_promotion, warnings })
        })
    }

    /// Fails as a change would if the folder is read-only, as it is in some sandboxes.
    pub fn ensure_writable(&self) -> Result<(), StoreError> {
        self.dir()?.ok_or(StoreError::NoGoal)?.probe_write().map_err(StoreError::writing)
    }

    fn dir(&self) -> Result<Option<Dir>, StoreError> {
        Dir::open(&self.home, &self.worktree.state_path()).map_err(StoreError::other)
    }

    fn write(&self, dir: &Dir, state: &mut State) -> Result<(), StoreError> {
        state.goal.worktree_id = Some(self.worktree.id());
        state.goal.worktree_root = Some(self.root().to_string());
        let json = state.to_json();
        let limit = if state.goal.status.has_ended() { READ_LIMIT as usize } else { GROWTH_LIMIT };
        if json.len() > limit {
            return Err(StoreError::TooLarge { limit });
        }
        dir.replace(STATE, json.as_bytes(), Durability::Synced).map_err(StoreError::writing)
    }

    fn memory_promotion(&self, state: &State) -> MemoryPromotion {
        let read = || {
            let plan = Utf8PathBuf::from(
                state.goal.plan_id.as_ref()?.parse::<crate::TreePath>().ok()?.as_str(),
            );
            Dir::open(self.root(), plan.parent()?).ok()??.read(plan.file_name()?, 512 << 10).ok()?
        };
        read()
            .map(|bytes| MemoryPromotion::of_plan(&encoding_rs::UTF_8.decode(&bytes).0))
            .unwrap_or_default()
    }
}

fn locked<T>(dir: &Dir, work: impl FnOnce() -> Result<T, StoreError>) -> Result<T, StoreError> {
    dir.with_lock("lock", TIMEOUT, work).map_err(StoreError::writing)?
}

fn read(dir: &Dir, name: &str) -> Result<Option<Loaded>, StoreError> {
    let path = || dir.path().join(name);
    let bytes = match dir.read(name, READ_LIMIT) {
        Ok(Some(bytes)) => bytes,
        Ok(None) => return Ok(None),
        Err(error @ pota_fs::Error { cause: Cause::Io(_), .. }) => {
            return Err(StoreError::other(error));
        }
        Err(error) => {
            return Err(StoreError::Corrupt { path: path(), problem: error.cause.to_string() });
        }
    };
    match format::parse(&bytes) {
        Ok((state, schema)) => {
            Ok(Some(Loaded { state, original: (schema < SCHEMA).then_some(bytes) }))
        }
        Err(FormatError::Newer { schema }) => Err(StoreError::Newer { path: path(), schema }),
        Err(FormatError::Corrupt(problem)) => Err(StoreError::Corrupt { path: path(), problem }),
    }
}

fn keep_original(dir: &Dir, loaded: &Loaded) -> Result<(), StoreError> {
    let Some(bytes) = &loaded.original else { return Ok(()) };
    let name = format!("{STATE}.{}.original", loaded.state.goal.id);
    dir.replace(&name, bytes, Durability::Synced).map_err(StoreError::writing)
}

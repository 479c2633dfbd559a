//! A completed goal can take new runs and waivers, so that it can be proven on a later tree.

use pota_fs::Durability;

use super::files::{LAST_FILE, STATE_FILE, locked, read};
use super::{Store, StoreError, Updated, archive};
use crate::{GoalStatus, Refusal, State};

impl Store {
    /// The open goal, or else the last completed one as if it were open again.
    pub fn revisable(&self) -> Result<State, StoreError> {
        let mut state = self
            .latest()?
            .filter(|state| state.goal.status != GoalStatus::Cancelled)
            .ok_or(StoreError::NoGoal)?;
        if state.goal.status == GoalStatus::Completed {
            state.goal.status = GoalStatus::Active;
        }
        Ok(state)
    }

    /// Changes the goal that [`Store::revisable`] gives. A completed one stays completed.
    pub fn revise<T>(
        &self,
        change: impl FnOnce(&mut State) -> Result<T, Refusal>,
    ) -> Result<Updated<T>, StoreError> {
        if self.load()?.is_some() {
            return self.update(change);
        }
        let dir = self.dir()?.ok_or(StoreError::NoGoal)?;
        locked(&dir, || {
            let last = read(&dir, LAST_FILE)?
                .filter(|last| last.state.goal.status == GoalStatus::Completed);
            // Another process may have started a goal before the lock was taken.
            if dir.contains(STATE_FILE) {
                return Err(StoreError::NoGoal);
            }
            let mut state = last.ok_or(StoreError::NoGoal)?.state;
            state.goal.status = GoalStatus::Active;
            let value = change(&mut state)?;
            state.goal.status = GoalStatus::Completed;
            dir.replace(LAST_FILE, state.to_json().as_bytes(), Durability::Synced)
                .map_err(StoreError::writing)?;
            let mut warnings = Vec::new();
            if let Err(error) = archive::save_proof(&dir, &state) {
                warnings.push(StoreError::other(error));
            }
            Ok(Updated { state, value, memory_promotion: None, warnings })
        })
    }
}

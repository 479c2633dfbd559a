//! A completed goal can take new runs and waivers, so that it can be proven on a later tree.

use pota_fs::Durability;

use super::{LAST, Store, StoreError, Updated, archive, locked, read};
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
            let last =
                read(&dir, LAST)?.filter(|last| last.state.goal.status == GoalStatus::Completed);
            let mut state =
                last.filter(|_| !dir.contains(super::STATE)).ok_or(StoreError::NoGoal)?.state;
            state.goal.status = GoalStatus::Active;
            let value = change(&mut state)?;
            state.goal.status = GoalStatus::Completed;
            dir.replace(LAST, state.to_json().as_bytes(), Durability::Synced)
                .map_err(StoreError::writing)?;
            let warnings = archive::keep_proof(&dir, &state)
                .err()
                .map(StoreError::other)
                .into_iter()
                .collect();
            Ok(Updated { state, value, memory_promotion: None, warnings })
        })
    }
}

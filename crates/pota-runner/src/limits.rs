//! Ends a run when its time is up.

use std::sync::mpsc::{self, RecvTimeoutError};

use pota_core::ErrorCode;

use crate::error::{Error, Limit};
use crate::runner::Runner;

impl Runner<'_> {
    /// Calls `work` with a runner that is cancelled once `--max-time` has passed.
    pub(crate) fn within_max_time<T>(
        &self,
        work: impl FnOnce(&Runner) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let Some(max_time) = self.options.max_time else { return work(self) };
        let cancel = &self.cancel.child();
        let result = std::thread::scope(|threads| {
            // The timer ends early when the sender is dropped, which is after the work.
            let (_sender, receiver) = mpsc::channel::<()>();
            threads.spawn(move || {
                if receiver.recv_timeout(max_time) == Err(RecvTimeoutError::Timeout) {
                    cancel.cancel();
                }
            });
            work(&Runner { cancel, ..self.clone() })
        });
        let is_interrupted = match &result {
            Err(Error::Interrupted) => true,
            Err(Error::Core(error)) => *error.code() == ErrorCode::Interrupted,
            _ => false,
        };
        if is_interrupted && cancel.is_cancelled() && !self.cancel.is_cancelled() {
            return Err(Error::Limit(Limit::Time));
        }
        result
    }
}

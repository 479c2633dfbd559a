//! Ends an extra run that hangs, as the test for an endless loop does on the source before its fix.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pota_exec::CancelToken;

/// Runs `work`, and cancels the token that it is given once it has gone for `limit` without calling
/// the function that it is given. A limit on the whole run would also end a first, long build.
pub(super) fn cancel_when_silent<T>(
    limit: Duration,
    parent: &CancelToken,
    work: impl FnOnce(&CancelToken, &dyn Fn()) -> T,
) -> T {
    let token = &parent.child();
    let (sender, receiver) = mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            loop {
                match receiver.recv_timeout(limit) {
                    Ok(()) => {}
                    Err(RecvTimeoutError::Timeout) => return token.cancel(),
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        });
        work(token, &move || {
            if sender.send(()).is_err() {
                log::debug!("the run printed something after it had been cancelled");
            }
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn silent_work_is_cancelled_and_its_parent_is_not() {
        let parent = CancelToken::default();
        cancel_when_silent(Duration::from_millis(1), &parent, |token, _| {
            while !token.is_cancelled() {
                std::thread::yield_now();
            }
        });
        assert!(!parent.is_cancelled());
    }

    #[test]
    fn work_that_ends_does_not_wait_for_the_limit() {
        let work = |token: &CancelToken, _: &dyn Fn()| token.is_cancelled();
        assert!(!cancel_when_silent(Duration::from_secs(86_400), &CancelToken::default(), work));
    }
}

//! Spreads the work of a scan over a few threads.

use std::sync::Mutex;

const CHUNK: usize = 128;
const MAX_THREADS: usize = 8;

/// Like [`for_chunks_of`], with a size that suits work on single files.
pub(crate) fn for_chunks<T: Send, E: Send>(
    items: &mut [T],
    work: impl Fn(&mut [T]) -> Result<(), E> + Sync,
) -> Result<(), E> {
    for_chunks_of(CHUNK, items, work)
}

/// Calls `work` on chunks of `size` neighbouring items, on a few threads. If any call fails, one of
/// the errors is returned.
pub fn for_chunks_of<T: Send, E: Send>(
    size: usize,
    items: &mut [T],
    work: impl Fn(&mut [T]) -> Result<(), E> + Sync,
) -> Result<(), E> {
    if items.is_empty() {
        return Ok(());
    }
    if items.len() <= size {
        return work(items);
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = cores.min(MAX_THREADS).min(items.len().div_ceil(size));
    let chunks = Mutex::new(items.chunks_mut(size));
    // Taking the next chunk cannot panic, so the lock is never poisoned.
    let next_chunk = || chunks.lock().unwrap_or_else(std::sync::PoisonError::into_inner).next();
    let run_worker = || {
        while let Some(chunk) = next_chunk() {
            work(chunk)?;
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let workers: Vec<_> = (1..threads).map(|_| scope.spawn(run_worker)).collect();
        let mut result = run_worker();
        for worker in workers {
            result = result.and(join(worker));
        }
        result
    })
}

/// Waits for a thread, and passes on its panic if it had one.
pub(crate) fn join<T>(thread: std::thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

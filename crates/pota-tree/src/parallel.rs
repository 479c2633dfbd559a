use std::sync::Mutex;

const CHUNK: usize = 128;
const MAX_THREADS: usize = 8;

/// Hands runs of neighbouring items to a few threads. One error is returned if there are any.
pub(crate) fn for_chunks<T: Send, E: Send>(
    items: &mut [T],
    work: impl Fn(&mut [T]) -> Result<(), E> + Sync,
) -> Result<(), E> {
    if items.len() <= CHUNK {
        return work(items);
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    let chunks = Mutex::new(items.chunks_mut(CHUNK));
    let drain = || std::iter::from_fn(|| chunks.lock().ok()?.next()).try_for_each(&work);
    std::thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads).map(|_| scope.spawn(drain)).collect();
        helpers.into_iter().fold(drain(), |result, helper| result.and(join(helper)))
    })
}

pub(crate) fn join<T>(thread: std::thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

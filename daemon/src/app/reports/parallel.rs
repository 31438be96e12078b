//! Shares the reading of many sessions among threads.

/// Fewer items than this are quicker on one thread.
const WORTH_A_THREAD: usize = 32;

/// Maps in order, on several threads if there is enough to share out.
pub fn map<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    if items.len() <= WORTH_A_THREAD {
        return items.iter().map(work).collect();
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let share = items.len().div_ceil(threads).max(WORTH_A_THREAD);
    std::thread::scope(|scope| {
        let mut running = Vec::new();
        for items in items.chunks(share) {
            running.push(scope.spawn(|| items.iter().map(&work).collect::<Vec<_>>()));
        }
        let mut results = Vec::with_capacity(items.len());
        for thread in running {
            results.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    })
}

use std::num::NonZero;

use crate::ImportError;

const MAX_THREADS: usize = 8;
const ITEMS_PER_THREAD: usize = 4;

/// Does `work` on all cores, and gives `take` the results in order. Only a few items are held at a time.
pub(crate) fn in_order<I: Send, O: Send>(
    mut items: impl Iterator<Item = Result<I, ImportError>>,
    work: impl Fn(I) -> Result<O, ImportError> + Sync,
    mut take: impl FnMut(O) -> Result<(), ImportError>,
) -> Result<(), ImportError> {
    let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS);
    loop {
        let results: Vec<_> = std::thread::scope(|scope| {
            let shares = (0..threads)
                .map(|_| items.by_ref().take(ITEMS_PER_THREAD).collect::<Vec<_>>())
                .filter(|share| !share.is_empty());
            let running: Vec<_> = shares
                .map(|share| scope.spawn(|| share.into_iter().map(|item| work(item?)).collect::<Vec<_>>()))
                .collect();
            running
                .into_iter()
                .flat_map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        if results.is_empty() {
            return Ok(());
        }
        results.into_iter().try_for_each(|result| take(result?))?;
    }
}

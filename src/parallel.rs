//! Work on many items at once.

use rayon::prelude::*;

use crate::progress::Progress;

/// Below this many items, starting threads costs more than it saves.
const PARALLEL_FROM: usize = 16;

/// The results, in the order of the items. A terminal shows `stage` while it takes long.
pub fn map_all<T: Sync, U: Send>(
    stage: &'static str,
    items: &[T],
    work: impl Fn(&T) -> U + Send + Sync,
) -> Vec<U> {
    let progress = Progress::new(stage, items.len());
    let work = |item| progress.step(work(item));
    if items.len() < PARALLEL_FROM {
        items.iter().map(work).collect()
    } else {
        items.par_iter().map(work).collect()
    }
}

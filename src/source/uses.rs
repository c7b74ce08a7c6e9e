//! Listens in on the resolvers, to learn what the variables of one file stand for.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use super::{FileId, Span, Text};

const NOBODY: u32 = u32::MAX;
/// A loop may use a variable without end, and nobody reads so many values.
const MOST_USES: usize = 20_000;

// Text knows nothing of the run that it is in, and a process has one run at a time.
static WATCHED: AtomicU32 = AtomicU32::new(NOBODY);
static HEARD: Mutex<Vec<Use>> = Mutex::new(Vec::new());

/// A value that was put in at `at`. Its own place is where it is defined.
pub struct Use {
    pub at: Span,
    pub value: Text,
}

pub(super) fn note(at: Span, value: &Text) {
    let watched = FileId(WATCHED.load(Ordering::Relaxed));
    if watched.0 != NOBODY
        && (at.file == watched || value.place().file == watched)
        && !value.trim().contains('\n')
        && let Ok(mut heard) = HEARD.lock()
        && heard.len() < MOST_USES
    {
        heard.push(Use { at, value: value.clone() });
    }
}

/// The values that `work` puts into a file, or takes from it.
pub fn uses_during<T>(file: FileId, work: impl FnOnce() -> T) -> (T, Vec<Use>) {
    let take = || HEARD.lock().map(|mut heard| std::mem::take(&mut *heard)).unwrap_or_default();
    take();
    WATCHED.store(file.0, Ordering::Relaxed);
    let result = work();
    WATCHED.store(NOBODY, Ordering::Relaxed);
    (result, take())
}

//! Noticing a fork, with no system call.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use once_cell::race::OnceRef;

use crate::seed::seed;

/// It is 0 in a new process, forked or not, until [`Process::current`] sets it.
static GENERATION: OnceRef<'static, AtomicU64> = OnceRef::new();

/// The process that made a value, which a fork's copy of that value can tell from its own.
pub(crate) struct Process {
    /// Random, and shared by the threads of that process.
    pub(crate) generation: u64,
    /// [`GENERATION`], kept here to save a hot path the check that it exists.
    word: &'static AtomicU64,
}

impl Process {
    pub(crate) fn current() -> Self {
        // Threads that race here each make a word, which is harmless, so that none has to wait.
        let word = GENERATION.get_or_init(word_that_forks_clear);
        if word.load(Relaxed) == 0 {
            let random = u64::from_ne_bytes(seed());
            let _ = word.compare_exchange(0, random.max(1), Relaxed, Relaxed);
        }
        Self { generation: word.load(Relaxed), word }
    }

    #[inline]
    pub(crate) fn is_current(&self) -> bool {
        self.word.load(Relaxed) == self.generation
    }
}

#[cfg(unix)]
fn word_that_forks_clear() -> &'static AtomicU64 {
    extern "C" fn in_child() {
        if let Some(generation) = GENERATION.get() {
            generation.store(0, Relaxed);
        }
    }
    // SAFETY: the handler only stores to an atomic. driftflake's own libraries are never unloaded.
    // If a user's is, the C library drops its handlers, or keeps it mapped.
    let failed = unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
    assert_eq!(failed, 0, "there is no memory for a fork handler");

    let page = memmap2::MmapMut::map_anon(size_of::<u64>()).expect("there is memory for a page");
    let word = Box::leak(Box::new(page)).as_mut_ptr();
    // A bare system call runs no handler, so Linux 4.14 and later clear the page themselves.
    #[cfg(target_os = "linux")]
    // SAFETY: the page holds only this word, for which 0 is a valid value.
    let _ = unsafe { rustix::mm::madvise(word.cast(), 1, rustix::mm::Advice::LinuxWipeOnFork) };
    // SAFETY: the page is aligned, zeroed and never unmapped, and nothing else refers to it.
    unsafe { AtomicU64::from_ptr(word.cast()) }
}

#[cfg(not(unix))]
fn word_that_forks_clear() -> &'static AtomicU64 {
    static WORD: AtomicU64 = AtomicU64::new(0);
    &WORD
}

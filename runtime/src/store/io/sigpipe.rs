//! Keeping a dead connection from ending the process.
//!
//! The MySQL, Redis and ZooKeeper clients use `writev`, which raises SIGPIPE where `send` can be told
//! not to. A C program dies of that by default. Apple's sockets are made never to raise it.

use std::{mem, ptr};

use libc::{SIG_BLOCK, SIG_IGN, SIG_UNBLOCK, SIGPIPE, sigset_t, timespec};

/// While it lives, a write to a dead connection on this thread only fails.
pub(super) struct Muted(sigset_t);

impl Muted {
    /// Returns `None` if the process ignores the signal, as Python, Node and Rust do, or if the thread
    /// blocks it, and may be waiting for it.
    pub(super) fn new() -> Option<Self> {
        // SAFETY: these structures are valid when zeroed, and each call gets pointers to live ones.
        // With no new action, `sigaction` only reads.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(SIGPIPE, ptr::null(), &raw mut action);
            if action.sa_sigaction == SIG_IGN {
                return None;
            }
            let [mut only_sigpipe, mut before]: [sigset_t; 2] = mem::zeroed();
            libc::sigemptyset(&raw mut only_sigpipe);
            libc::sigaddset(&raw mut only_sigpipe, SIGPIPE);
            libc::pthread_sigmask(SIG_BLOCK, &raw const only_sigpipe, &raw mut before);
            (libc::sigismember(&raw const before, SIGPIPE) == 0).then(|| Self(only_sigpipe))
        }
    }
}

impl Drop for Muted {
    fn drop(&mut self) {
        let no_wait = timespec::default();
        // SAFETY: the set and the time are live, and both calls take null for what they would report.
        unsafe {
            // This discards the signal, if a write raised it.
            libc::sigtimedwait(&raw const self.0, ptr::null_mut(), &raw const no_wait);
            libc::pthread_sigmask(SIG_UNBLOCK, &raw const self.0, ptr::null_mut());
        }
    }
}

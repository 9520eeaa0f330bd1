//! The format of a state file. docs/design.md describes it too.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use driftflake_core::Rule;

pub(crate) const MAGIC: [u8; 8] = *b"driftflk";
pub(crate) const FORMAT_VERSION: u64 = 1;

/// The file's contents, in the machine's byte order. Zeros are a valid, unstarted file.
///
/// All of it lies in one disk sector, so power loss cannot tear it.
#[repr(C)]
pub(crate) struct Cells {
    pub(crate) magic: Word,
    pub(crate) version: Word,
    /// A hash of the file's name, which spells out the bits that it counts for.
    pub(crate) key: Word,
    /// A tick that no ID has reached. It is synced to disk before any ceiling passes its old value.
    pub(crate) mark: Word,
    /// The highest mark known to be on disk.
    pub(crate) synced_mark: Word,
    /// The highest ceiling of any generator.
    pub(crate) reserved: Word,
    pub(crate) waits: Word,
    pub(crate) rollbacks: Word,
    /// The counter: the position of the next ID. It starts a cache line.
    pub(crate) next: Word,
    /// The clock as last seen, in Unix milliseconds.
    pub(crate) seen_ms: Word,
    /// The file's change time after driftflake's last write, in Unix nanoseconds.
    pub(crate) changed_ns: Word,
    /// A hash of the boot and the file's identity for which `next` is right. It comes last, so a
    /// file that was cut short lacks it.
    pub(crate) stamp: Word,
}

impl Cells {
    /// Whether the words could have been written by driftflake for this key.
    pub(crate) fn is_plausible(&self, key: u64, rule: &Rule) -> bool {
        let is_unset_or = |word: &Word, value| [0, value].contains(&word.get());
        // Read in the reverse of the order in which they rise.
        let (reserved, synced) = (self.reserved.get(), self.synced_mark.get());
        is_unset_or(&self.magic, u64::from_ne_bytes(MAGIC))
            && is_unset_or(&self.version, FORMAT_VERSION)
            && is_unset_or(&self.key, key)
            && reserved <= synced
            && synced <= self.mark.get()
            && self.mark.get() <= tick_limit(rule)
            && rule.tick_of(self.next.get()) as u64 <= tick_limit(rule).saturating_mul(2)
    }

    /// The mark, if it can be believed.
    pub(crate) fn readable_mark(&self, key: u64, rule: &Rule) -> i64 {
        let mark = self.mark.get();
        if self.key.get() == key && mark <= tick_limit(rule) { mark as i64 } else { 0 }
    }

    pub(crate) fn write_header(&self, key: u64) {
        self.key.set(key);
        self.version.set(FORMAT_VERSION);
        self.magic.set(u64::from_ne_bytes(MAGIC));
    }
}

/// The end of the longest layout that can share a file with this one.
fn tick_limit(rule: &Rule) -> u64 {
    1 << (63 - rule.layout().time().shift())
}

/// A sequentially consistent atomic. Under test, each operation lets the scheduler switch threads.
#[derive(Debug, Default)]
#[repr(transparent)]
pub(crate) struct Word(AtomicU64);

impl Word {
    pub(crate) fn new(value: u64) -> Self {
        Self(AtomicU64::new(value))
    }

    #[inline]
    fn atomic(&self) -> &AtomicU64 {
        #[cfg(test)]
        crate::tests::switch_point();
        &self.0
    }

    #[inline]
    pub(crate) fn get(&self) -> u64 {
        self.atomic().load(SeqCst)
    }

    #[inline]
    pub(crate) fn set(&self, value: u64) {
        self.atomic().store(value, SeqCst);
    }

    /// Sets a value whose order among other writes does not matter, with no locked instruction.
    #[inline]
    pub(crate) fn hint(&self, value: u64) {
        self.atomic().store(value, std::sync::atomic::Ordering::Release);
    }

    /// Adds one and returns the value before.
    #[inline]
    pub(crate) fn step(&self) -> u64 {
        self.atomic().fetch_add(1, SeqCst)
    }

    #[inline]
    pub(crate) fn raise(&self, value: u64) {
        self.atomic().fetch_max(value, SeqCst);
    }

    pub(crate) fn set_bits(&self, bits: u64) {
        self.atomic().fetch_or(bits, SeqCst);
    }

    /// Applies `change` unless it declines, and returns the value before.
    pub(crate) fn update(&self, change: impl FnMut(u64) -> Option<u64>) -> Option<u64> {
        self.atomic().try_update(SeqCst, SeqCst, change).ok()
    }

    /// Replaces `old` with `new`, or returns the value found instead.
    #[inline]
    pub(crate) fn replace(&self, old: u64, new: u64) -> Result<u64, u64> {
        self.atomic().compare_exchange(old, new, SeqCst, SeqCst)
    }
}

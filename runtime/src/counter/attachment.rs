//! A generator's hold on one counter. It moves to another when a file is lost or a lease ends.

use std::ptr::NonNull;
use std::sync::Arc;

use driftflake_core::{Now, Rule};

use crate::host::Host;
use crate::lease::{Grant, Tenancy};
use crate::state::{Cells, Home, Mapping, Word};
use crate::window::Window;

/// Where a counter lives, and what reserves time for it.
pub(crate) enum Source {
    /// A fixed worker number.
    File(Arc<Home>, Arc<Mapping>),
    Lease(Arc<Tenancy>, Arc<Grant>),
    /// A repeatable generator. It never runs hot, which would let real time change its IDs.
    Memory(Arc<Mapping>),
}

/// In the order of use, so that a call touches few cache lines.
#[repr(C)]
pub(crate) struct Attachment {
    /// The source's cells, kept here to save the hot path a load.
    cells: NonNull<Cells>,
    /// The rest of one tick that is below the ceiling.
    pub(super) window: Window,
    /// The position of this generator's ceiling. It holds for this counter only.
    pub(super) ceiling: Word,
    /// A position that the counter has reached. Finding it lower means the file was overwritten.
    pub(super) reached: Word,
    pub(crate) source: Source,
    pub(crate) rule: Rule,
}

// SAFETY: the one pointer stands for a `&Cells`, which holds only atomics.
unsafe impl Send for Attachment {}
// SAFETY: as for `Send`.
unsafe impl Sync for Attachment {}

impl Attachment {
    pub(super) fn new(rule: &Rule, source: Source) -> Self {
        let (cells, rule) = match &source {
            Source::File(_, mapping) | Source::Memory(mapping) => (mapping.cells(), *rule),
            Source::Lease(tenancy, grant) => (grant.cells(), tenancy.rule_for(rule, grant)),
        };
        Self {
            cells: cells.into(),
            ceiling: Word::default(),
            reached: Word::default(),
            window: Window::default(),
            rule,
            source,
        }
    }

    #[inline]
    pub(crate) fn cells(&self) -> &Cells {
        // SAFETY: it points into a mapping that `self.source` keeps alive.
        unsafe { self.cells.as_ref() }
    }

    /// The ID of a position that lay outside the window, if it may have one. The window follows it.
    pub(super) fn enter_window(&self, position: u64) -> Option<i64> {
        let reached = self.reached.get();
        let id = self
            .rule
            .id_at(position)
            .filter(|_| (reached..self.ceiling.get()).contains(&position))?;
        self.window.raise(
            position,
            self.rule.end_of_stretch(position),
            id,
            self.rule.sequence_step(),
        );
        Some(id)
    }

    /// The time by which this counter goes.
    pub(crate) fn now(&self, host: &dyn Host) -> Now {
        match &self.source {
            Source::Lease(_, grant) => grant.now(host),
            _ => host.now(),
        }
    }

    /// Reads that time alone, and counts a step back once, whoever sees it first.
    #[inline(always)]
    pub(crate) fn read_clock(&self, host: &dyn Host) -> i64 {
        let cells = self.cells();
        let seen_ms = cells.seen_ms.get();
        let now_us = match &self.source {
            Source::Lease(_, grant) => grant.now(host).unix_us,
            _ => host.unix_us(),
        };
        let now_ms = now_us as u64 / 1000;
        if now_ms > seen_ms {
            cells.seen_ms.hint(now_ms);
        } else if now_ms < seen_ms && cells.seen_ms.replace(seen_ms, now_ms).is_ok() {
            cells.rollbacks.step();
        }
        now_us
    }
}

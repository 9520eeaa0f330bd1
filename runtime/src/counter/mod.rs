//! Taking IDs from the shared counter. Nothing here sleeps or takes a lock.
//!
//! There are three paths, each the fallback of the one before:
//!
//! - *hot*: the coarse clock and one atomic add, for callers at full speed;
//! - *precise*: the precise clock and one compare-and-swap;
//! - *slow* (in `reserve`): raises the ceiling, within a synced mark or a lease.

mod attachment;
mod reserve;

use std::sync::Arc;

use driftflake_core::{Pace, Rule, Run, Stretch};

use crate::host::{Host, System};
use crate::latest::Latest;
use crate::state::Word;
use attachment::Attachment;
pub(crate) use attachment::Source;
pub(crate) use reserve::{Reserved, Wait};

/// Calls within one step of the coarse clock that read the precise one. At 10,000 calls a second
/// no step has this many, so timestamps are exact at ordinary rates.
pub(crate) const PRECISE_CALLS: u64 = if cfg!(test) { 4 } else { 200 };
/// An add that overshoots the ceiling wastes an ID, so the hot path opens only with this much room.
const HOT_ROOM: u64 = if cfg!(test) { 2 } else { 128 };

/// Values of `hot_step` that no clock reaches.
const COLD: u64 = u64::MAX - 1;
const CLOSED: u64 = u64::MAX;
/// Set in `hot_step` when callers collide, so that they take turns.
const CROWDED: u64 = 1 << 63;

/// In the order of use, so that a call touches one cache line of it.
#[repr(C)]
pub(crate) struct Counter {
    /// The step of the coarse clock in which the hot path is open.
    hot_step: Word,
    current: Latest<Attachment>,
    counted_step: Word,
    calls_in_step: Word,
    /// Whether a swap has lost a race in the counted step.
    has_collided: Word,
    is_on_system: bool,
    pace: Word,
    pub(crate) host: Arc<dyn Host>,
}

/// IDs that were taken, with the rule of the counter that gave them.
pub(crate) struct Taken<'a> {
    rule: &'a Rule,
    run: Run,
}

impl<'a> Taken<'a> {
    #[inline]
    pub(crate) fn first_id(&self) -> i64 {
        self.rule.first_id(&self.run)
    }

    #[inline]
    pub(crate) fn stretches(&self) -> impl Iterator<Item = Stretch> + use<'a> {
        self.rule.stretches(&self.run)
    }
}

impl Counter {
    pub(crate) fn new(rule: &Rule, source: Source, host: Arc<dyn Host>) -> Self {
        Self {
            hot_step: Word::new(COLD),
            current: Latest::new(Attachment::new(rule, source)),
            counted_step: Word::new(COLD),
            calls_in_step: Word::default(),
            has_collided: Word::default(),
            is_on_system: host.is_system(),
            pace: Word::new(Pace::UNKNOWN.0 as u64),
            host,
        }
    }

    #[inline]
    pub(crate) fn attachment(&self) -> &Attachment {
        self.current.get()
    }

    /// One ID, in a step of the coarse clock, or none if the slow path must run first.
    #[inline(always)]
    pub(crate) fn take_one(&self, step: u64) -> Option<i64> {
        match self.hot_step.get() ^ step {
            0 => self.take_hot(step),
            CROWDED => self.take_in_turn(step),
            _ => self.take_precisely(step),
        }
    }

    /// The hot path. A precise call in this same step brought the counter up to the clock, so the
    /// next position trails the clock by less than a step.
    #[inline(always)]
    fn take_hot(&self, step: u64) -> Option<i64> {
        let attachment = self.attachment();
        match attachment.window.take(&attachment.cells().next, attachment.rule.sequence_step()) {
            Ok(id) => Some(id),
            Err(position) => self.take_outside_window(attachment, position, step),
        }
    }

    #[cold]
    #[inline(never)]
    fn take_outside_window(
        &self,
        attachment: &Attachment,
        position: u64,
        step: u64,
    ) -> Option<i64> {
        attachment.enter_window(position).or_else(|| self.take_precisely(step))
    }

    /// The hot path among callers that collide.
    #[cold]
    #[inline(never)]
    fn take_in_turn(&self, step: u64) -> Option<i64> {
        let attachment = self.attachment();
        let (window, next) = (&attachment.window, &attachment.cells().next);
        window.take_in_turn(next, attachment.rule.sequence_step()).or_else(|| self.take_hot(step))
    }

    /// The precise path for one ID. It opens the hot path once calls come fast enough.
    #[cold]
    #[inline(never)]
    fn take_precisely(&self, step: u64) -> Option<i64> {
        let hot_step = self.hot_step.get();
        let taken = self.take(1);
        // Threads can lose each other's counts here, which only delays the hot path.
        let calls = if self.counted_step.get() == step { self.calls_in_step.get() + 1 } else { 1 };
        self.counted_step.hint(step);
        self.calls_in_step.hint(calls);
        if calls == 1 {
            self.has_collided.hint(0);
        }

        let runs_hot = calls >= PRECISE_CALLS
            && taken.as_ref().is_some_and(|taken| taken.run.room_left >= HOT_ROOM)
            && !matches!(self.attachment().source, Source::Memory(_));
        let wanted = if runs_hot { step | (self.has_collided.get() * CROWDED) } else { COLD };
        if hot_step != wanted && hot_step != CLOSED {
            let _ = self.hot_step.replace(hot_step, wanted);
        }
        taken.map(|taken| taken.first_id())
    }

    /// The precise path: up to `count` IDs, or none if the slow path must run first.
    #[inline(always)]
    pub(crate) fn take(&self, count: u64) -> Option<Taken<'_>> {
        if self.is_closed() {
            return None;
        }
        // A rare call finds none of its code in the cache, so the usual case is kept in one piece.
        let now_us = match self.is_on_system {
            true => self.attachment().read_clock(&System),
            false => self.read_other_clock(),
        };
        self.take_at(now_us, count)
    }

    #[cold]
    #[inline(never)]
    fn read_other_clock(&self) -> i64 {
        self.attachment().read_clock(&*self.host)
    }

    /// The precise path, with a time that was read during this call.
    #[inline(always)]
    pub(crate) fn take_at(&self, now_us: i64, count: u64) -> Option<Taken<'_>> {
        let attachment = self.attachment();
        let (rule, cells) = (&attachment.rule, attachment.cells());
        let (now_tick, ceiling) = (rule.tick_at(now_us), rule.tick_of(attachment.ceiling.get()));
        let reached = attachment.reached.get();
        let mut next = cells.next.get();
        while next >= reached {
            let run = rule.take(next, now_tick, ceiling, count)?;
            match cells.next.replace(next, run.end) {
                Ok(_) => {
                    attachment.reached.hint(run.end);
                    return Some(Taken { rule, run });
                }
                Err(found) => {
                    self.has_collided.hint(1);
                    next = found;
                }
            }
        }
        None
    }

    pub(crate) fn close(&self) {
        self.hot_step.set(CLOSED);
    }

    #[inline]
    pub(crate) fn is_closed(&self) -> bool {
        self.hot_step.get() == CLOSED
    }
}

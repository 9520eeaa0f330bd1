//! Serving IDs from memory in one process, and fetching ahead of need.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use driftflake_core::Stretch;

use super::ledger::{Ledger, Pools};
use super::pool::lock;
use super::stock::{Segment, Stock};
use crate::forks::Process;
use crate::state::Word;
use crate::window::Window;
use crate::{Error, ErrorKind, Result, platform};

/// How soon a failed fetch is tried again.
pub(super) const RETRY_AFTER: Duration = Duration::from_millis(50);

/// Keeps the word that every call writes away from those that every call reads.
#[derive(Default)]
#[repr(align(64))]
struct OwnLine(Word);

/// It belongs to one process. A fork makes its own and never touches this one, so the lock, which is
/// never held across a call to a store, cannot be stranded.
pub(super) struct Segments {
    pub(super) process: Process,
    window: Window,
    delta: u64,
    next: OwnLine,
    pub(super) ledger: Arc<Ledger>,
    state: Mutex<State>,
    fetch_ended: Condvar,
}

pub(super) struct State {
    /// `None` once closed.
    pub(super) pools: Option<Pools>,
    pub(super) stock: Stock,
    is_fetching: bool,
    retry_at_us: i64,
    /// Why the last fetch failed, if it did.
    pub(super) failure: Option<Error>,
    pub(super) fetches: u64,
    pub(super) failed_fetches: u64,
    pub(super) waits: u64,
}

impl Segments {
    pub(super) fn new(ledger: Arc<Ledger>, pools: Option<Pools>) -> Arc<Self> {
        let state = State {
            pools,
            stock: Stock::new(ledger.least_step()..=ledger.settings.max_step),
            is_fetching: false,
            retry_at_us: 0,
            failure: None,
            fetches: 0,
            failed_fetches: 0,
            waits: 0,
        };
        Arc::new(Self {
            process: Process::current(),
            window: Window::default(),
            delta: ledger.delta(),
            next: OwnLine::default(),
            ledger,
            state: Mutex::new(state),
            fetch_ended: Condvar::new(),
        })
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub(super) fn left(&self, state: &State) -> u64 {
        state.stock.left(self.next.0.get())
    }

    /// The hot path: one atomic add. Returns the ticket if it lies outside the window.
    #[inline]
    pub(super) fn take_hot(&self) -> Result<i64, u64> {
        self.window.take(&self.next.0, self.delta)
    }

    /// The ID of a ticket that lay outside the window, or of the next one if it was void.
    #[cold]
    pub(super) fn redeem(self: &Arc<Self>, ticket: u64) -> Option<i64> {
        let mut state = self.state();
        state.pools.as_ref()?;
        let Some(segment) = state.stock.covering(ticket) else {
            return self.take(&mut state, 1).map(|ids| ids.id(0));
        };
        self.follow(&mut state, &segment, ticket);
        Some(segment.ids.id(ticket - segment.start))
    }

    /// Up to `count` IDs from memory. If there are none, it asks for more.
    pub(super) fn take(self: &Arc<Self>, state: &mut State, count: u64) -> Option<Stretch> {
        state.pools.as_ref()?;
        let mut ticket = self.next.0.get();
        while let Some(segment) = state.stock.covering(ticket) {
            let len = count.min(segment.end() - ticket);
            match self.next.0.replace(ticket, ticket + len) {
                Ok(_) => {
                    self.follow(state, &segment, ticket + len.saturating_sub(1));
                    return Some(Stretch::new(
                        segment.ids.id(ticket - segment.start),
                        self.delta as i64,
                        len,
                    ));
                }
                Err(found) => ticket = found,
            }
        }
        self.fetch_if_low(state, count);
        None
    }

    /// Moves the window to a ticket that was taken. It ends at each point where a fetch is due, or a
    /// failed one is worth trying again, so that the hot path need not look.
    fn follow(self: &Arc<Self>, state: &mut State, segment: &Segment, ticket: u64) {
        let checkpoint = segment.middle().max(ticket + 1 + segment.ids.len / 16).min(segment.end());
        self.window.advance(segment.start, checkpoint, segment.ids.id(0), self.delta);
        self.fetch_if_low(state, 0);
    }

    fn fetch_if_low(self: &Arc<Self>, state: &mut State, wanted: u64) {
        let next = self.next.0.get();
        if state.is_fetching || !state.stock.is_low(next) || self.ledger.settings.is_strict {
            return;
        }
        let now_us = platform::monotonic_us();
        let Some(pools) = state.pools.clone().filter(|_| now_us >= state.retry_at_us) else {
            return;
        };
        let (count, this, first) =
            (state.stock.plan_fetch(next, wanted, now_us), self.clone(), pools[0].clone());
        match first.submit(Box::new(move || this.fetch(&pools, count))) {
            Ok(()) => state.is_fetching = true,
            Err(fault) => state.note(Some(fault.into_error(self.ledger.current_url()))),
        }
    }

    fn fetch(&self, pools: &Pools, count: u64) {
        let reserved =
            panic::catch_unwind(AssertUnwindSafe(|| self.ledger.reserve(pools, count, 0)));
        let reserved = reserved.unwrap_or_else(|cause| Err(Error::from_panic(&*cause)));
        // Waiting callers retry many times a second, so each cause is logged once.
        if let Err(error) = &reserved
            && self.state().failure.as_ref() != Some(error)
        {
            log::warn!("no segment was fetched: {error}");
        }
        let mut state = self.state();
        if let Ok(ids) = reserved {
            state.stock.add(ids, self.next.0.get());
        }
        state.is_fetching = false;
        state.note(reserved.err());
        drop(state);
        self.fetch_ended.notify_all();
    }

    /// Up to `count` IDs, after waiting at most `patience` for a fetch. `None` means to ask again.
    pub(super) fn take_within(
        self: &Arc<Self>,
        count: u64,
        patience: Duration,
    ) -> Result<Option<Stretch>> {
        let mut state = self.state();
        // What the user has since put right is not held against this call.
        if state.lasting_failure().is_some() {
            state.retry_at_us = 0;
        }
        if let Some(ids) = self.take(&mut state, count) {
            return Ok(Some(ids));
        }
        let before = state.fetches;
        let is_pending = |state: &mut State| state.fetches == before && state.pools.is_some();
        let waited = self.fetch_ended.wait_timeout_while(state, patience, is_pending);
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        match state.lasting_failure().filter(|_| state.fetches != before) {
            Some(error) => Err(error),
            None => Ok(self.take(&mut state, count)),
        }
    }

    pub(super) fn close(&self) {
        let mut state = self.state();
        self.window.shut();
        state.pools = None;
        self.fetch_ended.notify_all();
    }
}

impl State {
    /// Records how a fetch ended.
    pub(super) fn note(&mut self, failure: Option<Error>) {
        self.fetches += 1;
        if failure.is_some() {
            self.failed_fetches += 1;
            self.retry_at_us = platform::monotonic_us() + RETRY_AFTER.as_micros() as i64;
        }
        self.failure = failure;
    }

    /// A failure that waiting will not cure.
    pub(super) fn lasting_failure(&self) -> Option<Error> {
        self.failure.clone().filter(|error| error.kind() != ErrorKind::Store)
    }
}

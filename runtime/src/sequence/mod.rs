//! Dense integer IDs, counted in a store. docs/sequences.md describes them.

mod admin;
mod catalog;
mod ledger;
mod pool;
mod reservation;
mod segments;
mod status;
mod stock;

use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fmt, iter, thread};

use driftflake_core::Stretch;

use crate::batch::{self, Supply};
use crate::latest::Latest;
use crate::options::SequenceSettings;
use crate::state::Word;
use crate::store::Fault;
use crate::{Attempt, Builder, Error, ErrorKind, Result};
pub use admin::SequenceRecord;
pub(crate) use admin::{advance, create, list};
pub use catalog::Catalog;
use ledger::Ledger;
pub use reservation::Reservation;
use segments::{RETRY_AFTER, Segments};
pub use status::SequenceStatus;

/// Counts 1, 2, 3 … under a name in a store. Share it between threads by reference or in an `Arc`.
///
/// It reserves a segment in the store, serves it from memory, and fetches the next ahead of need.
/// Its IDs only rise, and no other client or fork gets the same ones. What is left of its segments
/// when it closes is skipped.
///
/// ```no_run
/// let orders = driftflake::Sequence::builder().store("postgres://db/app").build_sequence("orders")?;
/// let id = orders.next_id()?;
/// # Ok::<(), driftflake::Error>(())
/// ```
pub struct Sequence {
    segments: Latest<Arc<Segments>>,
    is_closed: Word,
}

impl Sequence {
    /// Starts a set of options. End it with [`Builder::build_sequence`].
    pub fn builder() -> Builder {
        Builder::new()
    }

    pub(crate) fn open(name: &str, settings: SequenceSettings) -> Result<Self> {
        let ledger = Ledger::new(name, settings);
        let pools = ledger.pools();
        ledger.open(&pools, ledger.settings.creates && !ledger.may_be_lost(&pools))?;
        let segments = Segments::new(Arc::new(ledger), Some(pools));
        Ok(Self { segments: Latest::new(segments), is_closed: Word::default() })
    }

    /// This process's segments. A forked child starts with none.
    #[inline]
    fn segments(&self) -> &Arc<Segments> {
        let segments = self.segments.get();
        if segments.process.is_current() { segments } else { self.start_afresh(segments) }
    }

    #[cold]
    fn start_afresh(&self, inherited: &Arc<Segments>) -> &Arc<Segments> {
        let ledger = inherited.ledger.clone();
        let pools = (!self.is_closed()).then(|| ledger.pools());
        self.segments.replace(inherited, Segments::new(ledger, pools));
        self.segments.get()
    }

    /// Returns the next ID. It waits only if no segment is in hand, or in strict mode.
    ///
    /// # Errors
    /// If the store gives no answer within `timeout`, the sequence is missing, was set back or has
    /// ended, or it is closed.
    #[inline]
    pub fn next_id(&self) -> Result<i64> {
        let segments = self.segments();
        segments.take_hot().or_else(|ticket| self.next_id_slowly(segments, ticket))
    }

    #[cold]
    fn next_id_slowly(&self, segments: &Arc<Segments>, ticket: u64) -> Result<i64> {
        match segments.redeem(ticket) {
            Some(id) => Ok(id),
            None => self.wait_and_take(1, &mut || false).map(|ids| ids.id(0)),
        }
    }

    /// Returns an ID if one is in memory. A binding calls this first, as it does
    /// [`Generator::next_id_if_ready`](crate::Generator::next_id_if_ready).
    #[inline]
    pub fn next_id_if_ready(&self) -> Option<i64> {
        let segments = self.segments();
        segments.take_hot().map_or_else(|ticket| segments.redeem(ticket), Some)
    }

    /// Returns an ID, or starts a fetch and says when to come back. In strict mode it visits the
    /// store itself, once.
    ///
    /// # Errors
    /// As [`Sequence::next_id`], and as soon as a fetch has failed.
    pub fn try_next_id(&self) -> Result<Attempt> {
        if let Some(id) = self.next_id_if_ready() {
            return Ok(Attempt::Ready(id));
        }
        self.check_open()?;
        if self.settings().is_strict {
            return self.take_strictly(1).map(|ids| Attempt::Ready(ids.id(0)));
        }
        let failure = self.segments().state().failure.clone();
        failure.map_or(Ok(Attempt::RetryAfter(Duration::from_millis(1))), Err)
    }

    /// Returns `count` IDs in rising order.
    ///
    /// # Errors
    /// As [`Sequence::next_id`], and at once for more than [`MAX_BATCH`](crate::MAX_BATCH).
    #[inline]
    pub fn next_ids(&self, count: usize) -> Result<Vec<i64>> {
        batch::collect(self, count)
    }

    /// Fills a buffer with IDs in rising order.
    ///
    /// # Errors
    /// As [`Sequence::next_ids`]. The buffer may then be partly filled.
    #[inline]
    pub fn fill(&self, buffer: &mut [i64]) -> Result<()> {
        batch::fill(self, buffer, &mut || false)
    }

    /// Fills a buffer, and asks `is_interrupted` every 50 ms of waiting. In strict mode it asks
    /// between visits to the store.
    ///
    /// # Errors
    /// As [`Sequence::fill`], and [`ErrorKind::Interrupted`] once the answer is `true`.
    #[inline]
    pub fn fill_interruptibly(
        &self,
        buffer: &mut [i64],
        mut is_interrupted: impl FnMut() -> bool,
    ) -> Result<()> {
        batch::fill(self, buffer, &mut is_interrupted)
    }

    /// Fills as much of a buffer as the segment in use allows, and returns how much.
    ///
    /// # Errors
    /// If the buffer is longer than [`MAX_BATCH`](crate::MAX_BATCH), or the sequence is closed.
    #[inline]
    pub fn fill_ready(&self, buffer: &mut [i64]) -> Result<usize> {
        batch::fill_ready(self, buffer)
    }

    fn wait_and_take(
        &self,
        count: u64,
        is_interrupted: &mut dyn FnMut() -> bool,
    ) -> Result<Stretch> {
        let (segments, settings, started) = (self.segments(), self.settings(), Instant::now());
        segments.state().waits += 1;
        loop {
            self.check_open()?;
            let patience = settings.timeout.saturating_sub(started.elapsed()).min(RETRY_AFTER);
            if settings.is_strict {
                match self.take_strictly(count) {
                    Err(error) if error.kind() == ErrorKind::Store => thread::sleep(patience),
                    answer => return answer,
                }
            } else if let Some(ids) = segments.take_within(count, patience)? {
                return Ok(ids);
            }
            if started.elapsed() >= settings.timeout {
                let silence =
                    || Fault::no_answer(settings.timeout).into_error(segments.ledger.current_url());
                return Err(segments.state().failure.clone().unwrap_or_else(silence));
            }
            if is_interrupted() {
                return Err(Error::interrupted());
            }
        }
    }

    fn take_strictly(&self, count: u64) -> Result<Stretch> {
        let segments = self.segments();
        let pools = segments.state().pools.clone().ok_or_else(|| Error::closed("sequence"))?;
        let reserved = segments.ledger.reserve(&pools, count, 0);
        segments.state().note(reserved.as_ref().err().cloned());
        reserved
    }

    fn settings(&self) -> &SequenceSettings {
        &self.segments.get().ledger.settings
    }

    /// The sequence's name.
    pub fn name(&self) -> &str {
        &self.segments.get().ledger.name
    }

    /// Options that open the same sequence again, without `create`. They hold the store's password.
    pub fn options(&self) -> &[(String, String)] {
        &self.settings().pairs
    }

    /// Makes later calls fail, and lets its connections go. Closing twice is harmless, and dropping
    /// the sequence closes it too.
    pub fn close(&self) {
        self.is_closed.set(1);
        self.segments().close();
    }

    /// Whether [`Sequence::close`] was called.
    #[inline]
    pub fn is_closed(&self) -> bool {
        self.is_closed.get() != 0
    }
}

impl Supply for Sequence {
    #[inline]
    fn check_open(&self) -> Result<()> {
        if self.is_closed() { Err(Error::closed("sequence")) } else { Ok(()) }
    }

    #[inline]
    fn take_ready(&self, count: u64) -> Option<impl Iterator<Item = Stretch>> {
        let segments = self.segments();
        segments.take(&mut segments.state(), count).map(iter::once)
    }

    fn take_waiting(
        &self,
        count: u64,
        is_interrupted: &mut dyn FnMut() -> bool,
    ) -> Result<impl Iterator<Item = Stretch>> {
        self.wait_and_take(count, is_interrupted).map(iter::once)
    }
}

impl fmt::Debug for Sequence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Sequence({:?}, store=\"{}\")",
            self.name(),
            self.segments.get().ledger.current_url()
        )
    }
}

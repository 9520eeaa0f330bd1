//! The generator that users call.

mod batch;
mod default;
mod health;
mod open;
mod place;
mod wait;

use std::fmt;
use std::sync::Mutex;
use std::time::Duration;

use driftflake_core::Layout;

use crate::counter::{Counter, Source, Wait};
use crate::lease::Tenant;
use crate::options::Settings;
use crate::{Builder, Error, ErrorKind, Result, platform};
pub use default::{default_generator, next_id};
pub(crate) use open::check_lifetime;

/// Makes IDs for one worker number. Share it between threads by reference or in an `Arc`.
///
/// All generators on a machine with the same worker number and layout draw from one counter, so it
/// is safe to fork, and to open one in each process.
pub struct Generator {
    counter: Counter,
    settings: Settings,
    /// Its share in a lease, until it closes.
    tenant: Mutex<Option<Tenant>>,
}

/// What [`Generator::try_next_id`] answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Attempt {
    /// A new ID.
    Ready(i64),
    /// The allowance is used up. Ask again after this long.
    RetryAfter(Duration),
}

impl Generator {
    /// Starts a set of options.
    pub fn builder() -> Builder {
        Builder::new()
    }

    /// Returns an ID greater than all that its counter gave before.
    ///
    /// It sleeps only when a burst has borrowed all of `max_drift`, and then until the next tick.
    ///
    /// # Errors
    /// If it would wait past `timeout`, the layout has ended, the state file cannot be synced, the
    /// lease has run out and cannot be renewed, or the generator is closed.
    #[inline]
    pub fn next_id(&self) -> Result<i64> {
        self.next_id_in_step(platform::coarse_step())
    }

    #[inline]
    pub(crate) fn next_id_in_step(&self, step: u64) -> Result<i64> {
        match self.counter.take_one(step) {
            Some(id) => Ok(id),
            None => self.next_id_slowly(),
        }
    }

    #[cold]
    #[inline(never)]
    fn next_id_slowly(&self) -> Result<i64> {
        Ok(self.wait_and_take(1, &mut || false)?.first_id())
    }

    /// Returns an ID, or says when to come back. It never sleeps or waits for a lock, though about
    /// one call in two seconds syncs the state file.
    ///
    /// # Errors
    /// As [`Generator::next_id`], except that it cannot time out.
    #[inline]
    pub fn try_next_id(&self) -> Result<Attempt> {
        if let Some(id) = self.next_id_if_ready() {
            return Ok(Attempt::Ready(id));
        }
        match self.try_take(1)? {
            Ok(taken) => Ok(Attempt::Ready(taken.first_id())),
            Err(wait) => {
                let failure =
                    if let Wait::Store(tenancy) = wait { tenancy.lasting_failure() } else { None };
                failure.map_or_else(|| Ok(Attempt::RetryAfter(wait.duration())), Err)
            }
        }
    }

    /// Returns an ID if that needs no sleep and no file access, as nearly all calls do.
    ///
    /// A binding calls this first. On `None` it gives up its interpreter lock or leaves its event
    /// loop, and calls [`Generator::next_id`] or [`Generator::fill_interruptibly`], which also
    /// report any error.
    #[inline(always)]
    pub fn next_id_if_ready(&self) -> Option<i64> {
        self.counter.take_one(platform::coarse_step())
    }

    /// The layout, which decodes this generator's IDs.
    #[inline]
    pub fn layout(&self) -> &Layout {
        self.settings.rule.layout()
    }

    /// Checks that every ID of this layout fits a float, such as a JavaScript number.
    ///
    /// # Errors
    /// [`ErrorKind::InvalidArgument`] if the layout is wider than 53 bits.
    pub fn check_fits_float(&self) -> Result<()> {
        let bits = self.layout().bits();
        if bits <= f64::MANTISSA_DIGITS {
            return Ok(());
        }
        let message = format!(
            "this layout's IDs have {bits} bits, and a floating-point number keeps only 53; take \
             them as strings or big integers, or use a layout such as yitter"
        );
        Err(Error::new(ErrorKind::InvalidArgument, message))
    }

    /// Options that open the same counter again, with what the environment supplied. They hold the
    /// store's password.
    pub fn options(&self) -> &[(String, String)] {
        &self.settings.pairs
    }

    /// Makes later calls fail, and lets the worker number go. The last user of a lease gives it
    /// back, which takes up to 2 seconds. Calls in progress finish or fail.
    /// Closing twice is harmless, and dropping the generator closes it too.
    pub fn close(&self) {
        self.counter.close();
        if let Source::File(home, _) = &self.counter.attachment().source {
            home.release();
        }
        // Only `close` takes this lock, so whoever holds it is doing the same.
        drop(self.tenant.try_lock().ok().and_then(|mut tenant| tenant.take()));
    }

    /// Does a keeper's work, for a host with no threads.
    #[cfg(test)]
    pub(crate) fn tend(&self) {
        if let Source::Lease(tenancy, _) = &self.counter.attachment().source {
            tenancy.tend();
        }
    }

    /// Whether [`Generator::close`] was called.
    pub fn is_closed(&self) -> bool {
        self.counter.is_closed()
    }
}

impl fmt::Debug for Generator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (worker, layout) = (self.worker(), self.layout());
        write!(f, "Generator(worker={worker}, layout=\"{layout}\", epoch={})", layout.epoch_ms())
    }
}

//! Runs an asynchronous client on the calling thread, under one deadline.

#[cfg(target_os = "linux")]
mod sigpipe;

use std::cell::Cell;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio::time::{Instant, timeout_at};

use super::{Answer, Fault};

/// How long a goodbye to the server may take.
const FAREWELL: Duration = Duration::from_millis(500);

pub(super) struct Io {
    runtime: Option<Runtime>,
    time_limit: Duration,
    deadline: Instant,
    /// The last call ran out of time, so the server may still be working on it.
    pub(super) was_cut_short: Cell<bool>,
}

impl Io {
    pub(super) fn new(time_limit: Duration) -> Answer<Self> {
        let runtime = Builder::new_current_thread().enable_io().enable_time().build();
        let runtime = runtime.map_err(|error| Fault::Unavailable(error.to_string()))?;
        Ok(Self {
            runtime: Some(runtime),
            time_limit,
            deadline: Instant::now() + time_limit,
            was_cut_short: Cell::new(false),
        })
    }

    /// Starts a new time limit.
    pub(super) fn restart(&mut self, time_limit: Duration) {
        (self.time_limit, self.deadline) = (time_limit, Instant::now() + time_limit);
    }

    pub(super) fn run<T>(&self, work: impl Future<Output = Answer<T>>) -> Answer<T> {
        let answer = self.run_until(self.deadline, work);
        self.was_cut_short.set(answer.is_none());
        answer.unwrap_or_else(|| Err(Fault::no_answer(self.time_limit)))
    }

    /// Closes a connection politely, so that the server logs no error and frees it at once.
    pub(super) fn take_leave(&self, work: impl Future) {
        self.run_until(Instant::now() + FAREWELL, work);
    }

    fn run_until<T>(&self, deadline: Instant, work: impl Future<Output = T>) -> Option<T> {
        #[cfg(target_os = "linux")]
        let _muted = sigpipe::Muted::new();
        self.runtime.as_ref()?.block_on(async { timeout_at(deadline, work).await.ok() })
    }
}

/// A plain drop would wait for a name lookup that hangs.
impl Drop for Io {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

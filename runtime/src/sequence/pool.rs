//! The connections and threads that a process's sequences share for one store.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::forks::Process;
use crate::state::InUse;
use crate::store::counters::{self, Counters, Schema};
use crate::store::threads::{on_own_thread, outside_runtime};
use crate::store::{Answer, Fault, Product, StoreUrl};

const MOST_CONNECTIONS: usize = 8;
const MOST_THREADS: usize = 4;
/// Segments last longer than this, so a quiet client holds none of the server's connections.
const LONGEST_IDLE: Duration = Duration::from_secs(10);
/// How often an idle thread looks for connections to close, and then ends if there are none.
const TIDY_EVERY: Duration = Duration::from_millis(500);
const BUSY_PAUSE: Duration = Duration::from_millis(20);

static POOLS: InUse<Pool> = InUse::new();

type Job = Box<dyn FnOnce() + Send>;

/// A pool belongs to one process. A fork makes its own, so this lock is never stranded.
///
/// While it has an idle connection, one of its threads holds it. A fork has no such thread, so it
/// never drops the pool, and never says goodbye on a connection that is the parent's.
pub(super) struct Pool {
    url: StoreUrl,
    schema: Schema,
    process: Process,
    state: Mutex<State>,
    connection_freed: Condvar,
    job_added: Condvar,
}

#[derive(Default)]
struct State {
    /// With the time since which each has been idle, the longest first.
    idle: Vec<(Box<dyn Counters>, Instant)>,
    connections_in_use: usize,
    callers_waiting: usize,
    jobs: VecDeque<Job>,
    threads: usize,
    idle_threads: usize,
}

/// The right to one of the pool's connections, with an idle one if there was any.
struct Permit<'a>(&'a Pool, Option<Box<dyn Counters>>);

impl Pool {
    pub(super) fn of(url: &StoreUrl, schema: Schema) -> Arc<Self> {
        let own = POOLS.add(Self {
            url: url.clone(),
            schema,
            process: Process::current(),
            state: Mutex::default(),
            connection_freed: Condvar::new(),
            job_added: Condvar::new(),
        });
        let is_same = |other: &Self| {
            other.process.is_current() && (other.schema, &other.url) == (schema, url)
        };
        POOLS.find(is_same).unwrap_or(own)
    }

    /// Does some work on a connection. It may run twice, since a connection that was kept can have
    /// died with its server. That is safe: a rise whose reply is lost only skips IDs.
    pub(super) fn with_connection<T: Send>(
        self: &Arc<Self>,
        time_limit: Duration,
        work: impl Fn(&mut dyn Counters) -> Answer<T> + Sync,
    ) -> Answer<T> {
        let started = Instant::now();
        let time_left = || time_limit.saturating_sub(started.elapsed());
        let run = |mut connection: Box<dyn Counters>| {
            let can_be_kept = connection.keep_for(time_left());
            let answer = match work(&mut *connection) {
                Ok(answer) => answer,
                Err(fault) => {
                    // Its goodbye may cancel the statement, over a new connection.
                    let _ = on_own_thread(|| drop(connection));
                    return Err(fault);
                }
            };
            let mut state = lock(&self.state);
            if can_be_kept && (state.threads > 0 || self.add_thread(&mut state).is_ok()) {
                state.idle.push((connection, Instant::now()));
            }
            Ok(answer)
        };
        outside_runtime(|| {
            let mut permit = self.wait_for_permit(time_limit)?;
            let run_again = |kept: Box<dyn Counters>| {
                if kept.may_handshake() { on_own_thread(|| run(kept))? } else { run(kept) }
            };
            match permit.1.take().map(run_again) {
                Some(Err(Fault::Unavailable(_))) if !time_left().is_zero() => {}
                Some(answer) => return answer,
                None => {}
            }
            let run_afresh = || run(self.connect(time_left)?);
            // SQLite has no handshake, and connects for every call.
            if self.url.product == Product::Sqlite {
                run_afresh()
            } else {
                on_own_thread(run_afresh)?
            }
        })
    }

    fn connect(&self, time_left: impl Fn() -> Duration) -> Answer<Box<dyn Counters>> {
        loop {
            match counters::connect(&self.url, self.schema, time_left()) {
                Err(Fault::Busy(_)) if time_left() > 2 * BUSY_PAUSE => thread::sleep(BUSY_PAUSE),
                connection => return connection,
            }
        }
    }

    fn wait_for_permit(&self, time_limit: Duration) -> Answer<Permit<'_>> {
        let is_full = |state: &mut State| state.connections_in_use == MOST_CONNECTIONS;
        let mut state = lock(&self.state);
        state.callers_waiting += 1;
        let waited = self.connection_freed.wait_timeout_while(state, time_limit, is_full);
        let (mut state, timeout) = waited.unwrap_or_else(PoisonError::into_inner);
        state.callers_waiting -= 1;
        if timeout.timed_out() {
            return Err(Fault::no_answer(time_limit));
        }
        state.connections_in_use += 1;
        Ok(Permit(self, state.idle.pop().map(|(connection, _)| connection)))
    }

    /// Runs a job in the background, after those before it have started.
    pub(super) fn submit(self: &Arc<Self>, job: Job) -> Answer<()> {
        let mut state = lock(&self.state);
        if state.jobs.len() >= state.idle_threads && state.threads < MOST_THREADS {
            self.add_thread(&mut state)
                .or_else(|fault| if state.threads > 0 { Ok(()) } else { Err(fault) })?;
        }
        state.jobs.push_back(job);
        self.job_added.notify_one();
        Ok(())
    }

    fn add_thread(self: &Arc<Self>, state: &mut State) -> Answer<()> {
        let pool = self.clone();
        let started =
            thread::Builder::new().name("driftflake".into()).spawn(move || pool.run_thread());
        started.map_err(|error| Fault::no_thread(&error))?;
        state.threads += 1;
        Ok(())
    }

    fn run_thread(self: Arc<Self>) {
        loop {
            let mut state = lock(&self.state);
            state.idle_threads += 1;
            let waited =
                self.job_added.wait_timeout_while(state, TIDY_EVERY, |state| state.jobs.is_empty());
            let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
            state.idle_threads -= 1;
            if let Some(job) = state.jobs.pop_front() {
                drop(state);
                job();
                continue;
            }
            let is_unused = Arc::strong_count(&self) <= state.threads;
            let stale = state
                .idle
                .partition_point(|(_, since)| is_unused || since.elapsed() > LONGEST_IDLE);
            let closing: Vec<_> = state.idle.drain(..stale).collect();
            let ends = state.idle.is_empty() || state.threads > 1;
            state.threads -= usize::from(ends);
            // The goodbyes are said outside the lock.
            drop(state);
            drop(closing);
            if ends {
                return;
            }
        }
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.0.state);
        state.connections_in_use -= 1;
        // Waking nobody would still cost a system call.
        if state.callers_waiting > 0 {
            self.0.connection_freed.notify_one();
        }
    }
}

/// What these locks guard is whole at every point where a panic can happen.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

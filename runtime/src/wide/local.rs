//! Each thread's random numbers and clock.

use std::cell::RefCell;

use chacha20::ChaCha12Rng;
use chacha20::rand_core::{Rng, SeedableRng};

use crate::counter::PRECISE_CALLS;
use crate::forks::Process;
use crate::platform;
use crate::seed::seed;

thread_local! {
    // It has no destructor, so it can be used while a thread exits.
    static LOCAL: RefCell<Option<Local>> = const { RefCell::new(None) };
}

pub(super) struct Local {
    pub(super) process: Process,
    coarse_step: u64,
    calls_in_step: u64,
    last_us: i64,
    /// The node of this thread's version 1 UUIDs.
    pub(super) node: [u8; 6],
    /// The time and clock sequence of the last of them.
    pub(super) last_v1: u128,
    random: ChaCha12Rng,
}

impl Local {
    /// Runs `work` on this thread's state, which is new after a fork.
    #[inline]
    pub(super) fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        LOCAL.with_borrow_mut(|local| match local {
            Some(local) if local.process.is_current() => work(local),
            _ => work(Self::renew(local)),
        })
    }

    #[cold]
    #[inline(never)]
    fn renew(place: &mut Option<Self>) -> &mut Self {
        let process = Process::current();
        let mut random = ChaCha12Rng::from_seed(seed());
        let mut node = [0; 6];
        random.fill_bytes(&mut node);
        // The multicast bit, which no network card's address has.
        node[0] |= 1;
        place.insert(Self {
            process,
            coarse_step: 0,
            calls_in_step: 0,
            last_us: 0,
            node,
            last_v1: 0,
            random,
        })
    }

    #[inline]
    pub(super) fn random(&mut self) -> u64 {
        self.random.next_u64()
    }

    /// The time. As in a generator, it is exact at ordinary rates, and at full speed it trails by
    /// up to a step of the coarse clock.
    #[inline]
    pub(super) fn unix_us(&mut self) -> i64 {
        let step = platform::coarse_step();
        if step != self.coarse_step {
            (self.coarse_step, self.calls_in_step) = (step, 0);
        }
        if self.calls_in_step < PRECISE_CALLS {
            self.calls_in_step += 1;
            self.last_us = platform::unix_us();
        }
        self.last_us
    }
}

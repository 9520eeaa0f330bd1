//! Times the Rust interface beside its floors and peers. docs/benchmarks.md defines the workloads.

#![expect(missing_docs, reason = "ferroid's macro leaves its constants undocumented")]

mod measure;
mod toolbox;

use std::hint::{black_box, spin_loop};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, SystemTime};

use driftflake::{Builder, Generator, Sequence};
use ferroid::generator::{AtomicSnowflakeGenerator, BasicSnowflakeGenerator};
use ferroid::id::SnowflakeTwitterId;
use ferroid::time::{CachedClock, DirectClock, TWITTER_EPOCH};
use idgenerator::{IdGeneratorOptions, IdInstance};
use measure::{alone, median, race, report, rest, sustain, tails, time, time_threads};
use rustix::time::{ClockId, clock_gettime};

ferroid::define_snowflake_id!(
    /// The layout that never throttles.
    WideId, u64, reserved: 1, timestamp: 41, machine_id: 1, sequence: 21
);

const MILLION: u64 = 1_000_000;
/// Rounds of single calls are short and many, so that some escape a busy host's noise.
const SPRINT_CALLS: u64 = 100_000;
const SPRINTS: u32 = 2000;

/// The word has the counter's place in its page. A place that the kernel's clock data has in its own
/// page would slow the floor down.
#[repr(align(4096))]
struct Page([AtomicU64; 9]);
static PAGE: Page = Page([const { AtomicU64::new(0) }; 9]);

#[inline(always)]
fn floor() -> u64 {
    PAGE.0[8].fetch_add(1, SeqCst)
}

#[inline(always)]
fn floor_with_clock() -> u64 {
    clock_gettime(COARSE_CLOCK).tv_nsec as u64 ^ floor()
}

#[cfg(target_os = "linux")]
const COARSE_CLOCK: ClockId = ClockId::RealtimeCoarse;
#[cfg(not(target_os = "linux"))]
const COARSE_CLOCK: ClockId = ClockId::Realtime;

/// ferroid's clock that a thread of its own keeps up to date.
fn ticker() -> CachedClock {
    CachedClock::with_epoch(TWITTER_EPOCH)
}

fn set_up_idgenerator(worker_bits: u8, sequence_bits: u8) {
    let options = IdGeneratorOptions::new().worker_id(1).worker_id_bit_len(worker_bits);
    IdInstance::init(options.seq_bit_len(sequence_bits)).unwrap();
}

fn main() {
    let state = tempfile::tempdir().unwrap();
    let options = Builder::new().worker(1).state_dir(state.path());
    let usual = options.build().unwrap();
    let wide = options.clone().worker_bits(1).sequence_bits(21).build().unwrap();
    rest();
    cold(&usual, &wide);
    alone("open", || options.build().unwrap());
    calls(&wide);
    toolbox::run(&options);
    let store = format!("sqlite:{}", state.path().join("ids.db").display());
    leased(
        &wide,
        &options.clone().worker(0).worker_bits(1).sequence_bits(21).store(&store).build().unwrap(),
    );
    let options = Builder::new().store(&store).create(true).step(1_000_000_000);
    sequence(&wide, &options.build_sequence("bench").unwrap());
    batches(&wide);
    contended(&wide);
    burst(&usual);
    sustained(&usual);
}

fn calls(ids: &Generator) {
    let ticking = AtomicSnowflakeGenerator::<WideId, _>::new(1, ticker());
    let clock: DirectClock = DirectClock::with_epoch(TWITTER_EPOCH);
    let direct = AtomicSnowflakeGenerator::<WideId, _>::new(1, clock);
    set_up_idgenerator(1, 21);
    let calls = SPRINT_CALLS;
    race(
        "call",
        SPRINTS,
        &mut [
            ("driftflake", &mut || time(calls, || ids.next_id().unwrap())),
            ("floor", &mut || time(calls, floor)),
            ("floor+clock", &mut || time(calls, floor_with_clock)),
            ("ferroid with ticker thread", &mut || {
                time(calls, || ticking.next_id(|_| spin_loop()))
            }),
            ("ferroid", &mut || time(calls, || direct.next_id(|_| spin_loop()))),
            ("idgenerator", &mut || time(calls / 10, IdInstance::next_id)),
        ],
    );
    let (id, layout) = (ids.next_id().unwrap(), ids.layout());
    let decode = || {
        let parts = driftflake::decode(black_box(id), black_box(layout)).unwrap();
        (parts.timestamp_ms(), parts.worker(), parts.sequence())
    };
    alone("decode", decode);
    alone("id-range", || black_box(layout).id_range(1704067200000..=1704067200000, &[]));
    alone("try", || ids.try_next_id());
    alone("status", || ids.status());
    tails("driftflake", || ids.next_id().unwrap());
    tails("floor", floor);
}

fn leased(fixed: &Generator, leased: &Generator) {
    #[inline(never)]
    fn calls(ids: &Generator) -> f64 {
        time(SPRINT_CALLS, || ids.next_id().unwrap())
    }
    race(
        "leased-call",
        SPRINTS,
        &mut [("driftflake", &mut || calls(leased)), ("fixed worker", &mut || calls(fixed))],
    );
}

fn sequence(generator: &Generator, ids: &Sequence) {
    // All rounds together use under half of one segment, so no fetch is timed.
    let calls = SPRINT_CALLS;
    race(
        "sequence-call",
        SPRINTS,
        &mut [
            ("driftflake", &mut || time(calls, || ids.next_id().unwrap())),
            ("generator", &mut || time(calls, || generator.next_id().unwrap())),
            ("floor", &mut || time(calls, floor)),
        ],
    );
    let mut batch = || time(10_000, || ids.next_ids(1000).unwrap()) / 1e3;
    race("sequence-batch-1000", 9, &mut [("driftflake", &mut batch)]);
    alone("sequence-status", || ids.status());
}

fn batches(ids: &Generator) {
    let peer = BasicSnowflakeGenerator::<WideId, _>::new(1, ticker());
    let peer_id = || peer.next_id(|_| spin_loop()).to_raw() as i64;
    for size in [10, 1000, MILLION, 10 * MILLION] {
        let each = |call: &mut dyn FnMut()| time(10 * MILLION / size, call) / size as f64;
        let ours = || drop(black_box(ids.next_ids(size as usize).unwrap()));
        let theirs = || drop(black_box((0..size).map(|_| peer_id()).collect::<Vec<_>>()));
        race(
            &format!("batch-{size}"),
            9,
            &mut [
                ("driftflake", &mut || each(&mut { ours })),
                ("ferroid", &mut || each(&mut { theirs })),
            ],
        );
    }
    let (mut ours, mut theirs) = ([0; 1000], [0; 1000]);
    race(
        "fill-1000",
        9,
        &mut [
            ("driftflake", &mut || time(10_000, || ids.fill(black_box(&mut ours)).unwrap()) / 1e3),
            ("ferroid", &mut || time(10_000, || black_box(&mut theirs).fill_with(peer_id)) / 1e3),
        ],
    );
}

/// The median round, since the best one is where the threads happened not to overlap.
fn contended(ids: &Generator) {
    for threads in [2, 8] {
        let calls = 8 * MILLION;
        let round = || {
            [
                time_threads(threads, calls, || ids.next_id().unwrap()),
                time_threads(threads, calls, floor),
                time_threads(threads, calls, floor_with_clock),
            ]
        };
        let rounds = [(); 7].map(|()| round());
        for (index, subject) in ["driftflake", "floor", "floor+clock"].into_iter().enumerate() {
            let times = rounds.iter().map(|round| round[index]).collect();
            report(&format!("contended-{threads}"), subject, median(times), "ns");
        }
    }
}

fn burst(ids: &Generator) {
    let ferroid = AtomicSnowflakeGenerator::<SnowflakeTwitterId, _>::new(1, ticker());
    let snowflaked = snowflaked::sync::Generator::new(1);
    set_up_idgenerator(10, 12);
    race(
        "burst",
        5,
        &mut [
            ("driftflake", &mut || time(MILLION, || ids.next_id().unwrap())),
            ("idgenerator", &mut || time(MILLION, IdInstance::next_id)),
            // These two take half a second between them, which rests the two that borrow.
            ("ferroid", &mut || time(MILLION, || ferroid.next_id(|_| spin_loop()))),
            ("snowflaked", &mut || time(MILLION, || snowflaked.generate::<u64>())),
        ],
    );
}

fn sustained(ids: &Generator) {
    fn thousand<T>(call: impl FnMut() -> T) -> u64 {
        time(1000, call);
        1000
    }
    sustain("sustained", "driftflake", 10, || thousand(|| ids.next_id().unwrap()));
    sustain("sustained-batch", "driftflake", 10, || ids.next_ids(1000).unwrap().len() as u64);
    let snowflaked = snowflaked::sync::Generator::new(1);
    sustain("sustained", "snowflaked", 2, || thousand(|| snowflaked.generate::<u64>()));
}

/// One call every 10 ms. The floor is two clock reads and a swap.
fn cold(ids: &Generator, other: &Generator) {
    #[inline(always)]
    fn floor() {
        black_box((SystemTime::now(), floor_with_clock()));
    }
    #[cold]
    #[inline(never)]
    fn floor_apart() {
        floor();
    }
    fn take(ids: &Generator) {
        black_box(ids.next_id().unwrap());
    }
    // What runs untimed after the sleep, and what is timed.
    type Subject<'a> = (&'a str, &'a dyn Fn(), &'a dyn Fn());
    let subjects: [Subject<'_>; 4] = [
        ("driftflake", &|| (), &|| take(ids)),
        ("floor", &|| (), &floor),
        ("floor+call", &|| (), &floor_apart),
        ("warm code", &|| take(other), &|| take(ids)),
    ];
    let mut times = subjects.map(|_| Vec::new());
    for _ in 0..300 {
        for ((_, prepare, call), times) in subjects.iter().zip(&mut times) {
            thread::sleep(Duration::from_millis(10));
            prepare();
            times.push(time(1, call));
        }
    }
    for ((subject, ..), times) in subjects.iter().zip(times) {
        report("cold", subject, median(times), "ns");
    }
}

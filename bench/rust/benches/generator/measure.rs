//! Timing, and the rows that bench/run reads.

use std::hint::black_box;
use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

/// Long enough for a counter that has borrowed all it may to fall back to the clock.
const REST: Duration = Duration::from_millis(1100);

pub fn rest() {
    thread::sleep(REST);
}

pub fn report(workload: &str, subject: &str, value: f64, unit: &str) {
    println!("rust\t{workload}\t{subject}\t{value:.3}\t{unit}");
}

/// Nanoseconds a call.
#[inline(always)]
pub fn time<T>(calls: u64, mut call: impl FnMut() -> T) -> f64 {
    let started = Instant::now();
    for _ in 0..calls {
        black_box(call());
    }
    started.elapsed().as_nanos() as f64 / calls as f64
}

/// Runs the subjects in turn, so that a noisy moment hits them alike, and reports each one's best.
pub fn race(workload: &str, rounds: u32, subjects: &mut [(&str, &mut dyn FnMut() -> f64)]) {
    let mut best = vec![f64::MAX; subjects.len()];
    for _ in 0..rounds {
        for (best, (_, measure)) in best.iter_mut().zip(&mut *subjects) {
            *best = best.min(measure());
        }
    }
    for (best, (subject, _)) in best.into_iter().zip(subjects) {
        report(workload, subject, best, "ns");
    }
}

/// Nanoseconds a call, over all threads together.
pub fn time_threads<T>(threads: u64, calls: u64, call: impl Fn() -> T + Sync) -> f64 {
    let barrier = Barrier::new(threads as usize);
    let run = || {
        barrier.wait();
        let started = Instant::now();
        time(calls / threads, &call);
        (started, Instant::now())
    };
    let spans: Vec<_> = thread::scope(|scope| {
        let running: Vec<_> = (0..threads).map(|_| scope.spawn(run)).collect();
        running.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    let first = spans.iter().map(|span| span.0).min().unwrap();
    let last = spans.iter().map(|span| span.1).max().unwrap();
    (last - first).as_nanos() as f64 / calls as f64
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Reports the rate and the CPU use of `take`, which returns how many IDs it took. The first second
/// is not counted, since borrowed time is not a sustained rate.
pub fn sustain(workload: &str, subject: &str, seconds: u64, mut take: impl FnMut() -> u64) {
    // No subject here has a thread of its own, but ferroid's ticker runs until the process ends.
    let cpu = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap();
    let mut run = |seconds| {
        let (started, cpu_before, mut ids) = (Instant::now(), cpu(), 0);
        while started.elapsed().as_secs() < seconds {
            ids += take();
        }
        let elapsed = started.elapsed().as_secs_f64();
        (ids as f64 / elapsed, 100.0 * (cpu() - cpu_before).as_secs_f64() / elapsed)
    };
    run(1);
    let (rate, cpu) = run(seconds);
    report(workload, subject, rate, "ids/s");
    report(&format!("{workload}-cpu"), subject, cpu, "cpu%");
}

/// Reports a call that has no peer. A first round finds how many calls take a few milliseconds.
pub fn alone<T>(workload: &str, mut call: impl FnMut() -> T) {
    let calls = (5e6 / time(1000, &mut call)) as u64 + 1;
    race(workload, 10, &mut [("driftflake", &mut || time(calls, &mut call))]);
}

/// Times each call on its own, with a pair of clock reads, for long enough to meet a sync.
pub fn tails<T>(subject: &str, mut call: impl FnMut() -> T) {
    let (mut times, end) = (Vec::new(), Instant::now() + Duration::from_secs(3));
    while Instant::now() < end {
        times.push(time(1, &mut call) as u32);
    }
    times.sort_unstable();
    report("tail-p99.9", subject, times[times.len() / 1000 * 999].into(), "ns");
    report("tail-max", subject, f64::from(times[times.len() - 1]) / 1000.0, "us");
}

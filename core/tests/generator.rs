//! The core's own generator, as firmware drives it.

use std::time::Duration;

use driftflake_core::{Ended, Generator, Now, Preset, Rule, Step};

struct Board {
    rule: Rule,
    ids: Generator,
    now: Now,
    mark_us: Option<i64>,
}

impl Board {
    fn new(max_drift: Duration) -> Self {
        let layout = Preset::find("yitter").unwrap().layout();
        let rule = Rule::new(layout, &[("worker", 3)], max_drift).unwrap();
        let now = Now { unix_us: 1_800_000_000_000_000, monotonic_us: 0 };
        Self { rule, ids: Generator::start(rule, now.unix_us), now, mark_us: None }
    }

    fn pass(&mut self, us: i64) {
        self.now.unix_us += us;
        self.now.monotonic_us += us;
    }

    fn next(&mut self) -> i64 {
        loop {
            match self.ids.next_id(self.now).unwrap() {
                Step::Id(id) => return id,
                Step::Wait(wait) => self.pass(wait.as_micros() as i64),
                Step::Save(mark_us) => {
                    self.mark_us = Some(mark_us);
                    self.ids.mark_saved(mark_us);
                }
            }
        }
    }

    fn time_us(&self, id: i64) -> i64 {
        self.rule.layout().decode(id).unwrap().timestamp_ms() * 1000
    }
}

#[test]
fn a_burst_borrows_up_to_max_drift_and_then_keeps_the_layouts_rate() {
    for drift_ms in [0, 50] {
        let mut board = Board::new(Duration::from_millis(drift_ms));
        board.pass(1_000_000);
        let started_us = board.now.monotonic_us;
        for _ in 0..59 * 200 {
            let id = board.next();
            assert!(board.time_us(id) <= board.now.unix_us + drift_ms as i64 * 1000);
        }
        assert_eq!(board.now.monotonic_us - started_us, (200 - drift_ms as i64) * 1000);
    }
}

#[test]
fn a_burst_never_borrows_past_the_layouts_end() {
    let mut board = Board::new(Duration::from_secs(1));
    let end_ms = board.rule.layout().end_ms();
    board.now.unix_us = (end_ms - 3) * 1000;
    for _ in 0..59 * 2 {
        let id = board.next();
        assert!(board.time_us(id) < end_ms * 1000);
    }
    let mut rest = std::iter::repeat_with(|| board.ids.next_id(board.now)).take(60);
    assert_eq!(rest.find(|step| !matches!(step, Ok(Step::Id(_)))), Some(Err(Ended { end_ms })));
}

#[test]
fn no_id_is_issued_until_its_mark_is_saved() {
    let mut board = Board::new(Duration::from_secs(1));
    board.pass(10_000);
    for _ in 0..3 {
        assert!(matches!(board.ids.next_id(board.now), Ok(Step::Save(_))));
    }
}

#[test]
fn ids_rise_through_any_clock_and_any_power_loss() {
    for seed in 0..50 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut board = Board::new(Duration::from_millis(random.u64(0..3) * 20));
        let mut last = board.next();
        for _ in 0..200 {
            match random.u8(0..4) {
                0 => board.now.unix_us += random.i64(-5_000_000..5_000_000),
                1 => board.ids = Generator::resume(board.rule, board.mark_us.unwrap()),
                _ => board.pass(random.i64(0..100_000)),
            }
            for _ in 0..random.u32(1..300) {
                let id = board.next();
                assert!(id > last && board.time_us(id) < board.mark_us.unwrap(), "seed {seed}");
                last = id;
            }
        }
    }
}

//! One fault at a time.

use std::sync::Mutex;

use shuttle::thread;

use super::world::{Mishap, World};
use crate::tests::interleavings::explore;
use crate::tests::machine::{DAY, MS, SECOND, time_of};
use crate::tests::{assert_distinct, assert_rising};
use crate::{ErrorKind, Generator, LeaseStatus};

const LEASE: i64 = 60 * SECOND;

fn lease(generator: &Generator) -> LeaseStatus {
    generator.status().unwrap().lease.unwrap()
}

/// An ID by the precise path, since the real coarse clock knows nothing of simulated time.
fn next(generator: &Generator) -> i64 {
    generator.next_ids(1).unwrap()[0]
}

#[test]
fn a_holder_writes_once_each_third_of_a_lease() {
    let world = World::new();
    let generator = world.node().open("");
    let before = world.state().writes;
    world.run(10 * LEASE + SECOND, &[&generator]);
    assert_eq!(world.state().writes - before, 30);
    assert_eq!(time_of(&generator, next(&generator)), world.now_us());
}

#[test]
fn a_stale_token_can_neither_renew_nor_release() {
    for resumes in [true, false] {
        let world = World::new();
        let paused = world.node().open("workers=0-1");
        let mut ids = paused.next_ids(1000).unwrap();
        world.pass(3 * LEASE);
        let taker = world.node().open("worker=0");
        let record = world.leases()[0].clone();
        if resumes {
            ids.push(next(&paused));
            assert_eq!(lease(&paused).number, 1);
        }
        drop(paused);
        assert_eq!(world.leases()[0], record);
        assert_rising(&ids);
        assert_distinct([ids, taker.next_ids(1000).unwrap()].concat());
    }
}

#[test]
fn a_lease_that_ran_out_goes_on_if_nobody_took_it() {
    let world = World::new();
    let generator = world.node().open("");
    world.pass(3 * LEASE);
    assert_eq!(time_of(&generator, next(&generator)), world.now_us() / MS * MS);
    assert_eq!(world.leases().len(), 1);
}

#[test]
fn the_store_is_down_for_half_a_lease_from_any_moment() {
    for start_us in (0..LEASE).step_by(SECOND as usize) {
        let world = World::new();
        let node = world.node();
        let generator = node.open("");
        world.run(start_us, &[&generator]);
        node.own().cut_off = true;
        for _ in 0..30 {
            world.run(SECOND, &[&generator]);
            assert_eq!(time_of(&generator, next(&generator)), world.now_us());
        }
        assert_eq!(node.own().slept_us, 0);
    }
}

#[test]
fn the_store_is_down_for_three_leases() {
    let world = World::new();
    let node = world.node();
    let generator = node.open("");
    node.own().cut_off = true;
    world.run(3 * LEASE, &[&generator]);
    for error in [generator.next_ids(1).unwrap_err(), generator.try_next_id().unwrap_err()] {
        assert!(error.kind() == ErrorKind::Store && error.message().contains("cut off"));
    }
    assert!(!generator.status().unwrap().ready && lease(&generator).left_ms == 0);

    node.own().cut_off = false;
    next(&generator);
    assert!(generator.status().unwrap().ready && lease(&generator).store_error.is_none());
}

#[test]
fn one_renewal_fails_and_the_next_hangs() {
    for (options, lease_us) in [("", LEASE), ("lease=2s", 2 * SECOND)] {
        let world = World::new();
        let node = world.node();
        let generator = node.open(options);
        node.own().mishaps = [Mishap::Refused, Mishap::Hangs, Mishap::ReplyLost].into();
        for _ in 0..100 {
            world.run(lease_us / 100, &[&generator]);
            assert!(lease(&generator).left_ms as i64 > lease_us / MS / 4);
        }
        assert_eq!((lease(&generator).failed_renewals, world.leases().len()), (3, 1));
    }
}

#[test]
fn the_next_holder_starts_above_what_was_borrowed_even_with_a_slow_clock() {
    let world = World::new();
    let mut ids = world.node().open("worker=7 sequence_bits=4").next_ids(16_000).unwrap();
    let slow = world.node();
    slow.own().skew_us = -5 * SECOND;
    let generator = slow.open("worker=7 sequence_bits=4");
    ids.push(next(&generator));
    assert_rising(&ids);
    assert_eq!(slow.own().slept_us, 0);
    assert!(generator.warning().unwrap().contains("5000 ms behind"));
}

#[test]
fn a_holders_clock_jumps_ahead_and_returns() {
    for jump_us in [2 * LEASE, 61 * DAY] {
        let world = World::new();
        let node = world.node();
        let generator = node.open("");
        let mut ids = Vec::new();
        for skew_us in [jump_us, 0] {
            node.own().skew_us = skew_us;
            for _ in 0..100 {
                ids.push(next(&generator));
                assert!(time_of(&generator, ids[ids.len() - 1]) <= world.now_us() + SECOND + MS);
                world.run(SECOND, &[&generator]);
                assert!(world.leases()[0].mark_ms * MS <= world.now_us() + LEASE + MS);
            }
            assert!((lease(&generator).clock_skew_ms - skew_us / MS).abs() <= 1);
        }
        assert_rising(&ids);
        assert_eq!(node.own().slept_us, 0);
    }
}

#[test]
fn after_the_store_forgets_a_holder_starts_a_lease_ahead_at_the_layouts_rate() {
    let world = World::new();
    world.state().can_forget = true;
    let generator = world.node().open("sequence_bits=4");
    let mut ids = generator.next_ids(16_000).unwrap();
    world.run(LEASE / 3 - 10 * MS, &[]);
    world.state().forget();
    let forgot_us = world.now_us();
    world.run(20 * MS, &[&generator]);
    ids.extend(generator.next_ids(16 * 5000).unwrap());
    assert_rising(&ids);
    assert_eq!(time_of(&generator, ids[16_000]), forgot_us + LEASE);
    assert!(world.now_us() - forgot_us < 5100 * MS);
}

#[test]
fn a_take_whose_reply_was_lost_does_not_keep_its_own_client_out() {
    let world = World::new();
    let node = world.node();
    let generator = node.open("worker=3");
    world.pass(3 * LEASE);
    drop(world.node().open("worker=3"));
    generator.tend();
    node.own().mishaps = [Mishap::ReplyLost].into();
    world.run(SECOND, &[&generator]);
    assert!(node.own().mishaps.is_empty());
    assert_eq!(time_of(&generator, next(&generator)), world.now_us());
}

#[test]
fn five_thousand_starts_and_crashes_on_a_pool_of_64() {
    let (world, mut ids) = (World::new(), Vec::new());
    for _ in 0..5000 {
        let node = world.node();
        let generator = node.open("workers=0-63");
        ids.extend(generator.next_ids(10).unwrap());
        node.crash(generator);
        world.pass(SECOND);
    }
    assert_eq!(world.leases().len(), 64);
    assert_distinct(ids);
}

#[test]
fn leases_range_over_the_fields_that_no_option_sets() {
    let world = World::new();
    let open = |options: &str| world.node().try_open(&format!("layout=twitter {options}"));
    let in_first: Vec<_> = (0..32).map(|_| open("datacenter=0").unwrap()).collect();
    let error = open("datacenter=0").unwrap_err();
    assert!(error.kind() == ErrorKind::PoolFull && error.message().contains("all 32 worker"));
    assert_eq!(open("worker=5").unwrap_err().kind(), ErrorKind::WorkerInUse);

    let anywhere = world.node().open("layout=snowflake");
    let parts = in_first[0].layout().decode(next(&anywhere)).unwrap();
    assert_eq!((parts.field("datacenter"), parts.worker()), (Some(1), 0));
    assert_eq!(lease(&open("datacenter=2 workers=4-5").unwrap()).number, 2 * 32 + 4);
    assert!(open("datacenter=2 workers=0-32").unwrap_err().message().contains("0 to 31"));
}

/// The text is spelled out, since stores keep it.
#[test]
fn a_client_that_disagrees_with_the_namespace_is_refused() {
    let world = World::new();
    let _first = world.node().open("");
    let recorded =
        "epoch=1288834974657 tick=1000us bits=63 time=41<<22 sequence=12<<0 lease=60000ms";
    for (options, shown) in [("layout=tsid", "epoch=1577836800000"), ("lease=30s", "lease=30000ms")]
    {
        let error = world.node().try_open(options).unwrap_err();
        assert!(error.message().contains(recorded) && error.message().contains(shown), "{error}");
    }
    let old = std::mem::replace(
        &mut world.state().records.get_mut(&-1).unwrap().token,
        "format-2".into(),
    );
    assert_eq!(old, "format-1");
    assert!(world.node().try_open("").unwrap_err().message().contains("upgrade driftflake"));
}

#[test]
fn a_thread_is_paused_in_mid_call_while_the_lease_is_given_back_or_changes_number() {
    const TIGHT: &str = "sequence_bits=2 max_drift=3ms lease=1s timeout=10ms";
    explore(|| {
        let (world, ids) = (World::new(), Mutex::new(Vec::new()));
        let draw = |generator: &Generator| {
            let own: Vec<_> = (0..8).filter_map(|_| generator.next_id_in_step(0).ok()).collect();
            assert_rising(&own);
            ids.lock().unwrap().extend(own);
        };
        let take_over = || world.node().try_open(&format!("{TIGHT} worker=0")).inspect(draw);
        let holder = world.node().open(&format!("{TIGHT} workers=0-1"));
        thread::scope(|scope| {
            scope.spawn(|| draw(&holder));
            scope.spawn(|| draw(&holder));
            scope.spawn(|| {
                if shuttle::rand::Rng::r#gen(&mut shuttle::rand::thread_rng()) {
                    holder.close();
                } else {
                    world.pass(SECOND + MS);
                }
                drop(take_over());
            });
        });
        assert_distinct(ids.into_inner().unwrap());
    });
}

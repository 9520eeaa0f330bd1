"""A Redis that forgets."""

import time

import driftflake
import pytest

from support.checks import assert_distinct, assert_rising, command, seconds_ahead, workers
from support.servers import Redis, RedisSentinel, wait_until

# Few IDs a tick, so that a burst covers every tick that it may borrow.
ONE_NUMBER = {"workers": "0-0", "sequence_bits": 2}
BURST = 4 * 1000


def check_forgetting(url, remember, forget, holder, machine, generator, lease="3s"):
    """A holder borrows and pauses, the server loses its record, and another takes its number."""
    options = ONE_NUMBER | {"store": url, "lease": lease, "timeout": "30s"}
    assert command("workers", "--create", **options).returncode == 0
    generator(**options).close()
    remember()
    first = holder().open(**options, **machine())
    first.stop()
    forget()

    def take_over():
        done = command("next", count=BURST, **options, **machine())
        return [int(line) for line in done.stdout.split()] if done.returncode == 0 else None

    from_second = wait_until(take_over, "the new server")
    first.resume()
    from_first = first.next_ids(BURST)
    assert_rising(from_first)
    assert_distinct(from_first, from_second)


@pytest.fixture
def redis(tmp_path):
    with Redis(tmp_path / "redis") as server:
        yield server


def test_it_is_flushed(redis, holder, machine, generator):
    check_forgetting(
        redis.url(), lambda: None, lambda: redis.cli("flushall"), holder, machine, generator
    )


def test_it_restarts_from_an_old_snapshot(redis, holder, machine, generator):
    def restart():
        redis.kill()
        redis.start()
        assert redis.cli("hexists", "driftflake:workers:default", 0) == "1"

    check_forgetting(redis.url(), lambda: redis.cli("save"), restart, holder, machine, generator)


def test_it_fails_over_to_a_replica_that_missed_writes(tmp_path, holder, machine, generator):
    with RedisSentinel(tmp_path / "sentinel") as group:
        primary, replica = group.nodes

        def cut_the_replica_off():
            wait_until(
                lambda: (
                    replica.cli("hget", "driftflake:workers:default", 0).split(" ")[1:2] == [""]
                ),
                "replication",
            )
            replica.cli("config", "set", "masterauth", "wrong")
            primary.cli("client", "kill", "type", "replica")

        # The lease must outlast the election, or the first holder has no ticks left to repeat.
        check_forgetting(
            group.url(), cut_the_replica_off, primary.kill, holder, machine, generator, lease="60s"
        )
        assert replica.cli("role").startswith("master")


def test_a_namespace_that_was_not_declared_runs_ahead_for_one_lease(redis, generator):
    ids = generator(store=redis.url(), lease="2s")
    first = ids.next_ids(100_000)
    assert 1 < seconds_ahead(first[0]) <= 2
    time.sleep(2.5)
    assert abs(seconds_ahead(ids.next_id())) < 0.5
    assert workers({"store": redis.url()})[0]["left_ms"] <= 2000


def test_marks_far_ahead_of_the_clock_stop_nobody_after_a_restart(redis, generator):
    """The server's clock cannot be stepped, so a record is given the mark that a step leaves."""
    generator(store=redis.url()).close()
    mark_ms = int(time.time() + 3600) * 1000
    redis.cli("hset", "driftflake:workers:default", 0, f"{mark_ms}  old", "server", "another")
    ids = generator(store=redis.url()).next_ids(100_000)
    assert driftflake.decode(ids[0]).timestamp_ms == mark_ms

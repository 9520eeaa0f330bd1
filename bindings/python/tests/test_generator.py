import copy
import gc
import itertools
import pickle
import sys
import time
import weakref
from datetime import UTC, datetime, timedelta
from pathlib import Path

import driftflake
import numpy
import pytest


def test_every_way_to_take_ids_draws_from_one_rising_counter(ids):
    taken = [ids.next_id(), next(ids), *ids.next_ids(10), ids.try_next_id()]
    taken += itertools.islice(ids, 10_000)
    taken += [ids.next_id() for _ in range(100_000)]
    assert taken == sorted(set(taken))
    assert {type(id_) for id_ in taken} == {int}
    assert {ids.decode(id_).worker for id_ in taken} == {1}


def test_an_id_carries_its_time():
    ids = driftflake.Generator(worker=1, max_drift=0)
    before_ms = time.time_ns() // 1_000_000
    id_ = ids.next_id()
    assert before_ms <= ids.decode(id_).timestamp_ms <= time.time_ns() // 1_000_000


@pytest.mark.parametrize("count", [0, 1, 4095, 4096, 4097, 8192, 100_000, numpy.int32(3)])
def test_a_batch_skips_no_id(count):
    one_by_one = list(itertools.islice(driftflake.Generator.repeatable(), count))
    assert driftflake.Generator.repeatable().next_ids(count) == one_by_one


@pytest.mark.parametrize("count", [-1, driftflake.MAX_BATCH + 1, 2**70, 1.5, "3", None, True])
def test_a_bad_batch_size_is_shown(ids, count):
    with pytest.raises(driftflake.InvalidArgumentError, match=f"not {count!r};"):
        ids.next_ids(count)


def test_next_id_checks_what_it_is_called_on(ids):
    with pytest.raises(TypeError):
        driftflake.Generator.next_id(object())
    with pytest.raises(TypeError):
        ids.next_id(5)


def test_status(ids, state_dir):
    status = ids.status()
    assert status["worker"] == 1
    assert status["max_drift_ms"] == 1000
    assert status["end_time"].startswith("2080-07-10")
    assert status["warning"] is None
    assert isinstance(status["ready"], bool)
    assert state_dir in Path(status["state_file"]).parents
    assert "worker=1" in repr(ids)


def test_a_leased_number_is_in_the_status(store, stub_keys):
    options = {"namespace": "shop", "workers": "5-5", "lease": timedelta(seconds=30)}
    with driftflake.Generator(store=store, **options) as ids:
        assert ids.decode(ids.next_id()).worker == 5
        status = ids.status()
    assert (status["store"], status["namespace"], status["lease_number"]) == (store, "shop", 5)
    assert status["lease_left_ms"] > 0
    assert set(status) == stub_keys("_Status")


def test_a_full_pool(store, tmp_path):
    def machine(name):
        options = {"workers": "5-6", "timeout": "1s", "state_dir": tmp_path / name}
        return driftflake.Generator(store=store, **options)

    with machine("a"), machine("b"), pytest.raises(driftflake.PoolFullError):
        machine("c")


def test_use_after_close():
    with driftflake.Generator(worker=1) as ids:
        id_ = ids.next_ids(1)[0]
        assert not ids.closed
    assert ids.closed
    ids.close()
    calls = [ids.next_id, ids.try_next_id, ids.status, lambda: next(ids)]
    calls += [lambda n=n: ids.next_ids(n) for n in (0, 1)]
    calls += [lambda n=n: ids.fill(bytearray(n)) for n in (0, 8)]
    for call in calls:
        with pytest.raises(driftflake.ClosedError):
            call()
    assert ids.decode(id_).worker == 1


def test_a_with_block_lets_exceptions_through():
    with pytest.raises(KeyError), driftflake.Generator(worker=1) as ids:
        raise KeyError
    assert ids.closed


def test_a_generator_built_for_each_id_is_safe_and_is_freed():
    taken = [driftflake.Generator(worker=1).next_id() for _ in range(1000)]
    assert taken == sorted(set(taken))
    reference = weakref.ref(driftflake.Generator(worker=1))
    assert reference() is None


def test_memory_does_not_grow(ids):
    small, large = bytearray(8000), bytearray(80_000)

    def blocks_after_work():
        for _ in range(200):
            ids.fill(small), ids.fill(large), ids.next_ids(5000), ids.status()
            parts = ids.decode(ids.next_id())
            assert parts.time.year >= 2025
            assert parts.fields == {"worker": 1}
        gc.collect()
        return sys.getallocatedblocks()

    warm = blocks_after_work()
    assert blocks_after_work() - warm < 100


COPIERS = [copy.copy, copy.deepcopy] + [
    lambda value, protocol=protocol: pickle.loads(pickle.dumps(value, protocol))
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1)
]


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_reopens_the_same_counter(copier, monkeypatch):
    monkeypatch.setenv("DRIFTFLAKE_WORKER", "3")
    first = driftflake.Generator(layout="twitter", datacenter=2)
    monkeypatch.delenv("DRIFTFLAKE_WORKER")
    monkeypatch.delenv("DRIFTFLAKE_STATE_DIR")
    second = copier(first)
    taken = [ids.next_id() for _ in range(1000) for ids in (first, second)]
    assert taken == sorted(set(taken))
    assert second.status()["state_file"] == first.status()["state_file"]
    first.close()
    assert second.decode(second.next_id()).fields == {"datacenter": 2, "worker": 3}


@pytest.mark.parametrize("copier", COPIERS)
def test_layouts_parts_and_errors_can_be_copied(copier):
    parts = driftflake.decode(129053495681099, "yitter", tick="1500us")
    assert copier(parts) == parts
    assert hash(copier(parts)) == hash(parts)
    error = copier(driftflake.StateError("the disk is full"))
    assert (error.code, str(error)) == ("state", "the disk is full")


def test_a_repeatable_generator_depends_on_its_options_alone(monkeypatch, state_dir):
    expected = driftflake.Generator.repeatable().next_ids(20_000)
    monkeypatch.setenv("DRIFTFLAKE_WORKER", "9")
    assert driftflake.Generator.repeatable().next_ids(20_000) == expected
    assert driftflake.Generator.repeatable(after=10**18).next_id() > 10**18
    assert not state_dir.exists()
    with pytest.raises(TypeError, match="would repeat"):
        copy.copy(driftflake.Generator.repeatable())


def test_a_layout_near_its_end_warns_the_caller_once():
    epoch = datetime.now(UTC).replace(microsecond=0) - timedelta(days=1)
    with pytest.warns(RuntimeWarning, match="this layout ends at") as warnings:
        driftflake.Generator(worker=1, layout="time:30,worker:4,sequence:8", epoch=epoch).next_id()
    assert [warning.filename for warning in warnings] == [__file__]


def test_errors_have_a_class_for_each_code():
    with pytest.raises(ValueError, match="did you mean worker") as caught:
        driftflake.Generator(wroker=1)
    error = caught.value
    assert type(error) is driftflake.InvalidOptionError
    assert (error.code, error.number, error.retryable) == ("invalid_option", 1, False)
    assert issubclass(driftflake.TimeoutError, TimeoutError)
    assert driftflake.WorkerInUseError.retryable


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (driftflake.StoreError, ("store", 11, True)),
        (driftflake.PoolFullError, ("pool_full", 12, True)),
        (driftflake.NoSequenceError, ("no_sequence", 13, False)),
        (driftflake.SequenceSetBackError, ("sequence_set_back", 14, False)),
        (driftflake.SequenceEndedError, ("sequence_ended", 15, False)),
    ],
)
def test_the_errors_of_stores(error, expected):
    assert (error.code, error.number, error.retryable) == expected


def test_an_unusable_state_directory(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(driftflake.StateError, match="state_dir"):
        driftflake.Generator(worker=1, state_dir=tmp_path / "file")


def test_a_pickle_of_a_fixed_worker_stays_with_its_counter(ids, state_dir, store):
    with driftflake.Generator(store=store) as leased:
        fixed_pickle, leased_pickle = pickle.dumps(ids), pickle.dumps(leased)
    assert pickle.loads(fixed_pickle).next_id() < ids.next_id()
    # Another machine has the same path, and a counter of its own there.
    state_dir.rename(state_dir.with_name("first machine"))
    with pytest.raises(driftflake.WorkerInUseError, match="another machine"):
        pickle.loads(fixed_pickle)
    assert pickle.loads(leased_pickle).next_id()

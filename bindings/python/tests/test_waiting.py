"""Each long call here would take hours, so a test hangs unless the wait can be ended."""

import itertools
import signal
import sys
import sysconfig
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import driftflake
import pytest

MANY = 1_000_000
# None of these returns to the interpreter, which would handle signals and switch threads itself.
LONG_CALLS = {
    "next_id": lambda ids: list(iter(ids.next_id, None)),
    "iteration": lambda ids: list(ids),
    "next_ids": lambda ids: ids.next_ids(MANY),
    "fill": lambda ids: ids.fill(bytearray(8 * MANY)),
}
each_long_call = pytest.mark.parametrize("call", LONG_CALLS.values(), ids=LONG_CALLS)


def until_it_waits(ids):
    while ids.status()["waits"] == 0:
        time.sleep(0.001)


def press_ctrl_c(after):
    def press():
        after()
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=press).start()


@pytest.fixture
def _ctrl_c():
    """A shell turns SIGINT off in its background jobs."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@each_long_call
@pytest.mark.usefixtures("_ctrl_c")
def test_ctrl_c_ends_a_wait(slow_options, call):
    ids = driftflake.Generator(**slow_options)
    first = ids.try_next_id()
    press_ctrl_c(after=lambda: until_it_waits(ids))
    with pytest.raises(KeyboardInterrupt):
        call(ids)
    assert ids.next_id() > first


@pytest.mark.usefixtures("_ctrl_c")
def test_a_wait_passes_on_a_handlers_stop_iteration(slow_options):
    ids = driftflake.Generator(**slow_options)
    signal.signal(signal.SIGINT, lambda *_: next(iter([])))
    press_ctrl_c(after=lambda: until_it_waits(ids))
    # It ends the iteration, as it would from any other function.
    assert all(iter(ids.next_id, None))


@pytest.mark.usefixtures("_ctrl_c")
def test_ctrl_c_ends_the_wait_of_opening(state_dir):
    def until_it_has_a_file():
        while not state_dir.exists():
            time.sleep(0.001)

    press_ctrl_c(after=until_it_has_a_file)
    # A new counter waits for its next tick, which here is a day after the epoch.
    epoch_ms = time.time_ns() // 1_000_000 - 1000
    with pytest.raises(KeyboardInterrupt):
        driftflake.Generator(worker=1, epoch=epoch_ms, tick="24h", timeout="24h", max_drift=0)


@each_long_call
def test_other_threads_run_during_a_wait_and_can_close(slow_options, call):
    ids = driftflake.Generator(**slow_options)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(call, ids)
        until_it_waits(ids)
        ids.close()
        assert isinstance(waiting.exception(), driftflake.ClosedError)


def test_a_buffer_cannot_be_resized_while_it_is_filled(slow_options):
    memory = bytearray(8 * MANY)
    with ThreadPoolExecutor() as pool, driftflake.Generator(**slow_options) as ids:
        pool.submit(ids.fill, memory)
        until_it_waits(ids)
        with pytest.raises(BufferError):
            memory.clear()


def test_the_last_reference_can_go_during_a_call(slow_options):
    held = [driftflake.Generator(**slow_options)]
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(lambda: held[0].next_ids(12))
        until_it_waits(held[0])
        held.clear()
        assert len(set(waiting.result())) == 12


def test_a_program_ends_cleanly_while_a_daemon_thread_waits(run_python):
    program = """
        import driftflake, threading, time
        ids = driftflake.Generator(worker=1, sequence_bits=1, max_drift=0)
        for _ in range(4):
            threading.Thread(target=list, args=[ids], daemon=True).start()
        time.sleep(0.05)
        print("done")
    """
    assert [run_python(program) for _ in range(5)] == ["done\n"] * 5


def test_try_next_id_says_when_to_come_back(slow_options):
    ids = driftflake.Generator(**slow_options)
    with pytest.raises(driftflake.WouldBlockError) as caught:
        list(iter(ids.try_next_id, None))
    assert (caught.value.code, caught.value.retryable) == ("timeout", True)
    assert 0 < caught.value.retry_after <= 0.1
    assert ids.status()["waits"] == 0
    time.sleep(caught.value.retry_after + 0.001)
    assert ids.decode(ids.try_next_id()).worker == 1


def test_a_wait_is_bounded(slow_options):
    with pytest.raises(driftflake.TimeoutError, match="timeout of 1ms"):
        list(driftflake.Generator(**slow_options, timeout="1ms"))


def test_eight_threads_share_a_generator(ids):
    start = threading.Barrier(8)

    def take(_):
        start.wait()
        singles = [ids.next_id() for _ in range(50_000)]
        return singles + list(itertools.islice(ids, 10_000)) + ids.next_ids(10_000)

    with ThreadPoolExecutor(8) as pool:
        taken = list(pool.map(take, range(8)))
    assert all(own == sorted(own) for own in taken)
    assert len(set().union(*taken)) == 8 * 70_000
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        assert not sys._is_gil_enabled()

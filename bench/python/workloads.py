"""Prints one line for each workload and subject: interface, workload, subject, value, unit."""

import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from array import array as array_of
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

import driftflake
import numpy
from snowflake_id import SnowflakeGenerator
from sonyflake_turbo import SonyFlake

REST_S = 1.1
SUSTAINED_S = 10
TAIL_S = 3

# With 21 sequence bits, and with 65,536 machine IDs, these two never wait.
wide = driftflake.Generator(worker=1, worker_bits=1, sequence_bits=21)
turbo = SonyFlake(*range(65536))
usual = driftflake.Generator(worker=1)
plain = SnowflakeGenerator(1)
sample = usual.next_id()
# One segment outlasts the run, so no fetch is timed. Its IDs are as large as a generator's, since
# Python makes a small integer faster.
folder = tempfile.TemporaryDirectory()
orders = driftflake.Sequence(
    "orders",
    store=f"sqlite:{folder.name}/ids.db",
    create=True,
    start=sample,
    step=10**9,
    max_step=10**9,
)
counter = itertools.count(sample)
array = numpy.empty(1000, "int64")
then = datetime(2024, 1, 1, tzinfo=UTC)
times = [then + timedelta(seconds=seconds) for seconds in range(100_000)]

# Timed statements get these as local names, as in a user's function.
SETUP = """
from __main__ import array, counter, orders, plain, sample, then, times, turbo, usual, wide
from snowflake_id import Snowflake
import uuid, c_uuid_v7, c_uuid_v7.compat, driftflake, uuid_utils, uuid_utils.compat
from bson import ObjectId
mask = driftflake.Mask("ab" * 32)
"""


def report(workload: str, subject: str, value: float, unit: str = "ns") -> None:
    print("python", workload, subject, f"{value:.2f}", unit, sep="\t", flush=True)


def compare(
    workload: str,
    statements: dict[str, str],
    calls: int,
    ids_a_call: int = 1,
    rounds: int = 60,
    rest_s: float = 0,
) -> None:
    """Reports each subject's best round. Subjects take turns, so all meet the same noise."""
    timers = {subject: timeit.Timer(code, SETUP) for subject, code in statements.items()}
    best = dict.fromkeys(timers, float("inf"))
    for _ in range(rounds):
        time.sleep(rest_s)
        for subject, timer in timers.items():
            best[subject] = min(best[subject], timer.timeit(calls))
    for subject, seconds in best.items():
        report(workload, subject, seconds * 1e9 / (calls * ids_a_call))


def single_ids() -> None:
    peers = {"sonyflake-turbo": "next(turbo)", "snowflake-id": "next(plain)"}
    call = {"driftflake": "wide.next_id()", "floor": "next(counter)", **peers}
    compare("call", call, 20_000, rounds=300)
    compare("string", {subject: f"str({code})" for subject, code in call.items()}, 10_000)
    iterators = {
        "driftflake": "wide",
        "floor": "counter",
        "sonyflake-turbo": "turbo",
        "snowflake-id": "plain",
    }
    loop = "for _ in zip(range(10_000), {}): pass"
    compare("iterate", {name: loop.format(ids) for name, ids in iterators.items()}, 2, 10_000)
    # sonyflake-turbo has no 41/10/12 layout.
    burst = {"driftflake": "usual.next_id()", "snowflake-id": "next(plain)"}
    compare("burst", burst, 1_000_000, rounds=3, rest_s=REST_S)
    decode = {
        "driftflake": "usual.decode(sample).timestamp_ms",
        "snowflake-id": "Snowflake.parse(sample).milliseconds",
    }
    compare("decode", decode, 5000)


def batches() -> None:
    for size, calls, rounds in (
        (10, 5000, 60),
        (1000, 100, 60),
        (1_000_000, 1, 7),
        (10_000_000, 1, 2),
    ):
        lists = {
            "driftflake": f"wide.next_ids({size})",
            "floor": f"list(range(sample, sample + {size}))",
            "sonyflake-turbo": f"turbo({size})",
        }
        compare(f"batch-{size}", lists, calls, size, rounds)
    # The peer cannot fill a buffer, so this is its fastest way to 1,000 IDs.
    fill = {"driftflake": "wide.fill(array)", "sonyflake-turbo": "turbo(1000)"}
    compare("fill-1000", fill, 100, 1000)


def sequences() -> None:
    orders.next_id()
    call = {"driftflake": "orders.next_id()", "generator": "wide.next_id()"}
    compare("sequence-call", call, 20_000)
    compare("sequence-batch-1000", {"driftflake": "orders.next_ids(1000)"}, 100, 1000)


def toolbox() -> None:
    """Each row has one return type. The peers' own UUID classes stand in a row of their own."""
    rows = {
        "uuid7": {
            "driftflake": "driftflake.uuid7()",
            "uuid-utils": "uuid_utils.compat.uuid7()",
            "c-uuid-v7": "c_uuid_v7.compat.uuid7()",
        },
        "uuid7-string": {
            "driftflake": "driftflake.uuid7_string()",
            "uuid-utils": "str(uuid_utils.uuid7())",
            "c-uuid-v7": "str(c_uuid_v7.uuid7())",
        },
        "uuid7-bytes": {
            "driftflake": "driftflake.uuid7_bytes()",
            "uuid-utils": "uuid_utils.uuid7().bytes",
            "c-uuid-v7": "c_uuid_v7.uuid7().bytes",
        },
        "uuid7-own-type": {
            "driftflake": "driftflake.uuid7_bytes()",
            "uuid-utils": "uuid_utils.uuid7()",
            "c-uuid-v7": "c_uuid_v7.uuid7()",
        },
        "uuid4": {
            "driftflake": "driftflake.uuid4()",
            "uuid-utils": "uuid_utils.compat.uuid4()",
            "uuid": "uuid.uuid4()",
        },
        "objectid": {"driftflake": "driftflake.object_id()", "pymongo": "str(ObjectId())"},
        "objectid-bytes": {
            "driftflake": "driftflake.object_id_bytes()",
            "pymongo": "ObjectId().binary",
        },
        "format-base62": {"driftflake": "driftflake.format_id(sample, 'base62')"},
        "parse-base62": {"driftflake": "driftflake.parse_id('0LrHucXALbs', 'base62')"},
        "mask": {"driftflake": "mask.mask(sample)"},
    }
    for workload, statements in rows.items():
        compare(workload, statements, 3000)
    compare("uuid7-batch-1000", {"driftflake": "driftflake.uuid_strings(1000)"}, 10, 1000)


def other_calls() -> None:
    quick = {
        "try": "wide.try_next_id()",
        "default": "driftflake.next_id()",
        "status": "wide.status()",
        "open": "driftflake.Generator(worker=1).close()",
        "decode-with-options": "driftflake.decode(sample, 'twitter')",
        "decode-time": "usual.decode(sample).time",
        "id-range": "usual.layout.id_range(then, then)",
        "sequence-status": "orders.status()",
        "uuid1": "driftflake.uuid1()",
        "uuid5": "driftflake.uuid5('dns', 'www.example.com')",
        "parse-uuid": "driftflake.parse_uuid('017f22e2-79b0-7cc3-98c4-dc0c0c07398f')",
        "uuid-time": "driftflake.uuid_time('017f22e2-79b0-7cc3-98c4-dc0c0c07398f')",
        "objectid-time": "driftflake.object_id_time('62149b5e0102030405abcdef')",
        "unmask": "mask.unmask(sample)",
    }
    os.environ |= {"DRIFTFLAKE_WORKER": "1"}
    for workload, statement in quick.items():
        compare(workload, {"driftflake": statement}, 300, rounds=20)
    backfill = "driftflake.Backfill(worker=1023).ids_at(times)"
    compare("backfill-100000", {"driftflake": backfill}, 1, 100_000, rounds=1)


def tails() -> None:
    """Each call on its own, with a pair of clock reads, for long enough to meet a sync."""
    for subject, call in {"driftflake": wide.next_id, "floor": counter.__next__}.items():
        times, now = array_of("q"), time.perf_counter_ns
        end = now() + TAIL_S * 10**9
        while (started := now()) < end:
            call()
            times.append(now() - started)
        report("tail-p99.9", subject, float(numpy.percentile(times, 99.9)))
        report("tail-max", subject, max(times) / 1000, "us")


def sustained() -> None:
    """Batches, flat out. The allowance is used up first, so that no borrowed time counts."""
    waits = usual.status()["waits"]
    while usual.status()["waits"] == waits:
        usual.fill(array)
    count, started, started_cpu = 0, time.perf_counter(), time.process_time()
    while (elapsed := time.perf_counter() - started) < SUSTAINED_S:
        usual.fill(array)
        count += len(array)
    report("sustained", "driftflake", count / elapsed, "ids/s")
    busy = (time.process_time() - started_cpu) / elapsed
    report("sustained-cpu", "driftflake", 100 * busy, "cpu%")


def cold() -> None:
    subjects: dict[str, Callable[[], object]] = {
        "driftflake": wide.next_id,
        "floor": lambda: (time.time_ns(), time.monotonic_ns(), next(counter)),
        "sonyflake-turbo": turbo.__next__,
        "snowflake-id": plain.__next__,
    }
    samples: dict[str, list[int]] = {subject: [] for subject in subjects}
    for _ in range(100):
        for subject, call in subjects.items():
            time.sleep(0.01)
            started = time.perf_counter_ns()
            call()
            samples[subject].append(time.perf_counter_ns() - started)
    for subject, times in samples.items():
        report("cold", subject, statistics.median(times))


def import_to_first_id() -> None:
    programs = {
        "driftflake": "import driftflake; driftflake.Generator(worker=1).next_id()",
        "sonyflake-turbo": "import sonyflake_turbo; next(sonyflake_turbo.SonyFlake(1))",
        "snowflake-id": "import snowflake_id; next(snowflake_id.SnowflakeGenerator(1))",
    }
    timed = "from time import perf_counter as now; started = now(); {}; print(now() - started)"
    for subject, program in programs.items():
        command = [sys.executable, "-c", timed.format(program)]
        best = min(float(subprocess.check_output(command)) for _ in range(10))
        report("import", subject, best * 1000, "ms")


if __name__ == "__main__":
    time.sleep(REST_S)
    single_ids()
    batches()
    sequences()
    toolbox()
    other_calls()
    tails()
    cold()
    import_to_first_id()
    sustained()

"""UUIDs and ObjectIds beside Python's own, and masks and backfills."""

import copy
import inspect
import os
import pickle
import time
import uuid
from datetime import datetime, timedelta, timezone

import bson
import driftflake
import numpy
import pytest

GREGORIAN_OFFSET = 0x01B21DD213814000


def every_form(version):
    packed = driftflake.uuids_packed(2, version)
    return [
        uuid.UUID(bytes=packed[:16]),
        uuid.UUID(bytes=packed[16:]),
        getattr(driftflake, f"uuid{version}")(),
        uuid.UUID(getattr(driftflake, f"uuid{version}_string")()),
        uuid.UUID(bytes=getattr(driftflake, f"uuid{version}_bytes")()),
        *driftflake.uuids(1500, version),
        *map(uuid.UUID, driftflake.uuid_strings(1500, version=version)),
    ]


@pytest.mark.parametrize("version", [7, 4, 1])
def test_the_uuid_module_accepts_every_form(version):
    made = every_form(version)
    assert len(set(made)) == 3005
    assert {(type(each), each.version, each.variant) for each in made} == {
        (uuid.UUID, version, uuid.RFC_4122)
    }
    assert version != 7 or made == sorted(made)


def test_a_uuid_is_like_any_other():
    made = driftflake.uuid7()
    assert made == uuid.UUID(str(made)) == pickle.loads(pickle.dumps(made)) == copy.copy(made)
    assert made.is_safe is uuid.SafeUUID.unknown
    with pytest.raises(TypeError, match="immutable"):
        made.int = 0
    assert pickle.loads(pickle.dumps(driftflake.uuid7)) is driftflake.uuid7
    assert not inspect.signature(driftflake.uuid7).parameters


def test_the_uuid_module_agrees_on_time_and_names():
    first, seventh = driftflake.uuid1(), driftflake.uuid7()
    seventh_ms = seventh.time
    for made, unix_ms in (first, (first.time - GREGORIAN_OFFSET) // 10_000), (seventh, seventh_ms):
        assert round(driftflake.uuid_time(made).timestamp() * 1000) == unix_ms
        assert abs(unix_ms / 1000 - time.time()) < 60
    assert first.node >> 40 & 1
    for name in "", "Zoë", "a\0b":
        expected = uuid.uuid5(uuid.NAMESPACE_URL, name)
        assert driftflake.uuid5(uuid.NAMESPACE_URL, name) == expected
        assert driftflake.uuid5("URL", name.encode()) == expected


def test_bson_accepts_object_ids_and_agrees_on_their_time():
    forms = [driftflake.object_id(), driftflake.object_id_bytes(), driftflake.object_ids_packed(1)]
    made = [bson.ObjectId(each) for each in forms + driftflake.object_ids(1500)]
    assert len(set(made)) == 1503
    for each in [*made[:4], bson.ObjectId()]:
        assert driftflake.object_id_time(each) == each.generation_time
        assert driftflake.parse_object_id(str(each)) == each.binary
        assert abs(each.generation_time.timestamp() - time.time()) < 60


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_forked_children_repeat_nothing(run_python):
    printed = run_python("""
        import ctypes, driftflake, os
        makers = driftflake.uuid7, driftflake.uuid4, driftflake.uuid1, driftflake.object_id
        def draw():
            os.write(1, "".join(f"{str(make())[-16:]}\\n" for make in makers).encode())
        [make() for make in makers]
        for fork in [os.fork, ctypes.PyDLL(None).fork] * 10:
            if fork() == 0:
                draw()
                os._exit(0)
            os.wait()
        draw()
    """).split()
    # Only the last digits are printed, since they must differ even where the times are equal.
    assert len(printed) == len(set(printed)) == 84


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda: driftflake.uuids(1, 5), driftflake.InvalidArgumentError, "needs a name"),
        (lambda: driftflake.uuid_strings(-1), driftflake.InvalidArgumentError, "batch"),
        (lambda: driftflake.uuid5("dsn", "x"), driftflake.InvalidArgumentError, "namespace"),
        (lambda: driftflake.uuid_time(uuid.uuid4()), driftflake.InvalidIdError, "no time"),
        (lambda: driftflake.uuid_time("f" * 12 + "7" + "8" * 19), ValueError, "year 9999"),
        (lambda: driftflake.parse_uuid(b"short"), driftflake.InvalidIdError, "16 bytes"),
        (lambda: driftflake.object_id_time(None), driftflake.InvalidIdError, "24 hex"),
        (lambda: driftflake.format_id(1, "base64"), driftflake.InvalidArgumentError, "base62"),
        (lambda: driftflake.format_id(2**63, "hex"), driftflake.InvalidIdError, "largest"),
        (lambda: driftflake.Mask("secret"), ValueError, "^(?!.*secret).*64 hex"),
        (lambda: driftflake.Mask("ab" * 32).mask(-1), driftflake.InvalidIdError, "negative"),
    ],
)
def test_what_is_wrong_is_named(call, kind, cause):
    with pytest.raises(kind, match=cause):
        call()


def test_a_backfill_gives_each_time_an_id_of_its_own():
    made = datetime(2024, 1, 1, 8, tzinfo=timezone(timedelta(hours=8)))
    backfill = driftflake.Backfill(worker=1023)
    ids = backfill.ids_at(iter([made, 1704067200000]))
    ids += driftflake.Backfill(worker=1023).ids_at(numpy.full(3, 1704067200000))
    assert len(set(ids)) == 5
    assert {driftflake.decode(each).time for each in ids} == {made}
    with pytest.raises(driftflake.InvalidArgumentError, match="time zone"):
        backfill.ids_at([made.replace(tzinfo=None)])
    with pytest.raises(driftflake.TickFullError):
        backfill.ids_at([made] * 4092)
    with pytest.raises(driftflake.WorkerInUseError, match="set aside"):
        driftflake.Generator(worker=1023)

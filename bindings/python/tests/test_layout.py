from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import driftflake
import numpy
import pytest
from driftflake import Layout

TWEET = 1541815603606036480
TWEETED = datetime(2022, 6, 28, 16, 7, 40, 105_000, UTC)


@pytest.mark.parametrize("id_", [f" {TWEET}\n", numpy.int64(TWEET), Decimal(TWEET)])
def test_ids_as_they_come_from_files_and_databases(id_):
    assert driftflake.decode(id_, "twitter").time == TWEETED


@pytest.mark.parametrize("id_", [None, True, 1.5, float("nan"), 2**200, "\ud800"])
def test_what_is_not_an_id(id_):
    with pytest.raises(driftflake.InvalidIdError, match="is not an ID"):
        driftflake.decode(id_)


def test_parts_and_layouts_are_values():
    twitter = Layout("twitter")
    assert eval(repr(twitter)) == twitter != Layout()
    assert len({twitter, Layout("twitter"), Layout()}) == 2
    parts = twitter.decode(TWEET)
    assert parts not in (twitter.decode(TWEET + 1), Layout().decode(TWEET), TWEET)
    assert repr(parts) == (
        f"Decoded(id={TWEET}, time='2022-06-28T16:07:40.105Z', "
        "fields={'datacenter': 11, 'worker': 26}, sequence=0)"
    )


def test_a_distant_time_is_exact():
    parts = driftflake.decode(250_000_000_000_001 << 1, "time:50,sequence:1", epoch=0)
    assert parts.time == datetime(9892, 3, 8, 12, 26, 40, 1000, UTC)


def test_id_range_holds_exactly_the_ids_of_a_span(ids):
    lowest = TWEET >> 22 << 22
    assert ids.layout.id_range(TWEETED, TWEETED) == (lowest, lowest + 2**22 - 1)
    later = TWEETED.astimezone(timezone(timedelta(hours=-5))) + timedelta(microseconds=2999)
    assert ids.layout.id_range(1656432460105, later) == (lowest, lowest + 3 * 2**22 - 1)


def test_id_range_with_the_worker_above_the_time():
    seata = Layout("seata")
    ends = map(seata.decode, seata.id_range(TWEETED, TWEETED, worker=9))
    assert [(end.worker, end.time, end.sequence) for end in ends] == [
        (9, TWEETED, 0),
        (9, TWEETED, 4095),
    ]
    for fields in {}, {"worker": -1}, {"worker": 1024}, {"worker": 1.5}:
        with pytest.raises(driftflake.InvalidArgumentError, match="worker"):
            seata.id_range(TWEETED, TWEETED, **fields)


@pytest.mark.parametrize("start", [datetime(2022, 1, 1), TWEETED.date(), 1.6e9, None])
def test_id_range_guesses_no_zone_or_unit(start):
    with pytest.raises(driftflake.InvalidArgumentError, match="time zone"):
        Layout().id_range(start, TWEETED)

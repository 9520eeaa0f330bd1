"""The values that the tests of every language read."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import UUID

import driftflake
import pytest

VALUES = Path(__file__).parents[3] / "testdata" / "values.tsv"


def rows(kind):
    lines = [line.split("\t") for line in VALUES.read_text().splitlines()]
    found = [line[1:] for line in lines if line[0] == kind]
    assert found
    return found


def as_number(text):
    """The value as a Python user would write it."""
    for number in int, float:
        try:
            return number(text)
        except ValueError:
            continue
    return text


def pairs(text, convert):
    return {name: convert(value) for name, value in (pair.split("=") for pair in text.split())}


def assert_raises(expected, call, *arguments, **options):
    code, words = expected.split(":", 1)
    with pytest.raises(driftflake.Error, match=re.escape(words)) as caught:
        call(*arguments, **options)
    assert caught.value.code == code


as_text_and_numbers = pytest.mark.parametrize("convert", [str, as_number])


@as_text_and_numbers
@pytest.mark.parametrize(("options", "id_", "expected"), rows("decode"))
def test_decode(options, id_, expected, convert):
    options, fields = pairs(options, convert), pairs(expected, as_number)
    parts = driftflake.decode(convert(id_), **options)
    assert parts.id == int(id_)
    assert parts.timestamp_ms == fields.pop("timestamp_ms")
    assert parts.time == datetime.fromisoformat(fields.pop("time"))
    assert parts.sequence == fields.pop("sequence")
    assert list(parts.fields.items()) == list(fields.items())
    assert parts.worker == fields["worker"]
    assert driftflake.Layout(**options).decode(convert(id_)) == parts
    assert driftflake.Generator.repeatable(**options).decode(convert(id_)) == parts


@as_text_and_numbers
@pytest.mark.parametrize(("options", "text", "expected"), rows("bad_id"))
def test_bad_id(options, text, expected, convert):
    assert_raises(expected, driftflake.decode, convert(text), **pairs(options, convert))


@as_text_and_numbers
@pytest.mark.parametrize(("options", "unused", "expected"), rows("bad_option"))
def test_bad_option(options, unused, expected, convert):
    assert_raises(expected, driftflake.Generator, **pairs(options, convert))


def values(kind):
    """The rows of a kind that has one option, with that option's value."""
    found = [(option.split("=")[1], *rest) for option, *rest in rows(kind)]
    return pytest.mark.parametrize(("option", "given", "expected"), found)


def moment(unix_ms):
    return datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=int(unix_ms))


@values("text")
def test_text(option, given, expected):
    assert driftflake.format_id(int(given), option) == expected
    assert driftflake.parse_id(expected, option) == int(given)


@values("bad_text")
def test_bad_text(option, given, expected):
    assert_raises(expected, driftflake.parse_id, given, option)


@values("mask")
def test_mask(option, given, expected):
    mask = driftflake.Mask(option)
    assert (mask.mask(int(given)), mask.unmask(expected)) == (int(expected), int(given))


@values("uuid_time")
def test_uuid_time(option, given, expected):
    assert driftflake.parse_uuid(given).version == int(option)
    for form in given, UUID(given), UUID(given).bytes:
        assert driftflake.uuid_time(form) == moment(expected)


@values("uuid5")
def test_uuid5(option, given, expected):
    assert driftflake.uuid5(option, given) == UUID(expected)


@values("object_id_time")
def test_object_id_time(option, given, expected):
    for form in given, bytes.fromhex(given):
        assert driftflake.object_id_time(form) == moment(expected)

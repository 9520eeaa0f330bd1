import itertools
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import driftflake
import pytest

ROOT = Path(__file__).parents[2]
DIST = Path(os.environ.get("DIST", ROOT / "dist"))
COMMAND = DIST / "bin/driftflake"
MAIN = ["postgres", "mariadb", "sqlite", "redis", "zookeeper", "consul"]
NETWORKED = [name for name in MAIN if name != "sqlite"]


def on(names):
    """Runs a test with each of these servers."""
    return pytest.mark.parametrize("server", names, indirect=True)


def assert_rising(ids):
    assert len(ids) > 1
    assert all(a < b for a, b in itertools.pairwise(ids))


def assert_distinct(*lists):
    ids = [each for ids in lists for each in ids]
    assert all(lists)
    assert len(ids) == len(set(ids))


def refusal(generator, kind, **options):
    """The message of an error that comes well before the timeout, and shows no password."""
    started = time.monotonic()
    with pytest.raises(kind) as caught:
        generator(**options, timeout="60s")
    assert time.monotonic() - started < 30
    assert "s3cret" not in str(caught.value)
    return str(caught.value)


def seconds_ahead(id):
    return driftflake.decode(id).timestamp_ms / 1000 - time.time()


def command(*words, **options):
    """Runs the command with each option as a flag."""
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    return subprocess.run([COMMAND, *words, *flags], check=False, capture_output=True, text=True)


SMALL_STACK = """
import os, sys, threading
from concurrent.futures import ThreadPoolExecutor
import driftflake

# Python's parser refuses so small a stack.
code = compile(sys.argv[1], "expression", "eval")
threading.stack_size(64 * 1024)
print(ThreadPoolExecutor().submit(eval, code, globals()).exception())
"""


def error_on_a_small_stack(expression):
    """Evaluates it in a thread with half of musl's default stack, and returns its error, if any."""
    printed = subprocess.check_output([sys.executable, "-c", SMALL_STACK, expression], text=True)
    return None if printed == "None\n" else printed


def workers(options):
    done = command("workers", "--json", **options)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def held(options):
    return [record["worker"] for record in workers(options) if record["state"] == "held"]


def documented(page, heading):
    """The first code block under a heading of a page of the manual."""
    text = (ROOT / f"docs/{page}.md").read_text()
    return re.search(rf"## {heading}\n.*?```\w+\n(.*?)```", text, re.DOTALL)[1]

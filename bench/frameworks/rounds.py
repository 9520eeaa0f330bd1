"""The rounds that main.py asks for."""

import gc
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

ROWS, ROUNDS = map(int, sys.argv[1:])


def in_turns[T](driftflake: T, uuid4: T) -> Iterator[tuple[str, T]]:
    kinds = [("driftflake", driftflake), ("uuid4", uuid4)]
    for _ in range(ROUNDS):
        yield from kinds
        kinds.reverse()


@contextmanager
def timed(adapter: str, keys: str) -> Iterator[None]:
    gc.collect()
    started = time.perf_counter()
    yield
    print(adapter, keys, time.perf_counter() - started)

"""What has happened in a run, as all its threads report it."""

import threading
import time
import traceback
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path


class Tally:
    def __init__(self, journal: Path) -> None:
        self.journal, self.started, self.lock = journal, time.monotonic(), threading.Lock()
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)
        self.failures: list[str] = []

    def elapsed(self) -> float:
        return time.monotonic() - self.started

    def count(self, topic: str, name: str, amount: int = 1) -> None:
        with self.lock:
            self.counts[topic][name] += amount

    def so_far(self) -> dict[str, Counter[str]]:
        """A copy of every count. Take it once, since all the threads queue for this lock."""
        with self.lock:
            return defaultdict(Counter, {topic: each.copy() for topic, each in self.counts.items()})

    def note(self, event: str) -> None:
        with self.lock, self.journal.open("a") as file:
            print(f"{self.elapsed():9.3f} {event}", file=file)

    def fail(self, reason: str) -> None:
        self.failures.append(reason)
        self.note(f"FAILED: {reason}")

    def in_thread(self, work: Callable[[], object]) -> threading.Thread:
        """Starts a thread whose exception fails the run."""

        def guarded() -> None:
            try:
                work()
            except Exception:  # noqa: BLE001
                self.fail(traceback.format_exc())

        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        return thread

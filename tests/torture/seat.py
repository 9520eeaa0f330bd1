"""A place for one process on a machine. It is kept filled, and every reply is checked."""

import random
import signal
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from .drawer import CAN_FORK, Drawer, Drawn, Refusal
from .machine import Machine
from .tally import Tally

# A pause can outlast `timeout`, and a state directory can be deleted as it is opened.
EXPECTED_ERRORS = {
    "fixed": {"timeout", "state"},
    "lease": {"timeout", "state", "store", "pool_full"},
    "sequence": {"store"},
}
# No delay in a reply explains a clock that is this far off.
FALSE_CLOCK_SECONDS = 1800
LARGEST_ONE_BY_ONE = 1 << 16


class Seat:
    def __init__(
        self,
        machine: Machine,
        programs: Iterator[tuple[str, list[str | Path]]],
        tally: Tally,
        seed: int,
    ) -> None:
        self.machine, self.part, self.programs, self.tally = machine, machine.part, programs, tally
        self.random = random.Random(seed)
        self.drawer: Drawer | None = None
        # Once the faults have ended, it must deliver once more, and then leaves.
        self.is_last_call = threading.Event()
        self.is_done = False
        # Whether the latest process has. The first gets the part's own options.
        self.has_drawn = True

    def run(self) -> None:
        while not self.is_done:
            self.language, command = next(self.programs)
            self.deletions_at_start, self.last_id = self.machine.deletions, -1
            names = [self.part.name] if self.part.mode == "sequence" else []
            log = self.machine.folder / "log"
            self.drawer = drawer = Drawer([*command, *names], self.next_environment(), log)
            self.name = f"{self.language} {drawer.process.pid} on {self.machine.name}"
            self.tally.note(f"start {self.name}")
            self.tally.count("Processes", self.language)
            self.has_drawn = False
            while not (self.is_done or drawer.is_retiring) and self.draw(drawer):
                self.rest()
            if (status := drawer.finish()) != 0 and not drawer.was_killed:
                self.tally.fail(f"{self.name} ended with status {status}: see {log}")
                return
            # Time for a rival to take the number.
            self.is_last_call.wait(self.random.uniform(0, 0.3))

    def next_environment(self) -> dict[str, str]:
        """After a process that drew nothing, the next has the default `timeout`. On a slow
        machine, opening can take longer than the part's own every time."""
        environment = self.machine.environment.copy()
        if not self.has_drawn:
            environment.pop("DRIFTFLAKE_TIMEOUT", None)
        return environment

    def abandon(self) -> None:
        self.is_done = True
        if self.drawer:
            self.drawer.signal(signal.SIGKILL)

    def rest(self) -> None:
        """Now and then for long enough that a counter falls back to the clock."""
        self.is_last_call.wait(self.random.uniform(0, 2 if self.random.random() < 0.02 else 0.03))
        rate, ledger = self.part.rate, self.machine.ledger
        while rate and ledger.count > rate * self.tally.elapsed():
            if self.is_last_call.wait(self.random.uniform(0, 0.2)) or self.drawer.was_killed:
                return

    def choose_request(self) -> tuple[str, int]:
        # libfaketime's own lock does not survive a fork beside a lease's thread.
        has_faked_thread = self.machine.clock and self.part.mode == "lease"
        can_fork = self.language in CAN_FORK and self.has_drawn and not has_faked_thread
        verb = self.random.choices(["each", "batch", "fork"], [10, 10, can_fork])[0]
        largest = self.part.largest_request
        if verb != "batch":
            largest = min(largest, LARGEST_ONE_BY_ONE)
        return verb, round(largest ** (self.random.random() ** 0.5))

    def draw(self, drawer: Drawer) -> bool:
        """Returns whether the process is still there."""
        verb, count = self.choose_request()
        floor, is_last = self.floor(verb), self.is_last_call.is_set()
        reply = drawer.ask(verb, count)
        if isinstance(reply, Refusal):
            self.note_refusal(reply)
        elif reply:
            self.record(reply, verb, floor)
            self.is_done |= is_last
        return reply is not None

    def floor(self, verb: str) -> int:
        """What the next IDs must exceed."""
        order = self.machine.order
        shared = order.highest if order else -1
        # A process from before a deletion may still be using up what it reserved in the old file.
        if self.machine.deletions != self.deletions_at_start or self.deletions_at_start % 2:
            shared = -1
        # A child is a caller of its own, which can have another file, lease or segment.
        return max(shared, self.last_id if verb != "fork" else -1)

    def record(self, reply: Drawn, verb: str, floor: int) -> None:
        ids, machine, tally = reply.ids, self.machine, self.tally
        origin = f"{self.name} ({verb}, at {tally.elapsed():.3f} s)"
        machine.ledger.add(ids, origin)
        if ids[0] <= floor:
            tally.fail(f"out of order: {origin} gave {ids[0]} after {floor}")
        if (falls := (ids[1:] <= ids[:-1]).nonzero()[0]).size:
            tally.fail(f"out of order: {origin} gave {ids[falls[0] + 1]} after {ids[falls[0]]}")
        if verb != "fork":
            self.last_id = int(ids[-1])
        if machine.order:
            machine.order.raise_to(int(ids[-1]))
        if self.deletions_at_start == machine.deletions and machine.deletions % 2 == 0:
            machine.deletions_made_good = self.deletions_at_start
        self.has_drawn = True
        tally.count("IDs by language", f"{self.language} {self.part.mode}", len(ids))
        tally.count("IDs by call", verb, len(ids))
        if abs(reply.unix_time - time.time()) > FALSE_CLOCK_SECONDS:
            tally.count("IDs under a false clock", self.language, len(ids))

    def note_refusal(self, refusal: Refusal) -> None:
        expected = EXPECTED_ERRORS[self.part.mode]
        if self.part.is_accounts:
            expected = expected | {"worker_in_use"}
        if self.part.mode == "sequence" and "redis" in self.part.stores:
            expected = expected | {"no_sequence", "sequence_set_back"}
        self.tally.count("Errors", refusal.code)
        report = self.tally.note if refusal.code in expected else self.tally.fail
        report(f"{self.name} got {refusal.code}: {refusal.message}")
        time.sleep(0.05)

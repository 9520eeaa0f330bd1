"""One run: setting up, drawing under faults, recovering, and the verdict."""

import dataclasses
import itertools
import os
import random
import time
from argparse import Namespace
from contextlib import ExitStack, closing
from pathlib import Path

from support.programs import build_drawer
from support.servers import SERVERS

from .faults import Host, Schedule, possible_faults
from .ledger import Ledger
from .machine import Machine, Order
from .parts import Part
from .seat import Seat
from .stores import Store, declare
from .tally import Tally

# Only a machine that is overloaded, or a process that hangs, uses these up.
OVERTIME_SECONDS = 300
RECOVERY_SECONDS = 180


class Campaign:
    def __init__(self, wanted: Namespace, parts: list[Part], folder: Path) -> None:
        self.wanted, self.parts, self.folder = wanted, parts, folder
        self.random, self.tally = random.Random(wanted.seed), Tally(folder / "journal")
        self.ledgers = {part.name: Ledger(folder / f"{part.name}.ids") for part in parts}
        self.hosts: list[Host] = []

    def run(self) -> None:
        with ExitStack() as stack:
            stores = self.set_up(stack)
            seats = [seat for host in self.hosts for seat in host.seats]
            self.tally.started = time.monotonic()
            threads = [self.tally.in_thread(seat.run) for seat in seats]
            for seat in seats:
                stack.callback(seat.abandon)
            faults = possible_faults(self.hosts, stores)
            self.schedule = Schedule(faults, self.tally, self.random.getrandbits(64))
            stack.callback(self.schedule.finish)

            self.inflict_faults()
            for seat in seats:
                seat.is_last_call.set()
            deadline = time.monotonic() + RECOVERY_SECONDS
            for seat, thread in zip(seats, threads, strict=True):
                thread.join(max(deadline - time.monotonic(), 0))
                if thread.is_alive():
                    self.tally.fail(f"{seat.name} did not recover once the faults had ended")
        self.seconds = self.tally.elapsed()
        self.search_for_repeats()

    def set_up(self, stack: ExitStack) -> list[Store]:
        programs = [(name, build_drawer(name, self.folder)) for name in self.wanted.languages]
        self.random.shuffle(programs)
        # Each mode takes the languages in turn.
        turns = {part.mode: itertools.cycle(programs) for part in self.parts}
        stores = {}
        for name in sorted({name for part in self.parts for name in part.stores}):
            server = stack.enter_context(SERVERS[name](self.folder / name))
            stores[name] = Store(name, server, self.parts, self.ledgers)
        for part in self.parts:
            if part.is_accounts:
                part = with_own_claim(part, stack)
            used = [stores[name] for name in part.stores]
            declare(part, used)
            across_machines = Order() if "strict" in part.options else None
            for number, processes in enumerate(part.machines):
                order = Order() if part.mode == "fixed" else across_machines
                machine = Machine(part, number, self.ledgers[part.name], used, order)
                stack.enter_context(closing(machine))
                seeds = [self.random.getrandbits(64) for _ in range(processes)]
                seats = [Seat(machine, turns[part.mode], self.tally, seed) for seed in seeds]
                self.hosts.append(Host(machine, seats))
        return list(stores.values())

    def inflict_faults(self) -> None:
        """Goes on past the time asked for until all that was asked for has happened."""
        wanted, tally = self.wanted, self.tally
        while tally.elapsed() < wanted.seconds or self.lacking():
            if tally.elapsed() > wanted.seconds + OVERTIME_SECONDS:
                tally.fail(f"the run ended without {', '.join(self.lacking())}")
                break
            # Some come to nothing, such as a kill of a process that has just ended.
            dealt = tally.so_far()["Faults"].total()
            is_behind = dealt < wanted.faults * tally.elapsed() / wanted.seconds
            time.sleep(wanted.seconds / wanted.faults * (0.5 if is_behind else 1))
            self.schedule.deal()
        self.schedule.finish()

    def lacking(self) -> list[str]:
        wanted, had = self.wanted, self.tally.so_far()
        modes = {part.mode for part in self.parts}
        needed = {
            "Faults": [fault.name for fault in self.schedule.faults],
            "IDs by language": [f"{name} {mode}" for name in wanted.languages for mode in modes],
        }
        # These show that the faults reached the processes.
        if any(part.has_false_clocks for part in self.parts):
            needed["IDs under a false clock"] = wanted.languages
        if any(part.stores and "timeout" in part.options for part in self.parts):
            needed["Errors"] = ["store"]
        goals = {
            f"{wanted.ids} IDs": self.ids() >= wanted.ids,
            f"{wanted.faults} faults": had["Faults"].total() >= wanted.faults,
            **{f"IDs from {name}": ledger.count > 0 for name, ledger in self.ledgers.items()},
            **{
                f"{topic}: {n}": had[topic][n] > 0 for topic, names in needed.items() for n in names
            },
        }
        return [goal for goal, is_met in goals.items() if not is_met]

    def ids(self) -> int:
        return sum(ledger.count for ledger in self.ledgers.values())

    def search_for_repeats(self) -> None:
        for name, ledger in self.ledgers.items():
            self.tally.count("IDs by part", name, ledger.count)
            repeats = ledger.repeats()
            if (first := next(repeats, None)) is not None:
                more, origins = sum(1 for _ in repeats), " and ".join(ledger.origins(first))
                # Ahead of the other failures, of which only a few are shown.
                self.tally.failures.insert(
                    0, f"the ID {first} repeats, as do {more} more in {name}: from {origins}"
                )


def with_own_claim(part: Part, stack: ExitStack) -> Part:
    """A claim is for the whole machine, so this gives the part an epoch that nobody else has."""
    epoch = str(1_600_000_000_000 + os.getpid() * 1000)

    def remove_claims() -> None:
        for claim in Path("/dev/shm").glob(f"driftflake-{epoch}-*.claim"):
            claim.unlink()

    stack.callback(remove_claims)
    return dataclasses.replace(part, options=part.options | {"epoch": epoch})

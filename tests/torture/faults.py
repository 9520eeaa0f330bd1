"""The faults, and the seeded schedule that deals them.

They never add up to one of the README's limits. A clock is put right before its machine's state is
deleted, and steps back again only once there is new state. Only Redis ever loses a write.
"""

import random
import signal
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from .machine import Machine
from .seat import Seat
from .stores import Store
from .tally import Tally

STEPS_SECONDS = [0.01, 0.5, 5, 3600, 86_400]
# Three of the short leases.
LONGEST_OUTAGE_SECONDS = 6


@dataclass(frozen=True)
class Host:
    """A machine with its processes."""

    machine: Machine
    seats: list[Seat]

    @property
    def name(self) -> str:
        return self.machine.name

    def pick(self, chance: random.Random) -> list[Any]:
        """One process, or all."""
        seats = self.seats if chance.random() < 0.5 else [chance.choice(self.seats)]
        return [seat.drawer for seat in seats if seat.drawer]


def kill(host: Host, chance: random.Random) -> bool:
    return sum(drawer.signal(signal.SIGKILL) for drawer in host.pick(chance)) > 0


def close(host: Host, chance: random.Random) -> bool:
    drawers = [each for each in host.pick(chance) if not (each.has_ended or each.is_retiring)]
    for drawer in drawers:
        drawer.is_retiring = True
    return bool(drawers)


def pause(host: Host, chance: random.Random) -> bool:
    stopped = [drawer for drawer in host.pick(chance) if drawer.signal(signal.SIGSTOP)]
    time.sleep(chance.uniform(0, LONGEST_OUTAGE_SECONDS))
    for drawer in stopped:
        drawer.signal(signal.SIGCONT)
    return bool(stopped)


def step_back(host: Host, chance: random.Random) -> bool:
    clock = host.machine.clock
    if not host.machine.has_state():
        return False
    clock.set(clock.seconds_ahead - chance.choice(STEPS_SECONDS))
    return True


def step_ahead(host: Host, chance: random.Random) -> bool:
    machine = host.machine
    if machine.part.mode == "lease" and not machine.has_state():
        return False
    ahead = machine.sound_seconds_ahead + chance.choice(STEPS_SECONDS)
    if machine.part.mode == "fixed":
        # With no store to say otherwise, the latest time that a machine has seen is the sound one.
        machine.sound_seconds_ahead = ahead
    machine.clock.set(ahead)
    return True


def put_right(host: Host, _: random.Random) -> bool:
    clock, sound = host.machine.clock, host.machine.sound_seconds_ahead
    if not clock or clock.seconds_ahead == sound:
        return False
    clock.set(sound)
    return True


def delete_state(host: Host, chance: random.Random) -> bool:
    if not (host.machine.folder / "state").exists():
        return False
    put_right(host, chance)
    host.machine.delete_state()
    # A newcomer finds no state, while any that are left still have the old.
    kill(host, chance)
    return True


def cut_off(host: Host, chance: random.Random) -> bool:
    link = chance.choice(host.machine.links)
    # Refused, or held up and delivered late.
    chance.choice([link.cut, link.block])()
    time.sleep(chance.uniform(0, LONGEST_OUTAGE_SECONDS))
    link.mend()
    return True


def restart(store: Store, chance: random.Random) -> bool:
    # On a slow machine, a JVM would otherwise be killed each time before it was fit to answer.
    if not store.has_served():
        return False
    if store.name == "redis":
        # It comes back from a snapshot that has missed some writes.
        assert store.server.cli("save") == "OK"
        time.sleep(chance.uniform(0, LONGEST_OUTAGE_SECONDS))
    store.server.kill()
    time.sleep(chance.random() ** 2)
    store.start_again()
    if store.name == "redis":
        time.sleep(chance.uniform(0, 2))
        store.resume_sequences("advance", "to")
    return True


def flush(store: Store, chance: random.Random) -> bool:
    assert store.server.cli("flushall") == "OK"
    time.sleep(chance.uniform(0, 2))
    store.resume_sequences("create", "start")
    return True


@dataclass(frozen=True)
class Fault:
    # Returns whether it happened.
    inflict: Callable[[Any, random.Random], bool]
    weight: int
    targets: list[Host] | list[Store]
    # Faults that name the same thing never overlap on one target.
    holds: str

    @property
    def name(self) -> str:
        return self.inflict.__name__.replace("_", " ")


def possible_faults(hosts: list[Host], stores: list[Store]) -> list[Fault]:
    with_clock = [host for host in hosts if host.machine.clock]
    with_state = [host for host in hosts if host.machine.part.mode != "sequence"]
    faults = [
        Fault(kill, 4, hosts, "kill"),
        Fault(close, 2, hosts, "close"),
        Fault(pause, 4, hosts, "pause"),
        Fault(step_back, 4, with_clock, "state"),
        Fault(step_ahead, 2, with_clock, "state"),
        Fault(put_right, 1, with_clock, "state"),
        Fault(delete_state, 3, with_state, "state"),
        Fault(cut_off, 4, [host for host in hosts if host.machine.links], "link"),
        Fault(restart, 2, [store for store in stores if store.name != "sqlite"], "server"),
        Fault(flush, 1, [store for store in stores if store.name == "redis"], "server"),
    ]
    return [fault for fault in faults if fault.targets]


class Schedule:
    def __init__(self, faults: list[Fault], tally: Tally, seed: int) -> None:
        self.faults, self.tally, self.random = faults, tally, random.Random(seed)
        self.deck = self.shuffled([fault for fault in faults for _ in range(fault.weight)])
        self.targets = {fault.name: self.shuffled(fault.targets) for fault in faults}
        self.running: dict[tuple[str, str], threading.Thread] = {}

    def shuffled(self, cards: list[Any]) -> Iterator[Any]:
        """Every card comes up before any comes again, so that a short run meets them all."""
        while True:
            yield from self.random.sample(cards, len(cards))

    def deal(self) -> None:
        """Starts the next fault, unless its target is still suffering one like it."""
        fault = next(self.deck)
        target, chance = next(self.targets[fault.name]), random.Random(self.random.random())

        def inflict() -> None:
            self.tally.note(f"{fault.name}: {target.name}")
            happened = fault.inflict(target, chance)
            self.tally.count("Faults", fault.name, happened)
            self.tally.note(f"{fault.name}: {target.name}: {'over' if happened else 'void'}")

        earlier = self.running.get((target.name, fault.holds))
        if not (earlier and earlier.is_alive()):
            self.running[target.name, fault.holds] = self.tally.in_thread(inflict)

    def finish(self) -> None:
        for thread in self.running.values():
            thread.join()

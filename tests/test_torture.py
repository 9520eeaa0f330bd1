"""The fault campaign's own checks."""

import random
from argparse import Namespace

import numpy as np
import pytest

from mutants.guard import GUARDS
from support.checks import ROOT
from support.servers import Postgres
from torture import campaign
from torture.faults import Fault, Schedule, kill, restart
from torture.ledger import Ledger
from torture.machine import Machine
from torture.parts import all_parts
from torture.seat import Seat
from torture.stores import Store
from torture.tally import Tally


@pytest.mark.parametrize("ids_at_once", [1, 100, 4096, 1 << 23])
def test_the_ledger_finds_exactly_the_repeats(tmp_path, ids_at_once):
    chance, ledger = np.random.default_rng(1), Ledger(tmp_path / "ids")
    ids = np.concatenate([[0, 2**63 - 1], chance.permutation(np.arange(2**62, 2**62 + 5000))])
    for index, some in enumerate(np.array_split(ids, 7)):
        ledger.add(some, f"reply {index}")
    assert list(ledger.repeats(ids_at_once)) == []

    again = ids[[0, 1, 2, 3000, -1, -1]]
    ledger.add(again, "again")
    assert list(ledger.repeats(ids_at_once)) == sorted(again)
    assert ledger.origins(0) == ["reply 0", "again"]


def test_a_run_fails_if_nothing_is_drawn_and_no_fault_happens(tmp_path, monkeypatch):
    monkeypatch.setattr(campaign, "OVERTIME_SECONDS", 0)
    wanted = Namespace(seed=1, seconds=0.2, ids=5, faults=3, languages=["java"])
    run = campaign.Campaign(wanted, all_parts(1), tmp_path)
    no_process = Namespace(name="empty", pick=lambda _: [])
    run.schedule = Schedule([Fault(kill, 1, [no_process], "kill")], run.tally, 1)
    run.inflict_faults()
    [failure] = run.tally.failures
    for lacking in ["5 IDs", "3 faults", "kill", "java lease", "sequence-redis", "clock: java"]:
        assert lacking in failure


def test_a_store_restarts_only_once_each_of_its_parts_has_drawn(public_dir, tmp_path):
    parts = [part for part in all_parts(1) if part.name.endswith("-default")]
    ledgers = {part.name: Ledger(tmp_path / part.name) for part in parts}
    with Postgres(public_dir / "restarted") as server:
        store, chance = Store("postgres", server, parts, ledgers), random.Random(1)
        for _ in range(2):
            process = server.process
            for name in ["lease-default", "sequence-default"]:
                assert not restart(store, chance)
                assert server.process is process
                ledgers[name].add(np.array([1]), "a reply")
            assert restart(store, chance)
            assert server.process is not process


def test_a_process_that_drew_nothing_is_followed_by_one_with_the_default_timeout(tmp_path):
    [part] = [part for part in all_parts(1) if part.name == "fixed-accounts"]
    machine = Machine(part, 0, Ledger(tmp_path / "ids"), [], None)

    def two_programs():
        program = ("c", ["sh", "-c", 'echo "${DRIFTFLAKE_TIMEOUT-default}" >&2'])
        yield program
        seat.is_done = True
        yield program

    seat = Seat(machine, two_programs(), Tally(tmp_path / "journal"), 1)
    seat.run()
    assert (machine.folder / "log").read_text().split() == ["1s", "default"]


@pytest.mark.parametrize("guard", GUARDS, ids=lambda guard: guard.name)
def test_each_guard_is_still_where_ci_mutate_looks(guard):
    assert (ROOT / guard.path).read_text().count(guard.kept) == 1

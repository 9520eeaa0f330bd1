"""Takes guards out of the tree in the working directory, one at a time. ci/mutate runs it."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

from .guard import GROUPS, GUARDS, Guard

SUITES = "tests/mutants/suites.sh"
LOGS = Path(os.environ["LOGS"])
REPEAT = re.compile(r"the ID \d+ repeats")
SHORTEST_HANG_SECONDS = 20


def run(test: str, log: Path, seconds: float | None = None) -> tuple[str, float]:
    """Builds what a test needs, and returns how the test ended and how long it took."""
    with log.open("w") as output:
        printed = {"stdout": output, "stderr": subprocess.STDOUT}
        if subprocess.call([SUITES, "build", *test.split()], **printed) != 0:
            return "DOES NOT BUILD", 0
        started = time.monotonic()
        with subprocess.Popen([SUITES, "run", *test.split()], process_group=0, **printed) as suite:
            try:
                outcome = "fails" if suite.wait(seconds) else "PASSES"
            except subprocess.TimeoutExpired:
                outcome = "hangs"
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(suite.pid, signal.SIGKILL)
    return outcome, time.monotonic() - started


def time_with_guards(guards: list[Guard]) -> dict[str, float]:
    """A test that fails with its guard in place would show nothing."""
    seconds = {}
    for test in sorted({test for guard in guards for test in guard.tests}):
        outcome, seconds[test] = run(test, LOGS / "unchanged.log")
        if outcome != "PASSES":
            sys.exit(f"{test}: {outcome} with no guard taken out; see {LOGS}/unchanged.log")
    return seconds


def is_missed(guard: Guard, seconds: dict[str, float]) -> bool:
    outcomes = {}
    with guard.taken_out():
        for index, test in enumerate(guard.tests):
            patience = SHORTEST_HANG_SECONDS + 5 * seconds[test]
            outcomes[test], _ = run(test, LOGS / f"{guard.name}-{index}.log", patience)
        if guard.repeat:
            log = LOGS / f"{guard.name}-repeat.log"
            run(guard.repeat, log)
            outcomes[guard.repeat] = "repeats" if REPEAT.search(log.read_text()) else "NO REPEAT"
    for test, outcome in outcomes.items():
        print(f"{guard.name:24}{outcome:16}{test}", flush=True)
    return not all(outcome.islower() for outcome in outcomes.values())


def main(names: list[str]) -> None:
    assert Path.cwd() != Path(os.environ["ROOT"]), "this must run in a copy"
    known = GROUPS | {guard.name: [guard] for guard in GUARDS}
    if unknown := set(names) - set(known):
        sys.exit(f"there is no guard {min(unknown)}; choose from: {' '.join(known)}")
    guards = [guard for name in names or GROUPS for guard in known[name]]
    seconds = time_with_guards(guards)
    if missed := [guard.name for guard in guards if is_missed(guard, seconds)]:
        sys.exit(f"a test did not notice the loss of: {' '.join(missed)}; see {LOGS}")


main(sys.argv[1:])

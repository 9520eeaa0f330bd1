"""Draws IDs in every language under faults, and checks that none repeats. See docs/torture.md."""

import argparse
import random
import shutil
import signal
import sys
import tempfile
from pathlib import Path

from .campaign import Campaign
from .drawer import LANGUAGES
from .parts import all_parts

MOST_FAILURES_SHOWN = 10


def positive(text: str) -> int:
    if int(text) <= 0:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("ci/torture", description=__doc__)
    add, names = parser.add_argument, [part.name for part in all_parts(0)]
    add("--seed", type=int, default=random.randrange(1 << 32), help="default: a random one")
    add("--seconds", type=positive, default=40, help="how long to draw (%(default)s)")
    add("--ids", type=positive, default=20_000_000, help="the least to draw (%(default)s)")
    add("--faults", type=positive, default=100, help="the least to inflict (%(default)s)")
    add("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    add("--parts", nargs="+", choices=names, default=names, metavar="PART", help=", ".join(names))
    add("--keep", action="store_true", help="keep the records of a run that passes too")
    return parser.parse_args()


def report(campaign: Campaign) -> None:
    tally, counts = campaign.tally, campaign.tally.so_far()
    for topic in sorted(counts):
        print(f"\n{topic}")
        for name, count in sorted(counts[topic].items()):
            print(f"  {name:20}{count:15,}")
    faults = counts["Faults"].total()
    print(f"\n{campaign.ids():,} IDs and {faults:,} faults in {campaign.seconds:.0f} s")
    for failure in tally.failures[:MOST_FAILURES_SHOWN]:
        print(f"FAILED: {failure}")
    print(f"{len(tally.failures)} failures" if tally.failures else "No ID repeated or fell")


def main() -> int:
    wanted = parse_arguments()
    # So that the servers and the processes are stopped.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    parts = [part for part in all_parts(wanted.ids / wanted.seconds) if part.name in wanted.parts]
    folder = Path(tempfile.mkdtemp(prefix="torture-"))
    # PostgreSQL runs as another account.
    folder.chmod(0o755)
    print(f"Seed {wanted.seed}, with records in {folder}", flush=True)
    campaign = Campaign(wanted, parts, folder)
    campaign.run()
    report(campaign)
    if not (campaign.tally.failures or wanted.keep):
        shutil.rmtree(folder)
    return 1 if campaign.tally.failures else 0


sys.exit(main())

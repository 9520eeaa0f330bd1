"""A real store, and what its operator does for the parts that use it."""

from support.checks import command
from support.servers import Server, Sqlite

from .ledger import Ledger
from .parts import Part

# More than a sequence hands out between two losses of its counter.
STRIDE = 10**13
MOST_TRIES = 20


def operate(*words: str, **options: object) -> None:
    for _ in range(MOST_TRIES):
        done = command(*words, **options)
        if done.returncode == 0:
            return
    raise RuntimeError(f"driftflake {' '.join(words)}: {done.stderr}")


class Store:
    def __init__(
        self, name: str, server: Server | Sqlite, parts: list[Part], ledgers: dict[str, Ledger]
    ) -> None:
        self.name, self.server, self.losses = name, server, 0
        users = [part for part in parts if name in part.stores]
        self.sequences = [part.name for part in users if part.mode == "sequence"]
        self.counts_at_start = {ledgers[part.name]: 0 for part in users}

    def start_again(self) -> None:
        self.server.start()
        self.counts_at_start = {ledger: ledger.count for ledger in self.counts_at_start}

    def has_served(self) -> bool:
        """Whether each of its parts has drawn since it last started."""
        return all(ledger.count > count for ledger, count in self.counts_at_start.items())

    def resume_sequences(self, verb: str, option: str) -> None:
        """Runs the command that the error asks for, with a number above every ID and segment."""
        self.losses += 1
        for name in self.sequences:
            operate(
                "sequence", verb, name, store=self.server.url(), **{option: self.losses * STRIDE}
            )


def declare(part: Part, stores: list[Store]) -> None:
    url = ",".join(store.server.url() for store in stores)
    if part.mode == "sequence":
        operate("sequence", "create", part.name, store=url)
    elif part.mode == "lease":
        terms = {k: v for k, v in part.options.items() if k in ["sequence_bits", "tick", "lease"]}
        operate("workers", "--create", store=url, namespace=part.name, **terms)

"""What each workload must reach."""

from collections.abc import Iterator
from dataclasses import dataclass

OURS = "driftflake"
# A cold call of driftflake's, just after one on another generator.
WARM = "warm code"
FLOORS = ("floor", "floor+call", "floor+clock", "floor+handle")
LAYOUT_RATE = 4_096_000

Figures = dict[str, float]


@dataclass(frozen=True)
class Faster:
    """At least so many times the speed of the peers named, or of the fastest."""

    times: float
    peers: tuple[str, ...] = ()

    def rival(self, figures: Figures) -> str:
        peers = self.peers or [name for name in figures if name not in (OURS, *FLOORS)]
        return min(peers, key=lambda name: figures[name])

    def judge(self, figures: Figures) -> tuple[str, bool]:
        peer = self.rival(figures)
        ratio = figures[peer] / figures[OURS]
        return f"{ratio:.1f}x {peer} (target {self.times:g}x)", ratio >= self.times


@dataclass(frozen=True)
class Within:
    """At most so many times the cost of a floor."""

    times: float
    floor: str = "floor"

    def judge(self, figures: Figures) -> tuple[str, bool]:
        ratio = figures[OURS] / figures[self.floor]
        return f"{ratio:.2f}x {self.floor} (at most {self.times:g}x)", ratio <= self.times


@dataclass(frozen=True)
class Share:
    """At least this share of a peer's rate."""

    least: float
    peer: str

    def judge(self, figures: Figures) -> tuple[str, bool]:
        share = figures[OURS] / figures[self.peer]
        return f"{share:.0%} of {self.peer} (target {self.least:.0%})", share >= self.least


@dataclass(frozen=True)
class Under:
    """Below a fixed figure."""

    limit: float

    def judge(self, figures: Figures) -> tuple[str, bool]:
        return f"under {self.limit:g}", figures[OURS] < self.limit


@dataclass(frozen=True)
class FullRate:
    """99% of the rate of 41/10/12."""

    def judge(self, figures: Figures) -> tuple[str, bool]:
        share = figures[OURS] / LAYOUT_RATE
        return f"{share:.1%} of the layout's rate (target 99%)", share >= 0.99


Target = Faster | Within | Share | Under | FullRate

# Interfaces, workloads, and what each pair of them must reach.
TARGETS: list[tuple[str, str, Target]] = [
    ("rust", "call", Within(1.4)),
    ("rust", "burst", Faster(6)),
    ("c", "call burst", Within(1.6)),
    ("rust c", "batch-1000", Faster(5)),
    ("python", "call", Faster(3.5)),
    ("python", "batch-1000", Faster(1)),
    ("python", "fill-1000", Faster(20)),
    ("node", "call", Faster(3)),
    ("java", "call burst", Faster(2, ("yitter",))),
    ("java", "burst", Faster(10, ("cosid", "hutool"))),
    ("rust c python node java", "sustained sustained-batch", FullRate()),
    ("rust c", "sustained-cpu sustained-batch-cpu", Under(10)),
    ("rust c", "contended-2", Within(1.5)),
    ("rust c", "cold", Within(1.5)),
    ("python node", "import", Under(10)),
    ("rust", "leased-call", Within(1.05, "fixed worker")),
    ("leases", "open open-1000-taken", Under(50)),
    ("leases", "writes", Under(1.25)),
    ("rust c python node java", "sequence-call", Within(1, "generator")),
    ("rust", "sequence-call", Within(1.2)),
    ("java", "sequence-batch-1000", Faster(2, ("cosid",))),
    ("rust node", "uuid7", Faster(2)),
    ("python", "uuid7 uuid7-string uuid7-bytes", Faster(2, ("uuid-utils",))),
    ("node java", "uuid4", Faster(2)),
    ("python", "objectid objectid-bytes", Faster(10)),
    ("cli", "check-100M", Under(30)),
    ("cli", "check-100M-memory", Under(1500)),
    ("sequences", "waits", Under(1)),
    ("sequences", "strict", Within(1.1, "bare client")),
    ("frameworks", "insert-100000", Within(1, "uuid4")),
    ("serve", "single", Share(0.9, "nginx")),
    ("serve", "p99.9", Under(1)),
    ("serve", "sustained-batch", FullRate()),
    ("serve", "resident", Under(30)),
    ("serve", "start", Under(100)),
]


def targets_of(interface: str, workload: str) -> Iterator[Target]:
    for interfaces, workloads, target in TARGETS:
        if interface in interfaces.split() and workload.split()[0] in workloads.split():
            yield target

"""From the rows that each bench/<interface>/run prints to the table of ratios."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from targets import FLOORS, OURS, WARM, Figures, targets_of

# By interface, workload and unit.
Results = dict[tuple[str, str, str], Figures]


def read(files: Iterable[Path]) -> Results:
    results: Results = defaultdict(dict)
    for row in (row for file in files for row in file.read_text().splitlines()):
        interface, workload, subject, value, unit = row.split("\t")
        results[interface, workload, unit][subject] = float(value)
    # Rust's peers are native code, so they stand in for C's.
    for (interface, workload, unit), figures in results.items():
        if interface == "c":
            rust = results.get(("rust", workload, unit), {})
            peers = [name for name in rust if name not in (*figures, OURS, WARM, *FLOORS)]
            figures |= {name: rust[name] for name in peers}
    return dict(results)


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def markdown(results: Results) -> str:
    """Calls with no peer and no target share one row for each interface."""
    rows: dict[str, list[str]] = defaultdict(list)
    alone: dict[str, list[str]] = defaultdict(list)
    missed = 0
    for (interface, workload, unit), figures in results.items():
        judged = [target.judge(figures) for target in targets_of(interface, workload)]
        missed += sum(not met for _, met in judged)
        verdicts = "; ".join(text if met else f"**missed**: {text}" for text, met in judged)
        others = ", ".join(f"{name} {number(figures[name])}" for name in figures if name != OURS)
        ours = number(figures[OURS])
        if others or judged or unit != "ns":
            rows[interface].append(f"{workload} | {ours} {unit} | {others} | {verdicts}")
        else:
            alone[interface].append(f"{workload} {ours}")
    for interface, calls in alone.items():
        rows[interface].append(f"other calls | ns | {', '.join(calls)} | ")
    head = (
        "| Interface | Workload | driftflake | Floors and peers | Target |\n|---|---|---|---|---|\n"
    )
    body = "".join(f"| {interface} | {row} |\n" for interface in rows for row in rows[interface])
    return f"{head}{body}\nTargets missed: {missed}\n"


def kinds_row(results: Results) -> str:
    """The cost of each kind of ID, in the order of the columns in docs/choosing.md."""
    kinds = [
        *(("rust", workload, "ns") for workload in ("call", "sequence-call")),
        *(("sequences", f"strict {store}", "us") for store in ("postgres", "redis")),
        *(("rust", workload, "ns") for workload in ("uuid7", "uuid4", "objectid")),
    ]
    cells = (f"{results[kind][OURS]:,.0f} {kind[2].replace('u', 'µ')}" for kind in kinds)
    return f"| Measured | {' | '.join(cells)} |"

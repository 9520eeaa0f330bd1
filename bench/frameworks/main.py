"""Starts the databases, runs each program, and prints the median of its times.

A program takes the numbers of rows and rounds. In each round it empties a table, fills it in one
transaction, checks the count, and prints the adapter, the kind of key and the seconds. The two
kinds take turns to go first.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from support.databases import Database
from support.servers import MariaDb, Postgres

ROWS = 100_000
ROUNDS = 7
JAVA = [
    "java",
    "--enable-native-access=ALL-UNNAMED",
    "-Xms2g",
    "-Xmx2g",
    "-cp",
    "target/classes:lib/*",
]


def time_inserts(command: list[str], database: Database) -> None:
    printed = subprocess.check_output(
        [*command, str(ROWS), str(ROUNDS + 1)], env=os.environ | database.variables(), text=True
    )
    times = defaultdict(list)
    for line in printed.splitlines():
        adapter, keys, seconds = line.split()
        times[adapter, keys].append(float(seconds))
    for (adapter, keys), (_warm_up, *seconds) in times.items():
        row = [f"insert-{ROWS} {adapter}", keys, f"{1000 * statistics.median(seconds):.0f}", "ms"]
        print("frameworks", *row, sep="\t", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        with Postgres(folder / "postgres") as server:
            time_inserts([sys.executable, "django_inserts.py"], Database(server))
            time_inserts([sys.executable, "sqlalchemy_inserts.py"], Database(server))
            time_inserts(["node", "knex_inserts.mjs"], Database(server))
            time_inserts([*JAVA, "bench.HibernateInserts"], Database(server))
        with MariaDb(folder / "mariadb") as server:
            time_inserts([*JAVA, "bench.MybatisPlusInserts"], Database(server))


if __name__ == "__main__":
    main()

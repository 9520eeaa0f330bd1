"""Times strict mode beside each server's own client, and counts waits at a steady rate."""

import contextlib
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import driftflake

from support.checks import ROOT
from support.link import NetworkLink
from support.servers import HOST, PASSWORD, SERVERS, MariaDb, Postgres, Redis, Server, find, run

CALLS = 2000
UPDATE = "UPDATE driftflake_sequences SET last_id = {} WHERE name = 'strict'"
# What a safe statement adds: the counter was not set back, has room, and has kept its stripe.
RISE = "GREATEST(last_id, 0) + 1"
CHECKS = f" AND last_id BETWEEN 1 AND {2**63 - 3} AND delta = 1 AND remainder = 0"
DURABLY = (
    "CASE current_setting('synchronous_commit') "
    "WHEN 'off' THEN set_config('synchronous_commit', 'on', true) = 'on' ELSE true END"
)
SAFE_IN_POSTGRES = f"{UPDATE.format(RISE)}{CHECKS} AND {DURABLY} RETURNING last_id"


def report(workload: str, subject: str, value: float, unit: str) -> None:
    print("sequences", workload, subject, f"{value:.3f}", unit, sep="\t", flush=True)


def number_after(label: str, text: str) -> float:
    return float(re.findall(rf"{label}\D*([\d.]+)", text)[-1])


def pgbench(script: str, server: Postgres) -> float:
    command = [server.program("pgbench"), "-n", "-M", "prepared", "-t", str(CALLS), "-f", "-"]
    return 1e6 / number_after("tps =", run(*command, plain(server), input=script))


def slap(query: str, server: MariaDb) -> float:
    login = ["-h", HOST, "-P", str(server.port), "-u", "app", f"-p{PASSWORD}", "--skip-ssl"]
    work = ["--create-schema=app", f"--query={query}", f"--number-of-queries={CALLS}"]
    printed = run(
        find("mariadb-slap"), "--no-defaults", *login, *work, "--init-command=SET autocommit=1"
    )
    return 1e6 * number_after("Average number of seconds", printed) / CALLS


def redis_benchmark(command: list[str], server: Redis) -> float:
    place = ["-h", HOST, "-p", str(server.port), "-a", PASSWORD, "-c", "1"]
    printed = run(find("redis-benchmark"), *place, "-n", str(10 * CALLS), *command)
    return 1e6 / number_after("throughput summary", printed)


def checked_incr(server: Redis) -> float:
    """The same INCR, in a script that also asks whether the server has restarted."""
    check = (ROOT / "runtime/src/store/redis/server.lua").read_text()
    script = server.cli("script", "load", f"{check} return redis.call('INCR', KEYS[1])")
    return redis_benchmark(["EVALSHA", script, "1", "bare"], server)


# Each server's own client with the plainest statement. A floor has the least that is safe.
CLIENTS: dict[str, dict[str, Callable[..., float]]] = {
    "postgres": {
        "bare client": partial(pgbench, UPDATE.format("last_id + 1") + " RETURNING last_id"),
        "floor": partial(pgbench, SAFE_IN_POSTGRES),
    },
    "mariadb": {
        "bare client": partial(slap, UPDATE.format("LAST_INSERT_ID(last_id + 1)")),
        "floor": partial(slap, UPDATE.format(f"LAST_INSERT_ID({RISE})") + CHECKS),
    },
    "redis": {"bare client": partial(redis_benchmark, ["INCR", "bare"]), "floor": checked_incr},
}


def plain(server: Server) -> str:
    return server.url() + "?sslmode=disable"


def time_strict(name: str, server: Server, others: dict[str, Callable[..., float]]) -> None:
    with driftflake.Sequence("strict", store=plain(server), create=True, strict=True) as ids:

        def ours() -> float:
            started = time.perf_counter()
            for _ in range(CALLS):
                ids.next_id()
            return 1e6 * (time.perf_counter() - started) / CALLS

        rounds = [[ours(), *(other(server) for other in others.values())] for _ in range(41)]
    for subject, times in zip(["driftflake", *others], zip(*rounds, strict=True), strict=True):
        report(f"strict {name}", subject, statistics.median(times), "us")


def count_waits(server: Server) -> int:
    """Calls that waited in 27 s at a million IDs a second, after 3 s, on a store 20 ms away."""
    with contextlib.closing(NetworkLink(server)) as link:
        link.delay = 0.02
        with driftflake.Sequence("steady", store=link.url, create=True) as ids:
            started, warm = time.monotonic(), 0
            for millisecond in range(30_000):
                if millisecond == 3000:
                    warm = ids.status()["waits"]
                time.sleep(max(started + millisecond / 1000 - time.monotonic(), 0))
                for _ in range(1000):
                    ids.next_id()
            return ids.status()["waits"] - warm


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        for store, others in CLIENTS.items():
            with SERVERS[store](folder / store) as server:
                time_strict(store, server, others)
                if store == "postgres":
                    report("waits", "driftflake", count_waits(server), "calls")


if __name__ == "__main__":
    main()

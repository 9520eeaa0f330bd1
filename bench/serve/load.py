"""Loads `driftflake serve` beside nginx, which returns a fixed string of the same length.

Each server has half of the cores and the load tool has the rest. wrk finds the highest rate, and
h2load holds a fixed one. ROUND_SECONDS shortens a trial run.
"""

import contextlib
import http.client
import json
import math
import os
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HOST = "127.0.0.1"
COMMAND = Path(os.environ["DIST"], "bin/driftflake")
CORES = sorted(os.sched_getaffinity(0))
SERVER_CORES = CORES[: max(len(CORES) // 2, 1)]
LOAD_CORES = CORES[len(CORES) // 2 :]
SECONDS = int(os.environ.get("ROUND_SECONDS", "3"))
ROUNDS = 5
# One stall more or less can double a round's p99.9.
TAIL_ROUNDS = 11
TOKEN = "0123456789abcdef0123456789abcdef"
AUTHORIZATION = f"Bearer {TOKEN}"
NGINX = """daemon off; worker_processes {workers}; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off; keepalive_requests 1000000000; default_type application/json;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
    scgi_temp_path .;
    server {{ listen {host}:{port} reuseport; return 200 '{{"id":"1541815603606036480"}}'; }}
}}
"""
PAUSES = """
import sys, time
last, pauses = time.monotonic(), 0
end = last + int(sys.argv[1])
while last < end:
    now = time.monotonic()
    pauses += now - last > 0.001
    last = now
print(pauses)
"""


@dataclass
class Server:
    name: str
    port: int
    pid: int
    start_ms: float

    def url(self, path: str) -> str:
        return f"http://{HOST}:{self.port}{path}"

    def cpu_seconds(self) -> float:
        """Its own, and its workers'."""
        children = Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text().split()
        stats = [Path(f"/proc/{pid}/stat").read_text().split() for pid in [self.pid, *children]]
        return sum(int(stat[13]) + int(stat[14]) for stat in stats) / os.sysconf("SC_CLK_TCK")

    def peak_mb(self) -> float:
        return number_after("VmHWM:", Path(f"/proc/{self.pid}/status").read_text()) * 1024 / 1e6


def report(workload: str, subject: str, value: float, unit: str) -> None:
    print("serve", workload, subject, f"{value:.3f}", unit, sep="\t", flush=True)


def number_after(label: str, text: str) -> float:
    return float(re.findall(rf"{label}\s*([\d.]+)", text)[-1])


def on(cores: list[int], *command: object) -> list[str]:
    return ["taskset", "-c", ",".join(map(str, cores)), *map(str, command)]


def get(port: int, path: str) -> bytes:
    with contextlib.closing(http.client.HTTPConnection(HOST, port)) as client:
        client.request("GET", path, headers={"Authorization": AUTHORIZATION})
        response = client.getresponse()
        assert response.status == 200, response.read()
        return response.read()


@contextlib.contextmanager
def running(name: str) -> Iterator[Server]:
    """Starts a server with no state, and times it up to its first answer."""
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        settings = NGINX.format(workers=len(SERVER_CORES), host=HOST, port=port)
        Path(folder, "nginx.conf").write_text(settings)
        flags = ["--worker=1", f"--listen={port}", f"--state-dir={folder}", "--log-level=warn"]
        nginx = ["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
        command = nginx if name == "nginx" else [str(COMMAND), "serve", *flags]
        environment = {"PATH": os.environ["PATH"], "DRIFTFLAKE_TOKEN": TOKEN}
        started = time.perf_counter()
        with subprocess.Popen(on(SERVER_CORES, *command), env=environment) as process:
            try:
                while process.poll() is None:
                    with contextlib.suppress(ConnectionRefusedError):
                        get(port, "/v1/id")
                        break
                    time.sleep(0.0005)
                assert process.poll() is None, f"{name} did not start"
                yield Server(name, port, process.pid, 1000 * (time.perf_counter() - started))
            finally:
                process.terminate()


def wrk(url: str, seconds: int, connections: int) -> list[str]:
    load = [f"-t{len(LOAD_CORES)}", f"-c{connections * len(LOAD_CORES)}", f"-d{seconds}"]
    return on(LOAD_CORES, "wrk", *load, "-H", f"Authorization: {AUTHORIZATION}", url)


def check_all_served(printed: str) -> None:
    assert "Non-2xx" not in printed, printed
    assert "Socket errors" not in printed, printed


def flat_out(server: Server) -> tuple[float, float]:
    """Requests a second, and the server's CPU microseconds for each, since wrk can be the limit."""
    before = server.cpu_seconds()
    printed = subprocess.check_output(wrk(server.url("/v1/id"), SECONDS, 64), text=True)
    check_all_served(printed)
    requests = int(re.findall(r"(\d+) requests in", printed)[0])
    return number_after("Requests/sec:", printed), 1e6 * (server.cpu_seconds() - before) / requests


def tail(server: Server, rate: float) -> tuple[float, float]:
    """The p99.9 in milliseconds, and how many stalls of over 1 ms there are in a second.

    h2load releases each 10 ms of requests together, and times each from when it is sent.
    """
    connections = 16 * len(LOAD_CORES)
    load = [f"-t{len(LOAD_CORES)}", f"-c{connections}", f"--rps={rate / connections}"]
    with tempfile.NamedTemporaryFile("r") as log:
        rest = [f"-D{SECONDS}", f"--log-file={log.name}", "-H", f"Authorization: {AUTHORIZATION}"]
        command = on(LOAD_CORES, "h2load", "--h1", *load, *rest, server.url("/v1/id"))
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        rows = [line.split() for line in log]
    assert {status for _, status, _ in rows} == {"200"}
    # A stall catches one request on each connection.
    stalls = sum(int(microseconds) > 1000 for *_, microseconds in rows) / connections / SECONDS
    # A round that fell behind never sent the requests that would have waited longest.
    if len(rows) < 0.95 * rate * SECONDS:
        return math.inf, stalls
    times = sorted(int(microseconds) for *_, microseconds in rows)
    return times[len(times) * 999 // 1000] / 1000, stalls


def own_stalls() -> float:
    """The same count with no server: pauses of a loop that only reads the clock, on every core."""
    loops = [
        subprocess.Popen(on([core], sys.executable, "-c", PAUSES, SECONDS), stdout=subprocess.PIPE)
        for core in CORES
    ]
    return sum(int(loop.communicate()[0]) for loop in loops) / SECONDS


def batch_rate(server: Server, count: int) -> float:
    """IDs a second, once the allowance for borrowing has been used up."""

    def issued() -> tuple[int, float]:
        return json.loads(get(server.port, "/v1/status"))["generator"]["issued"], time.monotonic()

    command = wrk(server.url(f"/v1/ids?count={count}"), 2 * SECONDS + 3, 8)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as load:
        time.sleep(2)
        first, started = issued()
        time.sleep(2 * SECONDS)
        last, ended = issued()
        check_all_served(load.communicate()[0])
    return (last - first) / (ended - started)


def main() -> None:
    starts = []
    for _ in range(9):
        with running("driftflake") as server:
            starts.append(server.start_ms)
    report("start", "driftflake", statistics.median(starts), "ms")

    with running("driftflake") as ours, running("nginx") as nginx:
        both = [ours, nginx]
        # They take turns, so that a slow spell of the machine falls on both.
        rounds = [[flat_out(server) for server in both] for _ in range(ROUNDS)]
        rates = []
        for server, results in zip(both, zip(*rounds, strict=True), strict=True):
            rates.append(statistics.median(rate for rate, _ in results))
            report("single", server.name, rates[-1], "requests/s")
            report("single-cpu", server.name, statistics.median(cpu for _, cpu in results), "us")
        half = max(rates) / 2
        tails = [[tail(server, half) for server in both] for _ in range(TAIL_ROUNDS)]
        for server, results in zip(both, zip(*tails, strict=True), strict=True):
            times, stalls = map(statistics.median, zip(*results, strict=True))
            report("p99.9 at half load", server.name, times, "ms")
            report("stalls over 1 ms", server.name, stalls, "a second")
        floor = statistics.median(own_stalls() for _ in range(ROUNDS))
        report("stalls over 1 ms", "floor", floor, "a second")
        report("sustained-batch of 1,000", "driftflake", batch_rate(ours, 1000), "IDs/s")
        report("resident at its peak", "driftflake", ours.peak_mb(), "MB")


if __name__ == "__main__":
    main()

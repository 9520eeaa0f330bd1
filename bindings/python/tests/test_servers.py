"""Real servers that load the application, fork, recycle their workers and reload, with no hook."""

import http.client
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

UWSGI = Path(sys.executable).with_name("uwsgi")
CLIENTS, REQUESTS_EACH, IDS_A_REQUEST = 4, 600, 100

APPLICATION = f"""
import os
import driftflake

ids = driftflake.Generator(worker=1)
loaded = ids.next_id()

def application(environ, start_response):
    taken = [ids.next_id() for _ in range({IDS_A_REQUEST})]
    body = " ".join(map(str, [loaded, os.getpid(), *taken])).encode()
    start_response("200 OK", [("Content-Length", str(len(body)))])
    return [body]
"""


def gunicorn(listener):
    options = "--preload --workers 8 --max-requests 100 --no-control-socket app"
    return [sys.executable, "-m", "gunicorn", "--bind", listener, *options.split()]


def uwsgi(listener):
    options = (
        "--master --processes 8 --max-requests 100 --min-worker-lifetime 0 "
        "--die-on-term --need-app --disable-logging --wsgi-file app.py"
    )
    return [UWSGI, *options.split(), "--http-socket", listener]


def get(port):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    try:
        connection.request("GET", "/")
        response = connection.getresponse()
        assert response.status == 200
        return [int(word) for word in response.read().split()]
    finally:
        connection.close()


# uWSGI's own reload now and then resets a connection that a worker has accepted but not yet read.
@pytest.mark.parametrize(("command", "reloads"), [(gunicorn, True), (uwsgi, False)])
def test_forked_workers_under_load(command, reloads, tmp_path):
    (tmp_path / "app.py").write_text(APPLICATION)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port, descriptor = listener.getsockname()[1], listener.fileno()
        server = subprocess.Popen(
            command(f"fd://{descriptor}"), cwd=tmp_path, pass_fds=[descriptor]
        )

    def client(number):
        answers = []
        for request in range(REQUESTS_EACH):
            if reloads and (number, request) == (0, REQUESTS_EACH // 2):
                server.send_signal(signal.SIGHUP)
            answers.append(get(port))
        return answers

    try:
        with ThreadPoolExecutor(CLIENTS) as pool:
            answers = [answer for own in pool.map(client, range(CLIENTS)) for answer in own]
    finally:
        server.terminate()
        server.wait()

    taken = {id_ for _, _, *ids in answers for id_ in ids}
    assert len(taken) == CLIENTS * REQUESTS_EACH * IDS_A_REQUEST
    assert len({process for _, process, *_ in answers}) >= CLIENTS * REQUESTS_EACH // 100
    # Every worker inherited the one generator.
    assert len({loaded for loaded, *_ in answers}) == 1

"""Each example server as two replicas, with nothing configured but the application's database."""

import contextlib
import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import driftflake
import pytest

from support.checks import ROOT, assert_distinct
from support.databases import AWKWARD_PASSWORD, Database
from support.examples import DJANGO, EXPRESS, MYBATIS_PLUS, SPRING_BOOT, SQLALCHEMY, Replica
from support.servers import free_port, run, wait_until

GIVEN_ID = 636507967185264641
# What Kubernetes injects when a service is named driftflake.
INJECTED = {"DRIFTFLAKE_PORT": "tcp://127.0.0.1:1", "DRIFTFLAKE_SERVICE_HOST": "127.0.0.1"}


def workers_of(ids):
    return {driftflake.decode(id).worker for id in ids}


def roll_back_the_first_id(replica, database):
    status, _ = replica.call("/orders", [{"item": "lost"}, *[{"id": "7", "item": "twice"}] * 2])
    assert status == 500
    assert database.sql("SELECT count(*) FROM orders") == "0"
    [worker] = database.held()
    return worker


def insert_in_bulk(replica, database):
    *made, kept = replica.insert([{"item": "bulk"}] * 1000 + [{"id": str(GIVEN_ID), "item": "old"}])
    assert kept == GIVEN_ID
    assert len(set(made)) == 1000
    stored = database.sql("SELECT id FROM orders WHERE item = 'bulk' ORDER BY id")
    assert list(map(int, stored.split())) == made
    column = "information_schema.columns WHERE table_name = 'orders' AND column_name = 'id'"
    assert set(database.sql(f"SELECT data_type FROM {column}").split()) == {"bigint"}
    return made


def send_through_node(replica):
    seen = run("node", ROOT / "tests/frameworks/round_trip.mjs", replica.url, str(GIVEN_ID))
    assert json.loads(seen) == [{"id": str(GIVEN_ID), "item": "old"}] * 2
    as_number = [{"id": GIVEN_ID + 2, "item": "number"}]
    if replica.example is EXPRESS:
        # JSON.parse has rounded it.
        assert replica.call("/orders", as_number)[0] == 400
    else:
        assert replica.insert(as_number) == [GIVEN_ID + 2]


def write_together(replicas):
    barrier = threading.Barrier(len(replicas))

    def write(replica):
        barrier.wait()
        return [id for _ in range(10) for id in replica.insert([{"item": "overlap"}] * 50)]

    with ThreadPoolExecutor() as threads:
        return list(threads.map(write, replicas))


@pytest.mark.parametrize(
    "example", [DJANGO, SQLALCHEMY, EXPRESS, SPRING_BOOT, MYBATIS_PLUS], ids=lambda e: e.folder
)
def test_a_rolling_deploy(example, servers, tmp_path):
    database = Database(servers("mariadb" if example is MYBATIS_PLUS else "postgres"))
    variables = database.variables() | INJECTED
    if example.migrate:
        example.run(*example.migrate, **variables)
        assert not database.has_leases()

    with contextlib.ExitStack() as running:
        old = Replica(example, tmp_path / "old", variables)
        running.callback(old.stop)
        # Not the readiness probe, which would take the lease before the first ID does.
        old.wait_for("/orders/1", 404)
        worker = roll_back_the_first_id(old, database)

        new = Replica(example, tmp_path / "new", variables)
        running.callback(new.stop)
        before = insert_in_bulk(old, database)
        send_through_node(old)
        new.wait_for(example.ready, 200)
        from_old, from_new = write_together([old, new])
        assert workers_of(before + from_old) == {worker}
        [successor] = workers_of(from_new)
        assert successor != worker

        old.stop()
        wait_until(lambda: database.held() == [successor], "the old lease to be given back", 10)
        assert_distinct(before, from_old, from_new, new.insert([{"item": "after"}]))
        assert database.sql("SELECT count(*) FROM orders WHERE item = 'overlap'") == "1000"

    for log in [old.log.read_text(), new.log.read_text()]:
        assert AWKWARD_PASSWORD not in log
        assert quote(AWKWARD_PASSWORD, safe="") not in log


def test_django_makes_one_migration_with_the_database_off(servers, tmp_path):
    [migration] = DJANGO.path.glob("orders/migrations/0*.py")
    shipped = migration.read_text()
    migration.unlink()
    off = {
        "DATABASE_URL": Database(servers("postgres")).url(port=free_port.unused),
        "XDG_STATE_HOME": str(tmp_path),
    }
    make = [sys.executable, "manage.py", "makemigrations", "--no-header"]
    try:
        assert "Create model Order" in DJANGO.run(*make, **off)
        assert DJANGO.run(*make, **off) == "No changes detected"
        field = "driftflake.django.DriftflakeField(primary_key=True, serialize=False)"
        assert field in migration.read_text()
        assert field in shipped
    finally:
        migration.write_text(shipped)
    assert list(tmp_path.iterdir()) == []


def test_alembic_needs_no_lease_and_leaves_their_table_alone(servers, tmp_path):
    database = Database(servers("postgres"))
    off = {"DATABASE_URL": database.url(port=free_port.unused), "XDG_STATE_HOME": str(tmp_path)}
    assert "id BIGINT NOT NULL" in SQLALCHEMY.run(*SQLALCHEMY.migrate, "--sql", **off)
    assert list(tmp_path.iterdir()) == []

    SQLALCHEMY.run(*SQLALCHEMY.migrate, **database.variables())
    driftflake.Generator(store=database.url()).close()
    assert database.has_leases()
    said = SQLALCHEMY.run(sys.executable, "-m", "alembic", "check", **database.variables())
    assert said == "No new upgrade operations detected."


def test_the_java_adapters(servers):
    """JUnit's tests, in tests/frameworks/java."""
    server = servers("postgres")
    variables = Database(server).variables() | {"CA": server.ca, "STRANGER": server.stranger}
    done = subprocess.run(
        ["mvn", "-B", "-ntp", f"-DdriftflakeVersion={driftflake.__version__}", "test"],
        cwd=os.path.join(os.environ["EXAMPLES"], "java"),
        env=os.environ | variables | INJECTED,
        check=False,
    )
    assert done.returncode == 0

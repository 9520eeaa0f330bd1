"""Connecting: URLs, passwords, TLS, privileges, and what is particular to one store."""

import json
import re
import sqlite3
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import driftflake
import pytest

from support.checks import NETWORKED, assert_distinct, command, documented, on, refusal, workers
from support.servers import HOST, PASSWORD, SERVERS, free_port


@on([name for name in SERVERS if name != "sqlite"])
def test_a_wrong_password(server, pool, generator):
    options = pool | {"store": server.url(password="s3cret-wrong")}
    message = refusal(generator, driftflake.InvalidOptionError, **options)
    assert re.search("password|Access denied|ACL", message, re.IGNORECASE)


@on(NETWORKED)
def test_an_unreachable_server(server, link, generator):
    port = free_port()
    message = refusal(generator, driftflake.StoreError, store=server.url(port))
    assert f"{HOST}:{port}" in message
    assert re.search("refused|no server accepted", message)

    link.faults += ["hang"] * 10
    with pytest.raises(driftflake.StoreError, match="did not answer within 1s"):
        generator(store=link.url, timeout="1s")


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("mongodb://app:s3cret@db/app", "must start with postgres://"),
        ("app:s3cret@db/app", "must start with postgres://"),
        ("host=db password=s3cret", "must start with postgres://"),
        ("postgres://app:s3cret", "port that is not a number"),
        ("postgres:app:s3cret@db", "needs //"),
        ("postgres://127.0.0.1:1/app?sslmode=s3cret", "verify-full"),
        ("jdbc:mysql://127.0.0.1:1/app?trustCertificateKeyStorePassword=s3cret", "not supported"),
        ("redis://:s3cret@127.0.0.1:1/zero", "must be a number"),
        ("redis+sentinel://:s3cret@127.0.0.1:1", "name the primary"),
        ("sqlite::memory:", "must name a file"),
        ("sqlite:///no/such/folder/ids.db", "sqlite:/path"),
    ],
)
def test_a_bad_url(generator, url, cause):
    assert cause in refusal(generator, driftflake.InvalidOptionError, store=url)


@on([*NETWORKED, "mysql"])
def test_tls_checks_the_certificate(server, pool, generator):
    secured = server.tls_url(server.ca)
    assert generator(**pool | {"store": secured}).status()["ready"]
    # The certificate is from another authority, and then is for another name.
    for url in [server.tls_url(server.stranger), secured.replace(HOST, "localhost")]:
        message = refusal(generator, driftflake.StoreError, **pool | {"store": url})
        assert re.search("certificate|TLS", message)


@on(["postgres"])
def test_libpqs_demands_are_met_or_refused(server, pool, generator, monkeypatch):
    bound = f"{server.url()}?channel_binding=require&sslmode="
    assert generator(**pool | {"store": bound + "require"}).status()["ready"]
    assert "channel binding" in refusal(
        generator, driftflake.Error, **pool | {"store": bound + "disable"}
    )
    monkeypatch.setenv("PGSSLMODE", "verify-full")
    assert re.search("certificate|TLS", refusal(generator, driftflake.StoreError, **pool))


@pytest.mark.parametrize(
    ("server", "form"),
    [
        (
            "postgres",
            "jdbc:postgresql://{host}:{port}/app?user=app&password={password}&ApplicationName=x",
        ),
        ("postgres", "postgresql+psycopg://app:{password}@{host}:{unused},{host}:{port}/app"),
        ("postgres", "postgresql://app@/app?host={folder}&port={port}"),
        ("postgres", "postgres://app:{password}@localhost:{port}/app?sslmode=require"),
        (
            "postgres",
            "postgres://app:{password}@localhost:{port}/app?sslmode=verify-ca&sslrootcert={ca}",
        ),
        ("mariadb", "jdbc:mariadb://{host}:{port}/app?user=app&password={password}&useSsl=false"),
        (
            "mariadb",
            "jdbc:mysql://app:{password}@{host}:{port}/app?sslMode=REQUIRED&serverTimezone=UTC",
        ),
        ("mariadb", "mysql+pymysql://app:{password}@{host}:{port}/app?charset=utf8mb4&ssl_ca={ca}"),
        ("mariadb", "mysql://app:{password}@{host}:{port}/app?ssl-mode=VERIFY_CA&ssl-ca={ca}"),
        ("mariadb", "mysql://app:{password}@/app?unix_socket={folder}/socket"),
        ("redis", "redis://default:{password}@{host}:{port}"),
        ("redis", "rediss://:{password}@localhost:{tls_port}/0?ssl_cert_reqs=none"),
        (
            "redis",
            "rediss://:{password}@localhost:{tls_port}?ssl_ca_certs={ca}&ssl_check_hostname=false",
        ),
        (
            "sentinel",
            "redis-sentinel://:{password}@{host}:{port}/0?sentinelPassword={password}#main",
        ),
        ("zookeeper", "zk://app:{password}@{host}:{unused},{host}:{port}/apps/ids"),
        (
            "consul",
            "consul+https://{host}:{tls_port}/driftflake?token={password}&dc=dc1&sslca={ca}",
        ),
    ],
    indirect=["server"],
)
def test_each_ecosystems_url_reaches_the_same_pool(server, pool, generator, form):
    url = form.format(**vars(server), host=HOST, password=PASSWORD, unused=free_port.unused)
    generator(**pool)
    status = generator(**pool | {"store": url}).status()
    assert status["worker"] == 1
    assert PASSWORD not in str(status)


@pytest.mark.parametrize(
    ("server", "setup"),
    [
        (
            "postgres",
            """CREATE DATABASE {0} OWNER app;
            ALTER DATABASE {0} SET default_transaction_isolation = serializable""",
        ),
        ("mariadb", "CREATE DATABASE {0}; GRANT ALL ON {0}.* TO app"),
        ("mysql", "CREATE DATABASE {0}; GRANT ALL ON {0}.* TO app"),
    ],
    indirect=["server"],
)
def test_more_clients_than_connections_start_together_with_no_table(server, generator, setup):
    server.sql(setup.format("fresh"))
    url = server.url().removesuffix("app") + "fresh"
    with ThreadPoolExecutor(100) as threads:
        pods = list(threads.map(lambda _: generator(store=url, timeout="60s"), range(100)))
    assert len({ids.status()["worker"] for ids in pods}) == 100
    assert_distinct(*(ids.next_ids(100) for ids in pods))


@pytest.mark.parametrize(
    ("server", "heading", "account"),
    [
        ("postgres", "PostgreSQL", f"CREATE USER ids PASSWORD '{PASSWORD}'"),
        ("mariadb", "MySQL and MariaDB", f"CREATE USER ids IDENTIFIED BY '{PASSWORD}'"),
    ],
    indirect=["server"],
)
def test_the_documented_table_and_privileges_are_enough(server, generator, heading, account):
    server.sql(f"CREATE DATABASE by_hand; {account}")
    url = server.url().replace("//app:", "//ids:").removesuffix("app") + "by_hand"
    assert "denied" in refusal(generator, driftflake.InvalidOptionError, store=url)
    server.sql(documented("stores", heading), "by_hand")
    generator(store=url).close()
    assert [record["state"] for record in workers({"store": url})] == ["free"]


def test_the_documented_redis_and_consul_privileges_are_enough(servers, generator):
    redis, consul = servers("redis"), servers("consul")
    assert redis.cli(*documented("stores", "Redis").split()) == "OK"
    consul.put("acl/policy", json.dumps({"Name": "ids", "Rules": documented("stores", "Consul")}))
    token = consul.put("acl/token", '{"Policies": [{"Name": "ids"}]}')["SecretID"]
    for url in [f"redis://ids:password@{HOST}:{redis.port}", consul.url(password=token)]:
        options = {"store": url, "namespace": uuid.uuid4().hex}
        generator(**options).close()
        assert [record["state"] for record in workers(options)] == ["free"]


def test_a_schemas_name_stays_a_name(servers, generator):
    server = servers("postgres")
    server.sql('CREATE SCHEMA "a""; b" AUTHORIZATION app', "app")
    generator(store=server.url() + "?currentSchema=a%22%3B%20b")
    assert server.sql('SELECT count(*) FROM "a""; b".driftflake_workers', "app") == "2"


def test_sqlite_leaves_another_database_alone(tmp_path, generator):
    path = tmp_path / "app.db"
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE orders (id)")
    before = path.read_bytes()
    assert "new file" in refusal(generator, driftflake.InvalidOptionError, store=f"sqlite:{path}")
    assert path.read_bytes() == before


def test_the_command_lists_holders_in_a_table(servers, generator, machine):
    options = {"store": servers("sqlite").url(), "namespace": "table"}
    assert "no worker number" in command("workers", **options).stderr
    generator(**options)
    assert command("next", **options, **machine()).returncode == 0
    rows = [line.split()[:2] for line in command("workers", **options).stdout.splitlines()]
    assert rows == [["WORKER", "STATE"], ["0", "held"], ["1", "free"]]


def test_a_restarting_consul_is_an_outage_and_not_a_wrong_token(tmp_path):
    """For a moment after its election, a leader says that it knows no token."""

    def keep_opening(url, state_dir):
        while not is_over.is_set():
            with suppress(driftflake.StoreError):
                driftflake.Generator(store=url, state_dir=state_dir).close()
            time.sleep(0.05)

    is_over = threading.Event()
    with SERVERS["consul"](tmp_path / "consul") as consul, ThreadPoolExecutor(32) as threads:
        # A token is unknown until the log has been replayed as far as its making.
        for _ in range(50):
            write = {"KV": {"Verb": "set", "Key": "filler", "Value": "eA=="}}
            consul.put("txn", json.dumps([write] * 60))
        token = consul.put("acl/token", '{"Policies": [{"Name": "global-management"}]}')["SecretID"]
        url = consul.url(password=token)
        openers = [threads.submit(keep_opening, url, tmp_path / str(n)) for n in range(32)]
        try:
            for _ in range(3):
                consul.kill()
                consul.start()
        finally:
            is_over.set()
        for opener in openers:
            opener.result()
        assert workers({"store": url})

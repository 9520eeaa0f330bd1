"""Sequences in every store that can keep them."""

import contextlib
import json
import os
import re
import sqlite3
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import driftflake
import pytest

from support.checks import (
    assert_distinct,
    assert_rising,
    command,
    documented,
    error_on_a_small_stack,
    on,
)
from support.link import NetworkLink
from support.schemas import draw_plainly, make_table
from support.servers import (
    HOST,
    PASSWORD,
    SERVERS,
    PgBouncer,
    Redis,
    RedisSentinel,
    Sqlite,
    free_port,
    wait_until,
)

MAIN = ["postgres", "mariadb", "sqlite", "redis"]
EVERY = [*MAIN, "mysql", "sentinel", "cluster", "twemproxy"]
SERVED = ["postgres", "mariadb", "redis"]
LARGEST = 2**63 - 2


@pytest.fixture
def name():
    return "s" + uuid.uuid4().hex[:9]


@pytest.fixture
def sequence(name):
    """Opens the test's sequence in a store."""
    with contextlib.ExitStack() as stack:
        yield lambda store, **options: stack.enter_context(
            driftflake.Sequence(options.pop("name", name), store=store, **options)
        )


def listed(store, **options):
    done = command("sequence", "list", "--json", store=store, **options)
    assert done.returncode == 0, done.stderr
    return {record["name"]: record for record in map(json.loads, done.stdout.splitlines())}


def tamper(server, name, last):
    """Sets a counter behind driftflake's back, or deletes it."""
    sql = "DELETE FROM {}" if last is None else f"UPDATE {{}} SET last_id = {last}"
    sql = sql.format("driftflake_sequences") + f" WHERE name = '{name}'"
    if isinstance(server, Sqlite):
        with contextlib.closing(sqlite3.connect(server.path)) as database, database:
            database.execute(sql)
    elif isinstance(server, Redis):
        key = f"driftflake:sequence:{name}"
        server.cli(*(["del", key] if last is None else ["hset", key, "last", last]))
    else:
        server.app_sql(sql + "; COMMIT")


@on(EVERY)
def test_it_is_created_only_on_request_and_counts_densely(server, sequence, name):
    url = server.url()
    with pytest.raises(driftflake.NoSequenceError, match=f"driftflake sequence create {name}"):
        sequence(url)
    assert command("sequence", "create", name, store=url, start=1000).returncode == 0
    assert command("sequence", "next", name, store=url, count=2).stdout == "1000\n1001\n"
    ids = sequence(url, create=True)
    assert [ids.next_id() for _ in range(5000)] + ids.next_ids(5000) == list(range(1002, 11_002))

    for to in [10**15, 5]:
        assert command("sequence", "advance", name, store=url, to=to).returncode == 0
    assert sequence(url, strict=True).next_id() > 10**15


@on(MAIN)
def test_strict_ids_rise_across_clients(server, sequence):
    clients = [sequence(server.url(), create=True, strict=True) for _ in range(3)]
    assert [ids.next_id() for ids in clients * 10] == list(range(1, 31))
    with ThreadPoolExecutor(12) as threads:
        drawn = list(threads.map(lambda ids: ids.next_ids(3), clients * 100))
    assert sorted(each for ids in drawn for each in ids) == list(range(31, 931))


@on(EVERY)
def test_names_stay_data(server, sequence):
    names = ["a'; DROP TABLE driftflake_sequences; --", 'b"`\\?$1', "{ü} 订单", "Case", "case"]
    for each in names:
        assert sequence(server.url(), name=each, create=True, strict=True).next_id() == 1
    assert [listed(server.url())[each]["last"] for each in names] == ["1"] * len(names)


@on(["postgres", "mariadb", "sqlite"])
def test_a_tables_name_stays_a_name(server, sequence, name):
    table = 'x"`; DROP ? $1 --'
    assert sequence(server.url(), table=table, create=True).next_id() == 1
    assert list(listed(server.url(), table=table)) == [name]


@on(SERVED)
def test_a_thousand_callers_on_a_slow_store(link, sequence):
    ids = sequence(link.url, create=True, step=100, timeout="30s")
    link.delay = 0.05
    with ThreadPoolExecutor(1000) as threads:
        drawn = list(threads.map(lambda _: [ids.next_id() for _ in range(10)], range(1000)))
    assert_distinct(*drawn)
    assert ids.status()["step"] > 1000
    assert ids.status()["fetches"] < 10


@on(SERVED)
def test_the_prefetch_answers_after_the_segment_ran_out(server, link, sequence):
    ids = sequence(link.url, create=True, step=10, max_step=10)
    other = sequence(server.url(), step=10, max_step=10)
    link.delay = 0.05
    drawn = [(ids.next_id(), other.next_id()) for _ in range(50)]
    assert_rising([own for own, _ in drawn])
    assert_distinct(*drawn)
    assert ids.status()["waits"] >= 4


@on(SERVED)
def test_no_later_fetch_overtakes_a_late_prefetch(link, sequence):
    ids = sequence(link.url, create=True, step=1000, max_step=1000, timeout="30s")
    drawn = ids.next_ids(400)
    link.delay_replies_so_far(0.3)
    drawn += ids.next_ids(1500)
    time.sleep(0.4)
    assert drawn + ids.next_ids(1500) == list(range(1, 3401))


@on(MAIN)
def test_the_store_blocks_while_half_a_segment_is_left(link, sequence, name):
    options = {"create": True, "step": 1000, "timeout": "30s"}
    ids, other = sequence(link.url, **options), sequence(link.url, name=name + "2", **options)
    empty = sequence(link.url, timeout="300ms")
    assert (ids.next_ids(400)[-1], other.next_id()) == (400, 1)
    link.block()
    assert [ids.next_id() for _ in range(600)][-1] == 1000
    assert other.next_ids(999)[-1] == 1000
    # Only their first calls waited, and their second fetches have not ended.
    for status in [ids.status(), other.status()]:
        assert (status["waits"], status["fetches"]) == (1, 1)
    with pytest.raises(driftflake.StoreError):
        empty.next_id()
    link.mend()
    wait_until(lambda: ids.status()["buffered"], "the fetch that began ahead of need", 20)

    def recovered():
        with contextlib.suppress(driftflake.StoreError):
            return empty.next_id()

    assert wait_until(recovered, "recovery", 20) > 1000


@on(["postgres"])
def test_a_locked_row_holds_up_no_other_sequence(server, sequence, name):
    stuck, other = (sequence(server.url(), name=name + end, create=True) for end in "ab")
    lock = f"BEGIN; SELECT FROM driftflake_sequences WHERE name = '{name}a' FOR UPDATE"
    with ThreadPoolExecutor() as threads:
        holding = threads.submit(server.app_sql, lock + "; SELECT pg_sleep(3); COMMIT")
        sleeping = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
        wait_until(lambda: server.sql(sleeping) == "1", "the lock")
        waiting = threads.submit(stuck.next_id)
        assert other.next_ids(100_000)[-1] == 100_000
        assert not holding.done()
    assert waiting.result() == 1


@on([*MAIN, "sentinel", "cluster"])
def test_a_caller_with_a_small_stack(server, name, machine):
    has_tls = type(server) in {SERVERS[each] for each in SERVED}
    url = server.tls_url(server.ca) if has_tls else server.url()
    for opening in [
        f"Sequence({name!r}, store={url!r}, create=True)",
        f"Sequence({name!r}, store={url!r}, strict=True)",
        f"Generator(store={url!r}, namespace={name!r}, **{machine()})",
        f"Generator(worker=1, **{machine()})",
    ]:
        assert error_on_a_small_stack(f"driftflake.{opening}.next_ids(3)") is None


@on(["postgres"])
def test_a_caller_with_a_small_stack_gives_up_on_a_slow_statement(server, sequence, name):
    options = {"store": server.tls_url(server.ca), "table": name, "strict": True}
    sequence(**options, create=True)
    server.app_sql(f"CREATE RULE slow AS ON UPDATE TO {name} DO ALSO SELECT pg_sleep(60)")
    draw = f"driftflake.Sequence({name!r}, **{options}, timeout='2s').next_id()"
    assert "did not answer" in error_on_a_small_stack(draw)


def test_a_caller_with_a_small_stack_reconnects_to_a_cluster_over_tls(tmp_path, name):
    cluster = ["--cluster-enabled", "yes", "--cluster-port", str(free_port())]
    tls = ["--tls-cluster", "yes", "--tls-ca-cert-file", "ca.pem", "--cluster-announce-ip", HOST]
    with Redis(tmp_path, *cluster, *tls) as node:
        node.cli("cluster", "addslotsrange", 0, 16383)
        wait_until(lambda: "cluster_state:ok" in node.cli("cluster", "info"), "the cluster")
        url = node.tls_url(node.ca).replace("rediss", "rediss+cluster")
        opened = f"driftflake.Sequence({name!r}, store={url!r}, create=True, strict=True)"
        cut = f"redis-cli -p {node.port} -a {PASSWORD} client kill type normal >&2"
        draws = f"(ids := {opened}).next_id(), os.system({cut!r}), ids.next_id()"
        assert error_on_a_small_stack(draws) is None
        assert "cmdstat_client|kill:calls=1" in node.cli("info", "commandstats")


AS_IN_C = """
import os, signal, sys, time
import driftflake

signal.signal(signal.SIGPIPE, signal.SIG_DFL)
with driftflake.Sequence(sys.argv[1], store=sys.argv[2], create=True, strict=True) as ids:
    while input():
        print(ids.next_id(), flush=True)
# The pool's thread says goodbye on the idle connection.
while len(os.listdir("/proc/self/task")) > 1:
    time.sleep(0.05)
print(signal.pthread_sigmask(signal.SIG_BLOCK, []))
"""


@on(SERVED)
def test_a_dead_connection_raises_no_sigpipe(link, name):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", AS_IN_C, name, link.url], **pipes) as program:
        for expected in "12":
            print("draw", file=program.stdin, flush=True)
            assert program.stdout.readline().strip() == expected
            link.reset()
        assert (program.communicate("\n")[0], program.returncode) == ("set()\n", 0)


FORKS = """
import json, os, sys, warnings
import driftflake

warnings.simplefilter("ignore")
ids = driftflake.Sequence(sys.argv[1], store=sys.argv[2], create=True, step=1000)
print(json.dumps(ids.next_ids(490)), flush=True)
for draws in [True, True, False]:
    if os.fork() == 0:
        if draws:
            print(json.dumps([ids.next_id() for _ in range(3000)]), flush=True)
            ids.close()
        del ids
        sys.exit()
    assert os.wait()[1] == 0
print(json.dumps([ids.next_id() for _ in range(3000)]))
"""


@on(MAIN)
def test_a_fork_with_half_a_segment_left(link, name):
    printed = subprocess.check_output([sys.executable, "-c", FORKS, name, link.url], text=True)
    before, *children, after = map(json.loads, printed.splitlines())
    assert_distinct(before, *children, after)
    assert (len(children), after[0]) == (2, 491)
    if isinstance(link, NetworkLink):
        # One for each child that drew, and the parent's one survived them all.
        assert link.connections == 3


@on(MAIN)
@pytest.mark.parametrize("strict", [False, True])
def test_the_counter_is_set_back_or_deleted_under_a_client(server, sequence, name, strict):
    url = server.url()
    ids = sequence(url, create=True, step=10, max_step=10, strict=strict)
    drawn = ids.next_ids(91)
    tamper(server, name, 3)
    with pytest.raises(driftflake.SequenceSetBackError, match=f"sequence advance {name} "):
        ids.next_ids(30)
    assert command("sequence", "advance", name, store=url, to=1000).returncode == 0
    drawn += ids.next_ids(1)
    assert drawn[-2:] == [91, 1001]

    tamper(server, name, None)
    with pytest.raises(driftflake.NoSequenceError):
        ids.next_ids(30)
    # Not even another client's request to create it restarts this one.
    sequence(url, create=True)
    with pytest.raises(driftflake.SequenceSetBackError):
        ids.next_id()


@on(SERVED)
def test_a_counter_set_back_by_one_under_a_statement_that_repeats(server, sequence, name):
    ids = sequence(server.url(), create=True, strict=True)
    assert [ids.next_id() for _ in range(30)] == list(range(1, 31))
    tamper(server, name, 29)
    with pytest.raises(driftflake.SequenceSetBackError, match="stands at 29 and was set back"):
        ids.next_id()


@on(["postgres", "mariadb"])
def test_one_connection_serves_tables_and_stripes_in_turn(server, link, sequence, name):
    options = {"store": link.url, "strict": True}
    places = [{"table": name}, {"table": f"{name}_2"}, {"table": f"{name}_2", "name": "striped"}]
    for place in places:
        sequence(**options, **place, create=True).close()
    server.app_sql(f"UPDATE {name}_2 SET delta = 3, remainder = 2 WHERE name = 'striped'; COMMIT")
    clients, drawn = [sequence(**options, **place) for place in places], [[], [], []]
    connections = link.connections
    for count in [1, 1, 2] * 10:
        for ids, own in zip(clients, drawn, strict=True):
            own += ids.next_ids(count)
    assert drawn == [list(range(1, 41)), list(range(1, 41)), list(range(2, 120, 3))]
    assert link.connections == connections


def test_the_same_name_in_two_stores(servers, sequence):
    first = sequence(servers("postgres").url(), create=True, start=100)
    second = sequence(servers("mariadb").url(), create=True, start=9000)
    assert [first.next_id(), second.next_id(), first.next_id()] == [100, 9000, 101]


@on([*MAIN, "mysql"])
@pytest.mark.parametrize("strict", [False, True])
def test_the_counter_nears_the_end_of_64_bits(server, sequence, strict):
    ids = sequence(server.url(), create=True, start=LARGEST - 149, strict=strict)
    assert ids.next_ids(150) == list(range(LARGEST - 149, LARGEST + 1))
    with pytest.raises(driftflake.SequenceEndedError):
        ids.next_id()


@on(["postgres", "mariadb"])
def test_a_counter_that_outgrows_its_column(server, sequence, name):
    columns = "biz_tag varchar(128) PRIMARY KEY, max_id int, step int"
    server.app_sql(f"CREATE TABLE {name} ({columns})")
    ids = sequence(server.url(), schema="leaf", table=name, create=True, start=2**31 - 50)
    with pytest.raises(driftflake.InvalidOptionError, match=r"(?i)out of range"):
        ids.next_id()


def draw_beside(ids, draw_theirs):
    """Both clients' IDs, drawn at the same time."""
    ours, theirs, amid = ids.next_ids(1), [], []

    def have_overlapped():
        running = threads.submit(draw_theirs)
        while not running.done():
            ours.extend(ids.next_ids(7))
        drawn = running.result()
        theirs.extend(drawn)
        amid.extend(each for each in ours if drawn and drawn[0] < each < drawn[-1])
        return len(amid) > 20

    # One round can be over before the other client has had a turn.
    with ThreadPoolExecutor() as threads:
        wait_until(have_overlapped, "the clients to draw at the same time")
    assert_rising(ours)
    assert_distinct(ours, theirs)
    return ours + theirs


@on(["mariadb", "mysql"])
@pytest.mark.parametrize("schema", ["leaf", "tinyid", "ticket"])
def test_a_row_is_shared_with_the_systems_own_client(server, sequence, name, schema):
    make_table(server, schema, name)
    if schema == "ticket":
        # The plain client does not retry a deadlock, and Flickr's tables cannot have one.
        server.app_sql(f"ALTER TABLE {name} ENGINE=MyISAM")
    ids = sequence(server.url(), name="7", schema=schema, table=name, max_step=10)
    both = draw_beside(ids, lambda: draw_plainly(server, schema, name, 300))
    assert schema != "tinyid" or {each % 3 for each in both} == {2}


@on(["mariadb"])
def test_clients_share_an_innodb_ticket_table(server, sequence, name):
    make_table(server, "ticket", name)
    clients = [sequence(server.url(), name="7", schema="ticket", table=name) for _ in range(8)]
    with ThreadPoolExecutor(8) as threads:
        assert_distinct(*threads.map(lambda ids: ids.next_ids(100), clients))
    server.app_sql(f"TRUNCATE {name}")
    for _ in range(3):
        with pytest.raises(driftflake.SequenceSetBackError):
            clients[0].next_id()


@on(["mariadb"])
@pytest.mark.parametrize("schema", ["leaf", "tinyid", "versioned"])
def test_taking_turns_leaves_no_gap_at_any_boundary(server, sequence, name, schema):
    make_table(server, schema, name)
    ids, drawn = sequence(server.url(), name="7", schema=schema, table=name, strict=True), []
    for count in [1, 10, 25]:
        drawn += draw_plainly(server, schema, name, 2) + ids.next_ids(count)
    delta = 3 if schema == "tinyid" else 1
    assert drawn == list(range(drawn[0], drawn[-1] + 1, delta))


@on(["redis", "cluster"])
def test_a_plain_key_is_shared_with_incr(server, sequence, name):
    cli = (server.nodes[0] if hasattr(server, "nodes") else server).cli
    ids = sequence(server.url(), schema="redis", create=True, step=10, max_step=10)
    draw_beside(ids, lambda: list(map(int, cli("-c", "-r", 3000, "incr", name).split())))


@pytest.mark.parametrize(
    ("server", "schema"),
    [
        *(("postgres", schema) for schema in ["leaf", "tinyid", "versioned"]),
        *(("mariadb", schema) for schema in ["leaf", "tinyid", "versioned", "ticket"]),
    ],
    indirect=["server"],
)
def test_the_commands_work_on_each_schema(server, sequence, name, schema):
    options = {"store": server.url(), "schema": schema, "table": name}
    assert "creates only its own" in command("sequence", "create", "7", **options).stderr
    make_table(server, schema, name, with_row=False)
    assert command("sequence", "create", "7", start=50, **options).returncode == 0
    assert command("sequence", "next", "7", count=2, **options).stdout == "50\n51\n"
    assert command("sequence", "advance", "7", to=900, **options).returncode == 0
    assert listed(**options)["7"]["last"] == "900"
    assert sequence(name="7", **options).next_id() == 901


@on(["postgres"])
def test_several_databases_with_failover(server, servers, link, sequence):
    both = f"{link.url},{servers('mariadb').url()}"
    ids = sequence(both, create=True, step=10, max_step=10, timeout="2s")
    drawn = ids.next_ids(100)
    link.block()
    late = sequence(both, timeout="2s")
    drawn += ids.next_ids(100)
    assert_rising(drawn)
    assert (drawn[:3], drawn[-1] % 2) == ([1, 3, 5], 0)
    assert ids.status()["store"].startswith("mysql://")
    link.mend()
    assert_distinct(drawn, late.next_ids(1000), sequence(both).next_ids(1000))


def test_overlapping_remainders_are_refused(servers, sequence, name):
    postgres, mariadb, redis = (servers(each).url() for each in SERVED)
    sequence(f"{postgres} {mariadb}", create=True)
    sequence(f"{redis} {mariadb}", create=True)
    with pytest.raises(driftflake.InvalidOptionError, match="their IDs would overlap"):
        sequence(f"{postgres} {redis}")
    for url in [postgres, mariadb]:
        sequence(url, name=name + "2", create=True)
    with pytest.raises(driftflake.InvalidOptionError, match="need a delta of at least 2"):
        sequence(f"{postgres} {mariadb}", name=name + "2")


def check_stop_and_resume(url, remember, forget, sequence, name, **options):
    ids = sequence(url, create=True, step=10, max_step=10, timeout="30s", **options)
    remember()
    drawn = ids.next_ids(101)
    forget()
    with pytest.raises(driftflake.SequenceSetBackError):
        ids.next_ids(30)
    # A client that knows nothing of the past is stopped too, even one that may create.
    with pytest.raises(driftflake.SequenceSetBackError, match="restarted or failed over") as caught:
        sequence(url, create=True, **options)
    assert listed(url, **options)[name]["stopped"]
    assert command("sequence", "advance", name, store=url, to=0, **options).returncode == 1

    words = re.search("`driftflake (.*)`", str(caught.value))[1].split()
    assert command(*({"URL": url, "N": "1000"}.get(word, word) for word in words)).returncode == 0
    assert_rising(drawn + ids.next_ids(1) + sequence(url, **options).next_ids(1))


@pytest.mark.parametrize("schema", ["driftflake", "redis"])
def test_redis_restarts_from_an_older_snapshot(tmp_path, sequence, name, schema):
    with Redis(tmp_path / "redis") as redis:

        def restart():
            redis.kill()
            redis.start()

        check_stop_and_resume(
            redis.url(), lambda: redis.cli("save"), restart, sequence, name, schema=schema
        )


def test_a_plain_key_from_before_driftflake_met_it(tmp_path, sequence, name):
    with Redis(tmp_path / "redis") as redis:
        redis.cli("set", name, 41)
        redis.cli("save")
        assert sequence(redis.url(), schema="redis").next_id() == 42
        redis.kill()
        redis.start()
        with pytest.raises(driftflake.SequenceSetBackError):
            sequence(redis.url(), schema="redis")


def test_redis_fails_over_to_a_replica_that_missed_writes(tmp_path, sequence, name):
    with RedisSentinel(tmp_path / "sentinel") as group:
        primary, replica = group.nodes

        def cut_the_replica_off():
            wait_until(
                lambda: replica.cli("exists", f"driftflake:sequence:{name}") == "1", "a copy"
            )
            replica.cli("config", "set", "masterauth", "wrong")
            primary.cli("client", "kill", "type", "replica")

        check_stop_and_resume(group.url(), cut_the_replica_off, primary.kill, sequence, name)


DRAWS = """
import os, sys, time
import driftflake

options = {"store": sys.argv[2], "step": 5, "max_step": 50, "timeout": "1s"}
ids, after_the_last_restart = None, 0
while after_the_last_restart < 100:
    has_restarted = os.path.exists(sys.argv[3])
    try:
        # On a busy machine, opening can pass the timeout too.
        ids = ids or driftflake.Sequence(sys.argv[1], **options)
        print(*ids.next_ids(5), flush=True)
        after_the_last_restart += 5 * has_restarted
    except driftflake.StoreError:
        pass
    time.sleep(0.02)
"""


@on(["postgres", "mariadb"])
def test_16_processes_draw_while_the_database_is_killed(server, sequence, name, tmp_path):
    sequence(server.url(), create=True).close()
    arguments = [sys.executable, "-c", DRAWS, name, server.url(), tmp_path / "restarted"]
    with contextlib.ExitStack() as stack:
        running = [
            stack.enter_context(subprocess.Popen(arguments, stdout=subprocess.PIPE))
            for _ in range(16)
        ]
        try:
            firsts = [process.stdout.readline() for process in running]
            for _ in range(2):
                server.kill()
                time.sleep(1)
                server.start()
                time.sleep(0.5)
        finally:
            (tmp_path / "restarted").touch()
        drawn = [
            list(map(int, (first + process.stdout.read()).split()))
            for first, process in zip(firsts, running, strict=True)
        ]
    assert [process.returncode for process in running] == [0] * 16
    assert_distinct(*drawn)
    for ids in drawn:
        assert_rising(ids)


@on(["redis"])
def test_10_000_sequences_share_connections_and_threads(link, sequence, name):
    def own_threads():
        names = Path(f"/proc/{os.getpid()}/task").glob("*/comm")
        # A thread may end before its name is read.
        read = subprocess.run(["cat", *names], check=False, capture_output=True)
        return read.stdout.count(b"driftflake")

    before = own_threads()
    opened = [sequence(link.url, name=f"{name}-{n}", create=True) for n in range(10_000)]
    for ids in opened:
        with contextlib.suppress(driftflake.WouldBlockError):
            ids.try_next_id()
    assert 0 < own_threads() <= before + 4
    assert {ids.next_id() for ids in opened} <= {1, 2}
    assert link.connections <= 8


def test_the_documented_privileges_are_enough(servers, sequence):
    redis, postgres = servers("redis"), servers("postgres")
    assert (
        redis.cli(*documented("sequences", "In Redis").replace(" ids ", " counts ").split()) == "OK"
    )
    postgres.sql(f"CREATE USER counts PASSWORD '{PASSWORD}'; CREATE DATABASE counts")
    postgres.sql(documented("sequences", "In SQL").replace("TO ids", "TO counts"), "counts")
    for url in [
        f"redis://counts:password@{HOST}:{redis.port}",
        postgres.url().replace("app", "counts"),
    ]:
        assert sequence(url, create=True).next_id() == 1
        assert listed(url)


@pytest.mark.parametrize("is_pooled", [False, True])
def test_a_statement_that_repeats_keeps_names_as_data(servers, public_dir, generator, is_pooled):
    """PostgreSQL plans it once, unless a pooler loses the plan."""
    postgres = servers("postgres")
    with contextlib.ExitStack() as stack:
        pooler = PgBouncer(public_dir / f"pooler-{is_pooled}", postgres)
        store = (stack.enter_context(pooler) if is_pooled else postgres).url()
        for name in f"'); DROP TABLE driftflake_sequences; -- {is_pooled}", f"\\'é {is_pooled}\\":
            with driftflake.Sequence(name, store=store, create=True, strict=True) as ids:
                taken = [[ids.next_id(), *ids.next_ids(2 + turn % 2)] for turn in range(30)]
            assert [each for turn in taken for each in turn] == list(range(1, 106))
        assert generator(store=store, namespace=f"pooled-{is_pooled}").status()["ready"]

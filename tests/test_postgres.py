"""What is particular to PostgreSQL: its hosts, its commits and its prepared statements."""

import uuid

import driftflake
import pytest

from support.checks import on, refusal
from support.servers import HOST, PgBouncer, Postgres


@pytest.fixture
def postgres(servers):
    return servers("postgres")


@pytest.fixture
def table():
    return "t" + uuid.uuid4().hex[:9]


def strict(store, table, **options):
    return driftflake.Sequence("ids", store=store, table=table, create=True, strict=True, **options)


def draw(ids, count):
    return [ids.next_id() for _ in range(count)]


def at_each_commit(table, action):
    """SQL for a trigger that runs after the statement has returned its row."""
    return f"""CREATE FUNCTION {table}() RETURNS trigger LANGUAGE plpgsql AS
        $$ BEGIN {action}; RETURN NULL; END $$;
        CREATE CONSTRAINT TRIGGER late AFTER UPDATE ON {table}
        INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION {table}()"""


@on(["postgres"])
def test_a_postgres_host_that_hangs_is_passed_over(server, pool, link, generator):
    link.faults += ["hang"]
    url = link.url.removesuffix("/app") + f",{HOST}:{server.port}/app"
    assert generator(**pool | {"store": url}).status()["ready"]
    no_password = server.url(password="")
    assert "password" in refusal(generator, driftflake.InvalidOptionError, store=no_password)


@on(["postgres"])
def test_renewals_that_wait_for_a_lock_leave_no_backends_behind(server, pool, generator):
    ids = generator(**pool)
    waiting = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'driftflake'"
    locked = f"BEGIN; LOCK driftflake_workers; SELECT pg_sleep(2.9); {waiting}; COMMIT"
    assert int(server.sql(locked, "app")) <= 1
    assert ids.status()["failed_renewals"] >= 2


# A deferred trigger runs as the write commits.
NOTE_COMMITS = """
CREATE TABLE commits (source text, setting text);
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO commits VALUES (TG_TABLE_NAME, current_setting('synchronous_commit'));
    RETURN NULL;
END $$;
CREATE CONSTRAINT TRIGGER note AFTER INSERT OR UPDATE ON driftflake_workers
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note();
CREATE CONSTRAINT TRIGGER note AFTER UPDATE ON driftflake_sequences
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note();
"""


@pytest.mark.parametrize(("default", "used"), [("off", "on"), ("remote_apply", "remote_apply")])
def test_postgres_flushes_each_write_whatever_its_default(servers, generator, default, used):
    server, database = servers("postgres"), f"commits_{default}"
    server.sql(f"CREATE DATABASE {database} OWNER app")
    server.sql(f"ALTER DATABASE {database} SET synchronous_commit = {default}")
    url = server.url().removesuffix("app") + database
    generator(store=url).close()
    with driftflake.Sequence("orders", store=url, create=True, strict=True) as ids:
        server.sql(server.AS_APP + NOTE_COMMITS, database)
        for count in [1, 2] * 15:
            ids.next_ids(count)
    generator(store=url).close()
    noted = server.sql("SELECT DISTINCT * FROM commits ORDER BY 1", database)
    assert noted.split() == [f"driftflake_sequences|{used}", f"driftflake_workers|{used}"]


def test_a_host_that_is_read_only_is_passed_over(postgres, public_dir, table):
    with Postgres(public_dir / table) as standby:
        standby.sql("ALTER DATABASE app SET default_transaction_read_only = on")
        first = standby.url().removesuffix("/app")
        with strict(f"{first},{HOST}:{postgres.port}/app", table) as ids:
            assert ids.next_id() == 1
        with pytest.raises(driftflake.StoreError, match="does not allow writes"):
            strict(f"{first},{HOST}:{standby.port}/app", table)


@pytest.mark.parametrize("mode", ["require", "verify-ca", "verify-full"])
def test_a_server_without_tls_gets_no_login(postgres, public_dir, generator, table, mode):
    with PgBouncer(public_dir / table, postgres) as pooler:
        logins = (pooler.folder / "log").read_text().count("login attempt")
        url = f"{pooler.url()}?sslmode={mode}&sslrootcert={postgres.ca}"
        assert "does not support TLS" in refusal(generator, driftflake.StoreError, store=url)
        assert (pooler.folder / "log").read_text().count("login attempt") == logins > 0


@pytest.mark.parametrize(("mode", "has_tls"), [("prefer", "t"), ("disable", "f")])
def test_tls_is_used_where_it_is_offered_unless_disabled(postgres, table, mode, has_tls):
    with strict(f"{postgres.url()}?sslmode={mode}", table) as ids:
        ids.next_id()
        ours = f"pg_stat_activity JOIN pg_stat_ssl USING (pid) WHERE query LIKE 'UPDATE%{table}%'"
        assert postgres.sql(f"SELECT ssl FROM {ours}") == has_tls


@pytest.mark.parametrize("before", [1, 30])
def test_a_commit_that_fails_gives_no_id(postgres, table, before):
    with strict(postgres.url(), table, timeout="1s") as ids:
        draw(ids, before)
        postgres.app_sql(at_each_commit(table, "RAISE 'too late'"))
        with pytest.raises(driftflake.StoreError, match="too late"):
            ids.next_id()
        postgres.app_sql(f"DROP TRIGGER late ON {table}")
        assert ids.next_id() == before + 1


def test_a_statement_that_repeats_is_planned_once_and_outlives_a_change_of_type(postgres, table):
    with strict(postgres.url(), table) as ids:
        uses = "SELECT generic_plans + custom_plans FROM pg_prepared_statements"
        noted = f"INSERT INTO {table}_uses {uses} WHERE statement LIKE '%{table}%'"
        postgres.app_sql(f"CREATE TABLE {table}_uses (uses int); {at_each_commit(table, noted)}")
        assert draw(ids, 30) == list(range(1, 31))
        assert int(postgres.app_sql(f"SELECT max(uses) FROM {table}_uses")) > 20
        postgres.app_sql(f"ALTER TABLE {table} ALTER last_id TYPE integer")
        assert draw(ids, 30) == list(range(31, 61))


def test_clients_share_a_poolers_session_that_keeps_their_statements(postgres, public_dir, table):
    """Each URL has a connection of its own, and two of them prepare the same statement."""
    with PgBouncer(public_dir / table, postgres, wipes_sessions=False) as pooler:
        url = f"{pooler.url()}?sslmode="
        with (
            strict(url + "disable", table) as first,
            strict(url + "prefer", table) as second,
            strict(pooler.url(), f"{table}_2", start=1001) as other,
        ):
            drawn = [ids.next_id() for ids in [first, second, other] * 30]
    assert drawn == [each for n in range(30) for each in (2 * n + 1, 2 * n + 2, n + 1001)]


def test_a_record_with_a_null_is_not_taken_for_a_free_number(postgres, generator, table):
    postgres.app_sql(f"CREATE SCHEMA {table}")
    url = f"{postgres.url()}?currentSchema={table}"
    generator(store=url).close()
    workers = f"{table}.driftflake_workers"
    postgres.app_sql(f"ALTER TABLE {workers} ALTER mark_ms DROP NOT NULL")
    postgres.app_sql(f"UPDATE {workers} SET mark_ms = NULL WHERE worker >= 0")
    assert "did not write" in refusal(generator, driftflake.InvalidOptionError, store=url)

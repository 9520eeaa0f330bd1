"""Real servers on loopback, on free ports, in temporary folders.

Each asks for a password, and offers TLS beside plain connections.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

HOST = "127.0.0.1"
PASSWORD = "s3cret-Pa55"
AS_ROOT = os.geteuid() == 0


class MissingServerError(Exception):
    pass


def find(program, *folders):
    path = os.pathsep.join([*map(str, folders), os.environ["PATH"], "/usr/sbin"])
    found = shutil.which(program, path=path)
    if not found:
        raise MissingServerError(program)
    return found


def free_port():
    """A port below the range from which the system hands them out, so that it stays free."""
    while True:
        free_port.last += 1
        with socket.socket() as probe:
            try:
                probe.bind((HOST, free_port.last))
            except OSError:
                continue
        return free_port.last


free_port.last = 20_000 + os.getpid() % 50 * 200


def wait_until(is_done, what, seconds=90):
    deadline = time.monotonic() + seconds
    while not (answer := is_done()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return answer


def run(*command, **options):
    done = subprocess.run(command, check=False, capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command}: {done.stdout}{done.stderr}"
    return done.stdout.strip()


def succeeds(action):
    try:
        return action() is not False
    except AssertionError, OSError:
        return False


def make_certificates(folder):
    """An authority, a certificate from it for 127.0.0.1, and an authority that signed nothing."""
    new = ["openssl", "req", "-x509", "-nodes", "-days", "36500", "-newkey", "rsa:2048"]
    for name in ["ca", "stranger"]:
        run(
            *new,
            "-subj",
            f"/CN={name}",
            "-keyout",
            f"{name}.key",
            "-out",
            f"{name}.pem",
            cwd=folder,
        )
    run(
        *new,
        *["-subj", "/CN=server", "-CA", "ca.pem", "-CAkey", "ca.key"],
        *["-addext", f"subjectAltName=IP:{HOST}", "-addext", "basicConstraints=CA:FALSE"],
        *["-keyout", "server.key", "-out", "server.pem"],
        cwd=folder,
    )


class Server:
    """A subclass gives `prepare`, `command`, `is_ready`, and the URLs that reach it."""

    user = None

    def __init__(self, folder):
        self.folder, self.port, self.process = Path(folder), free_port(), None
        self.tls_port = self.port
        self.folder.mkdir(parents=True, exist_ok=True)
        make_certificates(self.folder)
        self.ca, self.stranger = self.folder / "ca.pem", self.folder / "stranger.pem"
        self.cert, self.key = self.folder / "server.pem", self.folder / "server.key"

    def __enter__(self):
        try:
            self.prepare()
            self.start()
            self.set_up()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()

    def prepare(self):
        pass

    def set_up(self):
        pass

    def start(self):
        with open(self.folder / "log", "ab") as log:
            self.process = subprocess.Popen(
                self.command(),
                stdout=log,
                stderr=log,
                cwd=self.folder,
                user=self.user,
                start_new_session=True,
            )

        def is_up():
            assert self.process.poll() is None, (self.folder / "log").read_text()
            return succeeds(self.is_ready)

        wait_until(is_up, type(self).__name__)

    def kill(self, how=signal.SIGKILL):
        if self.process:
            self.process.send_signal(how)
            self.process.wait()
            self.process = None

    def app_sql(self, text):
        """Runs SQL in the application's database, where tables then belong to its account."""
        return self.sql(self.AS_APP + text, "app")

    def tls_url(self, ca):
        return self.url(self.tls_port) + f"?sslmode=verify-full&sslrootcert={ca}"


class Postgres(Server):
    AS_APP = "SET ROLE app;"
    user = "nobody" if AS_ROOT else None

    def program(self, name):
        return find(name, *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))

    def prepare(self):
        if self.user:
            for path in [self.folder, self.key]:
                shutil.chown(path, self.user)
        options = ["-U", "admin", "--auth-local=trust", "--auth-host=scram-sha-256", "--no-sync"]
        run(self.program("initdb"), "-D", "data", *options, cwd=self.folder, user=self.user)

    def command(self):
        settings = {
            "listen_addresses": HOST,
            "port": self.port,
            "unix_socket_directories": self.folder,
            "max_connections": 40,
            "ssl": "on",
            "ssl_cert_file": self.cert,
            "ssl_key_file": self.key,
        }
        return [
            self.program("postgres"),
            "-D",
            "data",
            *(f"--{k}={v}" for k, v in settings.items()),
        ]

    def kill(self):
        # It stops every process at once, with no checkpoint, and frees its shared memory.
        super().kill(signal.SIGQUIT)

    def sql(self, text, database="postgres"):
        place = ["-h", self.folder, "-p", str(self.port), "-U", "admin", "-d", database]
        return run(self.program("psql"), "-XAtq", "-v", "ON_ERROR_STOP=1", *place, input=text)

    def is_ready(self):
        self.sql("SELECT 1")

    def set_up(self):
        self.sql(f"CREATE USER app PASSWORD '{PASSWORD}'; CREATE DATABASE app OWNER app")

    def url(self, port=None, password=PASSWORD):
        return f"postgres://app:{password}@{HOST}:{port or self.port}/app"


class PgBouncer(Server):
    """It gives each transaction any of its sessions with a PostgreSQL. It has no TLS."""

    user = Postgres.user

    def __init__(self, folder, postgres, wipes_sessions=True):
        super().__init__(folder)
        self.postgres, self.wipes_sessions = postgres, wipes_sessions

    def prepare(self):
        (self.folder / "users").write_text(f'"app" "{PASSWORD}"')
        (self.folder / "config").write_text(f"""[databases]
app = host={HOST} port={self.postgres.port}
[pgbouncer]
listen_addr = {HOST}
listen_port = {self.port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = transaction
server_reset_query_always = {self.wipes_sessions:d}
""")

    def command(self):
        return [find("pgbouncer", "/usr/sbin"), "config"]

    def is_ready(self):
        return run(self.postgres.program("psql"), "-XAtc", "SELECT 1", self.url())

    url = Postgres.url


class MariaDb(Server):
    AS_APP = ""

    def options(self):
        account = ["--user=root"] if AS_ROOT else []
        return ["--no-defaults", f"--datadir={self.folder}/data", *account]

    def prepare(self):
        run(
            find("mariadb-install-db"),
            *self.options(),
            "--auth-root-authentication-method=normal",
            "--skip-test-db",
        )

    def program(self):
        return [find("mariadbd"), *self.options()]

    def command(self):
        place = [f"--bind-address={HOST}", f"--port={self.port}", f"--socket={self.folder}/socket"]
        tls = [f"--ssl-ca={self.ca}", f"--ssl-cert={self.cert}", f"--ssl-key={self.key}"]
        # Settings that driftflake must not depend on.
        awkward = [
            "--autocommit=0",
            "--default-time-zone=+05:30",
            "--max-connections=40",
            "--sql-mode=",
        ]
        return [*self.program(), *place, *tls, *awkward, "--skip-name-resolve"]

    def sql(self, text, database="mysql"):
        place = [f"--socket={self.folder}/socket", "-u", "root", database]
        return run(find("mariadb"), "--no-defaults", "-BN", *place, input=text)

    def is_ready(self):
        self.sql("SELECT 1")

    def set_up(self):
        self.sql(
            f"CREATE DATABASE app; CREATE USER app IDENTIFIED BY '{PASSWORD}';"
            "GRANT ALL ON app.* TO app"
        )

    def url(self, port=None, password=PASSWORD):
        return f"mysql://app:{password}@{HOST}:{port or self.port}/app"


class MySql(MariaDb):
    """Oracle's server. Debian's `mysqld` is MariaDB, so this one comes from conda-forge."""

    def program(self):
        path = Path(os.environ.get("TOOLS", ""), "mysql/bin/mysqld")
        if not path.exists():
            raise MissingServerError("mysqld")
        return [path, *self.options(), "--mysqlx=OFF"]

    def prepare(self):
        run(*self.program(), "--initialize-insecure")


class Sqlite:
    def __init__(self, folder):
        self.path = Path(folder, "ids.db")
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def url(self):
        return f"sqlite:{self.path}"


class Redis(Server):
    def __init__(self, folder, *settings):
        super().__init__(folder)
        self.tls_port, self.settings = free_port(), settings

    def command(self):
        place = ["--bind", HOST, "--port", str(self.port), "--tls-port", str(self.tls_port)]
        tls = ["--tls-cert-file", self.cert, "--tls-key-file", self.key, "--tls-auth-clients", "no"]
        login = ["--requirepass", PASSWORD, "--masterauth", PASSWORD]
        files = ["--save", "", "--repl-diskless-sync-delay", "0"]
        return [find("redis-server"), *place, *tls, *login, *files, *self.settings]

    def cli(self, *words):
        command = [find("redis-cli"), "-h", HOST, "-p", str(self.port), *map(str, words)]
        return run(*command, env=os.environ | {"REDISCLI_AUTH": PASSWORD})

    def is_ready(self):
        return self.cli("ping") == "PONG"

    def url(self, port=None, password=PASSWORD):
        return f"redis://:{password}@{HOST}:{port or self.port}/0"

    def tls_url(self, ca):
        return f"rediss://:{PASSWORD}@{HOST}:{self.tls_port}?ssl_ca_certs={ca}"


class RedisGroup(Redis):
    """A front with several Redis servers behind it."""

    def __init__(self, folder):
        super().__init__(folder)
        self.nodes = []

    def add_node(self, *settings):
        self.nodes.append(Redis(self.folder / str(len(self.nodes)), *settings).__enter__())
        return self.nodes[-1]

    def __exit__(self, *_):
        for server in [self, *self.nodes]:
            server.kill()


class RedisSentinel(RedisGroup):
    def prepare(self):
        primary = self.add_node()
        replica = self.add_node("--replicaof", HOST, str(primary.port))
        wait_until(lambda: "master_link_status:up" in replica.cli("info"), "the replica")
        (self.folder / "sentinel.conf").write_text(
            f"bind {HOST}\nport {self.port}\nrequirepass {PASSWORD}\n"
            f"sentinel monitor main {HOST} {primary.port} 1\nsentinel auth-pass main {PASSWORD}\n"
            "sentinel down-after-milliseconds main 1000\nsentinel failover-timeout main 2000\n"
        )

    def command(self):
        return [find("redis-server"), "sentinel.conf", "--sentinel"]

    def is_ready(self):
        return "master-link-status\nok" in self.cli("sentinel", "replicas", "main")

    def url(self, password=PASSWORD):
        # The first sentinel is down.
        hosts = f"{HOST}:{free_port.unused},{HOST}:{self.port}"
        return f"redis+sentinel://:{password}@{hosts}/main?sentinel_password={PASSWORD}"


free_port.unused = free_port()


class RedisCluster(RedisGroup):
    def start(self):
        for _ in range(3):
            self.add_node("--cluster-enabled", "yes", "--cluster-port", str(free_port()))
        nodes = [f"{HOST}:{node.port}" for node in self.nodes]
        self.nodes[0].cli("--cluster", "create", *nodes, "--cluster-yes")
        is_ok = lambda node: "cluster_state:ok" in node.cli("cluster", "info")  # noqa: E731
        wait_until(lambda: all(map(is_ok, self.nodes)), "the cluster")

    def url(self, password=PASSWORD):
        return f"redis+cluster://:{password}@{HOST}:{self.nodes[0].port}"


class Twemproxy(RedisGroup):
    def prepare(self):
        servers = "".join(f"    - {HOST}:{self.add_node().port}:1\n" for _ in range(2))
        (self.folder / "proxy.yml").write_text(
            f"ids:\n  listen: {HOST}:{self.port}\n  redis: true\n  redis_auth: {PASSWORD}\n"
            f"  servers:\n{servers}"
        )

    def command(self):
        return [find("nutcracker"), "-c", "proxy.yml", "-a", HOST, "-s", str(free_port())]


class ZooKeeper(Server):
    JARS = Path("/usr/share/java")

    def prepare(self):
        if not (self.JARS / "zookeeper.jar").exists():
            raise MissingServerError("zookeeper")
        self.tls_port = free_port()
        (self.folder / "keystore.pem").write_text(self.key.read_text() + self.cert.read_text())
        settings = {
            "dataDir": self.folder / "data",
            "clientPort": self.port,
            "clientPortAddress": HOST,
            "secureClientPort": self.tls_port,
            "secureClientPortAddress": HOST,
            "serverCnxnFactory": "org.apache.zookeeper.server.NettyServerCnxnFactory",
            "ssl.keyStore.location": self.folder / "keystore.pem",
            "ssl.trustStore.location": self.ca,
            "ssl.clientAuth": "need",
            "admin.enableServer": "false",
        }
        (self.folder / "zoo.cfg").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))

    def command(self):
        jars = [self.JARS / "zookeeper.jar", *self.JARS.glob("netty-*[a-z].jar")]
        main = "org.apache.zookeeper.server.ZooKeeperServerMain"
        # Its life is too short for the optimising compiler to pay.
        options = ["-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
        return [find("java"), *options, "-cp", os.pathsep.join(map(str, jars)), main, "zoo.cfg"]

    def is_ready(self):
        with socket.create_connection((HOST, self.port), timeout=1) as connection:
            connection.sendall(b"srvr")
            return b"Zookeeper version" in connection.recv(100)

    def url(self, port=None, password=PASSWORD):
        return f"zookeeper://app:{password}@{HOST}:{port or self.port}/apps/ids"

    def tls_url(self, ca):
        return super().tls_url(ca) + f"&sslcert={self.cert}&sslkey={self.key}"


class Consul(Server):
    def prepare(self):
        self.tls_port = free_port()
        ports = {"http": self.port, "https": self.tls_port, "server": free_port()}
        settings = {
            "server": True,
            "bootstrap": True,
            "node_name": "test",
            "data_dir": str(self.folder / "data"),
            "bind_addr": HOST,
            "client_addr": HOST,
            "ports": ports | {"serf_lan": free_port(), "serf_wan": -1, "dns": -1},
            "cert_file": str(self.cert),
            "key_file": str(self.key),
            "disable_update_check": True,
            "performance": {"raft_multiplier": 1},
            "acl": {"enabled": True, "default_policy": "deny", "tokens": {"master": PASSWORD}},
        }
        (self.folder / "consul.json").write_text(json.dumps(settings))

    def command(self):
        consul = find("consul", Path(os.environ.get("TOOLS", ""), "consul/bin"))
        return [consul, "agent", "-config-file=consul.json"]

    def put(self, path, body):
        request = urllib.request.Request(
            f"http://{HOST}:{self.port}/v1/{path}",
            body.encode(),
            {"X-Consul-Token": PASSWORD},
            method="PUT",
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            request, timeout=30
        ) as reply:
            return json.load(reply)

    def is_ready(self):
        return self.put("kv/ready", "yes")

    def url(self, port=None, password=PASSWORD):
        return f"consul://:{password}@{HOST}:{port or self.port}"


SERVERS = {
    "postgres": Postgres,
    "mariadb": MariaDb,
    "sqlite": Sqlite,
    "redis": Redis,
    "zookeeper": ZooKeeper,
    "consul": Consul,
    "mysql": MySql,
    "sentinel": RedisSentinel,
    "cluster": RedisCluster,
    "twemproxy": Twemproxy,
}

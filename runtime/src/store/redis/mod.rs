//! Redis, alone, behind Sentinel or as a cluster. Each call is one script on one key, which a proxy
//! can pass on. The script notices a server that may have forgotten, in the same atomic step.

mod counters;

use redis::aio::MultiplexedConnection;
use redis::cluster::ClusterClient;
use redis::cluster_async::ClusterConnection;
use redis::sentinel::{SentinelClientBuilder, SentinelServerType};
use redis::{AsyncConnectionConfig, Client, ClientTlsConfig, Cmd, ConnectionAddr, ConnectionInfo};
use redis::{ErrorKind, FromRedisValue, IntoConnectionInfo, RedisConnectionInfo, RedisError};
use redis::{RedisResult, TlsCertificates, TlsMode};

use super::io::Io;
use super::tls::{Mode, Tls};
use super::{Answer, Fault, Listing, Reading, Record, Store, StoreUrl, Swapped, Visit, describe};

const SCRIPT: &str = concat!(include_str!("server.lua"), include_str!("leases.lua"));

enum Connection {
    Single(MultiplexedConnection),
    Cluster(ClusterConnection),
}

impl Connection {
    async fn query<T: FromRedisValue>(&mut self, command: &Cmd) -> RedisResult<T> {
        match self {
            Self::Single(connection) => command.query_async(connection).await,
            Self::Cluster(connection) => command.query_async(connection).await,
        }
    }
}

pub(super) struct Redis {
    connection: Connection,
    has_tls: bool,
    key: String,
    lease_ms: i64,
    is_new: bool,
    io: Io,
}

impl Redis {
    pub(super) fn connect(visit: &Visit<'_>) -> Answer<Self> {
        let server = Server::new(visit.url)?;
        let io = Io::new(visit.time_limit)?;
        let connection = io.run(async { server.connect().await.map_err(fault) })?;
        let key = format!("driftflake:workers:{}", visit.namespace);
        Ok(Self {
            connection,
            has_tls: server.tls.is_some(),
            key,
            lease_ms: visit.lease_ms,
            is_new: visit.is_new,
            io,
        })
    }

    fn script(&self) -> Cmd {
        let mut command = redis::cmd("EVAL");
        command.arg(SCRIPT).arg(1).arg(&self.key);
        command
    }

    fn run<T: FromRedisValue>(&mut self, command: &Cmd) -> Answer<T> {
        self.io.run(async { self.connection.query(command).await.map_err(fault) })
    }
}

impl Store for Redis {
    fn list(&mut self) -> Answer<Listing> {
        let (clock_ms, rows): (i64, Vec<(i64, Vec<u8>)>) = self.run(&self.script())?;
        let records = rows.into_iter().map(|(key, text)| Ok((key, Record::from_text(&text)?)));
        Ok(Listing { clock: Reading::exact(clock_ms), records: records.collect::<Answer<_>>()? })
    }

    fn swap(&mut self, key: i64, old: Option<&Record>, new: &Record) -> Answer<Option<Swapped>> {
        let old = old.map(|old| format!("{} {} ", old.mark_ms, old.token)).unwrap_or_default();
        let mut command = self.script();
        command.arg(key).arg(old).arg(new.mark_ms).arg(format!("{} {}", new.token, new.holder));
        let done: Option<(i64, i64, i64)> =
            self.run(command.arg(self.lease_ms).arg(self.is_new))?;
        Ok(done.map(|(clock_ms, mark_ms, floor_ms)| Swapped {
            clock: Reading::exact(clock_ms),
            mark_ms,
            floor_ms,
        }))
    }
}

/// Where a URL says to connect, and as whom.
struct Server<'a> {
    url: &'a StoreUrl,
    /// The name under which sentinels know the primary.
    service: Option<&'a str>,
    db: i64,
    tls: Option<(TlsMode, TlsCertificates)>,
    checks_name: bool,
}

impl<'a> Server<'a> {
    fn new(url: &'a StoreUrl) -> Answer<Self> {
        let refused = |message: &str| Fault::Refused(message.into());
        let (service, db) = match &url.fragment {
            _ if !url.has_variant("sentinel") => (None, &*url.path),
            Some(service) => (Some(&**service), &*url.path),
            None => {
                url.path.split_once('/').map_or((Some(&*url.path), ""), |(s, db)| (Some(s), db))
            }
        };
        if service == Some("") {
            return Err(refused("name the primary, as in redis+sentinel://host1,host2/mymaster"));
        }
        if service.is_none() && !url.has_variant("cluster") && url.hosts(0).len() > 1 {
            return Err(refused("several hosts need redis+sentinel:// or redis+cluster://"));
        }
        let db = Some(db).filter(|db| !db.is_empty()).or(url.parameter(&["db"])).unwrap_or("0");
        let db = db.parse().map_err(|_| refused("the database must be a number"))?;

        let Tls { mode, ca, identity } = Tls::from_url(url, Mode::Disable)?;
        let client_tls = identity.map(|(chain, key)| ClientTlsConfig {
            client_cert: chain.into(),
            client_key: key.into(),
        });
        let certificates = TlsCertificates { client_tls, root_cert: ca.map(Vec::from) };
        let tls_mode = if mode < Mode::VerifyCa { TlsMode::Insecure } else { TlsMode::Secure };
        let tls = (mode != Mode::Disable).then_some((tls_mode, certificates));
        Ok(Self { url, service, db, tls, checks_name: mode != Mode::VerifyCa })
    }

    fn addresses(&self, default_port: u16) -> impl Iterator<Item = ConnectionAddr> {
        self.url.hosts(default_port).into_iter().map(|(host, port)| match &self.tls {
            Some((mode, _)) => {
                let insecure = *mode == TlsMode::Insecure;
                ConnectionAddr::TcpTls { host: host.into(), port, insecure, tls_params: None }
            }
            None => ConnectionAddr::Tcp(host.into(), port),
        })
    }

    fn nodes(&self) -> RedisResult<Vec<ConnectionInfo>> {
        // A proxy drops a client that announces its library.
        let mut login = RedisConnectionInfo::default().set_db(self.db).set_skip_set_lib_name();
        if let Some(user) = &self.url.user {
            login = login.set_username(user);
        }
        if let Some(password) = &self.url.password {
            login = login.set_password(password);
        }
        let node =
            |at: ConnectionAddr| Ok(at.into_connection_info()?.set_redis_settings(login.clone()));
        self.addresses(6379).map(node).collect()
    }

    async fn connect(&self) -> RedisResult<Connection> {
        if self.url.has_variant("cluster") {
            let mut cluster = ClusterClient::builder(self.nodes()?).retries(3);
            if let Some((mode, certificates)) = &self.tls {
                cluster = cluster.certs(certificates.clone()).tls(*mode);
                cluster = cluster.danger_accept_invalid_hostnames(!self.checks_name);
            }
            return cluster.build()?.get_async_connection().await.map(Connection::Cluster);
        }
        let client = match (self.service, &self.tls) {
            (Some(service), _) => self.ask_sentinels(service).await?,
            (None, Some((_, files))) => {
                Client::build_with_tls(self.nodes()?.remove(0), files.clone())?
            }
            (None, None) => Client::open(self.nodes()?.remove(0))?,
        };
        let mut address = client.get_connection_info().addr().clone();
        if !self.checks_name {
            address.set_danger_accept_invalid_hostnames(true);
        }
        let client = Client::open(client.get_connection_info().clone().set_addr(address))?;
        // The visit has a time limit of its own.
        let config =
            AsyncConnectionConfig::new().set_connection_timeout(None).set_response_timeout(None);
        client.get_multiplexed_async_connection_with_config(&config).await.map(Connection::Single)
    }

    async fn ask_sentinels(&self, service: &str) -> RedisResult<Client> {
        let url = self.url;
        let mut builder =
            SentinelClientBuilder::new(self.addresses(26379), service, SentinelServerType::Master)?
                .set_client_to_redis_db(self.db);
        type Setter = fn(SentinelClientBuilder, &str) -> SentinelClientBuilder;
        let logins: [(_, Setter); 4] = [
            (url.user.as_deref(), |b, text| b.set_client_to_redis_username(text)),
            (url.password.as_deref(), |b, text| b.set_client_to_redis_password(text)),
            (url.parameter(&["sentinelusername"]), |b, text| {
                b.set_client_to_sentinel_username(text)
            }),
            (url.parameter(&["sentinelpassword"]), |b, text| {
                b.set_client_to_sentinel_password(text)
            }),
        ];
        for (text, set) in logins {
            if let Some(text) = text {
                builder = set(builder, text);
            }
        }
        if let Some((mode, certificates)) = &self.tls {
            builder = builder
                .set_client_to_redis_tls_mode(*mode)
                .set_client_to_redis_certificates(certificates.clone())
                .set_client_to_sentinel_tls_mode(*mode)
                .set_client_to_sentinel_certificates(certificates.clone());
        }
        builder.build()?.async_get_client().await
    }
}

fn fault(error: RedisError) -> Fault {
    let message = describe(&error);
    match (error.kind(), error.code()) {
        (ErrorKind::AuthenticationFailed | ErrorKind::InvalidClientConfig, _)
        | (_, Some("NOPERM" | "WRONGTYPE")) => Fault::Refused(message),
        // The cluster's client reports a failed login as an I/O error.
        _ if message.contains("WRONGPASS") || message.contains("NOAUTH") => Fault::Refused(message),
        (_, Some("MOVED")) => {
            Fault::Refused("it is part of a cluster; use redis+cluster://".into())
        }
        (_, Some("LOADING" | "BUSY" | "TRYAGAIN")) => Fault::Busy(message),
        _ => Fault::Unavailable(message),
    }
}

//! A connection to PostgreSQL: opening it, waiting on it, and closing it.

use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::Poll;
use std::time::Duration;

use tokio::time::timeout;
use tokio_postgres::config::{ChannelBinding, SslMode, TargetSessionAttrs};
use tokio_postgres::tls::MakeTlsConnect;
use tokio_postgres::{Client, Config, Connection, Error, Socket};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::store::io::Io;
use crate::store::tls::{Mode, Tls, parse_mode};
use crate::store::{Answer, Fault, StoreUrl, Visit, describe};

type TlsStream = <MakeRustlsConnect as MakeTlsConnect<Socket>>::Stream;

pub(super) struct Session {
    client: Option<Client>,
    /// It is dropped once it ends, which fails the client's requests.
    connection: RefCell<Option<Connection<Socket, TlsStream>>>,
    connector: MakeRustlsConnect,
    io: Io,
}

impl Session {
    pub(super) fn connect(visit: &Visit<'_>) -> Answer<Self> {
        let default = variable("PGSSLMODE").map_or(Ok(Mode::Prefer), |mode| parse_mode(&mode))?;
        let tls = Tls::from_url(visit.url, default)?;
        let connector = MakeRustlsConnect::new(tls.client_config()?);
        let io = Io::new(visit.time_limit)?;
        let hosts = visit.url.hosts(5432);
        // One at a time, since the client's own time limit ends once a host accepts.
        let share = visit.time_limit / hosts.len() as u32;
        let (client, connection) = io.run(async {
            let mut last = Fault::no_answer(share);
            for &host in &hosts {
                let config = config(visit.url, host, tls.mode);
                match timeout(share, config.connect(connector.clone())).await {
                    Ok(Ok(open)) => return Ok(open),
                    Ok(Err(error)) => last = fault(error),
                    Err(_) => {}
                }
            }
            Err(last)
        })?;
        Ok(Self { client: Some(client), connection: Some(connection).into(), connector, io })
    }

    pub(super) fn client(&self) -> &Client {
        self.client.as_ref().expect("it is open until dropped")
    }

    /// Starts a new time limit.
    pub(super) fn restart(&mut self, time_limit: Duration) {
        self.io.restart(time_limit);
    }

    /// Runs the client's requests. The connection has no task of its own, so a request leaves before
    /// the timer is set, and its reply does not wait for the scheduler.
    pub(super) fn run<T>(&self, requests: impl Future<Output = Answer<T>>) -> Answer<T> {
        let (mut requests, mut connection) = (pin!(requests), self.connection.borrow_mut());
        self.io.run(poll_fn(|context| {
            if let Poll::Ready(answer) = requests.as_mut().poll(context) {
                return Poll::Ready(answer);
            }
            if connection.as_mut().is_some_and(|open| Pin::new(open).poll(context).is_ready()) {
                *connection = None;
            }
            requests.as_mut().poll(context)
        }))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // A backend that waits for a lock or a standby does not notice that its client has gone.
        if self.io.was_cut_short.get() {
            self.io.take_leave(self.client().cancel_token().cancel_query(self.connector.clone()));
        } else if let Some(connection) = self.connection.get_mut() {
            // With no client left, the connection says goodbye.
            self.client = None;
            self.io.take_leave(connection);
        }
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn config(url: &StoreUrl, (host, port): (&str, u16), tls: Mode) -> Config {
    let mut config = Config::new();
    config.host(host).port(port);
    if url.hosts(port).len() > 1 {
        config.target_session_attrs(TargetSessionAttrs::ReadWrite);
    }
    if let Some(user) = url.user.clone().or_else(|| variable("PGUSER")) {
        config.user(user);
    }
    if let Some(password) = url.password.clone().or_else(|| variable("PGPASSWORD")) {
        config.password(password);
    }
    if let Some(name) = Some(&*url.path).filter(|p| !p.is_empty()).or(url.parameter(&["dbname"])) {
        config.dbname(name);
    }
    if let Some(options) = url.parameter(&["options"]) {
        config.options(options);
    }
    let binding = url.parameter(&["channelbinding"]).map(String::from);
    if binding.or_else(|| variable("PGCHANNELBINDING")).is_some_and(|mode| mode == "require") {
        config.channel_binding(ChannelBinding::Require);
    }
    config.application_name("driftflake").ssl_mode(match tls {
        Mode::Disable => SslMode::Disable,
        Mode::Prefer => SslMode::Prefer,
        _ => SslMode::Require,
    });
    config
}

pub(super) fn fault(error: Error) -> Fault {
    let Some(db) = error.as_db_error() else {
        let message = describe(&error);
        // The client has no kind to match for a password that is missing.
        let is_setting = message.starts_with("invalid configuration");
        return if is_setting { Fault::Refused(message) } else { Fault::Unavailable(message) };
    };
    let (code, message) = (db.code().code(), db.message().to_owned());
    match &code[..2] {
        // A value too large for its column, authorization, a missing database or schema, and syntax
        // or access rules.
        "22" | "28" | "3D" | "3F" | "42" => Fault::Refused(message),
        // Too many connections, and a server that is starting.
        _ if code == "53300" || code == "57P03" => Fault::Busy(message),
        _ => Fault::Unavailable(message),
    }
}

//! A connection to PostgreSQL: logging in, waiting on it, and closing it.

use std::time::Duration;

use tokio::time::timeout;
use tokio_postgres::config::{ChannelBinding, SslMode, SslNegotiation};
use tokio_postgres::{CancelToken, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::failure::Failure;
use super::stream::{Endpoint, Secured, lend};
use super::wire::{Rows, Statement, Wire};
use crate::store::counters::sql::Cell;
use crate::store::io::Io;
use crate::store::tls::{Mode, Tls, parse_mode};
use crate::store::{Answer, Fault, StoreUrl, Visit};

pub(super) struct Session {
    backend: Backend,
    io: Io,
}

struct Backend {
    wire: Wire,
    endpoint: Endpoint,
    cancel_token: CancelToken,
}

impl Session {
    pub(super) fn connect(visit: &Visit<'_>) -> Answer<Self> {
        let default = variable("PGSSLMODE").map_or(Ok(Mode::Prefer), |mode| parse_mode(&mode))?;
        let tls = Tls::from_url(visit.url, default)?;
        let connector = MakeRustlsConnect::new(tls.client_config()?);
        let (config, hosts) = (config(visit.url), visit.url.hosts(5432));
        let io = Io::new(visit.time_limit)?;
        // A host that hangs must leave time for the rest.
        let share = visit.time_limit / hosts.len() as u32;
        let backend = io.run(async {
            let mut last = Fault::no_answer(share);
            for &host in &hosts {
                let attempt = async {
                    let endpoints = Endpoint::all_of(host, tls.mode, &connector).await?;
                    Backend::first_of(endpoints, &config, hosts.len() > 1).await
                };
                match timeout(share, attempt).await {
                    Ok(Ok(backend)) => return Ok(backend),
                    Ok(Err(failure)) => last = failure.into(),
                    Err(_) => {}
                }
            }
            Err(last)
        })?;
        Ok(Self { backend, io })
    }

    /// Starts a new time limit.
    pub(super) fn restart(&mut self, time_limit: Duration) {
        self.io.restart(time_limit);
    }

    pub(super) fn run(
        &mut self,
        statement: Statement<'_>,
        parameters: &[Cell],
    ) -> Result<Rows, Failure> {
        let wire = &mut self.backend.wire;
        self.io.run(async { Ok(wire.run(statement, parameters).await) }).map_err(Failure::Other)?
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // A backend that waits for a lock or a standby does not notice that its client has gone.
        if self.io.was_cut_short.get() {
            self.io.take_leave(self.backend.cancel());
        } else {
            self.io.take_leave(self.backend.wire.say_goodbye());
        }
    }
}

impl Backend {
    async fn first_of(
        endpoints: Vec<Endpoint>,
        config: &Config,
        must_write: bool,
    ) -> Result<Self, Failure> {
        let unavailable = |cause: &str| Failure::Other(Fault::Unavailable(cause.into()));
        let mut last = unavailable("its host has no address");
        for endpoint in endpoints {
            let attempt = async {
                let mut backend = Self::log_in(endpoint, config).await?;
                let is_unfit = must_write && backend.is_read_only().await?;
                if is_unfit { Err(unavailable("it does not allow writes")) } else { Ok(backend) }
            };
            match attempt.await {
                Ok(backend) => return Ok(backend),
                Err(failure) => last = failure,
            }
        }
        Err(last)
    }

    async fn log_in(endpoint: Endpoint, config: &Config) -> Result<Self, Failure> {
        let mut stream = endpoint.open().await?;
        // The client's half of the connection is never polled, so it sends nothing more.
        let cancel_token = config.connect_raw(lend(&mut stream), Secured).await?.0.cancel_token();
        Ok(Self { wire: Wire::new(stream), endpoint, cancel_token })
    }

    async fn is_read_only(&mut self) -> Result<bool, Failure> {
        let only_then = "SELECT WHERE current_setting('transaction_read_only') = 'on'";
        Ok(!self.wire.run(Statement::Once(only_then), &[]).await?.is_empty())
    }

    async fn cancel(&self) -> Result<(), Failure> {
        let mut stream = self.endpoint.open().await?;
        Ok(self.cancel_token.cancel_query_raw(lend(&mut stream), Secured).await?)
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn config(url: &StoreUrl) -> Config {
    let mut config = Config::new();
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
    // This makes the client go straight to `Secured`. The endpoint applies the URL's own mode.
    config.ssl_mode(SslMode::Require).ssl_negotiation(SslNegotiation::Direct);
    config.application_name("driftflake");
    config
}

//! The stores that keep leases and sequences. They hold records, and know nothing of layouts or policy.

// Each store uses its own part of what is shared here.
#![cfg_attr(not(feature = "all-stores"), allow(dead_code))]

#[cfg(feature = "consul")]
mod consul;
pub(crate) mod counters;
#[cfg(any(feature = "consul", feature = "service"))]
mod http;
#[cfg(any(feature = "mysql", feature = "postgres", feature = "redis", feature = "zookeeper"))]
mod io;
#[cfg(feature = "mysql")]
mod mysql;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(feature = "redis")]
mod redis;
#[cfg(feature = "service")]
mod service;
#[cfg(feature = "sqlite")]
mod sqlite;
pub(crate) mod threads;
#[cfg(feature = "tls")]
mod tls;
mod url;
#[cfg(feature = "zookeeper")]
mod zookeeper;

use std::collections::BTreeMap;
use std::error::Error as StdError;
use std::time::Duration;

use crate::time::format_duration;
use crate::{Error, ErrorKind};
pub(crate) use url::{Product, StoreUrl};

/// The key of the record that describes the namespace. Worker numbers start at 0.
pub(crate) const POOL_KEY: i64 = -1;

/// One connection to a namespace. It lasts for one piece of work, so that idle holders take none of
/// a server's connections, and a fork or a failover finds none to go stale.
pub(crate) trait Store {
    /// Reads every record, and the store's clock.
    fn list(&mut self) -> Answer<Listing>;

    /// Writes `new` under `key`, atomically and durably, if the token and mark there are `old`'s,
    /// or if there is no record and no `old`. Returns `None` if they are not.
    fn swap(&mut self, key: i64, old: Option<&Record>, new: &Record) -> Answer<Option<Swapped>>;
}

/// What a store needs to connect. Sequences need only the URL and the time limit.
pub(crate) struct Visit<'a> {
    pub(crate) url: &'a StoreUrl,
    pub(crate) namespace: &'a str,
    /// How far past its clock a store that can forget must assume that marks reached.
    pub(crate) lease_ms: i64,
    /// The user says that a missing namespace is new, and was not forgotten.
    pub(crate) is_new: bool,
    /// For connecting and all calls together.
    pub(crate) time_limit: Duration,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Record {
    /// Proves who holds the number. It is empty once the number is given back.
    pub(crate) token: String,
    /// No ID of this number has reached this time, in Unix milliseconds.
    pub(crate) mark_ms: i64,
    /// For people to read.
    pub(crate) holder: String,
}

/// A reading of a store's clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reading {
    pub(crate) unix_ms: i64,
    /// The true time can be this much later.
    pub(crate) resolution_ms: i64,
}

pub(crate) struct Listing {
    pub(crate) clock: Reading,
    pub(crate) records: BTreeMap<i64, Record>,
}

pub(crate) struct Swapped {
    pub(crate) clock: Reading,
    /// The mark that was written. A store that can forget may cut it short.
    pub(crate) mark_ms: i64,
    /// Forgotten records may have had marks up to this time.
    pub(crate) floor_ms: i64,
}

pub(crate) type Answer<T> = Result<T, Fault>;

/// Why a store gave no answer.
#[derive(Debug)]
pub(crate) enum Fault {
    /// It cannot be reached, or it failed. A write may or may not have happened.
    Unavailable(String),
    /// It is there but has no room just now, so even an opener should try again.
    Busy(String),
    /// The URL, the credentials or the privileges are wrong.
    Refused(String),
    /// A service passed on a failure that asking again will not cure.
    Relayed(ErrorKind, String),
}

pub(crate) fn connect(visit: &Visit<'_>) -> Answer<Box<dyn Store>> {
    #[allow(unreachable_patterns, reason = "the last arm is for stores that are left out")]
    match visit.url.product {
        #[cfg(feature = "consul")]
        url::Product::Consul => Ok(Box::new(consul::Consul::connect(visit)?)),
        #[cfg(feature = "mysql")]
        url::Product::MySql => Ok(Box::new(mysql::MySql::connect(visit)?)),
        #[cfg(feature = "postgres")]
        url::Product::Postgres => Ok(Box::new(postgres::Postgres::connect(visit)?)),
        #[cfg(feature = "redis")]
        url::Product::Redis => Ok(Box::new(redis::Redis::connect(visit)?)),
        #[cfg(feature = "sqlite")]
        url::Product::Sqlite => Ok(Box::new(sqlite::Sqlite::connect(visit)?)),
        #[cfg(feature = "zookeeper")]
        url::Product::ZooKeeper => Ok(Box::new(zookeeper::ZooKeeper::connect(visit)?)),
        url::Product::Service => Err(Fault::Refused(
            "the service hands out sequences and leases no worker numbers; name its store".into(),
        )),
        product => Err(left_out(product)),
    }
}

fn left_out(product: url::Product) -> Fault {
    let feature = format!("{product:?}").to_lowercase();
    Fault::Refused(format!(
        "this build lacks that store; turn on the driftflake crate's feature \"{feature}\""
    ))
}

impl Record {
    /// The form in key-value stores: `mark token holder`.
    fn to_text(&self) -> String {
        format!("{} {} {}", self.mark_ms, self.token, self.holder)
    }

    /// A record that cannot be read is never taken for a free number.
    fn from_text(text: &[u8]) -> Answer<Self> {
        let read = || {
            let mut parts = str::from_utf8(text).ok()?.splitn(3, ' ');
            let mark_ms = parts.next()?.parse().ok()?;
            Some(Self { mark_ms, token: parts.next()?.into(), holder: parts.next()?.into() })
        };
        read().ok_or_else(Fault::foreign_record)
    }

    /// Whether a swap from `old` may replace `found`.
    pub(crate) fn matches(found: Option<&Self>, old: Option<&Self>) -> bool {
        found.map(|r| (&r.token, r.mark_ms)) == old.map(|r| (&r.token, r.mark_ms))
    }
}

impl Reading {
    pub(crate) fn exact(unix_ms: i64) -> Self {
        Self { unix_ms, resolution_ms: 1 }
    }
}

impl Swapped {
    /// A swap in a store that never forgets.
    pub(crate) fn durable(clock: Reading, new: &Record) -> Self {
        Self { clock, mark_ms: new.mark_ms, floor_ms: 0 }
    }
}

impl Fault {
    pub(crate) fn into_error(self, url: &StoreUrl) -> Error {
        let (kind, verdict, cause) = match self {
            Self::Refused(cause) => (ErrorKind::InvalidOption, "cannot be used", cause),
            Self::Relayed(kind, cause) => (kind, "reports", cause),
            Self::Unavailable(cause) | Self::Busy(cause) => {
                (ErrorKind::Store, "is unavailable", cause)
            }
        };
        Error::new(kind, format!("the store {url} {verdict}: {}", url.scrub(&cause)))
    }

    fn foreign_record() -> Self {
        Self::Refused("the namespace has a record that driftflake did not write".into())
    }

    pub(crate) fn no_thread(error: &std::io::Error) -> Self {
        Self::Unavailable(format!("no thread can be started for it: {error}"))
    }

    pub(crate) fn no_answer(time_limit: Duration) -> Self {
        let whole_ms = Duration::from_millis(time_limit.as_millis() as u64);
        Self::Unavailable(format!("it did not answer within {}", format_duration(whole_ms)))
    }
}

/// An error with its causes, each once.
fn describe(error: &(dyn StdError + 'static)) -> String {
    let texts = std::iter::successors(Some(error), |&error| error.source()).map(|e| e.to_string());
    texts
        .reduce(|all, text| if all.contains(&text) { all } else { format!("{all}: {text}") })
        .unwrap_or_default()
}

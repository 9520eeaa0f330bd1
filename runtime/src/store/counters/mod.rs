//! Counters in a store, for sequences. Whatever the schema, a counter is its `last` value: every ID
//! up to that one is taken.

#[cfg(any(feature = "mysql", feature = "postgres", feature = "sqlite"))]
mod shape;
#[cfg(any(feature = "mysql", feature = "postgres", feature = "sqlite"))]
pub(super) mod sql;
#[cfg(feature = "mysql")]
pub(super) mod ticket;
#[cfg(any(feature = "mysql", feature = "postgres", feature = "sqlite"))]
mod update;

use std::time::Duration;

use driftflake_core::Stretch;

use super::url::Product;
use super::{Answer, Fault, StoreUrl, Visit};

/// The highest value of a counter. Leaf's column holds one more.
pub(crate) const MAX_LAST: i64 = i64::MAX - 1;

/// The conventions of the systems whose counters driftflake can use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Schema {
    Driftflake,
    Leaf,
    Tinyid,
    Versioned,
    Ticket,
    Redis,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Table {
    pub(crate) schema: Schema,
    pub(crate) name: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Row {
    pub(crate) name: String,
    pub(crate) last: i64,
    /// The size of a segment, where the schema has one, or 0.
    pub(crate) step: i64,
    /// The row's IDs are those that leave `remainder` when divided by `delta`.
    pub(crate) delta: i64,
    pub(crate) remainder: i64,
    /// The server may have lost writes since `last` was vouched for.
    pub(crate) is_stale: bool,
}

/// Raises a counter to `floor` if it is lower, and then by `span`.
#[derive(Clone, Copy)]
pub(crate) struct Rise {
    pub(crate) floor: i64,
    pub(crate) span: i64,
    /// The user vouches for the result, so a stale counter is accepted.
    pub(crate) resumes: bool,
}

/// One connection to a store's counters.
pub(crate) trait Counters: Send {
    /// Starts a new time limit. Returns `false` for a connection that must not be kept.
    fn keep_for(&mut self, time_limit: Duration) -> bool;

    /// Whether a call may start a TLS handshake, since its client reconnects by itself.
    fn may_handshake(&self) -> bool {
        false
    }

    /// The rows of one name, or all rows. A missing table has none.
    fn read(&mut self, table: &Table, name: Option<&str>) -> Answer<Vec<Row>>;

    /// Adds a row, unless one of its name is there. Returns whether it did.
    fn create(&mut self, table: &Table, row: &Row) -> Answer<bool>;

    /// Raises a counter atomically and durably, and returns its new value. Returns `None` if it is
    /// below `known.last`, differs from `known` in another way, would pass [`MAX_LAST`], or lost a
    /// race.
    fn raise(&mut self, table: &Table, known: &Row, rise: Rise) -> Answer<Option<i64>>;

    /// A service has no counter to raise. It hands over up to `count` IDs, all above `after`.
    fn hand_over(&mut self, _name: &str, _count: u64, _after: i64) -> Answer<Stretch> {
        Err(Fault::Refused("it is not a service".into()))
    }

    /// Each token of Tinyid's table, with a name that it may use.
    fn tinyid_tokens(&mut self) -> Answer<Vec<(String, String)>> {
        Err(Fault::Refused("it cannot hold Tinyid's token table".into()))
    }
}

impl Schema {
    pub(crate) const ALL: [(&str, Self); 6] = [
        ("driftflake", Self::Driftflake),
        ("leaf", Self::Leaf),
        ("tinyid", Self::Tinyid),
        ("versioned", Self::Versioned),
        ("ticket", Self::Ticket),
        ("redis", Self::Redis),
    ];

    pub(crate) fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }

    pub(crate) fn usual_table(self) -> &'static str {
        match self {
            Self::Driftflake | Self::Redis => "driftflake_sequences",
            Self::Leaf => "leaf_alloc",
            Self::Tinyid => "tiny_id_info",
            Self::Versioned => "sequence_id_generator",
            Self::Ticket => "sequence_id",
        }
    }

    /// Checks that a store can hold this schema, or says which can.
    pub(crate) fn check(self, url: &StoreUrl) -> Result<(), &'static str> {
        use Product::{MySql, Postgres, Redis, Service, Sqlite};
        let (products, names): (&[_], _) = match self {
            Self::Driftflake => {
                (&[Postgres, MySql, Sqlite, Redis, Service], "PostgreSQL, MySQL, SQLite or Redis")
            }
            Self::Leaf | Self::Tinyid | Self::Versioned => {
                (&[Postgres, MySql], "PostgreSQL or MySQL")
            }
            Self::Ticket => (&[MySql], "MySQL"),
            Self::Redis => (&[Redis], "Redis"),
        };
        if products.contains(&url.product) { Ok(()) } else { Err(names) }
    }
}

pub(crate) fn connect(
    url: &StoreUrl,
    schema: Schema,
    time_limit: Duration,
) -> Answer<Box<dyn Counters>> {
    #[allow(unused_variables, reason = "a build can have no store")]
    let visit = Visit { url, namespace: "", lease_ms: 0, is_new: false, time_limit };
    match (url.product, schema) {
        #[cfg(feature = "mysql")]
        (Product::MySql, Schema::Ticket) => {
            Ok(Box::new(ticket::Tickets(super::mysql::MySql::connect(&visit)?)))
        }
        #[cfg(feature = "mysql")]
        (Product::MySql, _) => {
            Ok(Box::new(sql::Tables::new(super::mysql::MySql::connect(&visit)?)))
        }
        #[cfg(feature = "postgres")]
        (Product::Postgres, _) => {
            Ok(Box::new(sql::Tables::new(super::postgres::Postgres::connect(&visit)?)))
        }
        #[cfg(feature = "redis")]
        (Product::Redis, _) => Ok(Box::new(super::redis::Redis::connect(&visit)?)),
        #[cfg(feature = "service")]
        (Product::Service, _) => Ok(Box::new(super::service::Service::connect(&visit)?)),
        #[cfg(feature = "sqlite")]
        (Product::Sqlite, _) => {
            Ok(Box::new(sql::Tables::new(super::sqlite::Sqlite::connect(&visit)?)))
        }
        (product, _) => Err(super::left_out(product)),
    }
}

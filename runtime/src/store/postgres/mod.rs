//! PostgreSQL. Each call is one statement, which a pooler such as PgBouncer can pass on.

mod failure;
mod prepared;
mod session;
mod stream;
mod wire;

use std::time::Duration;

use super::counters::sql::Cell::{self, Integer, Text};
use super::counters::sql::{Dialect, Outcome, POSTGRES_DURABLY, Sql, first_number};
use super::{Answer, Fault, Listing, Reading, Record, Store, Swapped, Visit};
use failure::Failure;
use prepared::Prepared;
use session::Session;
use wire::{Rows, Statement};

const COLUMNS: &str = "namespace text NOT NULL, worker bigint NOT NULL, token text NOT NULL, \
                       mark_ms bigint NOT NULL, holder text NOT NULL, \
                       PRIMARY KEY (namespace, worker)";
const CLOCK: &str = "floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint";

pub(super) struct Postgres {
    session: Session,
    /// The schema as SQL, with a dot, or nothing.
    prefix: String,
    table: String,
    namespace: String,
    prepared: Prepared,
}

impl Postgres {
    pub(super) fn connect(visit: &Visit<'_>) -> Answer<Self> {
        let session = Session::connect(visit)?;
        let schema =
            visit.url.parameter(&["currentschema", "schema"]).and_then(|s| s.split(',').next());
        let prefix =
            schema.map(|name| format!("\"{}\".", name.replace('"', "\"\""))).unwrap_or_default();
        let table = format!("{prefix}driftflake_workers");
        let namespace = visit.namespace.into();
        Ok(Self { session, prefix, table, namespace, prepared: Prepared::default() })
    }

    /// Runs a statement, and first creates the table if that is what it lacks.
    fn query(&mut self, sql: &str, parameters: &[Cell]) -> Result<Rows, Failure> {
        match self.session.run(Statement::Once(sql), parameters) {
            Err(failure) if failure.lacks_table() => {}
            answer => return answer,
        }
        let create = format!("CREATE TABLE IF NOT EXISTS {} ({COLUMNS})", self.table);
        match self.session.run(Statement::Once(&create), &[]) {
            Err(failure) if !failure.lost_race() => Err(failure),
            _ => self.session.run(Statement::Once(sql), parameters),
        }
    }
}

impl Store for Postgres {
    fn list(&mut self) -> Answer<Listing> {
        let sql = format!(
            "SELECT clock, worker, token, mark_ms, holder FROM (SELECT {CLOCK} AS clock) AS now \
             LEFT JOIN {} ON namespace = $1",
            self.table
        );
        let rows = self.query(&sql, &[Text(self.namespace.clone())])?;
        let mut listing = Listing { clock: clock(&rows)?, records: Default::default() };
        for row in rows {
            match <[_; 5]>::try_from(row) {
                Ok(
                    [
                        _,
                        Some(Integer(worker)),
                        Some(Text(token)),
                        Some(Integer(mark_ms)),
                        Some(Text(holder)),
                    ],
                ) => {
                    listing.records.insert(worker, Record { token, mark_ms, holder });
                }
                // The join found no record.
                Ok([_, None, ..]) => {}
                _ => return Err(Fault::foreign_record()),
            }
        }
        Ok(listing)
    }

    fn swap(&mut self, key: i64, old: Option<&Record>, new: &Record) -> Answer<Option<Swapped>> {
        let mut parameters = vec![
            Text(self.namespace.clone()),
            Integer(key),
            Text(new.token.clone()),
            Integer(new.mark_ms),
            Text(new.holder.clone()),
        ];
        let table = &self.table;
        let write = match old {
            None => format!(
                "INSERT INTO {table} (namespace, worker, token, mark_ms, holder) \
                 VALUES ($1, $2, $3, $4, $5) ON CONFLICT (namespace, worker) DO NOTHING"
            ),
            Some(old) => {
                parameters.extend([Text(old.token.clone()), Integer(old.mark_ms)]);
                format!(
                    "UPDATE {table} SET token = $3, mark_ms = $4, holder = $5 \
                     WHERE namespace = $1 AND worker = $2 AND token = $6 AND mark_ms = $7"
                )
            }
        };
        let sql = format!("{write} RETURNING {CLOCK}, {POSTGRES_DURABLY}");
        match self.query(&sql, &parameters) {
            Ok(rows) if !rows.is_empty() => Ok(Some(Swapped::durable(clock(&rows)?, new))),
            Err(failure) if !failure.lost_race() => Err(failure.into()),
            _ => Ok(None),
        }
    }
}

impl Sql for Postgres {
    const DIALECT: Dialect = Dialect::Postgres;

    fn keep_for(&mut self, time_limit: Duration) -> bool {
        self.session.restart(time_limit);
        true
    }

    fn quote(&self, table: &str) -> String {
        format!("{}\"{}\"", self.prefix, table.replace('"', "\"\""))
    }

    fn execute(&mut self, sql: &str, parameters: &[Cell]) -> Answer<Outcome> {
        outcome(self.session.run(Statement::Once(sql), parameters))
    }

    fn execute_often(&mut self, sql: &str, parameters: &[Cell]) -> Answer<Option<i64>> {
        Ok(first_number(&outcome(self.prepared.run(&mut self.session, sql, parameters))?))
    }
}

fn outcome(answer: Result<Rows, Failure>) -> Answer<Outcome> {
    let cell = |cell: Option<Cell>| cell.unwrap_or_else(|| Text("NULL".into()));
    match answer {
        Ok(rows) => Ok(Outcome::Rows(
            rows.into_iter().map(|row| row.into_iter().map(cell).collect()).collect(),
        )),
        Err(failure) if failure.lacks_table() => Ok(Outcome::NoTable),
        Err(failure) if failure.lost_race() => Ok(Outcome::LostRace),
        Err(failure) => Err(failure.into()),
    }
}

/// The server's clock, which comes first in each row.
fn clock(rows: &Rows) -> Answer<Reading> {
    match rows.first().and_then(|row| row.first()) {
        Some(Some(Integer(unix_ms))) => Ok(Reading::exact(*unix_ms)),
        _ => Err(Fault::Unavailable("its reply has no time".into())),
    }
}

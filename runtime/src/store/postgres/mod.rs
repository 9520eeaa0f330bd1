//! PostgreSQL. Each call is one statement, which a pooler such as PgBouncer can pass on.

mod prepared;
mod session;

use std::time::Duration;

use tokio_postgres::error::SqlState;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Error, Row};

use super::counters::sql::{Cell, Dialect, Outcome, POSTGRES_DURABLY, Sql, first_number};
use super::{Answer, Listing, Reading, Record, Store, Swapped, Visit};
use prepared::Prepared;
use session::{Session, fault};

const COLUMNS: &str = "namespace text NOT NULL, worker bigint NOT NULL, token text NOT NULL, \
                       mark_ms bigint NOT NULL, holder text NOT NULL, \
                       PRIMARY KEY (namespace, worker)";
const CLOCK: &str = "floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint";

type Parameters<'a> = [(&'a (dyn ToSql + Sync), Type)];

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
    async fn query(&self, sql: &str, parameters: &Parameters<'_>) -> Result<Vec<Row>, Error> {
        let client = self.session.client();
        match client.query_typed(sql, parameters).await {
            Err(error) if error.code() == Some(&SqlState::UNDEFINED_TABLE) => {}
            answer => return answer,
        }
        let create = format!("CREATE TABLE IF NOT EXISTS {} ({COLUMNS})", self.table);
        match client.batch_execute(&create).await {
            Err(error) if !lost_race(&error) => Err(error),
            _ => client.query_typed(sql, parameters).await,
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
        let read = async {
            let rows = self.query(&sql, &[(&self.namespace, Type::TEXT)]).await?;
            let mut listing =
                Listing { clock: Reading::exact(rows[0].try_get(0)?), records: Default::default() };
            for row in rows {
                if let Some(worker) = row.try_get(1)? {
                    let (token, mark_ms, holder) =
                        (row.try_get(2)?, row.try_get(3)?, row.try_get(4)?);
                    listing.records.insert(worker, Record { token, mark_ms, holder });
                }
            }
            Ok(listing)
        };
        self.session.run(async { read.await.map_err(fault) })
    }

    fn swap(&mut self, key: i64, old: Option<&Record>, new: &Record) -> Answer<Option<Swapped>> {
        let mut parameters: Vec<(&(dyn ToSql + Sync), _)> = vec![
            (&self.namespace, Type::TEXT),
            (&key, Type::INT8),
            (&new.token, Type::TEXT),
            (&new.mark_ms, Type::INT8),
            (&new.holder, Type::TEXT),
        ];
        let table = &self.table;
        let write = match old {
            None => format!(
                "INSERT INTO {table} (namespace, worker, token, mark_ms, holder) \
                 VALUES ($1, $2, $3, $4, $5) ON CONFLICT (namespace, worker) DO NOTHING"
            ),
            Some(old) => {
                parameters.push((&old.token, Type::TEXT));
                parameters.push((&old.mark_ms, Type::INT8));
                format!(
                    "UPDATE {table} SET token = $3, mark_ms = $4, holder = $5 \
                     WHERE namespace = $1 AND worker = $2 AND token = $6 AND mark_ms = $7"
                )
            }
        };
        let sql = format!("{write} RETURNING {CLOCK}, {POSTGRES_DURABLY}");
        let rows = self.session.run(async {
            match self.query(&sql, &parameters).await {
                Err(error) if lost_race(&error) => Ok(vec![]),
                answer => answer.map_err(fault),
            }
        })?;
        Ok(rows.first().map(|row| Swapped::durable(Reading::exact(row.get(0)), new)))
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
        let client = self.session.client();
        let typed: Vec<(&(dyn ToSql + Sync), _)> = parameters
            .iter()
            .map(|cell| match cell {
                Cell::Integer(number) => (number as _, Type::INT8),
                Cell::Text(text) => (text as _, Type::TEXT),
            })
            .collect();
        let cells = |row: &Row| (0..row.len()).map(|column| cell(row, column)).collect();
        self.session.run(async {
            let rows = client.query_typed(sql, &typed).await;
            rows.map_or_else(failure, |rows| Ok(Outcome::Rows(rows.iter().map(cells).collect())))
        })
    }

    fn execute_often(&mut self, sql: &str, parameters: &[Cell]) -> Answer<Option<i64>> {
        let client = self.session.client();
        let ran =
            self.session.run(async { Ok(self.prepared.run(client, sql, parameters).await) })?;
        match ran {
            Some(Ok(number)) => Ok(number),
            Some(Err(error)) => failure(error).map(|_| None),
            None => Ok(first_number(&self.execute(sql, parameters)?)),
        }
    }
}

fn failure(error: Error) -> Answer<Outcome> {
    match error.code() {
        Some(&SqlState::UNDEFINED_TABLE) => Ok(Outcome::NoTable),
        _ if lost_race(&error) => Ok(Outcome::LostRace),
        _ => Err(fault(error)),
    }
}

fn cell(row: &Row, column: usize) -> Cell {
    let number = match *row.columns()[column].type_() {
        Type::INT8 => row.try_get(column),
        Type::INT4 => row.try_get::<_, i32>(column).map(i64::from),
        Type::INT2 => row.try_get::<_, i16>(column).map(i64::from),
        _ => return Cell::Text(row.try_get(column).unwrap_or_default()),
    };
    number.map_or(Cell::Text("NULL".into()), Cell::Integer)
}

/// `IF NOT EXISTS` does not cover two clients that create a table at once, and above `READ
/// COMMITTED` an update that another overtakes is an error.
fn lost_race(error: &Error) -> bool {
    let codes = [
        SqlState::UNIQUE_VIOLATION,
        SqlState::DUPLICATE_TABLE,
        SqlState::DUPLICATE_OBJECT,
        SqlState::T_R_SERIALIZATION_FAILURE,
    ];
    error.code().is_some_and(|code| codes.contains(code))
}

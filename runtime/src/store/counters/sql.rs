//! Counters in SQL tables, written once for every database and schema.
//!
//! Names are always passed as parameters, and a table's name is always quoted.

use std::time::Duration;

use super::shape::{Shape, name_cell};
use super::update::Update;
use super::{Counters, Rise, Row, Schema, Table};
use crate::store::{Answer, Fault};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::store) enum Dialect {
    MySql,
    Postgres,
    Sqlite,
}

impl Dialect {
    /// What stands for a parameter in a statement. They count from 1, in the order of the text.
    pub(super) fn place(self, number: u32) -> String {
        if self == Self::Postgres { format!("${number}") } else { "?".into() }
    }
}

#[derive(Clone)]
pub(in crate::store) enum Cell {
    Integer(i64),
    Text(String),
}

impl Cell {
    fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Integer(number) => number.to_string(),
        }
    }
}

pub(in crate::store) enum Outcome {
    /// For a write in MySQL that matched a row, one row that holds the last insert ID.
    Rows(Vec<Vec<Cell>>),
    NoTable,
    /// A duplicate key, a deadlock or a failure to serialise.
    LostRace,
}

/// A connection that runs one statement at a time, each in a transaction of its own.
pub(in crate::store) trait Sql: Send {
    const DIALECT: Dialect;

    /// As [`Counters::keep_for`].
    fn keep_for(&mut self, time_limit: Duration) -> bool;

    /// A table's name as SQL.
    fn quote(&self, table: &str) -> String;

    fn execute(&mut self, sql: &str, parameters: &[Cell]) -> Answer<Outcome>;

    /// Runs a write that a strict sequence sends for every ID, and returns the number that it gives.
    fn execute_often(&mut self, sql: &str, parameters: &[Cell]) -> Answer<Option<i64>> {
        Ok(first_number(&self.execute(sql, parameters)?))
    }
}

/// Always true. A server that acknowledges before it flushes could lose a write in a crash.
pub(in crate::store) const POSTGRES_DURABLY: &str = "CASE current_setting('synchronous_commit') \
    WHEN 'off' THEN set_config('synchronous_commit', 'on', true) = 'on' ELSE true END";

pub(super) struct Tables<S> {
    connection: S,
    /// A strict sequence sends the same one for every ID.
    last_update: Option<Update>,
}

impl<S: Sql> Tables<S> {
    pub(super) fn new(connection: S) -> Self {
        Self { connection, last_update: None }
    }

    fn insert(&mut self, table: &Table, row: &Row) -> Answer<Outcome> {
        let mut names = vec![name_cell(table, &row.name)];
        let Row { last, step, delta, remainder, .. } = *row;
        let (columns, rest) = match table.schema {
            Schema::Leaf => ("biz_tag, max_id, step", format!("{}, {step}", last + 1)),
            Schema::Tinyid => (
                "biz_type, begin_id, max_id, step, delta, remainder, version, create_time, update_time",
                format!("{last}, {last}, {step}, {delta}, {remainder}, 1, now(), now()"),
            ),
            // The name is the key too, since nothing else keeps two clients from both creating it.
            Schema::Versioned => {
                names.push(name_cell(table, &row.name));
                (
                    "biz_type, id, current_max_id, step, version",
                    format!("{}, {}, {step}, 0", S::DIALECT.place(2), last - step),
                )
            }
            _ => ("name, last_id, delta, remainder", format!("{last}, {delta}, {remainder}")),
        };
        let (table, name) = (self.connection.quote(&table.name), S::DIALECT.place(1));
        self.connection
            .execute(&format!("INSERT INTO {table} ({columns}) VALUES ({name}, {rest})"), &names)
    }

    fn create_table(&mut self, table: &Table) -> Answer<Outcome> {
        let (text, engine) = match S::DIALECT {
            // Binary, so that no collation takes two names for one.
            Dialect::MySql => ("varbinary(512)", " ENGINE=InnoDB"),
            _ => ("text", ""),
        };
        let sql = format!(
            "CREATE TABLE IF NOT EXISTS {} (name {text} NOT NULL PRIMARY KEY, last_id bigint NOT \
             NULL, delta bigint NOT NULL, remainder bigint NOT NULL){engine}",
            self.connection.quote(&table.name)
        );
        self.connection.execute(&sql, &[])
    }
}

impl<S: Sql> Counters for Tables<S> {
    fn keep_for(&mut self, time_limit: Duration) -> bool {
        self.connection.keep_for(time_limit)
    }

    fn read(&mut self, table: &Table, name: Option<&str>) -> Answer<Vec<Row>> {
        let Shape { name: key, counter, bias: [bias, _], step, delta, remainder, .. } =
            Shape::of(table.schema);
        let only = name.map(|_| format!(" WHERE {key} = {}", S::DIALECT.place(1)));
        let names = name.map(|name| name_cell(table, name));
        let sql = format!(
            "SELECT {key}, {counter}{bias}, {step}, {delta}, {remainder} FROM {}{}",
            self.connection.quote(&table.name),
            only.unwrap_or_default()
        );
        let Outcome::Rows(rows) = self.connection.execute(&sql, names.as_slice())? else {
            return Ok(Vec::new());
        };
        rows.iter().map(|cells| row(cells)).collect()
    }

    fn create(&mut self, table: &Table, row: &Row) -> Answer<bool> {
        let mut outcome = self.insert(table, row)?;
        if matches!(outcome, Outcome::NoTable) && table.schema == Schema::Driftflake {
            self.create_table(table)?;
            outcome = self.insert(table, row)?;
        }
        match outcome {
            Outcome::NoTable => Err(no_table(table)),
            outcome => Ok(matches!(outcome, Outcome::Rows(_))),
        }
    }

    fn raise(&mut self, table: &Table, known: &Row, rise: Rise) -> Answer<Option<i64>> {
        self.last_update.take_if(|update| !update.fits(table, known, rise));
        let update = self
            .last_update
            .get_or_insert_with(|| Update::new(&self.connection, table, known, rise));
        self.connection.execute_often(&update.sql, &update.parameters(known, rise))
    }

    fn tinyid_tokens(&mut self) -> Answer<Vec<(String, String)>> {
        let table = Table { schema: Schema::Tinyid, name: "tiny_id_token".into() };
        let sql = format!(
            "SELECT token, biz_type FROM {} WHERE token <> '' AND biz_type <> ''",
            self.connection.quote(&table.name)
        );
        match self.connection.execute(&sql, &[])? {
            Outcome::Rows(rows) => {
                Ok(rows.iter().map(|row| (row[0].text(), row[1].text())).collect())
            }
            Outcome::NoTable => Err(no_table(&table)),
            Outcome::LostRace => Err(Fault::Busy("its token table is changing".into())),
        }
    }
}

pub(in crate::store) fn first_number(outcome: &Outcome) -> Option<i64> {
    let Outcome::Rows(rows) = outcome else { return None };
    if let Cell::Integer(number) = rows.first()?.first()? { Some(*number) } else { None }
}

/// Reads the name, `last`, step, delta and remainder.
pub(super) fn row(cells: &[Cell]) -> Answer<Row> {
    use Cell::Integer;
    let &[ref name, Integer(last), Integer(step), Integer(delta), Integer(remainder)] = cells
    else {
        return Err(Fault::Refused("a row has a column that is not a 64-bit whole number".into()));
    };
    Ok(Row { name: name.text(), last, step, delta, remainder, is_stale: false })
}

pub(super) fn no_table(table: &Table) -> Fault {
    Fault::Refused(format!("it has no table {:?}, and driftflake creates only its own", table.name))
}

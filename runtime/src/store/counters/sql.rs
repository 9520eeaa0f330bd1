//! Counters in SQL tables, written once for every database and schema.
//!
//! Each rise is one `UPDATE`, so it is safe beside Leaf's transactions and Tinyid's version checks.
//! Names are always passed as parameters, and a table's name is always quoted.

use std::time::Duration;

use super::{Counters, MAX_LAST, Rise, Row, Schema, Table};
use crate::store::{Answer, Fault};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::store) enum Dialect {
    MySql,
    Postgres,
    Sqlite,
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

/// A server that acknowledges before it flushes could lose a write in a crash.
pub(in crate::store) const POSTGRES_DURABLY: &str = "CASE current_setting('synchronous_commit') \
    WHEN 'off' THEN set_config('synchronous_commit', 'on', true) ELSE '' END";

/// A schema's columns, or the constants that stand for those that it lacks.
struct Shape {
    name: &'static str,
    counter: &'static str,
    /// `last` is the counter's column plus this.
    bias: &'static str,
    step: &'static str,
    delta: &'static str,
    remainder: &'static str,
    /// What else the schema's own clients expect a rise to set.
    also_set: &'static str,
}

impl Shape {
    fn of(schema: Schema) -> Self {
        let plain = Self {
            name: "biz_type",
            counter: "max_id",
            bias: "0",
            step: "step",
            delta: "1",
            remainder: "0",
            also_set: "",
        };
        let striped = Self { delta: "delta", remainder: "remainder", ..plain };
        match schema {
            // Its column is the first ID not yet taken.
            Schema::Leaf => Self { name: "biz_tag", bias: "(-1)", ..plain },
            Schema::Tinyid => {
                Self { also_set: ", version = version + 1, update_time = now()", ..striped }
            }
            // Its column is the start of the range last taken.
            Schema::Versioned => Self {
                counter: "current_max_id",
                bias: "step",
                also_set: ", version = version + 1",
                ..plain
            },
            _ => Self { name: "name", counter: "last_id", step: "0", ..striped },
        }
    }
}

/// Collects a statement's parameters, in the order of their places in its text.
struct Parameters(Dialect, Vec<Cell>);

impl Parameters {
    fn add(&mut self, value: Cell) -> String {
        self.1.push(value);
        if self.0 == Dialect::Postgres { format!("${}", self.1.len()) } else { "?".into() }
    }

    fn number(&mut self, number: i64) -> String {
        self.add(Cell::Integer(number))
    }

    /// Each parameter costs the server time, so the value that a strict sequence sends for every ID
    /// goes in the text. Others do not, or each would be a new statement to plan.
    fn number_or_usual(&mut self, number: i64, usual: i64) -> String {
        if number == usual { number.to_string() } else { self.number(number) }
    }

    /// Only the versioned schema has numbers for names, which the options have checked.
    fn name(&mut self, table: &Table, name: &str) -> String {
        let number = name.parse().ok().filter(|_| table.schema == Schema::Versioned);
        self.add(number.map_or_else(|| Cell::Text(name.into()), Cell::Integer))
    }
}

pub(super) struct Tables<S>(pub(super) S);

impl<S: Sql> Tables<S> {
    fn insert(&mut self, table: &Table, row: &Row) -> Answer<Outcome> {
        let mut values = Parameters(S::DIALECT, Vec::new());
        let name = values.name(table, &row.name);
        let Row { last, step, delta, remainder, .. } = *row;
        let (columns, rest) = match table.schema {
            Schema::Leaf => ("biz_tag, max_id, step", format!("{}, {step}", last + 1)),
            Schema::Tinyid => (
                "biz_type, begin_id, max_id, step, delta, remainder, version, create_time, update_time",
                format!("{last}, {last}, {step}, {delta}, {remainder}, 1, now(), now()"),
            ),
            // The name is the key too, since nothing else keeps two clients from both creating it.
            Schema::Versioned => (
                "biz_type, id, current_max_id, step, version",
                format!("{}, {}, {step}, 0", values.name(table, &row.name), last - step),
            ),
            _ => ("name, last_id, delta, remainder", format!("{last}, {delta}, {remainder}")),
        };
        let table = self.0.quote(&table.name);
        self.0
            .execute(&format!("INSERT INTO {table} ({columns}) VALUES ({name}, {rest})"), &values.1)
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
            self.0.quote(&table.name)
        );
        self.0.execute(&sql, &[])
    }
}

impl<S: Sql> Counters for Tables<S> {
    fn keep_for(&mut self, time_limit: Duration) -> bool {
        self.0.keep_for(time_limit)
    }

    fn read(&mut self, table: &Table, name: Option<&str>) -> Answer<Vec<Row>> {
        let Shape { name: key, counter, bias, step, delta, remainder, .. } =
            Shape::of(table.schema);
        let mut values = Parameters(S::DIALECT, Vec::new());
        let only = name.map(|name| format!(" WHERE {key} = {}", values.name(table, name)));
        let sql = format!(
            "SELECT {key}, {counter} + {bias}, {step}, {delta}, {remainder} FROM {}{}",
            self.0.quote(&table.name),
            only.unwrap_or_default()
        );
        let Outcome::Rows(rows) = self.0.execute(&sql, &values.1)? else { return Ok(Vec::new()) };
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
        let Shape { name, counter, bias, delta, remainder, also_set, .. } = Shape::of(table.schema);
        let mut values = Parameters(S::DIALECT, Vec::new());
        let last = format!("{counter} + {bias}");
        let greatest = if S::DIALECT == Dialect::Sqlite { "max" } else { "GREATEST" };
        let new = format!(
            "{greatest}({last}, {}) + {}",
            values.number_or_usual(rise.floor, 0),
            values.number_or_usual(rise.span, known.delta)
        );
        let (new, returning) = match S::DIALECT {
            // MySQL has no RETURNING, but sends this value with its reply.
            Dialect::MySql => (format!("CAST(LAST_INSERT_ID({new}) AS SIGNED)"), String::new()),
            Dialect::Postgres => (new, format!(" RETURNING {last}, {POSTGRES_DURABLY}")),
            Dialect::Sqlite => (new, format!(" RETURNING {last}")),
        };
        let sql = format!(
            "UPDATE {} SET {counter} = {new} - {bias}{also_set} WHERE {name} = {} \
             AND {last} BETWEEN {} AND {} AND {delta} = {} AND {remainder} = {}{returning}",
            self.0.quote(&table.name),
            values.name(table, &known.name),
            values.number(known.last),
            values.number_or_usual(MAX_LAST - rise.span, MAX_LAST - known.delta),
            known.delta,
            known.remainder,
        );
        self.0.execute_often(&sql, &values.1)
    }

    fn tinyid_tokens(&mut self) -> Answer<Vec<(String, String)>> {
        let table = Table { schema: Schema::Tinyid, name: "tiny_id_token".into() };
        let sql = format!(
            "SELECT token, biz_type FROM {} WHERE token <> '' AND biz_type <> ''",
            self.0.quote(&table.name)
        );
        match self.0.execute(&sql, &[])? {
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

//! Planning a statement once, for a strict sequence that sends it for every ID.
//!
//! The client names its own prepared statements s0, s1 and so on, so behind a pooler one could run
//! another program's. These are named after their text, and made with SQL's `PREPARE`.

use postgres_protocol::escape::escape_literal;
use tokio_postgres::error::SqlState;
use tokio_postgres::{Client, Error, SimpleQueryMessage};

use crate::state::hash_bytes;
use crate::store::counters::sql::Cell;

/// A statement is prepared once it has been sent this many times.
const REPEATS: u32 = 8;
/// Each takes the server's memory until the connection ends. A table has two for each stripe.
const MOST_STATEMENTS: usize = 64;

#[derive(Default)]
pub(super) struct Prepared {
    statements: Vec<Statement>,
    /// The session has lost a statement, as it does behind a pooler.
    is_off: bool,
}

struct Statement {
    sql: String,
    name: String,
    times_sent: u32,
}

impl Prepared {
    /// Runs a statement that gives one number or none. Returns `None` if it ran nothing.
    pub(super) async fn run(
        &mut self,
        client: &Client,
        sql: &str,
        parameters: &[Cell],
    ) -> Option<Result<Option<i64>, Error>> {
        let Some(statement) = self.statements.iter_mut().find(|known| known.sql == sql) else {
            if self.statements.len() < MOST_STATEMENTS {
                let name = format!("driftflake_{:016x}", hash_bytes(sql));
                self.statements.push(Statement { sql: sql.into(), name, times_sent: 1 });
            }
            return None;
        };
        statement.times_sent = statement.times_sent.saturating_add(1);
        if self.is_off || statement.times_sent < REPEATS {
            return None;
        }
        if statement.times_sent == REPEATS {
            // Whatever else goes wrong shows again below.
            let _ = client.batch_execute(&statement.preparation(parameters)).await;
        }
        // One message, where the extended protocol has the server answer five.
        let answer = client.simple_query(&statement.execution(parameters)).await;
        let lost = [SqlState::INVALID_SQL_STATEMENT_NAME, SqlState::FEATURE_NOT_SUPPORTED];
        self.is_off = answer.as_ref().is_err_and(|e| e.code().is_some_and(|c| lost.contains(c)));
        (!self.is_off).then(|| Ok(answer?.iter().find_map(number_in_row)))
    }
}

impl Statement {
    fn preparation(&self, parameters: &[Cell]) -> String {
        let type_of = |cell: &Cell| if let Cell::Text(_) = cell { "text" } else { "bigint" };
        let types: Vec<_> = parameters.iter().map(type_of).collect();
        format!("PREPARE {} ({}) AS {}", self.name, types.join(", "), self.sql)
    }

    fn execution(&self, parameters: &[Cell]) -> String {
        // Numbers are quoted too: the server would read a bare one as an `integer`, and then cast it.
        let values: Vec<_> = parameters.iter().map(|cell| escape_literal(&cell.text())).collect();
        ["EXECUTE ", &self.name, "(", &values.join(","), ")"].concat()
    }
}

fn number_in_row(message: &SimpleQueryMessage) -> Option<i64> {
    let SimpleQueryMessage::Row(row) = message else { return None };
    row.get(0)?.parse().ok()
}

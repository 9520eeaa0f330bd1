//! Planning a statement once, for a strict sequence that sends it for every ID.
//!
//! The client names its own prepared statements s0, s1 and so on, so behind a pooler one could run
//! another program's. These are named after their text, and made with SQL's `PREPARE`.

use std::collections::HashMap;

use postgres_protocol::escape::escape_literal;
use tokio_postgres::error::SqlState;
use tokio_postgres::{Client, Error, SimpleQueryMessage};

use crate::state::hash_bytes;
use crate::store::counters::sql::Cell;

/// A statement is prepared once it has been sent this many times.
const REPEATS: u32 = 8;
/// Each takes the server's memory until the connection ends. A table has up to four.
const MOST_STATEMENTS: usize = 64;

#[derive(Default)]
pub(super) struct Prepared {
    /// How often each statement has been sent, and its name, by its text.
    statements: HashMap<String, (u32, String)>,
    /// The session has lost a statement, as it does behind a pooler.
    is_off: bool,
}

impl Prepared {
    /// Runs a statement whose first column is a number. Returns `None` if it ran nothing.
    pub(super) async fn run(
        &mut self,
        client: &Client,
        sql: &str,
        parameters: &[Cell],
    ) -> Option<Result<Vec<Vec<Cell>>, Error>> {
        let Some((repeats, name)) = self.statements.get_mut(sql) else {
            if self.statements.len() < MOST_STATEMENTS {
                let name = format!("driftflake_{:016x}", hash_bytes(sql));
                self.statements.insert(sql.into(), (1, name));
            }
            return None;
        };
        *repeats = repeats.saturating_add(1);
        if self.is_off || *repeats < REPEATS {
            return None;
        }
        let list =
            |each: fn(&Cell) -> String| parameters.iter().map(each).collect::<Vec<_>>().join(", ");
        if *repeats == REPEATS {
            let types =
                list(|cell| if let Cell::Text(_) = cell { "text" } else { "bigint" }.into());
            let prepare = format!("PREPARE {name} ({types}) AS {sql}");
            // Whatever else goes wrong shows again below.
            let _ = client.batch_execute(&prepare).await;
        }
        let values = list(|cell| match cell {
            Cell::Integer(number) => number.to_string(),
            Cell::Text(text) => escape_literal(text),
        });
        // One message, where the extended protocol has the server answer five.
        let answer = client.simple_query(&format!("EXECUTE {name} ({values})")).await;
        let lost = [SqlState::INVALID_SQL_STATEMENT_NAME, SqlState::FEATURE_NOT_SUPPORTED];
        self.is_off = answer.as_ref().is_err_and(|e| e.code().is_some_and(|c| lost.contains(c)));
        (!self.is_off).then(|| Ok(answer?.iter().filter_map(first_cell).collect()))
    }
}

fn first_cell(message: &SimpleQueryMessage) -> Option<Vec<Cell>> {
    let SimpleQueryMessage::Row(row) = message else { return None };
    Some(vec![Cell::Integer(row.get(0)?.parse().ok()?)])
}

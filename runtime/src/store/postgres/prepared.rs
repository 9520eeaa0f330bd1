//! Planning a statement once, for a strict sequence that sends it for every ID.
//!
//! Each is named after its text, so a name means the same in any session that a pooler may pick.

use tokio_postgres::error::SqlState;

use super::failure::Failure;
use super::session::Session;
use super::wire::{Rows, Statement};
use crate::state::hash_bytes;
use crate::store::counters::sql::Cell;

/// A statement is prepared once it has been sent this many times.
const REPEATS: u32 = 8;
/// Each takes the server's memory until the connection ends. A table has two for each stripe.
const MOST_STATEMENTS: usize = 64;
/// The session has no such statement, or its table has changed a column's type.
const LOST: [SqlState; 2] = [SqlState::INVALID_SQL_STATEMENT_NAME, SqlState::FEATURE_NOT_SUPPORTED];

#[derive(Default)]
pub(super) struct Prepared {
    seen: Vec<Seen>,
    /// The session has lost a statement, as it does behind a pooler that does not track them.
    is_off: bool,
}

struct Seen {
    sql: String,
    name: String,
    times_sent: u32,
    is_kept: bool,
}

impl Prepared {
    /// Runs a statement whose columns are integers.
    pub(super) fn run(
        &mut self,
        session: &mut Session,
        sql: &str,
        parameters: &[Cell],
    ) -> Result<Rows, Failure> {
        if let Some(Seen { name, is_kept, .. }) = self.worth_keeping(sql) {
            let named =
                if *is_kept { Statement::Again(name) } else { Statement::Kept { name, sql } };
            let answer = session.run(named, parameters);
            *is_kept |= answer.is_ok();
            self.is_off = answer.as_ref().is_err_and(|failure| failure.is_any(&LOST));
            if !self.is_off {
                return answer;
            }
        }
        session.run(Statement::Once(sql), parameters)
    }

    /// Counts one more use of a statement.
    fn worth_keeping(&mut self, sql: &str) -> Option<&mut Seen> {
        let Some(index) = self.seen.iter().position(|seen| seen.sql == sql) else {
            if self.seen.len() < MOST_STATEMENTS {
                let name = format!("driftflake_{:016x}", hash_bytes(sql));
                self.seen.push(Seen { sql: sql.into(), name, times_sent: 1, is_kept: false });
            }
            return None;
        };
        let seen = &mut self.seen[index];
        seen.times_sent = seen.times_sent.saturating_add(1);
        (!self.is_off && seen.times_sent >= REPEATS).then_some(seen)
    }
}

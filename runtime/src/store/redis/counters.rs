//! Counters in Redis.

use std::time::Duration;

use once_cell::race::OnceBox;
use redis::{FromRedisValue, Script, ServerErrorKind, ToRedisArgs};

use super::{Connection, Redis, fault};
use crate::store::Answer;
use crate::store::counters::{Counters, MAX_LAST, Rise, Row, Schema, Table};

const SCRIPT: &str = concat!(include_str!("server.lua"), include_str!("counters.lua"));

fn keys(table: &Table, name: &str) -> Vec<String> {
    if table.schema != Schema::Redis {
        return vec![format!("driftflake:sequence:{name}")];
    }
    // The braces put both keys in one slot of a cluster.
    let tagged = if name.contains('{') { name.into() } else { format!("{{{name}}}") };
    vec![name.into(), format!("driftflake:server:{tagged}")]
}

/// A set of the names that have been seen, since a proxy or a cluster cannot be searched.
fn index(table: &Table) -> String {
    format!("driftflake:sequences:{}", table.schema.name())
}

impl Redis {
    /// Names the script by its hash, and sends its text only to a server that lacks it. The client's
    /// own way to do that uses `SCRIPT LOAD`, which a proxy does not pass on.
    fn run_script<T: FromRedisValue>(
        &mut self,
        table: &Table,
        name: &str,
        arguments: impl ToRedisArgs,
    ) -> Answer<T> {
        static HASHED: OnceBox<Script> = OnceBox::new();
        let hash = HASHED.get_or_init(|| Script::new(SCRIPT).into()).get_hash();
        let keys = keys(table, name);
        let command = |verb, script| {
            let mut command = redis::cmd(verb);
            command.arg(script).arg(keys.len()).arg(&keys).arg(&arguments);
            command
        };
        self.io.run(async {
            match self.connection.query(&command("EVALSHA", hash)).await {
                Err(error) if error.kind() == ServerErrorKind::NoScript.into() => {
                    self.connection.query(&command("EVAL", SCRIPT)).await
                }
                answer => answer,
            }
            .map_err(fault)
        })
    }

    fn read_one(&mut self, table: &Table, name: String) -> Answer<Option<Row>> {
        let found: Option<(i64, i64, i64, bool)> = self.run_script(table, &name, "read")?;
        Ok(found.map(|(last, delta, remainder, is_stale)| Row {
            name,
            last,
            step: 0,
            delta,
            remainder,
            is_stale,
        }))
    }

    fn add_to_index(&mut self, table: &Table, name: &str) -> Answer<()> {
        self.run(redis::cmd("SADD").arg(index(table)).arg(name))
    }
}

impl Counters for Redis {
    fn keep_for(&mut self, time_limit: Duration) -> bool {
        self.io.restart(time_limit);
        true
    }

    fn may_handshake(&self) -> bool {
        self.has_tls && matches!(self.connection, Connection::Cluster(_))
    }

    fn read(&mut self, table: &Table, name: Option<&str>) -> Answer<Vec<Row>> {
        let Some(name) = name else {
            let names: Vec<String> = self.run(redis::cmd("SMEMBERS").arg(index(table)))?;
            return names
                .into_iter()
                .filter_map(|name| self.read_one(table, name).transpose())
                .collect();
        };
        let row = self.read_one(table, name.into())?;
        if row.is_some() && table.schema == Schema::Redis {
            self.add_to_index(table, name)?;
        }
        Ok(Vec::from_iter(row))
    }

    fn create(&mut self, table: &Table, row: &Row) -> Answer<bool> {
        self.add_to_index(table, &row.name)?;
        self.run_script(table, &row.name, ("create", row.last, row.delta, row.remainder))
    }

    fn raise(&mut self, table: &Table, known: &Row, rise: Rise) -> Answer<Option<i64>> {
        let bounds = [known.last.max(0), MAX_LAST - rise.span, rise.floor, rise.span];
        let arguments = ("raise", &bounds, rise.resumes, known.delta, known.remainder);
        self.run_script(table, &known.name, arguments)
    }
}

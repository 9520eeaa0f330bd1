//! Running one statement at a time on a stream that has logged in.
//!
//! tokio-postgres cannot do this part: it names prepared statements s0, s1 and so on, so behind a
//! pooler one could run another program's.

use std::io;

use bytes::{BufMut, BytesMut};
use fallible_iterator::FallibleIterator;
use postgres_protocol::IsNull;
use postgres_protocol::message::backend::{DataRowBody, ErrorResponseBody, Message};
use postgres_protocol::message::frontend;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_postgres::error::SqlState;
use tokio_postgres::types::Type;

use super::failure::Failure;
use super::stream::Stream;
use crate::store::counters::sql::Cell;

const BINARY: [i16; 1] = [1];
const TEXT: [i16; 1] = [0];
const INTEGERS: [Type; 3] = [Type::INT2, Type::INT4, Type::INT8];
const LEAST_READ_BYTES: usize = 4096;

/// `None` is NULL.
pub(super) type Rows = Vec<Vec<Option<Cell>>>;

#[derive(Clone, Copy)]
pub(super) enum Statement<'a> {
    /// SQL that the server plans and forgets.
    Once(&'a str),
    /// SQL that it keeps under a name.
    Kept { name: &'a str, sql: &'a str },
    /// The name of one that it has kept, whose columns are integers.
    Again(&'a str),
}

pub(super) struct Wire {
    stream: Stream,
    request: BytesMut,
    received: BytesMut,
    /// A reply was not read to its end, and must never be taken for the next one.
    is_out_of_step: bool,
}

impl Wire {
    pub(super) fn new(stream: Stream) -> Self {
        Self { stream, request: BytesMut::new(), received: BytesMut::new(), is_out_of_step: false }
    }

    /// Runs a statement in a transaction of its own, in one round trip.
    pub(super) async fn run(
        &mut self,
        statement: Statement<'_>,
        parameters: &[Cell],
    ) -> Result<Rows, Failure> {
        if self.is_out_of_step {
            return Err(io::Error::other("an earlier call on its connection was cut short").into());
        }
        self.request.clear();
        encode(statement, parameters, &mut self.request)?;
        self.is_out_of_step = true;
        self.send().await?;

        let (mut rows, mut text_columns, mut refusal) = (Vec::new(), Vec::new(), None);
        loop {
            match self.receive().await {
                Ok(Message::RowDescription(body)) => {
                    let is_integer = |oid| INTEGERS.iter().any(|integer| integer.oid() == oid);
                    text_columns =
                        body.fields().map(|field| Ok(!is_integer(field.type_oid()))).collect()?;
                }
                Ok(Message::DataRow(body)) => rows.push(cells(&body, &text_columns)?),
                Ok(Message::ErrorResponse(body)) => refusal = Some(server_failure(&body)?),
                // Rows come before the commit, which can still fail.
                Ok(Message::ReadyForQuery(_)) => break,
                Ok(_) => {}
                // A server that ends the session says why first.
                Err(error) => return Err(refusal.unwrap_or_else(|| error.into())),
            }
        }
        self.is_out_of_step = false;
        refusal.map_or(Ok(rows), Err)
    }

    pub(super) async fn say_goodbye(&mut self) -> io::Result<()> {
        self.request.clear();
        frontend::terminate(&mut self.request);
        self.send().await?;
        self.stream.shutdown().await
    }

    async fn send(&mut self) -> io::Result<()> {
        self.stream.write_all(&self.request).await?;
        self.stream.flush().await
    }

    async fn receive(&mut self) -> io::Result<Message> {
        loop {
            if let Some(message) = Message::parse(&mut self.received)? {
                return Ok(message);
            }
            self.received.reserve(LEAST_READ_BYTES);
            if self.stream.read_buf(&mut self.received).await? == 0 {
                return Err(io::Error::other("it closed the connection"));
            }
        }
    }
}

fn encode(statement: Statement<'_>, parameters: &[Cell], request: &mut BytesMut) -> io::Result<()> {
    let (name, sql) = match statement {
        Statement::Once(sql) => ("", Some(sql)),
        Statement::Kept { name, sql } => {
            // Behind a pooler, another client may have left this same one in the session.
            frontend::close(b'S', name, request)?;
            (name, Some(sql))
        }
        Statement::Again(name) => (name, None),
    };
    if let Some(sql) = sql {
        let type_of = |cell: &Cell| if let Cell::Text(_) = cell { Type::TEXT } else { Type::INT8 };
        frontend::parse(name, sql, parameters.iter().map(|cell| type_of(cell).oid()), request)?;
    }
    let write = |cell: &Cell, request: &mut BytesMut| {
        match cell {
            Cell::Integer(number) => request.put_i64(*number),
            Cell::Text(text) => request.put_slice(text.as_bytes()),
        }
        Ok(IsNull::No)
    };
    frontend::bind("", name, BINARY, parameters, write, TEXT, request)
        .map_err(|_| io::Error::other("a value is too long to send"))?;
    if sql.is_some() {
        frontend::describe(b'P', "", request)?;
    }
    frontend::execute("", 0, request)?;
    frontend::sync(request);
    Ok(())
}

fn cells(row: &DataRowBody, text_columns: &[bool]) -> io::Result<Vec<Option<Cell>>> {
    let cell = |column, bytes| {
        let text = str::from_utf8(bytes).map_err(io::Error::other)?;
        match text_columns.get(column) {
            Some(true) => Ok(Cell::Text(text.into())),
            _ => text.parse().map(Cell::Integer).map_err(io::Error::other),
        }
    };
    let ranges = row.ranges().enumerate();
    ranges
        .map(|(column, range)| range.map(|at| cell(column, &row.buffer()[at])).transpose())
        .collect()
}

fn server_failure(error: &ErrorResponseBody) -> io::Result<Failure> {
    let field = |tag| {
        let found = error.fields().find(|field| Ok(field.type_() == tag))?;
        io::Result::Ok(found.map(|field| String::from_utf8_lossy(field.value_bytes()).into_owned()))
    };
    let code = SqlState::from_code(&field(b'C')?.unwrap_or_default());
    Ok(Failure::Server(code, field(b'M')?.unwrap_or_default()))
}

#[cfg(test)]
mod tests;

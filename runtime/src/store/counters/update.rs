//! The statement that raises a counter. It is one `UPDATE`, so it is safe beside Leaf's transactions
//! and Tinyid's version checks.

use super::shape::{Shape, name_cell};
use super::sql::{Cell, Dialect, POSTGRES_DURABLY, Sql};
use super::{MAX_LAST, Rise, Row, Table};

pub(super) struct Update {
    pub(super) sql: String,
    table: Table,
    form: Form,
}

/// All that the text depends on, besides the table.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Form {
    delta: i64,
    remainder: i64,
    /// It takes one ID. Each parameter costs the server time, so that case has its numbers in the
    /// text. Others do not, or each would be a new statement to plan.
    is_single: bool,
}

impl Form {
    fn of(known: &Row, rise: Rise) -> Self {
        let is_single = rise.floor == 0 && rise.span == known.delta;
        Self { delta: known.delta, remainder: known.remainder, is_single }
    }
}

impl Update {
    pub(super) fn new<S: Sql>(connection: &S, table: &Table, known: &Row, rise: Rise) -> Self {
        let Shape { name: key, counter, bias: [bias, back], delta, remainder, also_set, .. } =
            Shape::of(table.schema);
        let (form, place) = (Form::of(known, rise), |number| S::DIALECT.place(number));
        let [floor, span, name, least, most] = if form.is_single {
            let most = MAX_LAST - form.delta;
            ["0".into(), form.delta.to_string(), place(1), place(2), most.to_string()]
        } else {
            [1, 2, 3, 4, 5].map(place)
        };
        let last = format!("{counter}{bias}");
        let greatest = if S::DIALECT == Dialect::Sqlite { "max" } else { "GREATEST" };
        let new = format!("{greatest}({last}, {floor}) + {span}");
        let (new, ending) = match S::DIALECT {
            // MySQL has no RETURNING, but sends this value with its reply.
            Dialect::MySql => (format!("CAST(LAST_INSERT_ID({new}) AS SIGNED)"), String::new()),
            // As a condition, it adds no column to the reply.
            Dialect::Postgres => (new, format!(" AND {POSTGRES_DURABLY} RETURNING {last}")),
            Dialect::Sqlite => (new, format!(" RETURNING {last}")),
        };
        let sql = format!(
            "UPDATE {} SET {counter} = {new}{back}{also_set} WHERE {key} = {name} \
             AND {last} BETWEEN {least} AND {most} AND {delta} = {} AND {remainder} = {}{ending}",
            connection.quote(&table.name),
            form.delta,
            form.remainder,
        );
        Self { sql, table: table.clone(), form }
    }

    pub(super) fn fits(&self, table: &Table, known: &Row, rise: Rise) -> bool {
        self.form == Form::of(known, rise) && self.table == *table
    }

    pub(super) fn parameters(&self, known: &Row, rise: Rise) -> Vec<Cell> {
        use Cell::Integer;
        let (name, least) = (name_cell(&self.table, &known.name), Integer(known.last));
        if self.form.is_single {
            return vec![name, least];
        }
        vec![Integer(rise.floor), Integer(rise.span), name, least, Integer(MAX_LAST - rise.span)]
    }
}

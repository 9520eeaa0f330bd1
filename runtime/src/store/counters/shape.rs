//! How each schema keeps a counter in its SQL table.

use super::sql::Cell;
use super::{Schema, Table};

/// A schema's columns, or the constants that stand for those that it lacks.
pub(super) struct Shape {
    pub(super) name: &'static str,
    pub(super) counter: &'static str,
    /// The term that takes the counter's column to `last`, and the one that takes it back.
    pub(super) bias: [&'static str; 2],
    pub(super) step: &'static str,
    pub(super) delta: &'static str,
    pub(super) remainder: &'static str,
    /// What else the schema's own clients expect a rise to set.
    pub(super) also_set: &'static str,
}

impl Shape {
    pub(super) fn of(schema: Schema) -> Self {
        let plain = Self {
            name: "biz_type",
            counter: "max_id",
            bias: ["", ""],
            step: "step",
            delta: "1",
            remainder: "0",
            also_set: "",
        };
        let striped = Self { delta: "delta", remainder: "remainder", ..plain };
        match schema {
            // Its column is the first ID not yet taken.
            Schema::Leaf => Self { name: "biz_tag", bias: [" - 1", " + 1"], ..plain },
            Schema::Tinyid => {
                Self { also_set: ", version = version + 1, update_time = now()", ..striped }
            }
            // Its column is the start of the range last taken.
            Schema::Versioned => Self {
                counter: "current_max_id",
                bias: [" + step", " - step"],
                also_set: ", version = version + 1",
                ..plain
            },
            _ => Self { name: "name", counter: "last_id", step: "0", ..striped },
        }
    }
}

/// Only the versioned schema has numbers for names, which the options have checked.
pub(super) fn name_cell(table: &Table, name: &str) -> Cell {
    let number = (table.schema == Schema::Versioned).then(|| name.parse().ok()).flatten();
    number.map_or_else(|| Cell::Text(name.into()), Cell::Integer)
}

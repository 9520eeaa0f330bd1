//! Standard output, and progress on a terminal.

use core::fmt::NumBuffer;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::time::{Duration, Instant};

use driftflake::{TextForm, Value, format_id};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::failure::Outcome;

pub type Out = BufWriter<StdoutLock<'static>>;

pub fn stdout() -> Out {
    BufWriter::with_capacity(128 * 1024, io::stdout().lock())
}

pub fn write_number(out: &mut impl Write, number: i64) -> io::Result<()> {
    out.write_all(number.format_into(&mut NumBuffer::new()).as_bytes())
}

/// Writes an ID and ends the line.
#[inline]
pub fn write_id(out: &mut Out, id: i64, form: TextForm) -> Outcome {
    match form {
        TextForm::Decimal => write_number(out, id)?,
        _ => out.write_all(format_id(id, form)?.as_bytes())?,
    }
    Ok(out.write_all(b"\n")?)
}

/// Writes rows with their columns lined up.
pub fn write_table(out: &mut impl Write, rows: &[Vec<String>]) -> io::Result<()> {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).filter_map(width).collect();
    for row in rows {
        let cells: Vec<_> =
            row.iter().zip(&widths).map(|(cell, &w)| format!("{cell:w$}")).collect();
        writeln!(out, "{}", cells.join("  ").trim_end())?;
    }
    Ok(())
}

/// Prints what a store holds, as a table or one JSON object a line.
pub fn print_records(records: Vec<Vec<(&str, Value)>>, as_json: bool) -> io::Result<()> {
    let mut out = stdout();
    if as_json {
        records.into_iter().try_for_each(|record| writeln!(out, "{}", json_object(record)))?;
    } else if let Some(first) = records.first() {
        let header = first.iter().map(|(name, _)| name.to_uppercase()).collect();
        // Other machines wrote these values, so none may drive the terminal.
        let cell = |(_, value): &(&str, Value)| value.to_string().escape_debug().to_string();
        let rows = records.iter().map(|record| record.iter().map(cell).collect());
        write_table(&mut out, &[header].into_iter().chain(rows).collect::<Vec<_>>())?;
    }
    out.flush()
}

pub fn json_object(entries: Vec<(&str, Value)>) -> serde_json::Value {
    let convert = |value| match value {
        Value::Absent => serde_json::Value::Null,
        Value::Boolean(flag) => flag.into(),
        Value::Integer(number) => number.into(),
        Value::Text(text) => text.into(),
    };
    entries.into_iter().map(|(name, value)| (name, convert(value))).collect()
}

/// A count of IDs on standard error. It appears only once a run has proved long.
pub struct Progress {
    bar: ProgressBar,
    show_at: Option<Instant>,
}

impl Progress {
    pub fn new(total: Option<u64>) -> Self {
        let template = match total {
            Some(_) => "{wide_bar} {human_pos} of {human_len} IDs, {eta} left",
            None => "{spinner} {human_pos} IDs in {elapsed}",
        };
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden())
            .with_style(ProgressStyle::with_template(template).expect("the templates are valid"))
            .with_finish(ProgressFinish::AndClear);
        Self { bar, show_at: Some(Instant::now() + Duration::from_millis(500)) }
    }

    /// For a command that prints as it goes. It stays away from results on the same terminal.
    pub fn beside_results(total: Option<u64>) -> Self {
        let mut progress = Self::new(total);
        progress.show_at.take_if(|_| io::stdout().is_terminal());
        progress
    }

    pub fn add(&mut self, count: u64) {
        if self.show_at.take_if(|at| Instant::now() >= *at).is_some() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(count);
    }

    /// Takes the display off the screen while `print` runs.
    pub fn suspend(&self, print: impl FnOnce()) {
        self.bar.suspend(print);
    }
}

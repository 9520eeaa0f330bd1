use std::fmt::Display;
use std::io::{self, Write};

use clap::{ArgMatches, Command};
use driftflake::{Decoded, format_time, uuid_timestamp_ms};

use crate::failure::Outcome;
use crate::input::Id;
use crate::output::{Out, write_number};
use crate::{flags, listed};

pub fn describe() -> Command {
    Command::new("decode")
        .about("Show the time, worker and other fields of IDs, UUIDs and ObjectIds")
        .args(listed::arguments())
        .arg(flags::form_flag("form", "How the IDs are written"))
        .arg(flags::json("Print one JSON object a line"))
        .args(flags::layout_options())
        .after_help(
            "Examples:
  driftflake decode 1541815603606036480 --layout twitter
  driftflake decode 0AXS476XSZ43M --form base32 --layout tsid
  driftflake decode 017f22e2-79b0-7cc3-98c4-dc0c0c07398f
  driftflake decode --json < ids.txt
  driftflake next --worker 1 --count 3 | driftflake decode",
        )
}

pub fn run(matches: &ArgMatches) -> Outcome {
    let layout = flags::builder(matches).build_layout()?;
    let mut printer = Printer { json: matches.get_flag("json"), time: (None, String::new()) };
    listed::print_each(matches, flags::form(matches, "form"), |id, out| {
        Ok(match id {
            Id::Integer(id) => printer.write(out, &driftflake::decode(id, &layout)?),
            Id::ObjectId(id) => printer.write_wide(out, id, Some(id.timestamp_ms()), "objectid"),
            Id::Uuid(id) => {
                let kind = format!("uuid{}", id.get_version_num());
                printer.write_wide(out, id, uuid_timestamp_ms(&id).ok(), &kind)
            }
        }?)
    })
}

/// Names and IDs are plain, so JSON needs no escapes.
struct Printer {
    json: bool,
    /// The last timestamp, and the text from the ID's end to its fields. Neighbours mostly share it.
    time: (Option<i64>, String),
}

impl Printer {
    fn time_text(&mut self, timestamp_ms: i64) -> &str {
        if self.time.0 != Some(timestamp_ms) {
            let time = format_time(timestamp_ms);
            let text = match self.json {
                true => format!(r#"","timestamp_ms":{timestamp_ms},"time":"{time}""#),
                false => format!("  {time} "),
            };
            self.time = (Some(timestamp_ms), text);
        }
        &self.time.1
    }

    fn write(&mut self, out: &mut Out, decoded: &Decoded<'_>) -> io::Result<()> {
        let [start, before_name, after_name, end] =
            if self.json { [r#"{"id":""#, r#",""#, r#"":"#, "}\n"] } else { ["", " ", "=", "\n"] };
        out.write_all(start.as_bytes())?;
        write_number(out, decoded.id())?;
        out.write_all(self.time_text(decoded.timestamp_ms()).as_bytes())?;
        for (name, value) in decoded.fields().chain([("sequence", decoded.sequence())]) {
            [before_name, name, after_name].iter().try_for_each(|t| out.write_all(t.as_bytes()))?;
            // A field has at most 63 bits.
            write_number(out, value.cast_signed())?;
        }
        out.write_all(end.as_bytes())
    }

    fn write_wide(
        &mut self,
        out: &mut Out,
        id: impl Display,
        timestamp_ms: Option<i64>,
        kind: &str,
    ) -> io::Result<()> {
        let json = self.json;
        let no_time = if json { r#"","timestamp_ms":null,"time":null"# } else { " " };
        let time = timestamp_ms.map_or(no_time, |timestamp_ms| self.time_text(timestamp_ms));
        match json {
            true => writeln!(out, r#"{{"id":"{id}{time},"kind":"{kind}"}}"#),
            false => writeln!(out, "{id}{time} kind={kind}"),
        }
    }
}

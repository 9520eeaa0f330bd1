//! Taking IDs from a generator or a sequence, and closing it.

use core::fmt::NumBuffer;
use std::fmt;

use driftflake::{Attempt, Error, MAX_SAFE_INTEGER, Value};
use napi::JsValue;
use napi::bindgen_prelude::{BigInt64Array, Either4, Null, i64n};

use crate::call::{Call, NOTHING, Reply, invalid_argument, unexpected};
use crate::job::spawn;
use crate::state::State;

#[inline]
pub(crate) fn next_id(call: &Call<'_, 1>) -> Reply {
    call.state.slots.set_bigint(0, call.source().next_id()?);
    NOTHING
}

#[inline]
pub(crate) fn next_string(call: &Call<'_, 1>) -> Reply {
    let id = call.source().next_id()?;
    let text = call.env.create_string_latin1(id.format_into(&mut NumBuffer::new()));
    Ok(text.map_err(unexpected)?.raw())
}

#[inline]
pub(crate) fn next_number(call: &Call<'_, 1>) -> Reply {
    let source = call.source();
    source.check_fits_float()?;
    call.state.slots.set_number(0, exact_number(source.next_id()?)?);
    NOTHING
}

pub(crate) fn to_number(call: &Call<'_, 1>) -> Reply {
    call.reply(exact_number(call.bigint(0).expect("an ID has 64 bits"))?)
}

#[inline]
fn exact_number(id: i64) -> Result<f64, Error> {
    if id <= MAX_SAFE_INTEGER { Ok(id as f64) } else { Err(too_large_for_a_number(id)) }
}

#[cold]
fn too_large_for_a_number(id: i64) -> Error {
    invalid_argument(format!(
        "the ID {id} is past 2^53 - 1, where a number loses digits; use nextId or nextString"
    ))
}

#[inline]
pub(crate) fn next_id_if_ready(call: &Call<'_, 1>) -> Reply {
    let id = call.source().next_id_if_ready();
    id.map_or(NOTHING, |id| call.reply(i64n(id)))
}

pub(crate) fn wait_for_ids_async(call: &Call<'_, 2>) -> Reply {
    let (source, most) = (call.source().clone(), call.arg::<u32>(1)?);
    spawn(call, move || source.wait_for_ids(most as usize), |_, ids| BigInt64Array::new(ids))
}

/// Answers with an ID as a bigint, or with milliseconds to wait as a number.
pub(crate) fn try_next_id(call: &Call<'_, 1>) -> Reply {
    match call.source().try_next_id()? {
        Attempt::Ready(id) => call.reply(i64n(id)),
        // Timers take whole milliseconds.
        Attempt::RetryAfter(wait) => call.reply((wait.as_secs_f64() * 1000.0).ceil()),
    }
}

pub(crate) fn check_fits_float(call: &Call<'_, 1>) -> Reply {
    call.source().check_fits_float()?;
    NOTHING
}

/// The size of a batch, as any JavaScript number.
#[derive(Clone, Copy)]
struct Count(f64);

impl TryFrom<Count> for usize {
    type Error = ();

    fn try_from(Count(count): Count) -> Result<Self, ()> {
        Some(count as usize).filter(|&whole| whole as f64 == count).ok_or(())
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

pub(crate) fn check_batch(call: &Call<'_, 1>) -> Reply {
    driftflake::check_batch(Count(call.arg(0)?))?;
    NOTHING
}

pub(crate) fn fill(call: &Call<'_, 2>) -> Reply {
    let source = &**call.source();
    call.with_buffer(1, |buffer| source.fill(buffer))?;
    NOTHING
}

pub(crate) fn fill_ready(call: &Call<'_, 2>) -> Reply {
    let source = &**call.source();
    call.reply(call.with_buffer(1, |buffer| source.fill_ready(buffer))? as u32)
}

type StatusValue = Either4<Null, bool, i64, String>;

fn entries(_: &State, status: Vec<(&'static str, Value)>) -> Vec<(&'static str, StatusValue)> {
    let convert = |name, value| match value {
        Value::Absent => Either4::A(Null),
        Value::Boolean(flag) => Either4::B(flag),
        // A number would round an ID, and a bigint would keep the status out of JSON.
        Value::Integer(id) if name == "reserved_to" => Either4::D(id.to_string()),
        Value::Integer(number) => Either4::C(number),
        Value::Text(text) => Either4::D(text),
    };
    status.into_iter().map(|(name, value)| (name, convert(name, value))).collect()
}

pub(crate) fn status(call: &Call<'_, 1>) -> Reply {
    let status = call.source().status_entries()?;
    call.reply(entries(call.state, status))
}

pub(crate) fn status_async(call: &Call<'_, 1>) -> Reply {
    let source = call.source().clone();
    spawn(call, move || source.status_entries(), entries)
}

pub(crate) fn is_closed(call: &Call<'_, 1>) -> Reply {
    call.reply(call.source().is_closed())
}

pub(crate) fn close(call: &Call<'_, 1>) -> Reply {
    call.source().close();
    NOTHING
}

pub(crate) fn close_async(call: &Call<'_, 1>) -> Reply {
    let source = call.source().clone();
    let close = move || {
        source.close();
        Ok(())
    };
    spawn(call, close, |_, ()| ())
}

/// Drops what JavaScript has collected. That closes it, which may block.
pub(crate) fn free(call: &Call<'_, 1>) -> Reply {
    let source = call.state.sources.borrow_mut().remove(call.index());
    let free = move || {
        drop(source);
        Ok(())
    };
    spawn(call, free, |_, ()| ())
}

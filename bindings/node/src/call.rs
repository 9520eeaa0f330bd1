//! One call from JavaScript: its arguments, its result, and the guard against panics.

use std::cell::Ref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;

use driftflake::{Builder, Error, ErrorKind, Layout, Result};
use napi::bindgen_prelude::{FromNapiValue, ToNapiValue};
use napi::{Env, JsError, JsValue, Unknown, ValueType, sys};

use crate::source::Source;
use crate::state::State;

pub(crate) type Reply = Result<sys::napi_value>;
/// Node-API reads a null result as `undefined`.
pub(crate) const NOTHING: Reply = Ok(null_mut());

/// A call with `N` arguments. If it concerns a source of IDs or a layout, the first is its index.
pub(crate) struct Call<'a, const N: usize> {
    pub(crate) env: Env,
    pub(crate) state: &'a State,
    args: [sys::napi_value; N],
}

/// Runs `body`, and throws its error or panic.
///
/// # Safety
/// `env` and `info` are those of a running call to a function that [`State::function`] made.
#[inline]
pub(crate) unsafe fn answer<const N: usize>(
    env: sys::napi_env,
    info: sys::napi_callback_info,
    body: impl FnOnce(&Call<'_, N>) -> Reply,
) -> sys::napi_value {
    let (mut args, mut count, mut data) = ([null_mut(); N], N, null_mut());
    // SAFETY: `args` has room for `count` values, and the function's data is a live `State`.
    let state = unsafe {
        sys::napi_get_cb_info(env, info, &mut count, args.as_mut_ptr(), null_mut(), &mut data);
        &*data.cast::<State>()
    };
    let call = Call { env: Env::from_raw(env), state, args };
    catching(|| body(&call)).unwrap_or_else(|error| {
        throw(call.env, state, &error);
        null_mut()
    })
}

#[inline]
pub(crate) fn catching<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| Err(Error::from_panic(&*panic)))
}

#[cold]
fn throw(env: Env, state: &State, error: &Error) {
    // A thread that is being terminated cannot throw, and must not find an old ID here.
    state.slots.set_bigint(0, -1);
    // SAFETY: the environment is live during the call.
    unsafe { to_js(error).throw_into(env.raw()) };
}

/// A plain `Error` with a `code`, which JavaScript turns into a `DriftflakeError`. Calling that
/// class from here would run JavaScript, on a stack that may be nearly full.
pub(crate) fn to_js(error: &Error) -> JsError<&'static str> {
    napi::Error::new(error.kind().name(), error.message()).into()
}

#[cold]
pub(crate) fn unexpected(error: napi::Error) -> Error {
    Error::new(ErrorKind::Internal, format!("a call to Node-API failed: {error}"))
}

#[cold]
pub(crate) fn invalid_argument(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidArgument, message)
}

impl<const N: usize> Call<'_, N> {
    #[inline]
    pub(crate) fn arg<T: FromNapiValue>(&self, position: usize) -> Result<T> {
        // SAFETY: the value belongs to this call.
        unsafe { T::from_napi_value(self.env.raw(), self.args[position]) }.map_err(unexpected)
    }

    #[inline]
    pub(crate) fn reply(&self, value: impl ToNapiValue) -> Reply {
        // SAFETY: the environment is live during the call.
        unsafe { ToNapiValue::to_napi_value(self.env.raw(), value) }.map_err(unexpected)
    }

    #[inline]
    pub(crate) fn index(&self) -> usize {
        // What is not a number leaves an index that no table has.
        let mut index = u32::MAX;
        // SAFETY: the value belongs to this call.
        unsafe { sys::napi_get_value_uint32(self.env.raw(), self.args[0], &mut index) };
        index as usize
    }

    #[inline]
    pub(crate) fn source(&self) -> Ref<'_, Source> {
        Ref::map(self.state.sources.borrow(), |all| &all[self.index()])
    }

    #[inline]
    pub(crate) fn layout(&self) -> Ref<'_, Layout> {
        Ref::map(self.state.layouts.borrow(), |all| &all[self.index()])
    }

    pub(crate) fn options(&self) -> Result<Builder> {
        Ok(self.arg::<Vec<(String, String)>>(0)?.into_iter().collect())
    }

    /// Reads a bigint, if it is one and fits.
    #[inline]
    pub(crate) fn bigint(&self, position: usize) -> Option<i64> {
        let (env, arg) = (self.env.raw(), self.args[position]);
        let (mut value, mut fits) = (0, false);
        // SAFETY: the value belongs to this call.
        unsafe { sys::napi_get_value_bigint_int64(env, arg, &mut value, &mut fits) };
        fits.then_some(value)
    }

    /// Reads an ID from a bigint, a string or a number.
    #[inline]
    pub(crate) fn id(&self, position: usize) -> Result<i64> {
        self.bigint(position).map_or_else(|| read_id(self.arg(position)?), Ok)
    }

    /// Lends the memory of a `BigInt64Array` to `write`, which cannot reach JavaScript.
    #[inline]
    pub(crate) fn with_buffer<T>(
        &self,
        position: usize,
        write: impl FnOnce(&mut [i64]) -> Result<T> + Send,
    ) -> Result<T> {
        let (env, arg) = (self.env.raw(), self.args[position]);
        let (mut kind, mut len, mut data) = (0, 0, null_mut());
        // SAFETY: the value belongs to this call, and the results that are null are optional.
        let status = unsafe {
            let (buffer, offset) = (null_mut(), null_mut());
            sys::napi_get_typedarray_info(env, arg, &mut kind, &mut len, &mut data, buffer, offset)
        };
        if status != sys::Status::napi_ok || kind != sys::TypedarrayType::bigint64_array {
            return Err(invalid_argument("the buffer to fill must be a BigInt64Array"));
        }
        if len == 0 {
            return write(&mut []);
        }
        // SAFETY: the array has `len` aligned items, and no JavaScript runs on this thread to detach
        // or shrink it. A shared one never shrinks, and `write` reads nothing from it.
        write(unsafe { std::slice::from_raw_parts_mut(data.cast(), len) })
    }
}

fn read_id(value: Unknown<'_>) -> Result<i64> {
    match value.get_type().map_err(unexpected)? {
        ValueType::Number => {
            let number = value.coerce_to_number().and_then(|number| number.get_double());
            driftflake::id_from_float(number.map_err(unexpected)?)
        }
        ValueType::String | ValueType::BigInt => {
            let text = value.coerce_to_string().and_then(|text| text.into_utf8()?.into_owned());
            driftflake::parse_id(&text.map_err(unexpected)?)
        }
        other => {
            let kind = other.to_string().to_lowercase();
            let message = format!("an ID is a bigint, a string or a number, not {kind}");
            Err(Error::new(ErrorKind::InvalidId, message))
        }
    }
}

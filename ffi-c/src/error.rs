//! Statuses and messages.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};

use driftflake::{Error, ErrorKind, Result};
use once_cell::race::OnceBox;

use crate::arguments::c_string;

/// The status of a call that succeeded. Any other is a `driftflake_error`.
pub const DRIFTFLAKE_OK: c_int = 0;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of a C function, and turns an error or a panic into its status.
#[inline]
pub(crate) fn guard(body: impl FnOnce() -> Result<()>) -> c_int {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => DRIFTFLAKE_OK,
        Ok(Err(error)) => record(error),
        Err(panic) => record_panic(panic),
    }
}

#[cold]
#[inline(never)]
pub(crate) fn record_panic(cause: Box<dyn Any + Send>) -> c_int {
    record(Error::from_panic(&*cause))
}

#[cold]
fn record(error: Error) -> c_int {
    // This fails only in a thread that is exiting.
    let _ = LAST_ERROR.try_with(|last| last.replace(c_string(error.message())));
    error.kind().number()
}

/// The message of this thread's last failed call, or "" if none has failed. It is valid until the
/// thread's next failure or its end.
#[unsafe(no_mangle)]
pub extern "C" fn driftflake_last_error() -> *const c_char {
    let message = LAST_ERROR.try_with(|last| last.borrow().as_ptr());
    message.unwrap_or(c"no message is kept while a thread exits".as_ptr())
}

/// The stable name of a status, such as "invalid_option". It is "ok" for 0, and "unknown" for a
/// number that is no status. The string lasts as long as the process.
#[unsafe(no_mangle)]
pub extern "C" fn driftflake_error_name(status: c_int) -> *const c_char {
    static NAMES: OnceBox<Vec<CString>> = OnceBox::new();
    let Some(index) = ErrorKind::ALL.iter().position(|kind| kind.number() == status) else {
        return if status == DRIFTFLAKE_OK { c"ok" } else { c"unknown" }.as_ptr();
    };
    let names = || Box::new(ErrorKind::ALL.iter().map(|kind| c_string(kind.name())).collect());
    NAMES.get_or_init(names)[index].as_ptr()
}

/// Whether a call that failed with this status can succeed later.
#[unsafe(no_mangle)]
pub extern "C" fn driftflake_error_is_retryable(status: c_int) -> bool {
    ErrorKind::ALL.iter().any(|kind| kind.number() == status && kind.is_retryable())
}

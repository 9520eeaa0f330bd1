//! The calls that generators and sequences share.

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use driftflake::{Attempt, Error, ErrorKind, Ids, Result, check_batch, uncancelled};

use crate::arguments::{self, required};
use crate::entries::{self, driftflake_entry};
use crate::error::{DRIFTFLAKE_OK, guard, record_panic};
use crate::handles::{self, Handle};

/// The way for any call that may wait.
#[cold]
#[inline(never)]
pub(crate) fn slowly<H: Handle, R>(
    handle: *mut H,
    action: impl FnMut(&H::Object) -> Result<R>,
) -> Result<R> {
    uncancelled(|| handles::with(handle, action))
}

#[inline(always)]
fn id_if_ready<H: Handle<Object: Ids>>(handle: *mut H) -> Option<i64> {
    // SAFETY: `next_id_if_ready` uses no handle, and no sleep, file or socket.
    unsafe {
        handles::peek(
            handle,
            #[inline(always)]
            |ids| ids.next_id_if_ready(),
        )
    }
}

pub(crate) fn open<H: Handle>(
    handle: Option<&mut MaybeUninit<*mut H>>,
    build: impl FnOnce() -> Result<H::Object>,
) -> c_int {
    guard(|| {
        required(handle, H::NAME)?.write(uncancelled(|| handles::insert(build()?))?);
        Ok(())
    })
}

#[inline]
pub(crate) fn next_id<H: Handle<Object: Ids>>(
    handle: *mut H,
    id: Option<&mut MaybeUninit<i64>>,
) -> c_int {
    // Apart from the rest, so that a call that finds an ID saves few registers.
    #[cold]
    #[inline(never)]
    fn wait<H: Handle<Object: Ids>>(handle: *mut H, id: Option<&mut MaybeUninit<i64>>) -> c_int {
        guard(|| {
            required(id, "id")?.write(slowly(handle, Ids::next_id)?);
            Ok(())
        })
    }

    let Some(id) = id else { return wait(handle, None) };
    match catch_unwind(AssertUnwindSafe(|| id_if_ready(handle))) {
        Ok(Some(ready)) => {
            id.write(ready);
            DRIFTFLAKE_OK
        }
        Ok(None) => wait(handle, Some(id)),
        Err(panic) => record_panic(panic),
    }
}

#[inline]
pub(crate) fn try_next_id<H: Handle<Object: Ids>>(
    handle: *mut H,
    id: Option<&mut MaybeUninit<i64>>,
    retry_after_us: Option<&mut MaybeUninit<i64>>,
) -> c_int {
    guard(|| {
        let id = required(id, "id")?;
        let ready = id_if_ready(handle).map(Attempt::Ready);
        match ready.map_or_else(|| slowly(handle, Ids::try_next_id), Ok)? {
            Attempt::Ready(ready) => {
                id.write(ready);
                Ok(())
            }
            Attempt::RetryAfter(wait) => {
                let wait_us = wait.as_nanos().div_ceil(1000).try_into().unwrap_or(i64::MAX);
                if let Some(retry_after_us) = retry_after_us {
                    retry_after_us.write(wait_us);
                }
                let message = format!("no ID is ready; try again in {wait_us} microseconds");
                Err(Error::new(ErrorKind::Timeout, message))
            }
        }
    })
}

/// # Safety
/// `buffer` is NULL, or has room for `count` IDs.
#[inline]
pub(crate) unsafe fn fill<H: Handle<Object: Ids>>(
    handle: *mut H,
    buffer: *mut i64,
    count: usize,
) -> c_int {
    guard(|| {
        // SAFETY: the caller has room for `count` IDs there, and filling only writes.
        let buffer = unsafe { arguments::buffer(buffer, check_batch(count)?, "buffer") }?;
        // SAFETY: `fill_ready` uses no handle, and no sleep, file or socket.
        let filled = unsafe { handles::peek(handle, |ids| ids.fill_ready(buffer).ok()) };
        let rest = &mut buffer[filled.unwrap_or(0)..];
        if filled.is_some() && rest.is_empty() {
            Ok(())
        } else {
            slowly(handle, |ids| ids.fill(rest))
        }
    })
}

pub(crate) fn status<H: Handle<Object: Ids>>(
    handle: *mut H,
    entries: Option<&mut MaybeUninit<*mut driftflake_entry>>,
) -> c_int {
    guard(|| {
        required(entries, "entries")?.write(entries::list(slowly(handle, Ids::status_entries)?));
        Ok(())
    })
}

pub(crate) fn close<H: Handle<Object: Ids>>(handle: *mut H) {
    uncancelled(|| {
        guard(|| {
            if let Some(ids) = handles::remove(handle) {
                ids.close();
            }
            Ok(())
        })
    });
}

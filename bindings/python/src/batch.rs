//! Many IDs in one call: as a list, or in a caller's buffer.
//!
//! IDs are made in private memory, a chunk at a time, and copied to a buffer. So Rust never holds a
//! reference that another thread can write through, and alignment does not matter.

use std::ffi::{CStr, c_char};
use std::fmt::Display;
use std::mem::DropGuard;

use driftflake::{Ids, check_batch};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::convert::Count;
use crate::errors::{exception, invalid_argument};
use crate::waiting;

const ID_BYTES: usize = size_of::<i64>();
/// Few enough to stay in the processor's cache until they are copied.
const CHUNK_IDS: usize = 4096;

pub fn list<'py>(source: &impl Ids, count: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
    let (py, count) = (count.py(), check_batch(Count(count)).map_err(exception)?);
    let mut chunk = vec![0; count.min(CHUNK_IDS)];
    waiting::fill(py, source, &mut chunk)?;
    let list = PyList::new(py, &chunk)?;
    for start in (CHUNK_IDS..count).step_by(CHUNK_IDS) {
        py.check_signals()?;
        chunk.truncate(count - start);
        waiting::fill(py, source, &mut chunk)?;
        chunk.iter().try_for_each(|id| list.append(id))?;
    }
    Ok(list)
}

pub fn fill(source: &impl Ids, buffer: &Bound<'_, PyAny>) -> PyResult<()> {
    let py = buffer.py();
    // pyo3's own buffer type refuses ctypes arrays, and NumPy's with no dimensions.
    let mut view = ffi::Py_buffer::new();
    // SAFETY: the thread is attached, and `view` stays in place until it is released.
    if unsafe { ffi::PyObject_GetBuffer(buffer.as_ptr(), &raw mut view, ffi::PyBUF_FULL_RO) } < 0 {
        return Err(refuse(buffer, PyErr::fetch(py).value(py)));
    }
    // While the view is held, the buffer can be neither resized nor freed.
    // SAFETY: the view was filled, and is released once, on this attached thread.
    let _held = DropGuard::new(&raw mut view, |view| unsafe { ffi::PyBuffer_Release(view) });

    let is_swapped = is_swapped(buffer, &view)?;
    if view.readonly != 0 {
        return Err(refuse(buffer, "it is read-only"));
    }
    let size = view.len.cast_unsigned();
    if !size.is_multiple_of(ID_BYTES) {
        return Err(refuse(buffer, format!("its {size} bytes are not a multiple of {ID_BYTES}")));
    }
    let count = check_batch(size / ID_BYTES).map_err(exception)?;
    if count == 0 {
        return waiting::fill(py, source, &mut []);
    }
    // SAFETY: the view is filled.
    if unsafe { ffi::PyBuffer_IsContiguous(&raw const view, b'C' as c_char) } == 0 {
        return Err(refuse(buffer, "it is not contiguous in C order"));
    }

    let mut chunk = vec![0; count.min(CHUNK_IDS)];
    for start in (0..count).step_by(CHUNK_IDS) {
        chunk.truncate(count - start);
        waiting::fill(py, source, &mut chunk)?;
        if is_swapped {
            chunk.iter_mut().for_each(|id| *id = id.swap_bytes());
        }
        // SAFETY: the view is `count` IDs of writable, contiguous memory, and the chunk ends within
        // them. It is copied as bytes, which need no alignment.
        unsafe {
            let place = view.buf.cast::<u8>().add(start * ID_BYTES);
            place.copy_from_nonoverlapping(chunk.as_ptr().cast(), chunk.len() * ID_BYTES);
        }
    }
    Ok(())
}

/// Whether the items are in the other byte order. Those that cannot hold an ID are refused.
fn is_swapped(buffer: &Bound<'_, PyAny>, view: &ffi::Py_buffer) -> PyResult<bool> {
    // SAFETY: a filled view's format is a string that lasts as long as it does, or null for bytes.
    let format = if view.format.is_null() { c"B" } else { unsafe { CStr::from_ptr(view.format) } };
    let (format, item_size) = (format.to_string_lossy(), view.itemsize.cast_unsigned());
    match (format.trim_start_matches(['@', '=', '<', '>', '!']), item_size) {
        ("B" | "c", 1) => Ok(false),
        ("q" | "Q" | "l" | "L" | "n" | "N", ID_BYTES) if cfg!(target_endian = "little") => {
            Ok(format.starts_with(['>', '!']))
        }
        ("q" | "Q" | "l" | "L" | "n" | "N", ID_BYTES) => Ok(format.starts_with('<')),
        _ => Err(refuse(buffer, format!("its items have format {format:?} and size {item_size}"))),
    }
}

#[cold]
fn refuse(buffer: &Bound<'_, PyAny>, cause: impl Display) -> PyErr {
    invalid_argument(format!(
        "cannot fill this {}: {cause}; give a writable, contiguous buffer of 64-bit integers, such \
         as numpy.empty(n, 'int64'), or of raw bytes",
        buffer.get_type().name().map_or_else(|_| "object".into(), |name| name.to_string())
    ))
}

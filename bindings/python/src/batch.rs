//! Many IDs in one call: as a list, or in a caller's buffer.
//!
//! IDs are made in private memory, a chunk at a time. For a buffer, a `memoryview` copies them
//! over. So Rust never holds a reference that another thread can write through, and alignment does
//! not matter.

use std::fmt::Display;

use driftflake::{Ids, check_batch};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList, PyMemoryView, PySlice, PyString};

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
    // While the view lives, the buffer can be neither resized nor freed.
    let view = PyMemoryView::from(buffer).map_err(|cause| refuse(buffer, cause.value(py)))?;
    let is_swapped = is_swapped(buffer, &view)?;
    if view.getattr(intern!(py, "readonly"))?.is_truthy()? {
        return Err(refuse(buffer, "it is read-only"));
    }
    let size: usize = view.getattr(intern!(py, "nbytes"))?.extract()?;
    if !size.is_multiple_of(ID_BYTES) {
        return Err(refuse(buffer, format!("its {size} bytes are not a multiple of {ID_BYTES}")));
    }
    if check_batch(size / ID_BYTES).map_err(exception)? == 0 {
        return waiting::fill(py, source, &mut []);
    }
    let bytes = view
        .call_method1(intern!(py, "cast"), (intern!(py, "B"),))
        .map_err(|_| refuse(buffer, "it is not contiguous in C order"))?;

    for start in (0..size).step_by(CHUNK_IDS * ID_BYTES) {
        let end = size.min(start + CHUNK_IDS * ID_BYTES);
        let chunk = PyBytes::new_with(py, end - start, |memory| {
            // Python aligns the contents of a bytes object as it does a pointer.
            let ids = bytemuck::cast_slice_mut::<u8, i64>(memory);
            waiting::fill(py, source, ids)?;
            if is_swapped {
                ids.iter_mut().for_each(|id| *id = id.swap_bytes());
            }
            Ok(())
        })?;
        if end - start == size {
            bytes.set_item(PySlice::full(py), chunk)?;
        } else {
            // `PySlice::new` would leak its bounds.
            bytes.set_item(py.get_type::<PySlice>().call1((start, end))?, chunk)?;
        }
    }
    Ok(())
}

/// Whether the items are in the other byte order. Those that cannot hold an ID are refused.
fn is_swapped(buffer: &Bound<'_, PyAny>, view: &Bound<'_, PyMemoryView>) -> PyResult<bool> {
    let py = view.py();
    let format = view.getattr(intern!(py, "format"))?.cast_into::<PyString>()?;
    let format = format.to_str()?;
    let item_size: usize = view.getattr(intern!(py, "itemsize"))?.extract()?;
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

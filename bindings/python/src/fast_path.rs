//! The calls that make one ID, as plain C functions. pyo3's wrapper keeps a thread-local count on
//! the way in and out, which costs about as much as making the ID.

use std::ffi::{CStr, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use driftflake::{Error, Ids};
use pyo3::ffi::{self, PyObject};
use pyo3::prelude::*;

use crate::errors::exception;
use crate::source::Source;

const DOC: &CStr = c"next_id($self)\n--\n\n\
Return an ID greater than all that this object gave before.\n\n\
It waits only when none is ready, and at most for `timeout`.";

/// Adds functions that take no arguments, each given as `"name": "docstring" => |py| …`.
macro_rules! add_functions {
    ($module:expr, { $($name:literal: $doc:literal => $body:expr,)* }) => {$({
        unsafe extern "C" fn function(_: *mut ffi::PyObject, _: *mut ffi::PyObject) -> *mut ffi::PyObject {
            // SAFETY: Python calls a function on an attached thread.
            $crate::fast_path::answer(unsafe { Python::assume_attached() }, $body)
        }
        let doc = concat!($name, "($module)\n--\n\n", $doc, "\0");
        $crate::fast_path::add_function($module, concat!($name, "\0"), doc, function)?;
    })*};
}
pub(crate) use add_functions;

/// `name` and `doc` end with NUL.
pub fn add_function(
    module: &Bound<'_, PyModule>,
    name: &'static str,
    doc: &'static str,
    function: ffi::PyCFunction,
) -> PyResult<()> {
    let [name, doc] = [name, doc].map(|text| CStr::from_bytes_until_nul(text.as_bytes()));
    let (name, home) = (name.expect("it has a NUL"), module.name()?);
    let definition = definition(name, doc.expect("it has a NUL"), function);
    // SAFETY: the definition lives for ever, and the call gives a new reference or sets an error.
    let function = unsafe {
        let function = ffi::PyCFunction_NewEx(definition, module.as_ptr(), home.as_ptr());
        Bound::from_owned_ptr_or_err(module.py(), function)
    };
    module.add(name.to_string_lossy(), function?)
}

/// Gives Python a function's result, or raises its error or panic.
#[inline]
pub fn answer<'py>(
    py: Python<'py>,
    body: impl FnOnce(Python<'py>) -> PyResult<Bound<'py, PyAny>>,
) -> *mut PyObject {
    catch_unwind(AssertUnwindSafe(|| body(py)))
        .unwrap_or_else(|panic| Err(exception(Error::from_panic(&*panic))))
        .map_or_else(
            |error| {
                Python::attach(|py| error.restore(py));
                std::ptr::null_mut()
            },
            Bound::into_ptr,
        )
}

fn definition(
    name: &'static CStr,
    doc: &'static CStr,
    function: ffi::PyCFunction,
) -> &'static mut ffi::PyMethodDef {
    Box::leak(Box::new(ffi::PyMethodDef {
        ml_name: name.as_ptr(),
        ml_meth: ffi::PyMethodDefPointer { PyCFunction: function },
        ml_flags: ffi::METH_NOARGS,
        ml_doc: doc.as_ptr(),
    }))
}

/// Adds a class to the module, with its `next_id`.
pub fn add_class<T: Source>(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<T>()?;
    let py = module.py();
    let class = py.get_type::<T>();
    let definition = definition(c"next_id", DOC, next_id::<T>);
    // SAFETY: the definition lives for ever, and the call gives a new reference or sets an error.
    let method = unsafe {
        Bound::from_owned_ptr_or_err(py, ffi::PyDescr_NewMethod(class.as_type_ptr(), definition))
    };
    class.setattr("next_id", method?)
}

unsafe extern "C" fn next_id<T: Source>(this: *mut PyObject, _: *mut PyObject) -> *mut PyObject {
    // SAFETY: Python calls a method on an attached thread, and its descriptor checks the type of
    // `this`, which the caller keeps alive.
    let source =
        unsafe { Borrowed::from_ptr(Python::assume_attached(), this).cast_unchecked::<T>() };
    match catch_unwind(AssertUnwindSafe(|| source.get().ids().next_id_if_ready())) {
        // SAFETY: the thread is attached.
        Ok(Some(id)) => unsafe { ffi::PyLong_FromLongLong(id) },
        // `__next__` waits, and reports any error. `PyIter_Next` would drop a `StopIteration`.
        // SAFETY: the thread is attached, and each `Source` has that slot, of that type.
        _ => unsafe {
            let slot = ffi::PyType_GetSlot(ffi::Py_TYPE(this), ffi::Py_tp_iternext);
            std::mem::transmute::<*mut c_void, ffi::iternextfunc>(slot)(this)
        },
    }
}

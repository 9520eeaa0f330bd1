//! Handles that are safe to use after they are closed, or while they are being closed.
//!
//! A handle is a serial number that is never reused, and not an address. A table maps the open ones
//! to their objects. Counting a reference on each call would cost more than the ID, so each thread
//! keeps references to the objects that it used last. A closed object is freed with the last of
//! those. Nothing takes a lock, so a fork cannot leave one held.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread::LocalKey;

use arc_swap::ArcSwapOption;
use driftflake::{Error, ErrorKind, Result, uncancelled};

use crate::arguments::null;
use crate::error::guard;

const KEPT_BY_A_THREAD: usize = 16;
const TABLE_PARTS: usize = 256;

/// It starts past the first pages, where some runtimes take any pointer for a corrupt one.
static NEXT_SERIAL: AtomicUsize = AtomicUsize::new(1 << 16);

/// The open objects of one type, by serial number. It is in parts, since each change copies one.
pub(crate) struct Table<T>([Part<T>; TABLE_PARTS]);

type Part<T> = ArcSwapOption<BTreeMap<usize, Arc<T>>>;

impl<T> Table<T> {
    pub(crate) const fn new() -> Self {
        Self([const { Part::const_empty() }; TABLE_PARTS])
    }

    fn part(&self, serial: usize) -> &Part<T> {
        &self.0[serial % TABLE_PARTS]
    }
}

/// The objects of one type that a thread used last. [`Release`] empties it, because a thread-local
/// with a destructor of its own is checked on each access.
pub(crate) struct Recent<T>(ManuallyDrop<[RefCell<Kept<T>>; KEPT_BY_A_THREAD]>);

type Kept<T> = Option<(usize, Arc<T>)>;

impl<T> Recent<T> {
    pub(crate) const fn new() -> Self {
        Self(ManuallyDrop::new([const { RefCell::new(None) }; KEPT_BY_A_THREAD]))
    }

    #[inline]
    fn slot(&self, serial: usize) -> &RefCell<Kept<T>> {
        &self.0[serial % KEPT_BY_A_THREAD]
    }
}

/// Empties a thread's [`Recent`] when the thread exits.
pub(crate) struct Release<H: Handle>(pub(crate) PhantomData<H>);

impl<H: Handle> Drop for Release<H> {
    fn drop(&mut self) {
        (0..KEPT_BY_A_THREAD).for_each(|serial| change_slot::<H>(serial, Option::take));
    }
}

/// An opaque C type, a pointer to which is a handle.
pub(crate) trait Handle: Sized + 'static {
    type Object: 'static;
    const NAME: &str;

    fn table() -> &'static Table<Self::Object>;
    fn recent() -> &'static LocalKey<Recent<Self::Object>>;
    fn release() -> &'static LocalKey<Release<Self>>;
}

/// Implements [`Handle`]. Statics cannot be generic, so each type gets its own here.
macro_rules! handle {
    ($handle:ty, $object:ty, $name:literal) => {
        const _: () = {
            use std::thread::LocalKey;
            use $crate::handles::{Handle, Recent, Release, Table};

            static TABLE: Table<$object> = Table::new();
            thread_local! {
                static RECENT: Recent<$object> = const { Recent::new() };
                static RELEASE: Release<$handle> = const { Release(std::marker::PhantomData) };
            }

            impl Handle for $handle {
                type Object = $object;
                const NAME: &str = $name;

                fn table() -> &'static Table<$object> {
                    &TABLE
                }
                #[inline]
                fn recent() -> &'static LocalKey<Recent<$object>> {
                    &RECENT
                }
                fn release() -> &'static LocalKey<Release<Self>> {
                    &RELEASE
                }
            }
        };
    };
}
pub(crate) use handle;

pub(crate) fn insert<H: Handle>(object: H::Object) -> Result<*mut H> {
    let serial = NEXT_SERIAL.try_update(Relaxed, Relaxed, |serial| serial.checked_add(1));
    let serial = serial.map_err(|_| {
        Error::new(ErrorKind::State, "this process has used up its handles; restart it")
    })?;
    let object = Arc::new(object);
    H::table().part(serial).rcu(|table| {
        let mut table = table.as_deref().cloned().unwrap_or_default();
        table.insert(serial, object.clone());
        Some(Arc::new(table))
    });
    Ok(ptr::without_provenance_mut(serial))
}

/// Ends a handle. Returns its object, unless it had already ended.
pub(crate) fn remove<H: Handle>(handle: *const H) -> Option<Arc<H::Object>> {
    let serial = handle.addr();
    change_slot::<H>(serial, |slot| slot.take_if(|(kept, _)| *kept == serial));
    let before = H::table().part(serial).rcu(|table| {
        let mut table = table.as_deref().cloned().unwrap_or_default();
        table.remove(&serial);
        (!table.is_empty()).then(|| Arc::new(table))
    });
    before?.get(&serial).cloned()
}

/// Ends a handle whose object needs no closing.
pub(crate) fn release<H: Handle>(handle: *const H) {
    guard(|| {
        remove(handle);
        Ok(())
    });
}

/// Calls `action` with a handle's object, if this thread has it at hand. It writes nothing, which
/// matters beside an atomic add.
///
/// # Safety
/// `action` must not use a handle, nor sleep or use a file or socket: a coroutine library could
/// then run code that uses one.
#[inline(always)]
pub(crate) unsafe fn peek<H: Handle, R>(
    handle: *const H,
    action: impl FnOnce(&H::Object) -> Option<R>,
) -> Option<R> {
    let serial = handle.addr();
    // SAFETY: the slot lasts as long as this thread. Only `change_slot` changes it, on this thread,
    // and that neither calls this function nor, by the caller's promise, runs in `action`.
    let slot = unsafe { &*H::recent().with(|recent| recent.slot(serial).as_ptr()) };
    action(&slot.as_ref().filter(|(kept, _)| *kept == serial)?.1)
}

/// Calls `action` with a handle's object, which stays alive even if another thread closes it.
#[inline]
pub(crate) fn with<H: Handle, R>(
    handle: *const H,
    mut action: impl FnMut(&H::Object) -> Result<R>,
) -> Result<R> {
    let serial = handle.addr();
    let result = H::recent().with(|recent| match &*recent.slot(serial).borrow() {
        Some((kept, object)) if *kept == serial => Some(action(object)),
        _ => None,
    });
    result.unwrap_or_else(|| action(&*look_up(handle)?))
}

#[cold]
fn look_up<H: Handle>(handle: *const H) -> Result<Arc<H::Object>> {
    if handle.is_null() {
        return Err(null(H::NAME));
    }
    let serial = handle.addr();
    let object =
        H::table().part(serial).load().as_ref().and_then(|table| table.get(&serial).cloned());
    let object = object.ok_or_else(|| {
        Error::new(ErrorKind::Closed, format!("the {} is closed; open a new one", H::NAME))
    })?;
    // A thread that is exiting keeps nothing, and looks the handle up on each call.
    if H::release().try_with(|_| ()).is_ok() {
        change_slot::<H>(serial, |slot| slot.replace((serial, object.clone())));
    }
    Ok(object)
}

/// Changes this thread's slot for a serial number, unless a sleeping coroutine is using it. What
/// `change` takes out is dropped afterwards, since that may block.
fn change_slot<H: Handle>(
    serial: usize,
    change: impl FnOnce(&mut Kept<H::Object>) -> Kept<H::Object>,
) {
    H::recent().with(|recent| {
        let taken = recent.slot(serial).try_borrow_mut().map(|mut slot| change(&mut slot));
        if let Ok(Some(taken)) = taken {
            uncancelled(|| drop(taken));
        }
    });
}

//! Takes C's pointers in, and keeps panics from going out.

use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::engine::Engine;
use crate::status::{Fault, Result, Status};
use crate::types::{Pose, Setting};

/// A map, a robot's options, and the memory of the searches. One thread may use it at a time.
pub struct Planner {
    pub(crate) engine: Engine,
    pub(crate) message: CString,
    /// Keeps alive the other strings that the last call handed out.
    pub(crate) lent: Vec<CString>,
    /// The same for the cells of a mask.
    pub(crate) lent_values: Vec<i8>,
}

/// A path. It does not depend on the planner that made it.
pub struct Path {
    pub(crate) poses: Vec<Pose>,
    pub(crate) plan: wideberth_core::Plan,
}

impl Planner {
    pub(crate) fn into_handle(engine: Engine) -> *mut Self {
        Box::into_raw(Box::new(Self::new(engine)))
    }

    pub(crate) fn new(engine: Engine) -> Self {
        Self { engine, message: CString::default(), lent: Vec::new(), lent_values: Vec::new() }
    }

    pub(crate) fn lend(&mut self, text: &str) -> *const c_char {
        let text = c_string(text);
        let pointer = text.as_ptr();
        self.lent.push(text);
        pointer
    }
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

/// Runs a call that gives its message or its fault.
pub(crate) fn guarded(
    planner: Option<&mut Planner>,
    call: impl FnOnce(&mut Engine) -> Result<String>,
) -> Status {
    let Some(planner) = planner else { return Status::InvalidInput };
    let (status, message) = match catch_unwind(AssertUnwindSafe(|| call(&mut planner.engine))) {
        Ok(Ok(message)) => (Status::Ok, message),
        Ok(Err(Fault { status, message })) => (status, message),
        Err(_) => {
            planner.engine.forget_map();
            (Status::InternalError, "the planner crashed; please report this bug".into())
        }
    };
    planner.message = c_string(&message);
    status
}

/// The same for a call that replaces the map.
pub(crate) fn replacing_map(
    planner: Option<&mut Planner>,
    call: impl FnOnce(&mut Engine) -> Result<()>,
) -> Status {
    guarded(planner, |engine| {
        call(engine).map(|()| String::new()).inspect_err(|_| engine.forget_map())
    })
}

pub(crate) fn null(name: &str) -> Fault {
    Fault::invalid(format!("`{name}` is NULL"))
}

/// # Safety
/// `items` is NULL, or points to `count` items.
pub(crate) unsafe fn slice<'a, T>(name: &str, items: *const T, count: usize) -> Result<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if items.is_null() => Err(null(name)),
        _ => Ok(unsafe { std::slice::from_raw_parts(items, count) }),
    }
}

/// # Safety
/// `text` is NULL, or ends with a zero.
pub(crate) unsafe fn text<'a>(name: &str, text: *const c_char) -> Result<&'a str> {
    if text.is_null() {
        return Err(null(name));
    }
    unsafe { CStr::from_ptr(text) }
        .to_str()
        .map_err(|_| Fault::invalid(format!("`{name}` is not UTF-8")))
}

/// The name and the value of each setting.
///
/// # Safety
/// As for [`slice()`], and for [`text`] on each of their strings.
pub(crate) unsafe fn texts<'a>(
    settings: *const Setting,
    count: usize,
) -> Result<Vec<(&'a str, Option<&'a str>)>> {
    let read = |setting: &Setting| {
        let name = unsafe { text("name", setting.name) }?;
        let value = (!setting.value.is_null()).then(|| unsafe { text(name, setting.value) });
        Ok((name, value.transpose()?))
    };
    unsafe { slice("settings", settings, count) }?.iter().map(read).collect()
}

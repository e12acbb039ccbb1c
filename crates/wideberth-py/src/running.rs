//! Runs work without the GIL, and stops it at Ctrl-C.

use std::process;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use wideberth_core::Cancel;

/// Looking for signals takes the GIL, so it is done only this often.
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);

fn is_forked() -> bool {
    static FIRST_PROCESS: LazyLock<u32> = LazyLock::new(process::id);
    process::id() != *FIRST_PROCESS
}

/// A forked process, as of `multiprocessing`, has rayon's pool but not its threads, and would wait
/// for them for ever. It gets a pool of its own.
fn on_live_threads<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static OF_A_FORK: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    if !is_forked() {
        return work();
    }
    let process = process::id();
    let mut slot = OF_A_FORK.lock().unwrap_or_else(PoisonError::into_inner);
    slot.take_if(|(owner, _)| *owner != process);
    let start = || ThreadPoolBuilder::new().build().expect("threads can be started");
    let (_, pool) = *slot.get_or_insert_with(|| (process, Box::leak(Box::new(start()))));
    drop(slot);
    pool.install(work)
}

/// For work that is too short to hand to another thread.
pub(crate) fn here<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(Cancel) -> T + Send + 'static,
) -> PyResult<T> {
    // A fork's work must run in its own pool, where no signal is heard.
    if is_forked() {
        return aside(py, work);
    }
    let raised = Arc::new(Mutex::new(None));
    let slot = Arc::clone(&raised);
    let looked_at = Mutex::new(Instant::now());
    let is_interrupted = move || {
        let mut looked_at = looked_at.lock().unwrap_or_else(PoisonError::into_inner);
        if looked_at.elapsed() < BETWEEN_LOOKS {
            return false;
        }
        *looked_at = Instant::now();
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        *slot = Python::try_attach(|py| py.check_signals().err()).flatten();
        slot.is_some()
    };
    let result = py.detach(|| work(Cancel::when(is_interrupted)));
    let raised = raised.lock().unwrap_or_else(PoisonError::into_inner).take();
    raised.map_or(Ok(result), Err)
}

/// Python hears signals only on its main thread, so long work runs on another. After Ctrl-C it
/// winds down by itself.
pub(crate) fn aside<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(Cancel) -> T + Send + 'static,
) -> PyResult<T> {
    let cancel = Cancel::default();
    let flag = cancel.clone();
    let (sender, mut receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || drop(sender.send(on_live_threads(|| work(flag)))))?;
    loop {
        let waiting = &mut receiver;
        match py.detach(move || waiting.recv_timeout(BETWEEN_LOOKS)) {
            Ok(result) => return Ok(result),
            Err(RecvTimeoutError::Timeout) => {
                py.check_signals().inspect_err(|_| cancel.cancel())?
            }
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("the planner crashed; please report this bug"));
            }
        }
    }
}

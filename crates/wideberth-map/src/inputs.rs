//! Keeps a program from overwriting a file that it reads.
//!
//! A map names its image, and a scenario its map, so only the readers know all of a command's
//! inputs. They note each here, and every writer asks first.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::Error;

/// By their real paths, so that links and `..` hide nothing.
#[derive(Default)]
struct Files {
    inputs: BTreeSet<PathBuf>,
    outputs: BTreeSet<PathBuf>,
}

/// `None` until the program asks for it: a library's user may well edit a map in place.
static FILES: Mutex<Option<Files>> = Mutex::new(None);

fn files() -> std::sync::MutexGuard<'static, Option<Files>> {
    FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now on, this process does not overwrite a file that it has read. To name its `outputs`
/// here makes such a clash an error at once, before any work.
pub fn spare_inputs<P: AsRef<Path>>(outputs: impl IntoIterator<Item = P>) {
    let real = outputs.into_iter().filter_map(|path| real_path(path.as_ref()));
    files().get_or_insert_default().outputs.extend(real);
}

/// Notes a file that is about to be read. It is refused if it was named as an output.
pub fn note_input(path: &Path) -> Result<(), Error> {
    let mut files = files();
    let Some(files) = files.as_mut() else { return Ok(()) };
    let Some(real) = real_path(path) else { return Ok(()) };
    if files.outputs.contains(&real) {
        return Err(clash(path));
    }
    files.inputs.insert(real);
    Ok(())
}

/// Refuses a file that has been read.
pub fn check_output(path: &Path) -> Result<(), Error> {
    let is_read = |files: &Files| real_path(path).is_some_and(|real| files.inputs.contains(&real));
    if files().as_ref().is_some_and(is_read) { Err(clash(path)) } else { Ok(()) }
}

/// `None` for what cannot be lost: a file that is not there, a pipe or a device.
fn real_path(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().filter(|real| real.is_file())
}

fn clash(path: &Path) -> Error {
    Error::new(path, "is an input, and the output would overwrite it; choose another name for that")
}

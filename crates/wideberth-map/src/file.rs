use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use chardetng::EncodingDetector;

use crate::{Error, check_output, note_input};

/// Reads a text file of at most `limit_mib` MiB, however it was saved: as UTF-8, as UTF-16 with
/// a byte order mark, or in a code page such as Windows-1252, and with any line ends. The result has `\n` alone.
pub fn read_text(path: &Path, limit_mib: u64) -> Result<String, Error> {
    let unreadable = |error| Error::new(path, format!("cannot be read: {error}"));
    let too_large = || Error::new(path, format!("is larger than the limit of {limit_mib} MiB"));
    note_input(path)?;
    let file = File::open(path).map_err(unreadable)?;
    let limit = limit_mib << 20;
    if file.metadata().map_err(unreadable)?.len() > limit {
        return Err(too_large());
    }
    // A pipe has no length to check.
    let mut bytes = Vec::new();
    if file.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64 > limit {
        return Err(too_large());
    }
    let text = decode(&bytes);
    if text.contains('\0') {
        return Err(Error::new(
            path,
            "is not text, or is UTF-16 without a byte order mark; save it as UTF-8",
        ));
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

fn decode(bytes: &[u8]) -> String {
    let mut detector = EncodingDetector::new();
    detector.feed(bytes, true);
    detector.guess(None, true).decode(bytes).0.into()
}

/// Writes a file whole or not at all, and makes its folder if need be.
pub fn write_atomically(path: &Path, contents: &[u8]) -> Result<(), Error> {
    let write = || -> std::io::Result<()> {
        // Renaming over a device or a pipe would replace it, and over a link would cut it.
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        if target.metadata().is_ok_and(|existing| !existing.is_file()) {
            return std::fs::write(path, contents);
        }
        // The draft has no name until it is whole, so a run that is killed leaves nothing behind.
        let mut draft = AtomicWriteFile::open(&target)?;
        draft.write_all(contents)?;
        draft.commit()
    };
    let unwritable = |error| Error::new(path, format!("cannot be written: {error}"));
    // First, since a path through a new folder and `..` may lead to an input.
    std::fs::create_dir_all(path.parent().unwrap_or(Path::new(""))).map_err(unwritable)?;
    check_output(path)?;
    write().map_err(unwritable)
}

pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

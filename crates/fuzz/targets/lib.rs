//! What the fuzz targets share.

use std::path::PathBuf;

/// Writes `contents` to a file of this name, in a folder of this process's own.
pub fn file(name: &str, contents: &[u8]) -> PathBuf {
    let folder = std::env::temp_dir().join(format!("wideberth-fuzz-{}", std::process::id()));
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join(name), contents).unwrap();
    folder.join(name)
}

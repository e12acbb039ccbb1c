//! Site files, with their tests.
#![no_main]

use wideberth_settings::SiteFile;
use wideberth_site::Tests;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let path = wideberth_fuzz::file("a.yaml", data);
    let _ = SiteFile::read(&path).and_then(|site| Tests::of(&site)?.count());
});

//! The node's parameter files, and Nav2's.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let _ = wideberth_settings::Settings::from_file(&wideberth_fuzz::file("a.yaml", data));
});

//! Graph files.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let _ = wideberth_map::read_graph(wideberth_fuzz::file("a.yaml", data));
});

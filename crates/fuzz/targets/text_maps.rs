//! Moving AI maps and ASCII art.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    for name in ["a.map", "a.txt"] {
        let _ = wideberth_map::read_map(wideberth_fuzz::file(name, data));
    }
});

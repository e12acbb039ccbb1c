//! Graph files: ours, and the lanes of Nav2, Open-RMF and LIF.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    for name in ["a.yaml", "a.json"] {
        let _ = wideberth_map::read_graph(wideberth_fuzz::file(name, data));
    }
});

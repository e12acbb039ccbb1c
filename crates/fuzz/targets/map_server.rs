//! A map's YAML, then a zero byte, then its image `a.pgm`.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut parts = data.splitn(2, |&byte| byte == 0);
    let yaml = wideberth_fuzz::file("a.yaml", parts.next().unwrap_or_default());
    wideberth_fuzz::file("a.pgm", parts.next().unwrap_or_default());
    let _ = wideberth_map::read_map(yaml);
});

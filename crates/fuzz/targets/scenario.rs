//! Scenario files.
#![no_main]

#[allow(dead_code, reason = "only the parser runs here")]
#[path = "../../wideberth-cli/src/scenario/file.rs"]
mod file;
#[allow(dead_code, reason = "only the parser runs here")]
#[path = "../../wideberth-cli/src/scenario/robot.rs"]
mod robot;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let path = wideberth_fuzz::file("a.yaml", data);
    let _ = file::File::read(&path).map(|scenario| scenario.cases(&path).map(drop));
});

//! Queries, paths, places and jobs.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let csv = wideberth_fuzz::file("a.csv", data);
    let _ = wideberth_map::read_queries(&csv, &[], drop);
    let _ = wideberth_map::read_path(&csv, drop);
    let _ = wideberth_map::read_places(&csv, drop);
    let station = wideberth_core::Station::new("office", Default::default(), false);
    let _ = wideberth_map::read_jobs(&csv, &[station], drop);
    let _ = wideberth_map::read_queries(wideberth_fuzz::file("a.scen", data), &[], drop);
});

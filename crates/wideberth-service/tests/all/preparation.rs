//! When the landmark tables are built, and how long they last.

use crate::common::*;

fn is_prepared(bench: &Bench) -> bool {
    bench.service.costmap().unwrap().is_prepared()
}

fn run_background(bench: &mut Bench) {
    std::mem::take(&mut bench.background).into_iter().for_each(|job| bench.run(job));
}

/// Someone walks away from the lidar, so each scan marks cells and clears others.
fn scans(bench: &mut Bench, steps: std::ops::Range<u8>) {
    for step in steps {
        bench.see(0, [1.0, 3.0, 0.2], &face(1.6 + 0.05 * f64::from(step), 2.8, 3.2, 0.2));
        bench.wait(0.1);
    }
}

#[test]
fn tables_are_built_once_under_a_running_lidar_and_stay() {
    let mut bench = Bench::with_lidar("");
    run_background(&mut bench);
    scans(&mut bench, 0..15);
    assert!(!is_prepared(&bench));
    assert_eq!(bench.background.len(), 1);
    run_background(&mut bench);
    scans(&mut bench, 15..16);
    assert!(is_prepared(&bench));
    bench.background.clear();
    scans(&mut bench, 16..30);
    assert!(is_prepared(&bench) && bench.background.is_empty());
}

#[test]
fn tables_are_built_again_when_a_wall_of_the_map_goes() {
    let mut bench = Bench::with_lidar("");
    for walls in [&[[3.0, 0.0, 3.2, 2.0]][..], &[]] {
        bench.map(room(walls));
        assert!(!is_prepared(&bench));
        bench.wait(1.0);
        run_background(&mut bench);
        assert!(is_prepared(&bench));
    }
}

#[test]
fn the_fast_search_gets_no_tables() {
    for (planner, is_wanted) in [("", true), ("GridBased.algorithm: fast", false)] {
        let mut bench = Bench::without_map("", planner);
        bench.map(room(&[]));
        bench.wait(1.0);
        run_background(&mut bench);
        assert_eq!(is_prepared(&bench), is_wanted);
    }
}

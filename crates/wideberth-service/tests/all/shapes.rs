//! Robots with a shape in the service.

use crate::common::*;
use wideberth_core::*;
use wideberth_service::*;

/// A wall across the room, with a door 0.8 m wide.
const DOOR: [Box2; 2] = [[2.9, 0.0, 3.1, 2.6], [2.9, 3.4, 3.1, 6.0]];

fn with_footprint(planner: &str) -> Bench {
    let footprint = "footprint: '[[0.45, 0.3], [-0.45, 0.3], [-0.45, -0.3], [0.45, -0.3]]'";
    let mut bench =
        Bench::without_map(&format!("plugins: [static_layer], {MAP}, {footprint}"), planner);
    bench.map(room(&DOOR));
    bench
}

fn stamped(poses: &[Pose]) -> Vec<Stamped> {
    poses.iter().map(|&pose| Stamped::flat("map", pose)).collect()
}

#[test]
fn validity_sweeps_the_polygon_and_follows_a_footprint_that_changes() {
    let mut bench = with_footprint("");
    let plan = bench.plan(5.0, 3.0).unwrap();
    assert_eq!(bench.first_unsafe_pose(&stamped(&plan.path.poses)).unwrap(), None);
    let sideways: Vec<_> = plan.path.positions().map(|at| Pose::new(at.x, at.y, 1.57)).collect();
    let fault = bench.first_unsafe_pose(&stamped(&sideways)).unwrap().unwrap();
    assert!((sideways[fault].position.x - 2.6).abs() < 0.08, "{:?}", sideways[fault]);

    bench.send(Event::Footprint(vec![[0.6, 0.45], [-0.6, 0.45], [-0.6, -0.45], [0.6, -0.45]]));
    assert!(bench.first_unsafe_pose(&stamped(&plan.path.poses)).unwrap().is_some());
    let refusal = bench.plan(5.0, 3.0).unwrap_err().to_string();
    assert!(refusal.contains("needs 0.90 m"), "{refusal}");
}

#[test]
fn a_car_that_follows_its_plans_keeps_its_cusps_and_its_paths_stay_valid() {
    let mut bench = with_footprint(
        "GridBased.plugin: nav2_smac_planner::SmacPlannerHybrid, \
         GridBased.minimum_turning_radius: 1.2, GridBased.motion_model_for_search: REEDS_SHEPP",
    );
    bench.place("base_link", [1.5, 2.0, 0.0], 3.1);
    let mut plan = bench.plan(1.5, 3.0).unwrap();
    assert!(!plan.path.cusps().is_empty());
    while plan.path.poses.len() > 8 {
        let reached = plan.path.poses[5];
        bench.place("base_link", [reached.position.x, reached.position.y, 0.0], reached.yaw);
        assert_eq!(bench.first_unsafe_pose(&stamped(&plan.path.poses)).unwrap(), None);
        let next = bench.plan(1.5, 3.0).unwrap();
        assert!(
            next.length < plan.length && next.path.cusps().len() <= plan.path.cusps().len(),
            "{next} after {plan}"
        );
        plan = next;
    }
}

#[test]
fn a_robot_that_turns_on_the_spot_gets_a_path_from_its_new_yaw() {
    let mut bench =
        Bench::alone("footprint: '[[0.4, 0.2], [-0.1, 0.0], [0.4, -0.2]]', drive: differential");
    bench.map(room(&[]));
    bench.place("base_link", [1.0, 3.0, 0.0], 0.0);
    bench.send(Event::Goal { robot: 0, pose: at(5.0, 3.0) });
    bench.place("base_link", [1.0, 3.0, 0.0], 2.0);
    bench.wait(2.0);
    let plan = bench.routes.last().unwrap().result.as_ref().unwrap();
    assert!((plan.path.poses[0].yaw - 2.0).abs() < 1e-9);
}

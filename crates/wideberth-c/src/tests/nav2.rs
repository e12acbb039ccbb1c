//! The planner as the plugin drives it, in a room of 6 m by 4 m with a wall across it at x = 3.

use std::f64::consts::TAU;

use wideberth_core::{Cancel, CellRect, Geometry, Plan};
use wideberth_nav2::cost::{INSCRIBED, LETHAL, UNKNOWN};
use wideberth_settings::{CostmapRobot, Level};

use super::mirror::inflated;
use crate::boundary::{Planner, guarded};
use crate::engine::Engine;
use crate::inflation::Inflation;
use crate::mirror::Costs;
use crate::options::Options;
use crate::status::{Result, Status};
use crate::types::Pose;

pub(super) const WEST: Pose = Pose { x: 1.0, y: 1.0, yaw: 0.0 };
pub(super) const EAST: Pose = Pose { x: 5.0, y: 1.0, yaw: 0.0 };
/// Both are 0.8 m wide.
pub(super) const SOUTH_DOOR: CellRect = CellRect { xs: 60..61, ys: 12..28 };
pub(super) const NORTH_DOOR: CellRect = CellRect { xs: 60..61, ys: 52..68 };

pub(super) const INFLATION: Inflation =
    Inflation { inscribed_radius: 0.225, radius: 0.7, scaling: 3.0 };

pub(super) struct Nav2 {
    pub(super) engine: Engine,
    pub(super) map: Vec<u8>,
    pub(super) layers: Vec<u8>,
    pub(super) robot: CostmapRobot,
}

pub(super) fn room() -> Geometry {
    Geometry::new(120, 80, 0.05, Default::default()).unwrap()
}

pub(super) fn paint<T: Copy>(costs: &mut [T], rect: &CellRect, cost: T) {
    rect.cells().for_each(|cell| costs[cell.y * 120 + cell.x] = cost);
}

pub(super) fn round(radius: f64) -> Vec<[f64; 2]> {
    (0..16)
        .map(|corner| f64::from(corner) * TAU / 16.0)
        .map(|angle| [radius * angle.cos(), radius * angle.sin()])
        .collect()
}

pub(super) fn goes_north(plan: &Plan) -> bool {
    plan.path.positions().any(|at| at.y > 2.5)
}

impl Nav2 {
    pub(super) fn new(options: &[(&str, &str)]) -> Self {
        let mut map = vec![0; 120 * 80];
        paint(&mut map, &CellRect { xs: 60..61, ys: 0..80 }, LETHAL);
        paint(&mut map, &SOUTH_DOOR, 0);
        paint(&mut map, &NORTH_DOOR, 0);
        let mut robot = CostmapRobot::default();
        robot.footprint = round(0.22);
        robot.padding = 0.01;
        robot.inflation = Some([0.7, 3.0]);
        let engine = Engine::new(Options::for_nav2("GridBased").unwrap());
        let mut nav2 = Self { engine, layers: map.clone(), map, robot };
        nav2.set(options).unwrap();
        nav2
    }

    pub(super) fn set(&mut self, options: &[(&str, &str)]) -> Result<()> {
        self.engine.set_options(
            &options.iter().map(|&(name, text)| (name, Some(text))).collect::<Vec<_>>(),
        )
    }

    fn copy(&mut self) -> Result<()> {
        self.copy_costs(&inflated(&self.layers, &room(), &INFLATION), INFLATION)
    }

    fn copy_costs(&mut self, all: &[u8], inflation: Inflation) -> Result<()> {
        let static_layer = Some(&self.map[..]);
        let costs = Costs { geometry: room(), inflation, all, static_layer, marking_layers: &[] };
        self.engine.set_costmap(&costs, self.robot.clone())
    }

    fn plan(&mut self, start: Pose, goal: Pose) -> Result<Plan> {
        self.copy()?;
        self.engine.plan(start, &[], goal, None)
    }

    fn status(&mut self, start: Pose, goal: Pose) -> Status {
        self.plan(start, goal).map_or_else(|fault| fault.status, |_| Status::Ok)
    }

    fn warnings(&mut self) -> Vec<String> {
        let notices = std::iter::from_fn(|| self.engine.next_notice());
        notices.filter(|(level, _)| *level != Level::Info).map(|(_, text)| text).collect()
    }
}

#[test]
fn a_round_footprint_is_a_padded_disc_that_follows_obstacles_as_they_come_and_go() {
    let mut nav2 = Nav2::new(&[("use_astar", "false"), ("allow_unknown", "true")]);
    let plan = nav2.plan(WEST, EAST).unwrap();
    assert!(plan.outline().is_none() && !goes_north(&plan));
    assert!((nav2.engine.options().profile.costmap.robot.radius - 0.23).abs() < 1e-9);
    assert_eq!(nav2.warnings(), [""; 0]);
    paint(&mut nav2.layers, &SOUTH_DOOR, LETHAL);
    assert!(goes_north(&nav2.plan(WEST, EAST).unwrap()));
    paint(&mut nav2.layers, &SOUTH_DOOR, 0);
    assert!(!goes_north(&nav2.plan(WEST, EAST).unwrap()));
}

#[test]
fn an_unchanged_costmap_is_not_inflated_again_and_its_route_is_kept_without_a_search() {
    let mut nav2 = Nav2::new(&[]);
    paint(&mut nav2.layers, &SOUTH_DOOR, LETHAL);
    assert!(nav2.plan(WEST, EAST).unwrap().expanded > 0);
    let before = nav2.engine.prepare().unwrap();
    assert_eq!(nav2.plan(WEST, EAST).unwrap().expanded, 0);
    assert!(nav2.engine.prepare().unwrap().is_same(&before));
}

#[test]
fn the_footprint_may_change_between_two_calls() {
    let mut nav2 = Nav2::new(&[]);
    assert_eq!(nav2.status(WEST, EAST), Status::Ok);
    nav2.robot.footprint = round(0.54);
    let fault = nav2.plan(WEST, EAST).unwrap_err();
    assert!(fault.status == Status::NoPath && fault.message.contains("0.80 m"), "{fault:?}");
    nav2.robot.footprint = vec![[0.45, 0.3], [-0.45, 0.3], [-0.45, -0.3], [0.45, -0.3]];
    let width = nav2.plan(WEST, EAST).unwrap().outline().unwrap().width();
    assert!((width - 0.62).abs() < 1e-9);
}

#[test]
fn only_the_map_makes_an_end_blocked_so_that_sensed_obstacles_lead_to_recoveries() {
    let mut nav2 = Nav2::new(&[("tolerance", "0")]);
    let in_the_wall = Pose { x: 3.025, y: 2.0, yaw: 0.0 };
    let outside = Pose { x: 9.0, ..WEST };
    assert_eq!(nav2.status(in_the_wall, EAST), Status::StartBlocked);
    assert_eq!(nav2.status(WEST, in_the_wall), Status::GoalBlocked);
    assert_eq!(nav2.status(outside, EAST), Status::StartOutsideMap);
    assert_eq!(nav2.status(WEST, outside), Status::GoalOutsideMap);
    assert_eq!(nav2.status(WEST, Pose { x: f64::NAN, ..EAST }), Status::InvalidInput);
    paint(&mut nav2.layers, &CellRect { xs: 95..105, ys: 15..25 }, LETHAL);
    assert_eq!(nav2.status(WEST, EAST), Status::NoPath);
}

#[test]
fn the_soft_costs_of_a_users_layer_and_unknown_space_turn_the_path() {
    let stretch = CellRect { xs: 35..85, ys: 0..36 };
    for (cost, options) in [(250, &[][..]), (UNKNOWN, &[("allow_unknown", "false")])] {
        let mut nav2 = Nav2::new(options);
        paint(&mut nav2.layers, &stretch, cost);
        nav2.layers
            .iter_mut()
            .zip(&nav2.map)
            .filter(|(_, map)| **map == LETHAL)
            .for_each(|(cost, _)| *cost = LETHAL);
        assert!(goes_north(&nav2.plan(WEST, EAST).unwrap()), "{cost}");
    }
}

#[test]
fn a_cost_of_253_from_a_users_layer_still_blocks_once_the_obstacle_beside_it_has_gone() {
    let mut nav2 = Nav2::new(&[]);
    paint(&mut nav2.layers, &SOUTH_DOOR, INSCRIBED);
    paint(&mut nav2.layers, &NORTH_DOOR, INSCRIBED);
    let beside = CellRect { xs: 61..62, ys: 0..80 };
    for cost in [LETHAL, 0] {
        paint(&mut nav2.layers, &beside, cost);
        assert_eq!(nav2.status(WEST, EAST), Status::NoPath, "{cost}");
    }
}

#[test]
fn allow_unknown_keeps_unknown_space_closed_and_a_failure_says_so() {
    let mut nav2 = Nav2::new(&[("allow_unknown", "false"), ("unknown", "avoid")]);
    paint(&mut nav2.layers, &CellRect { xs: 80..90, ys: 0..80 }, UNKNOWN);
    let fault = nav2.plan(WEST, EAST).unwrap_err();
    assert!(fault.status == Status::NoPath && fault.message.contains("`allow_unknown: true`"));
}

#[test]
fn the_keys_that_smac_hybrid_left_behind_still_make_a_car() {
    let mut nav2 =
        Nav2::new(&[("minimum_turning_radius", "0.6"), ("motion_model_for_search", "REEDS_SHEPP")]);
    let options = nav2.engine.options().profile.costmap.clone();
    assert!(options.robot.turning_radius == 0.6 && options.robot.reverse);
    let notices: Vec<_> = std::iter::from_fn(|| nav2.engine.next_notice()).collect();
    assert!(notices.iter().all(|(_, text)| !text.contains("not honoured")), "{notices:?}");
    assert!(
        !Nav2::new(&[("motion_model_for_search", "MOORE")])
            .engine
            .options()
            .profile
            .costmap
            .robot
            .steers()
    );
}

#[test]
fn a_misspelt_option_is_warned_of_once_and_refused_if_it_bears_on_safety() {
    let mut nav2 = Nav2::new(&[("cost_wieght", "0.6"), ("use_astar", "true")]);
    nav2.copy().unwrap();
    assert_eq!(nav2.warnings(), ["there is no option `cost_wieght`; did you mean `cost_weight`?"]);
    assert_eq!(nav2.warnings(), [""; 0]);
    let refusal = nav2.set(&[("turning_raduis", "0.6")]).unwrap_err().message;
    assert!(refusal.contains("did you mean `GridBased.turning_radius`"), "{refusal}");
}

#[test]
fn a_radius_makes_the_robot_larger_than_the_costmaps_but_never_smaller() {
    let mut nav2 = Nav2::new(&[]);
    nav2.copy().unwrap();
    for (radius, planned) in [("0.1", 0.22), ("0.3", 0.3), ("null", 0.23)] {
        nav2.set(&[("radius", radius)]).unwrap();
        assert!(
            (nav2.engine.options().profile.costmap.robot.radius - planned).abs() < 1e-9,
            "{radius}"
        );
    }
}

#[test]
fn the_inflation_of_a_robot_that_has_just_shrunk_is_no_wall() {
    let large = Inflation { inscribed_radius: 0.45, ..INFLATION };
    let mut nav2 = Nav2::new(&[]);
    let before = inflated(&nav2.layers, &room(), &large);
    nav2.robot.footprint = round(0.45);
    nav2.copy_costs(&before, large).unwrap();
    assert_eq!(nav2.engine.plan(WEST, &[], EAST, None).unwrap_err().status, Status::NoPath);

    nav2.robot.footprint = round(0.22);
    nav2.copy_costs(&before, INFLATION).unwrap();
    assert!(!goes_north(&nav2.engine.plan(WEST, &[], EAST, None).unwrap()));
    // Once Nav2 has caught up, the same cost in the door is a layer's own.
    paint(&mut nav2.layers, &SOUTH_DOOR, INSCRIBED);
    assert!(goes_north(&nav2.plan(WEST, EAST).unwrap()));
}

#[test]
fn unknown_cells_stay_shut_where_inflation_has_overwritten_them() {
    let mut nav2 = Nav2::new(&[("allow_unknown", "false")]);
    nav2.robot.footprint = vec![[0.3, 0.22], [-0.3, 0.22], [-0.3, -0.22], [0.3, -0.22]];
    for jamb in [12..16, 24..28] {
        let unknown = CellRect { xs: 60..61, ys: jamb };
        paint(&mut nav2.map, &unknown, UNKNOWN);
        paint(&mut nav2.layers, &unknown, UNKNOWN);
    }
    assert!(goes_north(&nav2.plan(WEST, EAST).unwrap()));
}

#[test]
fn an_inflation_wider_than_the_limit_is_capped() {
    let mut nav2 = Nav2::new(&[]);
    nav2.robot.inflation = Some([7.0, 3.0]);
    assert_eq!(nav2.status(WEST, EAST), Status::Ok);
}

#[test]
fn a_yaw_in_degrees_is_refused() {
    let fault = Nav2::new(&[]).plan(WEST, Pose { yaw: 180.0, ..EAST }).unwrap_err();
    assert!(fault.status == Status::InvalidInput && fault.message.contains("degrees"), "{fault:?}");
}

#[test]
fn zones_are_read_whenever_they_are_set_and_a_bad_file_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("zones.yaml");
    let zones = [("zones", file.to_str().unwrap())];
    let mut nav2 = Nav2::new(&[]);
    assert!(!goes_north(&nav2.plan(WEST, EAST).unwrap()));
    std::fs::write(&file, "version: 1\nzones:\n  - {name: door, kind: keep_out, polygon: [[2.5, 0], [3.5, 0], [3.5, 2], [2.5, 2]]}\n").unwrap();
    nav2.set(&zones).unwrap();
    assert!(goes_north(&nav2.plan(WEST, EAST).unwrap()));
    std::fs::write(&file, "zones: 3").unwrap();
    assert!(nav2.set(&zones).unwrap_err().message.contains("zones.yaml"));
    assert!(goes_north(&nav2.plan(WEST, EAST).unwrap()));
    nav2.set(&[("zones", "")]).unwrap();
    assert!(!goes_north(&nav2.plan(WEST, EAST).unwrap()));
}

#[test]
fn a_radius_that_the_costmap_cannot_hold_is_refused_when_it_is_set() {
    let mut nav2 = Nav2::new(&[]);
    nav2.plan(WEST, EAST).unwrap();
    assert!(nav2.set(&[("radius", "50")]).unwrap_err().message.contains("125"));
    assert_eq!(nav2.status(WEST, EAST), Status::Ok);
}

#[test]
fn a_plan_is_cancelled_when_the_caller_says_so() {
    let mut nav2 = Nav2::new(&[]);
    nav2.copy().unwrap();
    let fault = nav2.engine.plan(WEST, &[], EAST, Some(Cancel::when(|| true))).unwrap_err();
    assert_eq!(fault.status, Status::Cancelled);
    assert_eq!(fault.message, "planning was cancelled");
}

#[test]
fn a_panic_becomes_a_status_and_the_next_costmap_is_planned_on() {
    let mut nav2 = Nav2::new(&[]);
    nav2.copy().unwrap();
    let mut planner = Planner::new(nav2.engine);
    assert_eq!(guarded(Some(&mut planner), |_| panic!("a bug")), Status::InternalError);
    nav2.engine = planner.engine;
    assert_eq!(nav2.engine.prepare().unwrap_err().message, "the planner has no map");
    assert_eq!(nav2.status(WEST, EAST), Status::Ok);
}

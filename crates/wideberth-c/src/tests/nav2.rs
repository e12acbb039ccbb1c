//! The planner as the plugin drives it, in a room of 6 m by 4 m with a wall across it at x = 3.

use std::f64::consts::TAU;

use wideberth_core::{Cancel, CellRect, Geometry, Plan};
use wideberth_settings::{CostmapRobot, Level};

use super::mirror::inflated;
use crate::boundary::{Planner, guarded};
use crate::engine::Engine;
use crate::inflation::{INSCRIBED, Inflation, LETHAL, UNKNOWN};
use crate::mirror::Costs;
use crate::options::Options;
use crate::status::{Result, Status};
use crate::types::Pose;

const WEST: Pose = Pose { x: 1.0, y: 1.0, yaw: 0.0 };
const EAST: Pose = Pose { x: 5.0, y: 1.0, yaw: 0.0 };
/// Both are 0.8 m wide.
const SOUTH_DOOR: CellRect = CellRect { xs: 60..61, ys: 12..28 };
const NORTH_DOOR: CellRect = CellRect { xs: 60..61, ys: 52..68 };

struct Nav2 {
    engine: Engine,
    map: Vec<u8>,
    layers: Vec<u8>,
    robot: CostmapRobot,
}

fn paint(costs: &mut [u8], rect: &CellRect, cost: u8) {
    rect.cells().for_each(|cell| costs[cell.y * 120 + cell.x] = cost);
}

fn round(radius: f64) -> Vec<[f64; 2]> {
    (0..16)
        .map(|corner| f64::from(corner) * TAU / 16.0)
        .map(|angle| [radius * angle.cos(), radius * angle.sin()])
        .collect()
}

fn goes_north(plan: &Plan) -> bool {
    plan.positions().any(|at| at.y > 2.5)
}

impl Nav2 {
    fn new(options: &[(&str, &str)]) -> Self {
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

    fn set(&mut self, options: &[(&str, &str)]) -> Result<()> {
        self.engine.set_options(
            &options.iter().map(|&(name, text)| (name, Some(text))).collect::<Vec<_>>(),
        )
    }

    fn copy(&mut self) -> Result<()> {
        let geometry = Geometry::new(120, 80, 0.05, Default::default()).unwrap();
        let inflation = Inflation { inscribed_radius: 0.225, radius: 0.7, scaling: 3.0 };
        let all = inflated(&self.layers, &geometry, &inflation);
        let costs = Costs { geometry, inflation, all: &all, static_layer: Some(&self.map) };
        self.engine.set_costmap(&costs, self.robot.clone())
    }

    fn plan(&mut self, start: Pose, goal: Pose) -> Result<Plan> {
        self.copy()?;
        self.engine.plan(start, goal, None)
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
    assert!((nav2.engine.options().profile.costmap.radius - 0.23).abs() < 1e-9);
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
fn allow_unknown_keeps_unknown_space_closed_and_says_so() {
    let mut nav2 = Nav2::new(&[("allow_unknown", "false"), ("unknown", "avoid")]);
    paint(&mut nav2.layers, &CellRect { xs: 80..90, ys: 0..80 }, UNKNOWN);
    assert_eq!(nav2.status(WEST, EAST), Status::NoPath);
    assert_eq!(nav2.warnings(), ["`unknown: avoid` is not used, since `allow_unknown` is false"]);
}

#[test]
fn the_keys_that_smac_hybrid_left_behind_still_make_a_car() {
    let mut nav2 =
        Nav2::new(&[("minimum_turning_radius", "0.6"), ("motion_model_for_search", "REEDS_SHEPP")]);
    let robot = nav2.engine.options().profile.costmap;
    assert!(robot.turning_radius == 0.6 && robot.reverse);
    let notices: Vec<_> = std::iter::from_fn(|| nav2.engine.next_notice()).collect();
    assert!(notices.iter().all(|(_, text)| !text.contains("not honoured")), "{notices:?}");
    assert!(
        !Nav2::new(&[("motion_model_for_search", "MOORE")])
            .engine
            .options()
            .profile
            .costmap
            .steers()
    );
}

#[test]
fn a_misspelt_option_and_a_radius_that_is_too_small_are_each_warned_of_once() {
    let mut nav2 = Nav2::new(&[("turning_raduis", "0.6"), ("reverse_penalty", "2.0")]);
    nav2.copy().unwrap();
    assert_eq!(
        nav2.warnings(),
        ["there is no option `turning_raduis`; did you mean `turning_radius`?"]
    );
    nav2.set(&[("radius", "0.1")]).unwrap();
    let warnings = nav2.warnings();
    assert!(warnings.len() == 1 && warnings[0].contains("does not cover"), "{warnings:?}");
    nav2.engine.set_options(&[("radius", None)]).unwrap();
    assert!(nav2.engine.options().profile.costmap.radius > 0.22);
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
    let fault = nav2.engine.plan(WEST, EAST, Some(Cancel::when(|| true))).unwrap_err();
    assert_eq!(fault.status, Status::Cancelled);
    assert_eq!(fault.message, "planning was cancelled");
}

#[test]
fn a_panic_becomes_a_status_and_the_next_costmap_is_planned_on() {
    let mut nav2 = Nav2::new(&[]);
    nav2.copy().unwrap();
    let mut planner =
        Planner { engine: nav2.engine, message: Default::default(), lent: Vec::new() };
    assert_eq!(guarded(Some(&mut planner), |_| panic!("a bug")), Status::InternalError);
    nav2.engine = planner.engine;
    assert_eq!(nav2.engine.prepare().unwrap_err().message, "the planner has no map");
    assert_eq!(nav2.status(WEST, EAST), Status::Ok);
}

//! The planner beside a costmap whose maps, masks and sensors it hears for itself.

use std::time::Duration;

use wideberth_core::{Cell, CellRect, Occupancy, OccupancyGrid, Plan};
use wideberth_nav2::cost::LETHAL;

use super::mirror::inflated;
use super::nav2::{EAST, INFLATION, NORTH_DOOR, Nav2, SOUTH_DOOR, WEST, goes_north, paint, room};

use crate::inflation::Inflation;
use crate::mirror::Costs;
use crate::status::{Result, Status};
use crate::types::{Node, Pose};

const STOCK: [(&str, &str); 7] = [
    ("plugins", "static_layer obstacle_layer inflation_layer"),
    ("track_unknown_space", "true"),
    ("inflation_layer.inflation_radius", "0.7"),
    ("inflation_layer.cost_scaling_factor", "3.0"),
    ("obstacle_layer.observation_sources", "scan"),
    ("obstacle_layer.scan.topic", "/scan"),
    ("obstacle_layer.scan.max_obstacle_height", "2.0"),
];
const KEEP_OUT_FILTER: [(&str, &str); 3] = [
    ("filters", "keepout_filter"),
    ("keepout_filter.plugin", "nav2_costmap_2d::KeepoutFilter"),
    ("keepout_filter.filter_info_topic", "/info"),
];
/// West of x = 1.5 and south of y = 2.
const ZONE: CellRect = CellRect { xs: 0..30, ys: 0..40 };
const IN_THE_ZONE: Pose = Pose { x: 1.48, ..WEST };

struct Site {
    nav2: Nav2,
    /// What Nav2's filter writes over its inflated costs.
    filtered: Option<CellRect>,
    sensed: Vec<u8>,
    now: Duration,
    /// What Nav2 inflates by.
    inflation: Inflation,
}

impl Site {
    /// Nothing has been heard yet.
    fn new(costmap: &[(&str, &str)], options: &[(&str, &str)]) -> Self {
        let mut nav2 = Nav2::new(&[]);
        let keys: Vec<_> =
            STOCK.iter().chain(costmap).map(|&(key, text)| (key, Some(text))).collect();
        nav2.engine.set_parameters(Node::Costmap, &keys).unwrap();
        nav2.set(options).unwrap();
        Self {
            nav2,
            filtered: None,
            sensed: vec![0; 120 * 80],
            now: Duration::from_secs(100),
            inflation: INFLATION,
        }
    }

    fn ready(costmap: &[(&str, &str)], options: &[(&str, &str)]) -> Self {
        let mut site = Self::new(costmap, options);
        site.hear_map(100);
        site.scan(Some(0.2));
        site
    }

    fn hear_map(&mut self, wall: i8) {
        let values = self.nav2.map.iter().map(|&cost| if cost == LETHAL { wall } else { 0 });
        let grid = OccupancyGrid::new(room(), values.collect()).unwrap();
        self.nav2.engine.inputs().hear_grid("map", Ok(grid));
    }

    fn hear_mask(&mut self, zone: CellRect) {
        let mut mask = OccupancyGrid::free(room());
        mask.fill(&zone, Occupancy::Occupied);
        self.nav2.engine.inputs().hear_grid("/info", Ok(mask));
        self.filtered = Some(zone);
    }

    fn scan(&mut self, height: Option<f64>) {
        self.nav2.engine.inputs().hear_sensor(
            "/scan",
            self.now,
            height.map(|height| [height, 0.0]),
        );
    }

    fn plan(&mut self, start: Pose, goal: Pose) -> Result<Plan> {
        let layers: Vec<u8> =
            self.nav2.layers.iter().zip(&self.sensed).map(|(a, b)| *a.max(b)).collect();
        let mut all = inflated(&layers, &room(), &self.inflation);
        self.filtered.iter().for_each(|zone| paint(&mut all, zone, LETHAL));
        let costs = Costs {
            geometry: room(),
            inflation: INFLATION,
            all: &all,
            static_layer: None,
            marking_layers: &[Some(&self.sensed)],
        };
        self.nav2.engine.set_costmap(&costs, self.nav2.robot.clone())?;
        self.nav2.engine.set_time(self.now);
        self.nav2.engine.plan(start, &[], goal, None)
    }

    #[track_caller]
    fn waits_for(&mut self, words: &str) {
        let fault = self.plan(WEST, EAST).unwrap_err();
        assert!(fault.status == Status::Timeout && fault.message.contains(words), "{fault:?}");
    }
}

#[test]
fn no_path_comes_before_the_map_the_mask_and_the_sensor() {
    let mut site = Site::new(&KEEP_OUT_FILTER, &[]);
    site.waits_for("the map on map");
    site.hear_map(100);
    site.waits_for("the keep-out mask that /info announces");
    site.hear_mask(NORTH_DOOR);
    site.waits_for("the sensor on /scan, which has not been heard");
    site.scan(None);
    site.waits_for("whose messages TF cannot place");
    site.scan(Some(0.2));
    assert!(site.plan(WEST, EAST).is_ok());

    site.nav2.engine.inputs().place_grid("/info", None);
    site.waits_for("the transform of the keep-out mask");
    site.nav2.engine.inputs().place_grid("/info", Some(Default::default()));
    site.nav2.engine.inputs().hear_grid("map", Err("it has no cells".into()));
    site.waits_for("to come again, since it has no cells");
    site.hear_map(100);
    site.now += Duration::from_secs(12);
    site.waits_for("which has fallen silent");
    site.nav2.set(&[("optional_inputs", "scan")]).unwrap();
    assert!(site.plan(WEST, EAST).is_ok());
}

#[test]
fn a_sensor_whose_points_nav2_drops_is_waited_for() {
    let mut site = Site::ready(&[("obstacle_layer.scan.max_obstacle_height", "0")], &[]);
    site.waits_for("`max_obstacle_height`");
    site.scan(Some(0.0));
    assert!(site.plan(WEST, EAST).is_ok());
}

#[test]
fn a_lidar_above_or_below_all_that_its_layer_marks_is_waited_for() {
    let voxels = [("obstacle_layer.plugin", "VoxelLayer"), ("obstacle_layer.z_resolution", "0.05")];
    for (keys, height) in [
        (&[][..], 2.1),
        (&[("obstacle_layer.scan.min_obstacle_height", "0.15")], 0.12),
        (&voxels, 1.0),
    ] {
        let mut site = Site::ready(keys, &[]);
        assert!(site.plan(WEST, EAST).is_ok());
        site.scan(Some(height));
        site.waits_for("which scans above or below");
    }
}

#[test]
fn a_zone_that_was_lifted_is_open_before_nav2_has_drawn_its_cells_again() {
    let mut site = Site::ready(&KEEP_OUT_FILTER, &[]);
    site.hear_mask(ZONE);
    assert!(site.plan(WEST, EAST).is_err());
    site.hear_mask(NORTH_DOOR);
    site.filtered = Some(ZONE);
    assert!(site.plan(WEST, EAST).is_ok());
}

#[test]
fn the_maps_walls_hold_where_the_costmap_lacks_them() {
    for wall in [85, 100] {
        let mut site = Site::ready(&[], &[]);
        paint(&mut site.nav2.map, &SOUTH_DOOR, LETHAL);
        site.hear_map(wall);
        site.nav2.layers.fill(0);
        assert!(goes_north(&site.plan(WEST, EAST).unwrap()), "{wall}");
    }
}

#[test]
fn a_layer_that_is_meant_to_erase_walls_erases_only_those_that_nav2_knows() {
    let overwriting = [("obstacle_layer.combination_method", "0")];
    for (wall, is_kept) in [(85, true), (100, false)] {
        let mut site = Site::ready(&overwriting, &[]);
        paint(&mut site.nav2.map, &SOUTH_DOOR, LETHAL);
        site.hear_map(wall);
        assert_eq!(goes_north(&site.plan(WEST, EAST).unwrap()), is_kept, "{wall}");
    }
}

#[test]
fn a_zone_of_nav2s_filter_is_named_as_one_and_can_be_left() {
    let mut site = Site::ready(&KEEP_OUT_FILTER, &[]);
    site.hear_mask(ZONE);
    let fault = site.plan(IN_THE_ZONE, EAST).unwrap_err();
    assert!(
        fault.status == Status::StartBlocked && fault.message.contains("keep-out"),
        "{fault:?}"
    );
    site.nav2.set(&[("leave_keep_out", "true")]).unwrap();
    let plan = site.plan(IN_THE_ZONE, EAST).unwrap();
    assert!(plan.path.positions().all(|at| at.x >= IN_THE_ZONE.x));
}

#[test]
fn the_way_out_of_a_zone_goes_round_an_obstacle_that_the_zones_cost_hides() {
    let mut site = Site::ready(&KEEP_OUT_FILTER, &[("leave_keep_out", "true")]);
    site.hear_mask(ZONE);
    let pallet = CellRect { xs: 27..29, ys: 18..22 };
    paint(&mut site.sensed, &pallet, LETHAL);
    let plan = site.plan(WEST, EAST).unwrap();
    let gap = |cell: Cell| plan.path.positions().map(move |at| (at - room().centre(cell)).norm());
    assert!(pallet.cells().flat_map(gap).all(|metres| metres > 0.23));
}

#[test]
fn a_misspelt_key_of_the_costmap_is_refused() {
    let keys = [("robot_raduis", Some("0.4"))];
    let fault = Nav2::new(&[]).engine.set_parameters(Node::Costmap, &keys).unwrap_err();
    assert!(fault.message.contains("did you mean `robot_radius`"), "{fault:?}");
}

#[test]
fn the_zones_come_as_masks_for_nav2s_filters_whenever_they_change() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("zones.yaml");
    let zones = "version: 1\nzones:
  - {name: door, kind: keep_out, polygon: [[2.5, 0], [3.5, 0], [3.5, 2], [2.5, 2]]}
  - {name: desk, kind: slow, speed: 0.3, polygon: [[4, 3], [5, 3], [5, 4], [4, 4]]}";
    std::fs::write(&file, zones).unwrap();
    let mut site = Site::ready(&[], &[("zones", file.to_str().unwrap())]);
    site.plan(WEST, EAST).unwrap();
    let masks = |site: &mut Site| {
        std::iter::from_fn(|| site.nav2.engine.next_zone_mask()).collect::<Vec<_>>()
    };
    let [keep_out, speed] = &masks(&mut site)[..] else { panic!("there must be two masks") };
    assert_eq!([49, 50, 69, 70].map(|x| keep_out.values[20 * 120 + x]), [0, 100, 100, 0]);
    // The robot's side is in the zone before its centre is.
    let limit = |x: usize| f64::from(speed.values[70 * 120 + x]) * speed.speed_unit.unwrap();
    assert!(limit(70) == 0.0 && (limit(77) - 0.3).abs() < 1e-9);
    assert!(masks(&mut site).is_empty());

    site.nav2.set(&[("zones", "")]).unwrap();
    let blank = masks(&mut site);
    assert!(blank.len() == 2 && blank.iter().all(|mask| mask.values == [0; 120 * 80]));
}

#[test]
fn a_custom_inscribed_radius_is_inflation_which_a_round_robots_centre_keeps_out_of() {
    for (custom, text, least) in [(0.35, "0.35", 0.35), (0.1, "0.1", 0.23)] {
        let keys = [("inflation_layer.custom_inscribed_radius", text)];
        let mut site = Site::ready(&keys, &[("objective", "shortest")]);
        site.inflation.inscribed_radius = custom;
        // The way is round the side of a door.
        let plan = site.plan(Pose { y: 0.4, ..WEST }, Pose { y: 0.4, ..EAST }).unwrap();
        let clearance = plan.min_clearance.unwrap();
        assert!((least - 1e-6..least + 0.03).contains(&clearance), "{clearance}");
    }
}

#[test]
fn the_legacy_and_the_asymmetric_layer_are_inflation_too() {
    let sides = [
        ("inflation_layer.cost_scaling_factor_left", "3.0"),
        ("inflation_layer.cost_scaling_factor_right", "1.0"),
    ];
    let usual = Site::ready(&[], &[]).plan(WEST, EAST).unwrap();
    for (class, keys) in [("LegacyInflationLayer", &[][..]), ("AsymmetricInflationLayer", &sides)] {
        let mut site = Site::ready(&[&[("inflation_layer.plugin", class)], keys].concat(), &[]);
        assert_eq!(site.plan(WEST, EAST).unwrap().cost, usual.cost, "{class}");
    }
}

//! One file of Nav2's gives the same robot and zones to the plugin, the node and the offline tools.

use std::path::Path;

use fastrand::Rng;
use wideberth_core::{CostmapOptions, OccupancyGrid, Zones};
use wideberth_map::MapFile;
use wideberth_settings::{CostmapRobot, ParameterFile, Settings};
use wideberth_site::{Setup, Sources};

use super::nav2::{room, round};
use crate::options::Options;
use crate::types::Node;

const BOX: [[f64; 2]; 4] = [[0.45, 0.3], [-0.45, 0.3], [-0.45, -0.3], [0.45, -0.3]];
const OF_THE_PLANNER: [(&str, &str); 14] = [
    ("minimum_turning_radius", "2.5"),
    ("motion_model_for_search", "REEDS_SHEPP"),
    ("allow_reverse_expansion", "true"),
    ("cost_travel_multiplier", "2.0"),
    ("reverse_penalty", "2.0"),
    ("w_euc_cost", "1.0"),
    ("allow_unknown", "false"),
    ("tolerance", "0.3"),
    ("max_planning_time", "2.0"),
    ("drive", "differential"),
    ("turning_radius", "0.8"),
    ("radius", "0.4"),
    ("footprint", "[[0.6, 0.2], [-0.2, 0.2], [-0.2, -0.2], [0.6, -0.2]]"),
    ("footprint_padding", "0.05"),
];
const OF_THE_COSTMAP: [(&str, &str); 4] = [
    ("track_unknown_space", "true"),
    ("inflation_layer.inflation_radius", "0.9"),
    ("inflation_layer.cost_scaling_factor", "3.0"),
    ("inflation_layer.inflate_around_unknown", "true"),
];
const OF_THE_CONTROLLER: [(&str, &str); 4] = [
    ("FollowPath.plugin", "nav2_mppi_controller::MPPIController"),
    ("FollowPath.motion_model", "Ackermann"),
    ("FollowPath.AckermannConstraints.min_turning_r", "1.2"),
    ("FollowPath.vx_max", "0.3"),
];

type Keys = Vec<(String, String)>;
/// The robot with its drive, the tolerance, and the zones; `None` if the file is refused.
type Outcome = Option<(CostmapOptions, f64, Zones)>;

struct File {
    planner: Keys,
    costmap: Keys,
    controller: Keys,
    robot: CostmapRobot,
}

fn some_of(random: &mut Rng, keys: &[(&str, &str)], one_in: usize) -> Keys {
    let chosen = keys.iter().filter(|_| random.usize(..one_in) == 0);
    chosen.map(|&(key, text)| (key.into(), text.into())).collect()
}

fn texts(keys: &Keys) -> Vec<(&str, Option<&str>)> {
    keys.iter().map(|(key, text)| (key.as_str(), Some(text.as_str()))).collect()
}

impl File {
    fn random(random: &mut Rng, zones: &Path) -> Self {
        let mut planner = some_of(random, &OF_THE_PLANNER, 6);
        planner.extend(some_of(random, &[("zones", zones.to_str().unwrap())], 2));
        let mut costmap = some_of(random, &OF_THE_COSTMAP, 2);
        let mut robot = CostmapRobot::default();
        robot.padding = 0.01;
        if random.bool() {
            robot.footprint = BOX.into();
            costmap.push(("footprint".into(), format!("{BOX:?}")));
        } else {
            robot.footprint = round(0.25);
            costmap.push(("robot_radius".into(), "0.25".into()));
        }
        Self { planner, costmap, controller: some_of(random, &OF_THE_CONTROLLER, 2), robot }
    }

    fn yaml(&self) -> String {
        let section = |node: &str, prefix: &str, keys: &Keys| {
            let quoted =
                |text: &str| if text.starts_with('[') { format!("{text:?}") } else { text.into() };
            let lines =
                keys.iter().map(|(key, text)| format!("    {prefix}{key}: {}\n", quoted(text)));
            format!(
                "{node}:\n  ros__parameters:\n    use_sim_time: false\n{}",
                lines.collect::<String>()
            )
        };
        section("controller_server", "", &self.controller)
            + &section("global_costmap/global_costmap", "", &self.costmap)
            + &section("planner_server", "GridBased.", &self.planner)
            + "    GridBased.plugin: wideberth::Planner\n"
    }

    fn in_the_plugin(&self) -> Outcome {
        let named =
            |(key, text): &(String, String)| (format!("controller_server.{key}"), text.clone());
        let mut options = Options::for_nav2("GridBased").unwrap();
        options
            .set_parameters(Node::Driving, &texts(&self.controller.iter().map(named).collect()))
            .ok()?;
        options.set_parameters(Node::Costmap, &texts(&self.costmap)).ok()?;
        options.set_robot(self.robot.clone()).ok()?;
        let options = options.with(&texts(&self.planner)).ok()?;
        Some((options.profile.costmap, options.profile.plan.tolerance, options.zones))
    }
}

fn of_settings(settings: Settings) -> Outcome {
    let profile = &settings.profiles[0];
    Some((profile.costmap.clone(), profile.plan.tolerance, settings.read_zones().ok()?))
}

/// The command line and Python both plan from a `Setup`.
fn offline(path: &Path) -> Outcome {
    let sources = Sources { params: Some(path.into()), ..Sources::default() };
    let map = MapFile::of_occupancies(OccupancyGrid::free(room()));
    let setup = Setup::new(map, &sources, |_, _| {}).ok()?;
    Some((setup.costmap, setup.plan.tolerance, setup.zones))
}

#[test]
fn every_front_end_makes_the_same_robot_and_zones_of_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let (path, zones) = (folder.path().join("nav2.yaml"), folder.path().join("zones.yaml"));
    let zone = "{name: door, kind: keep_out, polygon: [[2.5, 0], [3.5, 0], [3.5, 2]]}";
    std::fs::write(&zones, format!("version: 1\nzones: [{zone}]")).unwrap();
    let (mut cars, mut refused) = (0, 0);
    for seed in 0..300 {
        let file = File::random(&mut Rng::with_seed(seed), &zones);
        std::fs::write(&path, file.yaml()).unwrap();
        let plugin = file.in_the_plugin();
        let node =
            Settings::for_node(&ParameterFile::read(&path).unwrap(), "/planner_server", true);
        let replay = Settings::from_file(&path).ok();
        for (name, other) in [
            ("the node", node.ok().and_then(of_settings)),
            ("replay", replay.and_then(of_settings)),
            ("the command line", offline(&path)),
        ] {
            assert_eq!(plugin, other, "seed {seed}: {name} differs on\n{}", file.yaml());
        }
        let has_zones = file.planner.iter().any(|(key, _)| key == "zones");
        assert!(
            plugin.iter().all(|(.., zones)| has_zones == (*zones != Zones::default())),
            "seed {seed}"
        );
        cars += usize::from(
            plugin.as_ref().is_some_and(|(options, ..)| options.robot.turning_radius > 0.0),
        );
        refused += usize::from(plugin.is_none());
    }
    assert!(cars > 50 && (5..100).contains(&refused), "{cars} cars, {refused} refused");
}

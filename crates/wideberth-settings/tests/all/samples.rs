//! Parameter files: the project's own against the code, and Nav2's.

use std::path::Path;

use wideberth_core::{Objective, Unknown};
use wideberth_settings::{Level, ParameterFile, Settings};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn nav2(from: &str, to: &str) -> Result<Settings, wideberth_map::Error> {
    let text = std::fs::read_to_string(format!("{ROOT}/samples/nav2_params.yaml")).unwrap();
    assert!(text.contains(from));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text.replace(from, to)).unwrap();
    Settings::from_file(file.path())
}

#[test]
fn the_commented_file_holds_every_parameter_at_its_default() {
    let path = Path::new(ROOT).join("config/wideberth.yaml");
    let (listed, defaults) =
        (ParameterFile::read(&path).unwrap().for_node("/wideberth"), Settings::default().in_effect);
    assert_eq!(
        listed.keys().collect::<Vec<_>>(),
        defaults.keys().filter(|name| !name.contains('.')).collect::<Vec<_>>()
    );
    let settings = Settings::from_file(&path).unwrap();
    assert_eq!((settings.in_effect, settings.notices), (defaults, Vec::new()));
}

#[test]
fn the_manual_names_every_parameter_of_a_sensor() {
    let settings =
        Settings::new([("observation_sources".into(), "NAME".into())].into(), [].into()).unwrap();
    let manual = std::fs::read_to_string(format!("{ROOT}/docs/node.md")).unwrap();
    let mut listed: Vec<&str> =
        manual.split('`').filter(|word| word.starts_with("NAME.")).collect();
    listed.sort_unstable();
    assert_eq!(
        listed,
        settings.in_effect.keys().filter(|name| name.starts_with("NAME.")).collect::<Vec<_>>()
    );
}

#[test]
fn a_file_of_nav2_sets_the_robot_the_costs_and_the_sensors() {
    let settings = nav2("", "").unwrap();
    let [grid_based, direct] = &settings.profiles[..] else { panic!("{:?}", settings.profiles) };
    let costs = grid_based.costmap.clone();
    assert_eq!(
        (costs.robot.radius, costs.inflation_radius, costs.cost_scaling),
        (0.23, Some(0.7), 3.0)
    );
    assert_eq!(
        (direct.costmap.objective, direct.plan.tolerance, grid_based.plan.tolerance),
        (Objective::Shortest, 0.0, 0.5)
    );
    assert_eq!(settings.wiring.sources[0].topic, "/scan");
    let told: Vec<_> = settings
        .log_lines()
        .iter()
        .map(|(level, text)| (*level, text.split('`').nth(1).unwrap().to_owned()))
        .collect();
    let ignored = [
        "update_frequency",
        "GridBased.plugin",
        "GridBased.use_astar",
        "expected_planner_frequency",
    ];
    assert_eq!(told, ignored.map(|name| (Level::Info, name.to_owned())));
}

#[test]
fn unknown_space_is_mapped_from_both_of_its_keys() {
    let unknown = |from, to| nav2(from, to).unwrap().profiles[0].costmap.unknown;
    assert_eq!(unknown("", ""), Unknown::Avoid);
    assert_eq!(unknown("allow_unknown: true", "allow_unknown: False"), Unknown::Obstacle);
    assert_eq!(unknown("track_unknown_space: true", ""), Unknown::Free);
}

#[test]
fn what_would_leave_obstacles_unseen_is_unusable_and_a_bad_value_is_refused() {
    for (from, to) in [("data_type: LaserScan", "data_type: Range"), ("::ObstacleLayer", "::Sonar")]
    {
        assert_eq!(nav2(from, to).unwrap().unusable.len(), 1, "{to}");
    }
    assert!(nav2("0.22", "-1.0").unwrap_err().cause.contains("robot_radius is -1.0"));
    assert!(
        nav2("robot_radius: 0.22", "footprint: \"[[1, 1], [2\"")
            .unwrap_err()
            .cause
            .contains("footprint")
    );
}

//! What `radius`, `footprint` and `drive` come to, in our files and in Nav2's.

use wideberth_core::{CostmapOptions, Drive};
use wideberth_settings::{Level, Parameters, Settings, Value};

const BOX: &str = "footprint: '[[0.45, 0.3], [-0.45, 0.3], [-0.45, -0.3], [0.45, -0.3]]'";
const BOW_TIE: &str = "footprint: '[[0.4, 0.3], [-0.4, -0.3], [0.4, -0.3], [-0.4, 0.3]]'";

fn read(text: &str) -> Result<Settings, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    Settings::from_file(file.path()).map_err(|error| error.to_string())
}

fn own(keys: &str) -> Result<Settings, String> {
    read(&format!("wideberth: {{ros__parameters: {{{keys}}}}}"))
}

fn nav2(costmap: &str, planner: &str) -> Settings {
    let costmap = format!("global_costmap/global_costmap: {{ros__parameters: {{{costmap}}}}}");
    read(&format!("{costmap}\nplanner_server: {{ros__parameters: {{GridBased: {{{planner}}}}}}}"))
        .unwrap()
}

/// The drive, the turning radius, whether it backs up, and its width in millimetres.
fn robot(options: &CostmapOptions) -> (Drive, f64, bool, f64) {
    (
        options.robot.motion(),
        options.robot.turning_radius,
        options.robot.reverse,
        (options.robot.width() * 1e3).round(),
    )
}

fn says(settings: &Settings, level: Level, text: &str) -> bool {
    settings.notices.iter().any(|notice| notice.0 == level && notice.1.contains(text))
}

#[test]
fn a_footprint_means_in_our_own_file_what_it_does_in_nav2s_and_no_radius_shrinks_it() {
    for (keys, wanted) in [
        ("", (Drive::Differential, 0.0, false, 600.0)),
        ("radius: 0.15", (Drive::Differential, 0.0, false, 600.0)),
        ("radius: 0.4", (Drive::Differential, 0.0, false, 800.0)),
        ("radius: 0.15, drive: disc", (Drive::Disc, 0.0, false, 1082.0)),
        ("drive: differential, footprint_padding: 0.05", (Drive::Differential, 0.0, false, 700.0)),
        ("radius: 0.22, GridBased.drive: differential", (Drive::Differential, 0.0, false, 600.0)),
        ("turning_radius: 0.7, reverse: true", (Drive::Car, 0.7, true, 600.0)),
        ("turning_radius: 0.7, GridBased.radius: 0.6", (Drive::Car, 0.7, false, 1200.0)),
    ] {
        assert_eq!(
            robot(&own(&format!("{BOX}, {keys}")).unwrap().profiles[0].costmap),
            wanted,
            "{keys}"
        );
    }
    assert!(own(BOW_TIE).is_ok());
    assert!(
        own(&format!("{BOW_TIE}, drive: differential")).unwrap_err().contains("crosses itself")
    );
    assert!(own("GridBased.drive: car").unwrap_err().contains("GridBased: the drive `car` needs"));
}

#[test]
fn each_robot_of_a_fleet_has_its_own_shape() {
    let settings =
        own(&format!("robots: [ant, ox], radius: 0.1, ox: {{{BOX}, drive: differential}}"))
            .unwrap();
    let [ant, ox] = &settings.robots[..] else { panic!() };
    assert_eq!(robot(&ant.profile.costmap), (Drive::Disc, 0.0, false, 200.0));
    assert_eq!(robot(&ox.profile.costmap), (Drive::Differential, 0.0, false, 600.0));
    assert_eq!((ox.outline.len(), ox.outline[0]), (4, [0.45, 0.3]));
}

#[test]
fn nav2s_polygon_is_swept_and_smacs_settings_make_a_car() {
    let lattice = tempfile::NamedTempFile::new().unwrap();
    let metadata = r#"{"lattice_metadata": {"motion_model": "ackermann", "turning_radius": 1.25}}"#;
    std::fs::write(&lattice, metadata).unwrap();
    let hybrid = "plugin: nav2_smac_planner::SmacPlannerHybrid";
    let with_file = |file: &str| {
        format!("plugin: nav2_smac_planner/SmacPlannerLattice, lattice_filepath: '{file}'")
    };
    for (keys, (drive, turning_radius, reverse)) in [
        ("plugin: nav2_navfn_planner::NavfnPlanner".into(), (Drive::Differential, 0.0, false)),
        (hybrid.into(), (Drive::Car, 0.4, false)),
        (
            format!("{hybrid}, minimum_turning_radius: 0.9, motion_model_for_search: REEDS_SHEPP"),
            (Drive::Car, 0.9, true),
        ),
        (format!("{hybrid}, drive: auto, reverse: true"), (Drive::Car, 0.4, true)),
        (format!("{hybrid}, drive: car"), (Drive::Car, 0.4, false)),
        (with_file(""), (Drive::Car, 0.5, false)),
        (
            with_file(lattice.path().to_str().unwrap()) + ", allow_reverse_expansion: true",
            (Drive::Car, 1.25, true),
        ),
        (
            with_file("/absent/5cm_resolution/1m_turning_radius/ackermann/output.json"),
            (Drive::Car, 1.0, false),
        ),
        (
            with_file("/absent/5cm_resolution/0.5m_turning_radius/diff/output.json"),
            (Drive::Differential, 0.0, false),
        ),
    ] {
        let settings = nav2(BOX, &keys);
        assert_eq!(
            robot(&settings.profiles[0].costmap),
            (drive, turning_radius, reverse, 620.0),
            "{keys}"
        );
        assert!(
            says(&settings, Level::Info, "`GridBased` plans for a")
                && !says(&settings, Level::Warn, ""),
            "{:?}",
            settings.notices
        );
    }
    assert_eq!(
        robot(&nav2("robot_radius: 0.24", hybrid).profiles[0].costmap),
        (Drive::Car, 0.4, false, 500.0)
    );
    assert!(says(
        &nav2(BOX, &format!("{hybrid}, drive: disc")),
        Level::Warn,
        "more tightly than the 0.4 m"
    ));
    assert_eq!(
        own("radius: 0.25, footprint_padding: 0.25").unwrap().profiles[0].costmap.robot.radius,
        0.5
    );
}

#[test]
fn a_section_that_mixes_planners_keys_keeps_its_radius_or_asks_for_the_drive() {
    let ackermann =
        "FollowPath: {motion_model: Ackermann, AckermannConstraints.min_turning_r: 1.5}";
    let ours = "plugin: wideberth::Planner";
    for (planner, controller, turning_radius) in [
        (
            format!("{ours}, minimum_turning_radius: 2.49, allow_reverse_expansion: false"),
            "",
            Some(2.49),
        ),
        (
            "plugin: nav2_smac_planner::SmacPlanner2D, minimum_turning_radius: 0.4".into(),
            "",
            Some(0.0),
        ),
        (format!("{ours}, cost_travel_multiplier: 2.0, minimum_turning_radius: 0.4"), "", None),
        (format!("{ours}, reverse_penalty: 2.0"), ackermann, Some(1.5)),
        (format!("{ours}, reverse_penalty: 2.0"), "", None),
        (format!("{ours}, lattice_filepath: /absent/own.json"), "", None),
    ] {
        let settings = read(&format!(
            "global_costmap/global_costmap: {{ros__parameters: {{{BOX}}}}}\n\
             controller_server: {{ros__parameters: {{{controller}}}}}\n\
             planner_server: {{ros__parameters: {{GridBased: {{{planner}}}}}}}"
        ));
        let found = settings
            .as_ref()
            .ok()
            .map(|settings| settings.profiles[0].costmap.robot.turning_radius);
        assert_eq!(found, turning_radius, "{planner}");
        assert!(
            settings.err().is_none_or(|error| error.contains("`GridBased.drive`")),
            "{planner}"
        );
    }
}

#[test]
fn a_polygon_that_only_nav2_accepts_is_planned_as_its_disc() {
    let settings = nav2(BOW_TIE, "tolerance: 0.5");
    assert_eq!(robot(&settings.profiles[0].costmap), (Drive::Disc, 0.0, false, 1028.0));
    assert!(says(&settings, Level::Warn, "crosses itself"));
}

#[test]
fn flags_replace_the_files_robot() {
    let footprint = ("footprint".to_owned(), Value::from(BOX.split('\'').nth(1).unwrap()));
    let mut given = wideberth_settings::Given::default();
    given.own.insert("GridBased.radius".into(), Value::Float(0.1));
    given.overrides = Parameters::from([footprint]);
    let settings = Settings::from_given(given).unwrap();
    assert_eq!(
        robot(&settings.robots[0].profile.costmap),
        (Drive::Differential, 0.0, false, 600.0)
    );
}

#[test]
fn smacs_and_the_controllers_keys_say_how_the_robot_drives() {
    let file = "global_costmap/global_costmap: {ros__parameters: {robot_radius: 0.3}}
planner_server: {ros__parameters: {GridBased: {plugin: nav2_smac_planner::SmacPlannerHybrid,
  reverse_penalty: 1000.0, goal_heading_mode: BIDIRECTIONAL}}}
controller_server: {ros__parameters: {checker: {xy_goal_tolerance: 0.1, yaw_goal_tolerance: 0.2},
  FollowPath: {vx_min: -0.35, wz_max: 1.9, ax_max: 3.0}}}
velocity_smoother: {ros__parameters: {max_velocity: [0.5, 0.0, 1.5], max_accel: [2.5, 0.0, 3.2]}}";
    let folder = tempfile::tempdir().unwrap();
    let read = |text: &str| {
        std::fs::write(folder.path().join("nav2.yaml"), text).unwrap();
        wideberth_settings::Settings::from_file(&folder.path().join("nav2.yaml"))
    };
    let profile = read(file).unwrap().profiles.remove(0);
    let (robot, plan) = (profile.costmap.robot, profile.plan);
    assert_eq!(
        (robot.reverse_cost, plan.goal_heading),
        (1000.0, wideberth_core::GoalHeading::Either)
    );
    assert_eq!((plan.arrival_distance, plan.yaw_tolerance), (0.1, 0.2));
    assert_eq!(
        (robot.reverse_speed, robot.turn_rate, robot.acceleration),
        (Some(0.35), 1.5, Some(2.5))
    );
    assert!(
        read(&file.replace("BIDIRECTIONAL", "BOTH"))
            .unwrap_err()
            .to_string()
            .contains("goal_heading_mode")
    );
}

#[test]
fn a_robot_is_omnidirectional_if_its_lattice_or_else_its_controller_says_so() {
    let profile = |body: &str, planner: &str, model: &str, sideways: f64| {
        let file = format!(
            "global_costmap/global_costmap: {{ros__parameters: {{{body}}}}}
planner_server: {{ros__parameters: {{GridBased: {{{planner}}}}}}}
controller_server: {{ros__parameters: {{FollowPath: {{motion_model: {model}}}}}}}
velocity_smoother: {{ros__parameters: {{max_velocity: [0.5, {sideways}, 2.0]}}}}"
        );
        read(&file).unwrap().profiles.remove(0)
    };
    let lattice = |model: &str| {
        format!(
            "plugin: nav2_smac_planner::SmacPlannerLattice, \
             lattice_filepath: /absent/0.5m_turning_radius/{model}/output.json"
        )
    };
    let ours = "plugin: wideberth::Planner";
    for (body, planner, model, sideways, wanted) in [
        (BOX, lattice("omni"), "DiffDrive", 0.5, Drive::Omni),
        (BOX, lattice("diff"), "Omni", 0.5, Drive::Differential),
        (BOX, ours.into(), "Omni", 0.5, Drive::Omni),
        (BOX, ours.into(), "Omni", 0.0, Drive::Differential),
        (BOX, format!("{ours}, drive: differential"), "Omni", 0.5, Drive::Differential),
        (BOX, format!("{ours}, turning_radius: 1.0"), "Omni", 0.5, Drive::Car),
        (BOW_TIE, ours.into(), "Omni", 0.5, Drive::Disc),
        ("robot_radius: 0.3", ours.into(), "Omni", 0.5, Drive::Disc),
    ] {
        let drive = profile(body, &planner, model, sideways).costmap.robot.motion();
        assert_eq!(drive, wanted, "{body}, {planner}, {model}, {sideways}");
    }
    let mut later = profile(BOX, ours, "Omni", 0.5);
    later.apply(&Parameters::from([("turning_radius".into(), Value::Float(1.0))])).unwrap();
    assert_eq!(later.costmap.robot.motion(), Drive::Car);
}

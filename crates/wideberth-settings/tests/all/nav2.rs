//! Nav2's parameter files, read as rcl and Nav2 read them.

use wideberth_core::{Objective, Unknown};
use wideberth_layers::LayerKind;
use wideberth_settings::{Level, ParameterFile, Settings, Value};

fn file(text: &str) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

/// As the command line reads it, which must be as the node does.
fn read(text: &str) -> Settings {
    let file = file(text);
    let settings = Settings::from_file(file.path()).unwrap();
    let mut given = ParameterFile::read(file.path()).unwrap();
    given.add_rule("nav2:=true").unwrap();
    assert_eq!(
        Settings::for_node(&given, "/planner_server", false).unwrap().in_effect,
        settings.in_effect
    );
    settings
}

fn costmap(keys: &str) -> String {
    format!("global_costmap: {{global_costmap: {{ros__parameters: {{{keys}}}}}}}\n")
}

fn planner(keys: &str) -> String {
    format!("planner_server: {{ros__parameters: {{{keys}}}}}\n")
}

fn warns(settings: &Settings, text: &str) -> bool {
    settings.notices.iter().any(|(level, notice)| *level > Level::Info && notice.contains(text))
}

#[test]
fn a_key_under_a_wildcard_reaches_the_costmap_and_loses_to_its_own() {
    let wildcard = |keys: &str| format!("/**: {{ros__parameters: {{{keys}}}}}\n");
    for rest in [planner("use_sim_time: true"), costmap("resolution: 0.05")] {
        let settings = read(&(wildcard("robot_radius: 0.35, timeout: 2.0") + &rest));
        assert_eq!(settings.profiles[0].costmap.robot.radius, 0.36);
        assert_eq!(settings.notices, []);
    }
    let settings = read(
        &(wildcard("footprint_padding: 0.0")
            + &costmap("robot_radius: 0.25, footprint_padding: 0.25")),
    );
    assert_eq!(settings.profiles[0].costmap.robot.radius, 0.5);
    let settings = read(&(wildcard("map_topic: floor") + &planner("")));
    assert_eq!(
        (settings.profiles[0].costmap.robot.radius, &*settings.wiring.map_topic),
        (0.22, "floor")
    );
}

#[test]
fn a_section_that_appears_twice_is_merged() {
    let twice =
        costmap("robot_radius: 0.49, static_layer: {map_topic: a}, static_layer: {enabled: true}")
            + &costmap("track_unknown_space: true");
    let settings = read(&twice);
    let options = settings.profiles[0].costmap.clone();
    assert_eq!(
        (options.robot.radius, options.unknown, &*settings.wiring.map_topic),
        (0.5, Unknown::Avoid, "a")
    );
}

#[test]
fn a_rule_on_the_command_line_wins_and_may_name_its_node() {
    let mut given = ParameterFile::read(file(&costmap("robot_radius: 0.2")).path()).unwrap();
    for rule in
        ["global_costmap:robot_radius:=0.49", "other:robot_radius:=2.0", "objective:=shortest"]
    {
        given.add_rule(rule).unwrap();
    }
    let options = Settings::for_node(&given, "/rover/planner_server", true).unwrap().profiles[0]
        .costmap
        .clone();
    assert_eq!((options.robot.radius, options.objective), (0.5, Objective::Shortest));
}

#[test]
fn values_that_nav2_accepts_are_read_as_it_reads_them() {
    let settings = read(&costmap(
        "lethal_cost_threshold: 253, robot_radius: 0.5, footprint_padding: -0.25, unknown_cost_value: 50",
    ));
    let LayerKind::Static(map) = settings.layers[0].options.kind else {
        panic!("{:?}", settings.layers)
    };
    assert_eq!(
        (map.lethal_threshold, map.unknown_value, settings.profiles[0].costmap.robot.radius),
        (65, Some(50), 0.25)
    );
    assert!(warns(&settings, "footprint_padding is negative"));
    let settings = read(&costmap(
        "footprint: '[[0.5, 0.5], [0.5, -0.5], [-0.5, 0]]', footprint_padding: -0.25",
    ));
    assert_eq!(settings.footprint, [[0.25, 0.25], [0.25, -0.25], [-0.25, 0.0]]);
    for (allowed, unknown) in [(true, Unknown::Avoid), (false, Unknown::Obstacle)] {
        assert_eq!(
            read(&planner(&format!("GridBased.allow_unknown: {allowed}"))).profiles[0]
                .costmap
                .unknown,
            unknown
        );
    }
}

#[test]
fn inflation_reaches_as_far_past_the_disc_as_past_the_robots_side() {
    let outline = "footprint: '[[0.5, 0.35], [0.5, -0.35], [-0.5, -0.35], [-0.5, 0.35]]', footprint_padding: 0.0";
    let options = read(&costmap(outline)).profiles[0].costmap.clone();
    assert!((options.reach() - options.robot.disc_radius() - (0.55 - 0.35)).abs() < 1e-9);
    assert!(warns(&read(&costmap("robot_radius: 0.6")), "hug obstacles"));
}

#[test]
fn each_plugin_has_its_own_default_tolerance() {
    for (class, tolerance) in [
        ("nav2_navfn_planner::NavfnPlanner", 0.5),
        ("nav2_smac_planner::SmacPlanner2D", 0.125),
        ("nav2_smac_planner/SmacPlannerHybrid", 0.25),
        ("nav2_theta_star_planner::ThetaStarPlanner", 0.0),
    ] {
        assert_eq!(
            read(&planner(&format!("GridBased.plugin: '{class}'"))).profiles[0].plan.tolerance,
            tolerance
        );
    }
}

#[test]
fn a_former_planners_keys_give_its_tolerance_and_its_timeout() {
    let ours = |keys: &str| {
        read(&planner(&format!("GridBased: {{plugin: 'wideberth::Planner', {keys}}}")))
    };
    assert_eq!(ours("w_euc_cost: 1.0").profiles[0].plan.tolerance, 0.0);
    let plan = ours("cost_travel_multiplier: 2.0, max_planning_time: 2.0").profiles[0].plan;
    assert_eq!((plan.tolerance, plan.timeout), (0.125, Some(std::time::Duration::from_secs(2))));
}

#[test]
fn unknown_space_stays_shut_by_any_key_that_shuts_it() {
    for text in [
        costmap("track_unknown_space: true, inflation_layer.inflate_around_unknown: true"),
        costmap("robot_radius: 0.2") + &planner("GridBased.allow_unknown: false"),
        costmap("robot_radius: 0.2")
            + &planner("GridBased: {allow_unknown: false, unknown: avoid}"),
    ] {
        assert_eq!(read(&text).profiles[0].costmap.unknown, Unknown::Obstacle, "{text}");
    }
}

#[test]
fn a_misspelt_size_is_refused_with_the_name_that_would_be_understood() {
    let error = Settings::from_file(file(&costmap("robot_raduis: 0.4")).path()).unwrap_err();
    assert!(error.cause.contains("did you mean `robot_radius`"), "{error}");
    for (key, meant) in [
        ("zone: a.yaml", "zones"),
        ("zones_file: a.yaml", "zones"),
        ("turn_radius: 2.5", "turning_radius"),
    ] {
        let text = planner(&format!("GridBased: {{plugin: 'wideberth::Planner', {key}}}"));
        let error = Settings::from_file(file(&text).path()).unwrap_err();
        assert!(error.cause.contains(&format!("did you mean `GridBased.{meant}`")), "{error}");
    }
}

#[test]
fn the_layers_of_a_container_are_found() {
    let settings = read(&costmap(
        "plugins: [box], box: {plugin: PluginContainerLayer, plugins: [map, wide], \
         map.plugin: StaticLayer, wide: {plugin: InflationLayer, inflation_radius: 1.5}}",
    ));
    assert_eq!((&*settings.layers[0].name, &settings.unusable[..]), ("box.map", &[][..]));
    assert_eq!(settings.costmap_facts().inflation, Some([1.5, 10.0]));
}

#[test]
fn the_controllers_speed_is_the_robots() {
    let controller = "controller_server: {ros__parameters: {FollowPath.max_vel_x: 0.3}}\n";
    assert_eq!(
        read(&(costmap("robot_radius: 0.2") + controller)).profiles[0].costmap.robot.speed,
        0.3
    );
}

#[test]
fn a_key_that_may_leave_obstacles_out_is_warned_of() {
    for (text, warning) in [
        (costmap("obstacle_layer.combination_method: 0"), "erase the obstacles"),
        (costmap("unknown_cost_value: 200"), "unknown_cost_value"),
    ] {
        assert!(warns(&read(&text), warning), "{warning}");
    }
}

#[test]
fn a_change_is_refused_where_it_would_have_no_effect() {
    let set = |name: &str, value: f64| [(name.to_owned(), Value::Float(value))];
    let settings =
        read(&(costmap("robot_radius: 0.2") + &planner("radius: 0.3, footprint_padding: 0.0")));
    let error = |changes| settings.changed_costmap(changes).unwrap_err().to_string();
    assert!(error(set("footprint_padding", 0.5)).contains("`footprint_padding` overrides"));
    let grown = settings.changed_costmap(set("robot_radius", 0.5)).unwrap();
    assert_eq!(grown.profiles[0].costmap.robot.radius, 0.5);
    assert!(error(set("robot_raduis", 0.5)).contains("did you mean `robot_radius`"));
    assert!(error([("map_topic".into(), "other".into())]).contains("only when the node starts"));
    let changed = settings.changed(set("expected_planner_frequency", 5.0)).unwrap();
    assert_eq!(changed.in_effect["expected_planner_frequency"], Value::Float(5.0));
}

#[test]
fn a_tilde_in_a_file_name_is_the_home_folder() {
    let settings = read(&planner("map_file: ~/maps/a.yaml"));
    assert_eq!(settings.wiring.map_file, Some(std::env::home_dir().unwrap().join("maps/a.yaml")));
}

#[test]
fn a_robots_own_section_wins_over_one_without_a_namespace() {
    let text = format!("/rover/{}{}", costmap("robot_radius: 0.49"), costmap("robot_radius: 0.24"));
    let given = ParameterFile::read(file(&text).path()).unwrap();
    let radius =
        |node| Settings::for_node(&given, node, true).unwrap().profiles[0].costmap.robot.radius;
    assert_eq!([radius("/rover/planner_server"), radius("/other/planner_server")], [0.5, 0.25]);
}

#[test]
fn odd_values_that_nav2_accepts_do_not_stop_a_file_from_opening() {
    let sensor =
        "plugins: [static_layer, seen], seen: {plugin: VoxelLayer, observation_sources: scan}";
    for keys in [
        "resolution: 0.0, origin_x: -1.0e7",
        "seen: {z_voxels: 0, z_resolution: 0, unknown_threshold: -1}",
        "seen.scan: {expected_update_rate: -1, observation_persistence: -1}",
        "seen.enabled: false, seen.scan.obstacle_min_range: 9.0",
    ] {
        assert_eq!(read(&costmap(&format!("{sensor}, {keys}"))).wiring.sources.len(), 1, "{keys}");
    }
    let blind =
        read(&planner("radius: 0.2, observation_sources: scan, scan.obstacle_min_range: 9.0"));
    assert!(blind.unusable[0].contains("no distance between"), "{:?}", blind.unusable);
}

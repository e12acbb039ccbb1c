//! Finds out which layout of Nav2's interfaces the sourced ROS 2 has, if any.

fn main() {
    println!(
        "cargo::rustc-check-cfg=cfg(nav2, values(none(), \"humble\", \"jazzy\", \"lyrical\"))"
    );
    println!(
        "cargo::rustc-check-cfg=cfg(nav2_clears_around_pose, nav2_gets_cost, opennav_coverage)"
    );
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "ros2")]
    nav2::configure();
}

#[cfg(feature = "ros2")]
mod nav2 {
    use std::path::PathBuf;

    /// For each interface, the names of its fields in Humble, Jazzy and Lyrical.
    const LAYOUTS: [(&str, [&str; 3]); 6] = [
        (
            "action/ComputePathToPose.action",
            [
                "goal start planner_id use_start / path planning_time /",
                "goal start planner_id use_start / path planning_time error_code error_msg /",
                "goal start viapoints[] planner_id use_start / path planning_time error_code error_msg /",
            ],
        ),
        (
            "action/ComputePathThroughPoses.action",
            [
                "goals[] start planner_id use_start / path planning_time /",
                "goals[] start planner_id use_start / path planning_time error_code error_msg /",
                "goals start planner_id use_start / path last_reached_index planning_time error_code error_msg /",
            ],
        ),
        (
            "srv/IsPathValid.srv",
            [
                "path / is_valid invalid_pose_indices[]",
                "path / is_valid invalid_pose_indices[]",
                "path max_cost consider_unknown_as_obstacle layer_name footprint stop_at_first_collision \
             max_lookahead_distance / success is_valid invalid_pose_indices[]",
            ],
        ),
        (
            "srv/ClearEntireCostmap.srv",
            ["request / response", "request / response", "plugins[] / success"],
        ),
        ("srv/ClearCostmapAroundRobot.srv", CLEAR_BY_DISTANCE),
        ("srv/ClearCostmapExceptRegion.srv", CLEAR_BY_DISTANCE),
    ];
    const CLEAR_BY_DISTANCE: [&str; 3] = [
        "reset_distance / response",
        "reset_distance / response",
        "reset_distance plugins[] / success",
    ];

    pub(crate) fn configure() {
        r2r_common::print_cargo_watches();
        let generated = r2r_common::get_wanted_messages();
        let has = |package: &str, name: &str| {
            generated.iter().any(|known| known.module == package && known.name == name)
        };
        if has("nav2_msgs", "ClearCostmapAroundPose") {
            println!("cargo::rustc-cfg=nav2_clears_around_pose");
        }
        if has("nav2_msgs", "GetCost") {
            println!("cargo::rustc-cfg=nav2_gets_cost");
        }
        let problem = if !has("nav2_msgs", "ComputePathToPose") || !has("bond", "Status") {
            "it was built without the packages nav2_msgs and bond; install them and build again"
                .into()
        } else {
            match layout() {
                Ok(name) => {
                    if has("opennav_coverage_msgs", "ComputeCoveragePath") {
                        println!("cargo::rustc-cfg=opennav_coverage");
                    }
                    return println!("cargo::rustc-cfg=nav2\ncargo::rustc-cfg=nav2=\"{name}\"");
                }
                Err(problem) => {
                    println!("cargo::warning=no Nav2 mode: {problem}");
                    problem
                }
            }
        };
        println!("cargo::rustc-env=WIDEBERTH_NO_NAV2={problem}");
    }

    fn layout() -> Result<&'static str, String> {
        let prefixes =
            ["AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH"].into_iter().filter_map(std::env::var_os);
        let folders: Vec<PathBuf> =
            prefixes.flat_map(|list| std::env::split_paths(&list).collect::<Vec<_>>()).collect();
        let share = folders
            .iter()
            .map(|prefix| prefix.join("share/nav2_msgs"))
            .find(|share| share.is_dir());
        let share = share.ok_or("the definitions of nav2_msgs were not found")?;
        let mut candidates = vec![(0, "humble"), (1, "jazzy"), (2, "lyrical")];
        for (file, known) in LAYOUTS {
            println!("cargo::rerun-if-changed={}", share.join(file).display());
            let found = field_names(&std::fs::read_to_string(share.join(file)).unwrap_or_default());
            candidates.retain(|&(index, _)| known[index] == found);
            if candidates.is_empty() {
                return Err(format!(
                    "nav2_msgs/{file} has the fields `{found}`, which is not the layout of Humble, Jazzy or Lyrical"
                ));
            }
        }
        Ok(candidates[0].1)
    }

    fn field_names(definition: &str) -> String {
        let code = definition
            .lines()
            .filter_map(|line| line.split('#').next())
            .filter(|line| !line.contains('='));
        let name = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["---"] => Some("/".into()),
            [kind, name, ..] => {
                Some(format!("{name}{}", if kind.ends_with("[]") { "[]" } else { "" }))
            }
            _ => None,
        };
        code.filter_map(name).collect::<Vec<String>>().join(" ")
    }
}

//! The options of the planner.

use std::time::Duration;

use wideberth_core::LETHAL_THRESHOLD;
use wideberth_core::{CostmapOptions, PlanOptions};

use crate::body::{Body, CostmapBody};
use crate::footprint;
use crate::row::{LARGE, Row, Scope, Section, rows};
use crate::value::{Parameters, Result, SettingsError};

/// One way of planning, which a request chooses by its name.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Profile {
    /// Nav2's `planner_id`.
    pub name: String,
    /// The robot and the costs.
    pub costmap: CostmapOptions,
    /// How to plan.
    pub plan: PlanOptions,
    /// How to read the map.
    pub map: MapOptions,
    pub(crate) body: Body,
    /// Why it is unclear whether the robot steers, if it is.
    pub(crate) doubt: Option<String>,
}

/// What a map's values mean, and how far it reaches.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MapOptions {
    /// The least value of a wall, if the user has said.
    pub lethal_threshold: Option<f64>,
    /// The metres of unknown space that are added on every side.
    pub margin: f64,
}

impl MapOptions {
    /// The least value of a wall in a map that does or does not say that it `holds_costs`.
    pub fn threshold(&self, holds_costs: bool) -> u8 {
        let default = if holds_costs { 100 } else { LETHAL_THRESHOLD };
        self.lethal_threshold.map_or(default, |given| given.ceil() as u8)
    }
}

/// The options of [`MapOptions`].
#[rustfmt::skip]
pub const MAP_VALUES: Section<Profile> = ("The map's values and its edge", rows![Profile:
    ("lethal_threshold", map.lethal_threshold, "Map values from this up are walls, so 100 says that all others are costs; -1 is 65, or 100 for ASCII art and a file in `mode: scale`").range(-1.0, 100.0).scope(Scope::Map),
    ("map_margin", map.margin, "Add this much unknown space around the map, for a robot that may reach past its edge").unit("m").range(0.0, 100.0).scope(Scope::Map),
]);

/// The robot, and what a costmap is made from.
#[rustfmt::skip]
pub const COSTS: Section<Profile> = ("The robot and the costs", rows![Profile:
    ("radius", costmap.robot.radius, "The distance to keep from every obstacle. Where a parameter file also has a footprint, the robot is planned to hold both").unit("m"),
    ("footprint", body.footprint, "The robot's outline, as \"[[x, y], ...]\" in metres, with x forward"),
    ("footprint_padding", body.padding, "The margin around the footprint. Only in a parameter file does it also pad a radius").unit("m").range(-100.0, 100.0),
    ("drive", costmap.robot.drive, "How the robot moves. `auto` is `car` with a turning radius, and else `differential` with a footprint"),
    ("turning_radius", costmap.robot.turning_radius, "The radius of a car's tightest turn; 0 is none").unit("m").range(0.0, 1e3),
    ("reverse", costmap.robot.reverse, "Let a car or a differential drive back up"),
    ("reverse_cost", costmap.robot.reverse_cost, "How many times as much a metre backwards costs").range(1.0, 1e4),
    ("speed", costmap.robot.speed, "How fast the robot drives outside slow zones, for durations and for the cost of those zones").unit("m/s").range(0.01, 100.0),
    ("reverse_speed", costmap.robot.reverse_speed, "How fast the robot backs up, for durations; -1 is `speed`").unit("m/s").range(-1.0, 100.0),
    ("turn_rate", costmap.robot.turn_rate, "How fast a differential or an omnidirectional drive turns, for durations").unit("rad/s").range(0.01, 100.0),
    ("acceleration", costmap.robot.acceleration, "How quickly the robot gains and loses speed, for durations; -1 is at once").unit("m/s²").range(-1.0, 100.0),
    ("objective", costmap.objective, "`safe` keeps to the middle where there is room, and `shortest` does not"),
    ("unknown", costmap.unknown, "How to treat unknown cells"),
    ("inflation_radius", costmap.inflation_radius, "The clearance past which nearness costs nothing; -1 is the radius + 0.5").unit("m").range(-1.0, LARGE),
    ("cost_scaling", costmap.cost_scaling, "How fast the cost of nearness falls").unit("1/m").range(0.0, 1e3),
    ("cost_weight", costmap.cost_weight, "How much nearness costs").range(0.0, 100.0),
    ("terrain_weight", costmap.terrain_weight, "A cell of the value V costs 1 + this * V / 100 times as much as free floor").range(0.0, 100.0),
    ("unknown_cost", costmap.unknown_cost, "How many times as much an unknown cell costs under `avoid`").range(1.0, 100.0),
]);

/// How a path is found and shaped.
#[rustfmt::skip]
pub const PATHS: Section<Profile> = ("Paths", rows![Profile:
    ("shape", plan.shape, "What the path is made of"),
    ("algorithm", plan.algorithm, "The search to run; `auto` is the quickest one whose path is nearly the cheapest, and `astar` is exact"),
    ("tolerance", plan.tolerance, "How far a blocked or unreachable goal may move").unit("m"),
    ("tolerance_through_walls", plan.tolerance_through_walls, "Let a goal beside a wall move past it if its own side has no place; the default under Nav2"),
    ("yaw_tolerance", plan.yaw_tolerance, "Spare a robot that steers a manoeuvre if it can end within this of the goal's yaw, and within `tolerance`; 0 is off").unit("rad").range(0.0, 3.2),
    ("goal_heading", plan.goal_heading, "Whether the robot ends facing as the goal does, either that way or the opposite, or any way"),
    ("keep_side", plan.keep_side, "The side of a corridor that a smooth path prefers"),
    ("use_final_approach_orientation", plan.use_final_approach_orientation, "End facing the direction of arrival, even if the goal has a heading"),
    ("leave_keep_out", plan.leave_keep_out, "Let a start inside a keep-out zone leave it by the shortest way"),
    ("explain", plan.explain, "Work out why there is no path, which takes as long as a few searches"),
    ("timeout", plan.timeout, "Give up on a path and its explanation after this long; 0 is never").unit("s"),
    ("replan_margin", plan.replan_margin, "Stay on the last route until another is cheaper by this share").range(0.0, 10.0).scope(Scope::Node),
]);

/// The steps of a classic search. Any but the defaults plan more slowly.
#[rustfmt::skip]
pub const GRID: Section<Profile> = ("The textbook's grid", rows![Profile:
    ("neighbours", plan.search.neighbours, "The cells that one step can reach"),
    ("step_costs", plan.search.step_costs, "What a straight and a diagonal step cost"),
    ("corner_cutting", plan.search.corner_cutting, "Let diagonal steps touch a corner; at radius 0 only, and OUTSIDE THE GUARANTEE").scope(Scope::Offline),
]);

/// How a classic search ranks its open nodes.
#[rustfmt::skip]
pub const RANKING: Section<Profile> = ("The textbook's ranking", rows![Profile:
    ("heuristic", plan.search.heuristic, "The estimate of the rest of the way; `auto` is the best that never overestimates"),
    ("heuristic_weight", plan.search.heuristic_weight, "What `weighted-astar` multiplies that estimate by").range(1.0, 100.0),
    ("ties", plan.search.ties, "Whether the first or the last seen of two equal ranks is taken"),
]);

/// All the options of the planner.
pub const PLANNER: [Section<Profile>; 5] = [COSTS, MAP_VALUES, PATHS, GRID, RANKING];

/// The rows of [`PLANNER`].
pub fn planner_rows() -> impl Iterator<Item = &'static Row<Profile>> {
    PLANNER.into_iter().flat_map(|(_, rows)| rows)
}

impl Profile {
    /// The defaults of a node, which must answer in time and feed a controller.
    pub(crate) fn of_a_node() -> Self {
        let mut profile = Self::default();
        profile.plan.tolerance = 0.5;
        // What Nav2's goal checkers allow by default.
        (profile.plan.arrival_distance, profile.plan.yaw_tolerance) = (0.25, 0.25);
        profile.plan.moved_goal_room = 0.1;
        profile.plan.timeout = Some(Duration::from_secs(5));
        profile.plan.dense = true;
        // Nav2 takes any list of corners, so a parameter file that has such a list must open.
        profile.body.is_lenient = true;
        profile
    }

    /// Sets the options that are named. A name that is not in [`PLANNER`] is an error.
    /// A `footprint` takes the place of the radius that it had, but no `radius` shrinks a footprint.
    pub fn apply(&mut self, options: &Parameters) -> Result<()> {
        for (name, value) in options {
            let Some(row) = planner_rows().find(|row| row.name == name) else {
                let hint = wideberth_map::did_you_mean(name, planner_rows().map(|row| row.name));
                return Err(SettingsError(format!("there is no option `{name}`{hint}")));
            };
            row.set(self, name, value)?;
        }
        let is_set = |name: &str| options.contains_key(name);
        let has_corners = !footprint::parse(&self.body.footprint.0)?.is_empty();
        if is_set("footprint") && is_set("radius") && has_corners {
            return Err(SettingsError("give either a `radius` or a `footprint`, not both".into()));
        }
        if is_set("footprint_padding") && self.body.padding != 0.0 && !has_corners {
            return Err(SettingsError(
                "footprint_padding needs a footprint; add it to the radius".into(),
            ));
        }
        // These take the place of the like setting of a file, which is no disagreement.
        self.body.in_costmap.take_if(|body| {
            is_set("footprint") || is_set("radius") && matches!(body, CostmapBody::Round(_))
        });
        self.body.is_lenient &= !is_set("footprint");
        self.doubt.take_if(|_| is_set("drive") || is_set("turning_radius"));
        self.body.settle(&mut self.costmap, is_set)
    }
}

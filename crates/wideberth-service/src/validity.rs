//! Whether a path that a robot is following is still safe.

use wideberth_core::{
    Costmap, CostmapOptions, Objective, Occupancy, Outline, Path, Plan, Point2, Pose, Unknown,
    check, with_escape,
};
use wideberth_layers::{Footprint, LayerKind};
use wideberth_nav2::cost::{self, LETHAL, UNKNOWN};
use wideberth_settings::{Settings, parse_footprint};

use crate::answer::Refusal;
use crate::edit::Snapshot;
use crate::scene::Scene;
use crate::transforms::Stamped;

/// A path whose end is within this many metres of a plan's is taken for that plan.
const SAME_END: f64 = 1e-3;

/// The terms on which a path is judged, as Nav2's `is_path_valid` gives them.
#[derive(Clone, Debug, Default)]
pub struct PathCheck {
    /// A pose whose cost in Nav2's terms is at least this is refused too.
    pub max_cost: Option<u8>,
    /// Whether unknown cells are obstacles, whatever the profile says.
    pub unknown_blocks: bool,
    /// The name of a layer. Only the obstacles of its kind count: walls, sensed ones or keep-out zones.
    pub layer: Option<String>,
    /// An outline in place of the robot's, as "[[x, y], ...]".
    pub footprint: Option<String>,
    /// Whether to go on past the first pose that is not safe.
    pub lists_all: bool,
    /// The metres of the path, from the robot, that count.
    pub lookahead: Option<f64>,
}

impl PathCheck {
    /// The costmap that these terms make of a profile's.
    fn costmap(&self, own: &Costmap, settings: &Settings) -> Result<Costmap, Refusal> {
        let invalid = |error: &dyn std::fmt::Display| Refusal::Invalid(error.to_string());
        let mut options = own.options().clone();
        if self.unknown_blocks {
            options.unknown = Unknown::Obstacle;
        }
        if let Some(text) = &self.footprint {
            let corners = parse_footprint(text).map_err(|error| invalid(&error))?;
            let outline = Outline::new(&corners).map_err(|error| invalid(&error))?;
            options.robot = CostmapOptions::for_footprint(outline).robot;
            options.robot.reverse = true;
        }
        if options == *own.options() && self.layer.is_none() {
            return Ok(own.clone());
        }
        let mut grid = own.grid().clone();
        if let Some(name) = &self.layer {
            let layer = settings.layers.iter().find(|layer| layer.name == *name);
            let layer = layer.ok_or_else(|| invalid(&format!("no layer is called `{name}`")))?;
            let kind = match layer.options.kind {
                _ if layer.senses() => Occupancy::Sensed,
                LayerKind::KeepOut => Occupancy::KeepOut,
                _ => Occupancy::Occupied,
            };
            if kind != Occupancy::KeepOut {
                grid = grid.without_keep_out();
            }
            let is_obstacle = |cell| matches!(cell, Occupancy::Occupied | Occupancy::Sensed);
            grid.remap(
                |cell| if is_obstacle(cell) && cell != kind { Occupancy::Free } else { cell },
            );
        }
        if self.max_cost.is_none() {
            // Nothing reads the costs, and without them the costmap is built sooner.
            options.objective = Objective::Shortest;
        }
        let built = match self.layer {
            Some(_) => Costmap::new(grid, &options),
            None => Costmap::with_zones(grid, &options, own.zones()),
        };
        built.map_err(|error| invalid(&error))
    }

    /// The poses that count, from the first.
    fn ahead<'a>(&self, poses: &'a [Pose]) -> &'a [Pose] {
        let mut left = self.lookahead.unwrap_or(f64::INFINITY);
        let last_step = poses.windows(2).position(|step| {
            left -= (step[1].position - step[0].position).norm();
            left <= 0.0
        });
        last_step.map_or(poses, |step| &poses[..step + 2])
    }

    fn unsafe_poses(&self, costmap: &Costmap, poses: &[Pose], leave_keep_out: bool) -> Vec<usize> {
        let first = check(costmap, &with_escape(costmap, poses), leave_keep_out).first_unsafe();
        let is_unsafe = |index: usize| {
            let step = || Path::new(poses[index..poses.len().min(index + 2)].into());
            first.is_some_and(|first| {
                index == first || index > first && !check(costmap, &step(), false).is_safe()
            })
        };
        let outline: Option<Vec<_>> =
            costmap.robot().outline().map(|outline| outline.corners().collect());
        let is_too_dear = |index: usize| {
            self.max_cost.is_some_and(|most| {
                let cost = cost_under(costmap, poses[index], outline.as_deref());
                cost.is_none_or(|cost| cost != UNKNOWN && cost >= most)
            })
        };
        let found = (0..poses.len()).filter(|&index| is_unsafe(index) || is_too_dear(index));
        found.take(if self.lists_all { poses.len() } else { 1 }).collect()
    }
}

/// Nav2's cost under a point, which is `None` off the costmap, or the highest along an outline.
pub fn cost_under(costmap: &Costmap, pose: Pose, outline: Option<&[[f64; 2]]>) -> Option<u8> {
    let Some(outline) = outline else {
        return cost::of_cell(costmap, costmap.geometry().cell_at(pose.position)?);
    };
    let cells = Footprint::new(pose, outline.to_vec()).outline_cells(costmap.geometry());
    let costs = cells
        .into_iter()
        .map(|cell| cell.and_then(|cell| cost::of_cell(costmap, cell)).unwrap_or(LETHAL));
    // An obstacle outranks an unknown cell, whose number is higher.
    Some(costs.max_by_key(|&cost| (cost == LETHAL, cost)).unwrap_or(LETHAL))
}

/// Knows which profile planned a path, since a request to check one does not say.
#[derive(Default)]
pub(crate) struct Validator {
    /// The name of each profile and where its last plan ended, the newest first.
    ends: Vec<(String, Point2<f64>)>,
}

impl Validator {
    pub(crate) fn note(&mut self, profile: &str, plan: &Plan) {
        self.ends.retain(|(name, _)| name != profile);
        if let Some(end) = plan.path.positions().last() {
            self.ends.insert(0, (profile.into(), end));
        }
    }

    pub(crate) fn unsafe_poses(
        &self,
        path: &[Stamped],
        terms: &PathCheck,
        scene: Scene<'_>,
        snapshot: &Snapshot,
    ) -> Result<Vec<usize>, Refusal> {
        let poses: Vec<Pose> =
            path.iter().map(|pose| scene.place(pose)).collect::<Result<_, _>>()?;
        let Some(last) = poses.last().map(|pose| pose.position) else { return Ok(vec![0]) };
        let (path, robot) = (Path::new(poses), scene.robot_pose(0).ok());
        let author = self.ends.iter().find(|(_, end)| (last - end).norm() < SAME_END);
        let judges = scene
            .settings
            .profiles
            .iter()
            .filter(|profile| author.is_none_or(|(name, _)| *name == profile.name));
        let mut verdicts = Vec::new();
        for profile in judges {
            let Some(own) = snapshot.costmap(&profile.costmap) else { continue };
            let passed = robot.map_or(0, |pose| path.progress(own.robot(), &pose, 0));
            let costmap = terms.costmap(own, scene.settings)?;
            let ahead = terms.ahead(&path.poses[passed..]);
            let found = terms.unsafe_poses(&costmap, ahead, profile.plan.leave_keep_out);
            verdicts.push(found.into_iter().map(|index| passed + index).collect::<Vec<_>>());
        }
        let how_far = |found: &Vec<usize>| found.first().copied().unwrap_or(usize::MAX);
        verdicts.into_iter().max_by_key(how_far).ok_or(Refusal::NoMap)
    }
}

//! Whether a path that a robot is following is still safe.

use wideberth_core::{Costmap, Occupancy, Point2};

use super::{Refusal, Service, Stamped};

impl Service {
    /// The index of the first pose from which a path is not safe, looking from the pose nearest
    /// to the robot; `None` if it is safe for any profile. The segments between poses count.
    pub fn first_unsafe_pose(&self, path: &[Stamped]) -> Result<Option<usize>, Refusal> {
        let points = path
            .iter()
            .map(|pose| Ok(self.place(pose)?.position))
            .collect::<Result<Vec<_>, Refusal>>()?;
        let nearest_to = |robot: Point2<f64>| {
            let distance = |index: &usize| (points[*index] - robot).norm_squared();
            (0..points.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)))
        };
        let nearest =
            self.robot_pose(0).ok().and_then(|robot| nearest_to(robot.position)).unwrap_or(0);
        let snapshot = self.maps.snapshot.as_ref().ok_or(Refusal::NoMap)?;
        let verdicts = self.settings.profiles.iter().filter_map(|profile| {
            let ahead = first_unsafe(
                snapshot.costmap(&profile.costmap)?,
                &points[nearest..],
                profile.plan.leave_keep_out,
            );
            Some(ahead.map(|index| nearest + index))
        });
        verdicts.max_by_key(|verdict| verdict.unwrap_or(usize::MAX)).ok_or(Refusal::NoMap)
    }
}

/// The index of the first point from which a path is not safe.
///
/// A path may begin as the planner's own do: with an escape from an obstacle or a keep-out zone.
pub fn first_unsafe(
    costmap: &Costmap,
    path: &[Point2<f64>],
    leave_keep_out: bool,
) -> Option<usize> {
    let Some(first_safe) = path.iter().position(|&point| costmap.is_safe([point])) else {
        return Some(0);
    };
    let mut budget = 2.0 * costmap.options().radius + 1e-9;
    for (index, step) in path[..=first_safe].windows(2).enumerate() {
        let (Some(here), Some(along)) =
            (costmap.clearance([step[0]]), costmap.clearance([step[0], step[1]]))
        else {
            continue;
        };
        if leave_keep_out && here.kind == Some(Occupancy::KeepOut) && along.kind == here.kind {
            continue;
        }
        budget -= (step[1] - step[0]).norm();
        if here.distance == 0.0 || along.distance < here.distance - 1e-7 || budget < 0.0 {
            return Some(index);
        }
    }
    (first_safe..path.len() - 1).find(|&index| !costmap.is_safe([path[index], path[index + 1]]))
}

//! Whether a path that a robot is following is still safe.

use wideberth_core::{Path, Plan, Point2, Pose, check, with_escape};

use crate::answer::Refusal;
use crate::edit::Snapshot;
use crate::scene::Scene;
use crate::transforms::Stamped;

/// A path whose end is within this many metres of a plan's is taken for that plan.
const SAME_END: f64 = 1e-3;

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

    pub(crate) fn first_unsafe(
        &self,
        path: &[Stamped],
        scene: Scene<'_>,
        snapshot: &Snapshot,
    ) -> Result<Option<usize>, Refusal> {
        let poses: Vec<Pose> =
            path.iter().map(|pose| scene.place(pose)).collect::<Result<_, _>>()?;
        let Some(last) = poses.last().map(|pose| pose.position) else { return Ok(Some(0)) };
        let (path, robot) = (Path::new(poses), scene.robot_pose(0).ok());
        let author = self.ends.iter().find(|(_, end)| (last - end).norm() < SAME_END);
        let judges = scene
            .settings
            .profiles
            .iter()
            .filter(|profile| author.is_none_or(|(name, _)| *name == profile.name));
        let verdicts = judges.filter_map(|profile| {
            let costmap = snapshot.costmap(&profile.costmap)?;
            let passed = robot.map_or(0, |pose| path.progress(costmap.robot(), &pose, 0));
            let ahead = with_escape(costmap, &path.poses[passed..]);
            let verdict = check(costmap, &ahead, profile.plan.leave_keep_out);
            Some(verdict.first_unsafe().map(|index| passed + index))
        });
        verdicts.max_by_key(|verdict| verdict.unwrap_or(usize::MAX)).ok_or(Refusal::NoMap)
    }
}

//! Whether a path of poses is safe for the costmap's robot, whatever its shape.

use nalgebra::Point2;

use crate::steer::{self, State, Sweep};
use crate::{Clearance, Costmap, Occupancy, Pose};

/// A way out is judged with this many times the swing of the tail that it was planned with,
/// since a robot halfway along it is judged from there.
const LENIENCE: f64 = 1.5;

impl Costmap {
    /// Where the robot comes nearest to an obstacle along `path`; `None` if there is no obstacle
    /// or no pose. From pose to pose it moves linearly in x, y and yaw.
    ///
    /// For a disc this is [`Costmap::clearance`], the distance of its centre. For a robot that
    /// [steers](crate::CostmapOptions::steers) it is that of the swept body, less at most a
    /// thousandth of a cell. It is 0 at the first place where that touches an obstacle.
    pub fn swept_clearance(&self, path: &[Pose]) -> Option<Clearance> {
        if !self.options().steers() {
            return self.clearance(positions(path));
        }
        Sweep::new(self).nearest(&self.states(path)).map(|contact| contact.describe(self))
    }

    /// Whether the guarantee holds along all of `path`.
    pub fn is_swept_safe(&self, path: &[Pose]) -> bool {
        match self.options().steers() {
            true => {
                Sweep::new(self).first_touch(&self.states(path)).is_none()
                    && self.wrong_way(positions(path)).is_none()
            }
            false => self.is_safe(positions(path)),
        }
    }

    /// [`Costmap::first_unsafe`] for any robot. One that steers may begin with a slight overlap,
    /// which must not deepen on its way out.
    pub fn first_unsafe_pose(&self, path: &[Pose], leave_keep_out: bool) -> Option<usize> {
        if !self.options().steers() {
            return self.first_unsafe(&positions(path).collect::<Vec<_>>(), leave_keep_out);
        }
        let wrong_way = self.wrong_way(positions(path)).map(|wrong| wrong.index);
        self.first_touching_pose(path, leave_keep_out).into_iter().chain(wrong_way).min()
    }

    fn first_touching_pose(&self, path: &[Pose], leave_keep_out: bool) -> Option<usize> {
        let sweep = Sweep::new(self);
        let states = self.states(path);
        let is_safe = |state: &State| sweep.first_touch(&[*state]).is_none();
        let Some(first_safe) = states.iter().position(is_safe) else { return Some(0) };
        if first_safe == 0 {
            return sweep.first_touch(&states).map(|contact| contact.step);
        }
        // On its way out the body may brush the obstacle again, until it has room.
        let out = states
            .iter()
            .position(|state| steer::is_out(&sweep, state))
            .unwrap_or(states.len() - 1);
        let mut fault = self.fault_in_way_out(&sweep, &states[..=out]);
        let kind = sweep.misfit(&states[0]).and_then(|contact| contact.describe(self).kind);
        if fault.is_some() && leave_keep_out && kind == Some(Occupancy::KeepOut) {
            fault = self.fault_in_leaving_zone(&path[..=out]);
        }
        fault.or_else(|| sweep.first_touch(&states[out..]).map(|contact| out + contact.step))
    }

    /// The index of the pose of `path` that a robot has got to. Its yaw counts if it steers. Where
    /// the path passes near it twice, that is the earlier pass, since too little progress is safe.
    pub fn progress_along(&self, path: &[Pose], robot: &Pose) -> Option<usize> {
        /// The metres by which a controller may miss its path.
        const TRACKING_ERROR: f64 = 0.5;
        let resolution = self.geometry().resolution();
        let options = self.options();
        let reach = if options.steers() { options.enclosing_radius() / resolution } else { 0.0 };
        let robot = State::of(robot, self.geometry());
        steer::progress(&self.states(path), &robot, reach, TRACKING_ERROR / resolution)
    }

    fn fault_in_way_out(&self, sweep: &Sweep<'_>, way: &[State]) -> Option<usize> {
        let Some(lenient) = steer::shrunk_to_fit(self, &way[0], LENIENCE) else { return Some(0) };
        let mut budget = 1.01 * steer::longest_way_out(&sweep.body);
        let too_long = way.windows(2).position(|step| {
            budget -= (step[1].at - step[0].at).norm();
            budget < 0.0
        });
        let too_deep = lenient.first_touch(way).map(|contact| contact.step);
        // The first step that is at fault may be of any length, and those before it are short.
        let fault = too_deep.into_iter().chain(too_long).min();
        steer::first_new_obstacle(sweep, &way[..fault.map_or(way.len(), |step| step + 1)]).or(fault)
    }

    fn states(&self, path: &[Pose]) -> Vec<State> {
        State::all(path, self.geometry())
    }
}

fn positions(path: &[Pose]) -> impl Iterator<Item = Point2<f64>> + '_ {
    path.iter().map(|pose| pose.position)
}

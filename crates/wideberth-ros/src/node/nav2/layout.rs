//! The one seam between Nav2's releases: every field that differs among them is named only here.
//! `build.rs` sets `cfg(nav2 = ...)` from the definitions that are installed.

use r2r::builtin_interfaces::msg::Duration;
use r2r::geometry_msgs::msg::PoseStamped;
use r2r::nav2_msgs::action::{ComputePathThroughPoses, ComputePathToPose, NavigateToPose};
use r2r::nav2_msgs::srv::IsPathValid;
use wideberth_service::{Ask, PathCheck, Stamped};

use super::goals::Ending;
use super::server::Served;
use crate::convert;

pub(super) type ToPose = ComputePathToPose::Action;
pub(super) type ThroughPoses = ComputePathThroughPoses::Action;

pub(super) type Navigate = NavigateToPose::Action;

impl Served for Navigate {
    type Ask = Stamped;

    fn ask(goal: &Self::Goal) -> Stamped {
        convert::stamped(&goal.pose)
    }

    #[cfg(nav2 = "humble")]
    fn result(_: &Ending) -> Self::Result {
        NavigateToPose::Result::default()
    }

    #[cfg(not(nav2 = "humble"))]
    fn result(ending: &Ending) -> Self::Result {
        /// The `UNKNOWN` of the releases that name their codes.
        const FIRST_CODE: u16 = 9000;
        let error = ending.error.clone().map(|(code, message)| (FIRST_CODE + code, message));
        let (error_code, error_msg) = error.unwrap_or_default();
        NavigateToPose::Result { error_code, error_msg }
    }
}

fn ask<'a>(
    use_start: bool,
    start: &PoseStamped,
    goals: impl Iterator<Item = &'a PoseStamped>,
    planner_id: &str,
) -> Ask {
    Ask {
        start: use_start.then(|| convert::stamped(start)),
        goals: goals.map(convert::stamped).collect(),
        profile: Some(planner_id.into()),
        tolerance: None,
    }
}

fn planning_time(ending: &Ending) -> Duration {
    convert::duration(ending.planning_time)
}

fn path(ending: &Ending) -> r2r::nav_msgs::msg::Path {
    ending.answer.as_ref().map(|(stamp, answer)| convert::path(*stamp, answer)).unwrap_or_default()
}

impl Served for ToPose {
    type Ask = Ask;

    fn ask(goal: &Self::Goal) -> Ask {
        let stops = std::iter::once(&goal.goal);
        #[cfg(nav2 = "lyrical")]
        let stops = goal.viapoints.iter().chain(stops);
        ask(goal.use_start, &goal.start, stops, &goal.planner_id)
    }

    fn result(ending: &Ending) -> Self::Result {
        ComputePathToPose::Result {
            path: path(ending),
            planning_time: planning_time(ending),
            #[cfg(not(nav2 = "humble"))]
            error_code: ending.error.as_ref().map_or(0, |error| 200 + error.0),
            #[cfg(not(nav2 = "humble"))]
            error_msg: ending.error.clone().unwrap_or_default().1,
        }
    }
}

impl Served for ThroughPoses {
    type Ask = Ask;

    fn ask(goal: &Self::Goal) -> Ask {
        let stops = &goal.goals;
        #[cfg(nav2 = "lyrical")]
        let stops = &stops.goals;
        ask(goal.use_start, &goal.start, stops.iter(), &goal.planner_id)
    }

    fn result(ending: &Ending) -> Self::Result {
        ComputePathThroughPoses::Result {
            path: path(ending),
            planning_time: planning_time(ending),
            // -1 is ALL_GOALS: a path is never partial.
            #[cfg(nav2 = "lyrical")]
            last_reached_index: -1,
            #[cfg(not(nav2 = "humble"))]
            error_code: ending.error.as_ref().map_or(0, |error| 300 + error.0),
            #[cfg(not(nav2 = "humble"))]
            error_msg: ending.error.clone().unwrap_or_default().1,
        }
    }
}

#[cfg(not(nav2 = "lyrical"))]
pub(super) fn terms(_: &IsPathValid::Request) -> PathCheck {
    PathCheck::default()
}

#[cfg(nav2 = "lyrical")]
pub(super) fn terms(request: &IsPathValid::Request) -> PathCheck {
    let given = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
    PathCheck {
        max_cost: Some(request.max_cost).filter(|&most| most < wideberth_nav2::cost::LETHAL),
        unknown_blocks: request.consider_unknown_as_obstacle,
        layer: given(&request.layer_name),
        footprint: given(&request.footprint),
        lists_all: !request.stop_at_first_collision,
        lookahead: Some(request.max_lookahead_distance).filter(|&metres| metres > 0.0),
    }
}

/// From the poses that are not safe, or `None` if the path could not be checked.
pub(super) fn validity(unsafe_poses: Option<Vec<usize>>) -> IsPathValid::Response {
    IsPathValid::Response {
        #[cfg(nav2 = "lyrical")]
        success: unsafe_poses.is_some(),
        is_valid: unsafe_poses.as_ref().is_some_and(Vec::is_empty),
        invalid_pose_indices: unsafe_poses
            .into_iter()
            .flatten()
            .map(|index| index as i32)
            .collect(),
    }
}

/// The names of the layers that a request to clear is for. None stands for all.
macro_rules! layers_of {
    ($request:ident) => {{
        #[cfg(nav2 = "lyrical")]
        let names: &[String] = &$request.plugins;
        #[cfg(not(nav2 = "lyrical"))]
        let (names, _): (&[String], _) = (&[], $request);
        names
    }};
}
pub(super) use layers_of;

/// The response of one of the clearing services.
macro_rules! cleared {
    ($service:ident, $success:expr) => {{
        let _success: bool = $success;
        $service::Response {
            #[cfg(nav2 = "lyrical")]
            success: _success,
            #[cfg(not(nav2 = "lyrical"))]
            response: Default::default(),
        }
    }};
}
pub(super) use cleared;

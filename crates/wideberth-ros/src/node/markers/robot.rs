//! What RViz shows beside the path: the ends, all that the robot sweeps, and why a plan failed.

use r2r::visualization_msgs::msg::MarkerArray;
use wideberth_core::{Plan, Point2};
use wideberth_map::FLEET_COLOURS;
use wideberth_service::{Answer, Refusal, Service};

use super::drawing::{DARK_GREY, DARK_RED, Drawing, ORANGE, RED, cleared, opaque, z};
use super::sign::View;

/// The markers of a robot's answer; without one, of a robot that waits for a goal.
pub(crate) fn of(service: &Service, robot: usize, answer: Option<&Answer>) -> MarkerArray {
    let settings = &service.settings().robots[robot];
    let options = &settings.profile.costmap;
    let frame = answer.map_or(service.frame(), |answer| &answer.frame);
    let failure = match answer.map(|answer| &answer.result) {
        Some(Err(Refusal::Failed(failure))) => Some(failure),
        _ => None,
    };
    let misfit = failure.and_then(|failure| failure.misfit.as_deref());
    let plan = answer.and_then(|answer| answer.result.as_deref().ok());
    let planned = answer.filter(|answer| answer.ends.is_some());
    let mut drawing = Drawing {
        all: cleared(frame),
        frame,
        view: View::of(service.costmap().map(|costmap| costmap.geometry())),
        radius: planned.map_or(options.robot.enclosing_radius(), |answer| answer.radius),
        outline: match planned {
            Some(_) => {
                plan.map_or(misfit.and_then(|misfit| misfit.outline.as_ref()), Plan::outline)
            }
            None => options.robot.outline(),
        },
        colour: opaque(FLEET_COLOURS[robot % FLEET_COLOURS.len()]),
    };
    let known = [service.robot_pose(robot).ok(), service.robot_goal(robot)];
    // RViz cannot draw what lies absurdly far out.
    let is_drawable = |at: &Point2<f64>| at.coords.amax() < 1e8;
    let ends = planned.and_then(|answer| answer.ends).map_or(known, |ends| ends.map(Some));
    let [start, goal] = ends.map(|end| end.filter(|end| is_drawable(&end.position)));
    drawing.ends(start, goal, &settings.name);
    plan.into_iter().for_each(|plan| drawing.plan(plan));

    let fault = failure.and_then(|failure| failure.at).filter(is_drawable);
    if let Some(at) = fault {
        match misfit.and_then(|misfit| misfit.pose) {
            Some(pose) => drawing.body("failure", pose, z::FAILURE, RED),
            None => drawing.disc("failure", at, z::FAILURE, RED),
        }
    }
    if let Some(usable) = failure.and_then(|failure| failure.nearest_usable) {
        drawing.disc("nearest_usable", usable, z::FAILURE, ORANGE);
    }
    let (text, colour) = match answer {
        None if start.is_some() => ("Now set a goal, with 2D Goal Pose.", DARK_GREY),
        Some(_) if start.is_none() && goal.is_some() && service.lacks_start(robot) => {
            ("Now set a start, with 2D Pose Estimate.", DARK_GREY)
        }
        Some(answer) if plan.is_none() => (answer.message.as_str(), DARK_RED),
        _ => return drawing.all,
    };
    let text =
        if settings.name.is_empty() { text.into() } else { format!("{}: {text}", settings.name) };
    drawing.sign(&text, fault.or(goal.or(start).map(|end| end.position)), colour);
    drawing.all
}

//! Who waits for whom.

use r2r::visualization_msgs::msg::{Marker, MarkerArray};
use wideberth_core::{Point2, Pose};
use wideberth_service::Service;

use super::drawing::{DARK_RED, Drawing, RED, z};
use super::sign::View;
use crate::convert;

/// Each pair is a robot, and the one that it waits for.
pub(crate) fn waiting(service: &Service, frame: &str, pairs: &[[usize; 2]]) -> MarkerArray {
    let mut drawing =
        Drawing::new(frame, View::of(service.costmap().map(|costmap| costmap.geometry())));
    for &pair in pairs {
        let [Ok(own), Ok(theirs)] = pair.map(|robot| service.robot_pose(robot)) else { continue };
        let [robot, other] = pair.map(|robot| &service.settings().robots[robot]);
        let below = robot.profile.costmap.robot.enclosing_radius() + drawing.view.letter();
        let text = format!("{} waits for {}", robot.name, other.name);
        drawing.text(
            &format!("{}/waits", robot.name),
            text,
            Point2::new(own.position.x, own.position.y - below),
            DARK_RED,
        );
        let (place, size) = ((Pose::default(), z::FAILURE), [drawing.line() / 2.0, 0.0, 0.0]);
        let line =
            drawing.add(&format!("{}/for", robot.name), Marker::LINE_LIST as i32, place, size, RED);
        line.points = [own.position, theirs.position].map(convert::point).into();
    }
    drawing.all
}

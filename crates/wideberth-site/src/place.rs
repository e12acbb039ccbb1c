//! Starts, waypoints and goals as users give them.

use std::str::FromStr;

use wideberth_core::{Plan, PlanOptions, Pose, Request};

/// A position that a user gave, with or without a heading.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub pose: Pose,
    pub has_yaw: bool,
}

impl Place {
    /// An error says what is wrong with the numbers.
    pub fn new(numbers: &[f64]) -> Result<Self, String> {
        let pose = match *numbers {
            [x, y] => Some(Pose::new(x, y, 0.0)),
            [x, y, yaw] => Some(Pose::new(x, y, yaw)),
            _ => None,
        };
        let pose = pose
            .filter(Pose::is_finite)
            .ok_or("it must be x, y and perhaps a yaw, in finite numbers")?;
        Pose::check_yaw("its yaw", pose.yaw).map_err(|error| error.to_string())?;
        Ok(Self { pose, has_yaw: numbers.len() == 3 })
    }
}

/// Without a heading at the goal, the path ends facing the way it arrives.
pub fn request(start: Place, via: &[Place], goal: Place, options: PlanOptions) -> Request {
    let mut request = Request::new(start.pose, goal.pose).with_options(options);
    request.via = via.iter().map(|place| place.pose).collect();
    let stops = [&start].into_iter().chain(via).enumerate();
    request.any_yaw = stops.filter(|(_, place)| !place.has_yaw).map(|(stop, _)| stop).collect();
    request.options.use_final_approach_orientation |= !goal.has_yaw;
    request
}

impl FromStr for Place {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers: Option<Vec<f64>> =
            text.split(',').map(|number| number.trim().parse().ok()).collect();
        let is_a_place = |numbers: &Vec<f64>| {
            (2..=3).contains(&numbers.len()) && numbers.iter().all(|number| number.is_finite())
        };
        Self::new(
            &numbers
                .filter(is_a_place)
                .ok_or("expected X,Y or X,Y,YAW in finite numbers, such as -1.5,2")?,
        )
    }
}

/// A disc may face any way anywhere, so it takes a waypoint's yaw as it takes the goal's.
pub fn face_at_waypoints(plan: &mut Plan, via: &[Place]) {
    let before_the_goal = plan.path.poses.len() - 1;
    for (place, &index) in via.iter().zip(&plan.waypoints) {
        if place.has_yaw && index < before_the_goal {
            plan.path.poses[index].yaw = place.pose.yaw;
        }
    }
}

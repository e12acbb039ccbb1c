//! Starts, waypoints and goals as users give them.

use std::str::FromStr;

use wideberth_core::{Plan, PlanOptions, Point2, Pose, Request, Station, Zones};
use wideberth_map::station_named;

use crate::error::Error;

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

    pub fn facing_any_way(at: Point2<f64>) -> Self {
        Self { pose: Pose::new(at.x, at.y, 0.0), has_yaw: false }
    }

    /// The place of this name among a site's `rules`.
    pub fn named(name: &str, rules: &Zones) -> Result<Self, Error> {
        station_named(rules.stations(), name).map(Self::from).map_err(Error::Refused)
    }
}

impl From<&Station> for Place {
    fn from(station: &Station) -> Self {
        Self { pose: station.pose, has_yaw: station.has_yaw }
    }
}

/// A word of the command line: a position, or the name of a place.
#[derive(Clone, Debug)]
pub struct Spot(String);

impl Spot {
    /// A place's name wins, even if it looks like a position.
    pub fn on(&self, rules: &Zones) -> Result<Place, Error> {
        let Self(word) = self;
        let is_meant_as_numbers = word.contains(',') || rules.stations().is_empty();
        Place::named(word, rules).or_else(|unknown| match is_meant_as_numbers {
            true => word.parse().map_err(|cause| Error::Refused(format!("`{word}`: {cause}"))),
            false => Err(unknown),
        })
    }
}

impl From<String> for Spot {
    fn from(word: String) -> Self {
        Self(word)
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
        Self::new(&numbers.filter(is_a_place).ok_or(
            "expected X,Y or X,Y,YAW in finite numbers, such as -1.5,2, or a place of a site",
        )?)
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

//! What a costmap's zones say of a path.

use nalgebra::Point2;

use crate::{Costmap, Pose};

/// The first place where a path runs against a one-way zone.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WrongWay {
    /// The index of the point from which the path gets there.
    pub index: usize,
    /// The place.
    pub at: Point2<f64>,
    /// The zone's name.
    pub zone: String,
}

/// How a path fares among the zones.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Passage {
    /// In seconds, at the robot's speed and the slow zones'.
    pub duration: f64,
    /// The names of the zones that it passes, in the order in which it enters them.
    pub zones: Vec<String>,
}

impl Costmap {
    /// Where a polyline first runs against a one-way zone, if it does.
    pub fn wrong_way(&self, path: impl IntoIterator<Item = Point2<f64>>) -> Option<WrongWay> {
        let path = path.into_iter().take_while(|_| self.zone_map().is_directed());
        let breach = self.zone_map().first_breach(&self.on_grid(path))?;
        let at = self.geometry().world(breach.at);
        Some(WrongWay { index: breach.step, at, zone: breach.zone.name().into() })
    }

    /// The time that a path takes, and the zones that it passes.
    pub fn passage(&self, path: &[Pose]) -> Passage {
        let (duration, zones) = self.swept_time_and_zones(path, self.options().speed);
        Passage { duration, zones }
    }
}

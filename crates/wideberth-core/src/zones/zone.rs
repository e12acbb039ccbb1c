use nalgebra::Point2;

use crate::Error;
use crate::robot::polygon::{self, Corner};

/// A heading within this many radians of an axis or a diagonal of the grid is taken for that, and
/// likewise the opposite of another zone's. Otherwise two lanes could be crossed from one side only.
pub(super) const SNAP: f64 = 0.005;
/// The most corners of one zone.
pub const MAX_ZONE_CORNERS: usize = 200;
/// The most metres that a corner may lie from the frame's origin.
const FARTHEST: f64 = 1e8;
const LONGEST_NAME: usize = 100;

/// What a zone demands. `KeepOut` and `Slow` apply to the whole robot, and the others to its centre.
///
/// Where zones overlap, the strictest of each kind holds: every keep-out and one-way rule, the
/// lowest speed, and the highest cost among `Avoid` and `Prefer`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ZoneKind {
    /// A wall: the whole robot stays out.
    KeepOut,
    /// No step inside has a component against this heading, in radians. Crossing is allowed.
    OneWay(f64),
    /// The robot drives at most this many metres a second, and a metre costs that much more time.
    Slow(f64),
    /// A metre costs this many times as much, from 1 to 100.
    Avoid(f64),
    /// A metre costs this many times as much, from 0.1 to 1.
    Prefer(f64),
}

impl ZoneKind {
    /// Its name in a zone file.
    pub fn name(self) -> &'static str {
        match self {
            Self::KeepOut => "keep_out",
            Self::OneWay(_) => "one_way",
            Self::Slow(_) => "slow",
            Self::Avoid(_) => "avoid",
            Self::Prefer(_) => "prefer",
        }
    }

    fn validate(self) -> Result<(), Error> {
        match self {
            Self::KeepOut => Ok(()),
            // A larger one is most likely in degrees.
            Self::OneWay(heading) => Error::check_range("heading, in radians,", heading, -6.3, 6.3),
            Self::Slow(speed) => Error::check_range("speed", speed, 0.01, 100.0),
            Self::Avoid(cost) => Error::check_range("cost", cost, 1.0, 100.0),
            Self::Prefer(cost) => Error::check_range("cost", cost, 0.1, 1.0),
        }
    }
}

/// A named polygon in the map's frame, with its rule.
#[derive(Clone, Debug, PartialEq)]
pub struct Zone {
    name: String,
    kind: ZoneKind,
    corners: Vec<Corner>,
}

impl Zone {
    /// The polygon may be concave, and its corners may run either way round.
    pub fn new(name: &str, kind: ZoneKind, corners: &[[f64; 2]]) -> Result<Self, Error> {
        let refuse = |cause: String| Error::Zone { name: name.into(), cause };
        check_name(name)
            .map_err(|cause| Error::Zone { name: name.chars().take(20).collect(), cause })?;
        kind.validate().map_err(|error| refuse(error.to_string()))?;
        let corners = polygon::simple(corners, MAX_ZONE_CORNERS, FARTHEST)
            .map_err(|cause| refuse(format!("its polygon {cause}")))?;
        Ok(Self { name: name.into(), kind, corners })
    }

    /// What results and messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its rule.
    pub fn kind(&self) -> ZoneKind {
        self.kind
    }

    /// Its corners, anticlockwise.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = Point2<f64>> + Clone + '_ {
        self.corners.iter().map(|&corner| corner.into())
    }

    /// A point well inside it, for its label.
    pub fn middle(&self) -> Point2<f64> {
        let [low, high] = polygon::bounds(&self.corners);
        let centre = (low + high) / 2.0;
        let around: Vec<Corner> = self.corners.iter().map(|corner| corner - centre).collect();
        let is_inside = polygon::contains(&around, Corner::zeros());
        (if is_inside { centre } else { centre + polygon::deepest_point(&around) }).into()
    }

    /// The tail and the tip of arrows about `length` long, which show a one-way zone's heading.
    pub fn arrows(&self, length: f64) -> Vec<[Point2<f64>; 2]> {
        const MOST_TO_A_SIDE: f64 = 20.0;
        let ZoneKind::OneWay(heading) = self.kind else { return Vec::new() };
        let half = Corner::new(heading.cos(), heading.sin()) * length / 2.0;
        let [low, high] = polygon::bounds(&self.corners);
        let counts = (high - low).map(|side| (side / (3.0 * length)).clamp(1.0, MOST_TO_A_SIDE));
        let [columns, rows] = [counts.x as u32, counts.y as u32];
        let place = |index: u32| {
            let share = |at: u32, count: u32| (f64::from(at) + 0.5) / f64::from(count);
            let shares = Corner::new(share(index % columns, columns), share(index / columns, rows));
            low + (high - low).component_mul(&shares)
        };
        let is_inside = |at: &Corner| polygon::contains(&self.corners, *at);
        let mut places: Vec<Corner> = (0..columns * rows).map(place).filter(is_inside).collect();
        if places.is_empty() {
            places.push(self.middle().coords);
        }
        places.into_iter().map(|at| [(at - half).into(), (at + half).into()]).collect()
    }
}

fn check_name(name: &str) -> Result<(), String> {
    if name.trim().is_empty() || name.chars().count() > LONGEST_NAME {
        Err(format!("a name needs from 1 to {LONGEST_NAME} characters"))
    } else if name.contains(char::is_control) {
        Err("its name holds a line break or a control character".into())
    } else {
        Ok(())
    }
}

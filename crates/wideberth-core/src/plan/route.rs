//! A plan as the planner keeps it: its legs on the grid.

use super::request::PlanOptions;
use crate::map::GridPoint;
use crate::smoothing::{Pricer, Spacing, append_poses};
use crate::steer::{self, Segment, State, StateSpace, Target, states_along};
use crate::tolerance::NOTICEABLE;
use crate::{Costmap, Geometry, Path, PathShape, Pose, Robot};

/// What a later plan needs of an earlier one.
#[derive(Clone, Debug)]
pub(crate) struct Route {
    /// The id of the costmap that it was planned on.
    pub(crate) costmap: u64,
    pub(crate) geometry: Geometry,
    pub(crate) robot: Robot,
    pub(crate) options: PlanOptions,
    pub(crate) legs: Vec<Leg>,
    /// What [`room_along`] gave for those legs.
    pub(crate) room: u64,
}

impl Route {
    /// Whether `kept` is one of these legs, whole, and nothing beside it has come or gone.
    pub(crate) fn is_undisturbed(&self, kept: &Leg, costmap: &Costmap) -> bool {
        let is_kept = |leg: &Leg| {
            leg.vertices == kept.vertices && (leg.price - kept.price).abs() < NOTICEABLE
        };
        self.geometry == *costmap.geometry()
            && self.legs.iter().any(is_kept)
            && self.room == room_along(&self.legs, costmap)
    }
}

/// The sum of the squared clearances at the vertices, which changes with the obstacles that they bend round.
pub(crate) fn room_along(legs: &[Leg], costmap: &Costmap) -> u64 {
    let vertices = legs.iter().flat_map(|leg| &leg.vertices);
    vertices.map(|&at| u64::from(costmap.field().squared_at(at))).sum()
}

/// The way to one waypoint or to the goal, along an approach, or out of an obstacle. Its lengths
/// are in cells.
#[derive(Clone, Debug)]
pub(crate) struct Leg {
    /// Where it was asked to end.
    pub(crate) asked: Target,
    /// A disc's polyline. For a robot that steers, the way of its core.
    pub(crate) vertices: Vec<GridPoint>,
    /// The motions of a robot that steers.
    pub(crate) steering: Option<Box<Steering>>,
    /// The states that are sent in place of those motions' own, all but the last.
    pub(crate) relaxed: Option<Vec<State>>,
    /// How far its end was moved.
    pub(crate) moved: f64,
    /// Its price, in cells of open floor.
    pub(crate) price: f64,
    /// At most how much of that a fresh plan would save.
    pub(crate) excess: f64,
    /// The cost of the grid path that it was smoothed from; else its price.
    pub(crate) grid_cost: f64,
    /// Set if it leads into or out of a station.
    pub(crate) approach: Option<OnApproach>,
    /// Whether it ends at a waypoint or the goal, and not at the entry of an approach.
    pub(crate) ends_at_a_stop: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct OnApproach {
    /// The station's, in the map's frame. A disc keeps it even while it backs up.
    pub(crate) yaw: f64,
    pub(crate) is_departure: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Steering {
    pub(crate) first: State,
    pub(crate) segments: Vec<Segment>,
    pub(crate) last: State,
}

impl Leg {
    pub(crate) fn of_polyline(asked: Target, vertices: Vec<GridPoint>, price: f64) -> Self {
        Self {
            asked,
            vertices,
            steering: None,
            relaxed: None,
            moved: 0.0,
            price,
            excess: 0.0,
            grid_cost: price,
            approach: None,
            ends_at_a_stop: true,
        }
    }

    pub(crate) fn of_steering(space: &StateSpace<'_>, asked: Target, steering: Steering) -> Self {
        /// An end that is this many cells from where it was asked to be has not moved.
        const DRIFT: f64 = 1e-4;
        let states = steering.segments.iter().map(|segment| &segment.from).chain([&steering.last]);
        let core = states.map(|state| space.core_of(state)).collect();
        let price = steer::price_of(space, &steering.segments);
        let distance = (steering.last.at - asked.state.at).norm();
        let moved = if distance > DRIFT { distance } else { 0.0 };
        Self { moved, steering: Some(Box::new(steering)), ..Self::of_polyline(asked, core, price) }
    }

    pub(crate) fn end(&self) -> State {
        match &self.steering {
            Some(steering) => steering.last,
            None => State::of_point(self.vertices[self.vertices.len() - 1]),
        }
    }

    /// Its poses. A disc that does not move faces `yaw`.
    pub(crate) fn path(&self, geometry: &Geometry, options: &PlanOptions, yaw: f64) -> Path {
        if let Some(steering) = &self.steering {
            /// In cells and in radians. A shorter step has no direction that a controller could trust.
            const NO_STEP: f64 = 5e-5;
            let mut states =
                self.relaxed.clone().unwrap_or_else(|| states_along(&steering.segments).collect());
            let is_same = |a: &State, b: &State| {
                (a.at - b.at).norm() < NO_STEP && (a.yaw - b.yaw).abs() < NO_STEP
            };
            states.dedup_by(|next, kept| is_same(next, kept));
            if states.len() > 1 {
                states.pop_if(|before| is_same(before, &steering.last));
            }
            states.push(steering.last);
            return Path::new(states.iter().map(|state| state.pose(geometry)).collect());
        }
        let spacing = match options.shape {
            PathShape::Grid => Spacing::Centres,
            PathShape::AnyAngle if !options.dense => Spacing::Vertices,
            _ => Spacing::Even,
        };
        let mut poses = Vec::new();
        append_poses(geometry, &self.vertices, spacing, &mut poses);
        let yaw = poses.last().map_or(yaw, |pose| pose.yaw);
        poses.push(Pose { position: geometry.world(self.end().at), yaw });
        if let Some(approach) = self.approach {
            poses.iter_mut().for_each(|pose| pose.yaw = approach.yaw);
        }
        Path::new(poses)
    }

    /// What it would cost on another costmap of the same geometry.
    pub(crate) fn price_on(&self, costmap: &Costmap) -> f64 {
        match &self.steering {
            Some(steering) => steer::price_of(&StateSpace::new(costmap), &steering.segments),
            None => Pricer::new(costmap).price_of(&self.vertices),
        }
    }

    /// The same leg of the world on other cells, if it lies on those.
    pub(crate) fn regridded(&self, from: &Geometry, to: &Geometry) -> Option<Self> {
        let scale = from.resolution() / to.resolution();
        let regrid = |state: &mut State| *state = State::of(&state.pose(from), to);
        let mut leg = Self { relaxed: None, ..self.clone() };
        regrid(&mut leg.asked.state);
        leg.moved *= scale;
        leg.vertices.iter_mut().for_each(|at| *at = to.grid_point(from.world(*at)));
        if let Some(steering) = &mut leg.steering {
            regrid(&mut steering.first);
            regrid(&mut steering.last);
            for segment in &mut steering.segments {
                regrid(&mut segment.from);
                segment.motion.distance *= scale;
                segment.motion.sideways *= scale;
            }
        }
        leg.vertices.iter().all(|&at| to.contains(at)).then_some(leg)
    }
}

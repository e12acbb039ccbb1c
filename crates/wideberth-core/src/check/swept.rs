//! A robot that steers. No point of the body that it sweeps may be inside an obstacle.

use super::body::{Body, Measure};
use crate::search::Interrupt;
use crate::steer::{self, State, StateSpace, Sweep};
use crate::{Costmap, Undrivable, escape};

/// A way out is judged with this many times the swing of the tail that it was planned with,
/// since a robot halfway along it is judged from there.
const TAIL_SWINGS: f64 = 1.5;
/// It may also be this many times as long as a planned one, since its poses are chords.
const LENGTH_ROUNDING: f64 = 1.01;

pub(super) struct Swept<'a> {
    costmap: &'a Costmap,
    sweep: Sweep<'a>,
}

impl<'a> Swept<'a> {
    pub(super) fn new(costmap: &'a Costmap) -> Self {
        Self { costmap, sweep: Sweep::new(costmap) }
    }
}

impl Body for Swept<'_> {
    fn measure(&self, path: &[State]) -> Measure {
        let nearest = self.sweep.nearest(path);
        Measure {
            clearance: nearest.as_ref().map(|contact| contact.describe(self.costmap)),
            collision: nearest
                .filter(|contact| contact.distance == 0.0)
                .map(|contact| contact.step),
        }
    }

    fn fits(&self, state: &State) -> bool {
        self.sweep.first_touch(&[*state]).is_none()
    }

    /// On its way out the body may brush the obstacle again, until it has room.
    fn is_out(&self, state: &State) -> bool {
        steer::is_out(&self.sweep, state)
    }

    /// The overlap must be slight, must not deepen, and must stay with one obstacle.
    fn fault_in_escape(&self, way: &[State]) -> Option<usize> {
        let Some(lenient) = steer::shrunk_to_fit(self.costmap, &way[0], TAIL_SWINGS) else {
            return Some(0);
        };
        let mut budget = LENGTH_ROUNDING * steer::longest_way_out(&self.sweep.body);
        let too_long = way.windows(2).position(|step| {
            budget -= (step[1].at - step[0].at).norm();
            budget < 0.0
        });
        let too_deep = lenient.first_touch(way).map(|contact| contact.step);
        // The first step that is at fault may be of any length, and those before it are short.
        let fault = too_deep.into_iter().chain(too_long).min();
        let short_steps = &way[..fault.map_or(way.len(), |step| step + 1)];
        steer::first_new_obstacle(&self.sweep, short_steps).or(fault)
    }

    fn shortest_way_out(&self, start: &State) -> Option<f64> {
        let space = StateSpace::new(self.costmap);
        let way = escape::steered::from_keep_out(&space, *start, |_| true, Interrupt::default());
        Some(escape::steered::length(&way.ok()??))
    }

    fn first_undrivable(&self, path: &[State]) -> Option<(usize, Undrivable)> {
        let poses: Vec<_> = path.iter().map(|state| state.pose(self.costmap.geometry())).collect();
        let stations = self.costmap.zones().stations();
        let is_on_an_approach =
            |pose: &_| stations.iter().any(|each| each.allows_backing(self.costmap.robot(), pose));
        self.costmap.robot().first_undrivable(&poses, is_on_an_approach)
    }

    fn crosses_unknown(&self, path: &[State]) -> bool {
        self.sweep.crosses_unknown(self.costmap, path)
    }
}

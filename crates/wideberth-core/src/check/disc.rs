//! A disc that moves in any direction. It must keep its radius from every obstacle.

use super::body::{Body, Measure, points};
use super::unknown;
use crate::map::GridPoint;
use crate::search::{Interrupt, Searcher};
use crate::smoothing::length;
use crate::steer::State;
use crate::{Clearance, Costmap, Undrivable, escape};

/// The metres by which rounding may make a way out seem longer, or its clearance fall.
const ESCAPE_ROUNDING: f64 = 1e-7;

pub(super) struct Disc<'a>(pub(super) &'a Costmap);

impl Disc<'_> {
    fn is_clear(&self, from: GridPoint, to: GridPoint) -> bool {
        let costmap = self.0;
        costmap.geometry().contains(from)
            && costmap.geometry().contains(to)
            && costmap.field().is_clear(from, to, costmap.required())
    }
}

impl Body for Disc<'_> {
    fn measure(&self, path: &[State]) -> Measure {
        let (costmap, line) = (self.0, points(path));
        let (clearance, is_clear) = match line.iter().find(|&&at| !costmap.geometry().contains(at))
        {
            Some(&at) => (Some(Clearance::off_the_map(costmap.geometry().world(at))), false),
            None => match costmap.field().nearest(&line) {
                Some(nearest) => {
                    (Some(costmap.describe(&nearest)), nearest.distance >= costmap.required())
                }
                None => (None, true),
            },
        };
        let first_unclear = || line.windows(2).position(|step| !self.is_clear(step[0], step[1]));
        Measure { clearance, collision: (!is_clear).then(|| first_unclear().unwrap_or(0)) }
    }

    fn fits(&self, state: &State) -> bool {
        self.is_clear(state.at, state.at)
    }

    fn is_out(&self, state: &State) -> bool {
        self.fits(state)
    }

    /// It is at most two radii long, and the clearance never falls.
    fn fault_in_escape(&self, way: &[State]) -> Option<usize> {
        let clearance =
            |path: &[State]| self.measure(path).clearance.map_or(f64::MAX, |near| near.distance);
        let mut budget = 2.0 * self.0.robot().enclosing_radius() + ESCAPE_ROUNDING;
        way.windows(2).position(|step| {
            let here = clearance(&step[..1]);
            budget -= (step[1].at - step[0].at).norm() * self.0.geometry().resolution();
            here == 0.0 || clearance(step) < here - ESCAPE_ROUNDING || budget < 0.0
        })
    }

    fn shortest_way_out(&self, start: &State) -> Option<f64> {
        let searcher = &mut Searcher::default();
        let way =
            escape::disc::from_keep_out(self.0, searcher, start.at, None, Interrupt::default());
        Some(length(&way.ok()??))
    }

    fn first_undrivable(&self, _: &[State]) -> Option<(usize, Undrivable)> {
        None
    }

    fn crosses_unknown(&self, path: &[State]) -> bool {
        unknown::crosses_unknown(self.0, &points(path))
    }
}

//! A yaw and a position in place of an end that is blocked, which work as they are printed.

use super::ends;
use crate::Pose;
use crate::plan::relocate::as_printed;
use crate::plan::{Cause, Failure};
use crate::search::{Interrupt, Stop};
use crate::steer::{self, Outcome, SearchMemory, State, StateSpace, Target};

/// What a cell's worth of change to an end costs, in cells of open floor.
const OFFER_SHIFT_COST: f64 = 20.0;

pub(super) struct Offers<'a> {
    pub(super) space: &'a StateSpace<'a>,
    pub(super) ends: [Target; 2],
    /// Which of them is blocked.
    pub(super) side: usize,
    pub(super) memory: &'a mut SearchMemory,
    pub(super) interrupt: Interrupt<'a>,
}

impl Offers<'_> {
    pub(super) fn make(mut self, failure: &mut Failure) -> Result<(), Stop> {
        let space = self.space;
        let geometry = space.costmap.geometry();
        let end = self.ends[self.side];
        let asked = end.state.pose(geometry);
        if !end.any_yaw {
            let turned = ends::turned(end.state, 628).map(|state| {
                let yaw = as_printed(state.pose(geometry).yaw);
                let change = (state.yaw - end.state.yaw).abs() * space.sweep.body.reach();
                (
                    State { at: end.state.at, ..State::of(&Pose { yaw, ..asked }, geometry) },
                    OFFER_SHIFT_COST * change,
                )
            });
            let fitting: Vec<_> = turned.filter(|(state, _)| space.sweep.fits(state)).collect();
            if !fitting.is_empty() {
                failure.cause = Cause::WrongHeading;
            }
            let offer = self.reachable(fitting)?;
            failure.misfit.get_or_insert_default().fitting_yaw =
                offer.map(|state| as_printed(state.pose(geometry).yaw));
        }
        let offer = self.moved().and_then(|places| self.reachable(places))?;
        failure.nearest_usable = offer.map(|state| geometry.world(state.at).map(as_printed));
        Ok(())
    }

    fn other_end(&self) -> Vec<(State, f64)> {
        let states = ends::fitting(self.space, &self.ends[1 - self.side]);
        states.into_iter().map(|state| (state, 0.0)).collect()
    }

    /// The nearest printable places where the body fits, and those a little farther.
    fn moved(&self) -> Result<Vec<(State, f64)>, Stop> {
        let space = self.space;
        let geometry = space.costmap.geometry();
        let end = self.ends[self.side];
        let other = self.other_end().first().copied();
        let mut places: Vec<(State, f64)> = Vec::new();
        for (distance, at) in
            ends::around(end.state.at, (geometry.width() + geometry.height()) as f64)
        {
            if places.first().is_some_and(|first| {
                distance > first.1 / OFFER_SHIFT_COST + 2.0 * (space.stride + space.radius)
            }) {
                break;
            }
            self.interrupt.check()?;
            let at = geometry.grid_point(geometry.world(at).map(as_printed));
            let states = ends::turned(State { at, ..end.state }, if end.any_yaw { 8 } else { 1 });
            let leads_on = |place: &(State, f64)| {
                other.is_none_or(|other| {
                    ends::connected(space, [vec![*place], vec![other]], [false; 2]).is_some()
                })
            };
            let fitting = states.filter(|state| space.sweep.fits(state));
            places
                .extend(fitting.map(|state| (state, OFFER_SHIFT_COST * distance)).filter(leads_on));
        }
        Ok(places)
    }

    /// About the cheapest of `states` with which the trip has a path. Where the other end is
    /// blocked too, that cannot be tried.
    fn reachable(&mut self, states: Vec<(State, f64)>) -> Result<Option<State>, Stop> {
        if self.other_end().is_empty() {
            return Ok(states.first().map(|first| first.0));
        }
        let Some(state) = self.search(states)? else { return Ok(None) };
        // The search among many is not the very search that a user's next request makes.
        let geometry = self.space.costmap.geometry();
        let mut typed = self.ends[self.side];
        let pose = state.pose(geometry);
        if (state.at - typed.state.at).norm() > crate::tolerance::SAME_PLACE {
            typed.state.at = geometry.grid_point(pose.position.map(as_printed));
        } else {
            typed.state = State {
                at: typed.state.at,
                ..State::of(&Pose { yaw: as_printed(pose.yaw), ..pose }, geometry)
            };
        }
        let alone = ends::fitting(self.space, &typed).into_iter().map(|state| (state, 0.0));
        Ok(self.search(alone.collect())?.map(|_| typed.state))
    }

    /// The one of `states` that a path to or from the other end takes.
    fn search(&mut self, states: Vec<(State, f64)>) -> Result<Option<State>, Stop> {
        let mut both = [states, self.other_end()];
        both.rotate_left(self.side);
        let Some([first, last]) =
            ends::connected(self.space, both, self.ends.map(|end| end.any_yaw))
        else {
            return Ok(None);
        };
        match steer::search(self.space, self.memory, [&first, &last], self.interrupt, &mut 0) {
            Ok(Outcome::Found(first, _)) if self.side == 0 => Ok(Some(first)),
            Ok(Outcome::Found(first, segments)) => {
                Ok(Some(segments.last().map_or(first, |segment| segment.end())))
            }
            Ok(Outcome::Stuck(_)) | Err(Stop::Effort) => Ok(None),
            Err(stop) => Err(stop),
        }
    }
}

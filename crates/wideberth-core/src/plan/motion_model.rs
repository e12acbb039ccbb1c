//! All that an attempt needs to know of how a robot moves.

use std::time::Duration;

use super::failure::{Failure, Status};
use super::route::Leg;
use crate::search::{SearchChoice, Stop};
use crate::steer::{State, Target};
use crate::{Algorithm, Path};

/// Which search has run, and what that took.
#[derive(Clone, Copy)]
pub(super) struct SearchReport {
    pub(super) algorithm: Algorithm,
    pub(super) is_optimal: bool,
    pub(super) cuts_corners: bool,
    /// What users see as the cost of a straight step across open floor.
    pub(super) step_cost: f64,
    pub(super) expanded: usize,
    pub(super) time: Duration,
}

impl SearchReport {
    pub(super) fn new(algorithm: Algorithm) -> Self {
        Self {
            algorithm,
            is_optimal: false,
            cuts_corners: false,
            step_cost: 1.0,
            expanded: 0,
            time: Duration::ZERO,
        }
    }

    pub(super) fn of(choice: &SearchChoice) -> Self {
        Self {
            is_optimal: choice.is_optimal,
            cuts_corners: choice.options.corner_cutting,
            step_cost: choice.unit(),
            ..Self::new(choice.algorithm)
        }
    }
}

/// What is left of an earlier plan's leg, from where the robot is now. It is safe.
pub(super) enum Rejoined {
    /// The robot stays on it, and no search is needed.
    Stands(Leg),
    /// The robot stays on it unless a fresh leg is clearly better.
    InDoubt(Leg),
}

/// How a disc, or a robot that steers, gets from one place to another.
pub(super) trait MotionModel {
    /// Whether a path may begin here.
    fn fits(&self, start: &Target) -> bool;

    /// The failure for an end at which the robot does not fit.
    fn blocked(&self, status: Status, end: &State) -> Failure;

    /// A short way out from an obstacle, where there is a choice to the side of `goal`.
    fn leave_obstacle(&mut self, start: &Target, goal: &Target) -> Result<Option<Leg>, Stop>;

    /// The same from inside a keep-out zone.
    fn leave_keep_out(&mut self, start: &Target, goal: &Target) -> Result<Option<Leg>, Stop>;

    /// The best leg to exactly `goal`.
    fn connect(&mut self, from: &Target, goal: &Target) -> Result<Leg, Failure>;

    /// The best leg to a place within `tolerance` cells of it.
    fn connect_nearby(
        &mut self,
        from: &Target,
        goal: &Target,
        tolerance: f64,
    ) -> Result<Option<Leg>, Failure>;

    /// `is_unchanged` says that `old` was planned on this very costmap.
    fn rejoin(
        &mut self,
        old: &Leg,
        from: &Target,
        goal: &Target,
        is_unchanged: bool,
    ) -> Option<Rejoined>;

    /// Improves a leg that is kept, without leaving its route.
    fn refine(&self, kept: Leg) -> Leg {
        kept
    }

    /// Makes a leg that has been chosen fit to be sent.
    fn finish(&self, leg: Leg) -> Leg {
        leg
    }

    /// A leg without a manoeuvre that ends near enough to `goal`, if `exact` is dearer by a manoeuvre,
    /// or there is none.
    fn arrive_simply(&self, _from: &Target, _goal: &Target, _exact: Option<&Leg>) -> Option<Leg> {
        None
    }

    /// The legs to and from a waypoint again, if the robot does better to pass it in another way
    /// than `arrival` does. `departure` is `None` where that was a dead end.
    fn pass_another_way(
        &mut self,
        _earlier: &Target,
        _arrival: &Leg,
        _departure: Option<&Leg>,
        _goal: &Target,
    ) -> Result<Option<[Leg; 2]>, Failure> {
        Ok(None)
    }

    /// Whether the model has made itself stricter after seeing `path`, and should be asked again.
    fn tighten(&mut self, _path: &Path) -> bool {
        false
    }

    /// Adds what it knows to a failure. With the `ends` of the leg that failed, it works out why.
    fn explain(&mut self, failure: &mut Failure, ends: Option<[Target; 2]>);

    fn report(&self) -> SearchReport;
}

/// The best leg to `goal`, or else to a place within `tolerance` cells of it.
pub(super) fn fresh_leg(
    model: &mut impl MotionModel,
    from: &Target,
    goal: &Target,
    tolerance: f64,
) -> Result<Leg, Failure> {
    match model.connect(from, goal) {
        Err(failure) if tolerance > 0.0 && failure.status != Status::Timeout => {
            model.connect_nearby(from, goal, tolerance)?.ok_or(failure)
        }
        outcome => outcome,
    }
}

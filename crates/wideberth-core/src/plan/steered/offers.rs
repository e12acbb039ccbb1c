//! A yaw and a position in place of an end that is blocked, which work as they are printed.

use super::ends;
use crate::Pose;
use crate::plan::relocate::as_printed;
use crate::plan::{Cause, Failure};
use crate::search::{Interrupt, Stop};
use crate::steer::{self, Memory, Outcome, Space, Stance, Target};

/// What a cell's worth of change to an end costs, in cells of open floor.
const CHANGING: f64 = 20.0;

pub(super) struct Offers<'a> {
    pub(super) space: &'a Space<'a>,
    pub(super) ends: [Target; 2],
    /// Which of them is blocked.
    pub(super) side: usize,
    pub(super) memory: &'a mut Memory,
    pub(super) interrupt: Interrupt<'a>,
}

impl Offers<'_> {
    pub(super) fn make(mut self, failure: &mut Failure) -> Result<(), Stop> {
        let space = self.space;
        let geometry = space.costmap.geometry();
        let end = self.ends[self.side];
        let asked = end.stance.pose(geometry);
        if !end.any_yaw {
            let turned = ends::turned(end.stance, 628).map(|stance| {
                let yaw = as_printed(stance.pose(geometry).yaw);
                let change = (stance.yaw - end.stance.yaw).abs() * space.sweep.body.reach();
                (
                    Stance { at: end.stance.at, ..Stance::of(&Pose { yaw, ..asked }, geometry) },
                    CHANGING * change,
                )
            });
            let fitting: Vec<_> = turned.filter(|(stance, _)| space.sweep.fits(stance)).collect();
            if !fitting.is_empty() {
                failure.cause = Cause::WrongHeading;
            }
            let offer = self.reachable(fitting)?;
            failure.misfit.get_or_insert_default().fitting_yaw =
                offer.map(|stance| as_printed(stance.pose(geometry).yaw));
        }
        let offer = self.moved().and_then(|places| self.reachable(places))?;
        failure.nearest_usable = offer.map(|stance| geometry.world(stance.at).map(as_printed));
        Ok(())
    }

    fn other_end(&self) -> Vec<(Stance, f64)> {
        let stances = ends::fitting(self.space, &self.ends[1 - self.side]);
        stances.into_iter().map(|stance| (stance, 0.0)).collect()
    }

    /// The nearest printable places where the body fits, and those a little farther.
    fn moved(&self) -> Result<Vec<(Stance, f64)>, Stop> {
        let space = self.space;
        let geometry = space.costmap.geometry();
        let end = self.ends[self.side];
        let other = self.other_end().first().copied();
        let mut places: Vec<(Stance, f64)> = Vec::new();
        for (distance, at) in
            ends::around(end.stance.at, (geometry.width() + geometry.height()) as f64)
        {
            if places.first().is_some_and(|first| {
                distance > first.1 / CHANGING + 2.0 * (space.stride + space.radius)
            }) {
                break;
            }
            self.interrupt.check()?;
            let at = geometry.grid_point(geometry.world(at).map(as_printed));
            let stances =
                ends::turned(Stance { at, ..end.stance }, if end.any_yaw { 8 } else { 1 });
            let leads_on = |place: &(Stance, f64)| {
                other.is_none_or(|other| {
                    ends::connected(space, [vec![*place], vec![other]], [false; 2]).is_some()
                })
            };
            let fitting = stances.filter(|stance| space.sweep.fits(stance));
            places.extend(fitting.map(|stance| (stance, CHANGING * distance)).filter(leads_on));
        }
        Ok(places)
    }

    /// About the cheapest of `stances` with which the trip has a path. Where the other end is
    /// blocked too, that cannot be tried.
    fn reachable(&mut self, stances: Vec<(Stance, f64)>) -> Result<Option<Stance>, Stop> {
        if self.other_end().is_empty() {
            return Ok(stances.first().map(|first| first.0));
        }
        let Some(stance) = self.search(stances)? else { return Ok(None) };
        // The search among many is not the very search that a user's next request makes.
        let geometry = self.space.costmap.geometry();
        let mut typed = self.ends[self.side];
        let pose = stance.pose(geometry);
        if (stance.at - typed.stance.at).norm() > crate::tolerance::SAME_PLACE {
            typed.stance.at = geometry.grid_point(pose.position.map(as_printed));
        } else {
            typed.stance = Stance {
                at: typed.stance.at,
                ..Stance::of(&Pose { yaw: as_printed(pose.yaw), ..pose }, geometry)
            };
        }
        let alone = ends::fitting(self.space, &typed).into_iter().map(|stance| (stance, 0.0));
        Ok(self.search(alone.collect())?.map(|_| typed.stance))
    }

    /// The one of `stances` that a path to or from the other end takes.
    fn search(&mut self, stances: Vec<(Stance, f64)>) -> Result<Option<Stance>, Stop> {
        let mut both = [stances, self.other_end()];
        both.rotate_left(self.side);
        let Some([first, last]) =
            ends::connected(self.space, both, self.ends.map(|end| end.any_yaw))
        else {
            return Ok(None);
        };
        match steer::search(self.space, self.memory, [&first, &last], self.interrupt, &mut 0) {
            Ok(Outcome::Found(first, _)) if self.side == 0 => Ok(Some(first)),
            Ok(Outcome::Found(first, links)) => {
                Ok(Some(links.last().map_or(first, |link| link.end())))
            }
            Ok(Outcome::Stuck(_)) | Err(Stop::Effort) => Ok(None),
            Err(stop) => Err(stop),
        }
    }
}

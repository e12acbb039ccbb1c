//! The robots of a live fleet, and the rules that keep what is released to them apart.

use super::live_agent::{LiveAgent, Way};
use super::reservations::Reservation;
use super::track::Track;

/// The robots that are not where their tracks have them, each with its body there.
pub(super) fn strays(agents: &[LiveAgent]) -> Vec<(usize, Track)> {
    agents.iter().enumerate().filter_map(|(robot, agent)| Some((robot, agent.stray()?))).collect()
}

/// A robot that must stop because of a stray one, and why.
pub(super) fn endangered(agents: &[LiveAgent]) -> Option<(usize, &'static str)> {
    let strays = strays(agents);
    strays.iter().find_map(|(stray, body)| {
        let agent = &agents[*stray];
        let others = || agents.iter().enumerate().filter(|(other, _)| other != stray);
        // A stray goes on for as long as it has a margin of room wherever it is.
        if let (true, Some(track)) = (agent.may_drive(), &agent.track) {
            let wide = Track::at_rest(
                body.last_pose(),
                agent.body.clone(),
                track.joints[agent.done].shortfall,
            );
            let wide = Reservation::of_joint(*stray, wide.end());
            let is_near = |(other, body): &(usize, Track)| {
                other != stray && wide.meets(&Reservation::of_joint(*other, body.end()))
            };
            if others().any(|(_, other)| other.is_met_by(&wide)) || strays.iter().any(is_near) {
                return Some((*stray, "it has left its path near another robot"));
            }
        }
        let body = Reservation::of_joint(*stray, body.end());
        let (other, _) = others().find(|(_, other)| other.may_drive() && other.is_met_by(&body))?;
        Some((other, "another robot has strayed onto its path"))
    })
}

/// What keeps more of a robot's track from being released.
pub(super) enum Obstacle {
    /// Its hold, the horizon or its end.
    Nothing,
    Stray(usize),
}

/// How many more pieces can be released to a robot. While a round is out its waits may be out of
/// date, so each piece must then also keep off all that is released to the others.
pub(super) fn releasable(
    agents: &[LiveAgent],
    strays: &[(usize, Track)],
    robot: usize,
    horizon: f64,
    is_round_out: bool,
) -> (usize, Obstacle) {
    let LiveAgent { track: Some(track), way: Way::ToItsGoal | Way::Aside, done, waits, .. } =
        &agents[robot]
    else {
        return (0, Obstacle::Nothing);
    };
    let ahead = |joint: usize| track.joints[joint].metres - track.joints[*done].metres;
    // A controller need not hear of every piece.
    if ahead(track.released) > 0.75 * horizon {
        return (0, Obstacle::Nothing);
    }
    let (held, mut obstacle) =
        (waits.last().map_or(track.pieces.len(), |wait| wait.piece), Obstacle::Nothing);
    let is_open = |&piece: &usize| {
        // A controller that is shown a way there and back cuts it short, or stalls.
        if piece > *done && track.turns_back(piece) {
            return false;
        }
        let own = Reservation::of_piece(robot, track, piece);
        let is_on_it = |(other, body): &&(usize, Track)| {
            *other != robot && own.meets(&Reservation::of_joint(*other, body.end()))
        };
        let stray = strays.iter().find(is_on_it);
        obstacle = stray.map_or(Obstacle::Nothing, |(other, _)| Obstacle::Stray(*other));
        let is_released = || {
            agents.iter().enumerate().any(|(other, agent)| other != robot && agent.is_met_by(&own))
        };
        ahead(piece) < horizon && stray.is_none() && !(is_round_out && is_released())
    };
    let count = (track.released..held).take_while(is_open).count();
    (count, obstacle)
}

/// Puts a robot that is new, that has stopped, or that is about to set off, where it stands. Where
/// its margin overlaps another's, both waive what there is no room for.
pub(super) fn settle(agents: &mut [LiveAgent], robot: usize) {
    let agent = &agents[robot];
    let is_settling = agent.track.as_ref().is_none_or(|track| match track.is_lost {
        true => agent.has_stopped(),
        false => track.pieces.is_empty() && (agent.is_straying || agent.lacks_a_way()),
    });
    let Some(pose) = agent.pose.filter(|_| is_settling) else { return };
    let margin = agent.body.margin;
    let standing = Track::at_rest(pose, agent.body.clone(), None);
    let (reservation, mut own) = (Reservation::of_joint(robot, standing.end()), standing.clone());
    for (stray, body) in strays(agents).iter().filter(|(stray, _)| *stray != robot) {
        if let overlap @ 0.0.. = reservation.overlap(&Reservation::of_joint(*stray, body.end())) {
            own.reduce_margin(overlap.min(margin));
        }
    }
    for (other, agent) in agents.iter_mut().enumerate() {
        let Some(track) = agent.track.as_mut().filter(|_| other != robot) else { continue };
        let standing = reservation.overlap(&Reservation::of_joint(other, &track.joints[0]));
        let driving = (0..track.released)
            .map(|piece| reservation.overlap(&Reservation::of_piece(other, track, piece)));
        if let overlap @ 0.0.. = driving.fold(standing, f64::max) {
            let share = margin.min(overlap / 2.0);
            own.reduce_margin(share);
            track.reduce_margin(share);
        }
    }
    agents[robot].rest(own);
}

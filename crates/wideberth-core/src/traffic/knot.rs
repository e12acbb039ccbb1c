//! Frees a robot that others shut in or out, by searching the moves of all of them together.
//!
//! One robot moves at a time, from spot to spot of a roadmap, while the others stand. Each move is
//! then added to the end of that robot's track, which the timetable lets run beside the others.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::ControlFlow;

use rustc_hash::FxHashSet;

use super::agent::Stage;
use super::body::Turns;
use super::detour::MARGIN;
use super::reservations::{FOR_GOOD, Reservation};
use super::router::Manner;
use super::solver::Solver;
use super::spots::{Spacing, Spot, flood, node_at, position, roadmap};
use crate::Pose;
use crate::costmap::bans::Flow;
use crate::costmap::node_grid::Node;
use crate::robot::polygon::Corner;

const MOST_MOVERS: usize = 12;
/// For each try, the metres around the robot's own way in which spots are looked for, and the factor
/// on their spacing. Spots that are packed tightly may each lie in the way of the next.
const TRIES: [[f64; 2]; 3] = [[4.0, 1.0], [10.0, 1.0], [10.0, 1.15]];
/// Only a robot within these metres of one that is not yet at its goal is moved.
const NEAR: f64 = 4.0;
/// The weight of the estimate, and what it costs in metres to let another robot move.
const HEURISTIC_WEIGHT: f64 = 3.0;
const CHANGE: f64 = 0.7;
const MOST_STATES: usize = 400_000;

/// The spot of each mover.
type State = [u16; MOST_MOVERS];

struct Mover {
    robot: usize,
    /// The room that it needs to pass, and to stand where it may have to turn.
    to_pass: f64,
    to_turn: f64,
    /// `None` if it may end anywhere.
    goal: Option<usize>,
    /// The metres from each spot to that goal.
    to_go: Vec<f64>,
}

/// Gives a waiting robot a way, and others the steps aside that this takes.
pub(super) fn untie(solver: &mut Solver<'_>, robot: usize) -> bool {
    let can_move = |other: usize| can_move(solver, other);
    if !can_move(robot) || !solver.on_the_goal(robot).into_iter().all(can_move) {
        return false;
    }
    let is_live = solver.track(robot).body.turns == Turns::Held;
    TRIES.into_iter().any(|[reach, spread]| {
        let Some((mut movers, spots)) = set_up(solver, robot, reach, spread) else { return false };
        // The others of a live fleet are planned again later, so they need not all get to their goals now.
        for _ in 0..if is_live { 2 } else { 1 } {
            let mut work = 0;
            let moves = search(&movers, &spots, &mut work);
            solver.router.count_work(work / 8 + 100 * spots.len());
            if moves.is_some_and(|moves| carry_out(solver, &movers, &spots, &moves)) {
                return true;
            }
            movers[1..].iter_mut().for_each(|mover| mover.goal = None);
        }
        false
    })
}

/// A live robot stops at its goal to work there, so no move can follow its way there.
fn can_move(solver: &Solver<'_>, robot: usize) -> bool {
    solver.planned_agents.get(robot).is_some_and(|planned| {
        planned.makes_way
            && match planned.stage {
                Stage::Idle | Stage::Waiting | Stage::Queueing => true,
                Stage::Routed(_) => planned.committed.body.turns == Turns::Free,
                Stage::Kept | Stage::Failed(_) => false,
            }
    })
}

/// The robot, those that rest on its way, and then those that rest nearest to any of these.
fn group_of(
    solver: &mut Solver<'_>,
    robot: usize,
    reach: f64,
) -> Option<(Vec<usize>, Vec<Corner>)> {
    let own = solver.alone(robot)?.track.clone();
    let mut group = vec![robot];
    group.extend(solver.on_the_goal(robot));
    for other in solver.resting_on(robot, &own, false) {
        group.extend((can_move(solver, other) && !group.contains(&other)).then_some(other));
    }
    group.truncate(MOST_MOVERS);
    let at = |other: usize| solver.track(other).end().at;
    let distance = |other: usize| {
        group.iter().map(|&it| (at(it) - at(other)).norm()).fold(f64::INFINITY, f64::min)
    };
    let others = (0..solver.planned_agents.len())
        .filter(|&other| can_move(solver, other) && !group.contains(&other));
    let mut near: Vec<(f64, usize)> =
        others.map(|other| (distance(other), other)).filter(|it| it.0 < reach).collect();
    near.sort_by(|a, b| a.0.total_cmp(&b.0));
    group.extend(near.into_iter().map(|(_, other)| other).take(MOST_MOVERS - group.len()));
    let first = solver.planned_agents[robot].committed.pieces.len();
    let way = own.joints[first..].iter().map(|joint| joint.at);
    let places = group.iter().map(|&other| at(other)).chain(way).collect();
    Some((group, places)).filter(|(group, _)| group.len() > 1)
}

/// Spot `k` is where mover `k` stands.
fn set_up(
    solver: &mut Solver<'_>,
    robot: usize,
    reach: f64,
    spread: f64,
) -> Option<(Vec<Mover>, Vec<Spot>)> {
    let (mut group, places) =
        group_of(solver, robot, reach).filter(|_| solver.router.stop().is_none())?;
    let own_goal = solver.alone(robot)?.track.end().at;
    let costmap = &solver.planned_agents[robot].agent.costmap.clone();
    let placed = |at: Corner| Some((at, node_at(costmap, at)?));
    let mut given = Vec::new();
    group.retain(|&other| placed(solver.track(other).end().at).map(|it| given.push(it)).is_some());
    group.first().filter(|&&first| first == robot)?;

    let sizes = group.iter().map(|&other| &solver.planned_agents[other]);
    let sizes = sizes.map(|it| {
        (
            it.committed.body.reach(),
            it.agent.costmap.robot().width() / 2.0,
            it.committed.body.margin,
        )
    });
    let standing = sizes.clone().map(|size| size.0).fold(0.0, f64::max);
    let passing = sizes.clone().map(|size| size.1 + size.2).fold(0.0, f64::max);
    let least = 2.0 * sizes.map(|size| size.1).fold(f64::INFINITY, f64::min);
    let spacing = Spacing {
        standing: spread * (2.0 * standing + MARGIN),
        passing: standing + passing + MARGIN,
        least,
    };

    let own_reach = solver.planned_agents[robot].agent.costmap.robot().width() / 2.0
        + solver.track(robot).body.margin;
    let mut floor: Vec<Node> = Vec::new();
    let mut on_the_floor = FxHashSet::default();
    flood(
        costmap,
        places.into_iter().filter_map(|at| node_at(costmap, at)),
        Flow::Either,
        |node, metres| {
            let (own, mut is_free) = (
                Reservation::of_point(robot, position(costmap, node), own_reach + MARGIN, None),
                true,
            );
            solver
                .reservations
                .conflicts(own, FOR_GOOD, |conflict| is_free &= group.contains(&conflict.robot));
            floor.extend(is_free.then_some(node));
            on_the_floor.insert(node);
            ControlFlow::Continue(metres < reach)
        },
    );

    let mut movers = Vec::new();
    for &other in &group {
        let planned = &solver.planned_agents[other];
        let wanted = match planned.stage {
            _ if other == robot => Some(own_goal),
            Stage::Idle | Stage::Routed(_) => Some(solver.track(other).end().at),
            Stage::Waiting => Some(planned.agent.request.goal.position.coords),
            _ => None,
        };
        let is_left = |at: &Corner| {
            given[group.len()..].iter().all(|(taken, _)| (taken - at).norm() >= least)
        };
        let is_open = |_: &Corner| solver.on_the_goal(other).iter().all(|it| group.contains(it));
        let goal = wanted
            .filter(is_left)
            .filter(is_open)
            .and_then(placed)
            .filter(|it| on_the_floor.contains(&it.1));
        let body = planned.agent.costmap.robot();
        movers.push(Mover {
            robot: other,
            to_pass: if body.disc_radius() > costmap.robot().disc_radius() {
                body.disc_radius()
            } else {
                0.0
            },
            to_turn: planned.committed.body.swing(),
            goal: goal.map(|_| given.len()),
            to_go: Vec::new(),
        });
        given.extend(goal);
    }
    // The floor's first nodes are those beside the given places, which packs the spots tightly from there.
    let spots = roadmap(costmap, &given, &floor, spacing);
    for (index, mover) in movers.iter_mut().enumerate() {
        mover.to_go =
            mover.goal.map_or(Vec::new(), |goal| distances_to(&spots, goal, mover.to_pass));
        mover.goal.take_if(|_| mover.to_go[index].is_infinite());
    }
    (movers[0].goal.is_some() && spots.len() <= usize::from(u16::MAX)).then_some((movers, spots))
}

fn distances_to(spots: &[Spot], goal: usize, room: f64) -> Vec<f64> {
    let mut arriving = vec![Vec::new(); spots.len()];
    for (from, spot) in spots.iter().enumerate() {
        spot.ways
            .iter()
            .filter(|way| way.room >= room)
            .for_each(|way| arriving[way.to].push((from, way.metres)));
    }
    let mut distances = vec![f64::INFINITY; spots.len()];
    let mut queue = BinaryHeap::from([Reverse((0, goal))]);
    while let Some(Reverse((bits, spot))) = queue.pop() {
        if distances[spot].is_infinite() {
            distances[spot] = f64::from_bits(bits);
            queue.extend(
                arriving[spot]
                    .iter()
                    .map(|&(from, metres)| Reverse(((distances[spot] + metres).to_bits(), from))),
            );
        }
    }
    distances
}

/// The moves in their order, each a mover and the spot to which it drives without a stop.
fn search(movers: &[Mover], spots: &[Spot], work: &mut usize) -> Option<Vec<(usize, usize)>> {
    struct Reached {
        state: State,
        cost: f64,
        before: usize,
        mover: usize,
    }
    let to_go = |mover: &Mover, spot: usize| mover.goal.map_or(0.0, |_| mover.to_go[spot]);
    let given = movers.len() + movers.iter().filter(|mover| !mover.to_go.is_empty()).count();
    let mut start = State::default();
    start.iter_mut().zip(0..movers.len() as u16).for_each(|(spot, index)| *spot = index);
    let mut reached = vec![Reached { state: start, cost: 0.0, before: 0, mover: 0 }];
    let mut seen = FxHashSet::from_iter([start]);
    let mut queue = BinaryHeap::from([Reverse((0, 0))]);
    let mut is_taken = vec![false; spots.len()];
    while let Some(Reverse((_, index))) = queue.pop().filter(|_| reached.len() < MOST_STATES) {
        let Reached { state, cost, mover: last, .. } = reached[index];
        let at = |mover: usize| usize::from(state[mover]);
        let left: f64 =
            movers.iter().enumerate().map(|(index, mover)| to_go(mover, at(index))).sum();
        let may_stop = at(last) < given || spots[at(last)].room >= movers[last].to_turn;
        if left == 0.0 && may_stop {
            let back = std::iter::successors(Some(index), |&it| Some(reached[it].before))
                .take_while(|&it| it > 0);
            let mut moves: Vec<_> = back
                .map(|it| (reached[it].mover, usize::from(reached[it].state[reached[it].mover])))
                .collect();
            moves.dedup_by_key(|(mover, _)| *mover);
            moves.reverse();
            return Some(moves);
        }
        (0..movers.len()).for_each(|mover| is_taken[at(mover)] = true);
        for (own, mover) in movers.iter().enumerate().filter(|(own, _)| may_stop || *own == last) {
            let is_needed = |other: usize| {
                to_go(&movers[other], at(other)) > 0.0
                    && (spots[at(other)].at - spots[at(own)].at).norm() < NEAR
            };
            if own != last && !(0..movers.len()).any(is_needed) {
                continue;
            }
            for way in spots[at(own)].ways.iter().filter(|way| way.room >= mover.to_pass) {
                let left = left - to_go(mover, at(own)) + to_go(mover, way.to);
                if is_taken[way.to]
                    || way.passes.iter().any(|&spot| is_taken[spot])
                    || left.is_infinite()
                {
                    continue;
                }
                let mut state = state;
                state[own] = way.to as u16;
                if seen.insert(state) {
                    let cost = cost + way.metres + if own == last { 0.0 } else { CHANGE };
                    queue.push(Reverse((
                        (cost + HEURISTIC_WEIGHT * left.max(0.0)).to_bits(),
                        reached.len(),
                    )));
                    reached.push(Reached { state, cost, before: index, mover: own });
                    *work += 1;
                }
            }
        }
        (0..movers.len()).for_each(|mover| is_taken[at(mover)] = false);
    }
    None
}

/// If a move cannot be planned, nothing changes.
fn carry_out(
    solver: &mut Solver<'_>,
    movers: &[Mover],
    spots: &[Spot],
    moves: &[(usize, usize)],
) -> bool {
    let saved = |mover: &Mover| {
        (solver.planned_agents[mover.robot].clone(), solver.track(mover.robot).clone())
    };
    let before: Vec<_> = movers.iter().map(saved).collect();
    let is_done = moves.iter().enumerate().all(|(step, &(own, spot))| {
        let Mover { robot, goal, .. } = movers[own];
        let track = solver.track(robot).clone();
        solver.planned_agents[robot].commit_to(&track);
        let is_last = moves[step + 1..].iter().all(|&(other, _)| other != own);
        let stage = solver.planned_agents[robot].stage.clone();
        let is_routed = match is_last && goal.is_some_and(|goal| spots[goal].at == spots[spot].at) {
            true => solver.route(robot, Manner::default()),
            false => {
                let way = solver.way_to(robot, Pose::new(spots[spot].at.x, spots[spot].at.y, 0.0));
                let Some(way) = way else { return false };
                solver.adopt(robot, way);
                let track = solver.track(robot).clone();
                solver.planned_agents[robot].commit_to(&track);
                true
            }
        };
        if matches!(stage, Stage::Idle) {
            let track = solver.track(robot).clone();
            solver.planned_agents[robot].commit_to(&track);
            solver.planned_agents[robot].stage = stage;
        }
        is_routed
    });
    // The robot itself has no move of its own if it began all but at its goal.
    let robot = movers[0].robot;
    if is_done
        && (matches!(solver.planned_agents[robot].stage, Stage::Routed(_))
            || solver.route(robot, Manner::default()))
    {
        return true;
    }
    for (mover, (planned, track)) in movers.iter().zip(before) {
        solver.planned_agents[mover.robot] = planned;
        solver.reservations.replace(mover.robot, track);
    }
    false
}

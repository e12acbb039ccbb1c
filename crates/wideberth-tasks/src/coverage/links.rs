//! Puts the pieces in order, and joins each to the next.
//!
//! The order is found on estimates. The links that it uses are then planned, their true costs take
//! the estimates' place, and the order is improved again.

use std::collections::HashMap;
use std::f64::consts::PI;

use rayon::prelude::*;
use wideberth_core::{
    Cancel, Costmap, Drive, Path, PlanOptions, PlannerPool, Pose, Request, wrapped,
};

use super::border::{bearing, subdivided};
use super::floor::Floor;
use super::pieces::Piece;
use super::thrift::Thrift;
use crate::ordering::{BARRED, anneal, greedy};

/// The heat of each round, and its tries for each piece.
const ROUNDS: [(f64, usize); 7] =
    [(0.5, 16000), (0.3, 8000), (0.2, 6000), (0.15, 4000), (0.1, 2000), (0.05, 1200), (0.02, 800)];
/// More pieces than this get no more tries.
const MOST_THOROUGH: usize = 1000;
/// The shares of the tool's width that a piece must add, on all the way that it costs, in one pass after another.
const WORTHS: [f64; 6] = [0.0, 0.005, 0.01, 0.02, 0.04, 0.08];
/// A way that is not known to be straight is taken to be so many times as long, and so many metres more.
const DETOUR: [f64; 2] = [1.15, 2.0];
/// The metres within which an estimate looks whether the way is straight.
const NEAR: f64 = 12.0;
/// A link is one of many, so it is not worth a long search.
const MOST_POSES: usize = 20_000;
/// So many links may fail before it matters what share of all they are.
const MOST_FAILED: usize = 10;

#[derive(Clone)]
pub(super) struct Link {
    pub(super) poses: Vec<Pose>,
    /// Whether it stays in the area.
    pub(super) is_inside: bool,
}

/// By the visits that they lie between; `None` where there is no way.
type Links = HashMap<[usize; 2], Option<Link>>;

/// Its items are the start, the pieces, and the end.
pub(super) struct Linker<'a> {
    pub(super) floor: &'a Floor,
    /// For the links between parts of an area that do not hang together inside it.
    pub(super) whole: &'a Costmap,
    pub(super) pieces: &'a [Piece],
    pub(super) ends: (Pose, Option<Pose>),
    /// In metres for a radian.
    pub(super) turn_cost: f64,
    pub(super) cancel: &'a Cancel,
    pub(super) planners: PlannerPool,
}

/// Each piece in the direction in which it is driven, after the link that leads to it.
pub(super) type Chain<'a> = Vec<(Link, &'a [Pose], &'a Piece)>;

/// A request between two exact poses.
pub(super) fn exactly(from: Pose, to: Pose, cancel: &Cancel) -> Request {
    let mut request = Request::new(from, to).with_options(PlanOptions::default());
    (request.options.dense, request.options.explain, request.cancel) =
        (true, false, Some(cancel.clone()));
    request
}

impl<'a> Linker<'a> {
    fn poses(&self, visit: usize) -> Option<&'a [Pose]> {
        let piece = self.pieces.get((visit / 2).checked_sub(1)?)?;
        if visit.is_multiple_of(2) { Some(&piece.forwards) } else { piece.backwards.as_deref() }
    }

    /// `progress` hears the share that is done. Pieces to which there is no link are left out.
    pub(super) fn chain(&self, thrift: Thrift<'_>, progress: &dyn Fn(f64)) -> Chain<'a> {
        let visits = 2 * (self.pieces.len() + 2);
        let mut costs: Vec<f32> = (0..visits * visits)
            .into_par_iter()
            .map(|at| self.estimate(at / visits, at % visits) as f32)
            .collect();
        let mut order = greedy(visits / 2, &|from, to| f64::from(costs[from * visits + to]));
        let mut links = Links::new();
        for (round, (heat, tries)) in ROUNDS.into_iter().enumerate() {
            anneal(
                &mut order,
                &|from, to| f64::from(costs[from * visits + to]),
                tries * (visits / 2).min(MOST_THOROUGH),
                heat,
                self.cancel,
            );
            let new = order[1..order.len() - 1]
                .par_windows(2)
                .map(|step| [step[0], step[1]])
                .filter(|step| !links.contains_key(step));
            let planned: Vec<_> = new.map(|step| (step, self.link(step))).collect();
            for ([from, to], link) in planned {
                let cost =
                    link.as_ref().map_or(BARRED, |link| self.cost(&link.poses, [from, to])) as f32;
                costs[from * visits + to] = cost;
                // The way back is most likely the same.
                let back = &mut costs[(to ^ 1) * visits + (from ^ 1)];
                if f64::from(back.max(cost)) < BARRED && !links.contains_key(&[to ^ 1, from ^ 1]) {
                    *back = cost;
                }
                links.insert([from, to], link);
            }
            progress((round + 1) as f64 / ROUNDS.len() as f64);
            // A failed search is slow, and where most fail, another order would fare no better.
            let failed = links.values().filter(|link| link.is_none()).count();
            if failed > MOST_FAILED.max(links.len() / 2) {
                break;
            }
        }
        let mut order = order[1..order.len() - 1].to_vec();
        self.prune(&mut order, &mut links, thrift);
        self.follow(&order, links)
    }

    /// Leaves out the pieces that add little to what the other pieces and the links cover.
    fn prune(&self, order: &mut Vec<usize>, links: &mut Links, mut thrift: Thrift<'_>) {
        let width = 2.0 * thrift.largest_scrap().sqrt();
        let mut on_piece: Vec<_> = order
            .iter()
            .map(|&visit| thrift.cells(self.poses(visit).unwrap_or_default()))
            .collect();
        let along = |link: &Option<Link>, thrift: &mut Thrift<'_>| {
            link.as_ref()
                .filter(|link| link.is_inside)
                .map_or(Vec::new(), |link| thrift.cells(&link.poses))
        };
        let mut on_link: Vec<_> =
            order.windows(2).map(|step| along(&links[step], &mut thrift)).collect();
        on_piece.iter().chain(&on_link).for_each(|cells| thrift.add(cells));
        for worth in WORTHS.into_iter().filter(|_| !self.cancel.is_cancelled()) {
            for index in (1..order.len().saturating_sub(1)).rev() {
                if thrift.only_here(&on_piece[index]) > 2.0 * thrift.largest_scrap() {
                    continue;
                }
                let [before, own, after] = [index - 1, index, index + 1].map(|index| order[index]);
                let link = links
                    .entry([before, after])
                    .or_insert_with(|| self.link([before, after]))
                    .clone();
                let cost = |step: [usize; 2]| {
                    links[&step].as_ref().map_or(BARRED, |link| self.cost(&link.poses, step))
                };
                let work = self.cost(self.poses(own).unwrap_or_default(), [0; 2]);
                let saved = self
                    .floor
                    .cells(cost([before, own]) + work + cost([own, after]) - cost([before, after]));
                let cells = along(&link, &mut thrift);
                if saved > 1.0
                    && link.is_some()
                    && thrift.exchange(
                        [&on_link[index - 1], &on_piece[index], &on_link[index]],
                        &cells,
                        worth * width * saved,
                    )
                {
                    order.remove(index);
                    on_piece.remove(index);
                    on_link.splice(index - 1..=index, [cells]);
                }
            }
        }
    }

    /// A piece that cannot be entered from the last is left out, and so is one after which several cannot.
    fn follow(&self, order: &[usize], mut links: Links) -> Chain<'a> {
        const PATIENCE: usize = 3;
        let mut kept: Vec<(usize, Link)> = Vec::new();
        let (mut next, mut dead_ends) = (0, HashMap::new());
        while let Some(&visit) = order.get(next).filter(|_| !self.cancel.is_cancelled()) {
            let link = match kept.last() {
                None => self
                    .poses(visit)
                    .map(|poses| Link { poses: poses[..1].into(), is_inside: true }),
                Some(&(last, _)) => links
                    .entry([order[last], visit])
                    .or_insert_with(|| self.link([order[last], visit]))
                    .clone(),
            };
            next += 1;
            match (link, kept.last()) {
                (Some(link), _) => kept.push((next - 1, link)),
                (None, Some(&(last, _)))
                    if next - last > PATIENCE
                        && *dead_ends
                            .entry(last)
                            .or_insert_with(|| self.is_a_dead_end(order[last])) =>
                {
                    kept.pop();
                    next = last + 1;
                }
                (None, _) => {}
            }
        }
        let step = |(index, link): (usize, Link)| {
            Some((link, self.poses(order[index])?, &self.pieces[order[index] / 2 - 1]))
        };
        kept.into_iter().filter_map(step).collect()
    }

    fn is_a_dead_end(&self, visit: usize) -> bool {
        let Some(&end) = self.poses(visit).and_then(<[Pose]>::last) else { return true };
        let mut home = exactly(end, self.ends.0, self.cancel);
        home.options.use_final_approach_orientation = true;
        self.planners.with(|planner| planner.plan(self.whole, &home).is_err())
    }

    fn estimate(&self, from: usize, to: usize) -> f64 {
        let leaves = if from == 0 {
            Some(self.ends.0)
        } else {
            self.poses(from).map(|poses| poses[poses.len() - 1])
        };
        let is_the_end = to == 2 * (self.pieces.len() + 1);
        let enters = if is_the_end { self.ends.1 } else { self.poses(to).map(|poses| poses[0]) };
        let (Some(a), Some(b)) = (leaves, enters) else {
            return if leaves.is_some() && is_the_end { 0.0 } else { BARRED };
        };
        let (way, robot) = (b.position - a.position, self.floor.costmap.robot());
        let (length, turn) = (way.norm(), wrapped(b.yaw - a.yaw).abs());
        if length > NEAR {
            return DETOUR[0] * length + DETOUR[1] + PI * self.turn_cost;
        }
        let turns = if length < 1e-6 {
            turn
        } else {
            wrapped(bearing(way) - a.yaw).abs() + wrapped(b.yaw - bearing(way)).abs()
        };
        let is_straight = self.floor.room.is_clear(
            self.floor.place(&a),
            self.floor.place(&b),
            self.floor.half_width() - 0.5,
        );
        // A car that cannot turn in so little room must swing out, so it does better to skip rows.
        let is_too_tight = robot.motion() == Drive::Car
            && length < 2.0 * robot.turning_radius * (turns.min(PI) / 2.0).sin();
        let detour = if is_straight {
            0.0
        } else {
            (DETOUR[0] - 1.0) * length + DETOUR[1].min(2.0 * length)
        };
        length + detour + self.turn_cost * (turns + if is_too_tight { PI } else { 0.0 })
    }

    fn cost(&self, way: &[Pose], [from, to]: [usize; 2]) -> f64 {
        let before = self.poses(from).into_iter().flat_map(<[Pose]>::last);
        let after = self.poses(to).into_iter().flat_map(<[Pose]>::first);
        let yaws: Vec<f64> = before.chain(way).chain(after).map(|pose| pose.yaw).collect();
        Path::new(way.to_vec()).length()
            + self.turn_cost
                * yaws.windows(2).map(|step| wrapped(step[1] - step[0]).abs()).sum::<f64>()
    }

    fn link(&self, [from, to]: [usize; 2]) -> Option<Link> {
        let (floor, a, b) = (self.floor, *self.poses(from)?.last()?, self.poses(to)?[0]);
        if !floor.costmap.robot().steers() {
            let mut poses =
                floor.poses_along(&subdivided(&[floor.place(&a), floor.place(&b)], 1.0));
            poses.pop();
            poses.push(b);
            if floor.allows(&poses) {
                return Some(Link { poses, is_inside: true });
            }
        }
        let mut request = exactly(a, b, self.cancel);
        request.options.most_poses = Some(MOST_POSES);
        let on = |costmap: &Costmap, is_inside: bool| {
            let plan = self.planners.with(|planner| planner.plan(costmap, &request)).ok()?;
            // An approach may have been backed out of, which the robot may not do as a part of its work.
            let is_plain = is_inside
                || wideberth_core::check(costmap, &plan.path, false).violations.is_empty();
            (plan.path.escape_poses == 0 && is_plain)
                .then_some(Link { poses: plan.path.poses, is_inside })
        };
        on(&floor.costmap, true)
            .or_else(|| (!floor.costmap.is_same(self.whole)).then(|| on(self.whole, false))?)
    }
}

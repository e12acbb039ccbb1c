//! A disc's ways out.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::detour::keep_out_detour;
use crate::costmap::bans::Flow;
use crate::costmap::clearance::Block;
use crate::map::GridPoint;
use crate::search::attach::{Attachment, GraphAccess};
use crate::search::graph::WeightedGrid;
use crate::search::one_way;
use crate::search::{Interrupt, Searcher, Stop};
use crate::smoothing::{Pricer, length, reshape};
use crate::tolerance::{ROUNDING, SAME_PLACE, TINY};
use crate::zones::ZoneMap;
use crate::{Costmap, CostmapOptions, Objective, PathShape};

/// Sixteen headings, as whole numbers so that steps along a wall are exactly parallel to it.
const HEADINGS: [(f64, f64); 4] = [(1.0, 0.0), (2.0, 1.0), (1.0, 1.0), (1.0, 2.0)];

/// Two places that lie in one square of this many strides count as the same.
const BIN_STRIDES: f64 = 0.7;
/// What each cell of clearance that is still missing adds to a place's rank, in cells of length.
const HEURISTIC_WEIGHT: f64 = 3.0;

/// A place that the search for a way out has reached.
struct Visit {
    at: GridPoint,
    length: f64,
    parent: usize,
}

/// A way out from an obstacle, and where there is a choice, as in a doorway, to the side of `goal`.
pub(crate) fn towards(
    costmap: &Costmap,
    start: GridPoint,
    goal: GridPoint,
    interrupt: Interrupt<'_>,
) -> Result<Option<Vec<GridPoint>>, Stop> {
    let access = GraphAccess::new(costmap);
    let leads_on = |exit: GridPoint| access.connect(exit, goal).is_some();
    let nearest = from_obstacle(costmap, start, |_| true, interrupt)?;
    if nearest.as_ref().is_none_or(|way| leads_on(way[way.len() - 1]) || !access.fits(goal)) {
        return Ok(nearest);
    }
    Ok(from_obstacle(costmap, start, leads_on, interrupt)?.or(nearest))
}

/// A polyline from `start` to a safe position that is wanted, at most two radii long, along which
/// the clearance never falls.
fn from_obstacle(
    costmap: &Costmap,
    start: GridPoint,
    is_wanted: impl Fn(GridPoint) -> bool,
    interrupt: Interrupt<'_>,
) -> Result<Option<Vec<GridPoint>>, Stop> {
    let access = GraphAccess::new(costmap);
    let radius = costmap.radius();
    let stride = (radius / 12.0).max(0.25).min(radius / 2.0);
    let mut steps = vec![Visit { at: start, length: 0.0, parent: 0 }];
    let mut queue = BinaryHeap::from([(Reverse(0), 0)]);
    let mut seen = FxHashSet::default();
    while let Some((_, index)) = queue.pop() {
        interrupt.check()?;
        let Visit { at, length, .. } = steps[index];
        let blocks = access.field.blocks_around(at, 2.0 * radius + 2.0 * stride);
        let (clearance, away) = repulsion(&blocks, at);
        if clearance == 0.0 {
            return Ok(None);
        }
        if clearance >= radius && !access.attachments(at).is_empty() {
            if !is_wanted(at) {
                continue;
            }
            return Ok(Some(trace(
                costmap.zone_map(),
                &steps,
                index,
                &blocks_for(&access, start, radius),
            )));
        }
        let quarter_turns = |(x, y): (f64, f64)| [(x, y), (-y, x), (-x, -y), (y, -x)];
        let headings = HEADINGS
            .into_iter()
            .flat_map(quarter_turns)
            .map(|(x, y)| GridPoint::new(x, y).normalize() * stride);
        // Straight away from the nearest obstacle, by all that is missing, ends most escapes.
        let missing = (radius - clearance).max(0.0);
        let direct =
            [missing + SAME_PLACE, (missing + 0.5 * stride).max(stride)].map(|reach| away * reach);
        for (rank, shift) in direct.into_iter().rev().chain(headings).enumerate() {
            let next = at + shift;
            let length = length + shift.norm();
            if !costmap.geometry().contains(next) || !costmap.zone_map().allows(at, next) {
                continue;
            }
            let Some(reached) = rising(&blocks, at, next) else { continue };
            let at_least = length + (radius - reached).max(0.0);
            let place = (next / (BIN_STRIDES * stride)).map(|value| value as u32);
            if at_least <= 2.0 * radius
                && (seen.insert((place.x, place.y))
                    || rank < 2 && reached >= radius && clearance < radius)
            {
                let key = if reached >= radius && rank == 0 {
                    0.0
                } else {
                    length + HEURISTIC_WEIGHT * (radius - reached).max(0.0)
                };
                queue.push((Reverse((key * 1e6) as u64), steps.len()));
                steps.push(Visit { at: next, length, parent: index });
            }
        }
    }
    Ok(None)
}

/// Every obstacle that an escape from `start` could be nearest to.
fn blocks_for(access: &GraphAccess<'_>, start: GridPoint, radius: f64) -> Vec<Block> {
    access.field.blocks_around(start, 4.0 * radius + 2.0)
}

/// The distance to the nearest of `blocks`, and the unit vector away from it.
fn repulsion(blocks: &[Block], at: GridPoint) -> (f64, GridPoint) {
    let offsets = blocks.iter().map(|block| at - block.nearest(at));
    let nearest = offsets.min_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared()));
    nearest.map_or((f64::INFINITY, GridPoint::x()), |offset| {
        (offset.norm(), offset / offset.norm().max(TINY))
    })
}

/// The clearance at `to`, if it never falls on the way there.
///
/// The distance to one block is convex along a segment, so if it does not fall at first it never
/// does. The least of those distances only rises. Every other block must stay beyond its end.
fn rising(blocks: &[Block], from: GridPoint, to: GridPoint) -> Option<f64> {
    let recedes = |block: &&Block| (from - block.nearest(from)).dot(&(to - from)) >= -ROUNDING;
    let ends = blocks.iter().filter(recedes).map(|block| (to - block.nearest(to)).norm());
    let reached = ends.fold(f64::INFINITY, f64::min);
    let mut others = blocks.iter().filter(|block| !recedes(block));
    others.all(|block| block.distance_to(from, to).0 >= reached - ROUNDING).then_some(reached)
}

/// The way to step `index`, with as few vertices as keep it rising.
fn trace(
    zone_map: &ZoneMap,
    steps: &[Visit],
    mut index: usize,
    blocks: &[Block],
) -> Vec<GridPoint> {
    let mut path = vec![steps[index].at];
    while index != 0 {
        let end = steps[index].at;
        index = steps[index].parent;
        let leads_to_end = |from| rising(blocks, from, end).is_some() && zone_map.allows(from, end);
        while index != 0 && leads_to_end(steps[steps[index].parent].at) {
            index = steps[index].parent;
        }
        path.push(steps[index].at);
    }
    path.reverse();
    path
}

/// The shortest polyline from inside a keep-out zone to a safe position, which keeps the radius
/// from every other obstacle. One to the side of `goal` is preferred if it is only a little longer.
pub(crate) fn from_keep_out(
    costmap: &Costmap,
    searcher: &mut Searcher,
    start: GridPoint,
    goal: Option<GridPoint>,
    interrupt: Interrupt<'_>,
) -> Result<Option<Vec<GridPoint>>, Stop> {
    let options = CostmapOptions {
        objective: Objective::Shortest,
        terrain_weight: 0.0,
        ..costmap.options().clone()
    };
    let Ok(open) = costmap.remade(costmap.grid().without_keep_out(), &options) else {
        return Ok(None);
    };
    let open = open.strict();
    let strict = GraphAccess::new(costmap);
    let access = GraphAccess::new(&open);
    let lead = if access.fits(start) {
        Some(vec![start])
    } else {
        from_obstacle(&open, start, |_| true, interrupt)?
    };
    let Some(mut path) = lead else { return Ok(None) };
    let from = path.pop().unwrap_or(start);
    let Some(&entry) = one_way::attachments(&open, from, Flow::Forward).first() else {
        return Ok(None);
    };
    let wanted: Vec<u32> = goal
        .into_iter()
        .flat_map(|goal| strict.attachments(goal))
        .map(|way| way.component)
        .collect();
    let mut first_exit = None;
    let exit = searcher.astar.flood(&open, [entry.node], Flow::Forward, interrupt, |node| {
        let label = strict.components.label(node);
        first_exit = first_exit.or(label.map(|_| node));
        label.is_some_and(|label| wanted.is_empty() || wanted.contains(&label))
    })?;
    let way_to = |exit| {
        let mut corners =
            WeightedGrid::new(&open, Flow::Forward).descend(&searcher.astar.costs, exit).corners;
        corners.reverse();
        let ends = [entry, Attachment { by: None, node: exit, component: 0 }];
        reshape(
            &Pricer::new(&open),
            access.thread(from, ends, &corners, exit.grid_point()),
            PathShape::AnyAngle,
        )
    };
    let Some(shortest) = first_exit.map(way_to) else { return Ok(None) };
    let longest = length(&shortest) + keep_out_detour(costmap);
    let is_fit = |way: &Vec<GridPoint>| length(way) <= longest && leaves_once(&strict, way);
    let way = exit.map(way_to).filter(is_fit).unwrap_or(shortest);
    let is_open = |step: &[GridPoint]| {
        access.sees(step[0], step[1]) && open.zone_map().allows(step[0], step[1])
    };
    if !way.windows(2).all(is_open) {
        return Ok(None);
    }
    path.extend(way);
    Ok(Some(path))
}

/// Whether a way stays out of keep-out zones once it has left them.
fn leaves_once(strict: &GraphAccess<'_>, way: &[GridPoint]) -> bool {
    let samples = way.windows(2).flat_map(|leg| {
        let count = (4.0 * (leg[1] - leg[0]).norm()) as u32 + 1;
        (0..count).map(move |i| leg[0].lerp(&leg[1], f64::from(i) / f64::from(count)))
    });
    let inside = |position: &GridPoint| strict.field.squared_at(*position) == 0;
    !samples.skip_while(inside).any(|position| inside(&position))
}

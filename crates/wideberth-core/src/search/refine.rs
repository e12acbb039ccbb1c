//! Turns a path on the coarse graph into a safe one, and holds it to the cost that was promised.
//!
//! The coarse graph misses no way and takes each piece at its cheapest, so it errs on the hopeful side.
//! A path that really costs what it says is therefore nearly the cheapest. Where a stretch costs more, the
//! exact search mends it, and if the whole costs more, the exact search replaces it.

use super::astar::AStar;
use super::coarse::{CoarsePath, line_cost};
use super::found::Found;
use super::graph::STRAIGHT;
use super::interrupt::{Interrupt, Stop};
use crate::Costmap;
use crate::costmap::node_grid::Node;
use crate::smoothing::Pricer;

/// On a trip over fewer blocks, their error would be a large share of the cost. It is larger at the
/// edges of zones, and larger still where terrain or a lane that lies askew cuts blocks into slivers.
const FEWEST_BLOCKS: f64 = 11.0;
const FEWEST_AMONG_ZONES: f64 = 39.0;
const FEWEST_AMONG_SLIVERS: f64 = 55.0;
/// It is also larger for blocks wider than this many metres, since nearness changes more across them.
const NARROW_BLOCK: f64 = 0.24;
/// A stretch may cost this many times its promise, and a little more.
const STRETCH_EXCESS: f64 = 1.3;
/// The same for a whole trip. Errors even out on one over many blocks, which may therefore cost more.
const TRIP_EXCESS: [f64; 2] = [1.06, 1.15];
const MANY_BLOCKS: f64 = 70.0;
/// A line may leave out so many stops.
const MOST_SKIPPED: usize = 3;
/// A stretch is mended between stops that lie this many before and after it, the nearest first.
const MENDING_REACHES: [usize; 3] = [1, 4, 12];

/// A stop of the coarse path that the safe one passes.
#[derive(Clone, Copy)]
struct Passed {
    stop: usize,
    /// How many nodes lead there, and what they cost.
    nodes: usize,
    cost: u32,
}

/// `None` where only the exact search can be trusted.
pub(super) fn refine(
    costmap: &Costmap,
    coarse: &CoarsePath,
    astar: &mut AStar,
    interrupt: Interrupt<'_>,
) -> Result<Option<Found>, Stop> {
    let (stops, pricer) = (&coarse.stops[..], Pricer::new(costmap));
    let last = stops.len() - 1;
    let block = f64::from(STRAIGHT << costmap.blocks().shift);
    let promised = |from: usize, to: usize| f64::from(stops[to].1.saturating_sub(stops[from].1));
    let weights = &costmap.inflation().weights;
    let is_plain = !weights.is_graded() && !costmap.zone_map().is_directed();
    let side = f64::from(1 << costmap.blocks().shift);
    let fewest = match (is_plain, weights.has_terrain() || costmap.zone_map().is_askew()) {
        (true, _) => {
            FEWEST_BLOCKS * (side * costmap.geometry().resolution() / NARROW_BLOCK).max(1.0)
        }
        (false, false) => FEWEST_AMONG_ZONES,
        (false, true) => FEWEST_AMONG_SLIVERS,
    };
    let cells = |step: &[(Node, u32)]| (step[1].0.grid_point() - step[0].0.grid_point()).amax();
    let blocks = stops.windows(2).map(cells).sum::<f64>() / side;
    if blocks < fewest {
        return Ok(None);
    }
    let line = |from: usize, to: usize| {
        let (a, b, promised) = (stops[from].0, stops[to].0, promised(from, to));
        // Nearness has no edges, so there a clear line costs about its promise.
        let cost = if is_plain { promised as u32 } else { line_cost(&pricer, a, b) };
        let is_cheap = f64::from(cost) <= STRETCH_EXCESS * promised + block;
        (is_cheap && pricer.is_clear(a.grid_point(), b.grid_point())).then_some((to, cost))
    };
    let mut nodes: Vec<Node> = Vec::with_capacity(stops.len());
    nodes.push(stops[0].0);
    let mut passed = Vec::with_capacity(stops.len());
    let mut here = Passed { stop: 0, nodes: 1, cost: 0 };
    'onward: while here.stop < last {
        passed.push(here);
        let mut ahead = (here.stop + 1..=last).take(1 + MOST_SKIPPED);
        if let Some((stop, cost)) = ahead.find_map(|to| line(here.stop, to)) {
            nodes.push(stops[stop].0);
            here = Passed { stop, nodes: nodes.len(), cost: here.cost + cost };
            continue;
        }
        for reach in MENDING_REACHES {
            passed.truncate(passed.partition_point(|at| at.stop + reach <= here.stop).max(1));
            let (from, stop) = (passed[passed.len() - 1], (here.stop + 1 + reach).min(last));
            let limit = STRETCH_EXCESS * promised(from.stop, stop) + 2.0 * block;
            let ends = [stops[from.stop].0, stops[stop].0];
            if let Some(fine) = astar.find(costmap, ends, limit as u32, interrupt)? {
                nodes.truncate(from.nodes);
                nodes.extend(&fine.corners[1..]);
                here = Passed { stop, nodes: nodes.len(), cost: from.cost + fine.cost };
                continue 'onward;
            }
        }
        return Ok(None);
    }
    if f64::from(here.cost) > TRIP_EXCESS[usize::from(blocks >= MANY_BLOCKS)] * promised(0, last) {
        return Ok(None);
    }
    let mut found =
        Found { corners: Vec::with_capacity(nodes.len()), cost: here.cost, expanded: 0 };
    nodes.into_iter().for_each(|node| found.extend_to(node));
    Ok(Some(found))
}

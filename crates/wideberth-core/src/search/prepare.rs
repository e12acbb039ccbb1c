//! Builds a costmap's landmark tables.

use std::sync::Arc;

use super::astar::AStar;
use super::interrupt::{Cancel, Interrupt, Stop};
use crate::Costmap;
use crate::costmap::field::DistanceField;
use crate::costmap::inflation::Inflation;
use crate::costmap::landmarks::{Landmarks, MOST_TABLES, floor_threshold, flow_of};
use crate::costmap::node_grid::Node;
use crate::costmap::world::World;
use crate::map::{CellRect, OccupancyGrid, code};
use crate::pages::zeroed;

/// The noise of a lidar frees unknown cells this many metres from free ones.
const RIM: f64 = 0.05;

/// Builds tables that make later weighted searches several times faster, in at most
/// `budget` bytes. Each takes four bytes a cell and one search of the whole map.
///
/// Call it on a thread of its own: plans on this costmap and its clones never wait for it,
/// and use the tables once they are there. They may then choose another of several equally
/// good paths. Where all steps cost the same, there is nothing to build.
///
/// Later snapshots of a [`LiveMap`](crate::LiveMap) get the tables too, while obstacles are
/// added and while sensed ones come and go. They lose them when the map itself opens up.
pub fn prepare(costmap: &Costmap, budget: usize, cancel: &Cancel) {
    let inflation = costmap.inflation();
    inflation.adopt(costmap.field(), inflation.shared.get());
    // The floor's weights take two bytes a cell.
    let count = ((budget / costmap.field().squared.len()).saturating_sub(2) / 4).min(MOST_TABLES);
    if count == 0 || costmap.is_prepared() || cancel.is_cancelled() {
        return;
    }
    inflation.shared.put(None);
    let interrupt = Interrupt { cancel: Some(cancel), deadline: None };
    if let Ok(landmarks) = build(&floor(costmap), count, interrupt) {
        let landmarks = Some(Arc::new(landmarks));
        inflation.adopt(costmap.field(), landmarks.clone());
        inflation.shared.put(landmarks);
    }
}

/// The costmap that the tables are built on.
fn floor(costmap: &Costmap) -> Costmap {
    let grid = without_sensed(costmap.grid());
    let blocks = costmap.options().unknown_blocks();
    let field = DistanceField::new(&grid, blocks, costmap.field().cap);
    let threshold = floor_threshold(costmap.node_grid().threshold);
    let zone_map = Arc::clone(&costmap.world.zone_map);
    let bans = Arc::new(costmap.bans().as_tolls(&costmap.geometry().padded_bounds()));
    let inflations =
        vec![Inflation::with_threshold(&grid, &field, &zone_map, costmap.options(), threshold)];
    let mut fields = [None, None];
    fields[usize::from(blocks)] = Some(field);
    let strict_bans = Arc::default();
    Costmap::of(Arc::new(World { grid, zone_map, bans, strict_bans, fields, inflations }), 0)
}

/// The map with all that a sensor may clear: its own marks, and the rim of unknown space.
fn without_sensed(grid: &OccupancyGrid) -> OccupancyGrid {
    let mut floor = grid.clone();
    if !grid.codes.contains(&code::SENSED) {
        return floor;
    }
    let bounds = grid.geometry().bounds();
    let rim = (RIM / grid.geometry().resolution()).ceil() as usize;
    let width = bounds.xs.end;
    for (index, cell) in floor.codes.iter_mut().enumerate() {
        let is_on_rim = || {
            let (x, y) = (index % width, index / width);
            let mut near = CellRect { xs: x..x + 1, ys: y..y + 1 }.grown(rim, &bounds);
            near.ys.any(|y| grid.row(y)[near.xs.clone()].contains(&0))
        };
        if *cell == code::SENSED || *cell == code::UNKNOWN && is_on_rim() {
            *cell = 0;
        }
    }
    floor
}

/// Places each landmark as far as can be from the earlier ones of its component.
fn build(costmap: &Costmap, count: usize, interrupt: Interrupt<'_>) -> Result<Landmarks, Stop> {
    let components = costmap.components();
    let &DistanceField { width, height, .. } = costmap.field();
    let mut cells = zeroed(count * width * height);
    let mut search = AStar::default();
    let mut to_nearest: Vec<u32> = Vec::new();
    to_nearest.resize(components.runs().map(|(_, xs, _)| xs.len()).sum(), u32::MAX);
    for (index, table) in cells.chunks_exact_mut(width * height).enumerate() {
        let mut farthest: Vec<Option<(u32, Node)>> = vec![None; components.count];
        let mut distances = to_nearest.iter_mut();
        for (y, xs, label) in components.runs() {
            for (x, distance) in xs.zip(&mut distances) {
                if index > 0 {
                    *distance = search.costs.get(Node::centre(x, y)).min(*distance);
                }
                let best = &mut farthest[label as usize];
                if best.is_none_or(|(most, _)| *distance > most) {
                    *best = Some((*distance, Node::centre(x, y)));
                }
            }
        }
        let sources = farthest.into_iter().flatten().map(|(_, node)| node);
        let flow = flow_of(index, costmap.zone_map().is_directed());
        search.flood(costmap, sources, flow, interrupt, |_| false)?;
        interrupt.check()?;
        for (y, xs, _) in components.runs() {
            xs.for_each(|x| table[y * width + x] = search.costs.get(Node::centre(x, y)));
        }
    }
    let floor = costmap.inflation().weights.cells.clone();
    let floor_threshold = costmap.node_grid().threshold;
    Ok(Landmarks { cells, count, floor, floor_threshold, width, height })
}

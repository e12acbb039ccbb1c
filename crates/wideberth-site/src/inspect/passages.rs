//! Finds doors and gaps: the passes between the hills of the distance field.
//!
//! Cells are flooded from the roomiest down. Where two basins meet well below both their
//! tops, there is a passage; where they meet near a top, they are one room.

use std::cmp::Reverse;
use std::collections::HashSet;

use serde::Serialize;
use wideberth_core::{Cell, Costmap, Point2};

const UNSEEN: u32 = u32::MAX;

#[derive(Clone, Copy, Serialize)]
pub struct Passage {
    pub at: [f64; 2],
    pub width: f64,
}

struct Basin {
    parent: u32,
    top: f64,
}

fn root(basins: &mut [Basin], mut basin: u32) -> usize {
    while basins[basin as usize].parent != basin {
        basins[basin as usize].parent = basins[basins[basin as usize].parent as usize].parent;
        basin = basins[basin as usize].parent;
    }
    basin as usize
}

/// The passages between spaces that the robot fits in, the narrowest first.
pub(super) fn find(costmap: &Costmap, is_indoors: impl Fn(Cell) -> bool) -> Vec<Passage> {
    let geometry = costmap.geometry();
    let radius = costmap.robot().disc_radius();
    let width = geometry.width();
    let height = geometry.height();
    let dip = 1.5 * geometry.resolution();
    let cell_of = |index: u32| Cell::new(index as usize % width, index as usize / width);
    let mut order: Vec<u32> = (0..(width * height) as u32)
        .filter(|&index| costmap.distance(cell_of(index)) > 0.0 && is_indoors(cell_of(index)))
        .collect();
    order.sort_by_cached_key(|&index| Reverse((costmap.distance(cell_of(index)) as f32).to_bits()));

    let (mut labels, mut on_border) = (vec![UNSEEN; width * height], vec![false; width * height]);
    let (mut basins, mut passages): (Vec<Basin>, Vec<Passage>) = (Vec::new(), Vec::new());
    for index in order {
        let cell @ Cell { x, y } = cell_of(index);
        let index = index as usize;
        let level = costmap.distance(cell);
        let around = (y.saturating_sub(1)..(y + 2).min(height))
            .flat_map(|y| (x.saturating_sub(1)..(x + 2).min(width)).map(move |x| y * width + x));
        let (mut own, mut meets): (Option<usize>, _) = (None, false);
        for label in around.clone().map(|near| labels[near]).filter(|&label| label != UNSEEN) {
            let other = root(&mut basins, label);
            let first = *own.get_or_insert(other);
            let (low, high) =
                if basins[first].top < basins[other].top { (first, other) } else { (other, first) };
            if basins[low].top < radius.max(level + dip) {
                basins[low].parent = high as u32;
                own = Some(high);
            } else {
                meets |= low != high;
            }
        }
        if meets && !around.clone().any(|near| on_border[near]) {
            passages.extend(measure(costmap, geometry.centre(cell)));
        }
        on_border[index] = meets;
        labels[index] = own.unwrap_or_else(|| {
            basins.push(Basin { parent: basins.len() as u32, top: level });
            basins.len() - 1
        }) as u32;
    }
    passages.sort_by(|a, b| a.width.total_cmp(&b.width));
    passages
}

/// The exact gap at a pass, if there are obstacles on both sides of it.
fn measure(costmap: &Costmap, pass: Point2<f64>) -> Option<Passage> {
    let nearest = |point: Point2<f64>| costmap.clearance([point]).map(|nearest| nearest.obstacle);
    let near = nearest(pass)?;
    let step = costmap.geometry().resolution() / 2.0;
    let away = (pass - near).try_normalize(1e-9)?;
    let mut probes = (0..4).filter_map(|steps| nearest(pass + away * step * f64::from(steps)));
    let far = probes.find(|far| (far - pass).dot(&away) > 0.5 * (far - pass).norm())?;
    // The pass is a cell's centre, a little off the gap's own line, so look again from on it.
    let (near, far) = (nearest(near.lerp(&far, 0.4))?, nearest(near.lerp(&far, 0.6))?);
    let inwards = (far - near).try_normalize(1e-9)? * step;
    let is_between_walls = is_a_wall(costmap, near - inwards) && is_a_wall(costmap, far + inwards);
    is_between_walls
        .then(|| Passage { at: near.lerp(&far, 0.5).into(), width: (far - near).norm() })
}

/// Whether the obstacle at a position reaches farther than a chair or a post does. The robot simply
/// drives round those, so the gaps between them are no passages.
fn is_a_wall(costmap: &Costmap, position: Point2<f64>) -> bool {
    /// In metres.
    const LARGEST_CLUTTER: f64 = 0.8;
    let geometry = costmap.geometry();
    let Some(first) = geometry.cell_at(position) else { return true };
    let reach = (LARGEST_CLUTTER / geometry.resolution()) as usize;
    let (mut open, mut seen) = (vec![first], HashSet::new());
    while let Some(Cell { x, y }) = open.pop() {
        let is_at_the_edge =
            x.min(y) == 0 || x + 1 == geometry.width() || y + 1 == geometry.height();
        if is_at_the_edge || x.abs_diff(first.x).max(y.abs_diff(first.y)) >= reach {
            return true;
        }
        let around = (y - 1..=y + 1).flat_map(|y| (x - 1..=x + 1).map(move |x| Cell::new(x, y)));
        open.extend(around.filter(|&at| costmap.distance(at) == 0.0 && seen.insert((at.x, at.y))));
    }
    false
}

//! Stretches landmark tables over the half-cell nodes that their floor did not have.

use std::sync::Arc;

use super::graph::WeightedGrid;
use crate::Costmap;
use crate::costmap::landmarks::{Landmarks, NewGaps, Table};
use crate::costmap::lattice::Node;

/// The new gaps of a costmap that uses `landmarks`.
pub(super) fn new_gaps<'a>(costmap: &'a Costmap, landmarks: &Landmarks) -> &'a NewGaps {
    costmap.inflation().new_gaps.get_or_init(|| Arc::new(find(costmap, landmarks)))
}

fn find(costmap: &Costmap, landmarks: &Landmarks) -> NewGaps {
    let grid = WeightedGrid::new(costmap);
    let mut gaps = NewGaps::default();
    for node in costmap.components().half_nodes().filter(|&node| !landmarks.know(node)) {
        number(&mut gaps, node);
    }
    gaps.new_count = gaps.nodes.len();
    // A new node also allows diagonal steps between its neighbours, so theirs are listed too.
    let mut listed = 0;
    for _ring in 0..2 {
        let ring = listed..gaps.nodes.len();
        listed = ring.end;
        for from in ring {
            grid.half_steps(gaps.nodes[from], &mut |next, cost| {
                let to = number(&mut gaps, next);
                if to > from {
                    gaps.steps.push(([from, to], cost));
                }
            });
        }
    }
    gaps
}

fn number(gaps: &mut NewGaps, node: Node) -> usize {
    *gaps.index.entry(node).or_insert_with(|| {
        gaps.nodes.push(node);
        gaps.nodes.len() - 1
    })
}

/// A cost for each new node, such that no step changes the table by more than the step costs.
/// There is none if a gap is a shortcut that the floor lacked.
pub(super) fn stretch(table: Table<'_>, gaps: &NewGaps, width: usize) -> Option<Vec<u32>> {
    let mut costs = vec![u32::MAX; gaps.new_count];
    costs.extend(gaps.nodes[gaps.new_count..].iter().map(|&node| table.get(node, width)));
    let mut is_settled = false;
    while !std::mem::replace(&mut is_settled, true) {
        for &([a, b], step) in &gaps.steps {
            let (low, high) = if costs[a] < costs[b] { (a, b) } else { (b, a) };
            if costs[high] - costs[low] > step {
                if high >= gaps.new_count {
                    return None;
                }
                costs[high] = costs[low] + step;
                is_settled = false;
            }
        }
    }
    costs.truncate(gaps.new_count);
    // A pocket of new nodes alone is a component of its own, in which any one cost will do.
    costs.iter_mut().filter(|cost| **cost == u32::MAX).for_each(|cost| *cost = 0);
    Some(costs)
}

//! What a change means for a path that was planned before it.

use super::Change;
use crate::costmap::node_grid::Node;
use crate::map::GridPoint;
use crate::plan::unknown::crosses_unknown;
use crate::search::graph::{STRAIGHT, octile};
use crate::smoothing::Pricer;
use crate::steer::{State, StateSpace, price_of};
use crate::{CellRect, Costmap, Plan};

/// The share by which two sums of the same prices may differ.
const COST_ROUNDING: f64 = 1e-9;

impl Plan {
    /// Whether the path is safe on `costmap`, which may be any later snapshot: it keeps the
    /// radius, and its escape is still one that [`Costmap::first_unsafe`] accepts.
    pub fn is_safe_on(&self, costmap: &Costmap) -> bool {
        let escape = &self.poses[..(self.escape_poses + 1).min(self.poses.len())];
        costmap.is_swept_safe(self.guaranteed_poses())
            && costmap.first_unsafe_pose(escape, self.route.options.leave_keep_out).is_none()
    }

    /// Says whether the path is still safe on `costmap`, which `change` led to. If so, its
    /// clearance, cost, duration and zones are brought up to date; its poses never change.
    pub fn survives(&mut self, costmap: &Costmap, change: &Change) -> bool {
        let geometry = costmap.geometry();
        if change.moved || *geometry != self.route.geometry {
            return false;
        }
        let reach = self.min_clearance.unwrap_or(f64::INFINITY).max(costmap.options().reach())
            + overhang(costmap);
        let is_near =
            |path: &[GridPoint]| touches(path, &change.rects, reach / geometry.resolution() + 2.0);
        let escape =
            self.poses.iter().take(if self.escape_poses > 0 { self.escape_poses + 1 } else { 0 });
        if is_near(&escape.map(|pose| geometry.grid_point(pose.position)).collect::<Vec<_>>()) {
            return false;
        }
        if !self.route.legs.iter().any(|leg| is_near(&leg.outline)) {
            return true;
        }
        if !costmap.zones().is_empty() || !self.zones.is_empty() {
            (self.duration, self.zones) =
                costmap.swept_time_and_zones(&self.poses, costmap.options().speed);
        }
        if costmap.options().steers() {
            return self.survives_swept(costmap);
        }
        let outline: Vec<GridPoint> =
            self.route.legs.iter().flat_map(|leg| &leg.outline).copied().collect();
        let Ok(min_clearance) = costmap.verify(&outline) else { return false };
        self.min_clearance = min_clearance;
        self.cost = Pricer::new(costmap).price_of(&outline) * geometry.resolution();
        self.crosses_unknown = crosses_unknown(costmap, &outline);
        true
    }

    fn survives_swept(&mut self, costmap: &Costmap) -> bool {
        let least =
            costmap.swept_clearance(self.guaranteed_poses()).map(|nearest| nearest.distance);
        if least == Some(0.0) || costmap.wrong_way(self.positions()).is_some() {
            return false;
        }
        let geometry = costmap.geometry();
        let space = StateSpace::new(costmap);
        let legs = self.route.legs.iter().filter_map(|leg| leg.steered.as_ref());
        self.min_clearance = least;
        self.cost =
            legs.map(|leg| price_of(&space, &leg.segments)).sum::<f64>() * geometry.resolution();
        self.crosses_unknown =
            space.sweep.crosses_unknown(costmap, &State::all(&self.poses, geometry));
        true
    }

    /// Says whether `change` may have made room for a path that is better by more than the
    /// `replan_margin`, or made this one that much dearer, as [`Plan::survives`] found. It is
    /// quick, and never says no wrongly.
    pub fn may_improve(&self, costmap: &Costmap, change: &Change) -> bool {
        let windows = eased_windows(costmap, change);
        let to_nearest = |position: GridPoint| {
            let node = Node::centre(position.x as usize, position.y as usize);
            let nearest = |rect: &CellRect| {
                let (x, y) = node.cell();
                Node::centre(
                    x.clamp(rect.xs.start, rect.xs.end - 1),
                    y.clamp(rect.ys.start, rect.ys.end - 1),
                )
            };
            windows.iter().map(|rect| octile(node, nearest(rect))).min()
        };
        // A path that bent round what has gone can be straightened, however little that saves.
        let beside = (1.5 * costmap.options().reach() + overhang(costmap))
            / costmap.geometry().resolution()
            + 3.0;
        let passes_beside =
            || self.route.legs.iter().any(|leg| touches(&leg.outline, &change.eased, beside));
        change.moved
            || self.has_become_dear()
            || !windows.is_empty() && (self.beats_bound(costmap, to_nearest) || passes_beside())
    }

    /// Whether its cost has risen past the margin over what the best path cost when it was made.
    pub(crate) fn has_become_dear(&self) -> bool {
        let legs = &self.route.legs;
        let resolution = self.route.geometry.resolution();
        let planned: f64 = legs.iter().map(|leg| leg.price * resolution).sum();
        let best: f64 = legs.iter().map(|leg| (leg.price - leg.excess) * resolution).sum();
        let allowed = planned.max(best * (1.0 + self.route.options.replan_margin));
        self.cost > allowed * (1.0 + COST_ROUNDING)
    }

    /// A better path must cross where costs fell. `to_eased` bounds the cost from there to a
    /// leg's end from below, and is `None` where there is no way.
    pub(crate) fn beats_bound(
        &self,
        costmap: &Costmap,
        to_eased: impl Fn(GridPoint) -> Option<u32>,
    ) -> bool {
        self.route.legs.iter().any(|leg| {
            let ends = to_eased(leg.outline[0]).zip(to_eased(leg.outline[leg.outline.len() - 1]));
            let bound = ends.map_or(f64::INFINITY, |(a, b)| {
                (f64::from(a) + f64::from(b)) / f64::from(STRAIGHT) * costmap.unit()
            });
            leg.moved > 0.0 || bound * (1.0 + self.route.options.replan_margin) < leg.grid_cost
        })
    }
}

/// The metres by which a shape may reach past a leg's outline, which is the way of its core.
fn overhang(costmap: &Costmap) -> f64 {
    let options = costmap.options();
    if options.steers() { 3.0 * options.enclosing_radius() } else { 0.0 }
}

/// The padded cells in which a step may be new or cheaper.
pub(super) fn eased_windows(costmap: &Costmap, change: &Change) -> Vec<CellRect> {
    let geometry = costmap.geometry();
    let reach = (costmap.options().reach() / geometry.resolution()) as usize + 3;
    change.eased.iter().map(|rect| rect.padded().grown(reach, &geometry.padded_bounds())).collect()
}

/// Whether the bounding box of any piece of `path` comes within `margin` cells of a rectangle.
fn touches(path: &[GridPoint], rects: &[CellRect], margin: f64) -> bool {
    rects.iter().map(CellRect::padded).any(|rect| {
        let low = GridPoint::new(rect.xs.start as f64, rect.ys.start as f64).add_scalar(-margin);
        let high = GridPoint::new(rect.xs.end as f64, rect.ys.end as f64).add_scalar(margin);
        let meets = |a: &GridPoint, b: &GridPoint| a.sup(b) >= low && a.inf(b) <= high;
        path.first().is_some_and(|first| meets(first, first))
            || path.windows(2).any(|leg| meets(&leg[0], &leg[1]))
    })
}

//! Works out why two safe positions are not connected. All of it follows the verdict.

use super::{Bottleneck, Cause, Failure};
use crate::costmap::components::Components;
use crate::costmap::inflation::{required, threshold};
use crate::costmap::node_grid::NodeGrid;
use crate::escape;
use crate::map::{GridPoint, code};
use crate::search::attach::GraphAccess;
use crate::search::one_way;
use crate::search::{Interrupt, SearchChoice, Searcher, Stop, fewest_breaches};
use crate::tolerance::{SAFETY_MARGIN, SAME_PLACE};
use crate::{Costmap, CostmapOptions, Objective, Occupancy, Unknown};

/// How many half cells a point may be from a node that it is joined to.
const ACROSS: usize = 10;

pub(crate) struct Explainer<'a> {
    pub(crate) costmap: &'a Costmap,
    pub(crate) searcher: &'a mut Searcher,
    pub(crate) interrupt: Interrupt<'a>,
    pub(crate) start: GridPoint,
    pub(crate) goal: GridPoint,
    /// Where the robot was asked to start, if it had to be led out to `start`.
    pub(crate) led_from: Option<GridPoint>,
}

impl Explainer<'_> {
    /// Fills in the cause. If it is interrupted, what it had found stays.
    pub(crate) fn explain(&mut self, failure: &mut Failure) -> Result<(), Stop> {
        if self.costmap.zone_map().is_directed() && self.blame_one_way(failure)? {
            return Ok(());
        }
        if let Some(bottleneck) = self.bottleneck()? {
            failure.cause = Cause::TooNarrow;
            failure.at = Some(bottleneck.at);
            failure.bottleneck = Some(Box::new(bottleneck));
        }
        let grid = self.costmap.grid();
        let zones = grid.has_keep_out();
        let unknown =
            self.costmap.options().unknown_blocks() && grid.codes.contains(&code::UNKNOWN);
        let attempts = [
            (Cause::KeepOut, zones),
            (Cause::UnknownSpace, unknown),
            (Cause::UnknownAndKeepOut, zones && unknown),
        ];
        for (cause, _) in attempts.into_iter().filter(|&(_, applies)| applies) {
            if let Some(at) = self.barred_at(cause)? {
                failure.cause = cause;
                failure.at = Some(self.costmap.geometry().world(at));
                return Ok(());
            }
        }
        if failure.bottleneck.is_none() {
            let (cause, at) = self.enclosed_end();
            failure.cause = cause;
            failure.at = Some(self.costmap.geometry().world(at));
        }
        Ok(())
    }

    /// Says whether there is a way once the one-way zones are lifted.
    pub(super) fn blame_one_way(&mut self, failure: &mut Failure) -> Result<bool, Stop> {
        let Some(path) = self.least_unlawful_way(self.costmap, self.start)? else {
            return Ok(false);
        };
        if let Some(at) = failure.blame_one_way(self.costmap, &path) {
            failure.cause = Cause::OneWay;
            failure.at = Some(at);
        }
        Ok(true)
    }

    /// The way that runs least against one-way zones, so that it blames none that has a way round.
    fn least_unlawful_way(
        &mut self,
        costmap: &Costmap,
        start: GridPoint,
    ) -> Result<Option<Vec<GridPoint>>, Stop> {
        let access = GraphAccess::new(costmap);
        let ends = one_way::connect(costmap, start, self.goal).or(access.connect(start, self.goal));
        let Some(ends) = ends else { return Ok(None) };
        let corners = fewest_breaches(costmap, ends.map(|end| end.node), self.interrupt)?;
        Ok(corners.map(|corners| access.thread(start, ends, &corners, self.goal)))
    }

    /// The graph of a smaller robot, on the same distance field.
    fn graph_for(&self, radius: f64) -> (NodeGrid, Components) {
        let geometry = self.costmap.geometry();
        let node_grid =
            NodeGrid::new(self.costmap.field(), threshold(radius, geometry.resolution()));
        let components = Components::new(&node_grid, &geometry.padded_bounds());
        (node_grid, components)
    }

    fn access<'a>(&'a self, graph: &'a (NodeGrid, Components), radius: f64) -> GraphAccess<'a> {
        let radius = required(radius, self.costmap.geometry().resolution()) + SAFETY_MARGIN;
        GraphAccess {
            field: self.costmap.field(),
            node_grid: &graph.0,
            components: &graph.1,
            zone_map: self.costmap.zone_map(),
            radius,
        }
    }

    /// The largest radius that passes, and the least that was found not to. It bisects with the
    /// planner's own graph, so the answer is one that passes.
    fn largest_radius(&self) -> Result<Option<[f64; 2]>, Stop> {
        let resolution = self.costmap.geometry().resolution();
        let own = self.costmap.robot().disc_radius();
        // The graph changes only where the squared radius in half cells passes a whole number.
        let radius_of = |squared: u32| (f64::from(squared).sqrt() / 2.0 * resolution).min(own);
        let passes = |squared: u32| {
            let radius = radius_of(squared);
            Ok::<_, Stop>(match self.led_from {
                Some(_) => self.smaller(printable(radius))?.is_some(),
                None => self
                    .access(&self.graph_for(radius), radius)
                    .connect(self.start, self.goal)
                    .is_some(),
            })
        };
        let mut fits = 1;
        let mut fails = self.costmap.node_grid().threshold;
        if fails == 1 || !passes(fits)? {
            return Ok(None);
        }
        while fails - fits > 1 {
            self.interrupt.check()?;
            let middle = fits.midpoint(fails);
            if passes(middle)? {
                fits = middle;
            } else {
                fails = middle;
            }
        }
        Ok(Some([fits, fails].map(radius_of)))
    }

    /// The costmap of a smaller robot, and where it gets to from the start that was asked for, if
    /// it has a way from there. It needs another escape than the true robot, or none.
    fn smaller(&self, radius: f64) -> Result<Option<(Costmap, GridPoint)>, Stop> {
        let options = self.plain_options().for_disc(radius);
        let Ok(small) = Costmap::new(self.costmap.grid().clone(), &options) else {
            return Ok(None);
        };
        let access = GraphAccess::new(&small);
        let asked = self.led_from.unwrap_or(self.start);
        let start = match access.fits(asked) {
            true => asked,
            false => {
                let way = escape::disc::towards(&small, asked, self.goal, self.interrupt)?;
                // Out of a keep-out zone, the true robot's way serves a smaller one too.
                let is_in_zone = small.field().squared_at(asked) == 0;
                let exit = way.map(|way| way[way.len() - 1]).or(is_in_zone.then_some(self.start));
                let Some(exit) = exit else { return Ok(None) };
                exit
            }
        };
        Ok(access.connect(start, self.goal).map(|_| (small.clone(), start)))
    }

    fn bottleneck(&mut self) -> Result<Option<Bottleneck>, Stop> {
        let resolution = self.costmap.geometry().resolution();
        let Some([radius, too_large]) = self.largest_radius()? else { return Ok(None) };
        let tried = if self.led_from.is_some() { printable(radius) } else { radius };
        let Some((small, start)) = self.smaller(tried)? else { return Ok(None) };
        let Some(path) = self.way_on(&small, start)? else { return Ok(None) };
        let radius_in_cells = tried / resolution;
        let pinch = self.pinch(&path, too_large);
        let gaps = pinch.iter().filter_map(|&position| self.gap_at(position, radius_in_cells));
        // The node grid loses under a cell of width. A wider gap is not the pinch.
        let narrowest = gaps
            .filter(|gap| gap.0 < 2.0 * radius_in_cells + 0.99)
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let (width, at) = narrowest.unwrap_or_else(|| {
            let nearest = self.costmap.field().nearest(&pinch);
            (2.0 * radius_in_cells, nearest.map_or(start, |nearest| nearest.at))
        });
        let sides = self.costmap.field().blocks_around(at, width / 2.0 + 0.1);
        Ok(Some(Bottleneck {
            at: self.costmap.geometry().world(at),
            width: width * resolution,
            largest_radius: printable(radius),
            is_sensed: sides
                .iter()
                .any(|side| self.costmap.kind_of(side, at) == Some(Occupancy::Sensed)),
        }))
    }

    /// The stretch of `path` by which it first enters all that a robot of `radius` can reach
    /// from the goal. Narrow places elsewhere on it may have a way round.
    fn pinch(&self, path: &[GridPoint], radius: f64) -> Vec<GridPoint> {
        let graph = self.graph_for(radius);
        let access = self.access(&graph, radius);
        let mut points: Vec<GridPoint> = half_cell_points(path).collect();
        let is_on_the_graph =
            |point: GridPoint| access.fits(point) && !access.attachments(point).is_empty();
        let has_arrived =
            |&point: &GridPoint| access.fits(point) && access.connect(point, self.goal).is_some();
        let end = points.iter().position(has_arrived).unwrap_or(points.len() - 1);
        let first = points[..end].iter().rposition(|&point| is_on_the_graph(point)).unwrap_or(0);
        // A point beside the pinch may see across it, and so seem to be through already.
        points.truncate(end + ACROSS);
        points.split_off(first.saturating_sub(ACROSS))
    }

    /// The width and middle of the gap that a robot of `radius` cells is wedged in at `position`.
    fn gap_at(&self, position: GridPoint, radius: f64) -> Option<(f64, GridPoint)> {
        let field = self.costmap.field();
        if field.at_least(position) > radius + 1.0 {
            return None;
        }
        let blocks = field.blocks_around(position, radius + 2.0);
        let offset = |index: usize| blocks[index].nearest(position) - position;
        let near =
            (0..blocks.len()).min_by(|&a, &b| offset(a).norm().total_cmp(&offset(b).norm()))?;
        // Within 120° of the nearest obstacle is the same wall, or the other wall of a corner.
        let opposite = |&far: &usize| {
            offset(far).dot(&offset(near)) < -0.5 * offset(far).norm() * offset(near).norm()
        };
        let spans = (0..blocks.len()).filter(opposite).map(|far| {
            let across = blocks[far].nearest(blocks[near].nearest(position));
            let back = blocks[near].nearest(across);
            ((across - back).norm(), (across + back) / 2.0)
        });
        // A span that is narrower than the robot, or runs along a wall, is not the gap that it passes.
        let is_a_gap = |&(width, middle): &(f64, GridPoint)| {
            width >= 2.0 * radius - 1e-4
                && field.is_clear(middle, middle, (width / 2.0 - 0.25).max(0.25))
        };
        spans.filter(is_a_gap).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Where the way that `cause` bars first becomes unsafe, if there is such a way.
    fn barred_at(&mut self, cause: Cause) -> Result<Option<GridPoint>, Stop> {
        self.interrupt.check()?;
        let mut options = self.plain_options();
        let grid = self.costmap.grid();
        if cause != Cause::KeepOut {
            options.unknown = Unknown::Avoid;
        }
        let grid =
            if cause == Cause::UnknownSpace { grid.clone() } else { grid.without_keep_out() };
        let Ok(open) = Costmap::new(grid, &options) else { return Ok(None) };
        let Some(path) = self.way_on(&open, self.start)? else { return Ok(None) };
        let nearest = self.costmap.field().nearest(&path).map(|nearest| nearest.at);
        let inside = half_cell_points(&path)
            .find(|&position| self.costmap.field().squared_at(position) == 0);
        Ok(inside.or(nearest))
    }

    fn plain_options(&self) -> CostmapOptions {
        CostmapOptions {
            objective: Objective::Shortest,
            terrain_weight: 0.0,
            ..self.costmap.options().for_disc(self.costmap.robot().disc_radius())
        }
    }

    fn way_on(
        &mut self,
        costmap: &Costmap,
        start: GridPoint,
    ) -> Result<Option<Vec<GridPoint>>, Stop> {
        let access = GraphAccess::new(costmap);
        let Some(ends) = access.connect(start, self.goal) else { return Ok(None) };
        let nodes = ends.map(|end| end.node);
        let found = self.searcher.find(
            costmap,
            &SearchChoice::exact(costmap),
            nodes,
            self.interrupt,
            &mut None,
        )?;
        Ok(found.map(|found| access.thread(start, ends, &found.corners, self.goal)))
    }

    /// The end that lies in the smaller space, unless the other lies outside the building.
    fn enclosed_end(&self) -> (Cause, GridPoint) {
        /// In square metres. Walls round less than this are no building.
        const SMALLEST_BUILDING: f64 = 15.0;
        let (graph, geometry) = (self.graph_for(0.0), self.costmap.geometry());
        let region = |position: GridPoint| {
            self.access(&graph, 0.0).attachments(position).first().map(|way| way.component)
        };
        let area = |position: GridPoint| -> usize {
            let own = region(position);
            graph.1.runs().filter(|run| Some(run.2) == own).map(|run| run.1.len()).sum()
        };
        let [right, top] = [geometry.width(), geometry.height()].map(|side| side as f64 - 0.5);
        let corners = [[0.5, 0.5], [right, 0.5], [0.5, top], [right, top]];
        let is_outside = (corners.into_iter().map(|corner| geometry.from_grid(corner)))
            .all(|corner| region(geometry.grid_point(corner)) == region(self.goal));
        let cell = geometry.cell_at(geometry.world(self.goal));
        let is_unknown = cell.is_some_and(|at| self.costmap.grid().get(at) == Occupancy::Unknown);
        let indoors = area(self.start) as f64 * geometry.resolution().powi(2);
        if is_outside && (is_unknown || indoors >= SMALLEST_BUILDING) {
            (Cause::GoalWalledOut, self.goal)
        } else if 2 * area(self.start) < area(self.goal) {
            (Cause::StartWalledIn, self.start)
        } else {
            (Cause::GoalWalledIn, self.goal)
        }
    }
}

/// Rounded down to a millimetre.
fn printable(radius: f64) -> f64 {
    (radius * 1e3 + SAME_PLACE).floor() / 1e3
}

/// Points along a path on the grid, which include every grid point that it passes.
fn half_cell_points(path: &[GridPoint]) -> impl Iterator<Item = GridPoint> {
    path.windows(2).flat_map(|leg| {
        let count = ((2.0 * (leg[1] - leg[0]).amax()).round() as u32).max(1);
        (0..=count).map(move |i| leg[0].lerp(&leg[1], f64::from(i) / f64::from(count)))
    })
}

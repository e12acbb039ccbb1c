//! Finds usable positions near one that is blocked or out of reach.

use nalgebra::Point2;

use rustc_hash::FxHashMap;

use crate::Costmap;
use crate::costmap::bans::Flow;
use crate::costmap::clearance::TOUCH_DISTANCE;
use crate::costmap::components::Components;
use crate::costmap::node_grid::{DIRECTIONS, Node};
use crate::map::GridPoint;
use crate::search::attach::GraphAccess;
use crate::search::{Interrupt, Searcher, Stop};
use crate::tolerance::NO_CHANGE;

/// A goal is moved to within this many cells of the nearest safe place, and that far inside it.
const PRECISION: f64 = 1e-3;

/// The side of a wall on which a goal inside that wall may end.
pub(crate) struct Side<'a> {
    costmap: &'a Costmap,
    bound: Bound,
}

enum Bound {
    /// Any place will do.
    None,
    /// Of all that hangs together near the goal, the part with this label.
    Part(Components, u32),
    /// The places that can be seen from here.
    InSightOf(GridPoint),
}

impl<'a> Side<'a> {
    /// The sides to try, in their order. Of the wall's faces within `tolerance` cells of `goal`, the
    /// robot's is the one that it gets to first from `from`. Another counts only after that, and only
    /// for an obstacle that can be driven round nearby, such as a pillar.
    pub(crate) fn of_robot(
        costmap: &'a Costmap,
        searcher: &mut Searcher,
        [from, goal]: [GridPoint; 2],
        tolerance: f64,
        interrupt: Interrupt<'_>,
    ) -> Result<Vec<Self>, Stop> {
        /// In metres: a face that is farther from the goal is not what anyone meant.
        const THICKEST_WALL: f64 = 1.0;
        let side = |bound| Self { costmap, bound };
        let access = GraphAccess::new(costmap);
        if access.field.squared_at(goal) > 0 {
            return Ok(vec![side(Bound::None)]);
        }
        let depth = tolerance.min(THICKEST_WALL / costmap.geometry().resolution());
        let reach = depth + access.radius + 1.0;
        let ways = access.attachments(from);
        let is_at_a_face = |&node: &Node| {
            let label = access.components.label(node);
            (node.grid_point() - goal).norm() <= reach
                && is_on_rim(&access, node)
                && ways.iter().any(|way| Some(way.component) == label)
                && sees_from_face(&access, goal, node.grid_point(), reach)
        };
        let nearby = Components::new(access.node_grid, &access.window(goal, 2.0 * reach));
        let nodes = access.node_grid.nodes(access.window(goal, reach), 0..4).filter(is_at_a_face);
        let faces: FxHashMap<Node, u32> =
            nodes.filter_map(|node| Some((node, nearby.label(node)?))).collect();
        if faces.is_empty() {
            return Ok(vec![side(Bound::None)]);
        }
        let sources = ways.iter().map(|way| way.node);
        let is_face = |node| faces.contains_key(&node);
        Ok(match searcher.astar.flood(costmap, sources, Flow::Forward, interrupt, is_face)? {
            None => vec![side(Bound::None)],
            Some(first) if faces.values().min() == faces.values().max() => {
                vec![side(Bound::InSightOf(first.grid_point())), side(Bound::None)]
            }
            Some(first) => vec![side(Bound::Part(nearby, faces[&first]))],
        })
    }

    pub(crate) fn holds(&self, position: GridPoint) -> bool {
        match &self.bound {
            Bound::None => true,
            Bound::Part(components, label) => {
                let access = GraphAccess { components, ..GraphAccess::new(self.costmap) };
                access.attachments(position).iter().any(|way| way.component == *label)
            }
            Bound::InSightOf(face) => {
                self.costmap.field().is_clear(*face, position, TOUCH_DISTANCE)
            }
        }
    }
}

/// Whether the line from inside an obstacle to `to` leaves it within `depth`, and meets no other.
fn sees_from_face(access: &GraphAccess<'_>, inside: GridPoint, to: GridPoint, depth: f64) -> bool {
    exit_along(access, inside, to, depth)
        .is_some_and(|exit| access.field.is_clear(exit, to, TOUCH_DISTANCE))
}

fn is_on_rim(access: &GraphAccess<'_>, node: Node) -> bool {
    !node.is_centre()
        || DIRECTIONS.iter().any(|&(dx, dy)| !access.node_grid.has(node.offset(2 * dx, 2 * dy)))
}

/// The position nearest to `goal`, within `tolerance` cells, that lies in one of `components` and
/// `is_reached`.
///
/// One on the goal's own side of every wall comes first. Any other is taken only with
/// `through_walls`, or for a goal inside an obstacle, whose side is no more than a guess.
pub(crate) fn within_tolerance(
    access: &GraphAccess<'_>,
    goal: GridPoint,
    tolerance: f64,
    through_walls: bool,
    components: &[u32],
    is_reached: impl Fn(GridPoint) -> bool,
    interrupt: Interrupt<'_>,
) -> Result<Option<GridPoint>, Stop> {
    // From inside a wall, the goal's side is that of the nearest face. The slack lets the way
    // out run a little aslant.
    let depth = 1.25 * depth_inside(access, goal, tolerance) + 0.5;
    let same_side = |to: GridPoint| sees_from_face(access, goal, to, depth) && is_reached(to);
    let own_side = nearest_allowed(access, goal, tolerance, components, interrupt, same_side)?;
    if own_side.is_some() || !through_walls && access.field.squared_at(goal) > 0 {
        return Ok(own_side);
    }
    nearest_allowed(access, goal, tolerance, components, interrupt, &is_reached)
}

fn nearest_allowed(
    access: &GraphAccess<'_>,
    goal: GridPoint,
    tolerance: f64,
    components: &[u32],
    interrupt: Interrupt<'_>,
    is_allowed: impl Fn(GridPoint) -> bool,
) -> Result<Option<GridPoint>, Stop> {
    let wanted = |node: Node| {
        access.components.label(node).is_some_and(|label| components.contains(&label))
            && is_allowed(node.grid_point())
    };
    // The place beside a node can be nearer than the node by about a cell.
    let Some(node) = nearest_node(access, goal, tolerance + 1.5, interrupt, wanted)? else {
        return Ok(None);
    };
    let nearer = approach(access, node.grid_point(), goal);
    let reachable = access.connect(node.grid_point(), nearer).is_some();
    let moved = if reachable && is_allowed(nearer) { nearer } else { node.grid_point() };
    Ok(((moved - goal).norm() <= tolerance).then_some(moved))
}

/// Backs a moved goal away from obstacles, in a straight line, until it has `room` cells to spare or
/// is at the end of its `tolerance`.
pub(crate) fn with_room(
    costmap: &Costmap,
    [goal, place]: [GridPoint; 2],
    tolerance: f64,
    room: f64,
    is_reached: impl Fn(GridPoint) -> bool,
) -> GridPoint {
    const STEP: f64 = 0.25;
    let access = GraphAccess::new(costmap);
    let clearance = |at: &GridPoint| access.field.roughly(*at);
    let mut best = place;
    while clearance(&best) < access.radius + room && room > 0.0 {
        let around =
            DIRECTIONS.map(|(x, y)| best + GridPoint::new(x.into(), y.into()).normalize() * STEP);
        let better = around.into_iter().filter(|at| {
            costmap.geometry().contains(*at)
                && (at - goal).norm() <= tolerance
                && clearance(at) > clearance(&best) + STEP / 4.0
                && access.sees(place, *at)
                && access.connect(place, *at).is_some()
                && is_reached(*at)
        });
        let Some(next) = better.max_by(|a, b| clearance(a).total_cmp(&clearance(b))) else { break };
        best = next;
    }
    best
}

/// Offers are printed to a hundredth of a metre or a radian, and must work as printed.
pub(crate) fn as_printed(value: f64) -> f64 {
    (value * 100.0).round() / 100.0 + 0.0
}

/// The position nearest to `position`, as it is printed, at which the robot fits. If it fits at
/// `other_end`, it also has a way there.
pub(crate) fn nearest_usable(
    costmap: &Costmap,
    position: GridPoint,
    other_end: GridPoint,
    is_reached: impl Fn(GridPoint) -> bool,
    interrupt: Interrupt<'_>,
) -> Result<Option<Point2<f64>>, Stop> {
    let access = GraphAccess::new(costmap);
    let geometry = costmap.geometry();
    let ways = if access.fits(other_end) { access.attachments(other_end) } else { Vec::new() };
    let leads_on =
        |component: u32| ways.is_empty() || ways.iter().any(|way| way.component == component);
    let printed_beside = |node: Node| {
        let at = geometry.world(node.grid_point());
        let shifts = [(0, 0)].into_iter().chain(DIRECTIONS);
        let mut printed = shifts.map(|(x, y)| {
            Point2::new(at.x + 0.01 * f64::from(x), at.y + 0.01 * f64::from(y)).map(as_printed)
        });
        printed.find(|&point| {
            let position = geometry.grid_point(point);
            geometry.cell_at(point).is_some()
                && access.fits(position)
                && access.attachments(position).iter().any(|way| leads_on(way.component))
                && is_reached(position)
        })
    };
    let wanted = |node| {
        access.components.label(node).is_some_and(leads_on) && printed_beside(node).is_some()
    };
    Ok(nearest_node(&access, position, f64::INFINITY, interrupt, wanted)?.and_then(printed_beside))
}

/// The `wanted` node nearest to `position`, looked for in ever wider rings.
fn nearest_node(
    access: &GraphAccess<'_>,
    position: GridPoint,
    reach: f64,
    interrupt: Interrupt<'_>,
    wanted: impl Fn(Node) -> bool,
) -> Result<Option<Node>, Stop> {
    let reach = reach.min((access.field.width + access.field.height) as f64);
    let mut inner = -1.0f64;
    while inner < reach {
        let outer = (1.5 * inner).max(8.0).min(reach);
        let nodes = access.node_grid.nodes(access.window(position, outer + 1.0), 0..4);
        let measured = nodes.map(|node| ((node.grid_point() - position).norm(), node));
        let in_ring = |(distance, node): &(f64, Node)| {
            inner < *distance && *distance <= outer && is_on_rim(access, *node)
        };
        let mut ring: Vec<(f64, Node)> = measured.filter(in_ring).collect();
        ring.sort_by(|a, b| a.0.total_cmp(&b.0));
        interrupt.check()?;
        for batch in ring.chunks(256) {
            if let Some(&(_, node)) = batch.iter().find(|&&(_, node)| wanted(node)) {
                return Ok(Some(node));
            }
            interrupt.check()?;
        }
        inner = outer;
    }
    Ok(None)
}

/// Moves from a node towards `goal` as far as it stays in plain, safe view of the node.
fn approach(access: &GraphAccess<'_>, node: GridPoint, goal: GridPoint) -> GridPoint {
    // A margin keeps the result safe after it is rounded for a message or a file.
    let clear = |to: GridPoint| {
        access.field.is_clear(to, to, access.radius + PRECISION) && access.sees(node, to)
    };
    let inside = |to: GridPoint| {
        to.min() > 1.0
            && to.x < access.field.width as f64 - 1.0
            && to.y < access.field.height as f64 - 1.0
    };
    let mut best = node;
    let mut step = 0.5;
    while step > PRECISION {
        let moves =
            DIRECTIONS.iter().map(|&(dx, dy)| GridPoint::new(dx.into(), dy.into()).normalize());
        let towards = (goal - best) / (goal - best).norm().max(step);
        let mut places = [towards].into_iter().chain(moves).map(|shift| best + shift * step);
        let nearer = |to: &GridPoint| {
            (to - goal).norm() < (best - goal).norm() - NO_CHANGE && (to - node).norm() <= 1.5
        };
        match places.find(|&to| nearer(&to) && inside(to) && clear(to)) {
            Some(to) => best = to,
            None => step /= 2.0,
        }
    }
    best
}

/// How far `position` is from the nearest cell that is no obstacle, up to about `reach`.
fn depth_inside(access: &GraphAccess<'_>, position: GridPoint, reach: f64) -> f64 {
    let obstacles = &access.field.obstacles;
    let mut depth = reach + 1.0;
    let x = position.x as usize;
    for y in access.window(position, reach).ys {
        let across = (y as f64 - position.y).max(position.y - y as f64 - 1.0).max(0.0);
        let run = obstacles.runs(y, access.window(position, depth).xs).find(|run| run.contains(&x));
        // Off the map there is no way out.
        let along = run.map_or(0.0, |run| {
            let left = if run.start == 0 { f64::INFINITY } else { position.x - run.start as f64 };
            let right = if run.end == access.field.width {
                f64::INFINITY
            } else {
                run.end as f64 - position.x
            };
            left.min(right)
        });
        depth = depth.min(GridPoint::new(along, across).norm());
    }
    depth
}

/// The first point from `from` towards `to` that is outside obstacles, if within `depth`.
fn exit_along(
    access: &GraphAccess<'_>,
    from: GridPoint,
    to: GridPoint,
    depth: f64,
) -> Option<GridPoint> {
    let length = (to - from).norm().max(NO_CHANGE);
    let along = (0..).map(|i| f64::from(i) * 0.1).take_while(|&along| along <= depth);
    let mut points = along.map(|along| from.lerp(&to, (along / length).min(1.0)));
    points.find(|&point| {
        access.field.squared_at(point) > 0
            && access.field.is_clear(point, point, 2.0 * TOUCH_DISTANCE)
    })
}

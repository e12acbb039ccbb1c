//! Finds usable positions near one that is blocked or out of reach.

use super::attach::Access;
use crate::costmap::clearance::HAIR;
use crate::costmap::lattice::{DIRECTIONS, Node};
use crate::map::Spot;
use crate::search::{Interrupt, Stop};

/// The position nearest to `goal`, within `tolerance` cells, that lies in one of `components`.
///
/// One on the goal's own side of every wall comes first. Any other is taken only with
/// `through_walls`, or for a goal inside an obstacle, whose side is no more than a guess.
pub(crate) fn within_tolerance(
    access: &Access<'_>,
    goal: Spot,
    tolerance: f64,
    through_walls: bool,
    components: &[u32],
    interrupt: Interrupt<'_>,
) -> Result<Option<Spot>, Stop> {
    // From inside a wall, the goal's side is that of the nearest face. The slack lets the way
    // out run a little aslant.
    let depth = 1.25 * depth_inside(access, goal, tolerance) + 0.5;
    let same_side = |to: Spot| {
        exit_along(access, goal, to, depth)
            .is_some_and(|exit| access.field.is_clear(exit, to, HAIR))
    };
    let own_side = nearest_allowed(access, goal, tolerance, components, interrupt, same_side)?;
    if own_side.is_some() || !through_walls && access.field.squared_at(goal) > 0 {
        return Ok(own_side);
    }
    nearest_allowed(access, goal, tolerance, components, interrupt, |_| true)
}

fn nearest_allowed(
    access: &Access<'_>,
    goal: Spot,
    tolerance: f64,
    components: &[u32],
    interrupt: Interrupt<'_>,
    is_allowed: impl Fn(Spot) -> bool,
) -> Result<Option<Spot>, Stop> {
    let wanted = |node: Node| {
        access.components.label(node).is_some_and(|label| components.contains(&label))
            && is_allowed(node.spot())
    };
    // The place beside a node can be nearer than the node by about a cell.
    let Some(node) = nearest_node(access, goal, tolerance + 1.5, interrupt, wanted)? else {
        return Ok(None);
    };
    let nearer = approach(access, node.spot(), goal);
    let reachable = access.connect(node.spot(), nearer).is_some();
    let moved = if reachable && is_allowed(nearer) { nearer } else { node.spot() };
    Ok(((moved - goal).norm() <= tolerance).then_some(moved))
}

/// The position nearest to `spot` at which the robot fits.
pub(crate) fn nearest_usable(
    access: &Access<'_>,
    spot: Spot,
    interrupt: Interrupt<'_>,
) -> Result<Option<Spot>, Stop> {
    let reach = (access.field.width + access.field.height) as f64;
    // The node itself, not the very edge: the position is printed rounded, and must still fit.
    Ok(nearest_node(access, spot, reach, interrupt, |_| true)?.map(Node::spot))
}

/// The `wanted` node nearest to `spot`, looked for in ever wider rings.
fn nearest_node(
    access: &Access<'_>,
    spot: Spot,
    reach: f64,
    interrupt: Interrupt<'_>,
    wanted: impl Fn(Node) -> bool,
) -> Result<Option<Node>, Stop> {
    let reach = reach.min((access.field.width + access.field.height) as f64);
    let on_rim = |node: &Node| {
        !node.is_centre()
            || DIRECTIONS.iter().any(|&(dx, dy)| !access.lattice.has(node.offset(2 * dx, 2 * dy)))
    };
    let mut inner = -1.0f64;
    while inner < reach {
        let outer = (1.5 * inner).max(8.0).min(reach);
        let nodes = access.lattice.nodes(access.window(spot, outer + 1.0), 0..4);
        let measured = nodes.map(|node| ((node.spot() - spot).norm(), node));
        let in_ring = |(distance, node): &(f64, Node)| {
            inner < *distance && *distance <= outer && on_rim(node)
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
fn approach(access: &Access<'_>, node: Spot, goal: Spot) -> Spot {
    // A margin keeps the result safe after it is rounded for a message or a file.
    let clear =
        |to: Spot| access.field.is_clear(to, to, access.radius + 1e-3) && access.sees(node, to);
    let inside = |to: Spot| {
        to.min() > 1.0
            && to.x < access.field.width as f64 - 1.0
            && to.y < access.field.height as f64 - 1.0
    };
    let (mut best, mut step) = (node, 0.5);
    while step > 1e-3 {
        let moves = DIRECTIONS.iter().map(|&(dx, dy)| Spot::new(dx.into(), dy.into()).normalize());
        let towards = (goal - best) / (goal - best).norm().max(step);
        let mut places = [towards].into_iter().chain(moves).map(|shift| best + shift * step);
        let nearer = |to: &Spot| {
            (to - goal).norm() < (best - goal).norm() - 1e-9 && (to - node).norm() <= 1.5
        };
        match places.find(|&to| nearer(&to) && inside(to) && clear(to)) {
            Some(to) => best = to,
            None => step /= 2.0,
        }
    }
    best
}

/// How far `spot` is from the nearest cell that is no obstacle, up to about `reach`.
fn depth_inside(access: &Access<'_>, spot: Spot, reach: f64) -> f64 {
    let obstacles = &access.field.obstacles;
    let (mut depth, x) = (reach + 1.0, spot.x as usize);
    for y in access.window(spot, reach).ys {
        let across = (y as f64 - spot.y).max(spot.y - y as f64 - 1.0).max(0.0);
        let run = obstacles.runs(y, access.window(spot, depth).xs).find(|run| run.contains(&x));
        // Off the map there is no way out.
        let along = run.map_or(0.0, |run| {
            let left = if run.start == 0 { f64::INFINITY } else { spot.x - run.start as f64 };
            let right =
                if run.end == access.field.width { f64::INFINITY } else { run.end as f64 - spot.x };
            left.min(right)
        });
        depth = depth.min(Spot::new(along, across).norm());
    }
    depth
}

/// The first point from `from` towards `to` that is outside obstacles, if within `depth`.
fn exit_along(access: &Access<'_>, from: Spot, to: Spot, depth: f64) -> Option<Spot> {
    let length = (to - from).norm().max(1e-9);
    let along = (0..).map(|i| f64::from(i) * 0.1).take_while(|&along| along <= depth);
    let mut points = along.map(|along| from.lerp(&to, (along / length).min(1.0)));
    points.find(|&point| {
        access.field.squared_at(point) > 0 && access.field.is_clear(point, point, 2.0 * HAIR)
    })
}

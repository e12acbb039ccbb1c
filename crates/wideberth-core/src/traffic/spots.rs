//! A sparse roadmap: spots at which robots can stand clear of each other, and the ways between them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::ControlFlow;

use rustc_hash::FxHashMap;

use crate::Costmap;
use crate::costmap::bans::Flow;
use crate::costmap::node_grid::Node;
use crate::robot::polygon::Corner;
use crate::search::attach::GraphAccess;
use crate::search::coarse::steps;

/// The metres by which spots are farther apart than robots need.
const SPARE: f64 = 0.12;
/// A spot has ways to those within this many times the spacing.
const NEIGHBOURHOOD: f64 = 2.6;

/// The node of the coarse graph that stands for a position.
pub(super) fn node_at(costmap: &Costmap, at: Corner) -> Option<Node> {
    let position = Some(costmap.geometry().grid_point(at.into()))
        .filter(|&it| costmap.geometry().contains(it))?;
    let [way, _] = GraphAccess::new(costmap).connect(position, position)?;
    Some(costmap.blocks().piece_of(way.node, &costmap.inflation().weights).node)
}

pub(super) fn position(costmap: &Costmap, node: Node) -> Corner {
    costmap.geometry().world(node.grid_point()).coords
}

/// About the metres from a node to the nearest obstacle.
pub(super) fn room_at(costmap: &Costmap, node: Node) -> f64 {
    f64::from(costmap.field().squared_at(node.grid_point())).sqrt() / 2.0
        * costmap.geometry().resolution()
}

/// Visits the nodes of the coarse graph outwards from `seeds`, each with its metres from them. The
/// flood goes on only from those for which `visit` says so. Gives the node before each.
pub(super) fn flood(
    costmap: &Costmap,
    seeds: impl IntoIterator<Item = Node>,
    flow: Flow,
    mut visit: impl FnMut(Node, f64) -> ControlFlow<(), bool>,
) -> FxHashMap<Node, Node> {
    let (blocks, mut before) = (costmap.blocks(), FxHashMap::default());
    let mut found: Vec<(Node, Node, f64)> =
        seeds.into_iter().map(|seed| (seed, seed, 0.0)).collect();
    let mut queue: BinaryHeap<_> = (0..found.len()).map(|index| Reverse((0, index))).collect();
    while let Some(Reverse((cost, index))) = queue.pop() {
        let (node, from, metres) = found[index];
        if before.contains_key(&node) {
            continue;
        }
        before.insert(node, from);
        match visit(node, metres) {
            ControlFlow::Break(()) => break,
            ControlFlow::Continue(false) => continue,
            ControlFlow::Continue(true) => {}
        }
        steps(blocks, node, flow, |next, step| {
            if !before.contains_key(&next.node) {
                let length = (next.node.grid_point() - node.grid_point()).norm()
                    * costmap.geometry().resolution();
                queue.push(Reverse((cost + u64::from(step), found.len())));
                found.push((next.node, node, metres + length));
            }
        });
    }
    before
}

/// How far apart the centres of two robots must be.
#[derive(Clone, Copy)]
pub(super) struct Spacing {
    /// Where both stand and may face any way, and where one drives past the other.
    pub(super) standing: f64,
    pub(super) passing: f64,
    /// Side by side, as only those do that were given their places.
    pub(super) least: f64,
}

pub(super) struct Spot {
    pub(super) at: Corner,
    node: Node,
    pub(super) room: f64,
    pub(super) ways: Vec<Way>,
}

pub(super) struct Way {
    pub(super) to: usize,
    pub(super) metres: f64,
    /// The least distance to an obstacle on it.
    pub(super) room: f64,
    /// The other spots that must be empty.
    pub(super) passes: Vec<usize>,
}

/// The first spots are the `given` places, in their order. The others lie on `floor`, which lists
/// nodes from those outwards.
pub(super) fn roadmap(
    costmap: &Costmap,
    given: &[(Corner, Node)],
    floor: &[Node],
    spacing: Spacing,
) -> Vec<Spot> {
    let spot = |at, node| Spot { at, node, room: room_at(costmap, node), ways: Vec::new() };
    let mut spots: Vec<Spot> = given.iter().map(|&(at, node)| spot(at, node)).collect();
    let apart = spacing.standing + SPARE;
    // Crossings and the middles of corridors come first.
    let mut nodes = floor.to_vec();
    nodes.sort_by_key(|&node| Reverse((room_at(costmap, node).min(apart) / SPARE) as u32));
    for node in nodes {
        let at = position(costmap, node);
        if spots.iter().rev().all(|other| (other.at - at).norm_squared() >= apart * apart) {
            spots.push(spot(at, node));
        }
    }
    let is_floor: rustc_hash::FxHashSet<Node> = floor.iter().copied().collect();
    // Coarse nodes may lie farther apart than small robots need.
    let reach = NEIGHBOURHOOD * apart + 8.0 * costmap.geometry().resolution();
    for from in 0..spots.len() {
        let goes_on = |node, metres| {
            ControlFlow::Continue(metres < reach && (metres == 0.0 || is_floor.contains(&node)))
        };
        let before = flood(costmap, [spots[from].node], Flow::Forward, goes_on);
        let is_near = |other: &usize| (spots[*other].at - spots[from].at).norm() < reach + apart;
        let near: Vec<usize> =
            (0..spots.len()).filter(|&other| other != from).filter(is_near).collect();
        let way_to = |&to: &usize| {
            before.get(&spots[to].node)?;
            let back = std::iter::successors(Some(spots[to].node), |node| {
                Some(before[node]).filter(|it| it != node)
            });
            let nodes: Vec<Node> = back.collect();
            let between =
                nodes[..nodes.len() - 1].iter().skip(1).map(|&node| position(costmap, node));
            let points: Vec<Corner> =
                [spots[to].at].into_iter().chain(between).chain([spots[from].at]).collect();
            let mut passes = Vec::new();
            for &other in near.iter().filter(|&&other| other != to) {
                let distance = |point: &Corner| (point - spots[other].at).norm();
                let nearest = points.iter().map(distance).fold(f64::INFINITY, f64::min);
                let ends = [from, to].into_iter().filter(|&end| end.max(other) < given.len());
                let beside =
                    ends.map(|end| distance(&spots[end].at)).filter(|&it| it >= spacing.least);
                let needed =
                    beside.fold(spacing.passing, |needed, distance| needed.min(distance - SPARE));
                passes.extend((nearest < needed).then_some(other));
                // The two shorter ways by that spot will do.
                let is_apart = |end: usize| distance(&spots[end].at) >= spacing.least;
                if nearest < apart / 4.0 && is_apart(from) && is_apart(to) {
                    return None;
                }
            }
            let metres = points.windows(2).map(|step| (step[1] - step[0]).norm()).sum();
            let room =
                nodes.iter().map(|&node| room_at(costmap, node)).fold(f64::INFINITY, f64::min);
            Some(Way { to, metres, room, passes })
        };
        spots[from].ways = near.iter().filter_map(way_to).collect();
    }
    spots
}

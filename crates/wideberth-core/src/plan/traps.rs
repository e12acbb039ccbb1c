//! The parts of a map that one-way zones cut off.

use nalgebra::Point2;
use rustc_hash::FxHashSet;

use crate::costmap::bans::Flow;
use crate::costmap::node_grid::Node;
use crate::search::one_way::Reach;
use crate::search::{Interrupt, Searcher};
use crate::{Costmap, ZoneKind};

/// A part of a map that one-way zones let a robot enter but not leave, or the reverse.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trap {
    /// Whether it can be entered but not left. Otherwise it can be left but not entered.
    pub can_be_entered: bool,
    /// The square metres in which the robot's centre can be.
    pub area: f64,
    /// Its roomiest place.
    pub at: Point2<f64>,
    /// The name of the one-way zone at its mouth.
    pub zone: String,
}

/// The traps for a robot that is at `home`, the largest first. For one with a shape, they are
/// those of the largest disc inside it.
pub fn traps(costmap: &Costmap, home: Point2<f64>) -> Vec<Trap> {
    let home = costmap.geometry().grid_point(home);
    if !costmap.zone_map().is_directed() || !costmap.geometry().contains(home) {
        return Vec::new();
    }
    let mut searchers = [Searcher::default(), Searcher::default()];
    let [there, back] = &mut searchers;
    let reach = |searcher, flow| Reach::new(costmap, searcher, home, flow, Interrupt::default());
    let (Ok(there), Ok(back)) = (reach(there, Flow::Forward), reach(back, Flow::Backward)) else {
        return Vec::new();
    };
    let ways_of = |node: Node| [&there, &back].map(|reach| reach.has_node(node));
    let mut seen = FxHashSet::default();
    let mut traps = Vec::new();
    for node in costmap.node_grid().nodes(costmap.geometry().padded_bounds(), 0..1) {
        let [can_be_entered, can_be_left] = ways_of(node);
        if can_be_entered != can_be_left && seen.insert(node) {
            traps.extend(trap_around(costmap, node, &ways_of, &mut seen));
        }
    }
    traps.sort_by(|a: &Trap, b| b.area.total_cmp(&a.area));
    traps
}

/// The centres that hang together with `first` and have the same ways to and from home.
fn trap_around(
    costmap: &Costmap,
    first: Node,
    ways_of: &impl Fn(Node) -> [bool; 2],
    seen: &mut FxHashSet<Node>,
) -> Option<Trap> {
    let room = |node: Node| costmap.field().squared_at(node.grid_point());
    let (mut open, mut count, mut roomiest, mut mouth) = (vec![first], 0.0, first, first);
    while let Some(node) = open.pop() {
        count += 1.0;
        roomiest = std::cmp::max_by_key(node, roomiest, |&node| room(node));
        for next in (0..4).map(|way| node.step(way)).filter(|&next| costmap.node_grid().has(next)) {
            match ways_of(next) {
                [true, true] => mouth = node,
                ways if ways == ways_of(first) && seen.insert(next) => open.push(next),
                _ => {}
            }
        }
    }
    let is_one_way = |kind| matches!(kind, ZoneKind::OneWay(_));
    Some(Trap {
        can_be_entered: ways_of(first)[0],
        area: count * costmap.geometry().resolution().powi(2),
        at: costmap.geometry().world(roomiest.grid_point()),
        zone: costmap
            .zone_map()
            .nearest(mouth.grid_point(), f64::INFINITY, is_one_way)?
            .name()
            .into(),
    })
}

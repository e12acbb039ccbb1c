//! What one-way zones change around a search: the ways onto the graph, and what can be reached.

use rustc_hash::FxHashSet;

use super::attach::{Attachment, GraphAccess};
use super::costs::{COST_LIMIT, Costs};
use super::interrupt::{Interrupt, Stop};
use super::searcher::Searcher;
use crate::Costmap;
use crate::costmap::bans::Flow;
use crate::costmap::node_grid::Node;
use crate::map::GridPoint;
use crate::smoothing::subdivided;
use crate::tolerance::SAME_PLACE;

/// A lawful way onto the graph is looked for this many cells around a position.
const REACH: f64 = 3.0;

/// The lawful ways between a safe position and the graph, the best first. With [`Flow::Forward`]
/// they lead from it. One that can be taken both ways is best, since it commits to nothing.
pub(crate) fn attachments(costmap: &Costmap, position: GridPoint, flow: Flow) -> Vec<Attachment> {
    let ways = straight_attachments(costmap, position, flow);
    if !ways.is_empty() {
        return ways;
    }
    // At the very end of a lane all nodes lie behind, but the robot may still drive across it.
    let (access, zone_map) = (GraphAccess::new(costmap), costmap.zone_map());
    let across = |way: GridPoint| {
        let points = std::iter::successors(Some([position, position + way]), |&[_, at]| {
            Some([at, at + way])
        });
        let is_open = |&[from, to]: &[GridPoint; 2]| {
            costmap.geometry().contains(to)
                && access.sees(from, to)
                && flow.allows(zone_map, from, to)
        };
        points.take_while(is_open).find_map(|[_, by]| {
            let onward =
                straight_attachments(costmap, by, flow).into_iter().find(|way| way.by.is_none())?;
            Some(Attachment { by: Some(by), ..onward })
        })
    };
    zone_map.crossings(position, 0.0).filter_map(across).collect()
}

fn straight_attachments(costmap: &Costmap, position: GridPoint, flow: Flow) -> Vec<Attachment> {
    let (access, zone_map) = (GraphAccess::new(costmap), costmap.zone_map());
    let around = [-REACH - 1.0, REACH + 1.0].map(|shift| position.add_scalar(shift));
    let mut ways = access.attachments(position);
    if !zone_map.is_directed_within(around[0], around[1]) {
        return ways;
    }
    let nodes = access.node_grid.nodes(access.window(position, REACH), 0..4);
    ways.extend(nodes.filter(|node| access.sees(position, node.grid_point())).filter_map(|node| {
        Some(Attachment { by: None, node, component: access.components.label(node)? })
    }));
    let is_lawful = |way: &Attachment, flow: Flow| {
        let (node, by) = (way.node.grid_point(), way.by.unwrap_or(position));
        flow.allows(zone_map, position, by) && flow.allows(zone_map, by, node)
    };
    ways.retain(|way| is_lawful(way, flow));
    let rank = |way: &Attachment| {
        let commitment = if is_lawful(way, flow.reversed()) { 0.0 } else { 1.0 };
        (way.node.grid_point() - position).norm() + commitment
    };
    // No rank is negative, so their bits are in their order.
    ways.sort_by_cached_key(|way| rank(way).to_bits());
    ways
}

/// As [`GraphAccess::connect`], by ways that no one-way zone bars.
pub(crate) fn connect(
    costmap: &Costmap,
    start: GridPoint,
    goal: GridPoint,
) -> Option<[Attachment; 2]> {
    if !costmap.zone_map().is_directed() {
        return GraphAccess::new(costmap).connect(start, goal);
    }
    let goals = attachments(costmap, goal, Flow::Backward);
    let partner = |a: Attachment| Some([a, *goals.iter().find(|b| b.component == a.component)?]);
    attachments(costmap, start, Flow::Forward).into_iter().find_map(partner)
}

/// Straightens the steps with which the grid crosses a zone that lies askew to it, and which fall
/// back by a part of a cell. `None` if there is no room for that.
pub(crate) fn made_lawful(costmap: &Costmap, path: Vec<GridPoint>) -> Option<Vec<GridPoint>> {
    let (access, zone_map) = (GraphAccess::new(costmap), costmap.zone_map());
    if !zone_map.is_askew() || path.windows(2).all(|step| zone_map.allows(step[0], step[1])) {
        return Some(path);
    }
    // Each point that falls back is moved level with the one before it.
    let levelled = |points: &[GridPoint], flow: Flow| {
        let mut lawful = points[..1].to_vec();
        for step in points.windows(2) {
            let (from, mut to) = (lawful[lawful.len() - 1], step[1]);
            let [a, b] = if flow == Flow::Forward { [from, to] } else { [to, from] };
            if let Some(heading) = zone_map.heading_against(a, b) {
                to += heading * (from - to).dot(&heading);
            }
            let is_open = || {
                costmap.geometry().contains(to)
                    && flow.allows(zone_map, from, to)
                    && access.sees(from, to)
            };
            if [from, to] != step && !is_open() {
                return None;
            }
            lawful.extend(Some(to).filter(|to| (to - from).norm() > SAME_PLACE));
        }
        (lawful.last() == points.last()).then_some(lawful)
    };
    let mut points = subdivided(&path);
    levelled(&points, Flow::Forward).or_else(|| {
        points.reverse();
        Some(levelled(&points, Flow::Backward)?.into_iter().rev().collect())
    })
}

/// All that has a lawful way from one position, or with [`Flow::Backward`] to it.
pub(crate) struct Reach<'a> {
    costmap: &'a Costmap,
    /// `None` where components tell all that, or the position is not safe.
    costs: Option<&'a Costs>,
    origin: GridPoint,
    flow: Flow,
}

impl<'a> Reach<'a> {
    pub(crate) fn new(
        costmap: &'a Costmap,
        searcher: &'a mut Searcher,
        origin: GridPoint,
        flow: Flow,
        interrupt: Interrupt<'_>,
    ) -> Result<Self, Stop> {
        if !costmap.zone_map().is_directed() || !GraphAccess::new(costmap).fits(origin) {
            return Ok(Self { costmap, costs: None, origin, flow });
        }
        let mut components = FxHashSet::default();
        let ways = attachments(costmap, origin, flow).into_iter();
        let sources = ways.filter(|way| components.insert(way.component)).map(|way| way.node);
        searcher.astar.flood(costmap, sources, flow, interrupt, |_| false)?;
        Ok(Self { costmap, costs: Some(&searcher.astar.costs), origin, flow })
    }

    pub(crate) fn has_node(&self, node: Node) -> bool {
        self.costs.is_none_or(|costs| costs.get(node) < COST_LIMIT)
    }

    pub(crate) fn has(&self, position: GridPoint) -> bool {
        if self.costs.is_none() {
            return true;
        }
        let (ends, own) = match self.flow {
            Flow::Backward => (connect(self.costmap, position, self.origin), 0),
            _ => (connect(self.costmap, self.origin, position), 1),
        };
        ends.is_some_and(|ends| self.has_node(ends[own].node))
    }
}

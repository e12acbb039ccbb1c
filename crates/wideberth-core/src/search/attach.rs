//! Joins exact positions to the graph.

use crate::Costmap;
use crate::costmap::bans::Flow;
use crate::costmap::components::Components;
use crate::costmap::field::DistanceField;
use crate::costmap::node_grid::{Node, NodeGrid};
use crate::map::{CellRect, GridPoint};
use crate::tolerance::{SAFETY_MARGIN, SAME_PLACE};
use crate::zones::ZoneMap;

/// A safe way from a position to a node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attachment {
    /// A half-cell point to pass, where no node is in plain view.
    pub(crate) by: Option<GridPoint>,
    pub(crate) node: Node,
    pub(crate) component: u32,
}

/// A graph, and the clearance that the ways to it must keep.
#[derive(Clone, Copy)]
pub(crate) struct GraphAccess<'a> {
    pub(crate) field: &'a DistanceField,
    pub(crate) node_grid: &'a NodeGrid,
    pub(crate) components: &'a Components,
    pub(crate) zone_map: &'a ZoneMap,
    pub(crate) radius: f64,
}

impl<'a> GraphAccess<'a> {
    pub(crate) fn new(costmap: &'a Costmap) -> Self {
        Self {
            field: costmap.field(),
            node_grid: costmap.node_grid(),
            components: costmap.components(),
            zone_map: costmap.zone_map(),
            radius: costmap.required() + SAFETY_MARGIN,
        }
    }

    pub(crate) fn fits(&self, position: GridPoint) -> bool {
        self.sees(position, position)
    }

    pub(crate) fn sees(&self, a: GridPoint, b: GridPoint) -> bool {
        self.field.is_clear(a, b, self.radius)
    }

    /// The padded cells within `reach` of `position`.
    pub(crate) fn window(&self, position: GridPoint, reach: f64) -> CellRect {
        let span = |middle: f64, size: usize| {
            (middle - reach) as usize..((middle + reach + 1.0) as usize).min(size)
        };
        CellRect { xs: span(position.x, self.field.width), ys: span(position.y, self.field.height) }
    }

    /// The ways onto the graph from two safe positions, if they lead into one component.
    pub(crate) fn connect(&self, start: GridPoint, goal: GridPoint) -> Option<[Attachment; 2]> {
        if let (Some(a), Some(b)) = (self.own_centre(start), self.own_centre(goal))
            && a.component == b.component
        {
            return Some([a, b]);
        }
        let goals = self.attachments(goal);
        let partner =
            |a: Attachment| Some([a, *goals.iter().find(|b| b.component == a.component)?]);
        self.attachments(start).into_iter().find_map(partner)
    }

    fn own_centre(&self, position: GridPoint) -> Option<Attachment> {
        let node = Node::centre(position.x as usize, position.y as usize);
        let component = self.components.label(node)?;
        self.sees(position, node.grid_point()).then_some(Attachment { by: None, node, component })
    }

    /// The nearest way into each component that a safe position can reach.
    pub(crate) fn attachments(&self, position: GridPoint) -> Vec<Attachment> {
        // With a cell to spare, all that is near hangs together.
        if self.field.at_least(position) > self.radius + 1.5
            && let Some(only) = self.own_centre(position)
        {
            return vec![only];
        }
        let mut nodes: Vec<Node> = self.node_grid.nodes(self.window(position, 2.0), 0..4).collect();
        let distance = |node: &Node| (node.grid_point() - position).norm_squared();
        nodes.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        let mut found: Vec<Attachment> = Vec::new();
        for detour in [false, true] {
            for &node in &nodes {
                let Some(component) = self.components.label(node) else { continue };
                if found.iter().any(|known| known.component == component) {
                    continue;
                }
                if !detour && self.sees(position, node.grid_point()) {
                    found.push(Attachment { by: None, node, component });
                } else if detour
                    && let Some(by) = self.half_point_between(position, node.grid_point())
                {
                    found.push(Attachment { by: Some(by), node, component });
                }
            }
        }
        found
    }

    fn half_point_between(&self, position: GridPoint, node: GridPoint) -> Option<GridPoint> {
        let nearest = position.map(|value| (2.0 * value).round() / 2.0);
        let inside = |by: &GridPoint| {
            by.min() > 1.0
                && by.x < self.field.width as f64 - 1.0
                && by.y < self.field.height as f64 - 1.0
        };
        let around = (0..9)
            .map(|i| nearest + GridPoint::new(f64::from(i % 3 - 1), f64::from(i / 3 - 1)) * 0.5);
        around.filter(inside).find(|&by| self.sees(position, by) && self.sees(by, node))
    }

    /// The polyline from `start` along `corners` to `goal`.
    pub(crate) fn thread(
        &self,
        start: GridPoint,
        ends: [Attachment; 2],
        corners: &[Node],
        goal: GridPoint,
    ) -> Vec<GridPoint> {
        let mut path = Vec::with_capacity(corners.len() + 6);
        path.push(start);
        path.extend(ends[0].by);
        path.extend(corners.iter().map(|node| node.grid_point()));
        path.extend(ends[1].by);
        path.push(goal);
        for flow in [Flow::Forward, Flow::Backward] {
            self.ease_last_step(&mut path, flow);
            path.reverse();
        }
        path
    }

    /// Leaves out the node before the end, where the end lies on it or just behind it.
    fn ease_last_step(&self, path: &mut Vec<GridPoint>, flow: Flow) {
        let [.., before, node, end] = path[..] else { return };
        let leads_to_end = |from| self.sees(from, end) && flow.allows(self.zone_map, from, end);
        let leg = node - before;
        let stub = end - node;
        let index = path.len() - 2;
        if stub.norm() < SAME_PLACE && leads_to_end(before) {
            path.remove(index);
        } else if stub.norm() < 0.5 || stub.dot(&leg) <= 0.0 {
            let earlier = if leg.amax() > 1.5 { node - leg / leg.amax() } else { before };
            if !leads_to_end(earlier) {
                return;
            }
            path[index] = earlier;
            if earlier == before {
                path.remove(index);
            }
        }
    }
}

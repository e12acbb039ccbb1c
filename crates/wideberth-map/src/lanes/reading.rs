//! What the readers of all formats share.

use std::collections::{BTreeSet, HashMap};

use wideberth_core::{Geometry, Point2};
use wideberth_tasks::{LaneGraph, LaneNode, MAX_LANES};

use super::element::{Element, Result};
use crate::error::quote;

/// Which part of a file is wanted, where it holds several graphs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LaneChoice {
    /// A level of Open-RMF, or a layout of LIF. It is needed if there are several.
    pub level: Option<String>,
    /// A `graph_idx` of Open-RMF, or a vehicle type of LIF. By default it is the first.
    pub fleet: Option<String>,
    /// The name of a robot's map image, and its geometry. A building that has this as a layer is read in that map's frame.
    pub map: Option<(String, Geometry)>,
}

fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    Vec::from_iter(names.into_iter().take(20).map(|name| quote(name))).join(", ")
}

impl LaneChoice {
    pub(super) fn level<'a>(&self, mut levels: Vec<(String, Element<'a>)>) -> Result<Element<'a>> {
        let names = listed(levels.iter().map(|level| &level.0));
        levels.retain(|level| self.level.as_ref().is_none_or(|wanted| *wanted == level.0));
        match (levels.len(), &self.level) {
            (1, _) => Ok(levels.remove(0).1),
            (0, None) => Err("holds no level".into()),
            (0, Some(wanted)) => Err(format!("has no level {}, only {names}", quote(wanted))),
            _ => Err(format!("has the levels {names}; choose one as the `level`")),
        }
    }

    /// `tell` hears if others are left out.
    pub(super) fn fleet(
        &self,
        fleets: BTreeSet<String>,
        tell: &mut dyn FnMut(String),
    ) -> Result<String> {
        match (&self.fleet, fleets.first()) {
            (Some(wanted), _) if !fleets.contains(wanted) => Err(format!(
                "has no lanes for the fleet {}, only for {}",
                quote(wanted),
                listed(&fleets)
            )),
            (Some(wanted), _) => Ok(wanted.clone()),
            (None, Some(first)) if fleets.len() > 1 => {
                tell(format!(
                    "has lanes for the fleets {}; the first is read, unless you choose the `fleet`",
                    listed(&fleets)
                ));
                Ok(first.clone())
            }
            (None, first) => Ok(first.cloned().unwrap_or_default()),
        }
    }
}

/// A graph whose lanes name their nodes by id.
#[derive(Default)]
pub(super) struct Reading {
    pub(super) graph: LaneGraph,
    indices: HashMap<String, usize>,
}

impl Reading {
    /// Of two with one id, lanes lead to the later, as in Nav2.
    pub(super) fn add_node(&mut self, node: LaneNode) -> Result<()> {
        self.indices.insert(node.id.clone(), self.graph.nodes.len());
        self.graph.nodes.push(node);
        if self.graph.nodes.len() > MAX_LANES {
            Err(format!("is past the limit of {MAX_LANES} nodes"))
        } else {
            Ok(())
        }
    }

    pub(super) fn index(&self, id: &Element<'_>) -> Result<usize> {
        let text = id.text()?;
        self.indices
            .get(&text)
            .copied()
            .ok_or_else(|| id.error(format!("is {}, and there is no such node", quote(&text))))
    }

    /// Drops the nodes that are `unwanted` and have no lane.
    pub(super) fn without(self, unwanted: impl Fn(&LaneNode) -> bool) -> LaneGraph {
        let LaneGraph { nodes, mut lanes } = self.graph;
        let used: BTreeSet<usize> = lanes.iter().flat_map(|lane| lane.ends).collect();
        let (kept, nodes): (Vec<usize>, _) = nodes
            .into_iter()
            .enumerate()
            .filter(|(index, node)| used.contains(index) || !unwanted(node))
            .unzip();
        lanes
            .iter_mut()
            .flat_map(|lane| &mut lane.ends)
            .for_each(|node| *node = kept.partition_point(|other| other < node));
        LaneGraph { nodes, lanes }
    }
}

pub(super) fn point(x: Element<'_>, y: Element<'_>) -> Result<Point2<f64>> {
    Ok(Point2::new(x.number()?, y.number()?))
}

/// A speed of 0 is no limit.
pub(super) fn speed(element: Element<'_>) -> Result<Option<f64>> {
    Ok(element.optional()?.filter(|&speed| speed > 0.0))
}

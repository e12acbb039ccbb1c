//! Graph files: waypoints and lanes, or polygons that are joined where they share an edge. The
//! lanes of other programs are read as graphs too.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_saphyr::Spanned;
use wideberth_core::{Point2, Roadmap};
use wideberth_tasks::{LaneGraph, LaneNode};

use crate::error::quote;
use crate::lanes::{LaneChoice, parse_lanes};
use crate::{Error, parse_yaml, read_yaml_text};

const VERSION: u32 = 1;
/// Every edge is compared with every other.
const MOST_CORNERS: usize = 20_000;
/// Edges nearer than this, in metres, are one.
const SNAP: f64 = 1e-3;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: Spanned<u32>,
    #[serde(default)]
    waypoints: BTreeMap<String, Spanned<[f64; 2]>>,
    #[serde(default)]
    polygons: BTreeMap<String, Spanned<Vec<[f64; 2]>>>,
    #[serde(default)]
    lanes: Vec<Spanned<Lane>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Lane {
    from: String,
    to: String,
    cost: Option<f64>,
    #[serde(default)]
    one_way: bool,
}

/// A graph that was read from a file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GraphFile {
    /// The graph.
    pub roadmap: Roadmap,
    /// The name of each place, by its number.
    pub names: Vec<String>,
    /// The same graph, with all that the file says of its lanes.
    pub lanes: LaneGraph,
    numbers: BTreeMap<String, usize>,
}

impl GraphFile {
    /// The number of the place with this name, or a message that there is none.
    pub fn number(&self, name: &str) -> Result<usize, String> {
        self.numbers.get(name).copied().ok_or_else(|| {
            format!("there is no place {}{}", quote(name), crate::did_you_mean(name, &self.names))
        })
    }

    fn add(&mut self, name: &str, at: Point2<f64>) -> Result<usize, String> {
        let number = self.roadmap.add_place(at).map_err(|error| error.to_string())?;
        self.names.push(name.into());
        self.lanes.nodes.push(LaneNode { id: name.into(), at, ..LaneNode::default() });
        match self.numbers.insert(name.into(), number) {
            Some(_) => Err(format!("{} is both a waypoint and a polygon", quote(name))),
            None => Ok(number),
        }
    }

    fn join(&mut self, [a, b]: [usize; 2], cost: Option<f64>, one_way: bool) -> Result<(), String> {
        let ways = [(a, b), (b, a)].into_iter().take(if one_way { 1 } else { 2 });
        for (from, to) in ways {
            self.roadmap.add_lane(from, to, cost).map_err(|error| error.to_string())?;
            let lane = wideberth_tasks::Lane::new(self.lanes.lanes.len() + 1, [from, to]);
            self.lanes.lanes.push(wideberth_tasks::Lane { cost, ..lane });
        }
        Ok(())
    }

    /// A node goes by its name, and by its id unless that is another's name.
    fn of(lanes: LaneGraph) -> Result<Self, wideberth_core::Error> {
        let mut graph = Self::default();
        for node in &lanes.nodes {
            graph.numbers.insert(node.id.clone(), graph.roadmap.add_place(node.at)?);
            graph.names.push(node.name.clone().unwrap_or(node.id.clone()));
        }
        graph.numbers.extend(
            lanes
                .nodes
                .iter()
                .zip(0..)
                .filter_map(|(node, number)| Some((node.name.clone()?, number))),
        );
        for lane in &lanes.lanes {
            let cost = lane.cost.or((!lane.bends.is_empty()).then(|| lanes.length(lane)));
            graph.roadmap.add_lane(lane.ends[0], lane.ends[1], cost)?;
        }
        Ok(Self { lanes, ..graph })
    }
}

/// Reads a graph file: one of ours in YAML, or one of Nav2, Open-RMF or LIF.
pub fn read_graph(path: impl AsRef<Path>) -> Result<GraphFile, Error> {
    read_graph_with(path.as_ref(), &LaneChoice::default(), drop)
}

/// The same for one part of a file that has several. `tell` hears what is left out.
pub fn read_graph_with(
    path: &Path,
    choice: &LaneChoice,
    tell: impl FnMut(String),
) -> Result<GraphFile, Error> {
    let text = read_yaml_text(path)?;
    if let Some(lanes) = parse_lanes(path, &text, choice, tell)? {
        return GraphFile::of(lanes).map_err(|cause| Error::new(path, cause));
    }
    let (file, mut graph): (File, _) = (parse_yaml(path, &text, false)?, GraphFile::default());
    let at = |place: serde_saphyr::Location| {
        move |cause: String| Error::at(path, place.line() as usize, cause)
    };
    if file.version.value != VERSION {
        return Err(at(file.version.referenced)(format!(
            "this Wideberth reads version {VERSION}, not {}",
            file.version.value
        )));
    }
    for (name, place) in &file.waypoints {
        graph.add(name, place.value.into()).map_err(at(place.referenced))?;
    }
    let mut edges: Vec<(usize, [Point2<f64>; 2])> = Vec::new();
    for (name, polygon) in &file.polygons {
        let corners: Vec<Point2<f64>> = polygon.value.iter().map(|&corner| corner.into()).collect();
        if corners.len() < 3 || edges.len() + corners.len() > MOST_CORNERS {
            return Err(at(polygon.referenced)(format!(
                "a polygon needs 3 corners, and all together may have {MOST_CORNERS}"
            )));
        }
        let middle = corners
            .iter()
            .fold(Point2::origin(), |sum, corner| sum + corner.coords / corners.len() as f64);
        let number = graph.add(name, middle).map_err(at(polygon.referenced))?;
        edges.extend(
            (0..corners.len()).map(|i| (number, [corners[i], corners[(i + 1) % corners.len()]])),
        );
    }
    for pair in adjacent(&edges).map_err(|cause| Error::new(path, cause))? {
        graph.join(pair, None, false).map_err(|cause| Error::new(path, cause))?;
    }
    for Spanned { value: lane, referenced, .. } in &file.lanes {
        let ends = graph.number(&lane.from).and_then(|from| Ok([from, graph.number(&lane.to)?]));
        ends.and_then(|ends| graph.join(ends, lane.cost, lane.one_way)).map_err(at(*referenced))?;
    }
    Ok(graph)
}

/// The pairs of polygons that share a stretch of edge, and not just a corner.
fn adjacent(
    edges: &[(usize, [Point2<f64>; 2])],
) -> Result<std::collections::BTreeSet<[usize; 2]>, &'static str> {
    let mut pairs = std::collections::BTreeSet::new();
    for (index, &(polygon, [from, to])) in edges.iter().enumerate() {
        let length = (to - from).norm();
        let along = (to - from) / length;
        for &(other, ends) in edges[..index].iter().take_while(|(other, _)| *other != polygon) {
            let [a, b] = ends.map(|end| along.dot(&(end - from)));
            let in_line = ends.iter().all(|end| along.perp(&(end - from)).abs() < SNAP);
            if in_line && a.max(b).min(length) - a.min(b).max(0.0) > SNAP {
                pairs.insert([other, polygon]);
            }
        }
        if pairs.len() > MOST_CORNERS * 4 {
            return Err("too many polygons lie on top of each other");
        }
    }
    Ok(pairs)
}

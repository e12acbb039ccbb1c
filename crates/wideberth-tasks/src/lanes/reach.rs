//! The places and nodes that are cut off from the main part of a graph.

use wideberth_core::Costmap;

use super::driving::{Side, Turn, turn};
use super::findings::{Finding, FindingKind};
use super::graph::LaneGraph;

/// A site's place is at a node within these metres.
const AT_A_NODE: f64 = 0.5;
/// The main part is looked for from so many lanes at most.
const MOST_SEEDS: usize = 200;

fn flood(seed: usize, next: &[Vec<usize>]) -> Vec<bool> {
    let (mut is_reached, mut open) = (vec![false; next.len()], vec![seed]);
    while let Some(lane) = open.pop() {
        if !std::mem::replace(&mut is_reached[lane], true) {
            open.extend(&next[lane]);
        }
    }
    is_reached
}

/// For each lane, whether the largest part that hangs together both ways leads to it, and whether it leads there.
fn main_part(usable: &[bool], onward: &[Vec<usize>]) -> [Vec<bool>; 2] {
    let mut backward = vec![Vec::new(); onward.len()];
    for (lane, next) in onward.iter().enumerate() {
        next.iter().for_each(|&next| backward[next].push(lane));
    }
    let (mut left, mut best) = (usable.to_vec(), (0, [(); 2].map(|()| vec![false; onward.len()])));
    for round in 0..MOST_SEEDS {
        let seeds: Vec<usize> = (0..left.len()).filter(|&lane| left[lane]).collect();
        if seeds.len() <= best.0 {
            break;
        }
        // The seeds are spread over the file, which may list a long dead end first.
        let ways = [onward, &backward].map(|next| flood(seeds[round * 7919 % seeds.len()], next));
        let part: Vec<usize> =
            seeds.into_iter().filter(|&lane| ways[0][lane] && ways[1][lane]).collect();
        part.iter().for_each(|&lane| left[lane] = false);
        if part.len() > best.0 {
            best = (part.len(), ways);
        }
    }
    best.1
}

/// `onward` has the lanes that can be taken after each.
pub(super) fn out_of_reach(
    costmap: &Costmap,
    graph: &LaneGraph,
    sides: &[[Side; 2]],
    usable: &[bool],
    onward: &[Vec<usize>],
) -> Vec<Finding> {
    let [is_reached, leads_back] = main_part(usable, onward);
    let [leaving, arriving] = [0, 1].map(|end| graph.lanes_at(end));
    let fault = |node: usize, yaw: Option<f64>| {
        let standing = yaw.map(|yaw| Side::standing(graph.nodes[node].at, yaw));
        let fits = |before: Side, after: Side| matches!(turn(costmap, before, after), Turn::Fits);
        let is_a_way_in = |lane: &&usize| {
            is_reached[**lane] && standing.is_none_or(|there| fits(sides[**lane][1], there))
        };
        let ways_in: Vec<usize> = arriving[node].iter().filter(is_a_way_in).copied().collect();
        let can_leave =
            leaving[node].iter().filter(|&&lane| leads_back[lane]).any(|lane| match standing {
                Some(there) => fits(there, sides[*lane][0]),
                None => {
                    ways_in.is_empty()
                        || ways_in.iter().any(|&before| onward[before].contains(lane))
                }
            });
        match (ways_in.is_empty(), can_leave) {
            (false, true) => None,
            (false, false) => Some("can be reached, but not left"),
            (true, true) => Some("can be left, but not reached"),
            (true, false) => Some("can be neither reached nor left"),
        }
    };
    let mut findings = Vec::new();
    let mut is_a_place = vec![false; graph.nodes.len()];
    for station in costmap.zones().stations() {
        let (at, name) = (station.pose.position, &station.name);
        let distance = |node: &usize| (graph.nodes[*node].at - at).norm();
        let nearest = (0..graph.nodes.len())
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .filter(|node| distance(node) <= AT_A_NODE);
        nearest.into_iter().for_each(|node| is_a_place[node] = true);
        let what = nearest.map_or(Some("has no node within half a metre"), |node| {
            fault(node, station.has_yaw.then_some(station.pose.yaw))
        });
        findings.extend(
            what.map(|what| {
                FindingKind::OutOfReach.at(at, &[], format!("the place `{name}` {what}"))
            }),
        );
    }
    for (index, node) in graph.nodes.iter().enumerate().filter(|(index, _)| !is_a_place[*index]) {
        findings.extend(fault(index, node.yaw).map(|what| match &node.name {
            Some(name) => {
                FindingKind::OutOfReach.at(node.at, &[], format!("the place `{name}` {what}"))
            }
            None => FindingKind::Trap.at(node.at, &[], format!("node {} {what}", node.id)),
        }));
    }
    findings
}

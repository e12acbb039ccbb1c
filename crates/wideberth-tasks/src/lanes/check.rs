//! Sweeps the robot along every lane of a graph, and through every turn.

use std::collections::{BTreeSet, HashMap, HashSet};

use rayon::prelude::*;
use wideberth_core::{Costmap, Occupancy, Rule, Verdict, ZoneKind};

use super::driving::{Side, Turn, can_spin, is_plausible, speed_limit, sweep, turn};
use super::findings::{Finding, FindingKind};
use super::graph::{Lane, LaneGraph, MAX_LANES};
use super::reach::out_of_reach;
use super::segments::{Point, Segment, crossing, foot, too_close};
use crate::error::Error;

/// The most pairs of lanes that meet at nodes, or lie near each other.
const MOST_PAIRS: usize = 20_000_000;

/// All that is wrong with a graph for the costmap's robot, its zones and its places; the faults first.
pub fn check_lanes(costmap: &Costmap, graph: &LaneGraph) -> Result<Vec<Finding>, Error> {
    wideberth_core::Error::check_range(
        "the number of lanes",
        graph.lanes.len() as f64,
        1.0,
        MAX_LANES as f64,
    )?;
    if graph.lanes.iter().flat_map(|lane| lane.ends).any(|node| node >= graph.nodes.len()) {
        return Err(Error::Refused("a lane ends at a node that the graph does not have".into()));
    }
    let [leaving, arriving] = [0, 1].map(|end| graph.lanes_at(end));
    limit(leaving.iter().zip(&arriving).map(|(out, into)| out.len() * into.len()).sum())?;
    let on_lanes: Vec<Vec<Finding>> =
        (0..graph.lanes.len()).into_par_iter().map(|lane| on_lane(costmap, graph, lane)).collect();
    let is_usable =
        |lane: usize| on_lanes[lane].iter().all(|finding| finding.kind == FindingKind::TooFast);
    let sides: Vec<[Side; 2]> = graph.lanes.iter().map(|lane| sides(graph, lane)).collect();
    let turns_after = |lane: usize| {
        let node = graph.lanes[lane].ends[1];
        let (mut onward, mut findings) = (Vec::new(), Vec::new());
        let is_roomy = can_spin(costmap, graph.nodes[node].at);
        for &next in leaving[node].iter().filter(|&&next| is_usable(lane) && is_usable(next)) {
            let (before, after) = (sides[lane][1], sides[next][0]);
            let subject = || {
                format!(
                    "the turn at node {} from lane {} to lane {}",
                    graph.nodes[node].id, graph.lanes[lane].id, graph.lanes[next].id
                )
            };
            match if is_roomy { Turn::Fits } else { turn(costmap, before, after) } {
                Turn::Fits => onward.push(next),
                _ if !is_plausible(costmap, &before, &after) => {}
                Turn::TooSharp => findings.push(FindingKind::Undrivable.at(
                    after.line[0],
                    &[lane, next],
                    format!("{} is too sharp for the robot", subject()),
                )),
                Turn::Fails(verdict) => {
                    findings.extend(violations(costmap, &verdict, &[lane, next], &subject()))
                }
            }
        }
        (onward, findings)
    };
    let (onward, in_turns): (Vec<_>, Vec<_>) =
        (0..graph.lanes.len()).into_par_iter().map(turns_after).unzip();
    let usable: Vec<bool> = (0..graph.lanes.len()).map(is_usable).collect();
    let mut findings =
        [on_lanes.concat(), in_turns.concat(), repeats(graph), between_lanes(costmap, graph)?]
            .concat();
    findings.extend(out_of_reach(costmap, graph, &sides, &usable, &onward));
    findings.sort_by_key(|finding| finding.kind);
    Ok(findings)
}

fn limit(pairs: usize) -> Result<(), Error> {
    match pairs {
        ..=MOST_PAIRS => Ok(()),
        _ => Err(Error::Refused(format!(
            "more than {MOST_PAIRS} pairs of lanes meet or lie near each other, which is the limit"
        ))),
    }
}

/// How a lane begins and ends.
fn sides(graph: &LaneGraph, lane: &Lane) -> [Side; 2] {
    let line = graph.line(lane);
    let last = line.len() - 1;
    [[0, last.min(1)], [last.saturating_sub(1), last]]
        .map(|ends| Side::new(ends.map(|end| line[end]), lane.facing))
}

fn on_lane(costmap: &Costmap, graph: &LaneGraph, index: usize) -> Vec<Finding> {
    let (lane, line) = (&graph.lanes[index], graph.line(&graph.lanes[index]));
    let [from, to] = lane.ends.map(|node| &graph.nodes[node].id);
    let subject = format!("lane {} from node {from} to node {to}", lane.id);
    let mut findings = violations(costmap, &sweep(costmap, &line, lane.facing), &[index], &subject);
    if let Some((limit, zone)) = speed_limit(costmap, &line, lane.facing)
        && lane.speed.unwrap_or(costmap.robot().speed) > limit + 1e-6
    {
        let message =
            format!("{subject} passes the slow zone `{zone}` without its limit of {limit} m/s");
        findings.push(FindingKind::TooFast.at(
            line[0].lerp(&line[line.len() - 1], 0.5),
            &[index],
            message,
        ));
    }
    findings
}

/// `lanes` holds one lane, or the two of a turn.
fn violations(
    costmap: &Costmap,
    verdict: &Verdict,
    lanes: &[usize],
    subject: &str,
) -> Vec<Finding> {
    let contact = if lanes.len() == 1 { FindingKind::Contact } else { FindingKind::ContactInTurn };
    let findings = verdict.violations.iter().map(|violation| {
        let (kind, at, what) = match (&violation.rule, verdict.clearance) {
            (Rule::OneWay(zone), _) => {
                (FindingKind::Zone, violation.at, format!("runs against the one-way zone `{zone}`"))
            }
            (Rule::Undrivable(fault), _) => {
                (FindingKind::Undrivable, violation.at, format!("cannot be driven, since {fault}"))
            }
            (_, None) => (contact, violation.at, "touches an obstacle".into()),
            (_, Some(nearest)) => match nearest.kind {
                Some(Occupancy::KeepOut) => (
                    FindingKind::Zone,
                    nearest.at,
                    format!("enters {}", keep_out_zone(costmap, nearest.obstacle)),
                ),
                Some(Occupancy::Unknown) => (contact, nearest.at, "touches unknown space".into()),
                Some(_) => (contact, nearest.at, "touches an obstacle".into()),
                None => (contact, nearest.at, "leaves the map".into()),
            },
        };
        kind.at(at, lanes, format!("{subject} {what}"))
    });
    findings.collect()
}

/// The drawn zone at whose edge a point lies, or else one of a mask.
fn keep_out_zone(costmap: &Costmap, at: Point) -> String {
    let is_at = |corners: Vec<Point>| {
        let edges = || corners.iter().zip(corners.iter().cycle().skip(1));
        let is_right_of = |(a, b): &(&Point, &Point)| {
            (a.y > at.y) != (b.y > at.y) && at.x < a.x + (b.x - a.x) * (at.y - a.y) / (b.y - a.y)
        };
        edges().filter(is_right_of).count() % 2 == 1
            || edges().any(|(a, b)| {
                (foot([*a, *b], at) - at).norm() < 2.0 * costmap.geometry().resolution()
            })
    };
    let zone = costmap
        .zones()
        .iter()
        .find(|zone| zone.kind() == ZoneKind::KeepOut && is_at(zone.corners().collect()));
    zone.map_or("a keep-out zone".into(), |zone| format!("the keep-out zone `{}`", zone.name()))
}

fn repeats(graph: &LaneGraph) -> Vec<Finding> {
    let (mut node_ids, mut lane_ids, mut ways) = (HashSet::new(), HashSet::new(), HashMap::new());
    let nodes = graph.nodes.iter().filter(|node| !node_ids.insert(&node.id));
    let mut findings: Vec<Finding> = nodes
        .map(|node| {
            FindingKind::Repeated.at(node.at, &[], format!("two nodes have the id {}", node.id))
        })
        .collect();
    for (index, lane) in graph.lanes.iter().enumerate() {
        let [from, to] = lane.ends.map(|node| &graph.nodes[node]);
        let mut found = |message: String| {
            findings.push(FindingKind::Repeated.at(from.at.lerp(&to.at, 0.5), &[index], message))
        };
        if !lane_ids.insert(&lane.id) {
            found(format!("two lanes have the id {}", lane.id));
        }
        let is_alike = |other: &&Lane| (&other.bends, other.facing) == (&lane.bends, lane.facing);
        if let Some(other) = ways.insert(lane.ends, lane).filter(is_alike) {
            found(format!(
                "lanes {} and {} both lead from node {} to node {}",
                other.id, lane.id, from.id, to.id
            ));
        }
    }
    findings
}

/// Crossings without a node, and opposite lanes that are too close. A lane and its way back are named once.
fn between_lanes(costmap: &Costmap, graph: &LaneGraph) -> Result<Vec<Finding>, Error> {
    let width = costmap.robot().width();
    let is_on_the_map =
        |segment: &Segment| segment.iter().all(|&at| costmap.geometry().cell_at(at).is_some());
    let mut segments: Vec<(usize, Segment)> = Vec::new();
    for (index, lane) in graph.lanes.iter().enumerate() {
        segments.extend(
            graph
                .line(lane)
                .windows(2)
                .map(|step| [step[0], step[1]])
                .filter(is_on_the_map)
                .map(|step| (index, step)),
        );
    }
    let span = |[a, b]: Segment, axis: usize| a[axis].min(b[axis])..a[axis].max(b[axis]) + width;
    segments.sort_by(|a, b| span(a.1, 0).start.total_cmp(&span(b.1, 0).start));
    let (mut findings, mut named, mut pairs) = (Vec::new(), BTreeSet::new(), 0);
    for (place, &(own, line)) in segments.iter().enumerate() {
        let [xs, ys] = [0, 1].map(|axis| span(line, axis));
        let beside =
            segments[place + 1..].iter().take_while(|other| span(other.1, 0).start < xs.end);
        for &(other, theirs) in beside.filter(|other| {
            other.0 != own && span(other.1, 1).start < ys.end && ys.start < span(other.1, 1).end
        }) {
            pairs += 1;
            let found = match (
                crossing(line, theirs),
                too_close(line, theirs, width).or(too_close(theirs, line, width)),
            ) {
                (Some(at), _) => Some((FindingKind::Crossing, at, "cross without a node".into())),
                (_, Some((at, gap))) => Some((
                    FindingKind::TooClose,
                    at,
                    format!("are {gap:.2} m apart, and two robots need {width:.2} m to pass"),
                )),
                _ => None,
            };
            let way = |lane: usize| BTreeSet::from(graph.lanes[lane].ends);
            if let Some((kind, at, what)) =
                found.filter(|_| named.insert(BTreeSet::from([way(own), way(other)])))
            {
                findings.push(kind.at(
                    at,
                    &[own, other],
                    format!("lanes {} and {} {what}", graph.lanes[own].id, graph.lanes[other].id),
                ));
            }
        }
        limit(pairs.max(findings.len() * 100))?;
    }
    Ok(findings)
}

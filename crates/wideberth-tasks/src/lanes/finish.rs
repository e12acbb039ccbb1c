//! Turns a network into a graph, whose lanes have speeds and ids.

use super::driving::speed_limit;
use super::graph::{Lane, LaneGraph, LaneNode};
use super::network::{Ends, Network};

/// Where a lane's limit changes is found to these metres. It is divided there only to free more than the second figure.
const STEP: f64 = 0.25;
const WORTH_A_NODE: f64 = 2.0;

/// Divides each lane that lies only partly in a slow zone.
fn split_at_slow_zones(network: &mut Network<'_>) {
    let mut index = 0;
    while let Some(&lane) = network.lanes.get(index) {
        index += 1;
        let [a, b] = network.line(lane);
        let limit =
            |line: &[_]| speed_limit(network.costmap, line, network.facing(lane)).map(|it| it.0);
        let (count, whole) = (((b - a).norm() / STEP) as u32, limit(&[a, b]));
        let at = |step: u32| a.lerp(&b, f64::from(step) / f64::from(count));
        let is_faster = |step: &u32| limit(&[at(*step), at(step + 1)]) != whole;
        if whole.is_none() || network.is_an_approach(lane) {
            continue;
        }
        let ahead = (0..count).take_while(is_faster).count() as u32;
        let behind = (0..count).rev().take_while(is_faster).count() as u32;
        let is_worth_it = |steps: u32| f64::from(steps) * STEP > WORTH_A_NODE && steps < count;
        if is_worth_it(ahead) || is_worth_it(behind) {
            network.split(lane, at(if is_worth_it(ahead) { ahead } else { count - behind }));
        }
    }
}

pub(super) fn finish(mut network: Network<'_>) -> LaneGraph {
    split_at_slow_zones(&mut network);
    network.lanes.sort_unstable();
    network.lanes.dedup();
    let node = |(id, &at): (usize, _)| {
        let station = network.stations.get(id);
        LaneNode {
            id: id.to_string(),
            name: station.map(|it| it.name.clone()),
            at,
            yaw: network.standing(id).map(|side| side.yaw),
            parking: station.is_some_and(|it| it.parking),
        }
    };
    let lane = |(id, &ends): (usize, &Ends)| {
        let facing = network.facing(ends);
        let limit = speed_limit(network.costmap, &network.line(ends), facing);
        Lane { facing, speed: limit.map(|it| it.0), ..Lane::new(id, ends) }
    };
    LaneGraph {
        nodes: network.nodes.iter().enumerate().map(node).collect(),
        lanes: (network.nodes.len()..).zip(&network.lanes).map(lane).collect(),
    }
}

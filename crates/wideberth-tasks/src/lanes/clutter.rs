//! How much a part of a network costs to keep and to understand, in metres of plain road.

use std::f64::consts::{FRAC_PI_2, TAU};

use nalgebra::Vector2;
use wideberth_core::ZoneKind;

use super::network::{Ends, Network, road};
use super::segments::{are_apart, bearing, distance};

const NODE: f64 = 2.0;
/// For each road of a place past its first, since a robot that works there blocks the traffic.
const THROUGH_A_PLACE: f64 = 3.0;
/// Roads should fork at these radians at least. The second figure is the cost of no angle at all.
const FORK: [f64; 2] = [1.0, 16.0];
/// The same for the metres from a node to the next, and to a road that passes it.
const GAP: [f64; 2] = [1.5, 5.0];
/// The robot should have these metres to spare. The second figure is the cost of half as many.
const BERTH: [f64; 2] = [0.3, 2.0];
/// A road that is these radians off the walls' directions costs that share more.
const ASKEW: [f64; 2] = [0.15, 0.3];

/// What the planner pays more than on open floor counts so many times again, so that a zone to avoid outweighs a few nodes.
const DEARER: f64 = 2.0;

pub(super) struct Clutter {
    /// The bearing that most walls have, or are square to.
    pub(super) axis: f64,
}

fn shortfall([wanted, cost]: [f64; 2], value: f64) -> f64 {
    cost * (1.0 - value / wanted).max(0.0).powi(2)
}

/// The radians from a bearing to the nearest that is along an axis, or square to it.
fn off_the_axis(bearing: f64, axis: f64) -> f64 {
    let turned = (bearing - axis).rem_euclid(FRAC_PI_2);
    turned.min(FRAC_PI_2 - turned)
}

impl Clutter {
    pub(super) fn new(network: &Network<'_>) -> Self {
        /// The metres between the points at which the nearest wall is looked at.
        const STRIDE: f64 = 0.5;
        let mut sum = Vector2::zeros();
        for road in network.roads() {
            let ([from, to], count) = (network.line(road), (network.length(road) / STRIDE).ceil());
            let nearest = |step: u32| {
                let at = from.lerp(&to, f64::from(step) / count);
                network.costmap.clearance([at]).map(|nearest| nearest.obstacle)
            };
            let wall: Vec<_> = (0..=count as u32).filter_map(nearest).collect();
            for pair in wall.windows(3).map(|three| [three[0], three[2]]) {
                if (STRIDE..3.0 * STRIDE).contains(&(pair[1] - pair[0]).norm()) {
                    let (sine, cosine) = (4.0 * bearing(pair)).sin_cos();
                    sum += Vector2::new(cosine, sine);
                }
            }
        }
        let measured = sum.y.atan2(sum.x) / 4.0;
        // A one-way zone can be crossed both ways only at exactly a right angle.
        let headings = network.costmap.zones().iter().filter_map(|zone| match zone.kind() {
            ZoneKind::OneWay(heading) => Some(heading),
            _ => None,
        });
        let mut exact = [network.costmap.geometry().origin().yaw].into_iter().chain(headings);
        Self {
            axis: exact.find(|&it| off_the_axis(it, measured) < ASKEW[0] / 4.0).unwrap_or(measured),
        }
    }

    /// That of these nodes and roads. `None` if the robot does not fit on one of them.
    pub(super) fn of(&self, network: &Network<'_>, nodes: &[usize], roads: &[Ends]) -> Option<f64> {
        let on_roads: Option<f64> = roads.iter().map(|&road| self.of_road(network, road)).sum();
        let mut sum = on_roads?;
        let in_use = network.nodes_in_use();
        let passing = |road: Ends, node: usize| {
            let (line, at) = (network.line(road), network.nodes[node]);
            match road.contains(&node) || are_apart(line, [at; 2], GAP[0]) {
                true => 0.0,
                false => shortfall(GAP, distance(line, at)),
            }
        };
        for &road in roads {
            sum += in_use.iter().map(|&node| passing(road, node)).sum::<f64>();
        }
        for &node in nodes.iter().filter(|node| in_use.binary_search(node).is_ok()) {
            sum += of_node(network, node);
            for &lane @ [from, to] in &network.lanes {
                let cost = passing(lane, node);
                let is_counted = || {
                    roads.contains(&road(lane)) || from > to && network.lanes.contains(&[to, from])
                };
                sum += if cost == 0.0 || is_counted() { 0.0 } else { cost };
            }
        }
        Some(sum)
    }

    fn of_road(&self, network: &Network<'_>, road: Ends) -> Option<f64> {
        let (costmap, line, length) = (network.costmap, network.line(road), network.length(road));
        let room = costmap.clearance(line).map_or(f64::INFINITY, |nearest| nearest.distance);
        let spare = Some(room - costmap.robot().disc_radius()).filter(|&spare| spare > 0.0)?;
        let askew = (off_the_axis(bearing(line), self.axis) / ASKEW[0]).min(1.0);
        let tight = (BERTH[0] / spare - 1.0).max(0.0);
        let price = costmap.price(line);
        Some(
            price
                + DEARER * (price - length).max(0.0)
                + length * askew * ASKEW[1]
                + tight * BERTH[1]
                + shortfall(GAP, length),
        )
    }
}

fn of_node(network: &Network<'_>, node: usize) -> f64 {
    let towards = |other: usize| bearing(network.line([node, other]));
    let mut bearings: Vec<f64> = network.neighbours(node).into_iter().map(towards).collect();
    bearings.sort_by(f64::total_cmp);
    let Some(&first) = bearings.first() else { return 0.0 };
    let own = match node {
        _ if node < network.places() => THROUGH_A_PLACE * (bearings.len() - 1) as f64,
        _ if node < network.fixed => 0.0,
        _ => NODE,
    };
    bearings.push(first + TAU);
    own + bearings.windows(2).map(|fork| shortfall(FORK, fork[1] - fork[0])).sum::<f64>()
}

//! The random edits that are tried on a network.

use std::f64::consts::{FRAC_PI_2, TAU};

use fastrand::Rng;
use nalgebra::Vector2;

use super::edit::Edit;
use super::network::{Network, road};
use super::segments::{Point, bearing, foot};

#[derive(Clone, Copy)]
enum Kind {
    /// The node moves at random.
    Nudge,
    /// It moves so that its road runs along the walls, or square to them.
    Square,
    /// It moves onto the line between two of its neighbours.
    Straighten,
    /// The whole road moves.
    Shift,
    /// The road shrinks to a node.
    Shrink,
    /// The node goes, and its roads lead to the next.
    Absorb,
    /// It becomes one with the nearest, so that two ways side by side become one.
    Pinch,
    /// The road goes.
    Cut,
    /// Its end moves on to a neighbour.
    Slide,
    /// Two roads share their first part, or a road gets a bend.
    Fork,
    /// A neighbour gets a road to a point of it.
    Spur,
    /// A road is added to a node that is a few roads away.
    Link,
    /// A lane gets its way back.
    WayBack,
}

/// How often each is tried.
const SHARES: [(Kind, usize); 13] = [
    (Kind::Nudge, 5),
    (Kind::Square, 3),
    (Kind::Straighten, 1),
    (Kind::Shift, 1),
    (Kind::Shrink, 1),
    (Kind::Absorb, 2),
    (Kind::Pinch, 1),
    (Kind::Cut, 2),
    (Kind::Slide, 1),
    (Kind::Fork, 2),
    (Kind::Spur, 1),
    (Kind::Link, 1),
    (Kind::WayBack, 1),
];

/// An edit at one end of a road, unless the kind that is drawn does not apply there.
pub(super) fn random_edit(network: &Network<'_>, axis: f64, rng: &mut Rng) -> Option<Edit> {
    let &lane = rng.choice(&network.lanes).filter(|&&lane| !network.is_an_approach(lane))?;
    let [node, next] = if rng.bool() { lane } else { [lane[1], lane[0]] };
    let [at, far] = network.line([node, next]);
    let [is_free, is_next_free] = [node, next].map(|node| node >= network.fixed);
    let mut others = network.neighbours(node);
    others.retain(|&other| other != next && !network.has_an_approach(other));
    let other = rng.choice(others);
    let kinds = SHARES.into_iter().flat_map(|(kind, share)| std::iter::repeat_n(kind, share));
    let mut edit = Edit::default();
    match rng.choice(Vec::from_iter(kinds))? {
        Kind::Nudge if is_free => merge(network, &mut edit, &[node], at + jitter(rng)),
        Kind::Square if is_free => merge(network, &mut edit, &[node], squared(at, far, axis)),
        Kind::Straighten if is_free => {
            merge(network, &mut edit, &[node], foot(network.line([next, other?]), at))
        }
        Kind::Shift if is_free && is_next_free => {
            let by = jitter(rng);
            merge(network, &mut edit, &[node], at + by);
            merge(network, &mut edit, &[next], far + by);
        }
        Kind::Shrink if is_free && is_next_free => {
            merge(network, &mut edit, &[node, next], at.lerp(&far, rng.f64()))
        }
        Kind::Absorb if is_free => {
            for other in network.neighbours(node) {
                edit.cut([node, other]);
                edit.link([next, other]);
            }
        }
        Kind::Pinch if is_free => {
            let gap = |other: &usize| network.length([node, *other]);
            let free = (network.fixed..network.nodes.len()).filter(|other| !lane.contains(other));
            let near = free.min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
            merge(network, &mut edit, &[node, near], at.lerp(&network.nodes[near], rng.f64()));
        }
        Kind::Cut => edit.cut(lane),
        Kind::Slide => {
            edit.cut(lane);
            edit.link([other?, next]);
        }
        Kind::Fork => {
            let other = other.filter(|_| rng.u32(..4) > 0);
            let towards = far.lerp(&network.nodes[other.unwrap_or(next)], rng.f64());
            let fork =
                edit.add_node(network, at.lerp(&towards, 0.7 * rng.f64()) + jitter(rng) / 3.0);
            edit.link([node, fork]);
            for end in [next].into_iter().chain(other) {
                edit.cut([node, end]);
                edit.link([fork, end]);
            }
        }
        Kind::Spur => {
            let from = other?;
            let onto = foot([at, far], network.nodes[from]).lerp(&far, rng.f64().powi(2));
            let junction = edit.add_node(network, onto);
            edit.cut(lane);
            [node, next, from].into_iter().for_each(|end| edit.link([junction, end]));
        }
        Kind::Link => edit.link([next, rng.choice(network.neighbours(other?))?]),
        Kind::WayBack if !network.lanes.contains(&[lane[1], lane[0]]) => edit.link(lane),
        _ => return None,
    }
    Some(edit)
}

/// Puts one new node in the place of these, with all their roads.
fn merge(network: &Network<'_>, edit: &mut Edit, nodes: &[usize], at: Point) {
    let new = edit.add_node(network, at);
    for &node in nodes {
        // An earlier part of the edit may have made roads to it.
        edit.lanes.iter_mut().flatten().filter(|end| **end == node).for_each(|end| *end = new);
        for other in network.neighbours(node) {
            if !edit.cut.contains(&road([node, other])) {
                edit.cut([node, other]);
                edit.link([new, if nodes.contains(&other) { new } else { other }]);
            }
        }
    }
}

/// From a few centimetres to two metres, in any direction.
fn jitter(rng: &mut Rng) -> Vector2<f64> {
    let (sine, cosine) = (TAU * rng.f64()).sin_cos();
    Vector2::new(cosine, sine) * 2.0 * 0.03_f64.powf(rng.f64())
}

/// The point near `at` from which a road to `far` runs along the `axis`, or square to it.
fn squared(at: Point, far: Point, axis: f64) -> Point {
    let quarters = ((bearing([far, at]) - axis) / FRAC_PI_2).round();
    let (sine, cosine) = (axis + quarters * FRAC_PI_2).sin_cos();
    let along = Vector2::new(cosine, sine);
    far + along * along.dot(&(at - far))
}

//! The coordinates along a picture's left and bottom edges.

use svg::Node;
use svg::node::element::path::Data;
use svg::node::element::{Group, Path, Text};
use wideberth_core::Point2;

use crate::style::figure;

/// The pixels that the bottom axis takes.
pub(super) const HEIGHT: f64 = 18.0;
const FONT_SIZE: f64 = 11.0;
const CHARACTER: f64 = 6.7;
const TICK: f64 = 4.0;
/// The least pixels from one tick to the next.
const SPACING: f64 = 70.0;

/// The axes of a map of `size` pixels, and the pixels that they take to its left. The `corners` are
/// the positions at its top left, its bottom left and its bottom right.
pub(super) fn draw(corners: [Point2<f64>; 3], size: [f64; 2], unit: &str) -> (Group, f64) {
    let [width, height] = size;
    let mut axes = Group::new().set("font-size", FONT_SIZE).set("fill", "#555");
    let mut lines = Data::new();
    let mut write = |label: &str, x: f64, y: f64, anchor: &str| {
        let text = Text::new(label).set("x", x.round()).set("y", y.round());
        axes.append(text.set("text-anchor", anchor));
    };
    let (across, ticks) = ticks_along([corners[1], corners[2]], width);
    let title = format!("{across}, {unit}");
    let room = width - CHARACTER * (title.len() as f64 + 3.0);
    write(&title, width, height + HEIGHT - 3.0, "end");
    for (x, label) in ticks.into_iter().filter(|(x, _)| *x < room) {
        lines = lines.move_to((x.round(), height)).vertical_line_by(TICK);
        write(&label, x, height + HEIGHT - 3.0, "middle");
    }
    let (up, ticks) = ticks_along([corners[0], corners[1]], height);
    write(up, -TICK - 2.0, FONT_SIZE - 2.0, "end");
    let mut longest = 2;
    for (y, label) in ticks.into_iter().filter(|(y, _)| *y > 1.5 * FONT_SIZE) {
        lines = lines.move_to((0, y.round())).horizontal_line_by(-TICK);
        write(&label, -TICK - 2.0, y + FONT_SIZE / 3.0, "end");
        longest = longest.max(label.len());
    }
    let left = (CHARACTER * longest as f64 + TICK + 2.0).ceil();
    (axes.add(Path::new().set("d", lines).set("stroke", "#888")), left)
}

/// The coordinate that changes most along an edge, and the pixels at which it is a round number.
/// On a map with a yaw, those hold on the edge alone.
fn ticks_along([from, to]: [Point2<f64>; 2], pixels: f64) -> (&'static str, Vec<(f64, String)>) {
    let axis = (to - from).iamax();
    let (first, last) = (from[axis], to[axis]);
    let least = (last - first).abs() * SPACING / pixels;
    let decade = 10_f64.powf(least.log10().floor());
    let steps = [1.0, 2.0, 5.0].map(|factor| factor * decade);
    let step = steps.into_iter().find(|step| *step >= least).unwrap_or(10.0 * decade);
    let multiples =
        (first.min(last) / step).ceil() as i64..=(first.max(last) / step).floor() as i64;
    let tick = |value: f64| ((value - first) / (last - first) * pixels, figure(value, 6));
    (["x", "y"][axis], multiples.map(|multiple| tick(multiple as f64 * step)).collect())
}

//! A filled robot that may move. Lengths are in pixels, and angles in degrees.

use svg::Node;
use svg::node::element::{AnimateTransform, Circle, Group, Line, Polygon};
use wideberth_core::{Robot, wrapped};

/// `places` holds x, y and the angle of each pose on the picture. `scale` has the pixels to a metre
/// ahead of the robot, and to its left.
pub(super) fn member(robot: &Robot, places: &[[f64; 3]], scale: [f64; 2], seconds: f64) -> Group {
    let mut body = Group::new();
    let nose = match robot.outline() {
        Some(outline) => {
            let corners =
                outline.corners().map(|[x, y]| format!("{:.1},{:.1}", x * scale[0], y * scale[1]));
            body.append(Polygon::new().set("points", Vec::from_iter(corners).join(" ")));
            outline.corners().map(|[x, _]| x).fold(0.0, f64::max)
        }
        None => {
            body.append(
                Circle::new()
                    .set("r", format!("{:.1}", (robot.enclosing_radius() * scale[0]).max(2.0))),
            );
            0.0
        }
    };
    body.append(Line::new().set("x2", format!("{:.1}", nose * scale[0])).set("stroke", "white"));
    let Some(&[x, y, first]) = places.first() else { return Group::new() };
    body.assign("transform", format!("rotate({first:.0})"));
    let mut placed = Group::new().set("transform", format!("translate({x:.1} {y:.1})"));
    if places.len() > 1 {
        let animation = |kind: &str, values: Vec<String>| {
            let base = AnimateTransform::new().set("attributeName", "transform").set("type", kind);
            base.set("values", values.join(";"))
                .set("dur", format!("{seconds:.1}s"))
                .set("repeatCount", "indefinite")
        };
        // An angle that wrapped round would spin the robot.
        let angles = places.iter().scan(first, |angle, place| {
            *angle += wrapped((place[2] - *angle).to_radians()).to_degrees();
            Some(format!("{angle:.0}"))
        });
        body.append(animation("rotate", angles.collect()));
        placed.append(animation(
            "translate",
            places.iter().map(|[x, y, _]| format!("{x:.1} {y:.1}")).collect(),
        ));
    }
    placed.add(body)
}

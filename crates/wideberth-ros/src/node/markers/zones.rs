//! The zones and the places of a site, with their names and arrows.

use r2r::visualization_msgs::msg::{Marker, MarkerArray};
use wideberth_core::{Costmap, Point2, Pose, Station, Zone};
use wideberth_map::{zone_colour, zone_label};

use super::drawing::{Drawing, THICKNESS, opaque, z};
use super::sign::View;
use crate::convert;

/// A zone's name is this share of the height of other texts.
const LETTERS: f64 = 0.7;

pub(crate) fn zones(frame: &str, costmap: &Costmap) -> MarkerArray {
    let mut drawing = Drawing::new(frame, View::of(Some(costmap.geometry())));
    costmap.zones().iter().for_each(|zone| draw(&mut drawing, zone));
    costmap.zones().stations().iter().for_each(|station| draw_place(&mut drawing, station));
    drawing.all
}

fn draw_place(drawing: &mut Drawing<'_>, station: &Station) {
    let colour = opaque([31, 37, 48]);
    let (line, letter) = (drawing.line(), drawing.view.letter());
    let name = |part: &str| format!("{}/{part}", station.frame());
    let (kind, size) = match station.has_yaw {
        true => (Marker::ARROW as i32, [letter, 2.0 * line, THICKNESS]),
        false => (Marker::CYLINDER as i32, [3.0 * line, 3.0 * line, THICKNESS]),
    };
    drawing.add(&name("mark"), kind, (station.pose, z::ZONES), size, colour);
    if let Some(entry) = station.entry() {
        let (place, size) = ((Pose::default(), z::ZONES), [line / 2.0, 0.0, 0.0]);
        drawing.add(&name("approach"), Marker::LINE_STRIP as i32, place, size, colour).points =
            [entry, station.pose].map(|end| convert::point(end.position)).into();
    }
    let at = station.pose.position;
    let text =
        drawing.text(&name("name"), station.name.clone(), Point2::new(at.x, at.y - letter), colour);
    text.scale.x *= LETTERS;
    text.scale.z *= LETTERS;
}

fn draw(drawing: &mut Drawing<'_>, zone: &Zone) {
    let colour = opaque(zone_colour(zone));
    let (line, letter) = (drawing.line() / 2.0, drawing.view.letter());
    let name = |part: &str| format!("{}/{part}", zone.name());
    let place = (Pose::default(), z::ZONES);
    let outline =
        drawing.add(&name("outline"), Marker::LINE_STRIP as i32, place, [line, 0.0, 0.0], colour);
    outline.points = zone.corners().chain(zone.corners().take(1)).map(convert::point).collect();
    for (id, [tail, tip]) in (0..).zip(zone.arrows(2.0 * letter)) {
        let along = tip - tail;
        let place = (Pose::new(tail.x, tail.y, along.y.atan2(along.x)), z::ZONES);
        let size = [along.norm(), 4.0 * line, THICKNESS];
        drawing.add(&name("arrows"), Marker::ARROW as i32, place, size, colour).id = id;
    }
    let at: Point2<f64> = zone.middle();
    let text =
        drawing.text(&name("name"), zone_label(zone), at, colour.map(|channel| channel * channel));
    text.scale.x *= LETTERS;
    text.scale.z *= LETTERS;
}

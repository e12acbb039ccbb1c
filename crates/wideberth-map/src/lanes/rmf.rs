//! Open-RMF's building files, which people draw, and the nav graphs that its fleet adapters load.

use std::f64::consts::PI;
use std::fmt::Write;
use std::path::Path;

use serde_json::{Value, json};
use wideberth_core::Point2;
use wideberth_tasks::{Facing, Lane, LaneGraph, LaneNode};

use super::element::{Element, Result};
use super::reading::{LaneChoice, Reading, point, speed};

type Point = Point2<f64>;

/// A building writes each parameter as its type and its value.
fn parameter<'a>(parameters: &Element<'a>, name: &str) -> Element<'a> {
    let written = parameters.get(name);
    if written.value.is_array() { written.at(1) } else { written }
}

pub(super) fn read(
    file: &Element<'_>,
    choice: &LaneChoice,
    tell: &mut dyn FnMut(String),
) -> Result<LaneGraph> {
    let level = choice.level(file.get("levels").entries())?;
    let is_a_building = file.get("building_name").given().is_none();
    let in_metres =
        if is_a_building { frame(file, &level, choice, tell)? } else { Box::new(|at| at) };
    let mut reading = Reading::default();
    for (index, vertex) in level.get("vertices").items()?.iter().enumerate() {
        let parameters = vertex.at(if is_a_building { 4 } else { 2 });
        reading.add_node(LaneNode {
            id: index.to_string(),
            name: if is_a_building { vertex.at(3) } else { parameters.get("name") }.name(),
            at: in_metres(point(vertex.at(0), vertex.at(1))?),
            yaw: None,
            parking: parameter(&parameters, "is_parking_spot").is_true(),
        })?;
    }
    let lanes = level.get("lanes").items()?;
    let fleet_of = |lane: &Element<'_>| {
        parameter(&lane.at(2), "graph_idx").name().filter(|_| is_a_building).unwrap_or("0".into())
    };
    let fleet = choice.fleet(lanes.iter().map(fleet_of).collect(), tell)?;
    for (index, lane) in lanes.iter().enumerate().filter(|(_, lane)| fleet_of(lane) == fleet) {
        let ([from, to], parameters) =
            ([reading.index(&lane.at(0))?, reading.index(&lane.at(1))?], lane.at(2));
        let orientation = parameter(
            &parameters,
            if is_a_building { "orientation" } else { "orientation_constraint" },
        )
        .name();
        let speed = speed(parameter(&parameters, "speed_limit"))?;
        let mut add = |id: String, ends: [usize; 2], backwards_if: &str| {
            let facing =
                Facing::Along(if orientation.as_deref() == Some(backwards_if) { PI } else { 0.0 });
            reading.graph.lanes.push(Lane { facing, speed, ..Lane::new(id, ends) });
        };
        add(index.to_string(), [from, to], "backward");
        // A robot that must face one way on a lane faces the same way when it comes back.
        if is_a_building && parameter(&parameters, "bidirectional").is_true() {
            add(format!("{index} (back)"), [to, from], "forward");
        }
    }
    // Walls and floors have vertices too.
    Ok(reading.without(|_| is_a_building))
}

/// From a level's coordinates to metres: in the frame of the robot's map if that is one of its layers, and else in Open-RMF's own.
fn frame(
    file: &Element<'_>,
    level: &Element<'_>,
    choice: &LaneChoice,
    tell: &mut dyn FnMut(String),
) -> Result<Box<dyn Fn(Point) -> Point>> {
    let system = file.get("coordinate_system");
    match system.name().as_deref() {
        None | Some("reference_image") => {}
        Some("cartesian_meters") => return Ok(Box::new(|at| at)),
        Some(_) => return Err(system.error("must be reference_image or cartesian_meters; for another, check the nav graph that is made of this file")),
    }
    let layers = level.get("layers").entries();
    let is_the_map = |layer: &Element<'_>, image: &str| {
        layer
            .get("filename")
            .name()
            .is_some_and(|name| Path::new(&name).file_stem() == Path::new(image).file_stem())
    };
    if let Some((image, geometry)) = choice.map.clone()
        && let Some((_, layer)) = layers.iter().find(|(_, layer)| is_the_map(layer, &image))
    {
        let (transform, scale) = (layer.get("transform"), scale(level)?);
        let (shift, per_pixel) = (
            point(transform.get("translation_x"), transform.get("translation_y"))?,
            transform.get("scale").number()?,
        );
        let (sine, cosine) = transform.get("yaw").number()?.sin_cos();
        if per_pixel <= 0.0 {
            return Err(transform.get("scale").error("must be above 0"));
        }
        return Ok(Box::new(move |at| {
            let own = (at * scale - shift) / per_pixel;
            geometry.from_grid([
                cosine * own.x - sine * own.y,
                geometry.height() as f64 - (sine * own.x + cosine * own.y),
            ])
        }));
    }
    if choice.map.is_some() {
        tell("has no layer with the name of the map's image, so the map is taken to be in Open-RMF's own frame".into());
    }
    let levels = file.get("levels").entries();
    let named = levels
        .iter()
        .find(|(name, _)| Some(name) == file.get("reference_level_name").name().as_ref());
    let reference = &named.unwrap_or(&levels[0]).1;
    Ok(match onto(level, reference)? {
        Some(onto_reference) => {
            let scale = scale(reference)?;
            Box::new(move |at| {
                Point::new(scale * onto_reference(at).x, -scale * onto_reference(at).y)
            })
        }
        None => {
            let scale = scale(level)?;
            Box::new(move |at| Point::new(scale * at.x, -scale * at.y))
        }
    })
}

/// The metres of a pixel: the mean over the level's measurements.
fn scale(level: &Element<'_>) -> Result<f64> {
    let (measurements, vertices) = (level.get("measurements"), level.get("vertices"));
    let own = |measurement: &Element<'_>| {
        let end = |index: usize| {
            let vertex = vertices.at(measurement.at(index).number()? as usize);
            point(vertex.at(0), vertex.at(1))
        };
        Ok(parameter(&measurement.at(2), "distance").number()? / (end(1)? - end(0)?).norm())
    };
    let scales = measurements.items()?.iter().map(own).collect::<Result<Vec<f64>>>()?;
    let mean = scales.iter().sum::<f64>() / scales.len() as f64;
    if (1e-9..1e4).contains(&mean) {
        Ok(mean)
    } else {
        Err(measurements.error("must give the drawing's scale"))
    }
}

/// The turn, scale and shift that best lay a level's fiducials on another's, if they share two.
fn onto(
    level: &Element<'_>,
    reference: &Element<'_>,
) -> Result<Option<impl Fn(Point) -> Point + use<>>> {
    const MOST: usize = 100;
    let fiducials = |level: &Element<'_>| -> Result<Vec<_>> {
        level
            .get("fiducials")
            .items()?
            .iter()
            .take(MOST)
            .map(|it| Ok((it.at(2).name(), point(it.at(0), it.at(1))?.coords)))
            .collect()
    };
    let theirs = fiducials(reference)?;
    let partner = |(name, at): (Option<String>, _)| {
        Some([at, theirs.iter().find(|other| other.0 == name)?.1])
    };
    let pairs: Vec<_> = fiducials(level)?.into_iter().filter_map(partner).collect();
    let [own, other] = [0, 1].map(|side| {
        pairs.iter().fold(Point::origin(), |sum, pair| sum + pair[side] / pairs.len() as f64)
    });
    let [along, across, spread] = pairs.iter().fold([0.0; 3], |sums, [a, b]| {
        let (a, b) = (a - own.coords, b - other.coords);
        [sums[0] + a.dot(&b), sums[1] + a.perp(&b), sums[2] + a.norm_squared()]
    });
    let lay = move |at: Point| {
        other
            + ((at - own) * along + Point::new(own.y - at.y, at.x - own.x).coords * across) / spread
    };
    Ok((spread > 1e-9).then_some(lay))
}

/// A nav graph with one level.
pub(super) fn write(graph: &LaneGraph) -> String {
    let mut text =
        String::from("building_name: site\ndoors: {}\nlifts: {}\nlevels:\n  L1:\n    vertices:\n");
    for node in &graph.nodes {
        // JSON is YAML too, and keeps a name text.
        let name = Value::from(node.name.as_deref().unwrap_or_default());
        let parking =
            if node.parking { ", is_holding_point: true, is_parking_spot: true" } else { "" };
        let _ = writeln!(
            text,
            "      - [{}, {}, {{name: {name}{parking}}}]",
            decimal(node.at.x),
            decimal(node.at.y)
        );
    }
    text.push_str("    lanes:\n");
    for lane in &graph.lanes {
        let orientation = json!(if lane.is_backwards() { "backward" } else { "forward" });
        let ([from, to], speed) = (lane.ends, decimal(lane.speed.unwrap_or(0.0)));
        let _ = writeln!(
            text,
            "      - [{from}, {to}, {{orientation_constraint: {orientation}, speed_limit: {speed}}}]"
        );
    }
    text
}

/// Without an exponent, which not every reader of YAML takes for a number.
fn decimal(number: f64) -> String {
    if number.fract() == 0.0 { format!("{number:.1}") } else { number.to_string() }
}

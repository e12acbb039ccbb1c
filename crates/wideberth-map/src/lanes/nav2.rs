//! The GeoJSON of Nav2's route server. It ignores an edge's own geometry, and so does this.

use std::f64::consts::PI;

use serde_json::{Value, json};
use wideberth_tasks::{Facing, Lane, LaneGraph, LaneNode};

use super::element::{Element, Result};
use super::reading::{Reading, point, speed};

pub(super) fn read(file: &Element<'_>) -> Result<LaneGraph> {
    let (mut reading, mut edges) = (Reading::default(), Vec::new());
    for feature in file.get("features").items()? {
        let (geometry, properties) = (feature.get("geometry"), feature.get("properties"));
        let metadata = properties.get("metadata");
        match &*geometry.get("type").text()? {
            "Point" => reading.add_node(LaneNode {
                id: properties.get("id").text()?,
                name: metadata.get("name").name(),
                at: point(geometry.get("coordinates").at(0), geometry.get("coordinates").at(1))?,
                yaw: metadata.get("yaw").number().ok(),
                parking: metadata.get("parking").is_true(),
            })?,
            "LineString" | "MultiLineString" => edges.push(properties),
            _ => {}
        }
    }
    for edge in edges {
        let (ends, metadata) = (
            [reading.index(&edge.get("startid"))?, reading.index(&edge.get("endid"))?],
            edge.get("metadata"),
        );
        reading.graph.lanes.push(Lane {
            facing: Facing::Along(if metadata.get("backwards").is_true() { PI } else { 0.0 }),
            speed: speed(metadata.get("abs_speed_limit"))?,
            cost: edge.get("cost").optional()?.filter(|&cost| cost > 0.0),
            ..Lane::new(edge.get("id").text()?, ends)
        });
    }
    Ok(reading.graph)
}

/// One feature to a line. Ids count the nodes and then the edges. `top_speed` is the robot's.
pub(super) fn write(graph: &LaneGraph, top_speed: f64) -> String {
    let feature = |mut properties: Value, mut metadata: Value, geometry: Value| {
        metadata
            .as_object_mut()
            .into_iter()
            .for_each(|all| all.retain(|_, value| !value.is_null() && *value != false));
        if metadata != json!({}) {
            properties["metadata"] = metadata;
        }
        json!({"type": "Feature", "properties": properties, "geometry": geometry}).to_string()
    };
    let position = |node: usize| <[f64; 2]>::from(graph.nodes[node].at);
    let nodes = graph.nodes.iter().enumerate().map(|(id, node)| {
        let metadata = json!({"name": node.name, "yaw": node.yaw, "parking": node.parking});
        feature(
            json!({"id": id, "frame": "map"}),
            metadata,
            json!({"type": "Point", "coordinates": position(id)}),
        )
    });
    let edges = (graph.nodes.len()..).zip(&graph.lanes).map(|(id, lane)| {
        // The stock operation that slows the controller reads the share, and the scorer of time the speed itself.
        let share = lane.speed.map(|speed| (100.0 * speed / top_speed).min(100.0));
        let metadata = json!({"abs_speed_limit": lane.speed, "speed_limit": share, "backwards": lane.is_backwards()});
        let geometry = json!({"type": "LineString", "coordinates": lane.ends.map(position)});
        feature(json!({"id": id, "startid": lane.ends[0], "endid": lane.ends[1]}), metadata, geometry)
    });
    format!(
        "{{\"type\": \"FeatureCollection\", \"name\": \"lanes\", \"features\": [\n{}\n]}}\n",
        Vec::from_iter(nodes.chain(edges)).join(",\n")
    )
}

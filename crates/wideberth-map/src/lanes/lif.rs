//! VDMA's Layout Interchange Format, for fleets that speak VDA 5050. It is read leniently, and written strictly.

use std::collections::HashSet;
use std::time::SystemTime;

use serde_json::{Value, json};
use wideberth_tasks::{Facing, Lane, LaneGraph, LaneNode};

use super::element::{Element, Result};
use super::nurbs;
use super::reading::{LaneChoice, Reading, point, speed};

const VEHICLE: &str = "robot";
/// The most points of all curves.
const MOST_BENDS: usize = 2_000_000;

pub(super) fn read(
    file: &Element<'_>,
    choice: &LaneChoice,
    tell: &mut dyn FnMut(String),
) -> Result<LaneGraph> {
    let layouts = file.get("layouts").items()?;
    let layout = choice.level(
        layouts
            .iter()
            .map(|layout| Ok((layout.get("layoutId").text()?, layout.clone())))
            .collect::<Result<_>>()?,
    )?;
    let edges = layout.get("edges").items()?;
    let of_edges = edges
        .iter()
        .map(|edge| edge.get("vehicleTypeEdgeProperties").items())
        .collect::<Result<Vec<_>>>()?;
    let fleet = choice.fleet(
        of_edges.iter().flatten().filter_map(|own| own.get("vehicleTypeId").name()).collect(),
        tell,
    )?;
    let is_ours =
        |properties: &&Element<'_>| properties.get("vehicleTypeId").name().as_ref() == Some(&fleet);

    let (mut reading, mut of_others) = (Reading::default(), HashSet::new());
    for node in layout.get("nodes").items()? {
        let (id, position, all) = (
            node.get("nodeId").text()?,
            node.get("nodePosition"),
            node.get("vehicleTypeNodeProperties").items()?,
        );
        let own = all.iter().find(is_ours);
        of_others.extend((own.is_none() && !all.is_empty()).then(|| id.clone()));
        let yaw = own.map(|own| own.get("theta").optional()).transpose()?.flatten();
        reading.add_node(LaneNode {
            id,
            at: point(position.get("x"), position.get("y"))?,
            yaw,
            ..LaneNode::default()
        })?;
    }
    for station in layout.get("stations").items()? {
        let name = station.get("stationName").name().or(station.get("stationId").name());
        for node in station.get("interactionNodeIds").items()? {
            let index = reading.index(&node)?;
            reading.graph.nodes[index].name.clone_from(&name);
        }
    }
    let elsewhere: HashSet<String> = layouts
        .iter()
        .flat_map(|layout| layout.get("nodes").items())
        .flatten()
        .filter_map(|node| node.get("nodeId").name())
        .collect();
    let mut bends_so_far = 0;
    for (edge, own) in edges
        .iter()
        .zip(&of_edges)
        .filter_map(|(edge, all)| Some((edge, all.iter().find(is_ours)?)))
    {
        let ends = ["startNodeId", "endNodeId"].map(|key| edge.get(key));
        if ends.iter().any(|end| {
            reading.index(end).is_err() && end.name().is_some_and(|id| elsewhere.contains(&id))
        }) {
            tell(edge.error("leads to another layout, and is left out"));
            continue;
        }
        let turn = own.get("vehicleOrientation").optional()?.unwrap_or(0.0);
        let is_global = own
            .get("orientationType")
            .name()
            .is_some_and(|kind| kind.eq_ignore_ascii_case("global"));
        let bends = own
            .get("trajectory")
            .given()
            .map(|curve| nurbs::points(&curve))
            .transpose()?
            .unwrap_or_default();
        bends_so_far += bends.len();
        if bends_so_far > MOST_BENDS {
            return Err(
                edge.error(format!("takes the curves past the limit of {MOST_BENDS} points"))
            );
        }
        reading.graph.lanes.push(Lane {
            bends,
            facing: if is_global { Facing::Fixed(turn) } else { Facing::Along(turn) },
            speed: speed(own.get("maxSpeed"))?,
            ..Lane::new(
                edge.get("edgeId").text()?,
                [reading.index(&ends[0])?, reading.index(&ends[1])?],
            )
        });
    }
    Ok(reading.without(|node| of_others.contains(&node.id)))
}

/// The schema allows no null.
fn without_nulls(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|all| all.retain(|_, value| !value.is_null()));
    object
}

pub(super) fn write(graph: &LaneGraph) -> String {
    let nodes = graph.nodes.iter().map(|node| {
        let own = without_nulls(json!({"vehicleTypeId": VEHICLE, "theta": node.yaw}));
        json!({"nodeId": node.id, "mapId": "map", "nodePosition": {"x": node.at.x, "y": node.at.y}, "vehicleTypeNodeProperties": [own]})
    });
    let edges = graph.lanes.iter().map(|lane| {
        let (kind, turn) = match lane.facing {
            Facing::Along(turn) => ("TANGENTIAL", turn),
            Facing::Fixed(yaw) => ("GLOBAL", yaw),
        };
        let own = json!({"vehicleTypeId": VEHICLE, "vehicleOrientation": turn, "orientationType": kind, "rotationAllowed": false, "maxSpeed": lane.speed});
        let [from, to] = lane.ends.map(|node| &graph.nodes[node].id);
        json!({"edgeId": lane.id, "startNodeId": from, "endNodeId": to, "vehicleTypeEdgeProperties": [without_nulls(own)]})
    });
    let stations = graph.nodes.iter().filter_map(|node| Some(json!({"stationId": node.name.as_ref()?, "stationName": node.name, "interactionNodeIds": [node.id]})));
    let now = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
    let file = json!({
        "metaInformation": {"projectIdentification": "site", "creator": "Wideberth", "exportTimestamp": now, "lifVersion": "1.0.0"},
        "layouts": [{"layoutId": "site", "layoutVersion": "1", "nodes": Vec::from_iter(nodes), "edges": Vec::from_iter(edges), "stations": Vec::from_iter(stations)}],
    });
    format!("{file:#}\n")
}

//! What RViz shows beside the path: the ends, the swept width, and why a plan failed.

use std::time::Duration;

use r2r::geometry_msgs::msg::Vector3;
use r2r::std_msgs::msg::ColorRGBA;
use r2r::visualization_msgs::msg::{Marker, MarkerArray};
use wideberth_core::{Outline, Pose};
use wideberth_service::{Answer, Refusal};

use crate::convert;

const GREEN: [f32; 4] = [0.1, 0.7, 0.3, 0.8];
const PURPLE: [f32; 4] = [0.6, 0.3, 0.8, 0.8];
const BLUE: [f32; 4] = [0.1, 0.4, 0.9, 0.3];
const RED: [f32; 4] = [0.9, 0.15, 0.15, 0.9];
const ORANGE: [f32; 4] = [0.95, 0.55, 0.1, 0.8];

pub(crate) fn of(answer: &Answer) -> MarkerArray {
    let marker =
        |name: &str, kind, pose: Pose, [x, y, z]: [f64; 3], [r, g, b, a]: [f32; 4]| Marker {
            header: convert::header(&answer.frame, Duration::ZERO),
            ns: name.into(),
            type_: kind,
            pose: convert::pose(pose),
            scale: Vector3 { x, y, z },
            color: ColorRGBA { r, g, b, a },
            ..Marker::default()
        };
    let width = (2.0 * answer.radius).max(0.05);
    let disc = |name, pose, colour| {
        marker(name, Marker::CYLINDER as i32, pose, [width, width, 0.02], colour)
    };
    let at = |point: wideberth_core::Point2<f64>| Pose::new(point.x, point.y, 0.0);
    let mut markers =
        vec![Marker { action: Marker::DELETEALL as i32, ..disc("", Pose::default(), RED) }];
    // RViz cannot draw what lies absurdly far out.
    let ends = answer.ends.filter(|ends| ends.iter().all(|end| end.position.coords.amax() < 1e8));
    let misfit = match &answer.result {
        Err(Refusal::Failed(failure)) => failure.misfit.as_deref(),
        _ => None,
    };
    let outline = answer
        .result
        .as_ref()
        .map_or(misfit.and_then(|misfit| misfit.outline.as_ref()), |plan| plan.outline());
    let outlines = |name, outline: &Outline, poses: &[Pose], colour| {
        let edges = |pose: &Pose| {
            let corners = outline.placed(*pose);
            (0..2 * corners.len())
                .map(move |end| convert::point(corners[end.div_ceil(2) % corners.len()]))
        };
        let lines =
            marker(name, Marker::LINE_LIST as i32, Pose::default(), [0.03, 0.0, 0.0], colour);
        Marker { points: poses.iter().flat_map(edges).collect(), ..lines }
    };
    let body = |name, pose, colour| match outline {
        Some(outline) => outlines(name, outline, &[pose], colour),
        None => disc(name, pose, colour),
    };
    if let Some([start, goal]) = ends {
        markers.extend([body("start", start, GREEN), body("goal", goal, PURPLE)]);
        markers.push(marker(
            "goal_heading",
            Marker::ARROW as i32,
            goal,
            [width, 0.04, 0.04],
            PURPLE,
        ));
    }
    match &answer.result {
        Ok(plan) if plan.poses.len() < 2 => {}
        Ok(plan) => {
            let band = marker(
                "swept_width",
                Marker::LINE_STRIP as i32,
                Pose::default(),
                [width, 0.0, 0.0],
                BLUE,
            );
            markers.push(match outline {
                Some(outline) => outlines(
                    "swept_width",
                    outline,
                    &outline.spaced_along(&plan.poses, outline.width() / 3.0),
                    BLUE,
                ),
                None => Marker { points: plan.positions().map(convert::point).collect(), ..band },
            });
            let cusps = plan.cusps.iter().map(|&index| convert::point(plan.poses[index].position));
            let dots =
                marker("cusps", Marker::SPHERE_LIST as i32, Pose::default(), [0.15; 3], ORANGE);
            markers.extend(
                (!plan.cusps.is_empty()).then(|| Marker { points: cusps.collect(), ..dots }),
            );
        }
        Err(refusal) => {
            let failure = if let Refusal::Failed(failure) = refusal { Some(failure) } else { None };
            let place = failure.and_then(|failure| failure.at).filter(|_| ends.is_some()).map(at);
            markers.extend(place.map(|place| match misfit.and_then(|misfit| misfit.pose) {
                Some(pose) => body("failure", pose, RED),
                None => disc("failure", place, RED),
            }));
            markers.extend(
                failure
                    .and_then(|failure| failure.nearest_usable)
                    .map(|usable| disc("nearest_usable", at(usable), ORANGE)),
            );
            let text = marker(
                "explanation",
                Marker::TEXT_VIEW_FACING as i32,
                place.unwrap_or_default(),
                [0.0, 0.0, 0.3],
                RED,
            );
            markers.push(Marker {
                text: answer.message.replace("; ", ";\n").replace('\0', "?"),
                ..text
            });
        }
    }
    MarkerArray { markers }
}

//! The services of Nav2's global costmap, and its footprint.

use std::time::Duration;

use anyhow::Result;
use r2r::geometry_msgs::msg::{Point32, Polygon, PolygonStamped};
use r2r::nav2_msgs::srv::*;
use r2r::std_srvs::srv::SetBool;
use wideberth_core::{Point2, Pose};
use wideberth_layers::Footprint;
use wideberth_service::{Area, Event, Refusal, Service};
use wideberth_settings::{Level, Settings};

use super::layout::{self, cleared, layers_of};
use crate::convert;
use crate::engine::{self, Calls, Engine};
use crate::listener::{Listener, respond};
use crate::log::log;

/// The padded footprint where the robot is, stamped with the time when it was there.
pub(super) fn footprint(service: &Service, now: Duration) -> Option<PolygonStamped> {
    let (pose, stamp) = service.stamped_robot_pose(0).ok()?;
    let footprint = Footprint::new(pose, service.settings().robots[0].outline.clone());
    let points =
        footprint.placed().map(|corner| Point32 { x: corner.x as f32, y: corner.y as f32, z: 0.0 });
    Some(PolygonStamped {
        header: convert::header(service.frame(), stamp.unwrap_or(now)),
        polygon: Polygon { points: points.collect() },
    })
}

/// With an external costmap, Nav2's own costmap node offers all but `is_path_valid`.
pub(super) fn serve(listener: &mut Listener, calls: &Calls, settings: &Settings) -> Result<()> {
    engine::serve::<IsPathValid::Service>(listener, calls, "is_path_valid", |engine, request| {
        let path = &request.path;
        let poses: Vec<_> =
            path.poses.iter().map(|each| convert::stamped_in(&path.header, &each.pose)).collect();
        let verdict = engine.service.unsafe_poses(&poses, &layout::terms(request));
        if let Err(Refusal::Invalid(cause)) = &verdict {
            log(Level::Warn, &format!("a path was not checked: {cause}"));
        }
        layout::validity(verdict.ok().filter(|_| engine.is_active))
    })?;
    if settings.wiring.external_costmap {
        return Ok(());
    }
    engine::serve_later::<GetCostmap::Service>(
        listener,
        calls,
        "global_costmap/get_costmap",
        |engine, request| {
            let header = convert::header(engine.service.frame(), engine.now().ros);
            let costmap = engine.service.costmap().cloned();
            rayon::spawn(move || {
                let map = costmap.map(|costmap| {
                    convert::raw_costmap(
                        header,
                        costmap.geometry(),
                        wideberth_nav2::cost::of_all(&costmap),
                    )
                });
                respond(request, GetCostmap::Response { map: map.unwrap_or_default() });
            });
        },
    )?;
    #[cfg(nav2_gets_cost)]
    engine::serve::<GetCost::Service>(
        listener,
        calls,
        "global_costmap/get_cost_global_costmap",
        |engine, request| {
            let pose = Pose::new(request.x.into(), request.y.into(), request.theta.into());
            GetCost::Response { cost: cost_at(&engine.service, pose, request.use_footprint) }
        },
    )?;
    for filter in settings.filters.iter().filter(|filter| !filter.name.is_empty()) {
        let name = filter.name.clone();
        let topic = format!("global_costmap/{name}/toggle_filter");
        engine::serve::<SetBool::Service>(listener, calls, &topic, move |engine, request| {
            toggle(engine, &name, request.data)
        })?;
    }
    serve_clearing(listener, calls)
}

fn toggle(engine: &mut Engine, filter: &str, enabled: bool) -> SetBool::Response {
    let result = engine.service.enable_layer(filter, enabled);
    engine.handle(Event::Tick);
    let done = if enabled { "Enabled" } else { "Disabled" };
    SetBool::Response {
        success: result.is_ok(),
        message: result.map_or_else(|error| error.to_string(), |()| done.into()),
    }
}

/// The cost under a point, which is -1 off the costmap, or the highest along the outline.
#[cfg(nav2_gets_cost)]
fn cost_at(service: &Service, pose: Pose, use_footprint: bool) -> f32 {
    let Some(costmap) = service.costmap().filter(|_| pose.is_finite()) else { return -1.0 };
    let outline = use_footprint.then_some(&service.settings().robots[0].outline[..]);
    wideberth_service::cost_under(costmap, pose, outline).map_or(-1.0, f32::from)
}

/// Queues the clearing. The answer need not wait, since no later plan can overtake it.
fn clear(
    engine: &mut Engine,
    names: &[String],
    centre: Result<Pose, Refusal>,
    area: impl FnOnce(Point2<f64>) -> Area,
) -> bool {
    let event = centre.and_then(|centre| {
        let layers = engine.service.clearable_layers(names)?;
        Ok(Event::Clear { area: area(centre.position), layers })
    });
    match event {
        Ok(event) => {
            log(Level::Info, "clearing sensed obstacles on request");
            engine.handle(event);
            true
        }
        Err(refusal) => {
            log(Level::Warn, &format!("the costmap was not cleared: {refusal}"));
            false
        }
    }
}

fn serve_clearing(listener: &mut Listener, calls: &Calls) -> Result<()> {
    let name = |kind: &str| format!("global_costmap/clear_{kind}_global_costmap");
    engine::serve::<ClearEntireCostmap::Service>(
        listener,
        calls,
        &name("entirely"),
        |engine, request| {
            cleared!(
                ClearEntireCostmap,
                clear(engine, layers_of!(request), Ok(Pose::default()), |_| Area::Everywhere)
            )
        },
    )?;
    engine::serve::<ClearCostmapAroundRobot::Service>(
        listener,
        calls,
        &name("around"),
        |engine, request| {
            let area = |centre| Area::Inside(centre, request.reset_distance.into());
            cleared!(
                ClearCostmapAroundRobot,
                clear(engine, layers_of!(request), engine.service.robot_pose(0), area)
            )
        },
    )?;
    #[cfg(nav2_clears_around_pose)]
    engine::serve::<ClearCostmapAroundPose::Service>(
        listener,
        calls,
        &name("around_pose"),
        |engine, request| {
            let pose = engine.service.place(&convert::stamped(&request.pose));
            cleared!(
                ClearCostmapAroundPose,
                clear(engine, layers_of!(request), pose, |centre| Area::Inside(
                    centre,
                    request.reset_distance
                ))
            )
        },
    )?;
    engine::serve::<ClearCostmapExceptRegion::Service>(
        listener,
        calls,
        &name("except"),
        |engine, request| {
            let area = |centre| Area::Outside(centre, request.reset_distance.into());
            cleared!(
                ClearCostmapExceptRegion,
                clear(engine, layers_of!(request), engine.service.robot_pose(0), area)
            )
        },
    )
}

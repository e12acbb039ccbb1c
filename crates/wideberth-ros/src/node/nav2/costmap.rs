//! The services and topics of Nav2's global costmap.

use std::f64::consts::TAU;
use std::time::Duration;

use anyhow::Result;
use r2r::Node;
use r2r::geometry_msgs::msg::{Point32, Polygon, PolygonStamped};
use r2r::nav2_msgs::msg::{Costmap, CostmapMetaData};
use r2r::nav2_msgs::srv::*;
use r2r::std_msgs::msg::Header;
use wideberth_core::{Geometry, Point2, Pose};
use wideberth_ros::service::{Area, Event, Refusal, Service};
use wideberth_ros::settings::Level;

use super::Nav2;
use super::layout::{self, cleared};
use crate::convert;
use crate::driver::{Driver, log};
use crate::listener::{Listener, respond};
use crate::publishers::{LATCHED, Outlet};

/// The costmap as the smoother, behaviour and route servers read it.
pub(crate) struct RawCostmap(Outlet<Costmap>);

impl RawCostmap {
    pub(crate) fn new(node: &mut Node) -> Result<Self> {
        Outlet::new(node, "global_costmap/costmap_raw", LATCHED).map(Self)
    }

    pub(crate) fn send(&self, header: Header, geometry: &Geometry, costs: Vec<u8>) {
        self.0.send(&raw(header, geometry, costs));
    }
}

fn raw(header: Header, geometry: &Geometry, data: Vec<u8>) -> Costmap {
    let metadata = CostmapMetaData {
        map_load_time: header.stamp.clone(),
        update_time: header.stamp.clone(),
        layer: "master".into(),
        resolution: geometry.resolution() as f32,
        size_x: geometry.width() as u32,
        size_y: geometry.height() as u32,
        origin: convert::pose(geometry.origin()),
    };
    Costmap { header, metadata, data }
}

/// The padded footprint where the robot is. A round robot is a polygon of 16 corners.
pub(super) fn footprint(service: &Service, stamp: Duration) -> Option<PolygonStamped> {
    let (robot, settings) = (service.robot_pose(0).ok()?, service.settings());
    let radius = settings.profiles[0].costmap.radius;
    let round = (0..16)
        .map(|corner| f64::from(corner) * TAU / 16.0)
        .map(|angle| [radius * angle.cos(), radius * angle.sin()]);
    let corners =
        if settings.footprint.is_empty() { round.collect() } else { settings.footprint.clone() };
    let frame = nalgebra::Isometry2::new(robot.position.coords, robot.yaw);
    let placed = corners.into_iter().map(|corner| frame * Point2::from(corner));
    let points =
        placed.map(|corner| Point32 { x: corner.x as f32, y: corner.y as f32, z: 0.0 }).collect();
    Some(PolygonStamped {
        header: convert::header(service.frame(), stamp),
        polygon: Polygon { points },
    })
}

/// Queues the clearing. The answer need not wait, since no later plan can overtake it.
fn clear(
    driver: &mut Driver,
    centre: Result<Pose, Refusal>,
    area: impl FnOnce(Point2<f64>) -> Area,
) -> bool {
    match centre {
        Ok(centre) => driver.handle(Event::Clear(area(centre.position))),
        Err(ref refusal) => {
            log(&driver.logger, Level::Warn, &format!("the costmap was not cleared: {refusal}"))
        }
    }
    centre.is_ok()
}

/// Without `owns_costmap`, Nav2's own costmap node offers all but `is_path_valid`.
pub(super) fn serve(control: &mut Listener, owns_costmap: bool) -> Result<()> {
    control.serve::<IsPathValid::Service>("is_path_valid", |driver, request| {
        let path = &request.message.path;
        let poses: Vec<_> =
            path.poses.iter().map(|each| convert::stamped_in(&path.header, &each.pose)).collect();
        let verdict = if Nav2::of(driver).is_active() {
            driver.service.first_unsafe_pose(&poses).ok()
        } else {
            None
        };
        respond(request, layout::validity(verdict));
    })?;
    if !owns_costmap {
        return Ok(());
    }
    control.serve::<GetCostmap::Service>("global_costmap/get_costmap", |driver, request| {
        let (header, costmap) = (
            convert::header(driver.service.frame(), driver.now().ros),
            driver.service.costmap().cloned(),
        );
        rayon::spawn(move || {
            let map = costmap.map(|costmap| raw(header, costmap.geometry(), costmap.nav2_costs()));
            respond(request, GetCostmap::Response { map: map.unwrap_or_default() });
        });
    })?;
    let name = |kind: &str| format!("global_costmap/clear_{kind}_global_costmap");
    control.serve::<ClearEntireCostmap::Service>(&name("entirely"), |driver, request| {
        respond(
            request,
            cleared!(ClearEntireCostmap, clear(driver, Ok(Pose::default()), |_| Area::Everywhere)),
        );
    })?;
    control.serve::<ClearCostmapAroundRobot::Service>(&name("around"), |driver, request| {
        let (side, robot) = (request.message.reset_distance.into(), driver.service.robot_pose(0));
        respond(
            request,
            cleared!(
                ClearCostmapAroundRobot,
                clear(driver, robot, |centre| Area::Inside(centre, side))
            ),
        );
    })?;
    #[cfg(nav2_clears_around_pose)]
    control.serve::<ClearCostmapAroundPose::Service>(&name("around_pose"), |driver, request| {
        let (side, pose) = (
            request.message.reset_distance,
            driver.service.place(&convert::stamped(&request.message.pose)),
        );
        respond(
            request,
            cleared!(
                ClearCostmapAroundPose,
                clear(driver, pose, |centre| Area::Inside(centre, side))
            ),
        );
    })?;
    control.serve::<ClearCostmapExceptRegion::Service>(&name("except"), |driver, request| {
        let (side, robot) = (request.message.reset_distance.into(), driver.service.robot_pose(0));
        respond(
            request,
            cleared!(
                ClearCostmapExceptRegion,
                clear(driver, robot, |centre| Area::Outside(centre, side))
            ),
        );
    })
}

//! Plans the coverage of a floor on the live costmap, for the service `get_coverage` and for opennav_coverage's action.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use r2r::ServiceRequest;
use r2r::nav_msgs::srv::GetPlan;
use r2r::std_msgs::msg::Header;
use wideberth_core::{Cancel, Pose};
use wideberth_settings::Level;
use wideberth_tasks::{Coverage, CoverageRequest, Tool, cover};

use crate::engine::{Calls, Engine};
use crate::listener::respond;
use crate::log::log;
use crate::{convert, workers};

/// A path with its frame and the time, or why there is none.
pub(crate) type Outcome = Result<Arc<(Header, Coverage)>>;

/// The request that the parameters make, from where the robot is unless there is a `start`.
pub(crate) fn request(engine: &Engine, start: Option<Pose>) -> Result<CoverageRequest> {
    ensure!(engine.is_active, "the node is not active");
    let (service, settings) = (&engine.service, engine.service.settings());
    let (node, costmap) = (&settings.node, service.current_costmap()?);
    let width = if node.tool_width > 0.0 { node.tool_width } else { costmap.robot().width() };
    let start = start.map_or_else(|| service.robot_pose(0), Ok)?;
    let mut request = CoverageRequest::new(
        start,
        Tool { width, offset: [node.tool_offset_x, node.tool_offset_y] },
    );
    (request.overlap, request.options) = (node.tool_overlap, settings.robots[0].profile.plan);
    // The node's timeout is meant for one trip.
    request.options.timeout = None;
    Ok(request)
}

/// Plans on a thread of its own, and ends any plan before it. `finish` is called on the driver's thread.
pub(crate) fn plan(
    engine: &mut Engine,
    calls: &Calls,
    request: Result<CoverageRequest>,
    finish: impl FnOnce(&mut Engine, Outcome) + Send + 'static,
) {
    let cancel = Cancel::default();
    std::mem::replace(&mut engine.covering, cancel.clone()).cancel();
    let job = request.and_then(|request| Ok((engine.service.current_costmap()?.clone(), request)));
    let (calls, header) =
        (calls.clone(), convert::header(engine.service.frame(), engine.now().ros));
    std::thread::spawn(move || {
        workers::yield_to_requests();
        let outcome = job.and_then(|(costmap, mut request)| {
            request.cancel = cancel;
            Ok(Arc::new((header, cover(&costmap, &request, |_| ())?)))
        });
        let tell = move |engine: &mut Engine| {
            show(engine, &outcome);
            finish(engine, outcome);
        };
        calls.blocking_send(Box::new(tell)).ok();
    });
}

fn show(engine: &Engine, outcome: &Outcome) {
    let (header, poses) = match outcome.as_deref() {
        Ok((header, Coverage { plan, floor, .. })) => {
            log(
                Level::Info,
                &format!(
                    "coverage: {plan}; it covers {:.1} of {:.1} m²",
                    floor.covered_area, floor.coverable_area
                ),
            );
            (header.clone(), &plan.path.poses[..])
        }
        Err(error) => {
            log(Level::Warn, &format!("no coverage: {error:#}"));
            (convert::header(engine.service.frame(), engine.now().ros), &[][..])
        }
    };
    engine.publishers.coverage.send(&convert::path_of(header, poses));
}

/// A start without a frame means where the robot is, and a goal without one where its work ends. A failure gives an empty path.
pub(crate) fn handle(engine: &mut Engine, calls: &Calls, call: ServiceRequest<GetPlan::Service>) {
    let asked = || {
        let place = |pose: &r2r::geometry_msgs::msg::PoseStamped| {
            (!pose.header.frame_id.is_empty())
                .then(|| engine.service.place(&convert::stamped(pose)))
                .transpose()
        };
        let mut request = request(engine, place(&call.message.start)?)?;
        request.end = place(&call.message.goal)?.map(|end| (end, true));
        let name = &engine.service.settings().node.coverage_area;
        if !name.is_empty() {
            let zone =
                engine.service.current_costmap()?.zones().iter().find(|zone| zone.name() == name);
            request.area = vec![
                zone.with_context(|| {
                    format!("`coverage_area` is `{name}`, and there is no such zone")
                })?
                .corners()
                .collect(),
            ];
        }
        Ok(request)
    };
    let request = asked();
    plan(engine, calls, request, move |_, outcome| {
        let plan = outcome.map(|found| convert::path_of(found.0.clone(), &found.1.plan.path.poses));
        respond(call, GetPlan::Response { plan: plan.unwrap_or_default() });
    });
}

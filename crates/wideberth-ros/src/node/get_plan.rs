//! The service `get_plan`.

use r2r::ServiceRequest;
use r2r::nav_msgs::srv::GetPlan;
use wideberth_service::Ask;
use wideberth_settings::Level;

use crate::convert;
use crate::engine::Engine;
use crate::listener::respond;
use crate::log::log;

/// A start without a frame means where the robot is. A failure gives an empty path.
pub(crate) fn handle(engine: &mut Engine, request: ServiceRequest<GetPlan::Service>) {
    if !engine.is_active {
        log(Level::Warn, "get_plan was refused: the node is not active");
        return respond(request, GetPlan::Response::default());
    }
    let GetPlan::Request { start, goal, tolerance } = &request.message;
    let ask = Ask {
        start: (!start.header.frame_id.is_empty()).then(|| convert::stamped(start)),
        goals: vec![convert::stamped(goal)],
        profile: None,
        tolerance: Some((*tolerance).into()),
    };
    engine.request(ask, None, |now, answer| {
        respond(request, GetPlan::Response { plan: convert::path(now.ros, &answer) });
    });
}

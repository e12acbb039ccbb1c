//! Requests between a site's places.

use wideberth_core::{PlanOptions, Request, Station};

/// A place without a yaw is left and reached facing any way.
pub(crate) fn between(from: &Station, to: &Station, options: PlanOptions) -> Request {
    let mut request = Request::new(from.pose, to.pose).with_options(options);
    request.any_yaw.extend((!from.has_yaw).then_some(0));
    request.options.use_final_approach_orientation |= !to.has_yaw;
    request
}

//! Plans a failed request again under the change that its explanation would offer, so that an offer
//! works when it is typed in.

use super::failure::Despite;
use super::{Cause, Failure, Plan, Status};
use crate::{Costmap, CostmapOptions, Occupancy, Unknown};

/// Builds another costmap. That takes time, so it is called only while there is some left.
pub(super) type MakeCostmap<'a> = &'a dyn Fn() -> Option<Costmap>;

/// `plan_on` plans the request on another costmap, and gives `None` if it could not try.
pub(super) fn try_remedies(
    failure: &mut Failure,
    costmap: &Costmap,
    mut plan_on: impl FnMut(MakeCostmap<'_>) -> Option<Result<Plan, Failure>>,
) {
    let grid = || costmap.grid().clone();
    let is_directed = costmap.zone_map().is_directed();
    // A one-way zone may be all that bars a blocked start's way out.
    if failure.status == Status::StartBlocked
        && is_directed
        && let Some(Ok(plan)) = plan_on(&|| Costmap::new(grid(), costmap.options()).ok())
        && let escape = costmap.on_grid(plan.path.positions().take(plan.path.escape_poses + 1))
        && let Some(at) = failure.blame_one_way(costmap, &escape)
    {
        (failure.cause, failure.at) = (Cause::OneWay, Some(at));
        return;
    }

    let is_unknown = |near: &crate::Clearance| near.kind == Some(Occupancy::Unknown);
    let offers_unknown = match failure.cause {
        Cause::UnknownSpace => true,
        Cause::Obstacle | Cause::WrongHeading => {
            failure.obstacle.as_deref().is_some_and(is_unknown)
        }
        _ => false,
    };
    // The bottleneck's radius was found on the planner's own graph, which is all that counts for a
    // trip without rules or further legs.
    let has_more_to_it =
        is_directed || failure.leg.is_some() || !costmap.zones().stations().is_empty();
    let gap = failure.bottleneck.as_ref().filter(|_| failure.misfit.is_none() && has_more_to_it);
    let smaller = gap.map(|gap| costmap.options().for_disc(gap.largest_radius));
    let unknown = CostmapOptions { unknown: Unknown::Avoid, ..costmap.options().clone() };
    let mut failure_with = |options: CostmapOptions| {
        let next = plan_on(&|| Costmap::with_zones(grid(), &options, costmap.zones()).ok())?.err();
        next.filter(|next| next.status != Status::Timeout)
    };
    let unknown = offers_unknown.then(|| failure_with(unknown)).flatten();
    let radius = smaller.and_then(failure_with);
    if let Some(next) = radius.as_ref().filter(|_| failure.cause == Cause::TooNarrow) {
        failure.zone.clone_from(&next.zone);
    }
    failure.despite = Some(Box::new(Despite { unknown, radius }));
}

//! Which one-way zones send a route round, for a case that fails although it has a path.

use wideberth_core::{Costmap, Plan, PlannerPool, Request, ZoneKind, Zones};

/// A route that one-way zones make this many times as dear is a detour.
const DETOUR: f64 = 1.02;

pub(super) fn one_way_detour(
    costmap: &Costmap,
    request: &Request,
    plan: &Plan,
    planners: &PlannerPool,
) -> Option<String> {
    let others = costmap.zones().iter().filter(|zone| !matches!(zone.kind(), ZoneKind::OneWay(_)));
    let others = Zones::new(others.cloned().collect()).ok()?;
    if others.len() == costmap.zones().len() {
        return None;
    }
    let open = Costmap::with_zones(costmap.grid().clone(), costmap.options(), &others).ok()?;
    let free = planners.with(|planner| planner.plan(&open, request)).ok()?;
    let steps = free.poses.windows(2).filter(|_| plan.cost > DETOUR * free.cost);
    let breaches = steps.filter_map(|step| costmap.wrong_way([step[0].position, step[1].position]));
    let mut names: Vec<String> = breaches.map(|wrong| wrong.zone).collect();
    names.dedup();
    (!names.is_empty()).then(|| {
        format!(
            "a way of {:.2} m would run against the one-way zone `{}`",
            free.length,
            names.join("` and `")
        )
    })
}

//! Which one-way zones send a route round, for a case that fails although it has a path.

use wideberth_core::{
    Costmap, Path, Plan, PlannerPool, Request, Rule, Unit, Violation, ZoneKind, Zones, check,
};

/// A route that one-way zones make this many times as dear is a detour.
const DETOUR: f64 = 1.02;

pub(super) fn one_way_detour(
    costmap: &Costmap,
    request: &Request,
    plan: &Plan,
    planners: &PlannerPool,
    unit: Unit,
) -> Option<String> {
    let others = costmap.zones().iter().filter(|zone| !matches!(zone.kind(), ZoneKind::OneWay(_)));
    let others = Zones::new(others.cloned().collect()).ok()?;
    if others.len() == costmap.zones().len() {
        return None;
    }
    let open = Costmap::with_zones(costmap.grid().clone(), costmap.options(), &others).ok()?;
    let free = planners.with(|planner| planner.plan(&open, request)).ok()?;
    let steps = free.path.poses.windows(2).filter(|_| plan.cost > DETOUR * free.cost);
    let violations =
        steps.flat_map(|step| check(costmap, &Path::new(step.into()), false).violations);
    let zone_of = |violation: Violation| {
        if let Rule::OneWay(zone) = violation.rule { Some(zone) } else { None }
    };
    let mut names: Vec<String> = violations.filter_map(zone_of).collect();
    names.dedup();
    (!names.is_empty()).then(|| {
        format!(
            "a way of {:.2} {unit} would run against the one-way zone `{}`",
            free.length,
            names.join("` and `")
        )
    })
}

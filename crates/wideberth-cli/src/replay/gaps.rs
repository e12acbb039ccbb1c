//! What a bag lacks, and what follows from that.

use wideberth_service::Service;
use wideberth_service::wire::Topic;

use super::topics::Topics;

pub(super) fn of(topics: &Topics, service: &Service) -> Vec<String> {
    let wiring = &service.settings().wiring;
    let map = topics.lacking(|topic| topic == Topic::Map(0) && wiring.map_file.is_none());
    let is_lost = service.robot_pose(0).is_err();
    let transforms = topics.lacking(|topic| topic == Topic::Tf && is_lost);
    let sensors = topics.lacking(|topic| match topic {
        Topic::Scan(index) | Topic::Cloud(index) => {
            !service.settings().is_optional_source(&wiring.sources[index])
        }
        _ => false,
    });
    let has_goals =
        !wiring.nav2 && topics.lacking(|topic| matches!(topic, Topic::Goal(_))).is_none();
    let gaps = [
        map.map(|names| {
            format!(
                "the bag has no map on {names}; give its file with --map, or its topic with --remap"
            )
        }),
        transforms.map(|names| {
            format!(
                "the bag has no TF on {names}, so nothing could be planned from where the robot was"
            )
        }),
        sensors.map(|names| {
            format!("the bag has no sensor on {names}; to plan on the map alone, name each with --optional-input")
        }),
        (!has_goals && !topics.seen.contains("/rosout")).then(|| {
            "the bag has no log on /rosout, so a goal that never got a path goes unseen".into()
        }),
    ];
    gaps.into_iter().flatten().collect()
}

use wideberth_settings::Settings;

use crate::topic::Topic;

/// A topic that the service listens to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    /// Its name, before namespaces and remapping.
    pub name: String,
    /// What it means.
    pub topic: Topic,
}

/// Every topic that the service listens to under these settings, but for the masks that Nav2
/// announces. Those are [`Topic::of_filter`].
pub fn inputs(settings: &Settings) -> Vec<Input> {
    let wiring = &settings.wiring;
    let mut all = vec![("tf".into(), Topic::Tf), ("tf_static".into(), Topic::TfStatic)];
    let maps = settings.layers.iter().filter_map(|layer| layer.map_topic.as_ref());
    for (order, name) in maps.enumerate() {
        all.extend([
            (name.clone(), Topic::Map(order)),
            (format!("{name}_updates"), Topic::MapUpdate(order)),
        ]);
    }
    all.extend(wiring.keep_out_topic.clone().map(|name| (name, Topic::PLAIN_KEEP_OUT)));
    for (index, source) in wiring.sources.iter().enumerate() {
        all.push((
            source.topic.clone(),
            if source.is_cloud { Topic::Cloud(index) } else { Topic::Scan(index) },
        ));
    }
    if wiring.nav2 {
        // Under Nav2, `goal_pose` is the navigator's and `initialpose` is AMCL's.
        let is_stamped = settings.node.subscribe_to_stamped_footprint;
        let footprint = if is_stamped { Topic::StampedFootprint } else { Topic::Footprint };
        all.push(("global_costmap/footprint".into(), footprint));
    } else {
        for (index, robot) in settings.robots.iter().enumerate() {
            all.extend([
                (robot.topic("goal_pose"), Topic::Goal(index)),
                (robot.topic("initialpose"), Topic::InitialPose(index)),
                (robot.topic("cancel_goal"), Topic::CancelGoal(index)),
            ]);
            if robot.has_nav2 {
                all.extend([
                    (robot.nav2_name("tf"), Topic::RobotTf(index)),
                    (robot.nav2_name("tf_static"), Topic::RobotTfStatic(index)),
                    (robot.nav2_name("goal_pose"), Topic::Goal(index)),
                ]);
            }
        }
    }
    all.into_iter().map(|(name, topic)| Input { name, topic }).collect()
}

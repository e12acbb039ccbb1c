//! Finds a Nav2 that would take a coordinated robot's goals too, and drive it without its holds.

use std::time::Duration;

use anyhow::{Error, anyhow};
use tokio::sync::oneshot;
use wideberth_settings::Settings;

use crate::listener::{Errand, Listener};

/// Such a Nav2 may start later than the node, and is heard of only after a moment.
const PERIOD: Duration = Duration::from_millis(200);

/// Ends once there is one, and else never.
pub(crate) async fn first(errands: std::sync::mpsc::Sender<Errand>, settings: Settings) -> Error {
    let is_exposed = settings.node.coordinate && !settings.node.follow_path;
    if !is_exposed {
        return std::future::pending().await;
    }
    loop {
        let (answer, answered) = oneshot::channel();
        let look = move |Listener { node, .. }: &mut Listener| {
            answer.send(node.namespace().ok().zip(node.get_topic_names_and_types().ok())).ok();
        };
        errands.send(Box::new(look)).ok();
        if let Ok(Some((namespace, topics))) = answered.await {
            let has_a_navigator = |robot: &&wideberth_settings::Robot| {
                let name = robot.nav2_name("navigate_to_pose/_action/status");
                topics.contains_key(&format!("{}/{name}", namespace.trim_end_matches('/')))
            };
            if let Some(robot) = settings.robots.iter().find(has_a_navigator) {
                return anyhow!(
                    "a Nav2 runs in the namespace `{}`, and would act on {} too, without the holds; \
                     set `follow_path: true`, as nav2_fleet.launch.py does",
                    robot.name,
                    robot.topic("goal_pose")
                );
            }
        }
        tokio::time::sleep(PERIOD).await;
    }
}

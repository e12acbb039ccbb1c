//! The topics that the node listens to, and their QoS.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use r2r::QosProfile;
use wideberth_ros::settings::{Level, Settings};
use wideberth_ros::wire::{self, Input, Topic};

use crate::driver::{Driver, log};
use crate::listener::{Call, Listener};
use crate::publishers::LATCHED;

fn to_driver(topic: Topic, bytes: &[u8]) -> Option<Call> {
    let event = wire::decode(topic, bytes);
    Some(Box::new(move |driver: &mut Driver| driver.handle(event)))
}

pub(crate) fn subscribe(
    settings: &Settings,
    control: &mut Listener,
    bulk: &mut Listener,
    logger: &str,
) -> Result<()> {
    let reliable = |depth| QosProfile::default().keep_last(depth);
    for Input { name, topic } in wire::inputs(settings) {
        let (listener, qos) = match topic {
            Topic::Map if settings.wiring.map_file.is_some() => continue,
            Topic::Map | Topic::KeepOut(_) => {
                subscribe_to_grid(bulk, &name, topic)?;
                continue;
            }
            Topic::MapUpdate => (&mut *bulk, reliable(4096)),
            // A best-effort subscriber hears publishers of both kinds.
            Topic::Scan(_) | Topic::Cloud(_) => (&mut *bulk, QosProfile::sensor_data()),
            Topic::Tf => (&mut *control, reliable(1000)),
            Topic::TfStatic => (&mut *control, reliable(1000).transient_local()),
            Topic::Goal(_) | Topic::InitialPose(_) | Topic::Footprint => {
                (&mut *control, reliable(10))
            }
        };
        match listener
            .subscribe(&name, topic.message_type(), qos, move |bytes| to_driver(topic, &bytes))
        {
            // Not every ROS 2 has these packages, and the node is of use without them.
            Err(error) if matches!(topic, Topic::MapUpdate | Topic::Tf | Topic::TfStatic) => {
                log(logger, Level::Warn, &format!("{error:#}"))
            }
            other => other?,
        }
    }
    for (index, name) in settings.wiring.filter_info_topics.iter().enumerate() {
        follow_filter_info(bulk, name, Topic::KeepOut(index + 1), logger)?;
    }
    Ok(())
}

/// Subscribes to each mask topic that Nav2 announces on `name`.
fn follow_filter_info(bulk: &mut Listener, name: &str, topic: Topic, logger: &str) -> Result<()> {
    let (errands, logger, mut known) = (bulk.errands(), logger.to_owned(), Vec::new());
    bulk.subscribe(name, "nav2_msgs/msg/CostmapFilterInfo", LATCHED, move |bytes| {
        let mask = wire::mask_topic(&bytes)
            .ok()
            .filter(|mask| !known.contains(mask) && !mask.contains('\0') && known.len() < 16)?;
        known.push(mask.clone());
        let logger = logger.clone();
        let subscribe = move |listener: &mut Listener| {
            if let Err(error) = subscribe_to_grid(listener, &mask, topic) {
                log(&logger, Level::Error, &format!("{error:#}, so ITS KEEP-OUT ZONES GO UNSEEN"));
            }
        };
        errands.send(Box::new(subscribe)).ok();
        None
    })
}

/// A latched subscriber hears no volatile publisher, and a volatile one misses the map that was
/// latched before it came. So there is one of each.
fn subscribe_to_grid(bulk: &mut Listener, name: &str, topic: Topic) -> Result<()> {
    let twins = Arc::new(Mutex::new(Twins::default()));
    for (side, qos) in [LATCHED, LATCHED.volatile()].into_iter().enumerate() {
        let twins = Arc::clone(&twins);
        bulk.subscribe(name, topic.message_type(), qos, move |bytes| {
            let is_first =
                twins.lock().unwrap_or_else(PoisonError::into_inner).is_first(side, &bytes);
            is_first.then(|| to_driver(topic, &bytes)).flatten()
        })?;
    }
    Ok(())
}

/// Drops the second copy of a message that both subscribers heard. Taken in again, it would
/// undo the updates that came in between.
#[derive(Default)]
struct Twins {
    /// Which subscriber heard which message when, that the other has not heard yet.
    unmatched: VecDeque<(usize, u64, Instant)>,
}

impl Twins {
    fn is_first(&mut self, side: usize, message: &[u8]) -> bool {
        let (hash, now) = (rustc_hash::FxBuildHasher.hash_one(message), Instant::now());
        // The twin follows as soon as the first is decoded, which takes longer the larger it is.
        let patience = Duration::from_millis(500 + message.len() as u64 / 20_000);
        self.unmatched.retain(|heard| now < heard.2 + patience);
        if let Some(index) =
            self.unmatched.iter().position(|heard| heard.0 != side && heard.1 == hash)
        {
            self.unmatched.remove(index);
            return false;
        }
        self.unmatched.push_back((side, hash, now));
        true
    }
}

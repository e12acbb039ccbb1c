//! The topics that the node listens to for all its robots, and their QoS.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use futures::stream::AbortHandle;
use r2r::QosProfile;
use wideberth_service::wire::{self, Input, Topic};
use wideberth_settings::{Level, Settings};

use crate::decoder::{Decoder, Subscription};
use crate::engine::{Calls, Engine};
use crate::listener::Listener;
use crate::log::log;
use crate::publisher::LATCHED;

/// So many scans can arrive at once, as in Nav2. Clouds are too large for that.
const SCAN_DEPTH: usize = 50;

pub(crate) fn subscribe(
    settings: &Settings,
    listener: &mut Listener,
    calls: &Calls,
    decoder: &Decoder,
) -> Result<()> {
    let reliable = |depth| QosProfile::default().keep_last(depth);
    for Input { name, topic } in wire::inputs(settings) {
        let mut large = |qos| subscribe_to_large(listener, decoder, &name, topic, qos, None);
        let subscribed = match topic {
            _ if topic.robot().is_some() => continue,
            Topic::Map(0) if settings.wiring.map_file.is_some() => continue,
            Topic::Map(_) | Topic::KeepOut(_) => {
                subscribe_to_grid(listener, decoder, &name, topic)?;
                continue;
            }
            Topic::MapUpdate(_) => large(reliable(4096)),
            // A best-effort subscriber hears publishers of both kinds.
            Topic::Scan(_) => large(QosProfile::sensor_data().keep_last(SCAN_DEPTH)),
            Topic::Cloud(_) => large(QosProfile::sensor_data()),
            Topic::Tf | Topic::RobotTf(_) => {
                subscribe_to_small(listener, calls, &name, topic, reliable(1000))
            }
            Topic::TfStatic | Topic::RobotTfStatic(_) => {
                subscribe_to_small(listener, calls, &name, topic, reliable(1000).transient_local())
            }
            _ => subscribe_to_small(listener, calls, &name, topic, reliable(10)),
        };
        match subscribed {
            // Not every ROS 2 has these packages, and the node is of use without them.
            Err(error) if matches!(topic, Topic::MapUpdate(0) | Topic::Tf | Topic::TfStatic) => {
                log(Level::Warn, &format!("{error:#}"));
            }
            other => drop(other?),
        }
    }
    for (index, name) in settings.wiring.filter_info_topics.iter().enumerate() {
        follow_filter_info(listener, decoder, name, Topic::of_filter(index))?;
    }
    Ok(())
}

fn subscribe_to_small(
    listener: &mut Listener,
    calls: &Calls,
    name: &str,
    topic: Topic,
    qos: QosProfile,
) -> Result<AbortHandle> {
    let calls = calls.clone();
    listener.subscribe(name, topic.message_type(), qos, move |bytes| {
        let event = wire::decode(topic, &bytes);
        calls.blocking_send(Box::new(move |engine: &mut Engine| engine.handle(event))).ok();
    })
}

fn subscribe_to_large(
    listener: &mut Listener,
    decoder: &Decoder,
    name: &str,
    topic: Topic,
    qos: QosProfile,
    is_latched: Option<bool>,
) -> Result<AbortHandle> {
    let decoder = decoder.clone();
    let subscription = Subscription { topic, is_latched, depth: qos.depth };
    listener
        .subscribe(name, topic.message_type(), qos, move |bytes| decoder.push(subscription, bytes))
}

/// A grid needs two subscriptions; [`wire::Duplicates`] says why.
fn subscribe_to_grid(
    listener: &mut Listener,
    decoder: &Decoder,
    name: &str,
    topic: Topic,
) -> Result<[AbortHandle; 2]> {
    Ok([
        subscribe_to_large(listener, decoder, name, topic, LATCHED, Some(true))?,
        subscribe_to_large(listener, decoder, name, topic, LATCHED.volatile(), Some(false))?,
    ])
}

/// Listens to the mask topic that Nav2 last announced on `name`.
fn follow_filter_info(
    listener: &mut Listener,
    decoder: &Decoder,
    name: &str,
    topic: Topic,
) -> Result<AbortHandle> {
    let (errands, decoder) = (listener.errands(), decoder.clone());
    let subscriptions = Arc::new(Mutex::new(Vec::<AbortHandle>::new()));
    let mut current = None;
    listener.subscribe(name, "nav2_msgs/msg/CostmapFilterInfo", LATCHED, move |bytes| {
        let mask = match wire::mask_topic(&bytes) {
            Ok(mask) if current.as_ref() == Some(&mask) => return,
            Ok(mask) => current.insert(mask).replace('\0', "?"),
            Err(cause) => {
                // It may have named another mask, so the last one counts again only once it is announced again.
                current = None;
                subscriptions
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .drain(..)
                    .for_each(|old| old.abort());
                decoder.announce(topic);
                return log(Level::Error, &format!("refused a bad CostmapFilterInfo: {cause}"));
            }
        };
        let (decoder, subscriptions) = (decoder.clone(), Arc::clone(&subscriptions));
        let switch = move |listener: &mut Listener| {
            let mut subscriptions = subscriptions.lock().unwrap_or_else(PoisonError::into_inner);
            subscriptions.drain(..).for_each(|old| old.abort());
            decoder.announce(topic);
            match subscribe_to_grid(listener, &decoder, &mask, topic) {
                Ok(new) => subscriptions.extend(new),
                Err(error) => {
                    log(Level::Error, &format!("{error:#}, so goals wait in vain for its mask"))
                }
            }
        };
        errands.send(Box::new(switch)).ok();
    })
}

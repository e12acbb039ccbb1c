//! The topics that the node listens to, and their QoS.

use anyhow::Result;
use r2r::QosProfile;
use wideberth_service::wire::{self, Input, Topic};
use wideberth_settings::{Level, Settings};

use crate::decoder::{Decoder, Subscription};
use crate::engine::{Calls, Engine};
use crate::listener::Listener;
use crate::log::log;
use crate::publisher::LATCHED;

/// The most mask topics that one filter may announce.
const MOST_MASK_TOPICS: usize = 16;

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
            Topic::Map if settings.wiring.map_file.is_some() => continue,
            Topic::Map | Topic::FurtherMap(_) | Topic::KeepOut(_) => {
                subscribe_to_grid(listener, decoder, &name, topic)
            }
            Topic::MapUpdate | Topic::FurtherMapUpdate(_) => large(reliable(4096)),
            // A best-effort subscriber hears publishers of both kinds.
            Topic::Scan(_) | Topic::Cloud(_) => large(QosProfile::sensor_data()),
            Topic::Tf => subscribe_to_small(listener, calls, &name, topic, reliable(1000)),
            Topic::TfStatic => {
                subscribe_to_small(listener, calls, &name, topic, reliable(1000).transient_local())
            }
            _ => subscribe_to_small(listener, calls, &name, topic, reliable(10)),
        };
        match subscribed {
            // Not every ROS 2 has these packages, and the node is of use without them.
            Err(error) if matches!(topic, Topic::MapUpdate | Topic::Tf | Topic::TfStatic) => {
                log(Level::Warn, &format!("{error:#}"));
            }
            other => other?,
        }
    }
    for (index, name) in settings.wiring.filter_info_topics.iter().enumerate() {
        follow_filter_info(listener, decoder, name, Topic::KeepOut(index + 1))?;
    }
    Ok(())
}

fn subscribe_to_small(
    listener: &mut Listener,
    calls: &Calls,
    name: &str,
    topic: Topic,
    qos: QosProfile,
) -> Result<()> {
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
) -> Result<()> {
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
) -> Result<()> {
    subscribe_to_large(listener, decoder, name, topic, LATCHED, Some(true))?;
    subscribe_to_large(listener, decoder, name, topic, LATCHED.volatile(), Some(false))
}

/// Subscribes to each mask topic that Nav2 announces on `name`.
fn follow_filter_info(
    listener: &mut Listener,
    decoder: &Decoder,
    name: &str,
    topic: Topic,
) -> Result<()> {
    let errands = listener.errands();
    let decoder = decoder.clone();
    let mut known = Vec::new();
    listener.subscribe(name, "nav2_msgs/msg/CostmapFilterInfo", LATCHED, move |bytes| {
        let unseen =
            |cause: &str| log(Level::Error, &format!("{cause}, so ITS KEEP-OUT ZONES GO UNSEEN"));
        let mask = match wire::mask_topic(&bytes) {
            Ok(mask) if known.contains(&mask) => return,
            Ok(mask) if known.len() < MOST_MASK_TOPICS && !mask.contains('\0') => mask,
            Ok(mask) => {
                return unseen(&format!("the mask topic {mask:?} is one too many, or no name"));
            }
            Err(cause) => return unseen(&format!("refused a bad CostmapFilterInfo: {cause}")),
        };
        known.push(mask.clone());
        let decoder = decoder.clone();
        let subscribe = move |listener: &mut Listener| {
            if let Err(error) = subscribe_to_grid(listener, &decoder, &mask, topic) {
                unseen(&format!("{error:#}"));
            }
        };
        errands.send(Box::new(subscribe)).ok();
    })
}

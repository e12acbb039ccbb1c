//! Decodes maps and sensors' messages on a thread of its own, so that no request waits for them.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use anyhow::Result;
use tokio::sync::mpsc;
use wideberth_service::Event;
use wideberth_service::wire::{self, Duplicates, Topic};

use crate::workers;

/// One subscription whose messages are decoded here.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Subscription {
    pub(crate) topic: Topic,
    /// For a grid, which of its two subscriptions this is.
    pub(crate) is_latched: Option<bool>,
    /// Past this many waiting messages its oldest is dropped, as DDS would drop it.
    pub(crate) depth: usize,
}

#[derive(PartialEq)]
enum Message {
    Bytes(Vec<u8>),
    /// Stands where updates were dropped.
    Gap,
    /// What follows comes from another topic than what came before.
    Announced,
}

#[derive(Default)]
struct Waiting {
    /// In the order of their arrival.
    messages: VecDeque<(Subscription, Message)>,
}

#[derive(Clone, Default)]
pub(crate) struct Decoder(Arc<(Mutex<Waiting>, Condvar)>);

impl Decoder {
    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn push(&self, from: Subscription, bytes: Vec<u8>) {
        let mut waiting = self.waiting();
        let messages = &mut waiting.messages;
        let is_own = |message: &(Subscription, Message)| {
            message.0 == from && matches!(message.1, Message::Bytes(_))
        };
        if messages.len() >= from.depth
            && messages.iter().filter(|message| is_own(message)).count() >= from.depth
            && let Some(oldest) = messages.iter().position(is_own)
        {
            let is_update = matches!(from.topic, Topic::MapUpdate(_));
            if is_update && !messages.contains(&(from, Message::Gap)) {
                messages[oldest].1 = Message::Gap;
            } else {
                messages.remove(oldest);
            }
        }
        messages.push_back((from, Message::Bytes(bytes)));
        self.0.1.notify_one();
    }

    /// Says, in order with its messages, that a mask now comes from another topic.
    pub(crate) fn announce(&self, topic: Topic) {
        let from = Subscription { topic, is_latched: None, depth: 1 };
        let mut waiting = self.waiting();
        waiting.messages.retain(|(other, _)| other.topic != topic);
        waiting.messages.push_back((from, Message::Announced));
        self.0.1.notify_one();
    }

    fn pop(&self) -> (Subscription, Message) {
        let mut waiting = self.waiting();
        loop {
            match waiting.messages.pop_front() {
                Some(message) => return message,
                None => waiting = self.0.1.wait(waiting).unwrap_or_else(PoisonError::into_inner),
            }
        }
    }

    /// Decodes until `driver` is closed.
    pub(crate) fn spawn(self, driver: mpsc::Sender<Event>) -> Result<()> {
        std::thread::Builder::new().name("decode".into()).spawn(move || {
            workers::yield_to_requests();
            let started = Instant::now();
            let mut duplicates = BTreeMap::<Topic, Duplicates>::new();
            while !driver.is_closed() {
                let (Subscription { topic, is_latched, .. }, bytes) = self.pop();
                let mut is_new = |bytes: &[u8]| {
                    is_latched.is_none_or(|side| {
                        duplicates.entry(topic).or_default().is_new(started.elapsed(), side, bytes)
                    })
                };
                let event = match bytes {
                    Message::Bytes(bytes) if is_new(&bytes) => wire::decode(topic, &bytes),
                    Message::Bytes(_) => continue,
                    Message::Announced => {
                        duplicates.remove(&topic);
                        Event::Announced(topic)
                    }
                    Message::Gap => Event::Malformed {
                        topic,
                        cause: "too many updates wait, so it was dropped".into(),
                    },
                };
                driver.blocking_send(event).ok();
            }
        })?;
        Ok(())
    }
}

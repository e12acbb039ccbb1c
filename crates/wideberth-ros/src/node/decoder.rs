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

#[derive(Default)]
struct Waiting {
    /// In the order of their arrival. `None` stands where updates were dropped.
    messages: VecDeque<(Subscription, Option<Vec<u8>>)>,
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
        let is_own =
            |message: &(Subscription, Option<Vec<u8>>)| message.0 == from && message.1.is_some();
        if messages.len() >= from.depth
            && messages.iter().filter(|message| is_own(message)).count() >= from.depth
            && let Some(oldest) = messages.iter().position(is_own)
        {
            let is_update = matches!(from.topic, Topic::MapUpdate | Topic::FurtherMapUpdate(_));
            if is_update && !messages.contains(&(from, None)) {
                messages[oldest].1 = None;
            } else {
                messages.remove(oldest);
            }
        }
        messages.push_back((from, Some(bytes)));
        self.0.1.notify_one();
    }

    fn pop(&self) -> (Subscription, Option<Vec<u8>>) {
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
                    Some(bytes) if is_new(&bytes) => wire::decode(topic, &bytes),
                    Some(_) => continue,
                    None => Event::Malformed {
                        topic,
                        cause: "too many updates wait, so ITS OBSTACLES GO UNSEEN".into(),
                    },
                };
                driver.blocking_send(event).ok();
            }
        })?;
        Ok(())
    }
}

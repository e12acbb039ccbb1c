//! The effects of the event in hand, with a log that a flood cannot fill.

use std::time::Duration;

use rustc_hash::FxHashMap;
use wideberth_settings::Level;

use crate::effect::Effect;
use crate::job::Job;
use crate::topic::Topic;
use crate::work::Work;

/// A message is not repeated within this time.
const SILENCE: Duration = Duration::from_secs(2);
/// The most different messages within that time.
const MOST_MESSAGES: usize = 200;

#[derive(Default)]
pub(crate) struct Outbox {
    effects: Vec<Effect>,
    /// When each kind of message was last let through.
    recent: FxHashMap<String, Duration>,
    now: Duration,
    pub(crate) refused_messages: u64,
}

impl Outbox {
    pub(crate) fn set_time(&mut self, steady: Duration) {
        self.now = steady;
    }

    pub(crate) fn push(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    pub(crate) fn take(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    pub(crate) fn work(&mut self, work: Work) {
        self.push(Effect::Work(Job(work)));
    }

    pub(crate) fn discard(&mut self, memory: impl Send + 'static) {
        self.work(Work::Discard(Box::new(memory)));
    }

    pub(crate) fn log(&mut self, level: Level, message: String) {
        if self.admits(&message) {
            self.push(Effect::Log(level, message));
        }
    }

    pub(crate) fn verdict(&mut self, level: Level, message: String) {
        if self.admits(&message) {
            self.push(Effect::Verdict(level, message));
        }
    }

    pub(crate) fn refuse(&mut self, topic: Topic, cause: &str) {
        let kind = topic.message_type().rsplit('/').next().unwrap_or_default();
        self.log(Level::Error, format!("refused a bad {kind}: {cause}"));
        self.refused_messages += 1;
    }

    /// Not if a message that differs only in its figures has just been logged.
    fn admits(&mut self, message: &str) -> bool {
        self.recent.retain(|_, last| self.now < *last + SILENCE);
        // What stands before the first colon can be a robot's name, digits and all.
        let (who, rest) = message.split_once(':').unwrap_or(("", message));
        let kind: String =
            who.chars().chain(rest.chars().filter(|symbol| symbol.is_alphabetic())).collect();
        if self.recent.len() >= MOST_MESSAGES || self.recent.contains_key(&kind) {
            return false;
        }
        self.recent.insert(kind, self.now);
        true
    }
}

//! The effects of the event in hand, with a log that a flood cannot fill.

use std::panic::Location;
use std::time::Duration;

use rustc_hash::FxHashMap;
use wideberth_settings::Level;

use crate::effect::{Effect, LogSource};
use crate::job::Job;
use crate::topic::Topic;
use crate::work::Work;

/// A line is not repeated within this time, and a source that keeps talking gets one line in it.
const SILENCE: Duration = Duration::from_secs(2);
/// The lines that a source may log at once after it has been quiet.
const BURST: u32 = 10;

#[derive(Default)]
struct Allowance {
    /// When the lines so far would have been logged at one every [`SILENCE`].
    spent_until: Duration,
    last: Option<(String, Duration)>,
}

#[derive(Default)]
pub(crate) struct Outbox {
    effects: Vec<Effect>,
    allowances: FxHashMap<LogSource, Allowance>,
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

    #[track_caller]
    pub(crate) fn log(&mut self, level: Level, message: String) {
        let source = LogSource::Code(Location::caller());
        if self.admits(source, &message) {
            self.push(Effect::Log(level, message, source));
        }
    }

    /// `kind` is the answer's name.
    pub(crate) fn verdict(
        &mut self,
        robot: Option<usize>,
        kind: &'static str,
        level: Level,
        message: String,
    ) {
        if self.admits(LogSource::Verdict(robot, kind), &message) {
            self.push(Effect::Verdict(level, message));
        }
    }

    pub(crate) fn refuse(&mut self, topic: Topic, cause: &str) {
        let kind = topic.message_type().rsplit('/').next().unwrap_or_default();
        let message = format!("refused a bad {kind}: {cause}");
        if self.admits(LogSource::Topic(topic), &message) {
            self.push(Effect::Log(Level::Error, message, LogSource::Topic(topic)));
        }
        self.refused_messages += 1;
    }

    fn admits(&mut self, source: LogSource, message: &str) -> bool {
        let (now, allowance) = (self.now, self.allowances.entry(source).or_default());
        let is_a_repeat = allowance
            .last
            .as_ref()
            .is_some_and(|(last, at)| last == message && now < *at + SILENCE);
        if is_a_repeat || allowance.spent_until >= now + BURST * SILENCE {
            return false;
        }
        allowance.spent_until = allowance.spent_until.max(now) + SILENCE;
        allowance.last = Some((message.into(), now));
        true
    }
}

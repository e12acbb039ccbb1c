//! Counts for diagnostics, and a log that a flood cannot fill.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use rustc_hash::FxHashMap;
use wideberth_core::Plan;

use super::{Refusal, Service};
use crate::settings::Level;

/// Latencies are reported over this many answers.
const WINDOW: usize = 100;
/// A message is not repeated within this time.
const SILENCE: Duration = Duration::from_secs(2);
/// The most different messages within that time.
const MOST_MESSAGES: usize = 200;

#[derive(Default)]
pub(super) struct Statistics {
    plans: u64,
    failures: BTreeMap<&'static str, u64>,
    latencies: VecDeque<Duration>,
    last_failure: Option<&'static str>,
    pub(super) refused_messages: u64,
}

impl Statistics {
    pub(super) fn record(&mut self, result: &Result<Plan, Refusal>, latency: Duration) {
        self.last_failure = result.as_ref().err().map(Refusal::name);
        *self
            .last_failure
            .map_or(&mut self.plans, |name| self.failures.entry(name).or_default()) += 1;
        self.latencies.truncate(WINDOW - 1);
        self.latencies.push_front(latency);
    }
}

/// How the service is doing.
#[derive(Clone, Debug)]
pub struct Health {
    /// How much is wrong.
    pub level: Level,
    /// In a few words.
    pub summary: String,
    /// Names and values.
    pub figures: Vec<(String, String)>,
}

impl Service {
    /// Map age, plan latency and failures by cause.
    pub fn health(&self) -> Health {
        let Statistics { plans, failures, latencies, last_failure, refused_messages } =
            &self.statistics;
        let (level, summary) = match (self.costmap(), last_failure) {
            (None, _) => (Level::Warn, "waiting for a map".into()),
            (_, Some(name)) => (Level::Warn, format!("the last plan failed: {name}")),
            _ => (Level::Info, "ready".into()),
        };
        let milliseconds = |time: Duration| format!("{:.3}", time.as_secs_f64() * 1e3);
        let age = self
            .maps
            .heard_at
            .map(|heard| format!("{:.1}", self.now.steady.saturating_sub(heard).as_secs_f64()));
        let figures = [
            ("map_age_s", age.unwrap_or_default()),
            (
                "latency_mean_ms",
                milliseconds(latencies.iter().sum::<Duration>() / latencies.len().max(1) as u32),
            ),
            ("latency_max_ms", milliseconds(latencies.iter().copied().max().unwrap_or_default())),
            ("plans", plans.to_string()),
            ("in_progress", self.tasks.len().to_string()),
            ("refused_messages", refused_messages.to_string()),
        ];
        let failures =
            failures.iter().map(|(name, count)| (format!("failures.{name}"), count.to_string()));
        Health {
            level,
            summary,
            figures: figures
                .into_iter()
                .map(|(name, value)| (name.into(), value))
                .chain(failures)
                .collect(),
        }
    }
}

#[derive(Default)]
pub(super) struct Logger {
    /// When each kind of message was last let through.
    recent: FxHashMap<String, Duration>,
}

impl Logger {
    /// The message, unless one that differs only in its figures has just been logged.
    pub(super) fn admit(&mut self, now: Duration, message: String) -> Option<String> {
        self.recent.retain(|_, last| now < *last + SILENCE);
        // What stands before the first colon can be a robot's name, digits and all.
        let (who, rest) = message.split_once(':').unwrap_or(("", &message));
        let kind: String =
            who.chars().chain(rest.chars().filter(|symbol| symbol.is_alphabetic())).collect();
        if self.recent.len() >= MOST_MESSAGES || self.recent.contains_key(&kind) {
            return None;
        }
        self.recent.insert(kind, now);
        Some(message)
    }
}

//! Counts for diagnostics.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use wideberth_core::Plan;
use wideberth_settings::Level;

use crate::answer::Refusal;

/// Latencies are reported over this many answers.
const WINDOW: usize = 100;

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

/// What the other parts have to report.
pub(crate) struct Concerns {
    pub(crate) awaited: Option<String>,
    pub(crate) never_heard: Vec<String>,
    pub(crate) lost_robots: Option<String>,
    pub(crate) standing_robots: Vec<(String, String)>,
    pub(crate) map_age: Option<Duration>,
    pub(crate) in_progress: usize,
    pub(crate) refused_messages: u64,
}

#[derive(Default)]
pub(crate) struct Statistics {
    plans: u64,
    failures: BTreeMap<&'static str, u64>,
    latencies: VecDeque<Duration>,
    last_failure: Option<&'static str>,
}

impl Statistics {
    pub(crate) fn record(&mut self, result: &Result<Plan, Refusal>, latency: Duration) {
        self.last_failure = result.as_ref().err().map(Refusal::name);
        match self.last_failure {
            Some(name) => *self.failures.entry(name).or_default() += 1,
            None => self.plans += 1,
        }
        self.latencies.truncate(WINDOW - 1);
        self.latencies.push_front(latency);
    }

    pub(crate) fn health(&self, concerns: Concerns) -> Health {
        let never_heard = concerns.never_heard.join(", ");
        let warnings = [
            concerns.awaited.map(|awaited| format!("waiting for {awaited}")),
            concerns.lost_robots,
            self.last_failure.map(|name| format!("the last plan failed: {name}")),
        ];
        let gravest = warnings.into_iter().flatten().next();
        let (level, summary) =
            gravest.map_or((Level::Info, "ready".into()), |warning| (Level::Warn, warning));
        let map_age = concerns.map_age.map(|age| format!("{:.1}", age.as_secs_f64()));
        let mut figures = vec![
            ("map_age_s".into(), map_age.unwrap_or_default()),
            ("in_progress".into(), concerns.in_progress.to_string()),
            ("refused_messages".into(), concerns.refused_messages.to_string()),
            ("never_heard".into(), never_heard),
        ];
        figures.extend(self.figures());
        figures.extend(concerns.standing_robots);
        Health { level, summary, figures }
    }

    fn figures(&self) -> Vec<(String, String)> {
        let milliseconds = |time: Duration| format!("{:.3}", time.as_secs_f64() * 1e3);
        let mean = self.latencies.iter().sum::<Duration>() / self.latencies.len().max(1) as u32;
        let most = self.latencies.iter().copied().max().unwrap_or_default();
        let mut figures = vec![
            ("latency_mean_ms".into(), milliseconds(mean)),
            ("latency_max_ms".into(), milliseconds(most)),
            ("plans".into(), self.plans.to_string()),
        ];
        figures.extend(
            self.failures
                .iter()
                .map(|(name, count)| (format!("failures.{name}"), count.to_string())),
        );
        figures
    }
}

//! Tells a sensor that has fallen silent from one that is only slow.

use std::collections::VecDeque;
use std::time::Duration;

/// No sensor is silent sooner, so that a busy computer does not stop the robot.
const LEAST_PATIENCE: Duration = Duration::from_secs(5);
/// A slow sensor may miss this many of its turns.
const TURNS: u32 = 3;
const GAPS_KEPT: usize = 8;

/// When a sensor was heard. Times are arguments, on any one clock.
#[derive(Clone, Debug, Default)]
pub struct Heartbeat {
    last: Option<Duration>,
    /// The times between its latest messages.
    gaps: VecDeque<Duration>,
}

impl Heartbeat {
    /// Notes a message.
    pub fn beat(&mut self, now: Duration) {
        if let Some(gap) = self.last.replace(now).and_then(|last| now.checked_sub(last)) {
            self.gaps.truncate(GAPS_KEPT - 1);
            self.gaps.push_front(gap);
        }
    }

    /// How long it has been silent; `None` if it was never heard.
    pub fn silence(&self, now: Duration) -> Option<Duration> {
        self.last.map(|last| now.saturating_sub(last))
    }

    /// The longest silence that is usual for it. An outage does not lengthen that, since the
    /// middle one of its gaps counts.
    pub fn patience(&self) -> Duration {
        let mut gaps = Vec::from(self.gaps.clone());
        gaps.sort_unstable();
        let usual = gaps.get(gaps.len().saturating_sub(1) / 2).copied().unwrap_or_default();
        LEAST_PATIENCE.max(usual.saturating_mul(TURNS))
    }

    /// Counts its silence from `now`, after the clock has jumped back.
    pub fn rewind(&mut self, now: Duration) {
        self.last = self.last.map(|_| now);
    }
}

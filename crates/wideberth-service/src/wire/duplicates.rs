use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::time::Duration;

use super::messages::{Header, parse};

/// The second copy of a message follows the first within this time, plus a second for each
/// `BYTES_A_SECOND`.
const PATIENCE: Duration = Duration::from_secs(1);
const BYTES_A_SECOND: f64 = 20e6;

/// Makes one stream of the messages that two subscriptions hear on one topic.
///
/// A latched subscription hears no volatile publisher, and a volatile one misses what was latched
/// before it came, so a map needs both. Then most messages come twice, and either subscription
/// may skip some. A copy that was taken in again would undo what came in between.
#[derive(Debug, Default)]
pub struct Duplicates {
    /// The hashes of the messages that one subscription is ahead by, and when each came.
    unmatched: VecDeque<(u64, Duration)>,
    latched_is_ahead: bool,
    /// The stamp of the last message that was let through.
    newest: Duration,
}

impl Duplicates {
    /// Whether a message that begins with a header should be taken in. `now` only goes forward.
    pub fn is_new(&mut self, now: Duration, is_latched: bool, message: &[u8]) -> bool {
        let patience = PATIENCE + Duration::from_secs_f64(message.len() as f64 / BYTES_A_SECOND);
        self.unmatched.retain(|&(_, came)| now < came + patience);
        let hash = rustc_hash::FxBuildHasher.hash_one(message);
        let stamp = parse(message).map_or(Duration::ZERO, |header: Header| header.time());
        if is_latched != self.latched_is_ahead && !self.unmatched.is_empty() {
            if let Some(index) = self.unmatched.iter().position(|&(other, _)| other == hash) {
                self.unmatched.drain(..=index);
                return false;
            }
            if !stamp.is_zero() && stamp < self.newest {
                return false;
            }
            // If this one is older after all, the copy of the newer must be let through again.
            self.unmatched.clear();
        }
        self.latched_is_ahead = is_latched;
        self.newest = stamp;
        self.unmatched.push_back((hash, now));
        true
    }
}

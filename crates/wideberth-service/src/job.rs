use crate::event::Event;
use crate::work::{Finished, Work};

/// Work for another thread. Run it, and hand the service the event that it gives.
pub struct Job(pub(crate) Work);

/// Jobs of different lanes should not wait for each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// Taking in a map. There is one such job at a time.
    Map,
    /// Planning a path.
    Plan,
    /// Work that nothing waits for, and that may be left undone.
    Background,
}

impl Job {
    /// Where it should run.
    pub fn lane(&self) -> Lane {
        match self.0 {
            Work::Map { .. } => Lane::Map,
            Work::Plan(_) | Work::Traffic(..) => Lane::Plan,
            Work::Discard(_) => Lane::Background,
        }
    }

    /// Does the work.
    pub fn run(self) -> Option<Event> {
        self.0.run().map(|done| Event::Finished(Finished(done)))
    }
}

//! The threads that run the service's jobs.

use anyhow::Result;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::mpsc;
use wideberth_service::{Event, Job, Lane};

/// Each planning thread may come to hold four bytes a cell.
const MOST_PLAN_THREADS: usize = 64;

pub(crate) struct Workers {
    maps: ThreadPool,
    plans: ThreadPool,
    background: ThreadPool,
    done: mpsc::UnboundedSender<Event>,
}

impl Workers {
    /// There is a planning thread for each robot, even past the number of cores, so that the
    /// system shares time among long searches and none makes a short one wait.
    pub(crate) fn new(robots: usize, done: mpsc::UnboundedSender<Event>) -> Result<Self> {
        let pool = |name: &'static str, threads| {
            ThreadPoolBuilder::new()
                .num_threads(threads)
                .thread_name(move |_| name.into())
                .start_handler(|_| yield_to_requests())
                .build()
        };
        Ok(Self {
            maps: pool("maps", 0)?,
            plans: pool("plans", (robots + 4).min(MOST_PLAN_THREADS))?,
            background: pool("background", 2)?,
            done,
        })
    }

    pub(crate) fn spawn(&self, job: Job) {
        let pool = match job.lane() {
            Lane::Map => &self.maps,
            Lane::Plan => &self.plans,
            Lane::Background => &self.background,
        };
        let done = self.done.clone();
        pool.spawn(move || job.run().into_iter().for_each(|event| drop(done.send(event))));
    }
}

/// Lowers the calling thread's priority, so that busy cores do not delay an acceptance.
pub(crate) fn yield_to_requests() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(5);
}

use std::time::{Duration, Instant};

/// The same for every planner, since the best of more rounds is better by luck.
pub(crate) const ROUNDS: usize = 3;

/// The least of several timings. On a shared machine that is the one least disturbed.
pub(crate) fn best_of(rounds: usize, mut timing: impl FnMut() -> Duration) -> f64 {
    (0..rounds).map(|_| timing().as_secs_f64()).fold(f64::MAX, f64::min)
}

pub(crate) fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let began = Instant::now();
    let result = std::hint::black_box(work());
    let elapsed = began.elapsed();
    drop(result);
    elapsed
}

pub(crate) fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .expect("threads can start")
        .install(work)
}

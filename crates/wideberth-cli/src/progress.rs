use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar on standard error that shows only on a terminal, and clears itself when dropped.
pub(crate) fn bar(total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(total as u64).with_style(style).with_finish(ProgressFinish::AndClear)
}

//! Gathers edits while a job applies the last ones, and publishes the costmaps that result.

use std::time::Duration;

use wideberth_core::Change;
use wideberth_settings::Settings;

use crate::edit::{Applied, Composer, Edit, Snapshot};
use crate::effect::Effect;
use crate::outbox::Outbox;
use crate::work::Work;

/// Past this many waiting observations of one sensor its oldest is dropped.
const MOST_OBSERVATIONS: usize = 128;
/// Past this many bytes of waiting edits, the driver should stop reading until they are in.
const MOST_BYTES: usize = 64 << 20;

/// The edits that wait for the next job.
#[derive(Default)]
pub(crate) struct Edits {
    waiting: Vec<Edit>,
    /// Those that a newer one made pointless, to be freed on another thread.
    outdated: Vec<Edit>,
    bytes: usize,
    /// How many have ever been pushed.
    pub(crate) count: u64,
}

impl Edits {
    pub(crate) fn push(&mut self, edit: Edit) {
        match &edit {
            Edit::Grid { layer, .. } => self.drop_older_grids(*layer),
            Edit::Observe(new) => {
                let is_same = |edit: &Edit| matches!(edit, Edit::Observe(old) if old.0 == new.0);
                if self.waiting.iter().filter(|edit| is_same(edit)).count() >= MOST_OBSERVATIONS {
                    self.outdated.extend(self.waiting.extract_if(.., |edit| is_same(edit)).next());
                }
            }
            Edit::Robots(_) => drop(self.waiting.pop_if(|last| matches!(last, Edit::Robots(_)))),
            _ => {}
        }
        self.bytes += bytes_of(&edit);
        self.waiting.push(edit);
        self.count += 1;
    }

    /// The oldest stays, since the observations after it may have no other map to mark.
    fn drop_older_grids(&mut self, of: usize) {
        let is_grid = |edit: &Edit| matches!(edit, Edit::Grid { layer, .. } if *layer == of);
        let is_patch = |edit: &Edit| matches!(edit, Edit::Patch { layer, .. } if *layer == of);
        let is_sensed = self.waiting.iter().any(|edit| matches!(edit, Edit::Observe(_)));
        let kept = self
            .waiting
            .iter()
            .position(is_grid)
            .filter(|_| is_sensed)
            .map_or(0, |index| index + 1);
        self.outdated
            .extend(self.waiting.extract_if(kept.., |edit| is_grid(edit) || is_patch(edit)));
        self.bytes = self.waiting.iter().map(bytes_of).sum();
    }

    pub(crate) fn is_full(&self) -> bool {
        self.bytes > MOST_BYTES
    }
}

/// Of the edits whose number nothing else bounds.
fn bytes_of(edit: &Edit) -> usize {
    size_of::<Edit>()
        + match edit {
            Edit::Patch { patch, .. } => patch.cells().len(),
            Edit::Observe(seen) => size_of_val(&seen.1.hits[..]),
            _ => 0,
        }
}

/// Edits are counted as they are pushed. A plan that must see the first `n` starts once `applied`
/// has reached `n`.
pub(crate) struct Costmaps {
    pub(crate) edits: Edits,
    /// `None` while a job has it.
    composer: Option<Box<Composer>>,
    /// The number of edits that were handed to a job, and that are in the snapshot.
    submitted: u64,
    pub(crate) applied: u64,
    pub(crate) snapshot: Option<Snapshot>,
    /// Why the last job gave none.
    pub(crate) fault: Option<String>,
    is_unpublished: bool,
    published_at: Option<Duration>,
}

impl Costmaps {
    pub(crate) fn new(frame: &str) -> Self {
        Self {
            edits: Edits::default(),
            composer: Some(Box::new(Composer::new(frame))),
            submitted: 0,
            applied: 0,
            snapshot: None,
            fault: None,
            is_unpublished: false,
            published_at: None,
        }
    }

    pub(crate) fn advance(&mut self, now: Duration, settings: &Settings, outbox: &mut Outbox) {
        if !self.edits.outdated.is_empty() {
            outbox.discard(std::mem::take(&mut self.edits.outdated));
        }
        if let Some(composer) = self.composer.take_if(|_| !self.edits.waiting.is_empty()) {
            self.submitted = self.edits.count;
            self.edits.bytes = 0;
            let edits = std::mem::take(&mut self.edits.waiting);
            outbox.work(Work::Map { composer, edits, profiles: settings.costmaps() });
        }
        self.publish(now, settings, outbox);
    }

    /// Takes the layers back from their job, and says what it changed.
    pub(crate) fn finish(
        &mut self,
        composer: Box<Composer>,
        applied: Applied,
        outbox: &mut Outbox,
    ) -> Change {
        let Applied { snapshot, change, notices, fault, .. } = applied;
        self.fault = fault;
        notices.into_iter().for_each(|(level, notice)| outbox.log(level, notice));
        self.composer = Some(composer);
        self.applied = self.submitted;
        let old = std::mem::replace(&mut self.snapshot, snapshot);
        if !change.is_empty() {
            self.is_unpublished = true;
            if change.bounds().is_none() {
                outbox.discard(old);
            }
        }
        change
    }

    fn publish(&mut self, now: Duration, settings: &Settings, outbox: &mut Outbox) {
        let is_due = self.published_at.is_none_or(|last| now >= last + settings.publish_period);
        if let Some(snapshot) = self.snapshot.as_ref().filter(|_| self.is_unpublished && is_due)
            && let Some(costmap) = snapshot.costmap(&settings.profiles[0].costmap)
        {
            self.is_unpublished = false;
            self.published_at = Some(now);
            outbox
                .push(Effect::Costmap { frame: snapshot.frame.clone(), costmap: costmap.clone() });
        }
    }
}

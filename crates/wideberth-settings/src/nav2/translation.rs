//! A translation in progress, from the keys of Nav2's global costmap to the node's own.

use crate::body::CostmapBody;
use crate::field::Field;
use crate::footprint::Corners;
use crate::reader::Reader;
use crate::value::{Level, Notices, Parameters, Result, Unusable};

/// How Nav2's own costmap treats its cells, for a planner that reads them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CostmapFacts {
    /// The widest radius and the least cost scaling factor among its inflation layers.
    pub inflation: Option<[f64; 2]>,
    /// The widest `custom_inscribed_radius` among them, or 0.
    pub custom_inscribed_radius: f64,
    /// Whether it holds unknown space as free.
    pub frees_unknown: bool,
    /// Whether all of its inflation overwrites unknown cells, and not only the inscribed band.
    pub inflates_unknown: bool,
    /// Whether the user has asked a layer to erase the map's walls.
    pub erases_walls: bool,
}

/// What the parameters of Nav2's global costmap come to.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Translated {
    /// The node's own parameters that mean the same.
    pub(crate) own: Parameters,
    /// The costmap's keys that were read, defaults included.
    pub(crate) read: Parameters,
    /// The padded outline of a round robot.
    pub(crate) round_body: Option<Corners>,
    pub(crate) body: Option<CostmapBody>,
    pub(crate) facts: CostmapFacts,
    pub(crate) unusable: Vec<Unusable>,
    pub(crate) notices: Notices,
    pub(crate) unused_keys: Vec<String>,
}

pub(super) struct Translation<'a> {
    pub(super) costmap: Reader<'a>,
    pub(super) out: Translated,
    /// Layers and sources that are not run, whose own keys need no further mention.
    pub(super) skipped: Vec<String>,
}

impl Translation<'_> {
    pub(super) fn set(&mut self, ours: &str, value: &impl Field) {
        self.out.own.insert(ours.into(), value.get());
    }

    /// Gives our parameter the value of theirs.
    pub(super) fn rename<T: Field>(&mut self, theirs: &str, default: T, ours: &str) -> Result<T> {
        let value = self.costmap.one(theirs, default)?;
        self.set(ours, &value);
        Ok(value)
    }

    /// The same, where both have one name.
    pub(super) fn copy<T: Field>(&mut self, name: &str, default: T) -> Result<T> {
        self.rename(name, default, name)
    }

    pub(super) fn pass_over(&mut self, name: &str) {
        self.out.unused_keys.push(crate::value::unused_key("global_costmap", name));
    }

    pub(super) fn tell(&mut self, level: Level, text: &str) {
        self.out.notices.push((level, format!("global_costmap: {text}")));
    }
}

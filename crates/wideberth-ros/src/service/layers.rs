//! The map, its masks and the sensed obstacles, and the costmaps made from them.

use std::collections::BTreeMap;

use wideberth_core::{
    Cell, CellRect, Change, Costmap, CostmapOptions, Error, LiveMap, Occupancy, OccupancyGrid,
};

use super::sensed::{Area, Sensed, Sweep};
use crate::settings::Settings;

/// With more changed rectangles than this, composing the whole map once is less work.
const MOST_RECTS: usize = 200;

pub(super) enum Edit {
    Map {
        frame: String,
        grid: OccupancyGrid,
    },
    Patch(Cell, OccupancyGrid),
    KeepOut(usize, OccupancyGrid),
    CostMask(OccupancyGrid),
    Observe(Box<Sweep>),
    Clear(Area),
    /// The settings changed in a way that costmaps depend on.
    Settings,
}

/// The costmaps of one moment.
#[derive(Clone, Debug)]
pub(super) struct Snapshot {
    pub(super) frame: String,
    pub(super) costmaps: Vec<Costmap>,
}

impl Snapshot {
    pub(super) fn costmap(&self, options: &CostmapOptions) -> Option<&Costmap> {
        self.costmaps.iter().find(|costmap| costmap.options() == options)
    }
}

/// The service lends this to one job at a time.
#[derive(Default)]
pub(super) struct Layers {
    frame: String,
    /// The map as it arrived, and what was sensed on it.
    map: Option<(OccupancyGrid, Sensed)>,
    keep_out: BTreeMap<usize, OccupancyGrid>,
    cost_mask: Option<OccupancyGrid>,
    live: Option<LiveMap>,
}

#[derive(Default)]
pub(super) struct Applied {
    pub(super) snapshot: Option<Snapshot>,
    pub(super) change: Change,
    pub(super) warnings: Vec<String>,
}

impl Layers {
    pub(super) fn apply(&mut self, edits: Vec<Edit>, settings: &Settings) -> Applied {
        let (mut applied, mut dirty, mut all) = (Applied::default(), Vec::new(), false);
        for edit in edits {
            all |= !matches!(edit, Edit::Patch(..) | Edit::Observe(_) | Edit::Clear(_));
            self.edit(edit, &mut dirty, &mut applied);
            dirty.extend(self.map.as_mut().and_then(|(_, sensed)| sensed.touched.take()));
        }
        if let Err(error) = self.recompute(
            if all || dirty.len() > MOST_RECTS { None } else { Some(&dirty) },
            settings,
            &mut applied.change,
        ) {
            // No costmap is better than one that lacks an obstacle.
            applied.warnings.push(format!("the costmap cannot be built: {error}"));
            (self.live, applied.change) = (None, Change::everything());
        }
        applied.snapshot = self.live.as_ref().map(|live| Snapshot {
            frame: self.frame.clone(),
            costmaps: settings
                .costmaps()
                .iter()
                .filter_map(|options| live.costmap(options))
                .collect(),
        });
        applied
    }

    fn edit(&mut self, edit: Edit, dirty: &mut Vec<CellRect>, applied: &mut Applied) {
        match (edit, &mut self.map) {
            (Edit::Map { frame, grid }, old) => {
                let sensed = match old.take().filter(|_| frame == self.frame) {
                    Some((old, sensed)) if old.geometry() == grid.geometry() => sensed,
                    Some((_, sensed)) => sensed.moved_to(*grid.geometry()),
                    None => {
                        self.live = None;
                        Sensed::new(*grid.geometry())
                    }
                };
                (self.frame, self.map) = (frame, Some((grid, sensed)));
            }
            (Edit::KeepOut(source, mask), _) => drop(self.keep_out.insert(source, mask)),
            (Edit::CostMask(mask), _) => self.cost_mask = Some(mask),
            (Edit::Settings, _) => applied.change = Change::everything(),
            (Edit::Patch(corner, patch), Some((map, _))) => match map.paste(corner, &patch) {
                Ok(()) => dirty.push(CellRect {
                    xs: corner.x..corner.x + patch.geometry().width(),
                    ys: corner.y..corner.y + patch.geometry().height(),
                }),
                Err(error) => applied.warnings.push(format!("a map update was refused: {error}")),
            },
            (Edit::Observe(sweep), Some((_, sensed))) => {
                if !sensed.observe(&sweep) && !sweep.source.is_cloud {
                    let topic = &sweep.source.topic;
                    applied.warnings.push(format!("the scan on {topic} lies outside its obstacle heights, so its obstacles go unseen"));
                }
            }
            (Edit::Clear(area), Some((_, sensed))) => sensed.clear(area),
            (_, None) => {}
        }
    }

    /// Brings the costmaps up to date in `dirty`, or everywhere for `None`.
    fn recompute(
        &mut self,
        dirty: Option<&[CellRect]>,
        settings: &Settings,
        change: &mut Change,
    ) -> Result<(), Error> {
        let Some((map, sensed)) = &self.map else { return Ok(()) };
        let compose = |rect: &CellRect| {
            // A crop's origin is computed, and the whole map's must stay exactly as it is.
            let mut grid =
                if *rect == map.geometry().bounds() { map.clone() } else { map.crop(rect)? };
            settings.interpret(&mut grid);
            self.cost_mask.iter().for_each(|mask| grid.apply_costs(mask));
            self.keep_out.values().for_each(|mask| grid.apply_keep_out(mask));
            for cell in sensed
                .within(rect)
                .into_iter()
                .map(|cell| Cell::new(cell.x - rect.xs.start, cell.y - rect.ys.start))
            {
                if grid.get(cell) != Occupancy::Occupied {
                    grid.set(cell, Occupancy::Sensed);
                }
            }
            Ok::<_, Error>(grid)
        };
        let (whole, profiles) = ([map.geometry().bounds()], settings.costmaps());
        let Some(live) = self.live.as_mut().filter(|live| live.grid().geometry() == map.geometry())
        else {
            self.live = None;
            (self.live, *change) =
                (Some(LiveMap::new(compose(&whole[0])?, &profiles)?), Change::everything());
            return Ok(());
        };
        live.set_profiles(&profiles)?;
        for rect in dirty.unwrap_or(&whole) {
            change.merge(&live.patch(Cell::new(rect.xs.start, rect.ys.start), &compose(rect)?)?);
        }
        Ok(())
    }
}

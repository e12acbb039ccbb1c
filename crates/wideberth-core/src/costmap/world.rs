use std::sync::{Arc, OnceLock};

use super::bans::Bans;
use super::field::DistanceField;
use super::inflation::Inflation;
use super::options::CostmapOptions;
use crate::Error;
use crate::map::{Cell, CellRect, OccupancyGrid};
use crate::zones::ZoneMap;

/// One map with all that is derived from it: a distance field for each meaning of unknown
/// space in use, and an inflation for each set of options.
#[derive(Clone, Debug)]
pub(crate) struct World {
    /// With the keep-out zones of `site` on it.
    pub(crate) grid: OccupancyGrid,
    pub(crate) zone_map: Arc<ZoneMap>,
    pub(crate) bans: Arc<Bans>,
    pub(crate) strict_bans: Arc<OnceLock<Bans>>,
    /// Indexed by whether unknown space blocks.
    pub(crate) fields: [Option<DistanceField>; 2],
    pub(crate) inflations: Vec<Inflation>,
}

impl World {
    pub(crate) fn new(
        mut grid: OccupancyGrid,
        profiles: &[CostmapOptions],
        zone_map: ZoneMap,
    ) -> Result<Self, Error> {
        zone_map.paint_keep_out(&mut grid, Cell::new(0, 0));
        let bans = Arc::new(Bans::new(&zone_map, grid.geometry(), false));
        let mut world = Self {
            grid,
            zone_map: Arc::new(zone_map),
            bans,
            strict_bans: Arc::default(),
            fields: [None, None],
            inflations: Vec::new(),
        };
        world.set_profiles(profiles)?;
        Ok(world)
    }

    pub(crate) fn position(&self, options: &CostmapOptions) -> Option<usize> {
        self.inflations.iter().position(|inflation| inflation.options == *options)
    }

    /// Holds an inflation for each of `profiles` and no other. On an error nothing changes.
    pub(crate) fn set_profiles(&mut self, profiles: &[CostmapOptions]) -> Result<(), Error> {
        let resolution = self.grid.geometry().resolution();
        profiles.iter().try_for_each(|options| options.validate_for(resolution))?;
        self.inflations.retain(|inflation| profiles.contains(&inflation.options));
        for blocks in [false, true] {
            let users =
                || profiles.iter().filter(move |options| options.unknown_blocks() == blocks);
            let slot = &mut self.fields[usize::from(blocks)];
            let Some(cap) = users().map(|options| options.cap(resolution)).max() else {
                *slot = None;
                continue;
            };
            if slot.as_ref().is_some_and(|field| field.cap < cap) {
                *slot = None;
                self.inflations.retain(|inflation| inflation.options.unknown_blocks() != blocks);
            }
            let field = slot.get_or_insert_with(|| DistanceField::new(&self.grid, blocks, cap));
            for options in users() {
                if !self.inflations.iter().any(|inflation| inflation.options == *options) {
                    self.inflations.push(Inflation::new(
                        &self.grid,
                        field,
                        &self.zone_map,
                        &self.bans,
                        options,
                    ));
                }
            }
        }
        Ok(())
    }

    /// Recomputes what depends on the cells `changed`, which the grid already holds.
    pub(crate) fn refresh(&mut self, changed: &[CellRect]) {
        for field in self.fields.iter_mut().flatten() {
            // Every window of the field must be right before an inflation reads across them.
            changed.iter().for_each(|rect| field.update(&self.grid, &rect.padded()));
            for inflation in &mut self.inflations {
                if inflation.options.unknown_blocks() == field.unknown_blocks {
                    changed
                        .iter()
                        .for_each(|rect| inflation.update(&self.grid, field, &rect.padded()));
                }
            }
        }
    }
}

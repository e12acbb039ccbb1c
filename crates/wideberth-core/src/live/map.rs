use std::borrow::Cow;
use std::sync::Arc;

use super::change::{Change, Differences};
use crate::costmap::world::World;
use crate::zones::ZoneMap;
use crate::{Cell, Costmap, CostmapOptions, Error, OccupancyGrid, Zones};

/// A map that changes, with a costmap for each robot. One distance field serves all radii.
///
/// An update recomputes only a window around what changed, and equals a rebuild bit for bit.
/// A [`Costmap`] that was handed out never changes. While one is held, the map works on a second
/// copy and catches the first up later, so it is copied in full only if both are held.
pub struct LiveMap {
    current: Arc<World>,
    /// The snapshot before, and what it has missed.
    retired: Option<(Arc<World>, Change)>,
    /// The map as it was given, if keep-out zones hide some of it.
    bare: Option<OccupancyGrid>,
}

impl std::fmt::Debug for LiveMap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LiveMap").field("geometry", self.grid().geometry()).finish_non_exhaustive()
    }
}

impl LiveMap {
    /// Inflates `grid` for each of `profiles`.
    pub fn new(grid: OccupancyGrid, profiles: &[CostmapOptions]) -> Result<Self, Error> {
        Self::with_zones(grid, profiles, &Zones::default())
    }

    /// The same under the rules of a site, which keep their place whatever becomes of the map.
    pub fn with_zones(
        grid: OccupancyGrid,
        profiles: &[CostmapOptions],
        zones: &Zones,
    ) -> Result<Self, Error> {
        let zone_map = ZoneMap::new(zones, grid.geometry());
        let bare = zone_map.has_keep_out().then(|| grid.clone());
        Ok(Self { current: Arc::new(World::new(grid, profiles, zone_map)?), retired: None, bare })
    }

    /// Takes other zones. The costmaps are made anew, but the change holds only the zones that differ.
    pub fn set_zones(&mut self, zones: &Zones) -> Result<Change, Error> {
        let old = self.current.zone_map.zones.clone();
        if old != *zones {
            let grid = self.bare.as_ref().unwrap_or(self.grid()).clone();
            *self = Self::with_zones(grid, &self.profiles(), zones)?;
        }
        Ok(Change::between(&old, zones, self.grid().geometry()))
    }

    pub(super) fn profiles(&self) -> Vec<CostmapOptions> {
        self.current.inflations.iter().map(|inflation| inflation.options.clone()).collect()
    }

    /// The map as it is now.
    pub fn grid(&self) -> &OccupancyGrid {
        &self.current.grid
    }

    /// The newest snapshot for `options`, if they are among the profiles.
    pub fn costmap(&self, options: &CostmapOptions) -> Option<Costmap> {
        let profile = self.current.position(options)?;
        Some(Costmap::of(Arc::clone(&self.current), profile))
    }

    /// Keeps costmaps for `profiles` and no others. On an error nothing changes.
    pub fn set_profiles(&mut self, profiles: &[CostmapOptions]) -> Result<(), Error> {
        let held = &self.current.inflations;
        if held.iter().all(|inflation| profiles.contains(&inflation.options))
            && profiles.iter().all(|options| self.current.position(options).is_some())
        {
            return Ok(());
        }
        self.retired = None;
        Arc::make_mut(&mut self.current).set_profiles(profiles)
    }

    /// Takes a whole new map. If it lies where the old one did, only the differences cost time.
    pub fn replace(&mut self, grid: OccupancyGrid) -> Result<Change, Error> {
        if grid.geometry() == self.grid().geometry() {
            return self.patch(Cell::new(0, 0), &grid);
        }
        *self = Self::with_zones(grid, &self.profiles(), &self.current.zone_map.zones)?;
        Ok(Change::everything())
    }

    /// Overwrites a rectangle, as [`OccupancyGrid::paste`] does. On an error nothing changes.
    pub fn patch(&mut self, corner: Cell, patch: &OccupancyGrid) -> Result<Change, Error> {
        let rect = self.grid().patch_rect(corner, patch)?;
        let mut patch = Cow::Borrowed(patch);
        if let Some(bare) = &mut self.bare {
            bare.paste(corner, &patch)?;
            self.current.zone_map.paint_keep_out(patch.to_mut(), corner);
        }
        let mut differences = Differences::default();
        for y in rect.ys {
            differences.compare(
                corner.x,
                y,
                &self.grid().row(y)[rect.xs.clone()],
                patch.row(y - corner.y),
            );
        }
        let change = differences.into_change();
        if !change.is_empty() {
            let world = self.writable();
            world.grid.paste(corner, &patch)?;
            world.refresh(&change.rects);
            if let Some((_, missed)) = &mut self.retired {
                missed.merge(&change);
            }
        }
        Ok(change)
    }

    /// The current world, which no reader holds.
    fn writable(&mut self) -> &mut World {
        if Arc::get_mut(&mut self.current).is_none() {
            let reused = self.retired.take().and_then(|(mut retired, missed)| {
                catch_up(Arc::get_mut(&mut retired)?, &self.current, &missed);
                Some(retired)
            });
            let own = reused.unwrap_or_else(|| Arc::new(World::clone(&self.current)));
            self.retired = Some((std::mem::replace(&mut self.current, own), Change::default()));
        }
        Arc::make_mut(&mut self.current)
    }
}

fn catch_up(retired: &mut World, current: &World, missed: &Change) {
    for rect in &missed.rects {
        for y in rect.ys.clone() {
            retired.grid.row_mut(y)[rect.xs.clone()]
                .copy_from_slice(&current.grid.row(y)[rect.xs.clone()]);
        }
    }
    retired.refresh(&missed.rects);
}

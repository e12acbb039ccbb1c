//! New settings for a service that runs.

use wideberth_settings::{Robot, Settings, SettingsError, Value};

use super::Service;
use crate::edit::Edit;
use crate::effect::{Effect, LogSource};
use crate::tasks::Owner;

impl Service {
    /// Changes all of these parameters, or none. The next event acts on the change.
    pub fn change_settings(
        &mut self,
        changes: impl IntoIterator<Item = (String, Value)>,
    ) -> Result<(), SettingsError> {
        self.adopt(self.settings.changed(changes)?)
    }

    /// The same for parameters of Nav2's global costmap.
    pub fn change_costmap_settings(
        &mut self,
        changes: impl IntoIterator<Item = (String, Value)>,
    ) -> Result<(), SettingsError> {
        self.adopt(self.settings.changed_costmap(changes)?)
    }

    /// Switches one of the settings' layers or filters on or off.
    pub fn enable_layer(&mut self, name: &str, enabled: bool) -> Result<(), SettingsError> {
        self.adopt(self.settings.changed_either(&format!("{name}.enabled"), Value::Bool(enabled))?)
    }

    pub(super) fn adopt(&mut self, new: Settings) -> Result<(), SettingsError> {
        self.grids.maps(&new).try_for_each(|geometry| new.fit(geometry))?;
        let old = std::mem::replace(&mut self.settings, new);
        let heard = old.log_lines();
        for (level, line) in
            self.settings.log_lines().into_iter().filter(|line| !heard.contains(line))
        {
            self.outbox.push(Effect::Log(level, line, LogSource::Settings));
        }
        let of_costmaps =
            |all: &Settings| (all.costmaps(), all.layers.clone(), all.filters.clone(), all.window);
        if of_costmaps(&old) != of_costmaps(&self.settings) {
            self.costmaps.edits.push(self.grids.configuration(&self.settings));
        }
        if old.profiles[0].map.margin != self.settings.profiles[0].map.margin {
            self.costmaps.edits.push(Edit::Margin(self.settings.profiles[0].map.margin));
        }
        if old.robots[0].outline != self.settings.robots[0].outline {
            self.is_footprint_lost = false;
        }
        self.regroup(&old);
        Ok(())
    }

    /// Follows the settings' robots. One that keeps its name keeps its goal, its pose and its path.
    fn regroup(&mut self, old: &Settings) {
        let earlier = |name: &String| old.robots.iter().position(|robot| robot.name == *name);
        let origins: Vec<Option<usize>> =
            self.settings.robots.iter().map(|robot| earlier(&robot.name)).collect();
        let is_reordered = !origins.iter().copied().eq((0..old.robots.len()).map(Some));
        if let Some(coordination) =
            self.coordination.as_mut().filter(|_| old.robots != self.settings.robots)
        {
            coordination.regroup(&self.settings, &origins);
        }
        if is_reordered {
            (0..old.robots.len()).for_each(|robot| self.tasks.cancel(Owner::Robot(robot)));
        }
        let kept = origins
            .iter()
            .map(|origin| origin.map(|origin| std::mem::take(&mut self.robots[origin])));
        self.robots = kept
            .enumerate()
            .map(|(index, robot)| robot.unwrap_or_default().moved_to(index))
            .collect();
        self.poses.initial =
            origins.iter().map(|origin| self.poses.initial[(*origin)?].take()).collect();
        for (robot, origin) in origins.into_iter().enumerate() {
            if origin.is_some_and(|origin| {
                plans_otherwise(&old.robots[origin], &self.settings.robots[robot])
            }) {
                self.plan_afresh(robot);
            } else if is_reordered {
                self.replan(robot);
            }
        }
    }
}

/// Whether a path for the one may be no path for the other. A new time limit changes none.
fn plans_otherwise(old: &Robot, new: &Robot) -> bool {
    let mut old = old.clone();
    old.profile.plan.timeout = new.profile.plan.timeout;
    old != *new
}

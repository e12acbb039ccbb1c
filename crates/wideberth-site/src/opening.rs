//! From a map or a site file, and what the user gives beside it, to a [`Setup`].

use std::path::Path;
use std::sync::Arc;

use wideberth_core::Zones;
use wideberth_map::{MapFile, read_map};
use wideberth_settings::{Level, Parameters, Profile, SiteFile};

use crate::error::{Error, Result};
use crate::setup::{Kinds, Setup, Sources};

impl Kinds {
    fn profile(&self, name: Option<&str>) -> Result<Profile> {
        let mut profile = match name {
            Some(name) => (self.plain.for_case(&[self.site.kind(name)?]))
                .map_err(|error| error.in_file(&self.site.path, None))?,
            None => self.plain.profile.clone(),
        };
        if !self.options.is_empty() {
            profile.apply(&self.options)?;
        }
        Ok(profile)
    }
}

impl Setup {
    /// The robot of a row of a table: one of the site's `robots` or else its own, with some `options` changed.
    /// Where there are no `robots`, a name only says whose row it is.
    pub fn for_row(&self, robot: Option<&str>, options: &Parameters) -> Result<Profile> {
        let kinds =
            self.kinds.as_ref().filter(|kinds| robot.is_some() && !kinds.site.robots.is_empty());
        let profile = kinds.map_or(Ok(self.profile.clone()), |kinds| kinds.profile(robot))?;
        self.changed(profile, std::slice::from_ref(options))
    }

    /// Reads a map or a site. `tell` hears what there is to say of a parameter file.
    pub fn open(path: &Path, sources: &Sources, tell: impl FnMut(Level, String)) -> Result<Self> {
        if !SiteFile::is_one(path) {
            return Self::new(read_map(path)?, sources, tell);
        }
        let site = SiteFile::read(path)?;
        Self::of_site(&site, site.read_map()?, site.read_rules()?, sources, tell)
    }

    /// `map` and `rules` are the site's. The options of `sources` win over its robot's, and the zones
    /// of both hold.
    pub fn of_site(
        site: &SiteFile,
        map: MapFile,
        rules: Zones,
        sources: &Sources,
        tell: impl FnMut(Level, String),
    ) -> Result<Self> {
        let mask = |name: &str, given: &Option<_>, own: &Option<_>| match (given, own) {
            (Some(_), Some(_)) => Err(Error::Refused(format!(
                "{} has a `{name}` mask of its own, and only one can be used",
                site.path.display()
            ))),
            _ => Ok(given.clone().or(own.clone())),
        };
        let own = Sources {
            options: site.robot.clone(),
            robot: None,
            params: sources.params.clone().or(site.params.clone()),
            zones: sources.zones.clone(),
            rules: rules.joined(&sources.rules)?,
            replaces_zones_of_params: site.zone_file.is_some(),
            keep_out: mask("keep_out", &sources.keep_out, &site.keep_out)?,
            cost_mask: mask("cost_mask", &sources.cost_mask, &site.cost_mask)?,
        };
        let plain = Self::new(map, &own, tell).map_err(|error| error.in_file(&site.path, None))?;
        let mut setup = plain.clone();
        let kinds = Kinds { site: site.clone(), plain, options: sources.options.clone() };
        setup.adopt(setup.changed(kinds.profile(sources.robot.as_deref())?, &[])?);
        setup.kinds = Some(Arc::new(kinds));
        Ok(setup)
    }
}

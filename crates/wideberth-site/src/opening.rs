//! From a map or a site file, and what the user gives beside it, to a [`Setup`].

use std::path::Path;

use wideberth_core::Zones;
use wideberth_map::{MapFile, read_map};
use wideberth_settings::{Level, SiteFile};

use crate::error::{Error, Result};
use crate::setup::{Setup, Sources};

impl Setup {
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
        let mut setup =
            Self::new(map, &own, tell).map_err(|error| error.in_file(&site.path, None))?;
        if let Some(name) = &sources.robot {
            let kind = setup.for_case(&[site.kind(name)?]);
            setup.adopt(kind.map_err(|error| error.in_file(&site.path, None))?);
        }
        setup.adopt(setup.with(&sources.options)?);
        Ok(setup)
    }
}

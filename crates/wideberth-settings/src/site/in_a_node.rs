//! What the parameter `site` adds to those of the node or the plugin.

use std::sync::Arc;

use super::file::SiteFile;
use crate::options::{Scope, planner_rows};
use crate::reader::{Reader, key};
use crate::value::{Level, Notices, Parameters, Result, SettingsError, Value};
use crate::{footprint, wiring};

pub(crate) const SITE: &str = "site";

/// Puts the site's robot and files among the parameters, and gives what the user should hear of that.
/// `cached` is the site that was last read, and is read again only under another name.
pub(crate) fn add_site(
    parameters: &mut Parameters,
    cached: &mut Option<Arc<SiteFile>>,
) -> Result<Notices> {
    let path = wiring::file(&Reader::new(parameters).text(SITE, "")?);
    if path != cached.as_ref().map(|site| site.path.clone()) {
        let site = path.map(|path| SiteFile::read(&path)).transpose();
        *cached = site.map_err(|error| SettingsError(error.to_string()))?.map(Arc::new);
    }
    let Some(site) = cached else { return Ok(Notices::new()) };
    let mut notices = add_robot(parameters, site)?;
    add_files(parameters, site)?;
    if let Some(path) = &site.params {
        let path = path.display();
        notices.push((Level::Info, format!("the site's `params`, {path}, are read only offline")));
    }
    Ok(notices)
}

/// The site's options win, but never make the robot smaller than the parameters have it.
fn add_robot(parameters: &mut Parameters, site: &SiteFile) -> Result<Notices> {
    let profiles = Reader::new(parameters).names("planner_plugins", &["GridBased"])?;
    let mut notices = Notices::new();
    for row in planner_rows().filter(|row| row.scope != Scope::Offline) {
        let Some(ours) = site.robot.get(row.name) else { continue };
        let of_profiles = profiles.iter().map(|profile| key(profile, row.name));
        let of_profiles: Vec<_> =
            of_profiles.filter(|name| parameters.contains_key(name)).collect();
        for name in [row.name.to_owned()].into_iter().chain(of_profiles) {
            let theirs = parameters.get(&name);
            let stays = match row.name {
                "radius" | "footprint_padding" | "turning_radius" => {
                    theirs.and_then(Value::number) > ours.number()
                }
                "footprint" if corners(ours).is_empty() => true,
                "footprint"
                    if theirs
                        .map(corners)
                        .is_some_and(|own| !own.is_empty() && own != corners(ours)) =>
                {
                    return Err(SettingsError(format!(
                        "`{name}` and the site {} have different footprints; give only one",
                        site.path.display()
                    )));
                }
                _ => false,
            };
            match theirs.filter(|_| stays) {
                Some(theirs) if row.name != "footprint" => notices.push((
                    Level::Warn,
                    format!("`{name}` is {theirs}, and holds since the site's {ours} is less"),
                )),
                Some(_) => {}
                None => drop(parameters.insert(name, ours.clone())),
            }
        }
    }
    Ok(notices)
}

fn corners(value: &Value) -> footprint::Corners {
    let text = if let Value::Text(text) = value { text.clone() } else { value.to_string() };
    footprint::parse(&text).unwrap_or_default()
}

/// The node loads the site's map only if nothing says where else a map comes from.
fn add_files(parameters: &mut Parameters, site: &SiteFile) -> Result<()> {
    let mut reader = Reader::new(parameters);
    let has_another_map = reader.one("nav2", false)?
        || !reader.text("map_file", "")?.is_empty()
        || !reader.text("costmap_topic", "")?.is_empty()
        || reader.text("map_topic", "map")? != "map";
    let map = site.map.clone().filter(|_| !has_another_map);
    for (name, path) in
        [("map_file", &map), ("keep_out", &site.keep_out), ("cost_mask", &site.cost_mask)]
    {
        let Some(path) = path else { continue };
        let own = wiring::file(&Reader::new(parameters).text(name, "")?);
        if own.is_some_and(|own| own.canonicalize().ok() != path.canonicalize().ok()) {
            let site = site.path.display();
            return Err(SettingsError(format!(
                "both `{name}` and the site {site} name a mask; keep one"
            )));
        }
        parameters.insert(name.into(), Value::Text(path.to_string_lossy().into()));
    }
    Ok(())
}

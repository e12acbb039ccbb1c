//! A site's zones as the masks of Nav2's filters, with the parameters that load them.

use std::path::{Path, PathBuf};

use serde_json::Value;
use wideberth_core::{Occupancy, ZoneKind};
use wideberth_map::{write_atomically, write_map};

use crate::error::{Error, Result};
use crate::setup::Setup;

const MASKS: [&str; 2] = ["keepout_mask", "speed_mask"];
const PARAMETERS: &str = "filters.yaml";

/// The files that [`write_masks`] puts in a folder, the parameters last.
pub fn mask_files(folder: &Path) -> Vec<PathBuf> {
    let masks =
        MASKS.into_iter().flat_map(|name| ["yaml", "pgm"].map(|ending| format!("{name}.{ending}")));
    masks.chain([PARAMETERS.into()]).map(|name| folder.join(name)).collect()
}

/// Writes both masks, empty or not, so that none of an earlier run is left in force. The `folder` must
/// be there. It gives the numbers of keep-out and of slow zones.
pub fn write_masks(setup: &Setup, folder: &Path) -> Result<[usize; 2]> {
    let mut keep_out = setup.build_costmap()?.grid().clone();
    let geometry = *keep_out.geometry();
    if geometry.origin().yaw != 0.0 {
        return Err(Error::Refused("the map's origin has a yaw, which Nav2's filters ignore, so the masks would lie elsewhere than the zones".into()));
    }
    keep_out.remap(
        |cell| if cell == Occupancy::KeepOut { Occupancy::Occupied } else { Occupancy::Free },
    );
    let drawn = setup.zones.keep_out_mask(geometry);
    geometry
        .bounds()
        .cells()
        .filter(|&cell| drawn.get(cell) != Occupancy::Free)
        .for_each(|cell| keep_out.set(cell, Occupancy::Occupied));
    let (speeds, unit) = setup.zones.speed_mask(geometry, setup.costmap.robot.enclosing_radius());
    let folder =
        std::path::absolute(folder).map_err(|error| wideberth_map::Error::new(folder, error))?;
    let [keep_out_file, speed_file] = MASKS.map(|name| folder.join(format!("{name}.yaml")));
    write_map(&keep_out_file, &keep_out)?;
    write_map(&speed_file, &speeds)?;
    let [keep_out_file, speed_file] =
        [keep_out_file, speed_file].map(|path| Value::from(path.to_string_lossy()));
    let text = format!(
        r#"# Merge this into Nav2's parameters, and start the four servers under a lifecycle manager.
keepout_filter_mask_server:
  ros__parameters: {{yaml_filename: {keep_out_file}, topic_name: /keepout_filter_mask}}
keepout_costmap_filter_info_server:
  ros__parameters: {{type: 0, base: 0.0, multiplier: 1.0, filter_info_topic: /keepout_costmap_filter_info, mask_topic: /keepout_filter_mask}}
speed_filter_mask_server:
  ros__parameters: {{yaml_filename: {speed_file}, topic_name: /speed_filter_mask}}
speed_costmap_filter_info_server:
  ros__parameters: {{type: 2, base: 0.0, multiplier: {unit:.6}, filter_info_topic: /speed_costmap_filter_info, mask_topic: /speed_filter_mask}}
local_costmap:
  local_costmap:
    ros__parameters:
      filters: [keepout_filter]
      keepout_filter: {{plugin: "nav2_costmap_2d::KeepoutFilter", filter_info_topic: /keepout_costmap_filter_info}}
global_costmap:
  global_costmap:
    ros__parameters:
      filters: [keepout_filter, speed_filter]
      keepout_filter: {{plugin: "nav2_costmap_2d::KeepoutFilter", filter_info_topic: /keepout_costmap_filter_info}}
      speed_filter: {{plugin: "nav2_costmap_2d::SpeedFilter", filter_info_topic: /speed_costmap_filter_info, speed_limit_topic: /speed_limit}}
controller_server:
  ros__parameters: {{speed_limit_topic: /speed_limit}}
"#
    );
    write_atomically(&folder.join(PARAMETERS), text.as_bytes())?;
    let count = |is_wanted: fn(ZoneKind) -> bool| {
        setup.zones.iter().filter(|zone| is_wanted(zone.kind())).count()
    };
    Ok([count(|kind| kind == ZoneKind::KeepOut), count(|kind| matches!(kind, ZoneKind::Slow(_)))])
}

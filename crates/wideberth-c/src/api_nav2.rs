//! The functions that C calls for a planner in Nav2. As in `api.rs`, their comments are those of the header.

use std::ffi::c_char;
use std::time::Duration;

use wideberth_core::OccupancyGrid;
use wideberth_settings::CostmapRobot;

use crate::boundary::{Planner, guarded, null, replacing_map, slice, text, texts};
use crate::inflation::Inflation;
use crate::mirror::Costs;
use crate::status::{Fault, Result, Status};
use crate::types::{Costmap, Geometry, Input, Node, Pose, Setting, ZoneMask};

/// For a planner in Nav2: replaces all parameters of one of Nav2's nodes. A list has spaces between
/// its items. They come into force with the next options or costmap, even if they are refused now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_set_parameters(
    planner: *mut Planner,
    node: Node,
    parameters: *const Setting,
    count: usize,
) -> Status {
    guarded(unsafe { planner.as_mut() }, |engine| {
        engine.set_parameters(node, &unsafe { texts(parameters, count) }?).map(|()| String::new())
    })
}

/// For a planner in Nav2: takes the costmap and its robot. It only copies what has changed, so call
/// it under the costmap's lock, and plan outside. After an error the planner has no map.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_set_costmap(
    planner: *mut Planner,
    costmap: *const Costmap,
) -> Status {
    unsafe { wideberth_set_layered_costmap(planner, costmap, &std::ptr::null(), 1) }
}

/// The same, with the costs of each layer that marks obstacles of its own, or NULL for one that
/// keeps none. They tell an obstacle inside a keep-out zone from the zone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_set_layered_costmap(
    planner: *mut Planner,
    costmap: *const Costmap,
    layers: *const *const u8,
    layer_count: usize,
) -> Status {
    replacing_map(unsafe { planner.as_mut() }, |engine| {
        let given = unsafe { costmap.as_ref() }.ok_or_else(|| null("costmap"))?;
        let geometry = given.geometry.checked()?;
        let grid =
            |name, costs| unsafe { slice(name, costs, geometry.width() * geometry.height()) };
        let inflation = Inflation {
            inscribed_radius: given.inscribed_radius,
            radius: given.inflation_radius,
            scaling: given.cost_scaling_factor,
        };
        let layers = unsafe { slice("layers", layers, layer_count) }?;
        let costs = Costs {
            geometry,
            inflation,
            all: grid("costs", given.costs)?,
            static_layer: grid("map_costs", given.map_costs).ok(),
            marking_layers: &layers.iter().map(|&own| grid("layers", own).ok()).collect::<Vec<_>>(),
        };
        let corners = unsafe { slice("footprint", given.footprint, given.footprint_size) }?;
        let mut robot = CostmapRobot::default();
        robot.footprint = corners.iter().map(|corner| [corner.x, corner.y]).collect();
        robot.padding = given.footprint_padding;
        robot.inflation = (inflation.radius > 0.0).then_some([inflation.radius, inflation.scaling]);
        engine.set_costmap(&costs, robot)
    })
}

/// Describes the topics that the costmap's parameters name, counted from 0. False past the last one.
/// Report what comes on them with the next four functions, before you give the costmap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_describe_input(
    planner: *mut Planner,
    index: usize,
    input: *mut Input,
) -> bool {
    let Some(planner) = unsafe { planner.as_mut() }.filter(|_| !input.is_null()) else {
        return false;
    };
    let Some(wanted) = planner.engine.options().wanted_inputs().get(index).cloned() else {
        return false;
    };
    planner.lent.clear();
    let described = Input {
        kind: wanted.kind,
        topic: planner.lend(&wanted.topic),
        is_latched: wanted.is_latched,
        has_updates: wanted.has_updates,
        sensor_frame: planner.lend(&wanted.sensor_frame),
    };
    unsafe { input.write(described) };
    true
}

/// Takes the map on `topic`, or the mask that it announces. One that is malformed is waited for again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_hear_grid(
    planner: *mut Planner,
    topic: *const c_char,
    geometry: Geometry,
    values: *const i8,
    count: usize,
) -> Status {
    guarded(unsafe { planner.as_mut() }, |engine| {
        let values = unsafe { slice("values", values, count) }?;
        let grid = geometry.checked().and_then(|cells| OccupancyGrid::new(cells, values.to_vec()));
        engine.inputs().hear_grid(
            unsafe { text("topic", topic) }?,
            grid.map_err(|error| format!("the last one was refused ({error})")),
        );
        Ok(String::new())
    })
}

/// Says that the last grid is out of date, and why, so that it is waited for again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_lose_grid(
    planner: *mut Planner,
    topic: *const c_char,
    cause: *const c_char,
) -> Status {
    guarded(unsafe { planner.as_mut() }, |engine| {
        let cause = unsafe { text("cause", cause) }?;
        engine.inputs().hear_grid(unsafe { text("topic", topic) }?, Err(cause.into()));
        Ok(String::new())
    })
}

/// Says where the frame of that grid lies in the costmap's frame. NULL says that TF does not know.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_place_grid(
    planner: *mut Planner,
    topic: *const c_char,
    frame: *const Pose,
) -> Status {
    guarded(unsafe { planner.as_mut() }, |engine| {
        let frame =
            unsafe { frame.as_ref() }.map(|at| wideberth_core::Pose::new(at.x, at.y, at.yaw));
        engine
            .inputs()
            .place_grid(unsafe { text("topic", topic) }?, frame.filter(|at| at.is_finite()));
        Ok(String::new())
    })
}

/// Notes a sensor's message that came at `seconds`, with the sensor's height in the costmap's frame and
/// the radians by which it is tilted. The height is NaN if TF could not place the message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_hear_sensor(
    planner: *mut Planner,
    topic: *const c_char,
    seconds: f64,
    height: f64,
    tilt: f64,
) -> Status {
    guarded(unsafe { planner.as_mut() }, |engine| {
        let place = height.is_finite().then_some([height, tilt]);
        engine.inputs().hear_sensor(unsafe { text("topic", topic) }?, time(seconds)?, place);
        Ok(String::new())
    })
}

/// Gives `WIDEBERTH_STATUS_TIMEOUT`, and names them, if inputs are missing at `seconds`. Plans fail
/// in the same way until a later call finds them all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_check_inputs(planner: *mut Planner, seconds: f64) -> Status {
    guarded(unsafe { planner.as_mut() }, |engine| {
        engine.set_time(time(seconds)?);
        engine.check_inputs().map(|()| String::new())
    })
}

/// The next mask that should be published for Nav2's filters, or false. Each comes again when the
/// zones, the robot or the costmap's cells have changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_next_zone_mask(
    planner: *mut Planner,
    mask: *mut ZoneMask,
) -> bool {
    let Some(planner) = unsafe { planner.as_mut() }.filter(|_| !mask.is_null()) else {
        return false;
    };
    let Some(next) = planner.engine.next_zone_mask() else { return false };
    planner.lent_values = next.values;
    let described = ZoneMask {
        geometry: (&next.geometry).into(),
        values: planner.lent_values.as_ptr(),
        speed_unit: next.speed_unit.unwrap_or(0.0),
    };
    unsafe { mask.write(described) };
    true
}

/// The TF frame of the site's place with this index, or NULL past the last. It writes the place's
/// pose. The name is valid until the next call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_place(
    planner: *mut Planner,
    index: usize,
    pose: *mut Pose,
) -> *const c_char {
    let planner = unsafe { planner.as_mut() }.filter(|_| !pose.is_null());
    let Some(planner) = planner else { return std::ptr::null() };
    let Some(station) = planner.engine.station(index) else { return std::ptr::null() };
    unsafe {
        pose.write(Pose {
            x: station.pose.position.x,
            y: station.pose.position.y,
            yaw: station.pose.yaw,
        })
    };
    planner.lent.clear();
    planner.lend(&station.frame())
}

fn time(seconds: f64) -> Result<Duration> {
    Duration::try_from_secs_f64(seconds)
        .map_err(|_| Fault::invalid(format!("{seconds} is no time")))
}

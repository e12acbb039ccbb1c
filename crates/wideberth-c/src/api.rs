//! The functions that C calls. Their comments are those of the header, whose opening holds the
//! rules for pointers that make them safe.

use std::ffi::{c_char, c_void};
use std::panic::catch_unwind;
use std::ptr;

use wideberth_core::{Cancel, OccupancyGrid};
use wideberth_map::MapFile;
use wideberth_settings::Level;

use crate::boundary::{Path, Planner, guarded, null, replacing_map, slice, text, texts};
use crate::engine::Engine;
use crate::options::Options;
use crate::status::Status;
use crate::types::{Description, Geometry, Pose, Setting, ShouldStop};

/// A planner with the command line's defaults, and no map. Its paths do not depend on earlier ones.
#[unsafe(no_mangle)]
pub extern "C" fn wideberth_planner_new() -> *mut Planner {
    Planner::into_handle(Engine::default())
}

/// A planner with the defaults of the Nav2 plugin, which messages call `name`. It stays on its last
/// route to a goal. NULL if `name` cannot be a plugin's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_planner_new_for_nav2(name: *const c_char) -> *mut Planner {
    let options = catch_unwind(|| Options::for_nav2(unsafe { text("name", name) }?));
    match options {
        Ok(Ok(options)) => Planner::into_handle(Engine::new(options)),
        _ => ptr::null_mut(),
    }
}

/// Frees a planner. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_planner_free(planner: *mut Planner) {
    if !planner.is_null() {
        drop(unsafe { Box::from_raw(planner) });
    }
}

/// What the last call that gave a status has to say: the cause of its failure, or a path's figures.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_message(planner: *const Planner) -> *const c_char {
    unsafe { planner.as_ref() }.map_or(c"`planner` is NULL", |planner| &planner.message).as_ptr()
}

/// The next thing that the user should hear about the options or the map, or NULL.
/// `is_warning` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_next_notice(
    planner: *mut Planner,
    is_warning: *mut bool,
) -> *const c_char {
    let Some(planner) = (unsafe { planner.as_mut() }) else { return ptr::null() };
    let Some((level, notice)) = planner.engine.next_notice() else { return ptr::null() };
    if !is_warning.is_null() {
        unsafe { is_warning.write(level != Level::Info) };
    }
    planner.lent.clear();
    planner.lend(&notice)
}

/// Describes the options, counted from 0. False past the last one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_describe_option(
    planner: *mut Planner,
    index: usize,
    description: *mut Description,
) -> bool {
    let Some(planner) = unsafe { planner.as_mut() }.filter(|_| !description.is_null()) else {
        return false;
    };
    let Some(option) = planner.engine.options().describe(index) else { return false };
    planner.lent.clear();
    let described = Description {
        name: planner.lend(option.name),
        help: planner.lend(option.help),
        kind: option.kind,
        value: option.value.map_or(ptr::null(), |value| planner.lend(&value)),
    };
    unsafe { description.write(described) };
    true
}

/// Sets all of these options, or on an error none. `zones` names a zone file, which is read now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_set_options(
    planner: *mut Planner,
    settings: *const Setting,
    count: usize,
) -> Status {
    guarded(unsafe { planner.as_mut() }, |engine| {
        engine.set_options(&unsafe { texts(settings, count) }?).map(|()| String::new())
    })
}

/// Says whether `wideberth_set_options` would take these options, and changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_check_options(
    planner: *mut Planner,
    settings: *const Setting,
    count: usize,
) -> Status {
    guarded(unsafe { planner.as_mut() }, |engine| {
        engine.with_options(&unsafe { texts(settings, count) }?).map(|_| String::new())
    })
}

/// Reads a map file, such as map_server's YAML. After an error the planner has no map.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_load_map(planner: *mut Planner, path: *const c_char) -> Status {
    replacing_map(unsafe { planner.as_mut() }, |engine| {
        engine.load_map(unsafe { text("path", path) }?)
    })
}

/// Takes the data of a `nav_msgs/OccupancyGrid`, row 0 first: -1 is unknown, 0 is free, values from
/// `lethal_threshold` up are occupied, and those between are terrain. If it lies where the last map
/// did, only the cells that changed are inflated again. After an error the planner has no map.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_set_map(
    planner: *mut Planner,
    geometry: Geometry,
    values: *const i8,
) -> Status {
    replacing_map(unsafe { planner.as_mut() }, |engine| {
        let geometry = geometry.checked()?;
        let values = unsafe { slice("values", values, geometry.width() * geometry.height()) }?;
        engine.set_map(MapFile::of_occupancies(OccupancyGrid::new(geometry, values.to_vec())?))
    })
}

/// Does now the work on the map that the next plan would begin with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_prepare(planner: *mut Planner) -> Status {
    guarded(unsafe { planner.as_mut() }, |engine| engine.prepare().map(|_| String::new()))
}

/// Plans a path into `*path`, which is NULL after a failure. `should_stop` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_plan(
    planner: *mut Planner,
    start: Pose,
    goal: Pose,
    should_stop: ShouldStop,
    context: *mut c_void,
    path: *mut *mut Path,
) -> Status {
    unsafe { wideberth_plan_via(planner, start, ptr::null(), 0, goal, should_stop, context, path) }
}

/// The same through `count` waypoints, in their order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_plan_via(
    planner: *mut Planner,
    start: Pose,
    waypoints: *const Pose,
    count: usize,
    goal: Pose,
    should_stop: ShouldStop,
    context: *mut c_void,
    path: *mut *mut Path,
) -> Status {
    if !path.is_null() {
        unsafe { path.write(ptr::null_mut()) };
    }
    guarded(unsafe { planner.as_mut() }, |engine| {
        let path = unsafe { path.as_mut() }.ok_or_else(|| null("path"))?;
        // The request does not outlive this call, nor leave its thread.
        let context = context.expose_provenance();
        let ask = |should_stop: unsafe extern "C" fn(*mut c_void) -> bool| {
            Cancel::when(move || unsafe { should_stop(ptr::with_exposed_provenance_mut(context)) })
        };
        let via = unsafe { slice("waypoints", waypoints, count) }?;
        let plan = engine.plan(start, via, goal, should_stop.map(ask))?;
        let poses = plan.path.poses.iter().map(|pose| Pose {
            x: pose.position.x,
            y: pose.position.y,
            yaw: pose.yaw,
        });
        let figures = plan.to_string();
        *path = Box::into_raw(Box::new(Path { poses: poses.collect(), plan }));
        Ok(figures)
    })
}

/// The number of poses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_path_size(path: *const Path) -> usize {
    unsafe { path.as_ref() }.map_or(0, |path| path.poses.len())
}

/// The poses, from the start to the goal. They live as long as the path.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_path_poses(path: *const Path) -> *const Pose {
    unsafe { path.as_ref() }.map_or(ptr::null(), |path| path.poses.as_ptr())
}

/// The length in metres.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_path_length(path: *const Path) -> f64 {
    unsafe { path.as_ref() }.map_or(0.0, |path| path.plan.length)
}

/// How many poses at the front lead out of a start that is too near an obstacle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_path_escape_poses(path: *const Path) -> usize {
    unsafe { path.as_ref() }.map_or(0, |path| path.plan.path.escape_poses)
}

/// The metres by which `tolerance` let the goal move.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_path_goal_moved(path: *const Path) -> f64 {
    unsafe { path.as_ref() }.map_or(0.0, |path| path.plan.goal_moved)
}

/// Frees a path. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wideberth_path_free(path: *mut Path) {
    if !path.is_null() {
        drop(unsafe { Box::from_raw(path) });
    }
}

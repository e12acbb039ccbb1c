//! How a robot moves, as Smac's settings and the controller's tell it.

use std::path::Path;

use serde::Deserialize;
use wideberth_core::Drive;

use super::driving::Driving;
use super::planner::Section;
use crate::options::Profile;
use crate::reader::{Reader, key};
use crate::value::{Level, Notices, Result, SettingsError};

const LATTICE_LIMIT_MIB: u64 = 64;
/// The defaults of Smac's Hybrid-A* and State Lattice, in metres.
const HYBRID_RADIUS: f64 = 0.4;
const LATTICE_RADIUS: f64 = 0.5;
const WIDEST_TURN: [f64; 2] = [0.0, 1e3];

#[derive(Deserialize)]
struct LatticeFile {
    lattice_metadata: Lattice,
}

#[derive(Deserialize)]
struct Lattice {
    motion_model: String,
    turning_radius: f64,
}

/// What a planner's section says of the steering.
#[derive(Default)]
struct Evidence {
    /// A car's turning radius that a key gives, and one that only the planner's default does.
    stated: Option<f64>,
    implied: Option<f64>,
    reverse: bool,
    /// Whether its lattice has steps sideways, if it has a lattice.
    slides: Option<bool>,
    /// Why it is unclear whether the robot is a car.
    doubt: Option<String>,
}

impl Evidence {
    fn read(reader: &mut Reader<'_>, section: Section<'_>, driving: &Driving) -> Result<Self> {
        let has_lattice = section.text("lattice_filepath").is_some();
        let mut evidence = match section.class() {
            Some("SmacPlannerHybrid") => return Self::of_hybrid(reader, section),
            Some("SmacPlannerLattice") => return Self::of_lattice(reader, section),
            Some(_) => return Ok(Self::default()),
            None if has_lattice => Self::of_lattice(reader, section)?,
            None if section.key_with_headings().is_some() => Self::of_hybrid(reader, section)?,
            None => return Ok(Self::default()),
        };
        // The class is Wideberth's now, and the keys that are left may be those of several planners.
        let radius = stated_radius(reader, section)?;
        let says_car = radius.is_some() || section.has_model(["DUBIN", "REEDS_SHEPP"]);
        let name = section.name;
        match (section.key_with_headings(), section.key_without_headings()) {
            (Some(with), Some(without)) if says_car || has_lattice => {
                evidence.doubt = Some(format!(
                    "`{name}` has both `{with}` and `{without}`, which belong to different planners"
                ));
            }
            _ if has_lattice && says_car && evidence.stated.is_none() => {
                evidence.doubt.get_or_insert(format!(
                    "`{name}` has a car's keys, and a lattice that is no car's"
                ));
            }
            _ if has_lattice || says_car => {}
            _ if driving.turns_on_the_spot || section.has_grid_model() => {
                return Ok(Self::default());
            }
            (with, _) => {
                let with = with.unwrap_or_default();
                evidence.doubt =
                    Some(format!("`{name}` has Smac's `{with}`, but none of its steering keys"));
            }
        }
        evidence.stated = evidence.stated.into_iter().chain(radius).reduce(f64::max);
        Ok(evidence)
    }

    fn of_hybrid(reader: &mut Reader<'_>, section: Section<'_>) -> Result<Self> {
        let model = reader.text(&key(section.name, "motion_model_for_search"), "DUBIN")?;
        Ok(Self {
            stated: stated_radius(reader, section)?,
            implied: Some(HYBRID_RADIUS),
            reverse: model.eq_ignore_ascii_case("REEDS_SHEPP"),
            ..Self::default()
        })
    }

    fn of_lattice(reader: &mut Reader<'_>, section: Section<'_>) -> Result<Self> {
        let file = key(section.name, "lattice_filepath");
        let path = reader.text(&file, "")?;
        let reverse = reader.one(&key(section.name, "allow_reverse_expansion"), false)?;
        let mut evidence = Self { reverse, ..Self::default() };
        if path.is_empty() {
            return Ok(Self { implied: Some(LATTICE_RADIUS), ..evidence });
        }
        match lattice(&path) {
            Ok(lattice) if lattice.motion_model == "ackermann" => {
                evidence.stated = Some(lattice.turning_radius)
            }
            Ok(lattice) => evidence.slides = Some(lattice.motion_model == "omni"),
            Err(cause) => evidence.doubt = Some(format!("`{file}` cannot be used ({cause})")),
        }
        Ok(evidence)
    }
}

fn stated_radius(reader: &mut Reader<'_>, section: Section<'_>) -> Result<Option<f64>> {
    let name = key(section.name, "minimum_turning_radius");
    let radius = reader.has(&name).then(|| reader.within(&name, 0.0, WIDEST_TURN)).transpose()?;
    Ok(radius.filter(|radius| *radius > 0.0))
}

/// Sets the steering of a profile whose own options have been read. Of several turning radii that
/// the parameters state, the widest holds.
pub(crate) fn infer(
    reader: &mut Reader<'_>,
    profile: &mut Profile,
    driving: &Driving,
    notices: &mut Notices,
) -> Result<()> {
    let name = profile.name.as_str();
    let evidence = Evidence::read(reader, Section { given: reader.given, name }, driving)?;
    let robot = &mut profile.costmap.robot;
    profile.body.slides = robot.drive == Drive::Auto
        && evidence.slides.unwrap_or(driving.slides)
        && !driving.is_kept_from_sliding;
    if !reader.has("reverse") && !reader.has(&key(name, "reverse")) {
        robot.reverse = evidence.reverse;
    }
    let own = Some(robot.turning_radius).filter(|radius| *radius > 0.0);
    let of_the_planner = evidence.stated.or(evidence.implied.filter(|_| own.is_none()));
    let radius =
        [own, of_the_planner, driving.turning_radius].into_iter().flatten().reduce(f64::max);
    match robot.drive {
        Drive::Auto
            if own.is_none() && driving.turning_radius.is_none() && evidence.doubt.is_some() =>
        {
            profile.doubt = evidence.doubt;
        }
        Drive::Auto | Drive::Car => robot.turning_radius = radius.unwrap_or(0.0),
        drive => {
            let of_a_car =
                of_the_planner.filter(|_| evidence.doubt.is_none()).or(driving.turning_radius);
            notices.extend(of_a_car.map(|radius| {
                (Level::Warn, format!("`{name}` has the drive `{drive}`, so its paths may turn more tightly than the {radius} m of Nav2's settings"))
            }));
        }
    }
    Ok(())
}

fn lattice(path: &str) -> Result<Lattice> {
    let text = match wideberth_map::read_text(Path::new(path), LATTICE_LIMIT_MIB) {
        Ok(text) => text,
        Err(error) => return sample(path).ok_or_else(|| SettingsError(error.to_string())),
    };
    let file: LatticeFile =
        serde_json::from_str(&text).map_err(|error| SettingsError(format!("{path}: {error}")))?;
    Ok(file.lattice_metadata)
}

/// Nav2's own lattices say in their paths what they hold, so a machine without Nav2 knows them too.
fn sample(path: &str) -> Option<Lattice> {
    let (before, after) = path.split_once("m_turning_radius/")?;
    let turning_radius = before.rsplit('/').next()?.parse().ok()?;
    Some(Lattice { motion_model: after.split_once('/')?.0.into(), turning_radius })
}

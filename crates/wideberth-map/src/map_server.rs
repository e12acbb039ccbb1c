//! map_server's YAML, and what its settings make of a pixel. Follows Nav2's loader from Jazzy on.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use serde_saphyr::Spanned;
use wideberth_core::{Geometry, OccupancyGrid, Pose};

use crate::error::quote;
use crate::map_image::{MapImage, Pixel};
use crate::{Error, line_of, note_input, parse_yaml, read_text, write_atomically};

/// The grey in which map savers write unknown space.
const SAVED_UNKNOWN: u8 = 205;

#[derive(Deserialize)]
#[serde(expecting = "the keys of a map_server file, such as `image` and `resolution`")]
struct Header {
    image: Spanned<String>,
    resolution: Spanned<Value>,
    origin: Spanned<Vec<Value>>,
    negate: Spanned<Value>,
    occupied_thresh: Spanned<Value>,
    free_thresh: Spanned<Value>,
    mode: Option<Spanned<String>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Trinary,
    Scale,
    Raw,
}

struct Reading {
    mode: Mode,
    negate: bool,
    free: f64,
    occupied: f64,
}

impl Reading {
    fn value(&self, pixel: Pixel) -> i8 {
        if self.mode == Mode::Raw {
            return if pixel.luma <= 100 { pixel.luma as i8 } else { -1 };
        }
        let shade = f32::from(pixel.luma) / 255.0;
        let occupancy = if self.negate { shade } else { 1.0 - shade };
        let free = self.free as f32;
        let occupied = self.occupied as f32;
        match self.mode {
            _ if pixel.opacity.is_some_and(|opacity| opacity < 1.0) => -1,
            // Where the thresholds overlap, map_server takes a wall for floor.
            _ if occupancy >= occupied => 100,
            _ if occupancy <= free => 0,
            Mode::Scale => ((occupancy - free) / (occupied - free) * 100.0).round() as i8,
            _ => -1,
        }
    }

    /// What the loader of Humble and early Jazzy makes of it.
    fn older_value(&self, pixel: Pixel) -> i8 {
        let shade = match pixel.opacity {
            Some(opacity) if self.mode == Mode::Trinary => (3.0 * pixel.mean + opacity) / 4.0,
            _ => pixel.mean,
        };
        let occupancy = if self.negate { shade } else { 1.0 - shade };
        match self.mode {
            Mode::Raw => Some((shade * 255.0).round())
                .filter(|&grey| grey <= 100.0)
                .map_or(-1, |grey| grey as i8),
            Mode::Scale if pixel.opacity.is_some_and(|opacity| opacity < 1.0) => -1,
            _ if occupancy > self.occupied => 100,
            _ if occupancy < self.free => 0,
            Mode::Scale => ((occupancy - self.free) / (self.occupied - self.free) * 100.0)
                .round_ties_even() as i8,
            Mode::Trinary => -1,
        }
    }
}

/// A number, also in quotes, as map_server takes it.
fn number(path: &Path, line: usize, name: &str, value: &Value) -> Result<f64, Error> {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    text.trim().parse().ok().filter(|number: &f64| number.is_finite()).ok_or_else(|| {
        let hint = if text.contains(',') { "; write decimals with a point" } else { "" };
        Error::at(path, line, format!("{name} is {}, not a finite number{hint}", quote(&text)))
    })
}

impl Header {
    fn reading(&self, path: &Path) -> Result<Reading, Error> {
        let threshold = |name, field: &Spanned<Value>| {
            let value = number(path, line_of(field), name, &field.value)?;
            wideberth_core::Error::check_range(name, value, 0.0, 1.0)
                .map_err(|error| Error::at(path, line_of(field), error))?;
            Ok::<f64, Error>(value)
        };
        let mode = match self
            .mode
            .as_ref()
            .map(|mode| (mode.value.trim().to_lowercase(), line_of(mode)))
        {
            None => Mode::Trinary,
            Some((word, _)) if word == "trinary" => Mode::Trinary,
            Some((word, _)) if word == "scale" => Mode::Scale,
            Some((word, _)) if word == "raw" => Mode::Raw,
            Some((word, line)) => {
                return Err(Error::at(
                    path,
                    line,
                    format!("mode is {}, not trinary, scale or raw", quote(&word)),
                ));
            }
        };
        let negate = match self.negate.value.to_string().trim_matches('"').to_lowercase().as_str() {
            "true" | "yes" | "on" => true,
            "false" | "no" | "off" => false,
            _ => number(path, line_of(&self.negate), "negate", &self.negate.value)? != 0.0,
        };
        let free = threshold("free_thresh", &self.free_thresh)?;
        let occupied = threshold("occupied_thresh", &self.occupied_thresh)?;
        Ok(Reading { mode, negate, free, occupied })
    }

    fn origin(&self, path: &Path) -> Result<Pose, Error> {
        let line = line_of(&self.origin);
        let [x, y, yaw] = &self.origin.value[..] else {
            return Err(Error::at(
                path,
                line,
                format!("origin holds {} numbers, not x, y and yaw", self.origin.value.len()),
            ));
        };
        let yaw = number(path, line, "origin yaw", yaw)?;
        Pose::check_yaw("origin yaw", yaw).map_err(|error| Error::at(path, line, error))?;
        Ok(Pose::new(number(path, line, "origin x", x)?, number(path, line, "origin y", y)?, yaw))
    }

    fn image_path(&self, path: &Path) -> Result<PathBuf, Error> {
        if self.image.value.trim().is_empty() {
            return Err(Error::at(path, line_of(&self.image), "image is empty"));
        }
        let folder = path.parent().unwrap_or(Path::new(""));
        let given = folder.join(&self.image.value);
        let from_windows = folder.join(self.image.value.replace('\\', "/"));
        Ok(if !given.exists() && from_windows.exists() { from_windows } else { given })
    }
}

pub(crate) struct Loaded {
    pub(crate) image: PathBuf,
    pub(crate) grid: OccupancyGrid,
    /// Whether its mode is `scale`.
    pub(crate) is_scaled: bool,
    pub(crate) warnings: Vec<String>,
    /// For each cell, whether it is free only because the thresholds make the grey of unknown space so.
    pub(crate) unexplored: Vec<bool>,
}

pub(crate) fn read(path: &Path) -> Result<Loaded, Error> {
    let header: Header = parse_yaml(path, &read_text(path, 1)?, false)?;
    let reading = header.reading(path)?;
    let origin = header.origin(path)?;
    let resolution =
        number(path, line_of(&header.resolution), "resolution", &header.resolution.value)?;
    Geometry::new(1, 1, resolution, Pose::default())
        .map_err(|error| Error::at(path, line_of(&header.resolution), error))?;
    Geometry::new(1, 1, resolution, origin)
        .map_err(|error| Error::at(path, line_of(&header.origin), error))?;

    let image_path = header.image_path(path)?;
    note_input(&image_path)?;
    let in_image = |cause: String| {
        Error::at(path, line_of(&header.image), format!("image {}: {cause}", image_path.display()))
    };
    let (geometry, image) = MapImage::read(&image_path, resolution, origin).map_err(in_image)?;
    let mut grey_as_free = 0;
    let mut disputed = 0;
    const GREY_AS_FREE: i8 = i8::MIN;
    let mut values = image.convert(|pixel, count| {
        let value = reading.value(pixel);
        let is_grey_as_free = pixel.luma == SAVED_UNKNOWN && value == 0 && !reading.negate;
        grey_as_free += if is_grey_as_free { count } else { 0 };
        let older = reading.older_value(pixel);
        let both_graded = (1..100).contains(&value) && (1..100).contains(&older);
        disputed += if older != value && !both_graded { count } else { 0 };
        if is_grey_as_free { GREY_AS_FREE } else { value }
    });

    let (mut warnings, mut unexplored) = (Vec::new(), Vec::new());
    if grey_as_free > 0 {
        unexplored = values.iter().map(|&value| value == GREY_AS_FREE).collect();
        values.iter_mut().filter(|value| **value == GREY_AS_FREE).for_each(|value| *value = 0);
        warnings.push(format!(
            "{grey_as_free} cells have the grey of unknown space (205), but free_thresh {} makes them free, \
             so paths may leave the building; set free_thresh to 0.196",
            reading.free
        ));
    }
    if disputed > 0 {
        warnings.push(format!(
            "{disputed} cells are read differently by the map_server of Humble and of Jazzy before 1.3.7; \
             save the image as plain grey, with no shade on a threshold"
        ));
    }
    if reading.free >= reading.occupied && reading.mode != Mode::Raw {
        warnings.push(
            "free_thresh is not below occupied_thresh, so map_server may lose obstacles that Wideberth sees".into(),
        );
    }
    let warnings =
        warnings.into_iter().map(|warning| format!("{}: {warning}", path.display())).collect();
    let grid = OccupancyGrid::new(geometry, values).map_err(|error| in_image(error.to_string()))?;
    Ok(Loaded {
        grid,
        is_scaled: reading.mode == Mode::Scale,
        warnings,
        unexplored,
        image: image_path,
    })
}

/// Writes a map_server YAML, and beside it a PGM of the same name that keeps every cell's value.
pub fn write_map(path: &Path, grid: &OccupancyGrid) -> Result<(), Error> {
    let geometry = grid.geometry();
    let image = path.with_extension("pgm");
    let values: Vec<u8> = grid.cells().map(|cell| cell.value() as u8).collect();
    let mut pgm = format!("P5\n{} {}\n255\n", geometry.width(), geometry.height()).into_bytes();
    values.chunks(geometry.width()).rev().for_each(|row| pgm.extend(row));
    write_atomically(&image, &pgm)?;
    let name = Value::from(image.file_name().unwrap_or_default().to_string_lossy());
    let origin = geometry.origin();
    let yaml = format!(
        "image: {name}\nmode: raw\nresolution: {:?}\norigin: {:?}\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n",
        geometry.resolution(),
        [origin.position.x, origin.position.y, origin.yaw]
    );
    write_atomically(path, yaml.as_bytes())
}

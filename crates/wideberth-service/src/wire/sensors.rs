use nalgebra::Point3;

use super::messages;
use crate::message::Observation;

/// The most rays of a scan, or points of a cloud.
const MOST_POINTS: usize = 4_000_000;
/// Metres to which the range of a sensor without a limit is cut.
const FARTHEST: f32 = 1e6;
/// A ray that met nothing ends this many metres short of the sensor's limit, as in Nav2.
const MISS_MARGIN: f32 = 1e-4;

fn observation(header: &messages::Header, points: usize) -> Result<Observation, String> {
    if points > MOST_POINTS {
        return Err(format!("its {points} points are past the limit of {MOST_POINTS}"));
    }
    Ok(Observation::new(&header.frame, header.time()))
}

pub(super) fn scan(scan: &messages::LaserScan) -> Result<Observation, String> {
    if !(scan.angle_min.is_finite()
        && scan.angle_increment.is_finite()
        && scan.range_min <= scan.range_max)
    {
        return Err("its angles or range limits hold NaN, or are out of order".into());
    }
    let mut out = observation(&scan.header, scan.ranges.len())?;
    for (index, &range) in scan.ranges.iter().enumerate() {
        let (sin, cos) = (scan.angle_min + scan.angle_increment * index as f32).sin_cos();
        let along = |range: f32| Point3::new(range * cos, range * sin, 0.0);
        // Infinity means that nothing is in range. NaN, and readings past a limit, mean nothing.
        if range == f32::INFINITY {
            out.misses.push(along(scan.range_max.min(FARTHEST) - MISS_MARGIN));
        } else if range > 0.0 && scan.range_min <= range && range < scan.range_max {
            out.hits.push(along(range));
        }
    }
    Ok(out)
}

pub(super) fn cloud(cloud: &messages::PointCloud2<'_>) -> Result<Observation, String> {
    const FLOAT32: u8 = 7;
    const FLOAT64: u8 = 8;
    let [width, height, point_step, row_step] =
        [cloud.width, cloud.height, cloud.point_step, cloud.row_step].map(|size| size as usize);
    let mut out = observation(&cloud.header, width.saturating_mul(height))?;
    if width == 0 || height == 0 {
        return Ok(out);
    }
    // Some drivers leave `row_step` at 0.
    let row_step = row_step.max(width * point_step);
    if (height - 1) * row_step + width * point_step > cloud.data.len() {
        return Err(format!(
            "its {} bytes cannot hold {width} x {height} points of {point_step} bytes",
            cloud.data.len()
        ));
    }
    let locate = |name: &str| {
        let field = cloud
            .fields
            .iter()
            .find(|field| field.name == name && [FLOAT32, FLOAT64].contains(&field.datatype));
        let bytes = field.map(|field| {
            field.offset as usize
                ..field.offset as usize + if field.datatype == FLOAT32 { 4 } else { 8 }
        });
        bytes
            .filter(|bytes| bytes.end <= point_step)
            .ok_or_else(|| format!("its points have no float field `{name}`"))
    };
    let fields = [locate("x")?, locate("y")?, locate("z")?];
    let read = |bytes: &[u8]| {
        let shift_in = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits = if cloud.is_bigendian {
            bytes.iter().fold(0, shift_in)
        } else {
            bytes.iter().rev().fold(0, shift_in)
        };
        if bytes.len() == 4 { f32::from_bits(bits as u32) } else { f64::from_bits(bits) as f32 }
    };
    let points = cloud
        .data
        .chunks(row_step)
        .take(height)
        .flat_map(|row| row.chunks_exact(point_step).take(width));
    let points = points.map(|point| Point3::from(fields.clone().map(|bytes| read(&point[bytes]))));
    // Depth cameras write a pixel without a reading as NaN, or as the origin.
    out.hits = points
        .filter(|point| point.iter().all(|value| value.is_finite()) && *point != Point3::origin())
        .collect();
    Ok(out)
}

use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageError, ImageReader, Limits};
use wideberth_core::{Geometry, Pose};

/// A pixel, in the terms of both of map_server's loaders.
#[derive(Clone, Copy)]
pub(crate) struct Pixel {
    /// Its grey by luma, cut to 8 bits.
    pub(crate) luma: u8,
    /// The mean of red, green and blue, from 0 to 1.
    pub(crate) mean: f64,
    /// From 0 to 1, in an image that has an alpha channel.
    pub(crate) opacity: Option<f64>,
}

pub(crate) struct MapImage(DynamicImage);

/// A checkout without Git LFS holds a few lines of text under the image's name.
fn is_a_pointer(path: &Path) -> bool {
    crate::read_text(path, 1).is_ok_and(|text| text.starts_with("version https://git-lfs"))
}

impl MapImage {
    /// The size is checked before any memory is taken for the pixels.
    pub(crate) fn read(
        path: &Path,
        resolution: f64,
        origin: Pose,
    ) -> Result<(Geometry, Self), String> {
        let opened = ImageReader::open(path).and_then(ImageReader::with_guessed_format);
        let mut reader = opened.map_err(|error| format!("cannot be read: {error}"))?;
        let mut limits = Limits::default();
        limits.max_alloc = Some(8 * wideberth_core::MAX_CELLS as u64);
        reader.limits(limits);
        let describe = |error: ImageError| match error {
            _ if is_a_pointer(path) => {
                "is a Git LFS pointer, and not the image itself; fetch that with `git lfs pull`"
                    .into()
            }
            ImageError::Unsupported(error) => {
                format!(
                    "is not a PGM, PNG or BMP image that can be read, nor a JPEG or TIFF: {error}"
                )
            }
            error => format!("is truncated or damaged: {error}"),
        };
        let decoder = reader.into_decoder().map_err(describe)?;
        let (width, height) = decoder.dimensions();
        let geometry = Geometry::new(width as usize, height as usize, resolution, origin)
            .map_err(|error| error.to_string())?;
        // No format that is read here packs more pixels than this into a byte.
        let bytes = path.metadata().map_or(u64::MAX, |file| file.len());
        if bytes.saturating_mul(10_000) < u64::from(width) * u64::from(height) {
            return Err(format!(
                "is truncated or damaged: {bytes} bytes cannot hold {width} x {height} pixels"
            ));
        }
        let image = match DynamicImage::from_decoder(decoder).map_err(describe)? {
            floats @ DynamicImage::ImageRgb32F(_) => floats.into_rgb16().into(),
            floats @ DynamicImage::ImageRgba32F(_) => floats.into_rgba16().into(),
            whole_numbers => whole_numbers,
        };
        Ok((geometry, Self(image)))
    }

    /// A value for each pixel, bottom row first. `value` is also told how many pixels it decides.
    pub(crate) fn convert(self, mut value: impl FnMut(Pixel, usize) -> i8) -> Vec<i8> {
        let width = self.0.width() as usize;
        let colour = self.0.color();
        let channels = usize::from(colour.channel_count());
        if let DynamicImage::ImageLuma8(grey) = &self.0 {
            let mut counts = [0; 256];
            grey.iter().for_each(|&luma| counts[usize::from(luma)] += 1);
            let pixel =
                |luma: usize| Pixel { luma: luma as u8, mean: luma as f64 / 255.0, opacity: None };
            let table: [i8; 256] = std::array::from_fn(|luma| value(pixel(luma), counts[luma]));
            let mut values = Vec::with_capacity(grey.len());
            grey.chunks_exact(width)
                .rev()
                .for_each(|row| values.extend(row.iter().map(|&luma| table[usize::from(luma)])));
            return values;
        }
        let depth = usize::from(colour.bytes_per_pixel()) / channels;
        let sample = |pixel: &[u8], channel: usize| match pixel[channel * depth..][..depth] {
            [low, high] => f64::from(u16::from_ne_bytes([low, high])) / 65_535.0,
            ref byte => f64::from(byte[0]) / 255.0,
        };
        let rows = self.0.as_bytes().chunks_exact(width * channels * depth).rev();
        let convert = |pixel: &[u8]| {
            let [red, green, blue] = [0, 1, 2]
                .map(|channel| sample(pixel, if colour.has_color() { channel } else { 0 }));
            let luma = ((0.299 * red + 0.587 * green + 0.114 * blue) * 255.0 + 0.5) as u8;
            let opacity = colour.has_alpha().then(|| sample(pixel, channels - 1));
            value(Pixel { luma, mean: (red + green + blue) / 3.0, opacity }, 1)
        };
        rows.flat_map(|row| row.chunks_exact(channels * depth)).map(convert).collect()
    }
}

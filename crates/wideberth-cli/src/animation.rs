//! Pictures as an animated GIF.

use anyhow::{Context, Result};
use rayon::prelude::*;
use wideberth_map::Picture;

/// Each thread takes this many frames in a row, and draws one more to compare the first with.
const RUN: usize = 8;

/// `frames` are SVG documents. None may be taller than the last.
pub(crate) fn gif(frames: &[String]) -> Result<Vec<u8>> {
    let rasterise = |svg: &String| Picture::rasterise(svg).context("a frame cannot be drawn");
    let (width, height, _) = rasterise(frames.last().context("there is no frame")?)?;
    let width = u16::try_from(width)?;
    let height = u16::try_from(height)?;
    let draw = |index: usize| {
        let (.., mut pixels) = rasterise(&frames[index])?;
        pixels.resize(4 * usize::from(width) * usize::from(height), 255);
        anyhow::Ok(pixels)
    };
    // In hundredths of a second: about eight seconds in all, and a pause at the end.
    let delay = (800 / frames.len()).clamp(4, 50) as u16;
    let encode_run = |first: usize| {
        let mut shown = first.checked_sub(1).map(draw).transpose()?.unwrap_or_default();
        let encode = |index: usize| {
            let pixels = draw(index)?;
            let mut frame =
                gif::Frame::from_rgba_speed(width, height, &mut changes(&shown, &pixels), 10);
            shown = pixels;
            frame.delay = if index + 1 == frames.len() { 300 } else { delay };
            frame.make_lzw_pre_encoded();
            anyhow::Ok(frame)
        };
        (first..frames.len()).take(RUN).map(encode).collect::<Result<Vec<_>>>()
    };
    let runs = (0..frames.len()).into_par_iter().step_by(RUN).map(encode_run);
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[])?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    for frame in runs.collect::<Result<Vec<_>>>()?.iter().flatten() {
        encoder.write_lzw_pre_encoded_frame(frame)?;
    }
    Ok(encoder.into_inner()?)
}

/// The new RGBA pixels, with those that are already shown made transparent.
fn changes(shown: &[u8], new: &[u8]) -> Vec<u8> {
    let mut changes = new.to_vec();
    for (pixel, old) in changes.chunks_exact_mut(4).zip(shown.chunks_exact(4)) {
        if pixel == old {
            pixel.fill(0);
        }
    }
    changes
}

//! Pictures as an animated GIF.

use anyhow::{Context, Result};
use rayon::prelude::*;
use wideberth_map::Picture;

/// `frames` are SVG documents. None may be taller than the last.
pub(crate) fn gif(frames: &[String]) -> Result<Vec<u8>> {
    let draw = |svg: &String| Picture::rasterise(svg).context("a frame cannot be drawn");
    let (width, height, _) = draw(frames.last().context("there is no frame")?)?;
    let width = u16::try_from(width)?;
    let height = u16::try_from(height)?;
    // In hundredths of a second: about eight seconds in all, and a pause at the end.
    let delay = (800 / frames.len()).clamp(4, 50) as u16;
    let encode = |(index, svg): (usize, &String)| {
        let (.., mut pixels) = draw(svg)?;
        pixels.resize(4 * usize::from(width) * usize::from(height), 255);
        let mut frame = gif::Frame::from_rgba_speed(width, height, &mut pixels, 10);
        frame.delay = if index + 1 == frames.len() { 300 } else { delay };
        frame.make_lzw_pre_encoded();
        anyhow::Ok(frame)
    };
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[])?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    for frame in frames.par_iter().enumerate().map(encode).collect::<Result<Vec<_>>>()? {
        encoder.write_lzw_pre_encoded_frame(&frame)?;
    }
    Ok(encoder.into_inner()?)
}

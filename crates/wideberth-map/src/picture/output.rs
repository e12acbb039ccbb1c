//! A picture as a document or a file.

use std::path::Path;

use super::scene::Picture;
use super::{render, svg};
use crate::Error;
use crate::file::extension;

impl Picture<'_> {
    /// The picture as an SVG document that needs no other file.
    pub fn svg(&self) -> String {
        Self::side_by_side(std::slice::from_ref(self), 1)
    }

    /// One SVG document with a panel for each picture, in rows of `columns`.
    pub fn side_by_side(panels: &[Self], columns: usize) -> String {
        svg::document(panels, columns.max(1))
    }

    /// Writes the picture as PNG or SVG, by the file's extension.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Self::save_svg(&self.svg(), path.as_ref())
    }

    /// Writes an SVG document as PNG or SVG, by the file's extension.
    pub fn save_svg(svg: &str, path: &Path) -> Result<(), Error> {
        Self::check_name(path)?;
        if extension(path) == "svg" {
            return crate::write_atomically(path, svg.as_bytes());
        }
        let png = render::pixmap(svg)
            .and_then(|pixmap| pixmap.encode_png().map_err(|error| error.to_string()));
        crate::write_atomically(path, &png.map_err(|cause| Error::new(path, cause))?)
    }

    /// Refuses a name that [`Picture::save`] would refuse.
    pub fn check_name(path: &Path) -> Result<(), Error> {
        match extension(path).as_str() {
            "png" | "svg" => Ok(()),
            _ => Err(Error::new(path, "a picture's name must end in .png or .svg")),
        }
    }

    /// Renders an SVG document: its width, its height, and four bytes to a pixel.
    pub fn rasterise(svg: &str) -> Option<(u32, u32, Vec<u8>)> {
        render::pixmap(svg).ok().map(|pixmap| (pixmap.width(), pixmap.height(), pixmap.take()))
    }
}

//! Pictures of maps and paths. Each is drawn once, as SVG; the PNG is that SVG rendered.

mod axes;
mod backdrop;
mod labels;
mod member;
mod output;
mod render;
mod scene;
mod svg;
mod text;

pub use scene::Picture;
pub use text::{escape_markup, printable};

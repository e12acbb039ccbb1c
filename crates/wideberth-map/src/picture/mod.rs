//! Pictures of maps and paths. Each is drawn once, as SVG; the PNG is that SVG rendered.

mod backdrop;
mod output;
mod render;
mod scene;
mod svg;
mod text;
mod zones;

pub use scene::{Colour, Picture};
pub use text::{escape_markup, figure, in_cells, printable};
pub use zones::{zone_colour, zone_label};

//! The pictures of a trace, as a page that plays them.

use wideberth_map::escape_markup;

pub(super) fn page(title: &str, frames: &[String]) -> String {
    let frames: String = frames.iter().map(|svg| format!("<template>{svg}</template>\n")).collect();
    include_str!("page.html")
        .replace("<!-- title -->", &escape_markup(title))
        .replace("<!-- frames -->", &frames)
}

//! The page's files, which are part of the program.

macro_rules! files {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../page/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = files![
    "index.html",
    "style.css",
    "backdrop.js",
    "camera.js",
    "dom.js",
    "drawing.js",
    "forms.js",
    "geometry.js",
    "lists.js",
    "main.js",
    "planner.js",
    "pointer.js",
    "preview.js",
    "robot.js",
    "server.js",
    "site.js",
    "state.js",
    "tools.js"
];

/// The media type and the text of the file at a path of the server.
pub(crate) fn file(path: &str) -> Option<(&'static str, &'static str)> {
    let wanted = if path == "/" { "index.html" } else { path.strip_prefix('/')? };
    let &(name, text) = FILES.iter().find(|(name, _)| *name == wanted)?;
    let kind = match name.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        _ => "text/javascript; charset=utf-8",
    };
    Some((kind, text))
}

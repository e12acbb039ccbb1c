//! Users' text, as it is written into pictures and reports.

/// `text` without the characters that XML cannot hold in any form.
pub fn printable(text: &str) -> String {
    let is_barred =
        |symbol| matches!(symbol, '\0'..' ' | '\u{fffe}' | '\u{ffff}') && !"\n\t".contains(symbol);
    text.replace(is_barred, "\u{fffd}")
}

/// Makes `text` safe to put in SVG, XML or HTML, between tags or in a quoted attribute.
pub fn escape_markup(text: &str) -> String {
    html_escape::encode_quoted_attribute(&printable(text)).into()
}

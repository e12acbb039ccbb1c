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

/// The core's messages speak of metres. On a map whose unit is the cell, they should say so.
pub fn in_cells(message: &str) -> String {
    let mut follows_a_number = false;
    let words = message.split(' ').map(|word| {
        let is_length = std::mem::replace(
            &mut follows_a_number,
            word.ends_with(|last: char| last.is_ascii_digit()),
        );
        match word
            .strip_prefix('m')
            .filter(|rest| is_length && !rest.starts_with(char::is_alphanumeric))
        {
            Some(rest) => format!("cells{rest}"),
            None => word.into(),
        }
    });
    words.collect::<Vec<_>>().join(" ")
}

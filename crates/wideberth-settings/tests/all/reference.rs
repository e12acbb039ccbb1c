//! The manual's tables and the commented parameter file are what the tables of options give.
//! `WIDEBERTH_WRITE=1 cargo test -p wideberth-settings` writes them again.

use std::path::Path;

use wideberth_settings::reference;

fn check(name: &str, wanted: impl FnOnce(&str) -> String) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(name);
    let text = std::fs::read_to_string(&path).unwrap();
    let wanted = wanted(&text);
    if std::env::var_os("WIDEBERTH_WRITE").is_some() {
        return std::fs::write(path, wanted).unwrap();
    }
    assert!(
        text == wanted,
        "{name} is out of date; run WIDEBERTH_WRITE=1 cargo test -p wideberth-settings"
    );
}

#[test]
fn the_parameter_file_is_up_to_date() {
    check("config/wideberth.yaml", |_| reference::parameter_file());
}

#[test]
fn the_manuals_tables_are_up_to_date() {
    for (name, table) in reference::tables() {
        let page =
            if ["layers", "sources"].contains(&name) { "docs/node.md" } else { "docs/options.md" };
        check(page, |text| {
            let (opening, closing) = (format!("<!-- table: {name} -->\n"), "<!-- end of table -->");
            let (before, rest) = text.split_once(&opening).unwrap();
            format!("{before}{opening}{table}{}", &rest[rest.find(closing).unwrap()..])
        });
    }
}

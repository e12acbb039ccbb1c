use std::path::Path;

#[test]
fn the_header_is_what_the_source_gives() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs"));
    let mut generated = Vec::new();
    builder.generate().unwrap().write(&mut generated);
    let header = root.join("include/wideberth.h");
    if std::env::var_os("WIDEBERTH_WRITE").is_some() {
        std::fs::write(&header, &generated).unwrap();
    }
    let is_current = std::fs::read(header).unwrap() == generated;
    assert!(is_current, "run `WIDEBERTH_WRITE=1 cargo test -p wideberth-c`");
}

//! Maps as mappers and image editors save them.

use std::fs;
use std::path::PathBuf;

use image::{DynamicImage, GrayImage, Rgb, RgbImage, Rgba, RgbaImage};
use tempfile::TempDir;
use wideberth_core::{Cell, Occupancy, Point2};
use wideberth_map::{Error, MapFile, read_map, write_map};

const YAML: &str = "image: a.pgm\nresolution: 0.05\norigin: [-1.0, 2.0, 0.0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n";
/// The top row first, and the values that it stands for, bottom row first.
const GREYS: [u8; 6] = [0, 205, 254, 254, 254, 0];
const VALUES: [i8; 6] = [0, 0, 100, 100, -1, 0];

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("a.pgm", [b"P5\n3 2\n255\n", &GREYS[..]].concat());
        folder
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    fn read(&self, from: &str, to: &str) -> Result<MapFile, Error> {
        read_map(self.write("a.yaml", YAML.replace(from, to)))
    }

    fn read_image(&self, name: &str, image: impl Into<DynamicImage>) -> MapFile {
        image.into().save(self.0.path().join(name)).unwrap();
        self.read("a.pgm", name).unwrap()
    }
}

fn values(map: &MapFile) -> Vec<i8> {
    map.grid.cells().map(Occupancy::value).collect()
}

#[test]
fn every_kind_of_image_reads_alike() {
    let folder = Folder::new();
    let grey = DynamicImage::from(GrayImage::from_raw(3, 2, GREYS.into()).unwrap());
    let images: [(&str, DynamicImage); 7] = [
        ("grey.png", grey.clone()),
        ("deep.png", grey.to_luma16().into()),
        ("rgb.png", grey.to_rgb8().into()),
        ("deep-rgb.png", grey.to_rgb16().into()),
        ("rgba.png", grey.to_rgba8().into()),
        ("palette.bmp", grey.clone()),
        ("plan d'étage.bmp", grey.to_rgb8().into()),
    ];
    for (name, image) in images {
        assert_eq!(values(&folder.read_image(name, image)), VALUES, "{name}");
    }
    let doubled = GREYS.map(|grey| [grey, grey]).concat();
    for pgm in [
        [b"P5\n# CREATOR: map_saver.cpp 0.050 m/pix\n3 2\n# and again\n255\n", &GREYS[..]].concat(),
        [b"P5 3 2 65535\n", &doubled[..]].concat(),
        b"P2\r\n# plain\r\n3 2\r\n255\r\n0 205 254\r\n254 254 0\r\n".to_vec(),
        b"P2 3 2 100 0 70 100 100 100 0".to_vec(),
    ] {
        folder.write("a.pgm", &pgm);
        assert_eq!(values(&folder.read("", "").unwrap()), VALUES, "{}", pgm.escape_ascii());
    }
}

#[test]
fn negate_and_every_mode() {
    let folder = Folder::new();
    for word in ["1", "true", "True", "\"1\""] {
        assert_eq!(
            values(&folder.read("negate: 0", &format!("negate: {word}")).unwrap()),
            [100, 100, 0, 0, 100, 100]
        );
    }
    folder.write("a.pgm", b"P2 5 1 255 0 40 128 205 255");
    for (mode, expected) in [
        ("trinary", [100, 100, -1, -1, 0]),
        ("Scale", [100, 100, 67, 0, 0]),
        ("RAW", [0, 40, -1, -1, -1]),
    ] {
        assert_eq!(
            values(&folder.read("negate: 0", &format!("negate: false\nmode: {mode}")).unwrap()),
            expected
        );
    }
}

#[test]
fn transparency_is_unknown_and_doubtful_pixels_are_warned_of() {
    let folder = Folder::new();
    assert_eq!(
        values(&folder.read_image("a.png", RgbaImage::from_pixel(1, 1, Rgba([0, 0, 0, 254])))),
        [-1]
    );
    let green = folder.read_image("a.png", RgbImage::from_pixel(2, 1, Rgb([0, 255, 0])));
    assert!(
        values(&green) == [-1, -1] && green.warnings[0].contains("2 cells are read differently")
    );

    assert!(folder.read("", "").unwrap().warnings.is_empty());
    let loose = folder.read("0.196", "0.25").unwrap();
    assert_eq!(values(&loose), [0, 0, 100, 100, 0, 0]);
    assert!(
        loose.warnings[0].contains("1 cells have the grey") && loose.warnings[0].contains("0.196")
    );
}

#[test]
fn the_origin_turns_the_map_and_a_written_map_reads_back() {
    let folder = Folder::new();
    let mut map = folder.read("2.0, 0.0", "2.0, 1.5707963267948966").unwrap();
    assert!(
        (map.grid.geometry().centre(Cell::new(2, 0)) - Point2::new(-1.025, 2.125)).norm() < 1e-12
    );
    map.grid.set(Cell::new(0, 0), Occupancy::Terrain(37));
    let path = folder.0.path().join("a \"b\": #c.yaml");
    write_map(&path, &map.grid).unwrap();
    assert_eq!(read_map(path).unwrap().grid, map.grid);
}

#[test]
fn text_from_windows_reads_like_any_other() {
    let folder = Folder::new();
    fs::rename(folder.0.path().join("a.pgm"), folder.write("étage 1/a.pgm", "")).unwrap();
    let text =
        format!("# Étage\n\n{}", YAML.replace("a.pgm", "étage 1\\a.pgm")).replace('\n', "\r\n");
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin = text.chars().map(|symbol| symbol as u8).collect();
    for bytes in [format!("\u{feff}{text}").into_bytes(), utf16, latin] {
        assert_eq!(values(&read_map(folder.write("A.YML", bytes)).unwrap()), VALUES);
    }
}

#[test]
fn a_bad_map_names_its_file_line_and_cause() {
    let folder = Folder::new();
    folder.write("short.pgm", b"P5 3 2 255 abc");
    folder.write("huge.pgm", b"P5 20000 20000 255 abc");
    folder.write("hollow.pgm", b"P5 16000 16000 255 abc");
    for (from, to, line, cause) in [
        ("a.pgm", "gone.pgm", 1, "gone.pgm: cannot be read"),
        ("a.pgm", "short.pgm", 1, "truncated"),
        ("a.pgm", "huge.pgm", 1, "past the limit"),
        ("a.pgm", "hollow.pgm", 1, "cannot hold 16000 x 16000 pixels"),
        ("a.pgm", "a.yaml", 1, "not a PGM, PNG or BMP"),
        ("0.05", "0", 2, "resolution is 0"),
        ("0.05", ".nan", 2, "not a finite number"),
        ("0.05", "0,05", 2, "write decimals with a point"),
        ("-1.0, ", "", 3, "origin holds 2 numbers"),
        ("-1.0", ".inf", 3, "origin x"),
        ("negate: 0", "negate: 0\nmode: fuzzy", 5, "not trinary, scale or raw"),
        ("0.65", "65", 5, "from 0 to 1"),
    ] {
        let error = folder.read(from, to).unwrap_err();
        assert!(
            error.path.ends_with("a.yaml")
                && error.line == Some(line)
                && error.cause.contains(cause),
            "{error}"
        );
    }
    assert!(folder.read("resolution: 0.05\n", "").unwrap_err().cause.contains("resolution"));
}

#[test]
fn maps_in_text() {
    let folder = Folder::new();
    let read = |name, text: &str| read_map(folder.write(name, text));
    let moving_ai = "type octile\r\nheight 2\r\nwidth 3\r\nmap\r\n.@.\r\n..T\r\n";
    assert_eq!(values(&read("a.map", moving_ai).unwrap()), [0, 100, 0, 0, 0, 100]);
    let art = read("a.txt", "; a comment\nS # ?\n\n3 . g\n").unwrap();
    assert_eq!(values(&art), [0, 100, -1, 20, 0, 0]);
    assert_eq!(art.goal.unwrap().position, Point2::new(2.0, 1.0));
    for (name, text, message) in [
        ("a.map", &*moving_ai.replace("..T", ".T"), "line 6: the row has 2 cells"),
        ("a.map", &moving_ai.replace("height 2", "height 3"), "has 2 rows"),
        ("a.map", &moving_ai.replace("width 3", "width 99999"), "past the limit"),
        ("a.txt", "S.\n.S\n", "line 2: there is more than one `S`"),
        ("a.txt", "S.\n.%\n", "line 2: cell 2 is '%'"),
        ("a.txt", "", "the map is empty"),
    ] {
        let error = read(name, text).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_jpeg_or_a_tiff_is_a_map_too() {
    let halves = GrayImage::from_fn(16, 16, |x, _| [if x < 8 { 0 } else { 254 }].into());
    let expected: Vec<i8> = (0..256).map(|index| if index % 16 < 8 { 100 } else { 0 }).collect();
    let (folder, grey) = (Folder::new(), DynamicImage::from(halves));
    for (name, image) in
        [("a.jpg", grey.clone()), ("a.tif", grey.clone()), ("a.tiff", grey.to_rgb32f().into())]
    {
        assert_eq!(values(&folder.read_image(name, image)), expected, "{name}");
    }
}

use std::fs;
use std::path::PathBuf;

use fastrand::Rng;
use serde_json::json;

use crate::document::Document;
use crate::draft::Draft;

const HEAD: &str = "# Our floor.\nversion: 1\nmap: 'floor.yaml'   # from the scan\n";
const TAIL: &str = "baseline_tolerance: {length: 0.050}  # agreed\n";
const BODIES: [&str; 5] = [
    "",
    "robot:\nplaces:\nzones: []\n",
    "robot: {radius: 0.30}\nplaces: {dock: [1.0, 2], 12: [3, 4]}\nzones: [{name: press, kind: Keep-Out, polygon: [[0, 0], [0, 1], [1, 1]]}]\n",
    "robot:\n  radius: 0.3 # measured\n\nplaces:\n  # By the door.\n  dock: [1.0, 2]  # keep\n  \"12\":\n    at: [3, 4, 0]\n    approach: 1\n\nzones:\n- name: press\n  kind: slow\n  speed: 0.5\n  polygon:\n    - [0, 0]\n    - [0, 1]\n    - [1, 1]\n\ncases:\n    - {from: [1, 1], to: [2, 2]} # first\n",
    "zones: zones.yaml\nplaces:\n    dock: [1, 2]\n",
];
const NAMES: [&str; 10] =
    ["lab", "Bob's", "7", "true", "a: b", "x #y", "病棟", "<b>\"", "one, two", "- z"];

fn site_with(text: &str) -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("site.yaml");
    fs::write(&path, text).unwrap();
    fs::write(folder.path().join("zones.yaml"), "# The rules.\nversion: 1\nzones:\n").unwrap();
    (folder, path)
}

fn edit(draft: &mut Draft, rng: &mut Rng) {
    let name = NAMES[rng.usize(..NAMES.len())].to_owned();
    let x = f64::from(rng.i32(-50..50)) / 4.0;
    let is_new_place = draft.places.iter().all(|place| place.0 != name);
    let is_new_zone = draft.zones.iter().all(|zone| zone["name"] != name);
    let [place, zone, case] = [draft.places.len(), draft.zones.len(), draft.cases.len()]
        .map(|count| (count > 0).then(|| rng.usize(..count)));
    let triangle = json!([[x, 0], [20, 0], [20, 5]]);
    let entry =
        if rng.bool() { json!([x, 1]) } else { json!({"at": [x, 1, 0.5], "parking": true}) };
    match (rng.u8(..12), place, zone, case) {
        (0 | 1, ..) if is_new_place => draft.places.push((name, entry)),
        (2, Some(at), ..) => drop(draft.places.remove(at)),
        (3, Some(at), ..) if is_new_place => draft.places[at].0 = name,
        (4, Some(at), ..) => draft.places[at].1 = entry,
        (5, ..) if is_new_zone => draft.zones.insert(
            zone.unwrap_or(0),
            json!({"name": name, "kind": "keep_out", "polygon": triangle}),
        ),
        (6, _, Some(at), _) => drop(draft.zones.remove(at)),
        (7, _, Some(at), _) if is_new_zone => draft.zones[at]["name"] = name.into(),
        (8, _, Some(at), _) => draft.zones[at]["polygon"] = triangle,
        (9, .., Some(at)) => drop(draft.cases.remove(at)),
        (10, ..) => draft.cases.push(json!({"name": name, "from": [x, 0], "to": [0, 0]})),
        _ if draft.robot.shift_remove("speed").is_some() => {}
        _ => drop(draft.robot.insert("speed".into(), (20.0 + x).into())),
    }
}

/// A save is refused unless it reads back as the draft, so each must succeed.
#[test]
fn any_edit_of_any_layout_is_saved_and_keeps_the_other_lines() {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let tail = if rng.bool() { TAIL } else { "" };
        let text = [HEAD, BODIES[seed as usize % BODIES.len()], tail].concat();
        let (_folder, path) = site_with(if seed % 7 == 0 { text.trim_end() } else { &text });
        let mut document = Document::read(&path).unwrap();
        for _ in 0..4 {
            let mut draft = document.draft.clone();
            (0..rng.usize(1..6)).for_each(|_| edit(&mut draft, &mut rng));
            let before = fs::read_to_string(&path).unwrap();
            document
                .save(&draft)
                .unwrap_or_else(|error| panic!("{seed}: {error}\n{before}\n{draft:?}"));
            let saved = fs::read_to_string(&path).unwrap();
            assert!(
                saved.starts_with(HEAD.trim_end()) && saved.contains(tail.trim_end()),
                "{saved}"
            );
            assert_eq!(Document::read(&path).unwrap().draft.places.len(), draft.places.len());
        }
    }
}

#[test]
fn a_save_changes_only_what_was_edited() {
    let text = [HEAD, BODIES[3], TAIL].concat().replace('\n', "\r\n");
    let (_folder, path) = site_with(&text);
    let mut document = Document::read(&path).unwrap();
    let mut draft = document.draft.clone();
    draft.places[0].0 = "quay".into();
    draft.places[1].1["approach"] = 1.5.into();
    draft.zones[0]["speed"] = 0.25.into();
    document.save(&draft).unwrap();
    let edits = [("dock", "quay"), ("approach: 1", "approach: 1.5"), ("0.5\r", "0.25\r")];
    let expected = edits.into_iter().fold(text, |text, (old, new)| text.replace(old, new));
    assert_eq!(fs::read_to_string(&path).unwrap(), expected);
}

#[test]
fn comments_stay_with_their_entries_and_corners() {
    let body = "places:\n  lab: [1, 2] # wet floor\n  dock:\n    at:\n      - 5 # east\n      - 6 # north\n\
        zones:\n  - {name: lobby, kind: keep_out, polygon: [[0, 0], [0, 1], [1, 1]]} # guests\n  \
        - name: seats # fire officer\n    kind: keep_out\n    polygon:\n      - [7, 7] # door\n      - [7, 9] # stairs\n      - [9, 9] # pillar\n";
    let (_folder, path) = site_with(&[HEAD, body].concat());
    let mut document = Document::read(&path).unwrap();
    let mut draft = document.draft.clone();
    draft.places[0] = ("far".into(), json!([30.0, 40.0]));
    draft.zones.remove(0);
    draft.zones[0]["name"] = "benches".into();
    draft.zones[0]["polygon"][1] = json!([7.0, 12.0]);
    document.save(&draft).unwrap();
    draft.zones[0]["polygon"].as_array_mut().unwrap().insert(1, json!([5.0, 8.0]));
    document.save(&draft).unwrap();
    let saved = fs::read_to_string(&path).unwrap();
    for kept in
        ["benches # fire officer", "[7, 7] # door", "12.0] # stairs", "[9, 9] # pillar", "5 # east"]
    {
        assert!(saved.contains(kept), "{saved}");
    }
    assert!(!saved.contains("wet floor") && !saved.contains("guests"), "{saved}");
}

#[test]
fn a_file_that_changed_on_disk_is_not_overwritten() {
    for name in ["site.yaml", "zones.yaml"] {
        let (folder, path) = site_with(&[HEAD, BODIES[4]].concat());
        let mut document = Document::read(&path).unwrap();
        let other = folder.path().join(name);
        let changed = fs::read_to_string(&other).unwrap() + "# mine\n";
        fs::write(&other, &changed).unwrap();
        let draft = Draft { places: Vec::new(), ..document.draft.clone() };
        assert!(document.save(&draft).unwrap_err().to_string().contains("changed on disk"));
        assert_eq!(fs::read_to_string(&other).unwrap(), changed);
        assert!(fs::read_to_string(&path).unwrap().contains("dock"));
    }
}

#[test]
fn to_move_a_place_never_moves_its_alias() {
    let (_folder, path) = site_with(&[HEAD, "places:\n  a: &both [1, 2]\n  b: *both\n"].concat());
    let mut document = Document::read(&path).unwrap();
    let mut draft = document.draft.clone();
    draft.places[0].1 = json!([5.0, 5.0]);
    let expected = if document.save(&draft).is_ok() { draft } else { document.draft };
    assert_eq!(Document::read(&path).unwrap().draft, expected);
    assert_eq!(expected.places[1].1, json!([1.0, 2.0]));
}

//! Queries, paths and graphs as people save them.

use std::path::PathBuf;

use tempfile::TempDir;
use wideberth_core::{Algorithm, Point2, Pose, SearchOptions};
use wideberth_map::{Error, Query, read_graph};

fn read_queries(path: PathBuf) -> Result<Vec<Query>, Error> {
    wideberth_map::read_queries(path, &[], |_| {})
}

fn read_path(path: PathBuf) -> Result<Vec<Point2<f64>>, Error> {
    wideberth_map::read_path(path, |_| {}).map(|file| file.points)
}

fn in_file<T>(name: &str, text: &str, read: impl Fn(PathBuf) -> T) -> T {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    read(folder.path().join(name))
}

#[test]
fn queries_from_spreadsheets_read_like_clean_ones() {
    for text in [
        "id,start_x,start_y,goal_x,goal_y\na,-1.5,2,3,4\n",
        "\u{feff}id,start_x,start_y,goal_x,goal_y\r\n\r\na, -1.5, 2, 3, 4\r\n,,,,\r\n",
        "Routes, second floor\n\nID;Start X (m);Start Y (m);Goal X (m);Goal Y (m)\na;-1,5;2;3;4",
        "sep=\t\ngoal_y\tgoal_x\tnote\tstartY\tstartX\tid\n4\t3\t\"one, two\"\t2\t\u{2212}1.5\ta\n",
        "\"id\",\"start_x\",\"start_y\",\"goal_x\",\"goal_y\",radius\r# a comment\r\"a\",\"-1,5\",2,3,4e0,\r",
    ] {
        let queries = in_file("a.csv", text, read_queries).unwrap();
        let [query] = &queries[..] else { panic!("{text:?} gives {queries:?}") };
        assert_eq!(
            (&*query.id, query.start, query.goal, query.radius),
            ("a", Pose::new(-1.5, 2.0, 0.0), Pose::new(3.0, 4.0, 0.0), None)
        );
    }
}

#[test]
fn a_bad_query_names_its_line_and_cause() {
    for (rows, message) in [
        ("", "holds no query"),
        ("\n\na,1,2,3", "line 4: goal_y is missing"),
        ("a,1,NaN,3,4", "line 2: start_y is `NaN`"),
        ("a,1,5,2,3,4", "line 2: the row has 6 fields"),
        ("a,\"1,500\",2,3,4", "could mark decimals or thousands"),
        ("\"a,1,2,3,4\nb,1,2,3,4", "line 2: a quote is not closed"),
    ] {
        let error =
            in_file("a.csv", &format!("id,start_x,start_y,goal_x,goal_y\n{rows}"), read_queries)
                .unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
    let error = in_file("a.csv", "id,start_x,start_y,goal_x\n", read_queries).unwrap_err();
    assert_eq!(error.cause, "the header lacks the column goal_y");
}

#[test]
fn a_column_about_the_robot_is_understood_or_refused_with_the_name_that_would_be() {
    let with = |column: &str, value: &str| {
        let text = format!("start_x,start_y,goal_x,goal_y,{column}\n1,2,3,4,{value}\n");
        in_file("a.csv", &text, read_queries).map(|queries| queries[0].clone())
    };
    for (column, value) in [("radius_m", "0.4"), ("Robot Radius", "0.4"), ("diameter", "0.8")] {
        assert_eq!(with(column, value).unwrap().radius, Some(0.4), "{column}");
    }
    assert_eq!(with("goal_theta", "1.5").unwrap().goal.yaw, 1.5);
    assert_eq!(with("max_speed", "0.3").unwrap().speed, Some(0.3));
    assert_eq!(
        with("Turning Radius (m)", "0.8").unwrap().options,
        [("turning_radius", "0.8".into())]
    );
    for (column, value, words) in [
        ("polygon", "box", "`footprint`"),
        ("vehicle_width", "0.6", "`footprint`"),
        ("r", "0.4", "`radius`"),
        ("theta", "1", "`goal_yaw`"),
        ("heading", "1", "`goal_yaw`"),
        ("raduis", "0.4", "`radius`"),
        ("radius_cm", "40", "in metres"),
        ("goal_yaw", "180", "degrees"),
    ] {
        let error = with(column, value).unwrap_err().to_string();
        assert!(error.contains(words), "{column}: {error}");
    }
}

#[test]
fn any_other_column_that_is_ignored_is_named_once() {
    let text = "start_x,start_y,goal_x,goal_y,shift\n1,2,3,4,night\n5,6,7,8,day\n";
    let told = in_file("a.csv", text, |path| {
        let mut told = Vec::new();
        wideberth_map::read_queries(path, &[], |note| told.push(note)).unwrap();
        told
    });
    assert!(told.len() == 1 && told[0].contains("`shift`"), "{told:?}");
}

#[test]
fn a_scenario_of_moving_ai_and_a_path_in_each_form() {
    let queries =
        in_file("a.scen", "version 1\n3\tmy maps/a.map\t9\t9\t1\t2\t3\t4\t2.83\n", read_queries)
            .unwrap();
    assert_eq!(
        (queries[0].goal, queries[0].optimal_length),
        (Pose::new(3.0, 4.0, 0.0), Some(2.83))
    );
    for text in [
        "x,y\n1.5,2\n3,4",
        "1.5 2 0\n3 4 0\n",
        "1,5;2\n3;4",
        "t,Y,X\n0,2,1.5\n1,4,3",
        "{\"path\": [[1.5, 2, 0], [3, 4, 0]]}",
    ] {
        assert_eq!(
            in_file("a", text, read_path).unwrap(),
            [Point2::new(1.5, 2.0), Point2::new(3.0, 4.0)],
            "{text}"
        );
    }
}

#[test]
fn polygons_are_joined_by_an_edge_but_not_by_a_corner() {
    let text = "version: 1\npolygons:\n  a: [[0, 0], [2, 0], [2, 2], [0, 2]]\n  b: [[2, 1], [4, 1], [4, 3], [2, 3]]\n  c: [[4, 3], [5, 3], [5, 4]]";
    let graph = in_file("a.yaml", text, read_graph).unwrap();
    let search =
        |to| graph.roadmap.search(0, to, Algorithm::AStar, &SearchOptions::default()).unwrap();
    assert!((search(1).unwrap().cost - 5_f64.sqrt()).abs() < 1e-6 && search(2).is_none());
}

#[test]
fn a_bad_graph_names_its_line_and_cause() {
    for (rest, message) in [
        ("lanes: [{from: dock, to: dok}]", "line 3: there is no place `dok`; did you mean `dock`?"),
        ("lanes: [{from: dock, to: dock, cost: -1}]", "line 3: cost is -1"),
        ("lanes: [{from: dock, to: dock, oneway: true}]", "did you mean `one_way`?"),
        ("polygons: {hall: [[0, 0], [1, 1]]}", "line 3: a polygon needs 3 corners"),
        ("polygons: {dock: [[0, 0], [1, 1], [1, 0]]}", "both a waypoint and a polygon"),
    ] {
        let error = in_file(
            "a.yaml",
            &format!("version: 1\nwaypoints: {{dock: [0, 0]}}\n{rest}"),
            read_graph,
        )
        .unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn names_read_the_same_in_every_usual_encoding() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let read = |bytes: Vec<u8>| {
        std::fs::write(&file, bytes).unwrap();
        wideberth_map::read_text(file.path(), 1)
    };
    for name in ["Küche", "étage", "señal", "Büro Süd"] {
        let text = format!("id,x\n{name},1.5\n");
        let marked = || [0xfeff].into_iter().chain(text.encode_utf16());
        for bytes in [
            text.as_bytes().to_vec(),
            encoding_rs::WINDOWS_1252.encode(&text).0.into(),
            marked().flat_map(u16::to_le_bytes).collect(),
            marked().flat_map(u16::to_be_bytes).collect(),
        ] {
            assert_eq!(read(bytes).unwrap(), text);
        }
        let unmarked = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert!(read(unmarked).unwrap_err().cause.contains("save it as UTF-8"));
    }
}

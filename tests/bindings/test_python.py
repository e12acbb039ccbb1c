"""The installed wheel gives the command line's results, and names what is wrong with its input."""

import csv
import pickle
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import wideberth
from PIL import Image
from wideberth import Map, Planner, PlanningError

OFFICE, WAREHOUSE, ZONES = "config/maps/office.yaml", "samples/warehouse.yaml", "samples/warehouse-zones.yaml"
CAR = [[0.8, 0.3], [-0.2, 0.3], [-0.2, -0.3], [0.8, -0.3]]


def comparable(result):
    fields = result if isinstance(result, dict) else result.as_dict()
    return {name: value for name, value in fields.items() if name not in ("planning_ms", "id", "holds", "arrival")}


def columns(file, *names):
    with open(file) as rows:
        return np.array([[float(row[name]) for name in names] for row in csv.DictReader(rows)])


def room():
    cells = np.zeros((40, 60), np.int64)
    cells[:25, 30] = 100
    return cells


def test_a_prepared_planner_gives_the_same_path():
    prepared = in_room()
    prepared.prepare()
    assert np.array_equal(*(planner.plan((0.5, 0.5), (2.5, 0.5)).path for planner in (prepared, in_room())))


def test_the_manuals_examples_run_in_their_order(blocks):
    names = {}
    for block in blocks("python.md", "python"):
        exec(block, names)
    assert names["plan"].status == "ok" and Image.open("route.png").width > 300


@pytest.mark.parametrize(
    ("site", "start", "goal", "via", "options"),
    [
        (OFFICE, (1.5, 1.5), (21, 13.5), [], {}),
        (OFFICE, (1.5, 1.5, 1), (21, 13.5, 3), [(22.5, 3.5, 2)], {"radius": 0.3, "algorithm": "fast"}),
        (OFFICE, (1.5, 1.5), (9.5, 10), [], {}),
        (OFFICE, (1.5, 1.5), (99, 10), [], {}),
        (OFFICE, (1.5, 1.5), (21, 13.5), [], {"params": "samples/nav2_params.yaml"}),
        (WAREHOUSE, (22, 1), (5, 7), [], {"zones": ZONES, "speed": 2}),
        ("samples/yard.yaml", (1, 3.5, 0), (4, 0.9, 1.571), [], {"footprint": CAR, "turning_radius": 0.9}),
        ("samples/yard.yaml", (1, 3.5), (4, 0.9, 1.571), [], {"footprint": CAR, "reverse": True}),
        ("samples/searches/trap.txt", (1, 1), (5, 2), [], {}),
    ],
)
def test_a_plan_is_the_command_lines(cli, site, start, goal, via, options):
    places = [("start", start), ("goal", goal), *(("via", place) for place in via)]
    flags = [f"--{name}={','.join(map(str, place))}" for name, place in places]
    flags += [f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}") for name, value in options.items()]
    [expected] = cli("plan", site, *flags)
    try:
        result = Planner(Map.load(site), **options).plan(start, goal, via)
        assert result.path.shape == (len(expected["path"]), 3) and result.length == expected["length"]
    except PlanningError as error:
        assert (error.status, error.cause) == (expected["status"], expected["cause"]) and error.message in str(error)
        result = error
    assert comparable(result) == comparable(expected) == comparable(pickle.loads(pickle.dumps(result)))
    assert set(result.as_dict()) - {"path"} <= set(type(result).__annotations__)


def test_a_batch_is_the_command_lines(cli):
    queries = "config/maps/office.csv"
    starts, goals = columns(queries, "start_x", "start_y"), columns(queries, "goal_x", "goal_y")
    results = Planner(Map.load(OFFICE), radius=0.5).batch(starts, goals)
    assert list(map(comparable, results)) == list(map(comparable, cli("batch", OFFICE, queries, "--radius=0.5")))
    assert {type(result) for result in results} == {wideberth.Plan, PlanningError}


def test_a_matrix_is_the_command_lines(cli):
    places = "samples/warehouse-places.csv"
    matrix = Planner(Map.load(WAREHOUSE), zones=ZONES).matrix(columns(places, "x", "y"))
    rows, apart = cli("matrix", WAREHOUSE, places, "--zones", ZONES), ~np.eye(len(matrix.length), dtype=bool)
    assert matrix.status[apart].tolist() == [row["status"] for row in rows]
    assert matrix.length[apart] == pytest.approx([row["length"] for row in rows], abs=1e-3)
    assert matrix.duration[apart] == pytest.approx([row["duration"] for row in rows], abs=1e-3)
    cut_off = Planner(Map.load(OFFICE)).matrix([(1.5, 1.5), (9.5, 10)])
    assert cut_off.length.tolist() == [[0, np.inf], [np.inf, 0]]


def test_traffic_is_the_command_lines(cli):
    robots = "samples/warehouse-robots.csv"
    rows = cli("traffic", WAREHOUSE, robots, "--zones", ZONES)
    traffic = Planner(Map.load(WAREHOUSE), zones=ZONES).traffic(
        columns(robots, "start_x", "start_y"),
        columns(robots, "goal_x", "goal_y"),
        ids=[row["id"] for row in rows],
        radii=columns(robots, "radius")[:, 0],
        speeds=columns(robots, "speed")[:, 0],
    )
    assert any(journey.holds for journey in traffic.journeys)
    for journey, row in zip(traffic.journeys, rows, strict=True):
        assert (journey.id, journey.arrival) == (row["id"], row["arrival"])
        assert comparable(journey.result) == comparable(row) and list(map(asdict, journey.holds)) == row["holds"]


def test_any_layout_of_an_array_is_the_same_map():
    cells = room()
    expected = Planner(Map.from_array(cells, 0.05, (1, 2, 0))).plan((1.5, 2.5), (3.5, 2.5)).path
    assert expected[:, 1].max() > 3.25 + 0.22
    strided, backwards = np.repeat(cells, 2, axis=1)[:, ::2], cells[::-1].copy()[::-1]
    for same in (strided, backwards, np.asfortranarray(cells), cells.astype(">i2"), cells.astype("u1"), cells.tolist()):
        site = Map.from_array(same, 0.05, np.array([1, 2, 0]))
        assert (site.values == cells).all()
        assert (Planner(site).plan(np.float32([1.5, 9, 2.5])[::2], [3.5, 2.5]).path == expected).all()


def test_the_masked_cells_of_an_array_are_unknown():
    is_wall = room() > 0
    site = Map.from_array(np.ma.masked_array(np.where(is_wall, 255, 0).astype("u1"), is_wall), 0.05)
    assert (site.values == np.where(is_wall, -1, 0)).all()


def in_room(**options):
    return Planner(Map.from_array(room(), 0.05), **options)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Map.from_array(room() / 100, 0.05), "dtype float64"),
        (lambda: Map.from_array(room() > 0, 0.05), "dtype bool"),
        (lambda: Map.from_array(room()[0], 0.05), r"shape \(60,\)"),
        (lambda: Map.from_array(room() + 256, 0.05), "holds 356"),
        (lambda: Map.from_array(room(), -1), "resolution"),
        (lambda: Map.from_array(room(), True), "resolution"),
        (lambda: Map.from_array(room(), 0.05, (0,)), "origin"),
        (lambda: Planner(OFFICE), "Map.load"),
        (lambda: in_room(raduis=0.3), "raduis.*radius"),
        (lambda: in_room(radius="wide"), "radius.*wide"),
        (lambda: in_room(radius=np.nan), "radius"),
        (lambda: in_room(radius=None), "radius"),
        (lambda: in_room(footprint=[[0, 0], [1, 1]]), "footprint"),
        (lambda: in_room(zones=[3]), "zones"),
        (lambda: in_room(zones=3), "zones"),
        (lambda: in_room(keep_out=[]), "keep_out"),
        (lambda: in_room().plan((1, 1), (np.inf, 1)), "goal"),
        (lambda: in_room().plan((1, 1), (2, 1, 180)), "degrees"),
        (lambda: Map.from_array(room() // 100, 0.05), "100"),
        (lambda: in_room().plan((1, 1), (2, 1), via=(1, 1)), r"via\[0\]"),
        (lambda: in_room().batch(np.ones((2, 4)), np.ones((2, 2))), r"starts\[0\]"),
        (lambda: in_room().batch(np.ones((3, 2)), np.ones((2, 2))), "3 starts, but 2 goals"),
        (lambda: in_room().traffic([(1, 1)], [(2, 1)], radii=[0.1, 0.2]), "radii"),
        (lambda: in_room().traffic([(1, 1)], [(2, 1)], speeds=[0]), "robot `0`.*speed"),
        (lambda: in_room().traffic(None, None), "starts"),
        (lambda: in_room().traffic(iter([(1, 1)]), [(2, 1)]), "starts"),
        (lambda: in_room().picture().save("room.bmp"), "room.bmp"),
    ],
)
def test_bad_input_is_a_value_error_that_names_it(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_a_wall_of_85_is_a_wall_unless_the_values_are_said_to_be_costs():
    site = Map.from_array(np.where(room() > 0, 85, 0), 0.05)
    lengths = [Planner(site, **more).plan((0.5, 0.5), (2.5, 0.5)).length for more in ({}, {"lethal_threshold": 100})]
    assert lengths[0] > 3 and lengths[1] < 2.5


def test_radii_do_not_shrink_the_footprint_in_traffic():
    trips = [(0.7, 0.7), (0.7, 1.1)], [(1.5, 0.7), (1.5, 1.1)]
    site = Map.from_array(np.zeros((60, 60), np.int8), 0.05)
    assert len(Planner(site).traffic(*trips, radii=[0.15, 0.15]).journeys) == 2
    with pytest.raises(ValueError, match="overlap"):
        Planner(site, footprint=[[0.5, 0.3], [-0.5, 0.3], [-0.5, -0.3], [0.5, -0.3]]).traffic(
            *trips, radii=[0.15, 0.15]
        )


def test_a_picture_does_not_overwrite_the_map():
    with pytest.raises(ValueError, match="would overwrite"):
        Planner(Map.load(OFFICE)).picture().save("config/maps/office.png")


def test_a_missing_file_is_an_os_error():
    for call in (lambda: Map.load(Path("none.yaml")), lambda: in_room(zones="none.yaml")):
        with pytest.raises(FileNotFoundError, match="none.yaml"):
            call()
    with pytest.raises(OSError, match="samples"):
        Map.load("samples")


def test_a_notebook_gets_pictures_in_which_names_stay_text():
    planner = in_room()
    [plan, error] = planner.batch([(0.5, 0.5)] * 2, [(2.5, 0.5), (1.525, 0.5)])
    traffic = planner.traffic([(0.5, 0.5)], [(2.5, 0.5)], ids=["<b>&"])
    documents = [shown._repr_svg_() for shown in (planner.picture(), plan, error.picture(), traffic)]
    texts = ["".join(ElementTree.fromstring(document).itertext()) for document in documents]
    assert len(set(documents)) == 4 and "goal_blocked" in texts[2] and "<b>&" in texts[3]


def test_the_stubs_are_those_of_the_native_module():
    assert (Path(wideberth.__file__).parent / "py.typed").exists()
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "wideberth._native"], check=True)

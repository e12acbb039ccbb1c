"""Robots with a shape, on the command line."""

import json
import math
from xml.etree import ElementTree

BOX = "[[0.45,0.3],[-0.45,0.3],[-0.45,-0.3],[0.45,-0.3]]"
CAR = ["--footprint", "[[0.8,0.3],[-0.2,0.3],[-0.2,-0.3],[0.8,-0.3]]", "--turning-radius", 0.9]
YARD = "samples/yard.yaml"
PARK = ["--start", "1,3.5,0", "--goal", "4,0.9,1.571"]


def test_a_car_parks_and_check_agrees_only_for_that_robot(cli):
    (plan,) = cli.json("plan", YARD, *PARK, *CAR, "--reverse", "--picture", "park.svg")
    assert (plan["cusps"], plan["algorithm"], plan["path"][-1]) == (1, "hybrid-astar", [4, 0.9, 1.571])
    picture = ElementTree.parse(cli.folder / "park.svg")
    assert len(picture.findall(".//{*}polygon")) > 50
    assert "cusp" in [text.text.strip() for text in picture.findall(".//{*}text")]

    path = cli.write("path.json", json.dumps(plan))
    (checked,) = cli.json("check", YARD, path, *CAR, "--reverse")
    assert checked["drivable"] and math.isclose(checked["min_clearance"], plan["min_clearance"], abs_tol=1e-4)
    assert "NOT DRIVABLE: it backs up" in cli("check", YARD, path, *CAR, code=1).stdout
    assert "turns too tightly" in cli("check", YARD, path, *CAR[:3], 2, "--reverse", code=1).stdout
    assert "NOT SAFE" in cli("check", YARD, path, *CAR, "--reverse", "--footprint-padding", 0.15, code=1).stdout
    sideways = cli.write("sideways.csv", "x,y,yaw\n2,3,0\n2,4,0\n")
    assert "moves sideways" in cli("check", YARD, sideways, "--footprint", BOX, code=1).stdout
    assert "yaw" in cli.error("check", YARD, cli.write("points.csv", "x,y\n2,3\n2,4\n"), "--footprint", BOX)


def test_failures_have_their_causes(cli):
    (failure,) = cli.json("plan", YARD, *PARK, *CAR, code=1)
    assert failure["cause"] == "cannot_turn" and "set `reverse`" in failure["message"]
    (failure,) = cli.json("plan", YARD, "--start", "1,3.5,0", "--goal", "4,1.4,0", *CAR, code=1)
    assert failure["cause"] == "wrong_heading"
    assert cli("plan", YARD, "--start", "1,3.5,0", "--goal", f"4,1.4,{failure['fitting_yaw']}", *CAR, "--reverse")


def test_an_end_without_a_yaw_takes_any(cli):
    queries = cli.write("queries.csv", "start_x,start_y,start_yaw,goal_x,goal_y\n6,3.3,0,2,3.3\n6,3.3,,2,3.3\n")
    turning, straight = cli.json("batch", YARD, queries, *CAR)
    assert turning["path"][0][2] == 0 and turning["length"] > 6
    assert math.isclose(straight["length"], 4) and math.isclose(abs(straight["path"][0][2]), math.pi)


def test_bad_robots_are_refused(cli):
    with_radius = cli.write("queries.csv", "start_x,start_y,goal_x,goal_y,radius\n6,4,2,4,0.1\n")
    assert "line 2: has a radius" in cli.error("batch", YARD, with_radius, *CAR)
    assert "only the search for a disc" in cli.error("compare", YARD, *PARK, *CAR)
    for flags, cause in [
        (["--footprint", "[[1,1],[-1,-1],[1,-1],[-1,1]]"], "crosses itself"),
        (["--footprint", "[[0,0],[450,0],[0,300]]"], "within 100 m"),
        (["--footprint", "[[1,1],[2,2]"], "three or more corners"),
        (["--footprint", BOX, "--radius", 0.3], "not both"),
        (["--turning-radius", "nan"], "turning_radius is NaN"),
        (["--turning-radius", -1], "turning_radius is -1"),
        (["--drive", "car"], "needs a turning_radius"),
    ]:
        assert cause in cli.error("plan", YARD, *PARK, *flags)


def test_inspect_speaks_of_the_bodys_width(cli):
    (shape,) = cli.json("inspect", YARD, "--footprint", BOX)
    (disc,) = cli.json("inspect", YARD, "--footprint", BOX, "--drive", "disc")
    assert math.isclose(shape["robot_width"], 0.6) and "robot_width" not in disc
    assert shape["reachable"]["area"] > disc["reachable"]["area"] + 3


def test_the_sample_scenario_fails_for_a_car_that_may_not_back_up(cli):
    scenario = cli.folder / "samples/scenarios/yard.yaml"
    cli("test", scenario)
    scenario.write_text(scenario.read_text().replace("reverse: true", "reverse: false"))
    assert "cannot make the turn" in cli("test", scenario, code=1).stdout

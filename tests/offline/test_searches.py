"""The worked examples, compare, trace, graphs and the firmware."""

import math
import os
from pathlib import Path

import pytest
from PIL import Image

NAMES = ["dfs", "bfs", "dijkstra", "greedy", "astar", "weighted-astar", "jps", "bstar"]
TEXTBOOK = ("--algorithm", "astar", "--neighbours", 4, "--heuristic", "manhattan")


def sample(name):
    return f"samples/searches/{name}"


def test_around_a_wall(cli):
    (exact,) = cli.json("plan", sample("wall.txt"))
    assert exact["cost"] == pytest.approx(4 + 2 * math.sqrt(2)) and exact["optimal"]
    assert not cli.json("plan", sample("wall.txt"), "--heuristic", "manhattan")[0]["optimal"]
    assert "not guaranteed optimal" in cli("plan", sample("wall.txt"), "--heuristic", "manhattan").stdout


def test_through_a_gap_at_ten_and_fourteen(cli):
    command = ("plan", sample("gap.txt"), "--step-costs", "10/14")
    results = cli.json(*command) + cli.json(*command, "--corner-cutting")
    assert [(result["grid_cost"], result["guaranteed"]) for result in results] == [(118, True), (112, False)]
    text = cli(*command, "--corner-cutting").stdout
    assert "ok: cost 112," in text and "outside the guarantee" in text


def test_the_firmware_prints_what_the_host_does(cli):
    *serial, ram = Path(os.environ["WIDEBERTH_SERIAL"]).read_text().splitlines()
    host = []
    for name in ("empty", "walls", "sealed", "maze"):
        *art, verdict = cli("plan", sample(f"{name}.txt"), *TEXTBOOK, code=int(name == "sealed")).stdout.splitlines()
        host += [*art, "no_path" if verdict.startswith("no_path") else verdict.split(",")[0]]
    assert serial == host and serial[8] == "ok: cost 14"
    assert int(ram.removeprefix("RAM used: ")) < 1900


def test_compare_runs_all_eight(cli):
    results = cli.json("compare", sample("trap.txt"), "--picture", "all.svg")
    assert [result["id"] for result in results] == NAMES == [result["algorithm"] for result in results]
    best = min(result["grid_cost"] for result in results)
    assert [result["id"] for result in results if result["optimal"] and result["grid_cost"] == best] == [
        "dijkstra",
        "astar",
        "jps",
    ]
    expanded = {result["id"]: result["expanded"] for result in results}
    assert expanded["jps"] < expanded["astar"] < expanded["dijkstra"] and expanded["bstar"] < expanded["bfs"]
    assert (cli.folder / "all.svg").read_text().count("<image") == 8
    assert "astar ran in its place" in cli("compare", sample("terrain.txt")).stdout
    assert cli("compare", sample("sealed.txt"), code=1).stdout.count("no_path") == 9


def test_a_trace_in_json_and_text(cli):
    *steps, result = cli.json("trace", sample("wall.txt"), "--step-costs", "10/14")
    assert [step["step"] for step in steps] == list(range(result["expanded"] + 1))
    assert steps[0]["open"] == [{"at": [2, 3], "parent": None, "g": 0, "h": 40, "f": 40}] and not steps[0]["closed"]
    assert (
        len(steps[1]["open"]) == 8 and {"at": [3, 2], "parent": [2, 3], "g": 14, "h": 34, "f": 48} in steps[1]["open"]
    )
    for before, after in zip(steps, steps[1:], strict=False):
        (taken,) = (cell for cell in before["open"] if [cell["at"]] == after["expanded"])
        assert taken["f"] == min(cell["f"] for cell in before["open"]) and taken in after["closed"]
    text = cli("trace", sample("wall.txt"), "--step-costs", "10/14").stdout
    assert "step 1: (2, 3), g 0 + h 40 = f 40; 8 open" in text and "o↙ 48" in text and "14+34" in text


def test_a_long_trace_is_thinned_and_loses_no_cell(cli):
    trip = ("config/maps/office.yaml", "--start", "1.5,1.5", "--goal", "7,4")
    *steps, result = cli.json("trace", *trip, "--frames", 7, "--gif", "a.gif")
    assert len(steps) == 7 == Image.open(cli.folder / "a.gif").n_frames
    assert sum(len(step["expanded"]) for step in steps) == result["expanded"] > 1000


def test_the_page_plays_steps_and_slides(cli, browse):
    cli("trace", sample("wall.txt"), "--html", "a.html")
    page = browse(cli.folder / "a.html")

    def shown():
        return page.text_content("#frame")

    assert "step 0;" in shown()
    page.click("#step")
    page.click("#step")
    assert "step 2:" in shown()
    page.click("#back")
    assert "step 1:" in shown()
    page.fill("#slider", str(int(page.get_attribute("#slider", "max")) - 3))
    assert "cost" not in shown()
    page.click("#play")
    page.wait_for_function("frame.textContent.includes('cost 6.829')")
    assert page.inner_text("#play") == "Play"


def test_graphs_of_lanes_and_of_polygons(cli):
    def way(name, start, goal, *flags, code=0):
        return cli.json("graph", sample(name), "--from", start, "--to", goal, *flags, code=code)[0]

    assert way("lanes.yaml", "dock", "packing")["path"] == ["dock", "aisle", "shelves", "packing"]
    assert way("lanes.yaml", "packing", "dock")["cost"] == 17
    fewest = way("lanes.yaml", "dock", "packing", "--algorithm", "bfs")
    assert (fewest["path"], fewest["optimal"]) == (["dock", "ramp", "packing"], False)
    assert way("rooms.yaml", "kitchen", "study")["path"] == ["kitchen", "hall", "study"]
    assert way("rooms.yaml", "kitchen", "shed", code=1)["status"] == "no_path"

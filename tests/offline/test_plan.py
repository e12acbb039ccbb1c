"""The command-line contract: plan, batch, check and inspect."""

import math
import xml.etree.ElementTree as xml

import pytest
from PIL import Image

OFFICE, ROUTES = "config/maps/office.yaml", "config/maps/office.csv"
TRIP = ("--start", "1.5,1.5", "--goal", "21,13.5,2")
CUPBOARD = ("--start", "1.5,1.5", "--goal", "9.5,10")


def without_times(results):
    return [{**result, "planning_ms": None} for result in results]


def test_a_path_in_json_is_what_check_measures(cli):
    (result,) = cli.json("plan", OFFICE, *TRIP, "--picture", "new/path.png")
    path = result["path"]
    assert (result["status"], path[0][:2], path[-1], result["escape_poses"]) == ("ok", [1.5, 1.5], [21, 13.5, 2], 0)
    assert result["length"] == pytest.approx(sum(math.dist(a[:2], b[:2]) for a, b in zip(path, path[1:], strict=False)))
    assert result["expanded"] > 0 and result["planning_ms"] > 0 and result["guaranteed"]
    (exact,) = cli.json("plan", OFFICE, *TRIP, "--algorithm", "astar")
    assert exact["optimal"] and (result["algorithm"], result["optimal"]) == ("fast", False)
    assert (21, 101, 216) in {
        colour for _, colour in Image.open(cli.folder / "new/path.png").convert("RGB").getcolors(99999)
    }

    cli.write("path.json", cli("plan", OFFICE, *TRIP, "--json").stdout)
    assert cli.json("check", OFFICE, "path.json")[0]["min_clearance"] == pytest.approx(result["min_clearance"])
    cli("check", OFFICE, "path.json", "--radius", result["min_clearance"] + 0.001, code=1)


def test_check_finds_the_worst_place_between_two_poses(cli):
    cli.write("map.txt", ".......\n" * 3 + "...#...\n" + ".......\n" * 3)
    (result,) = cli.json("check", "map.txt", cli.write("path.csv", "1,3\n3,1\n"), "--unknown", "free")
    assert result["min_clearance"] == pytest.approx(math.sqrt(0.5)) and result["at"] == pytest.approx([2, 2])
    assert "leaves the map" in cli("check", "map.txt", cli.write("path.csv", "0,2\n-2,0\n"), code=1).stdout


def test_a_failure_is_explained_in_text_json_and_picture(cli):
    (result,) = cli.json("plan", OFFICE, *CUPBOARD, "--picture", "why.svg", code=1)
    assert (result["status"], result["cause"]) == ("no_path", "too_narrow")
    assert result["bottleneck"]["width"] == pytest.approx(0.4)
    assert result["message"] in cli("plan", OFFICE, *CUPBOARD, code=1).stdout
    assert result["message"] in " ".join(" ".join(xml.parse(cli.folder / "why.svg").getroot().itertext()).split())
    cli("plan", OFFICE, *CUPBOARD, "--radius", result["bottleneck"]["largest_radius"])
    assert "bottleneck" not in cli.json("plan", OFFICE, *CUPBOARD, "--no-explain", code=1)[0]


@pytest.mark.parametrize(
    "flags, status",
    [
        ("--start -50,-1 --goal 2,2", "start_outside_map"),
        ("--start 2,2 --goal 1e9,2", "goal_outside_map"),
        ("--start -0.5,-0.5 --goal 2,2", "start_blocked"),
        ("--start 2,2 --goal -0.5,-0.5", "goal_blocked"),
        ("--start 2,2 --goal 21,13.5 --timeout 1e-9", "timeout"),
    ],
)
def test_every_status(cli, flags, status):
    assert cli.json("plan", OFFICE, *flags.split(), code=1)[0]["status"] == status


@pytest.mark.parametrize(
    "flags, cause",
    [
        ("--start nan,1", "finite numbers"),
        ("--start 2,2 --radius -1", "radius is -1"),
        ("--start 2,2 --tolerance nan", "tolerance is NaN"),
        ("--start 2,2 --picture a.gif", "must end in .png or .svg"),
        ("--start 2,2 --corner-cutting", "needs a radius of 0"),
        ("--start 2,2 --params config/maps/office.yaml", "office.yaml: is not a ROS 2 parameter file"),
        ("", "--start X,Y is needed"),
    ],
)
def test_bad_usage(cli, flags, cause):
    assert cause in cli.error("plan", OFFICE, "--goal", "3,3", *flags.split())


def test_a_batch_keeps_its_order_and_its_paths_at_any_thread_count(cli):
    rows = [
        f"q{(7 * n) % 50},{1 + n % 20},{1 + n % 13},{22 - n % 17},{1 + n % 11},{0.1 + n % 11 / 50}" for n in range(50)
    ]
    cli.write("many.csv", "\n".join(["id,start_x,start_y,goal_x,goal_y,radius", *rows]))
    one, many = (cli.json("batch", OFFICE, "many.csv", "--threads", threads, code=1) for threads in (1, 5))
    assert without_times(one) == without_times(many) and sum(result["status"] == "ok" for result in one) > 10
    assert [result["id"] for result in one] == [row.split(",")[0] for row in rows]
    assert not cli("batch", OFFICE, "many.csv", code=1).stderr


def test_then_says_which_routes_changed(cli):
    floor = ["." * 30] * 30
    cli.write("before.txt", "\n".join(floor))
    floor[2], floor[27:30] = "." * 15 + "#" + "." * 14, ["." * 27 + "###", "." * 27 + "#..", "." * 27 + "#.."]
    cli.write("after.txt", "\n".join(floor))
    cli.write("routes.csv", "id,start_x,start_y,goal_x,goal_y\nbent,1,2,28,2\nfar,1,15,9,15\nshut,1,29,29,29")
    command = ("batch", "before.txt", "routes.csv", "--then", "after.txt")
    changes = [(result["change"], result["status"]) for result in cli.json(*command, code=1)]
    assert changes == [("replanned", "ok"), ("kept", "ok"), ("replanned", "no_path")]
    assert "shut: now blocked, no_path: the goal (29.00, 29.00) is walled in" in cli(*command, code=1).stdout


def test_parameter_files_and_the_flags_over_them(cli):
    nav2 = ("plan", OFFICE, *CUPBOARD, "--params", "samples/nav2_params.yaml", "--tolerance", 0)
    assert "the robot needs 0.46 m" in cli(*nav2, code=1).stdout
    cli(*nav2, "--radius", 0.1)
    plain, own = cli.json("plan", OFFICE, *TRIP), cli.json("plan", OFFICE, *TRIP, "--params", "config/wideberth.yaml")
    assert without_times(plain) == without_times(own)


def test_inspect_counts_cells_and_finds_the_doors(cli):
    rooms = [".......#.......#......."] * 7
    rooms[2:5] = [".......#...............", "." * 23, ".......#..............."]
    cli.write("rooms.txt", "\n".join([*rooms, "?" * 23]))
    (found,) = cli.json("inspect", "rooms.txt", "--radius", 1, "--picture", "a.png")
    assert [found["cells"][kind] for kind in ("free", "occupied", "unknown")] == [151, 10, 23]
    assert [[door["width"] for door in found[kind]] for kind in ("tightest", "too_narrow")] == [[3], [1]]
    assert found["reachable"]["at"][0] > 7 > found["unreachable"][0]["at"][0]
    loose = cli.write("config/maps/loose.yaml", (cli.folder / OFFICE).read_text().replace("0.196", "0.25"))
    assert "set free_thresh to 0.196" in cli("inspect", loose).stdout


def test_a_palette_image_reads_like_a_grey_one(cli):
    before, image = cli.json("inspect", OFFICE), cli.folder / "config/maps/office.png"
    Image.open(image).convert("RGB").quantize(4).save(image, bits=2)
    assert Image.open(image).mode == "P" and cli.json("inspect", OFFICE) == before


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completions(cli, shell):
    assert "inflation-radius" in cli("completions", shell).stdout

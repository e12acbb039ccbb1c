"""What the command line says is true: its exit codes, its notes and its units."""

import os
import pty
import re
import signal
import subprocess
import time
import xml.etree.ElementTree as xml

import numpy as np
import pytest
from PIL import Image

OFFICE = "config/maps/office.yaml"
TRIP = ["--start", "1.5,1.5", "--goal", "21,13.5"]
NAV2_BOX = """\
global_costmap/global_costmap:
  ros__parameters: {footprint: '[[0.5,0.3],[-0.5,0.3],[-0.5,-0.3],[0.5,-0.3]]', update_frequency: 1.0}
planner_server:
  ros__parameters: {GridBased.use_astar: true, GridBased.minimum_turning_radius: 0.5}
"""


def start(cli, *arguments, **streams):
    return subprocess.Popen([os.environ["WIDEBERTH"], *map(str, arguments)], cwd=cli.folder, **streams)


def write_map(cli, name, cells, resolution=0.05):
    Image.fromarray(cells.astype(np.uint8)).save(cli.folder / f"{name}.png")
    keys = "origin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196"
    return cli.write(f"{name}.yaml", f"image: {name}.png\nresolution: {resolution}\n{keys}\n")


def test_a_reader_that_leaves_or_a_full_standard_error_keeps_the_exit_code(cli):
    failing = cli.write("failing.yaml", f"version: 1\nmap: {OFFICE}\ncases: [{{from: [1.5, 1.5], to: [9.5, 10]}}]")
    through_a_wall = cli.write("path.csv", "1.5,1.5\n21,13.5\n")
    for command, code in [(["test", failing], 1), (["check", OFFICE, through_a_wall], 1), (["plan", OFFICE, *TRIP], 0)]:
        read, write = os.pipe()
        os.close(read)
        assert start(cli, *command, stdout=write).wait() == code
        os.close(write)
    with open("/dev/full", "w") as full:
        assert start(cli, "plan", "absent.yaml", *TRIP, stderr=full).wait() == 2
        assert start(cli, "plan", OFFICE, *TRIP, "--params", "samples/nav2_params.yaml", stderr=full).wait() == 0


def test_the_position_that_is_offered_works_as_printed(cli):
    trip = ["plan", OFFICE, "--start", "9.67,0.89", "--radius", 0.3, "--goal"]
    offer = re.search(r"nearest usable position is \((.*?)\)", cli(*trip, "22.03,11.25", code=1).stdout)[1]
    cli(*trip, offer)


def test_a_radius_leaves_no_corner_of_a_footprint_out(cli):
    params = ["--params", cli.write("box.yaml", NAV2_BOX)]
    [small], [plain] = (cli.json("plan", OFFICE, *TRIP, *params, *more) for more in (["--radius", 0.15], []))
    assert small["guaranteed"] and small["path"] == plain["path"]
    assert "counts as the disc" in cli("check", OFFICE, cli.write("path.csv", "2,7\n3,7\n"), *params).stderr


def test_what_bears_on_safety_comes_first_and_the_harmless_in_one_line(cli):
    params = ["--params", cli.write("box.yaml", NAV2_BOX.replace("true,", "true, drive: differential,"))]
    lines = cli("plan", OFFICE, *TRIP, *params).stderr.splitlines()
    assert [line.split(":")[0] for line in lines] == ["warning", "note", "note"] and "differential drive" in lines[1]
    assert "turn more tightly" in lines[0] and "use_astar" in lines[2] and "update_frequency" in lines[2]


def test_inspect_counts_the_floor_and_not_the_unknown_outdoors(cli):
    cells = np.full((400, 400), 205)
    cells[150:250, 150:250] = 0
    cells[152:248, 152:248] = 254
    cells[20:33, 20:33] = 0
    cells[22:31, 22:31] = 254
    arguments = ["inspect", write_map(cli, "site", cells), "--unknown", "avoid"]
    (found,) = cli.json(*arguments)
    assert found["reachable"]["area"] == pytest.approx(4.4**2) and len(found["unreachable"]) == 1
    assert " 0.00 m²" not in cli(*arguments).stdout


def test_a_disc_takes_the_yaw_of_a_waypoint(cli):
    (plan,) = cli.json("plan", OFFICE, *TRIP, "--via", "12,7,2.5")
    assert [pose[2] for pose in plan["path"] if np.allclose(pose[:2], (12, 7))] == [2.5]


def test_a_goal_that_was_moved_is_said_to_be(cli):
    head = f"version: 1\nmap: {OFFICE}\nparams: config/wideberth.yaml\n"
    dock = cli.write("dock.yaml", head + "cases: [{name: dock, from: [1.5, 1.5], to: [0.1, 2]}]")
    assert re.search(r"ok +dock .*moved it by 0\.\d\d", cli("test", dock).stdout)
    assert cli.json("test", dock)[0]["goal_moved"] > 0.1


def test_a_map_in_cells_never_speaks_of_metres(cli):
    art = cli.write(
        "gap.map", "type octile\nheight 5\nwidth 9\nmap\n" + "....@....\n" * 2 + ".........\n" + "....@....\n" * 2
    )
    trip = ["plan", art, "--start", "1,2", "--goal", "7,2", "--radius", 0.8]
    scenario = "version: 1\nmap: gap.map\nrobot: {radius: 0.8}\ncases: [{from: [1, 2], to: [7, 2]}]"
    texts = [cli(*trip, "--json", "--picture", "gap.svg", code=1).stdout]
    texts += [cli("test", cli.write("gap.yaml", scenario), code=1).stdout]
    texts += ["".join(xml.parse(cli.folder / "gap.svg").getroot().itertext())]
    for text in texts:
        assert "1.00 cells" in text and not re.search(r"\d m\b", text)


def test_junit_stays_valid_whatever_a_name_holds(cli):
    case = '{name: "a\\uFFFEb", from: [1.5, 1.5], to: [9.5, 10]}'
    cli("test", cli.write("odd.yaml", f"version: 1\nmap: {OFFICE}\ncases: [{case}]"), code=1)
    assert xml.parse(cli.folder / "wideberth-report/junit.xml").find(".//testcase").get("name") == "a\ufffdb"


def test_a_run_that_is_killed_while_it_writes_leaves_no_draft(cli):
    """A limit on the size of files ends the process in the middle of its write."""
    (cli.folder / "out").mkdir()
    command = f"ulimit -c 0 -f 4; exec $WIDEBERTH plan {OFFICE} {' '.join(TRIP)} --picture out/path.svg"
    assert subprocess.run(["bash", "-c", command], cwd=cli.folder).returncode == -signal.SIGXFSZ
    assert not list((cli.folder / "out").iterdir())


def test_a_long_batch_streams_in_order_with_progress(cli):
    cells = np.full((40, 20_000), 254)
    rows = "".join(f"{row},1,1,{990 - row / 100},1\n" for row in range(400))
    queries = cli.write("long.csv", "id,start_x,start_y,goal_x,goal_y\n" + rows)
    arguments = ["batch", write_map(cli, "road", cells), queries, "--threads", 2, "--objective", "shortest"]
    lines = cli(*arguments, memory_mb=120).stdout.splitlines()
    assert [line.split(":")[0] for line in lines[:-1]] == [str(row) for row in range(400)]

    terminal, screen = pty.openpty()
    process = start(cli, *arguments, stdout=subprocess.DEVNULL, stderr=screen, env={**os.environ, "TERM": "xterm"})
    shown, deadline = b"", time.monotonic() + 60
    while b"/400" not in shown and time.monotonic() < deadline:
        shown += os.read(terminal, 4096)
    process.kill()
    assert b"/400" in shown
